"""Sparse arrays, beside SciPy's and NumPy's dense ones."""

import operator
import pickle

import bale
import numpy as np
import pytest
import scipy.sparse
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp
from support import DTYPES, outcome, random_values, seeds

NUMBERS = [*DTYPES, "complex64", "complex128"]
FORMATS = ["coo", "csr", "csc"]
REDUCTIONS = """sum prod min max mean var std any all count_nonzero argmax argmin median ptp
nansum nanmean nanmax nanmin nanstd"""

dtypes = st.sampled_from([*NUMBERS, "float16"])
sides = st.sampled_from([0, 1, 2, 3, 5, 5, 7, 7, 40])
matrices = st.tuples(sides, sides) | st.sampled_from([(3, 40_000), (9000, 5), (300, 200)])
shapes = matrices | st.lists(sides, min_size=1, max_size=3).map(tuple)


def mostly_zeros(rng, shape, dtype, special=0):
    if dtype in DTYPES:
        values = random_values(rng, shape, dtype, special)
    else:
        values = rng.normal(0, 9, shape) + (1j * rng.normal(0, 9, shape) if "x" in dtype else 0)
    keep = rng.random(shape) < rng.choice([0, 0.02, 0.3, 0.3, 0.8, 1])
    return np.where(keep & (values != 0), values, 0 * keep).astype(dtype)


def sparse(rng, x):
    return bale.sparse.asarray(x, str(rng.choice(FORMATS)) if x.ndim == 2 else "coo")


def assert_equal(actual, expected, kind="sparse", tolerance=0):
    """The zeros that a sparse array leaves out have no sign."""
    assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype)
    assert kind is None or (actual.kind == "sparse") == (kind == "sparse")
    if tolerance and expected.dtype.kind in "fc":
        tolerance *= np.finfo(expected.dtype).eps
        np.testing.assert_allclose(np.asarray(actual), expected, tolerance, 50 * tolerance)
    else:
        np.testing.assert_array_equal(np.asarray(actual), expected)


def assert_as_scipy(actual, expected):
    """The same arrays as those of SciPy's canonical form."""
    ours, expected = actual.to_scipy(), expected.copy()
    expected.sum_duplicates()
    assert (ours.format, ours.shape, ours.dtype) == (
        expected.format,
        expected.shape,
        expected.dtype,
    )
    for name in ("data", "coords") if ours.format == "coo" else ("data", "indices", "indptr"):
        np.testing.assert_array_equal(getattr(ours, name), getattr(expected, name))


@settings(max_examples=80)
@given(seeds, shapes, dtypes)
def test_arrays_survive_conversions_files_and_bytes(folder, rng, shape, dtype):
    x = mostly_zeros(rng, shape, dtype, special=0.1)
    s = sparse(rng, x)
    bale.save(folder / "s.b2nd", s, overwrite=True, sync=False)
    for copy in (s, bale.open(folder / "s.b2nd"), pickle.loads(pickle.dumps(s))):
        assert (copy.format, copy.nnz) == (s.format, np.count_nonzero(x))
        assert_equal(copy, x)
    assert_equal(s.to_dense().compute(), x, "dense")
    assert_equal(s.to_dense()[::-2, ...][..., 1::3], x[::-2][..., 1::3], "dense")
    np.testing.assert_array_equal(s.nonzero(), x.nonzero())
    for name in FORMATS if x.ndim == 2 and dtype != "float16" else []:
        assert_as_scipy(s.asformat(name), scipy.sparse.coo_array(x).asformat(name))


@settings(max_examples=60)
@given(seeds, st.sampled_from(NUMBERS), st.sampled_from(FORMATS), st.sampled_from([0, 1, 30, 9000]))
def test_repeats_and_unsorted_indices_are_handled_as_in_scipy(rng, dtype, name, count):
    shape = tuple(rng.choice([1, 4, 300], 2))
    data = rng.integers(-100, 100, count).astype(dtype)
    coords = tuple(rng.integers(0, length, count) for length in shape)
    theirs = scipy.sparse.coo_array((data, coords), shape)
    assert_as_scipy(bale.sparse.from_coords(data, coords, shape, name), theirs.asformat(name))
    assert_as_scipy(bale.sparse.asarray(theirs, name), theirs.asformat(name))
    indptr = np.searchsorted(np.sort(coords[0]), np.arange(shape[0] + 1))
    theirs = scipy.sparse.csr_array((data, coords[1], indptr), shape)
    assert_as_scipy(bale.sparse.from_parts(data, coords[1], indptr, shape), theirs)
    assert_as_scipy(bale.asarray(theirs.T), theirs.T)


