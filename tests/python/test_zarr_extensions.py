"""What zarr-extensions specifies and newer zarr-python writes, laid out here by hand."""

import itertools
import json

import bale
import numcodecs
import numpy as np
import pytest
import zarr
from numpy.testing import assert_array_equal

pytestmark = pytest.mark.filterwarnings("ignore")
BYTES = {"name": "bytes", "configuration": {"endian": "little"}}


def extension(name, /, **configuration):
    return {"name": name, "configuration": configuration}


def described(path, shape, data_type, fill, chunk=None, **more):
    document = {
        "zarr_format": 3,
        "node_type": "array",
        "shape": shape,
        "data_type": data_type,
        "fill_value": fill,
        "chunk_grid": extension("regular", chunk_shape=chunk or shape),
        "chunk_key_encoding": {"name": "v2"},
        "codecs": [BYTES],
    }
    (path / "zarr.json").write_text(json.dumps(document | more))
    return path


def struct(**fields):
    return extension("struct", fields=[{"name": k, "data_type": x} for k, x in fields.items()])


@pytest.mark.parametrize("order", "<>")
def test_struct_is_read_and_changed(tmp_path, order):
    time = extension("numpy.datetime64", unit="s", scale_factor=1)
    kind = struct(at=struct(x="float32", y={"name": "int16"}), time=time, ok="bool")
    dtype = np.dtype([("at", [("x", "f4"), ("y", "i2")]), ("time", "M8[s]"), ("ok", "?")])
    fill = {"ok": True, "time": 60, "at": {"x": "-Infinity", "y": 7}}
    codec = extension("bytes", endian="little" if order == "<" else "big")
    described(tmp_path, [2], kind, fill, [1], codecs=[codec])
    values = np.array([((2.5, 9), 5, False), ((-np.inf, 7), 60, True)], dtype)
    values[:1].astype(dtype.newbyteorder(order)).tofile(tmp_path / "0")
    assert_array_equal(np.asarray(bale.open(tmp_path)), values)
    bale.open(tmp_path, "r+")[1:] = values[:1]
    assert (tmp_path / "1").read_bytes() == (tmp_path / "0").read_bytes()


@pytest.mark.parametrize(
    ("data_type", "fill", "expected"),
    [
        ("int16", "-9999", -9999),
        ("int16", "7.0", 7),
        ("uint64", "18446744073709551615", 2**64 - 1),
        ("float32", "1.5e3", 1500),
        ("float32", "-inf", -np.inf),
        ("float64", "+Infinity", np.inf),
        ("float64", "nan", np.nan),
        ("complex_float32", ["1", "-2"], 1 - 2j),
        ("r16", [1, 255], np.void(b"\1\xff")),
        ("bytes", [97, 98], b"ab"),
        ("int16", "1.5", None),
        ("int16", "40000", None),
        ("int16", "NaN", None),
        ("float32", "1x", None),
        ("r16", [1, 256], None),
        ("r8", [1, 2], None),
        (struct(x="int8"), {"x": 300}, None),
    ],
)
def test_fill_values_in_every_spelling(tmp_path, data_type, fill, expected):
    described(
        tmp_path, [1], data_type, fill, codecs=["vlen-bytes" if data_type == "bytes" else BYTES]
    )
    if expected is None:
        with pytest.raises(bale.CorruptError, match="fill_value"):
            bale.open(tmp_path)
    else:
        assert_array_equal(np.asarray(bale.open(tmp_path)), [expected])


def test_scale_offset_and_cast_value_store_floats_as_bytes(tmp_path):
    cast = extension(
        "cast_value", data_type="uint8", scalar_map={"encode": [["NaN", 0]], "decode": [[0, "NaN"]]}
    )
    codecs = [extension("scale_offset", offset=-10, scale=0.1), cast, "bytes"]
    array = bale.open(described(tmp_path, [4], "float64", "NaN", codecs=codecs), "r+")
    array[:3] = [0, 104, 2540]
    assert list((tmp_path / "0").read_bytes()) == [1, 11, 255, 0]
    assert_array_equal(array, np.array([1, 11, 255, np.nan]) / 0.1 - 10)
    with pytest.raises(OverflowError, match="'cast_value' cannot make uint8 of 256"):
        array[0] = 2550


def test_scale_offset_of_integers_is_exact(tmp_path):
    codecs = [extension("scale_offset", offset=2**63, scale=3), BYTES]
    array = bale.open(described(tmp_path, [2], "uint64", 2**63, codecs=codecs), "r+")
    array[0] = 2**63 + 5
    assert np.fromfile(tmp_path / "0", "u8").tolist() == [15, 0]
    assert array.tolist() == [2**63 + 5, 2**63]
    with pytest.raises(OverflowError, match="scale_offset"):
        array[0] = 1
    np.array([16, 0], "u8").tofile(tmp_path / "0")
    with pytest.raises(bale.CorruptError, match="scale_offset"):
        bale.open(tmp_path).tolist()


