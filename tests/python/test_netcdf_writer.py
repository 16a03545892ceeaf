"""The NetCDF-4 files that bale writes, as netCDF's library and xarray read them."""

import os
import random
import resource
import shutil
import signal
import subprocess
import sys
import warnings
from pathlib import Path

import bale
import h5py
import netCDF4
import numpy as np
import pytest
import rasterio
import xarray as xr
from support import DTYPES, assert_same, random_values, run

NCARG = Path("/usr/share/ncarg/data")


@pytest.fixture(autouse=True)
def _in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def named(values, dims, **attrs):
    array = bale.asarray(values)
    array.attrs.update(attrs | {"_ARRAY_DIMENSIONS": dims.split()})
    return array


def climate(steps=6):
    t = np.arange(steps * 40 * 50, dtype="f4").reshape(steps, 40, 50)
    t[:, 0, :3] = np.nan
    return {
        "t": named(t, "time lat lon", units="K"),
        "time": named(np.arange(steps) * 1.0, "time", units="days since 2000-01-01"),
        "lat": named(np.arange(40.0), "lat", units="degrees_north", standard_name="latitude"),
        "lon": named(np.arange(50.0), "lon", units="degrees_east", standard_name="longitude"),
    }


def stored(path, name="array", **keywords):
    with netCDF4.Dataset(path, **keywords) as file:
        file.set_auto_maskandscale(False)
        file.set_auto_chartostring(False)
        return file[name][...]


def test_random_arrays_in_any_storage_read_back():
    for seed in range(60):
        rng = np.random.default_rng(seed)
        shape = tuple(rng.integers(0 if seed % 10 == 0 else 1, 14, rng.integers(0, 5)))
        values = random_values(rng, shape, rng.choice(DTYPES))
        storage = {"codec": str(rng.choice(["auto", "none", "zlib", "zstd"])), "sync": False}
        if shape and seed % 2:
            storage["chunks"] = tuple(rng.integers(2, 16, len(shape)))
        source = bale.asarray(values) if seed % 7 else bale.full(shape, 1, values.dtype)
        bale.save(f"{seed}.nc", source, **storage)
        expected = np.asarray(source).view("i1" if values.dtype == bool else values.dtype)
        assert_same(np.asarray(stored(f"{seed}.nc")), expected)
        assert_same(bale.open(f"{seed}.nc", mask_and_scale=False), expected)


def test_a_dataset_has_dimensions_fill_values_and_filters():
    bale.save("a.nc", bale.Group(climate(), {"title": "Ünï"}))
    with netCDF4.Dataset("a.nc") as file:
        assert (file.data_model, file.title) == ("NETCDF4", "Ünï")
        assert list(file.variables) == ["t", "time", "lat", "lon"]
        assert [x.isunlimited() for x in file["t"].get_dims()] == [True, False, False]
        assert file["t"].dimensions == ("time", "lat", "lon")
        assert file["t"].filters()["zlib"]
        assert file["t"].filters()["shuffle"]
        assert file["t"][:].mask.sum() == 18
        assert file["t"].ncattrs() == ["units", "_FillValue"]
        assert "_FillValue" not in file["lat"].ncattrs()
    with h5py.File("a.nc") as file:
        assert [x[0].name for x in file["t"].dims] == ["/time", "/lat", "/lon"]
        assert h5py.h5ds.is_attached(file["t"].id, file["lat"].id, 1)
    with rasterio.open("a.nc") as image:
        assert (image.count, image.transform.c, image.transform.f) == (6, -0.5, 39.5)
        assert image.read(masked=True).mask.sum() == 18


def test_netcdf_appends_to_it():
    bale.save("a.nc", climate())
    with netCDF4.Dataset("a.nc", "a") as file:
        file["t"][8] = 5
        file["time"][6:9] = [6, 7, 8]
        file.createDimension("level", 2)
        file.createVariable("u", "i2", ("time", "level", "lat"))[:] = 3
        file["t"].history = "longer"
    with xr.open_dataset("a.nc") as data:
        assert_same(data.t.values[:6], np.asarray(climate()["t"]))
        assert np.isnan(data.t[6:8]).all()
        assert (data.t[8] == 5).all()
        assert (data.u.shape, data.t.history) == ((9, 2, 40), "longer")


