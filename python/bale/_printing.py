"""The values that `repr` shows, where getting them takes little work."""

from typing import Any

import numpy as np

from . import _core
from ._base import sources

_MOST_WORK = 1 << 25  # elements, in all passes together
_MOST_SHOWN = 1 << 15


def _corners(array: Any) -> Any:
    """What NumPy prints of a large array, and one element for it to put the dots in place of."""
    edge = np.get_printoptions()["edgeitems"]
    ends = [*range(edge), 0, *range(-edge, 0)]
    return array.oindex[tuple(ends if n > len(ends) else slice(None) for n in array.shape)]


def values_as_text(array: Any) -> str | None:
    """Those of a small array, or the corners of a large one that is stored on this machine."""
    small = array.size <= np.get_printoptions()["threshold"]
    try:
        if array.kind == "ragged" or not (small or array.kind != "lazy"):
            return None
        if not small and any("://" in source for source in sources(array)):
            return None
        shown = array if small else _corners(array)
        if shown.size > _MOST_SHOWN or _core.count_work(shown._handle) > _MOST_WORK:
            return None
        values = np.asarray(shown)
    except Exception:  # the facts are wanted most when the array is closed or damaged
        return None
    return str(values) if small else np.array2string(values, threshold=0)
