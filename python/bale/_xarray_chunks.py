"""What xarray is told when it asks an array for `chunks`.

It takes any attribute of that name for Dask's, and fails on the shape of a chunk as on None. It has
no hook by which to adapt an array that a user puts into a DataArray, so the caller is looked at.
"""

import sys
from typing import Any


class _Undivided(tuple[Any, ...]):
    """One chunk along each axis. It is false, since no other array or file should follow it."""

    def __bool__(self) -> bool:
        return False


def is_asking() -> bool:
    """Whether xarray called the caller, itself or through its check of a protocol."""
    module: str = sys._getframe(2).f_globals.get("__name__", "")
    return module.startswith("xarray.") or module == "typing"


def answer(shape: tuple[int, ...]) -> tuple[Any, ...]:
    asker = sys._getframe(2).f_back
    if asker and asker.f_code.co_qualname.startswith("contains_only_chunked_or_numpy"):
        raise AttributeError("chunks")  # or xarray would leave a group-by to flox, and so to NumPy
    return _Undivided((length,) for length in shape)
