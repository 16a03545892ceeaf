"""Zarr, against zarr-python and TensorStore."""

import json
import os
import shutil
import tarfile
import time
import zipfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import bale
import numcodecs
import numpy as np
import pytest
import tensorstore
import zarr
from hypothesis import given, settings
from hypothesis import strategies as st
from support import (
    DTYPES,
    assert_bits,
    assert_same,
    next_tick,
    random_values,
    seeds,
    shared,
    small_shapes,
)
from zarr import codecs

pytestmark = pytest.mark.filterwarnings("ignore")
fewer = settings(max_examples=settings().max_examples // 4)


def with_tensorstore(path, version, **options):
    driver = "zarr3" if version == 3 else "zarr"
    spec = {"driver": driver, "kvstore": {"driver": "file", "path": str(path)}}
    return tensorstore.open(spec | options, context=tensorstore.Context({"file_io_sync": False}))


def edit(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def assert_agrees(peer, *where, **how):
    """Returns what there was to compare."""
    try:
        expected = np.asarray(peer()[...])
    except (ValueError, KeyError):
        return "nothing"
    array = bale.open(*where, **how)
    if expected.dtype.kind in "OT":  # bytes and text of any length
        assert array.tolist() == expected.tolist()
        assert array.dtype.kind == expected.dtype.kind.replace("O", "S")
    else:
        assert_same(array, expected)
    attrs = dict(peer().attrs)
    if getattr(peer().metadata, "dimension_names", None):
        attrs["_ARRAY_DIMENSIONS"] = list(peer().metadata.dimension_names)
    assert json.dumps(dict(array.attrs), sort_keys=True) == json.dumps(attrs, sort_keys=True)
    return "values"


@pytest.fixture(scope="module")
def collections(tmp_path_factory):
    root = tmp_path_factory.mktemp("collections")
    for name in ("zarr-java", "zarr_implementations", "zarrita", "zarrs"):
        with tarfile.open(shared("formats", "zarr", f"{name}.tar.gz")) as archive:
            archive.extractall(root)
    return root


def test_arrays_of_other_programs_have_the_values_of_zarr_python(collections):
    documents = [*collections.rglob(".zarray"), *collections.rglob("zarr.json")]
    paths = {path.parent for path in documents if "shape" in json.loads(path.read_text())}
    paths -= set(collections.rglob("*pcodec*"))  # which the peer reads only with an extra package
    compared = [assert_agrees(lambda p=path: zarr.open_array(p, mode="r"), path) for path in paths]
    assert Counter(compared) == {"values": 157, "nothing": 9}


def test_zip_files_of_other_programs(collections):
    compared = 0
    for path in collections.rglob("*.zip"):
        store = zarr.storage.ZipStore(path)
        root = "data.zarr/" if "from_parent" in path.name else ""
        for name in bale.open_group(path).walk():
            if not name.endswith("/"):
                peer = lambda s=store, n=root + name: zarr.open_array(s, path=n, mode="r")  # noqa: E731
                compared += assert_agrees(peer, path, name=name) == "values"
    assert compared > 100


@pytest.mark.parametrize(
    ("path", "name"),
    [
        ("zarrs/v3/array_pcodec.zarr", "codec 'numcodecs.pcodec'"),
        ("zarrs/v2/array_zfpy_C.zarr", "codec 'zfpy'"),
        ("zarr-java/storage_transformer/exists", "transformer 'chunk-manifest-json'"),
    ],
)
def test_what_bale_lacks_is_refused_by_name(collections, path, name):
    with pytest.raises(OSError, match=name):
        bale.open(collections / path)


@st.composite
def cases(draw):
    """Values with stretches of the fill value, that value, and the shapes of chunks and shards."""
    rng, dtype = draw(seeds), draw(st.sampled_from(DTYPES))
    shape = tuple(length * draw(st.integers(1, 2)) for length in draw(small_shapes))
    values = np.array(random_values(rng, shape, dtype))
    fill = draw(st.sampled_from([values.dtype.type(0), random_values(rng, (), dtype, 0.5)[()]]))
    values.flat[: draw(st.integers(0, values.size))] = fill
    chunks = tuple(draw(st.integers(1 + length // 3, length + 1)) for length in shape)
    return values, fill, chunks, tuple(side * draw(st.integers(1, 2)) for side in chunks)


def slices(shape):
    return st.tuples(*map(st.slices, shape))


def version_2_codecs(draw, dtype):
    compressors = [None, numcodecs.Zstd(), numcodecs.Zlib(), numcodecs.GZip(), numcodecs.BZ2()]
    compressors += [numcodecs.LZ4(), numcodecs.LZMA(preset=0)]
    compressors += [numcodecs.Blosc(name, 1, i) for i, name in enumerate(["lz4", "zstd", "zlib"])]
    filters = [None, numcodecs.Shuffle(dtype.itemsize), numcodecs.CRC32(), numcodecs.Adler32()]
    filters += [numcodecs.Fletcher32(), numcodecs.CRC32C()]
    filters += {"b": [numcodecs.PackBits()], "f": []}.get(dtype.kind, [numcodecs.Delta(dtype)])
    return {
        "compressors": draw(st.sampled_from(compressors)),
        "filters": draw(st.sampled_from(filters)),
        "order": draw(st.sampled_from("CF")),
        "chunk_key_encoding": {"name": "v2", "separator": draw(st.sampled_from("./"))},
    }


def version_3_codecs(draw, ndim, shards):
    compressors = [codecs.ZstdCodec(checksum=True), codecs.GzipCodec(), codecs.Crc32cCodec()]
    compressors += [codecs.BloscCodec(shuffle="bitshuffle")]
    order = draw(st.permutations(range(ndim)))
    name, separator = draw(st.sampled_from(["default", "v2"])), draw(st.sampled_from("./"))
    location = draw(st.sampled_from([None, "start", "end"] if ndim else [None]))
    return {
        "filters": [codecs.TransposeCodec(order=order)] if ndim else None,
        "serializer": codecs.BytesCodec(endian=draw(st.sampled_from(["little", "big"]))),
        "compressors": draw(st.lists(st.sampled_from(compressors), max_size=2)),
        "chunk_key_encoding": {"name": name, "separator": separator},
        "shards": location and {"shape": shards, "index_location": location},
    }


def check_read_and_update(data, path, values, read_back):
    array = bale.open(path, "r+", sync=False)
    assert_same(array, values)
    key = data.draw(slices(values.shape))
    assert_same(array[key], values[key])
    update = random_values(data.draw(seeds), np.shape(values[key]), values.dtype.name)
    array[key] = values[key] = update
    assert_same(bale.wrap(np.asarray(read_back())), values)


@fewer
@given(cases(), st.sampled_from([2, 3]), st.data())
def test_reads_and_updates_what_zarr_python_wrote(folder, case, version, data):
    values, fill, chunks, shards = case
    dtype = values.dtype.newbyteorder(data.draw(st.sampled_from("<>")) if version == 2 else "=")
    if version == 2:
        options = version_2_codecs(data.draw, dtype)
    else:
        options = version_3_codecs(data.draw, values.ndim, shards)
    path = folder / "peer.zarr"
    shutil.rmtree(path, ignore_errors=True)
    options |= {"shape": values.shape, "chunks": chunks, "zarr_format": version}
    peer = zarr.create_array(path, dtype=dtype, fill_value=fill, **options)
    peer[...] = values
    check_read_and_update(data, path, np.array(peer[...], values.dtype), lambda: peer[...])


def sharded(chunks, inner, location="end"):
    index = [{"name": "bytes", "configuration": {"endian": "little"}}, {"name": "crc32c"}]
    options = {"chunk_shape": chunks, "codecs": inner, "index_codecs": index}
    return {"name": "sharding_indexed", "configuration": options | {"index_location": location}}


@fewer
@given(cases(), st.sampled_from([2, 3]), st.data())
def test_reads_and_updates_what_tensorstore_wrote(folder, case, version, data):
    """In version 3 with transposes around shards, and shards within shards."""
    values, fill, chunks, shards = case
    metadata = {"shape": values.shape, "fill_value": fill.item()}
    if np.asarray(fill).dtype.kind == "f" and not np.isfinite(fill):
        metadata["fill_value"] = json.dumps(fill.item())
    if version == 2:
        compressor = data.draw(st.sampled_from(["blosc", "zstd", "zlib", "bz2"]))
        metadata |= {"dtype": values.dtype.newbyteorder(">").str, "chunks": chunks}
        order = data.draw(st.sampled_from("CF" if values.ndim > 1 else "C"))
        metadata |= {"order": order, "compressor": {"id": compressor}}
    else:
        chain = [{"name": "bytes", "configuration": {"endian": "big"}}]
        chain += data.draw(st.lists(st.sampled_from(["zstd", "gzip", "blosc"]), max_size=1))
        order = data.draw(st.permutations(range(values.ndim)))
        for level in [chunks, shards][: data.draw(st.integers(0, 2))]:
            location = data.draw(st.sampled_from(["start", "end"]))
            chain = [sharded([level[axis] for axis in order], chain, location)]
        outer = [side * data.draw(st.integers(1, 2)) for side in shards]
        metadata |= {
            "data_type": values.dtype.name,
            "chunk_grid": {"name": "regular", "configuration": {"chunk_shape": outer}},
            "codecs": [{"name": "transpose", "configuration": {"order": order}}, *chain],
        }
    path = folder / "peer.zarr"
    shutil.rmtree(path, ignore_errors=True)
    peer = with_tensorstore(path, version, metadata=metadata, create=True).result()
    peer.write(values).result()
    check_read_and_update(data, path, np.array(peer), lambda: peer.read().result())


@fewer
@given(cases(), st.sampled_from([2, 3]), st.data())
def test_both_peers_read_what_bale_wrote(folder, case, version, data):
    values, _, chunks, shards = case
    names = ["auto", "none", "zstd", "zlib", "lz4", "lz4hc", "blosclz"]
    storage = {"codec": data.draw(st.sampled_from(names)), "zarr_format": version}
    if storage["codec"] != "none":
        storage["filters"] = data.draw(st.sampled_from([None, "none", "shuffle", "bitshuffle"]))
    storage["chunks"] = data.draw(st.sampled_from([None, chunks]))
    storage["shards"] = data.draw(st.sampled_from([None, shards] if version == 3 else [None]))
    path = folder / "own.zarr"
    bale.save(path, values, overwrite=True, sync=False, **storage)
    assert_bits(bale.open(path), values)
    assert_bits(np.asarray(zarr.open_array(path)[...]), values)
    assert_bits(np.asarray(with_tensorstore(path, version).result().read().result()), values)


@fewer
@given(st.data(), seeds, st.sampled_from([{"zarr_format": 2}, {}, {"shards": (4, 6)}]))
def test_changes_of_shape_agree_with_numpy_and_leave_snapshots_alone(folder, data, rng, storage):
    path = folder / "changed.zarr"
    model = np.full((5, 7), 9, "int16")
    options = {"chunks": (2, 3), "overwrite": True, "sync": False}
    array = bale.full(model.shape, 9, "int16", path=path, **options, **storage)
    history = []
    for _ in range(data.draw(st.integers(1, 6))):
        history.append((array + 0, model.copy()))
        axis = data.draw(st.integers(0, 1))
        at = data.draw(st.integers(0, model.shape[axis]))
        change = data.draw(st.sampled_from(["assign", "insert", "delete", "resize"]))
        count = data.draw(st.integers(0, model.shape[axis] - at if change == "delete" else 6))
        shape = tuple(count if i == axis else length for i, length in enumerate(model.shape))
        if change == "assign":
            key = data.draw(slices(model.shape))
            array[key] = model[key] = rng.integers(8, 11, model[key].shape)
        elif change == "insert":
            rows = rng.integers(8, 11, shape, "int16")
            array.insert(at, rows, axis=axis)
            model = np.insert(model, [at] * count, rows, axis)
        elif change == "delete":
            array.delete(at, count, axis=axis)
            model = np.delete(model, slice(at, at + count), axis)
        else:
            array.resize(shape)
            model = np.pad(model, (0, 6), constant_values=9)[: shape[0], : shape[1]]
        assert_same(array, model)
    for lazy, expected in history:
        assert_same(lazy, expected)
    peer = zarr.open_array(path)
    peer.resize((model.shape[0] + 5, model.shape[1] + 5))
    assert_same(bale.wrap(peer[...]), np.pad(model, (0, 5), constant_values=9))


@pytest.mark.parametrize(
    "codec",
    [
        numcodecs.FixedScaleOffset(1000, 10, "<f4", "<i2"),
        numcodecs.FixedScaleOffset(0.1, 3.3, "<f4", "<f4"),
        numcodecs.Quantize(2, "<f4"),
        numcodecs.BitRound(5),
        numcodecs.AsType("<i2", "<f4"),
    ],
    ids=str,
)
def test_lossy_filters_store_the_bytes_of_numcodecs(tmp_path, rng, codec):
    values = rng.normal(1000, 50, 500).astype("float32")
    options = {"shape": 500, "dtype": "<f4", "zarr_format": 2, "compressors": None}
    peer = zarr.create_array(tmp_path / "peer", filters=codec, **options)
    zarr.create_array(tmp_path / "own", filters=codec, **options)
    peer[...] = bale.open(tmp_path / "own", "r+")[...] = values
    assert (tmp_path / "own/0").read_bytes() == (tmp_path / "peer/0").read_bytes()
    assert_bits(bale.open(tmp_path / "peer"), peer[...])


@pytest.mark.parametrize("storage", [{"zarr_format": 2}, {"shards": (8, 9)}])
def test_assignment_by_indices_masks_and_views(tmp_path, rng, storage):
    values = rng.integers(0, 9, (20, 20))
    array = bale.asarray(values, path=tmp_path / "a.zarr", chunks=(4, 3), sync=False, **storage)
    for target in (array, values):
        target[[1, 19, 7], [0, 19, 7]] = -1
        target[np.asarray(target) > 6] = 0
        target.T[3, ::2] += 5
    np.testing.assert_array_equal(zarr.open_array(tmp_path / "a.zarr")[...], values)


def test_differences_of_floats_are_read_but_not_written(tmp_path, rng):
    options = {"zarr_format": 2, "filters": numcodecs.Delta("<f4")}
    peer = zarr.create_array(tmp_path, data=rng.random(300, "float32"), **options)
    assert_bits(bale.open(tmp_path), peer[...])
    with pytest.raises(OSError, match="only be read.*'delta'"):
        bale.open(tmp_path, "r+")


def test_shard_under_a_compressor(tmp_path):
    values = np.arange(48, dtype="int32").reshape(6, 8)
    options = {"serializer": codecs.ShardingCodec(chunk_shape=(2, 2)), "chunks": (4, 4)}
    peer = zarr.create_array(tmp_path, data=values, compressors=codecs.GzipCodec(), **options)
    bale.open(tmp_path, "r+")[1:3] = values[1:3] = 0
    assert_same(bale.open(tmp_path), values)
    np.testing.assert_array_equal(peer[...], values)


@pytest.mark.parametrize(
    ("dtype", "spelled", "bits"),
    [
        ("float32", "0x7fc00123", 0x7FC00123),
        ("float32", -0.0, 0x80000000),
        ("float32", float("nan"), 0x7FC00000),
        ("float64", "-Infinity", 0xFFF0 << 48),
        ("uint64", 2**64 - 1, 2**64 - 1),
        ("int64", -(2**63) + 1, 2**63 + 1),
    ],
)
def test_fill_values_are_exact_and_survive_a_copy(tmp_path, dtype, spelled, bits):
    bale.zeros(4, dtype, path=tmp_path / "a.zarr")
    edit(tmp_path / "a.zarr/zarr.json", fill_value=spelled)
    bale.save(tmp_path / "b.zarr", bale.open(tmp_path / "a.zarr"))
    for name in ("a.zarr", "b.zarr"):
        values = np.asarray(bale.open(tmp_path / name))
        assert values.view(f"u{values.itemsize}").tolist() == [bits] * 4
        assert os.listdir(tmp_path / name) == ["zarr.json"]


def test_only_chunks_with_the_bits_of_the_fill_value_are_left_out(tmp_path):
    array = bale.asarray([0.0, -0.0, 1.0], path=tmp_path / "a.zarr", chunks=1)
    assert sorted(os.listdir(tmp_path / "a.zarr/c")) == ["1", "2"]
    array[2] = 0
    assert os.listdir(tmp_path / "a.zarr/c") == ["1"]
    assert_bits(array, np.array([0.0, -0.0, 0.0]))


def test_huge_sparse_array_costs_only_what_is_touched(tmp_path):
    options = {"chunks": (64, 64, 64), "shards": (2048, 2048, 2048), "fill_value": 7}
    zarr.create_array(tmp_path, shape=(10**6,) * 3, dtype="uint8", **options)
    assert bale.open(tmp_path)[999_999, 5, 123_456:123_458].tolist() == [7, 7]


def test_metadata_that_an_editor_saved_with_a_byte_order_mark(tmp_path):
    zarr.create_array(tmp_path, data=np.arange(3), zarr_format=2)
    (tmp_path / ".zattrs").write_text('{\r\n"units": "°C"\r\n}\r\n', "utf-8-sig")
    assert bale.open(tmp_path).attrs == dict(zarr.open_array(tmp_path).attrs) == {"units": "°C"}


@pytest.mark.parametrize(("version", "key"), [(2, ".zattrs"), (3, "zarr.json")])
def test_changes_leave_other_attributes_as_they_were(tmp_path, version, key):
    edges = [2**64 - 1, 2**64, -(2**63), -(2**63) - 1, 1e300, 1.25e-300]
    attrs = {"seed": 2**127 + 1, "edges": edges, "text": f'\\"{2**70} ', "zero": -0.0}
    zarr.create_array(tmp_path, data=np.arange(2), zarr_format=version, attributes=attrs)
    array = bale.open(tmp_path, "r+")
    assert array.attrs == attrs | {"seed": 2.0**127, "edges": [*edges[:3], -(2.0**63), *edges[4:]]}
    array.append([2])
    array.attrs.update(step=0.1, zero=0.0)
    expected = json.dumps(attrs | {"step": 0.1, "zero": 0.0})
    assert json.dumps(dict(zarr.open_array(tmp_path).attrs)) == expected
    assert '"step": 0.1\n' in (tmp_path / key).read_text()


def test_removed_link_leaves_the_consolidated_metadata(tmp_path):
    bale.save(tmp_path / "g.zarr", {"a": [1], "b": [2]})
    (tmp_path / "g.zarr/b").rename(tmp_path / "b")
    (tmp_path / "g.zarr/b").symlink_to("../b")
    bale.remove(tmp_path / "g.zarr/b")
    assert list(zarr.open_consolidated(tmp_path / "g.zarr")) == ["a"]


def test_unknown_field_is_refused_unless_it_may_be_ignored(tmp_path):
    bale.save(tmp_path / "a.zarr", [1, 2])
    edit(tmp_path / "a.zarr/zarr.json", later={"must_understand": False})
    bale.open(tmp_path / "a.zarr", "r+").append([3])
    assert "later" in json.loads((tmp_path / "a.zarr/zarr.json").read_text())
    edit(tmp_path / "a.zarr/zarr.json", later={})
    with pytest.raises(OSError, match="extension 'later'"):
        bale.open(tmp_path / "a.zarr")


@pytest.mark.parametrize("storage", [{}, {"codec": "none"}, {"codec": "zlib"}, {"shards": 400}])
def test_damaged_chunk_is_an_error_and_check_finds_it(tmp_path, storage):
    array = bale.arange(800, path=tmp_path / "a.zarr", chunks=200, **storage)
    chunk = tmp_path / "a.zarr/c/1"
    chunk.write_bytes(chunk.read_bytes()[:-3])
    assert array[:200].tolist() == list(range(200))
    with pytest.raises(bale.CorruptError, match="chunk c/1"):
        array.sum().item()
    with pytest.raises(bale.CorruptError) as raised:
        array.check()
    assert [damage.chunk for damage in raised.value.damage] == [1]


def test_lazy_results_keep_their_values_through_any_handle(tmp_path):
    first = bale.arange(6, path=tmp_path / "a.zarr", chunks=2)
    second = bale.open(tmp_path / "a.zarr", "r+")
    lazy = first * 2
    second[...] = second[::-1]
    first[0], first[5] = first[5], first[0]
    assert lazy.tolist() == [0, 2, 4, 6, 8, 10]
    assert second.tolist() == [0, 4, 3, 2, 1, 5]
    assert sorted(os.listdir(tmp_path / "a.zarr")) == ["c", "zarr.json"]


def test_small_reads_follow_changes(tmp_path):
    array = bale.arange(6, path=tmp_path / "a.zarr", codec="none")
    time.sleep(0.06)
    assert (array[1].item(), array[2].item()) == (1, 2)
    for value in range(20):
        zarr.open_array(tmp_path / "a.zarr")[1] = value
        assert array[1].item() == value


@pytest.mark.parametrize("change", ["write", "write and mine", "shrink", "remove", "replace"])
def test_change_from_outside_is_an_error_and_never_a_mix(tmp_path, change):
    path = tmp_path / "a.zarr"
    array = bale.arange(1, 7, path=path, chunks=2)
    bale.ones(6, "int64", path=tmp_path / "other.zarr", chunks=2)
    lazy = array + 0
    next_tick(tmp_path)
    if change.startswith("write"):
        zarr.open_array(path)[4] = 50
    if change == "write and mine":
        array[5] = 60
    if change == "shrink":
        zarr.open_array(path).resize(2)
    if change in ("remove", "replace"):
        os.rename(path, tmp_path / "gone")
    if change == "replace":
        os.rename(tmp_path / "other.zarr", path)
    with pytest.raises(OSError, match="changed while it was in use"):
        lazy.tolist()


def test_transaction_is_invisible_until_it_commits(tmp_path):
    array = bale.arange(4, path=tmp_path / "a.zarr", chunks=2)
    with array.transaction():
        array[0] = 7
        with pytest.raises(KeyError), array.transaction():  # noqa: PT012
            array.append([1, 1, 1])
            array[1] = 8
            raise KeyError
        array.append([9])
        array.attrs["span"] = (1, 2)
        assert zarr.open_array(tmp_path / "a.zarr")[...].tolist() == [0, 1, 2, 3]
    peer = zarr.open_array(tmp_path / "a.zarr")
    assert (peer[...].tolist(), dict(peer.attrs)) == ([7, 1, 2, 3, 9], {"span": [1, 2]})


def add_many(path):
    array = bale.open(path, "r+", sync=False)
    for _ in range(25):
        with array.transaction():
            array[0] += 1
        array.append([1])


@pytest.mark.parametrize("storage", [{"zarr_format": 2}, {"shards": 8}])
def test_processes_lose_no_updates(tmp_path, storage):
    array = bale.zeros(1, "int64", path=tmp_path / "a.zarr", chunks=4, **storage)
    with ProcessPoolExecutor(3, get_context("fork")) as pool:
        list(pool.map(add_many, [tmp_path / "a.zarr"] * 3))
    assert array.tolist() == [75] + [1] * 75


def test_store_may_replace_what_it_reads_but_no_other_folder(tmp_path):
    array = bale.arange(4, path=tmp_path / "a.zarr")
    with pytest.raises(FileExistsError):
        bale.save(tmp_path / "a.zarr", array + 1)
    bale.save(tmp_path / "a.zarr", array + 1, overwrite=True)
    assert (array.tolist(), os.listdir(tmp_path)) == ([1, 2, 3, 4], ["a.zarr"])
    (tmp_path / "notes.zarr").mkdir()
    (tmp_path / "notes.zarr/thesis").write_text("mine")
    (tmp_path / "a.zarr/link").symlink_to(tmp_path / "notes.zarr")
    with pytest.raises(OSError, match="not an array or a Zarr group"):
        bale.save(tmp_path / "notes.zarr", array, overwrite=True)
    bale.remove(tmp_path / "a.zarr")
    assert [path.name for path in tmp_path.rglob("*")] == ["notes.zarr", "thesis"]


@pytest.mark.parametrize("version", [2, 3])
def test_groups_keep_their_consolidated_metadata_true(tmp_path, version):
    path = tmp_path / "g.zarr"
    members = {"u": np.arange(3), "deep": bale.Group({"v": np.ones((2, 2))}, {"level": 2})}
    bale.save(path, bale.Group(members, {"title": "winds", "n": np.int8(3)}), zarr_format=version)
    bale.save(path / "new/w", [1.5])
    bale.save(f"{path}::deep/x", [2.5])
    bale.open(path, "r+", name="u").append([3])
    bale.remove(path / "deep/v")
    peer = zarr.open_consolidated(path)
    assert peer.metadata.zarr_format == version
    assert (dict(peer.attrs), dict(peer["deep"].attrs)) == (
        {"title": "winds", "n": 3, "_nczarr_attr": {"types": {"n": "|i1"}}},
        {"level": 2},
    )
    names = sorted(name for name, _ in peer.members(max_depth=None))
    assert names == ["deep", "deep/x", "new", "new/w", "u"]
    assert peer["u"][...].tolist() == [0, 1, 2, 3]
    group = bale.open_group(path)
    assert group.walk() == ["deep/", "deep/x", "new/", "new/w", "u"]
    assert (list(group), "deep/x" in group, "x" in group) == (["deep", "new", "u"], True, False)
    assert (group["deep"].attrs, group["deep"]["x"].tolist()) == ({"level": 2}, [2.5])
    with pytest.raises(ValueError, match="name one of its arrays.*deep/x, new/w, u"):
        bale.open(path)
    with pytest.raises(KeyError, match="the arrays are deep/x"):
        bale.open(path, name="missing")


def test_no_name_leads_out_of_a_store(tmp_path):
    bale.save(tmp_path / "secret.zarr", [1])
    bale.save(tmp_path / "g.zarr", {"a": [2]})
    with (
        zipfile.ZipFile(tmp_path / "a.npz", "w") as archive,
        archive.open("../up.npy", "w") as file,
    ):
        np.save(file, [3])
    attempts = [
        lambda: bale.open(tmp_path / "g.zarr", name="../secret.zarr"),
        lambda: bale.save(f"{tmp_path}/g.zarr::../up", [1]),
        lambda: bale.save(tmp_path / "h.zarr", {"../up": [1]}),
        lambda: bale.save(tmp_path / "h.zarr", bale.open_group(tmp_path / "a.npz")),
    ]
    for attempt in attempts:
        with pytest.raises(ValueError, match="could lead out of its store"):
            attempt()
    assert sorted(os.listdir(tmp_path)) == ["a.npz", "g.zarr", "secret.zarr"]


@pytest.mark.parametrize(
    ("storage", "message"),
    [
        ({"codec": "snappy"}, "lack the codec 'snappy'"),
        ({"codec": "pack", "zarr_format": 2}, "version 3 has the codec 'pack'"),
        ({"blocks": 2}, "no blocks"),
        ({"chunks": 3, "shards": 4}, "do not divide"),
        ({"shards": 4, "zarr_format": 2}, "version 3"),
        ({"shards": 0}, "positive"),
        ({"zarr_format": 4}, "2 or 3"),
    ],
)
def test_storage_that_zarr_lacks_is_refused(tmp_path, storage, message):
    with pytest.raises(ValueError, match=message):
        bale.save(tmp_path / "a.zarr", np.arange(8), **storage)
    assert not os.listdir(tmp_path)
