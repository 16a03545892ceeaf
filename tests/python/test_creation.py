import bale
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import DTYPES, FLOATS, assert_bits, assert_same, field, outcome, shapes

FIELDS = [
    "navy_winds_f32",
    "ocean_temp_f32",
    "etopo5_i16",
    "landsat8_u16",
    "radolan_precip_f32",
    "boxpol_rainsum_f64",
]


@pytest.mark.parametrize("dtype", [None, *DTYPES])
@pytest.mark.parametrize("shape", [(), 5, (0, 3), (1,) * 16, (3, 4)])
def test_constants(shape, dtype):
    assert_same(bale.zeros(shape, dtype), np.zeros(shape, dtype))
    assert_same(bale.empty(shape, dtype), np.zeros(shape, dtype))
    assert_same(bale.ones(shape, dtype), np.ones(shape, dtype))
    for value in (7, 2.5, True, np.int8(3), -0.0):
        assert_same(bale.full(shape, value, dtype), np.full(shape, value, dtype))


def test_a_huge_constant_costs_nothing(tmp_path):
    a = bale.full((10**7, 10**7), 3, "int16")
    assert a.cbytes < 100
    assert int(a[-1, 12345]) == 3
    assert int((a * 2).sum()) == 6 * 10**14
    assert float(a.std()) == 0
    assert (a + 1).compute().cbytes < 100
    assert (a - a.mean(axis=0)).any(axis=1)[:3].tolist() == [False] * 3
    bale.zeros(a.shape, path=tmp_path / "zeros.b2nd")
    assert (tmp_path / "zeros.b2nd").stat().st_size < 1000
    assert float(bale.open(tmp_path / "zeros.b2nd").max()) == 0


@pytest.mark.parametrize("name", ["sum", "prod", "min", "mean", "var", "all"])
@pytest.mark.parametrize("value", [3, -1.5, np.nan, np.inf])
def test_reductions_of_constants(name, value):
    expected = getattr(np.full((13, 2), value), name)(axis=0)
    assert_same(getattr(bale.full((13, 2), value), name)(axis=0), expected)


bounds = st.integers(-300, 300) | st.floats(-300, 300)


@given(
    bounds,
    bounds,
    st.sampled_from([1, -1, 7, -3, 0.1, -0.37, 2.5]),
    st.sampled_from([None, *DTYPES]),
)
def test_arange(start, stop, step, dtype):
    expected = outcome(np.arange, start, stop, step, dtype)
    if isinstance(expected, type):
        assert outcome(bale.arange, start, stop, step, dtype) in (TypeError, OverflowError)
    else:
        assert_same(bale.arange(start, stop, step, dtype), expected)


def test_arange_is_exact_near_the_limits():
    assert bale.arange(2**63 - 3, 2**63 - 1).tolist() == [2**63 - 3, 2**63 - 2]
    assert_same(bale.arange(100_000), np.arange(100_000))
    with pytest.raises(ValueError, match="step cannot be zero"):
        bale.arange(0, 5, 0)


@given(
    bounds, bounds, st.integers(0, 3000), st.booleans(), st.sampled_from([None, "int32", *FLOATS])
)
def test_linspace(start, stop, count, endpoint, dtype):
    expected = np.linspace(start, stop, count, endpoint, dtype=dtype)
    assert_same(bale.linspace(start, stop, count, endpoint, dtype=dtype), expected)


@given(shapes(), st.sampled_from(DTYPES), st.integers(8, 10**5), st.integers(1, 50))
def test_advice_keeps_to_its_bounds(shape, dtype, block_limit, factor):
    size = np.dtype(dtype).itemsize
    chunks, blocks = bale.advise(
        shape, dtype, block_bytes=(0, block_limit), chunk_bytes=(0, block_limit * factor)
    )
    assert np.prod(blocks) * size <= block_limit
    assert np.prod(chunks) * size <= block_limit * factor
    assert bale.zeros(shape, dtype, chunks=chunks, blocks=blocks).blocks == blocks


def test_advice_reaches_its_minimum_and_matches_creators():
    shape = (1000, 700, 900)
    chunks, blocks = bale.advise(shape, "f4", block_bytes=(2**20, 0), chunk_bytes=(2**26, 0))
    assert np.prod(blocks) * 4 >= 2**20
    assert np.prod(chunks) * 4 >= 2**26
    assert bale.advise(shape, "f4") == (bale.zeros(shape).chunks, bale.zeros(shape).blocks)


@pytest.mark.parametrize(
    ("keywords", "error", "message"),
    [
        ({"shape": (2, -1)}, ValueError, "negative dimensions"),
        ({"shape": (1,) * 17}, ValueError, "0 to 16 dimensions"),
        ({"shape": (2**40, 2**40)}, ValueError, "too big"),
        ({"shape": 2.5}, TypeError, "integer"),
        ({"dtype": "longdouble"}, TypeError, "float128"),
        ({"codec": "gzip"}, ValueError, "unknown codec 'gzip'; choose from"),
        ({"level": 0}, ValueError, "from 1 to 9"),
        ({"chunks": (2,)}, ValueError, "1 dimensions"),
        ({"chunks": (0, 1)}, ValueError, "must be positive"),
        ({"chunks": (2, 2), "blocks": (3, 1)}, ValueError, "do not fit"),
        ({"chunk": (2, 2)}, TypeError, "unexpected keyword argument 'chunk'"),
    ],
)
def test_bad_arguments_are_named(keywords, error, message):
    with pytest.raises(error, match=message):
        bale.zeros(**{"shape": (4, 4), **keywords})


def test_a_mask_is_never_dropped():
    with pytest.raises(TypeError, match="mask"):
        bale.asarray(np.ma.masked_equal([1, 2], 2))


def test_pack_keeps_the_real_fields_and_beats_lz4():
    gains = []
    for values in map(field, FIELDS):
        packed = bale.asarray(values)
        assert_bits(packed, values)
        gains.append(bale.asarray(values, codec="lz4").cbytes / packed.cbytes)
    assert np.prod(gains) >= 1


@pytest.mark.parametrize("dtype", DTYPES[1:])
def test_random_bytes_grow_by_under_2_percent(dtype, rng):
    values = rng.integers(0, 256, 2**20, "uint8").view(dtype)
    packed = bale.asarray(values)
    assert_bits(packed, values)
    assert packed.cbytes < 1.02 * values.nbytes


@pytest.mark.parametrize("dtype", ["U5", "S5"])
def test_a_zero_that_fills_text_is_spelled_out(dtype):
    for value in (0, 0.0, False):
        assert_same(bale.full(2, value, dtype), np.full(2, value, dtype))
    assert_same(bale.zeros_like(bale.ones(2, dtype)), np.zeros(2, dtype))
