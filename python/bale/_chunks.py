"""Arrays made of the chunks of others. Blocks that line up are copied without being decoded."""

import operator
from array import array
from collections.abc import Iterable, Iterator
from typing import SupportsIndex, Unpack

from . import _core
from ._array import Array
from ._storage import ShapeLike, Storage, StorageKeywords, to_shape, to_storage


def split_chunks(x: Array) -> Iterator[Array]:
    """Each chunk as an array of its own, in C order."""
    (whole,) = _core.pin((x._handle,))
    numbers = range(_core.chunk_count(whole))
    if whole.size and not numbers:
        raise ValueError("only a dense, compressed array has chunks")
    return (Array(_core.chunk(whole, number, Storage())) for number in numbers)


def from_chunks(
    x: Array, numbers: Iterable[SupportsIndex], shape: ShapeLike, **storage: Unpack[StorageKeywords]
) -> Array:
    """An array of `shape` whose chunks are, in C order, the listed ones of `x`."""
    chosen = array("q", map(operator.index, numbers))
    return Array(_core.from_chunks(x._handle, chosen, to_shape(shape), to_storage(**storage)))
