"""The Python reference, by introspection: a page for each public module and large class."""

import importlib
import inspect
import pkgutil
import textwrap
from collections.abc import Iterator
from types import ModuleType, SimpleNamespace
from typing import Any, Unpack, get_args, get_origin

import bale

from .entry import Entry, Page, prose

CLASSES_WITH_PAGES = (bale.Array, bale.Group)


def _is_ours(thing: Any) -> bool:
    return str(getattr(thing, "__module__", "")).partition(".")[0] == "bale"


def _description(thing: Any) -> str:
    """With the keywords that its `**` takes, if its annotation lists them."""
    text = prose(inspect.cleandoc(thing.__doc__ or ""))
    for annotation in inspect.get_annotations(thing).values() if callable(thing) else ():
        origin: object = get_origin(annotation)
        if text and origin is Unpack:
            keywords = ", ".join(f"`{name}`" for name in get_args(annotation)[0].__annotations__)
            text += f"\n\nFurther keywords: {keywords}."
    return text


def _call(name: str, function: Any, is_method: bool = False) -> str:
    """Its signature without annotations, which for NumPy's types run to many lines."""
    try:
        parameters = list(inspect.signature(function).parameters.values())[is_method:]
    except ValueError:  # a class that is written in C
        return name
    signature = inspect.Signature([x.replace(annotation=x.empty) for x in parameters])
    return textwrap.fill(f"{name}{signature}", 80, subsequent_indent="    ")


def _members(owner: type, level: int) -> Iterator[Entry]:
    """Those that bale defines, except plain fields, and hooks that another library describes."""
    foreign = {key for base in owner.__mro__ if not _is_ours(base) for key in vars(base)}
    for key in sorted(dir(owner), key=str.lower):
        home = next(base for base in owner.__mro__ if key in vars(base))
        member, title = vars(home)[key], f"{owner.__name__}.{key}"
        if key.startswith("_") or not _is_ours(home) or (key in foreign and not member.__doc__):
            continue
        if isinstance(member, property):
            yield Entry([title], "", _description(member), level)
        elif inspect.isfunction(member):
            yield Entry([title], _call(title, member, True), _description(member), level)
        elif isinstance(member, classmethod | staticmethod):
            bound = getattr(owner, key)
            yield Entry([title], _call(title, bound), _description(bound), level)


def _entries(name: str, thing: Any) -> Iterator[Entry]:
    if isinstance(thing, SimpleNamespace):
        for key, member in vars(thing).items():
            yield from _entries(f"{name}.{key}", member)
    elif not _is_ours(thing):
        source = "ml_dtypes" if "ml_dtypes" in repr(thing) else "numpy"
        short = name.partition(".")[2]
        yield Entry([name], "", f"The same as `{source}.{short}`.")
    elif any(thing is owner for owner in CLASSES_WITH_PAGES):
        yield Entry([name], "", f"A class with [a page of its own]({name}.md).")
    else:
        yield Entry([name], _call(name, thing), _description(thing))
        if isinstance(thing, type):
            yield from _members(thing, 3)


def _module_page(module: ModuleType) -> Page:
    entries: list[Entry] = []
    for key in sorted(module.__all__, key=str.lower):
        if not isinstance(thing := getattr(module, key), ModuleType):
            entries += _entries(f"{module.__name__}.{key}", thing)
    return Page(module.__name__, "python", _description(module), entries)


def modules() -> list[ModuleType]:
    names = [module.name for module in pkgutil.iter_modules(bale.__path__)]
    public = [name for name in names if not name.startswith(("_", "libbale"))]
    return [bale, *(importlib.import_module(f"bale.{name}") for name in public)]


def pages() -> dict[str, Page]:
    first, *others = map(_module_page, modules())
    classes = [
        Page(f"bale.{owner.__name__}", "python", _description(owner), list(_members(owner, 2)))
        for owner in CLASSES_WITH_PAGES
    ]
    return {page.title: page for page in (first, *classes, *others)}
