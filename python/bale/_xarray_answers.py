"""What xarray is told when it asks an array for `chunks` or for `__array_namespace__`.

It takes any `chunks` for Dask's, and fails on the shape of a chunk as on None. To an array with a
namespace it assigns rows times columns as if they were points, and it selects no points from one.
It has no hook by which to adapt an array that a user puts into a DataArray, so the caller is looked
at.
"""

import sys
import traceback
import warnings
from collections.abc import Callable
from types import FrameType
from typing import Any, TypeVar, cast

from ._config import config

F = TypeVar("F", bound=Callable[..., Any])


class _Undivided(tuple[Any, ...]):
    """One chunk along each axis. It is false, since no other array or file should follow it."""

    def __bool__(self) -> bool:
        return False


def is_asking() -> bool:
    """Whether xarray called the caller, itself or through its check of a protocol."""
    module: str = sys._getframe(2).f_globals.get("__name__", "")
    return module.startswith("xarray.") or module == "typing"


def plain_if_asked(position: Any) -> Any:
    """One position is computed at once for xarray, which indexes by no 0-d array but Dask's."""
    if position.ndim:
        return position
    frame: FrameType | None = sys._getframe()
    while frame and frame.f_globals.get("__name__", "").startswith("bale."):
        frame = frame.f_back
    is_xarray = frame and frame.f_globals.get("__name__", "").startswith("xarray.")
    return position.__array__() if is_xarray else position


# The functions of xarray that hand a whole array to another library, and the calls that use them.
_LOADERS = {"_push": "ffill, bfill or max_gap", "_access_through_series": "`.dt`"}


def warn_of_loading(nbytes: int) -> None:
    """If xarray is turning more than the budget into a NumPy array, unasked by its user."""
    if nbytes < 1 << 20 or "xarray" not in sys.modules or nbytes <= config().memory:
        return
    for frame, _ in traceback.walk_stack(sys._getframe()):
        call = _LOADERS.get(frame.f_code.co_name)
        if call and frame.f_globals.get("__name__", "").startswith("xarray."):
            warnings.warn(
                f"xarray loads all {nbytes} bytes of a bale array for {call}, beyond the memory "
                'budget; "Calls that load the data" in docs/xarray.md says what to call instead',
                RuntimeWarning,
                stacklevel=3,
            )


def is_packing(frame: FrameType) -> bool:
    """Whether that is xarray's encoder, which scales its own copy by `-=` and `/=`."""
    return frame.f_code.co_qualname == "CFScaleOffsetCoder.encode"


def _reads_outer(frame: FrameType | None) -> bool:
    """The other adapter reads rows times columns an axis at a time, which is many times faster."""
    if frame is None or frame.f_code.co_name != "__getitem__":
        return False
    return type(frame.f_locals.get("indexer")).__name__ == "OuterIndexer"


def except_for_indexing(method: F) -> F:
    """Hides it where xarray picks an adapter, which is then the one that indexes as NumPy does."""

    class Descriptor:
        def __get__(self, array: object, kind: type) -> Any:
            asker = sys._getframe().f_back
            if asker and asker.f_code.co_name == "as_indexable" and not _reads_outer(asker.f_back):
                raise AttributeError(method.__name__)
            return method.__get__(array, kind)

    return cast(F, Descriptor())


def answer(shape: tuple[int, ...]) -> tuple[Any, ...] | None:
    asker = sys._getframe(2).f_back
    if asker and asker.f_code.co_qualname.startswith("contains_only_chunked_or_numpy"):
        raise AttributeError("chunks")  # or xarray would leave a group-by to flox, and so to NumPy
    if asker and asker.f_code.co_qualname == "ZarrStore.set_variables":
        return None  # boxes are written one at a time, so a region may cut through Zarr's chunks
    return _Undivided((length,) for length in shape)
