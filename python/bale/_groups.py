"""Groups of named arrays."""

import contextlib
import json
import os
import sys
import warnings
from collections.abc import Iterator, Mapping, MutableMapping
from typing import Any, Self, Unpack

import numpy as np

from . import _core
from ._array import Array
from ._attributes import dtype_of, to_plain, with_dtype
from ._damage import check
from ._mounts import with_stores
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
    for key, member in (members._as_added() if isinstance(members, Group) else members).items():
        if isinstance(member, Mapping):
            _fill(handle, f"{name}{key}/", member, getattr(member, "attrs", {}))
        else:
            _core.group_add(handle, name + key, to_handle(member))


class GroupAttributes(MutableMapping[str, Any]):
    """As they were when `attrs` was taken, or last changed through it. Each change is one commit.

    Values are what JSON has, and NumPy's numbers and arrays.
    """

    def __init__(self, group: "Group") -> None:
        self._group = group
        self._load()

    def _load(self) -> None:
        handle = self._group._handle
        values, types = (json.loads(_core.group_attributes(handle, x)) for x in (False, True))
        self._values = {key: with_dtype(x, types.get(key)) for key, x in values.items()}

    def __getitem__(self, name: str) -> Any:
        return self._values[name]

    def __setitem__(self, name: str, value: Any) -> None:
        self.update({name: value})

    def __delitem__(self, name: str) -> None:
        _core.group_delete_attribute(self._group._handle, name)
        self._load()

    def update(self, *others: Any, **named: Any) -> None:
        with self._group._turn():
            for name, value in dict(*others, **named).items():
                dtype, text = dtype_of(value), json.dumps(value, default=_to_json)
                kept = None if dtype is None else dtype.name
                _core.group_set_attribute(self._group._handle, name, text, kept)
        self._load()

    def clear(self) -> None:
        with self._group._turn():
            for name in self._group.attrs:
                _core.group_delete_attribute(self._group._handle, name)
        self._load()

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __repr__(self) -> str:
        return repr(self._values)


