"""Five jobs of a climate scientist on an archive of NetCDF files, each as a whole process: bale
under a budget, beside CDO, and xarray with Dask and flox. All write float32, and the answers are
compared."""

import argparse
import contextlib
import os
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

import fields
import measure
import numpy as np
import xarray as xr

FIRST_YEAR = 1950
GRID = {"lat": np.arange(89.0, -90, -1), "lon": np.arange(-179.0, 180)}
UNITS = {"lat": "degrees_north", "lon": "degrees_east"}
DAYS = 'u.groupby(u.time.dt.strftime("%m-%d"))'
XARRAY = """
import sys, numpy as np, xarray as xr
u = xr.open_mfdataset("era/*.nc", chunks={"time": -1}).u
grid = xr.open_dataarray("grid.nc")
eval(sys.argv[1]).astype("float32").drop_encoding().to_dataset(name="u").to_netcdf("xarray.nc")
"""


class Job(NamedTuple):
    name: str
    text: str
    cdo: str  # {} stands for the archive
    in_xarray: str = ""  # where it is spelt otherwise


def jobs(years: int) -> list[Job]:
    first, last = FIRST_YEAR + years // 3, FIRST_YEAR + 2 * years // 3
    return [
        Job(
            "A region and period",
            f'u.sel(lat=slice(72, 30), lon=slice(-24, 45), time=slice("{first}", "{last}"))',
            f"-sellonlatbox,-24,45,30,72 {{}},year={first}/{last}",
        ),
        Job("Monthly means", 'u.resample(time="MS").mean()', "-monmean {}"),
        Job(
            "A day-of-year anomaly",
            f"days = {DAYS}; days - days.mean()",
            "-ydaysub [ {} ] -ydaymean [ {} ]",
            f"{DAYS} - {DAYS}.mean().compute()",  # or Dask holds all of the archive
        ),
        Job(
            "An area-weighted mean",
            'u.weighted(u.cell_area()).mean(["lat", "lon"])',
            "-fldmean {}",
            'u.weighted(np.cos(np.deg2rad(u.lat))).mean(["lat", "lon"])',
        ),
        Job(
            "A bilinear regridding", "u.regrid(grid)", "-remapbil,grid.nc {}", "u.interp_like(grid)"
        ),
    ]


def write_year(year: int) -> int:
    """Daily maps, packed and deflated as ECMWF's are, with a scale and a time origin of their own.
    Each blends the real maps with weights and a drift of its own, so that none repeats."""
    maps = fields.reanalysis()
    days = np.arange(f"{year}", f"{year + 1}", dtype="M8[D]")
    random = np.random.default_rng(year)
    weights = random.dirichlet(np.ones(len(maps)), len(days)).astype("f4")
    values = np.tensordot(weights, maps, 1)
    for values_of_day, drift in zip(values, random.integers(-40, 40, len(days)), strict=True):
        values_of_day[:] = np.roll(values_of_day, drift, -1)
    low, high = float(values.min()), float(values.max())
    axes = {
        "lat": np.linspace(90, -90, maps.shape[1]),
        "lon": np.linspace(-180, 180, maps.shape[2], endpoint=False),
    }
    packing = {"scale_factor": (high - low) / 65530, "add_offset": (high + low) / 2}
    path = Path(f"era/u_{year}.nc")
    xr.Dataset(
        {"u": (("time", "lat", "lon"), values, {"units": "m s-1"})},
        {"time": days.astype("M8[s]")} | with_units(axes),
    ).to_netcdf(
        path,
        unlimited_dims=["time"],
        encoding={
            "u": packing | {"dtype": "int16", "_FillValue": -32767, "zlib": True, "complevel": 4},
            "time": {"units": f"hours since {year}-01-01", "dtype": "int32"},
        },
    )
    return path.stat().st_size


