"""Runs of one value are computed and folded once, with the bits that a plain array gives."""

import bale
import numpy as np
import pytest

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

SHAPE, BLOCKS = (6, 40, 512), (3, 20, 512)


def patchy(rng, dtype):
    """Stretches of a few constants, which no block has alone, between others of noise."""
    values = [0, 0, 3, *([np.nan, np.nan, -0.0] if np.dtype(dtype).kind == "f" else [])]
    x = rng.integers(-50, 50, SHAPE).astype(dtype)
    for stretch in x.reshape(-1, 2048):
        if rng.random() < 0.8:
            stretch[rng.choice([0, 0, 5]) :] = rng.choice(values)
    return x


@pytest.mark.parametrize("engine", ["interpreter", "compiler"])
@pytest.mark.parametrize("dtype", ["?", "u1", "i2", "f2", "f4", "f8"])
def test_formulas(rng, dtype, engine):
    x, y = patchy(rng, dtype), patchy(rng, dtype)
    a, b = bale.asarray(x, blocks=BLOCKS), bale.asarray(y, blocks=BLOCKS)
    with bale.config(engine=engine):
        for formula in (lambda a, b: a * b + a, lambda a, b: np.where(a > b, a, 1) * 1j):
            np.testing.assert_array_equal(formula(a, b).compute(), formula(x, y), strict=True)


@pytest.mark.parametrize("dtype", ["?", "i2", "f4"])
@pytest.mark.parametrize(
    "name", ["sum", "nansum", "mean", "nanmean", "nanprod", "min", "nanmax", "argmax", "std"]
)
def test_reductions(rng, dtype, name):
    x = patchy(rng, dtype)
    if name == "nanprod":
        x = np.clip(x, -1, 1).astype(dtype)
    packed, plain = (bale.asarray(x, blocks=BLOCKS, codec=codec) for codec in ("pack", "none"))
    reduce = getattr(np, name)
    for axis in (None, 0, 1, 2):
        found = np.asarray(reduce(packed, axis=axis))
        np.testing.assert_allclose(found, reduce(x, axis=axis), rtol=1e-4, atol=1e-6)
        assert found.tobytes() == np.asarray(reduce(plain, axis=axis)).tobytes()


def test_a_constant_run_still_fails():
    exponents = np.repeat([2, 2, -1, 2], 1024)
    with pytest.raises(ValueError, match="negative"):
        (2 ** bale.asarray(exponents)).compute()


@pytest.mark.parametrize("options", [{}, {"favor": "size"}, {"tolerance": 0.5}])
def test_they_are_stored_as_any_other_run(rng, options):
    x = patchy(rng, "f4")
    packed, plain = (bale.asarray(x, blocks=BLOCKS, codec=codec) for codec in ("pack", "none"))
    found, expected = ((a * 2).compute(codec="pack", **options) for a in (packed, plain))
    assert found.cbytes == expected.cbytes
    np.testing.assert_allclose(found, x * 2, rtol=0, atol=options.get("tolerance", 0))
