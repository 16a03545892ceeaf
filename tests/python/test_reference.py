"""The generated reference has every public name, and describes each."""

import inspect
import re
import subprocess
import sys

import bale
import pytest
from support import PROGRAM, ROOT

sys.path.append(str(ROOT))
from scripts.manual import c_reference, command_reference, python_reference


def described(reference):
    entries = [entry for page in reference.pages().values() for entry in page.entries]
    return {name: entry.description for entry in entries for name in entry.names}


def test_every_python_name_is_described():
    names = described(python_reference)
    public = {"bale.lib.stride_tricks.sliding_window_view"}
    for module in "", ".fft", ".linalg", ".ndimage", ".ragged", ".random", ".sparse", ".strings":
        owner = sys.modules[f"bale{module}"]
        public |= {
            f"bale{module}.{name}"
            for name, value in vars(owner).items()
            if callable(value) and name[0] != "_" and name in owner.__all__
        }
    for owner in bale.Array, bale.Group, bale.random.Generator:
        public |= {
            f"{owner.__name__}.{name}"
            for name, value in inspect.getmembers(owner)
            if name[0] != "_"
            and (isinstance(value, property) or getattr(value, "__module__", "").startswith("bale"))
        }
    assert len(public) > 500
    assert public - set(names) == set()
    assert [name for name, text in names.items() if not text] == []


def test_every_exported_c_function_is_described():
    names = described(c_reference)
    symbols = subprocess.check_output(["nm", "-D", ROOT / "build/lib/libbale.so"], text=True)
    exported = re.findall(r" T (bale_\w+)", symbols)
    assert len(exported) > 400
    assert [name for name in exported if not names.get(name)] == []


def test_every_command_is_described_with_its_options():
    names = described(command_reference)
    listing = subprocess.check_output([PROGRAM, "--help"], text=True).split("\n\n")[2]
    assert list(names) == [f"bale {line.split()[0]}" for line in listing.splitlines()]
    assert "--memory SIZE" in names["bale eval"]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("x[i] * y_1 < 2, `a[i] * b`", r"x\[i] \* y\_1 &lt; 2, `a[i] * b`"),
        ("Rules:\n- one\n- two", "Rules:\n\n- one\n\n- two"),
        ("Adds.\n\n>>> 1 + 1\n2", "Adds.\n\n```pycon\n>>> 1 + 1\n2\n```"),
    ],
)
def test_comments_become_markdown(source, expected):
    assert c_reference.prose(source) == expected


def test_the_index_leads_to_every_page():
    """The site's menu is made from it."""
    linked = set(re.findall(r"\]\(([^)#]+\.md)\)", (ROOT / "docs/index.md").read_text()))
    pages = {str(page.relative_to(ROOT / "docs")) for page in (ROOT / "docs").rglob("*.md")}
    assert pages - linked == {"index.md"}
