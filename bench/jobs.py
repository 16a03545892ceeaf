"""The main jobs on real fields: bale beside NumPy, numexpr, Numba, python-blosc2 and Dask."""

import argparse
import itertools
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import bale
import blosc2
import dask.array
import fields
import fused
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
    fused: Callable[..., Any]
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


def median(xp: Any, u: Any) -> Any:
    return np.median(u[...], axis=0) if xp is blosc2 else xp.median(u, axis=0)  # it has none


WINDS = {"u": 0, "v": 1}
JOBS = [
    Job("sum(u)", "winds", {"u": 0}, lambda xp, u: u.sum(), numexpr_of("sum(u)"), fused.total, 1.2),
    Job(
        "max(z)",
        "relief",
        {"z": ...},
        lambda xp, z: z.max(),
        numexpr_of("z", np.max),
        fused.highest,
        1,
    ),
    Job(
        "mean(sqrt(u*u + v*v), axis=0)",
        "winds",
        WINDS,
        lambda xp, u, v: xp.sqrt(u * u + v * v).mean(axis=0),
        numexpr_of("sqrt(u*u + v*v)", lambda x: x.mean(axis=0)),
        fused.mean_speed,
        3,
    ),
    Job(
        "std(t, axis=0)",
        "ocean",
        {"t": ...},
        lambda xp, t: t.std(axis=0),
        numexpr_std,
        fused.deviation,
        1.5,
    ),
    Job(
        "sqrt(u*u + v*v)",
        "winds",
        WINDS,
        lambda xp, u, v: xp.sqrt(u * u + v * v),
        numexpr_of("sqrt(u*u + v*v)"),
        fused.speed,
        2,
    ),
    Job(
        "(sin(u) - 3.2) * (cos(u) + 1.2)",
        "winds",
        {"u": 0},
        lambda xp, u: (xp.sin(u) - 3.2) * (xp.cos(u) + 1.2),
        numexpr_of("(sin(u) - a) * (cos(u) + b)"),
        fused.waves,
        2,
    ),
    Job(
        "(g - r) / (g + r + 1)",
        "landsat",
        {"g": 1, "r": 2},
        band_index,
        numexpr_of("(g*one - r*one) / (g*one + r*one + one)"),
        fused.band_index,
        2,
    ),
    Job(
        "median(u, axis=0)",
        "winds",
        {"u": 0},
        median,
        numexpr_of("u", partial(np.median, axis=0)),
        fused.median,
        3,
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


def run_fused(job: Job, operands: Operands) -> Any:
    shape = next(iter(operands.values())).shape
    result = np.asarray(job.fused(*(x.reshape(len(x), -1) for x in operands.values())))
    return result.reshape(((), shape[1:], shape)[result.ndim])


def contenders(folder: Path) -> list[Contender]:
    """Those on files read their own default ones from the page cache, into memory."""
    paths = (str(folder / str(number)) for number in itertools.count())

    def zarr_file(values: np.ndarray) -> Any:
        return zarr.create_array(next(paths), data=values, chunks=new_zarr(values).chunks)

    own, blosc = bale_contender("bale", "auto"), blosc2_contender("python-blosc2")
    return [
        Contender("NumPy", lambda x: x, lambda job, operands: job.formula(np, **operands)),
        own,
        bale_contender("bale, lz4", "lz4"),
        Contender("bale, wrapped", bale.wrap, lambda job, x: np.asarray(job.formula(bale, **x))),
        Contender("numexpr", lambda x: x, lambda job, operands: job.numexpr(operands)),
        Contender("Numba", lambda x: x, run_fused),
        blosc,
        blosc2_contender("python-blosc2, lz4", cparams={"codec": blosc2.Codec.LZ4}),
        Contender("Dask", to_zarr, run_dask, lambda array: array.nbytes_stored()),
        Contender("bale, file", lambda x: bale.asarray(x, path=f"{next(paths)}.b2nd"), own.run),
        Contender(
            "python-blosc2, file", lambda x: blosc2.asarray(x, urlpath=next(paths)), blosc.run
        ),
        Contender("Dask, file", zarr_file, run_dask),
    ]


PEERS = ("python-blosc2", "python-blosc2, lz4", "Dask")  # those that hold their data compressed


def check(job: Job, name: str, result: Any, expected: np.ndarray) -> str:
    """bale must be right. A peer that sums in float32 can be off, which is only reported."""
    values = np.asarray(result[...] if hasattr(result, "shape") else result)
    if values.shape == expected.shape and np.allclose(values, expected, 1e-5, 1e-6, equal_nan=True):
        return "ok"
    if name.startswith("bale"):
        raise SystemExit(f"{name} gives a wrong result for {job.name}")
    return f"off by {np.nanmax(np.abs(values - expected)) / np.nanmax(np.abs(expected)):.0e}"


def run_job(job: Job, elements: int, runs: int, folder: Path) -> dict[str, float]:
    """Prints the job's table. Returns each contender's seconds, and the bytes that bale moves."""
    field = fields.load(job.field)
    raw = {name: fields.repeated(field[index], elements) for name, index in job.layers.items()}
    wide = {name: x.astype("float64") if x.dtype.kind == "f" else x for name, x in raw.items()}
    expected = np.asarray(job.formula(np, **wide))
    del wide

    found: dict[str, float] = {}
    rows = []
    for contender in contenders(folder):
        operands = {name: contender.store(x) for name, x in raw.items()}
        work = partial(contender.run, job, operands)
        result: Any
        peak, result = measure.peak_memory(work)
        size = contender.stored_bytes
        stored = sum(map(size, operands.values())) if size else 0
        ratio = f"{sum(x.nbytes for x in raw.values()) / stored:.2f}" if stored else ""
        notes = [ratio, f"{peak / 1e6:.0f}", check(job, contender.name, result, expected)]
        if contender.name == "bale":
            found["bytes"] = stored + result.cbytes
        del result
        time = found[contender.name] = measure.medians([work], runs)[0]
        rows.append([contender.name, f"{time * 1e3:.1f}", f"{found['NumPy'] / time:.2f}x", *notes])

    print(f"{job.name} on {job.field}, {next(iter(raw.values())).nbytes / 1e6:.0f} MB per operand")
    measure.print_table(["", "ms", "speed-up", "ratio", "peak MB", "result"], rows)
    return found | {"best peer": min(found[name] for name in PEERS)}


def print_targets(times: list[dict[str, float]]) -> None:
    rows = []
    for ours, theirs, summary, target in [
        ("bale", "NumPy", "in the mean", 3),
        ("bale", "NumPy", "at worst", 1),
        ("bale", "best peer", "at worst", 6),
        ("bale, lz4", "python-blosc2, lz4", "in the mean", 1.5),
        ("bale, lz4", "python-blosc2, lz4", "at worst", 0.9),
        ("bale, file", "python-blosc2, file", "in the mean", 2),
        ("bale, file", "Dask, file", "in the mean", 4),
        ("bale, wrapped", "numexpr", "in the mean", 1.5),
    ]:
        gains = [found[theirs] / found[ours] for found in times]
        gain = min(gains) if summary == "at worst" else measure.geometric_mean(gains)
        what = f"{ours} over {theirs}, {summary}"
        rows.append([what, f"{gain:.2f}x", measure.verdict(gain, target)])
    measure.print_table(["", "speed-up", "target"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=256, help="per float32 operand")
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()
    measure.print_machine("numpy", "numexpr", "numba", "blosc2", "zarr", "dask")
    bandwidth = fused.bandwidth()
    print(f"All cores read {bandwidth / 1e9:.1f} GB/s from memory\n")
    shown = ["bale", "bale, lz4", "bale, file", "numexpr", "Numba", "best peer"]
    rows, times = [], []
    for job in JOBS:
        if job.field not in fields.available():
            print(f"{job.name} is skipped: the field '{job.field}' is not here\n")
            continue
        with tempfile.TemporaryDirectory() as folder:
            found = run_job(job, options.megabytes * 1_000_000 // 4, options.runs, Path(folder))
        times.append(found)
        row = [job.name, *(f"{found['NumPy'] / found[name]:.2f}x" for name in shown)]
        row += [f"{found['bytes'] / bandwidth / found['bale']:.0%}"]
        rows.append([*row, measure.verdict(found["NumPy"] / found["bale"], job.target)])
    print("Speed-ups over NumPy on raw memory, and the share of the bandwidth that bale uses")
    measure.print_table(["", *shown, "share", "target"], rows)
    print_targets(times)


if __name__ == "__main__":
    main()
