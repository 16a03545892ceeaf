"""The files of a pattern as one dataset, ordered by time."""

import os
import pickle
import re
import resource
from pathlib import Path

import bale
import netCDF4
import numpy as np
import pandas as pd
import pytest
import rasterio
import xarray as xr
from support import assert_same, succeed


def year(number, steps=3, lat=(10.0, 0.0), name="t"):
    rng = np.random.default_rng(number)
    time = pd.date_range(f"{number}-01-01", periods=steps, freq="6h")
    edges = np.stack([time, time + pd.Timedelta("6h")], axis=1)
    dataset = xr.Dataset(
        {
            name: (("time", "lat"), 280 + rng.random((steps, len(lat))), {"units": "K"}),
            "time_bnds": (("time", "nv"), edges),
            "land": ("lat", np.arange(len(lat))),
        },
        {"time": ("time", time, {"bounds": "time_bnds"}), "lat": list(lat), "height": 2.0},
        {"title": "Test", "history": str(number)},
    )
    dataset.time.encoding["units"] = f"hours since {number}-01-01"
    return dataset


def archive(folder, numbers=(2001, 1999, 2000)):
    """Each file has its own origin, units and packing, and a name that says nothing."""
    for place, number in enumerate(numbers):
        dataset = year(number, 2 + place)
        unit = ["seconds", "hours", "minutes"][place % 3]
        dataset.time.encoding["calendar"] = ["gregorian", "standard", "proleptic_gregorian"][place]
        dataset.time.encoding.update(units=f"{unit} since {number}-01-01", dtype="float64")
        packing = {"scale_factor": 1e-4 * (1 + place), "add_offset": 280.0 + place}
        dataset.t.encoding.update(dtype="int16", _FillValue=-32767, zlib=True, **packing)
        dataset.to_netcdf(folder / f"{place}.nc")
    return joined(folder / f"{place}.nc" for place in np.argsort(numbers))


def joined(paths):
    parts = [xr.load_dataset(path) for path in paths]
    return xr.concat(parts, "time", "minimal", "minimal", "equals", combine_attrs="drop_conflicts")


def test_whatever_the_names_origins_and_packing(tmp_path):
    expected, pattern = archive(tmp_path), f"{tmp_path}/?.nc"
    dataset = xr.open_dataset(pattern, engine="bale")
    assert isinstance(dataset.t.data, bale.Array)
    xr.testing.assert_identical(dataset.compute(), expected)
    succeed("convert", pattern, tmp_path / "all.bale")
    xr.testing.assert_identical(xr.load_dataset(tmp_path / "all.bale"), expected)
    for array in bale.open(pattern, name="t"), bale.open_group(pattern)["t"]:
        assert_same(pickle.loads(pickle.dumps(array + 1)), expected.t.values + 1)
        bale.save(tmp_path / "t.bale", array, overwrite=True)
        saved = xr.load_dataset(tmp_path / "t.bale")
        xr.testing.assert_identical(saved, expected[["t", "time_bnds"]])


def test_list_keeps_its_order(tmp_path):
    archive(tmp_path)
    paths = [tmp_path / f"{place}.nc" for place in (0, 1, 1)]
    array, expected = bale.open_many(paths, name="t"), joined(paths)
    assert_same(array, expected.t.values)
    assert (np.asarray(array.coords["time"]) == expected.time.values).all()


def in_calendar(dataset):
    dataset.time.encoding["calendar"] = "noleap"
    return dataset


@pytest.mark.parametrize(
    ("other", "message"),
    [
        (year(2000).isel(time=[2]), "b.nc: its 'time', from 2000-01-01T12:00 .* overlaps .*a.nc"),
        (year(2000), "overlaps"),
        (year(2001, lat=(0.0, 10.0)), "b.nc: its 'lat' is not that of .*a.nc"),
        (year(2001, lat=(10.0, 0.0, -10.0)), "b.nc: its '(lat|land)' is not that of"),
        (year(2001).assign_coords(height=10.0), "b.nc: its 'height'"),
        (in_calendar(year(2001)), "b.nc: its 'time' is in the calendar noleap"),
        (year(2001, name="u"), "lacks '[tu]'|b.nc::t"),
        (year(2001).drop_vars(["time", "time_bnds"]), "b.nc: .*lacks the times"),
        (year(2001).transpose("lat", ...), r"b.nc: its 't' has the dimensions \(lat, time\)"),
        (year(2001).rename(time="valid_time"), r"b.nc: .*the dimensions \(valid_time, lat\)"),
    ],
)
def test_files_that_do_not_go_together(tmp_path, other, message):
    year(2000).to_netcdf(tmp_path / "a.nc")
    other.to_netcdf(tmp_path / "b.nc")
    with pytest.raises(ValueError, match=message):
        bale.open_group(tmp_path / "*.nc")
    with pytest.raises((ValueError, KeyError), match=message):
        bale.open_many(tmp_path / "*.nc", name="t")


