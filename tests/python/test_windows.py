"""Weights, windows, shifts, derivatives and interpolation: the same text as in xarray."""

import shutil
import subprocess
import warnings

import bale
import numpy as np
import pytest
import xarray as xr
from labelled import saved
from support import ISAS

RADIUS = 6371e3
SCOPE = {"cos": np.cos, "deg2rad": np.deg2rad}


def opened(path, array):
    return saved(path, array)[0]


def globe(values, lat, lon):
    dims = ("time", "lat", "lon")[-np.ndim(values) :]
    coords = {
        "lat": ("lat", lat, {"units": "degrees_north"}),
        "lon": ("lon", lon, {"units": "degrees_east"}),
    }
    return xr.DataArray(values, coords, dims, "t", {"units": "K"})


@pytest.fixture(scope="module")
def operands(tmp_path_factory):
    rng = np.random.default_rng(0)
    values = rng.normal(280, 9, (14, 7, 20)).astype("f4")
    values[rng.random(values.shape) < 0.15] = np.nan
    values[3] = values[:, 2, 5] = np.nan
    days = np.cumsum(rng.integers(1, 4, 14)).astype("m8[D]")
    t = globe(values, [80.0, 55, 30, 0, -20, -50, -85], np.arange(0.0, 360, 18))
    t = t.assign_coords(time=(np.datetime64("2001-01-01") + days).astype("M8[ns]"))
    t = t.assign_coords(height=(("lat", "lon"), rng.random((7, 20))), level=2.0)
    places = {"lat": ("site", [30.0, 12.5, 88, -85]), "lon": ("site", [36.0, 201.5, 5, 342])}
    plane = {
        "lat": (("y", "x"), rng.uniform(-90, 90, (3, 5))),
        "lon": (("y", "x"), rng.uniform(0, 360, (3, 5))),
    }
    theirs = {
        "t": t,
        "d": t.astype("f8"),
        "i": t.fillna(0).astype("i2"),
        "f": t.assign_coords(lat=t.lat.astype("f4"), lon=t.lon.astype("f4")),
        "g": globe(np.zeros((9, 37)), np.linspace(-90, 90, 9), np.linspace(-5, 355, 37)),
        "s": xr.DataArray(np.zeros(4), {"site": [5, 6, 7, 8], **places}, "site", "s"),
        "p": xr.DataArray(np.zeros((3, 5)), plane, ("y", "x"), "p"),
    }
    folder = tmp_path_factory.mktemp("windows")
    return theirs, {key: opened(folder / f"{key}.nc", array) for key, array in theirs.items()}


def assert_like(actual, expected):
    assert (actual.dims, actual.dtype) == (expected.dims, expected.dtype)
    scale = np.nanmax(np.abs(expected.values.astype(float)), initial=1e-30)
    np.testing.assert_allclose(np.asarray(actual), expected.values, 2e-5, 2e-6 * scale)
    assert set(actual.coords) == set(expected.coords)
    for name, coordinate in expected.coords.items():
        ours = np.asarray(actual.coords[name])
        if coordinate.dtype.kind == "M":
            assert (np.abs(ours - coordinate.values) <= np.timedelta64(1, "us")).all()
        else:
            np.testing.assert_allclose(ours, coordinate.values, 1e-6, err_msg=name)


def check(text, operands):
    theirs, ours = operands
    with warnings.catch_warnings(action="ignore"):
        expected = eval(text, {**SCOPE, **theirs})
    assert_like(bale.evaluate(text, **ours), expected)


