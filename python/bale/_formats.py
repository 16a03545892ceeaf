"""What the library's table of formats says of a path or a format."""

import os
from typing import NamedTuple

from . import _core
from ._storage import Path, to_path


class Target(NamedTuple):
    extension: str
    root: str  # the file, or the whole store
    member: str  # what the path names within the store; may be empty
    has_attributes: bool
    has_groups: bool
    has_blocks: bool


def is_own(path: Path) -> bool:
    """Whether its extension is that of a format with bale's own blocks."""
    try:
        return target_of(path).has_blocks
    except ValueError:
        return False


def is_netcdf(format: str) -> bool:
    """Whether the format of a group, or the kind of an array, has netCDF's data model."""
    return _core.is_netcdf(format)


def target_of(path: Path) -> Target:
    """Raises ValueError if the path picks no format."""
    whole = to_path(path)
    extension, length, *flags = _core.format_of(whole)
    member = whole[length:].removeprefix(b"::").strip(b"/")
    return Target(extension, os.fsdecode(whole[:length]), os.fsdecode(member), *flags)
