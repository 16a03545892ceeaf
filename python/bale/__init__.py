"""N-dimensional arrays that stay compressed, in memory or on disk, while you compute on them.

>>> import bale
>>> u = bale.linspace(0, 1, 1_000_001)
>>> float(bale.sqrt(u * u + 1).max())
1.4142135623730951
"""

from collections.abc import Callable as _Callable

from numpy import (
    bool,
    e,
    float32,
    float64,
    inf,
    int8,
    int16,
    int32,
    int64,
    nan,
    newaxis,
    pi,
    uint8,
    uint16,
    uint32,
    uint64,
)

from . import _functions
from ._array import Array
from ._chunks import concat, concatenate, from_chunks, split_chunks
from ._config import config
from ._core import CorruptError
from ._core import version as __version__
from ._creation import advise, arange, asarray, empty, full, linspace, ones, wrap, zeros
from ._expression import Expression, evaluate, prepare
from ._files import from_bytes, load, open, remove, save, to_bytes
from ._functions import (
    all,
    amax,
    amin,
    any,
    around,
    astype,
    clip,
    compute,
    max,
    mean,
    min,
    prod,
    round,
    std,
    sum,
    var,
)

globals().update(_functions.ELEMENTWISE)
__all__ = sorted(name for name in globals() if not name.startswith("_"))


def __getattr__(name: str) -> _Callable[..., Array]:
    """Tells type checkers what the elementwise functions are."""
    raise AttributeError(f"module 'bale' has no attribute {name!r}")
