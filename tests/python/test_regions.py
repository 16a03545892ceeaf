"""Regions, their measurements and distance transforms, beside SciPy's."""

import bale
import numpy as np
import pytest
import xarray as xr
from bale import ndimage
from labelled import assert_like_xarray, saved
from numpy.testing import assert_allclose
from scipy import ndimage as scipy
from support import assert_close, assert_same, random_values, succeed
from volumes import DTYPES, SEEDS, some_key, some_settings, some_shape, stored


def some_mask(rng, shape):
    field = scipy.uniform_filter(rng.random(shape), rng.choice([1, 1, 3, 9]))
    return field > np.quantile(field, rng.choice([0, 0.1, 0.4, 0.6, 0.8, 0.98, 1]))


def some_structure(rng, shape):
    half = rng.random(shape) < rng.choice([0.1, 0.3, 1])
    structure = half | np.flip(half)
    structure[tuple(n // 2 for n in shape)] = True
    return None if rng.integers(4) == 0 else structure


@pytest.mark.parametrize("seed", SEEDS)
def test_labels_and_their_boxes_are_scipys(seed):
    rng = np.random.default_rng(seed)
    shape = some_shape(rng)
    mask = some_mask(rng, shape).astype(rng.choice(DTYPES))
    structure, key = some_structure(rng, (3,) * len(shape)), some_key(rng, shape)
    expected, count = scipy.label(mask, structure)
    with some_settings(rng):
        labels, found = ndimage.label(stored(rng, mask), structure)
        assert (found, type(found)) == (count, int)
        assert_same(labels[key], expected[key])
        assert_same(labels, expected)
        assert ndimage.find_objects(labels) == scipy.find_objects(expected)
        gaps = stored(rng, expected % 7 * 2 - 1)
        assert ndimage.find_objects(gaps, 9) == scipy.find_objects(expected % 7 * 2 - 1, 9)


@pytest.mark.parametrize("seed", SEEDS)
def test_holes_are_filled_as_by_scipy(seed):
    rng = np.random.default_rng(seed)
    shape = some_shape(rng, 3000)
    axes = tuple(rng.permutation(len(shape))[: rng.integers(1, 5)].tolist())
    sides = rng.choice([1, 3, 3, 3, 5] if len(axes) < 4 else [1, 3], len(axes))
    mask, structure = some_mask(rng, shape), some_structure(rng, sides)
    with some_settings(rng):
        filled = ndimage.binary_fill_holes(stored(rng, mask), structure, axes=axes)
        assert_same(filled, scipy.binary_fill_holes(mask, structure, axes=axes))


@pytest.mark.parametrize("seed", SEEDS)
def test_distances_and_nearest_zeros_are_scipys(seed):
    rng = np.random.default_rng(seed)
    shape = some_shape(rng, 5000)
    mask, key = some_mask(rng, shape).astype(rng.choice(DTYPES)), some_key(rng, shape)
    sampling = [None, 0.5, rng.uniform(0.1, 3, len(shape)).tolist()][seed % 3]
    expected = scipy.distance_transform_edt(mask, sampling, return_indices=True)
    with some_settings(rng):
        distances, indices = ndimage.distance_transform_edt(stored(rng, mask), sampling, True, True)
        assert_same(distances[key], expected[0][key])
        assert_same(distances, expected[0])
        assert_same(indices, expected[1])


@pytest.mark.parametrize("seed", SEEDS)
def test_measurements_are_scipys(seed):
    rng = np.random.default_rng(seed)
    shape = some_shape(rng, 5000)
    values = np.abs(random_values(rng, shape, rng.choice(DTYPES[1:3] + DTYPES[5:]), 0)) + 1
    labels = scipy.label(some_mask(rng, shape))[0]
    labels.flat[0] = 1
    scale = [1, 1, 10**7, 0.5][seed % 4]
    index = rng.integers(0, labels.max() + 3, 20) * (scale if seed % 4 else 1)
    labels = labels * np.array(scale)
    arguments = [(labels, index), (labels, index), (labels, scale), (labels,), ()][seed % 5]
    ours = [stored(rng, x) if np.ndim(x) else x for x in (values, *arguments)]
    with some_settings(rng):
        for name in "sum_labels", "mean", "variance", "standard_deviation", "minimum", "maximum":
            actual = getattr(ndimage, name)(*ours)
            expected = np.asarray(getattr(scipy, name)(values, *arguments))
            assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype), name
            assert_allclose(actual, expected, 1e-5, 1e-9, err_msg=name)
        actual, expected = ndimage.center_of_mass(*ours), scipy.center_of_mass(values, *arguments)
        assert type(actual) is type(expected)
        assert_allclose(actual, expected, 1e-5)


REDUCTIONS = ["sum", "mean", "min", "max", "var", "std"]
REDUCTIONS += [f"nan{name}" for name in REDUCTIONS] + ["any", "all", "count_nonzero", "median"]


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("seed", SEEDS)
def test_groupby_takes_labels_along_any_neighbouring_axes(seed):
    rng = np.random.default_rng(seed)
    shape = some_shape(rng, fewest=2)
    axis = int(rng.integers(len(shape) - 1))
    end = int(rng.integers(axis + 2, len(shape) + 1))
    values = random_values(rng, shape, dtype := rng.choice(DTYPES), 0.1 * (seed % 2))
    if values.dtype.kind == "f":
        values = np.where(rng.random(shape) < 0.02, np.nan, np.clip(values, -99, 99)).astype(dtype)
    zones = scipy.label(some_mask(rng, shape[axis:end]))[0] % 23
    zones = [zones, zones * 3 - 9, zones * np.int64(10**12), zones / 2, zones > 0][seed % 5]
    with some_settings(rng):
        ours = stored(rng, values), stored(rng, zones)
        for name in rng.choice(REDUCTIONS + ["ptp"] * (dtype != "bool"), 4):
            options = {"ddof": 1} if name.endswith("var") else {}
            members = [values[(slice(None),) * axis + (zones == z,)] for z in np.unique(zones)]
            expected = np.stack([getattr(np, name)(x, axis, **options) for x in members], axis)
            actual = bale.groupby(*ours, str(name), axis, **options)
            assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype), name
            if expected.dtype.kind == "f":
                scale = 1e-15 * np.abs(values.astype("f8")).max() if values.dtype.kind != "f" else 0
                assert_allclose(actual, expected, 1e-4, 1e-2 + scale * values.size, err_msg=name)
            else:
                assert_same(actual, expected)


