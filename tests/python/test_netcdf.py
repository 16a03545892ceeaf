"""NetCDF and HDF5, against netCDF4, h5py and xarray."""

import bale
import h5py
import netCDF4
import numpy as np
import pytest
import xarray
from support import DTYPES, assert_same, random_values, run, shared

pytestmark = pytest.mark.filterwarnings("ignore")

APPLIED = {"scale_factor", "add_offset", "_FillValue", "missing_value"}


def assert_agrees_with_netcdf4(path):
    """Returns how many variables it compared."""
    physical, stored = bale.open_group(path), bale.open_group(path, mask_and_scale=False)
    with netCDF4.Dataset(path) as file:
        assert sorted(physical) == sorted(file.variables)
        np.testing.assert_equal(dict(physical.attrs), plain_attributes(file))
        numbers = [v for v in file.variables.values() if np.dtype(v.dtype).kind in "iuf"]
        for variable in numbers:
            name, attrs = variable.name, plain_attributes(variable)
            attrs["_ARRAY_DIMENSIONS"] = list(variable.dimensions)
            array = physical[name]
            variable.set_auto_mask(array.dtype.kind == "f")  # NetCDF's own fill masks no integers
            expected = variable[...]
            if array.dtype.kind == "f":
                expected = np.ma.filled(np.ma.asarray(expected).astype(array.dtype), np.nan)
            np.testing.assert_array_equal(array, expected, err_msg=name)
            assert all(isinstance(array.attrs[key], str) for key in APPLIED & set(array.attrs))
            variable.set_auto_maskandscale(False)
            assert_same(stored[name], variable[...])
            np.testing.assert_equal(dict(stored[name].attrs), attrs)
    return len(numbers)


def plain_attributes(holder):
    return {name: np.asarray(holder.getncattr(name)).tolist() for name in holder.ncattrs()}


def test_files_of_other_programs_have_the_values_of_netcdf4():
    counts = [
        assert_agrees_with_netcdf4(path) for path in shared("formats", "netcdf").rglob("*.nc")
    ]
    assert (len(counts), min(counts)) == (11, 1)


@pytest.fixture
def packed(tmp_path, rng):
    with netCDF4.Dataset(tmp_path / "packed.nc", "w") as file:
        file.createDimension("time", None)
        file.createDimension("x", 3000)
        file.title = "Température"
        time = file.createVariable("time", "i4", ("time",))
        time.units = "days since 2000-01-01"
        time[:] = [0, 1, 2]
        conventions = {
            "single": ("i2", {"scale_factor": np.float32(0.1), "add_offset": np.float32(273)}),
            "double": ("i2", {"scale_factor": 0.1, "missing_value": np.int16([3, 4])}),
            "shifted": ("f8", {"add_offset": 0.3}),
            "unsigned": ("i1", {"_Unsigned": "true"}),
            "masked": ("i4", {}),
        }
        for name, (dtype, attrs) in conventions.items():
            variable = file.createVariable(name, dtype, ("time", "x"), fill_value=-2, zlib=True)
            variable[:] = rng.integers(-5, 5, (3, 3000))
            variable.setncatts(attrs)
        file.createVariable("zeros", "i2", ("time",))[:] = [0, 1, 0]
    return tmp_path / "packed.nc"


def test_packed_and_masked_variables_have_physical_values(packed):
    assert assert_agrees_with_netcdf4(packed) == 7
    with xarray.open_dataset(packed, decode_times=False) as peer:
        for name, variable in peer.variables.items():
            assert_same(bale.open(packed, name=name), variable.values)
    assert_same(bale.open(packed, name="single")[1, 7::9], peer["single"].values[1, 7::9])


