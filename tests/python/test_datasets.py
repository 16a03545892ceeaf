"""Labelled arrays from CF datasets and into them. xarray's own engines are the oracle."""

import bale
import netCDF4
import numpy as np
import pytest
import xarray as xr
from labelled import assert_like_xarray
from support import run

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

PACKED = {"dtype": "i2", "scale_factor": 0.125, "add_offset": 270.0, "_FillValue": -32767}
WRITTEN = ["nc", "zarr", "bale", "b2nd"]
GROWING = ["zarr", "bale", "b2nd"]


@pytest.fixture(autouse=True)
def _in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def field(year=2000, steps=4, lat=(10.0, 0.0, -10.0), calendar="standard"):
    """With bounds, a scalar, a projection, and other coordinates of one and two dimensions."""
    rng = np.random.default_rng(year)
    edges = xr.date_range(f"{year}-01-01", periods=steps + 1, calendar=calendar).values
    values = 270 + rng.integers(0, 200, (steps, len(lat), 2)) / 8
    values[0, 0, 0] = np.nan
    dataset = xr.Dataset(
        {"t": (("time", "lat", "lon"), values, {"units": "K"})},
        {
            "time": edges[:-1],
            "time_bnds": (("time", "nv"), np.stack([edges[:-1], edges[1:]], 1)),
            "run": ("time", np.arange(steps) + year),
            "lat": ("lat", list(lat), {"units": "degrees_north"}),
            "lon": ("lon", [0.0, 10.0], {"units": "degrees_east"}),
            "area": (("lat", "lon"), np.arange(len(lat) * 2.0).reshape(-1, 2)),
            "height": ((), 2.0, {"units": "m"}),
            "crs": ((), 0, {"grid_mapping_name": "latitude_longitude"}),
        },
        {"title": "warmth"},
    )
    dataset.time.encoding = {"bounds": "time_bnds", "units": f"days since {year}-01-01"}
    dataset.t.encoding = {"grid_mapping": "crs"}
    return dataset


def written(name="in.nc", **options):
    field(**options).to_netcdf(name, encoding={"t": PACKED | {"grid_mapping": "crs"}})
    return name


def read(path):
    engine = {"nc": "netcdf4", "zarr": "zarr"}.get(path.rpartition(".")[2], "bale")
    options = {"consolidated": False} if engine == "zarr" else {}
    with xr.open_dataset(path, engine=engine, decode_coords="all", **options) as dataset:
        return dataset.compute().as_numpy()


def succeeds(*arguments):
    done = run(*arguments)
    assert done.returncode == 0, done.stderr


def joined(*parts):
    return xr.concat(parts, "time", "minimal", "minimal", "equals", join="exact")


@pytest.mark.parametrize(
    "write",
    [
        lambda x: x.to_netcdf("a.nc") or "a.nc",
        lambda x: x.to_netcdf("a.nc", format="NETCDF3_CLASSIC") or "a.nc",
        lambda x: x.to_netcdf("a.nc", group="model/run") or "a.nc::model/run/t",
        lambda x: x.to_zarr("a.zarr", zarr_format=2) and "a.zarr",
        lambda x: x.to_zarr("a.zarr", zarr_format=3) and "a.zarr/t",
        lambda x: bale.save("a.bale", x) or "a.bale",
        lambda x: bale.save("a.b2nd", x) or "a.b2nd",
    ],
)
def test_the_one_data_variable_opens_with_its_labels(write):
    t = bale.open(write(field()))
    assert_like_xarray(t, field().t)
    assert t.attrs["units"] == "K"
    assert t.coords["crs"].attrs["grid_mapping_name"] == "latitude_longitude"


def test_several_data_variables_need_a_name():
    field().assign(u=field().t).to_netcdf("a.nc")
    with pytest.raises(ValueError, match="name"):
        bale.open("a.nc")


def test_coordinates_are_found_in_the_groups_above():
    data = field().drop_vars(["time_bnds", "run", "area", "height", "crs"]).drop_encoding()
    xr.DataTree.from_dict({"/": data.drop_vars("t"), "/a/b": data}).to_netcdf("a.nc")
    assert_like_xarray(bale.open("a.nc::a/b/t"), data.t)


