"""`bale info` and `bale plot` of arrays with labels."""

import json

import numpy as np
import pytest
import xarray as xr
from PIL import Image
from support import run
from test_cli_data import inside_frame
from test_labels import scene

NORTH, EAST = {"units": "degrees_north"}, {"units": "degrees_east"}
DAYS = {"units": "days since 2001-01-01", "calendar": "360_day"}


def written(folder, values, dims, attrs=None, **coords):
    coords = {name: (name, *own) if name in dims else own for name, own in coords.items()}
    xr.DataArray(values, coords, dims, "t", attrs).to_netcdf(folder / "t.nc")
    return f"{folder}/t.nc::t"


def lines(*arguments):
    done = run(*arguments)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.splitlines()


@pytest.fixture
def cube(tmp_path):
    return written(
        tmp_path,
        np.arange(18.0).reshape(2, 3, 3),
        ("time", "lat", "station"),
        {"units": "K", "long_name": "warmth"},
        time=([0, 59.25], DAYS),
        lat=(np.float32([10.1, 0, -10.1]), NORTH),
        station=(["Oslo", "Rome", "Bern"],),
        elevation=("station", [20, np.nan, 5], {"units": "m"}),
        issued=np.datetime64("2000-12-31T12:00"),
    )


def test_info_shows_the_ranges_of_coordinates(cube):
    shown = {line[11:] for line in lines("info", cube)}
    assert shown >= {
        "(time, lat, station)",
        "time: 2001-01-01 to 2001-02-30T06:00, 360_day calendar",
        "lat: 10.1 to -10.1 degrees_north",
        "station: Oslo to Bern",
        "elevation (station): 20.0 to 5.0 m",
        "issued: 2000-12-31T12:00",
        "K",
    }
    facts = json.loads(*lines("info", cube, "--json"))
    assert (facts["dims"], facts["units"]) == (["time", "lat", "station"], "K")
    assert facts["coords"]["time"] == {
        "dims": ["time"],
        "range": ["2001-01-01", "2001-02-30T06:00"],
        "role": "time",
        "calendar": "360_day",
    }


def test_info_of_a_group_shows_ranges_and_units(cube):
    path = cube.removesuffix("::t")
    tree = {line.split()[1]: line for line in lines("info", path) if "──" in line}
    assert tree["time"].endswith("2001-01-01 to 2001-02-30T06:00, 360_day calendar")
    assert (tree["lat"].endswith("10.1 to -10.1 degrees_north"), tree["t"][-3:]) == (True, "  K")
    assert json.loads(*lines("info", path, "--json"))["members"]["t"]["units"] == "K"


@pytest.mark.parametrize(
    ("values", "units", "shown"),
    [
        ([0.0, 1], "months since 2000-01-01", "0.0 to 1.0 months since 2000-01-01"),
        ([0.0, 1e36], "days since 2000-01-01", "0.0 to 1e+36"),
        ([], "days since 2000-01-01", "empty"),
        ([0, 1], "\033[2J", r"0 to 1 \x1b[2J"),
    ],
)
def test_info_of_odd_coordinates(tmp_path, values, units, shown):
    path = written(tmp_path, np.zeros(len(values)), ("time",), time=(values, {"units": units}))
    assert f"coords     time: {shown}" in lines("info", path)


def test_info_goes_on_after_a_damaged_coordinate(tmp_path):
    xr.DataArray([1.0, 2, 3], {"x": [1, 2, 3]}, name="t").to_zarr(
        tmp_path / "a.zarr", zarr_format=2
    )
    (tmp_path / "a.zarr" / "x" / "0").write_bytes(b"damage")
    assert "coords     x: cannot be read" in "".join(lines("info", f"{tmp_path}/a.zarr::t"))
    members = json.loads(*lines("info", tmp_path / "a.zarr", "--json"))["members"]
    assert (members["t"]["dtype"], "error" in members["t"]["coords"]["x"]) == ("float64", True)


def test_info_names_the_projection(tmp_path):
    scene(tmp_path / "a.tif")
    assert "projection WGS 84 / UTM zone 21N" in lines("info", tmp_path / "a.tif")


@pytest.mark.parametrize("expression", ["t", "t[::-1]", "t[:, ::-1]", "t.T", "t.T[::-1, ::-1]"])
def test_plot_has_north_up_and_east_to_the_right(tmp_path, expression):
    attrs = {"units": "K", "long_name": "warmth"}
    grid = {"lat": ([-10, 0, 10], NORTH), "lon": ([0, 5, 10], EAST), "height": 2}
    path = written(tmp_path, np.arange(9.0).reshape(3, 3), ("lat", "lon"), attrs, **grid)
    shown = lines("plot", expression, f"t={path}", "--size", "3,3")
    assert shown[:4] == ["warmth [K], height = 2", "#%@", "=+*", ".:-"]
    assert shown[-1] == "down: lat [degrees_north] 10 to -10; across: lon [degrees_east] 0 to 10"


@pytest.mark.parametrize(
    ("attrs", "top"),
    [({"units": "hPa"}, ".:-"), ({"positive": "down"}, ".:-"), ({"positive": "up"}, "#%@")],
)
def test_plot_has_pressures_and_depths_down_the_side(tmp_path, attrs, top):
    grid = {"lat": ([-10, 0, 10], NORTH), "k": ([100, 500, 900], attrs)}
    path = written(tmp_path, np.arange(9.0).reshape(3, 3).T, ("lat", "k"), **grid)
    assert lines("plot", path, "--size", "3,3")[0] == top


def test_plot_of_a_curved_grid_has_north_up(tmp_path):
    values = np.arange(9.0).reshape(3, 3)
    path = written(tmp_path, values, ("j", "i"), lat=(("j", "i"), values, NORTH))
    shown = lines("plot", path, "--size", "3,3")
    assert (shown[0], shown[-1]) == ("#%@", "down: j 2 to 0; across: i 0 to 2")


def test_plot_of_a_series_has_its_dates(cube):
    shown = lines("plot", "t[:, 0, 0]", f"t={cube}", "--size", "40,3")
    assert shown[0].startswith("warmth [K], ")
    assert {"lat = 10.1 degrees_north", "station = Oslo"} < set(shown[0].split(", "))
    assert shown[-1].split() == ["2001-01-01", "time", "2001-02-30T06:00"]


def ticks_below(path, width):
    """The columns of the picture that have a tick."""
    lines("plot", path, "--size", f"{width},100", "-o", f"{path[:-3]}.png")
    pixels = np.asarray(Image.open(f"{path[:-3]}.png"))
    ink = (pixels == 40).all(axis=2)
    top = np.argmax(ink.sum(axis=1) > width)
    left = np.argmax(ink[top : top + 102].all(axis=0))
    assert (inside_frame(pixels, width, 100) != 255).any()
    return np.flatnonzero(ink[top + 104, left + 1 : left + 1 + width])


def test_plot_has_ticks_at_round_values_of_an_uneven_coordinate(tmp_path):
    x = np.linspace(1, 10, 901) ** 2
    found = ticks_below(written(tmp_path, x, ("x",), x=(x,)), 901)
    assert found.tolist() == np.rint((np.sqrt([20, 40, 60, 80, 100]) - 1) * 100).tolist()


@pytest.mark.parametrize("step", [1, 30])
def test_plot_has_ticks_where_years_start(tmp_path, step):
    days = 30 + step * np.arange(1100)
    found = ticks_below(written(tmp_path, days, ("time",), time=(days, DAYS)), len(days))
    starts = np.flatnonzero(days % 360 == 0).tolist()
    assert len(found) > 1
    assert set(found.tolist()) <= set(starts)