def with_units(axes: dict[str, np.ndarray]) -> dict[str, tuple[str, np.ndarray, dict[str, str]]]:
    return {name: (name, values, {"units": UNITS[name]}) for name, values in axes.items()}


def write_archive(size: float) -> None:
    Path("era").mkdir()
    years = max(3, round(size / write_year(FIRST_YEAR)))
    with ProcessPoolExecutor() as pool:
        list(pool.map(write_year, range(FIRST_YEAR + 1, FIRST_YEAR + years)))
    zeros = np.zeros([len(axis) for axis in GRID.values()], "f4")
    xr.DataArray(zeros, with_units(GRID), name="grid").to_netcdf("grid.nc")


def sample(path: str) -> np.ndarray:
    """Some fifty time steps of a result. The file is then removed, since it may be large."""
    with xr.open_dataset(path) as result:
        values = result.u[:: max(1, result.sizes["time"] // 50) | 1].values.squeeze()
    os.remove(path)
    return np.asarray(values)


def compare(job: Job) -> list[float]:
    """The seconds of bale on its own file and on NetCDF, of CDO and of xarray; and bale's MB."""
    ours = [str(measure.PROGRAM), "eval", job.text, "grid=grid.nc", "--dtype", "float32"]
    ours += ["--memory", "256MB"]
    cdo = job.cdo.replace("{}", "-select,name=u").split()
    cdo = [part for word in cdo for part in ([word, "era/*.nc"] if "select" in word else [word])]
    commands = {
        "out.bale": [*ours, "u=era.bale::u", "-o", "out.bale"],
        "out.nc": [*ours, "u=era/*.nc::u", "-o", "out.nc", "--codec", "none"],
        "cdo.nc": ["cdo", "-s", "-P", str(os.cpu_count()), "-b", "F32", *cdo, "cdo.nc"],
        "xarray.nc": [sys.executable, "-c", XARRAY, job.in_xarray or job.text],
    }
    costs, samples = [], []
    for output, command in commands.items():
        costs.append(measure.process(command))
        samples.append(sample(output))
    for values in samples[:-1]:
        np.testing.assert_allclose(values, samples[-1], atol=1e-3, err_msg=job.name)
    return [*(seconds for seconds, _ in costs), max(peak for _, peak in costs[:2])]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bytes", type=float, default=4e9, help="of the archive's files")
    parser.add_argument("--folder", help="keeps the archive there, for the next run")
    options = parser.parse_args()
    measure.print_machine("xarray", "dask", "flox")
    kept = options.folder
    with contextlib.nullcontext(kept) if kept else measure.scratch_folder() as folder:
        os.chdir(folder)
        if not Path("era").exists():
            write_archive(options.bytes)
        convert = ["convert", "era/*.nc", "era.bale", "--memory", "256MB", "--force"]
        seconds, peak = measure.process([str(measure.PROGRAM), *convert])
        years = len(os.listdir("era"))
        before, after = (measure.size_on_disk(path) / 1e9 for path in ("era", "era.bale"))
        print(f"{years} files of {before:.2f} GB convert to {after:.2f} GB", end=" ")
        print(f"in {seconds:.1f} s and {peak:.0f} MB", flush=True)
        figures = {job.name: compare(job) for job in jobs(years)}
    measure.print_table(
        ["job", ".bale s", "NetCDF s", "CDO s", "xarray s", "bale's peak MB"],
        (
            [name, *(f"{x:.2f}" for x in row[:-1]), f"{row[-1]:.0f}"]
            for name, row in figures.items()
        ),
    )
    for peer, column, target in ("CDO", 2, 10), ("xarray", 3, 5):
        ours, netcdf = (
            measure.geometric_mean(row[column] / row[own] for row in figures.values())
            for own in (0, 1)
        )
        verdict = measure.verdict(ours, target)
        print(f"  over {peer}: {ours:.1f}x ({verdict}); from the NetCDF files {netcdf:.1f}x")


if __name__ == "__main__":
    main()
