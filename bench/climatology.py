"""xarray's monthly climatology of the winds: with bale under a budget, and with Dask."""

import argparse
import contextlib
import functools
import tempfile
from pathlib import Path
from typing import Any

import bale
import fields
import measure
import numpy as np
import xarray as xr

TIMES = xr.coders.CFDatetimeCoder(time_unit="s")
ENGINES = {"nc": "netcdf4", "zarr": "zarr", "blosc.zarr": "zarr", "bale": "bale"}


def write(path: Path, size: float) -> None:
    """With xarray's defaults, or for Blosc with bale's, in chunks that hide the repetition."""
    winds = fields.load("winds")
    copies = round(size / winds.nbytes)
    months = np.datetime64("1982-01") + np.arange(copies * winds.shape[1])
    field = xr.Dataset(
        {name: (("time", "lat", "lon"), x) for name, x in zip("uv", winds, strict=True)}
    )
    whole = xr.concat([field.chunk()] * copies, "time").assign_coords(time=months.astype("M8[s]"))
    if path.suffix == ".nc":
        whole.to_netcdf(path)
    elif path.suffix == ".bale":
        bale.save(path, whole, sync=False)
    elif ".blosc" in path.suffixes:
        bale.save(path, whole, chunks=winds.shape[1:], sync=False)
    else:
        whole.to_zarr(path, consolidated=False)


def climatology(path: Path, **options: Any) -> xr.Dataset:
    if options["engine"] == "zarr":
        options["consolidated"] = False
    with xr.open_dataset(path, decode_times=TIMES, **options) as winds:
        return winds.groupby("time.month").mean().compute()


def compare(path: Path, runs: int) -> list[str]:
    ours = functools.partial(climatology, path, engine="bale")
    # Only bale reads its own file, so Dask then gets the file on which it is fastest.
    other = path.with_suffix(".nc") if path.suffix == ".bale" else path
    theirs = functools.partial(
        climatology, other, engine=ENGINES[other.suffix[1:]], chunks={"time": 12 * 132}
    )
    with bale.config(memory="128MB"):
        peak, result = measure.peak_memory(ours)
        (time,) = measure.medians([ours], runs)
    # flox would make it slower here.
    with xr.set_options(use_flox=False):  # type: ignore[no-untyped-call]
        their_peak, expected = measure.peak_memory(theirs)
        their_time = min(measure.seconds(theirs) for _ in range(runs))
    xr.testing.assert_allclose(result, expected, atol=1e-4)
    ratio = their_time / time
    cells = [f"{time:.2f}", f"{peak / 1e6:.0f}", f"{their_time:.2f}", f"{their_peak / 1e6:.0f}"]
    return [path.name, *cells, f"{ratio:.1f}x", measure.verdict(ratio, 3)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bytes", type=float, default=2e9)
    parser.add_argument("--runs", type=int, default=2)
    parser.add_argument("--formats", nargs="+", choices=ENGINES, default=list(ENGINES))
    parser.add_argument("--folder", help="keeps the files there, for the next run")
    options = parser.parse_args()
    measure.print_machine("xarray", "dask")
    kept = options.folder
    with contextlib.nullcontext(kept) if kept else tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"winds.{suffix}") for suffix in options.formats]
        for path in [Path(folder, "winds.nc"), *paths]:
            if not path.exists():
                write(path, options.bytes)
        rows = [compare(path, options.runs) for path in paths]
    measure.print_table(["file", "bale s", "MB", "Dask s", "MB", "speed-up", "target"], rows)


if __name__ == "__main__":
    main()
