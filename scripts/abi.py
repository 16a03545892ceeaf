"""Checks that programs which were built for the last release run with this build of the library.

The interface is a list of facts: the type of each function and field, the size of each struct, the
offset of each field, and the value of each constant. Under one soname facts may only be added.
`reserved` is no fact, so a new field may take its room.

usage: abi.py LIBRARY [--record]
"""

import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
BASELINE = ROOT / "tests/fixtures/abi.txt"

Node = dict[str, Any]


def _run(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def declarations(include: Path) -> list[Node]:
    """Clang's syntax trees of what the public headers declare."""
    dump = ["-fsyntax-only", "-Xclang", "-ast-dump=json"]
    nodes = json.loads(_run("clang", *dump, include / "bale/bale.h"))["inner"]
    return [n for n in nodes if n["kind"] == "EnumDecl" or n.get("name", "").startswith("bale_")]


def children(node: Node, *kinds: str) -> list[Node]:
    return [each for each in node.get("inner", []) if each["kind"] in kinds]


def _fields(record: Node) -> Iterator[Node]:
    """With those of its anonymous unions."""
    for each in children(record, "FieldDecl", "RecordDecl"):
        if each["kind"] == "RecordDecl":
            yield from _fields(each)
        elif each.get("name", "reserved") != "reserved":
            yield each


def _statements(node: Node) -> Iterator[tuple[str, str]]:
    """Facts as formats for printf, each with the number that the compiler has to work out."""
    kind, name = node["kind"], node.get("name")
    if kind == "EnumDecl":
        for each in children(node, "EnumConstantDecl"):
            yield f"{each['name']} = %lld", each["name"]
    elif kind == "RecordDecl" and node.get("completeDefinition"):
        yield f"{name} has %lld bytes", f"sizeof({name})"
        for each in _fields(node):
            field, spelling = each["name"], each["type"]["qualType"]
            yield f"{name}.{field} at %lld: {spelling}", f"offsetof({name}, {field})"
    elif kind != "RecordDecl" and node.get("storageClass") != "static":
        spelling = node["type"]["qualType"]
        if not spelling.startswith(("struct ", "enum ")):
            yield f"{name}: {spelling}", "0"


def facts(include: Path) -> set[str]:
    header = include / "bale/bale.h"
    prints = "".join(
        f'printf("{text}\\n", (long long){number});\n'
        for node in declarations(include)
        for text, number in _statements(node)
    )
    with tempfile.TemporaryDirectory() as folder:
        source, program = Path(folder, "facts.c"), Path(folder, "facts")
        source.write_text(f"#include <stdio.h>\nint main(void) {{\n{prints}}}\n")
        _run("clang", "-w", "-include", header, source, "-o", program)
        found = set(_run(program).splitlines())
    macros = re.findall(
        r"^#define (BALE_\w+) ([^\"_\n].*)", _run("clang", "-E", "-dM", header), re.M
    )
    return found | {f"{name} = {value}" for name, value in macros}


def interface(library: Path, include: Path = ROOT / "include") -> list[str]:
    """The soname, and then the facts. What is declared counts only if the library exports it."""
    soname = re.findall(r"SONAME +(\S+)", _run("objdump", "-p", library))[0]
    exported = set(_run("nm", "-D", "--defined-only", "-j", library).split())
    symbols = {n["name"] for n in declarations(include) if n["kind"] in ("FunctionDecl", "VarDecl")}
    missing = symbols - exported
    return [soname, *sorted(fact for fact in facts(include) if fact.split(":")[0] not in missing)]


def broken(old: list[str], new: list[str]) -> list[str]:
    """The facts that programs which load the new library may rely on in vain."""
    return sorted(set(old) - set(new)) if old[0] == new[0] else []


def main(library: str, *options: str) -> str | None:
    old, new = BASELINE.read_text().splitlines(), interface(Path(library))
    if lost := broken(old, new):
        advice = f"Restore these facts of {old[0]}, or raise BALE_VERSION to change the soname:"
        return "\n  ".join([advice, *lost])
    if "--record" in options:
        BASELINE.write_text("\n".join(new) + "\n")
    return None


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
