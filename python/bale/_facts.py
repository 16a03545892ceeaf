"""How an array shows itself. None of this reads its elements."""

import html
from typing import Any


def _size(count: float) -> str:
    for unit in ("B", "kB", "MB", "GB", "TB", "PB"):
        if count < 999.5:
            return f"{count:.3g} {unit}"
        count /= 1000
    return f"{count:.3g} EB"


def as_text(info: dict[str, Any]) -> str:
    text = f"<bale.Array {info['kind']} shape={info['shape']} dtype={info['dtype']}"
    text += f" format={info['format']}" if "format" in info else ""
    text += f" nnz={info['entries']}" if info["kind"] == "sparse" else ""
    if info["codec"]:
        text += f" chunks={info['chunks']} codec={info['codec']}"
        text += f" ratio={info['ratio']:.3g}" if info["ratio"] else ""
    return text + ">"


def as_html(info: dict[str, Any]) -> str:
    rows = {name: info[name] for name in ("path", "shape", "dtype", "chunks", "blocks", "codec")}
    rows["size"] = _size(info["nbytes"])
    if info["ratio"]:
        rows |= {"stored": _size(info["cbytes"]), "ratio": f"{info['ratio']:.3g}"}
    left = 'style="text-align: left"'
    body = "".join(
        f"<tr><th {left}>{name}</th><td {left}>{html.escape(str(value))}</td></tr>"
        for name, value in rows.items()
        if value is not None
    )
    head = f"<tr><th {left}>bale.Array</th><th {left}>{info['kind']}</th></tr>"
    return f"<table><thead>{head}</thead><tbody>{body}</tbody></table>"
