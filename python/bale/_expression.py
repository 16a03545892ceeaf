"""Expressions as text."""

from typing import Any

from . import _core
from ._array import Array
from ._operands import to_operand


class Expression:
    """A parsed expression. Call it with any operands, any number of times."""

    __slots__ = ("_parsed", "text")

    def __init__(self, text: str) -> None:
        self._parsed = _core.prepare(text)
        self.text = text

    def __call__(self, /, **operands: Any) -> Array:
        pairs = tuple((name, to_operand(value)) for name, value in operands.items())
        return Array(_core.bind(self._parsed, pairs))

    def __reduce__(self) -> tuple[Any, ...]:
        return Expression, (self.text,)

    def __repr__(self) -> str:
        return f"bale.prepare({self.text!r})"


def prepare(text: str) -> Expression:
    """Parses an expression once, to be run with many operands.

    >>> scale = bale.prepare("x * k")
    >>> scale(x=bale.arange(3), k=2).tolist()
    [0, 2, 4]
    """
    return Expression(text)


def evaluate(text: str, /, **operands: Any) -> Array:
    """The lazy array that `text` stands for. The syntax is Python's, but no code is run.

    >>> float(bale.evaluate("sum(a * a) + k", a=bale.arange(4), k=0.5))
    14.5
    """
    return Expression(text)(**operands)
