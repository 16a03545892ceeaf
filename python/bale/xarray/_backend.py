"""`engine="bale"`: any file that bale opens, as a Dataset or a DataTree."""

import os
from collections.abc import Iterable
from pathlib import PurePath
from typing import Any

import numpy as np
import xarray as xr
from xarray.backends import BackendEntrypoint
from xarray.backends.zarr import FillValueCoder
from xarray.conventions import decode_cf_variables

from .._array import Array
from .._creation import wrap
from .._groups import Group, open_any
from .._opening import OpenKeywords
from ._saving import DIMENSIONS, LABELS
from ._variables import Variable, physical, through_numpy

_PACKING = ("scale_factor", "add_offset")


def _attributes(attrs: Any, source: str) -> dict[str, Any]:
    """NetCDF's lists of numbers are arrays."""

    def is_vector(value: Any) -> bool:
        return isinstance(value, list) and all(type(x) in (int, float) for x in value)

    typed = source in ("netcdf", "hdf5")
    return {name: np.array(x) if typed and is_vector(x) else x for name, x in attrs.items()}


def _as_stored(name: str, array: Array, lengths: dict[str, int]) -> xr.Variable:
    """`lengths` has those of the dimensions that have been given names here."""
    info = array.info
    attrs = _attributes(array.attrs, info["kind"])
    attrs.pop(LABELS, None)
    dims = attrs.pop(DIMENSIONS, None)
    if dims is not None and info.get("zarr_format") == 2 and info["fill_value"] is not None:
        attrs.setdefault("_FillValue", info["fill_value"])
    elif isinstance(attrs.get("_FillValue"), str) and array.dtype.kind == "f":
        attrs["_FillValue"] = FillValueCoder.decode(attrs["_FillValue"], array.dtype)
    for key in attrs.keys() & {"_FillValue", "missing_value"}:
        if array.dtype.kind == "f" and not isinstance(attrs[key], str):
            attrs[key] = np.asarray(attrs[key], array.dtype)[()]
    dims = list(dims) if dims is not None and len(dims) == array.ndim else [None] * array.ndim
    for axis, length in enumerate(array.shape):
        if not dims[axis]:
            shared = lengths.setdefault(f"dim_{axis}", length) == length
            dims[axis] = f"dim_{axis}" if shared else f"{name}_dim_{axis}"
    encoding: dict[str, Any] = {}
    if info["chunks"]:
        preferred = dict(zip(dims, info["chunks"], strict=True))
        encoding = {"chunks": info["chunks"], "preferred_chunks": preferred}
    return xr.Variable(dims, through_numpy(array), attrs, encoding)


def _dataset(
    arrays: dict[str, Array], attrs: dict[str, Any], decoded: Any, decoders: dict[str, Any]
) -> xr.Dataset:
    """xarray decodes coordinates, times and text. Other values stay with bale.

    `decoded` gives an array by name as bale itself would decode it.
    """
    lengths: dict[str, int] = {}
    stored = {name: _as_stored(name, array, lengths) for name, array in arrays.items()}
    for name, variable in stored.items():
        # The width of these attributes sets the dtype, and Python's floats have lost it.
        packing = variable.attrs.keys() & _PACKING
        if packing and decoded(name).dtype == np.float32:
            variable.attrs.update({key: np.float32(variable.attrs[key]) for key in packing})
    variables, attrs, coordinates = decode_cf_variables(stored, attrs, **decoders)  # type: ignore[assignment]
    dimensions = {dim for variable in variables.values() for dim in variable.dims}
    data = dict(variables)
    for key, variable in variables.items():
        if key not in coordinates | dimensions and variable.ndim and variable.dtype.kind in "biufc":
            stays = arrays[str(key)][...]  # a view keeps its shape if the file grows
            values = physical(stays, variable.encoding, variable.dtype)
            data[key] = Variable(variable.dims, values, variable.attrs, variable.encoding)
    labels = {key: data.pop(key) for key in variables if key in coordinates | dimensions}
    return xr.Dataset(data, xr.Coordinates(labels, indexes={}), attrs)


