"""Files against the programs that defined their formats."""

import os
import subprocess
import sys

import bale
import blosc2
import numpy as np
import pytest
from hypothesis import given, reject
from hypothesis import strategies as st
from support import (
    DTYPES,
    assert_bits,
    assert_same,
    layouts,
    random_values,
    run,
    seeds,
    shapes,
    shared,
)

CODECS = ["auto", "none", "blosclz", "lz4", "lz4hc", "zlib", "zstd"]


@given(st.data(), shapes(), st.sampled_from(DTYPES), st.sampled_from(CODECS), seeds)
def test_python_blosc2_opens_what_bale_writes(folder, data, shape, dtype, codec, rng):
    values = random_values(rng, shape, dtype)
    if data.draw(st.booleans()):
        values = np.asarray(values * (np.arange(values.size) > values.size / 2).reshape(shape))
    path = folder / "ours.b2nd"
    bale.save(path, values, codec=codec, overwrite=True, **data.draw(layouts(shape)))
    assert_bits(np.asarray(blosc2.open(str(path), mode="r")[...]), values)
    assert_bits(bale.load(path), values)


PIPELINES = [
    {},
    {"clevel": 0},
    {"codec": blosc2.Codec.LZ4, "splitmode": blosc2.SplitMode.NEVER_SPLIT},
    {"codec": blosc2.Codec.BLOSCLZ, "filters": [blosc2.Filter.BITSHUFFLE]},
    {"codec": blosc2.Codec.ZLIB, "filters": []},
    {"codec": blosc2.Codec.LZ4HC, "filters": [blosc2.Filter.DELTA, blosc2.Filter.SHUFFLE]},
    {"filters": [blosc2.Filter.SHUFFLE, blosc2.Filter.BYTEDELTA]},
    {"use_dict": True, "clevel": 5},
    {"codec": blosc2.Codec.BLIZZ},
]


@given(
    st.data(), shapes(), st.sampled_from([*DTYPES, ">f8", ">i2"]), st.sampled_from(PIPELINES), seeds
)
def test_bale_opens_what_python_blosc2_writes(folder, data, shape, dtype, pipeline, rng):
    values = random_values(rng, shape, np.dtype(dtype).name).astype(dtype)
    path, layout = str(folder / "theirs.b2nd"), data.draw(layouts(shape)) if values.size else {}
    theirs = blosc2.asarray(values, urlpath=path, mode="w", cparams=dict(pipeline), **layout)
    try:
        theirs[...]
    except RuntimeError:  # with a dictionary and tiny blocks, it cannot read its own file
        reject()
    ours = bale.open(path)
    assert_same(ours, values)
    assert_same(ours.all(), values.all())


@pytest.mark.parametrize("value", [0, 2.5, np.nan, -0.0])
def test_constants_both_ways(tmp_path, value):
    ours, theirs = str(tmp_path / "ours.b2nd"), str(tmp_path / "theirs.b2nd")
    bale.full((50, 7), value, "float32", path=ours, chunks=(8, 4))
    blosc2.full((50, 7), value, "float32", urlpath=theirs, chunks=(8, 4))
    expected = np.full((50, 7), value, "float32")
    for result in (blosc2.open(ours, mode="r")[...], bale.open(ours), bale.open(theirs)):
        assert_same(result, expected)


def test_special_chunks_of_python_blosc2(tmp_path):
    path = str(tmp_path / "a.b2nd")
    theirs = blosc2.nans((20, 3), urlpath=path, chunks=(4, 3))
    theirs[5:9] = 1
    assert_same(bale.open(path), theirs[...])


def test_sixteen_dimensions_both_ways(tmp_path):
    values = np.arange(2**16, dtype="int32").reshape((2,) * 16)
    bale.save(tmp_path / "ours.b2nd", values)
    assert_same(blosc2.open(str(tmp_path / "ours.b2nd"), mode="r")[...], values)
    blosc2.asarray(values, urlpath=str(tmp_path / "theirs.b2nd"))
    assert_same(bale.open(tmp_path / "theirs.b2nd"), values)


def test_zfp_gives_the_values_of_its_writer(tmp_path):
    values = np.sin(np.arange(64 * 64.0)).reshape(64, 64)
    settings = {
        "codec": blosc2.Codec.ZFP_RATE,
        "codec_meta": 30,
        "filters": [],
        "splitmode": blosc2.SplitMode.NEVER_SPLIT,
    }
    theirs = blosc2.asarray(
        values, urlpath=str(tmp_path / "a.b2nd"), blocks=(16, 16), cparams=settings
    )
    assert_same(bale.open(tmp_path / "a.b2nd"), theirs[...])


def test_python_blosc2_does_not_take_pack_for_an_array(tmp_path):
    bale.arange(10_000, path=tmp_path / "a.b2nd", codec="pack")
    assert not isinstance(blosc2.open(str(tmp_path / "a.b2nd"), mode="r"), blosc2.NDArray)


def test_blosc_variables_do_not_change_what_bale_writes(tmp_path):
    np.save(tmp_path / "a.npy", np.arange(100_000))
    variables = {
        "BLOSC_CLEVEL": "0",
        "BLOSC_COMPRESSOR": "zlib",
        "BLOSC_SHUFFLE": "BITSHUFFLE",
        "BLOSC_TYPESIZE": "3",
        "BLOSC_BLOCKSIZE": "256",
        "BLOSC_TRACE": "1",
    }
    for name, environment in [("plain", {}), ("set", variables)]:
        result = run("convert", tmp_path / "a.npy", tmp_path / f"{name}.b2nd", env=environment)
        assert (result.returncode, result.stderr) == (0, "")
    assert (tmp_path / "plain.b2nd").read_bytes() == (tmp_path / "set.b2nd").read_bytes()


