"""Python functions of NumPy blocks."""

import operator
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple
from numpy.typing import DTypeLike

from . import _core
from ._array import Array
from ._operands import is_number, to_operand, with_labels
from ._spelling import in_place, known, to_dtype, unmasked
from ._storage import ShapeLike, to_shape

_Reach: TypeAlias = int | tuple[int, int]
_Shape: TypeAlias = tuple[int, ...]


def _per_axis(value: Any, ndim: int, default: Any, name: str) -> list[Any]:
    if isinstance(value, Mapping):
        given = {normalize_axis_index(axis, ndim, name): item for axis, item in value.items()}
        return [given.get(axis, default) for axis in range(ndim)]
    if isinstance(value, str) or not np.iterable(value):
        return [value] * ndim
    if len(items := list(value)) != ndim:
        raise ValueError(f"map_blocks: {name} has {len(items)} entries for {ndim} axes")
    return items


def _sides(reach: Any) -> tuple[int, int]:
    before, after = reach if np.iterable(reach) else (reach, reach)
    return operator.index(before), operator.index(after)


def _result_axis(chunks: Any) -> tuple[int, int]:
    """The side of the result's blocks along an axis, and its length or -1."""
    if not np.iterable(chunks):
        return operator.index(chunks), -1
    sides = to_shape(chunks)
    if not sides or set(sides[:-1]) - {sides[0]} or sides[-1] > sides[0]:
        raise ValueError(f"map_blocks: chunks must be equal, but for a shorter last, not {sides}")
    return sides[0], sum(sides)


def _trim(result: Any, wanted: _Shape, halos: list[tuple[int, int]], ends: bool) -> np.ndarray:
    """`halos` has where each axis starts, and how long it is, if the halo is returned too."""
    if result is None:
        raise TypeError("map_blocks: the function returned None, and not a block")
    values = unmasked(result)
    if values.shape == wanted:
        return values
    padded = tuple(length for _, length in halos)
    if values.shape != padded:
        shapes = wanted if padded == wanted else f"{wanted}, or with its halo {padded}"
        hint = (
            "the halo ends at the array's edge unless boundary= fills it"
            if ends
            else "chunks=, drop_axis= and new_axis= tell of another shape"
        )
        raise ValueError(
            f"map_blocks: the function gave the shape {values.shape} for {shapes}; {hint}"
        )
    return values[tuple(slice(at, at + n) for (at, _), n in zip(halos, wanted, strict=True))]


