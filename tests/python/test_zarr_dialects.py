"""Zarr as netCDF and GDAL write it."""

import json
import zlib

import bale
import numcodecs
import numpy as np
import pytest
import zarr
from numpy.testing import assert_array_equal


def write(folder, key, document, chunks):
    folder.mkdir()
    (folder / key).write_text(json.dumps(document))
    for name, content in chunks.items():
        (folder / name).write_bytes(content)
    return folder


@pytest.mark.parametrize("dtype", ["<i2", "<f4", ">f8"])
@pytest.mark.parametrize("size", [0, "0"])
def test_netcdf_shuffles_by_the_size_of_the_elements(tmp_path, dtype, size):
    values = np.arange(600).astype(dtype)
    document = {"zarr_format": 2, "shape": [600], "chunks": [600], "dtype": dtype, "order": "C"}
    document |= {"fill_value": None, "compressor": {"id": "zlib", "level": "4"}}
    document["filters"] = [{"id": "shuffle", "elementsize": size}]
    chunk = zlib.compress(numcodecs.Shuffle(values.itemsize).encode(values))
    assert_array_equal(bale.open(write(tmp_path / "a", ".zarray", document, {"0": chunk})), values)


@pytest.mark.parametrize("compressed", [False, True])
def test_gdal_leaves_out_the_bytes_codec_and_the_fill_value(tmp_path, compressed):
    document = {"zarr_format": 3, "node_type": "array", "shape": [4], "data_type": "int16"}
    document["chunk_grid"] = {"name": "regular", "configuration": {"chunk_shape": [2]}}
    document["chunk_key_encoding"] = {"name": "default", "configuration": {"separator": "."}}
    document["fill_value"] = None
    chunk = np.array([300, -2], "<i2").tobytes()
    if compressed:
        document["codecs"] = [{"name": "gzip", "configuration": {"level": 6}}]
        chunk = numcodecs.GZip().encode(chunk)
    path = write(tmp_path / "a", "zarr.json", document, {"c.1": chunk})
    assert bale.open(path).tolist() == [0, 0, 300, -2]


@pytest.mark.parametrize("dtype", ["<M8[s]", ">m8[ms]"])
def test_times_without_a_fill_value_are_nat_where_there_is_no_chunk(tmp_path, dtype):
    layout = {"shape": 6, "chunks": (2,), "dtype": dtype, "zarr_format": 2, "fill_value": None}
    peer = zarr.create_array(tmp_path / "a.zarr", **layout)
    peer[:2] = np.array([5, 0]).astype(dtype)
    array = bale.open(tmp_path / "a.zarr", "r+")
    array[2:4] = np.zeros(2, dtype)
    array.resize(7)
    expected = np.array([5, 0, 0, 0, "NaT", "NaT", "NaT"], dtype[1:])
    assert_array_equal(array, expected)
    assert_array_equal(zarr.open_array(tmp_path / "a.zarr")[...], expected)
