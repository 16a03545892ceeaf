"""The names of an array's dimensions, and its coordinates."""

from collections.abc import Iterator, Mapping
from types import MappingProxyType
from typing import Any, Generic, Self, TypeVar

from . import _core
from ._methods import Methods
from ._selection import to_label

Owner = TypeVar("Owner", bound=Methods)


def _split(names: bytes) -> list[str]:
    return names.decode().split("\0")[:-1]


class Coordinates(Mapping[str, Owner], Generic[Owner]):
    """Read-only arrays by name, as the array has them when one is asked for."""

    # In `data_array + a`, xarray merges these of whatever `a.coords` is.
    variables: Mapping[str, Any] = MappingProxyType({})
    xindexes: Mapping[str, Any] = MappingProxyType({})

    def __init__(self, array: Owner) -> None:
        self._array = array

    def __getitem__(self, name: str) -> Owner:
        if not isinstance(name, str):
            raise KeyError(name)
        return type(self._array)(_core.coordinate(self._array._handle, name))

    def __iter__(self) -> Iterator[str]:
        return iter(_split(_core.coordinate_names(self._array._handle)))

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __contains__(self, name: object) -> bool:
        return name in list(self)

    def __repr__(self) -> str:
        return f"<coordinates {', '.join(self) or '(none)'}>"


class Labels(Methods):
    __slots__ = ()

    @property
    def dims(self) -> tuple[str | None, ...]:
        """The name of each axis, or None for one that has lost it.

        An array whose axes have no names lacks this attribute, by which xarray tells a plain array.
        """
        names = _split(_core.dims(self._handle))
        if names and not any(names):
            raise AttributeError("the array has no `dims`, since none of its axes has a name")
        return tuple(name or None for name in names)

    @property
    def coords(self) -> Any:
        """The coordinates by name. Times are datetime64 if they are dates of the usual calendar.

        A sparse array has SciPy's meaning of it: for each axis, the indices of `part("data")`.
        """
        if self._handle.describe()["kind"] == "sparse":
            return tuple(self._call("sparse_coords"))
        return Coordinates(self)

    def sel(
        self,
        indexers: Mapping[str, Any] | None = None,
        method: str | None = None,
        tolerance: Any = None,
        drop: bool = False,
        **labels: Any,
    ) -> Self:
        """A lazy part of the array by the values of its coordinates, as xarray's `sel`.

        A label is a value, a partial date such as "2001-03", a slice that includes both ends, a
        list or a mask. `method` is "nearest", "ffill" or "bfill", within `tolerance`. A label that
        is absent, or a slice that has nothing, is a KeyError.
        """
        if indexers is not None and labels:
            raise ValueError("sel: give a dict or keywords, not both")
        keywords = {
            "indexers": {name: to_label(x) for name, x in (indexers or labels).items()},
            "method": method,
            "tolerance": to_label(tolerance),
            "drop": bool(drop),
        }
        return type(self)(_core.call_method(self._handle, "sel", keywords))
