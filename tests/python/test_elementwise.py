"""Every elementwise function against NumPy's, for every type and on every instruction set."""

import itertools

import bale
import numpy as np
import pytest
from bale._core import functions
from support import DTYPES, FLOATS, ISAS, assert_same, assert_within_ulps, outcome, special_values

ARITY = dict(functions())

INEXACT = {
    *("sin", "cos", "tan", "arcsin", "arccos", "arctan", "arctan2", "sinh", "cosh", "tanh"),
    *("arcsinh", "arccosh", "arctanh", "exp", "exp2", "expm1", "log", "log2", "log10", "log1p"),
    *("cbrt", "hypot", "power", "float_power", "logaddexp", "logaddexp2"),
}
NAMES = sorted(
    {getattr(np, name).__name__ for name, n in ARITY.items() if n < 3} & set(ARITY) - {"fix"}
)
NUMBERS = [True, 0, 1, 2, -1, 3, 100, 200, -200, 70_000, 2**63, -(2**70), 0.5, 2.0, -1.0, 1e300]


def check(name, *operands):
    expected = outcome(getattr(np, name), *operands)
    stored = [bale.wrap(x) if isinstance(x, np.ndarray) else x for x in operands]
    actual = outcome(getattr(bale, name), *stored)
    if isinstance(expected, type):
        assert actual is expected, operands
        return
    assert not isinstance(actual, type), (actual, operands)
    if name in INEXACT and expected.dtype.kind == "f":
        assert_within_ulps(actual, expected, 4)
    elif name in ("maximum", "minimum", "fmax", "fmin"):  # NumPy leaves the sign of a tie open
        np.testing.assert_array_equal(actual, expected, strict=True)
    elif name == "reciprocal" and expected.dtype.kind != "f":  # and that of an integer 1 / 0
        assert_same(actual, np.where(operands[0] == 0, 0, expected))
    else:
        assert_same(actual, expected)


@pytest.mark.parametrize("isa", ISAS)
@pytest.mark.parametrize("name", NAMES)
def test_special_values_of_all_types(name, isa):
    with bale.config(isa=isa):
        for dtypes in itertools.product(DTYPES, repeat=ARITY[name]):
            grids = list(np.meshgrid(*map(special_values, dtypes)))
            if name == "power" and np.result_type(*dtypes).kind == "i":
                check(name, *grids)
                grids[1] = np.maximum(grids[1], 0).astype(dtypes[1])
            check(name, *grids)


@pytest.mark.parametrize("name", [name for name in NAMES if ARITY[name] == 2])
def test_python_numbers_are_weak(name):
    for dtype, number in itertools.product(DTYPES, NUMBERS):
        values = special_values(dtype)
        small = np.dtype(dtype).itemsize == 1 and not isinstance(number, float)
        if abs(number) >= 2**63 and (
            dtype == "bool" or small or "logical" in name or name == "ldexp"
        ):
            continue  # NumPy fails here for want of a C long, by no rule
        check(name, values, number)
        if name != "ldexp":
            check(name, number, values)


@pytest.mark.parametrize("isa", ISAS)
@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("name", sorted(INEXACT - {"logaddexp", "logaddexp2"}))
def test_maths_is_within_4_ulp_over_the_whole_range(name, dtype, isa, rng):
    def sample():
        anything = rng.integers(0, 256, 40_000 * np.dtype(dtype).itemsize, "uint8").view(dtype)
        usual = [rng.uniform(-limit, limit, 20_000) for limit in (1, 10, 110, 760, 1e5)]
        edges = [rng.normal(edge, 0.3, 2_000) for edge in (88.7, 89.4, 128, 709.8, 710.5, 1024)]
        edges.append(np.log(np.finfo(dtype).max) - np.logspace(-15, 0, 100))
        values = np.concatenate([anything, *usual, *edges], dtype=dtype)
        return rng.permutation(np.where(np.isnan(values), np.nan, values))

    with bale.config(isa=isa):
        check(name, *(sample() for _ in range(ARITY[name])))


@pytest.mark.parametrize("isa", ISAS)
@pytest.mark.parametrize(("source", "target"), list(itertools.product(DTYPES, repeat=2)))
def test_astype(source, target, isa):
    values = special_values(source)
    if source in FLOATS and np.dtype(target).kind in "iu":  # beyond the range, NumPy has no rule
        values = values[(values > np.iinfo(target).min - 1) & (values < np.iinfo(target).max)]
    with bale.config(isa=isa):
        assert_same(bale.asarray(values).astype(target), values.astype(target))


