"""NumPy's functions that write: into their argument, each as one assignment, or to a file."""

import os
from typing import Any

import numpy as np

from ._array import Array, call
from ._creation import wrap
from ._files import save
from ._operands import is_number
from ._spelling import in_place, to_numpy
from ._transactions import turn


def writable(a: Any) -> Array:
    if not isinstance(a, Array | np.ndarray):
        raise TypeError(f"the array to change cannot be a {type(a).__name__}")
    return a if isinstance(a, Array) else wrap(a)


def copyto(dst: Any, src: Any, casting: Any = "same_kind", where: Any = True) -> None:
    """Assigns `src` to `dst`, where `where` is true."""
    target = writable(dst)
    source: Any = src if isinstance(src, Array) else to_numpy(src, None)
    dtype = np.result_type(src, target.dtype) if is_number(src) else source.dtype
    if not np.can_cast(dtype, target.dtype, casting):
        raise TypeError(f"copyto: cannot cast {dtype} to {target.dtype} by the rule {casting!r}")
    source = src if is_number(src) else source
    if where is True:
        target[...] = source
        return
    mask = call("broadcast_to", where, target.shape)
    if mask.dtype != bool:
        raise TypeError(f"copyto: `where` must have bools, not {mask.dtype}")
    with turn(target._handle):
        values = Array(target._source(source))
        target[mask] = call("broadcast_to", values, target.shape)[mask] if values.ndim else values


def put(a: Any, ind: Any, v: Any, mode: str = "raise") -> None:
    """Assigns to the elements at these positions in C order."""
    target = writable(a)
    target.flat[call("arange", target.size).take(ind, mode=mode)] = v


def fill_diagonal(a: Any, val: Any, wrap: bool = False) -> None:
    """Assigns to the elements whose indices are all equal."""
    target = writable(a)
    if target.ndim < 2 or (target.ndim > 2 and len(set(target.shape)) > 1):
        raise ValueError("fill_diagonal: the array must be a matrix, or have axes of one length")
    side = target.shape[1]
    step = sum(side**power for power in range(target.ndim))
    target.flat[: None if wrap else side**target.ndim : step] = val


def _named(file: Any, extension: str) -> str:
    name = os.fsdecode(file)
    return name if name.endswith(extension) else name + extension


def numpy_save(file: Any, arr: Array, allow_pickle: bool = True) -> None:
    if not hasattr(file, "write"):
        save(_named(file, ".npy"), arr, overwrite=True)
        return
    now = arr.snapshot()
    descr = np.lib.format.dtype_to_descr(in_place(now.dtype))
    header = {"descr": descr, "fortran_order": False, "shape": now.shape}
    np.lib.format.write_array_header_2_0(file, header)
    now.tofile(file)


def numpy_savez(compressed: bool, file: Any, /, *args: Any, **kwds: Any) -> None:
    if hasattr(file, "write"):
        raise TypeError("savez: bale writes a .npz to a path, and not to an open file")
    kwds.pop("allow_pickle", None)
    members = {f"arr_{i}": x for i, x in enumerate(args)}
    if both := members.keys() & kwds.keys():
        raise ValueError(f"savez: {both.pop()} is given twice")
    storage: Any = {"codec": "zlib"} if compressed else {}
    save(_named(file, ".npz"), kwds | members, overwrite=True, **storage)
