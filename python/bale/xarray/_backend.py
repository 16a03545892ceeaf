"""`engine="bale"`: any file that bale opens, as a Dataset or a DataTree."""

import os
from collections.abc import Iterable, Mapping
from pathlib import PurePath
from typing import Any

import numpy as np
import xarray as xr
from xarray.backends import BackendEntrypoint
from xarray.backends.common import datatree_from_dict_with_io_cleanup
from xarray.conventions import decode_cf_variables

from .. import _core
from .._array import Array
from .._files import open as open_array
from .._formats import is_netcdf, is_own
from .._groups import Group, open_any
from .._opening import OpenKeywords
from .._physical import stored_values
from .._storage import to_path
from .._transactions import pinned
from ._closing import Closer
from ._encoding import DIMENSIONS, LABELS, drop_place
from ._overwriting import protect
from ._source import Source
from ._variables import Variable, through_numpy


def _attributes(attrs: Any, source: str) -> dict[str, Any]:
    def is_array(value: Any) -> bool:
        return isinstance(value, list) and all(
            type(x) in (int, float) or is_array(x) for x in value
        )

    typed = is_netcdf(source)
    return {name: np.array(x) if typed and is_array(x) else x for name, x in attrs.items()}


def _storage(info: dict[str, Any], dims: list[str]) -> dict[str, Any]:
    """What `to_zarr` and `to_netcdf` take from the encoding."""
    if not info["chunks"]:
        return {}
    preferred = dict(zip(dims, info["chunks"], strict=True))
    encoding = {"chunks": info["chunks"], "preferred_chunks": preferred}
    if is_netcdf(info["kind"]):
        encoding |= {"chunksizes": info["chunks"], "original_shape": info["shape"]}
        codec = info["codec"]  # deflate stands in for those that not all readers have
        encoding |= {"zlib": codec not in ("none", "zstd"), "zstd": codec == "zstd"}
        encoding["complevel"] = 0 if codec == "none" else info["level"] or 4
        encoding["shuffle"] = "shuffle" in info["filters"]
    return encoding


def _rows(ragged: Array) -> np.ndarray:
    """xarray has ragged rows as an array of objects."""
    return np.fromiter(map(np.asarray, ragged), object, len(ragged))


def _as_stored(
    name: str, array: Array, box: tuple[slice, ...] | None, lengths: dict[str, int]
) -> xr.Variable:
    """`lengths` has those of the dimensions that have been given names here."""
    info, stored = array.info, stored_values(array)
    attrs = _attributes(stored.attrs, info["kind"])
    attrs.pop(LABELS, None)
    dims = attrs.pop(DIMENSIONS, None)
    if stored.dtype.kind == "S" and isinstance(attrs.get("_FillValue"), str):
        attrs["_FillValue"] = np.bytes_(attrs["_FillValue"].encode())
    values = array if info["stored_dtype"] is None else stored
    if box and info["kind"] != "ragged" and values.shape != tuple(x.stop for x in box):
        values = values[box]
    # xarray's decoders fail on ragged rows, so they get a stand-in.
    data = np.zeros(len(array), array.dtype) if info["kind"] == "ragged" else through_numpy(values)
    dims = list(dims) if dims is not None and len(dims) == data.ndim else [None] * data.ndim
    for axis, length in enumerate(data.shape):
        if not dims[axis]:
            shared = lengths.setdefault(f"dim_{axis}", length) == length
            dims[axis] = f"dim_{axis}" if shared else f"{name}_dim_{axis}"
    encoding = {} if info["kind"] == "ragged" else _storage(info, dims)
    return xr.Variable(dims, data, attrs, encoding | {"source": Source.of(info)})


def _dataset(
    arrays: dict[str, Array],
    attrs: dict[str, Any],
    decoders: dict[str, Any],
    boxes: dict[str, tuple[slice, ...]],
) -> xr.Dataset:
    """xarray sorts the attributes, and decodes times and text. Numbers are bale's own values."""
    lengths: dict[str, int] = {}
    stored = {
        name: _as_stored(name, array, boxes.get(name), lengths) for name, array in arrays.items()
    }
    for variable in stored.values():
        if variable.ndim:
            drop_place(variable.attrs, stored)
    variables, attrs, coordinates = decode_cf_variables(stored, attrs, **decoders)  # type: ignore[assignment]
    labelling = coordinates | {dim for variable in variables.values() for dim in variable.dims}
    physical = decoders.get("mask_and_scale", True)
    data = dict(variables)
    for key, variable in variables.items():
        values = arrays[str(key)]
        if values.kind == "ragged":
            data[key] = variable._replace(data=_rows(values))
        if values.kind == "ragged" or variable.dtype.kind not in "biufc":
            continue
        if isinstance(physical, Mapping) and not physical.get(key, True):
            values = stored_values(values)
        values = values[boxes.get(str(key)) or ...]  # a view keeps its shape if the file grows
        if variable.dtype.kind in "bf":
            values = values.astype(variable.dtype, copy=False)
        variable.encoding["source"].note_decoded(variable.encoding, values)
        if key in labelling or not variable.ndim:
            data[key] = variable._replace(data=through_numpy(values))
        else:
            data[key] = Variable(variable.dims, values, variable.attrs, variable.encoding)
    labels = {key: data.pop(key) for key in variables if key in labelling}
    return xr.Dataset(data, xr.Coordinates(labels, indexes={}), attrs)


