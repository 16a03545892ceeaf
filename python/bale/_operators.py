"""Python's operators, each as the NumPy function that it stands for."""

from collections.abc import Callable
from typing import Any, Self, TypeVar

from . import _core
from ._methods import Methods
from ._operands import goes_with, to_operand
from ._spelling import from_dtype

T = TypeVar("T", bound="Operators")

_SEQUENCES = (list, tuple)


def _unary(name: str) -> Callable[[T], T]:
    return lambda self: type(self)(_core.apply(name, self._handle))


def _binary(name: str) -> Callable[[T, Any], T]:
    def operate(self: T, x: Any) -> Any:
        if type(x) is type(self):
            return type(self)(_core.apply(name, self._handle, x._handle))
        if type(x) is float or type(x) is int:
            return type(self)(_core.apply(name, self._handle, _core.scalar(x)))
        if not goes_with(self, x):
            return NotImplemented
        return type(self)(_core.apply(name, self._handle, to_operand(x)))

    return operate


def _reflected(name: str) -> Callable[[T, Any], T]:
    def operate(self: T, x: Any) -> Any:
        if type(x) is float or type(x) is int:
            return type(self)(_core.apply(name, _core.scalar(x), self._handle))
        if not goes_with(self, x):
            return NotImplemented
        return type(self)(_core.apply(name, to_operand(x), self._handle))

    return operate


def _unless_repeating(multiply: Callable[[T, Any], T]) -> Callable[[T, Any], T]:
    """`[0] * a.max()` is left to the list."""

    def operate(self: T, x: Any) -> Any:
        counts = isinstance(x, _SEQUENCES) and from_dtype(self._handle.dtype).kind in "iu"
        return NotImplemented if counts and self._is_scalar() else multiply(self, x)

    return operate


class Operators(Methods):
    __slots__ = ()

    def _is_scalar(self) -> bool:
        """Whether NumPy would have one of its scalars here, and not a 0-d array."""
        return not self._handle.shape and self._handle.describe()["kind"] == "lazy"

    __neg__ = _unary("negative")
    __pos__ = _unary("positive")
    __abs__ = _unary("absolute")
    __invert__ = _unary("invert")

    __add__, __radd__ = _binary("add"), _reflected("add")
    __sub__, __rsub__ = _binary("subtract"), _reflected("subtract")
    __mul__ = _unless_repeating(_binary("multiply"))
    __rmul__ = _unless_repeating(_reflected("multiply"))
    __truediv__, __rtruediv__ = _binary("divide"), _reflected("divide")
    __floordiv__, __rfloordiv__ = _binary("floor_divide"), _reflected("floor_divide")
    __mod__, __rmod__ = _binary("remainder"), _reflected("remainder")
    __pow__, __rpow__ = _binary("power"), _reflected("power")
    __and__, __rand__ = _binary("bitwise_and"), _reflected("bitwise_and")
    __or__, __ror__ = _binary("bitwise_or"), _reflected("bitwise_or")
    __xor__, __rxor__ = _binary("bitwise_xor"), _reflected("bitwise_xor")
    __lshift__, __rlshift__ = _binary("left_shift"), _reflected("left_shift")
    __rshift__, __rrshift__ = _binary("right_shift"), _reflected("right_shift")

    __lt__ = _binary("less")
    __le__ = _binary("less_equal")
    __gt__ = _binary("greater")
    __ge__ = _binary("greater_equal")
    __eq__ = _binary("equal")  # type: ignore[assignment]
    __ne__ = _binary("not_equal")  # type: ignore[assignment]
    __hash__ = None  # type: ignore[assignment]

    def __matmul__(self, x: Any) -> Self:
        product: Self = self._call("matmul", x) if goes_with(self, x) else NotImplemented
        return product

    def __rmatmul__(self, x: Any) -> Self:
        product: Self = (
            self._invoke("matmul", (x, self), {}) if goes_with(self, x) else NotImplemented
        )
        return product

    @staticmethod
    def _divmod(x1: Any, x2: Any) -> tuple[Any, Any]:
        raise NotImplementedError

    def __divmod__(self, x: Any) -> tuple[Self, Self]:
        return self._divmod(self, x) if goes_with(self, x) else NotImplemented

    def __rdivmod__(self, x: Any) -> tuple[Self, Self]:
        return self._divmod(x, self) if goes_with(self, x) else NotImplemented
