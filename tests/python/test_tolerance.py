"""A tolerance bounds the error of every element, with any codec and however often it is written."""

from fractions import Fraction

import bale
import blosc2
import numpy as np
import pytest
import xarray as xr
import zarr
from support import assert_bits, run

PLACES = [None, "a.b2nd", "a.bale"]


def field(rng, shape=(40, 300), dtype="float32"):
    return (280 + rng.normal(size=shape).cumsum(-1).cumsum(0) / 10).astype(dtype)


def assert_within(actual, expected, tolerance):
    """Rational numbers decide wherever the rounding of a difference could."""
    actual, expected = np.asarray(actual).ravel(), expected.ravel()
    finite = np.isfinite(expected)
    assert_bits(actual[~finite], expected[~finite])
    actual, expected = actual[finite].astype("f8"), expected[finite].astype("f8")
    errors = np.abs(actual - expected)
    assert errors.max() <= tolerance
    for at in np.flatnonzero(errors == tolerance)[:200]:
        assert abs(Fraction(actual[at]) - Fraction(expected[at])) <= Fraction(tolerance)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("settings", [{}, {"favor": "size"}, {"codec": "lz4"}])
def test_the_bound_holds_at_every_magnitude_and_rounding_again_changes_nothing(
    rng, dtype, settings
):
    bits = np.dtype(dtype).itemsize * 8
    for tolerance in [0.5, 0.1, 1e-30, 1e30, *10 ** rng.uniform(-9, 6, 8)]:
        tolerance = float(tolerance)
        with np.errstate(over="ignore"):
            wide = rng.normal(size=4096) * tolerance * 2 ** np.linspace(-3, bits, 4096)
            ties = (np.arange(-1000, 1000) * tolerance).astype(dtype)
            parts = [wide.astype(dtype), ties, np.nextafter(ties, 0), np.nextafter(ties, np.inf)]
        x = np.concatenate([*parts, np.frombuffer(rng.bytes(8192), dtype)])
        a = bale.asarray(x, tolerance=tolerance, **settings)
        assert_within(a, x, tolerance)
        assert_bits(bale.asarray(np.array(a), tolerance=tolerance, **settings), np.array(a))


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("special", [0, np.nan, np.inf, -np.inf, -9999, -999.9, 1e20, 9.96921e36])
def test_zero_and_fill_values_stay_exact(rng, dtype, special):
    x = field(rng, dtype=dtype)
    x[10:20, 50:200] = x[3, 4] = special
    a = np.asarray(bale.asarray(x, tolerance=0.013))
    assert_bits(a[10:20, 50:200], x[10:20, 50:200])
    assert_bits(a[3, 4:5], x[3, 4:5])
    assert_within(a, x, 0.013)


@pytest.mark.parametrize("mark", [-1234.5, 0.0])
def test_a_declared_mark_is_neither_lost_nor_made(tmp_path, mark):
    x = mark + np.tile(np.array([0, 0.001, 5.3], "float32"), 100)
    source = bale.asarray(x)
    source.attrs["_FillValue"] = mark
    bale.save(tmp_path / "a.b2nd", source, tolerance=0.3)
    a = bale.open(tmp_path / "a.b2nd", "r+", mask_and_scale=True)
    assert_within(a, np.where(x == mark, np.nan, x), 0.3)
    a[1] = a[[2, 5]] = np.nan
    assert np.isnan(np.asarray(a)[[0, 1, 2, 5]]).all()


