"""Arrays whose rows have different lengths.

>>> import bale
>>> r = bale.ragged.asarray([[1, 2, 3], [], [4]])
>>> r.lengths.tolist(), (r * 2).sum(axis=1).tolist()
([3, 0, 1], [12, 0, 8])
"""

from typing import Any, Unpack

from numpy.typing import DTypeLike

from . import _core, _creation
from ._array import Array, call
from ._operands import from_rows
from ._storage import StorageKeywords

__all__ = ["asarray", "from_parts"]


def asarray(rows: Any, dtype: DTypeLike | None = None, **storage: Unpack[StorageKeywords]) -> Array:
    """Compresses a sequence of rows, a 2-D array or an Arrow list array."""
    if isinstance(rows, Array):
        rows = call("ragged_array", rows)
    elif hasattr(rows, "__arrow_c_array__"):
        rows = Array(_core.from_arrow(*rows.__arrow_c_array__()))
    elif hasattr(rows, "combine_chunks"):
        return asarray(rows.combine_chunks(), dtype, **storage)
    else:
        rows = Array(from_rows(rows, dtype))
    return _creation.asarray(rows, dtype, copy=True, **storage)


def from_parts(
    values: Any, offsets: Any = None, *, lengths: Any = None, **storage: Unpack[StorageKeywords]
) -> Array:
    """Cuts 1-D values into rows: at `offsets`, from 0 to their number, or by `lengths`."""
    rows: Array = call("ragged_array", values, offsets, lengths=lengths)
    return rows.compute(**storage)
