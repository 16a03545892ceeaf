"""Selections by label and by position give what xarray gives, or an error."""

import datetime
import pickle

import bale
import cftime
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from labelled import assert_like_xarray, saved


def counting(**coords):
    shape = [len(c[1]) if isinstance(c, tuple) else len(c) for c in coords.values()]
    values = np.arange(np.prod(shape), dtype="f4").reshape(shape)
    return xr.DataArray(values, coords, tuple(coords))


def field(calendar):
    time = (
        "time",
        np.arange(0, 800, 3.5),
        {"units": "days since 2000-01-01", "calendar": calendar},
    )
    lat = np.linspace(0.9, -0.3, 13).astype("f4")
    return counting(time=time, lat=lat, lon=np.arange(0.0, 360, 30)).assign_coords(
        zone=("lat", np.arange(13) % 4)
    )


@pytest.fixture(scope="module", params=["standard", "360_day"])
def both(request, tmp_path_factory):
    return saved(tmp_path_factory.mktemp("selection") / "a.nc", field(request.param))


@pytest.mark.parametrize(
    "text",
    [
        "t.sel(lat=0.1, lon=60)",
        "t.sel(lat=[0.1, 0.7, 0.1], lon=[60], drop=True)",
        "t.sel({'lat': 0.1}, drop=True)",
        "t.sel(lat=slice(0.7, 0.1), lon=slice(45, None, 2))",
        "t.sel(lat=slice(0.1, 0.7, -2))",
        "t.sel(lat=0.33, lon=[44, 45, 359], method='nearest')",
        "t.sel(lat=0.33, lon=44, method='ffill', tolerance=14)",
        "t.sel(lat=0.33, lon=44, method='bfill')",
        "t.sel(time='2001')",
        "t.sel(time='2000-02')",
        "t.sel(time='2000-01-04')",
        "t.sel(time='2000-01-04T12')",
        "t.sel(time='20000108')",
        "t.sel(time=slice('2000-03', '2001-02-10'))",
        "t.sel(time=slice(None, '2000'))",
        "t.sel(time=t.time[5])",
        "t.sel(time=slice(t.time[5], t.time[9]))",
        "t.sel(time=t.time.dt.season == 'DJF')",
        "t.sel(lat=t.zone == 1, time=t.time[::50])",
        "t.isel(time=0, drop=True).sel(lon=30 * (t.time.dt.month - 1))",
        "t.sel(lon=30 * (t.time.dt.month - 1))",
        "t.isel(time=-1, lat=slice(None, None, -3), lon=[3, -1, 0])",
        "t.isel(time=t.zone, lon=slice(5, 2))",
        "t.isel(time=t.zone, lon=t.zone + 1)",
        "t.isel(time=3, lat=2, drop=True)",
        "t.isel(lat=2, lon=1, drop=True).isel(time=t.zone * t.lon.astype('int64') // 30)",
        "t.drop_sel(lat=[0.5], lon=30)",
        "t.drop_sel(lon=[30, 31], errors='ignore')",
        "t.drop_isel(time=[0, -1], lon=3)",
        "t.sortby('lat')",
        "t.sortby(['zone', 'lat', 'lon'], ascending=False)",
        "t.sortby(t.time.dt.month).sel(time='2000-03')",
        "t.sortby('zone').sel(lat=slice(0.5, 0.8))",
    ],
)
def test_expressions_select_as_xarray_does(both, text):
    assert_like_xarray(bale.evaluate(text, t=both[0]), eval(text, {"t": both[1]}))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("t.sel(lat=0.15)", "0.15 is not in lat, which runs from 0.9 to -0.3.*nearest"),
        ("t.sel(lat=slice(0, 0.5))", "nothing.*from 0.5 to 0"),
        ("t.sel(lon=slice(170, -170))", r"box\(lon=\(170, -170\)\)"),
        ("t.sel(lon=slice(-40, 30))", r"cut short.*box\(lon=\(-40, 30\)\)"),
        ("t.sel(lon=-74, method='nearest')", "that longitude is 286"),
        ("t.sel(lon=44, method='nearest', tolerance=1)", "tolerance"),
        ("t.sel(lon=slice(0, 90), method='nearest')", "no method"),
        ("t.sel(time=2001)", "has times"),
        ("t.sel(time='1999')", "runs from 2000-01-01"),
        ("t.sel(time='2001-02-31')", "has no date"),
        ("t.sel(time='01/02/2001')", "is no date"),
        ("t.sel(lat='north')", "has numbers"),
        ("t.sel(level=1)", "level"),
        ("t.sel(lat=0.1).sel(lat=0.1)", "single value"),
        ("t.sel(lat=0.1, zone=1)", "twice"),
        ("t.sel(zone=[1])", "more than once"),
        ("t.sortby('zone').sel(lat=slice(0.55, 0.1))", "sortby"),
        ("t.isel(lat=13)", "out of bounds for lat"),
        ("t.isel(lat=0.5)", "integers"),
        ("t.isel(lat=t.lon > 0)", "mask"),
        ("t.drop_sel(lon=31)", "ignore"),
        ("t.box(lat=(50, 60))", "within the box"),
        ("t.box(lon=5)", "two numbers"),
    ],
)
def test_errors_name_the_way_out(both, text, message):
    with pytest.raises((LookupError, TypeError, ValueError), match=message):
        bale.evaluate(text, t=both[0])