@pytest.mark.parametrize("version", [2, 3])
@pytest.mark.parametrize("flags", [[], ["--no-mask-and-scale"]])
def test_xarray_opens_the_conversion_to_zarr(packed, tmp_path, version, flags):
    others = ["iris/A1B_north_america.nc", "iris/hybrid_height.nc", "scipy/example_2.nc"]
    for source in [packed, *(shared("formats", "netcdf", name) for name in others)]:
        options = ["--zarr-format", version, "--force", "--no-sync"]
        assert not run("convert", source, tmp_path / "a.zarr", *options, *flags).stderr
        options[1] = 5 - version
        assert not run("convert", tmp_path / "a.zarr", tmp_path / "b.zarr", *options).stderr
        with xarray.open_dataset(source) as expected:
            for copy in ("a.zarr", "b.zarr"):
                actual = xarray.open_zarr(tmp_path / copy, consolidated=True, chunks=None)
                # JSON has no float32, so xarray unpacks the copy in float64.
                xarray.testing.assert_allclose(actual, expected, rtol=1e-6)
                ours = xarray.open_dataset(tmp_path / copy, engine="bale")
                xarray.testing.assert_identical(ours.compute(), expected)


@pytest.mark.parametrize(
    "version", ["NETCDF3_CLASSIC", "NETCDF3_64BIT_OFFSET", "NETCDF3_64BIT_DATA"]
)
@pytest.mark.parametrize("in_records", [0, 1, 2])
def test_classic_file_lacking_one_byte_of_data_is_refused(tmp_path, version, in_records):
    """The library would read zeros."""
    with netCDF4.Dataset(tmp_path / "a.nc", "w", format=version) as file:
        file.createDimension("time", None)
        file.createDimension("x", 3)
        file.note = "seven.."
        file.createVariable("fixed", "i2", ("x",))[:] = 0x0707
        for number in range(in_records):
            file.createVariable(f"v{number}", "i2", ("time", "x"))[:] = np.full((5, 3), 0x0707)
    whole = (tmp_path / "a.nc").read_bytes()
    whole = whole[: whole.rindex(b"\7") + 1]
    (tmp_path / "b.nc").write_bytes(whole)
    assert bale.open(tmp_path / "b.nc", name="fixed").tolist() == [0x0707] * 3
    (tmp_path / "c.nc").write_bytes(whole[:-1])
    with pytest.raises(bale.CorruptError, match="cut short"):
        bale.open_group(tmp_path / "c.nc")


def test_groups_of_netcdf(tmp_path):
    with netCDF4.Dataset(tmp_path / "a.nc", "w") as file:
        file.createDimension("x", 2)
        inner = file.createGroup("model/run 2")
        inner.names = ["a", "b"]
        inner.createVariable("v", "f4", ("x",))[0] = 1
        inner.createVariable("words", str, ("x",))
    group = bale.open_group(tmp_path / "a.nc", name="model")
    assert (group.walk(), group["run 2"].attrs) == (
        ["run 2/", "run 2/v", "run 2/words"],
        {"names": ["a", "b"]},
    )
    assert_same(group["run 2/v"], np.float32([1, np.nan]))  # it was never written
    assert group["run 2/words"].tolist() == ["", ""]


def test_hdf5(tmp_path, rng, capfd):
    arrays = {f"types/{dtype}": random_values(rng, (7, 5), dtype) for dtype in DTYPES}
    arrays |= {"scalar": np.array(2.5), "empty": np.ones((0, 2)), "big": np.arange(4, dtype=">i2")}
    attrs = {"text": "é", "list": [1.5, 2], "words": ["a", "b"], "flag": True, "most": 2**64 - 1}
    with h5py.File(tmp_path / "a.h5", "w", userblock_size=512) as file:
        file.update(arrays)
        file["types"].attrs.update(attrs | {"fixed": np.bytes_(b"\xb0C")})
        file["big"].attrs.update(attrs)
        file["types/loop"] = file["types"]
        file["alias"] = h5py.SoftLink("/scalar")
        file.create_dataset("unwritten", (3,), "i4", chunks=(2,), fillvalue=7)
    group = bale.open_group(tmp_path / "a.h5")
    for name, values in (
        arrays | {"alias": arrays["scalar"], "unwritten": np.int32([7] * 3)}
    ).items():
        assert_same(group[name], values)
    assert (group["types"].attrs, group["big"].attrs) == (attrs | {"fixed": "°C"}, attrs)
    assert (group.format, len(group.walk())) == ("hdf5", len(arrays) + 4)
    with pytest.raises(KeyError):
        group["types/absent"]
    assert capfd.readouterr() == ("", "")
