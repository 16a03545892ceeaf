"""Computing several arrays together, and asking what computing would take."""

from collections.abc import Iterable
from typing import Any, Self

from . import _core
from ._storage import Storage, to_storage


class Plan(str):
    """A line for each pass, and a summary. The sizes are in bytes."""

    passes: int
    peak_memory: int
    spilled: int

    def __new__(cls, text: str, passes: int, peak_memory: int, spilled: int) -> Self:
        self = super().__new__(cls, text)
        self.passes, self.peak_memory, self.spilled = passes, peak_memory, spilled
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return Plan, (str(self), self.passes, self.peak_memory, self.spilled)

    def __repr__(self) -> str:
        return str(self)


def with_storage(
    handles: Iterable[_core.Handle], path: Any = None, **keywords: Any
) -> tuple[tuple[_core.Handle, Storage], ...]:
    handles = tuple(handles)
    paths = (
        path if isinstance(path, list | tuple) else [path] * (len(handles) if path is None else 1)
    )
    if len(paths) != len(handles):
        raise ValueError("a file holds one array, so `path` needs a path or None for each")
    return tuple(zip(handles, (to_storage(path=x, **keywords) for x in paths), strict=True))
