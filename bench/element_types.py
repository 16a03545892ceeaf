"""16-bit floats, complex numbers, times and text: speed beside NumPy, and pack's ratios."""

from collections.abc import Callable
from functools import partial
from typing import Any

import bale
import fields
import measure
import numpy as np

Job = Callable[[Any], Any]


def finish(job: Job, array: Any) -> object:
    result = job(array)
    return result.compute() if isinstance(result, bale.Array) else result


def find(array: Any) -> Any:
    return (bale if isinstance(array, bale.Array) else np).strings.find(array, "12")


def compare_speeds(winds: np.ndarray) -> None:
    u = fields.repeated(winds, 32_000_000)
    z = u[: len(u) // 4] + 1j * u[-(len(u) // 4) :]
    times = (
        np.datetime64("2020-01-01T00:00:00")
        + (np.abs(u.ravel()[: z.size]) * 9).astype("i8").cumsum()
    )
    names = np.strings.add("station ", u.ravel()[:1_000_000].astype("U12"))
    cases: list[tuple[str, np.ndarray, dict[str, Job]]] = [
        ("float16", u.astype("float16"), {"sum(a)": np.sum, "a * a + 1": lambda a: a * a + 1}),
        ("bfloat16", u.astype(bale.bfloat16), {"sum(a)": np.sum}),
        (
            "complex64",
            z,
            {"sum(a)": np.sum, "abs(a)": np.abs, "a * conj(a)": lambda a: a * a.conj()},
        ),
        (
            "datetime64[s]",
            times,
            {"max(a)": np.max, "a.astype('M8[D]')": lambda a: a.astype("M8[D]")},
        ),
    ]
    text: dict[str, Job] = {
        "a == 'x'": lambda a: a == "x",
        "find(a, '12')": find,
        "sort(a)": np.sort,
    }
    cases += [("U20", names, text), ("string", names.astype("T"), text)]
    rows, speeds = [], []
    for dtype, values, jobs in cases:
        stored = bale.asarray(values)
        for name, job in jobs.items():
            theirs, ours = measure.medians([partial(finish, job, x) for x in (values, stored)], 3)
            speeds.append(theirs / ours)
            rows.append(
                [name, dtype, f"{theirs * 1e3:.1f}", f"{ours * 1e3:.1f}", f"{speeds[-1]:.1f}x"]
            )
    measure.print_table(["", "dtype", "NumPy ms", "bale ms", "speed"], rows)
    print(f"  the sum of float16: {measure.verdict(speeds[0], 5)}\n")


def compare_ratios(winds: np.ndarray) -> None:
    seconds = 1_700_000_000 + (np.abs(winds.ravel()) * 9).astype("int64").cumsum()
    half, brain = winds.astype("float16"), winds.astype(bale.bfloat16)
    pairs = [
        (half, half.view("int16")),
        (brain, brain.view("int16")),
        (winds[0] + 1j * winds[1], winds),
        (seconds.view("M8[s]"), seconds),
    ]
    rows = [
        [str(cell) for x in pair for cell in (x.dtype, f"{x.nbytes / bale.asarray(x).cbytes:.2f}")]
        for pair in pairs
    ]
    measure.print_table(["dtype", "pack's ratio", "relative", "pack's ratio"], rows)


def main() -> None:
    measure.print_machine("numpy", "ml_dtypes")
    np.seterr(over="ignore")  # NumPy's sum of float16 overflows
    winds = fields.load("winds")
    compare_speeds(winds.reshape(-1, *winds.shape[2:]))
    compare_ratios(winds)


if __name__ == "__main__":
    main()
