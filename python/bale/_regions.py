"""The functions of `ndimage` for which SciPy gives something other than arrays."""

from typing import Any

import numpy as np

from ._array import Array, call, deliver


def _fill(target: Any, result: Array, name: str) -> None:
    if target.shape != result.shape:
        raise ValueError(f"`{name}` has shape {target.shape}, but the result has {result.shape}")
    deliver(lambda: result, target)


def label(input: Any, structure: Any = None, output: Any = None) -> Any:
    """Numbers the connected regions from 1, and gives those labels and their count.

    It reads the input now, once. If `output` is an array, that gets the labels.

    >>> labels, count = bale.ndimage.label([1, 1, 0, 1])
    >>> labels.tolist(), count
    ([1, 1, 0, 2], 2)
    """
    fills = isinstance(output, Array | np.ndarray)
    labels, count = call("ndimage.label", input, structure, output.dtype if fills else output)
    if not fills:
        return labels, int(count)
    _fill(output, labels, "output")
    return int(count)


def find_objects(input: Any, max_label: int = 0) -> list[tuple[slice, ...] | None]:
    """For each label from 1 on, the slices of its bounding box, or None if it does not occur."""
    boxes = call("ndimage.find_objects", input, max_label).tolist()
    return [None if box and not box[0][1] else tuple(slice(*ends) for ends in box) for box in boxes]


def center_of_mass(input: Any, labels: Any = None, index: Any = None) -> Any:
    """The centre of mass as a tuple, or a list of those for the regions in `index`."""
    centres = call("ndimage.center_of_mass", input, labels, index)
    return tuple(centres.tolist()) if centres.ndim == 1 else list(map(tuple, centres.tolist()))


def distance_transform_edt(
    input: Any,
    sampling: Any = None,
    return_distances: bool = True,
    return_indices: bool = False,
    distances: Any = None,
    indices: Any = None,
) -> Any:
    """The Euclidean distance from each element to the nearest zero, or the indices of that."""
    made = call("ndimage.distance_transform_edt", input, sampling, return_distances, return_indices)
    pending = list(made) if isinstance(made, tuple) else [made]
    results = []
    for name, wanted, target in [
        ("distances", return_distances, distances),
        ("indices", return_indices, indices),
    ]:
        if target is not None and not wanted:
            raise ValueError(f"return_{name} must be true if `{name}` is given")
        if target is not None:
            _fill(target, pending.pop(0), name)
        elif wanted:
            results.append(pending.pop(0))
    return tuple(results) if len(results) > 1 else results[0] if results else None
