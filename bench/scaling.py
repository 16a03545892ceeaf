"""How the time follows the threads, the size of the data and the number of chunks."""

import timeit
from functools import partial
from typing import Any

import bale
import fields
import measure
import numpy as np


def mean_wave(u: Any) -> Any:
    return np.asarray((np.sin(u) * np.cos(u)).mean(axis=0))


def on_threads(threads: int, u: bale.Array) -> Any:
    with bale.config(threads=threads):
        return mean_wave(u)


def small_sum(a: Any, b: Any) -> float:
    return min(timeit.repeat(lambda: float((a + b).sum()), number=1000, repeat=20))


def working_memory(u: bale.Array) -> int:
    before = bale.memory_usage(restart=True).now
    mean_wave(u)
    return bale.memory_usage().peak - before


def at_most(name: str, value: float, limit: float) -> list[str]:
    return [name, f"{value:.2f}x", f"at most {limit:g}x {'met' if value <= limit else 'MISSED'}"]


def main() -> None:
    measure.print_machine("numpy")
    u, v = fields.load("winds")
    small, large = (fields.repeated(u, size) for size in (16_000_000, 160_000_000))
    a = bale.asarray(small)
    one, two = measure.medians([partial(on_threads, threads, a) for threads in (1, 2)], 9)
    rows = [["two threads over one", f"{one / two:.2f}x", measure.verdict(one / two, 1.8)]]

    x, y = u.ravel()[:1000], v.ravel()[:1000]
    slowdown = small_sum(bale.asarray(x), bale.asarray(y)) / small_sum(x, y)
    rows.append(at_most("(a + b).sum() of 1,000 elements, time over NumPy's", slowdown, 5))

    for name, storage in [("default", {}), ("small", {"chunks": (1, 37, 144)})]:
        arrays = [bale.asarray(values, **storage) for values in (small, large)]  # type: ignore[arg-type]
        short, long = measure.medians([partial(mean_wave, array) for array in arrays], 5)
        less, more = map(working_memory, arrays)
        rows.append(at_most(f"ten times the data in {name} chunks: time", long / short, 11))
        rows.append(at_most("  working memory", more / less, 1.1))
    measure.print_table(["", "ratio", "target"], rows)


if __name__ == "__main__":
    main()
