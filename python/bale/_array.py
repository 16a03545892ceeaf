"""The array class, and how other objects become its operands."""

import datetime
import itertools
import operator
import os
import sys
import uuid
from collections.abc import Iterator
from typing import Any, Self, Unpack

import numpy as np
from numpy.typing import DTypeLike

from . import _core, _display, _xarray_chunks
from ._blocks import Blocks, Visit
from ._changes import Changes
from ._flags import Flags, Truths
from ._kinds import Kinds
from ._operators import Operators
from ._plan import Plan, with_storage
from ._protocols import Protocols, check_device
from ._recipes import is_live, make, recipe_of, trace
from ._spelling import from_dtype, in_place, is_utf16, to_dtype, to_numpy
from ._storage import ShapeLike, Storage, StorageKeywords, to_storage


class Info(dict[str, Any]):
    """Facts about an array, which print as a table."""

    def __str__(self) -> str:
        return "\n".join(f"{name:<11}{value}" for name, value in self.items() if value is not None)

    __repr__ = __str__


class Array(Kinds, Operators, Changes, Protocols):
    """An N-dimensional array: compressed, in a file, in plain memory, or not yet computed.

    Operators, functions, reductions and slices are lazy. `compute`, `bale.save`, `np.asarray`
    and `float` do the work, in one fused pass where they can.
    """

    __slots__ = ("__weakref__", "_shared")

    @property
    def shape(self) -> tuple[int, ...]:
        return self._handle.shape

    @property
    def dtype(self) -> np.dtype[Any]:
        return from_dtype(self._handle.dtype)

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return self._handle.size

    @property
    def itemsize(self) -> int:
        return self.dtype.itemsize

    @property
    def nbytes(self) -> int:
        """The size of the elements when they are not compressed."""
        return self.size * self.itemsize

    @property
    def info(self) -> Info:
        """The kind, shape, dtype, storage and compression ratio."""
        facts = self._handle.describe()
        facts |= facts.pop("composite") or {}
        facts |= {"flags": str(self.flags), "properties": str(self.properties)}
        facts["group"] = facts.get("group") or None
        if facts["fill_value"] is not None:
            facts["fill_value"] = np.frombuffer(facts["fill_value"], self.dtype, 1)[0]
        facts["path"] = facts["path"] and os.fsdecode(facts["path"])
        for name, value in facts.pop("settings").items():
            facts[name] = None if type(value) in (int, float) and not value else value
        ratio = self.nbytes / facts["cbytes"] if facts["cbytes"] else None
        return Info(shape=self.shape, dtype=self.dtype, nbytes=self.nbytes, ratio=ratio, **facts)

    @property
    def kind(self) -> str:
        """Such as "compressed", "b2nd", "view" or "lazy"; or "ragged", "sparse" or "quantized"."""
        return str(self._handle.describe()["kind"])

    @property
    def cbytes(self) -> int:
        """The size as stored; 0 for what is not stored."""
        return int(self.info["cbytes"])

    @property
    def chunks(self) -> tuple[int, ...] | None:
        if _xarray_chunks.is_asking():
            return _xarray_chunks.answer(self.shape)
        chunks: tuple[int, ...] | None = self.info["chunks"]
        return chunks

    @property
    def blocks(self) -> tuple[int, ...] | None:
        blocks: tuple[int, ...] | None = self.info["blocks"]
        return blocks

    @property
    def codec(self) -> str | None:
        codec: str | None = self.info["codec"]
        return codec

    @property
    def flags(self) -> Flags:
        return Flags(self._handle)

    @property
    def properties(self) -> Truths:
        """What its dtype is: `integer`, `float`, `signed`, `text` and so on."""
        return Truths(self._handle)

    def setflags(self, write: bool | None = None) -> None:
        """The same as setting `flags.writeable`."""
        if write is not None:
            self.flags.writeable = write

    def compute(self, **storage: Unpack[StorageKeywords]) -> "Array":
        """Evaluates or copies this array into a new compressed one, in memory or at `path`.

        >>> lazy = bale.arange(3) * 2
        >>> lazy.kind, lazy.compute(codec="zstd").kind
        ('lazy', 'compressed')
        """
        return Array(_core.compute(self._handle, to_storage(**storage)))

    def copy(self, **storage: Unpack[StorageKeywords]) -> "Array":
        """The same as `compute`, but by default it keeps the codec and its lossless settings."""
        chooses = storage.keys() & {"codec", "level", "favor", "filters", "split", "dictionary"}
        if not chooses:
            storage["codec"] = "same"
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
        if not recipe_of(self):
            return self.copy()
        clone = self.astype(self.dtype)
        clone.attrs.update(self.attrs)
        return clone

    def __reduce__(self) -> tuple[Any, ...]:
        """An open array, or a view of one, travels as its path. Any other does so compressed."""
        if is_live(self):
            return make, (self._made,)
        storage = Storage(codec="same" if self.flags.compressed else "pack")
        return _unpickle, (_core.to_bytes(self._handle, storage),)

    def __dask_tokenize__(self) -> str:
        """It can change, so no two tokens are alike. Dask would compute it to make one."""
        return uuid.uuid4().hex

    def snapshot(self) -> "Array":
        """The array as it is now, read-only. It copies nothing, and later commits do not show."""
        return Array(_core.snapshot(self._handle))

    def iter_blocks(self, shape: ShapeLike | None = None) -> Blocks:
        """Each block of one commit, in C order: its slices, and its values as a NumPy array."""
        return Visit(self._handle, shape, write=False).blocks()

    def astype(self, dtype: DTypeLike, *, copy: bool = True, device: str | None = None) -> "Array":
        """The values as they are now, converted. Without `copy` it may be the array itself."""
        check_device(device)
        converted: Array = call("astype", self, to_dtype(dtype))
        return converted if copy or converted.dtype != self.dtype else self

    def sort(self, axis: int = -1, kind: str | None = None, *, stable: bool | None = None) -> None:
        """Sorts the array itself, in one commit."""
        self[...] = call("sort", self, operator.index(axis), kind)

    def _call(self, name: str, /, *arguments: Any, **keywords: Any) -> Any:
        return call(name, self, *arguments, **keywords)

    def item(self, *index: Any) -> Any:
        """One element as a Python object: the only one, by position, or by an index per axis."""
        key = index[0] if len(index) == 1 else index
        plain = self.dtype.kind in "biufc"
        if not isinstance(key, tuple):
            position = operator.index(key)
            return self._handle.item_at(position) if plain else self.ravel()[position].tolist()
        element = self[key] if key else self
        if element.size != 1:
            raise ValueError("can only convert an array of size 1 to a Python scalar")
        return element._handle.item_at(0) if plain else element[(0,) * element.ndim].tolist()

    def tolist(self) -> Any:
        if self.kind == "ragged":
            rows = self.snapshot()
            values, offsets = rows.part("values").tolist(), rows.part("offsets").tolist()
            return [values[start:end] for start, end in itertools.pairwise(offsets)]
        return np.asarray(self.astype("U") if is_utf16(self.dtype) else self).tolist()

    def _takes(self, x: object) -> bool:
        if isinstance(x, _OPERAND_TYPES) or is_scipy(x):
            return True
        return isinstance(x, _OTHER_SCALARS) and self.dtype.kind not in "biufc"

    def _operate(self, name: str, *operands: Any) -> Self:
        first, last = operands[0], operands[-1]
        plain = type(first) is type(last) is Array and first._made is last._made is None
        if plain and len(operands) == 2 and name != "matmul":  # the usual case, without the checks
            return type(self)(_core.apply(name, first._handle, last._handle), None)
        if not all(map(self._takes, operands)):
            return NotImplemented  # type: ignore[no-any-return]
        if name == "matmul":
            return call(name, *operands)  # type: ignore[no-any-return]
        result = type(self)(_core.apply(name, *map(to_operand, operands)))
        trace(result, call, (name, *operands), view=False)
        return result

    def __getitem__(self, key: Any) -> "Array":
        if isinstance(key, str):
            field: Array = call("field", self, key)
            return field
        plain = _to_key(key)
        result = Array(_core.slice(self._handle, plain), None)
        if self._made is not None and result.shape:
            trace(result, operator.getitem, (self, key), view=plain is key or None)
        return result

    def __setitem__(self, key: Any, values: Any) -> None:
        if isinstance(key, str):
            self[key][...] = values
        else:
            _core.assign(self._handle, _to_key(key), self._source(values))

    @property
    def oindex(self) -> "Orthogonal":
        """Indexing where each array of the key selects along its own axis alone."""
        return Orthogonal(self)

    def _source(self, values: Any) -> _core.Handle:
        if isinstance(values, Array) or is_scipy(values):
            return to_handle(values)
        if isinstance(values, list | tuple) and self.kind == "ragged" and is_nested(values):
            return from_rows(values, self.dtype)._handle
        typed = isinstance(values, np.ndarray)
        return wrap_numpy(values if typed else to_numpy(values, self.dtype))

    def _update(self, name: str, operand: object) -> Self:
        scalar = not self.shape and self.kind == "lazy"  # immutable, as NumPy's are
        if scalar or not self._takes(operand):
            return NotImplemented  # type: ignore[no-any-return]
        _core.update(self._handle, name, to_operand(operand))
        return self

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("len() of a 0-d array")
        return self.shape[0]

    def __iter__(self) -> Iterator["Array"]:
        return map(self.__getitem__, range(len(self)))

    def __contains__(self, value: Any) -> bool:
        return bool(self._operate("equal", self, value).any())

    def __bool__(self) -> bool:
        if self.size != 1:
            raise ValueError("the truth of an array is ambiguous; use a.any() or a.all()")
        return bool(self.item())

    def _scalar(self) -> Any:
        if self.shape:
            raise TypeError("only 0-dimensional arrays can be converted to Python scalars")
        return self.item(0)

    def __float__(self) -> float:
        handle = self._handle
        usual = handle.dtype in ("<f4", "<f8") and not handle.shape
        value: Any = handle.item_at(0) if usual else self._scalar()
        return float(value)

    def __complex__(self) -> complex:
        return complex(self._scalar())

    def __int__(self) -> int:
        return int(self._scalar())

    def __index__(self) -> int:
        if self.dtype.kind not in "iu":
            raise TypeError("only an integer can be an index")
        return int(self)

    def __format__(self, spec: str) -> str:
        return format(self._scalar(), spec) if spec else str(self)

    def __str__(self) -> str:
        """The values of a small array, which computes them; otherwise the same as `repr`."""
        small = self.size <= np.get_printoptions()["threshold"]
        if small and self.kind == "ragged" and len(self) <= np.get_printoptions()["threshold"]:
            return str(self.tolist())
        return str(np.asarray(self)) if small and self.kind != "ragged" else repr(self)

    def __repr__(self) -> str:
        return _display.as_text(self.info)

    def _repr_html_(self) -> str:
        return _display.as_html(self.info)

    def _repr_inline_(self, width: int) -> str:
        """In the listing of an xarray Dataset."""
        return f"<bale.Array {self.kind}>"[:width]


