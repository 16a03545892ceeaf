"""NumPy's functions that are composed of others, and the methods of its ufuncs."""

import bale
import numpy as np
import pytest
from calls import arguments, evaluate
from support import assert_same, random_values, within

# The names are those of calls.py; and `r` is the array's first 7 elements, as a vector.
TEXTS = """
np.gradient(a)
np.gradient(a, 0.5, axis=axis, edge_order=2)
np.gradient(a, np.cumsum(w + 1), axis=axis, edge_order=n % 2 + 1)
np.trapezoid(a / 1, axis=axis)
np.trapezoid(a / 1, np.cumsum(w), axis=axis)
np.trapezoid(a / 1, a / 2, axis=axis)
np.interp(a, [-9, -1, 0, 0, 2.5, 30], [1, 5, np.inf, np.inf, -2, 4])
np.interp(a, np.sort(w), w[::-1] * 1j, left=-1, right=7)
np.interp(a.real, [3, -2, 11], [1, 2, 4], period=7)
np.interp(np.nan_to_num(a), [1], [2], 0, 3)
np.cov(a), np.cov(r, r[::-1], bias=True), np.cov(r)
np.cov(a, a, rowvar=False, ddof=0)
np.cov(r, r * r, fweights=[1, 2, 0, 1, 1, 3, 1], aweights=np.arange(7) / 3)
np.corrcoef(a), np.corrcoef(r, np.arange(7))
np.diag(a, n), np.diagflat(r, n)
np.block([[a, a], [a[..., :1], a, a[..., 1:]]]), np.block([r, 1, 2.5]), np.block([[[r]]])
np.delete(a, i, axis), np.delete(a, n), np.delete(a, w > 3, axis), np.delete(a, [], axis)
np.delete(a, slice(n, None, 2), axis), np.delete(a, slice(1, 3), axis)
np.delete(a, 10**6, axis)
np.insert(a, i, 1, axis), np.insert(a, n, r), np.insert(r, [7, 0, -1, 0], r[:4])
np.insert(r, np.arange(20) * 3 % 8, np.arange(20)), np.insert(a, [1, 0] * 9, 5, axis)
np.insert(a, 1, np.take(a, 0, axis), axis), np.insert(a, [1], a, axis)
np.insert(a, slice(None, None, 2), 0, axis), np.insert(a, w > 3, 1, axis)
np.resize(a, (3, 50)), np.resize(a, 2), np.resize(a[:0], 3)
np.ediff1d(a), np.ediff1d(a, to_begin=r, to_end=r[0])
np.rot90(a, n), np.rot90(a, n + 1, (-1, 0))
np.rollaxis(a, axis), np.rollaxis(a, 0, a.ndim), np.rollaxis(a, axis, -1)
np.atleast_3d(a), np.atleast_3d(r[0], r), np.atleast_1d(a, 2), np.atleast_2d(r, a)
np.hsplit(a, [1, 3]), np.hsplit(a, 1)
np.vsplit(a, 2)
np.dsplit(a, [n])
np.take(np.partition(a, i, axis), i, axis), np.partition(a, 2, None)[2]
np.take(np.take_along_axis(a, np.argpartition(a, n, axis), axis), n, axis)
np.partition(a, 10**6)
np.union1d(a, v), np.intersect1d(a, r), np.setdiff1d(a, r)
np.select([m, a == 0], [a, 1.0], 0), np.select([a == 1], [r[0]], 2.5)
np.choose(w % 3, [a[..., :1], 1, w]), np.choose(bool_(a), [3, 7.5])
np.choose(int_(a), [a, 1], mode="wrap"), np.choose(int_(a), r, mode="clip")
np.choose(int_(a) + 2, [0, 1])
np.frexp(a), np.modf(a)
np.isposinf(a), np.isneginf(a)
np.sinc(a)
np.i0(a)
np.tril_indices_from(a, n), np.triu_indices_from(a, n)
np.unravel_index(int_(a) % 60, (3, 4, 5)), np.unravel_index(int_(a) % 6, (2, 3), "F")
np.unravel_index(int_(a), (1, 2))
np.ravel_multi_index((int_(a), 2), (4, 5), ("wrap", "clip"), "F")
np.ravel_multi_index((int_(a), 2), (4, 5))
np.histogram2d(int_(r), int_(r)[::-1], 3), np.histogram2d(r.real, r.real, [-9, 0, 1, 30])
np.histogram2d(a.real.ravel(), m.ravel(), (4, 2), [(-9, 20), (0, 1)], True, m.ravel() + 1)
np.histogramdd(int_(a).reshape(-1, a.shape[-1])[:, :3], 2), np.histogramdd(int_(r))
np.histogramdd([int_(r), int_(r)], [[0, 5, 9], 3], [None, (0, 9)])
np.apply_along_axis(np.sort, axis, a), np.apply_along_axis(lambda x, k: x[k], axis, a, -1)
np.apply_along_axis(lambda x: np.outer(x[:9], [1, 2, 3]), axis, a)
np.apply_over_axes(np.max, a, axes)
np.piecewise(a, [m, a == 0], [lambda x: x[::-1], 1, lambda x: x * x]), np.piecewise(a, [m], [1])
np.pad(a, (1, 2), lambda x, widths, axis, given: x.put([0, -1], x[widths[0]] * given["k"]), k=2)
np.polyval([2, 0.5, -1], a), np.polyval(r[:3], 2), np.polyval([], a), np.vander(r), np.vander(r, 0)
np.polyfit(np.arange(7), r, 2), np.polyfit(r.real, np.arange(7), 1, w=np.arange(7) + 1)
np.polyfit(np.arange(7), np.outer(r, [1, 2]), 2, cov=True)
np.polyfit(np.arange(7), r, 1, full=True)[:2]
np.polyfit(np.arange(7.0), r, 1, cov="unscaled"), np.vander(r, 3, True)
np.polyfit(r, r[1:], 1)
np.trim_zeros(np.pad(r, 2)), np.trim_zeros(np.pad(r, 2), "f"), np.trim_zeros(r * 0)
[f(r, r[:k], mode) for f in (np.convolve, np.correlate) for k in (1, 4) for mode in MODES]
[f(r[:k], r[1:], mode) for f in (np.convolve, np.correlate) for k in (3, 4) for mode in MODES]
[np.convolve(r.real, [1, np.inf, 2, 3], mode) for mode in MODES] + [np.convolve(r != 0, [True] * 2)]
np.convolve(r, [])
np.unwrap(a * 3, axis=axis), np.unwrap(a / 1, 4.0, axis, period=5.0)
np.unwrap(int_(a), period=4), np.unwrap(int_(a), period=5, axis=axis), np.unwrap(a[..., :1] / 1)
np.kron(a, r), np.kron([[1, 2], [3, 4]], a), np.kron(a, 2), np.kron(a[:0], a)
np.lexsort([a.real, int_(a) % 3, int_(a) % 2], axis), np.lexsort(int_(a) % 2), np.lexsort([r.real])
np.ix_(int_(r), r != 0, []) + (a[np.ix_(bool_(a).reshape(len(a), -1)[:, 0])],)
[f(k) for y in (a, a.T, a.T[::-2], a.swapaxes(0, axis)) for f in (y.ravel, y.flatten) for k in "KA"]
a.T.reshape(-1, 1, order="A")
np.broadcast_to(a.T[:, None], (len(a.T), 2, *a.T.shape[1:])).ravel("K")
np.add.outer(a, r), np.equal.outer(r, 1)
""".strip().splitlines()

