"""Files that other programs wrote, and those of each released version of bale."""

import bale
import blosc2
import msgpack
import numpy as np
import pytest
from support import ROOT, assert_same, shared

SEQUENCE = np.arange(1_000_000, dtype="int32").tobytes()


def as_python_blosc2_reads(path):
    """It takes these files for plain frames, so their chunks go into an array of its own."""
    frame = blosc2.open(str(path), mode="r")
    frame = getattr(frame, "schunk", frame)
    shape, chunks, blocks = frame.meta["caterva" if "caterva" in frame.meta else "b2nd"][2:5]
    array = blosc2.zeros(shape, f"u{frame.typesize}", chunks=chunks, blocks=blocks)
    for number in range(frame.nchunks):
        array.schunk.update_chunk(number, frame.get_chunk(number))
    return array[...]


def test_caterva_and_untyped_b2nd_files():
    folder = shared("formats", "blosc2")
    paths = [*folder.glob("caterva/*"), *folder.glob("b2nd/*")]
    assert len(paths) == 15
    for path in paths:
        expected = as_python_blosc2_reads(path)
        assert bale.open(path).flags.untyped
        assert_same(bale.open(path), expected)
        floats = f"f{expected.itemsize}"
        assert_same(bale.open(path, dtype=floats), expected.view(floats))


def test_bare_chunks():
    paths = sorted(shared("formats", "blosc2", "chunks").iterdir())
    assert len(paths) == 27
    for path in paths:
        found = np.asarray(bale.open(path)).tobytes()
        if "bitshuffle" in path.name:
            whole = len(found) // 8 * 8  # the old writers left the rest undefined
            assert len(found) in (641_091, 641_092)
            assert found[:whole] == SEQUENCE[:whole]
        else:
            assert found == SEQUENCE


def test_what_is_no_array_is_refused_by_its_feature():
    folder = shared("formats", "blosc2")
    for pattern, words in [
        ("frames/varchunks*", "variable-length chunks"),
        ("frames/vlblocks*", "variable-length blocks"),
        ("legacy*/expr*", "LazyArray"),
    ]:
        for path in [next(folder.glob(pattern)), *folder.glob(pattern)]:
            with pytest.raises(OSError, match=words):
                bale.open(path)
    for path in folder.glob("legacy*/[ab].b2nd"):
        assert_same(bale.open(path), blosc2.open(str(path), mode="r")[...])


def test_an_ironarray_file_has_its_dtype():
    values = np.arange(6, dtype="float32")
    geometry = b"\x95\x00\x01\x91\xd3" + (6).to_bytes(8) + (b"\x91\xd2" + (6).to_bytes(4)) * 2
    room = geometry[2:]  # python-blosc2 packs what it is given, which adds two bytes
    meta = {"caterva": room, "iarray": [0, 1, 0]}
    frame = blosc2.SChunk(24, values, cparams={"typesize": 4, "blocksize": 24}, meta=meta)
    data = frame.to_cframe().replace(msgpack.packb(room), geometry)
    assert_same(bale.from_bytes(data), values)


@pytest.mark.parametrize("path", sorted(ROOT.glob("tests/fixtures/v*/*.b2nd")), ids=str)
def test_files_of_each_format_version(path):
    """Each holds the same values and attributes, after an append and an assignment."""
    array = bale.open(path)
    expected = (np.arange(2400).reshape(40, 60) ** 2 // 7 % 1000).astype(array.dtype)
    array.check()
    assert array.flags.checksums
    assert_same(array, expected)
    assert_same(array[:20].max(), expected[:20].max())
    assert array.attrs == {"units": "K", "a name of more than thirty-one bytes": [1, 2.5]}
