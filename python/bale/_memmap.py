"""What scripts ask of an array that they take for a memory map: its elements in C order."""

import contextlib
import io
import os
from collections.abc import Iterator
from typing import Any

import numpy as np

from ._base import Base
from ._config import config
from ._spelling import in_place
from ._storage import slab


def _slabs(array: Any, unit: list[int]) -> Iterator[np.ndarray]:
    items = min(config().memory // 8, 1 << 26) // max(array.itemsize, 1)
    return (block for _, block in array.iter_blocks(slab(array.shape, unit, items)))


def _in_order(array: Any) -> Iterator[np.ndarray]:
    """Consecutive stretches of the elements, each a small part of the budget."""
    return (block.reshape(-1) for block in _slabs(array, [1] * array.ndim))


def whole_rows(array: Any) -> Iterator[np.ndarray]:
    """The same as matrices, whose rows are all of the last axis."""
    *others, length = array.shape
    return (block.reshape(-1, length) for block in _slabs(array, [1] * len(others) + [length]))


class Flat:
    """The elements in C order, to iterate over, to index and to assign to."""

    def __init__(self, array: Any) -> None:
        self.base = array

    def __len__(self) -> int:
        return int(self.base.size)

    def __iter__(self) -> Iterator[Any]:
        if self.base.dtype.hasobject:
            strings: list[str] = self.copy().tolist()
            return iter(strings)
        return (element for stretch in _in_order(self.base) for element in stretch)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.asarray(self.copy(), dtype, copy=copy)

    def copy(self) -> Any:
        return self.base.flatten()

    def __getitem__(self, key: Any) -> Any:
        return self.copy()[key]

    def __setitem__(self, key: Any, values: Any) -> None:
        """Values that are too few are repeated."""
        array = self.base
        positions = array._invoke("arange", (array.size,), {})[key]
        values = type(array)(array._source(values)).ravel()
        if not values.size:
            return
        values = values[0] if values.size == 1 else values._call("resize", positions.shape)
        if array.reshape_copies(-1):
            array[positions._call("unravel_index", array.shape)] = values
        else:
            array.reshape(-1)[key] = values


class Memmap(Base):
    __slots__ = ()

    def flush(self) -> None:
        """There is nothing left to do, since each change is written before it returns."""

    @property
    def flat(self) -> Flat:
        """The elements as one axis in C order, to read, assign or iterate over."""
        return Flat(self)

    @flat.setter
    def flat(self, values: Any) -> None:
        Flat(self)[:] = values

    def tobytes(self: Any, order: str = "C") -> bytes:
        """The bare elements. `bale.to_bytes` gives them compressed, with shape and dtype."""
        if order not in ("C", "F", "A", None):
            raise ValueError(f"order must be 'C', 'F' or 'A', not {order!r}")
        in_place(self.dtype)
        return np.asarray(self.ravel(order) if order in ("F", "A") else self).tobytes()

    def tofile(self: Any, fid: Any, /, sep: str = "", format: str = "%s") -> None:
        """Streams the bare elements to a path or an open file; with `sep`, as text."""
        stretches = _in_order(self)
        with contextlib.ExitStack() as stack:
            if isinstance(fid, str | bytes | os.PathLike):
                fid = stack.enter_context(open(fid, "wb"))
            elif isinstance(fid, io.TextIOWrapper):
                fid.flush()
                fid = fid.buffer
            for number, stretch in enumerate(stretches):
                if not sep:
                    fid.write(stretch.view(np.uint8))
                    continue
                words = (format % (x,) for x in stretch.tolist())
                fid.write((sep * (number > 0) + sep.join(words)).encode())