@pytest.mark.parametrize("name", PLACES)
@pytest.mark.parametrize("settings", [{}, {"favor": "size"}, {"codec": "pack"}])
def test_writing_again_adds_no_error(rng, tmp_path, name, settings):
    x, path = field(rng), name and tmp_path / name
    a = bale.asarray(x, tolerance=0.02, path=path, chunks=(16, 300), blocks=(8, 300), **settings)
    if name:
        a = bale.open(path, "r+")
    assert a.info["tolerance"] == 0.02
    first = np.array(a)
    a[...] = first
    a[3:21, 7:50] = a[3:21, 7:50] + 0
    assert_bits(a, first)
    more = field(rng, (5, 300))
    a.append(more)
    a[7, 9] = a[[1, 2], [3, 4]] = a[16:32] = 1.2345
    a.resize((43, 290))
    a.compact()
    x = np.concatenate([x, more])[:43, :290]
    x[7, 9] = x[[1, 2], [3, 4]] = x[16:32] = 1.2345
    assert_within(a, x, 0.02)
    assert_bits(a[33:40], first[33:, :290])
    assert_bits(a, np.asarray(bale.asarray(x, tolerance=0.02, codec=a.codec)))


def test_reductions_give_what_is_read(rng):
    a = bale.asarray(field(rng), tolerance=0.3)
    assert (a.min().item(), a.max().item()) == (np.asarray(a).min(), np.asarray(a).max())


def test_other_programs_read_the_files(rng, tmp_path):
    x = field(rng, (100, 300))
    x[:30, :100] = np.nan
    a = bale.asarray(x, tolerance=0.02, path=tmp_path / "a.b2nd")
    assert a.cbytes < 0.6 * bale.asarray(x, path=tmp_path / "exact.b2nd").cbytes
    assert_within(blosc2.open(tmp_path / "a.b2nd")[...], x, 0.02)
    bale.save(tmp_path / "a.zarr", x, tolerance=0.02)
    assert_bits(zarr.open_array(tmp_path / "a.zarr")[...], np.asarray(a))


@pytest.mark.parametrize("name", ["a.bale", "a.zarr"])
def test_in_a_group_it_spares_coordinates_and_integers(rng, tmp_path, name):
    x, dims = field(rng), ("y", "x")
    exact = {"lat": (dims, field(rng)), "y": ("y", rng.random(40), {"bounds": "edges"})}
    others = {"edges": (("y", "ends"), rng.random((40, 2))), "n": (dims, x.astype("i4"))}
    dataset = xr.Dataset({"t": (dims, x), **others}, exact)
    bale.save(tmp_path / name, dataset, tolerance=0.02)
    group = bale.open_group(tmp_path / name)
    assert_within(group["t"], x, 0.02)
    assert (np.asarray(group["t"]) != x).any()
    for key in exact | others:
        assert_bits(group[key], dataset[key].values)


def test_copies_and_results_are_exact(rng):
    x = field(rng)
    a = bale.asarray(x, codec="lz4").copy(tolerance=0.02)
    assert a.codec == "pack"
    for result in a.copy(), (a + 0).compute():
        assert result.info["tolerance"] is None
        result[0] = x[0]
        assert_bits(result, np.concatenate([x[:1], np.asarray(a)[1:]]))


def test_the_command_line_takes_it(rng, tmp_path):
    x = field(rng)
    np.save(tmp_path / "x.npy", x)
    run("convert", "x.npy", "a.b2nd", "--tolerance", 0.02, "--favor", "size", cwd=tmp_path)
    a = bale.open(tmp_path / "a.b2nd")
    assert_within(a, x, 0.02)
    assert (np.asarray(a) != x).any()


@pytest.mark.parametrize(
    ("dtype", "settings", "error", "message"),
    [
        ("int32", {"tolerance": 1}, TypeError, "float32 and float64, not int32"),
        ("float16", {"tolerance": 1}, TypeError, "not float16"),
        ("float32", {"tolerance": 1e-40}, ValueError, "from 1e-30 to 1e30"),
        ("float64", {"tolerance": np.inf}, ValueError, "from 1e-300 to 1e300"),
        ("float32", {"tolerance": 1, "keep_bits": 3}, ValueError, "give one of them"),
        ("float32", {"rate": 8}, ValueError, "for the codec 'zfp'"),
    ],
)
def test_what_cannot_hold_is_refused(dtype, settings, error, message):
    with pytest.raises(error, match=message):
        bale.asarray(np.ones(8, dtype), **settings)