class Group(MutableMapping[str, "Array | Group"]):
    """A mapping from names to arrays and further groups. A key may be a path: "a/b".

    `bale.open_group` gives that of a file, and with mode "r+" one that can change. This makes a
    read-only one to save, from arrays and mappings.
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
            return _unpickle, (with_stores(serialized),)
        return Group, (self._as_added(), dict(self.attrs))

    @property
    def format(self) -> str:
        """The name of the format that the group is stored in."""
        return _core.group_format(self._handle)

    @property
    def attrs(self) -> GroupAttributes:
        """Named values that are stored with the group."""
        return GroupAttributes(self)

    def close(self) -> None:
        """Lets go of its file. Members that were taken earlier still work, until that changes."""
        _core.group_close(self._handle)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def walk(self) -> list[str]:
        """The paths of all members at any depth, in natural order. A group's ends in a slash."""
        return self._paths(as_added=False)

    def _paths(self, as_added: bool) -> list[str]:
        return os.fsdecode(_core.group_names(self._handle, as_added)).split("\0")[:-1]

    def _as_added(self) -> dict[str, "Array | Group"]:
        paths = self._paths(as_added=True)
        return {x.rstrip("/"): self[x] for x in paths if "/" not in x[:-1]}

    def __getitem__(self, name: str) -> "Array | Group":
        return _member(_core.group_get(self._handle, os.fsencode(name)))

    def put(self, name: str, x: Any, **storage: Unpack[Encoding]) -> None:
        """`group[name] = x`, with a storage. It takes all that `bale.save` does."""
        if is_labelled(x):
            from .xarray._saving import to_put

            x = to_put(x, storage)
        member = as_group(x)._handle if isinstance(x, Mapping) else to_handle(x)
        _core.group_put(self._handle, name, member, to_storage(**storage) if storage else None)

    def __setitem__(self, name: str, x: Any) -> None:
        self.put(name, x)

    def __delitem__(self, name: str) -> None:
        _core.group_remove(self._handle, name)

    def update(self, *others: Any, **named: Any) -> None:
        """Sets members as `dict.update` does; in a .bale file, as one commit."""
        with self._turn():
            super().update(*others, **named)

    def clear(self) -> None:
        """Removes all members; in a .bale file, as one commit."""
        with self._turn():
            for name in list(self):
                del self[name]

    @contextlib.contextmanager
    def transaction(self) -> Iterator[Self]:
        """Makes this thread's changes to all members of a .bale file one commit, or none if an
        exception ends the block.

        >>> bale.save("station.bale", {"t": [281.5], "hour": [0]})
        >>> g = bale.open_group("station.bale", "r+")
        >>> with g.transaction():
        ...     g["t"].append([282.0])
        ...     g["hour"].append([1])
        >>> g["t"].shape, g["hour"].shape
        ((2,), (2,))
        """
        _core.group_begin(self._handle)
        try:
            yield self
        except BaseException:
            _core.group_rollback(self._handle)
            raise
        _core.group_commit(self._handle)

    def _turn(self) -> contextlib.AbstractContextManager[object]:
        """A transaction, if its format has such."""
        return self.transaction() if _core.has_commits(self.format) else contextlib.nullcontext()

    def snapshot(self) -> "Group":
        """All members of a .bale file as they are now, read-only. It copies nothing."""
        return Group._of(_core.group_snapshot(self._handle))

    def tag(self, name: str) -> None:
        """Keeps the latest commit of a .bale file readable, with `tag=name`, until `untag`.

        >>> bale.save("tagged.bale", {"t": [1, 2]})
        >>> g = bale.open_group("tagged.bale", "r+")
        >>> g.tag("raw")
        >>> g["t"][0] = 7
        >>> g.tags, bale.open("tagged.bale", name="t", tag="raw").tolist()
        (['raw'], [1, 2])
        """
        _core.group_tag(self._handle, name)

    def untag(self, name: str) -> None:
        """Removes a tag, so that the space which only it needed can be given back."""
        _core.group_untag(self._handle, name)

    @property
    def tags(self) -> list[str]:
        """Those of a .bale file, from the oldest commit to the newest."""
        log = sorted(_core.group_log(self._handle), key=lambda entry: entry[1])
        return [tag.decode(errors="replace") for tag, _, _ in log if tag]

    def compact(self) -> None:
        """Gives back all space of a .bale file that neither its latest commit nor a tag needs."""
        _core.group_compact(self._handle)

    def check(self) -> None:
        """`Array.check` of each member, also at each tag."""
        check(self._handle)

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and _core.group_contains(self._handle, os.fsencode(name))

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
        """Copies all of it to a .bale file or a Zarr store, which appears whole or not at all.

        An array that bale cannot read, or the target cannot hold, is an error or, with
        `skip_unsupported`, a warning.
        """
        causes: list[bytes] = []
        where = to_storage(path=path, **storage)
        _core.group_save(self._handle, where, causes if skip_unsupported else None)
        for cause in causes:
            warnings.warn(f"skipped: {cause.decode(errors='replace')}", stacklevel=2)


def as_group(x: Mapping[str, Any]) -> Group:
    return x if isinstance(x, Group) else Group(x)


def is_labelled(x: object) -> bool:
    xarray = sys.modules.get("xarray")
    return xarray is not None and isinstance(x, xarray.Dataset | xarray.DataArray | xarray.DataTree)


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
    """Opens a .bale file, a Zarr group, or a NetCDF, HDF5, .npz or safetensors file.

    The files of a pattern, such as "era/*.nc", are one group that is joined along time.
    `name` is a group in it. The first two can be opened with mode "r+".

    >>> bale.save("model.bale", {"u": [1, 2], "deep": {"v": [3]}})
    >>> bale.open_group("model.bale").walk()
    ['deep/', 'deep/v', 'u']
    """
    return Group._of(_core.open_group(to_path(path), to_opening(mode, name, **keywords), False))
