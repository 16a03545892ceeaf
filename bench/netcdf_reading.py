"""A mean over deflated NetCDF-4, from opening to the result, beside xarray and Dask."""

import argparse
from pathlib import Path
from typing import Any

import bale
import dask
import fields
import measure
import numpy as np
import xarray as xr

# Each has fewer steps than the field, so that deflate does not see the repetition.
CHUNKS = {"maps": (1, 73, 144), "slabs": (96, 73, 144), "tiles": (48, 16, 16)}


def write(path: Path, values: np.ndarray, chunks: str, shuffle: bool, packed: bool) -> None:
    encoding: dict[str, Any] = {"zlib": True, "complevel": 4, "shuffle": shuffle}
    encoding["chunksizes"] = CHUNKS[chunks]
    if packed:
        scale = np.nanmax(abs(values)) / 32000
        encoding |= {"dtype": "int16", "scale_factor": scale, "_FillValue": -32768}
    xr.Dataset({"u": xr.Variable(("time", "lat", "lon"), values, encoding=encoding)}).to_netcdf(
        path
    )


def compare(path: Path, runs: int) -> list[str]:
    def with_bale() -> Any:
        return np.asarray(bale.nanmean(bale.open(path, name="u"), axis=0))

    def on_one_thread() -> Any:
        with bale.config(threads=1):
            return with_bale()

    def with_xarray(**options: Any) -> Any:
        with xr.open_dataset(path, **options) as data:
            return data.u.mean("time").values

    def with_dask() -> Any:
        with dask.config.set(scheduler="threads", num_workers=bale.config().threads):
            return with_xarray(chunks={"time": 384, "lat": -1, "lon": -1})

    np.testing.assert_allclose(with_bale(), with_xarray(), atol=1e-3)
    times = measure.medians([with_bale, on_one_thread, with_xarray, with_dask], runs)
    ratio = min(times[2:]) / times[0]
    return [*(f"{x:.3f}" for x in times), f"{ratio:.1f}x", measure.verdict(ratio, 3)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--elements", type=int, default=1 << 25)
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    measure.print_machine("xarray", "netCDF4", "dask")
    values = fields.repeated(fields.load("winds")[0], options.elements)
    rows = []
    with measure.scratch_folder() as folder:
        path = Path(folder) / "u.nc"
        for packed in False, True:
            for chunks, shuffle in ("maps", False), *((name, True) for name in CHUNKS):
                write(path, values, chunks, shuffle, packed)
                name = f"{'int16' if packed else 'float32'}, {chunks}{', shuffled' * shuffle}"
                rows.append([name, *compare(path, options.runs)])
    header = [
        f"{values.nbytes / 1e6:.0f} MB of winds",
        "bale s",
        "one thread",
        "xarray s",
        "Dask s",
    ]
    measure.print_table([*header, "speed-up", "target"], rows)


if __name__ == "__main__":
    main()