WEIGHTS = "weighted(cos(deg2rad(t.lat)))"
TEXTS = f"""
t.{WEIGHTS}.mean(["lat", "lon"])
t.{WEIGHTS}.mean()
t.{WEIGHTS}.mean("time")
t.{WEIGHTS}.mean("lat", skipna=False)
t.{WEIGHTS}.sum("lat")
t.{WEIGHTS}.sum_of_weights(("time", "lon"))
t.{WEIGHTS}.sum_of_squares("lat")
t.{WEIGHTS}.var("lat")
t.{WEIGHTS}.std(["lon", "lat"])
t.{WEIGHTS}.std("lat", skipna=False)
i.{WEIGHTS}.mean("lat")
f.weighted(f.lon).mean("lon")
t.weighted(t.lat > 0).mean("lat")
t.weighted(t.lat > 90).sum_of_weights("lat")
t.lat.weighted(t.height).mean("lon")
t.rolling(time=3).mean()
t.rolling(time=4, center=True, min_periods=2).sum()
t.rolling(lon=5, center=True, min_periods=1).min()
t.rolling(time=1).max()
t.rolling(time=100, min_periods=3).max()
t.rolling(time=100, center=True, min_periods=3).mean()
t.rolling(lat=3, lon=4, min_periods=5).mean()
t.rolling({{"lon": 3, "time": 2, "lat": 2}}, 2, {{"lon": True}}).std()
d.rolling(time=5, min_periods=1).var(ddof=1)
d.rolling(time=3, min_periods=1).prod()
t.rolling(time=5, min_periods=4).count()
t.rolling(time=4, min_periods=2).median()
t.rolling(time=3, lon=2, center=True, min_periods=3).median()
i.rolling(time=2).sum()
i.rolling(lat=2).mean()
i.rolling(lat=2).max()
i.rolling(lon=3).std()
(t > 280).rolling(time=3).sum()
t.coarsen(time=2).mean()
t.coarsen(time=3, boundary="trim").max()
t.coarsen(time=3, boundary="pad", side="right").sum()
t.coarsen(lat=2, lon=3, boundary={{"lat": "pad", "lon": "trim"}}, side="right").mean()
t.coarsen(lat=3, lon=4, boundary="pad").count()
t.coarsen(lon=4).median()
t.coarsen(lon=5).std()
i.coarsen(lon=2).sum()
i.coarsen(lon=3, boundary="pad").min()
t.shift(time=2)
t.shift(lat=-1, lon=30)
i.shift(time=-3)
i.shift(time=0)
i.shift(lon=1, fill_value=-7)
t - t.shift(time=1)
t.roll(lon=3)
t.roll(lon=-23, time=1, roll_coords=True)
t.diff("time")
i.diff("lat", 2, label="lower")
t.diff("lon", n=0)
d.differentiate("lon")
d.differentiate("lon", edge_order=2)
d.differentiate("lat")
d.differentiate("lat", 2)
i.differentiate("lat")
t.differentiate("lon")
d.differentiate("time")
d.differentiate("time", datetime_unit="D")
t.fillna(0).integrate("lat")
d.integrate("time", "h")
i.integrate(["lat", "lon"])
t.interp(lat=[10, 30, 80, 81, -85, -84.5])
t.interp(lat=12.5, lon=[3, 18, 350])
t.interp(lon=36, lat=30)
t.interp(lon=[300, 10, 150], method="nearest")
t.interp(lon=[9, 27, 343], lat=15, method="nearest")
d.interp(lon=36, lat=30, time="2001-01-10")
d.isel(time=0, lat=1).interp(lon=t.lon)
i.interp(lat=[1.5, 2.5])
f.interp(lat=f.lat[1:] + 1)
t.interp(time="2001-01-10T06")
t.interp(time=["2000-01-01", "2001-01-09", "2001-01-20T01:30"], lat=3)
t.interp(time=t.time[2:9:2])
t.interp(lat=[85, 0, -90], kwargs={{"fill_value": "extrapolate"}})
t.interp(lat=[85, 0], lon=[3, 359], kwargs={{"fill_value": 0}})
t.interp(lat=s.lat, lon=s.lon)
t.interp(lat=s.lat, lon=s.lon, method="nearest")
t.interp(lat=s.lat, lon=s.lon, kwargs={{"fill_value": -1}})
t.interp(time="2001-01-12", lat=s.lat, lon=s.lon)
t.interp(lat=p.lat, lon=p.lon)
t.interp(lat=s.lat.drop_vars("lon"))
t.interp(lon=p.lon.drop_vars("lat"))
t.interp(lat=s.lat - 1, lon=s.lon + 1)
t.interp(lat=t.lat[2] + 1)
t.interp(lat=t.lat.values + 1)
t.interp(lat=g.lat, lon=g.lon)
t.interp_like(g)
g.interp_like(t, method="nearest")
t.interp_like(t)
""".strip().splitlines()


@pytest.mark.parametrize("text", TEXTS)
def test_the_same_text_gives_what_xarray_gives(operands, text):
    check(text, operands)


