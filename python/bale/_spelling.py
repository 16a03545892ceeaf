"""Between NumPy's dtypes and the library's names for them."""

import ast
import functools
import importlib
from typing import Any, TypeVar

import numpy as np
from numpy.typing import DTypeLike

from ._base import Base
from ._transactions import pinned

T = TypeVar("T")

ML_DTYPES: tuple[str, ...] = ("bfloat16", "float8_e4m3fn", "float8_e5m2")
ML_DTYPES += ("float8_e4m3fnuz", "float8_e5m2fnuz", "float8_e8m0fnu")
_DESCRIPTIONS = (str, list, tuple, dict)
_SCALARS = frozenset({bool, int, float, complex, str, bytes})


def known(dtype: T) -> T:
    """NumPy knows some names from ml_dtypes, which is slow to import, so that waits."""
    if isinstance(dtype, _DESCRIPTIONS) and (
        "bfloat16" in (text := str(dtype)) or "float8_" in text
    ):
        importlib.import_module("ml_dtypes")
    return dtype


def _spell_record(dtype: np.dtype[Any]) -> str:
    fields, end = [], 0
    described: Any = dtype.fields
    for name in dtype.names or ():
        part, offset = described[name][:2]
        if offset < end:
            raise TypeError(f"the fields of {dtype} overlap or are out of order")
        if offset > end:
            fields.append(f"('', 'V{offset - end}')")
        inner = _spell(part.base)
        quoted = name.replace("\\", "\\\\").replace("'", "\\'")
        fields.append(f"('{quoted}', {inner if part.base.names else repr(inner)}, {part.shape})")
        end = offset + part.itemsize
    if end < dtype.itemsize:
        fields.append(f"('', 'V{dtype.itemsize - end}')")
    return f"[{', '.join(fields)}]"


@functools.cache
def _number_name(dtype: np.dtype[Any]) -> str:
    """NumPy works out `name` in Python each time."""
    return dtype.name


def _spell(dtype: np.dtype[Any]) -> str:
    if dtype.kind in "biufc" and dtype.names is None:
        return _number_name(dtype)
    if dtype.names is not None:
        return _spell_record(dtype)
    if dtype.kind == "T":
        return "string"
    if dtype.subdtype:
        raise TypeError(f"{dtype} is a dtype of arrays; make its shape a part of the array's")
    return dtype.str[1:] if dtype.kind in "SU" or dtype.type is np.void else dtype.name


def to_dtype(dtype: DTypeLike | None) -> str | None:
    """Beside all that NumPy takes, there are "string", "utf16", "utf16[20]" and `ML_DTYPES`."""
    if dtype is None or (isinstance(dtype, str) and dtype.startswith(("utf16", "string"))):
        return dtype
    described = np.dtype(known(dtype))
    return f"utf16[{described.itemsize // 2}]" if is_utf16(described) else _spell(described)


def _evaluate(fields: Any) -> np.dtype[Any]:
    if isinstance(fields, str):
        plain: np.dtype[Any] = np.dtype("T" if fields.startswith("utf8") else known(fields))
        return plain
    layout: dict[str, Any] = {"names": [], "formats": [], "offsets": [], "itemsize": 0}
    for name, inner, *shape in fields:
        part = np.dtype((_evaluate(inner), shape[0])) if shape else _evaluate(inner)
        if name:
            layout["names"].append(name)
            layout["formats"].append(part)
            layout["offsets"].append(layout["itemsize"])
        layout["itemsize"] += part.itemsize
    return np.dtype(layout)  # type: ignore[call-overload,no-any-return]


@functools.cache
def from_dtype(spelling: str) -> np.dtype[Any]:
    """The library spells a record as a list in Python's syntax."""
    return _evaluate(ast.literal_eval(spelling) if spelling[0] == "[" else spelling)


def in_place(dtype: np.dtype[Any]) -> np.dtype[Any]:
    """For memory that NumPy and the library share."""
    if dtype.hasobject:
        raise TypeError(f"the elements of {dtype} have no fixed size; convert with astype('U')")
    return dtype


def is_utf16(dtype: np.dtype[Any]) -> bool:
    return dtype.names == ("utf16",) and dtype[0].base == np.uint16 and dtype[0].ndim == 1


def _inspect(x: Any) -> int:
    """Refuses a mask, and counts the bale arrays."""
    if isinstance(x, np.ma.MaskedArray):
        if np.ascontiguousarray(np.ma.getmask(x)).view(bool).any():  # a record has one per field
            raise TypeError("bale has no masks, and will not drop this one; use x.filled(np.nan)")
    elif isinstance(x, list | tuple) and not _SCALARS.issuperset(map(type, x)):
        return sum(map(_inspect, x))
    return isinstance(x, Base)


def unmasked(x: Any, dtype: DTypeLike | None = None) -> np.ndarray:
    """`np.asarray`, but that would give the numbers beneath a mask as if they were values.

    The bale arrays in a list are read from one commit.
    """
    if type(x) is not np.ndarray:
        if isinstance(getattr(x, "_meta", None), np.ma.MaskedArray):  # Dask drops its own
            x = x.compute()
        x = np.asanyarray(pinned(*x) if _inspect(x) > 1 else x, dtype)
        _inspect(x)
    return np.asarray(x, dtype)


def to_numpy(values: Any, dtype: DTypeLike | None) -> np.ndarray:
    """Python's objects as an array on their way to `dtype`. NumPy would cut strings short."""
    name = to_dtype(dtype)
    described: DTypeLike | None = None  # for what the library converts itself
    if name and not name.startswith(("utf16", *ML_DTYPES)):
        target = np.dtype("T" if name == "string" else dtype)
        described = target.kind if target.kind in "SU" else _widened(target)
    return unmasked(values, described)


def _widened(dtype: np.dtype[Any]) -> np.dtype[Any]:
    """The record with one more character in each text, so that what is too long shows."""
    base = dtype.base
    if base.kind in "SU":
        return np.dtype((f"{base.kind}{base.itemsize // base.alignment + 1}", dtype.shape))
    if base.names and not is_utf16(base):
        return np.dtype(([(name, _widened(base[name])) for name in base.names], dtype.shape))
    return dtype
