"""`bale.ndimage` on compressed arrays, beside SciPy on raw memory and dask-image.

The data is a brain scan of Debian's mricron-data. bale's time includes compressing its result.

usage: images.py [a word of the rows to run]
"""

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
from measure import medians, print_machine, print_table, verdict

SCAN = Path("/usr/share/mricron/templates/ch2better.nii.gz")
DASK_TARGET = 3


class Case(NamedTuple):
    image: str
    function: str
    arguments: tuple[Any, ...] = ()
    target: float | None = None  # the speed over SciPy's


CASES = [
    Case("scan", "gaussian_filter", (2,), 4),
    Case("scan", "median_filter", (3,), 10),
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
        "float32 slab": scan[110:190] / np.float32(7),
        "uint16 plane": plane * np.uint16(257),
        "float64 plane": plane / 7,
    }


def of_dask_image(name: str) -> Callable[..., Any] | None:
    for module in ("ndfilters", "ndmorph", "ndmeasure", "ndinterp"):
        if function := getattr(importlib.import_module(f"dask_image.{module}"), name, None):
            return function  # type: ignore[no-any-return]
    return None


def computed(function: Callable[..., Any], array: Any, arguments: tuple[Any, ...]) -> Any:
    result = function(array, *arguments)
    result = result[0] if isinstance(result, tuple) else result
    return result if isinstance(result, np.ndarray) else result.compute()


def row(case: Case, x: np.ndarray) -> list[str]:
    threads = bale.config().threads
    slabs = dask.array.from_array(x, (-(-len(x) // (2 * threads)), *x.shape[1:]))
    contenders = [
        (getattr(bale.ndimage, case.function), bale.asarray(x)),
        (getattr(scipy.ndimage, case.function), x),
        (of_dask_image(case.function), slabs),
    ]
    works = [partial(computed, f, array, case.arguments) for f, array in contenders if f]
    # SciPy's Gaussian weights have other last bits on some CPUs, and each axis is then truncated.
    slack = x.ndim * (x.dtype.kind == "u" and case.function == "gaussian_filter")
    np.testing.assert_allclose(np.asarray(works[0](), float), works[1](), 1e-6, slack + 1e-9)
    with dask.config.set(num_workers=threads):
        ours, *theirs = medians(works[:1], 5) + medians(works[1:], 1)
    ratios = [time / ours for time in theirs]
    verdicts = map(verdict, ratios, (case.target, DASK_TARGET)) if case.target else []
    sizes = ", ".join(str(getattr(each, "shape", each)) for each in case.arguments)
    cells = [f"{case.function}({sizes})", case.image, f"{1e3 * ours:.0f}", f"{1e3 * theirs[0]:.0f}"]
    return [*cells, *[*(f"{ratio:.1f}x" for ratio in ratios), ""][:2], ", ".join(verdicts)]


if __name__ == "__main__":
    print_machine("scipy", "dask-image")
    arrays, word = images(), "".join(sys.argv[1:2])
    print_table(
        ["", "of", "bale ms", "SciPy ms", "over SciPy", "over dask-image", "targets"],
        [row(case, arrays[case.image]) for case in CASES if word in case.function + case.image],
    )
