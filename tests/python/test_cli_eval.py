"""`bale eval` with datasets and several results, and how it prints labels."""

import json

import numpy as np
import pytest
import xarray as xr
from support import run
from test_methods import sample


@pytest.fixture
def ds(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    dataset = sample()[["t", "u", "w"]]
    dataset.to_netcdf("ds.nc")
    return dataset


def saved(text, *operands, path="out.nc"):
    done = run("eval", text, *(operands or ["ds=ds.nc"]), "-o", path)
    assert done.returncode == 0, done.stderr
    return xr.load_dataset(path, engine="bale" if path.endswith(".bale") else None)


def printed(*arguments):
    done = run("eval", *arguments)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("path", ["out.nc", "out.bale"])
def test_several_results_go_into_one_file(ds, path):
    text = "_s = hypot(ds.t, ds['u']); low = _s.min('time')\nline = _s.mean(['lat', 'lon'])"
    s = np.hypot(ds.t, ds.u)
    expected = xr.Dataset({"low": s.min("time"), "line": s.mean(["lat", "lon"])})
    xr.testing.assert_allclose(saved(text, path=path), expected)


@pytest.mark.parametrize(
    "text",
    [
        "ds.mean('time')", "ds.max(['time', 'lat'])", "ds.sum()", "ds - ds.mean('lat')",
        "np.abs(ds[['t', 'w']]) * ds.lat", "ds.fillna(0).rename(t='tas', lat='y')",
        "ds.drop_vars(['u', 'zone'])", "ds.transpose('lon', ...)", "ds.cumsum('lon')",
        "ds[['t', 'u']].where(ds.u > 0)", "ds[['t', 'u']].quantile([0.1, 0.9], 'time')",
        "ds.isel(time=0, lat=slice(3))", "ds.sel(time='2001')", "ds.rolling(time=3).mean()",
        "ds[['t', 'u']].resample(time='MS').mean()", "ds[['t', 'u']].groupby('time.month').max()",
    ],
)  # fmt: skip
def test_a_dataset_gives_what_xarray_does(ds, text):
    xr.testing.assert_allclose(saved(text), eval(text, {"np": np, "ds": ds}), atol=1e-5)


def test_a_name_goes_before_those_of_the_variables(ds):
    result = saved("_d = ds[['t', 'u']]; low = _d.min('time'); top = _d.t.max('time')")
    assert list(result) == ["low_t", "low_u", "top"]
    xr.testing.assert_equal(result.low_u, ds.u.min("time"))


def test_a_file_of_one_variable_is_both(ds):
    ds[["u"]].to_netcdf("u.nc")
    result = saved("(ds + ds.u).rename(u='twice')", "ds=u.nc")
    xr.testing.assert_equal(result.twice, ds.u * 2)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["eval", "ds.v"], "no 'v'; its variables are t, u, w"),
        (["eval", "ds.mean('tiem')"], "'tiem'"),
        (["eval", "ds[0]"], "pick a variable"),
        (["plot", "ds.mean('time')"], "pick one variable"),
        (["eval", "a = ds.t; b = ds.u", "-o", "out.npy"], "holds one data variable"),
    ],
)
def test_errors_name_the_cause(ds, arguments, message):
    done = run(*arguments, "ds=ds.nc")
    assert done.returncode == 1
    assert message in done.stderr


def test_several_results_are_printed_by_name():
    assert printed("a = 1 + 1; b = arange(2)") == "a = 2\n\nb =\n[0 1]\n"
    assert json.loads(printed("a = 1; b = arange(2)", "--json"))["b"]["values"] == [0, 1]


@pytest.mark.parametrize("calendar", ["standard", "360_day"])
def test_results_are_printed_with_their_coordinates(tmp_path, calendar):
    time = xr.date_range("2001-02-01", periods=2, freq="MS", calendar=calendar)
    coords = {"time": time, "x": np.arange(20)}
    values = np.arange(40).reshape(2, 20)
    xr.DataArray(values, coords, attrs={"units": "mm"}).to_netcdf(tmp_path / "p.nc")
    p = f"p={tmp_path / 'p.nc'}"
    assert printed("p.min('x')", p) == "time        mm\n2001-02-01   0\n2001-03-01  20\n"
    assert printed("p", p).endswith("]]\ntime: 2001-02-01 2001-03-01\nx: 0 1 2 ... 17 18 19\n")
    assert printed("p.min('x').values", p) == "[ 0 20]\n"
    assert printed("p.max()", p) == "39\n"
    assert printed("p.time.max()", p).startswith("2001-03-01")
    result = json.loads(printed("p[:, :1]", p, "--json"))
    assert result["dims"] == ["time", "x"]
    assert result["coords"] == {"time": ["2001-02-01", "2001-03-01"], "x": [0]}


def test_a_long_series_is_printed_without_its_middle():
    lines = printed("xr.DataArray(arange(1001) * 2, {'k': arange(1001)})").splitlines()
    assert [line.split() for line in lines[3:6]] == [["2", "4"], ["..."], ["998", "1996"]]


@pytest.mark.parametrize("method", ["regrid", "interp_like"])
def test_a_dataset_as_the_new_grid_gives_only_its_coordinates(tmp_path, monkeypatch, method):
    monkeypatch.chdir(tmp_path)
    plane = xr.DataArray([[0.0, 1], [2, 3]], {"lat": [0.0, 10], "lon": [0.0, 10]})
    source = xr.Dataset({"a": plane, "b": -plane})
    grid = (
        source.interp(lat=[2, 4, 6], lon=[5, 7])
        .rename(b="c")
        .assign(d=lambda x: x.a[:, 0].drop_vars("lon"))
    )
    source.to_netcdf("s.nc")
    grid.to_netcdf("g.nc")
    for text, names in ("s", ["a", "b"]), ("s.b", ["b"]):
        result = saved(f"{text}.{method}(g)", "s=s.nc", "g=g.nc", "--force")
        xr.testing.assert_allclose(result, source[names].interp_like(grid))
    grid.assign(e=("level", [1.0]), level=[5]).to_netcdf("two.nc")
    assert "different grids" in run("eval", f"s.{method}(g)", "s=s.nc", "g=two.nc").stderr


def test_a_table_of_stations_gives_the_points(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lat, lon = (
        xr.DataArray([0.0, 50, 60], dims="lat"),
        xr.DataArray(np.arange(0.0, 360, 90), dims="lon"),
    )
    (lat + lon).assign_coords(lat=lat, lon=lon).to_dataset(name="t").to_netcdf("t.nc")
    (tmp_path / "s.csv").write_text("station,lat,lon\nNew York,40.5,-100\nOslo,59,11\n")
    result = saved('t.regrid(lat=s.lat, lon=s["lon"])', "t=t.nc", "s=s.csv")
    np.testing.assert_allclose(result.t, [300.5, 70])
    assert {name: x.values.tolist() for name, x in result.coords.items()} == {
        "station": ["New York", "Oslo"],
        "lat": [40.5, 59],
        "lon": [-100, 11],
    }
    assert "'height'" in run("eval", "s.height", "s=s.csv").stderr


def test_missing_values_never_become_plain_integers(ds):
    assert ds.t.isnull().any()
    done = run("eval", "ds.t * 2", "ds=ds.nc", "--dtype", "int16", "-o", "out.nc")
    assert "a value is missing" in done.stderr
    result = saved(
        '(ds.t * 100).round().fillna(-32768).astype("int16")'
        ".assign_attrs(scale_factor=0.01, _FillValue=-32768)"
    )
    assert result.t.encoding["dtype"] == "int16"
    xr.testing.assert_allclose(result.t, ds.t, atol=0.0051)
