"""`apply_ufunc(dask="parallelized")`: a function of NumPy arrays that have whole core dimensions.

A block function keeps its block's shape. So the core dimensions of each operand and result become
one last axis, which is padded to the longest of them.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .._array import Array, call
from .._config import config
from .._creation import asarray
from .._map_blocks import map_blocks
from .._operands import is_number
from .._spelling import unmasked
from .._storage import slab
from .._transactions import pinned

_Shape = tuple[int, ...]
_Box = tuple[slice, ...]


def _part(x: Any, loop: _Shape, box: _Box) -> Any:
    """What an operand, whose first axes are `loop`, has of a box that it is broadcast to."""
    if is_number(x):
        return x
    keys = zip(box[len(box) - len(loop) :], loop, strict=True)
    return np.asarray(x[(*(key if length > 1 else slice(None) for key, length in keys), ...)])


def _as_rows(x: Array, loop: _Shape, width: int) -> Array:
    length = math.prod(x.shape[len(loop) :])
    rows = x.reshape((*loop, length))
    if length in (1, width):
        return rows
    padded: Array = call("pad", rows, [(0, 0)] * len(loop) + [(0, width - length)])
    return padded


def _from_rows(rows: np.ndarray, shape: _Shape, loop: _Shape) -> np.ndarray:
    """Undoes that, and the broadcasting."""
    core = shape[len(loop) :]
    key = (0,) * (rows.ndim - 1 - len(loop)) + tuple(map(slice, loop))
    rows = rows[(*key, slice(math.prod(core)))]
    return rows.reshape(rows.shape[:-1] + core)


def _result_type(sample: np.ndarray, declared: Any) -> np.dtype[Any]:
    """`interp` declares float32 and gives float64, which is what NumPy's arrays get."""
    dtype = sample.dtype if declared is None else np.dtype(declared)
    return (
        np.promote_types(dtype, sample.dtype) if dtype.kind == sample.dtype.kind == "f" else dtype
    )


def apply_gufunc(
    function: Callable[..., Any], signature: str, operands: Sequence[Any], dtypes: Any
) -> Any:
    """It is called at once for the first element of the other dimensions, to learn its shapes."""
    inputs, outputs = (
        [[name for name in part.strip("()").split(",") if name] for part in side.split("),(")]
        for side in signature.replace(" ", "").split("->")
    )
    arrays: list[Any] = [
        x if isinstance(x, Array) or is_number(x) else np.array(x) for x in pinned(*operands)
    ]
    loops = [np.shape(x)[: np.ndim(x) - len(core)] for x, core in zip(arrays, inputs, strict=True)]
    loop = np.broadcast_shapes(*loops)
    ours = [(x, own) for x, own in zip(arrays, loops, strict=True) if isinstance(x, Array)]

    def results_of(parts: Sequence[np.ndarray]) -> Any:
        results = function(*parts)
        return results if len(outputs) > 1 else (results,)

    def lazily(index: int, sample: np.ndarray) -> Array:
        dtype = _result_type(sample, dtypes[index] if dtypes else None)
        core = sample.shape[len(loop) :]
        if math.prod(loop) <= 1:
            return asarray(np.broadcast_to(sample.astype(dtype), loop + core))
        length = math.prod(core)
        width = max(1, length, *(math.prod(x.shape[len(own) :]) for x, own in ours))

        def on_block(box: _Box, *blocks: np.ndarray) -> np.ndarray:
            rows = iter(blocks)
            parts = [
                _from_rows(next(rows), x.shape, own)
                if isinstance(x, Array)
                else _part(x, own, box[:-1])
                for x, own in zip(arrays, loops, strict=True)
            ]
            block = np.empty(blocks[0].shape, dtype)
            values = np.broadcast_to(unmasked(results_of(parts)[index]), block.shape[:-1] + core)
            block[..., :length] = values.reshape((*block.shape[:-1], length))
            block[..., length:] = np.zeros((), dtype)
            return block

        # The function's own temporaries are outside the budget, so its blocks take little of it.
        items = min(config().memory // 512 // len(ours), 1 << 20)
        blocks = map_blocks(
            on_block,
            *(_as_rows(x, own, width) for x, own in ours),
            dtype=dtype,
            shape=(*loop, width),
            blocks=slab((*loop, width), [1] * len(loop) + [width], items),
            position=True,
        )
        return blocks[..., :length].reshape(loop + core).astype(dtype)

    first = (slice(1),) * len(loop)
    samples = results_of([_part(x, own, first) for x, own in zip(arrays, loops, strict=True)])
    results = tuple(lazily(index, unmasked(x)) for index, x in enumerate(samples))
    return results if len(outputs) > 1 else results[0]
