"""Random arrays that are lazy: an element depends only on the seed, the draw and its position.

>>> rng = bale.random.default_rng(1)
>>> x, y = rng.random(10**6), rng.random(10**6)
>>> round(float((x * x + y * y < 1).mean()) * 4, 1)
3.1
"""

import os
import threading
from collections.abc import Callable, Sequence
from typing import Any, Concatenate, NamedTuple

from ._array import Array, call
from ._methods import ROUTINES, described

__all__ = ["Generator", "KstestResult", "default_rng", "ks_test"]

Seed = int | Sequence[int]

_counting = threading.Lock()


def _distribution(name: str) -> Callable[Concatenate["Generator", ...], Array]:
    def method(self: "Generator", /, *arguments: Any, **keywords: Any) -> Array:
        with _counting:
            draw, self.draw = self.draw, self.draw + 1
        stream = {"seed": self.seed, "draw": draw, "engine": self.engine}
        result: Array = call(f"random.{name}", *arguments, **stream, **keywords)
        return result

    signature, summary = ROUTINES[f"random.{name}"]
    return described(method, name, f"self, {signature.partition(', *')[0]}, **storage", summary)


class Generator:
    """Has the methods of NumPy's generator. Each call is the next draw, independent of all others.

    `seed`, `engine` and `draw` are its whole state.
    """

    def __init__(self, seed: Seed | None = None, engine: str = "philox", draw: int = 0) -> None:
        self.seed = int.from_bytes(os.urandom(8)) if seed is None else seed
        self.engine = engine
        self.draw = draw
        call("random.random_raw", seed=self.seed, engine=engine, draw=draw)  # checks all three

    def __repr__(self) -> str:
        return f"Generator(seed={self.seed!r}, engine={self.engine!r}, draw={self.draw})"

    random_raw = _distribution("random_raw")
    random = _distribution("random")
    standard_normal = _distribution("standard_normal")
    uniform = _distribution("uniform")
    normal = _distribution("normal")
    lognormal = _distribution("lognormal")
    exponential = _distribution("exponential")
    gamma = _distribution("gamma")
    beta = _distribution("beta")
    bernoulli = _distribution("bernoulli")
    binomial = _distribution("binomial")
    poisson = _distribution("poisson")
    integers = _distribution("integers")


def default_rng(seed: Seed | Generator | None = None, engine: str = "philox") -> Generator:
    """A generator on "philox" or "mrg32k3a". Without a seed, the system gives one."""
    return seed if isinstance(seed, Generator) else Generator(seed, engine)


class KstestResult(NamedTuple):
    statistic: float
    pvalue: float


def ks_test(x: Any, y: Any, /) -> KstestResult:
    """The two-sided Kolmogorov-Smirnov test of whether two samples have one distribution."""
    return KstestResult(*map(float, call("random.ks_test", x, y)))
