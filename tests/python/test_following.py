"""Following the commits of another process."""

import os
import signal
import subprocess
import threading

import bale
import pytest
from support import PROGRAM


@pytest.mark.parametrize("name", ["a.bale", "a.b2nd", "a.zarr"])
def test_a_reader_wakes_when_another_process_replaces_the_file(name, tmp_path):
    path = tmp_path / name
    bale.save(path, [0, 0])
    commits = bale.open(path).follow(timeout=60)
    assert next(commits).tolist() == [0, 0]
    for value in (1, 2):
        with subprocess.Popen([PROGRAM, "eval", f"full(2, {value})", "-o", path, "--force"]):
            assert any(now[0] == value for now in commits)


def test_a_timeout_and_ctrl_c_end_the_wait():
    a = bale.zeros(2)
    with pytest.raises(TimeoutError, match="no commit came in 0.01 seconds"):
        list(a.follow(timeout=0.01))
    commits = a.follow()
    next(commits)
    with pytest.raises(KeyboardInterrupt):  # noqa: PT012
        threading.Timer(0.05, os.kill, (os.getpid(), signal.SIGINT)).start()
        next(commits)


@pytest.mark.parametrize("name", ["a.bale", "a.b2nd", "a.zarr"])
def test_a_server_is_refused_by_name(name, server, tmp_path):
    bale.save(tmp_path / name, [1, 2])
    with pytest.raises(OSError, match=f"{name}.* is on a server"):
        next(bale.open(f"{server.url}/{name}").follow())
