"""What stored numbers mean. xarray and netCDF4 are the oracles."""

import json
import pickle

import bale
import netCDF4
import numpy as np
import pytest
import tensorstore
import xarray as xr
import zarr
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from support import ROOT, assert_same, run

pytestmark = pytest.mark.filterwarnings("ignore")

KELVIN = {"dtype": "i2", "scale_factor": 0.01, "add_offset": 270.0, "_FillValue": -32767}


def netcdf(path, stored, fill=None, length=None, **attrs):
    with netCDF4.Dataset(path, "w") as file:
        file.createDimension("x", length or len(stored))
        v = file.createVariable("v", stored.dtype, "x", fill_value=fill)
        v.set_auto_maskandscale(False)
        v[: len(stored)] = stored
        v.setncatts(attrs)
    return path


def packed_zarr(path, version=3, values=(280.0, np.nan, 265.5), **changes):
    dataset = xr.Dataset({"v": ("x", np.array(values), {"units": "K"})})
    dataset.to_zarr(path, zarr_format=version, encoding={"v": KELVIN | {"chunks": 2} | changes})
    return path


@st.composite
def conventions(draw):
    dtype = np.dtype(draw(st.sampled_from(["i1", "u1", "i2", "u2", "i4", "f4", "f8"])))
    stored = np.array(draw(st.lists(st.integers(-128, 127), min_size=1, max_size=6))).astype(dtype)
    stored = np.where(stored == netCDF4.default_fillvals[dtype.str[1:]], 0, stored)
    attrs = {}
    real = np.float64 if dtype.itemsize >= 4 else draw(st.sampled_from([np.float32, np.float64]))
    if draw(st.booleans()):
        attrs["scale_factor"] = real(draw(st.sampled_from([0.01, -0.3, 1, 1000])))
    if draw(st.booleans()):
        attrs["add_offset"] = real(draw(st.sampled_from([273.15, 0, -5])))
    if dtype.kind != "f" and draw(st.booleans()):
        attrs["_Unsigned"] = "true" if dtype.kind == "i" else "false"
    elif draw(st.booleans()):
        attrs["missing_value"] = stored[-2:]
    return stored, draw(st.sampled_from([None, stored[0]])), attrs


@settings(max_examples=60)
@given(conventions(), st.sampled_from(["b2nd", 2, 3]))
def test_every_format_gives_xarrays_values_and_keeps_the_stored_ones(folder, case, target):
    stored, fill, attrs = case
    source = netcdf(folder / "physical.nc", stored, fill, **attrs)
    expected = xr.load_dataset(source).v.values
    with xr.open_dataset(source, engine="bale") as dataset:
        assert_same(dataset.v.values, expected)
    path = folder / ("physical.b2nd" if target == "b2nd" else "physical.zarr")
    how = {} if target == "b2nd" else {"zarr_format": target}
    bale.save(path, bale.open(source), overwrite=True, sync=False, **how)
    copy = bale.open(path, "r+", sync=False)
    assert_same(copy, expected)
    assert not copy.attrs.keys() & {"_FillValue", *attrs}
    copy[:] = expected[::-1]
    assert_same(copy, expected[::-1])
    again = np.asarray(bale.open(path, mask_and_scale=False))[::-1]
    assert again.dtype == stored.dtype
    assert_array_equal(again[expected == expected], stored[expected == expected])


@pytest.mark.parametrize("version", [2, 3])
def test_each_kind_of_write_encodes(tmp_path, version):
    path = packed_zarr(tmp_path / "a.zarr", version)
    a, expected = bale.open(path, "r+"), np.array([280.0, np.nan, 265.5])
    for x in a, expected:
        x[x > 270] = 290.25
        x[[2]] = [260]
        x += 1
        x.sort()
        x[::-1][1] = np.nan
    a.append([285.5])
    a.insert(0, [np.nan])
    a.resize(6)
    np.testing.assert_allclose(xr.open_zarr(path).v, [np.nan, *expected, 285.5, np.nan])
    assert zarr.open(path)["v"].dtype == "i2"


