"""The reductions, as methods with NumPy's signatures."""

from typing import Self, SupportsIndex, TypeAlias

from numpy.typing import DTypeLike

from . import _core
from ._storage import to_dtype, to_shape

Axis: TypeAlias = SupportsIndex | tuple[SupportsIndex, ...] | None


class Reductions:
    """`out` is there so that NumPy's functions can call these methods. It must be None."""

    __slots__ = ("_handle",)

    def __init__(self, handle: _core.Handle) -> None:
        if not isinstance(handle, _core.Handle):
            raise TypeError("arrays are made by bale.asarray, bale.open and the like")
        self._handle = handle

    def _reduce(
        self,
        name: str,
        axis: Axis,
        dtype: DTypeLike | None,
        out: None,
        keepdims: bool,
        ddof: float = 0,
        correction: float | None = None,
    ) -> Self:
        refuse_out(out)
        if ddof and correction is not None:
            raise ValueError("give ddof or correction, not both")
        axes = None if axis is None else to_shape(axis)
        less = ddof if correction is None else correction
        return type(self)(_core.reduce(name, self._handle, axes, to_dtype(dtype), keepdims, less))

    def sum(
        self,
        axis: Axis = None,
        dtype: DTypeLike | None = None,
        out: None = None,
        keepdims: bool = False,
    ) -> Self:
        """The sum over the given axes. Floats are added in double precision."""
        return self._reduce("sum", axis, dtype, out, keepdims)

    def prod(
        self,
        axis: Axis = None,
        dtype: DTypeLike | None = None,
        out: None = None,
        keepdims: bool = False,
    ) -> Self:
        """The product over the given axes."""
        return self._reduce("prod", axis, dtype, out, keepdims)

    def mean(
        self,
        axis: Axis = None,
        dtype: DTypeLike | None = None,
        out: None = None,
        keepdims: bool = False,
    ) -> Self:
        """The mean over the given axes."""
        return self._reduce("mean", axis, dtype, out, keepdims)

    def var(
        self,
        axis: Axis = None,
        dtype: DTypeLike | None = None,
        out: None = None,
        ddof: float = 0,
        keepdims: bool = False,
        *,
        correction: float | None = None,
    ) -> Self:
        """The variance over the given axes. It divides by the count less `ddof`."""
        return self._reduce("var", axis, dtype, out, keepdims, ddof, correction)

    def std(
        self,
        axis: Axis = None,
        dtype: DTypeLike | None = None,
        out: None = None,
        ddof: float = 0,
        keepdims: bool = False,
        *,
        correction: float | None = None,
    ) -> Self:
        """The square root of `var`."""
        return self._reduce("std", axis, dtype, out, keepdims, ddof, correction)

    def min(self, axis: Axis = None, out: None = None, keepdims: bool = False) -> Self:
        """The smallest element over the given axes, or NaN if there is one."""
        return self._reduce("min", axis, None, out, keepdims)

    def max(self, axis: Axis = None, out: None = None, keepdims: bool = False) -> Self:
        """The largest element over the given axes, or NaN if there is one."""
        return self._reduce("max", axis, None, out, keepdims)

    def all(self, axis: Axis = None, out: None = None, keepdims: bool = False) -> Self:
        """Whether every element over the given axes is true."""
        return self._reduce("all", axis, None, out, keepdims)

    def any(self, axis: Axis = None, out: None = None, keepdims: bool = False) -> Self:
        """Whether some element over the given axes is true."""
        return self._reduce("any", axis, None, out, keepdims)


def refuse_out(out: object) -> None:
    if out is not None:
        raise TypeError("results are lazy, so there is no `out`; assign with target[...] = result")
