"""The filters and the morphology of `bale.ndimage`, against SciPy's."""

import inspect
import math
import os
import re
import subprocess

import bale
import numpy as np
import pytest
import xarray as xr
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage
from support import PROGRAM

CASES = int(os.environ.get("FILTER_CASES", "24"))
DTYPES = ["u1", "i1", "u2", "i2", "u4", "i4", "u8", "i8", "f4", "f8", "f4", "u1"]
MODES = ["reflect", "mirror", "nearest", "wrap", "constant"]
SHAPES = {1: 3000, 2: 70, 3: 18, 4: 7}  # the longest side, by the number of dimensions


@pytest.fixture(autouse=True)
def portable_exp(monkeypatch):
    """NumPy's `exp` has other last bits with AVX-512, which SciPy's integers then show."""

    class NumPy:
        exp = staticmethod(np.vectorize(math.exp))

        def __getattr__(self, name):
            return getattr(np, name)

    monkeypatch.setattr(ndimage._filters, "np", NumPy())


class Draw:
    """A random array, and arguments that suit it."""

    def __init__(self, name, seed):
        self.rng = rng = np.random.default_rng([seed, *name.encode()])
        self.ndim = int(rng.integers(1, 5))
        self.shape = tuple(
            int(rng.integers(1, 4 if self.odds(0.15) else SHAPES[self.ndim]))
            for _ in range(self.ndim)
        )
        self.dtype = np.dtype(self.pick(DTYPES))
        values = rng.normal(0 if self.dtype.kind != "u" else 120, 30, self.shape)
        values[rng.random(self.shape) < self.pick([0, 0.95])] = 100  # flat parts show rounding
        self.x = values.clip(0 if self.dtype.kind == "u" else -127, None).astype(self.dtype)
        self.axes = list(range(self.ndim))

    def odds(self, chance):
        return self.rng.random() < chance

    def pick(self, choices):
        return choices[self.rng.integers(len(choices))]

    def each(self, make):
        return make() if self.odds(0.4) else [make() for _ in self.axes]

    def sizes(self, most):
        return [int(self.rng.integers(1, most + 1)) for _ in self.axes]

    def origin(self, sizes):
        origin = [int(self.rng.integers(-(n // 2), (n + 1) // 2)) for n in sizes]
        return origin if self.odds(0.5) else [0] * len(sizes)

    def footprint(self):
        side = self.pick([3, {1: 300, 2: 24, 3: 5, 4: 3}[len(self.axes)]])
        # SciPy's stencils misplace what lies several lengths beyond the array.
        most = [min(side, 3 * self.shape[axis]) for axis in self.axes]
        sizes = [int(self.rng.integers(1, n + 1)) for n in most]
        footprint = self.rng.random(sizes) < self.pick([0.3, 0.8, 1])
        footprint.flat[self.rng.integers(footprint.size)] = True
        return footprint

    def arguments(self, name):
        accepted = inspect.signature(getattr(bale.ndimage, name)).parameters
        given = {"cval": self.pick([0, 7, 2.5]), "mode": self.pick(MODES)}
        if "axis" in accepted:
            given["axis"] = int(self.rng.integers(-self.ndim, self.ndim))
        if name.endswith("1d"):
            self.axes = [given["axis"] % self.ndim]
        elif "axes" in accepted and self.odds(0.4):
            count = self.rng.integers(1, self.ndim + 1)
            given["axes"] = self.axes = sorted(self.rng.permutation(self.ndim)[:count].tolist())
        if self.odds(0.3) and not name.startswith(("morph", "binary")) and "tophat" not in name:
            given["output"] = self.pick([np.float32, np.float64, np.int32])
        per_axis = {"mode": self.each(lambda: self.pick(MODES))}
        if "weights" in accepted:
            footprint = self.footprint()
            weights = footprint * self.rng.normal(size=footprint.shape).round(self.pick([0, 9]))
            weights = weights + self.pick([0, 1, -1]) * np.flip(weights)
            given |= {"weights": weights, "origin": self.origin(weights.shape)}
        elif "sigma" in accepted:
            given["sigma"] = self.pick([0.4, 1, 2, 3.3])
            given |= self.pick([{}, {"truncate": 2.0}, {"radius": 3}])
            if "order" in accepted:
                given["order"] = self.pick([0, 0, 1, 2, 3])
            if name == "gaussian_filter":
                given |= per_axis | {"sigma": self.each(lambda: self.pick([0, 0.7, 2, 5]))}
        elif name.startswith("binary"):
            self.x = (self.rng.random(self.shape) < self.pick([0.02, 0.5, 0.95])).astype(
                self.pick([bool, self.dtype])
            )
            given |= {"border_value": self.pick([0, 1]), "iterations": self.pick([1, 2, 3, 20])}
            given["brute_force"] = True
            if self.odds(0.3) and name != "binary_propagation":
                structure = self.footprint()
                given |= {"structure": structure, "origin": self.origin(structure.shape)}
                given["iterations"] = min(given["iterations"], 3)
            elif min(self.shape) > 2:
                connectivity = int(self.rng.integers(1, 4))
                given["structure"] = ndimage.generate_binary_structure(len(self.axes), connectivity)
                given["iterations"] = self.pick([given["iterations"], 0, 150])
            if self.odds(0.4):
                given["mask"] = self.rng.random(self.shape) < 0.7
        elif "footprint" in accepted and (self.odds(0.5) or name in RANKS):
            footprint = self.footprint()
            given |= {"footprint": footprint, "origin": self.origin(footprint.shape)}
            given["rank"] = int(self.rng.integers(-footprint.sum(), footprint.sum()))
            given["percentile"] = self.pick([-20, 0, 12.5, 75, 100])
            if "structure" in accepted and len(self.axes) == self.ndim and self.odds(0.5):
                given["structure"] = self.rng.normal(0, 9, footprint.shape)
        elif "size" in accepted:
            sizes = self.sizes(self.pick([4, 12, 150]))
            given |= {"size": sizes, "origin": self.origin(sizes)} | per_axis
            if name.startswith("uniform") and self.dtype.kind == "f":
                given.pop("output", None)  # SciPy's running sum drifts across integers
        else:
            given |= per_axis
        if name.endswith("1d"):
            given |= {
                key: given[key][0]
                for key in ("size", "origin", "mode")
                if isinstance(given.get(key), list)
            }
        return {key: value for key, value in given.items() if key in accepted}

    def stored(self):
        if self.odds(0.25):
            return bale.wrap(self.x)
        chunks = tuple(int(self.rng.integers((n + 3) // 4, n + 1)) for n in self.shape)
        return bale.asarray(self.x, chunks=chunks)

    def key(self):
        return tuple(
            slice(int(self.rng.integers(n)), None, self.pick([1, 1, 2, -1, 9])) for n in self.shape
        )


RANKS = ["median_filter", "percentile_filter", "rank_filter"]
FAMILIES = "filter|correlate|convolve|sobel|prewitt|laplace|gradient|tophat|erosion|dilation"
NAMES = [n for n in bale.ndimage.__all__ if re.search(f"{FAMILIES}|opening|closing|propagation", n)]


def scipys(name, x, arguments):
    if name in RANKS and x.ndim == 1:  # SciPy's way for those ignores the holes of a footprint
        return getattr(ndimage, name)(x[None], **arguments | {"axes": [1]})[0]
    return getattr(ndimage, name)(x, **arguments)


@pytest.mark.parametrize("name", NAMES)
def test_random_calls_give_scipys_values(name):
    for seed in range(CASES):
        draw = Draw(name, seed)
        arguments = draw.arguments(name)
        expected, key = scipys(name, draw.x, arguments), draw.key()
        settings = {"memory": draw.pick(["2MB", "1GB"]), "isa": draw.pick(ISAS)}
        with bale.config(**settings):
            result = getattr(bale.ndimage, name)(draw.stored(), **arguments)
            part, whole = np.asarray(result[key]), np.asarray(result)
        note = f"seed {seed}: {draw.x.dtype} {draw.shape} {arguments} {settings}"
        assert_array_equal(part, whole[key], note)
        assert whole.dtype == expected.dtype, note
        # SciPy's running sum drifts, and its derivatives' weights come from BLAS.
        inexact = (
            name.startswith("uniform")
            or name == "gaussian_laplace"
            or arguments.get("order", 0) > 1
        )
        if inexact and whole.dtype.kind == "f":
            assert_allclose(whole, expected, 0, 1e4 * np.finfo(whole.dtype).eps, err_msg=note)
        else:
            assert_array_equal(whole, expected, note)


ISAS = ["scalar", "avx2", "avx512"][: ["scalar", "avx2", "avx512"].index(bale.config().isa) + 1]
IMAGE = np.random.default_rng(0).normal(100, 30, (40, 50))


@pytest.mark.parametrize("name", NAMES)
def test_signatures_are_scipys(name):
    ours, theirs = (inspect.signature(getattr(m, name)).parameters for m in (bale.ndimage, ndimage))
    theirs = [each for each in theirs.values() if each.name != "kwargs"]
    assert list(ours.values())[: len(theirs)] == theirs


@pytest.mark.parametrize("dtype", ["u1", "i2", "u4", "i8", "f4", "f8"])
@pytest.mark.parametrize("size", [(3, 3), (5, 5), (1, 301), (21, 23)])
def test_ranks_of_small_and_large_windows(dtype, size):
    x = (IMAGE * (1 if dtype == "u1" else 50)).clip(0).astype(dtype)
    windows = np.lib.stride_tricks.sliding_window_view(
        np.pad(x, [(n // 2, n // 2) for n in size], "symmetric"), size
    )
    expected = np.median(windows[:9], axis=(2, 3)).astype(dtype)
    assert_array_equal(bale.ndimage.median_filter(x, size)[:9], expected)


@pytest.mark.parametrize(
    ("name", "reduce"),
    [("minimum", np.min), ("maximum", np.max), ("median", np.median), ("uniform", np.mean)],
)
@pytest.mark.parametrize("size", [(3, 3), (15, 35)])
def test_nan_reaches_just_the_windows_that_hold_it(name, reduce, size):
    x = IMAGE[:24].copy()
    x[2, 3], x[20, 45], x[22, 8] = np.nan, -np.nan, np.inf
    padded = np.pad(x, [(n // 2, n // 2) for n in size], "symmetric")
    expected = reduce(np.lib.stride_tricks.sliding_window_view(padded, size), axis=(2, 3))
    assert_allclose(getattr(bale.ndimage, f"{name}_filter")(x, size), expected, 1e-13)


def test_nan_in_linear_filters_and_as_the_constant():
    x = IMAGE.copy()
    x[5, 5] = np.nan
    for name, argument in (("gaussian_filter", 1), ("correlate", [[0, 1], [2, 0]])):
        for image, output in ((x, None), (IMAGE.astype("u1"), "f4")):
            keywords = {"mode": "constant", "cval": np.nan, "output": output}
            assert_array_equal(
                getattr(bale.ndimage, name)(image, argument, **keywords),
                getattr(ndimage, name)(image, argument, **keywords),
            )


def test_complex_numbers_bools_and_halves():
    z, weights = IMAGE + 1j * IMAGE[::-1], np.array([[1, 2j], [3 - 1j, 4]])
    for name, x, argument in (
        ("correlate", z, weights),
        ("convolve", IMAGE.astype("f4"), weights),
        ("convolve1d", z.astype("c8"), weights[1]),
        ("gaussian_filter", z, 1),
        ("uniform_filter", z, 3),
        ("median_filter", IMAGE > 100, 3),
        ("white_tophat", IMAGE > 100, 3),
        ("correlate", IMAGE > 100, np.full((2, 2), 0.4)),
    ):
        keywords = {"mode": "constant", "cval": 1 + 2j if x.dtype.kind == "c" else 1}
        result, expected = (
            getattr(m, name)(x, argument, **keywords) for m in (bale.ndimage, ndimage)
        )
        assert result.dtype == expected.dtype
        assert_allclose(np.asarray(result).astype(complex), expected.astype(complex), 1e-6)
    half = IMAGE.astype("f2")
    expected = ndimage.gaussian_filter(half.astype("f4"), 1).astype("f2")
    assert_array_equal(bale.ndimage.gaussian_filter(half, 1), expected, strict=True)


def test_large_integers_are_chosen_exactly():
    x = np.array([2**62 + 1, 2**62 + 3, 2**62 + 2])
    assert (bale.ndimage.median_filter(x, 3) - 2**62).tolist() == [1, 2, 2]
    assert (bale.ndimage.maximum_filter(x, 10**12) - 2**62).tolist() == [3, 3, 3]


def test_empty_and_0d_arrays():
    for name, argument in (("gaussian_filter", 1), ("median_filter", 3), ("grey_opening", 3)):
        result = getattr(bale.ndimage, name)(np.zeros((0, 4), "u1"), argument, output="f4")
        assert_array_equal(result, np.zeros((0, 4), "f4"), strict=True)
        assert float(getattr(bale.ndimage, name)(np.array(3.0), argument)) == 3
    assert bale.ndimage.binary_erosion(np.zeros((3, 0)), iterations=0).shape == (3, 0)


@pytest.mark.parametrize(("rank", "connectivity"), [(0, 1), (1, 0), (2, 1), (3, 2), (4, 9)])
def test_binary_structures(rank, connectivity):
    assert_array_equal(
        bale.ndimage.generate_binary_structure(rank, connectivity),
        ndimage.generate_binary_structure(rank, connectivity),
        strict=True,
    )


def test_an_output_array_gets_the_result_even_if_it_is_the_input():
    x = IMAGE.astype("u1")
    plain, stored = np.zeros(x.shape, "f4"), bale.asarray(x)
    assert bale.ndimage.sobel(x, 0, plain) is plain
    assert_array_equal(plain, ndimage.sobel(x, 0, "f4"))
    assert bale.ndimage.median_filter(stored, 3, output=stored) is stored
    assert_array_equal(stored, ndimage.median_filter(x, 3))
    with pytest.raises(ValueError, match="`output` has shape"):
        bale.ndimage.laplace(x[:1], plain)


def test_labels_are_kept(tmp_path):
    coords = {"y": np.arange(40.0), "x": np.arange(50.0) / 2}
    bale.save(tmp_path / "t.bale", xr.DataArray(IMAGE, coords, ("y", "x"), "t", {"units": "K"}))
    a = bale.open(tmp_path / "t.bale", name="t")
    for result in (bale.ndimage.gaussian_filter(a, 1), bale.ndimage.binary_opening(a > 100)):
        assert result.dims == ("y", "x")
        assert_array_equal(result.coords["x"], coords["x"])
    assert bale.ndimage.median_filter(a, 3).attrs["units"] == "K"


def test_a_slice_reads_only_its_windows():
    x, boxes = np.resize(IMAGE, (400, 500)), []

    def read(key):
        boxes.append(key)
        return x[key]

    class Source:
        shape, dtype, __getitem__ = x.shape, x.dtype, staticmethod(read)

    a = bale.proxy(Source(), chunks=(10, 10))
    result = bale.ndimage.median_filter(bale.ndimage.gaussian_filter(a, 1), 3)[200:210, 300:310]
    expected = ndimage.median_filter(ndimage.gaussian_filter(x, 1), 3)[200:210, 300:310]
    assert_array_equal(result, expected)
    assert 0 < sum(x[key].size for key in boxes) <= 30 * 30


def test_a_volume_beyond_the_budget_is_filtered_in_one_pass():
    volume = bale.random.default_rng(0).random((4000, 1000, 1000), dtype="float32")
    with bale.config(memory="64MB"):
        plan = bale.explain((bale.ndimage.gaussian_filter(volume * 2, 1) > 1).sum())
    assert plan.passes == 1
    assert plan.peak_memory < 64e6


@pytest.mark.parametrize("memory", [4e6, 64e6])
def test_a_halo_beyond_the_budget_is_taken_axis_by_axis(memory):
    volume = bale.random.default_rng(0).random((1000, 1000, 1000), dtype="float32")
    with bale.config(memory=int(memory)):
        plan = bale.explain((volume - bale.ndimage.gaussian_filter(volume, 20)).sum())
    assert plan.passes <= 4
    assert plan.peak_memory < memory


def test_chains_of_filters_reduce_alike_on_any_threads():
    x = np.random.default_rng(1).random((30, 90, 200), "f4")
    expected = ndimage.grey_opening(ndimage.gaussian_filter(x, 1.5) * 2, 5)[3:, ::-1]
    sums = set()
    for threads in (1, 3):
        with bale.config(threads=threads, memory="4MB"):
            smooth = bale.ndimage.gaussian_filter(bale.asarray(x, chunks=(7, 40, 64)), 1.5)
            result = bale.ndimage.grey_opening(smooth * 2, 5)[3:, ::-1]
            sums.add(float(result.sum(dtype="f8")))
            assert_array_equal(result.max(axis=0), expected.max(axis=0))
    assert list(sums) == [pytest.approx(expected.sum(dtype="f8"), 1e-12)]


@pytest.mark.parametrize(
    ("name", "arguments", "keywords", "error", "message"),
    [
        ("gaussian_filter", [(1, 2, 3)], {}, ValueError, "`sigma` has 3 items, but it is for 2"),
        ("gaussian_filter", [np.nan], {}, ValueError, "must be finite"),
        ("gaussian_filter", [1e30], {}, MemoryError, "too large for the memory budget"),
        ("gaussian_filter", [1], {"order": -1}, ValueError, "`order` must be"),
        ("gaussian_filter", [1], {"mode": "edge"}, ValueError, "edge"),
        ("gaussian_filter", [1], {"axes": (0, 0)}, ValueError, "axis"),
        ("correlate", [[1, 2]], {}, ValueError, "`weights` has 1 dimensions"),
        ("correlate1d", [[]], {}, ValueError, "a window must have"),
        ("uniform_filter", [3], {"origin": 2}, ValueError, "must be from -1 to 1, not 2"),
        ("median_filter", [], {}, ValueError, "`size` or a `footprint`"),
        ("median_filter", [10**6], {}, MemoryError, "too large"),
        ("rank_filter", [9, 3], {}, ValueError, "rank 9 is not within a window of 9"),
        ("percentile_filter", [101, 3], {}, ValueError, "percentile"),
        ("minimum_filter", [None, [[0]]], {}, ValueError, "no true element"),
        ("maximum_filter", [3], {"output": "c8"}, TypeError, "real numbers"),
        ("binary_erosion", [], {"mask": [1]}, ValueError, "`mask` has shape"),
    ],
)
def test_bad_arguments_are_named(name, arguments, keywords, error, message):
    with pytest.raises(error, match=f"ndimage.{name}: .*{message}"):
        getattr(bale.ndimage, name)(IMAGE, *arguments, **keywords)


def test_the_command_line(tmp_path):
    np.save(tmp_path / "x.npy", IMAGE)
    formula = "ndimage.binary_closing(ndimage.gaussian_filter(x, (1, 2), mode='wrap') > 100)"
    subprocess.run([PROGRAM, "eval", formula, "x=x.npy", "-o", "y.npy"], cwd=tmp_path, check=True)
    expected = ndimage.binary_closing(ndimage.gaussian_filter(IMAGE, (1, 2), mode="wrap") > 100)
    assert_array_equal(np.load(tmp_path / "y.npy"), expected)
