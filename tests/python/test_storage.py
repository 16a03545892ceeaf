"""Codecs, attributes, frames, chunks and damage, as Python sees them."""

import copy
import math
import os
import pickle
import threading
import warnings

import bale
import blosc2
import msgpack
import numpy as np
import pytest
from support import assert_bits, assert_same, field, run

WAVE = np.sin(np.arange(60_000) / 300).reshape(200, 300).astype("float32")


@pytest.fixture
def path(tmp_path):
    return str(tmp_path / "a.b2nd")


@pytest.mark.parametrize("codec", ["blosclz", "lz4", "lz4hc", "zlib", "zstd"])
@pytest.mark.parametrize("split", ["always", "never"])
@pytest.mark.parametrize(
    "filters", [[], ["shuffle"], ["bitshuffle"], ["delta", "shuffle"], ["shuffle", "bytedelta"]]
)
def test_python_blosc2_reads_each_setting(path, codec, split, filters):
    dictionary = codec in ("lz4", "zstd") and split == "never" and "delta" not in filters
    settings = {"codec": codec, "level": 4, "filters": filters, "split": split}
    settings["dictionary"] = dictionary
    bale.save(path, WAVE, blocks=(10, 300), **settings)
    assert_bits(blosc2.open(path)[...], WAVE)
    assert_bits(bale.open(path), WAVE)
    for array in (bale.open(path), bale.open(path).copy()):
        assert {name: array.info[name] for name in settings} == settings


@pytest.mark.parametrize("codec", ["blosclz", "lz4", "lz4hc", "zlib", "zstd"])
def test_forward_compat_splits_where_python_blosc2_does(path, codec):
    def splits(array):
        return not array.schunk.get_chunk(0)[2] & 0x10

    for level, shuffle, items, dtype in [
        (5, "shuffle", 32, "f4"),
        (6, "shuffle", 32, "f4"),
        (5, "shuffle", 31, "f4"),
        (5, "bitshuffle", 64, "f4"),
        (5, "shuffle", 64, "c16"),
        (5, "shuffle", 64, "S17"),
    ]:
        values = np.arange(items * 8).astype(dtype)
        layout = {"chunks": values.shape, "blocks": (items,)}
        settings = {"codec": codec, "level": level, "filters": [shuffle], **layout}
        bale.save(path, values, split="forward_compat", overwrite=True, **settings)
        cparams = {
            "codec": blosc2.Codec[codec.upper()],
            "clevel": level,
            "filters": [blosc2.Filter[shuffle.upper()]],
            "filters_meta": [0],
            "splitmode": blosc2.SplitMode.FORWARD_COMPAT_SPLIT,
        }
        theirs = blosc2.asarray(values, cparams=cparams, **layout)
        assert bale.open(path).info["split"] == ("always" if splits(theirs) else "never")
        assert_bits(blosc2.open(path)[...], values)


def test_the_program_takes_the_forward_compatible_split_mode(path, tmp_path):
    bale.save(tmp_path / "a.npy", WAVE)
    run("convert", tmp_path / "a.npy", path, "--codec", "zlib", "--split", "forward_compat")
    assert bale.open(path).info["split"] == "never"
    assert_bits(blosc2.open(path)[...], WAVE)


@pytest.mark.parametrize("setting", [{"tolerance": 0.01}, {"precision": 14}, {"rate": 8}])
def test_zfp_is_close_and_python_blosc2_agrees(path, setting):
    a = bale.asarray(WAVE, codec="zfp", path=path, **setting)
    assert 0 < np.abs(np.asarray(a) - WAVE).max() <= 0.01
    assert_bits(blosc2.open(path)[...], np.asarray(a))
    for result in (a.copy(), a.compute(), bale.concatenate([a, a])[:200].compute()):
        assert result.codec != "zfp"
        assert_bits(result, np.asarray(a))


def test_keep_bits_clears_the_rest_of_the_mantissa():
    a = bale.asarray(WAVE, keep_bits=7)
    assert_bits(a, (WAVE.view("uint32") & 0xFFFF0000).view("float32"))
    assert (a + 1).compute().info["keep_bits"] is None


@pytest.mark.parametrize("name", ["navy_winds_f32", "landsat8_u16", "radolan_precip_f32"])
def test_each_favor_is_lossless_and_opens_in_python_blosc2(path, name):
    values, sizes = field(name), []
    for favor in ("size", "balance", "speed"):
        bale.save(path, values, favor=favor, overwrite=True)
        assert_bits(blosc2.open(path)[...], values)
        sizes.append(os.path.getsize(path))
    assert sizes == sorted(sizes)


