import contextlib
import json
import os
import re
import select
import signal
import subprocess
import sys
import time
from pathlib import Path

import bale
import numpy as np
import pytest
from support import PROGRAM, assert_same, read_to_end, run, special_values


@pytest.fixture
def x(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    values = np.arange(24, dtype="float32").reshape(2, 3, 4)
    np.save("x.npy", values)
    return values


def test_convert_and_info(x):
    options = ["--codec", "ZSTD", "--level=3", "--chunks", "(1, 3, 4)", "--blocks", "1x1x4"]
    assert run("convert", "x.npy", "x.b2nd", *options).returncode == 0
    facts = json.loads(run("info", "x.b2nd", "--json").stdout)
    assert facts == {
        "format": "b2nd", "shape": [2, 3, 4], "dtype": "float32", "chunks": [1, 3, 4],
        "blocks": [1, 1, 4], "codec": "zstd", "level": 3, "checksums": True, "nbytes": 96,
        "cbytes": os.path.getsize("x.b2nd"), "ratio": pytest.approx(96 / facts["cbytes"], 1e-5),
        "filters": ["shuffle"], "split": "always", "dictionary": False, "contiguous": True,
        "attrs": {}, "kind": "b2nd", "flags": ["compressed", "checksums"],
        "properties": ["float", "numeric", "signed"],
    }  # fmt: skip
    assert "shape      (2, 3, 4)" in run("info", "x.npy").stdout
    assert run("convert", "x.b2nd", "y.npy", "--dtype", "int16").returncode == 0
    assert_same(np.load("y.npy"), x.astype("int16"))


def test_names_from_a_file_are_escaped(x):
    bale.save("r.b2nd", np.zeros(1, [('say "a\\b"', "i1")]))
    assert 'say "a' in json.loads(run("info", "r.b2nd", "--json").stdout)["dtype"]


def test_eval_saves_and_overwrites_only_when_forced(x):
    call = ["eval", "-a * k + 0.5", "a=x.npy", "k=2", "-o", "x.npy"]
    call += ["--threads", "1", "--memory", "64MB"]
    refused = run(*call)
    assert (refused.returncode, refused.stdout) == (1, "")
    assert "--force" in refused.stderr
    assert run(*call, "--force").returncode == 0
    assert_same(np.load("x.npy"), -x * 2 + 0.5)


@pytest.mark.parametrize("shape", [(), (0, 2), (5,), (2, 3, 4), (2000,), (40, 2, 50)])
def test_eval_prints_as_numpy_does(x, shape):
    values = np.arange(np.prod(shape, dtype=int)).reshape(shape)
    np.save("y.npy", values)
    assert run("eval", "y", "y=y.npy").stdout == f"{values}\n"


@pytest.mark.parametrize("dtype", ["bool", "int64", "uint64", "float32", "float64"])
def test_json_holds_every_value_exactly(x, dtype):
    values = np.tile(special_values(dtype), (600, 1))
    np.save("y.npy", values)
    printed = json.loads(run("eval", "y", "y=y.npy", "--json").stdout, parse_constant=pytest.fail)
    assert_same(np.array(printed["values"], object).astype(printed["dtype"]), values)


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ([], 2, "usage"),
        (["compress"], 2, "unknown command 'compress'"),
        (["info"], 2, "too few arguments"),
        (["info", "x.npy", "--force"], 2, "unknown option '--force'"),
        (["convert", "x.npy", "y.b2nd", "--codec"], 2, "--codec needs a value"),
        (["convert", "x.npy", "y.b2nd", "--codec", "lz5"], 2, "unknown codec 'lz5'"),
        (["convert", "x.npy", "y.b2nd", "--memory", "1,5GB"], 2, "not a size"),
        (["convert", "x.npy", "y.b2nd", "--chunks", "1,,2"], 2, "not a shape"),
        (["plot", "x.npy", "--dtype", "int8"], 2, "unknown option '--dtype'"),
        (["eval", "a", "x.npy"], 2, "not NAME=FILE"),
        (["eval", "1", "--codec", "lz4"], 2, "needs -o"),
        (["eval", "b", "a=x.npy"], 1, "unknown name 'b' at column 1"),
        (["eval", "a", "a=x.npy", "a=2"], 1, "given twice"),
        (["info", "missing.npy"], 1, "open missing.npy: No such file"),
        (["info", PROGRAM], 1, "neither"),
    ],
)
def test_failures_go_to_standard_error(x, arguments, status, message):
    result = run(*arguments)
    assert (result.returncode, result.stdout) == (status, "")
    assert message in result.stderr
    assert os.listdir() == ["x.npy"]


