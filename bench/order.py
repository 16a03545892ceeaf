"""Medians beside NumPy; and a climatology, its anomaly and a rechunk beside Dask on Zarr."""

import argparse
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import bale
import dask.array
import fields
import measure
import numpy as np
import zarr

Work = Callable[[], Any]


def medians(u: np.ndarray, runs: int) -> list[list[str]]:
    holes = np.where(np.random.default_rng(0).random(u.shape, "float32") < 0.1, np.nan, u)
    rows = []
    for name, raw, target in (("median", u, 3), ("nanmedian", holes, 5)):
        function, a = getattr(np, name), bale.asarray(raw)

        def lanes(x: Any, function: Any = function) -> np.ndarray:
            return np.asarray(function(x, axis=0))

        np.testing.assert_array_equal(lanes(a), lanes(raw))
        ours, theirs = measure.medians([partial(lanes, a), partial(lanes, raw)], runs)
        times = [f"{1e3 * ours:.0f}", f"{1e3 * theirs:.0f}", f"{theirs / ours:.1f}x"]
        rows.append([f"{name}(u, axis=0)", *times, measure.verdict(theirs / ours, target)])
    return rows


def file_jobs(u: np.ndarray, folder: Path) -> dict[str, tuple[Work, Work]]:
    """Each starts from its own default file, in chunks of whole maps. Neither syncs."""
    maps, series, month = (120, *u.shape[1:]), (len(u), 4, 36), np.arange(len(u)) % 12
    a = bale.asarray(u, path=folder / "u.bale", chunks=maps)
    d = dask.array.from_zarr(zarr.create_array(folder / "u.zarr", data=u, chunks=maps))

    def save(result: bale.Array, **storage: Any) -> Any:
        return result.compute(path=folder / "out.bale", overwrite=True, sync=False, **storage)

    def store(result: Any) -> Any:
        shape, chunks = result.shape, result.chunksize
        out = zarr.create_array(
            folder / "out.zarr", shape=shape, chunks=chunks, dtype=u.dtype, overwrite=True
        )
        dask.array.store(result, out, lock=False)
        return out

    years = d.reshape(-1, 12, *u.shape[1:])  # Dask's best case: no indexing by month
    return {
        "climatology": (
            lambda: np.asarray(bale.groupby(a, month, "mean")),
            lambda: years.mean(axis=0).compute(),
        ),
        "monthly anomaly": (
            lambda: save(a - bale.groupby(a, month, "mean")[month]),
            lambda: store((years - years.mean(axis=0)).reshape(u.shape)),
        ),
        "maps to time series": (lambda: save(a, chunks=series), lambda: store(d.rechunk(series))),
    }


def beside_dask(name: str, works: tuple[Work, Work], runs: int) -> list[str]:
    (our_peak, result), (their_peak, expected) = map(measure.peak_memory, works)
    np.testing.assert_allclose(np.asarray(result), np.asarray(expected), atol=1e-3)
    ours, theirs = measure.medians(works, runs)
    row = [name, f"{1e3 * ours:.0f}", f"{1e3 * theirs:.0f}", f"{theirs / ours:.1f}x"]
    row += [measure.verdict(theirs / ours, 4), f"{our_peak / 1e6:.0f}", f"{their_peak / 1e6:.0f}"]
    return [*row, "met" if our_peak < their_peak else "MISSED"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--elements", type=int, default=1 << 26)
    parser.add_argument("--memory", default="128MB", help="bale's budget for the jobs on files")
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    measure.print_machine("numpy", "zarr", "dask")
    u = fields.repeated(fields.load("winds")[0], options.elements)
    u = u[: len(u) // 120 * 120]
    u += np.linspace(0, 3, len(u), dtype="float32")[:, None, None]  # so that no month repeats
    header = ["in memory", "bale ms", "NumPy", "speed-up", "target"]
    measure.print_table(header, medians(u, options.runs))
    with tempfile.TemporaryDirectory() as folder, bale.config(memory=options.memory):
        jobs = file_jobs(u, Path(folder))
        rows = [beside_dask(name, works, options.runs) for name, works in jobs.items()]
    header = ["on files", "bale ms", "Dask", "speed-up", "target", "bale MB", "Dask MB", "less"]
    measure.print_table(header, rows)


if __name__ == "__main__":
    main()