@pytest.mark.parametrize("dtype", ["float32", "float64", "int16"])
@pytest.mark.parametrize("order", ["rising", "falling", "shuffled", "repeating"])
def test_any_labels_are_found_as_pandas_finds_them(dtype, order, rng, tmp_path):
    unit = 1 if dtype == "int16" else 0.1
    x = np.sort(rng.choice(40, 12, replace=order == "repeating")) * unit
    x = {"falling": x[::-1], "shuffled": rng.permutation(x)}.get(order, x)
    ours, theirs = saved(tmp_path / "a.nc", counting(x=x.astype(dtype)))

    def label():
        return float(rng.choice(x) if rng.random() < 0.5 else rng.integers(-4, 84) * unit / 2)

    compared = 0
    for _ in range(120):
        key = [label(), [label(), label()], slice(label(), label(), [1, -1, 2][rng.integers(3)])]
        key, method = key[rng.integers(3)], rng.choice([None, "nearest", "ffill", "bfill"])
        how = {} if isinstance(key, slice) else {"method": method}
        try:
            expected = theirs.sel(x=key, **how)
        except (KeyError, ValueError, pd.errors.InvalidIndexError):
            if order in ("shuffled", "repeating"):  # where pandas gives up more often
                continue
            expected = theirs[:0]
        if expected.size:
            assert_like_xarray(ours.sel(x=key, **how), expected)
            compared += 1
        else:
            with pytest.raises(KeyError):
                ours.sel(x=key, **how)
    assert compared > 10


def test_dates_of_python_numpy_and_pandas(tmp_path):
    days = pd.date_range("2000-01-01", periods=60)
    ours, theirs = saved(tmp_path / "a.nc", counting(time=days))
    for key in [
        "2000-1-5",
        days[4],
        days[3:9:2],
        days.values[7],
        np.datetime64("2000-02"),
        datetime.datetime(2000, 1, 9),
        ["2000-01-03", "2000-02-01"],
        slice(days[3], "2000-01"),
        theirs.time[2:4],
    ]:
        assert_like_xarray(ours.sel(time=key), theirs.sel(time=key))
    assert ours.sel(time=datetime.date(2000, 1, 9)) == 8
    for tolerance in "7h", datetime.timedelta(hours=7), np.timedelta64(7, "h"):
        assert ours.sel(time="2000-01-02T18", method="nearest", tolerance=tolerance) == 2
        with pytest.raises(KeyError, match="tolerance"):
            ours.sel(time="2000-01-02T16", method="nearest", tolerance=tolerance)


def test_dates_in_another_calendar(tmp_path):
    ours, theirs = saved(tmp_path / "a.nc", field("360_day"))
    date = cftime.Datetime360Day(2000, 2, 30, 12)
    for key in date, [date], slice(date, None), theirs.time[:3]:
        assert_like_xarray(ours.sel(time=key), theirs.sel(time=key))
    assert_like_xarray(ours.sel(time=datetime.date(2000, 2, 6)), theirs[10])
    with pytest.raises(ValueError, match="noleap"):
        ours.sel(time=cftime.DatetimeNoLeap(2000, 1, 1))