class Orthogonal:
    def __init__(self, array: Array) -> None:
        self._array = array

    def __getitem__(self, key: Any) -> Array:
        return _select(self._array, key)

    def __setitem__(self, key: Any, values: Any) -> None:
        _core.assign(self._array._handle, _to_key(key), self._array._source(values), True)


_PLAIN_INDICES = frozenset({int, slice, type(None), type(...)})
_PLAIN_ARGUMENTS = frozenset({bool, int, float, complex, type(None)})
_OPERAND_TYPES = (Array, int, float, complex, np.ndarray, np.generic, list, tuple, range)
_OTHER_SCALARS = (str, bytes, datetime.date, datetime.timedelta)


def is_nested(rows: Any) -> bool:
    return len(rows) > 0 and np.ndim(rows[0]) > 0


def from_rows(rows: Any, dtype: DTypeLike | None) -> Array:
    """A lazy ragged array of Python's or NumPy's rows."""
    arrays = [np.asarray(row, dtype) for row in rows]
    if any(row.ndim != 1 for row in arrays):
        raise ValueError("each row of a ragged array must be 1-D")
    filled = [row for row in arrays if row.size] or arrays or [np.empty(0, dtype)]
    lengths = np.fromiter(map(len, arrays), np.int64, len(arrays))
    ragged: Array = call("ragged_array", np.concatenate(filled), lengths=lengths)
    return ragged


