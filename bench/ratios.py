"""How well and how fast pack compresses real fields, beside pcodec, SZ3 and python-blosc2."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import bale
import blosc2
import fields
import measure
import numpy as np
import pcodec
import pysz

Size = Callable[[np.ndarray], int]
SHARE = 1e-3  # of a field's range, as its tolerance


def tolerance_of(x: np.ndarray) -> float:
    return SHARE * float(np.nanmax(x) - np.nanmin(x))


def pcodec_size(x: np.ndarray) -> int:
    return len(pcodec.standalone.simple_compress(x.ravel(), pcodec.ChunkConfig(enable_8_bit=True)))


def sz3_size(x: np.ndarray) -> int:
    """The better of two ways with NaN: as it is, and as the mean with a mask that costs nothing."""
    config = pysz.szConfig()
    config.errorBoundMode = pysz.szErrorBoundMode.ABS
    config.absErrorBound = tolerance_of(x)
    forms = x, np.where(np.isnan(x), np.nanmean(x), x)
    return min(len(pysz.sz.compress(np.ascontiguousarray(form), config)[0]) for form in forms)


def bale_size(x: np.ndarray, *, lossy: bool = False, **storage: Any) -> int:
    """In memory, after checking that the values came back."""
    bound = tolerance_of(x) if lossy else 0
    a = bale.asarray(x, tolerance=bound or None, **storage)
    np.testing.assert_allclose(np.asarray(a, "float64"), x.astype("float64"), 0, bound)
    return int(a.cbytes)


def file_size(x: np.ndarray, *, lossy: bool = False) -> int:
    with measure.scratch_folder() as folder:
        path = Path(folder, "x.bale")
        bale.save(path, x, tolerance=tolerance_of(x) if lossy else None)
        return path.stat().st_size


def compare(
    corpus: dict[str, np.ndarray], sizes: dict[str, Size], targets: dict[str, float]
) -> None:
    """The targets are shares of the first column's ratio."""
    rows = {name: [x.nbytes / size(x) for size in sizes.values()] for name, x in corpus.items()}
    means = [measure.geometric_mean(column) for column in zip(*rows.values(), strict=True)]
    rows["geometric mean"] = means
    measure.print_table(
        ["", *sizes], ([name, *(f"{ratio:.2f}" for ratio in row)] for name, row in rows.items())
    )
    for name, mean in zip(sizes, means, strict=True):
        if name in targets:
            share, peer = mean / means[0], next(iter(sizes))
            print(f"  {name} over {peer}: {share:.2f}x, {measure.verdict(share, targets[name])}")
    print()


def scan(a: Any) -> float:
    return float(bale.nansum(a * a))


def speeds() -> None:
    lz4 = partial(blosc2.asarray, cparams={"codec": blosc2.Codec.LZ4})
    rows, gains, lossy_gains = [], [], []
    for name in fields.available():
        x = fields.repeated(fields.load(name), 32_000_000)
        stores: list[Callable[..., Any]] = [lz4, bale.asarray, partial(bale.asarray, favor="size")]
        arrays = [store(x) for store in stores[1:]]
        if x.dtype.kind == "f":
            arrays.append(bale.asarray(x, tolerance=tolerance_of(x)))
        writes = measure.medians([partial(store, x) for store in stores], 5)
        scans = measure.medians([partial(scan, a) for a in arrays], 9)
        gains.append(writes[0] / writes[1])
        lossy_gains += [scans[0] / time for time in scans[2:]]
        rows.append([name, *(f"{x.nbytes / time / 1e9:.1f}" for time in writes + scans), ""][:7])
    print("GB/s of compressing a NumPy array, and of scanning the result")
    header = ["", "blosc2 lz4", "default", "size", "scan default", "scan size", "scan tolerance"]
    measure.print_table(header, rows)
    for what, each, target in [
        ("compressing, over python-blosc2 with LZ4", gains, 3),
        ("scans with a tolerance, over those without", lossy_gains, 1),
    ]:
        gain = measure.geometric_mean(each)
        print(f"  {what}: {gain:.2f}x, {measure.verdict(gain, target)}")


def main() -> None:
    measure.print_machine("blosc2", "pcodec", "pysz")
    corpus = fields.corpus()
    print("Compression ratios")
    lossless: dict[str, Size] = {
        "pcodec": pcodec_size,
        "python-blosc2": lambda x: int(blosc2.asarray(x).cbytes),
        "default": bale_size,
        "default file": file_size,
        "size": partial(bale_size, favor="size"),
    }
    compare(corpus, lossless, {"default": 0.85, "default file": 0.85, "size": 1.05})
    print(f"With a tolerance of {SHARE:.1%} of the range")
    lossy: dict[str, Size] = {
        "SZ3": sz3_size,
        "default": partial(bale_size, lossy=True),
        "default file": partial(file_size, lossy=True),
        "size": partial(bale_size, lossy=True, favor="size"),
        "zfp": partial(bale_size, lossy=True, codec="zfp"),
    }
    floats = {name: x for name, x in corpus.items() if x.dtype.kind == "f"}
    compare(floats, lossy, {"default": 0.65, "default file": 0.65, "size": 0.95})
    speeds()
    noise = np.random.default_rng(0).integers(0, 256, 2**24, dtype="uint8")
    sizes = [bale.asarray(noise.view(dtype)).cbytes for dtype in ("u1", "i2", "u4", "f4", "f8")]
    print(f"  random bytes grow by at most {100 * (max(sizes) / noise.nbytes - 1):.2f}%\n")


if __name__ == "__main__":
    main()