OPERATIONS = """add subtract multiply divide maximum minimum fmax logical_and logical_or logical_xor
bitwise_and bitwise_or bitwise_xor gcd hypot logaddexp equal copysign""".split()  # noqa: SIM905
METHODS = [
    "f.accumulate(a, axis)",
    "f.reduce(a, axis), f.reduce(a, axis, keepdims=True, initial=1)",
    "f.reduce(a, None)",
    "f.reduce(a[:0])",
    "f.reduceat(a, i % a.shape[axis], axis), f.reduceat(r, [1, 2, 5])",
]
CASES = [
    ((9,), "float64"),
    ((6, 7), "float32"),
    ((8, 5), "int16"),
    ((4, 5, 6), "float64"),
    ((5, 4, 3), "uint8"),
    ((7, 3), "complex128"),
]


def operands(rng, shape, dtype):
    x = random_values(rng, shape, "float64" if dtype == "complex128" else dtype, 0)
    if dtype == "complex128":
        x = x + 1j * x[::-1]
    if len(shape) == 3 and dtype == "float64":
        x[1, 2] = [np.nan, np.inf, -np.inf, 0, -0.0, 1]
    return x, bale.asarray(x, chunks=[3] * x.ndim, blocks=[2] * x.ndim)


def compare(text, x, a, **names):
    names |= {"int_": lambda y: np.nan_to_num(y.real, posinf=1, neginf=2).astype("int64")}
    names |= {"bool_": lambda y: y != 0, "MODES": ("full", "same", "valid")}
    expected, actual = (evaluate(text, a=y, r=y.ravel()[:7], **names) for y in (x, a))
    case = f"{text} of {x.dtype} {x.shape}, {names.get('f')}"
    if isinstance(expected, type) or isinstance(actual, type):
        assert isinstance(expected, type), f"{case}: {actual}"
        assert isinstance(actual, type), f"{case}: no {expected}"
        return
    for ours, theirs in zip(actual, expected, strict=True):
        assert (ours.shape, ours.dtype) == (theirs.shape, theirs.dtype), case
        if ours.dtype.kind in "fc":
            tolerance = 1e-4 if x.dtype == "float32" else np.finfo(ours.dtype).eps * 300
            np.testing.assert_allclose(ours, theirs, tolerance, tolerance, err_msg=case)
        else:
            np.testing.assert_array_equal(ours, theirs, case)


