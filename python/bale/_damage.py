"""Checking arrays and groups."""

from typing import Any, NamedTuple

from . import _core


class Damage(NamedTuple):
    chunk: int  # -1 if all of the member is lost
    where: tuple[slice, ...]
    cause: str
    member: str | None = None  # of the group that was checked
    tag: str | None = None


def _text(raw: bytes | None) -> Any:
    return None if raw is None else raw.decode(errors="backslashreplace")


def check(handle: object) -> None:
    found: list[Any] = []
    try:
        _core.check(handle, found)
    except _core.CorruptError as error:
        error.damage = [
            Damage(
                chunk,
                tuple(slice(i, i + n) for i, n in zip(start, count, strict=True)),
                *map(_text, texts),
            )
            for chunk, start, count, *texts in found
        ]
        raise
