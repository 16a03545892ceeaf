"""Labels follow computations. NumPy is the oracle of the values, and xarray of the labels."""

import bale
import numpy as np
import pytest
import rasterio
import xarray as xr
from labelled import assert_like_xarray, saved
from numpy.testing import assert_allclose, assert_array_equal
from support import run

LAT = np.array([20.1, 10.1, 0.1, -9.9])
ATTRS = {"units": "K", "long_name": "warmth", "valid_range": [0, 400], "actual_range": [0, 400]}


def field(start="2000-01-01", lat=LAT, seed=0):
    values = np.random.default_rng(seed).uniform(250, 300, (5, len(lat), 4))
    coords = {
        "time": xr.date_range(start, periods=5),
        "lat": ("lat", lat, {"units": "degrees_north"}),
        "lon": ("lon", [0.0, 90, 180, 270], {"units": "degrees_east"}),
        "area": (("lat", "lon"), np.arange(4.0 * len(lat)).reshape(-1, 4)),
        "height": 2.0,
    }
    return xr.DataArray(values, coords, ("time", "lat", "lon"), attrs=ATTRS)


@pytest.fixture(scope="module")
def pair(tmp_path_factory):
    return saved(tmp_path_factory.mktemp("labels") / "t.nc", field())


def computed(text, t):
    return eval(text, {"t": t, "np": np, "xr": xr})


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        *((text, text) for text in ["t", "t[2]", "t[1:4, ::-2]", "t[..., -1]", "t[[3, 0, 0]]"]),
        *((text, text) for text in ["t.T", "-t * 2", "t > 270", "np.hypot(t, t)", "t - t[0]"]),
        *((text, text) for text in ["t.mean(axis=0)", "t.max(axis=(1, 2))", "t - t.mean(axis=0)"]),
        *((text, text) for text in ["t.astype('f4')", "t.clip(260, 280)", "t.cumsum(axis=0)"]),
        ("t[:, np.array([True, False, True, True])]", "t[:, [0, 2, 3]]"),
        ("t[2:].compute()", "t[2:]"),
        ("t.swapaxes(0, 1)", "t.transpose('lat', 'time', 'lon')"),
        ("np.flip(t, 1)", "t[:, ::-1]"),
        ("np.take(t, [2, 1], axis=2)", "t.isel(lon=[2, 1])"),
        ("np.roll(t, 1, axis=2)", "t.roll(lon=1, roll_coords=True)"),
        ("np.median(t, axis=1)", "t.median('lat')"),
        ("np.where(t > 270, t, 0)", "t.where(t > 270, 0)"),
        ("np.concatenate([t[3:], t[:2]])", "t[[3, 4, 0, 1]]"),
        ("t + np.arange(4.0)", "t + np.arange(4.0)"),
        ("t[:, :1].squeeze()", "t[:, 0]"),
    ],
)
def test_results_have_xarrays_labels(pair, ours, theirs):
    assert_like_xarray(computed(ours, pair[0]), computed(theirs, pair[1]))


def test_chains_of_indexing_have_xarrays_labels(pair):
    rng = np.random.default_rng(0)
    for _ in range(60):
        ours, theirs = pair
        while theirs.ndim > 1 and rng.random() < 0.8:
            axis = rng.integers(theirs.ndim)
            start = int(rng.integers(theirs.shape[axis]))
            keys = [start, slice(start, None, int(rng.choice([-2, -1, 1, 2]))), [start, 0]]
            key = (slice(None),) * axis + (keys[rng.integers(3)],)
            order = tuple(map(int, rng.permutation(theirs[key].ndim)))
            ours, theirs = ours[key].transpose(order), theirs[key]
            theirs = theirs.transpose(*(theirs.dims[i] for i in order))
            if rng.random() < 0.3:
                ours, theirs = ours + ours, theirs + theirs
        assert_like_xarray(ours, theirs)


