"""Arrays in files, on servers, and in frames of bytes."""

from collections.abc import Iterable, Mapping
from typing import Any, Unpack

from . import _core
from ._array import Array
from ._creation import asarray
from ._groups import as_group, is_labelled
from ._opening import OpenKeywords, to_opening
from ._operands import to_handle
from ._storage import Encoding, Path, to_path, to_storage


def open(
    path: Path, mode: str = "r", name: str | None = None, **keywords: Unpack[OpenKeywords]
) -> Array:
    """Opens a path or a URL to read ("r") or also to change ("r+"). Data is read when it is needed.

    Its format is known by its content. `name` picks an array in a group, and `tag` an earlier
    commit of a .bale file. A file of bare elements needs `dtype` and `shape`. A pattern is opened
    as by `open_many`.

    >>> np.save("plain.npy", np.arange(6))
    >>> bale.open("plain.npy")[-2:].tolist()
    [4, 5]
    """
    return Array(_core.open(to_path(path), to_opening(mode, name, **keywords)))


def open_many(
    paths: Path | Iterable[Path],
    axis: int = 0,
    *,
    stack: bool = False,
    name: str | None = None,
    **keywords: Unpack[OpenKeywords],
) -> Array:
    """Joins files along `axis` into one lazy array; with `stack`, along a new axis there.

    A list keeps its order. The matches of a pattern such as "day*.nc" come in the order of their
    times, or else in natural order. Axis 0 gives way to the time if the files differ in that alone.

    >>> for day in (10, 2):
    ...     bale.save(f"day{day}.bale", [day, day])
    >>> bale.open_many("day*.bale", stack=True).tolist()
    [[2, 2], [10, 10]]
    """
    listed = (
        paths if isinstance(paths, Iterable) and not isinstance(paths, str | bytes) else [paths]
    )
    encoded = [to_path(path) for path in listed]  # which keeps stores mounted
    text = b"".join(path + b"\0" for path in encoded)
    return Array(_core.open_many(text, axis, stack, to_opening("r", name, **keywords)))


def load(
    path: Path,
    name: str | None = None,
    *,
    tag: str | None = None,
    mask_and_scale: bool = True,
    **storage: Unpack[Encoding],
) -> Array:
    """Reads a whole array into memory, compressed."""
    return open(path, name=name, tag=tag, mask_and_scale=mask_and_scale).compute(**storage)


def save(path: Path, x: Any, *, append_dim: str | None = None, **storage: Unpack[Encoding]) -> None:
    """Streams `x` into a new file, in the format that the extension names.

    `path` may be an s3:// URL. The file appears whole or not at all.
    An existing one is replaced only with `overwrite=True`.
    A group, an xarray Dataset, or a mapping of names to arrays, makes a .bale file or a Zarr group;
    the first and the last also a .npz or a .safetensors file. "era.bale::t" adds a member.
    A .tif is a cloud-optimized GeoTIFF if the array is a map, and otherwise a stack for ImageJ.
    A .ome.zarr is an image with `levels` resolutions, and a .ome.tif one with a single one.
    An array's coordinates go with it. With `append_dim`, `x` is appended along that dimension to
    what the path has, if anything.

    >>> bale.save("squares.bale", bale.arange(4) ** 2)
    >>> bale.load("squares.bale").tolist()
    [0, 1, 4, 9]
    """
    if is_labelled(x):
        from .xarray._saving import to_save

        x = to_save(path, x, storage, append_dim is not None)
    if append_dim is not None:
        source = as_group(x)._handle if isinstance(x, Mapping) else to_handle(x)
        _core.save_appending(source, to_storage(path=path, **storage), append_dim)
    elif isinstance(x, Mapping):
        as_group(x).save(path, **storage)
    elif b"://" in (location := to_path(path)) and "dtype" not in storage:
        _core.save(to_handle(x), to_storage(path=location, **storage))  # spares opening it
    else:
        asarray(x, path=location, **storage)


def remove(path: Path) -> None:
    """Removes an array's file or folder, a Zarr group, or the member "file::name".

    It refuses anything else.
    """
    _core.remove(to_path(path))


def to_bytes(x: Any, **storage: Unpack[Encoding]) -> bytes:
    """What a .b2nd file of `x` would hold.

    >>> bale.from_bytes(bale.to_bytes([1, 2], codec="zstd")).tolist()
    [1, 2]
    """
    return _core.to_bytes(to_handle(x), to_storage(**storage))


def from_bytes(data: Any, *, copy: bool = True, mask_and_scale: bool = True) -> Array:
    """The array in a frame. Without `copy` it reads `data`, which must then stay as it is."""
    return Array(_core.from_bytes(data, copy, mask_and_scale))
