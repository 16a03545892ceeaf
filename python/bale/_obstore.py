"""zarr-python's ObjectStore, through the obstore beneath it. That tells an object's size and
version with each range, and puts on a condition, neither of which a Store can."""

import hashlib
import sys
from typing import Any

from zarr.storage import ObjectStore

from ._stores import ALL, FROM, Abilities, Adapter, Found


def has_conditions(store: Any) -> bool:
    """A subclass may have its own ways. Folders and HTTP have no conditions."""
    if type(store) is not ObjectStore:
        return False
    kinds = sys.modules["obstore.store"]
    return isinstance(
        store.store, (kinds.S3Store, kinds.GCSStore, kinds.AzureStore, kinds.MemoryStore)
    )


def _version(meta: Any) -> int:
    if meta["e_tag"] is None:
        return 0
    digest = hashlib.blake2b(meta["e_tag"].encode(), digest_size=8).digest()
    return int.from_bytes(digest) | 1


class ObjectAdapter(Adapter):
    def abilities(self) -> Abilities:
        return super().abilities()._replace(conditions=True)

    async def _get(self, key: str, kind: int, offset: int, size: int) -> Found:
        from obstore.exceptions import GenericError, NotSupportedError

        store = self.store.store
        try:
            if kind == ALL:
                return await self._fetch(key, None)
            try:
                if size:
                    part = (offset, offset + size) if kind == FROM else {"suffix": size}
                    return await self._fetch(key, part)
            except (GenericError, NotSupportedError):  # it starts beyond the end; or it is Azure
                pass
            meta = await store.head_async(key)
            start = offset if kind == FROM else max(meta["size"] - size, 0)
            if start >= meta["size"] or not size:
                return b"", meta["size"], _version(meta)
            return await self._fetch(key, (start, start + size))
        except FileNotFoundError:
            return None

    async def _fetch(self, key: str, part: Any) -> Found:
        reply = await self.store.store.get_async(key, options={"range": part} if part else None)
        meta = reply.meta
        return await reply.bytes_async(), meta["size"], _version(meta)

    async def _put_if(self, key: str, data: bytes, version: int) -> bool:
        from obstore.exceptions import AlreadyExistsError, PreconditionError

        store = self.store.store
        try:
            mode: Any = "create"
            if version:
                meta = await store.head_async(key)
                if _version(meta) != version:
                    return False
                mode = {name: meta[name] for name in ("e_tag", "version") if meta[name]}
            await store.put_async(key, data, mode=mode)
        except (AlreadyExistsError, PreconditionError):
            return False
        except FileNotFoundError:
            if not version:
                raise
            return False
        return True

    def put_if(self, key: bytes, data: bytes, version: int) -> Any:
        return self._run("write", key, self._put_if, data, version)
