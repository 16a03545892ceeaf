"""The manual's table from CDO and NCO: each row gives what those programs give."""

import os
import re
import shlex
import shutil
import subprocess

import numpy as np
import pytest
import xarray as xr
from labelled import daily_archive
from support import PROGRAM, ROOT

TABLE = re.search(r"^\| CDO .*\n.*\n((?:\|.*\n)+)", (ROOT / "docs/climate.md").read_text(), re.M)
ROWS = [
    ["".join(re.findall("`(.*?)`", cell)[:1]) for cell in row.split("|")[1:4]]
    for row in TABLE[1].splitlines()
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    if not (shutil.which("cdo") and shutil.which("ncks")) and not os.environ.get("CI"):
        pytest.skip("it needs Debian's cdo and nco")
    folder = tmp_path_factory.mktemp("climate")
    daily_archive(folder / "daily")
    years = [xr.load_dataset(path) for path in sorted(folder.glob("daily/*.nc"))]
    whole = xr.concat(years, "time").drop_encoding()
    whole.to_netcdf(folder / "in.nc", unlimited_dims=["time"])
    whole.roll(lon=1).to_netcdf(folder / "other.nc", unlimited_dims=["time"])
    grid = whole.isel(time=0, lat=slice(2, -2, 3), drop=True)
    moved = {name: axis.copy(data=axis.values + 4) for name, axis in grid.coords.items()}
    grid.assign_coords(moved).to_netcdf(folder / "grid.nc")
    whole.isel(time=slice(500)).to_netcdf(folder / "first.nc", unlimited_dims=["time"])
    whole.isel(time=slice(500, None)).to_netcdf(folder / "second.nc", unlimited_dims=["time"])
    return folder


def result_of(command, folder):
    (folder / "out.nc").unlink(missing_ok=True)
    subprocess.run([*command, "out.nc"], cwd=folder, check=True)
    with xr.open_dataset(folder / "out.nc", decode_coords="all") as result:
        (array,) = (each for each in result.data_vars.values() if each.ndim)
        return array.squeeze().load()


@pytest.mark.parametrize(("cdo", "nco", "text"), ROWS, ids=[row[0] for row in ROWS])
def test_a_row_gives_what_cdo_and_nco_give(folder, cdo, nco, text):
    inputs = {"mergetime": ["first.nc", "second.nc"], "sub": ["in.nc", "other.nc"]}
    operands = "t=daily/*.nc::t2m", "o=other.nc", "g=grid.nc"
    ours = result_of([PROGRAM, "eval", text, *operands, "-o"], folder)
    for command in filter(None, [f"cdo -s {cdo}", nco]):
        theirs = result_of([*shlex.split(command), *inputs.get(cdo, ["in.nc"])], folder)
        # CDO's cells have great circles for edges, which changes their areas a little.
        np.testing.assert_allclose(ours, theirs, atol=5e-3 if cdo == "fldmean" else 1e-4)
        for name in {"lat", "lon"} & set(ours.dims):
            np.testing.assert_allclose(ours[name] % 360, theirs[name] % 360)
