"""Loops over rows, whose writes wait in an overlay until the loop has left their blocks."""

import contextlib
import pickle

import bale
import numcodecs
import numpy as np
import pytest
import zarr
from support import assert_same

LAYOUT = {"chunks": (20, 6, 9), "blocks": (8, 4, 9)}
PLACES = [{}, {"codec": "zstd"}, {"path": "a.bale"}, {"path": "a.b2nd"}, {"path": "a.zarr"}]


class UndoError(Exception):
    pass


def wander(rng, a, x, steps):
    """Changes both alike, mostly near the last change. Gives earlier states and their values."""
    earlier, i = [], 0
    for _ in range(steps):
        i = (i + rng.choice([1, 1, 1, 0, -1, 2, 13])) % len(x)
        key = [i, (i, 1), (i, 2, 3), slice(i, i + 2), (i, slice(None, None, -1))][rng.integers(5)]
        step = rng.integers(20)
        if step == 0:
            earlier.append((a[::-1, 1::2] + 0, x[::-1, 1::2].copy()))
        elif step == 1:
            with contextlib.suppress(UndoError), a.transaction():
                for j in range(i, min(i + 11, len(x))):
                    a[j] = -1
                raise UndoError
        elif step == 2:
            a[[i, 0], 1] = x[[i, 0], 1] = 5
        elif step == 3:
            a[i, ::2] = x[i, ::2] = 7
        elif step < 8:
            a[i], x[i] = a[i - 1] + a[i], x[i - 1] + x[i]
        else:
            a[key] += step
            x[key] += step
        assert_same(np.asarray(a[max(i - 3, 0) : i + 3 : 2]), x[max(i - 3, 0) : i + 3 : 2])
    return earlier


@pytest.mark.parametrize("place", PLACES, ids=str)
def test_any_walk_gives_numpys_values(place, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    x = rng.integers(0, 99, (45, 7, 9))
    a = bale.asarray(x, **place, **({"chunks": (8, 4, 9)} if "zarr" in str(place) else LAYOUT))
    with a.transaction():
        earlier = wander(rng, a, x, 100 if "zarr" in str(place) else 300)
    for lazy, expected in earlier:
        assert_same(np.asarray(lazy), expected)
    assert_same(np.asarray(bale.open(place["path"]) if "path" in place else a), x)


@pytest.mark.parametrize(
    "use",
    [
        lambda a: a.max(),
        lambda a: a.copy(),
        lambda a: pickle.loads(pickle.dumps(a)),
        lambda a: bale.from_bytes(bale.to_bytes(a)),
        lambda a: bale.from_chunks(a, range(3), a.shape),
        lambda a: (a.append(a[:2]), a)[1][:-2],
        lambda a: (a.compact(), a.check(), a)[2],
    ],
)
def test_an_array_is_whole_in_the_middle_of_a_block(use):
    a = bale.zeros((30, 4), chunks=(10, 4), codec="zstd")
    x = np.zeros(a.shape)
    for i in range(14):
        a[i] = x[i] = i + 1
    result = use(a)
    assert_same(np.asarray(result), x if result.ndim else x.max())
    assert (a.kind, a.codec, a.chunks) == ("compressed", "zstd", (10, 4))


def test_a_whole_loop_leaves_all_compressed():
    a = bale.zeros((600, 100), chunks=(200, 100))
    for i, row in enumerate(a):
        row += i
    assert a.cbytes < a.nbytes / 10


def test_a_row_reads_back_as_it_will_be_stored():
    x = np.random.default_rng(0).random((40, 50))
    a = bale.zeros(x.shape, tolerance=0.01)
    for i in range(30):
        a[i] = x[i]
    waiting = np.asarray(a)
    a.compact()
    assert_same(np.asarray(a), waiting)
    assert 0 < abs(waiting - x)[:30].max() <= 0.01


def test_so_it_does_through_a_filter_of_zarr(tmp_path):
    rounding = [numcodecs.Quantize(1, "f8")]
    zarr.create_array(tmp_path, shape=(9, 5), dtype="f8", filters=rounding, zarr_format=2)
    a = bale.open(tmp_path, "r+")
    with a.transaction():
        for i in range(4):
            a[i] = np.pi
        waiting = np.asarray(a)
    assert_same(waiting, zarr.open_array(tmp_path)[...])


def test_rows_wait_within_the_budget(tmp_path):
    a = bale.zeros((200, 20_000), chunks=(200, 500), blocks=(200, 100), path=tmp_path / "a.bale")
    with bale.config(memory="32MB"), a.transaction():
        before = bale.memory_usage().now
        for i in range(200):
            a[i] = i
            assert bale.memory_usage().now - before < 16e6
    assert_same(np.asarray(a[:, -1]), np.arange(200.0))
