"""What `append_dim` converts to the file's dtype and units, and what it refuses."""

import bale
import numpy as np
import pytest
import xarray as xr


@pytest.fixture(params=["a.zarr", "a.bale"])
def path(request, tmp_path):
    return tmp_path / request.param


def step(time, values):
    site = np.array(["north", "south"], object)
    return xr.Dataset(
        {"v": ("time", values)}, {"time": time + np.arange(len(values)), "site": site}
    )


def appended(path, first, second):
    bale.save(path, step(0, first), overwrite=True)
    bale.save(path, step(len(first), second), append_dim="time")
    return xr.load_dataset(path, engine="bale", decode_timedelta=True).v.values


@pytest.mark.parametrize("dtype", [object, "T"])
def test_longer_strings_follow(path, dtype):
    found = appended(path, np.array(["Oslo"], dtype), np.array(["São Paulo", ""], dtype))
    assert found.tolist() == ["Oslo", "São Paulo", ""]


def test_strings_are_appended_along_their_own_dimension(path):
    for name in "Oslo", "Bergen":
        part = xr.Dataset({"v": ("site", [len(name)])}, {"site": np.array([name], object)})
        bale.save(path, part, append_dim="site")
    assert bale.open(path, name="site").tolist() == ["Oslo", "Bergen"]


def test_spans_take_the_units_of_the_file(path):
    first, second = np.array([1], "m8[h]"), np.array([24, 48], "m8[h]")
    np.testing.assert_array_equal(appended(path, first, second), np.concatenate([first, second]))
    with pytest.raises(ValueError, match="no exact number"):
        appended(path, second, first)


def test_a_missing_span_stays_missing(path):
    first, second = np.array([1, "NaT"], "m8[h]"), np.array([24, "NaT"], "m8[h]")
    np.testing.assert_array_equal(appended(path, first, second), np.concatenate([first, second]))


@pytest.mark.parametrize(("dtype", "large"), [("f4", 1e300), ("f4", -1e39), ("f2", 70000)])
def test_floats_are_rounded_but_do_not_overflow(path, dtype, large):
    first, second = np.ones(1, dtype), np.array([0.1, np.inf, np.nan])
    np.testing.assert_array_equal(appended(path, first, second), np.r_[first, second.astype(dtype)])
    with pytest.raises(ValueError, match="beyond the range"):
        appended(path, first, np.array([large]))
    assert bale.open(path, name="v").tolist() == [1]


def test_wider_bytes_are_refused_for_their_width(path):
    with pytest.raises(ValueError, match="width of 4"):
        appended(path, np.array([b"a"]), np.array([b"long"]))
