"""What xarray asks of the library behind a lazy array: to compute it, to store it, and so on."""

import itertools
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import numpy as np
from xarray.core import indexing
from xarray.namedarray.parallelcompat import ChunkManagerEntrypoint

from .._array import Array, call
from .._creation import advise, asarray, full
from .._functions import compute
from .._proxy import proxy
from .._transactions import pinned
from ._gufunc import apply_gufunc
from ._storing import store


def _is_lazy(x: Any) -> bool:
    return isinstance(x, Array) and x.kind == "lazy"


def _first_lengths(chunks: Any, shape: tuple[int, ...], dtype: Any) -> list[int]:
    """The shape of a chunk, from any way in which xarray gives chunks."""
    if isinstance(chunks, dict):
        chunks = [chunks.get(axis) for axis in range(len(shape))]
    elif not isinstance(chunks, tuple | list):
        chunks = [chunks] * len(shape)
    lengths = []
    for given, whole, advised in zip(chunks, shape, advise(shape, dtype)[0], strict=True):
        length = given[0] if isinstance(given, tuple) else given
        lengths.append(advised if length in (None, "auto") else whole if length == -1 else length)
    return [max(1, length) for length in lengths]


class _Labels(indexing.NumpyIndexingAdapter):
    """The coordinate that `idxmax` picks from. xarray would refuse the index, which is lazy."""

    def _vindex_get(self, indexer: indexing.ExplicitIndexer) -> Any:
        (index,) = indexer.tuple
        if self.array.dtype.kind == "O":  # such as cftime's dates
            return self.array[np.asarray(index)]
        return call("take", self.array, index)

    _oindex_get = _vindex_get


class Manager(ChunkManagerEntrypoint[Any]):
    """`compute` and `load` give NumPy arrays, and `persist` compressed ones."""

    def __init__(self) -> None:
        self.array_cls = Array

    def chunks(self, data: Array) -> Any:
        return tuple((length,) for length in data.shape)

    def normalize_chunks(
        self,
        chunks: Any,
        shape: Any = None,
        limit: int | None = None,
        dtype: Any = None,
        previous_chunks: Any = None,
    ) -> Any:
        lengths = _first_lengths(chunks, shape, dtype or float)
        return tuple(
            tuple(min(step, whole - at) for at in range(0, whole, step)) or (0,)
            for step, whole in zip(lengths, shape, strict=True)
        )

    def from_array(self, data: Any, chunks: Any, **keywords: Any) -> Any:
        if isinstance(data, indexing.ImplicitToExplicitIndexingAdapter):
            return proxy(data, chunks=_first_lengths(chunks, data.shape, data.dtype))
        if chunks == ((data.size,),):
            return _Labels(data)  # type: ignore[no-untyped-call]
        return asarray(data)

    def rechunk(self, data: Array, chunks: Any, **keywords: Any) -> Array:
        """The plan chooses its own pieces."""
        return data

    def unify_chunks(self, *arguments: Any, **keywords: Any) -> Any:
        arrays, dims = list(arguments[::2]), arguments[1::2]
        pairs = (zip(x, self.chunks(a), strict=True) for a, x in zip(arrays, dims, strict=True))
        return dict(itertools.chain(*pairs)), arrays

    def persist(self, *data: Any, **keywords: Any) -> tuple[Any, ...]:
        results = iter(compute(*(x for x in data if isinstance(x, Array))))
        return tuple(next(results) if isinstance(x, Array) else x for x in data)

    def compute(self, *data: Any, **keywords: Any) -> tuple[Any, ...]:
        now = pinned(*data)
        lazy = [y for x, y in zip(data, now, strict=True) if _is_lazy(x)]
        shared = dict(zip(map(id, lazy), compute(*lazy), strict=True)) if len(lazy) > 1 else {}
        ready = (shared.get(id(x), x) for x in now)
        return tuple(np.array(x) if isinstance(x, Array) else x for x in ready)

    @property
    def array_api(self) -> Any:
        return SimpleNamespace(full=lambda shape, value, dtype, chunks: full(shape, value, dtype))

    def reduction(
        self,
        arr: Array,
        func: Callable[..., Any],
        combine_func: Any = None,
        aggregate_func: Any = None,
        axis: Any = None,
        dtype: Any = None,
        keepdims: bool = False,
    ) -> Any:
        """xarray comes here for the first and the last value that is not NaN."""
        axes = np.arange(arr.ndim)[... if axis is None else np.ravel(axis)].tolist()
        last = tuple(range(-len(axes), 0))
        result = self.apply_gufunc(
            lambda x: func(x, axis=last, keepdims=False),
            f"({','.join(f'a{x}' for x in axes)})->()",
            call("moveaxis", arr, axes, last),
            output_dtypes=[dtype or arr.dtype],
        )
        return call("expand_dims", result, axes) if keepdims else result

    def map_blocks(
        self, func: Callable[..., Any], *args: Any, dtype: Any = None, **keywords: Any
    ) -> Any:
        """xarray comes here to encode and decode elements."""
        array, *rest = args
        dtype = np.dtype(dtype or array.dtype)
        options = {key: x for key, x in keywords.items() if key not in ("chunks", "meta")}
        if dtype.kind not in "biufc" or array.dtype.kind not in "biufc":
            options = {key: x for key, x in options.items() if not key.endswith("_axis")}
            return func(np.asarray(array), *rest, **options)
        return self.apply_gufunc(
            lambda x: func(x, *rest, **options), "()->()", array, output_dtypes=[dtype]
        )

    def apply_gufunc(
        self,
        func: Callable[..., Any],
        signature: str,
        *args: Any,
        axes: Any = None,
        keepdims: bool = False,
        output_dtypes: Any = None,
        vectorize: bool | None = None,
        **keywords: Any,
    ) -> Any:
        """Calls a function of NumPy arrays on slabs that have all of each core dimension."""
        if vectorize:
            func = np.vectorize(func, signature=signature, otypes=output_dtypes)
        return apply_gufunc(func, signature, args, output_dtypes)

    def store(self, sources: Any, targets: Any, **keywords: Any) -> None:
        """Writes for `to_netcdf` and `to_zarr`."""
        if not keywords.get("compute", True):
            raise ValueError("compute=False needs Dask's arrays; call chunk() first")
        store(sources, targets, keywords.get("regions") or [None] * len(sources))
