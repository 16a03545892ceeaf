"""Arrays in .b2nd and .npy files, and in frames of bytes."""

from typing import Any, Unpack

from numpy.typing import DTypeLike

from . import _core
from ._array import Array, to_handle
from ._creation import asarray
from ._storage import Encoding, Path, to_dtype, to_path, to_storage


def open(
    path: Path, mode: str = "r", *, sync: bool = True, dtype: DTypeLike | None = None
) -> Array:
    """Opens a file to read ("r") or also to change ("r+"). Data is read when it is needed.

    Its format is known by its content. `dtype` is for a file that records none.
    """
    if mode not in ("r", "r+"):
        raise ValueError(f"the mode must be 'r' or 'r+', not {mode!r}")
    return Array(_core.open(to_path(path), mode == "r+", sync, to_dtype(dtype)))


def load(path: Path, **storage: Unpack[Encoding]) -> Array:
    """Reads a whole file into memory, compressed."""
    return open(path).compute(**storage)


def save(path: Path, x: Any, **storage: Unpack[Encoding]) -> None:
    """Streams `x` into a new file, in the format that the extension names.

    The file appears whole or not at all. An existing one is replaced only with `overwrite=True`.
    """
    asarray(x, path=to_path(path), **storage)


def remove(path: Path) -> None:
    """Removes an array's file or folder, and refuses anything else."""
    _core.remove(to_path(path))


def to_bytes(x: Any, **storage: Unpack[Encoding]) -> bytes:
    """What a .b2nd file of `x` would hold."""
    return _core.to_bytes(to_handle(x), to_storage(**storage))


def from_bytes(data: Any, *, copy: bool = True) -> Array:
    """The array in a frame. Without `copy` it reads `data`, which must then stay as it is."""
    return Array(_core.from_bytes(data, copy))
