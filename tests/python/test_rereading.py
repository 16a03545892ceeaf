"""Formulas that name an array several times, or cut across its chunks, must not reread it much."""

import re
from pathlib import Path

import bale
import numpy as np
import pytest
import zarr
from hypothesis import given
from hypothesis import strategies as st
from support import assert_same, budgets, holders, seeds, shapes, within

SHAPE = (480, 60, 96)
CHUNKS = {"maps": (60, 60, 96), "cubes": (120, 20, 32), "series": (480, 10, 12)}
PLACES = np.arange(np.prod(SHAPE)).reshape(SHAPE)
FORMULAS = [
    "a * a + np.where(a > 0, a, -a)",
    "a.max(0) - a.min(0)",
    "np.histogram(a, np.arange(-50, 51))[0]",
    "(r := a.reshape(-1, 12, 60, 96)) * r + r",
    "a[:, 2:, 1:-1] + a[:, :-2, 1:-1] + a[:, 1:-1, 2:] + a[:, 1:-1, :-2] - 4 * a[:, 1:-1, 1:-1]",
    "np.diff(a, 3, axis=1)",
    "windows(a, 12, 0).max(-1)",
    "windows(a * 2, (3, 3), (1, 2))[7:400].min((-1, -2))",
    "np.pad(a, 2, 'reflect')",
    "a.reshape(-1, 12, 60, 96)[:, 2:7].max(0)",
    "a.reshape(-1, 3)[:, 1].max()",
    "np.maximum(a.ravel(), 0).cumsum()",
    "np.take(a, np.arange(200_000) * 7919 % a.size)",
    "np.take_along_axis(a, k % 479, 0)",
    "np.take_along_axis(np.take_along_axis(a, k % 59, 1), k % 95, 2)",
]


def bytes_read():
    return int(re.search(r"rchar: (\d+)", Path("/proc/self/io").read_text())[1])


@pytest.fixture(scope="module", params=CHUNKS)
def store(request, tmp_path_factory):
    values = np.random.default_rng(0).integers(-99, 99, SHAPE, "int32")
    path = tmp_path_factory.mktemp("once") / "a.zarr"
    zarr.create_array(path, data=values, chunks=CHUNKS[request.param], compressors=None)
    return values, path


@pytest.mark.parametrize("text", FORMULAS)
def test_a_store_is_not_read_many_times(store, text):
    values, path = store
    expected, array = (
        eval(
            text,
            {
                "np": np,
                "a": values,
                "k": PLACES,
                "windows": np.lib.stride_tricks.sliding_window_view,
            },
        ),
        bale.open(path),
    )
    with bale.config(threads=1, memory="1GB", engine="interpreter"):
        before = bytes_read()
        result = np.asarray(
            eval(
                text,
                {
                    "np": np,
                    "a": array,
                    "k": bale.asarray(PLACES),
                    "windows": bale.sliding_window_view,
                },
            )
        )
        times = (bytes_read() - before) / values.nbytes
    assert_same(result, expected)
    assert 0.3 < times < (1.1 if text in FORMULAS[:3] else 2.5)  # a task may end within a chunk


def test_snapshots_around_a_change_stay_apart(tmp_path):
    array = bale.arange(6, path=tmp_path / "a.zarr", chunks=2)
    rows = array.reshape(2, 3)
    old, old_rows = array + 0, rows + 0
    array[1::2] = -7
    assert (array - old).tolist() == [0, -8, 0, -10, 0, -12]
    assert (old_rows - rows).tolist() == [[0, 8, 0], [10, 0, 12]]


@given(st.data(), shapes().filter(lambda shape: shape and min(shape) > 1), seeds, budgets)
def test_shifted_views_share_a_window(folder, data, shape, rng, memory):
    values = rng.integers(-999, 999, shape)
    array = data.draw(holders(values, folder))
    reach = [int(rng.integers(0, min(length, rng.choice([3, 200])))) for length in shape]
    steps = [int(rng.choice([1, 1, 1, 2, -1])) for _ in shape]
    order = rng.permutation(len(shape)) if rng.random() < 0.3 else range(len(shape))
    expected = result = 0
    for weight in range(1, 6):
        starts = [int(rng.integers(0, far + 1)) for far in reach]
        key = tuple(
            slice(at, at + n - far) for at, n, far in zip(starts, shape, reach, strict=True)
        )
        expected, result = (
            total + weight * x[key][tuple(np.s_[::step] for step in steps)].transpose(*order)
            for total, x in ((expected, values), (result, array))
        )
    with within(memory):
        assert_same(result.compute(), expected)
        assert_same(result[1:].sum(0), expected[1:].sum(0))


@pytest.mark.parametrize("memory", ["20MB", "8MB"])
def test_a_stencil_across_the_chunks_takes_one_copy(rng, memory):
    values = rng.integers(0, 99, (1500, 1400), "int32")
    array = bale.asarray(values, chunks=(1500, 8), codec="lz4")
    result, expected = (x[2:, 1:] - x[:-2, :-1] + x[1:-1, 1:] for x in (array, values))
    with bale.config(memory=memory):
        assert result.explain(chunks=(4, 1399)).passes == 2
        assert_same(result.compute(chunks=(4, 1399)), expected)


@pytest.mark.parametrize("threads", [1, 3])
def test_a_climatology_takes_long_chunks_in_stripes(rng, tmp_path, threads):
    values = rng.integers(0, 99, (3600, 40, 60), "int32")
    zarr.create_array(tmp_path / "a.zarr", data=values, chunks=(132, 40, 60), compressors=None)
    months = bale.open(tmp_path / "a.zarr").reshape(-1, 12, 40, 60).sum(0)
    with bale.config(memory=32_000_000 * threads, threads=threads):
        assert months.explain().passes == 1
        before = bytes_read()
        assert_same(months, values.reshape(-1, 12, 40, 60).sum(0))
    assert bytes_read() - before < 1.5 * values.nbytes
