"""A transaction takes room by what it changes, however often it does."""

import contextlib
import os
from pathlib import Path

import bale
import numpy as np
import pytest
from numpy.testing import assert_array_equal

PLACES = {
    "bale": {"path": "a.bale"},
    "file": {"path": "a.b2nd"},
    "folder": {"path": "a.b2nd", "contiguous": False},
    "zarr": {"path": "a.zarr"},
}


@pytest.fixture(params=PLACES)
def place(request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return PLACES[request.param] | {"sync": False}


def room():
    """The bytes of all files in the working folder, also of open ones that have no name."""
    found = {}
    for path in (*Path().rglob("*"), *Path("/proc/self/fd").iterdir()):
        with contextlib.suppress(FileNotFoundError):
            if path.is_file() and str(path.resolve()).startswith(os.getcwd()):
                found[path.stat().st_ino] = path.stat().st_size
    return sum(found.values())


def test_a_chunk_that_is_written_again_gives_back_its_room(place, rng):
    x = rng.random((400, 100))
    a = bale.asarray(x, chunks=(20, 100), **place)
    before = room()
    with a.transaction():
        for i in range(100):
            previous = a[0, 0]  # a lazy result of the step before is alive at each
            a[i % 20, i] = x[i % 20, i] = i
        assert room() - before < 8 * x[:20].nbytes
    assert previous == 0
    assert_array_equal(bale.open(place["path"]), x)


def test_chunks_that_grow_take_little_more_than_their_last_size(place, rng):
    x = rng.random((150, 200))
    a = bale.zeros((0, 200), chunks=(75, 200), **place)
    with a.transaction():
        for row in x:
            a.append(row)
        assert room() < 4 * x.nbytes
    assert_array_equal(bale.open(place["path"]), x)


@pytest.mark.parametrize("make", [bale.ragged.asarray, bale.sparse.asarray])
def test_the_parts_of_one_file_share_its_room(make, rng, tmp_path):
    x = rng.random((100, 100)) + 1
    a = make(x, path=tmp_path / "a.b2nd", sync=False)
    before = (tmp_path / "a.b2nd").stat().st_size
    with a.transaction():
        for i in range(30):
            for array in a, x:
                array[i, i] = 3
                array *= 2
        assert (tmp_path / "a.b2nd").stat().st_size < 6 * before
    assert bale.open(tmp_path / "a.b2nd").tolist() == x.tolist()


def test_lazy_results_keep_their_values_through_steps_and_rollbacks(place, rng):
    x = rng.integers(0, 1000, (12, 40))
    a, held = bale.asarray(x, chunks=(3, 20), **place), []

    def change(x, depth):
        for _ in range(8):
            choice, row = rng.integers(6), rng.integers(len(x))
            if choice == 0 and depth < 3:
                with contextlib.suppress(KeyError), a.transaction():
                    inner = change(x.copy(), depth + 1)
                    if rng.integers(2):
                        raise KeyError
                    x = inner
            elif choice == 1:
                a.insert(row, x[:3])
                x = np.insert(x, row, x[:3], 0)
            elif choice == 2:
                held.insert(rng.integers(len(held) + 1), (a + 0, x.copy()))
                del held[4:]
            else:
                a[row : row + 4] = x[row : row + 4] = rng.integers(0, 7 ** rng.integers(9), 40)
            for lazy, values in (a, x), *held:
                assert_array_equal(lazy, values)
        return x

    for _ in range(4):
        with a.transaction():
            x = change(x, 1)
    assert_array_equal(bale.open(place["path"]), x)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_keeps_what_its_parent_has_dropped(place, rng):
    x = rng.random(1000)
    a = bale.zeros(1000, **place)
    signal, go = os.pipe()
    with a.transaction():
        a[...] = x
        lazy = a + 0
        if not (child := os.fork()):
            status = 1
            try:
                os.read(signal, 1)
                status = int(not np.array_equal(np.asarray(lazy), x))
            finally:
                os._exit(status)
        del lazy
        for _ in range(8):
            a[...] = rng.random(1000)
        os.write(go, b"x")
        assert os.waitpid(child, 0)[1] == 0
    os.close(signal)
    os.close(go)
