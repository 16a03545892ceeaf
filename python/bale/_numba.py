"""Compiles a scalar Python function, and a loop around it, with Numba."""

from __future__ import annotations

import ctypes
import functools
import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

from . import _core

try:
    import numba
except ImportError as error:
    raise ImportError(
        "bale.udf needs Numba to compile a Python function: pip install 'bale[numba]'"
    ) from error

# It gives the index of the element that raised, or else `count`.
_LOOP = """
def loop(out, pointers, count):
    results = carray(out, count, result)
    arguments = carray(pointers, {arity})
{views}
    for i in range(count):
        try:
            results[i] = scalar({items})
        except Exception:
            return i
    return count
"""


def _number(dtype: str, name: str) -> Any:
    if dtype.startswith(("float8", "float16", "bfloat16")) or np.dtype(dtype).kind not in "biufc":
        raise TypeError(f"{name}: Numba cannot compute with {dtype}; convert it with astype")
    return numba.from_dtype(np.dtype(dtype))


def _compile_loop(scalar: Any, result: Any, types: tuple[Any, ...]) -> Any:
    numbers = range(len(types))
    source = _LOOP.format(
        arity=len(types),
        views="\n".join(f"    x{i} = carray(arguments[{i}], count, type{i})" for i in numbers),
        items=", ".join(f"x{i}[i]" for i in numbers),
    )
    names = {f"type{i}": types[i] for i in numbers}
    names |= {"carray": numba.carray, "scalar": scalar, "result": result, "__name__": __name__}
    exec(source, names)
    pointer = numba.types.voidptr
    signature = numba.int64(pointer, numba.types.CPointer(pointer), numba.int64)
    return numba.cfunc(signature, error_model="numpy")(names["loop"])


def _typed(scalar: Any, name: str, result: Any, types: tuple[Any, ...]) -> _core.Udf:
    if not isinstance(result, numba.types.Number | numba.types.Boolean):
        raise TypeError(f"{name}: the function must always return one number, not {result}")
    result = numba.types.unliteral(result)
    loop = _compile_loop(scalar, result, types)
    dtypes = [np.dtype(str(kind)) for kind in types]

    def raise_again(arguments: int, index: int, code: object = loop) -> None:
        """The library holds this function, and through its default the compiled code."""
        starts = (ctypes.c_size_t * len(dtypes)).from_address(arguments)
        items = []
        for at, dtype in zip(starts, dtypes, strict=True):
            data = ctypes.string_at(at + index * dtype.itemsize, dtype.itemsize)
            items.append(np.frombuffer(data, dtype)[0])
        scalar(*items)
        raise RuntimeError(f"{name} raised an exception, but not when it was called again")

    signature = f"{result}({', '.join(map(str, types))})"
    return _core.udf_from_loop(name, signature, loop.address, raise_again)


def compile_function(function: Callable[..., Any], name: str, signature: str | None) -> _core.Udf:
    """Without a signature, it is compiled for each combination of types that it meets."""
    options = dict(getattr(function, "targetoptions", {}))
    function = getattr(function, "py_func", function)
    if not inspect.isfunction(function):
        raise TypeError(f"udf: {function!r} is not written in Python; call it from a lambda")
    jit = functools.partial(numba.jit, **{"error_model": "numpy", **options, "nopython": True})

    @functools.cache
    def choose(dtypes: tuple[str, ...], result: str | None = None) -> _core.Udf:
        types = tuple(_number(dtype, name) for dtype in dtypes)
        scalar = jit([_number(result, name)(*types) if result else types])(function)
        return _typed(scalar, name, scalar.nopython_signatures[0].return_type, types)

    if signature is None:
        return _core.udf_generic(name, function.__code__.co_argcount, choose)
    result, dtypes = _core.parse_signature(signature)
    return choose(dtypes, result)
