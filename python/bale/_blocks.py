"""Visiting an array block by block."""

import collections
import contextlib
import weakref
from collections.abc import Iterator
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from . import _core
from ._spelling import from_dtype, in_place
from ._storage import ShapeLike, to_shape

Blocks: TypeAlias = Iterator[tuple[tuple[slice, ...], np.ndarray]]


class Visit:
    def __init__(self, handle: _core.Handle, shape: ShapeLike | None, write: bool = False) -> None:
        lengths = () if shape is None else to_shape(shape)
        self._ndim, self._dtype = len(handle.shape), in_place(from_dtype(handle.dtype))
        self._iterator, self._bytes = _core.iterate(handle, lengths, write)
        self._lent: Any = None  # the library uses a buffer until its next call

    def _next(self, buffer: Any) -> tuple[tuple[slice, ...], np.ndarray] | None:
        piece = _core.next_block(self._iterator, self._ndim, buffer)
        self._lent = buffer
        if piece is None:
            return None
        where = tuple(slice(start, start + count) for start, count in zip(*piece, strict=True))
        return where, np.ndarray(piece[1], self._dtype, buffer)

    def blocks(self) -> Blocks:
        return iter(lambda: self._next(np.empty(self._bytes, np.uint8)), None)


class _Kept(NamedTuple):
    block: weakref.ref[np.ndarray]
    buffer: bytearray
    taken: bytes  # what the library got back


class Rewrite(Visit):
    """The library takes a block back when the next is asked for. One that the caller keeps may
    change after that, so it is looked at again once it is dropped, or else at the end."""

    def __init__(self, handle: _core.Handle, shape: ShapeLike | None) -> None:
        super().__init__(handle, shape, write=True)
        self._kept: dict[tuple[int, ...], _Kept] = {}
        self._dropped: collections.deque[tuple[int, ...]] = collections.deque()
        self._latest: tuple[tuple[int, ...], np.ndarray] | None = None

    def _keep_latest(self) -> None:
        if self._latest:
            (origin, block), dropped, self._latest = self._latest, self._dropped, None
            watch = weakref.ref(block, lambda _: dropped.append(origin))
            self._kept[origin] = _Kept(watch, self._lent, bytes(self._lent))

    def _put_if_changed(self, origin: tuple[int, ...]) -> None:
        kept = self._kept.pop(origin)
        if kept.buffer != kept.taken:
            _core.put_block(self._iterator, origin, kept.buffer)

    def _advance(self) -> tuple[tuple[slice, ...], np.ndarray] | None:
        while self._dropped:
            self._put_if_changed(self._dropped.popleft())
        self._keep_latest()
        piece = self._next(bytearray(self._bytes))  # of no NumPy array, so views keep the block
        if piece:
            self._latest = tuple(axis.start for axis in piece[0]), piece[1]
        return piece

    def blocks(self) -> Blocks:
        return iter(self._advance, None)

    def put_kept(self) -> None:
        """From here on, a write to one of them raises."""
        if self._latest:
            self._latest[1].flags.writeable = False
        for origin, kept in list(self._kept.items()):
            if (block := kept.block()) is not None:
                block.flags.writeable = False
            self._put_if_changed(origin)

    def finish(self, commit: bool) -> None:
        _core.finish(self._iterator, commit)


@contextlib.contextmanager
def writing(handle: _core.Handle, shape: ShapeLike | None) -> Iterator[Blocks]:
    visit = Rewrite(handle, shape)
    try:
        yield visit.blocks()
        visit.put_kept()
    except BaseException:
        visit.finish(commit=False)
        raise
    visit.finish(commit=True)
