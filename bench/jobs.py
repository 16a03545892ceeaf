"""The main jobs on real fields: bale beside NumPy, numexpr, python-blosc2, and Zarr with Dask."""

import argparse
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import bale
import blosc2
import dask.array
import fields
import measure
import numexpr
import numpy as np
import zarr

Operands = dict[str, Any]


@dataclass
class Job:
    name: str
    field: str
    layers: dict[str, Any]  # each operand's index into the field
    formula: Callable[..., Any]  # of a NumPy-like namespace and the operands
    numexpr: Callable[[Operands], Any]
    target: float  # bale's speed-up over NumPy


def numexpr_of(text: str, then: Callable[[Any], Any] = lambda x: x) -> Callable[[Operands], Any]:
    """NumPy finishes the reductions that numexpr lacks, or fails at, or does more slowly."""
    constants = {"a": np.float32(3.2), "b": np.float32(1.2), "one": np.float32(1)}
    return lambda operands: then(numexpr.evaluate(text, {**operands, **constants}))


def numexpr_std(operands: Operands) -> Any:
    squares = numexpr.evaluate("(t - m)**2", {**operands, "m": operands["t"].mean(axis=0)})
    return np.sqrt(squares.mean(axis=0))


def band_index(xp: Any, g: Any, r: Any) -> Any:
    if xp is blosc2:  # it has no lazy astype; this converts on its fused path
        g, r = g * np.float32(1), r * np.float32(1)
    else:
        g, r = g.astype("float32"), r.astype("float32")
    return (g - r) / (g + r + 1)


WINDS = {"u": 0, "v": 1}
JOBS = [
    Job("sum(u)", "winds", {"u": 0}, lambda xp, u: u.sum(), numexpr_of("sum(u)"), 1.2),
    Job("max(z)", "relief", {"z": ...}, lambda xp, z: z.max(), numexpr_of("z", np.max), 0.8),
    Job(
        "mean(sqrt(u*u + v*v), axis=0)",
        "winds",
        WINDS,
        lambda xp, u, v: xp.sqrt(u * u + v * v).mean(axis=0),
        numexpr_of("sqrt(u*u + v*v)", lambda x: x.mean(axis=0)),
        3,
    ),
    Job("std(t, axis=0)", "ocean", {"t": ...}, lambda xp, t: t.std(axis=0), numexpr_std, 1.5),
    Job(
        "sqrt(u*u + v*v)",
        "winds",
        WINDS,
        lambda xp, u, v: xp.sqrt(u * u + v * v),
        numexpr_of("sqrt(u*u + v*v)"),
        2,
    ),
    Job(
        "(sin(u) - 3.2) * (cos(u) + 1.2)",
        "winds",
        {"u": 0},
        lambda xp, u: (xp.sin(u) - 3.2) * (xp.cos(u) + 1.2),
        numexpr_of("(sin(u) - a) * (cos(u) + b)"),
        2,
    ),
    Job(
        "(g - r) / (g + r + 1)",
        "landsat",
        {"g": 1, "r": 2},
        band_index,
        numexpr_of("(g*one - r*one) / (g*one + r*one + one)"),
        2,
    ),
]


@dataclass
class Contender:
    name: str
    store: Callable[[np.ndarray], Any]
    run: Callable[[Job, Operands], Any]
    stored_bytes: Callable[[Any], int] | None = None


def bale_contender(name: str, codec: str) -> Contender:
    return Contender(
        name,
        partial(bale.asarray, codec=codec),
        lambda job, operands: job.formula(bale, **operands).compute(codec=codec),
        lambda array: array.cbytes,
    )


def blosc2_contender(name: str, **settings: Any) -> Contender:
    def run(job: Job, operands: Operands) -> Any:
        result = job.formula(blosc2, **operands)
        return result.compute(**settings) if hasattr(result, "compute") else result

    return Contender(name, partial(blosc2.asarray, **settings), run, lambda array: array.cbytes)


