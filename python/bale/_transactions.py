"""Making several calls of the library one commit, or letting them see one."""

import contextlib
from collections.abc import Callable, Iterator
from typing import Any

from . import _core
from ._base import Base


@contextlib.contextmanager
def _ending(handle: _core.Handle) -> Iterator[None]:
    try:
        yield
    except BaseException:
        _core.rollback(handle)
        raise
    _core.commit(handle)


def transaction(handle: _core.Handle) -> contextlib.AbstractContextManager[None]:
    """Begins one, which the `with` block that it is given to ends."""
    _core.begin(handle)
    return _ending(handle)


def turn(handle: _core.Handle) -> contextlib.AbstractContextManager[None]:
    """Lets no other writer come between reading and writing, if the array takes transactions."""
    with contextlib.suppress(TypeError):  # wrapped memory does not
        return transaction(handle)
    return contextlib.nullcontext()


def _each(values: Any, change: Callable[[Base], Any]) -> Any:
    if type(values) in (list, tuple):
        return type(values)(_each(value, change) for value in values)
    return change(values) if isinstance(values, Base) else values


def pinned(*values: Any) -> list[Any]:
    """The values, with each array, also within lists, as it is in one commit. Nothing is copied."""
    found: list[Base] = []
    _each(values, found.append)
    handles = iter(_core.pin(tuple(x._handle for x in found)))
    return list(_each(values, lambda x: type(x)(next(handles))))
