"""How the labels that `sel` gets become the library's arguments."""

import sys
from typing import Any

import numpy as np

from ._attributes import Attributes
from ._base import Base
from ._operands import has_times, to_argument, to_operand, to_times


def to_label(x: Any) -> Any:
    if isinstance(x, slice):
        return slice(to_label(x.start), to_label(x.stop), to_label(x.step))
    if x is None or isinstance(x, Base | str):
        return to_argument(x)
    values = getattr(x, "values", x)
    attrs: dict[str, Any] = {}
    if dims := getattr(x, "dims", None):  # xarray's, which say what points to pick
        attrs["_ARRAY_DIMENSIONS"] = list(dims)
    values = to_times(values) if has_times(values) else np.asarray(values)
    cftime = sys.modules.get("cftime")
    if cftime and values.size and isinstance(first := values.flat[0], cftime.datetime):
        attrs |= {"units": "microseconds since 1970-01-01", "calendar": first.calendar}
        values = np.asarray(cftime.date2num(values, attrs["units"], first.calendar), np.int64)
    handle = to_operand(values)
    Attributes(handle).update(attrs)
    return handle
