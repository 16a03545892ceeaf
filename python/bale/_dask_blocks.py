"""The chunks of a Dask array, as its tasks see them."""

import functools
import os
import sys
from collections.abc import Callable, Collection
from typing import Any

import dask.array as da
import numpy as np
from dask.array.chunk_types import register_chunk_type
from dask.array.dispatch import numel_lookup, percentile_lookup
from dask.layers import ArraySliceDep
from dask.sizeof import sizeof

from . import _core
from ._array import Array
from ._config import config

_WITH_NAN_FORMS = ("sum", "prod", "min", "max", "mean", "var", "std", "argmin", "argmax", "median")
_REDUCTIONS = {"all", "any", "amin", "amax", "count_nonzero", *_WITH_NAN_FORMS}
_REDUCTIONS |= {f"nan{name}" for name in _WITH_NAN_FORMS}


def _to_numpy(value: Any) -> Any:
    if type(value) in (list, tuple):
        return type(value)(map(_to_numpy, value))
    return np.asarray(value) if isinstance(value, Array) else value


def _in_numpy(function: Callable[..., Any], arguments: Any, keywords: dict[str, Any]) -> Any:
    return function(*_to_numpy(arguments), **{key: _to_numpy(x) for key, x in keywords.items()})


def _result(name: str, value: Any) -> Any:
    if type(value) in (list, tuple):
        return type(value)(_result(name, item) for item in value)
    if not isinstance(value, Array):
        return value
    if name in _REDUCTIONS:
        return np.asarray(value)[()]
    return Block.of(value.compute() if name == "concatenate" else value)


class Block(Array):
    """Elementwise steps are lazy, so they fuse into the step that ends a task.

    A reduction is computed at once, and gives the small NumPy array that Dask merges. A block fits
    in memory, so for a function that bale lacks it becomes NumPy's.
    """

    __slots__ = ()
    __array_priority__ = 10

    @staticmethod
    def of(array: Array) -> "Block":
        return Block(array._handle)

    def __getitem__(self, key: Any) -> Any:
        part = super().__getitem__(key)
        return Block.of(part) if part.shape or not self.shape else np.asarray(part)[()]

    @staticmethod
    def _invoke(name: str, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        return _result(name, Array._invoke(name, arguments, keywords))

    def astype(self, dtype: Any, **keywords: Any) -> Any:
        try:
            return Block.of(super().astype(dtype))
        except TypeError:
            return np.asarray(self).astype(dtype, **keywords)

    def copy(self, *order: Any, **storage: Any) -> Array:
        return Block.of(super().copy(**storage))

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **keywords: Any) -> Any:
        if any(isinstance(x, da.Array) for x in inputs):
            return NotImplemented
        if getattr(np, ufunc.__name__, None) is not ufunc:
            return _in_numpy(getattr(ufunc, method), inputs, keywords)
        result = super().__array_ufunc__(ufunc, method, *inputs, **keywords)
        if result is NotImplemented:
            return _in_numpy(getattr(ufunc, method), inputs, keywords)
        return _result("sum" if method == "reduce" else "", result)

    def __array_function__(
        self, function: Callable[..., Any], types: Collection[type], arguments: Any, keywords: Any
    ) -> Any:
        try:
            result = super().__array_function__(function, types, arguments, keywords)
        except TypeError:
            return _in_numpy(function, arguments, keywords)
        return _result(function.__name__, result)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or not callable(getattr(np.ndarray, name, None)):
            raise AttributeError(f"a bale array has no attribute {name!r}")
        return lambda *arguments, **keywords: getattr(np.asarray(self), name)(
            *arguments, **keywords
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return _arrive, super().__reduce__()


def _arrive(function: Callable[..., Array], arguments: tuple[Any, ...]) -> Block:
    share_worker()
    return Block.of(function(*arguments))


@functools.cache
def _settle(threads: int, memory: int | None) -> None:
    config(
        threads=None if "BALE_THREADS" in os.environ else threads,
        memory=None if "BALE_MEMORY" in os.environ else memory,
    )


def share_worker() -> None:
    """In a worker's own process Dask supplies the threads, and the budget follows its limit."""
    try:
        worker = sys.modules["distributed"].get_worker()
    except (KeyError, ValueError):
        return
    if worker.nanny:
        _settle(1, (worker.memory_manager.memory_limit or 0) // 4 or None)


class _Reader:
    """Makes the serialized array again in each task, and takes a box of it."""

    def __init__(self, formula: bytes, name: str) -> None:
        self.formula, self.name = formula, name

    def __call__(self, box: tuple[slice, ...]) -> Block:
        share_worker()
        return Block.of(Array(_core.deserialize(self.formula))[box])

    def __dask_tokenize__(self) -> str:
        return self.name


def from_formula(formula: bytes, chunks: Any, name: str, meta: Block) -> Any:
    axes = tuple(range(len(chunks)))
    reader, boxes = _Reader(formula, name), ArraySliceDep(chunks)
    layer = da.core.core_blockwise(
        reader, name, axes, boxes, axes, numblocks={}, _data_producer=True
    )
    return da.Array(da.core.HighLevelGraph.from_collections(name, layer), name, chunks, meta=meta)


def _count(block: Block, **keywords: Any) -> Any:
    return numel_lookup(np.broadcast_to(0, block.shape), **keywords)


def _percentile(block: Block, *arguments: Any, **keywords: Any) -> Any:
    return percentile_lookup(np.asarray(block), *arguments, **keywords)


register_chunk_type(Block)
percentile_lookup.register(Block, _percentile)
numel_lookup.register(Block, _count)
sizeof.register(Block, lambda block: block.cbytes or block.nbytes)
