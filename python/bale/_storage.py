"""The storage keywords, and the other arguments that many functions share."""

import operator
import os
from collections.abc import Iterable
from typing import Any, NamedTuple, SupportsIndex, TypeAlias, TypedDict, Unpack

import numpy as np
from numpy.typing import DTypeLike

Path: TypeAlias = str | bytes | os.PathLike[str] | os.PathLike[bytes]
ShapeLike: TypeAlias = SupportsIndex | Iterable[SupportsIndex]


class Encoding(TypedDict, total=False):
    """How an array is stored. See docs/storage.md."""

    codec: str
    level: int | None
    chunks: ShapeLike | None
    blocks: ShapeLike | None
    overwrite: bool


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


def to_shape(shape: Any) -> tuple[int, ...]:
    if np.iterable(shape):
        return tuple(operator.index(length) for length in shape)
    return (operator.index(shape),)


def to_path(path: Path) -> bytes:
    encoded = os.fsencode(path)
    if not encoded:
        raise ValueError("the path is empty")
    return encoded


def to_dtype(dtype: DTypeLike | None) -> str | None:
    return None if dtype is None else np.dtype(dtype).name


def to_storage(**keywords: Unpack[StorageKeywords]) -> Storage:
    for name in keywords.keys() - Storage._fields:
        known = ", ".join(Storage._fields)
        raise TypeError(f"unexpected keyword argument {name!r}; the storage keywords are {known}")
    level, path = keywords.get("level"), keywords.get("path")
    chunks, blocks = keywords.get("chunks"), keywords.get("blocks")
    return Storage(
        keywords.get("codec", "auto"),
        0 if level is None else level or -1,  # the library takes 0 as not given, and refuses -1
        () if chunks is None else to_shape(chunks),
        () if blocks is None else to_shape(blocks),
        b"" if path is None else to_path(path),
        keywords.get("overwrite", False),
    )
