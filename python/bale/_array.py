"""The array class, and calling the library's functions on it."""

import itertools
import math
import operator
import sys
import uuid
from collections.abc import Callable, Iterator
from typing import Any, Self, Unpack

import numpy as np
from numpy.typing import DTypeLike

from . import _core
from ._base import sources
from ._blocks import Blocks, Visit
from ._callers import calls_shuffle, stores_back
from ._changes import Changes
from ._facts import Facts
from ._kinds import Kinds
from ._labels import Labels
from ._memmap import Memmap
from ._mounts import with_stores
from ._operands import (
    from_rows,
    goes_with,
    has_times,
    is_nested,
    is_scipy,
    to_argument,
    to_handle,
    to_key,
    to_operand,
    to_times,
    wrap_numpy,
)
from ._operators import Operators
from ._plan import Plan, with_storage
from ._protocols import Protocols, check_device
from ._spelling import in_place, is_utf16, to_dtype, to_numpy
from ._storage import KEYWORDS, ShapeLike, Storage, StorageKeywords, to_storage
from ._transactions import pinned, turn
from ._xarray_answers import is_packing


class Array(Facts, Kinds, Labels, Operators, Changes, Memmap, Protocols):
    """An N-dimensional array: compressed, in a file, in plain memory, or not yet computed.

    Operators, functions, reductions and slices are lazy. `compute`, `bale.save`, `np.asarray`
    and `float` do the work, in one fused pass where they can.
    """

    __slots__ = ("__weakref__", "_selected", "_shared")
    _selected: bool  # only what a key gave has it

    def compute(self, **storage: Unpack[StorageKeywords]) -> "Array":
        """Evaluates or copies this array into a new compressed one, in memory or at `path`.

        >>> lazy = bale.arange(3) * 2
        >>> lazy.kind, lazy.compute(codec="zstd").kind
        ('lazy', 'compressed')
        """
        return Array(_core.compute(self._handle, to_storage(**storage)))

    def copy(self, **storage: Unpack[StorageKeywords]) -> "Array":
        """The same as `compute`, but by default it keeps the codec and its lossless settings."""
        storage.setdefault("codec", "same")
        return self.compute(**storage)

    def rechunk(self, chunks: ShapeLike, **storage: Any) -> "Array":
        """A copy in other chunks, made in as few passes as the budget allows."""
        return self.copy(chunks=chunks, **storage)

    def explain(self, **storage: Unpack[StorageKeywords]) -> Plan:
        """The passes and the peak memory that `compute` would take. It computes nothing."""
        return Plan(*_core.explain(with_storage([self._handle], **storage)))

    def __copy__(self) -> "Array":
        return self.copy()

    def __deepcopy__(self, memo: object) -> "Array":
        """What comes from files stays there until it is changed; xarray makes many such copies."""
        if not sources(self):
            return self.copy()
        clone = self.astype(self.dtype)
        clone.attrs.update(self.attrs)
        return clone

    def __reduce__(self) -> tuple[Any, ...]:
        """An open array, or a view of one, travels as its path. Any other does so compressed."""
        return _unpickle, (with_stores(_core.serialize(self._handle, True, False)),)

    def __dask_tokenize__(self) -> str:
        """It can change, so no two tokens are alike. Dask would compute it to make one."""
        return uuid.uuid4().hex

    def snapshot(self) -> "Array":
        """The array as it is now, read-only. It copies nothing but wrapped memory."""
        return Array(_core.snapshot(self._handle))

    def follow(self, timeout: float | None = None) -> Iterator["Array"]:
        """A snapshot now, and then one whenever another thread or process has committed.

        It sleeps in between, and raises TimeoutError after `timeout` seconds without a commit.
        Commits that come while the loop's body runs give one snapshot, of the latest.
        """
        seen = 0
        while True:
            seen = _core.wait(self._handle, seen, float("inf") if timeout is None else timeout)
            yield self.snapshot()

    def iter_blocks(self, shape: ShapeLike | None = None) -> Blocks:
        """Each block of one commit, in C order: its slices, and its values as a NumPy array."""
        return Visit(self._handle, shape).blocks()

    def astype(self, dtype: DTypeLike, *, copy: bool = True, device: str | None = None) -> "Array":
        """The values as they are now, converted. Without `copy` it may be the array itself."""
        check_device(device)
        converted: Array = call("astype", self, to_dtype(dtype))
        return converted if copy or converted.dtype != self.dtype else self

    def sort(self, axis: int = -1, kind: str | None = None, *, stable: bool | None = None) -> None:
        """Sorts the array itself, in one commit."""
        call("sort", self, operator.index(axis), kind, out=self)

    def partition(self, kth: Any, axis: int = -1, kind: str = "introselect") -> None:
        """Partitions the array itself, in one commit."""
        call("partition", self, kth, operator.index(axis), kind, out=self)

    def item(self, *index: Any) -> Any:
        """One element as a Python object: the only one, by position, or by an index per axis."""
        key = index[0] if len(index) == 1 else index
        if not isinstance(key, tuple):
            return self._item_at(operator.index(key))
        element = self[key] if key else self
        if element.size != 1:
            raise ValueError("can only convert an array of size 1 to a Python scalar")
        return element._item_at(0)

    def _item_at(self, position: int) -> Any:
        if (number := self._handle.number_at(position)) is not None:
            return number
        dense = self.ravel() if self.kind == "ragged" else pinned(self)[0]
        if not -dense.size <= position < dense.size:
            raise IndexError(f"index {position} is out of bounds for size {dense.size}")
        return dense[np.unravel_index(position % dense.size, dense.shape)].tolist()

    def tolist(self) -> Any:
        """The values as nested lists of Python's scalars."""
        if self.kind == "ragged":
            (rows,) = pinned(self)
            values, offsets = rows.part("values").tolist(), rows.part("offsets").tolist()
            return [values[start:end] for start, end in itertools.pairwise(offsets)]
        return np.asarray(self.astype("U") if is_utf16(self.dtype) else self).tolist()

    @staticmethod
    def _invoke(name: str, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        """`call`, without packing the arguments again. It uses up `keywords`."""
        if keywords and (out := keywords.pop("out", None)) is not None:
            return deliver(lambda: Array._invoke(name, arguments, keywords), out)
        storage: dict[str, Any] = {}
        given = arguments
        if keywords:
            known = KEYWORDS if "path" in keywords else Storage._fields
            storage = {key: keywords.pop(key) for key in keywords.keys() & known}
            given += tuple(keywords.values())
        handles = _core.call(name, tuple(map(to_argument, given)), tuple(keywords))
        if not isinstance(handles, tuple):
            result = Array(handles)
            return result.copy(**storage) if storage else result
        if storage:
            raise TypeError(f"{name} gives several arrays, so it takes no storage")
        return tuple(map(Array, handles))

    @staticmethod
    def _divmod(x1: Any, x2: Any) -> tuple["Array", "Array"]:
        handles = tuple(map(to_operand, pinned(x1, x2)))
        quotient, remainder = (_core.apply(x, *handles) for x in ("floor_divide", "remainder"))
        return Array(quotient), Array(remainder)

    def __getitem__(self, key: Any) -> "Array":
        if isinstance(key, str):
            field: Array = call("field", self, key)
            return field
        result = Array(_core.slice(self._handle, to_key(key)))
        result._selected = True
        return result

    def __setitem__(self, key: Any, values: Any) -> None:
        if isinstance(key, str):
            self[key][...] = values
        elif isinstance(values, Array) and calls_shuffle(sys._getframe(1)) and values.flags.view:
            raise TypeError(
                "shuffle would swap views of rows, and so lose some; "
                "write a[...] = a[rng.permutation(len(a))]"
            )
        else:
            _core.assign(self._handle, to_key(key), self._source(values))

    @property
    def oindex(self) -> "Orthogonal":
        """Indexing where each array of the key selects along its own axis alone."""
        return Orthogonal(self)

    def _source(self, values: Any) -> _core.Handle:
        if isinstance(values, Array) or is_scipy(values):
            return to_handle(values)
        if isinstance(values, list | tuple) and self.kind == "ragged" and is_nested(values):
            return from_rows(values, self.dtype)
        if self.dtype.kind in "iuf" and has_times(values):
            if "units" not in self.attrs and not isinstance(values, np.ndarray):
                to_numpy(values, self.dtype)  # refuses what NumPy does
            return wrap_numpy(to_times(values))
        if isinstance(values, np.generic) and self.dtype.kind in "iu":
            values = np.array([values], self.dtype).reshape(())  # as an item, it has to fit
        typed = isinstance(values, np.ndarray)
        return wrap_numpy(values if typed else to_numpy(values, self.dtype))

    def _update(self, name: str, operand: object) -> Self:
        if not self.shape and self.kind == "lazy":  # immutable, as NumPy's scalars are
            return NotImplemented  # type: ignore[no-any-return]
        # Leaving it to the operand would give the name another object, and change no array.
        if not (goes_with(self, operand) or hasattr(operand, "__array__")):
            raise TypeError(f"{name}: cannot change an array by a {type(operand).__name__}")
        handle = to_operand(operand)
        if self.dtype.kind == "f" and is_packing(sys._getframe(2)):  # so that it stays lazy
            result = Array(_core.apply(name, self._handle, handle))
            return result.astype(self.dtype)  # type: ignore[return-value]
        try:
            _core.update(self._handle, name, handle)
        except ValueError:
            if not (self._is_read_only_selection() and stores_back(sys._getframe(2))):
                raise
            copy = self.copy()
            _core.update(copy._handle, name, handle)
            return copy  # type: ignore[return-value]
        return self

    def _is_read_only_selection(self) -> bool:
        return hasattr(self, "_selected") and not (self.flags.view or self.flags.writeable)

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("len() of a 0-d array")
        return self.shape[0]

    def __iter__(self) -> Iterator["Array"]:
        return map(self.__getitem__, range(len(self)))

    def __contains__(self, value: Any) -> bool:
        return goes_with(self, value) and bool((self == value).any())

    def __bool__(self) -> bool:
        if self.size != 1:
            raise ValueError("the truth of an array is ambiguous; use a.any() or a.all()")
        return bool(self._item_at(0))

    def _scalar(self) -> Any:
        if self._handle.shape:
            raise TypeError("only 0-dimensional arrays can be converted to Python scalars")
        return self._item_at(0)

    def __float__(self) -> float:
        return float(self._scalar())

    def __complex__(self) -> complex:
        return complex(self._scalar())

    def __int__(self) -> int:
        return int(self._scalar())

    def __index__(self) -> int:
        if self.dtype.kind not in "iu":
            raise TypeError("only an integer can be an index")
        return int(self)

    def __round__(self, ndigits: int | None = None) -> Any:
        """Gives what NumPy's scalars do: an int, or with digits one of those scalars."""
        if ndigits is None or self.shape:
            return round(self._scalar())
        return np.asarray(self.round(ndigits))[()]

    def __trunc__(self) -> int:
        return int(self)

    def __floor__(self) -> Any:
        return math.floor(self._scalar())

    def __ceil__(self) -> Any:
        return math.ceil(self._scalar())

    def is_integer(self) -> bool:
        """Whether a single number is whole, as `float.is_integer` tells."""
        return float(self).is_integer()

    def __hash__(self) -> int:  # type: ignore[override]
        """That of the value of a 0-d result, which is immutable as NumPy's scalars are."""
        if not self._is_scalar():
            raise TypeError("unhashable type: 'bale.Array', unless it is a 0-d result")
        value = np.asarray(self)[()]
        return hash(value) if value == value else id(self)

    def __format__(self, spec: str) -> str:
        return format(self._scalar(), spec) if spec else str(self)

    def __str__(self) -> str:
        """The values of a small array, which computes them; otherwise the same as `repr`."""
        small = self.size <= np.get_printoptions()["threshold"]
        if small and self.kind == "ragged" and len(self) <= np.get_printoptions()["threshold"]:
            return str(self.tolist())
        return str(np.asarray(self)) if small and self.kind != "ragged" else repr(self)


class Orthogonal:
    def __init__(self, array: Array) -> None:
        self._array = array

    def __getitem__(self, key: Any) -> Array:
        result = Array(_core.slice(self._array._handle, to_key(key), True))
        result._selected = True
        return result

    def __setitem__(self, key: Any, values: Any) -> None:
        _core.assign(self._array._handle, to_key(key), self._array._source(values), True)


def _unpickle(serialized: bytes) -> Array:
    return Array(_core.deserialize(serialized))


def detached(values: Array) -> Array:
    """The values, without following wrapped memory or a proxy. Large ones are spilled."""
    result: Array = call("zeros_like", values)
    result[...] = values
    return result


def deliver(make: Callable[[], Any], out: Any) -> Any:
    """Writes what `make` gives to `out`, a bale or a NumPy array, which may be an operand of it."""
    if isinstance(out, tuple):
        results = make()
        if not isinstance(results, tuple) or len(results) != len(out):
            raise TypeError("`out` must have one array, or None, for each result")
        results = results[0], *map(detached, results[1:])  # the first output may be an operand
        return tuple(
            x if to is None else deliver(x.view, to) for x, to in zip(results, out, strict=True)
        )
    if not isinstance(out, Array | np.ndarray):
        raise TypeError("`out` must be an array")
    if isinstance(out, np.ndarray):
        in_place(out.dtype)
    target = to_handle(out)
    with turn(target):
        result = make()
        if not isinstance(result, Array):
            raise TypeError("a function that gives several arrays takes no `out`")
        if not np.can_cast(result.dtype, out.dtype, "same_kind"):
            raise TypeError(f"cannot put a result of {result.dtype} into an array of {out.dtype}")
        if result.shape != out.shape:
            result = call("broadcast_to", result, out.shape)
        _core.assign(target, (), result._handle)
    return out


def call(name: str, /, *arguments: Any, **keywords: Any) -> Any:
    """A function of the library's table. With storage keywords, its result is stored at once."""
    return Array._invoke(name, arguments, keywords)