def _with_labels(name: str, array: Array) -> tuple[dict[str, Array], dict[str, Any]]:
    """A lone array, and the coordinates that were saved with it."""
    labels = array.attrs.get(LABELS, {})
    arrays = {labels.get("name", name): array}
    for key, saved in labels.get("coordinates", {}).items():
        values = np.frombuffer(saved["data"], saved["dtype"]).reshape(saved["shape"])
        arrays[key] = wrap(values).compute()
        arrays[key].attrs.update(saved["attrs"])
    return arrays, labels.get("attrs", {})


def _open(path: Any, group: str | None, options: dict[str, Any]) -> tuple[xr.Dataset, list[str]]:
    """Gives the paths of the groups below it too."""
    opening = {key: options[key] for key in options.keys() & OpenKeywords.__annotations__}
    decoders = {
        key: x for key, x in options.items() if key not in opening.keys() - {"mask_and_scale"}
    }
    group = (group or "").strip("/") or None
    dropped = decoders.get("drop_variables") or ()
    dropped = {dropped} if isinstance(dropped, str) else set(dropped)
    decoders["drop_variables"] = dropped
    opened = open_any(path, group, **(opening | {"mask_and_scale": False}))

    def decoded(name: str) -> Any:
        again = open_any(path, group, **(opening | {"mask_and_scale": True}))
        if isinstance(again, Group) and again.format in ("netcdf", "hdf5"):
            return again[name]
        return (
            again if isinstance(again, Array) and again.kind in ("netcdf", "hdf5") else np.float64()
        )

    if isinstance(opened, Array):
        stem = PurePath(group or os.fsdecode(path).split("?")[0].rpartition("::")[2]).stem
        return _dataset(*_with_labels(stem, opened), decoded, decoders), []
    paths = opened.walk()
    arrays: dict[str, Any] = {}
    for name in (x for x in paths if "/" not in x and x not in dropped):
        try:
            arrays[name] = opened[name]
        except (TypeError, OSError) as error:
            error.add_note(f"To open the rest, pass drop_variables=[{name!r}].")
            raise
    dataset = _dataset(arrays, _attributes(opened.attrs, opened.format), decoded, decoders)
    return dataset, [x[:-1] for x in paths if x.endswith("/")]


class Backend(BackendEntrypoint):
    """Opens Blosc2, Zarr, NetCDF, HDF5, TIFF, NumPy and safetensors files, from disk, HTTP or S3.

    Data variables are bale arrays. It takes xarray's keywords for decoding, `group`, and the
    keywords of `bale.open`.
    """

    description = "Open arrays that stay compressed while you compute on them"
    supports_groups = True
    open_dataset_parameters = (
        "filename_or_obj",
        "drop_variables",
        "mask_and_scale",
        "decode_times",
        "decode_timedelta",
        "decode_coords",
        "concat_characters",
        "use_cftime",
        "group",
    )

    def guess_can_open(self, filename_or_obj: Any) -> bool:
        is_path = isinstance(filename_or_obj, str | os.PathLike)
        return is_path and os.fsdecode(filename_or_obj).rstrip("/").endswith(".b2nd")

    def open_dataset(
        self,
        filename_or_obj: Any,
        *,
        drop_variables: str | Iterable[str] | None = None,
        group: str | None = None,
        **options: Any,
    ) -> xr.Dataset:
        return _open(filename_or_obj, group, options | {"drop_variables": drop_variables})[0]

    def open_groups_as_dict(
        self, filename_or_obj: Any, *, group: str | None = None, **options: Any
    ) -> dict[str, xr.Dataset]:
        root, below = _open(filename_or_obj, group, options)
        top = (group or "").rstrip("/")
        rest = {f"/{x}": _open(filename_or_obj, f"{top}/{x}", options)[0] for x in below}
        return {"/": root} | rest

    def open_datatree(self, filename_or_obj: Any, **options: Any) -> xr.DataTree:
        return xr.DataTree.from_dict(self.open_groups_as_dict(filename_or_obj, **options))
