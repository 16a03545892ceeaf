"""The methods that change an array. Each call is one commit."""

import contextlib
from collections.abc import Callable, Iterator
from typing import Any, Self, TypeVar

from . import _core
from ._attributes import Attributes
from ._blocks import Blocks, writing
from ._damage import check
from ._storage import ShapeLike, to_shape
from ._transactions import transaction

T = TypeVar("T", bound="Changes")


def _in_place(name: str) -> Callable[[T, Any], T]:
    return lambda self, other: self._update(name, other)


class Changes:
    __slots__ = ()
    _handle: _core.Handle

    def _source(self, values: Any) -> _core.Handle:
        raise NotImplementedError

    def _update(self, name: str, operand: object) -> Self:
        raise NotImplementedError

    __iadd__ = _in_place("add")
    __isub__ = _in_place("subtract")
    __imul__ = _in_place("multiply")
    __itruediv__ = _in_place("divide")
    __ifloordiv__ = _in_place("floor_divide")
    __imatmul__ = _in_place("matmul")
    __imod__ = _in_place("remainder")
    __ipow__ = _in_place("power")
    __iand__ = _in_place("bitwise_and")
    __ior__ = _in_place("bitwise_or")
    __ixor__ = _in_place("bitwise_xor")
    __ilshift__ = _in_place("left_shift")
    __irshift__ = _in_place("right_shift")

    @property
    def attrs(self) -> Attributes:
        """Named values that are stored with the array."""
        return Attributes(self._handle)

    def fill(self, value: Any) -> None:
        """Sets every element."""
        _core.assign(self._handle, (), self._source(value))

    def resize(self, shape: ShapeLike, position: ShapeLike | None = None) -> None:
        """Grows or shrinks each axis at its end, or at `position`. New elements are zero."""
        positions = () if position is None else (to_shape(position),)
        _core.resize(self._handle, to_shape(shape), *positions)

    def append(self, rows: Any, axis: int = 0) -> None:
        """Adds rows at the end of `axis`. A single row may lack that axis."""
        _core.append(self._handle, self._source(rows), axis)

    def insert(self, position: int, rows: Any, axis: int = 0) -> None:
        """Adds rows before `position`."""
        _core.insert(self._handle, position, self._source(rows), axis)

    def delete(self, position: int, count: int = 1, axis: int = 0) -> None:
        """Removes `count` rows from `position` on."""
        _core.delete(self._handle, position, count, axis)

    @contextlib.contextmanager
    def transaction(self) -> Iterator[Self]:
        """Makes this thread's changes one commit, or none if an exception ends the block."""
        with transaction(self._handle):
            yield self

    def write_blocks(
        self, shape: ShapeLike | None = None
    ) -> contextlib.AbstractContextManager[Blocks]:
        """Like `iter_blocks`, but what is left in each block is written back, in one commit.

        >>> a = bale.zeros(4)
        >>> with a.write_blocks((2,)) as blocks:
        ...     for where, block in blocks:
        ...         block[...] = where[0].start
        >>> a.tolist()
        [0.0, 0.0, 2.0, 2.0]
        """
        return writing(self._handle, shape)

    def close(self) -> None:
        """Lets go of its files, after which it and its views cannot be used. `with` calls it.

        Lazy results that were made earlier still work, until the file changes.

        >>> bale.save("closing.bale", [1, 2])
        >>> with bale.open("closing.bale") as a:
        ...     total = a.sum()
        >>> a.closed, int(total)
        (True, 3)
        """
        _core.close(self._handle)

    @property
    def closed(self) -> bool:
        """Whether `close` has let go of its file."""
        return _core.is_closed(self._handle)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def compact(self) -> None:
        """Gives back the space of replaced chunks now."""
        _core.compact(self._handle)

    def check(self) -> None:
        """Verifies every block. The `damage` of a `CorruptError` lists what cannot be read."""
        check(self._handle)
