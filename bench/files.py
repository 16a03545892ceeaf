"""From two large files to a third, as whole processes: `bale eval` beside python-blosc2."""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import bale
import blosc2
import fields
import measure
import numpy as np

PROGRAM = Path(__file__).resolve().parents[1] / "build" / "bin" / "bale"
PEER = """
import os, sys, blosc2
u, v = (blosc2.open(name, mode="r") for name in ("u.b2nd", "v.b2nd"))
settings = {"codec": blosc2.Codec[sys.argv[1].upper()]}
blosc2.sqrt(u * u + v * v).compute(urlpath="out.b2nd", cparams=settings)
if sys.argv[2] == "sync":
    os.fsync(os.open("out.b2nd", os.O_RDONLY))
"""


def run(command: list[str], expected: np.ndarray) -> tuple[float, float, float]:
    """The seconds, the peak MB of resident memory, and the ratio of the file that it wrote."""
    Path("out.b2nd").unlink(missing_ok=True)
    os.sync()
    start = time.perf_counter()
    process = subprocess.run(
        ["/usr/bin/time", "-f", "%M", *command], stderr=subprocess.PIPE, check=True
    )
    seconds = time.perf_counter() - start
    result = blosc2.open("out.b2nd", mode="r")
    np.testing.assert_allclose(result[-len(expected) :], expected, 1e-6)
    return seconds, int(process.stderr.split()[-1]) * 1024e-6, result.cratio


def compare(codec: str, expected: np.ndarray, runs: int) -> None:
    ours = [str(PROGRAM), "eval", "sqrt(u*u + v*v)", "u=u.b2nd", "v=v.b2nd", "-o", "out.b2nd"]
    commands = {
        "python-blosc2": [sys.executable, "-c", PEER, codec, "no"],
        "python-blosc2, then fsync": [sys.executable, "-c", PEER, codec, "sync"],
        "bale eval (it syncs)": [*ours, "--codec", codec],
    }
    rounds = [[run(command, expected) for command in commands.values()] for _ in range(runs)]
    figures = [
        [statistics.median(x) for x in zip(*trials, strict=True)]
        for trials in zip(*rounds, strict=True)
    ]
    measure.print_table(
        [f"output in {codec}", "s", "speed-up", "peak MB", "ratio"],
        (
            [name, f"{s:.2f}", f"{figures[0][0] / s:.2f}x", f"{peak:.0f}", f"{ratio:.2f}"]
            for name, (s, peak, ratio) in zip(commands, figures, strict=True)
        ),
    )
    speed, small = figures[0][0] / figures[2][0], figures[2][1] < 150
    print(f"  targets: {measure.verdict(speed, 1.5)}; 150 MB {'met' if small else 'MISSED'}\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=2000, help="per operand")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--folder", default=PROGRAM.parents[1], help="where the files go")
    options = parser.parse_args()
    winds = fields.load("winds")
    with tempfile.TemporaryDirectory(dir=options.folder) as folder:
        os.chdir(folder)
        for writer, codec in [("bale", "lz4"), ("python-blosc2", "zstd")]:
            tails = []
            for name, wind in zip("uv", winds, strict=True):
                values = fields.repeated(wind, options.megabytes * 1_000_000 // 4)
                tails.append(values[-100:].copy())
                if writer == "bale":
                    bale.save(f"{name}.b2nd", values)
                else:
                    blosc2.asarray(values, urlpath=f"{name}.b2nd", mode="w")
            print(f"sqrt(u*u + v*v) from {writer}'s default files of {options.megabytes} MB")
            compare(codec, np.hypot(*tails), options.runs)


if __name__ == "__main__":
    main()
