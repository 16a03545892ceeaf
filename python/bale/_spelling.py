"""Between NumPy's dtypes and the library's names for them."""

import ast
import functools
from typing import Any

import ml_dtypes
import numpy as np
from numpy.typing import DTypeLike


def _is_bfloat16(dtype: np.dtype[Any]) -> bool:
    return dtype.kind == "V" and dtype.name == "bfloat16"


def _spell_record(dtype: np.dtype[Any]) -> str:
    fields, end = [], 0
    for name in dtype.names or ():
        part, offset = (dtype.fields or {})[name][:2]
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


def _spell(dtype: np.dtype[Any]) -> str:
    if dtype.names is not None:
        return _spell_record(dtype)
    if dtype.subdtype:
        raise TypeError(f"{dtype} is a dtype of arrays; make its shape a part of the array's")
    return dtype.str[1:] if dtype.kind in "SU" or dtype.type is np.void else dtype.name


def to_dtype(dtype: DTypeLike | None) -> str | None:
    """Beside all that NumPy takes, there are "bfloat16", "utf16" and "utf16[20]"."""
    if dtype is None or (isinstance(dtype, str) and dtype.startswith(("bfloat16", "utf16"))):
        return dtype
    return _spell(np.dtype(dtype))


def _evaluate(fields: Any) -> np.dtype[Any]:
    if fields == "bfloat16":
        return np.dtype(ml_dtypes.bfloat16)
    if isinstance(fields, str):
        return np.dtype(fields)
    layout: dict[str, Any] = {"names": [], "formats": [], "offsets": [], "itemsize": 0}
    for name, inner, *shape in fields:
        part = np.dtype((_evaluate(inner), *shape)) if shape else _evaluate(inner)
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


def is_utf16(dtype: np.dtype[Any]) -> bool:
    return dtype.names == ("utf16",) and dtype[0].base == np.uint16 and dtype[0].ndim == 1


def to_numpy(values: Any, dtype: DTypeLike | None) -> np.ndarray:
    """Python's objects as an array on their way to `dtype`. NumPy would cut strings short."""
    name = to_dtype(dtype)
    if name is None or name.startswith("utf16"):
        return np.asanyarray(values)
    target = from_dtype(name) if name == "bfloat16" else np.dtype(dtype)
    if target.kind in "SU" or is_utf16(target) or _is_bfloat16(target):
        return np.asanyarray(values, target.kind if target.kind in "SU" else None)
    if target.names:
        return np.asanyarray(values, _widened(target))
    return np.asanyarray(values, target)


def _widened(dtype: np.dtype[Any]) -> np.dtype[Any]:
    """The record with one more character in each text, so that what is too long shows."""
    base = dtype.base
    if base.kind in "SU":
        return np.dtype((f"{base.kind}{base.itemsize // base.alignment + 1}", dtype.shape))
    if base.names and not is_utf16(base):
        return np.dtype(([(name, _widened(base[name])) for name in base.names], dtype.shape))
    return dtype
