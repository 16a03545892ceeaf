"""NumPy's functions that write: into their argument, each as one assignment, or to a file."""

import bz2
import contextlib
import gzip
import lzma
import os
from typing import Any

import numpy as np

from ._array import Array, call
from ._creation import wrap
from ._files import save
from ._memmap import whole_rows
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


def _flat_mask(target: Array, mask: Any) -> Array:
    chosen: Array = call("array", mask, bool)
    if chosen.size != target.size:
        raise ValueError(f"the mask has {chosen.size} elements, but the array has {target.size}")
    return chosen.reshape(target.shape)


def putmask(a: Any, /, mask: Any, values: Any) -> None:
    """Assigns where the mask is true. `values` are repeated to the size of the array."""
    target = writable(a)
    with turn(target._handle):
        chosen, given = _flat_mask(target, mask), Array(target._source(values))
        if isinstance(values, Array | np.ndarray) and not np.can_cast(given.dtype, target.dtype):
            raise TypeError(f"putmask: cannot safely cast {given.dtype} to {target.dtype}")
        if given.size == 1:
            target[chosen] = given.squeeze()
        elif given.size:
            target[chosen] = call("resize", given, target.shape)[chosen]


def place(arr: Any, mask: Any, vals: Any) -> None:
    """Assigns `vals`, again and again, to the elements where the mask is true."""
    target = writable(arr)
    with turn(target._handle):
        chosen, given = _flat_mask(target, mask), Array(target._source(vals))
        if given.size == 1:
            target[chosen] = given.squeeze()
        elif count := int(chosen.sum()):
            if not given.size:
                raise ValueError("place: there are no values to assign")
            target[chosen] = call("resize", given, count)


def put_along_axis(arr: Any, indices: Any, values: Any, axis: int | None) -> None:
    """Assigns to the elements that `take_along_axis` gives."""
    target, index = writable(arr), call("array", indices)
    if index.ndim != (1 if axis is None else target.ndim):
        raise ValueError("put_along_axis: the indices need as many dimensions as the array")
    if index.dtype.kind not in "iu":
        raise IndexError("put_along_axis: the indices must be integers")
    if axis is None:
        target.flat[index] = call("broadcast_to", Array(target._source(values)), index.shape)
        return
    key = list(call("indices", target.shape, sparse=True))
    key[np.lib.array_utils.normalize_axis_index(axis, target.ndim)] = index
    target[tuple(key)] = values


def nan_to_num(
    x: Any,
    copy: bool | None = True,
    nan: Any = 0.0,
    posinf: Any = None,
    neginf: Any = None,
    **storage: Any,
) -> Any:
    """Replaces NaNs and infinities by numbers; without `copy`, in the array itself."""
    changes = not copy and isinstance(x, Array | np.ndarray) and x.dtype.kind in "fc"
    out = x if changes and not (isinstance(x, Array) and x._is_scalar()) else None
    return call("nan_to_num", x, nan=nan, posinf=posinf, neginf=neginf, **{"out": out} | storage)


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


_COMPRESSED: dict[str, Any] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".lzma": lzma.open,
}


def numpy_savetxt(
    fname: Any,
    X: Array,
    fmt: Any = "%.18e",
    delimiter: str = " ",
    newline: str = "\n",
    header: str = "",
    footer: str = "",
    comments: str = "# ",
    encoding: str | None = None,
) -> None:
    """NumPy formats the rows, a few at a time."""
    if X.ndim not in (1, 2):
        raise ValueError(f"savetxt: the array must have 1 or 2 dimensions, not {X.ndim}")
    if not X.size:
        np.savetxt(
            fname, np.asarray(X), fmt, delimiter, newline, header, footer, comments, encoding
        )
        return
    parts = whole_rows(X[:, None] if X.ndim == 1 else X)
    none = np.empty((0, *X.shape[1:]), X.dtype)
    with contextlib.ExitStack() as stack:
        if not hasattr(fname, "write"):
            opener = _COMPRESSED.get(os.path.splitext(os.fsdecode(fname))[1], open)
            fname = stack.enter_context(opener(fname, "wt", encoding=encoding))
        np.savetxt(fname, none, fmt, delimiter, newline, header, "", comments, encoding)
        for part in parts:
            rows = part.reshape(-1, *X.shape[1:])
            np.savetxt(fname, rows, fmt, delimiter, newline, encoding=encoding)
        np.savetxt(fname, none, fmt, delimiter, newline, "", footer, comments, encoding)
