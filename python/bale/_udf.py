"""Scalar functions of the user's, and libraries of them."""

from __future__ import annotations

import ctypes
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, overload

import numpy as np

from . import _core
from ._array import Array
from ._operands import to_operand


class Udf:
    """A scalar function. Calling it with arrays and numbers gives a lazy array.

    `address` is that of its plain C function, or None. It is valid while this object lives.
    """

    def __init__(self, handle: _core.Udf) -> None:
        self._handle = handle
        self.name, result, arguments, address = _core.udf_describe(handle)
        self.address = address or None
        self.signature = result and f"{result}({', '.join(map(str, arguments))})"

    def __call__(self, *operands: Any) -> Array:
        return Array(_core.udf_apply(self._handle, tuple(map(to_operand, operands))))

    def __repr__(self) -> str:
        return f"<bale.Udf {self.name}: {self.signature or 'typed by its operands'}>"


def _llvm_code(source: Any) -> bytes | None:
    if isinstance(source, str) and ("\n" in source or "{" in source):
        return source.encode()
    if isinstance(source, str | os.PathLike):
        return Path(source).read_bytes()
    return bytes(source) if isinstance(source, bytes | bytearray | memoryview) else None


def _from_ctypes(source: Any, name: str, signature: str | None) -> _core.Udf:
    pointer = getattr(source, "ctypes", source)  # of a numba.cfunc
    if signature is None:
        if pointer.argtypes is None or pointer.restype is None:
            raise TypeError(f"udf: give the signature of {name}, or set its argtypes and restype")
        kinds = [pointer.restype, *pointer.argtypes]
        if any(getattr(kind, "_type_", None) not in list("?bBhHiIlLqQfd") for kind in kinds):
            raise TypeError(f"udf: {name} must take and return only bools, integers and floats")
        result, *arguments = (np.dtype(kind).name for kind in kinds)
        signature = f"{result}({', '.join(arguments)})"
    address = ctypes.cast(pointer, ctypes.c_void_p).value or 0
    return _core.udf_from_pointer(name, signature, address, source)


def _make(source: Any, signature: str | None, name: str | None) -> _core.Udf:
    if (code := _llvm_code(source)) is not None:
        return _core.udf_from_llvm(code, name, signature)
    name = name or getattr(source, "__name__", None) or "udf"
    if isinstance(source, int) and not isinstance(source, bool):
        if signature is None:
            raise TypeError("udf: the address of a function needs its signature")
        return _core.udf_from_pointer(name, signature, source, None)
    if hasattr(getattr(source, "ctypes", source), "restype"):
        return _from_ctypes(source, name, signature)
    if not callable(source):
        raise TypeError(f"udf: expected a function or LLVM code, not {type(source).__name__}")
    from ._numba import compile_function

    return compile_function(source, name, signature)


@overload
def udf(*, signature: str | None = None, name: str | None = None) -> Callable[[Any], Udf]: ...
@overload
def udf(source: Any, /, signature: str | None = None, *, name: str | None = None) -> Udf: ...
def udf(
    source: Any = None, /, signature: str | None = None, *, name: str | None = None
) -> Udf | Callable[[Any], Udf]:
    """Makes a function of numbers into one of arrays, which runs on all cores and without the GIL.

    source: a Python function, which Numba compiles; a C function from ctypes or numba.cfunc, or
        its address; or LLVM bitcode or IR, as bytes, text or a path.
    signature: such as "float64(float64, int32)". Without it, the types of a Python function follow
        from the operands, and those of the others from their source.
    name: picks one of several functions in LLVM code.

    >>> @bale.udf
    ... def ramp(x, low):
    ...     return x - low if x > low else 0
    >>> ramp(bale.arange(5), 2).tolist()
    [0, 0, 0, 1, 2]
    """
    if source is None:
        return lambda function: Udf(_make(function, signature, name))
    if isinstance(source, Udf):
        if signature is not None:
            raise TypeError(f"udf: {source.name} is made already, and takes no signature")
        return source
    made = Udf(_make(source, signature, name))
    made.__doc__ = getattr(source, "__doc__", None) if callable(source) else None
    return made


def register(name: str, source: Any, signature: str | None = None) -> None:
    """Lets expressions call `source`, which is anything that `udf` takes, as "library.function".

    With only a library's name, `source` is LLVM code, and all its scalar functions are registered.
    A function of the same name is replaced.

    >>> bale.register("my.twice", lambda x: 2 * x)
    >>> bale.evaluate("my.twice(a) + 1", a=bale.arange(3)).tolist()
    [1, 3, 5]
    >>> bale.unregister("my")
    """
    if "." not in name and signature is None and (code := _llvm_code(source)) is not None:
        _core.register_llvm(name, code)
    else:
        _core.register(name, udf(source, signature, name=name.partition(".")[2] or None)._handle)


def unregister(name: str) -> None:
    """Removes one function, or a whole library. Lazy results that use it still work."""
    _core.unregister(name)


def lookup(name: str) -> Udf:
    """The function that is registered as "library.function"."""
    return Udf(_core.lookup(name))


def registered() -> list[str]:
    """The names of all registered functions."""
    return _core.registered()