@pytest.mark.parametrize("order", ["bale, blosc2", "blosc2, bale"])
def test_either_import_order(order):
    code = f"import {order}; assert (bale.arange(999, codec='zstd') == blosc2.arange(999)[:]).all()"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@given(st.data(), shapes(), st.sampled_from(DTYPES), seeds)
def test_numpy_opens_what_bale_writes(folder, data, shape, dtype, rng):
    values = random_values(rng, shape, dtype)
    bale.save(folder / "a.npy", bale.asarray(values, **data.draw(layouts(shape))), overwrite=True)
    assert_bits(np.load(folder / "a.npy"), values)


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
def test_every_version_of_npy(tmp_path, version):
    values = np.asfortranarray(np.arange(12, dtype=">u2").reshape(3, 4))
    with open(tmp_path / "a.npy", "wb") as stream:
        np.lib.format.write_array(stream, values, version)
    assert_same(bale.open(tmp_path / "a.npy"), values)


def test_npy_files_of_other_writers():
    paths = [path for path in shared("formats", "npy").glob("*.npy") if "c64" not in path.name]
    assert len(paths) == 7
    for path in paths:
        assert_same(bale.open(path), np.load(path))


@pytest.mark.parametrize(
    ("values", "message"),
    [(np.array([{}]), "pickled"), (np.zeros(1, "i4,O"), "pickled"), (np.zeros(1, "f16"), "f16")],
)
def test_other_types_are_refused_by_name(tmp_path, values, message):
    np.save(tmp_path / "a.npy", values)
    with pytest.raises(TypeError, match=message):
        bale.open(tmp_path / "a.npy")


@pytest.mark.parametrize("name", ["a.bale", "a.b2nd", "a.npy", "A.B2ND"])
def test_a_file_is_replaced_only_on_request(tmp_path, name):
    path = tmp_path / name
    a = bale.arange(5, path=path)
    path.chmod(0o600)
    with pytest.raises(FileExistsError, match="overwrite"):
        bale.save(path, a + 1)
    old = a.snapshot()
    bale.save(path, a * 2, overwrite=True)
    assert (old.tolist(), bale.open(path).tolist()) == ([0, 1, 2, 3, 4], [0, 2, 4, 6, 8])
    assert path.stat().st_mode & 0o777 == 0o600
    assert os.listdir(tmp_path) == [name]


def test_overwriting_goes_through_a_link(tmp_path):
    bale.zeros(2, path=tmp_path / "real.npy")
    (tmp_path / "link.npy").symlink_to("real.npy")
    bale.ones(2, path=tmp_path / "link.npy", overwrite=True)
    assert np.load(tmp_path / "real.npy").tolist() == [1, 1]


@pytest.mark.parametrize(("name", "text"), [("a.csv", "1,2\n"), ("a.tsv", "1\t2\n")])
def test_the_name_of_a_link_picks_the_format(tmp_path, name, text):
    (tmp_path / "real").touch()
    (tmp_path / name).symlink_to("real")
    bale.save(tmp_path / name, [[1, 2]], overwrite=True)
    assert (tmp_path / "real").read_text() == text


@pytest.mark.parametrize(
    ("name", "storage"), [("a.npy", {}), ("a.b2nd", {"contiguous": False}), ("a.zarr", {})]
)
def test_removing_a_link_leaves_what_it_leads_to(tmp_path, name, storage):
    bale.save(tmp_path / name, [1, 2], **storage)
    (tmp_path / "link").symlink_to(name)
    (tmp_path / "here").symlink_to(".")
    bale.remove(f"{tmp_path}/link{'' if name == 'a.npy' else '/'}")
    assert bale.open(tmp_path / name).tolist() == [1, 2]
    with pytest.raises(OSError, match="not an array"):
        bale.remove(tmp_path / "here")
    bale.remove(tmp_path / "here" / name)
    assert os.listdir(tmp_path) == ["here"]


def test_a_change_from_outside_is_an_error(tmp_path):
    np.save(tmp_path / "a.npy", np.zeros(10))
    total = bale.open(tmp_path / "a.npy").sum()
    np.save(tmp_path / "a.npy", np.ones(20))
    with pytest.raises(OSError, match="changed the file"):
        float(total)


@pytest.mark.parametrize("name", ["a.bale", "a.b2nd", "a.npy"])
def test_a_file_cut_anywhere_is_an_error(tmp_path, name):
    bale.arange(100, path=tmp_path / name)
    whole = (tmp_path / name).read_bytes()
    for size in range(len(whole)):
        (tmp_path / name).write_bytes(whole[:size])
        with pytest.raises(OSError, match="cut short|empty|neither"):
            bale.open(tmp_path / name)


def test_bad_paths_name_the_cause(tmp_path):
    with pytest.raises(FileNotFoundError, match="missing.b2nd"):
        bale.open(tmp_path / "missing.b2nd")
    with pytest.raises(FileNotFoundError, match="nowhere"):
        bale.zeros(1, path=tmp_path / "nowhere" / "a.b2nd")
    with pytest.raises(ValueError, match="must end in .bale, .b2nd, .zarr, .npy"):
        bale.zeros(1, path=tmp_path / "a.txt")
    with pytest.raises(ValueError, match="no codec"):
        bale.zeros(1, path=tmp_path / "a.npy", codec="zstd")