def test_attributes_keep_their_types():
    kept = {
        "text": "°C",
        "empty": "",
        "long": "x" * 100_000,
        "words": ["a", "bç"],
        "small": np.int8(-3),
        "range": np.array([1, 2], "u2"),
        "single": np.float32(0.1),
        "huge": 2**64 - 1,
        "mixed": [1, 2.5],
        "none": np.array([], "i4"),
    }
    spelled = {"object": ({"a": [1, None]}, '{"a":[1,null]}'), "nested": ([[1], [2]], "[[1],[2]]")}
    attrs = kept | {k: x[0] for k, x in spelled.items()} | {"flag": True}
    bale.save("a.nc", bale.Group({"a": named([1], "x", **attrs)}, attrs))
    with netCDF4.Dataset("a.nc") as file:
        for holder in file, file["a"]:
            assert holder.ncattrs() == list(attrs)
            for name, value in (kept | {k: x[1] for k, x in spelled.items()}).items():
                np.testing.assert_array_equal(holder.getncattr(name), value, strict=True)
            assert_same(np.asarray(holder.flag), np.int8(1))


def test_packed_values_stay_packed_and_missing_ones_missing():
    with netCDF4.Dataset("in.nc", "w", format="NETCDF3_CLASSIC") as file:
        file.createDimension("x", 4)
        packed = file.createVariable("packed", "i2", "x", fill_value=-9)
        packed.scale_factor, packed.add_offset = np.float32([0.5, 100])
        packed[:3] = [100, 101.5, 90]
        unsigned = file.createVariable("unsigned", "i1", "x", fill_value=-1)
        unsigned._Unsigned = "true"
        unsigned[:2] = np.uint8([200, 3]).view("i1")
        file.createVariable("unwritten", "f4", "x")[:2] = 1
        marked = file.createVariable("marked", "f4", "x")
        marked.missing_value = np.float32(1e20)
        marked[:3] = [1, 1e20, 3]
    bale.save("physical.nc", bale.open_group("in.nc"))
    bale.save("stored.nc", bale.open_group("in.nc", mask_and_scale=False))
    for copy in "physical.nc", "stored.nc":
        with netCDF4.Dataset("in.nc") as old, netCDF4.Dataset(copy) as new:
            for name, variable in old.variables.items():
                assert new[name].dtype == variable.dtype
                assert new[name][:].tolist() == variable[:].tolist()


def test_no_byte_is_taken_for_missing():
    bale.save("a.nc", np.uint8([0, 255]))
    with netCDF4.Dataset("a.nc") as file:
        assert file["array"][:].tolist() == [0, 255]


@pytest.mark.parametrize(
    ("values", "units"),
    [
        (np.array(["1500-03", "2001-01"], "M8[M]"), "seconds since"),
        (np.array(["2001-01-01T06", "NaT"], "M8[ns]"), "seconds since"),
        (np.array(["2001-01-01T06:00:00.25"], "M8[ns]"), "milliseconds since"),
        (np.array(["2001-01-01T06:00:00.000000001", "NaT"], "M8[ns]"), "nanoseconds since"),
        (np.array([3, -4], "m8[D]"), "seconds"),
        (np.array([3, "NaT"], "m8[us]"), "microseconds"),
    ],
)
def test_times_become_those_of_cf(values, units):
    bale.save("a.nc", values)
    with xr.open_dataarray("a.nc", decode_times=xr.coders.CFDatetimeCoder(time_unit="s")) as back:
        np.testing.assert_array_equal(back.values, values)
        assert back.encoding["units"].startswith(units)


def test_bounds_share_the_units_of_their_times():
    times = np.array(["2001-01-01T00:00:00.5"], "M8[ms]")
    ends = np.array([["2001-01-01", "2001-01-02"]], "M8[D]")
    bale.save("a.nc", {"ends": named(ends, "t two"), "t": named(times, "t", bounds="ends")})
    assert (stored("a.nc", "ends") - stored("a.nc", "t")).tolist() == [[-500, 86_399_500]]


