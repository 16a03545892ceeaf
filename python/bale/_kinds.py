"""What ragged, sparse and quantized arrays have beyond dense ones."""

import importlib
from typing import Any, Self

import numpy as np

from . import _core
from ._methods import Methods
from ._transactions import pinned


class Kinds(Methods):
    __slots__ = ()

    def _composite(self, name: str, kind: str | None = None) -> Any:
        facts = self._handle.describe()
        if not facts["composite"] or kind not in (None, facts["kind"]):
            raise AttributeError(f"only a {kind or 'ragged, sparse or quantized'} array has that")
        return facts["composite"][name]

    @property
    def format(self) -> str:
        """How the array is laid out in parts: "list", "coo", "csr", "csc", "int8" and so on."""
        return str(self._composite("format"))

    @property
    def parts(self) -> dict[str, Self]:
        """The dense arrays that it is made of, by name."""
        (now,) = pinned(self)
        return {name: now.part(name) for name in now._composite("parts")}

    def part(self, name: str) -> Self:
        """One of its parts, as it is now."""
        part: Self = self._call("part", name)
        return part

    @property
    def lengths(self) -> Self:
        """The length of each row of a ragged array."""
        self._composite("format", "ragged")
        lengths: Self = self._call("row_lengths")
        return lengths

    @property
    def nnz(self) -> int:
        """How many values a sparse array stores. Some may be zeros."""
        return int(self._composite("entries", "sparse"))

    def asformat(self, format: str, **storage: Any) -> Self:
        """A sparse copy in "coo", "csr" or "csc"."""
        sparse: Self = self._call("sparse_array", format).copy(**storage)
        return sparse

    def to_scipy(self) -> Any:
        """A copy of a sparse array as SciPy's of the same format."""
        (now,) = pinned(self)
        name = now._composite("format", "sparse")
        make = getattr(importlib.import_module("scipy.sparse"), f"{name}_array")
        if name == "coo":
            coords = tuple(map(np.asarray, now._call("sparse_coords")))
            return make((np.asarray(now.part("data")), coords), shape=now._handle.shape)
        data, indices, indptr = map(np.asarray, now.parts.values())
        if data.size <= np.iinfo(np.int32).max:
            indptr = indptr.astype(np.int32)
        return make((data, indices, indptr), shape=now._handle.shape)

    def to_dense(self, fill: Any = None, width: int | None = None, **storage: Any) -> Self:
        """A lazy dense array. Ragged rows are padded with `fill`, or zeros, to `width`."""
        dense: Self = self._call("to_dense", fill, width, **storage)
        return dense

    def __arrow_c_array__(self, requested_schema: object = None) -> tuple[object, object]:
        """A ragged array as an Arrow large list array, for `pyarrow.array` and the like."""
        return _core.to_arrow(self._handle)
