"""Runs every example in the manual and in the docstrings.

A page's blocks run in order, in one folder. One that starts with a comment that is a file's name is
saved under that name. A `text` block right after another is what that prints. The C fragments of a
page are one program. Commands that build or install bale are left to tests/install.sh.
"""

import contextlib
import doctest
import importlib
import io
import os
import pkgutil
import re
import subprocess
import sys
from pathlib import Path

import bale
import blosc2
import h5py
import numpy as np
import pytest
import rasterio
import tifffile
import zarr
from support import PROGRAM, ROOT, field

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```\n(?:\n```text\n(.*?)^```\n)?", re.M | re.S)
FILE_NAME = re.compile(r"(?:#|/\*) ([\w-]+\.(?:py|c|txt))\b")
C_FUNCTION = re.compile(r"^static .*?^}\n", re.M | re.S)
INSTALLING = re.compile(
    r"^(make|cmake \S+ build|micromamba|pip|sudo|scripts/|python3 -m venv|export \w*PATH).*\n", re.M
)
NAVY_WINDS = Path("/usr/share/ferret-vis/data/monthly_navy_winds.cdf")

FRAGMENTS = """#include <bale/bale.h>
#include <math.h>
#include <stdio.h>
#define TRY(call) do { if ((call) != BALE_OK) return !!fputs(error.message, stderr); } while (0)
%s
int main(void) {
bale_error error;
%s
return 0;
}
"""


def navy_winds(path):
    if not NAVY_WINDS.exists() and not os.environ.get("CI"):
        pytest.skip("it needs Debian's ferret-datasets")
    path.symlink_to(NAVY_WINDS)


def hdf5(path, name):
    path.parent.mkdir(parents=True, exist_ok=True)
    with h5py.File(path, "w") as file:
        file[name] = np.arange(6.0).reshape(2, 3)


def scenes(path):
    place = {"crs": 32621, "transform": rasterio.Affine(20, 0, 6e5, 0, -20, 72e5), "nodata": 0}
    for day, name in np.ndindex(3, 3):
        (path / str(day)).mkdir(parents=True, exist_ok=True)
        band = path / str(day) / f"{('B04', 'B8A', 'SCL')[name]}.tif"
        with rasterio.open(band, "w", "GTiff", 120, 120, 1, dtype="uint16", **place) as file:
            file.write(np.full((120, 120), day + name + 1), 1)


def cells(path):
    z, y, x = np.ogrid[:24, :64, :64]
    inside = (z - 12) ** 2 + (y % 32 - 16) ** 2 + (x % 32 - 16) ** 2 < 50
    tifffile.imwrite(path, np.where(inside, 900, 100).astype("uint16"))


# The files that examples take for granted. Each is made for the pages that name it.
SAMPLES = {
    "winds.nc": navy_winds,
    "scene.tif": lambda path: tifffile.imwrite(
        path, field("landsat8_u16"), photometric="rgb", planarconfig="separate", tile=(256, 256)
    ),
    "scenes/": scenes,
    "cells.tif": cells,
    "red.tif": lambda path: tifffile.imwrite(path, np.eye(4, dtype="uint8")),
    "green.tif": lambda path: tifffile.imwrite(path, np.eye(4, dtype="uint8")),
    "scan.bin": lambda path: path.write_bytes(bytes(1024 + 2 * 512 * 512)),
    "run.h5": lambda path: hdf5(path, "pressure"),
    "era/": lambda path: hdf5(path / "2000" / "day1.nc", "t2m"),
}


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    """That of a user who has installed bale."""
    prefix = tmp_path_factory.mktemp("prefix")
    subprocess.run(["cmake", "--install", ROOT / "build", "--prefix", prefix], check=True)
    folders = [PROGRAM.parent, Path(sys.executable).parent, os.environ["PATH"]]
    return {
        "PATH": os.pathsep.join(map(str, folders)),
        "PYTHONPATH": str(Path(bale.__file__).parents[1]),
        "PKG_CONFIG_PATH": f"{prefix}/lib/pkgconfig",
        "LD_LIBRARY_PATH": f"{prefix}/lib",
        "CMAKE_PREFIX_PATH": str(prefix),
    }


def shell(script, environment):
    command = ["bash", "-e", "-o", "pipefail", "-c", script]
    done = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)
    assert done.returncode == 0, script + done.stderr
    return done.stdout


def run_c(source, environment):
    Path("example.c").write_text(source)
    build = "cc -std=c11 example.c $(pkg-config --cflags --libs bale) -lm -o example"
    return shell(f"{build}\n./example", environment)


def on_loopback(code, request, folder):
    """Examples that read from servers get the tests' own."""
    if "https://example.org" in code:
        bale.save("served.zarr", {"u": np.ones(3)})
        url = request.getfixturevalue("server").url
        code = code.replace("https://example.org/winds.zarr", f"{url}/served.zarr")
    if "s3://bucket" in code:
        SAMPLES["red.tif"](folder / "red.tif")
        url = request.getfixturevalue("bucket").upload(folder / "red.tif")
        code = code.replace("s3://bucket/scene.tif", url)
    if "s3://results" in code:
        code = code.replace("s3://results", request.getfixturevalue("s3").url)
    assert not re.search(r"https://|s3://(?!arrays/)", code)
    return code.replace("/var/tmp", str(folder))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_of_a_page_run(page, environment, tmp_path, monkeypatch, request):
    monkeypatch.chdir(tmp_path)
    Path("examples").symlink_to(ROOT / "examples")
    blocks = BLOCK.findall(page.read_text())
    for name, make in SAMPLES.items():
        if any(name in code for _, code, _ in blocks):
            make(Path(name))
    names, fragments = {}, []
    with bale.config():
        for language, code, expected in blocks:
            code, printed = on_loopback(code, request, tmp_path), io.StringIO()
            if named := FILE_NAME.match(code):
                Path(named[1]).write_text(code)
            elif language == "python":
                with contextlib.redirect_stdout(printed):
                    exec(code, names)
            elif language == "sh":
                printed.write(shell(INSTALLING.sub("", code), environment))
            elif language == "c" and "int main" in code:
                printed.write(run_c(code, environment))
            elif language == "c":
                fragments.append(code)
            else:
                assert language in ("json", "text")
            assert not expected or printed.getvalue() == expected
    if fragments:
        code = "".join(fragments)
        run_c(
            FRAGMENTS % ("".join(C_FUNCTION.findall(code)), C_FUNCTION.sub("", code)), environment
        )


@pytest.mark.parametrize("column", ["NumPy", "python-blosc2", "Zarr", "bale"])
def test_the_tables_for_migrants_run(column, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("table.csv").write_text("1,2\n3,4\n")
    if column == "bale":
        zarr.zeros(3, store="z.zarr")
    make = {"NumPy": np.array, "python-blosc2": blosc2.asarray, "Zarr": zarr.array}
    x, cells = np.arange(12.0).reshape(3, 4), []
    for table in re.findall(r"(?:^\|.*\n)+", (ROOT / "docs" / "migrating.md").read_text(), re.M):
        header, *rows = ([cell.strip() for cell in row.split("|")] for row in table.splitlines())
        cells += [row[header.index(column)] for row in rows if column in header]
    examples = [cell.strip("`") for cell in cells if cell.startswith("`")]
    assert len(examples) > 5
    for code in examples:
        a = make.get(column, bale.asarray)(x)
        exec(code, {"a": a, "x": x, "np": np, "bale": bale, "blosc2": blosc2, "zarr": zarr})


def test_the_examples_in_docstrings_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = ["bale", *(module.name for module in pkgutil.walk_packages(bale.__path__, "bale."))]
    results = [
        doctest.testmod(importlib.import_module(name), extraglobs={"bale": bale, "np": np})
        for name in names
        if ".libbale" not in name
    ]
    assert sum(result.attempted for result in results) > 20
    assert not any(result.failed for result in results)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.S)
    for target, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", prose):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text().lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", x).replace(" ", "-") for x in headings], target
