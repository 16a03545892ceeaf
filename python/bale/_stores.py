"""A zarr-python Store as the callbacks of a store of the library.

The library calls from many threads at once. Each hands a coroutine to zarr's own event loop, to
which a store's connections may be bound, and waits for it without the GIL.
"""

import asyncio
import concurrent.futures
import contextlib
import json
import math
import os
import sys
import time
from collections.abc import Coroutine
from typing import Any, NamedTuple, TypeVar

from zarr.abc.store import RangeByteRequest, Store, SuffixByteRequest
from zarr.core.buffer import cpu
from zarr.core.sync import sync
from zarr.storage import LocalStore, MemoryStore, WrapperStore, ZipStore

from . import _core

T = TypeVar("T")
Found = tuple[Any, int, int] | None  # the range's bytes, the object's size, and its version

ALL, FROM, LAST = range(3)  # bale_range_kind
_PATIENCE = 1.0  # the seconds that a request may go on after Ctrl-C
_MOST_SIZES = 4096
_loops: dict[int, asyncio.AbstractEventLoop] = {}  # by process, since a fork gets a new one


class Abilities(NamedTuple):
    lists: bool
    writes: bool
    conditions: bool
    remote: bool
    session: bool


async def _running_loop() -> asyncio.AbstractEventLoop:
    return asyncio.get_running_loop()


def _loop() -> asyncio.AbstractEventLoop:
    loop = _loops.get(os.getpid())
    if loop is None or loop.is_closed():
        loop = _loops[os.getpid()] = sync(_running_loop())
    if loop is asyncio._get_running_loop():
        raise RuntimeError("bale cannot wait for a store within zarr's event loop; use a thread")
    return loop


def _wait(future: concurrent.futures.Future[T]) -> T:
    """Only the main thread hears of Ctrl-C, and then waits for the others."""
    deadline = math.inf
    try:
        while not concurrent.futures.wait([future], 0.1).done:
            if _core.is_interrupted():
                deadline = min(deadline, time.monotonic() + _PATIENCE)
                if time.monotonic() >= deadline:
                    raise KeyboardInterrupt
        return future.result()
    finally:
        future.cancel()


