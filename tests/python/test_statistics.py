"""Answers from the statistics of blocks: NumPy's values, and the very bits of a scan.

A `.b2nd` file has no statistics, so one with the same chunks and blocks gives the scan.
"""

import itertools
import os
import re
import warnings
from pathlib import Path

import bale
import numpy as np
import pytest
import xarray as xr
from support import DTYPES, ISAS, assert_bits, assert_same

ROUNDS = int(os.environ.get("STATISTICS_ROUNDS", "1"))
HOMES = ["memory", ".bale"]
LAYOUTS = [
    ((75000,), (9000,), (2100,)),
    ((250, 300), (64, 150), (24, 50)),
    ((60, 25, 50), (12, 25, 50), (1, 25, 50)),
    ((50, 33, 45), (20, 22, 45), (10, 11, 16)),
]
EXTREMES = ["min", "max", "nanmin", "nanmax", "argmin", "argmax", "ptp"]
TOTALS = ["sum", "mean", "nansum", "nanmean"]
COUNTS = ["any", "all", "count_nonzero"]
numbers = itertools.count()


def special_values(dtype):
    if dtype.kind == "b":
        return np.array([False, True])
    if dtype.kind == "f":
        limits = np.finfo(dtype)
        values = [0, -0.0, np.nan, -np.nan, np.inf, -np.inf, 1, 0.1, -3, limits.max, limits.tiny]
        return np.array(values, dtype)
    limits = np.iinfo(dtype)
    return np.array([0, 0, 1, 3, limits.max, limits.min, limits.min + 1], dtype)


def patchwork(rng, shape, blocks, dtype):
    """Blocks with narrow ranges, one value, two special values, or a few of those among others."""
    dtype = np.dtype(dtype)
    if dtype.kind in "Mm":
        return patchwork(rng, shape, blocks, "int64").view(dtype)
    special = rng.permutation(special_values(dtype))[: rng.integers(1, 12)]
    values = np.empty(shape, dtype)
    for corner in itertools.product(*map(range, [0] * len(shape), shape, blocks)):
        part = values[tuple(slice(at, at + n) for at, n in zip(corner, blocks, strict=True))]
        low = rng.integers(0 if dtype.kind == "u" else -40, 40)
        part[...] = rng.uniform(low, low + rng.integers(1, 30), part.shape)
        style = rng.integers(7)
        if style < 2:
            part[...] = rng.choice(rng.choice(special, style + 1), part.shape)
        elif style == 2:
            part[rng.random(part.shape) < 0.01] = rng.choice(special)
    return values


def stored(values, layout, home, folder, **options):
    path = None if home == "memory" else folder / f"{next(numbers)}{home}"
    if path:
        options |= {"path": path, "sync": False}
    return bale.asarray(values, chunks=layout[1], blocks=layout[2], **options)


