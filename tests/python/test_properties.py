"""Random expressions, reductions and slices against NumPy, on every kind of array."""

import operator

import bale
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp
from support import (
    DTYPES,
    ISAS,
    assert_bits,
    assert_same,
    engines,
    holders,
    layouts,
    outcome,
    random_values,
    seeds,
    shapes,
    small_shapes,
)

# Only what is exact, so that whole expressions can be compared bit by bit.
BINARY = ["+", "-", "*", "/", "//", "%", "&", "|", "^", "<<", ">>", "<", "<=", "==", "!=", ">"]
UNARY = [
    "-({})",
    "~({})",
    "np.abs({})",
    "np.square({})",
    "np.isnan({})",
    "np.floor({})",
    "np.sqrt(({}).astype('float32'))",
    "({}).astype('bool')",
    "({}).astype('float64')",
]
REDUCTIONS = ["sum", "prod", "min", "max", "mean", "var", "std", "all", "any"]

numbers = st.sampled_from(["0", "1", "2", "-3", "128", "0.5", "-2.25", "True", "1e3"])
formulas = st.recursive(
    st.sampled_from("abc"),
    lambda inner: st.one_of(
        st.builds("({} {} {})".format, inner, st.sampled_from(BINARY), inner | numbers),
        st.builds("({} {} {})".format, numbers, st.sampled_from(BINARY), inner),
        st.builds(str.format, st.sampled_from(UNARY), inner),
        st.builds("np.where({}, {}, {})".format, inner, inner, inner),
    ),
    max_leaves=6,
)


@st.composite
def broadcast_shapes(draw, shape):
    """Usually a shape that broadcasts to the given one."""
    if draw(st.integers(0, 30)) == 30:
        return (*shape[:-1], 2)
    if draw(st.booleans()):
        return shape
    tail = shape[draw(st.integers(0, len(shape))) :]
    return tuple(draw(st.sampled_from([length, length, 1])) for length in tail)


@given(st.data(), formulas, shapes(), engines, seeds)
def test_expressions(folder, data, text, shape, engine, rng):
    raw = {
        name: random_values(
            rng, data.draw(broadcast_shapes(shape)), data.draw(st.sampled_from(DTYPES))
        )
        for name in "abc"
    }
    stored = {name: data.draw(holders(values, folder)) for name, values in raw.items()}
    expected = outcome(eval, text, {"np": np, **raw})
    with bale.config(engine=engine):
        for build in (
            lambda: eval(text, {"np": bale, **stored}),
            lambda: bale.evaluate(text, **stored),
        ):
            if isinstance(expected, type):  # NumPy looks at the types first, and bale at the shapes
                misfit = outcome(np.broadcast, *raw.values()) is ValueError
                assert outcome(build) in (expected, misfit and ValueError)
                continue
            assert_same(build(), expected)
            codec = data.draw(st.sampled_from(["pack", "lz4", "none"]))
            assert_same(
                build().compute(codec=codec, **data.draw(layouts(expected.shape))), expected
            )


def axes_of(ndim):
    some = st.integers(-ndim - 1, ndim)
    return st.none() | hnp.valid_tuple_axes(ndim) | some | st.tuples(some, some)


