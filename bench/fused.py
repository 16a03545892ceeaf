"""The jobs as loops that are fused by hand and threaded with Numba: the fastest that a user can do
on raw memory. Each takes its operands as matrices, with the first axis as the rows."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

import measure
import numba
import numpy as np
from numba import prange

F = TypeVar("F", bound=Callable[..., Any])
PARTS = 16  # of the rows, each with partial results of its own


def threaded(function: F) -> F:
    compiled: F = numba.njit(parallel=True, fastmath={"reassoc"}, error_model="numpy")(function)
    return compiled


@threaded
def total(u: Any) -> Any:
    flat, result = u.ravel(), 0.0
    for i in prange(flat.size):
        result += flat[i]
    return result


@threaded
def highest(z: Any) -> Any:
    tops = np.empty(len(z), z.dtype)
    for i in prange(len(z)):
        row = z[i]
        top = row[0]
        for j in range(row.size):
            top = max(top, row[j])
        tops[i] = top
    return tops.max()


@threaded
def counts_above(z: Any, limit: Any) -> Any:
    counts = np.empty(len(z), np.int64)
    for i in prange(len(z)):
        row, count = z[i], np.int32(0)
        for j in range(row.size):
            count += row[j] > limit
        counts[i] = count
    return counts


def positions_above(z: Any, limit: Any) -> Any:
    rows = np.flatnonzero(counts_above(z, limit))
    within, columns = np.nonzero(z[rows] > limit)
    return rows[within] * z.shape[1] + columns


@threaded
def mean_speed(u: Any, v: Any) -> Any:
    sums = np.zeros((PARTS, u.shape[1]))
    for part in prange(PARTS):
        for i in range(part, len(u), PARTS):
            for j in range(u.shape[1]):
                sums[part, j] += np.sqrt(u[i, j] * u[i, j] + v[i, j] * v[i, j])
    return sums.sum(axis=0) / len(u)


@threaded
def deviation(t: Any) -> Any:
    result, width = np.empty(t.shape[1]), 4096
    for strip in prange((t.shape[1] + width - 1) // width):
        first = t[0, strip * width : (strip + 1) * width]
        sums, squares = np.zeros(first.size), np.zeros(first.size)
        for i in range(len(t)):
            row = t[i, strip * width : (strip + 1) * width]
            for j in range(first.size):
                step = np.float64(row[j]) - first[j]
                sums[j] += step
                squares[j] += step * step
        for j in range(first.size):
            result[strip * width + j] = np.sqrt(squares[j] / len(t) - (sums[j] / len(t)) ** 2)
    return result


@threaded
def speed(u: Any, v: Any) -> Any:
    return np.sqrt(u * u + v * v)


@threaded
def waves(u: Any) -> Any:
    return (np.sin(u) - np.float32(3.2)) * (np.cos(u) + np.float32(1.2))


@threaded
def band_index(g: Any, r: Any) -> Any:
    one = np.float32(1)
    return (g * one - r * one) / (g * one + r * one + one)


@threaded
def median(u: Any) -> Any:
    result = np.empty(u.shape[1], u.dtype)
    for j in prange(u.shape[1]):
        result[j] = np.median(u[:, j])
    return result


@threaded
def _read_all(words: Any) -> Any:
    result = 0
    for i in prange(words.size):
        result += words[i]
    return result


def bandwidth() -> float:
    """The bytes that all cores read from memory in a second."""
    words = np.ones(1 << 27, "int64")
    return words.nbytes / measure.medians([partial(_read_all, words)], 5)[0]
