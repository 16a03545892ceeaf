"""How an array was made from files, so that another process can make it again.

An open array, and a view of one, has a live recipe, which follows the file as the array does. A
lazy result has a frozen one: it names the state that each file had, and has snapshots of the rest.
"""

import contextlib
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Any, Literal, TypeVar

import numpy as np

from . import _core

T = TypeVar("T", bound="Traced")

# Beyond these a result has no recipe, and travels as values. A longer chain would overflow pickle's
# stack, and a larger NumPy operand is not worth a second copy.
_MAX_DEPTH = 50
_MAX_OPERAND = 1 << 20

_PLAIN = frozenset({str, int, float, type(None)})
_IN_MEMORY = ("compressed", "strided", "ragged", "sparse", "quantized")


@dataclass(eq=False, slots=True)
class Recipe:
    kind: Literal["file", "view", "frozen"]
    function: Callable[..., Any]
    arguments: tuple[Any, ...]
    keywords: dict[str, Any] = field(default_factory=dict)
    depth: int = 0
    watched: str | None = None  # what a commit to the file changes, once that is known


class Traced:
    """What every array has. `_made` is False until someone asks for the recipe."""

    __slots__ = ("_handle", "_made")

    def __init__(self, handle: _core.Handle, made: Recipe | Literal[False] | None = False) -> None:
        if type(handle) is not _core.Handle:
            raise TypeError("arrays are made by bale.asarray, bale.open and the like")
        self._handle, self._made = handle, made


def absolute(path: bytes) -> bytes:
    return path if b"://" in path else os.path.join(os.getcwdb(), path)


def recipe_of(array: Any) -> Recipe | None:
    if array._made is False:  # as a creator leaves it, which may have made a file
        from ._files import open

        info, array._made = array.info, None
        if info["path"] and info["kind"] in ("b2nd", "zarr", "npy"):
            mode = "r+" if array.flags.writeable and info["kind"] != "npy" else "r"
            how = {"mask_and_scale": info["stored_dtype"] is not None}
            array._made = Recipe("file", open, (absolute(os.fsencode(info["path"])), mode), how)
    made: Recipe | None = array._made
    return made


@contextlib.contextmanager
def untraced(array: Any) -> Iterator[None]:
    made, array._made = array._made, None
    try:
        yield
    finally:
        array._made = made


def depth_of(values: Any) -> int:
    """One more than the depth of the deepest recipe among the values; 0 if none has one."""
    depth = 0
    for value in values:
        if isinstance(value, Traced):
            if value._made is not None and (recipe := recipe_of(value)):
                depth = max(depth, recipe.depth + 1)
        elif type(value) in _PLAIN:
            continue
        elif type(value) in (list, tuple):
            depth = max(depth, depth_of(value))
        elif isinstance(value, np.ndarray) and value.nbytes > _MAX_OPERAND:
            return _MAX_DEPTH + 1
    return depth


def traced(
    kind: type[T],
    handle: _core.Handle,
    function: Callable[..., Any],
    arguments: tuple[Any, ...],
    keywords: dict[str, Any] | None = None,
    view: bool | None = None,
) -> T:
    """The array of the handle that a call gave. It has a recipe if a file is among its sources."""
    result = object.__new__(kind)
    result._handle, result._made = handle, None
    depth = depth_of((*arguments, *keywords.values()) if keywords else arguments)
    if not 0 < depth <= _MAX_DEPTH:
        return result
    if not (handle.describe()["flags"]["view"] if view is None else view):
        result._made = _freeze(Recipe("frozen", function, arguments, keywords or {}, depth))
    elif not (keywords and depth_of(keywords.values())):
        shapes = [x._handle.shape if isinstance(x, Traced) else None for x in arguments]
        result._made = Recipe("view", _view, (function, shapes, *arguments), keywords or {}, depth)
    return result


def _view(
    function: Callable[..., Any], shapes: list[Any], /, *arguments: Any, **keywords: Any
) -> Any:
    """A view shows the same elements after its base has grown."""
    bases = list(arguments)
    for index, shape in enumerate(shapes):
        if shape and bases[index].shape != shape:
            bases[index] = bases[index][tuple(map(slice, shape))]
            if bases[index].shape != shape:
                raise IndexError(f"a view was made of the shape {shape}, which a resize has cut")
    return function(*bases, **keywords)


def is_live(array: Any) -> bool:
    """Whether it is an open array, or a view of one."""
    recipe = recipe_of(array)
    if recipe is None or recipe.kind != "view":
        return recipe is not None and recipe.kind == "file"
    bases = [x for x in recipe.arguments if isinstance(x, Traced)]
    return bool(bases) and all(map(is_live, bases))


def _freeze(recipe: Recipe) -> Recipe:
    keywords = {name: frozen(value) for name, value in recipe.keywords.items()}
    return Recipe("frozen", recipe.function, frozen(recipe.arguments), keywords, recipe.depth)


def frozen(value: Any) -> Any:
    """What `make` turns into the present values, here or in another process."""
    if type(value) in (list, tuple):
        return type(value)(map(frozen, value))
    if isinstance(value, np.ndarray):
        return value.copy()
    if not isinstance(value, Traced):
        return value
    array: Any = value
    recipe = recipe_of(array)
    # A lazy result is in memory once it has been assigned to.
    if recipe is None or (
        recipe.kind == "frozen" and array.kind in _IN_MEMORY and not array.flags.lazy
    ):
        return type(array)(*_core.pin((array._handle,)))
    if recipe.kind != "file":
        return recipe if recipe.kind == "frozen" else _freeze(recipe)
    if recipe.watched is None:
        recipe.watched = _watched(array.info)
    return Recipe("frozen", _unchanged, (recipe, recipe.watched, _state(array, recipe.watched)))


def _watched(info: dict[str, Any]) -> str:
    path: str = info["path"] or ""
    if info["kind"] == "b2nd" and not info["contiguous"]:
        return f"{path}/chunks.b2frame"
    archive = next(filter(os.path.isfile, PurePath(path).parents), None)
    return str(archive or path)


def _state(array: Any, path: str) -> tuple[Any, ...]:
    with contextlib.suppress(OSError):
        status = os.stat(path)
        return array.shape, status.st_ino, status.st_size, status.st_mtime_ns
    return (array.shape,)


def _unchanged(array: Any, path: str, state: tuple[Any, ...]) -> Any:
    now = array.snapshot()
    if _state(now, path) != state:
        raise OSError(f"{path or 'a file'} has changed since this result was defined")
    return now


def make(value: Any, made: dict[int, Any] | None = None) -> Any:
    """Follows the recipes in `value`, each once."""
    made = {} if made is None else made
    if type(value) in (list, tuple):
        return type(value)(make(item, made) for item in value)
    if not isinstance(value, Recipe):
        return value
    if id(value) not in made:
        keywords = {name: make(item, made) for name, item in value.keywords.items()}
        made[id(value)] = value.function(*make(value.arguments, made), **keywords)
    return made[id(value)]
