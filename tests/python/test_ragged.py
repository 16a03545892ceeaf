"""Ragged arrays, beside lists of NumPy's rows and PyArrow's list arrays."""

import contextlib
import itertools
import pickle

import bale
import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import DTYPES, assert_close, assert_same, outcome, random_values, seeds

ROWS = [[1, 2, 3], [], [4], [5, 6]]
REDUCTIONS = """sum prod min max mean var std any all count_nonzero argmax median ptp
nansum nanmean nanmax nanstd"""


def random_rows(rng, dtype, least=0, special=0.1):
    count, longest = [(0, 1), (5, 4), (5, 4), (300, 9), (4, 3000)][rng.integers(5)]
    lengths = rng.integers(least, longest + 1, count)
    return [random_values(rng, length, dtype, special) for length in lengths]


def assert_rows(actual, rows, dtype):
    assert actual.kind == "ragged"
    assert actual.shape == (len(rows), max(map(len, rows), default=0))
    assert actual.lengths.tolist() == list(map(len, rows))
    assert_same(actual.ravel(), np.concatenate([*rows, np.empty(0, dtype)], dtype=dtype))


@settings(max_examples=60)
@given(seeds, st.sampled_from(DTYPES))
def test_rows_survive_files_bytes_and_arrow(folder, rng, dtype):
    rows = random_rows(rng, dtype)
    r = bale.ragged.asarray(rows, dtype)
    bale.save(folder / "r.b2nd", r, overwrite=True, sync=False)
    theirs = pa.array(rows, pa.list_(pa.from_numpy_dtype(dtype)))
    for copy in (
        r,
        bale.open(folder / "r.b2nd"),
        pickle.loads(pickle.dumps(r)),
        bale.ragged.asarray(theirs),
    ):
        assert_rows(copy, rows, dtype)
    ours = pa.array(r)
    ours.validate(full=True)
    assert ours.value_lengths().to_pylist() == theirs.value_lengths().to_pylist()
    assert_same(ours.values.to_numpy(False), theirs.values.to_numpy(False))
    assert_rows(bale.ragged.asarray(theirs[1:-1]), rows[1:-1], dtype)


@settings(max_examples=200)
@given(seeds, st.sampled_from(DTYPES), st.sampled_from(REDUCTIONS.split()))
def test_each_row_is_reduced_as_numpy_would(rng, dtype, name):
    rows = random_rows(rng, dtype, least=rng.integers(2), special=0)
    if name == "prod":
        rows = [row[:6] for row in rows]
    for row in rows[:3] if dtype.startswith("float") else []:
        row[1::3] = np.nan
    expected = [outcome(getattr(np, name), row) for row in rows]
    actual = outcome(getattr(bale, name), bale.ragged.asarray(rows, dtype), axis=1)
    failures = [result for result in expected if isinstance(result, type)]
    if failures:
        assert actual is failures[0]
    elif rows:
        assert_close(actual, np.stack(expected))


@settings(max_examples=100)
@given(seeds, st.slices(7), st.slices(5))
def test_slices_pick_rows_and_then_from_each(rng, first, second):
    rows = random_rows(rng, "int16")
    r = bale.ragged.asarray(rows, "int16")
    assert_rows(r[first], rows[first], "int16")
    assert_rows(r[first, second], [row[second] for row in rows[first]], "int16")


def test_rows_are_picked_by_numbers_and_masks():
    r = bale.ragged.asarray(ROWS)
    assert [row.tolist() for row in r] == r.tolist() == ROWS
    assert (r[-1].tolist(), int(r[0, -1]), r.item(3, 0)) == ([5, 6], 3, 5)
    assert r[[3, 0, 0]].tolist() == [[5, 6], [1, 2, 3], [1, 2, 3]]
    assert r[r.lengths > 0][:, -1].tolist() == [3, 4, 6]
    assert r[r % 2 == 0].tolist() == [[2], [], [4], [6]]
    assert r[[0, 3], [2, 0]].tolist() == [3, 5]
    for key in (4, (1, 0), (slice(None), 0), (0, 0, 0)):
        with pytest.raises(IndexError):
            r[key].tolist()


@settings(max_examples=40)
@given(seeds, st.sampled_from(DTYPES[1:]))
def test_maths_takes_a_value_for_all_for_each_row_or_for_each_element(rng, dtype):
    rows = random_rows(rng, dtype)
    r, each = bale.ragged.asarray(rows, dtype), rng.random(len(rows))
    assert_rows(r * r + 2, [row * row + 2 for row in rows], dtype)
    expected = [row / np.array([x]) for row, x in zip(rows, each, strict=True)]
    assert_rows(r / each, expected, "float64")
    assert_rows(bale.evaluate("r / x", r=r, x=each[:, None]), expected, "float64")
    assert_rows(bale.where(r > 3, r, 3), [np.where(row > 3, row, 3) for row in rows], dtype)


