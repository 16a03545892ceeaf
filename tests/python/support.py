"""Oracles, strategies and files that the tests share."""

import gzip
import os
import subprocess
import tempfile
import time
import warnings
from contextlib import contextmanager, suppress
from pathlib import Path

import bale
import numpy as np
import pytest
from hypothesis import assume
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = ROOT / "build" / "bin" / "bale"

INTEGERS = ["int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64"]
FLOATS = ["float32", "float64"]
DTYPES = ["bool", *INTEGERS, *FLOATS]
ISAS = ["scalar", "avx2", "avx512"]
ISAS = ISAS[: ISAS.index(bale.config().isa) + 1]


def shared(*parts):
    path = ROOT.parent.joinpath("shared", "data", *parts)
    if not path.exists() and not os.environ.get("CI"):
        pytest.skip(f"{path} is not here")
    return path


def field(name):
    with gzip.open(shared("fields", f"{name}.npy.gz")) as stream:
        return np.load(stream)


def run(*arguments, **options):
    command = [PROGRAM, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False, **options)


def succeed(*arguments):
    finished = run(*arguments)
    assert finished.returncode == 0, finished.stderr


def next_tick(folder):
    """Waits until a file that is written gets a later time than all that has happened so far."""
    start = time.time_ns()
    with tempfile.TemporaryFile(dir=folder, buffering=0) as file:
        while os.fstat(file.fileno()).st_mtime_ns <= start:
            file.write(b".")


def read_to_end(terminal):
    """All that was written to the other end of a terminal, until that was closed."""
    shown = b""
    with open(terminal, "rb", 0) as stream, suppress(OSError):  # its end is an error
        while part := stream.read(1 << 16):
            shown += part
    return shown


def has_same_bytes(a, b):
    """Most results do, and this is much quicker to tell than that their values are equal."""
    if a.dtype != b.dtype or a.shape != b.shape or a.dtype.kind not in "biufc":
        return False
    return np.array_equal(*(x.ravel().view(f"u{min(x.itemsize, 8)}") for x in (a, b)))


def assert_same(actual, expected):
    """The same shape, dtype and values. Any NaN equals any other, but 0.0 is not -0.0."""
    expected = np.asarray(expected)
    assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype.newbyteorder("="))
    actual = np.asarray(actual)
    if has_same_bytes(actual, expected):
        return
    np.testing.assert_array_equal(actual, expected)
    if expected.dtype.kind == "f":
        zeros = expected == 0
        np.testing.assert_array_equal(np.signbit(actual[zeros]), np.signbit(expected[zeros]))


def assert_bits(actual, expected):
    assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype)
    assert np.asarray(actual).tobytes() == expected.tobytes()


def assert_within_ulps(actual, expected, ulps):
    assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype)
    actual, finite = np.asarray(actual), np.isfinite(expected)
    np.testing.assert_array_equal(actual[~finite], expected[~finite])
    np.testing.assert_array_max_ulp(actual[finite], expected[finite], ulps)


def assert_close(actual, expected):
    assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype)
    tolerance = 1e-5 if expected.dtype == "float32" else 1e-9
    actual = np.asarray(actual)
    if not np.allclose(actual, expected, tolerance, 20 * tolerance, equal_nan=True):  # is quicker
        np.testing.assert_allclose(actual, expected, tolerance, 20 * tolerance)


def outcome(function, *arguments, **keywords):
    """The function's values, or the built-in class of what it raises."""
    errors = (np.exceptions.AxisError, IndexError, OverflowError, TypeError, ValueError)
    try:
        with warnings.catch_warnings(action="ignore"):
            return np.asarray(function(*arguments, **keywords))
    except errors as error:
        return next(kind for kind in errors if isinstance(error, kind))


def special_values(dtype):
    dtype = np.dtype(dtype)
    if dtype.kind == "b":
        return np.array([False, True])
    if dtype.kind == "f":
        limits = np.finfo(dtype)
        sizes = [0, 0.1, 0.5, 1, 1.5, 2, 2.5, 3, 7, 100, 1e10, np.inf]
        sizes += [limits.max, limits.tiny, limits.smallest_subnormal]
        return np.array([*sizes, *np.negative(sizes), np.nan], dtype)
    limits = np.iinfo(dtype)
    values = {limits.min, limits.min + 1, limits.max, limits.max - 1, limits.bits, limits.bits - 1}
    values |= {0, 1, 2, 3, 7, 100, -1, -2, -7}
    return np.array(sorted(x for x in values if limits.min <= x), dtype)


