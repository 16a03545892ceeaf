"""Timing, peak memory and tables, for all benchmarks."""

import ctypes
import gc
import math
import os
import platform
import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from importlib.metadata import version
from pathlib import Path

import bale

PROGRAM = Path(__file__).resolve().parents[1] / "build" / "bin" / "bale"


def _status(name: str) -> int:
    return 1024 * int(re.findall(rf"{name}:\s*(\d+)", Path("/proc/self/status").read_text())[0])


def peak_memory(work: Callable[[], object]) -> tuple[int, object]:
    """How far one run raises the resident memory, its result included; and that result."""
    gc.collect()
    ctypes.CDLL(None).malloc_trim(0)
    with bale.config(memory="1MB"):  # makes bale return the pages that it keeps for reuse
        pass
    Path("/proc/self/clear_refs").write_text("5")
    before = _status("VmRSS")
    result = work()
    return _status("VmHWM") - before, result


def seconds(work: Callable[[], object]) -> float:
    """One run. Its result is dropped afterwards, so the next run cannot reuse it."""
    start = time.perf_counter()
    result = work()
    elapsed = time.perf_counter() - start
    del result
    return elapsed


def process(command: Sequence[str]) -> tuple[float, float]:
    """The seconds of a whole process, and its peak MB of resident memory."""
    os.sync()
    start = time.perf_counter()
    done = subprocess.run(["/usr/bin/time", "-f", "%M", *command], stderr=subprocess.PIPE)
    elapsed = time.perf_counter() - start
    if done.returncode:
        raise RuntimeError(done.stderr.decode())
    return elapsed, int(done.stderr.split()[-1]) * 1024e-6


def medians(works: Sequence[Callable[[], object]], runs: int) -> list[float]:
    """Each contender warms up and then has its runs in a row, which is NumPy's best case: memory
    that lies unused while others run is slow to touch again on a virtual machine."""
    return [statistics.median([seconds(work) for _ in range(runs + 1)][1:]) for work in works]


def scratch_folder() -> tempfile.TemporaryDirectory[str]:
    """On the project's disk, since the system's temporary folder may be memory."""
    return tempfile.TemporaryDirectory(dir=PROGRAM.parents[1])


def size_on_disk(path: str) -> int:
    return sum(x.stat().st_size for x in (Path(path), *Path(path).rglob("*")) if x.is_file())


def geometric_mean(values: Iterable[float]) -> float:
    return math.exp(statistics.mean(map(math.log, values)))


def verdict(value: float, target: float, *, at_most: bool = False) -> str:
    met = value <= target if at_most else value >= target
    return f"{target:g}x {'met' if met else 'MISSED'}"


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    table = [header, *rows]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for row in table:
        cells = [cell.rjust(width) for cell, width in zip(row, widths, strict=True)]
        print("  " + "  ".join([row[0].ljust(widths[0]), *cells[1:]]).rstrip(), flush=True)
    print()


def print_machine(*packages: str) -> None:
    models = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    settings = bale.config()
    print(
        f"{models[0] if models else platform.machine()}, {settings.threads} threads, {settings.isa}"
    )
    print(", ".join(f"{name} {version(name)}" for name in packages), end="\n\n")
