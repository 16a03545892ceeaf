"""xarray's variables as arrays to save: encoded by the CF conventions, as `encoding` says."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import xarray as xr
from xarray.conventions import CF_RELATED_DATA, cf_encoder, encode_dataset_coordinates
from xarray.core.common import contains_cftime_datetimes

from .. import _core
from .._array import Array
from .._creation import asarray, wrap
from .._physical import PACKING_ATTRIBUTES, encode_values
from .._proxy import proxy
from ._source import drop_stale_packing

DIMENSIONS = "_ARRAY_DIMENSIONS"
LABELS = "_xarray"  # the name and the coordinates of an array that is alone in its file

# A variable without a name is saved under this one, which xarray takes away again.
NAMELESS = "__xarray_dataarray_variable__"

# These place an image as a whole. xarray keeps them on a part of it, so coordinates go before them.
_PLACE = ("GeoTransform", "ModelPixelScale", "ModelTiepoint", "ModelTransformation")


def drop_place(attrs: dict[Any, Any], names: Iterable[Any]) -> None:
    """`names` are those of the variables beside it."""
    if {"x", "y", "xc"}.intersection(names):
        for key in _PLACE:
            attrs.pop(key, None)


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
            filled = np.where(missing, np.array(kind(), object), values)
            return asarray(filled, "string") if kind is str else wrap(filled.astype(bytes))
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
    return Array(_core.without_labels(source._handle))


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


def encoded(dataset: xr.Dataset, pack: bool) -> tuple[dict[str, Array], dict[str, Any]]:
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
        if pack:
            drop_stale_packing(variable)
        arrays[name] = _packed(variable) if pack and name not in others else _values(variable)
        related = {k: variable.encoding[k] for k in CF_RELATED_DATA if k in variable.encoding}
        own = related | variable.attrs | {DIMENSIONS: list(variable.dims)}
        if variable.dims == (name,) and arrays[name].dtype.kind == "f" and variable.isnull().any():
            own = {"_FillValue": np.nan} | dict(arrays[name].attrs) | own
        if variable.ndim:
            drop_place(own, variables)
        if isinstance(own.get("_FillValue"), bytes):
            own["_FillValue"] = own["_FillValue"].decode("latin-1")
        arrays[name].attrs.update(own)
    return arrays, attrs