def random_values(rng, shape, dtype, special=0.1):
    values = np.asarray(rng.normal(0, 20, shape)).astype("int64" if dtype not in FLOATS else dtype)
    values = np.asarray(values > 0 if dtype == "bool" else values.astype(dtype))
    return np.where(rng.random(shape) < special, rng.choice(special_values(dtype), shape), values)


seeds = st.integers(0, 2**32).map(np.random.default_rng)
engines = st.sampled_from(["interpreter", "compiler"])
budgets = st.sampled_from(["1GB", "1GB", "8MB", "4MB"])
small_shapes = hnp.array_shapes(min_dims=0, max_dims=4, min_side=0, max_side=6)


@contextmanager
def within(memory):
    """A drawn layout can need more than a small budget has, and is then refused."""
    try:
        with bale.config(memory=memory):
            yield
    except MemoryError as error:
        assume(memory == "1GB" or "budget" not in str(error))
        raise


@st.composite
def shapes(draw):
    """Mostly small, and sometimes large enough for several runs, tiles and tasks."""
    shape = list(draw(small_shapes))
    for _ in range(draw(st.integers(0, 2)) if shape else 0):
        axis = draw(st.integers(0, len(shape) - 1))
        room = 200_000 // max(1, int(np.prod(shape)))
        shape[axis] *= draw(st.integers(1, max(1, min(room, 700))))
    return tuple(shape)


@st.composite
def layouts(draw, shape):
    """Keywords for chunks and blocks that need not divide the shape, or each other."""
    if draw(st.integers(0, 3)) == 0:
        return {}
    chunks = tuple(draw(st.integers(1 + length // 6, length + 2)) for length in shape)
    blocks = tuple(draw(st.integers(1 + chunk // 5, chunk)) for chunk in chunks)
    return {"chunks": chunks, "blocks": blocks}


@st.composite
def holders(draw, values, folder):
    """`values` as any kind of bale array."""
    kinds = ["pack", "pack", "lz4", "zstd", "none", "wrap", "odd", "b2nd", "npy", "view"]
    kinds += ["zarr", "proxy", "bale"]
    kind = draw(st.sampled_from(kinds))
    if kind == "wrap":
        return bale.wrap(values)
    if kind == "odd":  # big-endian, reversed, and in Fortran order
        flipped = np.array(np.flip(values), values.dtype.newbyteorder(">"), order="F")
        return bale.wrap(flipped[(slice(None, None, -1),) * values.ndim + (...,)])
    if kind == "view" and values.ndim and np.prod(np.add(values.shape, 4)) < 2e6:
        padded = np.pad(values, [(3, 1)] * values.ndim)
        return bale.asarray(padded, **draw(layouts(padded.shape)))[(slice(3, -1),) * values.ndim]
    if kind == "npy":
        path = folder / "holder.npy"
        path.unlink(missing_ok=True)
        np.save(path, np.array(values, order=draw(st.sampled_from("CF"))))
        return bale.open(path)
    layout = draw(layouts(values.shape))
    if kind == "proxy":
        return bale.proxy(values, chunks=layout.get("chunks"))
    if kind == "zarr":
        shards = layout and [2 * side for side in layout["chunks"]]
        path = Path(tempfile.mkdtemp(dir=folder), "holder.zarr")
        bale.save(path, values, chunks=layout.get("chunks"), shards=shards or None, sync=False)
        return bale.open(path).snapshot()
    if kind in ("bale", "b2nd", "view"):
        path = folder / ("holder.bale" if kind == "bale" else "holder.b2nd")
        codec = draw(st.sampled_from(["auto", "pack", "none"]))
        bale.save(path, values, codec=codec, overwrite=True, **layout)
        return bale.open(path).snapshot()
    return bale.asarray(values, codec=kind, **layout)