@pytest.mark.parametrize(
    ("settings", "whole", "half"),
    [
        ({}, [2, -2, 1], [2048, -2048, 2050]),
        ({"rounding": "nearest-away"}, [3, -3, 1], [2050, -2050, 2050]),
        ({"rounding": "towards-zero"}, [2, -2, 0], [2048, -2048, 2048]),
        ({"rounding": "towards-positive"}, [3, -2, 1], [2050, -2048, 2050]),
        ({"rounding": "towards-negative"}, [2, -3, 0], [2048, -2050, 2048]),
        ({"out_of_range": "clamp"}, [127, -128, 1], [np.inf, -np.inf, 1]),
        ({"out_of_range": "wrap"}, [-128, 127, 1], None),
    ],
)
def test_cast_value_rounds_and_overflows_as_it_is_told(tmp_path, settings, whole, half):
    beyond = "out_of_range" in settings
    cases = [
        ("int8", [128, -129, 1] if beyond else [2.5, -2.5, 0.7], whole),
        ("float16", [1e5, -1e5, 1] if beyond else [2049, -2049, 2049.5], half),
    ]
    for data_type, given, expected in cases[: 2 if half else 1]:
        codecs = [extension("cast_value", data_type=data_type, **settings), BYTES]
        (tmp_path / "0").unlink(missing_ok=True)
        bale.open(described(tmp_path, [3], "float64", 0, codecs=codecs), "r+")[:] = given
        assert np.fromfile(tmp_path / "0", data_type).tolist() == expected
        assert bale.open(tmp_path).tolist() == expected


def rectilinear(*axes):
    return extension("rectilinear", kind="inline", chunk_shapes=axes)


def test_rectilinear_grid_is_read(tmp_path, folder):
    values = np.arange(10 * 7 * 5, dtype="i2").reshape(10, 7, 5)
    edges = [[0, 1, 2, 3, 8, 12], [0, 4, 8], [0, 2, 5]]
    grid = rectilinear([[1, 3], 5, [4, 9]], 4, [2, 3])
    codecs = [extension("transpose", order=[2, 1, 0]), BYTES]
    described(tmp_path, values.shape, "int16", -1, chunk_grid=grid, codecs=codecs)
    padded = np.pad(values, [(0, 2), (0, 1), (0, 0)])
    for index in itertools.product(range(5), range(2), range(2)):
        box = tuple(slice(*x[i : i + 2]) for x, i in zip(edges, index, strict=True))
        (tmp_path / ".".join(map(str, index))).write_bytes(padded[box].T.tobytes())
    (tmp_path / "3.1.0").unlink()
    values[3:8, 4:, :2] = -1
    array = bale.open(tmp_path)
    for key in np.s_[...], np.s_[2:9, 5, 1:4], np.s_[::-3, 1::2], np.s_[9, 6, 4]:
        assert_array_equal(array[key], values[key])
    assert_array_equal(array.sum(0), values.sum(0))
    bale.save(folder / "regular.zarr", array, codec="same")
    assert_array_equal(zarr.open_array(folder / "regular.zarr")[:], values)
    with pytest.raises(OSError, match="only be read.*rectilinear"):
        bale.open(tmp_path, "r+")
    (tmp_path / "0.0.0").write_bytes(b"x")
    with pytest.raises(bale.CorruptError, match="chunk 0.0.0"):
        bale.open(tmp_path).tolist()


@pytest.mark.parametrize("axes", [[[2, 2]], [[0, 5]], [[[5, 0]]], [], [5, 5], [["5"]], [-1]])
def test_rectilinear_grid_must_cover_the_array(tmp_path, axes):
    with pytest.raises(bale.CorruptError, match="chunk_shapes"):
        bale.open(described(tmp_path, [5], "int8", 0, chunk_grid=rectilinear(*axes)))


@pytest.mark.parametrize(
    "layout",
    [
        {"chunks": (2, 3), "compressors": None},
        {"chunks": (1, 2), "shards": (2, 4)},
        {"chunks": (3, 2), "zarr_format": 2, "order": "F"},
    ],
)
def test_strings_of_any_length_are_read(tmp_path, layout):
    peer = zarr.create_array(tmp_path, shape=(5, 4), dtype=str, fill_value="none", **layout)
    peer[:2] = [["a", "é" * 40_000, "", "b\0"], ["北京", "c", "d", "e"]]
    peer.attrs["source"] = "log"
    array = bale.open(tmp_path)
    assert array.tolist() == peer[:].tolist()
    assert (array[1, 0].item(), array.attrs["source"]) == ("北京", "log")
    with pytest.raises(OverflowError, match="only be read"):
        bale.open(tmp_path, "r+")


def test_a_long_string_does_not_widen_a_large_chunk(tmp_path):
    peer = zarr.create_array(tmp_path, shape=(50_000,), chunks=(50_000,), dtype=str)
    peer[[0, 49_999]] = ["a", "b" * 50_000]
    assert bale.open(tmp_path)[[0, 1, -1]].tolist() == ["a", "", "b" * 50_000]


@pytest.mark.parametrize("size", [1, 12, 13, 24, 41])
def test_jenkins_checksum_is_that_of_numcodecs(tmp_path, size):
    check = numcodecs.JenkinsLookup3(initval=size)
    peer = zarr.create_array(tmp_path, shape=size, dtype="u1", compressors=check, zarr_format=2)
    peer[:] = np.arange(size) + 200
    bale.open(tmp_path, "r+")[0] = 7
    assert peer[:].tolist() == [7, *range(201, 200 + size)]
