"""Linear algebra. Products are lazy and of any size; decompositions are computed at once.

>>> a = bale.asarray([[2.0, 0.0], [0.0, 4.0]])
>>> bale.linalg.solve(a, a @ [1, 2]).tolist()
[1.0, 2.0]
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from numpy.linalg import LinAlgError
from numpy.typing import DTypeLike

from ._array import Array, call
from ._functions import TABLES
from ._methods import ROUTINES, described
from ._storage import StorageKeywords


class EigResult(NamedTuple):
    eigenvalues: Array
    eigenvectors: Array


class QRResult(NamedTuple):
    Q: Array
    R: Array


class SlogdetResult(NamedTuple):
    sign: Array
    logabsdet: Array


class SVDResult(NamedTuple):
    U: Array
    S: Array
    Vh: Array


_RESULTS: dict[str, Callable[[Any], Any]] = {
    "eig": EigResult._make,
    "eigh": EigResult._make,
    "qr": QRResult._make,
    "slogdet": SlogdetResult._make,
    "svd": SVDResult._make,
    "svd_compressed": SVDResult._make,
}


def _routine(name: str) -> Callable[..., Any]:
    def function(*arguments: Any, **keywords: Any) -> Any:
        result = call(f"linalg.{name}", *arguments, **keywords)
        return _RESULTS.get(name, tuple)(result) if isinstance(result, tuple) else result

    return described(function, name, *ROUTINES[f"linalg.{name}"])


def advise(
    m: int, k: int, n: int, dtype: DTypeLike = float
) -> tuple[StorageKeywords, StorageKeywords]:
    """The best chunks and blocks for an m by k matrix, and for the k by n one that it multiplies.

    >>> bale.linalg.advise(1000, 10, 1)[0]
    {'chunks': (1000, 10), 'blocks': (1000, 10)}
    """
    sides = [tuple(x.tolist()) for x in call("linalg.advise", m, k, n, dtype)]
    return {"chunks": sides[0], "blocks": sides[1]}, {"chunks": sides[2], "blocks": sides[3]}


matrix_transpose = TABLES["matrix_transpose"]

_NAMES = [name.removeprefix("linalg.") for name in ROUTINES if name.startswith("linalg.")]
for _name in _NAMES:
    globals().setdefault(_name, _routine(_name))
__all__ = ["LinAlgError", "matrix_transpose"]
__all__ += _NAMES


def __getattr__(name: str) -> Callable[..., Any]:
    """Tells type checkers what the functions of the library's table are."""
    raise AttributeError(f"module 'bale.linalg' has no attribute {name!r}")
