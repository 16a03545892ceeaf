"""Arrays that read through another object."""

import gc
import time
import weakref

import bale
import h5py
import numpy as np
import pytest
import zarr
from hypothesis import given, settings
from hypothesis import strategies as st
from support import DTYPES, assert_same, layouts, random_values, seeds, shapes


class Source:
    def __init__(self, values, visit=lambda key: None):
        self.values, self.visit = values, visit
        self.shape, self.dtype = values.shape, values.dtype

    def __getitem__(self, key):
        self.visit(key)
        return self.values[key]


@settings(max_examples=settings().max_examples // 3)
@given(seeds, shapes(), st.sampled_from(DTYPES), st.data())
def test_any_slice_of_a_proxy(rng, shape, dtype, data):
    values = np.array(
        random_values(rng, shape, dtype), np.dtype(dtype).newbyteorder(">"), order="F"
    )
    array = bale.proxy(Source(values), chunks=data.draw(layouts(shape)).get("chunks"))
    key = data.draw(st.tuples(*map(st.slices, shape)))
    assert_same(array[key], values[key])
    assert_same(array.compute(), values)


def test_h5py_zarr_and_bale_itself(tmp_path, rng):
    values = rng.integers(0, 99, (600, 700))
    with h5py.File(tmp_path / "a.h5", "w") as file:
        dataset = file.create_dataset("x", data=values, chunks=(100, 350), compression="lzf")
        peer = zarr.create_array(tmp_path / "a.zarr", data=values, chunks=(300, 300))
        for source in (dataset, peer, bale.asarray(values) + 0):
            assert_same((bale.proxy(source) * 2).sum(axis=0), (values * 2).sum(axis=0))


def test_each_chunk_is_asked_for_once_by_one_thread_at_a_time():
    asked, busy = [], []

    def visit(key):
        busy.append(key)
        time.sleep(0.002)
        asked.append((key[0].start, key[0].stop, len(busy)))
        busy.pop()

    assert bale.proxy(Source(np.ones(10**6), visit), chunks=10**5).sum().item() == 10**6
    assert sorted(asked) == [(at, at + 10**5, 1) for at in range(0, 10**6, 10**5)]


def test_operators_and_slices_that_compute_at_once_let_workers_into_the_source():
    """They would wait for the GIL forever."""
    values = np.arange(10**6) % 7
    array = bale.proxy(values, chunks=10**4, concurrent=True)
    sparse = bale.sparse.asarray(values == 3)
    with bale.config(threads=4):
        assert (sparse * array).sum().item() == values[values == 3].sum()
        assert bale.ragged_array(array, lengths=[1] * 10**6)[5:].size == 10**6 - 5


def test_source_that_needs_the_same_budget_fails_and_does_not_wait():
    inner = bale.proxy(np.ones(10**6), chunks=10**6)
    with bale.config(memory="50MB"), pytest.raises(MemoryError, match="budget"):
        bale.proxy(inner + 1, chunks=10**6).sum().item()


def test_proxy_is_live_and_read_only():
    values = np.zeros(3)
    array = bale.proxy(values)
    lazy = array + 1
    values[0] = 5
    assert (lazy.tolist(), array.kind) == ([6, 1, 1], "proxy")
    with pytest.raises(ValueError, match="read-only"):
        array[0] = 1


@pytest.mark.parametrize("failure", [ZeroDivisionError("mine"), KeyboardInterrupt()])
def test_exception_reaches_the_caller_from_any_thread(tmp_path, failure):
    for bad in range(0, 10**6, 10**5):

        def visit(key, bad=bad):
            if key[0].start <= bad < key[0].stop:
                raise failure

        array = bale.proxy(Source(np.ones(10**6), visit), concurrent=True)
        for use in (
            np.asarray,
            lambda a: a.sum().item(),
            lambda a: bale.save(tmp_path / "a.zarr", a),
        ):
            with pytest.raises(type(failure)) as raised:
                use(array)
            assert raised.value is failure
    assert not list(tmp_path.iterdir())


def test_source_must_give_what_it_promised():
    source = Source(np.ones(4))
    source.shape = (5,)
    with pytest.raises(ValueError, match=r"shape \(4,\) for \(5,\)"):
        bale.proxy(source).tolist()
    source.shape, source.dtype = (4,), np.dtype("int8")
    with pytest.raises(TypeError, match="float64.*int8"):
        bale.proxy(source).tolist()
    with pytest.raises(TypeError, match="mask"):
        bale.proxy(np.ma.masked_equal([1, 2], 2)).tolist()


def test_source_lives_as_long_as_what_reads_it():
    source = Source(np.ones(4))
    alive, lazy = weakref.ref(source), bale.proxy(source) + 1
    del source
    gc.collect()
    assert lazy.tolist() == [2] * 4
    del lazy
    assert alive() is None