def test_attributes_pass_both_ways(path):
    values = {"t": (1, [2.5, None], {"k": b"\0"}), "big": os.urandom(3_000_000), "é": "ü"}
    a = bale.zeros(3, path=path)
    a.attrs.update(values)
    peer = blosc2.open(path, mode="a")
    assert {name: peer.vlmeta[name] for name in values} == values
    peer.vlmeta["theirs"] = (1, "x")
    assert a.attrs == {**values, "theirs": (1, "x")}
    assert a.copy().attrs == a.attrs
    with pytest.raises(KeyError):
        del a.attrs["absent"]
    with pytest.raises(TypeError, match="set"):
        a.attrs["bad"] = {1}


def test_attributes_take_every_form_of_messagepack():
    a = bale.zeros(1)
    values = [None, True, 0.5, *(sign * 2**bits for sign in (1, -1) for bits in (4, 7, 15, 31, 63))]
    for size in (0, 1, 2, 3, 4, 8, 16, 40, 300, 70_000):
        values += ["s" * size, bytes(size), [1] * size, dict.fromkeys(range(size))]
        values.append(msgpack.ExtType(5, bytes(size)))
    a.attrs["all"] = values
    assert a.attrs["all"] == values


def test_attributes_of_any_number_and_name(path):
    values = {f"{'long' * (i % 20)}{i}": i for i in range(9000)}
    a = bale.ones(3, path=path)
    with a.transaction():
        a.attrs.update(values)
    assert bale.open(path).attrs == values
    assert blosc2.open(path)[...].tolist() == [1, 1, 1]


@pytest.mark.parametrize("copied", [True, False])
def test_frames_pass_both_ways(copied):
    values = np.array([0, 0, 0, 4, 5, 6])
    frame = bale.to_bytes(values, chunks=3)
    assert_same(bale.from_bytes(frame, copy=copied), values)
    assert_same(blosc2.ndarray_from_cframe(frame)[...], values)
    assert_same(bale.from_bytes(blosc2.asarray(values).to_cframe(), copy=copied), values)


def test_assignment_converts_and_append_keeps_the_dtype():
    a = bale.zeros((0, 5), "float32")
    a.append(np.arange(5))
    assert_same(a, np.arange(5, dtype="float32")[None])
    a[0, :2] = np.array([7, 2**40])
    assert a.tolist() == [[7, 2**40, 2, 3, 4]]


def test_in_place_operators_follow_numpy():
    a = alias = bale.arange(4, dtype="int8")
    a *= 2
    assert alias.tolist() == [0, 2, 4, 6]
    with pytest.raises(TypeError):
        a /= 2
    with pytest.raises(OverflowError):
        a[0] = 300
    first = a[1]
    first += 1
    assert (int(first), a.tolist()) == (3, [0, 2, 4, 6])


@pytest.mark.parametrize(
    "clone", [copy.copy, copy.deepcopy, lambda a: pickle.loads(pickle.dumps(a))]
)
def test_a_clone_changes_on_its_own(clone):
    a = bale.arange(3)
    a.attrs["units"] = "K"
    b = clone(a)
    b[0] = 9
    assert (a.tolist(), b.tolist(), b.attrs) == ([0, 1, 2], [9, 1, 2], {"units": "K"})


@pytest.mark.parametrize(
    ("codec", "asked", "expected"),
    [
        ("zlib", {}, "zlib"),
        ("zlib", {"level": 9}, "zlib"),
        ("zlib", {"favor": "speed"}, "pack"),
        ("pack", {"filters": "bitshuffle"}, "lz4"),
    ],
)
def test_copies_and_chunks_keep_the_codec_while_it_suits(codec, asked, expected):
    a = bale.asarray(WAVE, codec=codec, chunks=WAVE.shape)
    for result in (a.copy(**asked), bale.from_chunks(a, [0], a.shape, **asked)):
        assert result.codec == expected
        assert_bits(result, WAVE)


@pytest.mark.parametrize(
    "make", [bale.wrap, bale.sparse.asarray, bale.ragged.asarray, lambda x: bale.quantize(x).copy()]
)
def test_only_dense_compressed_arrays_are_split_into_chunks(make):
    with pytest.raises(ValueError, match="dense, compressed"):
        bale.split_chunks(make(np.eye(3)))


