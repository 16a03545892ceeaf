"""The 8-bit floats, beside ml_dtypes."""

import bale
import ml_dtypes
import numpy as np
import pytest
import safetensors

STORED_AS = {
    "float8_e4m3fn": "F8_E4M3",
    "float8_e5m2": "F8_E5M2",
    "float8_e4m3fnuz": "F8_E4M3FNUZ",
    "float8_e5m2fnuz": "F8_E5M2FNUZ",
    "float8_e8m0fnu": "F8_E8M0",
}

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


@pytest.fixture(params=STORED_AS)
def every(request):
    """Each value of one type."""
    return np.arange(256, dtype="u1").view(getattr(ml_dtypes, request.param))


def check(ours, theirs):
    ours = np.asarray(ours)
    assert ours.dtype == theirs.dtype
    ours, theirs = ours.astype("f8"), theirs.astype("f8")
    np.testing.assert_array_equal(ours, theirs)
    assert np.all((np.signbit(ours) == np.signbit(theirs)) | np.isnan(theirs))


def test_conversions_round_as_in_ml_dtypes(every, rng):
    wide = every.astype("f4")
    ordered = np.sort(wide[np.isfinite(wide)])
    ties = np.append(ordered[:-1] + np.diff(ordered) / 2, ordered[-1] * np.arange(1, 1.3, 1 / 224))
    ties = ties.astype("f4")
    noise = rng.integers(0, 2**32, 20000, dtype="u4").view("f4")
    values = np.hstack([wide, ties, np.nextafter(ties, 0), np.nextafter(ties, np.inf), noise])
    check(bale.asarray(every).astype("f4"), wide)
    for source in (values, values.astype("f8"), np.arange(-600, 600), values.astype("f2")):
        check(bale.asarray(source).astype(every.dtype), source.astype("f4").astype(every.dtype))
    for value in ties[::7].tolist():
        check(bale.full(1, value, every.dtype), np.full(1, value, "f4").astype(every.dtype))


def test_functions_of_every_pair(every):
    a, x = bale.asarray(every), every
    for name in ("add", "multiply", "divide", "less", "equal", "nextafter"):
        function = getattr(np, name)
        check(function(a[:, None], a), function(x[:, None], x))
    for function in (np.negative, np.abs, np.sqrt, np.isnan, np.isinf, np.floor, np.spacing):
        check(function(a), function(x))
    for other in ("?", "i1", "i2", "i8", "f2", "f4", "c8", "bfloat16", "float8_e5m2"):
        assert (a + bale.ones(256, other)).dtype == (x + np.ones(256, other)).dtype


def test_reductions_go_by_the_values(every, rng):
    wide = every.astype("f4")
    x = rng.choice(every[(abs(wide) < 2) | np.isnan(wide)], (3, 2000))
    a, wide = bale.asarray(x), x.astype("f4")
    for function in (np.nanmean, np.nanmax, np.nanmin, np.nanstd, np.nanmedian, np.sort):
        check(abs(function(a, 1)), abs(function(wide, 1).astype(x.dtype)))  # zeros tie
    for function in (np.nanargmax, np.nanargmin, np.count_nonzero):
        check(function(a, 1), function(wide, 1))
    check(a.clip(None, 1e30), x)
    check(a.sum(1, where=wide < 0.01), wide.sum(1, where=wide < 0.01).astype(x.dtype))
    assert np.histogram(a[wide < 9], 5)[0].tolist() == np.histogram(wide[wide < 9], 5)[0].tolist()
    check(np.nancumsum(a, 1)[:, -1], np.nansum(wide, 1).astype(x.dtype))
    check(a < 1e30, wide < 1e30)
    check(a > 0, wide > 0)


@pytest.mark.parametrize("name", ["a.bale", "a.b2nd", "a.zarr", "a.safetensors"])
def test_files_keep_the_bits(every, name, tmp_path):
    bale.save(tmp_path / name, np.tile(every, 20))
    for a in (bale.open(tmp_path / name), bale.asarray(np.tile(every, 20), favor="size")):
        assert a.dtype == every.dtype
        assert a.tobytes() == every.tobytes() * 20


def test_other_programs_read_them(every, tmp_path):
    a = bale.asarray(every)
    bale.save(tmp_path / "a.safetensors", {"w": a})
    [(_, tensor)] = safetensors.deserialize((tmp_path / "a.safetensors").read_bytes())
    assert (tensor["dtype"], tensor["data"]) == (STORED_AS[every.dtype.name], every.tobytes())
    bale.save(tmp_path / "a.nc", {"w": a})
    check(bale.open(tmp_path / "a.nc", name="w"), every.astype("f4"))
    for name in ("a.npy", "a.h5"):
        with pytest.raises(TypeError, match="convert to float32"):
            bale.save(tmp_path / name, a)

    class Exporter:
        __dlpack__ = a.__dlpack__

    check(bale.from_dlpack(Exporter()), every)
