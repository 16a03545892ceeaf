"""A .npy file that is open for writing."""

import pickle
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import bale
import numpy as np
import pytest
from support import assert_same, next_tick, within


@pytest.fixture
def path(tmp_path):
    np.save(tmp_path / "a.npy", np.arange(6.0))
    return tmp_path / "a.npy"


@pytest.mark.parametrize(("dtype", "order"), [("<f8", "C"), (">i4", "C"), ("<i2", "F")])
@pytest.mark.parametrize("shape", [(70_001,), (7, 9000), (301, 11, 13)])
def test_changes_reach_the_file_and_spare_earlier_results(tmp_path, rng, shape, dtype, order):
    path, x = tmp_path / "a.npy", rng.integers(0, 99, shape).astype(dtype, order)
    np.save(path, x)
    a, held = bale.open(path, "r+", sync=False), []
    for step in range(24):
        start = int(rng.integers(1, len(x)))
        rows = rng.integers(0, len(x), 3)
        for y in a, x:
            if step % 4 == 0:
                y[start:] = y[:-start]
            elif step % 4 == 1:
                y[rows] = step
            elif step % 4 == 2:
                y[..., ::3] += 1
            else:
                y[:start] = 0
        if rng.random() < 0.5:
            held.append((a + 1, x + 1))
        if held and rng.random() < 0.3:
            assert_same(*held.pop(rng.integers(len(held))))
    assert_same(a, x)
    np.testing.assert_array_equal(np.load(path), x, strict=True)
    a.close()
    for ours, theirs in held:
        assert_same(ours, theirs)
    assert [x.name for x in tmp_path.iterdir()] == ["a.npy"]


@pytest.mark.parametrize("x", [np.array(1.5), np.zeros((0, 3)), np.array(["ab", "c"])])
def test_any_array_can_be_filled(tmp_path, x):
    np.save(tmp_path / "a.npy", x)
    bale.open(tmp_path / "a.npy", "r+")[...] = x.dtype.type(7)
    assert_same(np.load(tmp_path / "a.npy"), np.full_like(x, 7))


def test_a_change_stays_within_the_budget(tmp_path):
    np.save(tmp_path / "a.npy", np.ones(2_000_000))
    a = bale.open(tmp_path / "a.npy", "r+", sync=False)
    with within("4MB"):
        a *= 3
    assert np.load(tmp_path / "a.npy").min() == 3


def test_nothing_is_written_before_the_commit(path):
    a = bale.open(path, "r+")
    with pytest.raises(IndexError), a.transaction():  # noqa: PT012
        a[0] = 7
        inside = a * 1
        assert (a[0], np.load(path)[0]) == (7, 0)
        a[9] = 7
    with a.transaction():
        a[1] = 8
        a[2] = a[1] + 1
    assert (np.load(path).tolist(), inside.tolist()) == ([0, 8, 9, 3, 4, 5], [7, 1, 2, 3, 4, 5])


def test_it_follows_other_writers_while_the_header_stays(path):
    a, b = bale.open(path, "r+"), bale.open(path, "r+")
    before = a + 1
    next_tick(path.parent)
    b[0] = 7
    a[1] = 8
    assert b.tolist() == [7, 8, 2, 3, 4, 5]
    with pytest.raises(OSError, match="changed"):
        before.tolist()
    np.save(path, np.zeros(50, "int8"))
    with pytest.raises(OSError, match="changed"):
        a[0] = 1
    assert not np.load(path).any()


def test_what_the_file_cannot_hold_is_refused(path):
    a = bale.open(path, "r+")
    with pytest.raises(Exception, match="keeps its shape"):
        a.append([1])
    with pytest.raises(Exception, match="has no attributes"):
        a.attrs["units"] = "m"
    bale.save(path, np.zeros(6), overwrite=True)
    with pytest.raises(OSError, match="changed"):
        a[0] = 1


def test_a_result_travels_with_the_commit_that_it_saw(path):
    a = bale.open(path, "r+")
    pickle.loads(pickle.dumps(a))[0] = 7
    sent = bale._core.serialize((a * 2)._handle, False, True)  # as for Dask's workers
    assert bale.Array(bale._core.deserialize(sent))[0] == 14
    next_tick(path.parent)
    a[0] = 1
    with pytest.raises(OSError, match="has changed"):
        bale._core.deserialize(sent)


def test_threads_take_turns_and_see_whole_commits(tmp_path):
    np.save(tmp_path / "a.npy", np.zeros(40_000))
    a = bale.open(tmp_path / "a.npy", "r+", sync=False)

    def step(_):
        np.add(a, 1, out=a)
        return float(np.ptp(a))

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(step, range(100))) == {0}
    assert set(np.load(tmp_path / "a.npy")) == {100}


@pytest.mark.parametrize(("dtype", "order"), [("<f8", "C"), (">i4", "C"), ("<i2", "F")])
@pytest.mark.parametrize("shape", [(40, 1500), (2100, 30), (30, 4, 600)])
def test_small_boxes_spare_earlier_results(tmp_path, rng, shape, dtype, order):
    path, x = tmp_path / "a.npy", rng.integers(0, 99, shape).astype(dtype, order)
    np.save(path, x)
    a, held = bale.open(path, "r+", sync=False), []
    for _ in range(80):
        starts, counts = rng.integers(0, 4, x.ndim), rng.choice([1, 2, 9999], x.ndim)
        key = tuple(map(slice, starts, starts + counts))
        a[key] += 1
        x[key] += 1
        if rng.random() < 0.4:
            held.append((a + 1, x + 1))
        if held and rng.random() < 0.3:
            ours, theirs = held.pop(rng.integers(len(held)))
            assert_same(ours[..., 2], theirs[..., 2])
            assert_same(ours, theirs)
    np.testing.assert_array_equal(np.load(path), x, strict=True)
    for ours, theirs in held:
        assert_same(ours, theirs)


def test_a_result_outlives_any_number_of_small_changes(path):
    a, held = bale.open(path, "r+", sync=False), {}
    for step in range(2200):
        a[1] = step
        if step % 500 == 0:
            held[step] = a + 0
    assert all(x.tolist() == [0, step, 2, 3, 4, 5] for step, x in held.items())


@pytest.mark.parametrize("axis", [0, 1])
def test_a_row_or_a_column_costs_what_it_changes(tmp_path, axis):
    def transferred():
        return sum(map(int, Path("/proc/self/io").read_text().split()[1:4:2]))

    x = np.ones((300, 1000))
    np.save(tmp_path / "a.npy", x)
    a = bale.open(tmp_path / "a.npy", "r+", sync=False)
    before = transferred()
    for y in np.moveaxis(a, axis, 0), np.moveaxis(x, axis, 0):
        for i in range(1, 21):
            y[i] += 0.5 * y[i - 1]
    assert transferred() - before < 20 * 8 * y[0].nbytes
    assert_same(np.load(tmp_path / "a.npy"), x)


def test_a_write_to_a_file_that_is_only_read_names_the_ways_out(path):
    u = bale.open(path)
    with pytest.raises(ValueError, match=r"read-only.*bale\.load.*copy\(\).*'r\+'"):
        u[u > 1] = np.nan
