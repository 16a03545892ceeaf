"""Matrix products beside NumPy's and python-blosc2's, and random numbers beside NumPy's."""

import argparse
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import bale
import blosc2
import fields
import measure
import numpy as np

Work = Callable[[], Any]


def matrix(rows: int, columns: int, component: int = 0) -> np.ndarray:
    return np.resize(fields.load("winds")[component], (rows, columns))


def row(name: str, ours: Work, theirs: Work, runs: int, target: float | None = None) -> list[str]:
    (own,) = measure.medians([ours], runs)
    (other,) = measure.medians([theirs], runs)
    time.sleep(0.2)  # NumPy's BLAS threads spin for a while after their work
    verdict = measure.verdict(other / own, target) if target else ""
    return [name, f"{1e3 * own:.0f}", f"{1e3 * other:.0f}", f"{other / own:.2f}x", verdict]


def against_numpy(
    name: str, formula: str, runs: int, target: float | None = None, **arrays: np.ndarray
) -> list[str]:
    """bale's operands and result are compressed."""
    stored = {key: bale.asarray(x) for key, x in arrays.items()}
    found, expected = np.asarray(eval(formula, {}, stored)), eval(formula, {}, arrays)
    np.testing.assert_allclose(found, expected, 0, 1e-4 * abs(expected).max())
    del found, expected
    time.sleep(0.2)
    return row(
        name,
        lambda: eval(formula, {}, stored).compute(),
        lambda: eval(formula, {}, arrays),
        runs,
        target,
    )


def square(runs: int) -> list[list[str]]:
    a, b = matrix(4096, 4096), matrix(4096, 4096, 1)
    return [
        against_numpy("4096 x 4096", "a @ b", runs, 0.85, a=a, b=b),
        against_numpy("a.T @ a", "a.T @ a", runs, a=a),
    ]


def compressed_peer(runs: int) -> list[list[str]]:
    a, b = matrix(4096, 4096), matrix(4096, 4096, 1)
    x, y, p, q = bale.asarray(a), bale.asarray(b), blosc2.asarray(a), blosc2.asarray(b)
    name = "4096 x 4096, beside python-blosc2"
    return [row(name, lambda: (x @ y).compute(), lambda: blosc2.matmul(p, q), runs, 1)]


def shapes(runs: int) -> list[list[str]]:
    tall, small = matrix(1 << 20, 64), matrix(64, 64, 1)
    whole = (100 * matrix(1024, 1024)).astype("int32")
    return [
        against_numpy("1M x 64 @ 64 x 64", "a @ b", runs, a=tall, b=small),
        against_numpy("a.T @ a of 1M x 64", "a.T @ a", runs, a=tall),
        against_numpy("1M of 4 x 4", "a @ a", runs, a=matrix(1 << 20, 16).reshape(-1, 4, 4)),
        against_numpy("1024 x 1024 int32", "a @ a", 1, a=whole),
    ]


def vector(runs: int) -> list[list[str]]:
    a, v = matrix(16384, 16384), matrix(1, 16384, 1)[0]

    def quantized(
        name: str, target: float | None, codec: str, group: int | None = None
    ) -> list[str]:
        q = bale.quantize(bale.wrap(a), "int8", group).compute(codec=codec)
        name = f"  int8, {name} ({q.cbytes / 1e6:.0f} MB)"
        return row(name, lambda: (q @ v).compute(), lambda: a @ v, 3 * runs, target)

    return [
        against_numpy("1 GB @ vector", "a @ v", 3 * runs, 0.8, a=a, v=v),
        against_numpy("vector @ 1 GB", "v @ a", 3 * runs, 0.8, a=a, v=v),
        quantized("pack", 2, "pack"),
        quantized("no codec", 2, "none"),
        quantized("groups of 128", None, "pack", 128),
    ]


def random(runs: int) -> list[list[str]]:
    def summed(rng: Any, name: str, dtype: str) -> Work:
        return lambda: float(getattr(rng, name)(1 << 26, dtype).sum())

    ours, theirs = bale.random.default_rng(1), np.random.default_rng(1)
    return [
        row(f"{name}, {dtype}", summed(ours, name, dtype), summed(theirs, name, dtype), runs, 3)
        for name in ("random", "standard_normal")
        for dtype in ("float64", "float32")
    ]


def within_budget(name: str, work: Work) -> list[str]:
    def limited() -> None:
        with bale.config(memory="256MB"):
            work()

    start = time.perf_counter()
    peak, _ = measure.peak_memory(limited)
    return [name, f"{time.perf_counter() - start:.1f}", f"{peak / 1e6:.0f}"]


def product_on_disk(folder: Path) -> list[str]:
    rng = bale.random.default_rng(1)
    a, b = (rng.random((16384, 16384), "float32", path=folder / f"{x}.bale") for x in "ab")
    line = within_budget("1 GB @ 1 GB", lambda: bale.save(folder / "c.bale", a @ b))
    expected = np.asarray(a[::5000], float) @ np.asarray(b[:, ::5000])
    np.testing.assert_allclose(bale.open(folder / "c.bale")[::5000, ::5000], expected, 1e-5)
    return line


def components_on_disk(folder: Path) -> list[str]:
    """Column i has the standard deviation 128 - i, and so has component i, nearly."""
    spreads, rows = np.arange(128, 0, -1), 1 << 23
    x = bale.random.default_rng(2).normal(
        5, spreads, (rows, 128), "float32", path=folder / "x.bale"
    )

    def components() -> None:
        centred = x - x.mean(axis=0).compute()
        _, values, axes = bale.linalg.svd(centred, full_matrices=False)
        bale.save(folder / "scores.bale", centred @ axes[:8].T)
        np.testing.assert_allclose(values / rows**0.5, spreads, 2e-3)

    return within_budget("principal components of 4 GB", components)


def main() -> None:
    in_memory = {work.__name__: work for work in (square, compressed_peer, shapes, vector, random)}
    on_disk = {work.__name__: work for work in (product_on_disk, components_on_disk)}
    names = [*in_memory, *on_disk]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--jobs", nargs="+", choices=names, default=names)
    options = parser.parse_args()
    measure.print_machine("numpy", "blosc2")
    for name in options.jobs:
        if name in in_memory:
            header = [name, "bale ms", "peer ms", "speed-up", "target"]
            measure.print_table(header, in_memory[name](options.runs))
            continue
        with tempfile.TemporaryDirectory() as folder:
            header = ["on disk, with a budget of 256 MB", "seconds", "peak MB"]
            measure.print_table(header, [on_disk[name](Path(folder))])


if __name__ == "__main__":
    main()
