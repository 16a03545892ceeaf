"""NumPy's functions that call back, write, or give views."""

import gzip
import io
import pickle

import bale
import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from support import assert_same, within

X = np.arange(60.0).reshape(4, 5, 3)


@pytest.mark.parametrize(
    "use",
    [
        lambda a, f: np.apply_along_axis(f, 1, a),
        lambda a, f: np.apply_along_axis(lambda v: f(v.sum()), 0, a),
        lambda a, f: np.apply_along_axis(lambda v: f(v.size), 2, a[..., :0]),
        lambda a, f: np.apply_along_axis(lambda v: f(v[:0]), 0, a),
        lambda a, f: np.apply_over_axes(lambda v, axis: f(v.sum(axis)), a, [0, 2]),
        lambda a, f: np.piecewise(a, [a < 9, a > 99], [f, f, f]),
        lambda a, f: np.fromfunction(lambda i, j: f(i + j), (2, 3), like=a),
        lambda a, f: np.vectorize(f)(a),
        lambda a, f: np.pad(a, 1, lambda v, *_: v.put(0, f(v[1]))),
    ],
)
def test_a_function_is_called_at_once_and_as_numpy_calls_it(use):
    def outcome(a):
        rng, seen = np.random.default_rng(0), []

        def noisy(v):
            seen.append(np.array(v).tolist())
            return v + rng.integers(99, size=np.shape(v))

        result = use(a, noisy)
        return list(seen), np.array(result).tolist(), np.array(result).tolist(), seen

    assert outcome(bale.asarray(X, chunks=(3, 2, 2))) == outcome(X)


def test_results_of_slices_stay_within_the_budget():
    noise = bale.random.default_rng(0).random((1500, 1500))
    before = bale.memory_usage()[0]
    with within("8MB"):
        result = np.apply_along_axis(np.cumsum, 1, noise)
        assert bale.memory_usage()[0] - before < 8e6
        assert_same(result[7], np.cumsum(np.asarray(noise[7])))


VIEWS = [
    lambda a: sliding_window_view(a, 3, 0),
    lambda a: sliding_window_view(a[::-1], (2, 2, 3), (1, -1, 1))[1:].T,
    lambda a: sliding_window_view(a, (2, 3, 1)).reshape(3, 3, 3, 2, 3),
    lambda a: a.diagonal(1, 2, 0),
    lambda a: a.diagonal(-9),
    lambda a: np.diag(a[1], -1),
    lambda a: np.linalg.diagonal(a),
    lambda a: np.einsum("ijk->kij", a),
    lambda a: np.einsum("iji->ij", a[1:]),
    lambda a: np.meshgrid(a[0, 0], a[1], copy=False)[1],
    lambda a: np.trim_zeros(a[0, 0]),
    lambda a: a.T.ravel("K"),
]


@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize("kind", ["lazy", "compressed", "file"])
def test_what_is_a_view_in_numpy_follows_its_base(view, kind, tmp_path):
    x = X.copy()
    a = bale.asarray(X, path=tmp_path / "a.bale" if kind == "file" else None, sync=False)
    a = a * 1 if kind == "lazy" else a
    ours, theirs = view(a), view(x)
    results = ours + 0, theirs + 0
    for y in a, x:
        y += 1
        y[1, 2] = -5
    assert_same(ours, theirs)
    assert_same(*results)
    assert_same(pickle.loads(pickle.dumps(ours)), theirs)


@pytest.mark.parametrize(
    "change",
    [
        lambda a: np.putmask(a, X % 3 > 0, 7),
        lambda a: np.putmask(a.T, (X > 9).ravel(), [1, 2, 3, 4, 5, 6, 7]),
        lambda a: np.putmask(a, a > 9, -a),
        lambda a: np.place(a, a > 9, [1, 2]),
        lambda a: np.place(a[1], X[1] % 2, 7),
        lambda a: np.place(a, a > 99, []),
        lambda a: np.put_along_axis(a, np.argmax(a, 1, keepdims=True), -1, 1),
        lambda a: np.put_along_axis(a, np.array([[[2, 0]]]), X[..., :2], -1),
        lambda a: np.put_along_axis(a, np.array([7, -1]), [1, 2], None),
        lambda a: np.nan_to_num(a, copy=False, nan=-1),
        lambda a: np.nan_to_num(a[0], False),
        lambda a: np.nan_to_num(a, True),
        lambda a: np.modf(a / 7, out=(a, None)),
        lambda a: np.modf(a[0], a[0], a[1]),
        lambda a: np.frexp(a[1], out=(a[1], a[2])),
        lambda a: np.divmod(a[1], 7, out=(a[1], a[2])),
        lambda a: np.einsum("ijk->kji", a)[0].fill(3),
    ],
)
def test_writes_are_numpys(change):
    x = np.where(X == 4, np.nan, X)
    arrays = bale.asarray(x), bale.wrap(x.copy())
    for y in *arrays, x:
        change(y)
    for a in arrays:
        assert_same(a, x)


@pytest.mark.parametrize("x", [X[0], X[0, 0], X[0] * 1j, X[0, :0], np.ones(3, "i4,f8")])
def test_savetxt_writes_numpys_text(x, tmp_path):
    options = {"fmt": "%g", "delimiter": ",", "header": "a\nb", "footer": "end"}
    ours, theirs = io.StringIO(), io.StringIO()
    np.savetxt(ours, bale.asarray(x), **options)
    np.savetxt(theirs, x, **options)
    np.savetxt(tmp_path / "a.gz", bale.asarray(x), **options)
    with gzip.open(tmp_path / "a.gz", "rt") as file:
        assert ours.getvalue() == file.read() == theirs.getvalue()
