"""What NumPy, DLPack and the Array API get from an array."""

import bale
import numpy as np
import pytest
from support import assert_same


@pytest.fixture
def huge():
    """Eight terabytes, so whatever decompresses it fails."""
    return bale.arange(10**6)[:, None] * bale.arange(10**6)


def test_numpys_functions_and_operators_give_lazy_arrays(huge):
    results = [np.mean(huge), np.sqrt(huge), np.add.reduce(huge), np.maximum.reduce(huge, None)]
    results += [np.add.accumulate(huge), np.ones(10**6) * huge, np.float32(2) < huge]
    assert {type(result) for result in results} == {bale.Array}
    assert (np.shape(huge), np.ndim(huge)) == ((10**6, 10**6), 2)


@pytest.mark.parametrize("text", ["np.packbits(a)", "np.matvec(a, a)", "np.sort_complex(a)"])
def test_what_bale_lacks_raises_and_decompresses_nothing(huge, text):
    with pytest.raises(TypeError, match=r"bale has no numpy|NotImplemented"):
        eval(text, {"np": np, "a": huge})


def test_ufunc_methods_and_out_are_numpys(rng):
    x = rng.integers(-9, 9, (4, 5))
    a, out = bale.asarray(x), bale.zeros((4, 5), "int64")
    assert_same(np.add.reduce(a), np.add.reduce(x))
    assert_same(np.minimum.reduce(a, None), np.minimum.reduce(x, None))
    assert_same(np.multiply.accumulate(a, 1), np.multiply.accumulate(x, 1))
    assert np.subtract(a, 1, out=out) is out
    assert_same(out, x - 1)
    total = x.copy()
    total += a
    assert_same(total, 2 * x)


def test_another_librarys_array_gets_its_turn():
    class Other:
        def __array_ufunc__(self, *arguments, **keywords):
            return "ufunc"

        def __array_function__(self, *arguments):
            return "function"

    a = bale.ones(2)
    assert (np.add(a, Other()), np.concatenate([a, Other()])) == ("ufunc", "function")


def test_dlpack_copies_what_is_compressed_and_shares_what_is_wrapped():
    x = np.arange(6.0).reshape(2, 3)
    assert_same(np.from_dlpack(bale.asarray(x).T + 1), x.T + 1)
    assert np.shares_memory(np.from_dlpack(bale.wrap(x), copy=False), x)
    assert_same(bale.from_dlpack(x), x)
    with pytest.raises(BufferError, match="without a copy"):
        np.from_dlpack(bale.asarray(x), copy=False)


def test_the_namespace_is_the_package():
    assert bale.ones(1).__array_namespace__(api_version=bale.__array_api_version__) is bale
    with pytest.raises(ValueError, match="versions are"):
        bale.ones(1).__array_namespace__(api_version="1999.01")


def test_what_is_no_operand_is_not_in_an_array():
    assert [x in bale.arange(3) for x in (2, 3, "2", None)] == [True, False, False, False]