def test_xarray_gets_back_what_netcdf_has_no_type_for():
    members = {
        "flags": np.array([True, False]),
        "half": np.float16([0.5, np.nan]),
        "bytes": np.array([b"ab", b"c"]),
        "unicode": np.array([["é", ""], ["x" * 300, "y"]]),
        "text": np.array(["ß" * 100_000, "z"], "T"),
        "word": np.array("alone"),
        "complex": np.complex64([1 + 2j, 3]),
    }
    bale.save("a.nc", members)
    with xr.open_dataset("a.nc", auto_complex=True) as data:
        assert data.flags.dtype == bool
        for name, values in members.items():
            np.testing.assert_equal(data[name].values.tolist(), values.tolist())


def test_many_strings_go_in_batches(rng):
    words = np.array(["w" * n for n in rng.integers(0, 200, 3 * 7 * 500)]).reshape(3, 7, 500)
    bale.save("a.nc", named(words, "time a b"))
    assert stored("a.nc").tolist() == words.tolist()


def test_records_and_ragged_rows_have_named_types():
    inner = np.dtype([("x", "f8"), ("y", "i2", (2,))], align=True)
    records = np.zeros(3, np.dtype([("id", "i1"), ("at", inner), ("tag", "S3")], align=True))
    records["id"], records["at"]["y"], records["tag"] = [1, 2, 3], [4, 5], b"abc"
    rows = bale.ragged_array(np.arange(5, dtype="i2"), lengths=[2, 0, 3])
    bale.save("a.nc", {"g": {"records": records}, "rows": rows})
    with netCDF4.Dataset("a.nc") as file:
        back = file["g/records"][:]
        assert back["at"]["y"].tolist() == [[4, 5]] * 3
        assert back["tag"].tolist() == [b"abc"] * 3
        assert [x.tolist() for x in file["rows"][:]] == [[0, 1], [], [2, 3, 4]]


def test_groups_see_the_dimensions_above_them():
    inner = {"v": named(np.ones((2, 4)), "lat lon"), "lon": named(np.ones((3, 4)), "x lon")}
    members = {"a": {"b": inner, "u": named(np.ones((3, 4)), "lat lon")}}
    bale.save("a.nc", members | {"lat": named([1, 2, 3], "lat"), "p": [1], "q": [1, 2]})
    with netCDF4.Dataset("a.nc") as file:
        homes = {
            name: [(x.group().path, x.name) for x in file[name].get_dims()]
            for name in ("a/u", "a/b/v", "a/b/lon", "p", "q")
        }
    assert homes == {
        "a/u": [("/", "lat"), ("/a", "lon")],
        "a/b/v": [("/a/b", "lat"), ("/a", "lon")],
        "a/b/lon": [("/a/b", "x"), ("/a", "lon")],
        "p": [("/", "dim_0")],
        "q": [("/", "q_dim_0")],
    }


def test_a_variable_may_have_the_name_of_a_dimension():
    members = {"x": named(np.ones((2, 3)), "x y"), "y": named(7, ""), "z": named([1, 2], "x")}
    bale.save("a.nc", members)
    with netCDF4.Dataset("a.nc", "a") as file:
        file.createVariable("more", "i4", ("y", "x"))
    with netCDF4.Dataset("a.nc") as file:
        dims = {name: x.dimensions for name, x in file.variables.items()}
    assert dims == {"x": ("x", "y"), "y": (), "z": ("x",), "more": ("y", "x")}


def test_storage_keywords(rng):
    values = rng.normal(size=(50, 300)).astype("f4")
    bale.save("a.nc", values, chunks=(7, 1000), level=9, filters="none")
    bale.save("same.nc", bale.open("a.nc"), codec="same")
    for path in "a.nc", "same.nc":
        with netCDF4.Dataset(path) as file:
            filters = file["array"].filters()
            assert (filters["complevel"], filters["shuffle"]) == (9, False)
            assert file["array"].chunking() == [7, 300]
    bale.save("near.nc", values, tolerance=0.01)
    bale.save("bits.nc", values, keep_bits=4)
    assert 0 < abs(stored("near.nc") - values).max() <= 0.01
    assert_same(stored("bits.nc"), np.asarray(bale.asarray(values, keep_bits=4)))


