"""The functions of `scipy.ndimage`: lazy, and for images and volumes of any size.

>>> import bale
>>> bale.ndimage.generate_binary_structure(1, 1).tolist()
[True, True, True]
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from ._array import Array, deliver
from ._functions import routine
from ._methods import ROUTINES, described
from ._regions import center_of_mass as center_of_mass
from ._regions import distance_transform_edt as distance_transform_edt
from ._regions import find_objects as find_objects
from ._regions import label as label

_PREFIX = "ndimage."


def _function(name: str) -> Callable[..., Any]:
    """The library takes a dtype for `output`. An array gives its dtype, and gets the result."""
    make, (signature, summary) = routine(name), ROUTINES[name]
    parameters = [word.partition("=")[0] for word in signature.split(", ")]
    if "output" not in parameters:
        return make
    place = parameters.index("output")

    def function(*arguments: Any, **keywords: Any) -> Any:
        positional = place < len(arguments)
        output = arguments[place] if positional else keywords.get("output")
        if not isinstance(output, Array | np.ndarray):
            return make(*arguments, **keywords)
        if positional:
            arguments = (*arguments[:place], output.dtype, *arguments[place + 1 :])
        else:
            keywords["output"] = output.dtype
        if "output_shape" in parameters[len(arguments) :] and keywords.get("output_shape") is None:
            keywords["output_shape"] = output.shape
        return deliver(lambda: _of_shape(make(*arguments, **keywords), output.shape), output)

    return described(function, name, signature, summary)


def _of_shape(result: Any, shape: tuple[int, ...]) -> Any:
    if isinstance(result, Array) and result.shape != shape:
        raise ValueError(f"`output` has shape {shape}, but the result has {result.shape}")
    return result


_TABLE = {n.removeprefix(_PREFIX): _function(n) for n in ROUTINES if n.startswith(_PREFIX)}
for _name, _made in _TABLE.items():
    globals().setdefault(_name, _made)
__all__ = sorted(_TABLE)


def __getattr__(name: str) -> Any:
    """Lets type checkers accept the functions of the library's table."""
    raise AttributeError(f"module 'bale.ndimage' has no attribute {name!r}")
