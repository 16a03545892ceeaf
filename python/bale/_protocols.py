"""What NumPy, DLPack and the Array API ask of an array."""

import sys
from collections.abc import Callable, Collection
from types import FrameType, ModuleType
from typing import Any, Self

import numpy as np
from numpy.typing import DTypeLike

from . import _core, _xarray_answers
from ._spelling import ML_DTYPES, from_dtype

API_VERSIONS = ("2021.12", "2022.12", "2023.12", "2024.12", "2025.12")

# What stands in for NumPy's functions, by their names; and under "ufunc", for any other ufunc.
# The package fills it.
FUNCTIONS: dict[str, Callable[..., Any]] = {}


def check_device(device: object) -> None:
    if device not in (None, "cpu"):
        raise ValueError(f"the only device is 'cpu', not {device!r}")


class Protocols:
    __slots__ = ()
    _handle: _core.Handle
    _shared: np.ndarray  # only an array that wraps one has it

    device = "cpu"

    def to_device(self, device: object, /, *, stream: None = None) -> Self:
        """The array itself, since the CPU is the only device."""
        check_device(device)
        return self

    @_xarray_answers.except_for_indexing
    def __array_namespace__(self, /, *, api_version: str | None = None) -> ModuleType:
        if api_version not in (None, *API_VERSIONS):
            raise ValueError(f"the Array API versions are {', '.join(API_VERSIONS)}")
        return sys.modules["bale"]

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> np.ndarray:
        """Unless a copy is asked for, the caller may mean to write to this array through it."""
        shares = not copy and hasattr(self, "_shared")
        if shares and (copy is False or self._shared.dtype == from_dtype(self._handle.dtype)):
            return np.asarray(self._memory(), dtype, copy=copy)
        if copy is False:
            raise ValueError("a bale array cannot become a NumPy array without a copy")
        (now,) = _core.pin((self._handle,))
        result = np.empty(now.shape, from_dtype(now.dtype))
        _xarray_answers.warn_of_loading(result.nbytes)
        if result.dtype.kind == "T":
            result.reshape(-1)[:] = _core.read_strings(now)
        else:
            _core.read(result, now)
        result = result if dtype is None else result.astype(dtype, copy=False)
        if shares or (not copy and self._handle.commits_to_file):
            result.flags.writeable = False
        return result

    def _memory(self) -> np.ndarray:
        memory = self._shared.view()
        if not self._handle.describe()["flags"]["writeable"]:
            memory.flags.writeable = False
        return memory

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **keywords: Any) -> Any:
        name = ufunc.__name__
        for x in (*inputs, *keywords.get("out", ())) if keywords else inputs:
            if not isinstance(x, _KNOWN) and hasattr(x, "__array_ufunc__"):
                return NotImplemented
        if "out" in keywords and ufunc.nout == 1:
            (keywords["out"],) = keywords["out"]
        if getattr(np, name, None) is not ufunc or name not in FUNCTIONS:
            return FUNCTIONS["ufunc"](ufunc, method, *inputs, **keywords)
        function = (
            FUNCTIONS[name] if method == "__call__" else getattr(FUNCTIONS[name], method, None)
        )
        return function(*inputs, **keywords) if function else NotImplemented

    @property
    def _typ(self) -> str:
        """pandas takes only its own arrays and NumPy's for masks, and knows its own by this."""
        asker: FrameType | None = sys._getframe(1)
        while asker and asker.f_globals.get("__name__") == "pandas.core.dtypes.generic":
            asker = asker.f_back
        if not asker or asker.f_code.co_name != "is_bool_indexer":
            raise AttributeError("_typ")
        return "npy_extension"

    def __array_function__(
        self, function: Callable[..., Any], types: Collection[type], arguments: Any, keywords: Any
    ) -> Any:
        name = function.__name__
        for kind in types:
            if not issubclass(kind, _KNOWN):
                return NotImplemented
        if (
            getattr(np, name, None) is not function
            and getattr(np.lib.stride_tricks, name, None) is not function
        ):
            module = "fft" if getattr(np.fft, name, None) is function else "linalg"
            name = (
                f"{module}.{name}" if getattr(getattr(np, module), name, None) is function else ""
            )
        if name not in FUNCTIONS:
            raise TypeError(
                f"bale has no {function.__module__}.{function.__name__}, and will not decompress "
                "the whole array for it unasked; pass np.asarray(a) if that fits in memory"
            )
        return FUNCTIONS[name](*arguments, **keywords)

    def __dlpack__(
        self,
        /,
        *,
        stream: None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> object:
        """Hands over wrapped memory itself, and otherwise a copy of the values."""
        if hasattr(self, "_shared") and not copy:
            values = self._memory()
        elif copy is False:
            raise BufferError("only wrapped memory can be handed over without a copy")
        else:  # before version 1, it cannot be marked as read-only
            values = self.__array__(copy=copy or (max_version or (0,))[0] < 1 or None)
        renamed = self._handle.dtype in ML_DTYPES
        values = values.view(f"u{values.itemsize}") if renamed else values
        capsule = values.__dlpack__(stream=stream, max_version=max_version, dl_device=dl_device)
        if renamed:
            _core.dlpack_from_unsigned(capsule, self._handle.dtype)
        return capsule

    def __dlpack_device__(self, /) -> tuple[int, int]:
        return 1, 0  # the CPU


_KNOWN = (Protocols, np.ndarray)