@pytest.mark.parametrize(
    ("changes", "value", "words"),
    [
        ({}, 600.0, "does not fit"),
        ({}, -np.inf, "does not fit"),
        ({}, 270 - 327.67, "read as missing"),
        ({"_FillValue": None}, np.nan, "without a _FillValue"),
        ({"dtype": "f4", "scale_factor": 1e-30}, 1e30, "does not fit"),
    ],
)
def test_a_value_that_does_not_fit_is_refused(tmp_path, changes, value, words):
    a = bale.open(packed_zarr(tmp_path / "a.zarr", values=[280.0, 281.0], **changes), "r+")
    before = np.asarray(a).copy()
    for write in (
        lambda: a.__setitem__(slice(None), [275, value]),
        lambda: a.__setitem__([1], value),
        lambda: a.append([value]),
    ):
        with pytest.raises(ValueError, match=words):
            write()
    assert_same(a, before)


def test_masked_integers_take_no_fractions_and_keep_the_digits_of_the_rest(tmp_path):
    stored = bale.asarray([2**62 + 1, -1, 5])
    stored.attrs["_FillValue"] = -1
    bale.save(tmp_path / "a.b2nd", stored)
    a = bale.open(tmp_path / "a.b2nd", "r+")
    with pytest.raises(ValueError, match="fraction"):
        a[2] = 1.5
    for lossy in a.tolist, lambda: a.append([2**53 + 1]):
        with pytest.raises(ValueError, match="would round it"):
            lossy()
    assert_array_equal(a[1:], [np.nan, 5])
    a[np.array([False, True, False])] = 7
    bale.save(tmp_path / "a.zarr", a)
    assert zarr.open(tmp_path / "a.zarr")[:].tolist() == [2**62 + 1, 7, 5]


@pytest.mark.parametrize(
    ("dtype", "attrs"),
    [("f4", {}), ("i2", {"scale_factor": 0.5}), ("i2", {"missing_value": np.int16(2)})],
)
def test_what_was_never_written_is_missing_in_a_copy_too(tmp_path, dtype, attrs):
    source = netcdf(tmp_path / "a.nc", np.array([1, 2], dtype), length=3, **attrs)
    with netCDF4.Dataset(source) as file:
        expected = file["v"][:].astype(float).filled(np.nan)
    assert np.isnan(expected[2])
    bale.save(tmp_path / "a.zarr", bale.open_group(source))
    xr.open_dataset(source, engine="bale").to_netcdf(tmp_path / "b.nc")
    assert_array_equal(bale.open(source), expected)
    assert_array_equal(xr.open_zarr(tmp_path / "a.zarr").v, expected)
    assert_array_equal(xr.load_dataset(tmp_path / "b.nc").v, expected)


def test_the_valid_range_is_in_the_units_of_the_values(tmp_path):
    def attributes(**attrs):
        return dict(bale.open(netcdf(tmp_path / "a.nc", np.int16([1]), **attrs)).attrs)

    ends = np.int16([-10, 20])
    assert attributes(scale_factor=-0.5, valid_range=ends)["valid_range"] == [-10, 5]
    assert attributes(scale_factor=-0.5, valid_min=ends[0])["valid_max"] == 5
    assert attributes(scale_factor=0.5, valid_range=[0.0, 7.5])["valid_range"] == [0, 7.5]
    assert attributes(_Unsigned="true", valid_max=np.int16(-2))["valid_max"] == 65534


def test_numbers_that_were_typed_as_text_count(tmp_path):
    path = netcdf(tmp_path / "a.nc", np.int16([4, -99]), scale_factor="0.5", missing_value="-99")
    assert_array_equal(bale.open(path), [2, np.nan])
    a = bale.open(netcdf(tmp_path / "b.nc", np.int16([4]), missing_value="none"))
    assert (a.dtype, a.attrs["missing_value"]) == ("i2", "none")


def test_attributes_of_another_convention_are_left_alone(tmp_path):
    a = bale.asarray([1, 2])
    a.attrs.update(scale_factor=[2, 2, 1], missing_value="n/a")
    bale.save(tmp_path / "a.b2nd", a)
    again = bale.open(tmp_path / "a.b2nd")
    assert (again.tolist(), dict(again.attrs)) == ([1, 2], dict(a.attrs))


