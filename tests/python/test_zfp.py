"""zfp compresses what the library itself cannot take, in files that python-blosc2 reads."""

import bale
import blosc2
import numpy as np
import pytest
from support import assert_bits


def waves(shape, dtype="float32"):
    return (280 + sum(np.sin(axis / 9) for axis in np.indices(shape))).astype(dtype)


def stored(x, path, **settings):
    a = bale.asarray(x, codec="zfp", path=path, **settings)
    assert a.codec == "zfp"
    if path and path.suffix == ".b2nd":
        assert_bits(blosc2.open(path)[...], np.asarray(a))
    return a


@pytest.mark.parametrize("name", [None, "a.b2nd", "a.bale"])
@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("fill", [np.nan, np.inf, 1e20])
def test_a_masked_field_shrinks_within_the_tolerance(tmp_path, name, dtype, fill):
    x = waves((12, 90, 180), dtype)
    x[:8, 20:50, 30:77] = fill
    a = stored(x, name and tmp_path / name, tolerance=0.01)
    np.testing.assert_allclose(np.asarray(a), x, rtol=0, atol=0.01)
    assert a.cbytes < x.size * 4 / 5


@pytest.mark.parametrize(
    "shape", [(1, 17, 96, 99), (2, 3, 50, 120), (2, 5000), (90, 90, 1), (13, 73)]
)
def test_short_axes_cost_little(tmp_path, shape):
    x = waves(shape)
    a = stored(x, tmp_path / "a.b2nd", tolerance=0.01)
    assert np.abs(np.asarray(a) - x).max() <= 0.01
    assert a.cbytes < x.nbytes / 3
    a.resize([length + 1 for length in shape])
    assert not np.asarray(a)[-1].any()
    assert not np.asarray(a)[..., -1].any()


@pytest.mark.parametrize("setting", [{"precision": 16}, {"rate": 8}])
def test_without_a_tolerance_a_block_with_nan_is_exact(tmp_path, setting):
    x = waves((100, 100))
    x[20:, 30:] = np.nan
    a = stored(x, tmp_path / "a.b2nd", **setting)
    assert_bits(a, x)
    assert a.cbytes < x.nbytes / 2


def test_blocks_that_share_a_chunk_of_a_frame_share_its_codec(tmp_path):
    x = waves((64, 64))
    x[3, 40] = np.nan
    a = stored(x, tmp_path / "a.b2nd", tolerance=0.01, chunks=(64, 64), blocks=(16, 16))
    np.testing.assert_allclose(np.asarray(a), x, rtol=0, atol=0.01)
    assert a.cbytes < x.nbytes / 2


@pytest.mark.parametrize("name", [None, "a.b2nd", "a.bale"])
@pytest.mark.parametrize("setting", [{"tolerance": 0.1}, {"precision": 12}, {"rate": 4}], ids=str)
def test_stored_values_stay_when_they_move_or_a_mask_spares_them(tmp_path, name, setting):
    a = stored(waves((24, 32)), name and tmp_path / name, chunks=(8, 16), sync=False, **setting)
    x = np.array(a)
    a.delete(0)
    a.delete(3, axis=1)
    a.insert(1, np.zeros(31))
    a.resize((26, 31), (2, 0))
    x = np.insert(np.delete(x[1:], 3, axis=1), [1, 1, 1], 0, axis=0)
    assert_bits(np.asarray(a), x)
    a = stored(waves((24, 32)), name and tmp_path / name, overwrite=True, sync=False, **setting)
    x = np.array(a)
    for mask in x > 281, np.arange(24) % 5 == 0:
        a[mask] = x[mask] = 7
        assert_bits(np.asarray(a), x)
