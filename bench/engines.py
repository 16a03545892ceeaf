"""The engines beside each other and numexpr, and users' functions beside Numba and SciPy."""

import argparse
import math
import multiprocessing
import shutil
import statistics
import subprocess
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import bale
import fields
import measure
import numexpr
import numpy as np
import workload

Work = Callable[[], object]
ENGINES = ("auto", "interpreter", "compiler")


def horner(x: str, coefficients: list[float]) -> str:
    first, *rest = coefficients
    return f"({first!r} + {x} * {horner(x, rest)})" if rest else repr(first)


def normal_cdf(d: str) -> str:
    """Abramowitz and Stegun's 26.2.17, since numexpr has no erf."""
    k = f"(1 / (1 + 0.2316419 * abs({d})))"
    series = horner(k, [0.31938153, -0.356563782, 1.781477937, -1.821255978, 1.330274429])
    tail = f"(0.3989422804014327 * exp(-0.5 * {d} * {d}) * {k} * {series})"
    return f"where({d} > 0, 1 - {tail}, {tail})"


D1 = "((log(s / x) + 0.065 * t) / (0.3 * sqrt(t)))"
D2 = f"({D1} - 0.3 * sqrt(t))"
FORMULAS = {
    "polynomial": horner("t", [1 / math.factorial(n) for n in range(21)]),
    "Black-Scholes": f"s * {normal_cdf(D1)} - x * exp(-0.02 * t) * {normal_cdf(D2)}",
}


def options_market(size: int) -> dict[str, np.ndarray]:
    rng = np.random.default_rng(1)
    ranges = {"s": (5, 30), "x": (1, 100), "t": (0.25, 10)}
    return {name: rng.uniform(low, high, size) for name, (low, high) in ranges.items()}


def into(out: np.ndarray, result: bale.Array) -> Work:
    return partial(bale.wrap(out).__setitem__, ..., result)


def formula_work(name: str, size: int) -> Work:
    operands = {name: bale.wrap(x) for name, x in options_market(size).items()}
    return into(np.ones(size), bale.evaluate(FORMULAS[name], **operands))


def job_work(job: workload.Job, field: np.ndarray, size: int) -> Work:
    layers = {name: fields.repeated(field[index], size) for name, index in job.layers.items()}
    layers = {name: x if size > 10**6 else x.ravel()[:size] for name, x in layers.items()}
    stored = {name: bale.asarray(x) for name, x in layers.items()}
    return lambda: job.formula(bale, **stored).compute()  # made anew, or it would be kept


def median_within(work: Work, seconds: float) -> float:
    end = time.perf_counter() + seconds
    times = [measure.seconds(work)]
    while time.perf_counter() < end:
        times.append(measure.seconds(work))
    return statistics.median(times)


def steady(work: Work) -> float:
    """The best of a few medians, which sheds the warm-up and the machine's other work."""
    return min(median_within(work, 0.05) for _ in range(4))


def time_engines(make: Callable[[], Work]) -> list[float]:
    """Auto comes first, so that it finds nothing compiled for it."""
    work = make()
    with bale.config(engine="auto"):
        median_within(work, 0.6)
    best = dict.fromkeys(ENGINES, math.inf)
    for engine in ["auto", "interpreter"] * 4 + ["compiler"] * 5:
        with bale.config(engine=engine):
            best[engine] = min(best[engine], median_within(work, 0.04))
    return list(best.values())


def time_first_call(make: Callable[[], Work], engine: str) -> float:
    work = make()
    return measure.seconds(lambda: (bale.config(engine=engine), work()))


def in_new_process(function: Callable[..., Any], *arguments: Any) -> Any:
    """This one never loads LLVM before the last table."""
    receiver, sender = multiprocessing.Pipe(duplex=False)
    child = multiprocessing.get_context("fork").Process(
        target=lambda: sender.send(function(*arguments))
    )
    child.start()
    sender.close()
    result = receiver.recv()
    child.join()
    return result


def milliseconds(*times: float) -> list[str]:
    return [f"{time * 1e3:.3g}" for time in times]


def compare_formulas(size: int) -> None:
    rows = []
    for name, text in FORMULAS.items():
        operands, theirs = options_market(size), np.ones(size)
        other = steady(partial(numexpr.evaluate, text, operands, out=theirs))
        few = {name: x[:10_000] for name, x in operands.items()}
        np.testing.assert_allclose(bale.evaluate(text, **few), theirs[:10_000], 1e-9, 1e-12)
        auto, slow, fast = in_new_process(time_engines, partial(formula_work, name, size))
        gains = [f"{slow / fast:.2f}x", measure.verdict(slow / fast, 1.5)]
        gains += [f"{other / auto:.2f}x", measure.verdict(other / auto, 2)]
        rows.append([name, *milliseconds(other, auto, slow, fast), *gains])
    print(f"Milliseconds for {size:,} float64 elements, from and into raw memory")
    measure.print_table(["", "numexpr", *ENGINES, "compiler", "", "over numexpr", ""], rows)


