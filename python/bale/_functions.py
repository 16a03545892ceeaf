"""NumPy's functions, made from the library's tables."""

from collections import namedtuple
from collections.abc import Callable
from typing import Any, Unpack

import numpy as np
from numpy.typing import DTypeLike

from . import _core
from ._array import Array, call, deliver
from ._methods import ROUTINES, described
from ._operands import to_handle, to_operand
from ._plan import Plan, with_storage
from ._storage import ShapeLike, StorageKeywords
from ._transactions import pinned
from ._ufuncs import add_methods
from ._xarray_answers import plain_if_asked


def _named(name: str, fields: str) -> Callable[[Any], Any]:
    return namedtuple(name, fields)._make  # type: ignore[attr-defined, no-any-return]


# Where NumPy gives something other than an array or a tuple of them.
_RESULTS: dict[str, Callable[[Any], Any]] = {
    "split": list,
    "array_split": list,
    "hsplit": list,
    "vsplit": list,
    "dsplit": list,
    "histogramdd": lambda results: (results[0], list(results[1:])),
    "allclose": bool,
    "array_equal": bool,
    "reshape_copies": bool,
    "unique_counts": _named("UniqueCountsResult", "values counts"),
    "unique_inverse": _named("UniqueInverseResult", "values inverse_indices"),
    "unique_all": _named("UniqueAllResult", "values indices inverse_indices counts"),
    **dict.fromkeys(("argmin", "argmax", "nanargmin", "nanargmax"), plain_if_asked),
}


def _apply_where(name: str, dtype: DTypeLike | None, *given: Any) -> Array:
    """`given` has the condition, the values where that is false, and the operands."""
    where, others, *operands = pinned(*given)
    if dtype is not None:
        operands = [call("astype", x, dtype) for x in operands]
    result = Array(_core.apply(name, *map(to_operand, operands)))
    return result if where is True else call("where", where, result, others)


def _elementwise(name: str, arity: int) -> Callable[..., Any]:
    def function(
        *operands: Any, out: Any = None, dtype: DTypeLike | None = None, where: Any = True
    ) -> Any:
        if out is not None:
            return deliver(lambda: _apply_where(name, dtype, where, out, *operands), out)
        if dtype is not None or where is not True:
            return _apply_where(name, dtype, where, False, *operands)
        return Array(_core.apply(name, *map(to_operand, operands)))

    signature = f"{'x' if arity == 1 else 'x1, x2'}, /, *, out=None, dtype=None, where=True"
    return described(function, name, signature, f"NumPy's `{name}` of each element, lazily.")


def routine(name: str) -> Callable[..., Any]:
    def function(*arguments: Any, **keywords: Any) -> Any:
        result = call(name, *arguments, **keywords)
        return _RESULTS[name](result) if name in _RESULTS else result

    return described(function, name, *ROUTINES[name])


TABLES = {name: _elementwise(name, arity) for name, arity in _core.functions()}
for _function in TABLES.values():
    add_methods(_function)
TABLES |= {name: routine(name) for name in ROUTINES if "." not in name}


def _array(x: Any) -> Array:
    return x if isinstance(x, Array) else call("view", x)


def astype(x: Any, dtype: DTypeLike, /, *, copy: bool = True, device: str | None = None) -> Array:
    """The values as they are now, converted."""
    return _array(x).astype(dtype, copy=copy, device=device)


def copy(a: Any, **storage: Unpack[StorageKeywords]) -> Array:
    """A compressed copy."""
    return _array(a).copy(**storage)


def rechunk(a: Any, chunks: ShapeLike, **storage: Any) -> Array:
    """A copy in other chunks, made in as few passes as the budget allows."""
    return _array(a).rechunk(chunks, **storage)


def divmod(x1: Any, x2: Any, /, *, out: tuple[Any, Any] | None = None) -> tuple[Array, Array]:
    """The floored quotient and the remainder."""
    return Array._divmod(x1, x2) if out is None else deliver(lambda: Array._divmod(x1, x2), out)


def may_share_memory(a: Any, b: Any, /, max_work: int | None = None) -> bool:
    """False only if no change to one can show in the other."""
    if not all(isinstance(x, Array | np.ndarray) for x in (a, b)):
        return False
    return bool(call("may_share_memory", Array(to_handle(a)), Array(to_handle(b))))


def numpy_broadcast_arrays(*args: Any, subok: bool = False) -> tuple[Any, ...]:
    """What bale cannot hold stays NumPy's: matplotlib passes None and other objects along."""
    common = np.broadcast_shapes(*map(shape, args))
    return tuple(
        np.broadcast_to(x, common, subok)
        if not isinstance(x, Array) and np.asarray(x).dtype == object
        else call("broadcast_arrays", x, call("broadcast_to", 0, common))[0]
        for x in args
    )


def iscomplexobj(x: Any) -> bool:
    """Whether the dtype is complex, whatever the values."""
    return _array(x).dtype.kind == "c"


def isrealobj(x: Any) -> bool:
    """Whether the dtype is not complex, whatever the values."""
    return not iscomplexobj(x)


def shape(a: Any) -> tuple[int, ...]:
    """The length of each axis."""
    return a.shape if isinstance(a, Array) else np.shape(a)


def ndim(a: Any) -> int:
    """The number of axes."""
    return len(shape(a))


def size(a: Any, axis: int | None = None) -> int:
    """The number of elements, in all or along `axis`."""
    if axis is None and isinstance(a, Array):
        return a.size
    return int(np.size(np.broadcast_to(0, shape(a)), axis))


def compute(*arrays: Any, **storage: Any) -> tuple[Array, ...]:
    """Evaluates the arrays into compressed ones, in as few passes as they allow.

    It takes the storage keywords. `path` is a list, with a path or None for each array.

    >>> a = bale.arange(5) * 2
    >>> doubled, mean = bale.compute(a, a.mean())
    >>> doubled.tolist(), float(mean)
    ([0, 2, 4, 6, 8], 4.0)
    """
    return tuple(map(Array, _core.compute_all(with_storage(map(to_operand, arrays), **storage))))


def explain(*arrays: Any, **storage: Any) -> Plan:
    """The passes and the peak memory that `compute` would take. It computes nothing."""
    return Plan(*_core.explain(with_storage(map(to_operand, arrays), **storage)))
