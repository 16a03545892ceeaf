"""The methods of NumPy's ufuncs, and the ufuncs of other libraries."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from ._array import Array, call, deliver
from ._map_blocks import map_blocks
from ._operands import is_number, to_operand
from ._transactions import pinned, turn
from ._writing import writable


def _along(method: str, name: str, array: Any, *arguments: Any, **keywords: Any) -> Any:
    return call(f"ufunc.{method}", array, name, *arguments, **keywords)


def _outer(function: Callable[..., Any], a: Any, b: Any, /, **keywords: Any) -> Any:
    a, b = (call("view", x) for x in pinned(a, b))
    return function(a[(..., *[None] * b.ndim)], b, **keywords)


def _at(name: str, a: Any, indices: Any, b: Any = None, /) -> None:
    target = writable(a)
    with turn(target._handle):
        each = call("indices", target.shape, sparse=True)
        positions = call("ravel_multi_index", each, target.shape, "clip")[indices]
        changed, values = call("ufunc.at", target, name, positions, b)
        target[call("unravel_index", changed, target.shape) if target.ndim else ...] = values


def add_methods(function: Callable[..., Any]) -> None:
    name, methods = function.__name__, vars(function)
    for method in ("reduce", "accumulate", "reduceat"):
        methods[method] = functools.partial(_along, method, name)
    methods["outer"] = functools.partial(_outer, function)
    methods["at"] = functools.partial(_at, name)


def _output(ufunc: np.ufunc, index: int, keywords: dict[str, Any], *blocks: Any) -> Any:
    results = ufunc(*blocks, **keywords)
    return results[index] if ufunc.nout > 1 else results


def _by_blocks(ufunc: np.ufunc, *inputs: Any, out: Any = None, **keywords: Any) -> Any:
    where = keywords.pop("where", True)
    operands: list[Any] = [x if is_number(x) else Array(to_operand(x)) for x in inputs]
    empty = [x if is_number(x) else np.empty(0, x.dtype) for x in operands]

    def make(index: int, target: Any) -> Any:
        function = functools.partial(_output, ufunc, index, keywords)
        if (dtype := function(*empty).dtype).kind == "O":
            raise TypeError(f"{ufunc.__name__} gives Python objects, which bale does not hold")
        result = map_blocks(function, *operands, dtype=dtype)
        others = False if target is None else target
        return result if where is True else call("where", where, result, others)

    targets = (out,) if ufunc.nout == 1 else out or (None,) * ufunc.nout
    if ufunc.nout > 1:  # an output may be an operand of the next
        operands = pinned(*operands)
    results = tuple(
        make(i, None) if x is None else deliver(functools.partial(make, i, x), x)
        for i, x in enumerate(targets)
    )
    return results if ufunc.nout > 1 else results[0]


def foreign(ufunc: np.ufunc, method: str, *inputs: Any, **keywords: Any) -> Any:
    """A ufunc that bale has no loop for runs lazily, on NumPy's blocks."""
    if ufunc.signature or method not in ("__call__", "outer"):
        return NotImplemented
    function = functools.partial(_by_blocks, ufunc)
    if method == "outer":
        return _outer(function, *inputs, **keywords)
    return function(*inputs, **keywords)