@pytest.mark.parametrize("name", ["mean", "sum", "max", "median"])
def test_rows_of_time_spans_are_reduced(name):
    rows = [np.array(row, "m8[s]") for row in ([2, 9, 4], [7], [1, "NaT"])]
    expected = np.array([getattr(np, name)(row) for row in rows])
    assert_same(getattr(np, name)(bale.ragged.asarray(rows), axis=1), expected)


def test_sizes_and_positions_count_the_values_alone():
    r = bale.ragged.asarray([[], [5, 6], [7]])
    assert r.size == np.size(r) == bale.evaluate("r.size", r=r).item() == 3
    assert [r.item(i) for i in (0, 1, -1)] + [r[::2].item()] == [5, 6, 7, 7]
    with pytest.raises(TypeError, match="ragged"):
        r.ravel("F")
    for ones in (np.ones_like(r), bale.evaluate("ones_like(r)", r=r)):
        assert ones.tolist() == [[], [1, 1], [1]]


def test_padding_gives_a_dense_array():
    r = bale.ragged.asarray(ROWS)
    assert r.to_dense().tolist() == [[1, 2, 3], [0, 0, 0], [4, 0, 0], [5, 6, 0]]
    assert r[2:].to_dense(-1, 3).tolist() == [[4, -1, -1], [5, 6, -1]]
    assert_same(r[1:3].to_dense(np.nan), np.array([[np.nan], [4]]))
    with pytest.raises(ValueError, match="longest row has 3"):
        r.to_dense(width=2)


@pytest.mark.parametrize("name", [None, "a.bale", "a.b2nd"])
def test_changes_follow_a_list(rng, tmp_path, name):
    path = name and tmp_path / name
    r, rows = bale.ragged.asarray([], "int32", path=path, sync=False), []
    for step in itertools.islice(itertools.cycle("aairdwsu"), 40):
        before, kept = r.snapshot(), [row.copy() for row in rows]
        new, at = random_rows(rng, "int32"), int(rng.integers(max(len(rows), 1)))
        if step == "a" or not rows:
            r.append(bale.ragged.asarray(new, "int32"))
            r.append([7, 8])
            rows += [*new, np.int32([7, 8])]
        elif step == "i" and new:
            r.insert(at, new)
            rows[at:at] = new
        elif step == "r":
            r[at] = rows[at] = np.arange(at % 7, dtype="int32")
        elif step == "d":
            r.delete(at, len(rows[at : at + 3]))
            del rows[at : at + 3]
        elif step == "w":
            r[:, 1:3] = -1
            for row in rows:
                row[1:3] = -1
        elif step == "s":
            r.resize((len(rows) + 2, r.shape[1]))
            rows += [np.int32([]), np.int32([])]
        elif step == "u":
            r += 1
            rows = [row + 1 for row in rows]
        assert_rows(bale.open(path) if name else r, rows, "int32")
        assert_rows(before, kept, "int32")


def test_a_transaction_changes_all_parts_or_none(tmp_path):
    r = bale.ragged.asarray(ROWS, path=tmp_path / "r.b2nd")
    reader = bale.open(tmp_path / "r.b2nd")
    with contextlib.suppress(KeyError), r.transaction():
        r.append([9])
        raise KeyError
    with r.transaction():
        r.append([7, 8])
        r.attrs["unit"] = "m"
        assert reader.tolist() == ROWS
    assert (reader.tolist(), dict(reader.attrs)) == ([*ROWS, [7, 8]], {"unit": "m"})
    size = (tmp_path / "r.b2nd").stat().st_size
    r.compact()
    assert (tmp_path / "r.b2nd").stat().st_size < size
    assert (reader.tolist(), dict(reader.attrs)) == ([*ROWS, [7, 8]], {"unit": "m"})
    reader.check()


@pytest.mark.parametrize(
    ("make", "error", "message"),
    [
        (lambda r: np.asarray(r), TypeError, "to_dense"),
        (lambda r: r.T, TypeError, "to_dense"),
        (lambda r: r.sum(axis=0), ValueError, "axis 1"),
        (lambda r: r.max(axis=1), ValueError, "row is empty"),
        (lambda r: r + r[::-1], ValueError, "other lengths"),
        (lambda r: r + np.ones(3), ValueError, "one value for each"),
        (lambda r: bale.ragged.from_parts([1, 2], [0, 3]), ValueError, "from 0 to 2"),
        (lambda r: bale.ragged.from_parts([1, 2], [0, 3, 2]), ValueError, "not decrease"),
        (lambda r: bale.ragged.from_parts([1, 2], lengths=[3, -1]), ValueError, "not decrease"),
        (lambda r: bale.ragged.asarray(pa.array([[1], None])), ValueError, "row 1 is null"),
        (lambda r: bale.ragged.asarray(pa.array([[1, None]])), ValueError, "value 1 is null"),
        (lambda r: bale.ragged.asarray(pa.array([1])), TypeError, "no list"),
    ],
)
def test_what_has_no_meaning_is_refused(make, error, message):
    with pytest.raises(error, match=message):
        make(bale.ragged.asarray(ROWS))