@pytest.mark.parametrize(
    ("text", "dims", "coords"),
    [
        ("t[1:] - t[:-1]", ("time", "lat", "lon"), "lat lon area height"),
        ("t[:, 1:] - t[:, :-1]", ("time", "lat", "lon"), "time lon height"),
        ("t[:, 2:] - 2 * t[:, 1:-1] + t[:, :-2]", ("time", "lat", "lon"), "time lon height"),
        ("t - t[:, ::-1]", ("time", "lat", "lon"), "time lon height"),
        ("t - np.roll(t, 1, axis=2)", ("time", "lat", "lon"), "time lat height"),
        ("np.diff(t, axis=1)", ("time", "lat", "lon"), "time lon height"),
        ("np.sort(t, axis=0)", ("time", "lat", "lon"), "lat lon area height"),
        ("t[1] - t[0]", ("lat", "lon"), "lat lon area height"),
        ("t[0] + t[0].T", None, "time height"),
        ("t[0] * t[0, :, 0]", ("lat", None), "time lat height"),
        ("t.reshape(5, 16)", None, ""),
    ],
)
def test_work_by_position_keeps_its_values_and_loses_what_is_untrue(pair, text, dims, coords):
    expected = computed(text, pair[1].values)
    expression = text.replace("np.", "")
    for result in (computed(text, pair[0]), bale.evaluate(expression, t=pair[0])):
        assert_array_equal(result, expected)
        assert (getattr(result, "dims", None), set(result.coords)) == (dims, set(coords.split()))


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("t.T", "units long_name valid_range actual_range"),
        ("t[1:]", "units long_name valid_range"),
        ("t.clip(260, 280)", "units long_name"),
        ("t.mean(axis=0)", "units long_name cell_methods"),
        ("t.std(axis=0)", "units cell_methods"),
        ("t - t[0]", "units"),
        *((text, "") for text in ["t - 273.15", "t * t", "t / 100", "np.sqrt(t)", "t > 270"]),
        *((text, "") for text in ["t.var(axis=0)", "t.argmax(axis=0)", "t + t * t"]),
    ],
)
def test_attributes_stay_while_they_are_true(pair, text, names):
    attrs = computed(text, pair[0]).attrs
    assert {name for name in attrs if not name.startswith("_")} == set(names.split())
    assert attrs.get("units", "K") == "K"


def test_reductions_are_noted_in_their_order(pair):
    assert pair[0].max(axis=0).mean(axis=1).attrs["cell_methods"] == "time: maximum lon: mean"


COMBINATIONS = [
    lambda a, b: a - b,
    lambda a, b: a.mean(axis=0) * (b + 1),
    lambda a, b: np.where(a > 0, a, b),
    lambda a, b: np.clip(a, b, None),
    lambda a, b: np.concatenate([a, b]),
    lambda a, b: np.stack([a, b]),
    lambda a, b: np.average(a, axis=0, weights=b),
    lambda a, b: bale.evaluate("hypot(a, b)", a=a, b=b),
]


@pytest.mark.parametrize(
    ("lat", "message"),
    [
        (LAT[::-1], r"'lat': 4 values from 20.1 to -9.9, and 4 .* -9.9 to 20.1; .*sortby\('lat'\)"),
        (LAT + 0.01, r"'lat'.*regrid"),
    ],
)
def test_other_grids_are_refused_with_the_way_out(pair, tmp_path, lat, message):
    other, _ = saved(tmp_path / "b.nc", field(lat=lat))
    for combine in COMBINATIONS:
        with pytest.raises(ValueError, match=message):
            combine(pair[0], other)


def test_the_ways_out_work(pair, tmp_path):
    a, expected = pair
    b, _ = saved(tmp_path / "b.nc", expected[:, ::-1])
    assert_like_xarray(a - b[:, ::-1], expected - expected)
    assert_like_xarray(a - np.asarray(b), expected - expected.values[:, ::-1])


