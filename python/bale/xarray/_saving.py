"""`bale.save` of xarray's objects, and putting them into a group."""

import os
from typing import Any

import xarray as xr

from .._array import Array
from .._formats import target_of
from .._groups import Group, open_group
from .._physical import keeps_stored_values
from .._remote import remote_of
from .._storage import Encoding, Path, to_path
from .._transactions import pinned
from ._encoding import LABELS, NAMELESS, encoded


class _Node(dict[str, Any]):
    def __init__(self, tree: xr.DataTree | xr.Dataset, pack: bool) -> None:
        own = tree.to_dataset(inherit=False) if isinstance(tree, xr.DataTree) else tree
        arrays, self.attrs = encoded(own, pack)
        below = tree.children if isinstance(tree, xr.DataTree) else {}
        super().__init__(arrays | {name: _Node(x, pack) for name, x in below.items()})


def _group(tree: xr.DataTree | xr.Dataset, pack: bool) -> Group:
    node = _Node(_in_one_commit(tree), pack)
    return Group(node, node.attrs)


def _labelled(x: xr.DataArray, pack: bool) -> Array | Group:
    """The array, which gets its coordinates as the member of a group."""
    return _group(x.to_dataset(name=NAMELESS), pack)[NAMELESS]


def to_array(x: xr.DataArray) -> Array | xr.DataArray:
    """As an operand. One whose labels no file could hold, such as a MultiIndex, stays as it is."""
    name = x.name if isinstance(x.name, str) and x.name not in x.coords else NAMELESS
    try:
        array = _group(x.to_dataset(name=name), False)[name]
    except (TypeError, ValueError, NotImplementedError):
        return x
    assert isinstance(array, Array)
    return array.snapshot() if isinstance(x.variable._data, Array) else array.copy()


def _looks_alone(x: xr.DataTree | xr.Dataset) -> bool:
    """Whether its .bale file would be that of a lone array, which is named after the file."""
    return (
        isinstance(x, xr.Dataset) and list(x.data_vars) == ["array"] and not (x.coords or x.attrs)
    )


def _in_one_commit(x: xr.DataTree | xr.Dataset) -> Any:
    """Several variables may be views of one array."""
    x = x.copy(deep=False)
    nodes = x.subtree if isinstance(x, xr.DataTree) else [x]
    held = [v for node in nodes for v in node.variables.values() if isinstance(v._data, Array)]
    for variable, now in zip(held, pinned(*(v._data for v in held)), strict=True):
        variable._data = now
    return x


def _exists(root: str, storage: Encoding) -> bool:
    if "://" not in root:
        return os.path.exists(root)
    try:
        open_group(root, **remote_of(storage))
    except FileNotFoundError:
        return False
    except TypeError:  # it is one array
        pass
    return True


def to_save(path: Path, x: Any, storage: Encoding, appending: bool) -> Array | Group:
    path = to_path(path)  # a Store is mounted for as long as this lives
    target = target_of(path)
    pack = keeps_stored_values(path, **storage) and not (
        appending and _exists(target.root, storage)
    )
    if isinstance(x, xr.DataArray):
        if target.member or not target.has_attributes or (appending and x.name is None):
            return _labelled(x, pack)
        x = x.to_dataset(name=NAMELESS if x.name is None or x.name in x.coords else x.name)
    group = _group(x, pack)
    if target.extension == ".bale" and not target.member and _looks_alone(x):
        group["array"].attrs[LABELS] = {"name": "array"}
    return group


def to_put(x: Any, storage: Encoding) -> Array | Group:
    pack = keeps_stored_values("any.bale", **storage)  # a group that can change keeps attributes
    return _labelled(x, pack) if isinstance(x, xr.DataArray) else _group(x, pack)
