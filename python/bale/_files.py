"""Arrays in .b2nd and .npy files."""

from typing import Any, Unpack

from . import _core
from ._array import Array
from ._creation import asarray
from ._storage import Encoding, Path, to_path


def open(path: Path, mode: str = "r") -> Array:
    """Opens a file, whose format is known by its content. Data is read when it is needed."""
    if mode != "r":
        raise ValueError(f"the mode must be 'r', not {mode!r}")
    return Array(_core.open(to_path(path)))


def load(path: Path, **storage: Unpack[Encoding]) -> Array:
    """Reads a whole file into memory, compressed."""
    return open(path).compute(**storage)


def save(path: Path, x: Any, **storage: Unpack[Encoding]) -> None:
    """Streams `x` into a new file, in the format that the extension names.

    The file appears whole or not at all. An existing one is replaced only with `overwrite=True`.
    """
    asarray(x, path=to_path(path), **storage)