def test_text_labels_and_points(tmp_path):
    names = ["Oslo", "Århus", "Rome", "Os"]
    ours, theirs = saved(tmp_path / "a.nc", counting(city=names, x=[1.0, 2, 3]))
    points = {"city": xr.DataArray(["Os", "Århus"], dims="p"), "x": xr.DataArray([3, 1], dims="p")}
    for keys in {"city": "Århus"}, {"city": names[::-2]}, {"city": slice("Århus", None)}, points:
        assert_like_xarray(ours.sel(keys), theirs.sel(keys))
    assert_like_xarray(
        pickle.loads(pickle.dumps(ours.sel(x=slice(2, 3)))), theirs.sel(x=slice(2, 3))
    )


def test_a_coordinate_beyond_the_budget_is_searched_in_pages(tmp_path):
    x = np.arange(400_000) * 2.0
    ours, _ = saved(tmp_path / "a.nc", counting(x=x))
    with bale.config(memory="4MB"):
        assert ours.sel(x=[799_998, 7, 400_001.5], method="ffill").tolist() == [399_999, 3, 200_000]


# The first longitudes and the counts are those of CDO 2.1.1's sellonlatbox.
@pytest.mark.parametrize(
    ("start", "edges", "first", "count"),
    [
        (0, (170, -170), 170, 3),
        (0, (-20, 30), -20, 6),
        (0, (340, 390), -20, 6),
        (0, (-100, -60), 260, 5),
        (0, (-180, 180), -180, 36),
        (0, (0, 360), 0, 36),
        (0, (20, 20), 20, 1),
        (0, (100, 90), 100, 36),
        (0, (200, 100), -160, 27),
        (-175, (170, -170), 175, 2),
        (-175, (260, 300), -95, 4),
        (-175, (0, 360), 5, 36),
    ],
)
def test_a_box_has_the_cells_of_cdo(start, edges, first, count, tmp_path):
    grid = counting(lat=[60.0, 50, 40, 30], lon=start + np.arange(36, dtype="f4") * 10)
    ours, theirs = saved(tmp_path / "a.nc", grid)
    lon = first + np.arange(count) * 10
    expected = theirs.sel(lat=[50, 40], lon=(lon - start) % 360 + start).assign_coords(lon=lon)
    assert_like_xarray(bale.evaluate(f"t.box(lon={edges}, lat=(35, 50))", t=ours), expected)


def test_a_box_of_a_curved_grid_and_of_stations(tmp_path):
    y, x = np.mgrid[:6, :8]
    coords = {"lon": (("y", "x"), (340.0 + 5 * x + y) % 360), "lat": (("y", "x"), 10.0 * y + x)}
    grid = xr.DataArray(8 * y + x, coords, ("y", "x"))
    ours, theirs = saved(tmp_path / "a.nc", grid)
    text = "t.box(lon=(-8, 4), lat=(20, 39))"
    assert_like_xarray(bale.evaluate(text, t=ours), theirs[2:4, 2:5])
    ours, theirs = saved(tmp_path / "b.nc", grid.stack(n=("y", "x")).drop_vars(["n", "y", "x"]))
    assert_like_xarray(bale.evaluate(text, t=ours), theirs[[18, 19, 20, 26, 27, 28]])


def test_a_box_is_in_degrees_also_on_a_grid_in_radians(tmp_path):
    lat, lon = np.array([0, 40, 50, 50, 80]), np.array([0, 350, 20, 100, 10])
    coords = {
        name: ("cell", np.radians(x), {"units": "radian", "standard_name": name})
        for name, x in {"latitude": lat, "longitude": lon}.items()
    }
    t, _ = saved(tmp_path / "a.nc", xr.DataArray(np.arange(5), coords, ["cell"]))
    assert bale.evaluate("t.box(lon=(-25, 45), lat=(30, 70))", t=t).tolist() == [1, 2]
