"""Faults that users met in other array libraries."""

import bale
import numpy as np
import pytest
from support import assert_same


def test_integers_to_a_negative_float_power():
    result = bale.asarray([1, 2, 3, 4], "int16") ** -1.0
    assert_same(result, np.array([1, 0.5, 1 / 3, 0.25]))


def test_remainder_by_zero_and_by_minus_one():
    result = bale.asarray([5, -(2**31)], "int32") % bale.asarray([0, -1], "int32")
    assert_same(result, np.array([0, 0], "int32"))


def test_number_beyond_the_dtype_overflows():
    with pytest.raises(OverflowError, match="128 is out of bounds for int8"):
        bale.asarray([1], "int8") * 128


def test_unsigned_subtraction_wraps():
    result = (bale.asarray([1, 9], "uint16") - bale.asarray([3, 2], "uint16")) / 2
    assert_same(result, np.array([32767, 3.5]))


def test_0d_array_stays_0d():
    assert_same((bale.asarray(3.0) * 2).compute(), np.array(6.0))


def test_sum_over_an_empty_axis():
    assert_same(bale.zeros((0, 3)).sum(axis=0), np.zeros(3))


def test_sum_of_big_endian_floats():
    values = np.arange(10, dtype=">f8")
    assert float(bale.asarray(values).sum()) == float(bale.wrap(values).sum()) == 45


@pytest.mark.parametrize("chunks", [1, 3, 7, 100])
def test_reversed_plus_itself(chunks):
    x = np.arange(20) ** 2
    a = bale.asarray(x, chunks=chunks)
    assert_same(a[::-1] + a, x[::-1] + x)


def test_slice_of_a_broadcast():
    x, y = np.arange(12).reshape(3, 4), np.arange(4)
    assert_same((bale.asarray(x) + bale.asarray(y))[:, 1], (x + y)[:, 1])


def test_mean_of_many_float32_ones():
    ones = bale.asarray(np.broadcast_to(np.float32(1), (2**25, 2)))
    assert_same(ones.mean(axis=0), np.ones(2, "float32"))


def test_chunks_beyond_2_gib_are_refused():
    with pytest.raises(ValueError, match="limit of 2 GiB"):
        bale.zeros((2**30,), "float64", chunks=(2**28 + 1,))


def test_one_element_of_tiny_blocks():
    x = np.arange(60).reshape(3, 4, 5)
    assert int(bale.asarray(x, blocks=(2, 1, 1))[1, 2, 3]) == x[1, 2, 3]
