"""Compares bale's labelled arrays with xarray's."""

import bale
import numpy as np
import xarray as xr
from numpy.testing import assert_allclose, assert_array_equal


def saved(path, array):
    """A DataArray as bale and xarray each read it from a NetCDF file."""
    array.rename("t").to_netcdf(path)
    return bale.open(path, name="t"), xr.load_dataarray(path)


def assert_same_values(ours, theirs, rtol):
    values = np.asarray(ours)
    if "since" in ours.attrs.get("units", ""):
        stored = xr.Variable(theirs.dims, values, dict(ours.attrs))
        values = xr.coders.CFDatetimeCoder().decode(stored).values
    assert values.shape == theirs.shape
    if values.dtype.kind == "f":
        assert_allclose(values, theirs.values, rtol=rtol, atol=rtol)
    else:
        assert_array_equal(values, theirs.values)


def assert_like_xarray(ours, theirs, rtol=1e-5):
    """The same dimensions, dtype, values and coordinates."""
    assert tuple(ours.dims) == theirs.dims
    assert ours.dtype == theirs.dtype
    assert_same_values(ours, theirs, rtol)
    assert set(ours.coords) == set(theirs.coords)
    for name, coordinate in theirs.coords.items():
        assert_same_values(ours.coords[name], coordinate, 1e-12)


def daily_archive(folder):
    """Three years of temperatures. Each file has a packing and a time origin of its own."""
    folder.mkdir()
    lat, lon = np.arange(87.5, -90, -5), np.arange(0.0, 360, 15)
    grid = {
        "lat": ("lat", lat, {"units": "degrees_north"}),
        "lon": ("lon", lon, {"units": "degrees_east"}),
    }
    for year in 2000, 2001, 2002:
        days = np.arange(f"{year}", f"{year + 1}", dtype="M8[D]").astype("M8[s]")
        noise = np.random.default_rng(year).normal(0, 5, (len(days), len(lat), len(lon)))
        values = 250 + 50 * np.cos(np.radians(lat))[:, None] + noise
        packing = {"scale_factor": np.ptp(values) / 6e4, "add_offset": values.mean() - 10}
        xr.Dataset(
            {"t2m": (("time", "lat", "lon"), values, {"units": "K"})}, {"time": days} | grid
        ).to_netcdf(
            folder / f"t2m_{year}.nc",
            unlimited_dims=["time"],
            encoding={
                "t2m": packing | {"dtype": "int16", "_FillValue": -32767, "zlib": True},
                "time": {"units": f"hours since {year}-01-01", "dtype": "int32"},
            },
        )
