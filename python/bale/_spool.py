"""Collects elements that Python makes one after another, within the budget."""

import os
import tempfile
from collections.abc import Iterable

import numpy as np

from ._array import Array, detached
from ._config import config
from ._proxy import proxy
from ._spelling import in_place


class _Spooled:
    def __init__(
        self, file: tempfile.SpooledTemporaryFile[bytes], size: int, dtype: np.dtype
    ) -> None:
        self.file, self.shape, self.dtype = file, (size,), dtype

    def __getitem__(self, key: tuple[slice]) -> np.ndarray:
        (part,) = key
        self.file.seek(part.start * self.dtype.itemsize)
        data = self.file.read((part.stop - part.start) * self.dtype.itemsize)
        return np.frombuffer(data, self.dtype)


def collected(parts: Iterable[np.ndarray], size: int, dtype: np.dtype) -> Array:
    """A vector of all their elements, of which there must be `size`."""
    folder = os.environ.get("BALE_SPILL") or "/var/tmp"
    with tempfile.SpooledTemporaryFile(config().memory // 8, dir=folder) as file:
        for part in parts:
            file.write(np.asarray(part, in_place(dtype)).tobytes())
        return detached(proxy(_Spooled(file, size, dtype)))
