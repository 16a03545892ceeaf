"""Making several calls of the library one commit, or letting them see one."""

import contextlib
from collections.abc import Iterator
from typing import Any

from . import _core
from ._recipes import Traced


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


def pinned(*values: Any) -> list[Any]:
    """The values, with each array as it is in one commit. Nothing is copied."""
    handles = iter(_core.pin(tuple(x._handle for x in values if isinstance(x, Traced))))
    return [type(x)(next(handles), None) if isinstance(x, Traced) else x for x in values]
