"""Arrays that read through another object."""

from typing import Any

import numpy as np

from . import _core
from ._array import Array
from ._spelling import in_place, known, to_dtype, unmasked
from ._storage import ShapeLike, to_shape


def _chunks_of(source: Any, ndim: int) -> tuple[int, ...]:
    """h5py and Zarr have a length for each axis, and Dask has all the lengths along each."""
    chunks = getattr(source, "chunks", None)
    if not isinstance(chunks, tuple | list) or len(chunks) != ndim:
        return ()
    return to_shape(axis[0] if isinstance(axis, tuple) else axis for axis in chunks)


def proxy(source: Any, *, chunks: ShapeLike | None = None, concurrent: bool = False) -> Array:
    """A read-only array that reads through `source[...]`, box by box, when it is computed.

    `source` is anything with a shape, a dtype and slicing, such as an h5py dataset. It is asked for
    whole `chunks`, by default its own, and by one thread at a time unless `concurrent` is set. What
    it raises reaches the caller.

    >>> int(bale.proxy(np.arange(5)).sum())
    10
    """
    shape = to_shape(source.shape)
    given = getattr(source.dtype, "numpy_dtype", source.dtype)
    dtype = in_place(np.dtype(known(given))).newbyteorder("=")

    def read(start: tuple[int, ...], count: tuple[int, ...]) -> np.ndarray:
        key = tuple(slice(at, at + length) for at, length in zip(start, count, strict=True))
        box = unmasked(source[key])
        if box.shape != count:
            raise ValueError(f"the proxy's source gave the shape {box.shape} for {count}")
        return box.astype(dtype, order="C", casting="safe", copy=False)

    lengths = _chunks_of(source, len(shape)) if chunks is None else to_shape(chunks)
    return Array(_core.proxy(read, to_dtype(dtype), shape, lengths, concurrent))
