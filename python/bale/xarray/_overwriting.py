"""Keeps xarray's writers from destroying a file that the data they write still comes from.

They empty their target first, and read the values afterwards. xarray's own engine is saved, for
HDF5 alone, since one library knows of both uses. No hook runs before the target is opened, so the
writers are wrapped. They act as ever unless the engine has opened that very path, or one of
the arrays to write reads it. The wrappers also bring the encodings that the engine gave up to date.
"""

import contextlib
import functools
import inspect
import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from typing import Any

import xarray as xr

from .._base import Base, sources
from .._mounts import identity_of, is_store, store_at, whole_store
from ._source import Source, add_zarr_storage, drop_stale_packing

_STORE = "store:"
_sources: set[str] = set()


def _real(path: Any) -> str | None:
    """Also of a file URL, and of zarr-python's store of a folder. Any other Store gets a name."""
    if isinstance(path, str) and (store := store_at(path)) is not None:
        path = store
    if is_store(path) and not hasattr(path := whole_store(path), "root"):
        return f"{_STORE}{identity_of(path)}"
    path = path if isinstance(path, str | os.PathLike) else getattr(path, "root", None)
    if not isinstance(path, str | os.PathLike):
        return None
    return os.path.realpath(os.path.expanduser(os.fsdecode(path).removeprefix("file://")))


def _variables(data: Any) -> list[Any]:
    nodes = data.subtree if isinstance(data, xr.DataTree) else [data]
    return [variable for node in nodes for variable in node.variables.values()]


@contextlib.contextmanager
def _replacing(path: str, keep: bool) -> Iterator[str]:
    """Gives a path to write, which takes the place of `path` only if all goes well."""
    with tempfile.TemporaryDirectory(".tmp", ".bale-", os.path.dirname(path)) as folder:
        staged = os.path.join(folder, os.path.basename(path))
        if keep:
            shutil.copyfile(path, staged)
        yield staged
        with open(staged, "rb") as file:
            os.fsync(file.fileno())
        former = os.stat(path)
        for owner in (-1, former.st_gid), (former.st_uid, -1):
            with contextlib.suppress(PermissionError):
                os.chown(staged, *owner)
        shutil.copystat(path, staged)
        os.utime(staged)
        os.replace(staged, path)


def _reads(value: Any, path: str, seen: set[int]) -> bool:
    """Follows a node of Dask's graph through xarray's wrappers to the files of bale's arrays."""
    if id(value) in seen:
        return False
    seen.add(id(value))
    if isinstance(value, Base):
        files = (_real(source.partition("::")[0]) for source in sources(value))
        return any(f"{file}/".startswith(f"{path}/") for file in files)
    below = value if isinstance(value, tuple | list) else (getattr(value, "array", None),)
    return any(_reads(item, path, seen) for item in below)


def _in_memory(data: Any, path: str) -> Any:
    """bale's arrays stay compressed. Dask's may be huge, so they must be known to need it."""
    graphs = [x._data.dask for x in _variables(data) if hasattr(x._data, "dask")]
    layers = (layer for graph in graphs for layer in graph.layers.values())
    nodes = [node for layer in layers if layer.is_materialized() for node in layer.values()]
    if graphs and not _reads(nodes, path, set()):
        return data
    data = data.copy(deep=False).persist()
    for variable in _variables(data):
        if variable.chunks is None:
            variable.load()
    return data


def _with_true_encodings(data: Any, given: dict[str, Any], is_netcdf: bool) -> Any:
    if not any(isinstance(x.encoding.get("source"), Source) for x in _variables(data)):
        return data
    data = data.copy(deep=False)
    version = None if is_netcdf else _zarr_version(given)
    for variable in _variables(data):
        drop_stale_packing(variable, for_xarray=True, check_dask=given["compute"])
        if version:
            add_zarr_storage(variable, version)
    return data


def _zarr_version(given: dict[str, Any]) -> int | None:
    """None if it is that of a store which exists."""
    import zarr

    is_new = given["mode"] in (None, "w", "w-") and not (given["append_dim"] or given["region"])
    version: int | None = given["zarr_format"]
    return version or (zarr.config.get("default_zarr_format") if is_new else None)


def _guarded(write: Callable[..., Any], is_netcdf: bool) -> Callable[..., Any]:
    signature = inspect.signature(write)
    data, target = list(signature.parameters)[:2]

    @functools.wraps(write)
    def guarded(*arguments: Any, **keywords: Any) -> Any:
        call = signature.bind(*arguments, **keywords)
        call.apply_defaults()
        given = call.arguments
        given[data] = _with_true_encodings(given[data], given, is_netcdf)
        path = _real(given[target])
        arrays = [x._data for x in _variables(given[data]) if not x._in_memory]
        if not (path and arrays and (path.startswith(_STORE) or os.access(path, os.W_OK))) or not (
            path in _sources or _reads(arrays, path, set())
        ):
            return write(*call.args, **call.kwargs)
        if isinstance(given[target], str):  # by its URL, Zarr removes a folder and cannot make it
            given[target] = path
        if is_netcdf and given["compute"] and not given.get("multifile"):
            with _replacing(path, keep=given["mode"] != "w") as given[target]:
                return write(*call.args, **call.kwargs)
        if is_netcdf or given["mode"] == "w":
            kept = _in_memory(given[data], path)
            given[data] = kept if given["compute"] or kept is given[data] else kept.chunk()
        return write(*call.args, **call.kwargs)

    return guarded


@functools.cache
def guard_writers() -> None:
    writers = getattr(xr.backends, "writers", xr.backends.api)
    for name in "to_netcdf", "to_zarr", "_datatree_to_netcdf", "_datatree_to_zarr":
        if write := getattr(writers, name, None):
            setattr(writers, name, _guarded(write, name.endswith("netcdf")))


def protect(path: Any) -> None:
    """For each path that the engine opens, which may end in "::name"."""
    if real := _real(path):
        guard_writers()
        _sources.update({real, os.path.realpath(real.partition("::")[0])})
