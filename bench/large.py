"""The jobs that take machines down, from a file far larger than the budget to another file."""

import argparse
import signal
import tempfile
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import bale
import fields
import measure
import numpy as np

ALLOWANCE = 64e6  # of resident memory above the budget
LANES = (slice(None), slice(None, None, 18), slice(None, None, 13))  # that NumPy checks


def monthly_anomaly(xp: Any, a: Any) -> Any:
    month = np.arange(len(a)) % 12
    if xp is bale:
        return a - bale.groupby(a, month, "mean")[month]
    return a - np.stack([a[k::12].mean(axis=0) for k in range(12)])[month]


@dataclass
class Job:
    name: str
    formula: Callable[[Any, Any], Any]  # of a NumPy-like namespace and the array
    checked: tuple[slice, ...] | None = LANES  # where the result has those lanes
    storage: dict[str, Any] = field(default_factory=dict)


def jobs(months: int) -> list[Job]:
    return [
        Job("a - a.mean(axis=0)", lambda xp, a: a - a.mean(axis=0)),
        Job("monthly anomaly", monthly_anomaly),
        Job("nanmedian(a, axis=0)", lambda xp, a: xp.nanmedian(a, axis=0), LANES[1:]),
        Job("median(a)", lambda xp, a: xp.median(a), None),
        Job("sort(a, axis=0)", lambda xp, a: xp.sort(a, axis=0)),
        Job("a.T", lambda xp, a: a.T, LANES[::-1]),
        Job("maps to time series", lambda xp, a: a, storage={"chunks": (months, 1, 8)}),
    ]


class Winds:
    """The real field again and again, with a trend so that no two repeats are equal."""

    def __init__(self, size: float) -> None:
        self.field = fields.load("winds")[0]
        self.repeats = max(1, round(size / self.field.nbytes))
        self.trend = np.linspace(0, 3, self.repeats, dtype="float32")

    def save(self, path: Path) -> bale.Array:
        repeated = bale.wrap(self.field) + bale.wrap(self.trend)[:, None, None, None]
        maps = repeated.reshape(-1, *self.field.shape[1:])
        saved: bale.Array = maps.compute(path=path, chunks=(24, *maps.shape[1:]), sync=False)
        return saved

    def check(self, job: Job, result: bale.Array) -> None:
        if job.checked:
            lanes = np.concatenate([self.field[LANES] + step for step in self.trend])
            expected = job.formula(np, lanes.astype("float64"))
            np.testing.assert_allclose(np.asarray(result[job.checked]), expected, atol=1e-5)
            return
        median, half = np.float32(result.item()), self.repeats * self.field.size / 2
        assert sum(np.count_nonzero(self.field + step < median) for step in self.trend) <= half
        assert sum(np.count_nonzero(self.field + step > median) for step in self.trend) <= half


def delay_of_interrupt(work: Callable[[], object], after: float) -> float:
    timer = threading.Timer(after, signal.raise_signal, [signal.SIGINT])
    start = time.perf_counter()
    try:
        timer.start()
        work()
        timer.join()
    except KeyboardInterrupt:
        pass
    return time.perf_counter() - start - after


def run(job: Job, winds: Winds, a: bale.Array, path: Path) -> list[str]:
    storage = job.storage | {"path": path}
    facts: dict[str, float] = {}

    def work() -> bale.Array:
        before, start = bale.memory_usage(restart=True).now, time.perf_counter()
        result: bale.Array = job.formula(bale, a).compute(**storage)
        facts.update(seconds=time.perf_counter() - start, peak=bale.memory_usage().peak - before)
        return result

    plan = job.formula(bale, a).explain(**storage)
    resident, _ = measure.peak_memory(work)
    winds.check(job, bale.open(path))
    path.unlink()
    error = plan.peak_memory / facts["peak"] - 1
    row = [job.name, f"{facts['seconds']:.1f}", str(plan.passes), f"{plan.spilled / 1e9:.1f}"]
    row += [
        f"{resident / 1e6:.0f}",
        "met" if resident <= bale.config().memory + ALLOWANCE else "MISSED",
    ]
    row += [
        f"{facts['peak'] / 1e6:.1f}",
        f"{error:+.0%}",
        "met" if abs(error) <= 0.25 else "MISSED",
    ]
    delay = delay_of_interrupt(work, facts["seconds"] / 3)
    path.unlink(missing_ok=True)
    return [*row, f"{delay:.2f}", "met" if delay <= 1 else "MISSED"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bytes", type=float, default=4e9)
    parser.add_argument("--memory", default="128MB")
    parser.add_argument("--only", default="", help="the jobs whose names hold this")
    options = parser.parse_args()
    measure.print_machine("numpy")
    winds = Winds(options.bytes)
    with tempfile.TemporaryDirectory(dir="/var/tmp") as folder, bale.config(memory=options.memory):
        a = winds.save(Path(folder, "winds.bale"))
        chosen = [job for job in jobs(len(a)) if options.only in job.name]
        rows = [run(job, winds, a, Path(folder, "result.bale")) for job in chosen]
    header = [f"{a.nbytes / 1e9:.1f} GB within {options.memory}", "s", "passes", "spilled GB"]
    header += ["RSS MB", "+64 MB", "allocated MB", "explain", "25%", "Ctrl-C s", "1 s"]
    measure.print_table(header, rows)


if __name__ == "__main__":
    main()