def new_zarr(like: Any) -> Any:
    """In memory, with the default codec. Chunks of 16 MB suit Dask better than Zarr's own."""
    rows = max(1, 2**22 // int(np.prod(like.shape[1:])))
    return zarr.create_array({}, shape=like.shape, dtype=like.dtype, chunks=(rows, *like.shape[1:]))


def to_zarr(values: np.ndarray) -> Any:
    array = new_zarr(values)
    array[...] = values
    return array


def run_dask(job: Job, operands: Operands) -> Any:
    lazy = {name: dask.array.from_array(x, x.chunks, name=False) for name, x in operands.items()}
    result = job.formula(dask.array, **lazy)
    if result.shape != next(iter(operands.values())).shape:
        return result.compute()
    target = new_zarr(result)
    dask.array.store(result, target, lock=False)
    return target


CONTENDERS = [
    Contender("NumPy", lambda x: x, lambda job, operands: job.formula(np, **operands)),
    bale_contender("bale", "auto"),
    bale_contender("bale, lz4", "lz4"),
    Contender("numexpr", lambda x: x, lambda job, operands: job.numexpr(operands)),
    blosc2_contender("python-blosc2"),
    blosc2_contender("python-blosc2, lz4", cparams={"codec": blosc2.Codec.LZ4}),
    Contender("Zarr with Dask", to_zarr, run_dask, lambda array: array.nbytes_stored()),
]
PEERS = slice(4, None)  # those that hold their data compressed


def check(job: Job, name: str, result: Any, expected: np.ndarray) -> str:
    """bale must be right. A peer that sums in float32 can be off, which is only reported."""
    values = np.asarray(result[...] if hasattr(result, "shape") else result)
    if values.shape == expected.shape and np.allclose(values, expected, 1e-5, 1e-6, equal_nan=True):
        return "ok"
    if name.startswith("bale"):
        raise SystemExit(f"{name} gives a wrong result for {job.name}")
    return f"off by {np.nanmax(np.abs(values - expected)) / np.nanmax(np.abs(expected)):.0e}"


def run_job(job: Job, elements: int, runs: int) -> list[float]:
    """Prints the job's table, and returns each contender's speed-up over NumPy."""
    field = fields.load(job.field)
    raw = {name: fields.repeated(field[index], elements) for name, index in job.layers.items()}
    wide = {name: x.astype("float64") if x.dtype.kind == "f" else x for name, x in raw.items()}
    expected = np.asarray(job.formula(np, **wide))
    del wide

    works, notes = [], []
    for contender in CONTENDERS:
        operands = {name: contender.store(x) for name, x in raw.items()}
        works.append(partial(contender.run, job, operands))
        peak, result = measure.peak_memory(works[-1])
        size = contender.stored_bytes
        ratio = size and sum(x.nbytes for x in raw.values()) / sum(map(size, operands.values()))
        checked = check(job, contender.name, result, expected)
        notes.append([f"{ratio:.2f}" if ratio else "", f"{peak / 1e6:.0f}", checked])
        del result
    times = measure.medians(works, runs)

    print(f"{job.name} on {job.field}, {next(iter(raw.values())).nbytes / 1e6:.0f} MB per operand")
    measure.print_table(
        ["", "ms", "speed-up", "ratio", "peak MB", "result"],
        (
            [contender.name, f"{time * 1e3:.1f}", f"{times[0] / time:.2f}x", *note]
            for contender, time, note in zip(CONTENDERS, times, notes, strict=True)
        ),
    )
    return [times[0] / time for time in times]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=256, help="per float32 operand")
    parser.add_argument("--runs", type=int, default=7)
    options = parser.parse_args()
    measure.print_machine("numpy", "numexpr", "blosc2", "zarr", "dask")
    rows = []
    for job in JOBS:
        if job.field not in fields.available():
            print(f"{job.name} is skipped: the field '{job.field}' is not here\n")
            continue
        gains = run_job(job, options.megabytes * 1_000_000 // 4, options.runs)
        shown = (gains[1], gains[2], gains[3], max(gains[PEERS]))
        rows.append(
            [job.name, *(f"{x:.2f}x" for x in shown), measure.verdict(gains[1], job.target)]
        )
    print("Speed-ups over NumPy on raw memory")
    measure.print_table(
        ["", "bale", "bale, lz4", "numexpr", "best compressed peer", "target"], rows
    )


if __name__ == "__main__":
    main()
