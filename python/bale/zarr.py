"""The codec pack for zarr-python, which finds it by its entry point. See docs/stores.md."""

import asyncio
import math
from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np
from zarr.abc.codec import ArrayBytesCodec

from . import _core
from ._spelling import to_dtype

__all__ = ["Pack"]

_NAME = "bale.pack"


def _native(dtype: Any) -> np.dtype:
    """The NumPy dtype of one of zarr's, in the machine's order of bytes."""
    found: np.dtype = dtype.to_native_dtype()
    if found.hasobject or found.kind == "T":
        raise TypeError(f"pack takes elements of one size, and not {found}")
    return found.newbyteorder("=")


def _bytes_of(values: np.ndarray) -> np.ndarray:
    return values.reshape(-1).view(np.uint8)


@dataclass(frozen=True)
class Pack(ArrayBytesCodec):  # type: ignore[misc]
    """A `serializer` that compresses, so it needs no `compressors`. It loses nothing.

    `favor="size"` adds entropy coding. `step` tells it that floats are mostly multiples of that.
    """

    is_fixed_size = False

    favor: Literal["balance", "size"] = "balance"
    step: float | None = None

    def __post_init__(self) -> None:
        if self.favor not in ("balance", "size"):
            raise ValueError(f"pack's favor must be 'balance' or 'size', not {self.favor!r}")
        if self.step is not None and not 0 < self.step < math.inf:
            raise ValueError(f"pack's step must be positive and finite, not {self.step!r}")

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> Self:
        """The codec that an entry of Zarr's metadata describes."""
        return cls(**data.get("configuration", {}))

    def to_dict(self) -> dict[str, Any]:
        step = {} if self.step is None else {"step": float(self.step)}
        return {"name": _NAME, "configuration": {"favor": self.favor} | step}

    def validate(self, *, shape: Any, dtype: Any, chunk_grid: Any) -> None:
        to_dtype(_native(dtype))

    def compute_encoded_size(self, input_byte_length: int, chunk_spec: Any) -> int:
        raise NotImplementedError("the size of a chunk of pack depends on its values")

    def _decode_sync(self, chunk_bytes: Any, chunk_spec: Any) -> Any:
        values = np.empty(chunk_spec.shape, _native(chunk_spec.dtype))
        encoded = np.ascontiguousarray(chunk_bytes.as_numpy_array())
        _core.decode_chunk(to_dtype(values.dtype), _bytes_of(values), encoded)
        values = values.astype(chunk_spec.dtype.to_native_dtype(), copy=False)
        return chunk_spec.prototype.nd_buffer.from_numpy_array(values)

    def _encode_sync(self, chunk_array: Any, chunk_spec: Any) -> Any:
        values = np.asarray(chunk_array.as_numpy_array(), _native(chunk_spec.dtype), order="C")
        small, step = self.favor == "size", self.step or 0
        encoded = _core.encode_chunk(
            to_dtype(values.dtype), values.shape, small, step, _bytes_of(values)
        )
        return chunk_spec.prototype.buffer.from_bytes(encoded)

    async def _decode_single(self, chunk_bytes: Any, chunk_spec: Any) -> Any:
        return await asyncio.to_thread(self._decode_sync, chunk_bytes, chunk_spec)

    async def _encode_single(self, chunk_array: Any, chunk_spec: Any) -> Any:
        return await asyncio.to_thread(self._encode_sync, chunk_array, chunk_spec)
