"""Looks for slow corners: each operation on each kind of data, beside NumPy on raw memory."""

import argparse
import re
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import bale
import fields
import measure
import numpy as np

LIMIT = 2  # times NumPy's time

# `a` and `b` are alike, `m` is a mask for them, and `i` and `j` shuffle the first and last axis.
REDUCTIONS = ["sum", "mean", "max", "std", "any", "argmax", "nanmean", "count_nonzero", "median"]
OPERATIONS = [
    f"np.{name}(a, axis={axis})"
    for name in [*REDUCTIONS, "cumsum", "sort"]
    for axis in (None, 0, 1, -1)
]
OPERATIONS += [
    *(
        "a.copy()",
        "a.astype('f4' if a.itemsize == 8 else 'f8')",
        "a + b",
        "a > b",
        "a * b + a",
        "np.where(m, a, b)",
    ),
    *("a * a[:1]", "a * a[..., :1]", "np.sqrt(abs(a))", "np.exp(a)", "np.diff(a, axis=0)"),
    *("np.diff(a, axis=-1)", "np.roll(a, 1, -1)", "np.concatenate([a, b], -1)", "a.T.copy()"),
    *("a[m]", "a[i]", "a[..., j]", "np.argsort(a, -1, stable=True)", "np.flatnonzero(m)"),
    *("np.unique(a)", "np.histogram(a * 1, 50, (-20, 20))[0]"),
]

# Only for the first case. NumPy touches few elements, or has both cores and the cache.
BEYOND = [
    *(
        "a[:, 5].copy()",
        "a[..., 5].copy()",
        "np.diagonal(a, 0, 1, 2).copy()",
        "np.take(a, i * 9973 % a.size)",
    ),
    *("[float(x.max()) for x in a]", "np.pad(a, 2, 'edge')", "np.vdot(a, b)", "scatter(a.copy())"),
]


@dataclass
class Case:
    """How it differs from a real float32 field with default storage."""

    values: Callable[[np.ndarray], np.ndarray] = lambda x: x
    view: Callable[[Any], Any] = lambda x: x
    storage: dict[str, Any] = field(default_factory=dict)
    storage_of_b: dict[str, Any] | None = None


def noise(x: np.ndarray) -> np.ndarray:
    return np.random.default_rng(0).random(x.shape, "float32")


CASES = {
    "float32": Case(),
    "float64": Case(lambda x: x.astype("float64")),
    "int64": Case(lambda x: (x * 100).astype("int64")),
    "int16": Case(lambda x: (x * 100).astype("int16")),
    "uint8": Case(lambda x: (x * 4 + 128).astype("uint8")),
    "bool": Case(lambda x: x > 0),
    "random": Case(noise),
    "constant": Case(np.ones_like),
    "mostly zero": Case(lambda x: x * (x > 8)),
    "half NaN": Case(lambda x: np.where(x > 0, x, np.nan)),
    "short rows": Case(lambda x: x.reshape(len(x), -1, 3)),
    "long rows": Case(lambda x: x.reshape(2, 2, -1)),
    "tiny chunks": Case(storage={"chunks": (8, 16, 32)}),
    "huge chunks": Case(storage={"chunks": (4000, 73, 144)}),
    "mismatched": Case(storage_of_b={"chunks": (200, 16, 32)}),
    "transposed": Case(view=lambda x: x.T),
    "stepped": Case(view=lambda x: x[::2, :, ::2]),
    "reversed": Case(view=lambda x: x[::-1, ::-1, ::-1]),
}


def operands(case: Case, winds: list[np.ndarray]) -> tuple[dict[str, Any], dict[str, Any]]:
    """For NumPy, and for bale."""
    a, b = map(case.values, winds)
    raw = {"a": a, "b": b, "m": winds[1].reshape(a.shape) > 0}
    storages = {"a": case.storage, "b": case.storage_of_b or case.storage, "m": case.storage}
    ours = {name: case.view(bale.asarray(x, **storages[name])) for name, x in raw.items()}
    theirs = {name: case.view(x) for name, x in raw.items()}
    shuffle = np.random.default_rng(0).permutation
    common = {
        "np": np,
        "scatter": scatter,
        "i": shuffle(len(theirs["a"])),
        "j": shuffle(theirs["a"].shape[-1]),
    }
    return theirs | common, ours | common


def scatter(a: Any) -> Any:
    a.reshape(-1)[np.arange(a.size // 4) * 9973 % a.size] = 0
    return a


def compute(text: str, names: dict[str, Any]) -> object:
    result = eval(text, names)
    return result.compute() if isinstance(result, bale.Array) and result.flags.lazy else result


def slowdown(text: str, theirs: dict[str, Any], ours: dict[str, Any], runs: int) -> float:
    works = (partial(compute, text, names) for names in (ours, theirs))
    mine, numpys = (min(measure.seconds(work) for _ in range(runs)) for work in works)
    return mine / numpys


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--elements", type=int, default=1 << 23)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--only", default="", help="a regular expression for the operations")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    measure.print_machine("numpy")
    winds = [fields.repeated(x, options.elements) for x in fields.load("winds")]
    texts = [text for text in OPERATIONS if re.search(options.only, text)]
    columns = []
    for name in options.cases:
        theirs, ours = operands(CASES[name], winds)
        columns.append([slowdown(text, theirs, ours, options.runs) for text in texts])
    cells = [[f"{x:.2f}{'!' if x > LIMIT else ' '}" for x in column] for column in columns]
    measure.print_table(["time over NumPy's", *options.cases], zip(texts, *cells, strict=True))
    ratios = [x for column in columns for x in column]
    print(f"geometric mean {measure.geometric_mean(ratios):.2f}; ", end="")
    print(
        f"{sum(x > LIMIT for x in ratios)} of {len(ratios)} cells are over the limit of {LIMIT}\n"
    )
    names = operands(CASES[options.cases[0]], winds)
    rows = [[text, f"{slowdown(text, *names, options.runs):.1f}"] for text in BEYOND]
    measure.print_table(["time over NumPy's", options.cases[0]], rows)


if __name__ == "__main__":
    main()
