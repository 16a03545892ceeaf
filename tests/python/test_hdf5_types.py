"""The element types of HDF5, in datasets and attributes, against h5py."""

import bale
import h5py
import hdf5plugin
import ml_dtypes
import numpy as np
import pytest
from h5py import h5a, h5d, h5s, h5t
from support import assert_same

TEXT = h5py.string_dtype()


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a.h5"


def write_raw(file, name, stored, values, memory=None):
    """A dataset of a type that NumPy lacks. Without `memory`, the values are its bytes."""
    data = h5d.create(file.id, name.encode(), stored, h5s.create_simple((len(values),)))
    data.write(h5s.ALL, h5s.ALL, values, memory or stored)


def enumeration(names, dtype):
    return h5py.enum_dtype(names, np.dtype(dtype))


@pytest.mark.parametrize("order", "<>")
def test_numbers_in_either_byte_order(path, rng, order):
    values = rng.normal(size=(5, 4)) * 9
    arrays = {name: (values + 1j).astype(order + name) for name in ("c8", "c16")}
    arrays |= {name: values.astype(order + name) for name in ("f2", "f4", "f8", "i2", "?")}
    with h5py.File(path, "w") as file:
        file.update(arrays)
    for name, expected in arrays.items():
        assert_same(bale.open(path, name=name), expected)