@pytest.mark.parametrize("text", TEXTS)
def test_functions_are_numpys(text, rng):
    for shape, dtype in CASES:
        x, a = operands(rng, shape, dtype)
        compare(text, x, a, **arguments(rng, x.real))


@pytest.mark.parametrize("name", OPERATIONS)
def test_methods_of_ufuncs_are_numpys(name, rng):
    for shape, dtype in [*CASES[2:], ((11,), "bool")]:
        x, a = operands(rng, shape, dtype)
        for text in METHODS:
            compare(text, x, a, f=getattr(np, name), **arguments(rng, x.real))


@pytest.mark.parametrize("name", ["add", "subtract", "maximum", "bitwise_xor"])
def test_scans_go_on_from_step_to_step(name, rng):
    function = getattr(np, name)
    for shape, axis in [((150_000,), 0), ((90, 1500), 0), ((3, 50_000), 1)]:
        x = rng.integers(-99, 99, shape)
        starts = np.unique(rng.integers(0, shape[axis], 40))
        a = bale.asarray(x)
        with within("4MB"):
            assert_same(function.accumulate(a, axis), function.accumulate(x, axis))
            assert_same(function.reduceat(a, starts, axis), function.reduceat(x, starts, axis))
            assert_same(function.reduce(a, axis), function.reduce(x, axis))


@pytest.mark.parametrize("dtype", ["int32", "float64"])
@pytest.mark.parametrize("name", ["add", "subtract", "minimum", "negative"])
def test_at_applies_each_occurrence(name, dtype, rng):
    x = rng.integers(-9, 9, (6, 4)).astype(dtype)
    a, function = bale.asarray(x), getattr(np, name)
    rows = rng.integers(-6, 6, 30)
    for key in rows, rows[:2], (rows, rows % 4), (slice(1, 4), [0, 0]), x > 0, (1, 2), rows[:0]:
        each = rng.integers(-9, 9, x[key].shape).astype(dtype)
        for operand in [()] if function.nin == 1 else [(2,), (each,)]:
            function.at(x, key, *operand)
            function.at(a, key, *operand)
            assert_same(a, x)
    plain = np.zeros(3)
    np.add.at(plain, bale.asarray([2, 2, 0]), 1)
    assert plain.tolist() == [1, 0, 2]