def test_links_that_lead_nowhere_are_passed_over():
    with netCDF4.Dataset("a.nc", "w") as file:
        file.createDimension("x", 2), file.createDimension("y", 3)
        file.createVariable("x", "f8", "x").bounds = "gone"
        file["x"][:] = [5, 6]
        file.createVariable("far", "f8", "y")[:] = 1
        file.createVariable("v", "f8", "x")[:] = [1, 2]
        file["v"].setncatts({"coordinates": "far lost ../..", "grid_mapping": "none"})
    bale.save("b.nc", bale.open("a.nc::v") * 2)
    xr.testing.assert_identical(read("b.nc"), xr.Dataset({"v": ("x", [2, 4])}, {"x": [5, 6]}))


@pytest.mark.parametrize("calendar", ["standard", "360_day"])
@pytest.mark.parametrize("extension", WRITTEN)
def test_a_result_is_saved_as_a_dataset(extension, calendar):
    t = bale.open(written(calendar=calendar))
    bale.save(f"out.{extension}", abs(t[1:, ::2]))
    expected = read("in.nc").isel(time=slice(1, None), lat=slice(None, None, 2))
    actual = read(f"out.{extension}")
    xr.testing.assert_equal(actual, expected)
    assert (actual.attrs, actual.t.attrs) == ({"title": "warmth"}, {"units": "K"})
    assert actual.t.encoding["grid_mapping"] == "crs"


@pytest.mark.parametrize("extension", WRITTEN)
def test_a_file_goes_through_each_format_and_stays_packed(extension):
    succeeds("convert", written(), f"a.{extension}")
    succeeds("convert", f"a.{extension}", "back.nc")
    xr.testing.assert_identical(read("back.nc"), read("in.nc"))
    assert read("back.nc").t.encoding["dtype"] == "i2"


@pytest.mark.parametrize("extension", WRITTEN)
def test_a_lossy_storage_spares_the_coordinates(extension):
    source = written(lat=(10.123456789, 0.1, -10.7))
    bale.save(f"a.{extension}", bale.open(source), dtype="float32", keep_bits=3)
    actual = read(f"a.{extension}")
    xr.testing.assert_equal(actual.drop_vars("t"), read(source).drop_vars("t"))
    assert actual.t.dtype == "float32"


def test_computed_files_and_bytes_have_the_labels():
    t = bale.open(written())
    for path in ["a.bale", "a.zarr", "a.b2nd", "b.bale::x"]:
        assert_like_xarray((t + 1).compute(path=path), field().t + 1)
    assert_like_xarray(bale.from_bytes(bale.to_bytes(t)), field().t)


@pytest.mark.parametrize("extension", ["nc", "zarr", "bale"])
def test_several_results_share_their_coordinates(extension):
    t = bale.open(written())
    bale.save(f"a.{extension}", {"top": t.max(axis=2), "twice": t * 2, "first": t[0]})
    actual, t = read(f"a.{extension}"), field().t
    assert set(actual.data_vars) == {"top", "twice", "first"}
    np.testing.assert_array_equal(actual.top, t.max("lon", skipna=False))
    xr.testing.assert_equal(actual.twice.drop_vars(["first_time", "first_run"]), t * 2)
    assert actual.first_time == t.time[0].values


def test_results_on_other_coordinates_are_refused(tmp_path):
    t = bale.open(written())
    with pytest.raises(ValueError, match="coordinate 'lat' of 'b' has other values"):
        bale.save("a.bale", {"a": t, "b": t[:, ::-1]})
    with pytest.raises(ValueError, match="dimension 'time' of 'b' has length 3"):
        bale.save("a.bale", {"a": t, "b": t[1:]})
    assert not (tmp_path / "a.bale").exists()


@pytest.mark.parametrize("path", ["a.zarr", "a.bale"])
def test_a_new_member_brings_the_coordinates_that_are_lacking(path):
    t = bale.open(written())
    bale.save(path, {"top": t.max(axis=0)})
    succeeds("eval", "t - 273", "t=in.nc", "-o", f"{path}::celsius")
    xr.testing.assert_equal(read(path).celsius, field().t - 273)
    before = read(path)
    with bale.open_group(path, "r+") as group, pytest.raises(ValueError, match="'lat'"):
        group["flipped"] = t[:, ::-1]
    xr.testing.assert_identical(read(path), before)


APPENDS = {
    "array": lambda source, path: bale.save(path, bale.open(source), append_dim="time"),
    "group": lambda source, path: bale.save(path, bale.open_group(source), append_dim="time"),
    "packed": lambda source, path: bale.save(
        path, bale.open(source, mask_and_scale=False), append_dim="time"
    ),
    "xarray": lambda source, path: bale.save(path, read(source), append_dim="time"),
    "convert": lambda source, path: succeeds("convert", source, path, "--append-dim", "time"),
    "eval": lambda source, path: succeeds(
        "eval", "t", f"t={source}", "-o", path, "--append-dim=time"
    ),
}


