"""The functions of the library's table. Each call is made on NumPy's array and on bale's."""

import inspect
import itertools
from operator import attrgetter

import bale
import numpy as np
import pytest
from calls import CLOSE, EXACT, METHODS, arguments, evaluate
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from support import (
    DTYPES,
    assert_close,
    assert_same,
    budgets,
    holders,
    layouts,
    outcome,
    random_values,
    seeds,
    shapes,
    within,
)

few = settings(max_examples=settings.default.max_examples // 12)
with_axes = shapes().filter(len)


@pytest.mark.parametrize("text", EXACT)
@few
@given(st.data(), with_axes, st.sampled_from(DTYPES), seeds, budgets)
def test_values_are_numpys(folder, text, data, shape, dtype, rng, memory):
    x = random_values(rng, shape, dtype, rng.choice([0, 0.1]))
    assume(x.size or "mode='wrap'" not in text)  # NumPy would never return
    names = arguments(rng, x)
    expected = evaluate(text, a=x, **names)
    a = data.draw(holders(x, folder))
    with within(memory):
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
    with within(memory):
        actual = evaluate(text, a=a, **names)
    if isinstance(narrow, type):
        assert actual is narrow
        return
    for ours, typed, theirs in zip(actual, narrow, wide, strict=True):
        assert ours.dtype == typed.dtype or "nanq" in text  # NumPy's depends on which lanes are NaN
        if dtype == "float32" and "quantile" in text:  # neighbours are subtracted in float32
            ours = ours.astype(dtype)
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
    labels = np.resize(labels[:12], labels.size) if rng.random() < 0.3 else labels
    layers = [getattr(np, name)(x.compress(labels == i, axis), axis) for i in np.unique(labels)]
    a = data.draw(holders(x, folder))
    with within(memory):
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
    with pytest.raises(ValueError, match="all elements of a slice are NaN"):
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
    assert_same(bale.identity(10**8)[-2:, -3:], np.eye(2, 3, 1))


def test_every_routine_has_a_signature_and_names_a_wrong_argument():
    for name, signature, _ in bale._core.routines():
        owners = {"random": bale.random.default_rng(), "fft": bale.fft, "ndimage": bale.ndimage}
        owner = owners.get(name.partition(".")[0], bale)
        if name.startswith("ufunc."):
            continue  # its methods take their arguments in another order
        function = getattr(owner, name.rpartition(".")[2], None) or attrgetter(name)(bale)
        assert list(inspect.signature(function).parameters), name
        with pytest.raises(TypeError, match=f"{name}: it has no parameter 'colour'"):
            bale._array.call(name, *[1] * (signature[0] != "*"), colour=1)


@pytest.mark.parametrize(
    "subscripts",
    [
        *[
            "ijk,k,jk->ji",
            "ijk,k,jk",
            "...k,k,...k->...",
            "i...,k,jk->...i",
            "Bak,k,ak",
            "ijk,l,mn->",
        ],
        *["i j k , k, jk -> k", "ijk,k", "ijk,k,jk,", "ij,k,jk", "ijk,k,jk->z", "ijk,j,jk"],
        *["...k,k,jk->k", "ijk,k,jk->ii", "ij1,k,jk", "ijk,k,jk->i,j", "......k,k,jk", "ijk,k,jk-"],
    ],
)
@pytest.mark.parametrize("dtypes", ["? ? ?", "i1 u1 f4", "i2 i2 ?"])
def test_einsum_is_numpys(rng, subscripts, dtypes):
    shapes = zip([(2, 3, 4), 4, (3, 4)], dtypes.split(), strict=True)
    operands = [rng.integers(0, 9, shape).astype(dtype) for shape, dtype in shapes]
    expected = outcome(np.einsum, subscripts, *operands)
    actual = outcome(np.einsum, subscripts, *map(bale.asarray, operands))
    assert_same_outcome(actual, expected)


@pytest.mark.parametrize(
    "arguments", [(3, 0), (5, -1), ((2, 3),), ((2, 2), (1, 1)), (5, 0), (2,), (2, 2), (-1, 0)]
)
def test_sliding_windows_are_numpys(arguments):
    values = np.arange(20).reshape(4, 5)
    expected = outcome(np.lib.stride_tricks.sliding_window_view, values, *arguments)
    actual = outcome(bale.lib.stride_tricks.sliding_window_view, values, *arguments)
    assert_same_outcome(actual, expected)


def assert_same_outcome(actual, expected):
    if isinstance(expected, type):
        assert actual is expected
    else:
        assert_same(actual, expected)


@given(seeds, st.sampled_from(["turns", "runs", "steps", "any"]), st.integers(0, 2), st.data())
@settings(max_examples=150)
def test_a_stack_of_reductions_of_groups_is_numpys(rng, grouping, axis, data):
    formulas = [
        lambda x: np.nanmean(x, axis),
        lambda x: np.nanstd(x * 2, axis) + other[:1, :1],
        lambda x: np.sum(np.where(x > other[0, 0], np.zeros_like(x), x), axis).T[::-1],
        lambda x: np.max(
            x.T[::-1] - np.nanmin(x, axis, keepdims=True).T, (2 - axis, (1 - axis) % 3)
        ),
        lambda x: np.argmax(x, axis) + x.shape[axis] + x.sum(),
        lambda x: x.min(axis) + next(numbers),
        lambda x: np.median(x, axis),
    ]
    formula, count = data.draw(st.sampled_from(formulas)), int(rng.integers(2, 5))
    values, other = random_values(rng, rng.integers(8, 14, 3), "float64", 0), rng.random((2, 2))
    positions, to = np.arange(values.shape[axis]), int(rng.integers(2))
    groups = {
        "turns": [positions[i::count] for i in range(count)],
        "runs": [slice(x[0], x[-1] + 1) for x in np.array_split(positions, count)],
        "steps": [slice(i, None, count) for i in range(count)],
        "any": np.array_split(rng.permutation(positions) - 5, count),
    }[grouping]
    results = []
    for x in (bale.asarray(values, **data.draw(layouts(values.shape))), values):
        numbers, source = itertools.count(), x[::-1] if to else x
        parts = [formula(source[(slice(None),) * axis + (group,)]) for group in groups]
        results.append([np.stack(parts, to), np.concatenate([part[None] for part in parts])])
    for actual, expected in zip(*results, strict=True):
        assert_close(actual, expected)


@pytest.mark.parametrize("dtype", ["uint8", "int32", "uint32", "int64", "uint64", "float32"])
def test_the_last_bin_has_its_edge_even_at_the_end_of_the_type(dtype):
    top = np.inf if dtype == "float32" else np.iinfo(dtype).max
    values = np.array([0, 1, 5, 9, 9, 10, top - 1, top], dtype)
    for edges in np.array([[0, 5, 9], [0, 5, top], [1, top, top], [9, 9, 9]], dtype):
        assert_same(bale.histogram(bale.asarray(values), edges)[0], np.histogram(values, edges)[0])


@pytest.mark.parametrize("dtype", ["float32", "int16", "complex128"])
@pytest.mark.parametrize(
    "options",
    [
        {"mode": "linear_ramp"},
        {"mode": "linear_ramp", "end_values": (7, 2)},
        {"mode": "mean", "stat_length": (2, 9)},
        {"mode": "reflect", "reflect_type": "odd"},
        {"mode": "symmetric", "reflect_type": "odd"},
    ],
    ids=str,
)
def test_pad_takes_numpys_options(dtype, options):
    x = np.random.default_rng(0).uniform(0, 99, (4, 5)).astype(dtype)
    for widths in 1, (3, 0), (9, 14):
        actual, expected = (np.pad(a, widths, **options) for a in (bale.asarray(x), x))
        assert actual.dtype == expected.dtype
        np.testing.assert_allclose(np.asarray(actual), expected, atol=1e-3)
