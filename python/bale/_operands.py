"""How Python's, NumPy's and SciPy's objects become the library's operands, keys and arguments."""

import datetime
import sys
from typing import Any, TypeGuard, cast

import numpy as np
from numpy.typing import DTypeLike

from . import _core
from ._base import Base
from ._spelling import known, to_dtype, to_numpy, unmasked
from ._storage import Storage, to_shape
from ._transactions import pinned

_NUMBERS = (int, float, complex)
_PLAIN_INDICES = frozenset({int, slice, type(None), type(...)})
_PLAIN_ARGUMENTS = frozenset({bool, *_NUMBERS, type(None)})
_OPERAND_TYPES = (Base, *_NUMBERS, np.ndarray, np.generic, list, tuple, range)
_SEQUENCES = (list, tuple)
_TIMES = (datetime.date, datetime.timedelta)
_INDEX_VALUES = (bool, np.bool, np.ndarray, list, tuple, range)
_DTYPES = (type, np.dtype)
_DEFAULT_STORAGE = Storage()
_OTHER_SCALARS = (str, bytes, datetime.date, datetime.timedelta)


def is_number(x: object) -> TypeGuard[complex]:
    """Whether it is one of Python's own, which has no dtype."""
    return isinstance(x, _NUMBERS) and not isinstance(x, np.generic)


def goes_with(array: Any, x: object) -> bool:
    """Whether an operator of the array takes `x`."""
    if isinstance(x, _OPERAND_TYPES) or is_scipy(x):
        return True
    return isinstance(x, _OTHER_SCALARS) and array.dtype.kind not in "biufc"


def has_times(x: Any) -> bool:
    """Whether it is or holds a date or a span of time, of Python, NumPy, pandas or xarray."""
    if isinstance(x, _SEQUENCES):
        return not _PLAIN_ARGUMENTS.issuperset(map(type, x)) and any(map(has_times, x))
    kind = getattr(getattr(x, "dtype", None), "kind", None)
    if kind == "O":
        return has_times(np.asarray(x).tolist())
    return kind in ("M", "m") or isinstance(x, _TIMES)


def to_times(x: Any) -> np.ndarray:
    """In their own unit. NumPy would drop the nanoseconds of pandas' scalars."""
    if isinstance(x, _SEQUENCES):
        return np.array([to_times(item) for item in x])
    if isinstance(x, _TIMES):
        if hasattr(x, "to_numpy"):
            return np.asarray(x.to_numpy())
        if isinstance(x, datetime.datetime) and x.utcoffset() is not None:
            x = x.astimezone(datetime.UTC).replace(tzinfo=None)
        return np.asarray(x, "m8" if isinstance(x, datetime.timedelta) else "M8")
    array = unmasked(x)
    if array.dtype.kind == "O" and has_times(array):
        return to_times(array.tolist())
    if array.dtype.kind not in "Mm":
        raise TypeError(f"cannot mix times with values of {array.dtype}")
    return array


def wrap_numpy(x: Any) -> _core.Handle:
    if isinstance(x, _TIMES):
        x = to_times(x)
    array = unmasked(x)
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
    data, *indices = map(wrap_numpy, parts)
    shape = to_shape(x.shape)
    if lines:
        handle = _core.call("sparse_from_parts", (data, *indices, shape, x.format), ())
    else:
        handle = _core.call("sparse_from_coords", (data, tuple(indices), shape), ())
    return cast(_core.Handle, handle)


def to_handle(x: object) -> _core.Handle:
    """For a call that reads `x` at once, so NumPy's or SciPy's data needs no copy."""
    if isinstance(x, Base):
        return x._handle
    return _wrap_scipy(x) if is_scipy(x) else wrap_numpy(x)


def to_operand(x: object) -> _core.Handle:
    """A Python number stays weak. NumPy's data is copied, so that later changes do not show."""
    if isinstance(x, Base):
        return x._handle
    if type(x) in _NUMBERS or is_number(x):
        return _core.scalar(x)  # type: ignore[arg-type]
    if isinstance(x, str) and x.endswith("\0"):  # which a fixed width would lose
        x = np.asarray(x, "T")
    return _core.compute(to_handle(x), _DEFAULT_STORAGE)


def with_labels(x: Any) -> Any:
    """A DataArray of numbers as an array with its labels, as it is now. All else stays."""
    xarray = sys.modules.get("xarray")
    if xarray is None or not isinstance(x, xarray.DataArray) or x.dtype.kind not in "biufc":
        return x
    from .xarray._saving import to_array

    return to_array(x)


def _to_index(x: Any) -> Any:
    if isinstance(x, Base):
        return x._handle
    if not isinstance(x, _INDEX_VALUES):
        return x
    values = unmasked(x)
    if values.dtype.kind not in "biu" and (values.size or isinstance(x, np.ndarray)):
        raise IndexError(f"an array of {values.dtype} cannot be an index")
    return to_operand(values)


def to_key(key: Any) -> Any:
    if type(key) in _PLAIN_INDICES:
        return key
    items = key if isinstance(key, tuple) else (key,)
    return key if _PLAIN_INDICES.issuperset(map(type, items)) else tuple(map(_to_index, items))


def to_argument(x: Any) -> Any:
    if isinstance(x, Base):
        return x._handle
    if isinstance(x, str):
        return to_operand(x) if "\0" in x else x
    if type(x) in _PLAIN_ARGUMENTS:
        return x
    if isinstance(x, slice):
        return slice(*map(to_argument, (x.start, x.stop, x.step)))
    if isinstance(x, _DTYPES):
        return to_dtype(x)
    if isinstance(x, _SEQUENCES):
        return tuple(map(to_argument, x))
    return to_operand(with_labels(x))


def is_nested(rows: Any) -> bool:
    return len(rows) > 0 and np.ndim(rows[0]) > 0


def from_rows(rows: Any, dtype: DTypeLike | None) -> _core.Handle:
    """A lazy ragged array of Python's or NumPy's rows."""
    rows = list(rows)
    if any(isinstance(row, Base) for row in rows):
        rows = pinned(*rows)
    arrays = [to_numpy(row, dtype) for row in rows]
    if any(row.ndim != 1 for row in arrays):
        raise ValueError("each row of a ragged array must be 1-D")
    filled = [row for row in arrays if row.size] or arrays or [np.empty(0, known(dtype))]
    lengths = np.fromiter(map(len, arrays), np.int64, len(arrays))
    values = (to_operand(np.concatenate(filled)), to_operand(lengths))
    return cast(_core.Handle, _core.call("ragged_array", values, ("lengths",)))
