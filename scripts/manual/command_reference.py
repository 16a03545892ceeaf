"""The reference of the commands, from the program's own help."""

import re
import subprocess

from .entry import ROOT, Entry, Page, fenced, prose


def _help(*command: str) -> str:
    return subprocess.check_output([ROOT / "build/bin/bale", *command, "--help"], text=True)


def pages() -> dict[str, Page]:
    overview, entries = _help(), []
    for name in re.findall(r"^  (\w+)  +[A-Z]", overview, re.M):
        summary, _, usage = _help(name).partition("\n\n")
        entries.append(Entry([f"bale {name}"], "", f"{prose(summary)}\n\n{fenced(usage, 'text')}"))
    return {"bale": Page("The program bale", "text", fenced(overview, "text"), entries)}
