"""The methods that are functions of the library's table, with the array as first argument."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Self, TypeVar

from . import _core
from ._base import Base

if TYPE_CHECKING:
    from ._array import Array

F = TypeVar("F", bound=Callable[..., Any])

ROUTINES = {name: (signature, summary) for name, signature, summary in _core.routines()}


def described(function: F, name: str, signature: str, summary: str) -> F:
    function.__name__ = function.__qualname__ = name
    function.__doc__ = summary
    function.__text_signature__ = f"({signature})"  # type: ignore[attr-defined]
    return function


def _method(name: str) -> Callable[..., "Array"]:
    def method(self: "Methods", /, *arguments: Any, **keywords: Any) -> Any:
        return self._invoke(name, (self, *arguments), keywords)

    return described(method, name, *ROUTINES[name])


class Methods(Base):
    __slots__ = ()

    @staticmethod
    def _invoke(name: str, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        raise NotImplementedError

    def _call(self, name: str, /, *arguments: Any, **keywords: Any) -> Any:
        return self._invoke(name, (self, *arguments), keywords)

    sum, prod, mean = _method("sum"), _method("prod"), _method("mean")
    var, std = _method("var"), _method("std")
    min, max = _method("min"), _method("max")
    argmin, argmax = _method("argmin"), _method("argmax")
    all, any = _method("all"), _method("any")
    cumsum, cumprod = _method("cumsum"), _method("cumprod")
    clip, round = _method("clip"), _method("round")
    transpose, swapaxes, squeeze = _method("transpose"), _method("swapaxes"), _method("squeeze")
    reshape, ravel, flatten = _method("reshape"), _method("ravel"), _method("flatten")
    view, view_as = _method("view"), _method("view_as")
    take, repeat = _method("take"), _method("repeat")
    dot, diagonal, trace = _method("dot"), _method("diagonal"), _method("trace")
    argpartition, choose = _method("argpartition"), _method("choose")
    argsort, searchsorted = _method("argsort"), _method("searchsorted")

    @property
    def T(self) -> "Array":
        """A view with the axes reversed."""
        return self.transpose()

    @property
    def mT(self) -> Self:
        """A view with the last two axes swapped."""
        result: Self = self._call("matrix_transpose")
        return result

    @property
    def real(self) -> Self:
        """A view of the real parts."""
        result: Self = self._call("real")
        return result

    @real.setter
    def real(self, values: Any) -> None:
        self._set_part("real", values)

    @property
    def imag(self) -> Self:
        """A view of the imaginary parts; zeros for a real array."""
        result: Self = self._call("imag")
        return result

    @imag.setter
    def imag(self, values: Any) -> None:
        self._set_part("imag", values)

    def _set_part(self, name: str, values: Any) -> None:
        part = self._call(name)
        if not part.flags.view:
            raise TypeError(f"`{name}` of this array is no view of it, so it cannot be set")
        part[...] = values

    def conjugate(self) -> Self:
        """The complex conjugate of each element, lazily."""
        result: Self = self._call("conjugate")
        return result

    conj = conjugate

    def compress(self, condition: Any, *arguments: Any, **keywords: Any) -> Self:
        """The layers where the condition is true."""
        result: Self = self._invoke("compress", (condition, self, *arguments), keywords)
        return result

    def nonzero(self) -> tuple[Self, ...]:
        """For each axis, the indices of the elements that are not zero."""
        return tuple(self._call("nonzero"))

    def reshape_copies(self, *shape: Any, order: str = "C") -> bool:
        """Whether `reshape` would give a copy, and not a view."""
        return bool(self._call("reshape_copies", *shape, order=order))
