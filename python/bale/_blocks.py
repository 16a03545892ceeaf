"""Visiting an array block by block."""

import contextlib
from collections.abc import Iterator
from typing import TypeAlias

import numpy as np

from . import _core
from ._spelling import from_dtype, in_place
from ._storage import ShapeLike, to_shape

Blocks: TypeAlias = Iterator[tuple[tuple[slice, ...], np.ndarray]]


class Visit:
    def __init__(self, handle: _core.Handle, shape: ShapeLike | None, write: bool) -> None:
        lengths = () if shape is None else to_shape(shape)
        self._ndim, self._dtype = len(handle.shape), in_place(from_dtype(handle.dtype))
        self._iterator, self._bytes = _core.iterate(handle, lengths, write)
        self._lent = np.empty(0, np.uint8)  # the library uses a buffer until its next call

    def blocks(self) -> Blocks:
        while True:
            buffer = np.empty(self._bytes, np.uint8)
            before, self._lent = self._lent, buffer
            piece = _core.next_block(self._iterator, self._ndim, buffer)
            del before
            if piece is None:
                return
            where = tuple(slice(start, start + count) for start, count in zip(*piece, strict=True))
            yield where, np.ndarray(piece[1], self._dtype, buffer)

    def finish(self, commit: bool) -> None:
        _core.finish(self._iterator, commit)


@contextlib.contextmanager
def writing(handle: _core.Handle, shape: ShapeLike | None) -> Iterator[Blocks]:
    visit = Visit(handle, shape, write=True)
    try:
        yield visit.blocks()
    except BaseException:
        visit.finish(commit=False)
        raise
    visit.finish(commit=True)