def test_chunks_move_without_being_recompressed(path):
    theirs = blosc2.asarray(WAVE, chunks=(50, 300), blocks=(10, 300), cparams={"clevel": 9})
    a = bale.from_bytes(theirs.to_cframe())
    parts = list(bale.split_chunks(a))
    assert_same(bale.from_chunks(a, [3, 0], (100, 300)), np.vstack([WAVE[150:], WAVE[:50]]))
    bale.concatenate(parts, path=path)
    joined = blosc2.open(path)
    assert_bits(joined[...], WAVE)
    original = theirs.schunk.get_chunk(2)
    assert original[-500:] in joined.schunk.get_chunk(2)


def test_iter_blocks_covers_the_array_once():
    seen = np.zeros(WAVE.shape, int)
    for where, block in list(bale.asarray(WAVE).iter_blocks((64, 128))):
        assert_same(block, WAVE[where])
        seen[where] += 1
    assert (seen == 1).all()


def test_check_lists_the_damage(path):
    bale.save(path, np.arange(3000, dtype="int32"), codec="none", chunks=1000, blocks=500)
    assert run("check", path).returncode == 0
    with open(path, "r+b") as file:
        file.seek(7200)
        file.write(b"oops")
    a = bale.open(path)
    with pytest.raises(bale.CorruptError) as caught:
        a.check()
    assert [(part.chunk, part.where) for part in caught.value.damage] == [(1, (slice(1500, 2000),))]
    assert a[2000:].tolist() == list(range(2000, 3000))
    report = run("check", path)
    assert report.returncode == 1
    assert "chunk 1" in report.stdout
    assert "1500:2000" in report.stdout


def test_check_says_when_chunks_have_no_checksums(path):
    blosc2.asarray(WAVE, urlpath=path, chunks=(100, 300))
    a = bale.open(path, "r+")
    a[0, 0] = 0
    assert "not all of the file has checksums" in run("check", path).stdout
    a[-1, -1] = 0
    assert run("check", path).stdout == "ok\n"


@pytest.mark.parametrize("contiguous", [True, False])
@pytest.mark.parametrize("length", [2, 9, 10])
@pytest.mark.parametrize("threads", [1, 2])
def test_a_resize_by_python_blosc2_is_no_damage(path, contiguous, length, threads):
    a = bale.arange(1, 10, path=path, chunks=13, contiguous=contiguous)
    usual = blosc2.set_nthreads(threads)
    blosc2.open(path, mode="a").resize([length])
    blosc2.set_nthreads(usual)
    bale.open(path).check()
    a.resize(11)
    assert a.tolist() == [i if i <= min(length, 9) else 0 for i in range(1, 12)]


def test_a_copy_to_a_file_opens_in_python_blosc2(path):
    bale.asarray(WAVE).copy(path=path)
    assert_bits(blosc2.open(path)[...], WAVE)


def test_compact_from_the_command_line(path):
    a = bale.asarray(WAVE, path=path)
    tight = os.path.getsize(path)
    a[0, 0] = 0
    assert os.path.getsize(path) > tight
    assert run("compact", path).returncode == 0
    assert os.path.getsize(path) == tight
    assert_same(a, WAVE)


def test_threads_lose_no_update_inside_one_chunk(path):
    bale.zeros(4, "int64", path=path)

    def count(index):
        a = bale.open(path, "r+", sync=False)
        for _ in range(100):
            a += np.arange(4) == index

    threads = [threading.Thread(target=count, args=(i,)) for i in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert bale.open(path).tolist() == [100] * 4


def test_a_child_can_work_while_the_parents_threads_were_busy(path):
    a, stop = bale.arange(2_000_000, path=path), threading.Event()
    total = math.comb(2_000_000, 2)

    def work():
        while not stop.is_set():
            int(a.sum()), int(a[77])

    busy = threading.Thread(target=work)
    busy.start()
    statuses = []
    for _ in range(30):
        with warnings.catch_warnings(action="ignore"):
            child = os.fork()
        if child == 0:
            try:
                a[0] = 0
                os._exit(int(a.sum()) != total)
            finally:
                os._exit(2)
        statuses.append(os.waitpid(child, 0)[1])
    stop.set()
    busy.join()
    assert statuses == [0] * 30


@pytest.mark.parametrize("dtype", ["int8", "int16", "int32", "int64"])
def test_pack_keeps_a_zero_that_is_off_the_lattice_of_its_neighbours(dtype, rng):
    values = (rng.integers(0, 10, 2048) * 12 + 3).astype(dtype)
    values[1500] = 0
    assert_bits(bale.asarray(values, codec="pack"), values)
