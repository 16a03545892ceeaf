"""What a variable's encoding has from its file, and how much of that holds when it is saved.

xarray keeps the encoding through `+=`, `concat`, `copy(data=...)` and more, and then packs the new
values by the old scale: they are rounded, and wrap around. So a packing that came from the file
stays only if it holds the values. One that the user has set or changed is an order, and stays.
"""

import contextlib
import weakref
from typing import Any, Self

import numpy as np
import xarray as xr

from .._array import Array
from .._creation import wrap
from .._physical import PACKING_ATTRIBUTES
from .._proxy import proxy

_PACKING = ("dtype", *PACKING_ATTRIBUTES)
_MARKS = ("_FillValue", "missing_value")
_STORAGE = ("kind", "codec", "level", "filters", "chunks", "shards")
_IN_STORED_UNITS = ("valid_range", "valid_min", "valid_max")


class Source(str):
    """The path in `encoding["source"]`, with what the file said.

    xarray's writers refuse a key that they do not know, in an encoding that is passed to them.
    """

    storage: dict[str, Any]
    packing: dict[str, Any] | None = None
    values: "weakref.ref[Array] | None" = None  # those of the file, which need no check

    @classmethod
    def of(cls, info: dict[str, Any]) -> Self:
        self = cls(info.get("path") or "")
        self.storage = {key: info.get(key) for key in _STORAGE}
        return self

    def note_decoded(self, encoding: dict[Any, Any], values: Array) -> None:
        self.packing, self.values = _packing(encoding), weakref.ref(values)

    def __getstate__(self) -> dict[str, Any]:
        return {"packing": self.packing, "storage": self.storage}


def _packing(encoding: dict[Any, Any]) -> dict[str, Any]:
    return {key: encoding[key] for key in _PACKING if encoding.get(key) is not None}


def _numbers(packing: dict[str, Any], *keys: str) -> list[Any]:
    """One that was typed as text counts."""
    numbers = []
    for x in (x for key in keys for x in np.ravel(packing.get(key, []))):
        with contextlib.suppress(ValueError):
            numbers.append(x if x.dtype.kind in "iuf" else np.float64(x))
    return numbers


def _holds(packing: dict[str, Any], values: Any) -> bool:
    """Whether each value would be read back, but for the rounding of the floats that unpack it."""
    dtype = np.dtype(packing.get("dtype", values.dtype))
    marks = _numbers(packing, *_MARKS)
    if dtype.kind in "iu" and "_Unsigned" in packing:
        dtype = np.dtype(f"{'u' if packing['_Unsigned'] == 'true' else 'i'}{dtype.itemsize}")
        marks = [np.array(int(x)).astype(dtype) for x in marks if np.isfinite(x)]
    factors = _numbers(packing, "scale_factor", "add_offset")
    if not factors and not marks and np.can_cast(values.dtype, dtype):
        return True
    scale = (*_numbers(packing, "scale_factor"), 1)[0]
    offset = (*_numbers(packing, "add_offset"), 0)[0]
    stored = (values.astype("float64") - offset) / scale if factors else values
    if dtype.kind == "f":
        stored = stored.astype(dtype)
    elif stored.dtype.kind == "f":
        stored = np.rint(stored.astype("float64"))
    fits = stored == values
    if factors:
        floats = [x.dtype for x in (values, *factors) if x.dtype.kind == "f"]
        slack = 2 * max(float(np.finfo(x).eps) for x in (np.float64, *floats))
        error = abs(stored.astype("float64") * scale + offset - values)
        fits = error <= slack * (abs(values) + abs(float(offset)))
    if dtype.kind != "f":
        fits = fits & (stored >= np.iinfo(dtype).min) & (stored < np.iinfo(dtype).max + 1)
    for mark in marks:
        fits = fits & (stored != mark)
    return bool((fits | (values != values) if marks or dtype.kind == "f" else fits).all())


def _is_stale(variable: xr.Variable, for_xarray: bool, check_dask: bool) -> bool:
    source, data = variable.encoding.get("source"), variable._data
    packing = _packing(variable.encoding)
    if not isinstance(source, Source) or repr(source.packing) != repr(packing):  # it may have NaN
        return False
    if for_xarray and "_Unsigned" in packing and not _numbers(packing, *_MARKS):
        return True  # its writers then leave the attribute out
    if (source.values and source.values() is data) or variable.dtype.kind == "b":
        return False
    if variable.dtype.kind not in "iuf":
        return variable.dtype.kind == "c" and packing != {"dtype": variable.dtype}
    if hasattr(data, "dask"):
        return check_dask and not _holds(packing, data)
    if not isinstance(data, Array):
        data = wrap(variable.values) if variable._in_memory else proxy(variable)
    return not _holds(packing, data)


def drop_stale_packing(
    variable: xr.Variable, *, for_xarray: bool = False, check_dask: bool = True
) -> None:
    """Reads the values, unless they are those that were opened."""
    if not _is_stale(variable, for_xarray, check_dask):
        return
    if variable.encoding.keys() & {"scale_factor", "add_offset", "_Unsigned"}:
        variable.attrs = {k: x for k, x in variable.attrs.items() if k not in _IN_STORED_UNITS}
    variable.encoding = {k: x for k, x in variable.encoding.items() if k not in _PACKING}


def _compressor(storage: dict[str, Any], version: int) -> dict[str, Any] | None:
    """As Zarr's metadata spells it."""
    codec, level, filters = storage["codec"], storage["level"], storage["filters"]
    shuffle = next((x for x in filters or () if x in ("shuffle", "bitshuffle")), "noshuffle")
    if codec == "none":
        return None
    name, settings = "gzip" if codec == "zlib" else codec, {"level": level or 0}
    if codec == "zlib":
        settings = {"level": level or 5}
    if shuffle != "noshuffle" or codec not in ("zlib", "zstd"):
        number = ("noshuffle", "shuffle", "bitshuffle").index(shuffle)
        name, settings = "blosc", {"cname": codec, "clevel": level or 5}
        settings["shuffle"] = shuffle if version == 3 else number
    return {"name": name, "configuration": settings} if version == 3 else {"id": name} | settings


def add_zarr_storage(variable: xr.Variable, version: int) -> None:
    """The compressor and the shards of a Zarr source. Their spelling depends on the target."""
    encoding, source = variable.encoding, variable.encoding.get("source")
    if not isinstance(source, Source) or source.storage["kind"] != "zarr":
        return
    storage, kept = source.storage, {}
    if storage["codec"] in ("none", "zlib", "zstd", "lz4", "lz4hc", "blosclz"):
        kept["compressors"] = _compressor(storage, version)
    shards = storage["shards"] if encoding.get("chunks") == storage["chunks"] else None
    fits = shards and len(shards) == variable.ndim and not hasattr(variable._data, "dask")
    if version == 3 and fits:
        kept["shards"] = shards
    variable.encoding = kept | encoding
