"""Reading a default file along each axis and from a cold disk, beside python-blosc2 and Zarr."""

import argparse
import os
import statistics
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import bale
import blosc2
import dask.array
import fields
import measure
import numpy as np
import zarr

KEYS: dict[str, Any] = {
    "u[:, 30, 70]": np.s_[:, 30, 70],
    "u[100]": np.s_[100],
    "u[:, 30]": np.s_[:, 30],
    "u[:, :, 70]": np.s_[:, :, 70],
}


def scan(u: Any) -> float:
    """The cheapest one that no statistics answer."""
    return float((u * u).sum())


def slice_times(
    opener: Callable[[], Any], scanned: Callable[[Any], float], values: np.ndarray, runs: int
) -> list[float]:
    """Of a scan, and then of each key."""

    def read(key: Any) -> np.ndarray:
        return np.asarray(opener()[key])

    for key in KEYS.values():
        np.testing.assert_array_equal(read(key), values[key])
    works: list[Callable[[], object]] = [
        lambda: scanned(opener()),
        *(partial(read, key) for key in KEYS.values()),
    ]
    return measure.medians(works, runs)


def slices(folder: Path, values: np.ndarray, runs: int) -> None:
    ours, frame, store = (str(folder / f"u.{ending}") for ending in ("bale", "b2nd", "zarr"))
    blosc2.asarray(values, urlpath=frame)
    zarr.create_array(store, data=values)
    os.sync()
    times = {
        "bale": slice_times(partial(bale.open, ours), scan, values, runs),
        "python-blosc2": slice_times(partial(blosc2.open, frame, mode="r"), scan, values, runs),
        "Zarr": slice_times(
            partial(zarr.open_array, store), lambda u: scan(dask.array.from_zarr(u)), values, runs
        ),
    }
    print("Milliseconds, with the file in the page cache and opened for each run")
    measure.print_table(
        ["", "a scan", *KEYS],
        ([name, *(f"{1e3 * time:.2f}" for time in row)] for name, row in times.items()),
    )
    whole, series, *planes = times["bale"]
    for what, time, target in [("a series", series, 0.1), ("a slice", max(planes), 0.4)]:
        verdict = measure.verdict(time / whole, target, at_most=True)
        print(f"  {what} costs at most {time / whole:.2f} of a scan, {verdict}")


def cold_seconds(path: Path, work: Callable[[], object]) -> float:
    with path.open("rb") as file:
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
    return measure.seconds(work)


def read_plainly(path: Path) -> None:
    buffer = bytearray(1 << 20)
    with path.open("rb", buffering=0) as file:
        while file.readinto(buffer):
            pass


def cold_scan(path: Path, runs: int) -> None:
    works: list[Callable[[], object]] = [partial(read_plainly, path), lambda: scan(bale.open(path))]
    rounds = [[cold_seconds(path, work) for work in works] for _ in range(runs)]
    plain, ours = map(statistics.median, zip(*rounds, strict=True))
    print(
        f"  from a cold cache, a plain read gets {path.stat().st_size / plain / 1e9:.1f} GB/s",
        f"and a scan {plain / ours:.2f} of that, {measure.verdict(plain / ours, 0.8)}\n",
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=256)
    parser.add_argument("--runs", type=int, default=7)
    options = parser.parse_args()
    measure.print_machine("blosc2", "zarr", "dask")
    values = fields.repeated(fields.load("winds")[0], options.megabytes * 250_000)
    with measure.scratch_folder() as name:
        folder = Path(name)
        bale.save(folder / "u.bale", values)
        slices(folder, values, options.runs)
        cold_scan(folder / "u.bale", options.runs)


if __name__ == "__main__":
    main()