def test_help_and_version():
    assert "--help" in run("compact", "--help").stdout
    assert "--chunks" in run("convert", "--help").stdout
    assert run("--version").stdout == f"bale {bale.__version__}\n"


@pytest.mark.parametrize("name", ["BALE_THREADS", "BALE_MEMORY", "BALE_ISA", "BALE_L2_CACHE"])
def test_a_bad_variable_is_named(name):
    assert name in run("eval", "1", env={name: "many"}).stderr


def test_a_full_output_is_a_failure():
    with open("/dev/full", "w") as full:
        assert subprocess.run([PROGRAM, "eval", "1"], stdout=full, check=False).returncode == 1


@pytest.mark.parametrize("name", ["y.bale", "y.bale::t", "y.b2nd", "y.npy"])
def test_a_full_disk_leaves_the_old_file(x, name):
    bale.arange(10**6, path="big.b2nd")
    bale.save(name, x)
    call = ["prlimit", "--fsize=1000000", PROGRAM, "eval", "sin(a)", "a=big.b2nd", "-o", name]
    result = subprocess.run([*call, "--force"], capture_output=True, text=True, check=False)
    assert result.returncode == 1
    assert "File too large" in result.stderr
    assert_same(bale.open(name), x)
    assert len(os.listdir()) == 3


def is_writing(process):
    """Whether it has some bytes in a file of this folder, other than its input."""
    for link in Path(f"/proc/{process.pid}/fd").iterdir():
        with contextlib.suppress(OSError):
            target = link.readlink()
            if target.parent == Path.cwd() and target.name != "x.npy" and link.stat().st_size:
                return True
    return False


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_a_killed_run_leaves_nothing(x, number):
    np.save("x.npy", np.arange(10**5))
    call = [PROGRAM, "eval", "sin(a[:, None] * a)", "a=x.npy", "-o", "y.b2nd"]
    with subprocess.Popen(call) as process:
        while process.poll() is None and not is_writing(process):
            time.sleep(0.01)
        process.send_signal(number)
    assert process.returncode == -number
    assert os.listdir() == ["x.npy"]


def test_eval_streams(x, rng):
    """Peak memory is far below the size of one operand, 160 MB."""
    block = rng.normal(size=(1, 200_000)).astype("float32")
    bale.save("a.b2nd", np.broadcast_to(block, (200, 200_000)))
    call = ["/usr/bin/time", "-f", "%M", PROGRAM, "eval", "a * a + a", "a=a.b2nd", "-o", "b.b2nd"]
    call += ["--threads", "2"]
    assert int(subprocess.run(call, capture_output=True, check=True).stderr) < 50_000
    assert_same(bale.open("b.b2nd")[-1], block[0] * block[0] + block[0])


def test_eval_has_indexing_and_the_functions(x):
    text = "median(sort(x, axis=2)[:, [2, 0], ::-1], axis=0)[x[0, :2] > 2]"
    assert run("eval", text, "x=x.npy", "-o", "y.npy").returncode == 0
    assert_same(np.load("y.npy"), np.median(np.sort(x)[:, [2, 0], ::-1], 0)[x[0, :2] > 2])


@pytest.mark.parametrize(
    "command",
    [
        [PROGRAM, "eval", "sin(arange(10**12)).sum()"],
        [sys.executable, "-c", "import bale; float(bale.sin(bale.arange(10**12)).sum())"],
    ],
    ids=["command line", "Python"],
)
def test_long_work_shows_a_bar_on_a_terminal_and_erases_it(command):
    ours, theirs = os.openpty()
    with subprocess.Popen(command, stderr=theirs) as process:
        os.close(theirs)
        select.select([ours], [], [], 60)
        process.send_signal(signal.SIGINT)
        shown = read_to_end(ours)
    assert re.match(rb"\r\[ {40}\] +0%.*\r\033\[K", shown, re.S)
