"""Calls that cover the library's table of functions, for NumPy's arrays and for bale's."""

import numpy as np
from support import outcome, random_values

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
    "np.pad(a, 2, 'minimum', stat_length=(1, abs(n) + 1)) + 0",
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
    "np.quantile(a * 1.0, q, axes, method=method)",
    "np.percentile(a * 1.0, 37.5, axis, keepdims=True)",
    "np.nanquantile(a * 1.0, q, axis, method=method), np.nanpercentile(a * 1.0, 90)",
    "np.average(a, axis, w + 1, returned=True), np.average(a, axes), np.average(a, None, m + 1)",
    "np.cumsum(a, axis), np.cumsum(a), np.nancumsum(a, axis)",
    "np.cumprod(np.sign(a * 1), axis), np.nancumprod(np.sign(a * 1))",
    "np.cumulative_sum(a, axis=axis, include_initial=True)",
    "np.histogram(np.nan_to_num(a * 1), abs(n) + 1)",
    "np.histogram(a * 1, [-9, 0, 30], weights=m * 0.5, density=True)",
    "np.bincount(abs(np.nan_to_num(a)).astype('uint8').ravel(), m.ravel(), 5)",
    "np.vecdot(a * 1.0, a, axis=axis), np.tensordot(a * 1.0, w, (axis, 0))",
    "a[..., :3] @ np.ones((3, 2))",
]

# These take an array of two axes, and an `axis` of 0.
SELECTIONS = [
    "a[::-3, None, 5:], a.T, a.reshape(50, -1)[:, ::7], a.astype('float32'), a.view('int32')",
    "a[i], a[:, i], a[m], a[m[:, 0]], a[np.argsort(a[:, 0], stable=True)]",
    "np.median(a, 0), np.median(a, 1), np.sort(a, 1) + 0, np.argmax(a, 1)",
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
