"""What every array has, for the modules that the array class is made of."""

import os

from . import _core


class Base:
    __slots__ = ("_handle",)

    def __init__(self, handle: _core.Handle) -> None:
        if type(handle) is not _core.Handle:
            raise TypeError("arrays are made by bale.asarray, bale.open and the like")
        self._handle = handle


def sources(array: Base) -> list[str]:
    """The paths, patterns and URLs that its formula opens."""
    return os.fsdecode(_core.sources(array._handle)).split("\0")[:-1]