@pytest.mark.parametrize("limit", [None, 1, 2])
@pytest.mark.parametrize("dim", ["time", "lon"])
@pytest.mark.parametrize("method", ["ffill", "bfill"])
def test_gaps_are_filled_as_in_pandas(operands, method, dim, limit):
    t = operands[0]["t"]
    lanes = t.reset_coords(drop=True).stack(lane=[d for d in t.dims if d != dim])
    filled = getattr(lanes.to_pandas(), method)(limit=limit)
    expected = lanes.copy(data=filled).unstack().transpose(*t.dims).sel(lat=t.lat)
    actual = bale.evaluate(f"t.{method}('{dim}', {limit})", **operands[1])
    np.testing.assert_array_equal(actual, expected)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("t.weighted(t).mean()", "missing values"),
        ("t.weighted([1, 2]).mean()", "names"),
        ("t.weighted(g.lat).mean()", "lat"),
        ("t.rolling(time=0).mean()", "window"),
        ("t.rolling(tim=2).mean()", "tim"),
        ("t.rolling(time=2, min_periods=0).mean()", "min_periods"),
        ("t.coarsen(lat=2).mean()", "boundary='trim'"),
        ("t.differentiate('height')", "one dimension"),
        ("t.differentiate('time', datetime_unit='M')", "fixed length"),
        ("t.interp(lat=3, method='cubic')", "nearest"),
        ("t.interp(time=3)", "dates"),
        ("t.interp(lat='2001')", "numbers"),
        ("t.interp(lat=t.lon)", "own dimension"),
        ("t.isel(lat=[0, 0, 1]).interp(lat=60)", "same value"),
        ("t.interp_like(s)", "none of the dimensions"),
        ("t.isel(lat=[1]).cell_area()", "no bounds"),
        ("s.cell_area()", "latitude and longitude"),
        ("t.regrid(0)", "step"),
        ("t.regrid(s)", "new grid"),
        ("t.regrid(g, lat=[1])", "both"),
    ],
)
def test_refusals_name_the_cause(operands, text, words):
    with pytest.raises((ValueError, TypeError, KeyError), match=words):
        np.asarray(bale.evaluate(text, **operands[1]))


def test_a_spike_leaves_no_trace_in_later_windows(tmp_path):
    values = np.array([1, 1e300, 2, np.inf, 3, 4, 4, 4])
    t = opened(tmp_path / "t.nc", xr.DataArray(values, dims="x", name="t"))
    assert list(np.asarray(bale.evaluate("t.rolling(x=2).sum()", t=t))[5:]) == [7, 8, 8]
    assert list(np.asarray(bale.evaluate("t.rolling(x=2).std()", t=t))[5:]) == [0.5, 0, 0]


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    rng = np.random.default_rng(1)
    values = rng.normal(0, 1, (400, 31, 72)).astype("f4")
    values[rng.random(values.shape) < 0.02] = np.nan
    t = globe(values, np.linspace(90, -90, 31), np.arange(0.0, 360, 5))
    t = t.assign_coords(time=np.arange(400.0))
    path = tmp_path_factory.mktemp("large") / "t.bale"
    bale.save(path, t.to_dataset())
    return t, bale.open(path, name="t")


@pytest.mark.parametrize(
    "text",
    [
        "t.rolling(time=365, min_periods=9).mean()[::7, 3:9]",
        "t.rolling(time=3, lat=3, lon=2, center=True, min_periods=1).max()",
        "t.rolling(lon=4, min_periods=1).std()[5:50, ::2, 1::3]",
        "t.interp(lat=arange(-95, 95, 4.5), lon=arange(0, 360, 2.2))",
        "t.interp(lat=arange(-80, 95, 14), lon=arange(350, 0, -13))[::3, 1::2, 2::2]",
        "t.interp(time=[398.5, 0.5, 200.25, 3], lon=arange(0, 355, 7))",
        "t.interp(time=arange(0, 399, 0.7)).max('time')",
        "t.coarsen(time=7, lat=2, lon=3, boundary='pad').mean()",
        "t.weighted(t.lat + 91).mean(['lat', 'lon'])",
        "t.weighted(t.lat + 91).mean('lon', skipna=False)",
        "t.weighted(t.lat > 0).std(['lat', 'time'])",
        "(t > 0).weighted(t.time).sum()",
    ],
)
def test_neither_budget_nor_instruction_set_changes_a_bit(large, text):
    with warnings.catch_warnings(action="ignore"):
        expected = eval(text, {"t": large[0], "arange": np.arange})
    usual = np.asarray(bale.evaluate(text, t=large[1]))
    np.testing.assert_allclose(usual, expected, 1e-4, 1e-5)
    for isa in ISAS:
        with bale.config(memory="2MB", isa=isa):
            np.testing.assert_array_equal(bale.evaluate(text, t=large[1]), usual)


