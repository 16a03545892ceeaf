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
