"""From two large files to a third, as whole processes: `bale eval` beside python-blosc2."""

import argparse
import os
import statistics
import sys
import tempfile
from pathlib import Path

import bale
import blosc2
import fields
import measure
import numpy as np

PEER = """
import os, sys, blosc2
u, v = (blosc2.open(name, mode="r") for name in ("u.b2nd", "v.b2nd"))
blosc2.sqrt(u * u + v * v).compute(urlpath="out.b2nd")
if sys.argv[1] == "sync":
    os.fsync(os.open("out.b2nd", os.O_RDONLY))
"""


def run(command: list[str], output: Path, expected: np.ndarray) -> tuple[float, float, float]:
    """The seconds, the peak MB of resident memory, and the ratio of the file that it wrote."""
    output.unlink(missing_ok=True)
    seconds, peak = measure.process(command)
    with bale.open(output) as result:
        np.testing.assert_allclose(result[-len(expected) :], expected, 1e-6)
        ratio = result.nbytes / output.stat().st_size
    return seconds, peak, ratio


def compare(expected: np.ndarray, runs: int) -> None:
    def ours(ending: str) -> tuple[list[str], Path]:
        files = [f"u=u.{ending}", f"v=v.{ending}", "-o", f"out.{ending}"]
        return [str(measure.PROGRAM), "eval", "sqrt(u*u + v*v)", *files], Path(f"out.{ending}")

    commands = {
        "python-blosc2": ([sys.executable, "-c", PEER, "no"], Path("out.b2nd")),
        "python-blosc2, then fsync": ([sys.executable, "-c", PEER, "sync"], Path("out.b2nd")),
        "bale eval on .bale (it syncs)": ours("bale"),
        "bale eval on the peer's files": ours("b2nd"),
    }
    rounds = [[run(*command, expected) for command in commands.values()] for _ in range(runs)]
    figures = [
        [statistics.median(x) for x in zip(*trials, strict=True)]
        for trials in zip(*rounds, strict=True)
    ]
    measure.print_table(
        ["", "s", "speed-up", "peak MB", "ratio"],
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
    parser.add_argument("--folder", default=measure.PROGRAM.parents[1], help="where the files go")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=options.folder) as folder:
        os.chdir(folder)
        tails = []
        for name, wind in zip("uv", fields.load("winds"), strict=True):
            values = fields.repeated(wind, options.megabytes * 1_000_000 // 4)
            tails.append(values[-100:].copy())
            bale.save(f"{name}.bale", values)
            blosc2.asarray(values, urlpath=f"{name}.b2nd")
        print(f"sqrt(u*u + v*v) from default files of {options.megabytes} MB")
        compare(np.hypot(*tails), options.runs)


if __name__ == "__main__":
    main()