@settings(max_examples=100)
@given(seeds, shapes, st.data())
def test_slices_and_transposes_stay_sparse(rng, shape, data):
    x = mostly_zeros(rng, shape, "int16")
    s, key = sparse(rng, x), data.draw(hnp.basic_indices(shape, allow_newaxis=True))
    assert_equal(s[key], x[key], "sparse" if x[key].ndim else "dense")
    order = rng.permutation(x.ndim).tolist()
    assert_equal(s.transpose(order), x.transpose(order))
    assert_equal(s.reshape(shape[::-1]), x.reshape(shape[::-1]))
    assert_equal(bale.concatenate([s, sparse(rng, x)], order[0]), np.concatenate([x, x], order[0]))
    if x.ndim > 1:
        place = (int(rng.integers(-3, 4)), *order[:2])
        assert_equal(bale.vstack([s, s]), np.vstack([x, x]))
        assert_equal(bale.hstack([s, s], dtype="f4"), np.hstack([x, x], dtype="f4"))
        assert_equal(bale.diagonal(s, *place), np.diagonal(x, *place))
        assert_equal(bale.trace(s, *place), np.trace(x, *place), None)


@settings(max_examples=60)
@given(seeds, shapes.filter(all))
def test_arrays_select_lines_or_points(rng, shape):
    x = mostly_zeros(rng, shape, "float32")
    s, count = sparse(rng, x), rng.choice([0, 2, 50])
    lists = tuple(rng.integers(-length, length, count) for length in shape)
    assert_equal(s[lists[0]], x[lists[0]])
    assert_equal(s[::2, ...][..., lists[-1] % 1], x[::2][..., lists[-1] % 1])
    assert_equal(s[..., lists[-1]], x[..., lists[-1]])
    assert_equal(s.oindex[lists], x[np.ix_(*lists)])
    assert_equal(s[lists], x[lists], None)
    assert_equal(s[s > 0], x[x > 0], "dense")
    assert_equal(s[x < 1], x[x < 1], None)


@settings(max_examples=100)
@given(
    seeds,
    shapes,
    dtypes,
    dtypes,
    st.sampled_from(["add", "subtract", "multiply", "maximum", "not_equal", "less_equal"]),
)
def test_formulas_give_numpys_values(rng, shape, first, second, name):
    x, y = mostly_zeros(rng, shape, first, 0.02), mostly_zeros(rng, shape, second, 0.02)
    row = y[(0,) * (x.ndim - 1)] if x.size else y
    s, function, tolerance = sparse(rng, x), getattr(bale, name), 4 * (name == "multiply")
    for ours, theirs in ((sparse(rng, y), y), (s, x), (y, y), (row, row), (3, 3)):
        expected = outcome(getattr(np, name), x, theirs)
        if not isinstance(expected, type):
            stays = isinstance(ours, bale.Array) and name != "less_equal"
            assert_equal(function(s, ours), expected, "sparse" if stays else None, tolerance)


def test_what_keeps_zeros_costs_by_the_entries():
    side, at = 10**8, [5, 10**8 - 1]
    s = bale.sparse.from_coords([2.0, -3.0], (at, at[::-1]), (side, side))
    for result, values in (
        (s * 2, [4, -6]),
        (abs(s) ** 2 / 2, [2, 4.5]),
        (s - s.T, [5, -5]),
        (bale.where(s > 0, s, 0).astype("int8"), [2, 0]),
        (bale.evaluate("clip(s, -1, 1)[5::2].T", s=s), [-1, 1]),
        (s.reshape(-1, 100, 100).sum(axis=1), [2, -3]),
    ):
        assert (result.kind, result.part("data").tolist()) == ("sparse", values)
    assert (float(s.sum()), float(s.min()), float(s[5, -1]), float(s[6, 6])) == (-1, -3, 2, 0)
    assert (s + 1).kind == bale.cos(s).kind == (s * np.inf).kind == "lazy"
    assert (s + 1)[5, -2:].tolist() == [1, 3]
    assert bale.sparse.asarray(bale.zeros((10**6, 10**6))).nnz == 0


@settings(max_examples=300)
@given(seeds, shapes, st.sampled_from(NUMBERS), st.sampled_from(REDUCTIONS.split()))
def test_reductions_count_the_zeros(rng, shape, dtype, name):
    shape = tuple(min(length, 3) for length in shape) if name == "prod" else shape
    x = mostly_zeros(rng, shape, dtype)
    if x.dtype.kind == "f" and rng.random() < 0.5:
        x[x > 15] = np.nan
    axes = [None, *range(x.ndim), *[(0, -1)] * (x.ndim > 2 and "arg" not in name)]
    options = {"axis": axes[rng.integers(len(axes))], "keepdims": bool(rng.integers(2))}
    expected = outcome(getattr(np, name), x, **options)
    if isinstance(expected, type):
        assert outcome(getattr(bale, name), sparse(rng, x), **options) is expected
    else:
        assert_equal(getattr(bale, name)(sparse(rng, x), **options), expected, None, 1000)


