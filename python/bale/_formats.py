"""What the library's table of formats says of a path to save to."""

import os
from typing import NamedTuple

from . import _core
from ._storage import Path


class Target(NamedTuple):
    extension: str
    root: str  # the file, or the whole store
    member: str  # what the path names within the store; may be empty
    has_attributes: bool
    has_groups: bool
    has_blocks: bool


def target_of(path: Path) -> Target:
    """Raises ValueError if the path picks no format."""
    whole = os.fsencode(path)
    extension, length, *flags = _core.format_of(whole)
    member = whole[length:].removeprefix(b"::").strip(b"/")
    return Target(extension, os.fsdecode(whole[:length]), os.fsdecode(member), *flags)
