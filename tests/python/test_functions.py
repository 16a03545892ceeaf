"""The functions of the library's table. Each call is made on NumPy's array and on bale's."""

import inspect

import bale
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import (
    DTYPES,
    assert_close,
    assert_same,
    budgets,
    holders,
    outcome,
    random_values,
    seeds,
    shapes,
)

METHODS = """inverted_cdf averaged_inverted_cdf closest_observation interpolated_inverted_cdf hazen
weibull linear median_unbiased normal_unbiased lower higher midpoint nearest""".split()  # noqa: SIM905

# `a` is the array, `axis` one of its axes, `axes` some, `n` a small integer, `q` some quantiles,
# `i` some indices along `axis`, `w` weights along it, `v` some values, and `m` a mask for `a`.
EXACT = [
    "np.concatenate([a, a[::-1], a * 2], axis)",
    "np.concatenate([a, v], None)",
    "np.stack([a, a + 1, a], axis)",
    "np.vstack([a, a]), np.hstack([a, a]), np.dstack([a, a]), np.column_stack([a, a])",
    "np.append(a, a, axis)",
    "np.array_split(a, abs(n) + 1, axis)",
    "np.split(a, [1, n, 5], axis)",
    "np.split(a, 2, axis)",
    "np.unstack(a[:5])",
    "np.roll(a, n), np.roll(a, n * 50, axis), np.roll(a, n, axes)",
    "np.tile(a, abs(n)), np.tile(a, (2, 1, 1))",
    "np.repeat(a, abs(n), axis), np.repeat(a, 2)",
    "np.repeat(a, w % 3, axis)",
    "np.pad(a, (abs(n), 1), constant_values=(1, 0))",
    *(f"np.pad(a, (abs(n), 2), '{mode}')" for mode in ("edge", "wrap", "reflect", "symmetric")),
    "np.pad(a, 1, 'maximum') + 0",
    "np.take(a, i, axis), np.take(a, i)",
    "np.take(a, i * 3, axis, mode='wrap'), np.take(a, i * 3, axis, mode='clip')",
    "np.take_along_axis(a, np.argsort(a, axis, stable=True), axis)",
    "np.take_along_axis(a, np.argmax(a, axis, keepdims=True), axis)",
    "np.compress(w > 1, a, axis), np.extract(m, a)",
    "np.diff(a, abs(n), axis), np.diff(a, axis=axis, prepend=1, append=a)",
    "np.tril(a[..., :500], n), np.triu(a[..., :500], n)",
    "np.meshgrid(a.ravel()[:9], v, i), np.meshgrid(v, a.ravel()[:9], indexing='ij', sparse=True)",
    "np.moveaxis(a, axis, 0), np.swapaxes(a, axis, -1), np.flip(a, axes), a.mT",
    "np.expand_dims(a, axes), np.atleast_2d(a), np.fliplr(a)",
    "np.broadcast_arrays(a, a[..., :1], 1)",
    "a.ravel('F'), a.flatten()",
    "np.argmin(a), np.argmax(a), np.argmin(a, axis), np.argmax(a, axis, keepdims=True)",
    "np.nanargmin(a, axis), np.nanargmax(a)",
    "np.count_nonzero(a, axes), np.count_nonzero(a, axis, keepdims=True)",
    "np.nanmin(a, axes) + 0, np.nanmax(a, axis, keepdims=True) + 0, np.ptp(a, axes) + 0",
    "np.max(a, axis, initial=1, where=m) + 0, np.all(a, axes, where=m), np.any(a, where=m)",
    "np.median(a, axes) + 0, np.median(a) + 0, np.median(a, axis, keepdims=True) + 0",
    "np.sort(a, axis) + 0, np.sort(a, None) + 0",
    "np.argsort(a, axis, stable=True), np.argsort(a, None, kind='stable')",
    "np.unique(a) + 0, np.unique(a, True, True, True)[1:]",
    "np.unique_all(a)[1:], np.unique(a, return_counts=True)[1]",
    "np.searchsorted(np.sort(a, None), v), np.searchsorted(np.sort(v), a, 'right')",
    "np.searchsorted(a.ravel(), v, sorter=np.argsort(a, None))",
    "np.digitize(a, [-5, 0, 0, 7.5]), np.digitize(a, [7, 2, -1], right=True)",
    "np.isin(a, v), np.isin(v, a, invert=True)",
    "np.nonzero(a), np.flatnonzero(a), np.argwhere(a), np.where(a > 3)",
    "np.histogram(a, [-9, 0, 1, 1, 30])",
    "np.histogram(a * 1, 7, (-10, 25))",
    "np.nan_to_num(a), np.isclose(a, a + 1e-9), np.allclose(a, a), np.array_equal(a, a, True)",
    "np.zeros_like(a), np.full_like(a, 1, 'int8'), np.clip(a, 0, 1) + 0",
]

