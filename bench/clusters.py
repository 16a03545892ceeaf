"""On a Dask cluster of one process per core: the mean wind speed, and writing the speed."""

import argparse
import tempfile
from pathlib import Path
from typing import Any

import bale
import dask.array
import distributed
import fields
import measure
import numpy as np
import zarr

# What zarr-python would choose, but with fewer months than the field, which hides the repetition.
CHUNKS = (96, 37, 72)


def speed(u: Any, v: Any) -> Any:
    return dask.array.sqrt(u * u + v * v)


def compare(folder: Path, runs: int) -> list[list[str]]:
    def with_bale(suffix: str) -> Any:
        return speed(*(bale.to_dask(bale.open(folder / f"{x}.{suffix}")) for x in "uv"))

    def with_zarr(chunks: Any) -> Any:
        return speed(
            *(dask.array.from_zarr(str(folder / f"{x}.zarr"), chunks=chunks) for x in "uv")
        )

    ours = [with_bale("bale"), with_bale("zarr")]
    theirs = [with_zarr(CHUNKS), with_zarr((8 * CHUNKS[0], -1, -1))]
    u, v = (bale.open(folder / f"{x}.bale") for x in "uv")
    local = np.asarray(bale.sqrt(u * u + v * v).mean(axis=0))
    means = [x.mean(axis=0) for x in ours + theirs]
    for mean in means:
        np.testing.assert_allclose(mean.compute(), local, 1e-4)
    times = measure.medians([mean.compute for mean in means], runs)
    best = min(times[2:])
    writers = [
        lambda: bale.from_dask(ours[0], folder / "s.bale", overwrite=True),
        lambda: theirs[1].to_zarr(str(folder / "s.zarr"), overwrite=True),
    ]
    write, by_dask = measure.medians(writers, 1)
    rows = [("mean, bale on .bale", times[0], best), ("mean, bale on Zarr", times[1], best)]
    rows.append(("write the speed", write, by_dask))
    return [[name, f"{a:.2f}", f"{b:.2f}", f"{b / a:.1f}x"] for name, a, b in rows]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--elements", type=int, default=1 << 26, help="of each component")
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    measure.print_machine("dask", "zarr")
    workers = {"n_workers": bale.config().threads, "threads_per_worker": 1, "host": "127.0.0.1"}
    with tempfile.TemporaryDirectory() as name:
        for component, field in zip("uv", fields.load("winds"), strict=True):
            values = fields.repeated(field, options.elements)
            bale.save(f"{name}/{component}.bale", values, sync=False)
            zarr.create_array(f"{name}/{component}.zarr", data=values, chunks=CHUNKS)
        with distributed.Client(dashboard_address=None, **workers):
            rows = compare(Path(name), options.runs)
    measure.print_table(
        ["job (target for the mean: 2x)", "bale s", "Dask on Zarr s", "speed-up"], rows
    )


if __name__ == "__main__":
    main()