def _with_labels(
    name: str, array: Array, physical: bool
) -> tuple[dict[str, Array], dict[str, Any]]:
    """A lone array, and the coordinates that were saved with it."""
    rest = Group._of(_core.embedded_group(array._handle, physical))
    arrays: dict[str, Any] = {array.attrs.get(LABELS, {}).get("name", name): array}
    arrays.update(rest._as_added())
    return arrays, dict(rest.attrs)


def _dataset_of(group: Group, dropped: set[str], decoders: dict[str, Any]) -> xr.Dataset:
    """Where one commit covers all arrays, they get the shapes of one, though a writer appends."""
    arrays: dict[str, Any] = {}
    for name in (x for x in group._paths(as_added=True) if "/" not in x and x not in dropped):
        try:
            arrays[name] = group[name]
        except (TypeError, OSError) as error:
            error.add_note(f"To open the rest, pass drop_variables=[{name!r}].")
            raise
    now = pinned(*arrays.values()) if _core.has_commits(group.format) else []
    boxes = {name: tuple(map(slice, x.shape)) for name, x in zip(arrays, now, strict=False)}
    return _dataset(arrays, _attributes(group.attrs, group.format), decoders, boxes)


def _image_of(path: Any, name: str | None, group: Group, opening: dict[str, Any]) -> Array | None:
    """What `bale.open` gives for an OME-Zarr image; None for any other group."""
    facts = group.attrs.get("ome", group.attrs)
    if not isinstance(facts, Mapping) or not {"multiscales", "bioformats2raw.layout"} & set(facts):
        return None
    try:
        return open_array(path, name=name, **opening)
    except (KeyError, TypeError, ValueError):  # it has several, or another convention's levels
        return None


def _image_dataset(image: Array, labelled: Array, decoders: dict[str, Any]) -> xr.Dataset:
    """Its coordinates are no arrays of the file, but follow from the group's attributes."""
    dataset = _dataset({"image": image}, {}, decoders, {})
    if "image" not in dataset or not hasattr(labelled, "dims"):
        return dataset
    names = zip(dataset["image"].dims, labelled.dims, strict=True)
    coordinates = {
        key: xr.Variable(x.dims, np.asarray(x), dict(x.attrs))
        for key, x in labelled.coords.items()
        if key not in decoders["drop_variables"]
    }
    dataset = dataset.rename_dims({old: new for old, new in names if new and old != new})
    return dataset.assign_coords(xr.Coordinates(coordinates, indexes={}))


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
    physical = options.get("mask_and_scale", True)
    physical = isinstance(physical, Mapping) or bool(physical)
    opening |= {"mask_and_scale": physical, "labels": False}
    opened = open_any(path, group, **opening)
    protect(path)
    if isinstance(opened, Array):
        stem = PurePath(group or os.fsdecode(to_path(path)).split("?")[0].rpartition("::")[2]).stem
        stem = stem.partition("*")[0] or "data"
        dataset = _dataset(*_with_labels(stem, opened, physical), decoders, {})
        dataset.set_close(Closer(opened))
        return dataset, []
    labelled = _image_of(path, group, opened, opening | {"labels": True})
    if labelled is None:
        dataset = _dataset_of(opened, dropped, decoders)
    else:
        dataset = _image_dataset(open_array(path, name=group, **opening), labelled, decoders)
    dataset.set_close(Closer(opened))
    return dataset, [x[:-1] for x in opened._paths(as_added=True) if x.endswith("/")]


class Backend(BackendEntrypoint):
    """Opens .bale, Blosc2, Zarr, NetCDF, HDF5, TIFF, NumPy and safetensors files, also on servers.

    Data variables are bale arrays. It takes xarray's keywords for decoding, `group`, and the
    keywords of `bale.open`, such as `tag`.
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
        return isinstance(filename_or_obj, str | os.PathLike) and is_own(filename_or_obj)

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
        return datatree_from_dict_with_io_cleanup(
            self.open_groups_as_dict(filename_or_obj, **options)
        )