# These get moderate values and NaNs, and NumPy computes in double precision.
CLOSE = [
    "np.nansum(a, axes), np.nanprod(a / 20, axis), np.nanmean(a, axes, keepdims=True)",
    "np.nanvar(a, axes), np.nanstd(a, axis, ddof=1)",
    "np.sum(a, axis, where=m, initial=2), np.mean(a, axes, where=m), np.std(a, axis, where=m)",
    "np.nanmedian(a, axis), np.nanmedian(a)",
    "np.quantile(a * 1.0, q, axes, method=method), np.percentile(a * 1.0, 37.5, axis, keepdims=True)",
    "np.nanquantile(a * 1.0, q, axis, method=method), np.nanpercentile(a * 1.0, 90)",
    "np.average(a, axis, w + 1, returned=True), np.average(a, axes), np.average(a, None, m + 1)",
    "np.cumsum(a, axis), np.cumsum(a), np.nancumsum(a, axis)",
    "np.cumprod(np.sign(a * 1), axis), np.nancumprod(np.sign(a * 1))",
    "np.cumulative_sum(a, axis=axis, include_initial=True)",
    "np.histogram(np.nan_to_num(a * 1), abs(n) + 1)",
    "np.histogram(a * 1, [-9, 0, 30], weights=m * 0.5, density=True)",
    "np.bincount(abs(np.nan_to_num(a)).astype('uint8').ravel(), m.ravel(), 5)",
    "np.vecdot(a * 1.0, a, axis=axis), np.tensordot(a * 1.0, w, (axis, 0)), a[..., :3] @ np.ones((3, 2))",
]


def leaves(result):
    if isinstance(result, tuple | list):
        return [leaf for part in result for leaf in leaves(part)]
    return [np.asarray(result)]


def evaluate(text, **names):
    found = []
    failure = outcome(lambda: found.extend(leaves(eval(text, {"np": np, **names}))))
    return failure if isinstance(failure, type) else found


def arguments(rng, x):
    axis = int(rng.integers(-x.ndim, x.ndim))
    length = x.shape[axis]
    return {
        "axis": axis,
        "axes": tuple(int(axis) for axis in rng.permutation(x.ndim)[: rng.integers(1, 4)]),
        "n": int(rng.integers(-4, 5)),
        "q": rng.choice([0, 0.25, 0.5, 1, rng.random()], rng.choice([1, 2, 9])),
        "method": str(rng.choice(METHODS)),
        "i": rng.integers(-length, max(length, 1), rng.integers(1, 9)),
        "w": rng.integers(0, 9, length),
        "v": random_values(rng, 6, x.dtype.name),
        "m": rng.random(x.shape) < 0.6,
    }


