"""Takes a model's weights to bfloat16, int8 and int4, and back to safetensors.

usage: weights.py model.safetensors
"""

import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import bale
import numpy as np
from measure import print_table
from safetensors import safe_open

SCHEMES: dict[str, Callable[[bale.Array], bale.Array]] = {
    "float32": lambda x: x,
    "bfloat16": lambda x: x.astype("bfloat16"),
    "int8, per array": lambda x: bale.quantize(x, "int8"),
    "int8, per row": lambda x: bale.quantize(x, "int8", axis=0),
    "int8, groups of 128": lambda x: bale.quantize(x, "int8", 128),
    "int4, groups of 128": lambda x: bale.quantize(x, "int4", 128),
    "int4, groups of 32": lambda x: bale.quantize(x, "int4", 32),
}


def errors(original: Path, copy: Path) -> tuple[float, float]:
    """The relative RMS error and the largest one of the matrices, as safetensors reads both."""
    wrong = total = largest = 0.0
    with safe_open(original, "numpy") as first, safe_open(copy, "numpy") as second:
        for name in first.keys():  # noqa: SIM118
            x = first.get_tensor(name)
            error = second.get_tensor(name).astype(x.dtype) - x
            if x.ndim != 2:
                assert not error.any()
                continue
            wrong += float(np.square(error).sum(dtype="f8"))
            total += float(np.square(x).sum(dtype="f8"))
            largest = max(largest, float(np.abs(error).max()))
    return (wrong / total) ** 0.5, largest


def main(path: Path) -> None:
    """Only the matrices are converted. They are nearly all of a model."""
    model = bale.open_group(path)
    matrices = {name: x for name, x in model.items() if isinstance(x, bale.Array) and x.ndim == 2}
    count = sum(x.size for x in matrices.values())
    print(f"{len(matrices)} matrices with {count / 1e6:.1f} million weights\n")
    rows = []
    for scheme, convert in SCHEMES.items():
        with tempfile.TemporaryDirectory(dir=".") as folder:
            start = time.perf_counter()
            for name, x in matrices.items():
                bale.save(Path(folder, f"{name}.bale"), convert(x), sync=False)
            middle = time.perf_counter()
            size = sum(file.stat().st_size for file in Path(folder).iterdir())
            stored = {name: bale.open(Path(folder, f"{name}.bale")) for name in matrices}
            back = Path(folder, "back.safetensors")
            bale.save(back, bale.Group({**model, **stored}, model.attrs), sync=False)
            times = [f"{middle - start:.2f}", f"{time.perf_counter() - middle:.2f}"]
            rms, largest = errors(path, back)
        sizes = [f"{size / 1e6:.1f}", f"{8 * size / count:.2f}"]
        rows.append([scheme, *sizes, f"{rms:.2%}", f"{largest:.4f}", *times])
    print_table(["", "MB", "bits", "RMS error", "largest", "convert s", "back s"], rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
