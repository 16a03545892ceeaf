"""The keywords that say how a file is opened."""

import sys
from collections.abc import Sequence
from typing import Literal, NamedTuple, Unpack

import numpy as np
from numpy.typing import DTypeLike

from ._remote import Remote, RemoteKeywords, to_remote
from ._spelling import to_dtype
from ._storage import ShapeLike, to_shape


class OpenKeywords(RemoteKeywords, total=False):
    """See docs/data.md."""

    tag: str | None
    sync: bool
    dtype: DTypeLike | None
    mask_and_scale: bool
    labels: bool
    shape: ShapeLike | None
    offset: int
    order: Literal["C", "F"]
    delimiter: str | None
    decimal: str | None
    header: bool | None
    index_col: str | int | Sequence[str | int] | None
    date_order: Literal["dmy", "mdy", "ymd"] | None


class Opening(NamedTuple):
    """The keywords as the extension module takes them."""

    writable: bool
    sync: bool
    dtype: str | None
    name: str | None
    mask_and_scale: bool
    raw: bool
    shape: tuple[int, ...]
    offset: int
    big_endian: bool
    fortran: bool
    delimiter: bytes
    decimal: bytes
    header: int
    index_col: str | None
    date_order: int
    remote: Remote
    tag: str | None
    labels: bool


_DATE_ORDERS = (None, "ymd", "dmy", "mdy")


def _columns(given: str | int | Sequence[str | int] | None) -> str | None:
    listed = [given] if isinstance(given, str | int) else given or ()
    return ",".join(map(str, listed)) or None


def _character(name: str, text: str | None) -> bytes:
    if text is not None and (len(text) != 1 or not text.isascii()):
        raise ValueError(f"the {name} must be one character of ASCII, not {text!r}")
    return (text or "\0").encode()


def to_opening(mode: str, name: str | None, **given: Unpack[OpenKeywords]) -> Opening:
    known = OpenKeywords.__annotations__
    for keyword in given.keys() - known.keys():
        raise TypeError(f"unexpected keyword argument {keyword!r}; open takes {', '.join(known)}")
    if mode not in ("r", "r+"):
        raise ValueError(
            f"the mode must be 'r' or 'r+', not {mode!r}; bale.save makes a file, and "
            "bale.save(path, {}) an empty group"
        )
    for keyword, text in ("name", name), ("tag", given.get("tag")):
        if not isinstance(text, str | None):
            raise TypeError(f"the {keyword} must be a str, not {text!r}")
    if given.get("order", "C") not in ("C", "F"):
        raise ValueError("the order must be 'C' or 'F'")
    if given.get("date_order") not in _DATE_ORDERS:
        raise ValueError("the date_order must be 'dmy', 'mdy' or 'ymd'")
    if "xarray" in sys.modules:  # what is opened may go into one of its variables
        from .xarray._overwriting import guard_writers

        guard_writers()
    dtype, shape, header = given.get("dtype"), given.get("shape"), given.get("header")
    return Opening(
        writable=mode == "r+",
        sync=given.get("sync", True),
        dtype=to_dtype(dtype),
        name=name,
        mask_and_scale=given.get("mask_and_scale", True),
        raw=shape is not None or "offset" in given or "order" in given,
        shape=() if shape is None else to_shape(shape),
        offset=given.get("offset", 0),
        big_endian=dtype is not None and not np.dtype(dtype).isnative,
        fortran=given.get("order") == "F",
        delimiter=_character("delimiter", given.get("delimiter")),
        decimal=_character("decimal mark", given.get("decimal")),
        header=0 if header is None else 1 if header else 2,
        index_col=_columns(given.get("index_col")),
        date_order=_DATE_ORDERS.index(given.get("date_order")),
        remote=to_remote(given),
        tag=given.get("tag"),
        labels=given.get("labels", True),
    )