def cdo(operator, path):
    if not shutil.which("cdo"):
        pytest.skip("it needs Debian's cdo")
    result = path.with_name("cdo.nc")
    subprocess.run(["cdo", "-s", operator, path, result], check=True, capture_output=True)
    return xr.load_dataset(result)


GRIDS = {
    "with poles": (np.linspace(90, -90, 37), np.arange(0.0, 360, 5)),
    "without poles": (np.arange(-87.5, 90, 5), np.arange(-177.5, 180, 5)),
    "short of the poles": (np.linspace(70, -70, 5), np.arange(0.0, 360, 60)),
    "gaussian": (
        np.rad2deg(np.arcsin(np.polynomial.legendre.leggauss(32)[0])),
        np.arange(0.0, 360, 5.625),
    ),
    "uneven": (np.array([10.0, 12, 17, 30]), np.array([100.0, 101, 105, 120, 122])),
}


@pytest.mark.parametrize("grid", GRIDS)
def test_areas_and_their_means_are_those_of_cdo(tmp_path, rng, grid):
    lat, lon = GRIDS[grid]
    values = rng.random((len(lat), len(lon))) + lat[:, None] ** 2
    values[rng.random(values.shape) < 0.2] = np.nan
    t = opened(tmp_path / "t.nc", globe(values, lat, lon))
    area = bale.evaluate("t.cell_area()", t=t)
    assert (area.dims, area.attrs["units"]) == (("lat", "lon"), "m2")
    np.testing.assert_allclose(area, cdo("gridarea", tmp_path / "t.nc").cell_area, 1e-7)
    np.testing.assert_array_equal(bale.evaluate("t.transpose().cell_area()", t=t).T, area)
    mean = bale.evaluate("t.weighted(t.cell_area()).mean()", t=t)
    np.testing.assert_allclose(mean, cdo("fldmean", tmp_path / "t.nc").t.item(), 1e-9)


@pytest.mark.parametrize("grid", ["with poles", "without poles", "gaussian"])
def test_regridding_is_that_of_cdo(tmp_path, rng, grid):
    lat, lon = GRIDS[grid]
    values = rng.random((len(lat), len(lon)), "f4")
    values[rng.random(values.shape) < 0.05] = np.nan
    t = opened(tmp_path / "t.nc", globe(values, lat, lon))
    like = globe(np.ones((50, 120)), np.linspace(-84.1, 84.2, 50), np.arange(-179.9, 180, 3))
    actual = bale.evaluate("t.regrid(g)", t=t, g=opened(tmp_path / "g.nc", like))
    assert_like(actual, cdo(f"remapbil,{tmp_path / 'g.nc'}", tmp_path / "t.nc").t)


def test_areas_run_on_across_the_date_line(tmp_path):
    t = opened(tmp_path / "t.nc", globe(np.ones((2, 4)), [0.0, 9], [150.0, 170, -170, -150]))
    opened(tmp_path / "g.nc", globe(np.ones((2, 4)), [0.0, 9], [150.0, 170, 190, 210]))
    expected = cdo("gridarea", tmp_path / "g.nc").cell_area
    np.testing.assert_allclose(bale.evaluate("t.cell_area()", t=t), expected, 1e-7)


def test_bounds_give_the_areas_and_are_coarsened(tmp_path):
    """Cells that span half of the Earth lie between their parallels."""
    edges = np.array([90.0, 80, 10, 0, -90])
    t = globe(np.ones((4, 2)), [85.0, 20, 5, -5], [0.0, 180])
    t.lat.attrs["bounds"] = "edges"
    t.to_dataset().assign(edges=(("lat", "two"), np.c_[edges[:-1], edges[1:]])).to_netcdf(
        tmp_path / "t.nc"
    )
    t = bale.open(tmp_path / "t.nc", name="t")
    for text, step in [("t", 1), ("t.coarsen(lat=2).mean()", 2)]:
        zones = -np.diff(np.sin(np.deg2rad(edges[::step]))) * 2 * np.pi * RADIUS**2
        np.testing.assert_allclose(bale.evaluate(f"{text}.cell_area().sum('lon')", t=t), zones)


