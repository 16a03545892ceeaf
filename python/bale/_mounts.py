"""zarr-python's Stores as URLs of the library, and their way into other processes."""

import os
import re
import sys
import threading
import uuid
import weakref
from typing import TYPE_CHECKING, Any, Self

from . import _core

if TYPE_CHECKING:
    from ._stores import Adapter

_URL = re.compile(rb"store://[0-9a-f]{16}/\w+\.zarr")

# The library keeps an adapter alive for as long as anything uses its store.
_by_url: "weakref.WeakValueDictionary[bytes, Adapter]" = weakref.WeakValueDictionary()
_by_store: "weakref.WeakValueDictionary[int, Adapter]" = weakref.WeakValueDictionary()
_lock = threading.RLock()


class Mount:
    """While it lives, the adapter's URL leads to its store. It is pickled with that store."""

    def __init__(self, adapter: "Adapter") -> None:
        self._adapter = adapter
        self._handle = _core.mount(adapter.url, adapter, *adapter.abilities())

    def __reduce__(self) -> tuple[Any, ...]:
        return _mount_again, (self._adapter.url, self._adapter.store)


class Mounted(bytes):
    """A URL, or a serialized array, with the mounts that it needs."""

    mounts: list[Mount]

    def __new__(cls, text: bytes, mounts: list[Mount]) -> Self:
        self = super().__new__(cls, text)
        self.mounts = mounts
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return Mounted, (bytes(memoryview(self)), self.mounts)


def _adapt(url: bytes, store: Any) -> "Adapter":
    from ._obstore import ObjectAdapter, has_conditions
    from ._stores import Adapter

    kind = ObjectAdapter if has_conditions(store) else Adapter
    adapter = _by_url[url] = _by_store[id(store)] = kind(url, store)
    return adapter


def _mount_again(url: bytes, copy: Any) -> Mount:
    """In the process that it came from, it is the store itself, as it would be the same file."""
    with _lock:
        adapter = _by_url.get(url)
        if adapter is None or adapter.origin != os.getpid():
            adapter = _adapt(url, copy)
    return Mount(adapter)


def is_store(x: object) -> bool:
    zarr = sys.modules.get("zarr.storage")
    return zarr is not None and isinstance(x, (sys.modules["zarr.abc.store"].Store, zarr.StorePath))


def whole_store(given: Any) -> Any:
    """Of a Store or a StorePath."""
    return given.store if isinstance(given, sys.modules["zarr.storage"].StorePath) else given


def identity_of(store: Any) -> str:
    """The same for two Stores of one place. Most say where that is; Icechunk's only compare."""
    if isinstance(store, sys.modules["zarr.storage"].WrapperStore):
        return identity_of(store._store)
    if str(store) == object.__repr__(store):
        with _lock:
            known = [adapter.store for adapter in _by_url.values()]
        store = next((x for x in known if type(x) is type(store) and x == store), store)
    return str(store)


def url_of(given: Any) -> Mounted:
    """Of a Store or a StorePath. One store has one URL, so the library sees that it is the same."""
    store = whole_store(given)
    path = "" if store is given else given.path
    with _lock:
        adapter = _by_store.get(id(store))
        if adapter is None:
            name = re.sub(r"\W", "", type(store).__name__, flags=re.ASCII) or "Store"
            adapter = _adapt(f"store://{uuid.uuid4().hex[-16:]}/{name}.zarr".encode(), store)
            adapter.origin = os.getpid()
    return Mounted(adapter.url + (f"/{path}".encode() if path else b""), [Mount(adapter)])


def store_at(url: str) -> Any:
    """The Store that a URL leads into; None for any other path."""
    found = _URL.match(os.fsencode(url))
    adapter = _by_url.get(found[0]) if found else None
    return None if adapter is None else adapter.store


def with_stores(serialized: bytes) -> bytes:
    """Bytes from the library that, pickled, take along the stores that they name."""
    named = {_by_url.get(url) for url in _URL.findall(serialized)} if _by_url else set()
    mounts = [Mount(adapter) for adapter in named if adapter is not None]
    return Mounted(serialized, mounts) if mounts else serialized
