"""The stored numbers beneath physical values."""

from typing import Any

import numpy as np

from . import _core
from ._array import Array
from ._spelling import to_dtype
from ._storage import Path, to_storage

PACKING_ATTRIBUTES = _core.packing_attributes()


def keeps_stored_values(path: Path, dtype: Any = None, **storage: Any) -> bool:
    """Whether a copy that is saved with these keywords stays packed."""
    return _core.keeps_stored_values(to_storage(path=path, **storage), to_dtype(dtype))


def stored_values(array: Array) -> Array:
    """What a copy in a file would hold, with the attributes that explain it."""
    return Array(_core.stored_values(array._handle))


def encode_values(values: Array, dtype: np.dtype[Any]) -> Array:
    """Physical values as `dtype` stores them, by their attributes such as `scale_factor`."""
    return Array(_core.encode_values(values._handle, to_dtype(dtype)))
