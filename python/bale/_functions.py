"""NumPy's functions. The elementwise ones are made from the library's table."""

from collections.abc import Callable
from typing import Any, Concatenate, ParamSpec, Unpack

from . import _core
from ._array import ARITY, Array, to_operand
from ._storage import StorageKeywords

P = ParamSpec("P")


def _elementwise(name: str, arity: int) -> Callable[..., Array]:
    def function(*operands: Any) -> Array:
        return Array(_core.apply(name, *map(to_operand, operands)))

    function.__name__ = function.__qualname__ = name
    function.__doc__ = f"NumPy's `{name}` of {arity} operand{'s' * (arity > 1)}, lazily."
    return function


def _from_method(
    method: Callable[Concatenate[Array, P], Array],
) -> Callable[Concatenate[Any, P], Array]:
    def function(a: Any, /, *arguments: P.args, **keywords: P.kwargs) -> Array:
        return method(Array(to_operand(a)), *arguments, **keywords)

    function.__name__ = function.__qualname__ = method.__name__
    function.__doc__ = method.__doc__
    return function


ELEMENTWISE = {name: _elementwise(name, arity) for name, arity in ARITY.items() if name != "clip"}

all = _from_method(Array.all)
any = _from_method(Array.any)
astype = _from_method(Array.astype)
clip = _from_method(Array.clip)
max = amax = _from_method(Array.max)
mean = _from_method(Array.mean)
min = amin = _from_method(Array.min)
prod = _from_method(Array.prod)
round = around = _from_method(Array.round)
std = _from_method(Array.std)
sum = _from_method(Array.sum)
var = _from_method(Array.var)


def compute(*arrays: Array, **storage: Unpack[StorageKeywords]) -> tuple[Array, ...]:
    """Evaluates each array into a compressed one."""
    if len(arrays) > 1 and storage.get("path") is not None:
        raise ValueError("a file holds one array, so `path` cannot go with several")
    return tuple(array.compute(**storage) for array in arrays)
