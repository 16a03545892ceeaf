"""Transposed and reversed views give NumPy's elements, whatever the lengths of their axes."""

import itertools

import bale
import numpy as np
import pytest

SHAPES = [(3, 19, 70), (70, 7, 2), (5, 5, 5), (67, 1, 131), (2, 3, 4, 33)]


@pytest.mark.parametrize("dtype", ["u1", "i2", "f4", "i8", "c16", ">i4"])
@pytest.mark.parametrize("shape", SHAPES)
def test_every_order_of_axes(rng, dtype, shape):
    x = rng.integers(0, 250, shape).astype(dtype)
    arrays = bale.asarray(x), bale.wrap(x)
    for order in itertools.permutations(range(x.ndim)):
        key = tuple(slice(None, None, step) for step in rng.choice([1, 1, -1], x.ndim).tolist())
        for a in arrays:
            assert np.array_equal(np.asarray(a.transpose(order)), x.transpose(order))
            assert np.array_equal(np.asarray(a[key].transpose(order)), x[key].transpose(order))


@pytest.mark.parametrize("isa", ["scalar", "avx2", "avx512"])
@pytest.mark.parametrize("share", [0.0005, 0.5, 0.999])
def test_the_positions_of_a_mask(rng, isa, share):
    mask = (rng.random(100_003) < share) * rng.integers(1, 256, 100_003).astype("u1")
    with bale.config(isa=isa):
        found = bale.flatnonzero(bale.wrap(mask.view(bool)))
        assert np.array_equal(found, np.flatnonzero(mask))
        assert np.array_equal(found[7::3], np.flatnonzero(mask)[7::3])


@pytest.mark.parametrize("dtype", ["?", "f4"])
def test_a_transposed_array_of_thin_blocks(rng, dtype):
    x = (rng.random((100, 37, 150)) * 2).astype("u1").astype(dtype)
    a = bale.asarray(x, blocks=(3, 37, 150))
    assert np.array_equal(a.T.copy(), x.T)
    assert np.array_equal(bale.diff(a.T, axis=1).compute(blocks=(2, 36, 100)), np.diff(x.T, axis=1))
    assert np.array_equal(bale.flatnonzero(a.T), np.flatnonzero(x.T))
