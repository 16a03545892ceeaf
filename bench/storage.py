"""Small reads, appends, one change to a huge file, and the tuner; beside python-blosc2 and Zarr."""

import os
import re
import statistics
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import bale
import blosc2
import fields
import numpy as np
import zarr
from measure import medians, print_machine, print_table, seconds


def read_all(array: Any, keys: list[Any]) -> None:
    for key in keys:
        np.asarray(array[key])


def random_keys(rng: np.random.Generator, shape: tuple[int, ...], side: int) -> list[Any]:
    """Single elements, or crops of the last two axes."""
    keys = []
    for _ in range(200):
        key: list[Any] = [int(rng.integers(length)) for length in shape]
        for axis in (-2, -1) if side else ():
            start = int(rng.integers(shape[axis] - side))
            key[axis] = slice(start, start + side)
        keys.append(tuple(key))
    return keys


def read_times(arrays: list[Any], side: int, warm: bool) -> str:
    rng = np.random.default_rng(side)
    rounds = [random_keys(rng, arrays[0].shape, side) for _ in range(4)]
    rounds = rounds[:1] * 4 if warm else rounds
    ours, *theirs = (
        statistics.median([seconds(partial(read_all, a, keys)) / len(keys) for keys in rounds][1:])
        for a in arrays
    )
    gain = min(theirs) / ours
    return f"{1e6 * ours:.0f} {gain:4.1f}x{' ' if gain >= 3 else '!'}"


def small_reads(folder: Path) -> None:
    print("Random elements and 32x32 crops of 64M elements, with default settings: µs, and speed")
    print("over the faster of python-blosc2 and Zarr; '!' marks a miss of the target of 3x")
    rows = []
    for name in fields.available():
        values = fields.repeated(fields.load(name), 64 << 20)
        ours, theirs, store = (str(folder / f"{name}{end}") for end in (".bale", ".b2nd", ".zarr"))
        memory = [bale.asarray(values), blosc2.asarray(values), zarr.create_array({}, data=values)]
        bale.save(ours, values)
        blosc2.asarray(values, urlpath=theirs)
        zarr.create_array(store, data=values)
        files = [bale.open(ours), blosc2.open(theirs, mode="r"), zarr.open_array(store)]
        cases = [(memory, False), (files, False), (files, True)]
        rows.append([name, *(read_times(a, side, warm) for a, warm in cases for side in (0, 32))])
    print_table(["", "memory", "crop", "file, new key", "crop", "file, key again", "crop"], rows)


def append_times(append: Callable[[np.ndarray], object]) -> list[str]:
    rows = np.random.default_rng(2).normal(size=(10_020, 1, 256)).astype("float32")
    times = [seconds(partial(append, row)) for row in rows]
    early, late = (statistics.median(times[at - 20 : at + 20]) for at in (100, 10_000))
    ratios = [f"{late / early:.2f}", "2 met" if late <= 2 * early else "2 MISSED"]
    return [f"{1e6 * time:.0f}" for time in (early, late, statistics.mean(times))] + ratios


def appends(folder: Path) -> None:
    print("Appending a row of 1 KiB, in µs: medians around the 100th and the 10,000th")
    shape, rows = (0, 256), []
    places: dict[str, dict[str, Any]] = {
        "bale, in memory": {},
        "bale, durable": {"path": folder / "log1.bale"},
        "bale, sync=False": {"path": folder / "log2.bale", "sync": False},
    }
    for label, storage in places.items():
        rows.append([label, *append_times(bale.zeros(shape, "float32", **storage).append)])
    theirs = blosc2.zeros(shape, "float32", chunks=(256, 256), urlpath=str(folder / "log3.b2nd"))

    def append(row: np.ndarray) -> None:
        theirs.resize((theirs.shape[0] + 1, 256))
        theirs[-1:] = row

    rows.append(["blosc2, no sync", *append_times(append)[:-1], ""])
    store = zarr.create_array(folder / "log.zarr", shape=shape, chunks=(256, 256), dtype="float32")
    rows.append(["Zarr, no sync", *append_times(store.append)[:-1], ""])
    print_table(["", "100th", "10,000th", "mean", "ratio", "target"], rows)


def bytes_written() -> int:
    return int(re.findall(r"wchar: (\d+)", Path("/proc/self/io").read_text())[0])


def one_change(folder: Path) -> None:
    array = bale.arange(2_500_000_000, dtype="uint32", path=folder / "huge.bale")
    count = -(-array.size // (array.chunks or (1,))[0])
    before = bytes_written()
    time = seconds(partial(array.__setitem__, 1_234_567_890, 0))
    print(
        f"Changing one element of 10 GB took {1e3 * time:.1f} ms and wrote",
        f"{bytes_written() - before} bytes; a chunk has {array.cbytes // count}\n",
    )


def tuner(folder: Path) -> None:
    print("Saving 32M elements without syncing: ratio, and speed over python-blosc2's default")
    path, rows = str(folder / "tuned.b2nd"), []
    for name in fields.available():
        once = fields.load(name)
        values = fields.repeated(once, 32 << 20)
        savers: list[Callable[[np.ndarray], object]] = [
            partial(blosc2.asarray, urlpath=path, mode="w")
        ]
        for favor in ("size", "balance", "speed"):
            savers.append(partial(bale.save, path, favor=favor, overwrite=True, sync=False))
        ratios = []
        for save in savers:  # of the field itself, since a repeat may be found as such
            save(once)
            ratios.append(once.nbytes / os.path.getsize(path))
        times = medians([partial(save_anew, save, values, path) for save in savers], 3)
        cells = [f"{r:.2f} {times[0] / t:4.1f}x" for r, t in zip(ratios, times, strict=True)]
        balanced = times[0] >= 3 * times[2] and ratios[2] >= 0.9 * ratios[0]
        marks = ["met" if met else "MISSED" for met in (ratios[1] >= ratios[0], balanced)]
        rows.append([name, f"{ratios[0]:.2f}", *cells[1:], *marks])
    print_table(["", "blosc2", "size", "balance", "speed", "size target", "balance target"], rows)


def save_anew(save: Callable[[np.ndarray], object], values: np.ndarray, path: str) -> None:
    os.remove(path)
    save(values)


def main() -> None:
    print_machine("blosc2", "zarr")
    blosc2.set_nthreads(bale.config().threads)
    for part in (small_reads, appends, one_change, tuner):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            with tempfile.TemporaryDirectory(dir="build") as folder:
                part(Path(folder))


if __name__ == "__main__":
    main()
