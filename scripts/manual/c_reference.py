"""The C reference: a page for each public header, from its comments.

A comment at the margin describes the declarations after it, up to the next comment or empty line.
"""

import re
from collections.abc import Iterator

from .entry import ROOT, Entry, Page, prose

HEADERS = ROOT / "include" / "bale"
COMMENT = r"/\*(?:(?!\*/).)*\*/"
SCAFFOLDING = re.compile(
    r"^(#(if|else|endif|include).*|#define \w+(_H|_DECLS.*)|BALE_(BEGIN|END)_DECLS)\n", re.M
)
FUNCTION = re.compile(r"^(?:BALE_API|static inline)\b[^(;]*?(\w+)\(", re.M)
TYPEDEF = re.compile(r"^typedef [^(;{]*?(\w+)[;(]|^typedef [^(;{]*\(\*(\w+)\)|^} (\w+);", re.M)


def _text(comment: str) -> str:
    return prose(re.sub(r"^ \* ?", "", comment[2:-2].strip(), flags=re.M))


def _groups(source: str) -> Iterator[tuple[str, str]]:
    """Each comment with its declarations. Either may be empty."""
    comment, code, depth = "", "", 0
    for token in re.findall(rf"^{COMMENT}\n|^(?:{COMMENT}|[^\n])*\n", source + "\n", re.M | re.S):
        is_comment = token.startswith("/*")
        if depth == 0 and (is_comment or token == "\n"):
            if comment or code:
                yield comment, code
            comment, code = token.strip(), ""
        else:
            code += token
            bare = re.sub(COMMENT, "", token, flags=re.S)
            depth += bare.count("{") - bare.count("}")


def _names(code: str) -> list[str]:
    """The functions that it declares; or else its types, or else its macros."""
    types = ["".join(match) for match in TYPEDEF.findall(code)]
    others = re.findall(r"^(?:#define|struct) (\w+)", code, re.M)
    return list(dict.fromkeys(FUNCTION.findall(code) or types or others))


def _declaration(code: str) -> str:
    """Without the attributes that all functions have, and with the parameters wrapped anew."""

    def rewrap(match: re.Match[str]) -> str:
        first, *parameters = " ".join(match[1].split()).split(", ")
        lines = [first]
        for parameter in parameters:
            lines[-1] += ","
            if len(lines[-1]) + len(parameter) < 78:
                lines[-1] += " " + parameter
            else:
                lines.append("    " + parameter)
        return "\n".join(lines)

    return re.sub(r"^BALE_API\s+(?:BALE_MUST_CHECK\s+)?([^;]*;)", rewrap, code, flags=re.M)


def _page(name: str) -> Page:
    (opening, _), *groups = _groups(SCAFFOLDING.sub("\n", (HEADERS / name).read_text()))
    entries: list[Entry] = []
    introduction = _text(opening)
    for comment, code in groups:
        if names := _names(code):
            entries.append(Entry(names, _declaration(code), _text(comment)))
        elif entries:
            last = entries.pop()
            declaration = f"{last.declaration}\n{code}".strip()
            description = f"{last.description}\n\n{_text(comment)}".strip()
            entries.append(Entry(last.names, declaration, description))
        else:
            introduction += "\n\n" + _text(comment)
    return Page(name, "c", introduction, entries)


def pages() -> dict[str, Page]:
    names = [str(path.relative_to(HEADERS)) for path in HEADERS.rglob("*.h")]
    names.sort(key=lambda name: (name != "bale.h", "/" in name, name))
    return {name.removesuffix(".h"): _page(name) for name in names}
