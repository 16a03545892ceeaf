"""A reduction over a few planes is one formula, with the values of any other reduction."""

import bale
import numpy as np
import pytest


@pytest.mark.parametrize("dtype", ["?", "i1", "u2", "i8", "f2", "f4", "f8"])
@pytest.mark.parametrize("name", ["sum", "mean", "min", "max", "any"])
def test_it_gives_the_same_bits_as_for_an_array_without_blocks(rng, dtype, name):
    x = rng.integers(-128, 128, (2, 3, 70_000)).astype(dtype)
    if x.dtype.kind == "f":
        x *= rng.random(x.shape).astype(dtype)
        x[:, :, :4] = [-0.0, np.nan, np.inf, 0.0]
        x[0, 1, 3:5] = [-0.0, np.nan]
    a = bale.asarray(x, blocks=(1, 1, 16384))
    for axis in (0, 1):
        found = np.asarray(getattr(a, name)(axis=axis))
        expected = getattr(x, name)(axis=axis)
        assert found.dtype == expected.dtype
        slack = 400 * np.finfo(found.dtype).eps if found.dtype.kind == "f" else 0
        np.testing.assert_allclose(found, expected, rtol=0, atol=slack)
        assert found.tobytes() == np.asarray(getattr(bale.wrap(x), name)(axis=axis)).tobytes()


def test_it_holds_no_plane_uncompressed():
    a = bale.asarray(np.arange(3 << 21, dtype="i4").reshape(3, 2048, 1024) % 7)
    before = bale.memory_usage(restart=True).now
    assert float(a.mean(axis=0).max()) == pytest.approx(np.asarray(a).mean(axis=0).max())
    assert bale.memory_usage().peak - before < 8 << 20
