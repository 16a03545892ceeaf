"""docs/bale-file.md is enough to read what the library writes."""

import struct

import bale
import numpy as np
import pytest
import scipy.sparse
from bale_reader import File
from support import assert_same

STORAGES = [
    {},
    {"codec": "none"},
    {"codec": "zstd"},
    {"codec": "zstd", "filters": "delta"},
]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a.bale"


def read(path, tag=None):
    file = File(path.read_bytes())
    return file.members(file.tags[tag] if tag else file.directory)


@pytest.mark.parametrize("storage", STORAGES, ids=str)
def test_dense_arrays(path, rng, storage):
    field = rng.normal(size=(23, 50)).cumsum(1).round(2)
    field[:10, :20], field[10:20, :20], field[20:, :30] = 0, 2.5, np.nan
    arrays = {
        "field": field,
        "mask": field > 0,
        "counts": rng.poisson(3, (23, 50)).astype("u2"),
        "times": np.arange(1150).reshape(23, 50).astype("M8[s]"),
        "records": np.rec.fromarrays([field, field > 1]).view(np.ndarray),
        "empty": np.zeros((0, 3)),
        "scalar": np.array(1 + 2j),
    }
    bale.save(path, arrays, chunks=(10, 20), sync=False, **storage)
    bale.save(f"{path}::blocks", field, chunks=(10, 20), blocks=(4, 15), sync=False, **storage)
    found = read(path)
    for name, values in (arrays | {"blocks": field}).items():
        assert (found[name].kind, found[name].parts[0].tobytes()) == ("dense", values.tobytes())
        assert found[name].parts[0].shape == values.shape


@pytest.mark.parametrize("chunks", [1, 64, 65, 129, 4160, 4161])
def test_indexes_of_each_height(path, chunks):
    values = np.arange(chunks) % 251 * (np.arange(chunks) // 64 != 2)
    bale.save(path, values, chunks=1, sync=False)
    assert_same(read(path)["array"].parts[0], values)


def test_an_array_that_has_grown_and_shrunk_along_each_axis(path, rng):
    x = rng.integers(1, 99, (5, 5))
    a = bale.asarray(x, path=path, chunks=(2, 2), sync=False)
    for axis in 1, 0, 1, 1, 1, 0:
        a.append(x, axis)
        a.delete(-1, 1, axis)
        x = np.delete(np.concatenate([x, x], axis), -1, axis)
        assert_same(read(path)["array"].parts[0], x)


def test_a_large_directory_with_attributes_and_a_tag(path):
    names = [f"run {i % 3}/größe {i}" for i in range(600)]
    bale.save(path, bale.Group(dict(zip(names, range(600), strict=True)), {"n": 1}), sync=False)
    group = bale.open_group(path, "r+", sync=False)
    group.tag("all")
    del group["run 1"]
    group[names[0]].attrs["range"] = np.array([0, 9], "i2")
    for _ in range(2):
        old, new = read(path, "all"), read(path)
        assert [old[name].parts[0] for name in names] == list(range(600))
        assert new.keys() == {name for name in old if not name.startswith("run 1")}
        assert (new[""].attrs, new["run 2"].kind) == ({"n": 1}, "group")
        assert new[names[0]].attrs == {"range": [0, 9], "_nczarr_attr": {"types": {"range": "<i2"}}}
        group.compact()


def test_kinds_with_parts(path):
    sparse = scipy.sparse.random_array((9, 7), density=0.3, format="csr", rng=0)
    bale.save(path, {"s": sparse, "words": np.array(["ab", "", "é"], "T")}, sync=False)
    found = read(path)
    again = scipy.sparse.csr_array(tuple(found["s"].parts), found["s"].shape)
    assert_same(again.toarray(), sparse.toarray())
    text, offsets = found["words"].parts
    assert (text.tobytes().decode(), offsets.tolist()) == ("abé", [0, 2, 2, 4])


def test_statistics(path, rng):
    x = rng.integers(-9, 9, (20, 30)).astype("f4")
    x[x == 3] = np.nan
    bale.save(path, x, chunks=(16, 16), blocks=(8, 10), sync=False)
    file = File(path.read_bytes())
    file.members(file.directory)
    assert len(file.statistics) == 12
    for record, block in file.statistics:
        counts = block.size, np.isnan(block).sum(), np.count_nonzero(block)
        rest = np.nansum(block), np.nanmin(block), np.nanmax(block)
        assert struct.unpack("<IIIdff", record) == (*counts, *rest)
