"""Groups of named arrays."""

import json
import os
import warnings
from collections.abc import Iterator, Mapping
from types import MappingProxyType
from typing import Any, Self, Unpack

import numpy as np

from . import _core
from ._array import Array
from ._attributes import dtype_of, to_plain, with_dtype
from ._opening import OpenKeywords, to_opening
from ._operands import to_handle
from ._storage import Encoding, Path, to_path, to_storage

_TYPES = "_nczarr_attr"  # BALE_ATTRIBUTE_TYPES


def _to_json(value: Any) -> Any:
    if isinstance(value, np.generic | np.ndarray):
        return to_plain(value)
    if isinstance(value, Mapping):
        return dict(value)
    raise TypeError(f"a group's attribute cannot hold a {type(value).__name__}")


def _fill(handle: object, name: str, members: Mapping[str, Any], attrs: Mapping[str, Any]) -> None:
    dtypes = {key: dtype_of(value) for key, value in attrs.items()}
    types = {key: x.str for key, x in dtypes.items() if x is not None and x not in ("i8", "f8")}
    noted = {**attrs, _TYPES: {"types": types}} if types else attrs
    _core.group_set_attributes(handle, name, json.dumps(noted, default=_to_json))
    for key, member in members.items():
        if isinstance(member, Mapping):
            _fill(handle, f"{name}{key}/", member, getattr(member, "attrs", {}))
        else:
            _core.group_add(handle, name + key, to_handle(member))


class Group(Mapping[str, "Array | Group"]):
    """A read-only mapping from names to arrays and further groups. A key may be a path: "a/b".

    `bale.open_group` gives that of a file. This makes one to save, from arrays and mappings.
    """

    def __init__(self, members: Mapping[str, Any], attrs: Mapping[str, Any] | None = None) -> None:
        self._handle = _core.new_group()
        _fill(self._handle, "", members, attrs or {})

    @classmethod
    def _of(cls, handle: object) -> "Group":
        group = cls.__new__(cls)
        group._handle = handle
        return group

    def __reduce__(self) -> tuple[Any, ...]:
        if serialized := _core.group_serialize(self._handle):
            return _unpickle, (serialized,)
        return Group, (dict(self), dict(self.attrs))

    @property
    def format(self) -> str:
        return _core.group_format(self._handle)

    @property
    def attrs(self) -> Mapping[str, Any]:
        values, types = (json.loads(_core.group_attributes(self._handle, x)) for x in (False, True))
        return MappingProxyType({key: with_dtype(x, types.get(key)) for key, x in values.items()})

    def close(self) -> None:
        """Lets go of its file. Members that were taken earlier still work, until that changes."""
        _core.group_close(self._handle)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def walk(self) -> list[str]:
        """The paths of all members at any depth, in natural order. A group's ends in a slash."""
        return os.fsdecode(_core.group_names(self._handle)).split("\0")[:-1]

    def __getitem__(self, name: str) -> "Array | Group":
        return _member(_core.group_get(self._handle, os.fsencode(name)))

    def __contains__(self, name: object) -> bool:
        return any(name == path.rstrip("/") for path in self.walk())

    def __iter__(self) -> Iterator[str]:
        return (path.rstrip("/") for path in self.walk() if "/" not in path[:-1])

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __repr__(self) -> str:
        try:
            return f"<bale.Group {self.format} {list(self)}>"
        except ValueError as error:
            return f"<bale.Group {self.format}: {error}>"

    def save(
        self, path: Path, *, skip_unsupported: bool = False, **storage: Unpack[Encoding]
    ) -> None:
        """Copies all of it to a Zarr store, which appears whole or not at all.

        An array that bale cannot read, or the target cannot hold, is an error or, with
        `skip_unsupported`, a warning.
        """
        causes: list[bytes] = []
        where = to_storage(path=path, **storage)
        _core.group_save(self._handle, where, causes if skip_unsupported else None)
        for cause in causes:
            warnings.warn(f"skipped: {cause.decode(errors='replace')}", stacklevel=2)


def _member(handle: object) -> Array | Group:
    return Array(handle) if isinstance(handle, _core.Handle) else Group._of(handle)


def _unpickle(serialized: bytes) -> Group:
    return Group._of(_core.group_deserialize(serialized))


def open_any(path: Path, name: str | None, **keywords: Any) -> "Array | Group":
    """Whichever of the two it is."""
    return _member(_core.open_group(to_path(path), to_opening("r", name, **keywords), True))


def open_group(
    path: Path, mode: str = "r", name: str | None = None, **keywords: Unpack[OpenKeywords]
) -> Group:
    """Opens a Zarr group, or a NetCDF, HDF5, .npz or safetensors file; `name` is a group in it.

    >>> bale.save("model.zarr", {"u": [1, 2], "deep": {"v": [3]}})
    >>> bale.open_group("model.zarr").walk()
    ['deep/', 'deep/v', 'u']
    """
    return Group._of(_core.open_group(to_path(path), to_opening(mode, name, **keywords), False))
