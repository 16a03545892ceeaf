"""A DataArray as a member of a group, whose other members share its dimensions and coordinates."""

import os
from collections.abc import Callable

import numpy as np
import xarray as xr

from .._array import Array
from .._creation import asarray
from .._formats import Target
from .._groups import Group, open_group
from .._storage import Encoding
from ._backend import dataset_of
from ._encoding import NAMELESS, encoded


def _check_fit(x: xr.DataArray, others: xr.Dataset) -> None:
    for dim in x.sizes.keys() & others.sizes.keys():
        if x.sizes[dim] != others.sizes[dim]:
            raise ValueError(f"the dimension {dim!r} has another length in the group; rename it")
    for key in x.coords.keys() & others.variables.keys():
        ours, theirs = (xr.DataArray(np.asarray(y[key]), dims=y[key].dims) for y in (x, others))
        if not ours.equals(theirs):
            raise ValueError(f"the coordinate {key!r} has other values in the group; rename it")


def _members(root: Group | None, path: str, x: xr.DataArray, pack: bool) -> dict[str, Array]:
    """By their paths: the array, and then those of its coordinates that the group lacks."""
    parent, slash, name = path.rpartition("/")
    group = root[parent] if root is not None and (not parent or parent in root) else None
    others = dataset_of(group, {name}, {}) if isinstance(group, Group) else xr.Dataset()
    _check_fit(x, others)
    arrays = encoded(x.to_dataset(name=NAMELESS), pack)[0]
    own = {path: arrays.pop(NAMELESS)}
    return own | {
        parent + slash + k: arrays[k] for k in arrays if k != name and k not in others.variables
    }


def _write(members: dict[str, Array], put: Callable[..., object], storage: Encoding) -> None:
    for path, array in members.items():
        put(path, array, **storage)
        storage = {"sync": storage.get("sync", True)}


def put_member(group: Group, path: str, x: xr.DataArray, pack: bool, storage: Encoding) -> None:
    with group._turn():
        _write(_members(group, path, x, pack), group.put, storage)


def save_member(target: Target, x: xr.DataArray, pack: bool, storage: Encoding) -> None:
    def save(path: str, array: Array, **storage: object) -> None:
        asarray(array, path=f"{target.root}::{path}", **storage)  # type: ignore[arg-type]

    if not os.path.exists(target.root):
        _write(_members(None, target.member, x, pack), save, storage)
        return
    with open_group(target.root, "r+", sync=storage.get("sync", True)) as root:
        if target.member in root and not storage.get("overwrite"):
            raise FileExistsError(f"{target.member} exists; pass overwrite=True to replace it")
        put_member(root, target.member, x, pack, storage)
