"""Draws docs/images/benchmark.svg from the first table of docs/performance.md."""

import html
import re
from pathlib import Path

DOCS = Path(__file__).resolve().parents[1] / "docs"
SERIES = {"bale from files": "#1f6feb", "Best peer from files": "#afb8c1"}
LEFT, WIDTH, TOP, ROW, BAR = 250, 350, 58, 34, 13


def text(x: float, y: float, words: str, more: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {more}>{html.escape(words)}</text>'


def box(x: float, y: float, width: float, height: float, colour: str) -> str:
    return f'<rect x="{x:.0f}" y="{y:.0f}" width="{width:.0f}" height="{height}" fill="{colour}"/>'


def main() -> None:
    table = re.findall(r"^\| Job .*\n(?:\|.*\n)+", (DOCS / "performance.md").read_text(), re.M)[0]
    lines = table.replace("\N{MULTIPLICATION SIGN}", "").splitlines()
    header, _, *rows = ([cell.strip(" `") for cell in line.split("|")[1:]] for line in lines)
    speeds = [[float(row[header.index(name)]) for name in SERIES] for row in rows]
    scale, height = WIDTH / max(map(max, speeds)), TOP + ROW * len(rows) + 18
    parts = [box(0, 0, 640, height, "white")]
    parts.append(text(12, 20, "Speed over NumPy on uncompressed memory", 'font-weight="bold"'))
    labels = "bale, from files", "the best of python-blosc2 and Zarr with Dask, from files"
    for x, label, colour in zip((12, 160), labels, SERIES.values(), strict=True):
        parts += [box(x, 31, 11, 11, colour), text(x + 16, 41, label)]
    parts.append(box(LEFT + scale, TOP - 4, 1, ROW * len(rows), "#57606a"))
    parts.append(text(LEFT + scale, height - 8, "NumPy", 'text-anchor="middle"'))
    for index, (row, values) in enumerate(zip(rows, speeds, strict=True)):
        y = TOP + ROW * index
        parts.append(text(LEFT - 8, y + 17, row[0], 'text-anchor="end" font-family="monospace"'))
        for at, value, colour in zip((y, y + BAR), values, SERIES.values(), strict=True):
            end = LEFT + max(value, 1) * scale
            parts.append(box(LEFT, at, value * scale, BAR, colour))
            parts.append(text(end + 4, at + 11, f"{value:g}"))
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" width="640" height="{height}"'
    lines = [f'{opening} font-family="sans-serif" font-size="12" fill="#24292f">', *parts, "</svg>"]
    (DOCS / "images" / "benchmark.svg").write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
