"""Fourier transforms beside scipy.fft, and along the first axis of a file beyond the budget.

usage: spectra.py [GB of that file]
"""

import sys
from functools import partial
from pathlib import Path

import bale
import numpy as np
import scipy.fft
from measure import PROGRAM, medians, print_machine, print_table, process, scratch_folder, verdict

CASES = [
    ("rfft", "float32", (4096, 4096), -1),
    ("rfft", "float64", (10_000, 1440), -1),
    ("rfft", "float32", (250_000, 64), -1),
    ("fft", "complex64", (8000, 1000), -1),
    ("fft", "complex128", (2048, 4096), -1),
    ("fft", "float64", (4000, 2003), -1),
    ("irfft", "complex128", (4096, 2049), -1),
    ("rfft", "float64", (128, 100_000), -1),
    ("rfft", "float64", (2**23,), -1),
    ("fft", "complex128", (2**22,), -1),
    ("fft", "complex128", (1_000_003,), -1),
    ("rfft", "float32", (4096, 4096), 0),
    ("fft", "complex128", (2048, 4096), 0),
]


def transformed(name: str, array: bale.Array, axis: int) -> np.ndarray:
    return np.asarray(getattr(bale.fft, name)(array, axis=axis))


def in_memory() -> None:
    """All three give a NumPy array."""
    rng, rows = np.random.default_rng(0), []
    for name, dtype, shape, axis in CASES:
        x = rng.standard_normal(shape).astype(dtype)
        if x.dtype.kind == "c":
            x.imag = rng.standard_normal(shape)
        theirs = partial(getattr(scipy.fft, name), x, axis=axis, workers=bale.config().threads)
        ours = [partial(transformed, name, a, axis) for a in (bale.wrap(x), bale.asarray(x))]
        expected = theirs()
        assert abs(ours[1]() - expected).max() < 100 * np.finfo(dtype).eps * abs(expected).max()
        times = medians([theirs, *ours], 5)
        ratios = [times[0] / time for time in times[1:]]
        rows.append(
            [f"{name} {dtype} {shape}", str(axis), *(f"{1e3 * time:.0f}" for time in times)]
            + [f"{ratio:.2f}x" for ratio in ratios]
            + [verdict(min(ratios), 1) if axis else ""]
        )
    header = ["", "axis", "SciPy ms", "wrapped ms", "compressed ms", "wrapped", "compressed"]
    print_table([*header, "target"], rows)


def beyond_the_budget(gigabytes: float) -> None:
    """The whole process is to stay within 128 MB."""
    steps, rows = int(gigabytes * 1e9 / 4 / (180 * 360)), []
    with scratch_folder() as folder:
        source, target = Path(folder, "x.bale"), Path(folder, "y.bale")
        for shape in ((steps, 180, 360), (steps * 180 * 360,)):
            bale.save(source, bale.random.default_rng(0).random(shape, "float32"), overwrite=True)
            command = [str(PROGRAM), "eval", "fft.rfft(x, axis=0)", f"x={source}", "--force"]
            took, peak = process([*command, "-o", str(target), "--memory", "120MB"])
            x, y = bale.open(source), bale.open(target)
            wave = bale.exp(-2j * np.pi * 5 / len(x) * bale.arange(len(x)))
            line = (..., 7, 9) if x.ndim > 1 else ...
            assert abs(complex((x[line] * wave).sum() - y[line][5])) < 1e-7 * len(x)
            rows.append([str(shape), f"{took:.1f}", f"{peak:.0f}", verdict(128 / peak, 1)])
    print_table([f"rfft along axis 0 of {gigabytes:g} GB", "s", "peak MB", "128 MB"], rows)


if __name__ == "__main__":
    print_machine("numpy", "scipy")
    in_memory()
    beyond_the_budget(float(sys.argv[1]) if sys.argv[1:] else 4)