few = settings(max_examples=settings.default.max_examples // 12)
with_axes = shapes().filter(len)


@pytest.mark.parametrize("text", EXACT)
@few
@given(st.data(), with_axes, st.sampled_from(DTYPES), seeds, budgets)
def test_values_are_numpys(folder, text, data, shape, dtype, rng, memory):
    x = random_values(rng, shape, dtype, rng.choice([0, 0.1]))
    names = arguments(rng, x)
    expected = evaluate(text, a=x, **names)
    a = data.draw(holders(x, folder))
    with bale.config(memory=memory):
        actual = evaluate(text, a=a, **names)
    if isinstance(expected, type) or isinstance(actual, type):
        assert x.size == 0 or actual is expected
        return
    for ours, theirs in zip(actual, expected, strict=True):
        assert_same(ours, theirs)


@pytest.mark.parametrize("text", CLOSE)
@few
@given(st.data(), with_axes.filter(all), st.sampled_from(DTYPES), seeds, budgets)
def test_values_are_close_to_numpys(folder, text, data, shape, dtype, rng, memory):
    x = random_values(rng, shape, dtype, 0)
    x = x % 50 if x.dtype.kind == "u" else x
    if x.dtype.kind == "f":
        x[rng.random(shape) < rng.choice([0, 0.01, 0.7])] = np.nan
    names = arguments(rng, x)
    narrow = evaluate(text, a=x, **names)
    wide = evaluate(text, a=x.astype("float64") if dtype == "float32" else x, **names)
    a = data.draw(holders(x, folder))
    with bale.config(memory=memory):
        actual = evaluate(text, a=a, **names)
    if isinstance(narrow, type):
        assert actual is narrow
        return
    for ours, typed, theirs in zip(actual, narrow, wide, strict=True):
        assert ours.dtype == typed.dtype or "nanq" in text  # NumPy's depends on which lanes are NaN
        assert_close(ours, (theirs if ours.dtype.kind == "f" else typed).astype(ours.dtype))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("dtype", ["float32", "float64", "int32"])
def test_quantiles_have_numpys_bits(method, dtype, rng):
    x = random_values(rng, (40, 7), dtype, 0)
    for q in (0.3, 1, [0, 0.0125, 0.5, 0.77, 1], np.float32(0.5)):
        assert_same(bale.quantile(x, q, 0, method=method), np.quantile(x, q, 0, method=method))


@given(st.data(), with_axes.filter(all), st.sampled_from(["float64", "int16"]), seeds, budgets)
def test_groupby_is_each_groups_reduction(folder, data, shape, dtype, rng, memory):
    x = random_values(rng, shape, dtype, 0)
    name = str(rng.choice(["mean", "sum", "nanstd", "max", "median", "argmin", "count_nonzero"]))
    axis = int(rng.integers(-x.ndim, x.ndim))
    labels = rng.integers(-3, rng.choice([-2, 9, 60]), x.shape[axis])
    labels = np.sort(labels) if rng.random() < 0.3 else labels
    layers = [getattr(np, name)(x.compress(labels == i, axis), axis) for i in np.unique(labels)]
    a = data.draw(holders(x, folder))
    with bale.config(memory=memory):
        assert_close(bale.groupby(a, labels, name, axis=axis), np.stack(layers, axis))


def test_groupby_takes_options_and_names_what_is_wrong():
    x = np.arange(12.0).reshape(6, 2)
    labels = [2.5, np.nan, 2.5, 0, np.nan, 2.5]
    assert bale.groupby(x, labels, "quantile", q=0.25).tolist() == [[6, 7], [2, 3], [3.5, 4.5]]
    assert bale.groupby(x, [0, 0, 0, 1, 1, 1], "var", ddof=1).tolist() == [[4, 4], [4, 4]]
    assert bale.groupby(x[:0], [], "max").shape == (0, 2)
    with pytest.raises(ValueError, match=r"labels have shape \(2,\), but axis 0"):
        bale.groupby(x, [0, 1], "mean")
    with pytest.raises(ValueError, match="no such reduction 'avg'"):
        bale.groupby(x, labels, "avg")


def test_errors_that_depend_on_values_come_when_those_are_computed():
    with pytest.raises(ValueError, match="all elements of a lane are NaN"):
        bale.nanargmax([[np.nan, 1], [np.nan, 2]], axis=0).tolist()
    with pytest.raises(ZeroDivisionError, match="weights sum to zero"):
        float(bale.average([1, 2], weights=[1, -1]))


def test_descending_order_is_stable():
    assert bale.argsort([1, 3, 1, 3], descending=True).tolist() == [1, 3, 0, 2]
    a = bale.asarray([[2, 1], [0, 5]])
    assert bale.sort(a, descending=True).tolist() == [[2, 1], [5, 0]]
    a.sort(axis=0)
    assert a.tolist() == [[0, 1], [2, 5]]


def test_eye_is_lazy_unless_it_is_given_storage():
    assert_same(bale.eye(3, 5, 1, "int8", codec="zstd"), np.eye(3, 5, 1, "int8"))
    assert_same(bale.identity(10**9)[-2:, -3:], np.eye(2, 3, 1))


def test_every_routine_has_a_signature_and_names_a_wrong_argument():
    for name, signature, _ in bale._core.routines():
        assert list(inspect.signature(getattr(bale, name)).parameters), name
        with pytest.raises(TypeError, match=f"{name}: it has no parameter 'colour'"):
            bale._array.call(name, *[1] * (signature[0] != "*"), colour=1)
