"""pack as a codec of Zarr: for bale, for zarr-python, and by its specification."""

import json

import bale
import google_crc32c
import jsonschema
import ml_dtypes
import numpy as np
import pytest
import reference_pack
import xarray as xr
import zarr
from bale.zarr import Pack
from support import ROOT, assert_bits, random_values

pytestmark = pytest.mark.filterwarnings("ignore")
SCHEMA = json.loads((ROOT / "docs/zarr-pack/schema.json").read_text())
DTYPES = [
    "?",
    "i1",
    "u2",
    "i4",
    "u8",
    "f2",
    "f4",
    "f8",
    "c8",
    "M8[s]",
    "S3",
    "U2",
    "V2",
    "i2,f8,u1",
]

_Y, _X = np.indices((20, 60))
_COUNTS = (_X - 30) ** 2 + 7 * _Y + _X * _Y % 5
STORED = {  # tests/fixtures/pack.zarr
    "counts": _COUNTS.astype("i2"),
    "hundredths": np.where(_X < 50, _COUNTS / 100, np.nan).astype("f4"),
    "small": _COUNTS / 8,
}


def smooth(dtype, shape=(30, 70)):
    steps = np.arange(np.prod(shape)).reshape(shape) // 9 % 100
    return steps.astype("u2").view(dtype) if dtype == "V2" else steps.astype(dtype)


@pytest.mark.parametrize("favor", ["balance", "size"])
@pytest.mark.parametrize("dtype", DTYPES)
def test_bale_zarr_python_and_the_specification_agree(tmp_path, dtype, favor):
    values = smooth(dtype)
    bale.save(tmp_path / "a.zarr", values, codec="pack", favor=favor, sync=False)
    chunk = (tmp_path / "a.zarr/c/0/0").read_bytes()
    assert len(chunk) < values.nbytes
    assert reference_pack.decode_chunk(chunk, dtype).tobytes() == values.tobytes()
    assert zarr.open_array(tmp_path / "a.zarr")[:].tobytes() == values.tobytes()
    theirs = {"chunks": values.shape, "serializer": Pack(favor), "compressors": None}
    zarr.create_array(tmp_path / "b.zarr", data=values, **theirs)
    assert (tmp_path / "b.zarr/c/0/0").read_bytes() == chunk
    assert np.asarray(bale.open(tmp_path / "b.zarr")).tobytes() == values.tobytes()
    for name in "a.zarr", "b.zarr":
        (codec,) = json.loads((tmp_path / name / "zarr.json").read_text())["codecs"]
        jsonschema.validate(codec, SCHEMA)


@pytest.mark.parametrize("dtype", [ml_dtypes.bfloat16, ml_dtypes.float8_e4m3fn])
def test_small_floats_follow_the_specification(tmp_path, dtype):
    values = (smooth("f4") - 50).astype(dtype)
    bale.save(tmp_path / "a.zarr", values, codec="pack", sync=False)
    chunk = (tmp_path / "a.zarr/c/0/0").read_bytes()
    assert reference_pack.decode_chunk(chunk, dtype).tobytes() == values.tobytes()


