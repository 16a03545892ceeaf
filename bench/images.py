"""`bale.ndimage` on compressed arrays, beside SciPy on raw memory and dask-image.

The data is a brain scan of Debian's mricron-data. bale's time includes compressing its result.
The row "cells" smooths, labels and measures a made-up volume in a file, as the manual does.
"""

import argparse
import gzip
import importlib
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import bale
import dask.array
import numpy as np
import scipy.ndimage
from measure import medians, print_machine, print_table, process, scratch_folder, verdict

SCAN = Path("/usr/share/mricron/templates/ch2better.nii.gz")
DASK_TARGET = 3


class Case(NamedTuple):
    image: str
    function: str
    arguments: tuple[Any, ...] = ()
    target: float | None = None  # the speed over SciPy's
    order: int | None = None  # of the interpolation


CASES = [
    Case("scan", "gaussian_filter", (2,), 4),
    Case("scan", "median_filter", (3,), 10),
    Case("mask", "label", (), 1),
    Case("mask", "distance_transform_edt", (), 1),
    Case("mask", "binary_fill_holes"),
    Case("noise", "label"),
    Case("scan", "zoom", (0.8,), order=1),
    Case("scan", "rotate", (30,), order=1),
    Case("scan", "uniform_filter", (5,)),
    Case("scan", "maximum_filter", (9,)),
    Case("mask", "binary_opening"),
    Case("float32 slab", "gaussian_filter", (2,)),
    Case("float32 slab", "median_filter", (3,)),
    Case("float32 slab", "sobel"),
    Case("uint16 plane", "gaussian_filter", (2,)),
    Case("uint16 plane", "gaussian_filter", (20,)),
    Case("uint16 plane", "uniform_filter", (101,)),
    Case("uint16 plane", "convolve", (np.arange(25.0).reshape(5, 5) / 300,)),
    Case("uint16 plane", "median_filter", (5,)),
    Case("uint16 plane", "median_filter", (15,)),
    Case("uint16 plane", "white_tophat", (51,)),
    Case("float64 plane", "gaussian_filter", (2,)),
    Case("float64 plane", "median_filter", (5,)),
]


def images() -> dict[str, np.ndarray]:
    """The planes are mosaics of the scan's middle slices."""
    raw = gzip.decompress(SCAN.read_bytes())
    shape = np.frombuffer(raw, "<i2", 3, 42)[::-1].astype(int)
    offset = int(np.frombuffer(raw, "<f4", 1, 108)[0])
    scan = np.frombuffer(raw, "u1", shape.prod(), offset).reshape(shape)
    plane = np.block([[scan[130 + 7 * row + column] for column in range(7)] for row in range(6)])
    return {
        "scan": scan,
        "mask": scan > 80,
        "noise": np.random.default_rng(0).random((4, 2048, 2048)) < 0.3,
        "float32 slab": scan[110:190] / np.float32(7),
        "uint16 plane": plane * np.uint16(257),
        "float64 plane": plane / 7,
    }


def of_dask_image(name: str) -> Callable[..., Any] | None:
    for module in ("ndfilters", "ndmorph", "ndmeasure", "ndinterp"):
        if function := getattr(importlib.import_module(f"dask_image.{module}"), name, None):
            return function  # type: ignore[no-any-return]
    return None


def computed(function: Callable[..., Any], array: Any, case: Case) -> Any:
    result = function(array, *case.arguments, **({"order": case.order} if case.order else {}))
    result = result[0] if isinstance(result, tuple) else result
    return result if isinstance(result, np.ndarray) else result.compute()


def row(case: Case, x: np.ndarray) -> list[str]:
    threads = bale.config().threads
    slabs = dask.array.from_array(x, (-(-len(x) // (2 * threads)), *x.shape[1:]))
    contenders = [
        (getattr(bale.ndimage, case.function), bale.asarray(x)),
        (getattr(scipy.ndimage, case.function), x),
        (case.image != "noise" and of_dask_image(case.function), slabs),  # it takes minutes
    ]
    works = [partial(computed, f, array, case) for f, array in contenders if f]
    # SciPy's Gaussian weights have other last bits on some CPUs, and each axis is then truncated.
    slack = x.ndim * (x.dtype.kind == "u" and case.function == "gaussian_filter")
    slack += case.function == "rotate"  # and so have its sines, which decide how halves round
    np.testing.assert_allclose(np.asarray(works[0](), float), works[1](), 1e-6, slack + 1e-9)
    with dask.config.set(num_workers=threads):
        ours, *theirs = medians(works[:1], 5) + medians(works[1:], 1)
    ratios = [time / ours for time in theirs]
    verdicts = map(verdict, ratios, (case.target, DASK_TARGET)) if case.target else []
    sizes = ", ".join(str(getattr(each, "shape", each)) for each in case.arguments)
    cells = [f"{case.function}({sizes})", case.image, f"{1e3 * ours:.0f}", f"{1e3 * theirs[0]:.0f}"]
    return [*cells, *[*(f"{ratio:.1f}x" for ratio in ratios), ""][:2], ", ".join(verdicts)]


CELLS = """
import sys
import bale
from bale import ndimage

volume = bale.open(sys.argv[1])
with bale.config(memory=int(sys.argv[3])):
    labels, count = ndimage.label(ndimage.gaussian_filter(volume, 2) > 300)
    each = bale.arange(1, count + 1)
    voxels, brightness = ndimage.sum_labels(1, labels, each), ndimage.mean(volume, labels, each)
    bale.save(sys.argv[2], {"label": each, "voxels": voxels, "brightness": brightness})
"""


def cells(gigabytes: float) -> None:
    """Planes of 2048 x 2048, with a ball in each cube of 32. At 4 GB the budget is 128 MB."""
    shape = 32 * max(round(gigabytes * 1e9 / (64 * 2048**2)), 1), 2048, 2048
    z, y, x = (bale.asarray((axis % 32 - 16) ** 2) for axis in np.ogrid[tuple(map(slice, shape))])
    noise = bale.random.default_rng(0).integers(70, 134, shape, dtype="uint16")
    budget = int(32e6 * gigabytes)
    with scratch_folder() as folder:
        source, table = f"{folder}/cells.bale", f"{folder}/cells.npz"
        volume = (noise + (z + y + x < 50) * np.uint16(800)).compute(path=source)
        took, peak = process([sys.executable, "-c", CELLS, source, table, str(budget)])
        corner, found = np.asarray(volume[-32:, -48:, -48:]), np.load(table)
        ball = scipy.ndimage.gaussian_filter(corner, 2) > 300
        ball[:, :16] = ball[:, :, :16] = False
        assert len(found["label"]) == np.prod(shape) // 32**3
        same = (found["voxels"] == ball.sum()) & (found["brightness"] == corner[ball].mean())
        assert same.any()
    figures = [f"{budget / 1e6:.0f}", f"{took:.1f}", f"{peak:.0f}", verdict(256 / peak, 1)]
    print_table(
        ["", "budget MB", "s", "peak MB", "256 MB"],
        [[f"{len(found['label'])} cells in {volume.nbytes / 1e9:.1f} GB", *figures]],
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("word", nargs="?", default="", help="of the rows to run")
    parser.add_argument("--size", type=float, default=4, help="GB of the volume of cells")
    options = parser.parse_args()
    print_machine("scipy", "dask-image")
    if chosen := [case for case in CASES if options.word in case.function + case.image]:
        arrays = images()
        print_table(
            ["", "of", "bale ms", "SciPy ms", "over SciPy", "over dask-image", "targets"],
            [row(case, arrays[case.image]) for case in chosen],
        )
    if options.word in "cells":
        cells(options.size)
