"""Seeded shapes, layouts and settings for the tests of images. VOLUMES=20 runs those long."""

import os

import bale

SEEDS = range(int(os.environ.get("VOLUMES", "1")) * 40)
DTYPES = ["bool", "uint8", "int16", "int64", "uint64", "float32", "float64"]


def some_shape(rng, size=20_000, fewest=1):
    ndim = rng.integers(fewest, 5)
    return tuple(int(n) for n in rng.integers(1, 2 * size ** (1 / ndim) * rng.random() + 3, ndim))


def stored(rng, values):
    """In any chunks, in memory as it is, or as a view."""
    kind = rng.integers(5)
    if kind == 0:
        return bale.wrap(values)
    if kind == 1:
        return bale.asarray(values.T).T
    chunks = [int(rng.integers(1 + n // 4, n + 2)) for n in values.shape]
    blocks = [int(rng.integers(1 + n // 3, n + 1)) for n in chunks]
    return bale.asarray(values, chunks=chunks, blocks=blocks)


def some_settings(rng):
    return bale.config(memory=str(rng.choice(["2MB", "1GB"])), threads=int(rng.integers(1, 4)))


def some_key(rng, shape):
    return tuple(slice(rng.integers(n), None, rng.choice([1, 1, 3, -2])) for n in shape)