@settings(max_examples=100)
@given(seeds, matrices, dtypes, dtypes, st.sampled_from([(), (), (0,), (1,), (3,), (130,)]))
def test_products_equal_dense_ones(rng, shape, first, second, columns):
    def whole(shape, dtype):  # so that no order of summation rounds
        return np.sign(np.round(mostly_zeros(rng, shape, dtype))).round().astype(dtype)

    shape = tuple(min(length, 2000) for length in shape)
    x, y = (
        whole(own, dtype) if dtype != "bool" else mostly_zeros(rng, own, dtype)
        for own, dtype in ((shape, first), ((shape[1], *columns), second))
    )
    expected, s = x @ y, sparse(rng, x)
    assert_equal(s @ y, expected, "dense")
    assert_equal(bale.matmul(y.T, s.T), expected.T, "dense")
    assert_equal(s @ sparse(rng, y), expected)
    if len(x):
        assert_equal(s[0] @ y, expected[0], "dense")


def test_a_product_takes_indices_beyond_32_bits():
    s = bale.sparse.from_coords([2.0, 3.0], ([0, 1], [5, 2**32]), (2, 2**32 + 1), "csr")
    assert s.part("indices").dtype == "int64"
    x = bale.zeros(2**32 + 1)
    x[5], x[-1] = 5, 7
    assert (s @ x).tolist() == [10, 21]


def test_a_product_has_scipys_bits_under_any_budget(rng):
    theirs = scipy.sparse.random_array((3000, 400_000), density=1e-4, format="csr", rng=rng)
    s, x = bale.asarray(theirs), rng.random((400_000, 2))
    for memory in ("1GB", "8MB"):
        with bale.config(memory=memory):
            assert_equal(s @ x, theirs @ x, "dense")
            assert_equal(s @ x[:, 0], theirs @ x[:, 0], "dense")


@settings(max_examples=40)
@given(
    seeds,
    shapes.filter(lambda shape: max(shape) < 50),
    st.sampled_from([None, "a.bale", "a.b2nd"]),
    st.data(),
)
def test_changes_follow_a_dense_array(folder, rng, shape, name, data):
    x = mostly_zeros(rng, shape, "int32")
    path = name and folder / name
    s = sparse(rng, x).compute(path=path, overwrite=True, sync=False)
    form = s.format
    for step in data.draw(st.lists(st.sampled_from("wwspmuidr"), min_size=4, max_size=4)):
        before, kept = s.snapshot(), x.copy()
        axis = int(rng.integers(x.ndim))
        at = int(rng.integers(x.shape[axis] + 1))
        if step in "ws":
            key = data.draw(hnp.basic_indices(x.shape, allow_newaxis=True))
            new = mostly_zeros(rng, x[key].shape if rng.integers(3) else (), "int32")
            s[key], x[key] = sparse(rng, new) if step == "s" and new.ndim else new, new
        elif step == "p" and x.size:
            key = tuple(rng.integers(0, length, 9) for length in x.shape)
            s[key] = x[key] = rng.integers(0, 3, 9)
        elif step == "m":
            s[s > 5], x[x > 5] = 0, 0
        elif step == "u":
            s *= 2
            x *= 2
        elif step == "i":
            new = mostly_zeros(rng, (*x.shape[:axis], 2, *x.shape[axis + 1 :]), "int32")
            s.insert(at, sparse(rng, new) if rng.integers(2) else new, axis)
            x = np.insert(x, [at, at], new, axis)
        elif step == "d":
            s.delete(at, min(2, x.shape[axis] - at), axis)
            x = np.delete(x, slice(at, at + 2), axis)
        elif step == "r":
            x = np.pad(x, (0, 1))
            s.resize(x.shape)
        now = bale.open(path) if name else s
        assert (now.format, now.nnz) == (form, np.count_nonzero(x))
        assert_equal(now, x)
        assert_equal(before, kept)


@pytest.mark.parametrize(
    ("make", "error", "message"),
    [
        (lambda: bale.sparse.asarray([1, 2], "csr"), ValueError, "takes coo"),
        (lambda: bale.sparse.asarray([[1]], "dok"), ValueError, "coo, csr"),
        (lambda: bale.sparse.asarray(3), ValueError, "0-d"),
        (lambda: bale.sparse.asarray(np.array(["a"])), TypeError, "numbers"),
        (lambda: bale.sparse.from_coords([1], ([2], [0]), (2, 2)), ValueError, "index 2 .* axis 0"),
        (lambda: bale.sparse.from_coords([1], ([0], [-1])), ValueError, "index -1 .* axis 1"),
        (lambda: bale.sparse.from_coords([1], ([0.5],)), TypeError, "integers"),
        (lambda: bale.sparse.from_coords([1, 2], ([0], [0])), ValueError, "equally long"),
        (lambda: bale.sparse.from_coords([1], ([0],) * 3, (10**7,) * 3), ValueError, "too"),
        (lambda: bale.sparse.from_parts([1], [0], [0, 2]), ValueError, "from 0 to 1"),
        (lambda: bale.sparse.from_parts([1], [0], [0, 1], (2, 2)), ValueError, "1 rows"),
        (lambda: operator.matmul(bale.sparse.asarray([[1, 2]]), [1, 2, 3]), ValueError, "3"),
        (lambda: bale.zeros(3).nnz, AttributeError, "sparse"),
    ],
)
def test_bad_input_is_refused(make, error, message):
    with pytest.raises(error, match=message):
        make()
