"""Writing the same Dataset as deflated NetCDF-4: `bale.save` beside xarray's `to_netcdf`."""

import argparse
import os
from pathlib import Path
from typing import Any

import bale
import fields
import measure
import numpy as np
import xarray as xr

LEVEL = 4  # the default of both


def dataset(values: np.ndarray, packed: bool) -> xr.Dataset:
    """A chunk has fewer steps than the field, so that deflate does not see the repetition."""
    encoding: dict[str, Any] = {"zlib": True, "complevel": LEVEL, "shuffle": True}
    encoding["chunksizes"] = (24, *values.shape[1:])
    if packed:
        scale = np.nanmax(abs(values)) / 32000
        encoding |= {"dtype": "int16", "scale_factor": scale, "_FillValue": -32768}
    return xr.Dataset({"u": xr.Variable(("time", "lat", "lon"), values, encoding=encoding)})


def compare(name: str, data: xr.Dataset, folder: Path, runs: int) -> list[str]:
    ours, theirs = folder / "bale.nc", folder / "xarray.nc"
    storage: dict[str, Any] = {"chunks": data.u.encoding["chunksizes"], "level": LEVEL}

    def with_bale() -> None:
        bale.save(ours, data, overwrite=True, sync=False, **storage)

    def on_one_thread() -> None:
        with bale.config(threads=1):
            with_bale()

    time, alone, their_time = measure.medians(
        [with_bale, on_one_thread, lambda: data.to_netcdf(theirs)], runs
    )
    step = data.u.encoding.get("scale_factor", 0)
    xr.testing.assert_allclose(*map(xr.load_dataset, (ours, theirs)), rtol=0, atol=1.01 * step)
    sizes = [f"{os.path.getsize(x) / 1e6:.1f}" for x in (ours, theirs)]
    ratio = their_time / time
    times = [f"{x:.2f}" for x in (time, alone, their_time)]
    return [name, *times, f"{ratio:.1f}x", measure.verdict(ratio, 2), *sizes]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--elements", type=int, default=1 << 25)
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    measure.print_machine("xarray", "netCDF4")
    values = fields.repeated(fields.load("winds")[0], options.elements)
    with measure.scratch_folder() as folder:
        rows = [
            compare(name, dataset(values, packed), Path(folder), options.runs)
            for name, packed in (("float32", False), ("packed as int16", True))
        ]
    header = [f"{values.nbytes / 1e6:.0f} MB of winds", "bale s", "one thread", "xarray s"]
    measure.print_table([*header, "speed-up", "target", "bale MB", "xarray MB"], rows)


if __name__ == "__main__":
    main()