def _select(array: Array, key: Any) -> Array:
    result = Array(_core.slice(array._handle, _to_key(key), True))
    trace(result, _select, (array, key))
    return result


def _unpickle(frame: bytes) -> Array:
    return Array(_core.from_bytes(frame, False)).copy()


def wrap_numpy(x: Any) -> _core.Handle:
    if isinstance(x, np.ma.MaskedArray) and np.ma.is_masked(x):
        raise TypeError("bale has no masks, and will not drop this one; use x.filled(np.nan)")
    if isinstance(x, datetime.date | datetime.timedelta):
        x = np.timedelta64(x) if isinstance(x, datetime.timedelta) else np.datetime64(x)
    array = np.asarray(x)
    if array.dtype.kind in "TO":  # these are copied
        return _core.from_strings(tuple(array.ravel().tolist()), array.shape)
    native = array.dtype.newbyteorder("=")
    swapped = array.dtype != native
    if swapped and array.dtype != native.newbyteorder(">"):  # the fields differ in their order
        array, swapped = array.astype(native), False
        array.flags.writeable = False
    return _core.wrap(array, to_dtype(array.dtype), swapped)


def is_scipy(x: object) -> bool:
    scipy = sys.modules.get("scipy.sparse")
    return scipy is not None and bool(scipy.issparse(x))


