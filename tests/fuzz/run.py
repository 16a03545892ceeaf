"""Runs the fuzz targets side by side, from valid inputs. usage: run.py BUILD_FOLDER SECONDS"""

import itertools
import subprocess
import sys
from pathlib import Path

import bale
import blosc2
import numpy as np


def frames():
    values = (np.arange(600) // 7).reshape(20, 30)
    layout = {"chunks": (12, 20), "blocks": (6, 20)}
    for codec, dtype in itertools.product(["pack", "lz4", "snappy", "zstd", "none"], "fh"):
        array = bale.asarray(values, dtype)
        array.attrs["units"] = ["K", {"scale": 1.5}]
        yield bale.to_bytes(array, codec=codec, **layout)
    yield bale.to_bytes(bale.zeros((5, 5)))
    filters = ["SHUFFLE", "BITSHUFFLE", "DELTA", "BYTEDELTA"]
    for codec, name in zip(["BLOSCLZ", "LZ4", "ZLIB", "ZSTD"], filters, strict=True):
        settings = {"codec": blosc2.Codec[codec], "filters": [blosc2.Filter[name]]}
        array = blosc2.asarray(values, cparams={**settings, "filters_meta": [0]}, **layout)
        array.vlmeta["units"] = ["K", {"scale": 1.5}]
        yield array.to_cframe()
    yield blosc2.full((9, 9), 2.5, chunks=(4, 4)).to_cframe()


def pack_blocks():
    """A type's number, and a block of one run."""
    for number, dtype in enumerate("BbhiQfd"):
        for values in (np.arange(1024) // 5, np.sin(np.arange(1024)) * 90):
            frame = bale.to_bytes(values.astype(dtype), codec="pack")
            chunk = frame[int.from_bytes(frame[11:15], "big") :]
            start = int.from_bytes(chunk[32:36], "little") + 4
            size = int.from_bytes(chunk[start - 4 : start], "little")
            yield bytes([number]) + chunk[start : start + size]


EXPRESSIONS = [
    b"sqrt(a * a + 1) - b.mean(axis=0, keepdims=True) ** -2",
    b"where(a > 0x1F, a[::-1, None, ...] // 2, clip(b, None, 1e3)).astype('int8')",
    b"(not a and b) if 1 < a <= 2 else ~a << 3 | np.var(a, axis=(0, 1), ddof=1).round(2)",
]


def main(build, seconds):
    seeds = {"frame": frames(), "pack": pack_blocks(), "expression": EXPRESSIONS}
    runs = {}
    for name, inputs in seeds.items():
        corpus = build / "corpus" / name
        corpus.mkdir(parents=True, exist_ok=True)
        for number, data in enumerate(inputs):
            (corpus / f"seed{number}").write_bytes(data)
        options = [f"-max_total_time={seconds}", "-timeout=20", "-malloc_limit_mb=128", "-seed=1"]
        command = [build / "bin" / f"fuzz_{name}", *options, f"-artifact_prefix={build}/", corpus]
        with open(build / f"{name}.log", "w") as log:
            runs[name] = subprocess.Popen(command, stderr=log)
    for name, run in runs.items():
        lines = 60 if run.wait() else 1
        print(name, *(build / f"{name}.log").read_text(errors="replace").splitlines(True)[-lines:])
    return any(run.returncode for run in runs.values())


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), sys.argv[2]))