@pytest.mark.parametrize(
    ("members", "storage", "message"),
    [
        ({"a": named([1], "x"), "b": named([1, 2], "x")}, {}, "b: its dimension 'x' has the len"),
        ({"a": named([1], "x/y")}, {}, "cannot name a dimension"),
        ({"a": named([1], "x"), "x": {}}, {}, "name of a dimension"),
        ({"a" * 300: [1]}, {}, "too long"),
        ({"a": named([1], "x", _FillValue=[1, 2])}, {}, "not one number"),
        ({"x": named([1], "x", NAME="n")}, {}, "x: the attribute 'NAME'"),
        ({"a": np.array(["a\0b"])}, {}, "NUL"),
        ({"a": np.array([1], "M8[ps]")}, {}, "finer than nanoseconds"),
        ({"a": np.array([1], "m8[M]")}, {}, "spans of months"),
        ({"a": np.zeros(1, [("s", "U2")])}, {}, "Unicode strings within records"),
        ({"a": [1]}, {"codec": "pack"}, "'zlib', 'zstd' or 'none'"),
        ({"a": [1]}, {"filters": "bitshuffle"}, "no filter but shuffle"),
    ],
)
def test_what_it_cannot_hold_is_refused_without_a_trace(members, storage, message):
    with pytest.raises((ValueError, TypeError), match=message):
        bale.save("a.nc", members, **storage)
    assert not os.listdir()


def test_it_streams_within_the_budget_and_is_the_same_on_any_threads():
    values = bale.arange(6_000_000, dtype="f4").reshape(60, 100, 1000) // 16
    for threads in 1, 3:
        with bale.config(memory="16MB", threads=threads):
            bale.save(f"{threads}.nc", values, sync=False)
    assert Path("1.nc").read_bytes() == Path("3.nc").read_bytes()
    assert_same(stored("3.nc"), np.asarray(values))


@pytest.mark.parametrize("limit", [0, 3000, 50_000, 300_000])
def test_a_full_disk_leaves_the_old_file(limit, rng):
    def confine():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))

    words = np.array(["w" * 100] * 3000)
    bale.save("in.bale", {"a": rng.random(20_000), "words": words}, sync=False)
    Path("a.nc").write_text("old")
    done = run("convert", "in.bale", "a.nc", "--force", preexec_fn=confine)
    assert done.returncode == 1
    assert "too large" in done.stderr
    assert Path("a.nc").read_text() == "old"
    assert sorted(os.listdir()) == ["a.nc", "in.bale"]


def test_a_killed_writer_leaves_nothing():
    program = """
import os, bale, numpy as np
class Source:
    shape, dtype, chunks = (40, 100_000), np.dtype("f4"), (1, 100_000)
    def __getitem__(self, key):
        if key[0].start > 30:
            os.kill(os.getpid(), 9)
        return np.ones([x.stop - x.start for x in key], "f4")
bale.save("a.nc", bale.proxy(Source()))
"""
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == -9
    assert not os.listdir()


def test_the_dimensions_of_the_root_have_the_first_numbers():  # CDO takes that for granted
    bale.save("a.nc", {"g": {"y": named([1, 2], "y")}, "u": named([1], "x")})
    with netCDF4.Dataset("a.nc") as file:
        assert (file.dimensions["x"]._dimid, file["g"].dimensions["y"]._dimid) == (0, 1)


def test_a_coordinate_that_was_never_written_stays_so():
    with netCDF4.Dataset("in.nc", "w") as file:
        file.createDimension("x", 2)
        file.createVariable("x", "f8", "x")[0] = 1
    bale.save("a.bale", bale.open_group("in.nc"))
    bale.save("a.nc", bale.open_group("a.bale"))
    xr.testing.assert_identical(xr.load_dataset("a.nc"), xr.load_dataset("in.nc"))
    assert_same(bale.open("a.nc"), np.array([1, np.nan]))


