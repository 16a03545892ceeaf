"""The main jobs on real fields: bale beside NumPy, numexpr, Numba, python-blosc2 and Dask."""

import argparse
import itertools
import os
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
import numpy as np
import zarr
from workload import QUERIES, SCANS, Job, Operands


@dataclass
class Contender:
    name: str
    store: Callable[[np.ndarray], Any]
    run: Callable[[Job, Operands], Any]
    stored_bytes: Callable[[Any], int] | None = None
    open: Callable[[Any], Any] = lambda stored: stored

    def work(self, job: Job, stored: Operands) -> Any:
        return self.run(job, {name: self.open(x) for name, x in stored.items()})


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
    return result.reshape(
        shape[1:]
        if result.size == np.prod(shape[1:])
        else shape
        if result.ndim > 1
        else result.shape
    )


def contenders(folder: Path) -> list[Contender]:
    """Those on files open their own default ones for each run, and compute into memory."""
    paths = (str(folder / str(number)) for number in itertools.count())

    def on_file(
        name: str, ending: str, save: Callable[..., Any], like: Contender, open: Callable[..., Any]
    ) -> Contender:
        def store(values: np.ndarray) -> str:
            save(path := next(paths) + ending, values)
            return path

        return Contender(f"{name}, file", store, like.run, measure.size_on_disk, open)

    def save_zarr(path: str, values: np.ndarray) -> None:
        zarr.create_array(path, data=values, chunks=new_zarr(values).chunks)

    own, blosc = bale_contender("bale", "auto"), blosc2_contender("python-blosc2")
    tasks = Contender("Dask", to_zarr, run_dask, lambda array: array.nbytes_stored())
    return [
        Contender("NumPy", lambda x: x, lambda job, operands: job.formula(np, **operands)),
        on_file("bale", ".bale", bale.save, own, bale.open),
        own,
        Contender("Numba", lambda x: x, run_fused),
        Contender("numexpr", lambda x: x, lambda job, operands: job.numexpr(operands)),
        Contender("bale, wrapped", bale.wrap, lambda job, x: np.asarray(job.formula(bale, **x))),
        on_file("bale, b2nd", ".b2nd", bale.save, own, bale.open),
        on_file(
            "python-blosc2",
            ".b2nd",
            lambda path, x: blosc2.asarray(x, urlpath=path),
            blosc,
            partial(blosc2.open, mode="r"),
        ),
        on_file("Dask", ".zarr", save_zarr, tasks, zarr.open_array),
        bale_contender("bale, lz4", "lz4"),
        blosc,
        blosc2_contender("python-blosc2, lz4", cparams={"codec": blosc2.Codec.LZ4}),
        tasks,
    ]


MAIN = ["bale, file", "bale", "Numba"]
PEERS = {  # those that hold their data compressed
    "best peer, file": ("python-blosc2, file", "Dask, file"),
    "best peer": ("python-blosc2", "python-blosc2, lz4", "Dask"),
}


def check(job: Job, name: str, result: Any, expected: np.ndarray) -> str:
    """bale must be right. A peer that sums in float32 can be off, which is only reported."""
    values = np.asarray(result[...] if hasattr(result, "shape") else result)
    if values.shape == expected.shape and np.allclose(values, expected, 1e-5, 1e-6, equal_nan=True):
        return "ok"
    if name.startswith("bale"):
        raise SystemExit(f"{name} gives a wrong result for {job.name}")
    return f"off by {np.nanmax(np.abs(values - expected)) / np.nanmax(np.abs(expected)):.0e}"