def test_a_copy_is_physical_where_it_cannot_or_should_not_stay_packed(tmp_path):
    a = bale.open(packed_zarr(tmp_path / "a.zarr"))
    expected = xr.open_zarr(tmp_path / "a.zarr").v.values
    bale.save(tmp_path / "a.npy", a)
    bale.save(tmp_path / "a.npz", {"v": a})
    bale.save(tmp_path / "b.zarr", a, dtype="f8")
    assert_same(np.load(tmp_path / "a.npy"), expected)
    assert_same(np.load(tmp_path / "a.npz")["v"], expected)
    assert_same(zarr.open(tmp_path / "b.zarr")[:], expected)
    loaded = bale.load(tmp_path / "a.zarr")
    loaded *= 1e6
    assert_same(loaded, expected * 1e6)
    assert (
        json.loads(run("info", "--json", tmp_path / "a.zarr::v").stdout)["stored_dtype"] == "int16"
    )


@pytest.mark.parametrize("physical", [True, False])
def test_pickles_and_frames_keep_the_form_that_is_shown(tmp_path, physical):
    path = packed_zarr(tmp_path / "a.zarr")
    a = bale.open(path, mask_and_scale=physical)
    expected = xr.open_zarr(path, mask_and_scale=physical).v.values
    for x in a, a.snapshot(), a.copy(), a.copy(path=tmp_path / "a.b2nd"):
        again = pickle.loads(pickle.dumps(x))
        assert_same(again, expected)
        assert ("scale_factor" in again.attrs) != physical
    assert_same(bale.from_bytes(bale.to_bytes(a), mask_and_scale=physical), expected)


def test_files_that_are_packed_alike_stay_packed_when_joined(tmp_path):
    paths = [packed_zarr(tmp_path / f"{i}.zarr", 2 + i % 2) for i in range(2)]
    other = packed_zarr(tmp_path / "other.zarr", add_offset=250.0, _FillValue=-1)
    for parts, dtype in (paths, "i2"), ([*paths, other], "f8"):
        bale.save(tmp_path / "all.zarr", {"v": bale.open_many(parts)}, overwrite=True)
        expected = np.concatenate([xr.open_zarr(x).v.values for x in parts])
        assert_same(xr.open_zarr(tmp_path / "all.zarr").v.values, expected)
        assert zarr.open(tmp_path / "all.zarr")["v"].dtype == dtype


@pytest.mark.parametrize(
    ("first", "second", "refusal"),
    [
        ({}, {"calendar": "360_day"}, "calendar"),
        ({"calendar": "noleap"}, {}, "calendar"),
        ({}, {"calendar": "Gregorian"}, None),
        ({"calendar": "noleap"}, {"calendar": "365_day"}, None),
        ({"scale_factor": 0.5}, {}, "scale_factor"),
        ({}, {"_Unsigned": "true"}, "_Unsigned"),
        ({"missing_value": np.int16(1)}, {"missing_value": np.int16(2)}, "missing_value"),
        ({"missing_value": np.int16(1)}, {"fill": 1}, None),
        ({"flag_meanings": "a b"}, {"flag_meanings": "b a"}, "flag_meanings"),
    ],
)
def test_stored_numbers_are_joined_only_if_they_mean_the_same(tmp_path, first, second, refusal):
    paths = [
        netcdf(tmp_path / f"{i}.nc", np.int16([3]), units="days since 2001-01-01", **attrs)
        for i, attrs in enumerate([first, second])
    ]
    if refusal:
        with pytest.raises(ValueError, match=refusal):
            bale.open_many(paths, mask_and_scale=False)
    else:
        assert bale.open_many(paths, mask_and_scale=False).attrs.keys() >= first.keys()


@pytest.mark.parametrize("named", [True, False])
@pytest.mark.parametrize("version", [2, 3])
def test_a_fill_value_is_a_mark_only_where_xarray_takes_it_for_one(tmp_path, version, named):
    names = {"attributes": {"_ARRAY_DIMENSIONS": ["x"]}, "dimension_names": ["x"]}
    names.pop("dimension_names" if version == 2 else "attributes")
    array = zarr.create_array(
        tmp_path, shape=2, dtype="i2", fill_value=7, zarr_format=version, **(names if named else {})
    )
    array[0] = 1
    assert_array_equal(bale.open(tmp_path), [1, np.nan if named and version == 2 else 7])


