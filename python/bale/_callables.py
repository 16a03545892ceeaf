"""NumPy's functions that take a function of the caller's. They call it at once, as NumPy does."""

import itertools
import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index
from numpy.typing import DTypeLike

from ._array import Array, call
from ._memmap import whole_rows
from ._spelling import unmasked
from ._spool import collected
from ._storage import ShapeLike, to_shape


def _slices(rows: Array) -> Iterator[np.ndarray]:
    if not rows.size:
        return iter(np.empty((math.prod(rows.shape[:-1]), 0), rows.dtype))
    return (row for block in whole_rows(rows) for row in block)


def apply_along_axis(
    func1d: Callable[..., Any], axis: int, arr: Any, *args: Any, **kwargs: Any
) -> Array:
    """`func1d` of each 1-D slice, as a NumPy array. All are done now, in C order.

    >>> bale.apply_along_axis(lambda row: row[:2] - row[-1], 1, [[1, 2, 4], [5, 5, 5]]).tolist()
    [[-3, -2], [0, 0]]
    """
    rows = call("array", arr)
    axis = normalize_axis_index(axis, rows.ndim)
    rows = call("moveaxis", rows, axis, -1)
    others = rows.shape[:-1]
    if 0 in others:
        raise ValueError("apply_along_axis: the array has no slices along that axis")
    results = (unmasked(func1d(row, *args, **kwargs)) for row in _slices(rows))
    first = next(results)
    rest = (x if x.shape == first.shape else np.broadcast_to(x, first.shape) for x in results)
    shape = (*others, *first.shape)
    shaped = collected(itertools.chain([first], rest), math.prod(shape), first.dtype).reshape(shape)
    own = range(len(others), shaped.ndim)
    moved = call("moveaxis", shaped, list(own), [axis + i for i in range(first.ndim)])
    result: Array = call("array", moved)
    return result


def pad(array: Any, pad_width: Any, mode: Any = "constant", **kwargs: Any) -> Array:
    """Adds margins, by any of NumPy's modes and with its keywords.

    A function as `mode` fills those of each 1-D slice now, axis by axis.
    """
    if not callable(mode):
        padded: Array = call("pad", array, pad_width, mode, **kwargs)
        return padded

    def filled(vector: np.ndarray, widths: tuple[int, ...], axis: int) -> np.ndarray:
        mode(vector, widths, axis, kwargs)
        return vector

    padded = call("pad", array, pad_width)
    for axis, widths in enumerate(np.broadcast_to(pad_width, (padded.ndim, 2)).tolist()):
        if padded.size:
            padded = apply_along_axis(filled, axis, padded, tuple(widths), axis)
    return padded


def apply_over_axes(func: Callable[[Any, int], Any], a: Any, axes: Any) -> Array:
    """`func(a, axis)` for each of the axes in turn. They stay, with a length of 1."""
    values: Array = call("array", a)
    for given in axes if np.iterable(axes) else [axes]:
        axis = normalize_axis_index(given, values.ndim)
        result = call("array", func(values, axis))
        if values.ndim - result.ndim not in (0, 1):
            raise ValueError("apply_over_axes: the function must keep the axis, or drop only that")
        values = result if result.ndim == values.ndim else call("expand_dims", result, axis)
    return values


def fromfunction(
    function: Callable[..., Any], shape: ShapeLike, *, dtype: DTypeLike = float, **kwargs: Any
) -> Any:
    """`function` of one lazy array of indices for each axis.

    >>> bale.fromfunction(lambda i, j: 10 * i + j, (2, 3), dtype=int).tolist()
    [[0, 1, 2], [10, 11, 12]]
    """
    lengths = to_shape(shape)
    lines = call("indices", lengths, np.dtype(dtype), sparse=True)
    return function(*(call("broadcast_to", x, lengths) for x in lines), **kwargs)


def piecewise(x: Any, condlist: Any, funclist: Any, *args: Any, **kw: Any) -> Array:
    """Each function of the elements that meet its condition. One more is for all the rest.

    >>> x = bale.asarray([-2.0, 0.0, 3.0])
    >>> bale.piecewise(x, [x < 0, x > 0], [lambda x: -x, 1]).tolist()
    [2.0, 0.0, 1.0]
    """
    x = call("array", x)
    single = not isinstance(condlist, list | tuple) and np.ndim(condlist) <= x.ndim
    single = single or (x.ndim > 0 and np.ndim(condlist[0]) == 0)
    given = [condlist] if single else condlist
    masks = [call("broadcast_to", call("array", mask, bool), x.shape) for mask in given]
    if len(funclist) == len(masks) + 1:
        masks.append(call("select", masks, [False] * len(masks), True))
    if len(funclist) != len(masks):
        raise ValueError(f"piecewise: give {len(masks)} functions, or one more")
    result: Array = call("zeros_like", x)
    for mask, piece in zip(masks, funclist, strict=True):
        if callable(piece) and not (chosen := x[mask]).size:
            continue
        values = call("array", piece(chosen, *args, **kw) if callable(piece) else piece, x.dtype)
        if values.size > 1:
            values = values.take(mask.cumsum().reshape(x.shape) - 1, mode="clip")
        result = call("where", mask, values.squeeze() if values.size == 1 else values, result)
    return result