def test_what_has_no_time_must_agree(tmp_path):
    year(2000).to_netcdf(tmp_path / "a.nc")
    year(2001).assign(land=("lat", [1, 1])).to_netcdf(tmp_path / "b.nc")
    with pytest.raises(ValueError, match="b.nc: its 'land' is not that of"):
        bale.open_group(tmp_path / "*.nc")
    assert bale.open_many(tmp_path / "*.nc::t").shape == (6, 2)


def test_files_of_one_step_with_a_scalar_time(tmp_path):
    whole = year(2000, 4).drop_vars(["land", "time_bnds"]).drop_attrs()
    for step in range(4):
        whole.isel(time=step).drop_encoding().to_netcdf(tmp_path / f"{9 - step}.nc")
    xr.testing.assert_equal(xr.load_dataset(tmp_path / "*.nc", engine="bale"), whole)
    for stack in (False, True):
        array = bale.open_many(tmp_path / "*.nc", stack=stack)
        assert array.dims == ("time", "lat")
        assert_same(array, whole.t.values)


@pytest.mark.parametrize("units", ["years", "months since 2000-01-01"])
def test_times_that_are_no_dates(tmp_path, units):
    def write(name, times):
        time = ("time", times, {"units": units})
        xr.Dataset({"t": ("time", times)}, {"time": time}).to_netcdf(tmp_path / name)

    for name, times in ("a.nc", [0.0, 1.5]), ("b.nc", [-3.0, -2.0]), ("c.nc", [-1.0]):
        write(name, times)
    dataset = xr.load_dataset(tmp_path / "*.nc", engine="bale", decode_times=False)
    assert dataset.t.values.tolist() == dataset.time.values.tolist() == [-3, -2, -1, 0, 1.5]
    write("d.nc", [1.0])
    if "since" in units:
        with pytest.raises(ValueError, match=r"d.nc: .* overlaps .*a.nc, from 0 to 1.5"):
            bale.open(tmp_path / "*.nc")
    else:  # each run of a model may count anew
        assert bale.open(tmp_path / "*.nc").tolist() == [0, 1.5, -3, -2, -1, 1]


def test_files_of_one_array_are_a_dataset_too(tmp_path):
    for place, number in enumerate((2001, 2000)):
        year(number).to_netcdf(tmp_path / f"{place}.nc")
        bale.save(tmp_path / f"{place}.b2nd", bale.open(tmp_path / f"{place}.nc::t"))
    expected = joined([tmp_path / "1.nc", tmp_path / "0.nc"])
    xr.testing.assert_equal(xr.load_dataset(tmp_path / "*.b2nd", engine="bale").t, expected.t)


def test_time_need_not_be_the_first_axis(tmp_path):
    parts = [year(number).t.T.drop_attrs() for number in (2001, 2000)]
    for place, part in enumerate(parts):
        part.to_netcdf(tmp_path / f"{place}.nc")
    assert_same(bale.open_many(tmp_path / "*.nc"), np.hstack(parts[::-1]))


def test_each_variable_in_files_of_its_own(tmp_path):
    for name in "tu":
        for number in (2000, 2001):
            year(number, name=name).to_netcdf(tmp_path / f"{name}{number}.nc")
    xr.Dataset({"depth": ("lat", [5, 6])}, {"lat": [10.0, 0]}).to_netcdf(tmp_path / "fixed.nc")
    expected = xr.merge(
        [joined(sorted(tmp_path.glob(f"{name}2*"))) for name in "tu"], compat="equals"
    ).assign(depth=("lat", [5, 6]))
    xr.testing.assert_equal(xr.load_dataset(tmp_path / "*.nc", engine="bale"), expected)
    assert_same(bale.open_many(tmp_path / "*.nc::u"), expected.u.values)
    (tmp_path / "u2000.nc").unlink()
    with pytest.raises(ValueError, match="t2000.nc: it lacks 'u'"):
        bale.open_group(tmp_path / "*.nc")