def test_naming_the_dimensions_of_zarr_2_marks_no_value_as_missing(tmp_path):
    bale.save(tmp_path / "a.zarr", {"v": [0, 3], "w": bale.full(2, 7)}, zarr_format=2, chunks=(1,))
    bale.open(tmp_path / "a.zarr/v", "r+").attrs["_ARRAY_DIMENSIONS"] = ["x"]
    sevens = bale.open(tmp_path / "a.zarr/w", "r+")
    with pytest.raises(ValueError, match="marks missing values"):
        sevens.attrs["_ARRAY_DIMENSIONS"] = ["x"]
    sevens.attrs.update({"_FillValue": 7, "_ARRAY_DIMENSIONS": ["x"]})
    dataset = xr.open_zarr(tmp_path / "a.zarr")
    assert_array_equal([dataset.v, dataset.w], [[0, 3], [np.nan, np.nan]])


def test_xarrays_objects_are_saved_as_their_encoding_says(tmp_path):
    source = packed_zarr(tmp_path / "a.zarr")
    for engine in "zarr", "bale":
        dataset = xr.open_dataset(source, engine=engine).assign_coords(crs=0)
        dataset.v.encoding["grid_mapping"] = "crs"
        bale.save(tmp_path / "b.zarr", dataset, overwrite=True)
        bale.save(tmp_path / "b.b2nd", dataset, overwrite=True)
        assert_same(zarr.open(tmp_path / "b.zarr")["v"][:], zarr.open(source)["v"][:])
        assert bale.open(tmp_path / "b.b2nd").info["stored_dtype"] == "i2"
        for path in "b.zarr", "b.b2nd":
            again = xr.open_dataset(tmp_path / path, decode_coords="all")
            xr.testing.assert_identical(again.compute(), dataset.compute())
            assert again.v.encoding["grid_mapping"] == "crs"
    dataset.v.encoding["add_offset"] = 1.0
    with pytest.raises(ValueError, match="does not fit"):
        bale.save(tmp_path / "c.zarr", dataset.copy(data={"v": np.full(3, 1e4)}))
    assert not (tmp_path / "c.zarr").exists()


ATTRIBUTES = {
    "small": np.int8(-3),
    "single": np.float32(0.1),
    "matrix": np.arange(6, dtype="u2").reshape(2, 3),
    "none": np.zeros(0, "i4"),
    "waves": np.complex64([1j, 2]),
    "limits": np.float32([np.nan, -np.inf]),
    "unknown": np.nan,
    "digest": b"\0\xff",
}


@pytest.mark.parametrize(("name", "version"), [("a.b2nd", None), ("a.zarr", 2), ("a.zarr", 3)])
def test_attributes_keep_their_types_and_shapes(tmp_path, name, version):
    a = bale.zeros(1)
    a.attrs.update(ATTRIBUTES)
    bale.save(tmp_path / name, a, **({"zarr_format": version} if version else {}))
    again = bale.open(tmp_path / name, "r+")
    again.attrs["more"] = 1
    assert list(again.attrs) == [*ATTRIBUTES, "more"]
    for key, value in ATTRIBUTES.items():
        assert_same(np.asarray(again.attrs[key]), np.asarray(value))
    again.attrs["small"] = 2.5
    assert type(again.attrs["small"]) is float
    for document in tmp_path.glob("a.zarr/*z*"):
        json.loads(document.read_text(), parse_constant=pytest.fail)


def test_a_value_that_another_program_sets_takes_the_place_of_the_noted_one(tmp_path):
    a = bale.zeros(1)
    a.attrs.update(ATTRIBUTES)
    bale.save(tmp_path / "a.zarr", a)
    theirs = zarr.open(tmp_path / "a.zarr", mode="r+")
    theirs.attrs.update({"small": 1000, "unknown": 5})
    del theirs.attrs["digest"]
    attrs = bale.open(tmp_path / "a.zarr").attrs
    assert (attrs["small"], attrs["unknown"], "digest" in attrs) == (1000, 5, False)


def test_the_types_of_attributes_are_kept_in_zarr_and_hidden_from_other_readers(tmp_path):
    with netCDF4.Dataset(netcdf(tmp_path / "a.nc", np.int16([1])), "a") as file:
        file.levels = file["v"].levels = np.float32([0.1, 0.2])
    bale.save(tmp_path / "a.zarr", bale.open_group(tmp_path / "a.nc"))
    bale.save(tmp_path / "b.zarr", xr.open_dataset(tmp_path / "a.nc", engine="bale"))
    for name in "a.zarr", "b.zarr":
        assert_same(bale.open_group(tmp_path / name).attrs["levels"], np.float32([0.1, 0.2]))
        assert_same(bale.open(tmp_path / name).attrs["levels"], np.float32([0.1, 0.2]))
        dataset = xr.open_zarr(tmp_path / name)
        assert list(dataset.attrs) == list(dataset.v.attrs) == ["levels"]
        dataset.to_netcdf(tmp_path / f"{name}.nc")
        spec = {"driver": "zarr3", "kvstore": f"file://{tmp_path}/{name}/v"}
        assert tensorstore.open(spec).result().read().result().tolist() == [1]