def random_region(rng, shape):
    def part(length):
        if rng.random() < 0.5:
            return slice(None)
        whole = slice(rng.integers(length // 16 + 1), length - rng.integers(length // 16 + 1))
        return whole if rng.random() < 0.8 else slice(None, None, rng.choice([-1, 2]))

    return tuple(map(part, shape))


def reduced(xp, name, x, axis):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return np.asarray(getattr(xp, name)(x, axis=axis))


def check_reduction(rng, name, array, scanned, values, axis=None):
    expected = reduced(bale, name, scanned, axis)
    for _ in range(2):  # in memory, the first query makes the statistics
        settings = {"threads": int(rng.integers(1, 4)), "isa": str(rng.choice(ISAS))}
        with bale.config(**settings, memory=str(rng.choice(["16MB", "1GB"]))):
            (assert_bits if axis is None else assert_same)(
                reduced(bale, name, array, axis), expected
            )
    if name not in TOTALS or expected.dtype.kind != "f":
        np.testing.assert_array_equal(expected, reduced(np, name, values, axis))
    elif not np.any(np.abs(values[np.isfinite(values)].astype(float)) > 1e9):
        wide = reduced(np, name, values.astype("float64"), axis)
        np.testing.assert_allclose(expected, wide, rtol=1e-6, atol=1e-6)


def reductions_of(dtype):
    if dtype.kind in "Mm":
        return EXTREMES
    return [name for name in EXTREMES + TOTALS + COUNTS if name != "ptp" or dtype.kind != "b"]


@pytest.mark.parametrize("home", HOMES)
@pytest.mark.parametrize("dtype", [*DTYPES, "M8[s]"])
def test_reductions_of_arrays_and_regions(dtype, home, folder, rng):
    for layout in LAYOUTS * ROUNDS:
        shape = layout[0]
        values = patchwork(rng, shape, layout[2], dtype)
        array, scanned = (stored(values, layout, where, folder) for where in (home, ".b2nd"))
        for name in reductions_of(values.dtype):
            key = random_region(rng, shape)
            axes = [None, None, 0] + ([] if "arg" in name else [tuple(range(1, len(shape)))])
            axis = axes[rng.integers(len(axes))]
            check_reduction(rng, name, array[key], scanned[key], values[key], axis)


UNARY = "negative absolute square sign floor rint sqrt reciprocal isnan isfinite isinf logical_not"
UNARY += " invert signbit exp log tanh sin"
BINARY = "add subtract multiply divide maximum minimum fmax fmin floor_divide bitwise_and hypot"
TESTS = ["less", "less_equal", "greater", "greater_equal", "equal", "not_equal"]


def random_formula(rng, dtype, depth):
    """A function of a namespace and two arrays."""
    if depth == 0:
        which = rng.integers(2)
        return lambda xp, *arrays: arrays[which]
    x, y = (random_formula(rng, dtype, lower) for lower in (depth - 1, rng.integers(depth)))
    if rng.random() < 0.6:
        number = rng.choice(np.append(special_values(dtype), rng.integers(0, 50, 9).astype(dtype)))
        y = lambda xp, *arrays: number  # noqa: E731
    form = rng.integers(6)
    if form == 0:
        name = rng.choice(UNARY.split())
        return lambda xp, *arrays: getattr(xp, name)(x(xp, *arrays))
    if form == 1:
        target = rng.choice(DTYPES)
        return lambda xp, *arrays: x(xp, *arrays).astype(target)
    if form == 2:
        test = random_test(rng, dtype, depth - 1)
        return lambda xp, *arrays: xp.where(test(xp, *arrays), x(xp, *arrays), y(xp, *arrays))
    name, step = rng.choice(BINARY.split() if form < 5 else TESTS), rng.choice([1, -1])
    return lambda xp, *arrays: getattr(xp, name)(*[x(xp, *arrays), y(xp, *arrays)][::step])


def random_test(rng, dtype, depth):
    x, name = random_formula(rng, dtype, depth), rng.choice(TESTS)
    limit = rng.choice([0, 0, 1, *rng.integers(-30, 70, 4), np.inf]).item()
    limit = limit if np.isinf(limit) else int(limit)
    return lambda xp, *arrays: getattr(xp, name)(x(xp, *arrays), limit)


@pytest.mark.parametrize("home", HOMES)
@pytest.mark.parametrize("dtype", DTYPES)
def test_no_formula_skips_a_block_that_matters(dtype, home, folder, rng):
    for layout in LAYOUTS[:2] * ROUNDS:
        values = [patchwork(rng, layout[0], layout[2], dtype) for _ in range(2)]
        arrays, scanned = (
            [stored(x, layout, where, folder) for x in values] for where in (home, ".b2nd")
        )
        for make in [random_formula, random_test] * 15:
            formula = make(rng, np.dtype(dtype), rng.integers(4))
            try:
                scan = formula(bale, *scanned)
            except TypeError:
                continue
            lazy, expected = formula(bale, *arrays), np.asarray(scan)
            assert_same(lazy.compute() if rng.random() < 0.5 else lazy, expected)
            if expected.dtype.name in DTYPES:
                name = rng.choice(reductions_of(expected.dtype))
                check_reduction(rng, name, lazy, scan, expected)


PAIRS = {
    "other blocks": lambda a, b: (a, b),
    "shifted": lambda a, b: (a[1:], a[:-1]),
    "transposed": lambda a, b: (a[:, :280], b[:, :280].T),
    "strided": lambda a, b: (a[::-1], b[:, ::-1]),
    "a row": lambda a, b: (a, b[7]),
    "a column": lambda a, b: (a, b[:, 7:8]),
    "a new axis": lambda a, b: (a[None], b[:3, None, :1]),
}


@pytest.mark.parametrize("home", HOMES)
@pytest.mark.parametrize("pair", PAIRS)
def test_operands_whose_blocks_do_not_line_up(pair, home, folder, rng):
    shape = (280, 300)
    layouts = [(shape, (64, 150), (24, 50)), (shape, (100, 300), (50, 60))]
    for dtype in ["int16", "float32"] * ROUNDS:
        values = [patchwork(rng, shape, (96, 100), dtype) for _ in layouts]
        arrays = [stored(*each, home, folder) for each in zip(values, layouts, strict=True)]
        (a, b), (x, y) = PAIRS[pair](*arrays), PAIRS[pair](*values)
        for formula in [
            lambda xp, a, b: a > b,
            lambda xp, a, b: (a > 5) & (b != 0),
            lambda xp, a, b: xp.where(b < 9, xp.isnan(a), a == 0),
        ]:
            lazy, expected = formula(bale, a, b), formula(np, x, y)
            assert_same(lazy.sum(), expected.sum())
            assert_same(lazy.any(axis=-1), expected.any(axis=-1))
            assert_same(lazy.compute(), expected)
            assert_same(bale.flatnonzero(lazy), np.flatnonzero(expected))
        assert_same(bale.where(b < 9, a, 0).argmax(), np.where(y < 9, x, 0).argmax())


@pytest.mark.parametrize("home", HOMES)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_counts_around_nans_and_zeros(layout, home, folder, rng):
    values = patchwork(rng, layout[0], layout[2], "float32").clip(-99, 99)
    values[rng.random(values.shape) < 0.1] = np.nan
    array, scanned = (stored(values, layout, where, folder) for where in (home, ".b2nd"))
    for formula in [
        lambda xp, x: xp.isnan(x),
        lambda xp, x: ~xp.isnan(x),
        lambda xp, x: xp.equal(x, x),
        lambda xp, x: x < 100,
        lambda xp, x: x == 0,
        lambda xp, x: x != 0,
        lambda xp, x: xp.where(xp.isnan(x), 0, x),
        lambda xp, x: xp.where(xp.isnan(x), 0, x).astype("float64"),
    ]:
        operands = formula(bale, array), formula(bale, scanned), formula(np, values)
        check_reduction(rng, "sum", *operands)
        check_reduction(rng, "mean", *operands)


@pytest.mark.parametrize("home", HOMES)
@pytest.mark.parametrize("share", [0, 1e-4, 1e-3, 0.02, 0.6, 1])
@pytest.mark.parametrize("blocks", [(1, 60, 70), (10, 16, 32)])
def test_selecting_by_a_comparison(blocks, share, home, folder, rng):
    shape = (50, 60, 70)
    values = rng.normal(size=shape).cumsum(0).cumsum(1).astype("float32")
    array = stored(values, (shape, (20, 60, 70), blocks), home, folder)
    limit = np.quantile(values, 1 - share)
    for key in [..., np.s_[3:, ::-1, 1:]]:
        a, x = array[key], values[key]
        for mask in [a > limit, (a > limit).compute()]:
            assert_same(bale.flatnonzero(mask), np.flatnonzero(x > limit))
            assert_same(bale.argwhere(mask), np.argwhere(x > limit))
            assert_same(a[mask], x[x > limit])
            assert_same(bale.where(mask, a, 0).compute(), np.where(x > limit, x, 0))
            both = bale.compute(mask.sum(), bale.where(mask, a, -99).max())
            assert_same(both[0], (x > limit).sum())
            assert_same(both[1], np.where(x > limit, x, -99).max())


def change(rng, array, values, blocks):
    """Does the same to both, and gives the new values."""
    axis = int(rng.integers(values.ndim))
    length, kind = values.shape[axis], rng.integers(6)
    at, count = int(rng.integers(length)), int(rng.choice([1, 7, array.chunks[axis]]))
    shape = (*values.shape[:axis], count, *values.shape[axis + 1 :])
    rows = patchwork(rng, shape, blocks, values.dtype)
    if kind == 0:
        array.append(rows, axis)
        return np.concatenate([values, rows], axis)
    if kind == 1 and length - count > 140 and at + count <= length:
        array.delete(at, count, axis)
        return np.delete(values, np.s_[at : at + count], axis)
    if kind < 4:
        new = np.zeros([max(n + rng.integers(-30, 30), 256) for n in values.shape], values.dtype)
        common = tuple(map(slice, np.minimum(new.shape, values.shape)))
        new[common] = values[common]
        array.resize(new.shape)
        return new
    key = (slice(at, at + count),) * 2 if kind == 4 else (rng.integers(140, size=5),) * 2
    array[key] = values[key] = rng.choice(special_values(values.dtype))
    return values


@pytest.mark.parametrize("home", HOMES)
@pytest.mark.parametrize("codec", ["pack", "lz4"])
@pytest.mark.parametrize("dtype", ["int16", "float64"])
def test_statistics_follow_changes(dtype, codec, home, folder, rng):
    layout = LAYOUTS[1]
    values = patchwork(rng, layout[0], layout[2], dtype)
    array, earlier = stored(values, layout, home, folder, codec=codec), []
    for _ in range(12 * ROUNDS):
        earlier = [*earlier[-1:], (array + 0, values + 0)]  # which share chunks with it
        values = change(rng, array, values, layout[2])
        scanned = stored(values, layout, ".b2nd", folder)
        for name in ["nansum", "nanmax", "argmin", "count_nonzero"]:
            check_reduction(rng, name, array, scanned, values)
        for lazy, old in earlier:
            assert_same((lazy > 20).sum(), (old > 20).sum())
            assert_same(bale.nanmax(lazy), np.nanmax(old))
    copy = stored(array, layout, home, folder, codec=codec)
    check_reduction(rng, "nansum", copy, scanned, values)


@pytest.mark.parametrize("home", HOMES)
@pytest.mark.parametrize(
    "lossy", [{"tolerance": 0.5}, {"keep_bits": 3}, {"codec": "zfp", "tolerance": 0.5}]
)
def test_statistics_are_of_the_stored_values(lossy, home, folder, rng):
    layout = ((160, 320), (64, 160), (32, 32))
    array = stored(rng.normal(size=layout[0]).cumsum(1), layout, home, folder, **lossy)
    values = np.asarray(array)
    for name in ["sum", "min", "max"]:
        check_reduction(rng, name, array, stored(values, layout, ".b2nd", folder), values)


@pytest.mark.parametrize("home", HOMES)
def test_a_block_that_would_fail_is_not_skipped(home, folder):
    exponents = np.ones(LAYOUTS[0][0], "int32")
    exponents[30000] = -1
    array = stored(exponents, LAYOUTS[0], home, folder)
    assert array.max() == 1
    for lazy in [(array > 5) & (array**array > 0), bale.where(array > 5, 2**array, 0)]:
        with pytest.raises(ValueError, match="negative integer powers"):
            lazy.sum().compute()
        with pytest.raises(ValueError, match="negative integer powers"):
            lazy.compute()


@pytest.mark.parametrize("home", HOMES)
def test_times_compare_as_in_numpy(home, folder, rng):
    for layout in LAYOUTS:
        values = patchwork(rng, layout[0], layout[2], "M8[s]")
        array, moment = stored(values, layout, home, folder), np.datetime64(5, "s")
        for formula in [
            *(lambda xp, x, test=test: getattr(xp, test)(x, moment) for test in TESTS),  # noqa: B023
            lambda xp, x: xp.isnat(x),
            lambda xp, x: x - np.timedelta64(9, "s") < x,
            lambda xp, x: xp.fmax(x, moment) == moment,  # noqa: B023
            lambda xp, x: x.astype("int64") < 0,
        ]:
            assert_same(formula(bale, array), formula(np, values))
            assert_same(formula(bale, array).sum(), formula(np, values).sum())


def share_read(path, query):
    """Gives the query's result, and how much of the file it took."""

    def bytes_read():
        return int(re.search(r"rchar: (\d+)", Path("/proc/self/io").read_text())[1])

    np.asarray(query(bale.open(path)))  # which may import modules
    before = bytes_read()
    result = np.asarray(query(bale.open(path)))
    return result, (bytes_read() - before) / path.stat().st_size


@pytest.fixture(scope="module")
def hill():
    """Noise on a slope that rises to one corner, with a lake of NaNs."""
    rows, columns = np.ogrid[:1000, :1200]
    values = (rows + columns + np.random.default_rng(0).normal(size=(1000, 1200))).astype("float32")
    values[100:200, 100:300] = np.nan
    return values


def saved(values, path):
    bale.save(path, values, chunks=(200, 1200), blocks=(50, 100), sync=False)
    return path


@pytest.fixture(scope="module")
def hill_file(hill, folder):
    return saved(hill, folder / "hill.bale")


QUERIES = {
    "sum": (0.02, lambda xp, z: z.sum()),
    "nanmean": (0.02, lambda xp, z: xp.nanmean(z, dtype="float64")),
    "nanmin": (0.02, lambda xp, z: xp.nanmin(z)),
    "ptp of a region of whole blocks": (0.02, lambda xp, z: xp.ptp(z[200:600, 300:])),
    "count_nonzero": (0.02, lambda xp, z: xp.count_nonzero(z)),
    "count of NaNs": (0.02, lambda xp, z: xp.isnan(z).sum()),
    "all": (0.02, lambda xp, z: z.all()),
    "maximum of a formula": (0.02, lambda xp, z: xp.nanmax(2 - xp.abs(z * 3))),
    "nanargmax": (0.03, lambda xp, z: xp.nanargmax(z)),
    "argmin": (0.03, lambda xp, z: z[200:].argmin()),
    "maximum of a region": (0.05, lambda xp, z: z[210:990, 10:1190].max()),
    "sum of a region": (0.3, lambda xp, z: z[210:990, 10:1190].sum(dtype="float64")),
    "count": (0.03, lambda xp, z: (z > 2180).sum()),
    "counts along an axis": (0.03, lambda xp, z: (z > 2180).sum(axis=0)),
    "band": (0.04, lambda xp, z: ((z > 2150) & (xp.sin(z) < 0.5)).mean()),
    "nonzero": (0.03, lambda xp, z: xp.nonzero(z > 2180)[1]),
    "few chosen": (0.03, lambda xp, z: z[z > 2180]),
    "many chosen": (0.3, lambda xp, z: z[z > 2050]),
    "where": (0.03, lambda xp, z: xp.where(z > 2180, xp.floor(z), 0)),
    "clip": (0.03, lambda xp, z: xp.clip(z[200:], 2180, None)),
}


@pytest.mark.parametrize("name", QUERIES)
def test_a_query_reads_only_the_blocks_that_matter(name, hill, hill_file):
    most, query = QUERIES[name]
    found, share = share_read(hill_file, lambda z: query(bale, z))
    np.testing.assert_allclose(found, query(np, hill), rtol=1e-12)
    assert share < most


def test_a_stored_mask_spares_the_blocks_of_another_array(hill, hill_file, tmp_path):
    mask = bale.open(saved(hill > 2150, tmp_path / "mask.bale"))
    for query in [lambda xp, m, z: z[m], lambda xp, m, z: xp.where(m, z, np.nan)]:
        found, share = share_read(hill_file, lambda z, query=query: query(bale, mask, z))
        assert_same(found, query(np, hill > 2150, hill))
        assert share < 0.03


def test_blocks_that_are_copied_or_kept_keep_their_statistics(hill, hill_file, tmp_path):
    values, path = hill.copy(), tmp_path / "copy.bale"
    for source in [bale.open(hill_file), bale.load(hill_file)]:
        with source.copy(path=path, overwrite=True, sync=False) as copy:
            copy[5, 5] = values[5, 5] = -7
        found, share = share_read(path, lambda z: bale.nansum(z, dtype="float64"))
        np.testing.assert_allclose(found, np.nansum(values, dtype="float64"), rtol=1e-12)
        assert share < 0.02


@pytest.mark.parametrize("name", ["sum", "mean", "min", "max", "count"])
def test_xarray_skips_nans_without_reading(name, hill, hill_file):
    found, share = share_read(hill_file, lambda z: getattr(xr.DataArray(z), name)().data)
    np.testing.assert_allclose(found, getattr(xr.DataArray(hill), name)(), rtol=1e-5)
    assert share < 0.02


@pytest.mark.parametrize("scale", [0.25, -0.1])
def test_packed_integers_give_their_physical_extremes(scale, hill, tmp_path):
    numbers = np.nan_to_num(hill, nan=-32768).astype("int16")
    with bale.open(saved(numbers, tmp_path / "packed.bale"), "r+") as packed:
        packed.attrs.update(scale_factor=scale, add_offset=7.5, _FillValue=np.int16(-32768))
    values = np.where(numbers == -32768, np.nan, numbers * scale + 7.5)
    for name in ["nanmin", "nanmax", "max"]:
        found, share = share_read(tmp_path / "packed.bale", getattr(bale, name))
        assert_same(found, getattr(np, name)(values))
        assert share < 0.06


@pytest.mark.parametrize("home", HOMES)
@pytest.mark.parametrize("other", [0, np.nan])
def test_a_constant_block_takes_no_room(other, home, hill, hill_file, tmp_path):
    z = bale.open(hill_file)
    path = None if home == "memory" else tmp_path / "peak.bale"
    peak = bale.where(z > 2180, z, other).compute(path=path)
    assert_same(peak, np.where(hill > 2180, hill, other))
    assert peak.cbytes < 4 * 50 * 100 + 240 * 64


def test_the_greater_zero_is_the_positive_one(rng):
    for _ in range(20):
        zeros = np.full(rng.integers(2, 3000), -0.0, "float32")
        zeros[rng.integers(len(zeros))] = 0
        for highest, lowest in [(bale.max, bale.min), (bale.nanmax, bale.nanmin)]:
            assert_same(highest(bale.wrap(zeros)), np.float32(0))
            assert_same(lowest(bale.wrap(-zeros)), np.float32(-0.0))
