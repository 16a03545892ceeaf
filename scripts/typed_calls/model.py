"""From the rows of the table to the parameters and options that they have in C."""

import ast
import ctypes
import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .lexicon import KINDS, OUTPUTS, RENAMED, SERVED_BY, SPELLINGS

OPTIONS_SIZE = 192  # BALE_TYPED_OPTIONS_SIZE: a new option takes its room from `reserved`


def _struct(*types: Any) -> Any:
    fields = [(f"field{i}", each) for i, each in enumerate(types)]
    return type("Struct", (ctypes.Structure,), {"_fields_": fields})


_LIST = _struct(ctypes.c_void_p, ctypes.c_int64)

# Of each bale_typed_kind: its type in C, and in ctypes.
TYPES: dict[str, tuple[str, Any]] = {
    "array": ("bale_array *", ctypes.c_void_p),
    "dtype": ("const bale_dtype *", ctypes.c_void_p),
    "text": ("const char *", ctypes.c_char_p),
    "bool": ("bool ", ctypes.c_bool),
    "axis": ("int ", ctypes.c_int),
    "integer": ("int64_t ", ctypes.c_int64),
    "double": ("double ", ctypes.c_double),
    "optional_bool": ("bale_optional_bool ", _struct(ctypes.c_bool, ctypes.c_bool)),
    "optional_integer": ("bale_optional_integer ", _struct(ctypes.c_bool, ctypes.c_int64)),
    "optional_double": ("bale_optional_double ", _struct(ctypes.c_bool, ctypes.c_double)),
    "integers": ("bale_integers ", _LIST),
    "doubles": ("bale_doubles ", _LIST),
    "texts": ("bale_texts ", _LIST),
    "arrays": ("bale_arrays ", _LIST),
    "spread": ("bale_arrays ", _LIST),
}


@dataclass(frozen=True)
class Parameter:
    name: str
    spelling: str  # in C
    kind: str
    default: str = ""  # in Python's syntax


@dataclass
class Function:
    name: str
    topic: str
    signature: str
    summary: str
    parameters: list[Parameter] = field(default_factory=list)
    axis: Parameter | None = None
    options: list[Parameter] = field(default_factory=list)

    @property
    def symbol(self) -> str:
        return "bale_" + RENAMED.get(self.name, self.name).replace(".", "_").rstrip("_")

    @property
    def outputs(self) -> list[str]:
        """Empty where it gives a list."""
        return OUTPUTS.get(self.name, "result").replace("*", "").split()

    @property
    def takes_context(self) -> bool:
        return not any(each.kind in ("array", "arrays", "spread") for each in self.parameters)

    @property
    def reserved_words(self) -> int:
        used = ctypes.sizeof(_struct(*(TYPES[each.kind][1] for each in self.options)))
        return (OPTIONS_SIZE - used) // 8


def _kind(function: str, name: str, default: ast.expr | None) -> str:
    value = None if default is None else ast.literal_eval(default)
    implied = {bool: "bool", int: "integer", float: "double", str: "text", tuple: "integers"}
    module = function.partition(".")[0]
    for key in (f"{function} {name}", f"{module}. {name}", name):
        if key in KINDS:
            return KINDS[key]
    return implied.get(type(value), "array")


def _options(function: str, name: str, default: ast.expr) -> Iterator[Parameter]:
    value = ast.literal_eval(default)
    for choice in _kind(function, name, default).split():
        spelling, _, kind = choice.rpartition(":")
        if kind in ("bool", "integer", "double") and (value is None or value):
            kind = f"optional_{kind}"
        yield Parameter(name, spelling or SPELLINGS.get(name, name), kind, ast.unparse(default))


def describe(name: str, topic: str, signature: str, summary: str) -> Function:
    function = Function(name, topic, signature, summary)
    [definition] = ast.parse(f"def f({signature}): pass").body
    assert isinstance(definition, ast.FunctionDef)
    given = definition.args
    leading = given.posonlyargs + given.args
    defaults = [None] * (len(leading) - len(given.defaults)) + given.defaults
    everything = zip(leading + given.kwonlyargs, defaults + given.kw_defaults, strict=True)
    for argument, default in everything:
        each = argument.arg
        if default is None or argument in given.posonlyargs:
            kind = "axis" if each in ("axis1", "axis2") else _kind(name, each, default)
            function.parameters.append(Parameter(each, SPELLINGS.get(each, each), kind))
        elif each == "axis" and type(ast.literal_eval(default)) is int:
            function.axis = Parameter(each, each, "axis")
        else:
            function.options += _options(name, each, default)
    if given.vararg:
        function.parameters.append(Parameter(given.vararg.arg, given.vararg.arg, "spread"))
    return function


def _rows(lister: Any, struct: Any) -> Iterator[Any]:
    lister.restype = ctypes.c_bool
    for index in itertools.count():
        row = ctypes.create_string_buffer(256)  # with room for the struct to grow
        if not lister(row, index):
            return
        yield struct.from_buffer(row)


def read_table(library: Path) -> list[Function]:
    loaded = ctypes.CDLL(str(library))
    text, reserved = ctypes.c_char_p, ctypes.c_uint64 * 4
    functions = {}
    for row in _rows(loaded.bale_function_at, _struct(text, text, ctypes.c_int, reserved)):
        if row.field0 == row.field1 and row.field2 <= 2:
            name = row.field0.decode()
            signature = "x, /" if row.field2 == 1 else "x1, x2, /"
            functions[name] = describe(name, "elementwise", signature, "")
    for row in _rows(loaded.bale_routine_at, _struct(text, text, text, text, reserved)):
        name, signature, summary, topic = (getattr(row, f"field{i}").decode() for i in range(4))
        functions[name] = describe(name, topic, signature, summary)
    return [function for name, function in functions.items() if name not in SERVED_BY]