def test_makers_of_indices_are_numpys():
    for text in (
        "np.indices((2, 3)), np.indices((2, 3), 'int8', sparse=True), np.indices(())",
        "np.tri(3), np.tri(2, 5, 1, bool), np.tril_indices(4, -1), np.triu_indices(2, 1, 5)",
        "np.fromfunction(lambda i, j: i - 2 * j, (3, 4))",
    ):
        for ours, theirs in zip(evaluate(text, np=bale), evaluate(text), strict=True):
            assert_same(ours, theirs)


def test_results_keep_the_labels_that_stay_true(tmp_path):
    attributes = {"_ARRAY_DIMENSIONS": ["y", "x"], "units": "K"}
    a = bale.ones((3, 4), path=tmp_path / "a.bale")
    a.attrs.update(attributes)
    results = np.add.reduce(a), np.delete(a, 0, 1), np.gradient(a, axis=0), np.trapezoid(a)
    assert [(x.dims, x.attrs.get("units")) for x in results] == [
        (("x",), "K"),
        (("y", "x"), "K"),
        (("y", "x"), None),
        (("y",), None),
    ]
    assert "units" not in np.interp(a, [0, 1], [5, 9]).attrs


def test_they_are_lazy():
    line = bale.arange(10**6)
    huge = line[:, None] * line
    assert np.gradient(huge, axis=0)[-5, 7] == 7
    assert np.delete(huge, 0, 0)[0, 3] == np.insert(huge, 0, 0, 1)[1, 4] == 3
    assert np.diag(line)[9, 9] == np.block([[huge, huge]])[3, 10**6 + 3] == 9
    assert np.interp(huge, [0, 10], [0, 1])[1, 5] == 0.5
    assert np.maximum.accumulate(huge)[2, 2] == np.add.outer(line, line)[1, 3] == 4
    assert np.cov(huge).shape == huge.shape


@pytest.mark.parametrize("dtype", ["int32", "float64"])
def test_long_filters_are_numpys(dtype, rng):
    x, taps = (rng.integers(-9, 9, n).astype(dtype) for n in (3000, 701))
    for mode in "full", "same", "valid":
        assert_same(np.convolve(bale.asarray(x), taps, mode) + 0, np.convolve(x, taps, mode) + 0)


@pytest.mark.parametrize(
    "rule", ["auto", "fd", "doane", "scott", "stone", "rice", "sturges", "sqrt"]
)
def test_estimators_give_numpys_bins(rule, rng):
    normal = rng.normal(size=(32, 32))
    for x, bounds in [
        (normal, None),
        (np.exp(normal).astype("float32"), None),
        (normal, (-1, 9)),
        ((normal * 2).astype("int16"), None),
        (np.ones(5), None),
        (np.ones(0), None),
    ]:
        ours, theirs = (np.histogram(y, rule, bounds) for y in (bale.asarray(x), x))
        assert_same(ours[0], theirs[0])
        np.testing.assert_allclose(ours[1], theirs[1], 1e-6)


@pytest.mark.parametrize("name", ["quantile", "percentile", "nanquantile", "nanpercentile"])
def test_quantiles_have_numpys_dtypes(name):
    function = getattr(np, name)
    each = [0.5, 1, np.float32(0.5), np.float64(0.5), [0.1, 0.9], [0, 1], np.array(0.5)]
    each += [np.array([0.1, 0.9], dtype) for dtype in ("float32", "float64")]
    for dtype in "float16", "float32", "float64", "int16":
        x = np.arange(12, dtype=dtype).reshape(4, 3)
        for q in each:
            for options in {}, {"axis": 0}, {"method": "nearest"}, {"method": "midpoint"}:
                ours, theirs = (function(y, q, **options) for y in (bale.asarray(x), x))
                assert ours.dtype == theirs.dtype, (dtype, q, options)


def test_a_fit_makes_a_poly1d():
    x = np.arange(9.0)
    line = np.poly1d(np.polyfit(x, bale.asarray(2 * x + 1), 1))
    np.testing.assert_allclose(line(x), 2 * x + 1)
