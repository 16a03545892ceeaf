"""Streams arrays into the variables that xarray's writers have made for them."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from .. import _core
from .._array import Array
from .._config import config
from .._storage import slab
from .._transactions import pinned


def _starts(region: Any, whole: tuple[int, ...], shape: tuple[int, ...]) -> list[int]:
    """Where a region of the target starts. Its bounds may count from the end."""
    ranges = [range(length)[part] for part, length in zip(region, whole, strict=True)]
    if tuple(map(len, ranges)) != shape or any(x.step != 1 for x in ranges):
        raise ValueError(f"values of the shape {shape} do not fill the region {region} of {whole}")
    return [x.start for x in ranges]


def _units(target: Any) -> list[Any]:
    """The shapes that it stores as a whole, the largest first."""
    variable = target.get_array() if hasattr(target, "get_array") else target
    if hasattr(variable, "chunking"):  # netCDF4's
        units = [variable.chunking()]
    else:
        units = [getattr(variable, name, None) for name in ("shards", "chunks")]
    return [x for x in units if isinstance(x, tuple | list)]


def _box(source: Array, target: Any) -> tuple[int, ...]:
    """Whole chunks if the budget holds a few, since the target rewrites one that comes in parts."""
    budget = config().memory // source.itemsize
    for unit in _units(target):
        if math.prod(map(min, unit, source.shape)) <= budget // 8:
            return tuple(slab(source.shape, unit, min(budget // 32, 1 << 21)))
    return tuple(slab(source.shape, [1] * source.ndim, min(budget // 16, 1 << 23)))


def store(sources: Sequence[Array], targets: Sequence[Any], regions: Sequence[Any]) -> None:
    """All are one job, so that what they have in common is computed once."""
    arrays = pinned(*sources)
    origins = [
        _starts(region, target.shape, x.shape) if region else [0] * x.ndim
        for x, target, region in zip(arrays, targets, regions, strict=True)
    ]
    boxes = [_box(x, target) for x, target in zip(arrays, targets, strict=True)]

    def put(index: int, start: Sequence[int], values: np.ndarray) -> None:
        sides = zip(origins[index], start, values.shape, strict=True)
        targets[index][tuple(slice(x + at, x + at + n) for x, at, n in sides) or ...] = values

    dense = [i for i, x in enumerate(arrays) if x.dtype.kind != "T"]  # text makes no boxes

    def write(which: int, data: bytearray, start: tuple[int, ...], count: tuple[int, ...]) -> None:
        index = dense[which]
        put(index, start, np.frombuffer(data, arrays[index].dtype).reshape(count))

    _core.write_boxes(tuple((arrays[i]._handle, boxes[i]) for i in dense), write)
    for index, array in enumerate(arrays):
        if index not in dense:
            put(index, [0] * array.ndim, np.asarray(array))
