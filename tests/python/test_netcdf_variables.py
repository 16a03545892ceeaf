"""The types, dimensions and unwritten parts of NetCDF variables, against netCDF4."""

import bale
import h5py
import netCDF4
import numpy as np
import pytest
from support import assert_same

DIMENSIONS = "_ARRAY_DIMENSIONS"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a.nc"


def stored(path):
    return bale.open_group(path, mask_and_scale=False)


def variables_of(group, prefix=""):
    found = {prefix + name: variable for name, variable in group.variables.items()}
    for name, child in group.groups.items():
        found |= variables_of(child, f"{prefix}{name}/")
    return found


def assert_has_the_variables_of_netcdf4(path):
    group = stored(path)
    with netCDF4.Dataset(path, auto_complex=True) as file:
        file.set_auto_maskandscale(False)
        variables = variables_of(file)
        assert {name for name in group.walk() if name[-1] != "/"} == set(variables)
        for name, variable in variables.items():
            if variable.dtype is str:
                assert group[name].tolist() == np.asarray(variable[...]).tolist()
            else:
                assert_same(group[name], variable[...])
            assert group[name].attrs[DIMENSIONS] == list(variable.dimensions)


@pytest.mark.parametrize("version", ["NETCDF3_CLASSIC", "NETCDF4_CLASSIC", "NETCDF4"])
def test_characters_keep_all_their_dimensions(path, version):
    with netCDF4.Dataset(path, "w", format=version) as file:
        file.createDimension("station", None), file.createDimension("length", 3)
        names = file.createVariable("name", "S1", ("station", "length"), fill_value=b" ")
        names[:2, :2] = [[b"a", b"\xb0"], [b"\0", b"b"]]
        file.createVariable("crs", "S1")
        file.setncatts({"empty": "", "latin": b"\xb0C", "nul": "a\0b", "one": [2.5]})
    assert_has_the_variables_of_netcdf4(path)
    assert stored(path).attrs == {"empty": "", "latin": "°C", "nul": "ab", "one": 2.5}


def test_strings_and_the_types_that_a_file_defines(path):
    record = np.dtype([("a", "i1"), ("b", "f8", (2,))], align=True)
    with netCDF4.Dataset(path, "w", auto_complex=True) as file:
        file.createDimension("x", 3)
        file.createVariable("words", str, "x")[1] = "é"
        file.createVariable("word", str)[...] = np.array("one", object)
        file.createVariable("z", "c8", "x")[:] = [1j, 2, 3]
        sky = file.createEnumType("u1", "sky_t", {"clear": 0, "cumulus": 1})
        file.createVariable("sky", sky, "x", fill_value=255)[0] = 1
        values = np.array([(1, [2, 3])] * 3, record)
        file.createVariable("record", file.createCompoundType(record, "record_t"), "x")[:] = values
    assert_has_the_variables_of_netcdf4(path)
    assert stored(path)["sky"].attrs["flag_meanings"] == "clear cumulus"


def test_dimensions_are_found_however_they_are_stored(path):
    with netCDF4.Dataset(path, "w") as file:
        for name, length in {"x": 2, "y": 2, "t": None, "unused": None}.items():
            file.createDimension(name, length)
        file.createVariable("x", "i4", ("y",))[:] = 1  # no coordinate, despite its name
        file.createVariable("y", "i4", ("y", "x"))[:] = 2
        file.createVariable("empty", "i4", ("unused", "x"))
        file.createVariable("t", "f4", ("t",))[:1] = 3
        inner = file.createGroup("inner")
        inner.createDimension("x", 5)
        inner.createVariable("v", "i2", ("t", "x", "y"))[:4] = 4
    assert_has_the_variables_of_netcdf4(path)


def test_a_plain_hdf5_file_of_that_name_has_phony_dimensions_and_all_its_arrays(path):
    with h5py.File(path, "w") as file:
        file.update({"a": np.ones((2, 2, 3)), "b": np.ones((3, 2)), "g/c": np.ones(2)})
    assert_has_the_variables_of_netcdf4(path)
    with h5py.File(path.with_name("b.nc"), "w") as file:
        file.update(mask=[True], z=[1j], half=np.float16([1]))
    members = stored(path.with_name("b.nc"))
    assert {name: members[name].tolist() for name in members} == {
        "mask": [True],
        "z": [1j],
        "half": [1],
    }


@pytest.mark.parametrize("fill", [None, False, -9])
def test_what_was_never_written_has_the_fill_value(path, fill):
    """netCDF4 is no oracle here: it gives other values, or whatever its buffer had."""
    with netCDF4.Dataset(path, "w") as file:
        for name, length in {"s": 2, "t": None, "u": None, "x": 40000}.items():
            file.createDimension(name, length)
        file.createVariable("long", "i1", ("t", "u"))[:3, :2] = 0
        file.createVariable("short", "i4", ("s", "t", "u"), fill_value=fill)[:, :2, :1] = 7
        file.createVariable("gaps", "i4", ("t", "x"), fill_value=fill, chunksizes=(1, 40000))[1] = 7
        file.createVariable("nothing", "i4", ("s",), fill_value=fill, contiguous=True)
        file.createVariable("words", str, ("s", "t"), fill_value="?")[1, 1] = "a"
    group, value = stored(path), fill or netCDF4.default_fillvals["i4"]
    short, gaps = np.full((2, 3, 2), value, "i4"), np.full((3, 40000), value, "i4")
    short[:, :2, :1] = gaps[1] = 7
    assert_same(group["short"], short)
    assert_same(group["short"][:, 2], short[:, 2])
    assert_same(group["gaps"], gaps)
    assert group["nothing"].tolist() == [value] * 2
    assert group["words"].tolist() == [["?", "?", "?"], ["?", "a", "?"]]


def test_a_classic_file_with_room_after_its_header_is_known_to_be_cut(path):
    with netCDF4.Dataset(path, "w", format="NETCDF3_CLASSIC") as file:
        file.note = "x" * 400
        file.createDimension("x", 9)
        file.createVariable("v", "i4", "x")[:] = 7
        file.delncattr("note")
    assert stored(path)["v"].tolist() == [7] * 9
    path.with_name("b.nc").write_bytes(path.read_bytes()[:-1])
    with pytest.raises(bale.CorruptError, match="cut short"):
        stored(path.with_name("b.nc"))


def test_a_classic_variable_may_have_a_name_in_latin1(path):
    with netCDF4.Dataset(path, "w", format="NETCDF3_CLASSIC") as file:
        file.createVariable("QQm", "i4")[...] = 7
    path.write_bytes(path.read_bytes().replace(b"QQm", b"1\xb5m"))
    assert {name: array.item() for name, array in stored(path).items()} == {"1µm": 7}