@pytest.mark.parametrize("structure", [None, [[1, 0, 1], [0, 1, 0], [1, 0, 1]]])
def test_more_regions_than_the_budget_holds(rng, structure):
    mask = rng.random((500, 800)) < 0.45
    values = rng.random(mask.shape)
    expected, count = scipy.label(mask, structure)
    index = np.arange(1, count + 1)
    with bale.config(memory="1MB"):
        labels, found = ndimage.label(bale.wrap(mask), structure)
        assert found == count > 30_000
        assert_same(labels, expected)
        variances = bale.groupby(bale.wrap(values), labels, "var")[1:]
        assert_close(variances, scipy.variance(values, expected, index))


def test_sums_do_not_depend_on_the_threads(rng):
    values, zones = bale.asarray(rng.normal(size=(600, 500))), rng.integers(0, 9, (600, 500))
    sums = set()
    for threads in 1, 3:
        with bale.config(threads=threads, memory="16MB"):
            sums.add(bale.groupby(values, zones, "sum").tobytes())
    assert len(sums) == 1


def test_the_mask_and_the_measured_values_are_computed_once(rng):
    raw, seen = rng.random((20, 60, 70)), []
    slow = bale.map_blocks(lambda x: (seen.append(x.size), x)[1], bale.asarray(raw), dtype="f8")
    labels, count = ndimage.label(slow > 0.8)
    assert int(labels.max()) == len(ndimage.find_objects(labels)) == count
    assert sum(seen) == raw.size
    np.asarray(bale.groupby(slow, labels, "std"))
    assert sum(seen) == 2 * raw.size


@pytest.mark.parametrize("shape", [(), (0,), (3, 0), (1, 1)])
def test_empty_and_single_elements(shape):
    ones = np.ones(shape)
    labels, count = ndimage.label(ones)
    assert_same(labels, scipy.label(ones)[0])
    assert count == ones.size
    assert_same(ndimage.distance_transform_edt(ones), scipy.distance_transform_edt(ones))
    assert_same(ndimage.sum_labels(ones), scipy.sum_labels(ones))
    assert ndimage.find_objects(labels, 1) == scipy.find_objects(np.asarray(labels), 1)