@given(st.data(), st.sampled_from(REDUCTIONS), shapes(), st.sampled_from(DTYPES), seeds)
def test_reductions(folder, data, name, shape, dtype, rng):
    values = random_values(rng, shape, dtype, special=data.draw(st.sampled_from([0, 0.001, 0.1])))
    if values.dtype.kind == "f":  # whether a partial result overflows depends on the order
        values = np.where(np.isfinite(values) & (np.abs(values) > 1e20), 1, values)
        if name == "prod":
            values = np.where(np.isfinite(values), np.sign(values) + values / 1e13, values)
    keywords = {"axis": data.draw(axes_of(len(shape))), "keepdims": data.draw(st.booleans())}
    if name in ("var", "std"):
        keywords["ddof"] = data.draw(st.sampled_from([0, 1, 2.5]))
    if not shape and keywords["axis"] in [(0,), (-1,)]:
        return

    expected = outcome(getattr(np, name), values, **keywords)
    actual = outcome(getattr(data.draw(holders(values, folder)), name), **keywords)
    if isinstance(expected, type):
        assert isinstance(actual, type)
        assert issubclass(actual, ValueError)
    elif expected.dtype.kind != "f" or name in ("min", "max"):
        np.testing.assert_array_equal(actual, expected, strict=True)
    else:
        assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype)
        wide = values.astype("float64").astype("longdouble")
        exact = outcome(getattr(np, name), wide, **keywords).astype(expected.dtype)
        scale = np.abs(wide[np.isfinite(wide)]).sum() if name in ("sum", "mean") else 0
        tolerance = 2e-7 if expected.dtype == "float32" else 1e-12
        np.testing.assert_allclose(actual, exact, tolerance, float(scale) * 1e-15)


@given(st.data(), shapes(), st.sampled_from(DTYPES), engines, seeds)
def test_slices_of_stored_and_lazy_arrays(folder, data, shape, dtype, engine, rng):
    expected = random_values(rng, shape, dtype)
    actual = data.draw(holders(expected, folder))
    for _ in range(2):
        if data.draw(st.booleans()):
            other = random_values(rng, expected.shape[1:], dtype)
            expected, actual = np.asarray(expected * other), actual * other
        key = data.draw(hnp.basic_indices(expected.shape, allow_newaxis=True, max_dims=6))
        expected, actual = np.asarray(expected[key]), actual[key]
        assert_same(actual, expected)
    with bale.config(engine=engine):
        assert_same(actual.compute(), expected)
        assert_same(actual.any(), expected.any())


@given(st.data(), small_shapes, st.sampled_from(DTYPES), seeds)
def test_bad_indices_raise_as_in_numpy(data, shape, dtype, rng):
    values = random_values(rng, shape, dtype)
    parts = st.integers(-7, 7) | st.sampled_from(
        [..., None, slice(None, None, 0), slice(9, -9, -2), 0.5, "x"]
    )
    key = tuple(data.draw(st.lists(parts, max_size=2)))
    expected = outcome(operator.getitem, values, key)
    actual = outcome(operator.getitem, bale.asarray(values), key)
    if isinstance(expected, type):
        assert actual in (IndexError, ValueError)
    else:
        assert_same(actual, expected)


@pytest.mark.parametrize("name", ["sum", "prod", "mean", "std", "max"])
@pytest.mark.parametrize("axis", [None, 0, 1, 2, (0, 2)])
def test_results_do_not_depend_on_threads_budget_engine_or_instruction_set(name, axis, rng):
    x, y = 1 + rng.normal(0, 1e-3, (2, 150, 70, 190))
    a = bale.asarray(x)
    b = bale.asarray(y, chunks=(150, 16, 64), blocks=(50, 8, 32))
    result = getattr((a * b / a.mean(axis=0)), name)(axis=axis)
    with bale.config(threads=1, engine="interpreter"):
        first = np.asarray(result)
    np.testing.assert_allclose(first, getattr(x * y / x.mean(axis=0), name)(axis=axis), 1e-9)
    for settings in [
        {"threads": 2},
        {"threads": 7},
        {"memory": "3MB"},
        {"engine": "compiler"},
        *({"isa": i} for i in ISAS),
    ]:
        with bale.config(**settings):
            assert_bits(result, first)


@pytest.mark.parametrize("codec", ["pack", "zstd"])
def test_files_are_the_same_bytes_for_every_thread_count(tmp_path, codec, rng):
    a = bale.asarray(rng.normal(size=(40, 50_000)).round(2))
    for threads in (1, 2, 5):
        with bale.config(threads=threads):
            bale.save(tmp_path / f"{threads}.b2nd", bale.sin(a).round(3), codec=codec)
    assert len({path.read_bytes() for path in tmp_path.iterdir()}) == 1