def test_tables_are_ordered_by_their_dates(tmp_path):
    (tmp_path / "a.csv").write_text("day,x\n13/01/2002,3\n")
    (tmp_path / "b.csv").write_text("day,x\n2001-01-01,1.5\n2001-01-02,2\n")
    assert bale.open_many(tmp_path / "*.csv").tolist() == [[1.5], [2], [3]]
    (tmp_path / "c.csv").write_text("day,y\n2003-01-01,1\n")
    with pytest.raises(ValueError, match="c.csv: its 'column'"):
        bale.open_many(tmp_path / "*.csv")


def write_map(path, value, west=600000, crs=32621):
    place = {"crs": f"EPSG:{crs}", "transform": rasterio.Affine(30, 0, west, 0, -30, 100)}
    with rasterio.open(path, "w", "GTiff", 3, 2, 1, dtype="int16", **place) as file:
        file.write(np.full((1, 2, 3), value))


def test_stack_of_maps_keeps_its_place(tmp_path):
    for number in range(3):
        write_map(tmp_path / f"a{number}.tif", number)
    stack = bale.open_many(tmp_path / "a*.tif", stack=True)
    assert stack.dims == ("file", "y", "x")
    assert stack.coords["x"].tolist() == [600015, 600045, 600075]
    succeed("eval", 'a.max("file")', f"a={tmp_path}/a*.tif", "--stack", "-o", tmp_path / "max.tif")
    with rasterio.open(tmp_path / "max.tif") as file:
        assert (file.crs, file.transform.c, file.read().min()) == ("EPSG:32621", 600000, 2)
    for other, message in ({"west": 700000}, "its 'x'"), ({"crs": 32622}, "zone 21N"):
        write_map(tmp_path / "a3.tif", 0, **other)
        with pytest.raises(ValueError, match=f"a3.tif: .*{message}"):
            bale.open_many(tmp_path / "a*.tif", stack=True)


def test_more_datasets_than_descriptors(tmp_path):
    year(2000, 1).to_netcdf(tmp_path / "model", format="NETCDF3_CLASSIC")
    model = (tmp_path / "model").read_bytes()
    for number in range(1800, 2100):
        (tmp_path / f"{-number % 300}.nc").write_bytes(model.replace(b"e 2000", b"e %d" % number))
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (len(os.listdir("/proc/self/fd")) + 60, limits[1]))
    try:
        array = bale.open_group(tmp_path / "*.nc")["t"]
        years = np.asarray(array.coords["time"]).astype("M8[Y]").astype(int) + 1970
        assert years.tolist() == list(range(1800, 2100))
        assert_same(array, year(2000, 1).t.values.repeat(300, 0))
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)


def bytes_read():
    return int(re.match(r"rchar: (\d+)", Path("/proc/self/io").read_text())[1])


def packed_years(folder, chunks):
    """A leap year first. Gives the physical values, and the size of the files."""
    rng, parts = np.random.default_rng(0), []
    for place, days in enumerate((366, 365)):
        values = 280 + rng.normal(size=(days, 80, 150)).cumsum(2)
        with netCDF4.Dataset(folder / f"{place}.nc", "w") as file:
            for name, length in zip(("time", "y", "x"), values.shape, strict=True):
                file.createDimension(name, length)
            file.createVariable("time", "i4", "time").units = f"days since {2000 + place}-01-01"
            file["time"][:] = np.arange(days)
            t = file.createVariable("t", "i2", tuple(file.dimensions), "zlib", 1, chunksizes=chunks)
            t.scale_factor, t.add_offset = 0.00213 + place / 9e3, 280.1 + place / 3
            t[:] = values
            parts.append(t[:].filled())
    return np.concatenate(parts), sum(path.stat().st_size for path in folder.iterdir())


@pytest.mark.parametrize("chunks", [(1, 80, 150), (73, 40, 50), (122, 80, 150)])
def test_archive_is_read_once_and_stays_small(tmp_path, chunks):
    expected, size = packed_years(tmp_path, chunks)
    with bale.config(memory="64MB"):  # less than the physical values take
        group, before = bale.open_group(tmp_path / "*.nc"), bytes_read()
        bale.save(tmp_path / "all.bale", group)
    assert bytes_read() - before < 1.25 * size  # choosing a codec takes a sample
    assert (tmp_path / "all.bale").stat().st_size < 1.3 * size
    assert_same(bale.open(tmp_path / "all.bale"), expected)


def test_selection_reads_only_its_files(tmp_path):
    expected = archive(tmp_path)
    array = bale.open(tmp_path / "*.nc::t")
    (tmp_path / "0.nc").unlink()
    (tmp_path / "1.nc").unlink()
    assert_same(array.sel(time="2000"), expected.t.sel(time="2000").values)
