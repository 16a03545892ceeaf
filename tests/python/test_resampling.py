"""`zoom`, `shift`, `rotate` and `affine_transform`, beside SciPy's."""

import bale
import numpy as np
import pytest
import xarray as xr
from bale import ndimage
from labelled import saved
from numpy.testing import assert_allclose
from scipy import ndimage as scipy
from support import assert_same, random_values
from volumes import DTYPES, SEEDS, some_key, some_settings, some_shape, stored

MODES = ["constant", "grid-constant", "nearest", "mirror", "reflect", "grid-mirror", "wrap"]
MODES += ["grid-wrap"]

pytestmark = pytest.mark.filterwarnings("ignore:It is recommended")


def some_numbers(rng, scale, shape):
    """Often multiples of a half, which make ties."""
    numbers = rng.normal(0, scale, shape)
    return np.round(2 * numbers) / 2 if rng.integers(2) else numbers


def some_arguments(rng, name, shape):
    ndim = len(shape)
    offset = some_numbers(rng, rng.choice([1, max(shape) * 3]), ndim)
    if name == "zoom":
        factors = rng.choice([0.1, 0.5, 1, 1, 1.37, 2, 3], ndim)
        return {"zoom": factors.tolist(), "grid_mode": bool(rng.integers(2))}
    if name == "shift":
        return {"shift": offset}
    out = tuple(int(n) for n in rng.permutation(shape) + 1)
    diagonal = some_numbers(rng, 1, ndim)
    matrix = [
        np.where(diagonal == 0, 1, diagonal),
        some_numbers(rng, 1, (ndim, ndim)),
        np.r_[some_numbers(rng, 1, (ndim, ndim + 1)), np.eye(ndim + 1)[-1:]],
        some_numbers(rng, 1, (ndim, max(ndim - 1, 1))),
    ][kind := rng.integers(4)]
    return {"matrix": matrix, "offset": offset, "output_shape": out[: max(ndim - (kind == 3), 1)]}


@pytest.mark.parametrize("name", ["zoom", "shift", "affine_transform"])
@pytest.mark.parametrize("seed", SEEDS)
def test_resampled_values_have_scipys_bits(name, seed):
    rng = np.random.default_rng(seed)
    shape = some_shape(rng, 3000 if name == "zoom" else 12_000)
    values = random_values(rng, shape, rng.choice(DTYPES[:4] + DTYPES[5:]), 0)
    if values.dtype.kind == "f":
        values[rng.random(shape) < 0.01] = np.nan
    elif seed % 7 == 0 and name != "zoom":  # for which SciPy then forgets grid_mode
        values = values + 1j * values[::-1]
    options = {"order": seed // 8 % 2, "mode": MODES[seed % 8], "cval": rng.choice([0, 2.5, 200])}
    options |= some_arguments(rng, name, shape)
    if values.dtype.kind in "iu" and options.get("zoom") != [1] * len(shape):
        options["output"] = rng.choice([None, "int8", "uint16", "float32"])
    expected = getattr(scipy, name)(values, **options)
    with some_settings(rng):
        actual = getattr(ndimage, name)(stored(rng, values) * np.ones((), values.dtype), **options)
        if expected.size:
            key = some_key(rng, expected.shape)
            assert_same(actual[key], expected[key])
        assert_same(actual, expected)


@pytest.mark.parametrize("seed", SEEDS)
def test_rotations_are_scipys(seed):
    rng = np.random.default_rng(seed)
    values = rng.normal(size=some_shape(rng, 8000, fewest=2))
    angle = rng.uniform(-400, 400) if seed % 3 else 90 * int(rng.integers(-5, 6))
    axes = rng.permutation(values.ndim)[:2].tolist()
    options = {"order": seed // 8 % 2, "mode": MODES[seed % 8], "reshape": bool(rng.integers(2))}
    expected = scipy.rotate(values, angle, axes, **options)
    with some_settings(rng):
        actual = ndimage.rotate(stored(rng, values), angle, axes, **options)
        assert actual.shape == expected.shape
        differs = np.abs(np.asarray(actual) - expected) > 1e-11
    if (
        options["order"] == 0 and seed % 3
    ):  # the centre may be a tie, which a sine's last bit decides
        differs[
            tuple(n // 2 if i in axes else slice(None) for i, n in enumerate(differs.shape))
        ] = 0
    assert not differs.any()


@pytest.mark.parametrize("mode", ["constant", "mirror", "grid-wrap"])
def test_a_part_of_the_result_reads_a_part_of_the_input(rng, mode):
    raw, seen = rng.random((400, 500)), []

    class Source:
        shape, dtype = raw.shape, raw.dtype

        def __getitem__(self, key):
            seen.append(raw[key].size)
            return raw[key]

    turned = ndimage.rotate(bale.proxy(Source(), chunks=(20, 20)), 30, order=1, mode=mode)
    assert not seen
    expected = scipy.rotate(raw, 30, order=1, mode=mode)
    assert_allclose(turned[230:250, :20], expected[230:250, :20], atol=1e-11)
    assert sum(seen) < raw.size / 10


def test_an_output_array_gives_its_shape_and_dtype(rng):
    image, target = rng.random((9, 9)) * 99, np.zeros((4, 12), "uint8")
    ndimage.affine_transform(image, [2, 0.7], output=target, order=1)
    assert_same(target, scipy.affine_transform(image, np.diag([2, 0.7]), 0, (4, 12), "uint8", 1))


def test_only_the_coordinates_that_stay_true_are_kept(rng, tmp_path):
    coords = {"z": [1.0, 2], "y": np.arange(4.0), "x": np.arange(5.0)}
    image, _ = saved(tmp_path / "t.nc", xr.DataArray(rng.random((2, 4, 5)), coords))
    zoomed = ndimage.zoom(image, (1, 2, 2), order=1)
    assert (zoomed.dims, set(zoomed.coords)) == (("z", "y", "x"), {"z", "y", "x"})
    assert set(ndimage.shift(image, 1, order=0).coords) == set(coords)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda x: ndimage.zoom(x, 2), "order 3 are not supported; give order=1"),
        (lambda x: ndimage.zoom(x, -1, order=1), "cannot zoom by -1"),
        (lambda x: ndimage.zoom(x, (1, 2, 3), order=1), "3 items, but it is for 2 axes"),
        (lambda x: ndimage.shift(x, np.inf, order=1), "from -inf to -inf"),
        (lambda x: ndimage.shift(x, 1, order=1, mode="edge"), "grid-wrap"),
        (lambda x: ndimage.shift(x[0, 0], 1, order=1), "0 axes"),
        (lambda x: ndimage.rotate(x, 1, axes=(0,), order=1), "two of a plane"),
        (lambda x: ndimage.affine_transform(x, np.eye(4), order=1), r"shape \(4, 4\)"),
        (lambda x: ndimage.affine_transform(x, np.ones((3, 3)), order=1), "last row"),
    ],
)
def test_refusals_name_their_cause(call, words):
    with pytest.raises(ValueError, match=words):
        call(bale.ones((4, 5)))
