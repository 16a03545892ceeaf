"""What the Array API asks about dtypes, shapes and the library itself."""

import sys
from typing import Any, NamedTuple

import numpy as np

from ._array import Array
from ._protocols import check_device
from ._spelling import known

_NAMES = (
    "bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float32 float64 complex64 complex128"
)


class FloatLimits(NamedTuple):
    bits: int
    eps: float
    max: float
    min: float
    smallest_normal: float
    dtype: np.dtype[Any]


def _dtype_of(x: Any) -> Any:
    return x.dtype if isinstance(x, Array) else known(x)


def finfo(type: Any, /) -> FloatLimits:
    """The limits of a float dtype, or of an array's."""
    dtype = _dtype_of(type)
    limits = sys.modules.get("ml_dtypes", np).finfo(dtype)
    numbers = (limits.eps, limits.max, limits.min, limits.smallest_normal)
    return FloatLimits._make((limits.bits, *map(float, numbers), limits.dtype))


def iinfo(type: Any, /) -> np.iinfo[Any]:
    """The limits of an integer dtype, or of an array's."""
    return np.iinfo(_dtype_of(type))


def can_cast(from_: Any, to: Any, /, casting: Any = "safe") -> bool:
    """Whether a dtype, or an array's, can be converted to another by NumPy's rule `casting`."""
    return np.can_cast(_dtype_of(from_), known(to), casting)


def result_type(*arrays_and_dtypes: Any) -> np.dtype[Any]:
    """The dtype that these operands are promoted to."""
    return np.result_type(*map(_dtype_of, arrays_and_dtypes))


class NamespaceInfo:
    """The Array API's facts about the library."""

    def capabilities(self) -> dict[str, bool | int]:
        return {"boolean indexing": True, "data-dependent shapes": True, "max dimensions": 16}

    def default_device(self) -> str:
        return "cpu"

    def devices(self) -> tuple[str, ...]:
        return ("cpu",)

    def default_dtypes(self, *, device: str | None = None) -> dict[str, np.dtype[Any]]:
        check_device(device)
        integer = np.dtype("int64")
        return {
            "real floating": np.dtype("float64"),
            "complex floating": np.dtype("complex128"),
            "integral": integer,
            "indexing": integer,
        }

    def dtypes(
        self, *, device: str | None = None, kind: str | tuple[str, ...] | None = None
    ) -> dict[str, np.dtype[Any]]:
        check_device(device)
        dtypes = {name: np.dtype(name) for name in _NAMES.split()}
        return {name: x for name, x in dtypes.items() if kind is None or np.isdtype(x, kind)}


def __array_namespace_info__() -> NamespaceInfo:
    """The Array API's facts about the library."""
    return NamespaceInfo()
