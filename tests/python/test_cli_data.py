"""The program on groups, and its pictures."""

import json
import os
import pty
import subprocess

import bale
import numpy as np
import pytest
import zarr
from PIL import Image
from support import PROGRAM, read_to_end, run

DARK, BRIGHT, GREY = (68, 1, 84), (253, 231, 37), (200, 200, 200)


@pytest.fixture
def group(tmp_path):
    root = zarr.open_group(tmp_path / "g.zarr", attributes={"title": "winds"})
    root.create_array(
        "a/b/u", data=np.ones((2, 3)), dimension_names=["y", "x"], attributes={"k": 1}
    )
    root.create_array("a/words", shape=1, dtype="int8")
    unknown = tmp_path / "g.zarr" / "a" / "words" / "zarr.json"
    unknown.write_text(unknown.read_text().replace("int8", "float8_e4m3"))
    root.create_array('z"\033', data=np.arange(4, dtype="int8"))
    root["a"].attrs["level"] = 1
    return tmp_path / "g.zarr"


def test_info_lists_a_group_as_a_tree(group):
    lines = run("info", group).stdout.splitlines()
    assert lines[:5] + lines[6:] == [
        "format     zarr",
        'attrs      { "title": "winds" }',
        "├── a/",
        "│   ├── b/",
        '│   │   └── u  float64 (2, 3)  [ "y", "x" ]',
        '└── z"\\x1b  int8 (4,)',
    ]
    assert lines[5].startswith("│   └── words  cannot be read: dtype 'float8_e4m3'")
    members = json.loads(run("info", group, "--json").stdout)["members"]
    assert list(members) == ["a/", "a/b/", "a/b/u", "a/words", 'z"\033']
    assert (members["a/"]["attrs"], members["a/b/u"]["zarr_format"]) == ({"level": 1}, 3)
    assert "└── u " in run("info", f"{group}::a/b").stdout


def test_convert_copies_a_group_whole_or_not_at_all(group, tmp_path):
    call = ["convert", group, tmp_path / "h.zarr", "--chunks", "1,3", "--shards", "2,3"]
    failure = run(*call)
    assert (failure.returncode, os.listdir(tmp_path)) == (1, ["g.zarr"])
    assert "--skip-unsupported" in failure.stderr
    assert "skipped: open" in run(*call, "--skip-unsupported").stderr
    copy = zarr.open_group(tmp_path / "h.zarr")
    assert (dict(copy.attrs), dict(copy["a"].attrs)) == ({"title": "winds"}, {"level": 1})
    u = copy["a/b/u"]
    assert (u.metadata.dimension_names, dict(u.attrs)) == (("y", "x"), {"k": 1})
    assert (u.chunks, u.shards, u[...].sum()) == ((1, 3), (2, 3), 6)
    assert "takes a whole group" in run("convert", group, tmp_path / "a.npy").stderr


def test_eval_adds_to_a_group_and_reads_tables(group, tmp_path):
    (tmp_path / "t.csv").write_text("1,500;2;3\n")
    operands = [f"u={group}::a/b/u", f"t={tmp_path}/t.csv"]
    assert "--decimal" in run("eval", "u * t", *operands).stderr
    assert not run("eval", "u * t", *operands, "--decimal", ",", "-o", group / "a/p").stderr
    assert zarr.open_group(group)["a/p"][...].tolist() == [[1.5, 2, 3]] * 2


def plotted(tmp_path, values, *options):
    np.save(tmp_path / "a.npy", values)
    call = ["plot", tmp_path / "a.npy", "-o", tmp_path / "a.png", "--force", *options]
    assert not run(*call).stderr
    return np.asarray(Image.open(tmp_path / "a.png"))


