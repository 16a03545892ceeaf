"""`bale.save` of xarray's objects. Values are encoded by the CF conventions, as `encoding` says."""

import os
from typing import Any

import numpy as np
import xarray as xr
from xarray.conventions import CF_RELATED_DATA, cf_encoder, encode_dataset_coordinates
from xarray.core.common import contains_cftime_datetimes

from .._array import Array
from .._attributes import dtype_of
from .._creation import asarray, wrap
from .._formats import target_of
from .._groups import Group
from .._physical import PACKING_ATTRIBUTES, encode_values, keeps_stored_values
from .._proxy import proxy
from .._storage import Encoding, Path
from .._transactions import pinned

DIMENSIONS = "_ARRAY_DIMENSIONS"
LABELS = "_xarray"  # the name and the coordinates of an array that is alone in its file

# A variable without a name is saved under this one, which xarray takes away again.
_NAMELESS = "__xarray_dataarray_variable__"


def _in_memory(variable: xr.Variable) -> Array:
    """A missing string is an empty one, as `to_zarr` writes it."""
    values = variable.values
    if values.dtype.kind == "T":
        return asarray(values)
    if values.dtype.kind != "O":
        return wrap(values)
    missing = variable.isnull().values
    present = values[~missing]
    for kind in str, bytes:
        if all(isinstance(x, kind) for x in present):
            return wrap(np.where(missing, np.array(kind(), object), values).astype(kind))
    raise TypeError(f"a variable holds objects that are not all text, such as {present[0]!r}")


def _values(variable: xr.Variable) -> Array:
    """An array without attributes that reads the variable when it is saved."""
    data = variable._data
    if isinstance(data, Array):
        source = data
    elif variable._in_memory or variable.dtype.kind not in "biufc":
        source = _in_memory(variable)
    else:
        source = proxy(
            variable, chunks=None if variable.chunks else variable.encoding.get("chunks")
        )
    return source.astype(source.dtype)


def _packed(variable: xr.Variable) -> Array:
    """Numbers go back into the stored form that the encoding describes."""
    values, encoding = _values(variable), variable.encoding
    packing = {key: encoding[key] for key in PACKING_ATTRIBUTES if encoding.get(key) is not None}
    dtype = np.dtype(encoding.get("dtype", values.dtype))
    if values.dtype.kind not in "iuf" or dtype.kind not in "iuf":
        return values
    for key in packing.keys() & variable.attrs.keys():
        raise ValueError(f"a variable has {key} both among its attributes and in its encoding")
    values.attrs.update(packing)
    return encode_values(values, dtype) if packing or dtype != values.dtype else values


def _is_text(variable: xr.Variable) -> bool:
    return variable.dtype.kind == "O" and not contains_cftime_datetimes(variable)


def _encoded(dataset: xr.Dataset, pack: bool) -> tuple[dict[str, Array], dict[str, Any]]:
    variables, attrs = encode_dataset_coordinates(dataset)
    others = {name: x.compute() for name, x in variables.items() if x.dtype.kind in "mMO"}
    for variable in others.values():
        if _is_text(variable):  # its dtype in the encoding is that of a single character
            variable.encoding = {k: x for k, x in variable.encoding.items() if k != "dtype"}
    variables = variables | cf_encoder(others, {})[0]
    arrays = {}
    for name, variable in variables.items():
        if not all(isinstance(x, str) for x in (name, *variable.dims)):
            raise TypeError(f"the names of a variable and its dimensions must be text: {name!r}")
        arrays[name] = _packed(variable) if pack and name not in others else _values(variable)
        related = {k: variable.encoding[k] for k in CF_RELATED_DATA if k in variable.encoding}
        own = related | variable.attrs | {DIMENSIONS: list(variable.dims)}
        if isinstance(own.get("_FillValue"), bytes):
            own["_FillValue"] = own["_FillValue"].decode("latin-1")
        arrays[name].attrs.update(own)
    return arrays, attrs


def _group(tree: xr.DataTree | xr.Dataset, pack: bool) -> Group:
    if isinstance(tree, xr.Dataset):
        return Group(*_encoded(tree, pack))
    arrays, attrs = _encoded(tree.to_dataset(inherit=False), pack)
    return Group(arrays | {name: _group(x, pack) for name, x in tree.children.items()}, attrs)


def _alone(dataset: xr.Dataset, pack: bool) -> Array:
    """The one data variable, with all else as an attribute."""
    (name,) = dataset.data_vars
    arrays, attrs = _encoded(dataset, pack)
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


def _in_one_commit(x: xr.DataTree | xr.Dataset) -> Any:
    """Several variables may be views of one array."""
    x = x.copy(deep=False)
    nodes = x.subtree if isinstance(x, xr.DataTree) else [x]
    held = [v for node in nodes for v in node.variables.values() if isinstance(v._data, Array)]
    for variable, now in zip(held, pinned(*(v._data for v in held)), strict=True):
        variable._data = now
    return x


def _check_fit(x: xr.DataArray, others: xr.Dataset) -> None:
    """The members of a group share their dimensions and coordinates."""
    for dim in x.sizes.keys() & others.sizes.keys():
        if x.sizes[dim] != others.sizes[dim]:
            raise ValueError(f"the dimension {dim!r} has another length in the group; rename it")
    for key in x.coords.keys() & others.variables.keys():
        if not xr.DataArray(x[key].variable).equals(xr.DataArray(others[key].variable.compute())):
            raise ValueError(f"the coordinate {key!r} has other values in the group; rename it")


def _add_member(store: str, path: str, x: xr.DataArray, pack: bool, storage: Encoding) -> None:
    """With those of its coordinates that the group lacks."""
    group, _, name = path.rpartition("/")
    present: set[Any] = set()
    if os.path.isdir(os.path.join(store, group)):
        with xr.open_dataset(store, engine="bale", group=group, drop_variables=name) as others:
            _check_fit(x, others)
            present = set(others.variables)
    arrays = _encoded(x.to_dataset(name=_NAMELESS), pack)[0]
    asarray(arrays.pop(_NAMELESS), path=f"{store}/{path}", **storage)
    for key in arrays.keys() - present - {name}:
        asarray(arrays[key], path=os.path.join(store, group, key), sync=storage.get("sync", True))


def save_labelled(path: Path, x: Any, storage: Encoding) -> None:
    target = target_of(path)
    pack = keeps_stored_values(path, **storage)
    if isinstance(x, xr.DataArray):
        if target.member:
            _add_member(target.root, target.member, x, pack, storage)
            return
        if not target.has_attributes:
            arrays = _encoded(xr.Dataset({_NAMELESS: x.variable}), pack)[0]
            asarray(arrays[_NAMELESS], path=path, **storage)
            return
        x = x.to_dataset(name=_NAMELESS if x.name is None or x.name in x.coords else x.name)
    if target.has_groups or not target.has_attributes:
        _group(_in_one_commit(x), pack).save(path, **storage)
    elif isinstance(x, xr.Dataset) and len(x.data_vars) == 1:
        asarray(_alone(x, pack), path=path, **storage)
    else:
        raise ValueError(
            f"a {target.extension} file holds one data variable; save any other number as .zarr"
        )