@pytest.mark.parametrize("way", APPENDS)
@pytest.mark.parametrize("extension", GROWING)
def test_appending_extends_the_coordinates_in_the_units_of_the_file(extension, way):
    for year in (2000, 2001):
        APPENDS[way](written(f"{year}.nc", year=year), f"a.{extension}")
    xr.testing.assert_equal(read(f"a.{extension}"), joined(field(2000), field(2001)))


@pytest.mark.parametrize("extension", GROWING)
def test_one_step_and_other_orders_of_axes_are_appended(extension):
    path = f"a.{extension}"
    bale.save(path, bale.open(written()))
    later = bale.open(written("later.nc", year=2001))
    bale.save(path, later[0], append_dim="time")
    bale.save(path, later[1:].T, append_dim="time")
    xr.testing.assert_equal(read(path), joined(field(2000), field(2001)))


@pytest.mark.parametrize("extension", GROWING)
def test_a_refused_append_changes_nothing(extension):
    path = f"a.{extension}"
    bale.save(path, bale.open(written()))
    later = field(2001)
    for rows, words in [
        (field(2000), "2000-01-01.* does not come after 2000-01-04"),
        (later.isel(time=[1, 0]), "sortby"),
        (field(2001, lat=(-10.0, 0.0, 10.0)), "'lat'.*other values"),
        (later.isel(lon=[0]), "'lon' has length 1"),
        (field(2001, calendar="360_day"), "calendar"),
        (later.assign(t=later.t.assign_attrs(units="degC")), "units 'degC'"),
        (later.drop_vars("run"), "'run'"),
        (later.assign(t=later.t.copy(data=later.t.values * 1e3)), "'t'|range|fit"),
    ]:
        with pytest.raises((ValueError, OverflowError), match=words):
            bale.save(path, rows, append_dim="time")
    with pytest.raises(ValueError, match="no dimension 'step'"):
        bale.save(path, later, append_dim="step")
    with pytest.raises(ValueError, match="time"):
        bale.open(path, "r+").append(np.full((1, 3, 2), 280.0))
    xr.testing.assert_equal(read(path), field())


@pytest.mark.parametrize("path", ["a.zarr", "a.bale"])
def test_all_variables_along_the_dimension_are_appended_together(path):
    first, second = (x.assign(u=x.t * 2) for x in (field(2000), field(2001)))
    bale.save(path, first)
    with pytest.raises(ValueError, match="'u' lies along 'time' too"):
        bale.save(path, second.drop_vars("u"), append_dim="time")
    bale.save(path, second, append_dim="time")
    xr.testing.assert_equal(read(path), joined(first, second))


@pytest.mark.parametrize("path", ["a.bale", "a.b2nd"])
def test_append_and_delete_take_the_coordinates_along(path):
    bale.save(path, bale.open(written()))
    t, reader = bale.open(path, "r+"), bale.open(path)
    assert_like_xarray(reader, field().t)
    t.append(bale.open(written("later.nc", year=2001)))
    both = joined(field(2000), field(2001))
    assert_like_xarray(reader, both.t)
    t.resize((6, 3, 2))
    xr.testing.assert_equal(read(path), both.isel(time=slice(6)))


def test_a_transaction_must_leave_an_array_as_long_as_its_coordinate():
    bale.save("a.bale", xr.Dataset({"v": ("x", [1.0, 2.0])}, {"x": [10, 20]}))
    group = bale.open_group("a.bale", "r+")
    with pytest.raises(ValueError, match="change both"), group.transaction():
        group["v"].append([9.0])
    with group.transaction():
        group["v"].append([3.0])
        group["x"].append([30])
    xr.testing.assert_equal(
        read("a.bale"), xr.Dataset({"v": ("x", [1, 2, 3])}, {"x": [10, 20, 30]})
    )


def test_xarray_appends_bales_arrays_to_zarr():
    bale.save("a.zarr", bale.open(written()))
    later = xr.open_dataset(written("later.nc", year=2001), engine="bale", decode_coords="all")
    later.to_zarr("a.zarr", append_dim="time")
    assert_like_xarray(bale.open("a.zarr"), joined(field(2000), field(2001)).t)


def test_netcdf_is_not_appended_to():
    with pytest.raises((ValueError, OSError), match=r"\.bale"):
        bale.save(written(), field(2001), append_dim="time")
    xr.testing.assert_equal(read("in.nc"), field())
