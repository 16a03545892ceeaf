"""What the references of Python, C and the commands have in common."""

import re
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[2]


class Entry(NamedTuple):
    """Names that share one description, which is Markdown."""

    names: list[str]
    declaration: str
    description: str
    level: int = 2


class Page(NamedTuple):
    title: str
    language: str
    introduction: str
    entries: list[Entry]

    def markdown(self) -> str:
        parts = [f"# {self.title}", self.introduction]
        for entry in self.entries:
            heading = ", ".join(entry.names[:4]) + (", …" if len(entry.names) > 4 else "")
            parts.append(f"{'#' * entry.level} {escaped(heading)} {{#{anchor(entry.names[0])}}}")
            if entry.declaration:
                parts.append(fenced(entry.declaration, self.language))
            parts.append(entry.description)
        return "\n\n".join(parts) + "\n"


def anchor(name: str) -> str:
    return name.replace(" ", "-")


def fenced(code: str, language: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return f"{fence}{language}\n{code.rstrip()}\n{fence}"


def escaped(text: str) -> str:
    """Plain text as Markdown. What is between backticks stays code."""
    pieces = re.split(r"(`[^`]*`)", text)
    pieces[::2] = [re.sub(r"([\\*_\[])", r"\\\1", x).replace("<", "&lt;") for x in pieces[::2]]
    return "".join(pieces)


def prose(text: str) -> str:
    """A comment or a docstring as Markdown, with its lists, indented code and doctests."""
    parts = []
    for paragraph in filter(None, re.split(r"\n\s*\n", text.strip("\n"))):
        if paragraph.startswith(">>>"):
            parts.append(fenced(paragraph, "pycon"))
        elif all(line.startswith("  ") for line in paragraph.splitlines()):
            parts.append(fenced(paragraph, "text"))
        else:
            if len(re.findall(r"^\w+: ", paragraph, re.M)) > 1:
                paragraph = re.sub(r"^(\w+): ", r"- `\1`: ", paragraph, flags=re.M)
            parts.append(escaped(paragraph).replace("\n- ", "\n\n- "))
    return "\n\n".join(parts)
