"""The ten main jobs. A scan must read every element; a query need not."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import blosc2
import fields
import fused
import numexpr
import numpy as np

Operands = dict[str, Any]


@dataclass
class Job:
    name: str
    field: str
    layers: dict[str, Any]  # each operand's index into the field
    formula: Callable[..., Any]  # of a NumPy-like namespace and the operands
    numexpr: Callable[[Operands], Any]
    fused: Callable[..., Any]

    def operands(self, elements: int) -> Operands:
        field = fields.load(self.field)
        return {name: fields.repeated(field[at], elements) for name, at in self.layers.items()}


def numexpr_of(text: str, then: Callable[[Any], Any] = lambda x: x) -> Callable[[Operands], Any]:
    """NumPy finishes the reductions that numexpr lacks, or fails at, or does more slowly."""
    constants = {"a": np.float32(3.2), "b": np.float32(1.2), "one": np.float32(1)}
    return lambda operands: then(numexpr.evaluate(text, {**operands, **constants}))


def numexpr_std(operands: Operands) -> Any:
    squares = numexpr.evaluate("(t - m)**2", {**operands, "m": operands["t"].mean(axis=0)})
    return np.sqrt(squares.mean(axis=0))


def band_index(xp: Any, g: Any, r: Any) -> Any:
    if xp is blosc2:  # it has no lazy astype; this converts on its fused path
        g, r = g * np.float32(1), r * np.float32(1)
    else:
        g, r = g.astype("float32"), r.astype("float32")
    return (g - r) / (g + r + 1)


def median(xp: Any, u: Any) -> Any:
    return np.median(u[...], axis=0) if xp is blosc2 else xp.median(u, axis=0)  # it has none


@cache
def summit() -> Any:
    """The height that 0.001% of the relief exceeds."""
    return np.quantile(fields.load("relief"), 1 - 1e-5, method="lower")


def summits(xp: Any, z: Any) -> Any:
    high = z > summit()
    return np.flatnonzero(high[...]) if xp is blosc2 else xp.flatnonzero(high)  # it has none


def numexpr_summits(then: Callable[[Any], Any]) -> Callable[[Operands], Any]:
    return lambda operands: then(numexpr.evaluate("z > t", {**operands, "t": summit()}))


WINDS = {"u": 0, "v": 1}
RELIEF = {"z": ...}
QUERIES = [
    Job("sum(u)", "winds", {"u": 0}, lambda xp, u: u.sum(), numexpr_of("sum(u)"), fused.total),
    Job("max(z)", "relief", RELIEF, lambda xp, z: z.max(), numexpr_of("z", np.max), fused.highest),
    Job(
        "count_nonzero(z > t)",
        "relief",
        RELIEF,
        lambda xp, z: xp.count_nonzero(z > summit()),
        numexpr_summits(np.count_nonzero),
        lambda z: fused.counts_above(z, summit()).sum(),
    ),
    Job(
        "flatnonzero(z > t)",
        "relief",
        RELIEF,
        summits,
        numexpr_summits(np.flatnonzero),
        lambda z: fused.positions_above(z, summit()),
    ),
]
SCANS = [
    Job(
        "mean(sqrt(u*u + v*v), axis=0)",
        "winds",
        WINDS,
        lambda xp, u, v: xp.sqrt(u * u + v * v).mean(axis=0),
        numexpr_of("sqrt(u*u + v*v)", lambda x: x.mean(axis=0)),
        fused.mean_speed,
    ),
    Job(
        "std(t, axis=0)",
        "ocean",
        {"t": ...},
        lambda xp, t: t.std(axis=0),
        numexpr_std,
        fused.deviation,
    ),
    Job(
        "sqrt(u*u + v*v)",
        "winds",
        WINDS,
        lambda xp, u, v: xp.sqrt(u * u + v * v),
        numexpr_of("sqrt(u*u + v*v)"),
        fused.speed,
    ),
    Job(
        "(sin(u) - 3.2) * (cos(u) + 1.2)",
        "winds",
        {"u": 0},
        lambda xp, u: (xp.sin(u) - 3.2) * (xp.cos(u) + 1.2),
        numexpr_of("(sin(u) - a) * (cos(u) + b)"),
        fused.waves,
    ),
    Job(
        "(g - r) / (g + r + 1)",
        "landsat",
        {"g": 1, "r": 2},
        band_index,
        numexpr_of("(g*one - r*one) / (g*one + r*one + one)"),
        fused.band_index,
    ),
    Job(
        "median(u, axis=0)",
        "winds",
        {"u": 0},
        median,
        numexpr_of("u", partial(np.median, axis=0)),
        fused.median,
    ),
]