def test_a_grid_of_another_length_is_named(pair, tmp_path):
    other, _ = saved(tmp_path / "b.nc", field(lat=LAT[:3]))
    with pytest.raises(ValueError, match=r"'lat': 4 values.* 3 values"):
        pair[0] + other


def test_the_command_line_refuses_and_writes_nothing(tmp_path):
    saved(tmp_path / "a.nc", field())
    saved(tmp_path / "b.nc", field()[:, ::-1])
    failure = run("eval", "a - b", "a=a.nc::t", "b=b.nc::t", "-o", "d.nc", cwd=tmp_path)
    assert (failure.returncode, "sortby('lat')" in failure.stderr) == (1, True)
    assert not (tmp_path / "d.nc").exists()


def test_float32_and_other_units_of_time_are_the_same_grid(pair, tmp_path):
    other = field(lat=LAT.astype("float32"), seed=1)
    other.time.encoding["units"] = "hours since 1900-01-01"
    b, _ = saved(tmp_path / "b.nc", other)
    assert_like_xarray(pair[0] - b, pair[1] - other.values)


def test_other_times_only_lose_that_coordinate(pair, tmp_path):
    b, later = saved(tmp_path / "b.nc", field("2001-01-01", seed=1))  # the same stored numbers
    assert_like_xarray(b - pair[0], later.drop_vars("time") - pair[1].drop_vars("time"))


@pytest.mark.parametrize("calendar", ["standard", "360_day"])
def test_times_are_dates_where_datetime64_has_them(tmp_path, calendar):
    attrs = {"units": "days since 2001-02-28", "calendar": calendar}
    t, _ = saved(tmp_path / "t.nc", xr.DataArray([1.0, 2], {"time": ("time", [0, 2], attrs)}))
    time = t.coords["time"]
    if calendar == "standard":
        assert_array_equal(time, np.array(["2001-02-28", "2001-03-02"], "datetime64[ns]"))
        assert "units" not in time.attrs
    else:
        assert (time.tolist(), time.attrs["calendar"]) == ([0, 2], calendar)


def test_times_that_are_no_dates_do_not_stop_arithmetic(tmp_path):
    for year in (2000, 2001):
        time = ("time", [0.0, 1], {"units": f"months since {year}-01-01"})
        xr.DataArray([year, 2.0], {"time": time}, name="t").to_netcdf(tmp_path / f"{year}.nc")
    a, b = (bale.open(tmp_path / f"{year}.nc", name="t") for year in (2000, 2001))
    assert ((b - a).tolist(), list((b - a).coords)) == ([1, 0], [])
    assert_allclose(a.coords["time"], [0, 1])


def scene(path, epsg=32621, west=600000):
    place = {"crs": epsg, "transform": rasterio.Affine(30, 0, west, 0, -30, 5e6)}
    with rasterio.open(path, "w", "GTiff", 3, 2, 1, dtype="uint8", **place) as file:
        file.write(np.arange(6, dtype="uint8").reshape(1, 2, 3))
    return bale.open(path)


def test_other_projections_and_places_are_refused(tmp_path):
    a = scene(tmp_path / "a.tif")
    assert (a + scene(tmp_path / "same.tif")).tolist() == [[0, 2, 4], [6, 8, 10]]
    with pytest.raises(ValueError, match=r"projections.*zone 21N.*zone 22N.*gdalwarp"):
        a + scene(tmp_path / "zone.tif", epsg=32622)
    with pytest.raises(ValueError, match=r"differ in 'x'.*600015.*600045"):
        a + scene(tmp_path / "east.tif", west=600030)


def test_an_array_without_labels_has_no_dims():
    bare = bale.asarray(np.ones((2, 3)))
    assert (hasattr(bare, "dims"), dict(bare.coords)) == (False, {})
    with pytest.raises(KeyError):
        bare.coords["x"]
