"""Gathers the site's pages in build/manual: docs/, the files that it links to, and the reference.

The pages link to each other as files of the repository, so that they also read well there. The
menu follows docs/index.md: a section for each heading, with each page where it is first named.
"""

import json
import posixpath
import re
import shutil
from pathlib import Path
from typing import Any

from . import c_reference, command_reference, python_reference
from .entry import ROOT, fenced

HERE, STAGE = Path(__file__).parent, ROOT / "build" / "manual"
CODE_OR_LINK = re.compile(r"^```.*?^```|`[^`\n]*`|\]\((?!\w+:)([^)#]+)(#[^)]*)?\)", re.M | re.S)
LANGUAGES = {".c": "c", ".h": "c", ".py": "python", ".sh": "sh", ".yaml": "yaml"}
REFERENCES = {
    "Python": python_reference.pages,
    "C": c_reference.pages,
    "Commands": command_reference.pages,
}


def _is_binary(path: str) -> bool:
    file = ROOT / path
    return file.is_file() and not re.fullmatch("[^\0\ufffd]*", file.read_text(errors="replace"))


def _place(path: str) -> str:
    """Where a file or a folder of the repository is in the site."""
    if path.startswith("docs/"):
        return path.removeprefix("docs/")
    return f"source/{path}" if _is_binary(path) else f"source/{path.removesuffix('.md')}.md"


def _source(path: str) -> str:
    """A file as Markdown, and a folder as a list."""
    file = ROOT / path
    if file.suffix == ".md":
        # GitHub needs a bar in a table's code escaped, and Python-Markdown would show that.
        return re.sub(r"`[^`\n]*`", lambda code: code[0].replace("\\|", "|"), file.read_text())
    head = f"---\nsearch:\n  exclude: true\n---\n# {path}\n\n"
    if file.is_dir():
        return head + "".join(
            f"- [{x.name}]({file.name}/{x.name})\n" for x in sorted(file.iterdir())
        )
    return head + fenced(file.read_text(), LANGUAGES.get(file.suffix, "text"))


def _relinked(path: str, wanted: list[str]) -> str:
    """The page of `path`. Adds the files outside docs/ that it links to, to `wanted`."""

    def relink(match: re.Match[str]) -> str:
        if not match[1]:
            return match[0]
        target = posixpath.normpath(posixpath.join(posixpath.dirname(path), match[1]))
        if not (ROOT / target).exists():
            raise SystemExit(f"{path} links to {match[1]}, which does not exist")
        if not target.startswith("docs/") and target not in wanted:
            wanted.append(target)
        link = posixpath.relpath(_place(target), posixpath.dirname(_place(path)) or ".")
        return f"]({link}{match[2] or ''})"

    return CODE_OR_LINK.sub(relink, _source(path))


def _menu() -> list[Any]:
    menu: list[Any] = [{"Questions": "index.md"}]
    seen = {"reference.md"}
    for section in (ROOT / "docs/index.md").read_text().split("\n## ")[1:]:
        links = dict.fromkeys(re.findall(r"\]\(([^)#]+\.md)\)", section))
        if pages := [_place(posixpath.normpath(f"docs/{x}")) for x in links if x not in seen]:
            menu.append({section.partition("\n")[0]: pages})
        seen.update(links)
    return menu


def _write(place: str, content: bytes) -> None:
    (STAGE / place).parent.mkdir(parents=True, exist_ok=True)
    (STAGE / place).write_bytes(content)


def _stage_pages() -> None:
    shutil.rmtree(STAGE, ignore_errors=True)
    shutil.copytree(ROOT / "docs", STAGE)
    shutil.copytree(HERE / "assets", STAGE, dirs_exist_ok=True)
    wanted = [str(page.relative_to(ROOT)) for page in (ROOT / "docs").rglob("*.md")]
    for path in wanted:  # it grows meanwhile
        if _is_binary(path):
            _write(_place(path), (ROOT / path).read_bytes())
        else:
            _write(_place(path), _relinked(path, wanted).encode())


def _stage_reference() -> list[Any]:
    """Gives its part of the menu."""
    index = (STAGE / "reference.md").read_text()
    menu: list[Any] = ["reference.md"]
    for title, make in REFERENCES.items():
        pages = {f"reference/{title.lower()}/{name}.md": page for name, page in make().items()}
        for place, page in pages.items():
            _write(place, page.markdown().encode())
        menu.append({title: [{page.title: place} for place, page in pages.items()]})
        links = ", ".join(f"[{page.title}]({place})" for place, page in pages.items())
        index += f"\n## {title}\n\n{links}\n"
    _write("reference.md", index.encode())
    return menu


if __name__ == "__main__":
    _stage_pages()
    nav = json.dumps([*_menu(), {"Reference": _stage_reference()}])
    STAGE.with_suffix(".yml").write_text(f"{(HERE / 'settings.yml').read_text()}nav: {nav}\n")