def test_odd_precisions_bitfields_and_bfloat16(path):
    narrow, half, wide = h5t.STD_I32BE.copy(), h5t.IEEE_F32LE.copy(), h5t.IEEE_F32BE.copy()
    narrow.set_precision(17), narrow.set_offset(4), narrow.set_size(3)
    half.set_fields(15, 7, 8, 0, 7), half.set_size(2)
    wide.set_fields(26, 20, 6, 7, 13), wide.set_offset(7), wide.set_precision(20)
    wide.set_size(4), wide.set_ebias(31)
    brain = np.array([1.5, -3e38], ml_dtypes.bfloat16)
    with h5py.File(path, "w") as file:
        write_raw(file, "narrow", narrow, np.int32([-65536, 7]), h5t.NATIVE_INT32)
        write_raw(file, "float", wide, np.float32([1.25, -2e9 // 2**20 * 2**20]), h5t.NATIVE_FLOAT)
        write_raw(file, "brain", half, brain.view("u2"))
        write_raw(file, "bits", h5t.STD_B16BE, np.array([258, 65535], ">u2"))
        write_raw(file, "bool", h5t.py_create(np.dtype(bool)), np.uint8([0, 1, 255]))
        floats = file["float"][...]
    group = bale.open_group(path)
    assert_same(group["narrow"], np.int32([-65536, 7]))
    assert_same(group["float"], floats)
    assert_same(group["brain"], brain)
    assert_same(group["bits"], np.uint16([258, 65535]))
    assert np.asarray(group["bool"]).view("u1").tolist() == [0, 1, 1]


def test_an_enumeration_is_its_integers_with_its_names(path):
    with h5py.File(path, "w") as file:
        sky = enumeration({"cumulus": 300, "clear": -1}, ">i2")
        for name in "sky", "taken":
            file[name] = np.array([300, 5, -1], sky)
        file["taken"].attrs["flag_meanings"] = "mine"
        file["blanks"] = np.array([1], enumeration({"light rain": 1}, "u1"))
        file["record"] = np.array([((300,),)], [("a", [("b", sky)])])
    group = bale.open_group(path)
    assert_same(group["sky"], np.int16([300, 5, -1]))
    assert list(group["sky"].attrs["flag_values"]) == [-1, 300]
    assert group["sky"].attrs["flag_meanings"] == "clear cumulus"
    names = {"clear": -1, "cumulus": 300}
    assert group["taken"].attrs == {"flag_meanings": "mine", "enum": names}
    assert group["blanks"].attrs == {"enum": {"light rain": 1}}
    assert group["record"].attrs == {"enum:a.b": names}


def test_fixed_strings_lose_each_sort_of_padding(path):
    with h5py.File(path, "w") as file:
        for padding in h5t.STR_NULLTERM, h5t.STR_NULLPAD, h5t.STR_SPACEPAD:
            stored = h5t.C_S1.copy()
            stored.set_size(4), stored.set_strpad(padding)
            write_raw(file, str(padding), stored, np.array([b"a\0b", b"ab  ", b"abcd"]))
        expected = {name: data[...] for name, data in file.items()}
        file["long"] = np.array(["é".encode() * 40000, b"b"])
    assert len({values.tobytes() for values in expected.values()}) == 3
    for name, values in expected.items():
        assert_same(bale.open(path, name=name), values)
    assert bale.open(path, name="long").tolist() == ["é" * 40000, "b"]


def test_strings_of_any_length(path):
    many = np.array([f"é{i}" * (i % 40) for i in range(30000)], object).reshape(3, 100, 100)
    with h5py.File(path, "w") as file:
        file.create_dataset("many", data=many, dtype=TEXT, chunks=(2, 30, 30), compression="gzip")
        file["one"] = "x" * 3_000_000
        file.create_dataset(
            "latin", data=[b"\xb0C", "°F".encode()], dtype=h5py.string_dtype("ascii")
        )
        file.create_dataset("partly", (2, 2), TEXT, chunks=(1, 1))[1, 0] = "a"
        file.create_dataset("filled", (3,), TEXT, chunks=(1,), fillvalue="?")[1] = "a"
        file.create_dataset("none", (0, 2), TEXT)
        file.create_dataset("pairs", (1,), (TEXT, (2,)))[0] = np.array(["a", "bc"], TEXT)
    expected = {"many": many.tolist(), "one": "x" * 3_000_000, "latin": ["°C", "°F"], "none": []}
    expected |= {"partly": [["", ""], ["a", ""]], "filled": ["?", "a", "?"], "pairs": [["a", "bc"]]}
    group = bale.open_group(path)
    for name, values in expected.items():
        assert (group[name].dtype, group[name].tolist()) == (np.dtypes.StringDType(), values)


def test_records_keep_their_layout(path, rng):
    inner = np.dtype([("on", "?"), ("z", "c8"), ("h", "f2", (2,))], align=True)
    dtype = np.dtype([("id", "i1"), ("in", inner, (2,)), ("v", "f8", (2, 3)), ("s", "S3")], True)
    values = np.zeros((4, 3), dtype)
    values["id"], values["s"], values["v"] = [1, 2, 3], b"ab", rng.normal(size=(4, 3, 2, 3))
    values["in"]["on"], values["in"]["z"], values["in"]["h"] = [True, False], 2j, [0.5, 3]
    backwards = np.array(
        [(1, 2)], {"names": ["b", "a"], "formats": ["i4", "i2"], "offsets": [4, 0]}
    )
    with h5py.File(path, "w") as file:
        file.update(little=values, big=values.astype(dtype.newbyteorder()), backwards=backwards)
    for name in "little", "big":
        array = bale.open(path, name=name)
        assert array.dtype == dtype
        assert np.array_equal(array[1:, ::2], values[1:, ::2])
    array = bale.open(path, name="backwards")
    assert (array.dtype.names, array.tolist()) == (("b", "a"), [(1, 2)])


def test_strings_in_records_are_as_wide_as_the_longest(path):
    values = np.zeros(3000, [("n", "i2"), ("name", TEXT), ("tags", TEXT, (2,))])
    values["n"], values["name"], values["tags"] = np.arange(3000), "é", ["a", "twelve bytes"]
    values["name"][-1] = "x" * 900
    with h5py.File(path, "w") as file:
        file["v"] = values
        expected = file["v"][...].astype([("n", "i2"), ("name", "S900"), ("tags", "S900", (2,))])
    assert_same(bale.open(path), expected)


def test_array_types_add_axes_and_opaque_types_are_bytes(path, rng):
    values, times = rng.normal(size=(5, 2, 3)), np.array(["2001-02-03"], "M8[s]")
    blob = rng.bytes(70000)
    with h5py.File(path, "w") as file:
        file.create_dataset("v", (5,), (">f8", (2, 3)), chunks=(2,))[...] = values
        file.update(times=times.astype(h5py.opaque_dtype(times.dtype)), raw=np.void(b"a\0"))
        file.update(blob=np.void(blob), null=h5py.Empty("f4"))
    group = bale.open_group(path)
    assert_same(group["v"], values)
    assert_same(group["v"][1:4, 1, 1:], values[1:4, 1, 1:])
    assert_same(group["times"], times)
    assert_same(group["raw"], np.void(b"a\0"))
    assert_same(group["blob"][5:], np.frombuffer(blob[5:], "u1"))
    assert_same(group["null"], np.float32([]))


def test_rows_of_any_length_are_ragged_and_references_are_paths(path):
    rows = [np.arange(n, dtype="i2") for n in (3, 0, 2_000_000, 1)]
    with h5py.File(path, "w") as file:
        file.create_dataset("deep/rows", data=np.array(rows, h5py.vlen_dtype("i2")))
        file["a"] = h5py.SoftLink("deep/rows")
        file.create_dataset("refs", (3,), h5py.ref_dtype)[:2] = file["a"].ref, file.ref
    ragged = bale.open(path, name="deep/rows")
    assert (ragged.kind, len(ragged)) == ("ragged", 4)
    for index, row in enumerate(rows):
        assert_same(ragged[index], row)
    assert bale.open(path, name="refs").tolist() == ["/deep/rows", "/", ""]


@pytest.mark.parametrize(
    ("shape", "dtype", "cause"),
    [
        ((1,), np.longdouble, "long doubles"),
        ((1,), h5py.regionref_dtype, "references to regions"),
        ((1,), [("a", h5py.vlen_dtype("i4"))], "field 'a'.* ragged rows within records"),
        ((1,), [("a", "f8", (9000,))], "65536 bytes"),
        ((2, 2), h5py.vlen_dtype("i4"), "ragged rows along 2 dimensions"),
        ((1,) * 17, "i4", "limit of 16 dimensions"),
        ((10**9,), TEXT, "limit of 100000000 strings"),
    ],
)
def test_what_bale_cannot_hold_is_listed_and_fails_a_copy(path, tmp_path, shape, dtype, cause):
    with h5py.File(path, "w") as file:
        file.create_dataset("odd", shape, dtype)
    group = bale.open_group(path)
    assert group.walk() == ["odd"]
    with pytest.raises((TypeError, OSError), match=f"::odd: .*{cause}"):
        bale.save(tmp_path / "a.zarr", group)


def test_a_string_beyond_the_budget_is_refused(path):
    with h5py.File(path, "w") as file:
        file["v"] = "x" * 9_000_000
    with bale.config(memory=2**24), pytest.raises(MemoryError, match="budget"):
        bale.open(path)


def test_attributes_of_every_type(path):
    numbers = {"affine": np.eye(2, 3, dtype=">f4"), "one": np.uint8([7]), "half": np.float16(0.5)}
    numbers |= {"z": np.complex64([1j]), "flags": np.array([[True]]), "none": np.int16([])}
    with h5py.File(path, "w") as file:
        data = file.create_dataset("v", data=np.zeros((4, 4)))
        data.attrs.update(numbers)
        attrs = file.attrs
        attrs["words"], attrs["nul"] = [["a", "é"]], np.bytes_(b"a\0\xb0")
        attrs["record"] = np.array((1, "x", [2, 3]), [("a", ">i2"), ("b", TEXT), ("c", "f2", (2,))])
        attrs.create("rows", np.array([np.int8([1, 2]), np.int8([])], h5py.vlen_dtype("i1")))
        attrs["raw"], attrs["long"] = np.void(b"\1\xff"), np.longdouble(1.5)
        attrs["null"], attrs["no text"] = h5py.Empty("f8"), h5py.Empty("S1")
        attrs["object"], attrs["region"] = data.ref, data.regionref[1:3, 2]
        h5a.create(file.id, b"\xb5m", h5t.IEEE_F64LE, h5s.create(h5s.SCALAR)).write(np.array(2.0))
    group = bale.open_group(path)
    for name, values in numbers.items():
        assert_same(np.asarray(group["v"].attrs[name]), values)
    assert group.attrs == {
        "words": [["a", "é"]],
        "nul": "a\0°",
        "record": {"a": 1, "b": "x", "c": [2, 3]},
        "rows": [[1, 2], []],
        "raw": "01ff",
        "long": 1.5,
        "null": [],
        "no text": "",
        "object": "/v",
        "region": {"dataset": "/v", "blocks": [[[1, 2], [2, 2]]]},
        "µm": 2,
    }


def test_too_many_values_in_attributes_are_refused(path):
    with h5py.File(path, "w", libver="v108") as file:
        file.create_dataset("v", data=1).attrs["table"] = np.zeros(2**20 + 1, "u1")
    with pytest.raises(OSError, match=r"'table'.* limit of 1048576 values"):
        bale.open(path)


FILTERS = {
    "lzf": {"compression": "lzf", "shuffle": True},
    "bzip2": hdf5plugin.BZip2(),
    "blosc": hdf5plugin.Blosc(cname="zstd"),
    "blosc2": hdf5plugin.Blosc2(cname="zstd"),
    "deflate": {"compression": "gzip", "shuffle": True, "fletcher32": True},
    "scaled": {"scaleoffset": 0, **hdf5plugin.Zstd()},
    "lz4": hdf5plugin.LZ4(nbytes=1000),
    "zstd": hdf5plugin.Zstd(),
    **{f"bits {name}": hdf5plugin.Bitshuffle(cname=name) for name in ("none", "lz4", "zstd")},
    "bits in small blocks": hdf5plugin.Bitshuffle(nelems=24),
}


@pytest.mark.parametrize("name", FILTERS)
def test_common_filters_need_no_plugin(path, rng, name):
    hdf5plugin.register(force=True)  # or h5py writes with the plugins that netCDF4 points it at
    values = np.zeros((3, 10007), "u2")
    values[1], values[2] = rng.integers(0, 9, 10007), rng.integers(0, 2**16, 10007)
    with h5py.File(path, "w") as file:
        data = file.create_dataset("v", data=values, chunks=(1, 10007), **FILTERS[name])
        mask, chunk = data.id.read_direct_chunk((1, 0))
    assert_same(bale.open(path), values)
    if name != "bits none":  # it has no frame to check
        with h5py.File(path, "a") as file:
            file["v"].id.write_direct_chunk((1, 0), chunk[: len(chunk) // 2], mask)
        with pytest.raises(bale.CorruptError):
            bale.open(path)[1].tolist()


def test_a_filter_without_a_plugin_is_named(path):
    with h5py.File(path, "w") as file:
        file.create_dataset("v", data=np.ones((8, 8)), **hdf5plugin.Zfp(reversible=True))
    with pytest.raises(OSError, match=r"filter 32013 .*HDF5_PLUGIN_PATH"):
        bale.open(path)


@pytest.mark.parametrize(
    ("target", "kept"),
    [
        ("a.zarr", ["v", "words"]),
        ("a.npz", ["record", "v"]),
        ("a.safetensors", ["v"]),
    ],
)
def test_what_a_target_cannot_hold_is_named_or_skipped(path, tmp_path, target, kept):
    with h5py.File(path, "w") as file:
        file.create_dataset("a rows", (2,), h5py.vlen_dtype("i4"))[0] = [1, 2]
        file.update(v=[1], words="a", long="a" * 70000, record=np.zeros(1, [("a", "i4", (2,))]))
    group = bale.open_group(path)
    with pytest.raises(TypeError, match=r"a rows: .*ragged"):
        group.save(tmp_path / target)
    with pytest.warns(UserWarning, match="skipped") as caught:
        group.save(tmp_path / target, skip_unsupported=True)
    assert list(bale.open_group(tmp_path / target)) == kept
    assert {str(warning.message).split(": ")[1] for warning in caught} == set(group) - set(kept)


@pytest.mark.parametrize("dtype", ["u1", "i2", ">i2", "f4", "f8"])
def test_deflated_chunks_of_any_shape(tmp_path, rng, dtype):
    values = rng.integers(0, 100, (9, 40, 50)).astype(dtype)
    with h5py.File(tmp_path / "a.h5", "w") as file:
        for number in range(12):
            chunks = tuple(rng.integers((1, 8, 8), (12, 50, 60)))
            options = {"chunks": chunks, "compression": 1, "shuffle": number % 2, "fillvalue": 7}
            most = [(None, 50, 60), (12, None, 60), (None, None, None)][number % 3]
            data = file.create_dataset(str(number), values.shape, dtype, maxshape=most, **options)
            data[: 9 if number % 4 else 4] = values[: 9 if number % 4 else 4]
        data.id.write_direct_chunk((0, 0, 0), np.ones(chunks, dtype).tobytes(), filter_mask=3)
    with h5py.File(tmp_path / "a.h5") as file:
        expected = {name: data[:].astype(dtype.strip(">")) for name, data in file.items()}
    for name, stored in expected.items():
        for key in np.s_[...], np.s_[3:7, 11:, 5:44:3]:
            assert_same(bale.open(tmp_path / "a.h5", name=name)[key], stored[key])