def test_hdf5_keeps_types_attributes_and_scales(rng):
    members = {np.dtype(x).name: random_values(rng, (40, 300), x) for x in DTYPES}
    members |= {"words": np.array(["é", ""]), "bytes": np.array([b"ab", b"c"])}
    bale.save("a.h5", bale.Group({"plain": members} | climate(), {"title": "Ünï"}))
    bale.save("a.h5", bale.open_group("a.h5"), overwrite=True)
    with h5py.File("a.h5") as file:
        for name in members.keys() - {"words"}:
            assert_same(file["plain"][name][...], members[name])
        assert file["plain/words"].asstr()[:].tolist() == ["é", ""]
        assert (file.attrs["title"], dict(file["plain/int32"].attrs)) == ("Ünï", {})
        t = file["t"]
        assert (t.compression, t.shuffle, t.attrs["units"]) == ("gzip", True, "K")
        assert [(x.label, x[0].name) for x in t.dims] == [
            (x, f"/{x}") for x in ("time", "lat", "lon")
        ]


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("ncdump -t -v time a.nc", 'time = "2000-01-01", "2000-01-02"'),
        ("cdo -s outputf,%.1f -fldmax -seldate,2000-01-02 a.nc", "3999.0"),
        ("cdo -s outputf,%.1f -fldmin -seltimestep,1 a.nc", "3.0"),
        ("ncrcat a.nc a.nc b.nc && ncks -HC -v t -d time,7 -d lat,1 -d lon,0 b.nc", "2050"),
    ],
)
def test_the_usual_tools_read_it(command, expected):
    if not shutil.which(command.split()[0]) and not os.environ.get("CI"):
        pytest.skip("it needs Debian's netcdf-bin, cdo and nco")
    bale.save("a.nc", climate())
    done = subprocess.run(command, shell=True, capture_output=True, text=True, check=True)
    assert expected in done.stdout


@pytest.mark.parametrize("text", ["t", "t + 1000", "t / 7", "t[1:]", "mean(t, axis=0)"])
def test_a_result_has_its_labels_and_physical_values(text, rng):
    coords = {"time": xr.date_range("2000", periods=3, calendar="noleap"), "lat": [10.0, 0.0]}
    t = xr.DataArray(rng.uniform(250, 300, (3, 2)), coords, name="t", attrs={"units": "K"})
    t[0, 0] = np.nan
    packing = {"dtype": "i2", "scale_factor": 0.01, "add_offset": 270.0, "_FillValue": -32767}
    t.to_netcdf("in.nc", encoding={"t": packing})
    done = run("eval", text, "t=in.nc::t", "-o", "a.nc")
    assert done.returncode == 0, done.stderr
    names = {"t": xr.load_dataarray("in.nc"), "mean": lambda x, axis: x.mean("time", skipna=False)}
    back = xr.load_dataarray("a.nc")
    xr.testing.assert_allclose(back, eval(text, names), rtol=1e-14)
    assert "scale_factor" not in back.encoding


def real_files():
    """Some by default, and all with NCARG=all."""
    found = sorted(x for x in NCARG.rglob("*") if x.suffix in (".nc", ".cdf"))
    small = [x for x in found if x.stat().st_size < 1e6]
    return found if os.environ.get("NCARG") == "all" else random.Random(0).sample(small, 8)


def test_real_files_go_to_bale_and_back():
    if not NCARG.is_dir() and not os.environ.get("CI"):
        pytest.skip("it needs Debian's libncarg-data")
    for path in real_files():
        for source, target in (path, "a.bale"), ("a.bale", "a.nc"):
            bale.save(target, bale.open_group(source), overwrite=True, sync=False)
        with (
            warnings.catch_warnings(action="ignore"),
            xr.open_datatree(path, decode_times=False) as old,
            xr.open_datatree("a.nc", decode_times=False) as new,
        ):
            assert new.identical(old), path