def test_outputs_are_dtypes_or_arrays(rng):
    mask = rng.random((30, 40)) < 0.3
    expected, count = scipy.label(mask)
    assert_same(ndimage.label(mask, output="uint16")[0], expected.astype("uint16"))
    target, distances = bale.zeros(mask.shape, "int64"), np.zeros(mask.shape)
    assert ndimage.label(mask, output=target) == count
    assert_same(target, expected.astype("int64"))
    assert ndimage.distance_transform_edt(mask, distances=distances) is None
    assert_same(distances, scipy.distance_transform_edt(mask))


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda x: ndimage.label(x, np.ones((3, 5))), "2 axes of length 3"),
        (lambda x: ndimage.label(x, np.tri(3)), "symmetric"),
        (lambda x: ndimage.label(x, output="int8"), "200 regions, too many"),
        (lambda x: ndimage.label(x * 1j), "must be real"),
        (lambda x: ndimage.binary_fill_holes(x, np.ones((2, 2))), "odd lengths"),
        (lambda x: ndimage.binary_fill_holes(x, origin=1), "origin 0"),
        (lambda x: ndimage.distance_transform_edt(x, [1, 2, 3]), "3 items, but it is for 2 axes"),
        (lambda x: ndimage.distance_transform_edt(x, 0), "positive"),
        (lambda x: ndimage.find_objects(x / 2), "must be integers"),
        (lambda x: ndimage.mean(x, x[:3]), r"labels have shape \(3, 20\)"),
        (lambda x: bale.groupby(x[None], x, "sum"), "`axis` is the first"),
        (lambda x: bale.groupby(x, x, "mode"), "mode"),
    ],
)
def test_refusals_name_their_cause(call, words):
    with pytest.raises((TypeError, ValueError), match=words):
        call(bale.asarray(np.indices((20, 20)).sum(0) % 2))


def test_dimensions_and_coordinates_stay_and_xarrays_groupby_takes_zones(rng, tmp_path):
    coords = {"time": [1.0, 2, 3], "y": np.arange(8.0), "x": np.arange(9.0)}
    source = xr.DataArray(rng.random((3, 8, 9)), coords, attrs={"units": "K"})
    source = source.where(source > 0.1).assign_coords(zone=(("y", "x"), rng.integers(0, 4, (8, 9))))
    ours, theirs = saved(tmp_path / "t.nc", source)
    mask = ours > 0.5
    for result in ndimage.label(mask)[0], ndimage.distance_transform_edt(mask):
        assert (result.dims, set(result.coords)) == (theirs.dims, set(theirs.coords))
        assert "units" not in result.attrs
    zonal = bale.groupby(ours, ours.coords["zone"], "nanmean", axis=1)
    assert (zonal.dims, zonal.attrs["units"]) == (("time", "zone"), "K")
    assert zonal.coords["zone"].tolist() == [0, 1, 2, 3]
    assert_allclose(zonal, theirs.groupby("zone").mean())
    for name in "mean", "std", "count", "max", "median":
        expected = getattr(theirs.groupby("zone"), name)()
        assert_like_xarray(bale.evaluate(f"t.groupby('zone').{name}()", t=ours), expected)


def test_the_command_line_labels_and_measures(rng, tmp_path):
    image = rng.random((40, 50))
    np.save(tmp_path / "a.npy", image)
    text = "groupby(a, ndimage.label(a > 0.6)[0], 'max')"
    succeed("eval", text, f"a={tmp_path}/a.npy", "-o", tmp_path / "peaks.npy")
    labels, count = scipy.label(image > 0.6)
    assert_same(np.load(tmp_path / "peaks.npy"), scipy.maximum(image, labels, range(count + 1)))


@pytest.mark.parametrize(
    ("dtype", "least"), [("int32", -7), ("uint64", 2**63), ("uint64", 2**63 - 9)]
)
def test_the_distinct_labels_of_a_volume(rng, dtype, least):
    labels = rng.integers(0, 99, (70, 1000)).astype(dtype) * 3 + np.array(least, dtype)
    options = {"return_inverse": True, "return_counts": True}
    for pair in zip(bale.unique(labels, **options), np.unique(labels, **options), strict=True):
        assert_same(*pair)
