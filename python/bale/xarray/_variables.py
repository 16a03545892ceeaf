"""Variables whose values are in a bale array."""

from typing import Any

import numpy as np
import xarray as xr
from xarray.backends import BackendArray
from xarray.core import indexing

from .. import _core
from .._array import Array, _unpickle
from .._mounts import with_stores


class _Formula:
    """Pickles an array with the commits of its files, which the dataset's labels belong to."""

    def __init__(self, array: Array) -> None:
        self._array = array

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle, (with_stores(_core.serialize(self._array._handle, False, False)),)


class Values(BackendArray):
    """Gives xarray the parts that it asks for as NumPy arrays."""

    def __init__(self, array: Array) -> None:
        self.array, self.shape, self.dtype = array, array.shape, array.dtype

    def __getitem__(self, key: indexing.ExplicitIndexer) -> Any:
        support = indexing.IndexingSupport.OUTER
        return indexing.explicit_indexing_adapter(key, self.shape, support, self._read)

    def _read(self, key: tuple[Any, ...]) -> np.ndarray:
        return np.asarray(self.array.oindex[key])

    def __deepcopy__(self, memo: object) -> "Values":
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return Values, (_Formula(self.array),)


def through_numpy(array: Array) -> Any:
    return indexing.LazilyIndexedArray(Values(array))


class Variable(xr.Variable):
    """It holds its bale array bare.

    xarray wraps the data of a backend in a cache, which turns it into NumPy's to be joined or
    changed, and which `load` would take for loaded.
    """

    __slots__ = ()

    @property
    def data(self) -> Any:
        return super().data

    @data.setter
    def data(self, data: Any) -> None:
        wrapped = isinstance(data, indexing.MemoryCachedArray | indexing.CopyOnWriteArray)
        if not (wrapped and isinstance(self._data, Array)):
            xr.Variable.data.fset(self, data)  # type: ignore[attr-defined]

    def _detach(self) -> None:
        """As with xarray's own engines, a change is to the variable and not to its file."""
        if isinstance(self._data, Array) and not self._data.flags.writeable:
            self._data = self._data.astype(self._data.dtype)

    def __setitem__(self, key: Any, value: Any) -> None:
        self._detach()
        super().__setitem__(key, value)  # type: ignore[no-untyped-call]

    def _inplace_binary_op(self, other: Any, f: Any) -> Any:
        self._detach()
        return super()._inplace_binary_op(other, f)  # type: ignore[no-untyped-call]

    def __reduce__(self) -> tuple[Any, ...]:
        data = _Formula(self._data) if isinstance(self._data, Array) else self._data
        return _remake_variable, (self.dims, data, self._attrs, self._encoding)

    def chunk(self, *arguments: Any, **keywords: Any) -> Any:
        """Dask would begin with a copy of a bare array."""
        data = through_numpy(self._data) if isinstance(self._data, Array) else self._data
        plain = xr.Variable(self.dims, data, self._attrs, self._encoding, fastpath=True)
        return plain.chunk(*arguments, **keywords)


def _remake_variable(dims: Any, data: Any, attrs: Any, encoding: Any) -> Variable:
    return Variable(dims, data, attrs, encoding, fastpath=True)