@pytest.mark.parametrize(("left", "right"), list(itertools.product(DTYPES, repeat=2)))
def test_where_and_clip_promote(left, right):
    x, y = np.meshgrid(special_values(left), special_values(right))
    assert_same(bale.where(bale.asarray(y), bale.asarray(x), y), np.where(y, x, y))
    assert_same(bale.where(y, bale.asarray(x), 0.5), np.where(y, x, 0.5))
    np.testing.assert_array_equal(bale.clip(x, y, 100), np.clip(x, y, 100), strict=True)


def test_clip_takes_open_and_far_bounds():
    x = special_values("int8")
    for bounds in [(None, 5), (-5, None), (-1000, 1000), (None, None), (7, 3), (0.5, 2)]:
        assert_same(bale.asarray(x).clip(*bounds), x.clip(*bounds))


@pytest.mark.parametrize("dtype", ["int16", "uint8", "float32", "float64"])
@pytest.mark.parametrize("decimals", [0, 1, 3, -1])
def test_round(dtype, decimals, rng):
    x = np.abs(rng.normal(0, 50, 1000)).astype(dtype)
    assert_same(bale.round(x, decimals), np.round(x, decimals))


def test_other_spellings_are_the_same_functions():
    x = np.array([1, 2, 5])
    for name in ARITY.keys() - {*NAMES, "clip", "where"}:
        operands = [x] * ARITY[name]
        np.testing.assert_allclose(getattr(bale, name)(*operands), getattr(np, name)(*operands))


def test_numpy_operands_and_ufuncs_stay_lazy():
    x = np.arange(6, dtype="float32")
    a = bale.asarray(x)
    for result, expected in [
        (x + a, x + x),
        (np.float64(2) * a, np.float64(2) * x),
        (np.sqrt(a), np.sqrt(x)),
        ([1] - a, [1] - x),
        (np.max(a), x.max()),
    ]:
        assert result.flags.lazy
        assert_same(result, expected)


def test_any_nonzero_byte_of_a_bool_is_true():
    a = bale.wrap(np.array([0, 1, 2, 255], "uint8").view("bool"))
    assert (~a).tolist() == [True, False, False, False]
    assert (a & True).tolist() == [False, True, True, True]
    assert int(a.sum()) == 3


@pytest.mark.parametrize("isa", ISAS)
@pytest.mark.parametrize("dtype", [dtype for dtype in DTYPES if "int" in dtype])
def test_integers_divided_by_one_number(dtype, isa, rng):
    info = np.iinfo(dtype)
    powers = [2**bits + near for bits in range(1, info.bits + 1) for near in (-1, 0, 1)]
    drawn = rng.integers(1, info.max, 40, dtype) >> rng.integers(0, info.bits - 1, 40, dtype)
    anything = rng.integers(info.min, info.max, 1500, dtype, endpoint=True)
    for divisor in np.array([x for x in (*powers, *drawn, 7, 10) if 0 < x <= info.max], dtype):
        multiples = np.concatenate([anything, special_values(dtype)]) // divisor * divisor
        values = np.concatenate([anything, multiples, multiples - 1, special_values(dtype)])
        with bale.config(isa=isa):
            check("floor_divide", values, divisor)
            check("remainder", values, divisor)


@pytest.mark.parametrize("isa", ISAS)
@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("name", ["fmod", "remainder", "floor_divide"])
def test_remainders_of_floats_are_exact(name, dtype, isa, rng):
    info, count = np.finfo(dtype), 50_000
    exponents = rng.integers(info.minexp - info.nmant, info.maxexp - info.nmant - 9, count)
    divisors = np.ldexp(rng.normal(size=count), exponents).astype(dtype)
    quotients = rng.choice([-1, 1], count) * 2 ** np.linspace(-3, info.nmant + 3, count)
    multiples = (quotients.round() * divisors).astype(dtype)
    with bale.config(isa=isa):
        check(name, (quotients * divisors).astype(dtype), divisors)
        for near in multiples, np.nextafter(multiples, 0), np.nextafter(multiples, np.inf):
            check(name, near, divisors)
        for number in special_values(dtype):  # alone, so that no other takes it to the slow way
            for other in special_values(dtype):
                check(name, np.full(64, number), other)


@pytest.mark.parametrize("dtype", [*DTYPES, "float16"])
@pytest.mark.parametrize("exponent", [3, 4, 3.0])
def test_small_powers(dtype, exponent, rng):
    anything = rng.integers(0, 256 if dtype != "bool" else 2, 80_000, "uint8").view(dtype)
    check("power", np.where(anything == anything, anything, anything[0] * False), exponent)
