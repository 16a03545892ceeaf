"""The storage keywords, and the other arguments that many functions share."""

import math
import operator
import os
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, Protocol, SupportsIndex, TypeAlias, Unpack

import numpy as np

from . import _core
from ._mounts import is_store, url_of
from ._remote import Remote, RemoteKeywords, to_remote


class Store(Protocol):
    """A Store of zarr-python, or a StorePath."""

    @property
    def read_only(self) -> bool: ...


Path: TypeAlias = str | bytes | os.PathLike[str] | os.PathLike[bytes] | Store
ShapeLike: TypeAlias = SupportsIndex | Iterable[SupportsIndex]


class Encoding(RemoteKeywords, total=False):
    """How an array is stored. See docs/storage.md."""

    codec: str
    level: int | None
    chunks: ShapeLike | None
    blocks: ShapeLike | None
    overwrite: bool
    contiguous: bool
    sync: bool
    favor: str
    filters: str | Iterable[str] | None
    split: str
    dictionary: bool
    keep_bits: int | None
    tolerance: float | None
    precision: int | None
    rate: float | None
    zarr_format: int | None
    shards: ShapeLike | None
    levels: int | None


class StorageKeywords(Encoding, total=False):
    """How and where an array is stored."""

    path: Path | None


class Storage(NamedTuple):
    """The keywords as the extension module takes them."""

    codec: str = "auto"
    level: int = 0
    chunks: tuple[int, ...] = ()
    blocks: tuple[int, ...] = ()
    path: bytes = b""
    overwrite: bool = False
    contiguous: bool = True
    sync: bool = True
    favor: str = "balance"
    filters: str | None = None
    split: str = "auto"
    dictionary: bool = False
    keep_bits: int = 0
    tolerance: float = 0
    precision: int = 0
    rate: float = 0
    zarr_format: int = 0
    shards: tuple[int, ...] = ()
    levels: int = 0
    remote: object = None


KEYWORDS = (*Storage._fields[:-1], *Remote._fields)


def to_shape(shape: Any) -> tuple[int, ...]:
    if np.iterable(shape):
        return tuple(operator.index(length) for length in shape)
    return (operator.index(shape),)


def to_path(path: Path) -> bytes:
    encoded = url_of(path) if is_store(path) else os.fsencode(path)  # type: ignore[arg-type]
    if not encoded or b"\0" in encoded:
        raise ValueError("the path has a null byte" if encoded else "the path is empty")
    return encoded


def _positive(number: Any) -> Any:
    """The library takes 0 as not given, and refuses -1."""
    return number or -1


def _filters(names: str | Iterable[str]) -> str:
    return (names if isinstance(names, str) else ",".join(names)) or "none"


_CONVERTERS: dict[str, Callable[[Any], Any]] = {
    "chunks": to_shape,
    "blocks": to_shape,
    "shards": to_shape,
    "zarr_format": _positive,
    "levels": _positive,
    "path": to_path,
    "filters": _filters,
    **dict.fromkeys(("level", "keep_bits", "tolerance", "precision", "rate"), _positive),
}


def to_storage(**keywords: Unpack[StorageKeywords]) -> Storage:
    given: dict[str, Any] = {}
    for name, value in keywords.items():
        if name in Remote._fields:
            given["remote"] = given.get("remote") or _core.remote(to_remote(keywords))
            continue
        if name not in KEYWORDS:
            known = ", ".join(KEYWORDS)
            raise TypeError(
                f"unexpected keyword argument {name!r}; the storage keywords are {known}"
            )
        if name in ("codec", "favor", "split") and not isinstance(value, str | None):
            raise TypeError(f"the {name} must be a str, not {value!r}")
        if value is not None:
            given[name] = _CONVERTERS[name](value) if name in _CONVERTERS else value
    return Storage(**given)


def slab(shape: tuple[int, ...], unit: Iterable[int], items: int) -> list[int]:
    """A box of whole units, the last axes first, with at most `items` elements or one unit."""
    box = [max(1, min(x, length)) for x, length in zip(unit, shape, strict=True)]
    for axis in reversed(range(len(shape))):
        box[axis] = max(1, min(shape[axis], box[axis] * max(1, items // math.prod(box))))
    return box
