"""Making arrays. Every creator takes the storage keywords; `path=` puts the array in a file."""

from typing import Any, Unpack

import numpy as np
from numpy.typing import DTypeLike

from . import _core
from ._array import Array, call
from ._operands import is_number, is_scipy, to_handle, with_labels, wrap_numpy
from ._protocols import check_device
from ._spelling import in_place, known, to_dtype, to_numpy, unmasked
from ._storage import ShapeLike, StorageKeywords, to_shape, to_storage

_UNSIZED = ("S0", "U0", "utf16", "datetime64", "timedelta64")

_BLANK = float("0")  # the zero that is empty as text, where any other is spelled out


def _number(x: Any) -> Any:
    """A Python number, from one of NumPy's or from a 0-d array."""
    x = unmasked(x) if isinstance(x, np.ndarray) else x
    return x.item() if isinstance(x, np.generic | np.ndarray | Array) else x


def asarray(
    x: Any,
    dtype: DTypeLike | None = None,
    *,
    device: str | None = None,
    copy: bool | None = None,
    **storage: Unpack[StorageKeywords],
) -> Array:
    """Compresses `x`. A bale array is returned as it is, unless a dtype or storage is given.

    With `copy=False` it wraps the memory of `x` instead.

    >>> bale.asarray([[1, 2], [3, 4]], dtype="int16").sum(axis=0).tolist()
    [4, 6]
    """
    check_device(device)
    if (
        isinstance(x, Array)
        and not (storage or copy)
        and to_dtype(dtype) in (None, to_dtype(x.dtype))
    ):
        return x
    if copy is False:
        if storage or isinstance(x, Array):
            raise ValueError("another dtype or storage needs a copy, and `copy` is False")
        return wrap(np.asanyarray(x, known(dtype), copy=False))
    x = with_labels(x)
    if is_scipy(x):
        x = Array(to_handle(x))
    elif not isinstance(x, Array):
        x = Array(wrap_numpy(x if isinstance(x, np.ndarray) else to_numpy(x, dtype)))
    if to_dtype(dtype) in _UNSIZED:
        dtype = x.astype(dtype).dtype
    return Array(_core.compute(x._handle, to_storage(**storage), to_dtype(dtype)))


def wrap(x: Any) -> Array:
    """Shares the memory and the strides of a NumPy array.

    It stays live: a lazy result reads what `x` holds at the time that it is computed.

    >>> x = np.zeros(2)
    >>> total = bale.wrap(x).sum()
    >>> x[0] = 5
    >>> float(total)
    5.0
    """
    memory = x if isinstance(x, np.ndarray) else np.asarray(x, copy=False)
    in_place(memory.dtype)
    array = Array(wrap_numpy(memory))
    array._shared = np.asarray(memory)
    return array


class _Exporter:
    """Hands over what another does, but floats that NumPy would refuse as unsigned integers."""

    def __init__(self, source: Any) -> None:
        self._source = source
        self.renamed: str | None = None

    def __dlpack__(self, **keywords: Any) -> Any:
        capsule = self._source.__dlpack__(**keywords)
        self.renamed = _core.dlpack_to_unsigned(capsule)
        return capsule


def from_dlpack(x: Any, /, *, device: str | None = None, copy: bool | None = None) -> Array:
    """A compressed copy of what `x` hands over; with `copy=False`, that memory wrapped."""
    if isinstance(x, Array):
        return asarray(x, device=device, copy=copy)
    exporter = _Exporter(unmasked(x) if isinstance(x, np.ndarray) else x)
    memory = np.from_dlpack(exporter)
    memory = memory.view(known(exporter.renamed)) if exporter.renamed else memory
    return asarray(memory, device=device, copy=copy)


def full(
    shape: ShapeLike,
    fill_value: Any,
    dtype: DTypeLike | None = None,
    *,
    device: str | None = None,
    **storage: Unpack[StorageKeywords],
) -> Array:
    """An array of one value. It takes next to no space or time, whatever its shape.

    >>> bale.full((100_000, 100_000), 7, "int8")[-1, :2].tolist()
    [7, 7]
    """
    check_device(device)
    name = to_dtype(dtype)
    plain = is_number(fill_value)
    is_text = name and name.startswith(("S", "U", "utf16", "string"))
    if not plain or (is_text and fill_value is not _BLANK):
        value = asarray(fill_value, dtype)
        filled: Array = call("broadcast_to", value, to_shape(shape))
        if value.ndim or value.dtype.hasobject:
            return filled.compute(**storage)
        item = np.asarray(value).tobytes()
        return Array(_core.full(filled.shape, item, to_dtype(value.dtype), to_storage(**storage)))
    return Array(_core.full(to_shape(shape), fill_value, name, to_storage(**storage)))


def zeros(
    shape: ShapeLike,
    dtype: DTypeLike | None = None,
    *,
    device: str | None = None,
    **storage: Unpack[StorageKeywords],
) -> Array:
    """An array of zeros."""
    return full(shape, _BLANK, dtype, device=device, **storage)


def ones(
    shape: ShapeLike,
    dtype: DTypeLike | None = None,
    *,
    device: str | None = None,
    **storage: Unpack[StorageKeywords],
) -> Array:
    """An array of ones."""
    return full(shape, 1.0 if dtype is None else 1, dtype, device=device, **storage)


