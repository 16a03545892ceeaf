"""The settings of the process's one context."""

from collections.abc import Callable
from typing import NamedTuple, Self

from . import _core


class config:
    """Changes settings for all threads: until the end of a `with` block, or else for good.

    threads: how many cores to use.
    memory: the budget for working memory, in bytes or as text such as "256MB".
    isa: caps the instruction set at "scalar", "avx2", "avx512" or "neon".
    engine: "interpreter"; "compiler", which needs LLVM; or "auto", which compiles where that pays.
    progress: whether work that takes more than a second shows a bar on standard error, which by
        default it does on a terminal; or a function, which gets the share of a call that is done.

    The attributes of the same names give what is in force.

    >>> with bale.config(threads=1, memory="64MB") as settings:
    ...     settings.memory
    64000000
    """

    def __init__(
        self,
        *,
        threads: int | None = None,
        memory: float | str | None = None,
        isa: str | None = None,
        engine: str | None = None,
        progress: bool | Callable[[float], object] | None = None,
    ) -> None:
        if threads is not None and threads < 1:
            raise ValueError(f"threads must be at least 1, not {threads}")
        if not (isinstance(progress, bool | None) or callable(progress)):
            raise TypeError("progress must be True, False or a function of one number")
        self._before = before = _core.settings()
        _core.configure(
            threads or before[0],
            str(before[1] if memory is None else memory),
            before[2] if isa is None else isa,
            before[3] if progress is None else progress,
            before[4] if engine is None else engine,
        )
        self.threads, self.memory, self.isa, self.progress, self.engine = _core.settings()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        threads, memory, isa, progress, engine = self._before
        _core.configure(threads, str(memory), isa, progress, engine)

    def __repr__(self) -> str:
        names = ("threads", "memory", "isa", "engine")
        return f"bale.config({', '.join(f'{name}={getattr(self, name)!r}' for name in names)})"


class MemoryUsage(NamedTuple):
    now: int
    peak: int


def memory_usage(*, restart: bool = False) -> MemoryUsage:
    """The bytes that bale has allocated, arrays in memory included.

    With `restart`, the next peak counts from now on.
    """
    return MemoryUsage(*_core.usage(bool(restart)))
