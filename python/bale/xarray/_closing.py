"""What `Dataset.close` does."""

from typing import Any

from .. import _core
from .._array import Array
from .._groups import Group


class Closer:
    """Lets go of the files. Variables open them again while they read, as xarray's own do."""

    def __init__(self, *opened: Array | Group) -> None:
        self._opened = opened

    def __call__(self) -> None:
        for opened in self._opened:
            if isinstance(opened, Array):
                _core.suspend(opened._handle)
            else:
                opened.close()

    def __reduce__(self) -> tuple[Any, ...]:
        return Closer, ()