def test_the_faces_of_a_cube_each_have_a_sixth_of_the_sphere(tmp_path):
    top = np.rad2deg(np.arctan(0.5**0.5))
    lat = [[-top, -top, top, top]] * 4 + [[top] * 4, [-top] * 4]
    lon = [[x, x + 90, x + 90, x] for x in (-45, 45, 135, 225)] + [[45, 135, -135, -45]] * 2
    plane, cells = ("y", "x"), ("y", "x", "corner")
    centres = np.zeros((2, 3))
    xr.Dataset(
        {
            "t": (plane, centres),
            "lat_b": (cells, np.reshape(lat, (2, 3, 4))),
            "lon_b": (cells, np.reshape(lon, (2, 3, 4)).astype(float)),
        },
        {
            "lat": (plane, centres, {"units": "degrees_north", "bounds": "lat_b"}),
            "lon": (plane, centres, {"units": "degrees_east", "bounds": "lon_b"}),
        },
    ).to_netcdf(tmp_path / "t.nc")
    area = bale.evaluate("t.cell_area()", t=bale.open(tmp_path / "t.nc", name="t"))
    np.testing.assert_allclose(area, np.full((2, 3), 4 * np.pi * RADIUS**2 / 6))


def test_projected_cells_are_rectangles(tmp_path):
    coords = {
        name: (name, values, {"units": "km", "standard_name": f"projection_{name}_coordinate"})
        for name, values in {"x": [0.0, 2, 6], "y": [9.0, 6]}.items()
    }
    t = opened(tmp_path / "t.nc", xr.DataArray(np.ones((3, 2)), coords, ("x", "y"), "t"))
    np.testing.assert_allclose(bale.evaluate("t.cell_area()", t=t), np.outer([2, 3, 4], [3e6, 3e6]))


@pytest.mark.parametrize("method", ["linear", "nearest"])
@pytest.mark.parametrize("west", [0, -180])
def test_regridding_goes_across_the_seam(tmp_path, rng, west, method):
    lat = np.linspace(80, -80, 9)
    t = globe(rng.random((2, 9, 24), "f4"), lat, west + np.arange(7.0, 360, 15))
    like = globe(np.ones((7, 40)), np.linspace(-89, 89, 7), -180 - west + np.arange(0.25, 360, 9))
    turns = xr.concat([t.assign_coords(lon=t.lon + k) for k in (-360, 0, 360)], "lon")
    expected = turns.interp(lat=like.lat.values.clip(-80, 80), lon=like.lon, method=method)
    expected = expected.assign_coords(lat=like.lat).astype("f4")
    ours = {"t": opened(tmp_path / "t.nc", t), "g": opened(tmp_path / "g.nc", like)}
    assert_like(bale.evaluate(f"t.regrid(g, method='{method}')", **ours), expected)
    assert_like(
        bale.evaluate(f"t.regrid(lat=g.lat, lon=g.lon, method='{method}')", **ours), expected
    )
    stepped = bale.evaluate("t.regrid(30)", **ours)
    np.testing.assert_array_equal(stepped.coords["lat"], np.arange(90, -91, -30))
    assert sorted(np.asarray(stepped.coords["lon"]) % 360) == list(range(0, 360, 30))
    assert np.isfinite(np.asarray(stepped)).all()


def test_a_region_is_not_regridded_around_the_earth(tmp_path):
    t = globe(np.array([[2.0, 3, 0, 1]] * 2), [0.0, 10], [0.0, 10, 340, 350])
    text = "t.regrid(lat=[5, 11], lon=[-25, -20, -5, 5, 10, 15, 180])"
    result = np.asarray(bale.evaluate(text, t=opened(tmp_path / "t.nc", t)))
    np.testing.assert_array_equal(result[0], [np.nan, 0, 1.5, 2.5, 3, np.nan, np.nan])
    assert np.isnan(result[1]).all()


def test_the_nearest_cell_reaches_to_its_edge(tmp_path):
    values = np.arange(6.0).reshape(2, 3)
    t = opened(tmp_path / "a.nc", globe(values, [20.0, 10], [0.0, 10, 20]))
    text = "t.regrid(lat=arange(27.5, 0, -5), lon=arange(-7.5, 30, 5), method='nearest')"
    expected = np.pad(np.kron(values, np.ones((2, 2))), 1, constant_values=np.nan)
    np.testing.assert_array_equal(bale.evaluate(text, t=t), expected)


def test_latitudes_are_not_taken_for_those_of_a_rotated_pole(tmp_path):
    t = xr.DataArray(np.ones((2, 2)), {"rlat": [0.0, 20], "rlon": [0.0, 20]})
    t.rlat.attrs["units"] = t.rlon.attrs["units"] = "degrees"
    with pytest.raises(ValueError, match="'rlat' and 'rlon'"):
        bale.evaluate("t.regrid(lat=[10], lon=[10])", t=saved(tmp_path / "a.nc", t)[0])