def _wrap_scipy(x: Any) -> _core.Handle:
    lines = x.format in ("csr", "csc") and x.ndim == 2
    x = x if lines else x.tocoo()
    parts = (x.data[: x.nnz], x.indices[: x.nnz], x.indptr) if lines else (x.data, *x.coords)
    data, *indices = (Array(wrap_numpy(part)) for part in parts)
    if lines:
        return to_handle(call("sparse_from_parts", data, *indices, x.shape, x.format))
    return to_handle(call("sparse_from_coords", data, indices, x.shape))


def to_handle(x: object) -> _core.Handle:
    """For a call that reads `x` at once, so NumPy's or SciPy's data needs no copy."""
    if isinstance(x, Array):
        return x._handle
    return _wrap_scipy(x) if is_scipy(x) else wrap_numpy(x)


def to_operand(x: object) -> _core.Handle:
    """A Python number stays weak. NumPy's data is copied, so that later changes do not show."""
    if isinstance(x, Array):
        return x._handle
    if isinstance(x, int | float | complex) and not isinstance(x, np.generic):
        return _core.scalar(x)
    if isinstance(x, str) and x.endswith("\0"):  # which a fixed width would lose
        x = np.asarray(x, "T")
    return _core.compute(to_handle(x), Storage())


def _to_index(x: Any) -> Any:
    if isinstance(x, Array):
        return x._handle
    if not isinstance(x, bool | np.bool | np.ndarray | list | tuple | range):
        return x
    values = np.asanyarray(x)
    if values.dtype.kind not in "biu" and (values.size or isinstance(x, np.ndarray)):
        raise IndexError(f"an array of {values.dtype} cannot be an index")
    return to_operand(values)


def _to_key(key: Any) -> Any:
    items = key if isinstance(key, tuple) else (key,)
    return key if _PLAIN_INDICES.issuperset(map(type, items)) else tuple(map(_to_index, items))


def _to_argument(x: Any) -> Any:
    if type(x) is Array:
        return x._handle
    if isinstance(x, str):
        return to_operand(x) if "\0" in x else x
    if type(x) in _PLAIN_ARGUMENTS:
        return x
    if isinstance(x, type | np.dtype):
        return to_dtype(x)
    if isinstance(x, list | tuple):
        return tuple(map(_to_argument, x))
    return to_operand(x)


def deliver(result: Array, out: Any) -> Any:
    """The result; or `out`, a bale or a NumPy array, once the result is written to it."""
    if out is None:
        return result
    if not isinstance(out, Array | np.ndarray):
        raise TypeError("`out` must be an array")
    if isinstance(out, np.ndarray):
        in_place(out.dtype)
    if not np.can_cast(result.dtype, out.dtype, "same_kind"):
        raise TypeError(f"cannot put a result of {result.dtype} into an array of {out.dtype}")
    _core.assign(to_handle(out), (), call("broadcast_to", result, out.shape)._handle)
    return out


def call(name: str, /, *arguments: Any, out: Any = None, **keywords: Any) -> Any:
    """A function of the library's table. With storage keywords, its result is stored at once."""
    storage: dict[str, Any] = {}
    given = arguments
    if keywords:
        storage = {key: keywords.pop(key) for key in keywords.keys() & Storage._fields}
        given += tuple(keywords.values())
    values = tuple(map(_to_argument, given))
    handles = _core.call(name, values, tuple(keywords))
    if not isinstance(handles, tuple):
        result = Array(handles)
        trace(result, call, (name, *arguments), keywords)
        return deliver(result.copy(**storage) if storage else result, out)
    if storage or out is not None:
        raise TypeError(f"{name} gives several arrays, so it takes no `out` and no storage")
    return tuple(map(Array, handles))
