"""An array's attributes, as a mapping."""

import json
from collections.abc import Iterator, MutableMapping
from contextlib import nullcontext
from typing import Any

import msgpack
import numpy as np

from . import _core
from ._transactions import turn

_TUPLE = "__tuple__"  # python-blosc2 stores a tuple as a list that starts with this


def to_plain(value: Any) -> Any:
    if isinstance(value, tuple):
        return [_TUPLE, *value]
    if isinstance(value, np.generic | np.ndarray) and value.dtype.kind in "biufSU":
        return value.tolist()
    if isinstance(value, np.generic | np.ndarray) and value.dtype.kind == "c":
        return np.stack([value.real, value.imag], -1).tolist()
    if isinstance(value, dict):
        return dict(value)
    if isinstance(value, list):
        return list(value)
    if isinstance(value, int):
        raise OverflowError("an attribute holds plain integers of at most 64 bits")
    raise TypeError(f"an attribute cannot hold a {type(value).__name__}")


def _from_list(items: list[Any]) -> Any:
    return tuple(items[1:]) if items and items[0] == _TUPLE else items


def dtype_of(value: Any) -> np.dtype[Any] | None:
    """That of one of NumPy's numbers, or of an array of them."""
    is_numbers = isinstance(value, np.generic | np.ndarray) and value.dtype.kind in "iufc"
    return value.dtype.newbyteorder("=") if is_numbers else None


def with_dtype(value: Any, name: str | None) -> Any:
    if name is None:
        return value
    if name.startswith("complex"):
        return np.array(value, np.finfo(name).dtype).view(name)[..., 0][()]
    return np.array(value, name)[()]


class Attributes(MutableMapping[str, Any]):
    """Values are None, numbers, strings, bytes, and lists, tuples and dicts of those.

    Each call that changes them is one commit. NumPy's numbers and arrays keep their dtype and
    shape; those of int64, float64, bool and text as Python's numbers and lists.
    """

    def __init__(self, handle: _core.Handle) -> None:
        self._handle = handle

    def __getitem__(self, name: str) -> Any:
        if not isinstance(name, str):
            raise KeyError(name)
        packed = _core.get_attribute(self._handle, name)
        try:
            value = msgpack.unpackb(packed, list_hook=_from_list, strict_map_key=False)
        except ValueError:  # programs in C store plain bytes
            return packed
        if not isinstance(value, int | float | list):
            return value
        return with_dtype(value, json.loads(_core.attribute_types(self._handle, name)).get(name))

    def __setitem__(self, name: str, value: Any) -> None:
        packed = msgpack.packb(value, default=to_plain, strict_types=True)
        dtype = dtype_of(value)
        _core.set_attribute(self._handle, name, packed, None if dtype is None else dtype.name)

    def __delitem__(self, name: str) -> None:
        _core.delete_attribute(self._handle, name)

    def update(self, *others: Any, **named: Any) -> None:
        if values := dict(*others, **named):
            with turn(self._handle):
                super().update(values)

    def setdefault(self, name: str, default: Any = None) -> Any:
        with nullcontext() if name in self else turn(self._handle):
            return super().setdefault(name, default)

    def pop(self, name: str, *default: Any) -> Any:
        with turn(self._handle) if name in self else nullcontext():
            return super().pop(name, *default)

    def popitem(self) -> tuple[str, Any]:
        with turn(self._handle):
            return super().popitem()

    def clear(self) -> None:
        with turn(self._handle):
            super().clear()

    def _names(self) -> list[bytes]:
        return _core.attribute_names(self._handle).split(b"\0")[:-1]

    def __iter__(self) -> Iterator[str]:
        return (name.decode(errors="replace") for name in self._names())

    def __len__(self) -> int:
        return len(self._names())

    def __repr__(self) -> str:
        return repr(dict(self))
