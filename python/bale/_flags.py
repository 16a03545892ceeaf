"""The flags of an array, and the properties of its dtype."""

from collections.abc import Iterator, Mapping

from . import _core


class Truths(Mapping[str, bool]):
    """Named truths, as attributes or as keys. As text, it lists those that hold."""

    __slots__ = ("_handle",)

    def __init__(self, handle: _core.Handle) -> None:
        self._handle = handle

    def _now(self) -> dict[str, bool]:
        return self._handle.properties

    def __getitem__(self, name: str) -> bool:
        return self._now()[name.lower()]

    def __iter__(self) -> Iterator[str]:
        return iter(self._now())

    def __len__(self) -> int:
        return len(self._now())

    def __getattr__(self, name: str) -> bool:
        if name.startswith("_") or name not in self:
            raise AttributeError(name)
        return self[name]

    def __repr__(self) -> str:
        return ", ".join(name for name, holds in self._now().items() if holds) or "none"


class Flags(Truths):
    """They follow the array's state. Only `writeable`, or `readonly`, can be set."""

    __slots__ = ()

    def _now(self) -> dict[str, bool]:
        flags: dict[str, bool] = self._handle.describe()["flags"]
        return flags

    @property
    def contiguous(self) -> bool:
        return self["c_contiguous"]

    @property
    def owndata(self) -> bool:
        return not self["view"]

    @property
    def writeable(self) -> bool:
        return self["writeable"]

    @writeable.setter
    def writeable(self, value: bool) -> None:
        self._handle.set_read_only(not value)

    @property
    def readonly(self) -> bool:
        return not self.writeable

    @readonly.setter
    def readonly(self, value: bool) -> None:
        self.writeable = not value