def compare_auto(size: int) -> None:
    needed = {job.field for job in workload.SCANS} & set(fields.available())
    loaded = {name: fields.load(name) for name in needed}
    makers: dict[str, Callable[[int], Work]] = {
        name: partial(formula_work, name) for name in FORMULAS
    }
    makers |= {
        job.name: partial(job_work, job, loaded[job.field])
        for job in workload.SCANS
        if job.field in loaded
    }
    rows = []
    for name, make in makers.items():
        for count in (1000, 100_000, size):
            times = in_new_process(time_engines, partial(make, count))
            rows.append(
                [name, f"{count:,}", *milliseconds(*times), f"{times[0] / min(times[1:]):.2f}"]
            )
    print("Milliseconds for a call that has been repeated for 0.6 s")
    measure.print_table(["", "elements", *ENGINES, "auto / better"], rows)


def compare_first_calls(size: int) -> None:
    rows = []
    for name in FORMULAS:
        for count in (1000, 100_000, size, 4 * size):
            make = partial(formula_work, name, count)
            times = [
                min(in_new_process(time_first_call, make, engine) for _ in range(3))
                for engine in ENGINES
            ]
            rows.append(
                [name, f"{count:,}", *milliseconds(*times), f"{times[0] / min(times[1:]):.2f}"]
            )
    print("Milliseconds for the first call in a process, with loading LLVM and compiling")
    measure.print_table(["", "elements", *ENGINES, "auto / better"], rows)


def escape_time(x: float, y: float) -> int:
    real = imaginary = 0.0
    for step in range(200):
        if real * real + imaginary * imaginary > 4:
            return step
        real, imaginary = real * real - imaginary * imaginary + x, 2 * real * imaginary + y
    return 200


def compare_functions(size: int) -> None:
    import numba
    from scipy import ndimage

    scalar = numba.njit(escape_time)

    def loop(x: np.ndarray, y: np.ndarray, out: np.ndarray) -> None:
        for i in numba.prange(len(out)):
            out[i] = scalar(x[i], y[i])

    side = math.isqrt(size // 4)
    x, y = (
        a.ravel() for a in np.meshgrid(np.linspace(-2, 0.5, side), np.linspace(-1.25, 1.25, side))
    )
    ours, theirs = np.ones((2, len(x)), "int64")
    own = steady(into(ours, bale.udf(escape_time)(bale.wrap(x), bale.wrap(y))))
    other = steady(partial(numba.njit(parallel=True)(loop), x, y, theirs))
    np.testing.assert_array_equal(ours, theirs)
    rows = [
        [
            "Mandelbrot: udf, Numba's prange",
            *milliseconds(own, other),
            f"{other / own:.2f}x",
            measure.verdict(other / own, 0.8),
        ]
    ]

    source = "double exp(double); double f(double x) { return exp(-x * x / 2) * x; }"
    command = ["clang", "-O2", "-c", "-emit-llvm", "-x", "c", "-", "-o", "-"]
    if shutil.which("clang"):
        code = subprocess.run(command, input=source.encode(), capture_output=True, check=True)
        a, out = bale.wrap(x), np.ones(len(x))
        own = steady(into(out, bale.udf(code.stdout)(a)))
        other = steady(into(out, bale.exp(-a * a / 2) * a))
        rows.append(
            [
                "exp(-x*x/2)*x: bitcode, built in",
                *milliseconds(own, other),
                f"{other / own:.2f}x",
                "",
            ]
        )

    image = np.random.default_rng(1).normal(size=(2 * side, 2 * side)).astype("float32")
    smooth = partial(ndimage.correlate, weights=np.ones((3, 3)) / 9)
    anew = partial(bale.map_blocks, smooth, bale.asarray(image), depth=1)  # or it would be kept
    np.testing.assert_array_equal(anew(), smooth(image))
    own, other = steady(lambda: anew().compute()), steady(partial(smooth, image))
    rows.append(
        ["3 x 3 mean: compressed, SciPy", *milliseconds(own, other), f"{other / own:.2f}x", ""]
    )
    measure.print_table(["ms", "bale", "peer", "speed-up", ""], rows)


def main() -> None:
    parts = {
        "formulas": compare_formulas,
        "auto": compare_auto,
        "first": compare_first_calls,
        "functions": compare_functions,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--elements", type=int, default=16_000_000)
    parser.add_argument("--only", choices=parts, action="append")
    options = parser.parse_args()
    measure.print_machine("numpy", "numexpr", "numba", "scipy")
    for name, compare in parts.items():
        if not options.only or name in options.only:
            compare(options.elements)


if __name__ == "__main__":
    main()