def map_blocks(
    function: Callable[..., Any],
    /,
    *arrays: Any,
    dtype: DTypeLike | None = None,
    shape: ShapeLike | None = None,
    depth: int | tuple[_Reach, ...] | Mapping[int, _Reach] = 0,
    boundary: str | tuple[str, ...] | Mapping[int, str] = "none",
    cval: float = 0,
    blocks: ShapeLike | None = None,
    by_chunk: bool = False,
    chunks: Sequence[int | Sequence[int]] | None = None,
    drop_axis: int | Sequence[int] = (),
    new_axis: int | Sequence[int] = (),
    position: bool = False,
    serial: bool = False,
    **keywords: Any,
) -> Array:
    """A lazy array whose blocks are `function` of the same blocks of `arrays`, as NumPy arrays.

    The arrays are broadcast together. Python numbers and other keywords are passed on as they are.
    The result has their dimensions, and the coordinates of the axes whose length stays.

    dtype: of the result. By default it is the arrays' common type, which must hold the values.
    shape: of the result, where no array gives it.
    depth: the halo of neighbours around each block: one number, one for each axis, or a dict by
        axis. An axis can have a pair (before, after). The function may return its block with the
        halo or without.
    boundary: what the halo holds beyond the array. With "none" it ends there, so the function's own
        rule holds. The others are scipy.ndimage's: "reflect", "mirror", "nearest", "wrap", or
        "constant" with `cval`. It is given as `depth` is.
    blocks, by_chunk: hand over boxes of this shape, with -1 for a whole axis; or whole chunks.
    chunks: the shape that the function returns for a box of `blocks`, or else for a whole chunk,
        with -1 for an axis that stays. A shorter last block gives its share, rounded up; or list
        the lengths of all blocks along that axis.
    drop_axis, new_axis: the axes that the function removes, of which it gets all; and those of the
        result that it adds, whose length is 1 unless `chunks` has another.
    position: the first argument is the block's place, as a tuple of slices. Without arrays it
        always is.
    serial: the function is never called on several threads at once.

    >>> x = bale.asarray([1.0, 2.0, 4.0, 8.0])
    >>> bale.map_blocks(lambda b: b[2:] - b[:-2], x, depth=1, boundary="nearest").tolist()
    [1.0, 3.0, 6.0, 4.0]
    >>> bale.map_blocks(lambda b: b.sum(keepdims=True), x, blocks=3, chunks=[1]).tolist()
    [7.0, 8.0]
    """
    if not callable(function):
        raise TypeError(f"map_blocks: expected a function, not {type(function).__name__}")
    handles = [to_operand(with_labels(x)) for x in arrays if not is_number(x)]
    if not handles and (shape is None or dtype is None):
        raise TypeError("map_blocks: without arrays it needs a shape and a dtype")
    numbers = [x if is_number(x) else None for x in arrays]
    dtypes = [in_place(Array(handle).dtype) for handle in handles]
    plain = filter(is_number, arrays)
    wanted = np.result_type(*dtypes, *plain) if dtype is None else np.dtype(known(dtype))
    wanted = in_place(wanted).newbyteorder("=")
    least = () if shape is None else to_shape(shape)
    ndim = max(map(len, [least, *(handle.shape for handle in handles)]))
    halos = [_sides(reach) for reach in _per_axis(depth, ndim, 0, "depth")]
    rules = _per_axis(boundary, ndim, "none", "boundary")
    dropped = normalize_axis_tuple(drop_axis, ndim, "drop_axis")
    kept = [axis for axis in range(ndim) if axis not in dropped]
    result_ndim = len(kept) + len(to_shape(new_axis))
    added = normalize_axis_tuple(new_axis, result_ndim, "new_axis")
    origins = [None if axis in added else kept.pop(0) for axis in range(result_ndim)]
    listed = () if chunks is None else _per_axis(chunks, result_ndim, -1, "chunks")
    result_axes = [_result_axis(sides) for sides in listed]
    open_ended = [axis for axis in range(ndim) if rules[axis] == "none"]

    def call(inputs: tuple[bytearray, ...], *place: _Shape) -> np.ndarray:
        start, count, before, padded, result_count = place
        parts = (np.ndarray(padded, kind, data) for data, kind in zip(inputs, dtypes, strict=True))
        given: list[Any] = [next(parts) if number is None else number for number in numbers]
        if position or not dtypes:
            given.insert(0, tuple(slice(at, at + n) for at, n in zip(start, count, strict=True)))
        with_halo = [
            (0, n) if axis is None or count[axis] != n else (before[axis], padded[axis])
            for axis, n in zip(origins, result_count, strict=True)
        ]
        ends = any(padded[axis] < count[axis] + sum(halos[axis]) for axis in open_ended)
        values = _trim(function(*given, **keywords), result_count, with_halo, ends)
        if dtype is None and not np.can_cast(values.dtype, wanted):
            raise TypeError(
                f"map_blocks: the function gave {values.dtype}, which {wanted} cannot hold;"
                " name the result's type with dtype="
            )
        return values.astype(wanted, order="C", copy=False)

    handle = _core.map_blocks(
        call,
        handles,
        to_dtype(wanted),
        least,
        [(*halo, rule) for halo, rule in zip(halos, rules, strict=True)],
        cval.item() if isinstance(cval, np.generic) else cval,
        () if blocks is None else to_shape(blocks),
        by_chunk,
        serial,
        sum(1 << axis for axis in dropped),
        sum(1 << axis for axis in added),
        tuple(side for side, _ in result_axes),
        tuple(length for _, length in result_axes),
    )
    return Array(handle)