@pytest.mark.parametrize("shape", [(), (1,), (70001,), (3, 70001), (2, 301, 251), (5, 1, 3)])
@pytest.mark.parametrize("dtype", ["u1", ">f4"])
def test_chunks_of_several_blocks_and_of_noise_keep_their_bits(rng, shape, dtype):
    values = random_values(rng, shape, np.dtype(dtype).newbyteorder("="))
    values.reshape(-1)[: values.size // 2] = 3
    store = zarr.storage.MemoryStore()
    zarr.create_array(store, data=values.astype(dtype), chunks=shape, serializer=Pack())
    assert_bits(zarr.open_array(store)[...].astype(values.dtype), values)
    assert_bits(np.asarray(bale.open(store)), values)


def test_both_change_an_array_in_shards_and_xarray_reads_it(tmp_path):
    values, path = smooth("f4"), tmp_path / "a.zarr"
    dataset = xr.Dataset({"t": (("y", "x"), values), "name": ("y", np.full(30, "a", "T"))})
    bale.save(path, dataset, codec="pack", chunks=(10, 20), shards=(20, 40), sync=False)
    zarr.open_array(path / "t")[5:25, 3] = values[5:25, 3] = -1.5
    bale.open(path, "r+", name="t")[7] = values[7] = 9
    assert_bits(xr.open_zarr(path, chunks=None).t.values, values)
    bale.save(tmp_path / "b.zarr", bale.open(path, name="t"), codec="same")
    assert bale.open(tmp_path / "b.zarr").info["codec"] == "pack"
    encoding = {"t": {"serializer": Pack("size"), "compressors": None}}
    dataset.to_zarr(tmp_path / "c.zarr", encoding=encoding)
    assert_bits(np.asarray(bale.open(tmp_path / "c.zarr", name="t")), values)


def test_a_tolerance_rounds_once_and_later_writes_are_exact(tmp_path, rng):
    values = rng.normal(size=(64, 64)).cumsum(1).astype("f4")
    bale.save(tmp_path / "a.zarr", values, codec="pack", favor="size", tolerance=0.01)
    peer = zarr.open_array(tmp_path / "a.zarr")
    assert 0.009 < np.abs(peer[:] - values).max() <= 0.01
    assert (tmp_path / "a.zarr/c/0/0").stat().st_size < values.nbytes / 3.5
    jsonschema.validate(peer.serializer.to_dict(), SCHEMA)
    peer[3] = values[3]
    assert_bits(np.asarray(bale.open(tmp_path / "a.zarr")[3]), values[3])


@pytest.mark.parametrize("name", STORED)
def test_stored_data_stays_readable(name):
    path = ROOT / "tests/fixtures/pack.zarr" / name
    assert_bits(np.asarray(bale.open(path)), STORED[name])
    assert_bits(zarr.open_array(path, mode="r")[:], STORED[name])
    found = reference_pack.decode_chunk((path / "c/0/0").read_bytes(), STORED[name].dtype)
    assert_bits(found, STORED[name].ravel())


def test_damaged_chunks_are_errors(tmp_path):
    bale.save(tmp_path / "a.zarr", smooth("f4"), codec="pack")
    bale.save(tmp_path / "b.zarr", smooth("f4")[1:], codec="pack")
    file = tmp_path / "a.zarr/c/0/0"
    good, other = file.read_bytes(), (tmp_path / "b.zarr/c/0/0").read_bytes()
    bad_footer = good[:-9] + b"\x7f" + good[-8:-4]
    bad_footer += google_crc32c.value(bad_footer).to_bytes(4, "little")
    flipped = good[:40] + bytes([good[40] ^ 1]) + good[41:]
    causes = {b"": "checksum", good[:-1]: "checksum", flipped: "checksum"}
    for damaged, cause in (causes | {other: "2100 elements", bad_footer: "malformed"}).items():
        file.write_bytes(damaged)
        for reader in bale.open, zarr.open_array:
            with pytest.raises(bale.CorruptError, match=cause):
                np.asarray(reader(tmp_path / "a.zarr"))


@pytest.mark.parametrize("settings", [{"favor": "fast"}, {"step": 0}, {"step": -1}, {"more": 1}])
def test_all_refuse_the_same_settings(tmp_path, settings):
    bale.save(tmp_path / "a.zarr", smooth("f4"), codec="pack", sync=False)
    file, codec = tmp_path / "a.zarr/zarr.json", {"name": "bale.pack", "configuration": settings}
    file.write_text(json.dumps(json.loads(file.read_text()) | {"codecs": [codec]}))
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(codec, SCHEMA)
    with pytest.raises(OSError, match="bale.pack"):
        bale.open(tmp_path / "a.zarr")
    with pytest.raises((ValueError, TypeError), match=next(iter(settings))):
        zarr.open_array(tmp_path / "a.zarr")
