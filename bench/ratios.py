"""How well and how fast pack compresses the real fields, beside LZ4 with shuffle."""

from collections.abc import Callable
from functools import partial
from typing import Any

import bale
import blosc2
import fields
import measure
import numpy as np

STORES: dict[str, Callable[[np.ndarray], Any]] = {
    "pack": bale.asarray,
    "bale lz4": partial(bale.asarray, codec="lz4"),
    "blosc2 lz4": partial(blosc2.asarray, cparams={"codec": blosc2.Codec.LZ4}),
}


def main() -> None:
    rows, ratios, gains = [], [], []
    for name in fields.available():
        field = fields.load(name)
        ratios.append([field.nbytes / store(field).cbytes for store in STORES.values()])
        large = fields.repeated(field, 32_000_000)
        times = measure.medians([partial(store, large) for store in STORES.values()], 5)
        gains.append(times[2] / times[0])
        speeds = [f"{large.nbytes / time / 1e9:.1f}" for time in times]
        rows.append([name, *(f"{ratio:.2f}" for ratio in ratios[-1]), *speeds])
    means = [measure.geometric_mean(column) for column in zip(*ratios, strict=True)]
    rows.append(["geometric mean", *(f"{mean:.2f}" for mean in means), *[""] * len(STORES)])
    print("Compression ratios, and GB/s of compressing a NumPy array")
    measure.print_table(["", *STORES, *(f"{name} GB/s" for name in STORES)], rows)
    for what, gain, target in [
        ("ratio", means[0] / means[2], 1.1),
        ("speed", measure.geometric_mean(gains), 2),
    ]:
        print(f"  pack's {what} over python-blosc2's: {gain:.2f}x, {measure.verdict(gain, target)}")

    noise = np.random.default_rng(0).integers(0, 256, 2**24, dtype="uint8")
    sizes = [bale.asarray(noise.view(dtype)).cbytes for dtype in ("u1", "i2", "u4", "f4", "f8")]
    print(f"  random bytes grow by at most {100 * (max(sizes) / noise.nbytes - 1):.2f}%\n")


if __name__ == "__main__":
    main()