def run_job(job: Job, elements: int, runs: int, entrants: list[Contender]) -> dict[str, float]:
    """Prints the job's table. Returns each contender's seconds."""
    raw = job.operands(elements)
    wide = {name: x.astype("float64") if x.dtype.kind == "f" else x for name, x in raw.items()}
    expected = np.asarray(job.formula(np, **wide))
    del wide

    found: dict[str, float] = {}
    rows = []
    for contender in entrants:
        operands = {name: contender.store(x) for name, x in raw.items()}
        os.sync()  # so that no one's run shares the cores with writing back
        work = partial(contender.work, job, operands)
        peak, result = measure.peak_memory(work)
        size = contender.stored_bytes
        stored = sum(map(size, operands.values())) if size else 0
        ratio = f"{sum(x.nbytes for x in raw.values()) / stored:.2f}" if stored else ""
        notes = [ratio, f"{peak / 1e6:.0f}", check(job, contender.name, result, expected)]
        del result
        time = found[contender.name] = measure.medians([work], runs)[0]
        rows.append([contender.name, f"{time * 1e3:.2f}", f"{found['NumPy'] / time:.2f}x", *notes])

    print(f"{job.name} on {job.field}, {next(iter(raw.values())).nbytes / 1e6:.0f} MB per operand")
    measure.print_table(["", "ms", "speed-up", "ratio", "peak MB", "result"], rows)
    return found | {
        best: min(map(found.__getitem__, names))
        for best, names in PEERS.items()
        if names[0] in found
    }


def print_targets(times: dict[str, dict[str, float]]) -> None:
    groups = {"scans": SCANS, "queries": QUERIES, "all jobs": SCANS + QUERIES}
    rows = []
    for group, ours, theirs, summary, target in [
        ("scans", "bale, file", "NumPy", "in the mean", 4),
        ("queries", "bale, file", "NumPy", "in the mean", 20),
        ("all jobs", "bale, file", "NumPy", "at worst", 1.5),
        ("scans", "bale", "NumPy", "in the mean", 5),
        ("queries", "bale", "NumPy", "in the mean", 20),
        ("scans", "bale, file", "best peer, file", "in the mean", 4),
        ("all jobs", "bale", "best peer", "at worst", 6),
        ("all jobs", "bale, lz4", "python-blosc2, lz4", "in the mean", 1.5),
        ("all jobs", "bale, lz4", "python-blosc2, lz4", "at worst", 0.9),
        ("all jobs", "bale, b2nd, file", "python-blosc2, file", "in the mean", 2),
        ("all jobs", "bale, wrapped", "numexpr", "in the mean", 1.5),
    ]:
        timed = [times[job.name] for job in groups[group] if job.name in times]
        gains = [found[theirs] / found[ours] for found in timed if theirs in found]
        if gains:
            gain = min(gains) if summary == "at worst" else measure.geometric_mean(gains)
            what = f"{group}: {ours} over {theirs}, {summary}"
            rows.append([what, f"{gain:.2f}x", measure.verdict(gain, target)])
    measure.print_table(["", "speed-up", "target"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=256, help="per float32 operand")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--no-peers", action="store_true", help="only NumPy and Numba")
    options = parser.parse_args()
    measure.print_machine("numpy", "numexpr", "numba", "blosc2", "zarr", "dask")
    print(f"All cores read {fused.bandwidth() / 1e9:.1f} GB/s from memory\n")
    shown = MAIN if options.no_peers else [*MAIN, "numexpr", *PEERS]
    times = {}
    for job in SCANS + QUERIES:
        if job.field not in fields.available():
            print(f"{job.name} is skipped: the field '{job.field}' is not here\n")
            continue
        with measure.scratch_folder() as folder:
            entrants = contenders(Path(folder))
            if options.no_peers:
                entrants = [x for x in entrants if x.name in ["NumPy", *MAIN]]
            times[job.name] = run_job(job, options.megabytes * 250_000, options.runs, entrants)
    print("Speed-ups over NumPy on raw memory")
    measure.print_table(
        ["", *shown],
        ([job, *(f"{t['NumPy'] / t[name]:.2f}x" for name in shown)] for job, t in times.items()),
    )
    print_targets(times)


if __name__ == "__main__":
    main()
