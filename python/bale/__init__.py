"""N-dimensional arrays that stay compressed, in memory or on disk, while you compute on them.

>>> import bale
>>> u = bale.linspace(0, 1, 1_000_001)
>>> float(bale.sqrt(u * u + 1).max())
1.4142135623730951
"""

from functools import partial as _partial
from importlib.util import find_spec as _find_spec
from typing import Any as _Any

from numpy import (
    bool,
    broadcast_shapes,
    complex64,
    complex128,
    e,
    float16,
    float32,
    float64,
    inf,
    int8,
    int16,
    int32,
    int64,
    isdtype,
    nan,
    newaxis,
    pi,
    uint8,
    uint16,
    uint32,
    uint64,
)

from . import _loading  # isort: skip
from . import (
    _functions,
    _protocols,
    _spelling,
    _ufuncs,
    _writing,
    fft,
    lib,
    linalg,
    ndimage,
    ragged,
    random,
    sparse,
    strings,
)
from ._array import Array
from ._callables import apply_along_axis, apply_over_axes, fromfunction, pad, piecewise
from ._chunks import from_chunks, split_chunks
from ._config import config, memory_usage
from ._core import CorruptError
from ._core import version as __version__
from ._creation import (
    advise,
    arange,
    asarray,
    empty,
    empty_like,
    eye,
    from_dlpack,
    full,
    full_like,
    linspace,
    ones,
    ones_like,
    wrap,
    zeros,
    zeros_like,
)
from ._dask import from_dask, to_dask
from ._dtypes import __array_namespace_info__, can_cast, finfo, iinfo, result_type
from ._expression import Expression, evaluate, prepare
from ._files import from_bytes, load, open, open_many, remove, save, to_bytes
from ._functions import (
    astype,
    compute,
    copy,
    divmod,
    explain,
    iscomplexobj,
    isrealobj,
    may_share_memory,
    ndim,
    rechunk,
    shape,
    size,
)
from ._groups import Group, open_group
from ._map_blocks import map_blocks
from ._plan import Plan
from ._proxy import proxy
from ._udf import Udf, lookup, register, registered, udf, unregister
from ._writing import copyto, fill_diagonal, nan_to_num, place, put, put_along_axis, putmask

asanyarray = asarray

if _find_spec("threadpoolctl"):
    from . import _threadpoolctl

__array_api_version__ = _protocols.API_VERSIONS[-1]

for _name, _function in _functions.TABLES.items():
    globals().setdefault(_name, _function)
__all__ = sorted(name for name in globals() if not name.startswith("_"))

# NumPy's functions of these names do something else.
_protocols.FUNCTIONS.update(
    {name: globals()[name] for name in __all__ if name not in ("load", "save")}
)
_protocols.FUNCTIONS.update({f"linalg.{name}": getattr(linalg, name) for name in linalg.__all__})
_protocols.FUNCTIONS.update({f"fft.{name}": getattr(fft, name) for name in fft.__all__})
_protocols.FUNCTIONS.update(
    broadcast_arrays=_functions.numpy_broadcast_arrays,
    save=_writing.numpy_save,
    savetxt=_writing.numpy_savetxt,
    savez=_partial(_writing.numpy_savez, False),
    savez_compressed=_partial(_writing.numpy_savez, True),
    ufunc=_ufuncs.foreign,
)
__all__ += _spelling.ML_DTYPES


def __getattr__(name: str) -> _Any:
    """Also lets type checkers accept the functions of the library's tables."""
    if name in _spelling.ML_DTYPES:
        return _spelling.from_dtype(name).type
    raise AttributeError(f"module 'bale' has no attribute {name!r}")
