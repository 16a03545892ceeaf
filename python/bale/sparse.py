"""Arrays that store only their non-zeros: COO in any number of dimensions, CSR and CSC.

>>> import bale
>>> s = bale.sparse.asarray([[0, 2], [3, 0]])
>>> s.format, (s * 10).nnz, (s @ [1, 1]).tolist()
('csr', 2, [2, 3])
"""

from typing import Any, Unpack

from numpy.typing import DTypeLike

from . import _creation
from ._array import Array, call
from ._operands import to_handle
from ._storage import ShapeLike, StorageKeywords

__all__ = ["asarray", "from_coords", "from_parts"]


def asarray(
    x: Any,
    format: str | None = None,
    dtype: DTypeLike | None = None,
    **storage: Unpack[StorageKeywords],
) -> Array:
    """Compresses the non-zeros of any array, SciPy's too.

    A sparse array keeps its format by default. Any other becomes "csr" if it is a matrix, and
    otherwise "coo".
    """
    sparse = call("sparse_array", Array(to_handle(x)), format)
    return _creation.asarray(sparse, dtype, copy=True, **storage)


def from_coords(
    data: Any,
    coords: Any,
    shape: ShapeLike | None = None,
    format: str = "coo",
    **storage: Unpack[StorageKeywords],
) -> Array:
    """From values and an array of indices for each axis, in any order. Repeats are added."""
    sparse: Array = call("sparse_from_coords", data, coords, shape, format)
    return sparse.compute(**storage)


def from_parts(
    data: Any,
    indices: Any,
    indptr: Any,
    shape: ShapeLike | None = None,
    format: str = "csr",
    **storage: Unpack[StorageKeywords],
) -> Array:
    """From the three arrays of CSR or CSC. Indices are sorted, and repeats are added."""
    sparse: Array = call("sparse_from_parts", data, indices, indptr, shape, format)
    return sparse.compute(**storage)
