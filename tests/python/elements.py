"""Values of the dtypes beyond plain numbers, and how to compare them."""

import ml_dtypes
import numpy as np
from support import DTYPES, special_values

BFLOAT16 = np.dtype(ml_dtypes.bfloat16)
HALVES = [np.dtype("float16"), BFLOAT16]
COMPLEX = [np.dtype("complex64"), np.dtype("complex128")]
NUMBERS = [*map(np.dtype, DTYPES), *HALVES, *COMPLEX]
TIMES = [*map(np.dtype, ["M8[D]", "M8[M]", "M8[10ms]", "m8[s]", "m8[Y]", "m8[us]"])]
TEXTS = [*map(np.dtype, ["S9", "U9", "T"])]
RECORDS = [
    np.dtype([("id", "i2"), ("name", "U3"), ("at", "M8[s]"), ("z", [("x", "f4"), ("w", "c8")])]),
    np.dtype([("flag", "?"), ("v", "f8", (2, 20))], align=True),
]
OTHERS = [*HALVES, *COMPLEX, *TIMES, *TEXTS, *RECORDS]

# From each end of each range that UTF-8 and UTF-16 spell in another way.
LETTERS = "ab \x7f\x80é\u07ff\u0800\ud7ff\ue000\uffff\U00010000😀\U0010ffff"


def words(rng, count, longest=9, letters=LETTERS):
    """Most have only two letters, so that many are equal or begin alike."""
    odds = np.array([8.0, 8] + [1] * (len(letters) - 2))
    text = "".join(rng.choice(list(letters), count * longest, p=odds / odds.sum()))
    sizes = rng.integers(0, longest + 1, count).tolist()
    return [text[i * longest : i * longest + size] for i, size in enumerate(sizes)]


def edge_values(dtype):
    if dtype in HALVES:
        limits = ml_dtypes.finfo(dtype)
        sizes = [0, 0.1, 0.5, 1, 2.5, 3, 100, np.inf, limits.max, limits.smallest_subnormal]
        sizes = np.array(sizes, "float32")
        return np.array([*sizes, *-sizes, np.nan]).astype(dtype)
    if dtype.kind == "c":
        parts = [0, -0.0, 0.5, 1, -2.5, 30, np.inf, -np.inf, np.nan]
        return np.array([complex(x, y) for x in parts for y in parts], dtype)
    if dtype.kind in "Mm":
        return np.array([0, 1, -1, 2, -7, 59, 60, 365, -1000, 11_016, -(2**63)]).view(dtype)
    return special_values(dtype)


def values_of(rng, shape, dtype, missing=0.05):
    """Moderate values, of which a share is NaN or NaT."""
    if dtype.names:
        values = np.zeros(shape, dtype)
        for name in dtype.names:
            values[name] = values_of(rng, values[name].shape, dtype[name].base, missing)
        return values
    if dtype.kind in "SUT":
        longest = dtype.itemsize // 4 if dtype.kind == "U" else 9
        letters = "ab \x7f" if dtype.kind == "S" else LETTERS
        return np.array(words(rng, int(np.prod(shape)), longest, letters), dtype).reshape(shape)
    values = rng.integers(-40, 40, shape) * rng.choice([1, 1, 7], shape)
    if dtype.kind in "biu":
        return np.asarray(values).astype(dtype)
    if dtype.kind in "Mm":
        return np.where(rng.random(shape) < missing, -(2**63), values).view(dtype)
    values = values / 8 + (1j * rng.integers(-3, 3, shape) if dtype.kind == "c" else 0)
    return np.where(rng.random(shape) < missing, np.nan, values).astype(dtype)


def widened(values):
    """In a dtype that NumPy's own assertions know."""
    return values.astype("float32") if values.dtype == BFLOAT16 else values


def assert_equal(actual, expected, tolerance=0):
    """The same shape, dtype and values, part by part. Any NaN equals any other."""
    expected = np.asarray(expected)
    assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype)
    actual, expected = widened(np.asarray(actual)), widened(expected)
    if expected.dtype.names:
        for name in expected.dtype.names:
            assert_equal(actual[name], expected[name])
    elif tolerance and expected.dtype.kind in "fc":
        finite = np.isfinite(expected)
        np.testing.assert_array_equal(np.isfinite(actual), finite)
        np.testing.assert_allclose(actual[finite], expected[finite], tolerance, tolerance)
    elif expected.dtype.kind == "c":
        np.testing.assert_array_equal([actual.real, actual.imag], [expected.real, expected.imag])
    else:
        np.testing.assert_array_equal(actual, expected)