def test_the_engine_gives_ragged_rows_as_xarrays_own_does(tmp_path):
    with netCDF4.Dataset(netcdf(tmp_path / "a.nc", np.int16([1, 2])), "a") as file:
        rows = file.createVariable("rows", file.createVLType("i4", "row"), "x")
        rows[0], rows[1] = np.int32([1, 2]), np.int32([3])
    ours, theirs = (xr.load_dataset(tmp_path / "a.nc", engine=x).rows for x in ("bale", "netcdf4"))
    assert (ours.dims, ours.dtype) == (theirs.dims, theirs.dtype)
    for actual, expected in zip(ours.values, theirs.values, strict=True):
        assert_same(actual, expected)


@pytest.mark.parametrize(
    ("stored", "attrs", "expected"),
    [
        (np.float32([1, 1e20]), {"missing_value": 1e20}, [1, np.nan]),
        (np.int16([1, -999]), {"missing_value": "-999", "scale_factor": "2"}, [2, np.nan]),
        (np.int16([1, -32767]), {"scale_factor": np.int16(10)}, [10, np.nan]),
    ],
)
def test_xarray_reads_a_copy_as_bale_reads_its_source(tmp_path, stored, attrs, expected):
    source = netcdf(tmp_path / "a.nc", stored, **attrs)
    bale.save(tmp_path / "a.zarr", bale.open_group(source))
    bale.save(tmp_path / "b.zarr", xr.open_dataset(source, engine="bale"))
    assert_array_equal(bale.open(source), expected)
    for name in "a.zarr", "b.zarr":
        assert_array_equal(xr.open_zarr(tmp_path / name).v, expected)


def test_a_missing_value_is_not_cast_to_an_integer(tmp_path):
    with pytest.raises(ValueError, match="has no NaN"):
        bale.save(tmp_path / "a.npy", bale.open(packed_zarr(tmp_path / "a.zarr")), dtype="i4")


def test_a_new_member_brings_its_coordinates_or_is_refused(tmp_path):
    store = tmp_path / "a.zarr"
    t = xr.DataArray([[1.0, 2], [3, 4]], {"x": [10, 20], "day": [1, 2]}, name="t")
    bale.save(store, t.isel(day=0, drop=True))
    bale.save(store / "daily", t)
    xr.testing.assert_identical(xr.open_zarr(store).daily, t.rename("daily"))
    for other, words in (t[:1], "another length"), (t[::-1], "other values"):
        with pytest.raises(ValueError, match=words):
            bale.save(store / "other", other)
    assert list(xr.open_zarr(store).data_vars) in (["t", "daily"], ["daily", "t"])


def test_images_of_other_places_or_bands_are_not_stacked(tmp_path):
    for key, values in {"GeoTransform": [[0, 1], [5, 1]], "band_names": ["ab", "ba"]}.items():
        for i, value in enumerate(values):
            image = bale.zeros((2, 2), path=tmp_path / f"{key}{i}.b2nd")
            image.attrs[key] = list(value)
        with pytest.raises(ValueError, match=key):
            bale.open_many(tmp_path / f"{key}?.b2nd", stack=True)
    assert bale.open_many(tmp_path / "GeoTransform?.b2nd").shape == (4, 2)


def test_frames_of_version_1_keep_their_marks_and_coordinates():
    """One is a copy of xarray's Zarr 3, with its mark in base64. The other was a DataArray."""
    folder = ROOT / "tests/fixtures/labelled_v1"
    assert bale.open(folder / "marked.b2nd", mask_and_scale=False).tolist() == [1.5, -9999, 3]
    assert_array_equal(bale.open(folder / "marked.b2nd"), [1.5, np.nan, 3])
    days = np.arange("2020-01-01", "2020-01-04", dtype="M8[D]")
    expected = xr.DataArray(np.float32([1.5, np.nan, 3]), {"x": days}, name="v")
    xr.testing.assert_identical(xr.load_dataarray(folder / "labelled.b2nd"), expected)