def inside_frame(pixels, width, height):
    """The frame's top edge is the first long line of ink."""
    ink = (pixels == 40).all(axis=2)
    top = np.argmax(ink.sum(axis=1) > width)
    left = np.argmax(ink[top] & ink[top + height + 1] & ink[top + height // 2 - 3])
    return pixels[top + 1 : top + 1 + height, left + 1 : left + 1 + width]


def test_plot_of_an_image_has_its_values_and_a_colour_scale(tmp_path):
    pixels = plotted(tmp_path, [[[0, 10], [np.nan, 5]]], "--size", "200,100")
    image = inside_frame(pixels, 200, 100)
    corners = [tuple(image[y, x]) for y in (0, -1) for x in (0, -1)]
    assert corners == [DARK, BRIGHT, GREY, (33, 145, 140)]
    bar = pixels[:, np.flatnonzero((pixels == BRIGHT).all(axis=2).any(axis=0))[-1]]
    scale = bar[(bar != 255).any(axis=1) & (bar != 40).any(axis=1)]
    assert (tuple(scale[0]), tuple(scale[-1]), len(scale)) == (BRIGHT, DARK, 100)
    assert (np.diff(scale @ [0.2, 0.7, 0.1]) < 0).all()
    clipped = plotted(tmp_path, [[0, 10], [4, 5]], "--size", "200,100", "--range", "4,5")
    assert [tuple(inside_frame(clipped, 200, 100)[-1, x]) for x in (0, -1)] == [DARK, BRIGHT]


def test_plot_of_a_large_image_shows_means_within_the_budget(tmp_path):
    values = np.indices((1000, 3000)).sum(axis=0) % 2 * np.int8(10)
    values[:10, :30] = 10
    image = inside_frame(
        plotted(tmp_path, values, "--size", "100,100", "--memory", "4MB"), 100, 100
    )
    assert tuple(image[0, 0]) == BRIGHT
    assert (image.reshape(-1, 3)[1:] == (33, 145, 140)).all()


def test_plot_of_a_curve_keeps_one_spike_in_a_million(tmp_path):
    values = np.zeros(10**6)
    values[250_000] = 1
    drawn = (inside_frame(plotted(tmp_path, values, "--size", "400,100"), 400, 100) != 255).any(
        axis=2
    )
    assert (np.flatnonzero(drawn[0]).tolist(), drawn[-1].all()) == ([100], True)


def test_plot_in_characters(tmp_path):
    bale.save(tmp_path / "a.zarr", np.arange(9.0).reshape(3, 3))
    operand = f"a={tmp_path}/a.zarr"
    lines = run("plot", "a", operand, "--size", "3,3").stdout.splitlines()
    assert lines[:3] == [".:-", "=+*", "#%@"]
    assert (lines[3][:3], lines[3][-12:]) == ("0 .", "@ 8   (3, 3)")
    curve = run("plot", "a[:, 0]", operand, "--size", "3,3").stdout.splitlines()
    assert [line.strip() for line in curve] == ["6 |  *", "| **", "0 |**", "0 2"]  # it is joined
    reader, terminal = pty.openpty()
    subprocess.run(
        [PROGRAM, "plot", tmp_path / "a.zarr", "--size", "3,3"], stdout=terminal, env={}, check=True
    )
    os.close(terminal)
    assert read_to_end(reader).startswith("\033[38;2;68;1;84;48;2;68;1;84m▀".encode())


@pytest.mark.parametrize(
    "values", [[7], [1e308, -1e308], [1.7e308] * 2, [0, 5e-324], [1, 1 + 2e-16]]
)
def test_plot_of_extreme_values(tmp_path, values):
    for shaped in (values, [values, values]):
        pixels = plotted(tmp_path, shaped, "--size", "60,40")
        assert np.ptp(pixels, axis=2).astype(bool).sum() > 100  # pixels with a colour


@pytest.mark.parametrize(
    ("values", "options", "status", "message"),
    [
        (np.ones((2, 2, 2)), [], 1, "3 dimensions"),
        ([], [], 1, "empty"),
        ([np.nan], [], 1, "no element is finite"),
        ([1], ["-o", "a.jpg"], 2, "must end in .png"),
        ([1], ["-o", "taken.png"], 1, "--force"),
        ([1], ["--range", "2,1"], 2, "rising pair"),
    ],
)
def test_plot_names_what_is_wrong(tmp_path, values, options, status, message):
    np.save(tmp_path / "a.npy", values)
    (tmp_path / "taken.png").write_text("mine")
    failure = run("plot", "a.npy", *options, cwd=tmp_path)
    assert (failure.returncode, message in failure.stderr) == (status, True)
    assert (tmp_path / "taken.png").read_text() == "mine"
