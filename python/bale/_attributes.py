"""An array's attributes, as a mapping."""

from collections.abc import Iterator, MutableMapping
from typing import Any

import msgpack
import numpy as np

from . import _core

_TUPLE = "__tuple__"  # python-blosc2 stores a tuple as a list that starts with this


def _to_plain(value: Any) -> Any:
    if isinstance(value, tuple):
        return [_TUPLE, *value]
    if isinstance(value, np.generic | np.ndarray) and value.dtype.kind in "biufSU":
        return value.tolist()
    if isinstance(value, dict):
        return dict(value)
    if isinstance(value, list):
        return list(value)
    if isinstance(value, int):
        raise OverflowError("an attribute holds plain integers of at most 64 bits")
    raise TypeError(f"an attribute cannot hold a {type(value).__name__}")


def _from_list(items: list[Any]) -> Any:
    return tuple(items[1:]) if items and items[0] == _TUPLE else items


class Attributes(MutableMapping[str, Any]):
    """Values are None, numbers, strings, bytes, and lists, tuples and dicts of those.

    Each change is a commit. NumPy's numbers and arrays are stored as Python's numbers and lists.
    """

    def __init__(self, handle: _core.Handle) -> None:
        self._handle = handle

    def __getitem__(self, name: str) -> Any:
        if not isinstance(name, str):
            raise KeyError(name)
        packed = _core.get_attribute(self._handle, name)
        try:
            return msgpack.unpackb(packed, list_hook=_from_list, strict_map_key=False)
        except ValueError:  # programs in C store plain bytes
            return packed

    def __setitem__(self, name: str, value: Any) -> None:
        packed = msgpack.packb(value, default=_to_plain, strict_types=True)
        _core.set_attribute(self._handle, name, packed)

    def __delitem__(self, name: str) -> None:
        _core.delete_attribute(self._handle, name)

    def _names(self) -> list[bytes]:
        return _core.attribute_names(self._handle).split(b"\0")[:-1]

    def __iter__(self) -> Iterator[str]:
        return (name.decode(errors="replace") for name in self._names())

    def __len__(self) -> int:
        return len(self._names())

    def __repr__(self) -> str:
        return repr(dict(self))
