"""The keywords that say how a server is reached."""

import os
from typing import Literal, NamedTuple, TypedDict, cast

_ADDRESSINGS = ("auto", "path", "virtual")


class RemoteKeywords(TypedDict, total=False):
    """See docs/stores.md."""

    cache: str | bytes | os.PathLike[str] | None
    cache_limit: int | str | None
    timeout: float | None
    attempts: int | None
    anonymous: bool
    ca_bundle: str | bytes | os.PathLike[str] | None
    profile: str | None
    endpoint: str | None
    region: str | None
    addressing: Literal["auto", "path", "virtual"]
    requester_pays: bool
    sole_writer: bool


class Remote(NamedTuple):
    """The keywords as the extension module takes them."""

    cache: bytes
    cache_limit: str | None
    timeout: float
    attempts: int
    anonymous: bool
    ca_bundle: bytes
    profile: str | None
    endpoint: str | None
    region: str | None
    addressing: int
    requester_pays: bool
    sole_writer: bool


def remote_of(keywords: RemoteKeywords) -> RemoteKeywords:
    """Those that are among others."""
    return cast(RemoteKeywords, {key: x for key, x in keywords.items() if key in Remote._fields})


def to_remote(given: RemoteKeywords) -> Remote:
    timeout, attempts, limit = given.get("timeout"), given.get("attempts"), given.get("cache_limit")
    addressing = given.get("addressing", "auto")
    if addressing not in _ADDRESSINGS:
        raise ValueError(f"the addressing must be 'auto', 'path' or 'virtual', not {addressing!r}")
    return Remote(
        cache=os.fsencode(given.get("cache") or ""),
        cache_limit=None if limit is None else str(limit),
        timeout=0 if timeout is None else timeout or -1,
        attempts=0 if attempts is None else attempts or -1,
        anonymous=given.get("anonymous", False),
        ca_bundle=os.fsencode(given.get("ca_bundle") or ""),
        profile=given.get("profile"),
        endpoint=given.get("endpoint"),
        region=given.get("region"),
        addressing=_ADDRESSINGS.index(addressing),
        requester_pays=given.get("requester_pays", False),
        sole_writer=given.get("sole_writer", False),
    )
