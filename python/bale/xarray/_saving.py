"""`bale.save` of xarray's objects. Times and coordinates are encoded by the CF conventions."""

import os
from typing import Any

import numpy as np
import xarray as xr
from xarray.conventions import cf_encoder, encode_dataset_coordinates

from .._array import Array
from .._creation import asarray, wrap
from .._groups import Group
from .._proxy import proxy
from .._storage import Encoding, Path

DIMENSIONS = "_ARRAY_DIMENSIONS"
LABELS = "_xarray"  # the name and the coordinates of an array that is alone in its file

# A variable without a name is saved under this one, which xarray takes away again.
_NAMELESS = "__xarray_dataarray_variable__"


def _values(variable: xr.Variable) -> Array:
    """An array without attributes that reads the variable when it is saved."""
    data = variable._data
    if isinstance(data, Array):
        source = data
    elif variable._in_memory or variable.dtype.kind not in "biufc":
        values = variable.values
        source = wrap(values.astype(str) if values.dtype.kind == "O" else values)
    else:
        source = proxy(
            variable, chunks=None if variable.chunks else variable.encoding.get("chunks")
        )
    return source.astype(source.dtype)


def _encoded(dataset: xr.Dataset) -> tuple[dict[str, Array], dict[str, Any]]:
    """Numbers are stored as they are, and never packed again by their `encoding`."""
    variables, attrs = encode_dataset_coordinates(dataset)
    others = {name: x.compute() for name, x in variables.items() if x.dtype.kind in "mMO"}
    for name, variable in others.items():
        if variable.dtype.kind == "O" and all(isinstance(x, str) for x in variable.values.flat):
            others[name] = variable.astype(str)
    variables = variables | cf_encoder(others, {})[0]
    arrays = {}
    for name, variable in variables.items():
        if not all(isinstance(x, str) for x in (name, *variable.dims)):
            raise TypeError(f"the names of a variable and its dimensions must be text: {name!r}")
        arrays[name] = _values(variable)
        with arrays[name].transaction():
            arrays[name].attrs.update(variable.attrs | {DIMENSIONS: list(variable.dims)})
    return arrays, attrs


def _group(tree: xr.DataTree | xr.Dataset) -> Group:
    if isinstance(tree, xr.Dataset):
        return Group(*_encoded(tree))
    arrays, attrs = _encoded(tree.to_dataset(inherit=False))
    return Group(arrays | {name: _group(child) for name, child in tree.children.items()}, attrs)


def _alone(dataset: xr.Dataset) -> Array:
    """The one data variable, with all else as an attribute."""
    (name,) = dataset.data_vars
    arrays, attrs = _encoded(dataset)
    array = arrays.pop(str(name))
    coordinates = {}
    for key, other in arrays.items():
        values = np.asarray(other)
        layout = {"dtype": values.dtype.str, "shape": values.shape, "data": values.tobytes()}
        coordinates[key] = layout | {"attrs": dict(other.attrs)}
    array.attrs[LABELS] = {"name": name, "attrs": attrs, "coordinates": coordinates}
    return array


def save_labelled(path: Path, x: Any, storage: Encoding) -> None:
    name = os.fsdecode(path).rstrip("/").lower()
    if isinstance(x, xr.DataArray):
        if not name.endswith((".zarr", ".b2nd")):
            asarray(
                _encoded(xr.Dataset({_NAMELESS: x.variable}))[0][_NAMELESS], path=path, **storage
            )
            return
        x = x.to_dataset(name=_NAMELESS if x.name is None or x.name in x.coords else x.name)
    if not name.endswith(".b2nd"):
        _group(x).save(path, **storage)
    elif isinstance(x, xr.Dataset) and len(x.data_vars) == 1:
        asarray(_alone(x), path=path, **storage)
    else:
        raise ValueError("a .b2nd file holds one data variable; save any other number as .zarr")