class Adapter:
    origin = 0  # the process in which it was made for the user's store, and not for a copy

    def __init__(self, url: bytes, store: Any) -> None:
        self.url, self.store, self._core_store = url, store, store
        while isinstance(self._core_store, WrapperStore):
            self._core_store = self._core_store._store
        # Unless a store has its own `getsize`, that reads the whole object.
        self._sizer = next(
            (x for x in (store, self._core_store) if type(x).getsize is not Store.getsize), None
        )
        self._sizes: dict[str, int] = {}
        self._opening = asyncio.Lock()

    def abilities(self) -> Abilities:
        store, icechunk = self.store, sys.modules.get("icechunk")
        lists = bool(store.supports_listing)
        return Abilities(
            lists=lists,
            writes=lists and store.supports_writes and not store.read_only,
            conditions=False,
            remote=not isinstance(store, MemoryStore | LocalStore | ZipStore),
            session=icechunk is not None and isinstance(self._core_store, icechunk.IcechunkStore),
        )

    def _run(self, action: str, key: bytes, method: Any, *arguments: Any) -> Any:
        name, loop = os.fsdecode(key), _loop()
        try:
            return _wait(
                asyncio.run_coroutine_threadsafe(self._opened(method(name, *arguments)), loop)
            )
        except Exception as error:
            error.add_note(f"bale tried to {action} {name!r} in a {type(self.store).__name__}.")
            raise

    async def _opened(self, request: Coroutine[Any, Any, T]) -> T:
        try:
            if not getattr(self.store, "_is_open", True):
                async with self._opening:
                    await self.store._ensure_open()
            return await request
        finally:
            request.close()

    async def _bytes(self, key: str, part: Any = None) -> Any:
        found = await self.store.get(key, cpu.buffer_prototype, part)
        return None if found is None else memoryview(found.as_numpy_array())

    async def _size(self, key: str) -> int | None:
        try:
            return self._sizes[key] if self._sizer is None else int(await self._sizer.getsize(key))
        except (FileNotFoundError, IsADirectoryError, NotADirectoryError):
            return None

    async def _get(self, key: str, kind: int, offset: int, size: int) -> Found:
        """The size comes with each range, so that the library notices a replaced shard."""
        inner = kind == FROM and offset > 0 and key in self._sizes
        if kind == ALL or (self._sizer is None and not inner):
            return await self._get_whole(key, kind, offset, size)
        total, part = await asyncio.gather(
            self._size(key), self._get_part(key, kind, offset, size), return_exceptions=True
        )
        if isinstance(total, BaseException):
            raise total
        if total is None or part is None:
            return None
        # Stores differ in what they make of a range that does not lie within the object.
        start = max(total - size, 0) if kind == LAST else min(offset, total)
        if size > total - start:
            part = await self._get_part(key, FROM, start, total - start)
        if isinstance(part, BaseException):
            raise part
        # Icechunk gives an absent key the size 0.
        absent = part is None or (total == 0 and not await self.store.exists(key))
        return None if absent else (part, total, 0)

    async def _get_part(self, key: str, kind: int, offset: int, size: int) -> Any:
        part = SuffixByteRequest(size) if kind == LAST else RangeByteRequest(offset, offset + size)
        return await self._bytes(key, part) if size else b""

    async def _get_whole(self, key: str, kind: int, offset: int, size: int) -> Found:
        if (whole := await self._bytes(key)) is None:
            return None
        if kind == ALL:
            return whole, len(whole), 0
        if len(self._sizes) >= _MOST_SIZES:
            del self._sizes[next(iter(self._sizes))]
        self._sizes[key] = len(whole)
        start = max(len(whole) - size, 0) if kind == LAST else offset
        return whole[start : start + size], len(whole), 0

    async def _list(self, prefix: str) -> list[bytes]:
        names = [name.strip("/") async for name in self.store.list_dir(prefix)]
        return [os.fsencode(name) for name in names if name and "/" not in name]

    async def _node_for(self, prefix: str) -> str | None:
        """Icechunk lists only a node. Any other prefix has keys only if it lies in an array."""
        parts = prefix.split("/")[:-1]
        for depth in range(len(parts), -1, -1):
            node = "".join(f"{part}/" for part in parts[:depth])
            if (document := await self._bytes(node + "zarr.json")) is not None:
                is_array = json.loads(bytes(document)).get("node_type") == "array"
                return node if is_array or node == prefix else None
        return None if prefix else ""

    async def _walk(self, prefix: str) -> list[bytes]:
        """Some stores also give keys that only start like the prefix, and markers of folders."""
        start = await self._node_for(prefix) if self.abilities().session else prefix
        keys = [] if start is None else [key async for key in self.store.list_prefix(start)]
        below = (key.removeprefix(prefix) for key in keys if key.startswith(prefix))
        return [os.fsencode(key) for key in below if key and not key.endswith("/")]

    async def _put(self, key: str, data: bytes) -> None:
        await self.store.set(key, cpu.Buffer.from_bytes(data))
        self._sizes.pop(key, None)

    async def _remove(self, key: str) -> None:
        if self.store.supports_deletes:
            with contextlib.suppress(KeyError):  # Icechunk's, for a chunk of a deleted array
                await self.store.delete(key)
        elif await self.store.exists(key):
            raise OSError(f"a {type(self.store).__name__} cannot delete {key!r}")
        self._sizes.pop(key, None)

    def get(self, key: bytes, kind: int, offset: int, size: int) -> Any:
        return self._run("read", key, self._get, kind, offset, size)

    def list(self, prefix: bytes) -> Any:
        return self._run("list", prefix, self._list)

    def walk(self, prefix: bytes) -> Any:
        return self._run("list", prefix, self._walk)

    def put(self, key: bytes, data: bytes) -> None:
        self._run("write", key, self._put, data)

    def remove(self, key: bytes) -> None:
        self._run("delete", key, self._remove)
