"""Making arrays. Every creator takes the storage keywords; `path=` puts the array in a file."""

from typing import Any, Unpack

import numpy as np
from numpy.typing import DTypeLike

from . import _core
from ._array import Array, wrap_numpy
from ._storage import ShapeLike, StorageKeywords, to_dtype, to_shape, to_storage


def _number(x: Any) -> Any:
    """A Python number, from one of NumPy's or from a 0-d array."""
    return x.item() if isinstance(x, np.generic | np.ndarray | Array) else x


def asarray(x: Any, dtype: DTypeLike | None = None, **storage: Unpack[StorageKeywords]) -> Array:
    """Compresses `x`. A bale array is returned as it is, unless a dtype or storage is given.

    >>> bale.asarray([[1, 2], [3, 4]], dtype="int16").sum(axis=0).tolist()
    [4, 6]
    """
    if isinstance(x, Array) and not storage and (dtype is None or x.dtype == dtype):
        return x
    if not isinstance(x, Array):
        x = Array(wrap_numpy(x if isinstance(x, np.ndarray) else np.asanyarray(x, dtype)))
    return Array(_core.compute(x._handle, to_storage(**storage), to_dtype(dtype)))


def wrap(x: Any) -> Array:
    """Shares the memory and the strides of a NumPy array.

    It stays live: a lazy result reads what `x` holds at the time that it is computed.
    """
    return Array(wrap_numpy(x if isinstance(x, np.ndarray) else np.asarray(x, copy=False)))


def full(
    shape: ShapeLike,
    fill_value: Any,
    dtype: DTypeLike | None = None,
    **storage: Unpack[StorageKeywords],
) -> Array:
    """An array of one value. It takes next to no space or time, whatever its shape."""
    name = to_dtype(getattr(fill_value, "dtype", None) if dtype is None else dtype)
    return Array(_core.full(to_shape(shape), _number(fill_value), name, to_storage(**storage)))


def zeros(
    shape: ShapeLike, dtype: DTypeLike | None = None, **storage: Unpack[StorageKeywords]
) -> Array:
    """An array of zeros."""
    return full(shape, 0.0, dtype, **storage)


def ones(
    shape: ShapeLike, dtype: DTypeLike | None = None, **storage: Unpack[StorageKeywords]
) -> Array:
    """An array of ones."""
    return full(shape, 1.0, dtype, **storage)


def empty(
    shape: ShapeLike, dtype: DTypeLike | None = None, **storage: Unpack[StorageKeywords]
) -> Array:
    """The same as `zeros`, which costs no more."""
    return zeros(shape, dtype, **storage)


def arange(
    start: Any = 0,
    stop: Any = None,
    step: Any = 1,
    dtype: DTypeLike | None = None,
    **storage: Unpack[StorageKeywords],
) -> Array:
    """The numbers from `start` to just before `stop`; with one argument, from 0 to that."""
    if stop is None:
        start, stop = 0, start
    first, end, stride = _number(start), _number(stop), _number(step)
    return Array(_core.arange(first, end, stride, to_dtype(dtype), to_storage(**storage)))


def linspace(
    start: float,
    stop: float,
    num: int = 50,
    endpoint: bool = True,
    *,
    dtype: DTypeLike | None = None,
    **storage: Unpack[StorageKeywords],
) -> Array:
    """`num` evenly spaced numbers from `start` to `stop`."""
    return Array(_core.linspace(start, stop, num, endpoint, to_dtype(dtype), to_storage(**storage)))


def advise(
    shape: ShapeLike,
    dtype: DTypeLike = float,
    *,
    chunks: ShapeLike | None = None,
    blocks: ShapeLike | None = None,
    chunk_bytes: tuple[int, int] = (0, 0),
    block_bytes: tuple[int, int] = (0, 0),
) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """The chunks and the blocks that a creator would choose.

    `chunk_bytes` and `block_bytes` are each a least and a greatest size; 0 sets no bound.
    """
    storage = to_storage(chunks=chunks, blocks=blocks)
    return _core.advise(to_shape(shape), to_dtype(dtype), storage, *chunk_bytes, *block_bytes)