def empty(
    shape: ShapeLike,
    dtype: DTypeLike | None = None,
    *,
    device: str | None = None,
    **storage: Unpack[StorageKeywords],
) -> Array:
    """The same as `zeros`, which costs no more."""
    return zeros(shape, dtype, device=device, **storage)


def full_like(
    a: Any,
    /,
    fill_value: Any,
    dtype: DTypeLike | None = None,
    *,
    shape: ShapeLike | None = None,
    device: str | None = None,
    **storage: Unpack[StorageKeywords],
) -> Array:
    """One value in the shape and the dtype of `a`, unless others are given."""
    if isinstance(a, Array) and a.kind == "ragged" and shape is None:
        check_device(device)
        rows: Array = call("full_like", a, fill_value, to_dtype(dtype))
        return rows.compute(**storage)
    model = a if isinstance(a, Array) else np.asarray(a)
    lengths = model.shape if shape is None else shape
    return full(
        lengths, fill_value, model.dtype if dtype is None else dtype, device=device, **storage
    )


def zeros_like(
    a: Any,
    /,
    dtype: DTypeLike | None = None,
    *,
    shape: ShapeLike | None = None,
    device: str | None = None,
    **storage: Unpack[StorageKeywords],
) -> Array:
    """Zeros in the shape and the dtype of `a`, unless others are given."""
    return full_like(a, _BLANK, dtype, shape=shape, device=device, **storage)


def ones_like(
    a: Any,
    /,
    dtype: DTypeLike | None = None,
    *,
    shape: ShapeLike | None = None,
    device: str | None = None,
    **storage: Unpack[StorageKeywords],
) -> Array:
    """Ones in the shape and the dtype of `a`, unless others are given."""
    return full_like(a, 1, dtype, shape=shape, device=device, **storage)


def empty_like(
    a: Any,
    /,
    dtype: DTypeLike | None = None,
    *,
    shape: ShapeLike | None = None,
    device: str | None = None,
    **storage: Unpack[StorageKeywords],
) -> Array:
    """Zeros in the shape and the dtype of `a`, unless others are given."""
    return full_like(a, _BLANK, dtype, shape=shape, device=device, **storage)


def eye(
    N: int,
    M: int | None = None,
    k: int = 0,
    dtype: DTypeLike | None = None,
    *,
    device: str | None = None,
    **storage: Unpack[StorageKeywords],
) -> Array:
    """Ones on diagonal `k`, and zeros elsewhere. It is lazy unless storage is given."""
    check_device(device)
    matrix: Array = call("eye", N, M, k, dtype, **storage)
    return matrix


def _counts_of_steps(given: list[Any], dtype: DTypeLike | None) -> tuple[np.dtype[Any], list[Any]]:
    """The dtype of a range of times, and its ends and its step as integers."""
    start, stop, step = (np.asarray(x, "M8" if isinstance(x, str) else None) for x in given)
    if start.dtype.kind == "M" and stop.dtype.kind != "M":
        stop = start + stop
    if to_dtype(dtype) in (None, *_UNSIZED):
        dtype = (start + (stop - start) + step).dtype
    span = np.dtype(dtype).str.replace("M8", "m8")
    counts = [
        int(x.view("i8")) for x in (start.astype(dtype), stop.astype(dtype), step.astype(span))
    ]
    if -(2**63) in counts:
        raise ValueError("a range cannot have NaT as an end or a step")
    return np.dtype(dtype), counts


def arange(
    start: Any = 0,
    stop: Any = None,
    step: Any = 1,
    dtype: DTypeLike | None = None,
    *,
    device: str | None = None,
    **storage: Unpack[StorageKeywords],
) -> Array:
    """The numbers from `start` to just before `stop`; with one argument, from 0 to that."""
    check_device(device)
    if stop is None:
        start, stop = 0, start
    given = [np.asarray(x) if isinstance(x, Array) else x for x in (start, stop, step)]
    if any(np.asarray(x).dtype.kind in "MmU" for x in given):
        dtype, given = _counts_of_steps(given, dtype)
    first, end, stride = map(_number, given)
    return Array(_core.arange(first, end, stride, to_dtype(dtype), to_storage(**storage)))


def linspace(  # type: ignore[misc]  # `endpoint` is NumPy's here, and not a server's
    start: complex,
    stop: complex,
    num: int = 50,
    endpoint: bool = True,
    *,
    dtype: DTypeLike | None = None,
    device: str | None = None,
    **storage: Unpack[StorageKeywords],
) -> Array:
    """`num` evenly spaced numbers from `start` to `stop`."""
    check_device(device)
    return Array(
        _core.linspace(
            _number(start), _number(stop), num, endpoint, to_dtype(dtype), to_storage(**storage)
        )
    )


def advise(
    shape: ShapeLike,
    dtype: DTypeLike = float,
    *,
    chunks: ShapeLike | None = None,
    blocks: ShapeLike | None = None,
    chunk_bytes: tuple[int, int] = (0, 0),
    block_bytes: tuple[int, int] = (0, 0),
) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """The chunks and the blocks that a creator would choose.

    `chunk_bytes` and `block_bytes` are each a least and a greatest size; 0 sets no bound.
    """
    storage = to_storage(chunks=chunks, blocks=blocks)
    return _core.advise(to_shape(shape), to_dtype(dtype), storage, *chunk_bytes, *block_bytes)
