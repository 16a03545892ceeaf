"""Chunks and blocks of 8 MB are read and written under a budget of 32 MB."""

import bale
import blosc2
import numpy as np
import pytest
import zarr

SHAPE, CHUNKS = (1100, 1003), (1000, 1000)  # so three of the four chunks have padding
BLOCKS = {"chunks": CHUNKS, "blocks": CHUNKS}
FORMS = {
    "bale": ("bale", BLOCKS),
    "tuned": ("b2nd", BLOCKS),
    "plain": ("b2nd", BLOCKS | {"codec": "none"}),
    "two filters": ("b2nd", BLOCKS | {"codec": "zstd", "filters": ["shuffle", "bytedelta"]}),
    "zarr": ("zarr", {"chunks": CHUNKS}),
    "zarr with zstd": ("zarr", {"chunks": CHUNKS, "codec": "zstd"}),
    "shards": ("zarr", {"chunks": (250, 250), "shards": CHUNKS}),
}


@pytest.fixture(scope="module")
def values():
    return np.random.default_rng(0).integers(0, 1000, SHAPE).astype("float64")


def within_its_plan(lazy, **storage):
    plan = lazy.explain(**storage)
    before = bale.memory_usage(restart=True).now
    result = lazy.compute(**storage)
    assert bale.memory_usage().peak - before <= plan.peak_memory
    return result


@pytest.mark.parametrize("form", FORMS)
def test_they_are_written_read_and_rewritten(form, values, tmp_path):
    suffix, storage = FORMS[form]
    first, second = (tmp_path / f"{name}.{suffix}" for name in "ab")
    with bale.config(memory=32_000_000):
        a = within_its_plan(bale.wrap(values), path=first, sync=False, **storage)
        assert float(a.sum()) == values.sum()
        within_its_plan(a + a[::-1], path=second, sync=False, **storage)
    peer = {"zarr": zarr, "b2nd": blosc2, "bale": bale}[suffix].open(str(second), mode="r")
    np.testing.assert_array_equal(peer[...], values + values[::-1])


@pytest.mark.parametrize("dtype", ["uint8", "float32"])
def test_a_block_of_pack_is_written_to_a_file(dtype, tmp_path):
    block = (1000, 8000 // np.dtype(dtype).itemsize)
    x = np.random.default_rng(2).integers(0, 100, (1100, block[1] + 3), "uint8").astype(dtype)
    storage = {"chunks": block, "blocks": block, "sync": False}
    with bale.config(memory=32_000_000):
        a = within_its_plan(bale.wrap(x), path=tmp_path / "a.bale", **storage)
        b = within_its_plan(a + a[::-1], path=tmp_path / "b.bale", **storage)
    np.testing.assert_array_equal(b, x + x[::-1])


def test_a_constant_takes_no_room_for_its_chunks(tmp_path):
    before = bale.memory_usage(restart=True).now
    layout = {"chunks": CHUNKS, "blocks": (100, 100)}
    a = bale.full((20_000, 20_000), 2.5, path=tmp_path / "a.bale", sync=False, **layout)
    assert bale.memory_usage().peak - before < 1_000_000
    assert a.sum() == 10**9


@pytest.mark.parametrize("codec", ["pack", "lz4"])
def test_they_are_made_in_memory(codec, values):
    with bale.config(memory=32_000_000):
        a = bale.asarray(values.T, codec=codec, **BLOCKS)
        b = (a * 2).compute(codec=codec, **BLOCKS)
    np.testing.assert_array_equal(b, values.T * 2)


@pytest.mark.parametrize("noise", [False, True])
@pytest.mark.parametrize(
    "filters",
    [["SHUFFLE", "BYTEDELTA"], ["BYTEDELTA", "BITSHUFFLE"], ["SHUFFLE", "BITSHUFFLE", "BYTEDELTA"]],
)
def test_a_large_block_of_python_blosc2_has_its_filters_undone(filters, noise, tmp_path):
    x = np.random.default_rng(1).integers(0, 2**32 if noise else 50, 300_007, "uint32")
    settings = {"filters": [blosc2.Filter[f] for f in filters], "filters_meta": [0] * len(filters)}
    path = str(tmp_path / "a.b2nd")
    blosc2.asarray(x, chunks=x.shape, blocks=x.shape, cparams=settings, urlpath=path)
    np.testing.assert_array_equal(bale.open(path), x)


def test_the_plan_counts_the_block_that_one_element_is_read_from(values, tmp_path):
    a = bale.asarray(values, path=tmp_path / "a.b2nd", sync=False, **BLOCKS)
    with bale.config(memory=32_000_000):
        assert within_its_plan(a[3:4, 5] + 1).tolist() == [values[3, 5] + 1]
