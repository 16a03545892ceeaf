"""`bale.save` of xarray's objects, and putting them into a group."""

from typing import Any

import numpy as np
import xarray as xr

from .._array import Array
from .._attributes import dtype_of
from .._creation import asarray
from .._formats import target_of
from .._groups import Group
from .._physical import keeps_stored_values
from .._storage import Encoding, Path
from .._transactions import pinned
from ._encoding import LABELS, NAMELESS, encoded
from ._members import put_member, save_member


def _group(tree: xr.DataTree | xr.Dataset, pack: bool) -> Group:
    if isinstance(tree, xr.Dataset):
        return Group(*encoded(tree, pack))
    arrays, attrs = encoded(tree.to_dataset(inherit=False), pack)
    return Group(arrays | {name: _group(x, pack) for name, x in tree.children.items()}, attrs)


def _alone(dataset: xr.Dataset, pack: bool) -> Array:
    """The one data variable, with all else as an attribute."""
    (name,) = dataset.data_vars
    arrays, attrs = encoded(dataset, pack)
    array = arrays.pop(str(name))
    coordinates = {}
    for key, other in arrays.items():
        values = np.asarray(other)
        values = np.array(values.tolist(), str) if values.dtype.kind == "T" else values
        layout = {"dtype": values.dtype.str, "shape": values.shape, "data": values.tobytes()}
        own = dict(other.attrs)
        types = {k: dtype.name for k, x in own.items() if (dtype := dtype_of(x)) is not None}
        coordinates[key] = layout | {"attrs": own, "types": types}
    array.attrs[LABELS] = {"name": name, "attrs": attrs, "coordinates": coordinates}
    return array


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


def save_labelled(path: Path, x: Any, storage: Encoding) -> None:
    target = target_of(path)
    pack = keeps_stored_values(path, **storage)
    if isinstance(x, xr.DataArray):
        if target.member:
            save_member(target, x, pack, storage)
            return
        if not target.has_attributes:
            arrays = encoded(xr.Dataset({NAMELESS: x.variable}), pack)[0]
            asarray(arrays[NAMELESS], path=path, **storage)
            return
        x = x.to_dataset(name=NAMELESS if x.name is None or x.name in x.coords else x.name)
    if target.extension == ".bale" and not target.member and _looks_alone(x):
        asarray(_alone(x, pack), path=path, **storage)
    elif target.has_groups or not target.has_attributes:
        _group(_in_one_commit(x), pack).save(path, **storage)
    elif isinstance(x, xr.Dataset) and len(x.data_vars) == 1:
        asarray(_alone(x, pack), path=path, **storage)
    else:
        raise ValueError(
            f"a {target.extension} file holds one data variable; save more as .bale or .zarr"
        )


def put_labelled(group: Group, name: str, x: Any, storage: Encoding) -> None:
    pack = keeps_stored_values("any.bale", **storage)  # a group that can change keeps attributes
    if isinstance(x, xr.DataArray):
        put_member(group, name.strip("/"), x, pack, storage)
    else:
        group.put(name, _group(_in_one_commit(x), pack), **storage)
