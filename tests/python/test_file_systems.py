"""File systems that lack what a local one has. `file_systems.c` stands in for them."""

import os
import subprocess
import sys
from pathlib import Path

import bale
import pytest
import zarr

SCRIPTS = Path(__file__).with_name("on_file_systems.py")
SYSTEMS = {
    "local": "",
    "nfs": "no-flags no-tmpfile range-locks",
    "overlay": "fixed-folders",
    "smb": "no-flags no-tmpfile no-links range-locks mandatory",
    "fat": "no-links",
    "lustre": "no-flags no-tmpfile no-locks",
}


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    built = tmp_path_factory.mktemp("preload") / "file_systems.so"
    source = Path(__file__).with_name("file_systems.c")
    subprocess.run(["cc", "-shared", "-fPIC", "-o", built, source], check=True)
    return built


@pytest.fixture
def run(library, tmp_path):
    """Runs a function of SCRIPTS in a process that has the traits."""

    def run(function, traits):
        script = f"import runpy; runpy.run_path({str(SCRIPTS)!r})[{function!r}]()"
        settings = {**os.environ, "LD_PRELOAD": str(library), "LIKE": traits}
        settings["PYTHONPATH"] = str(Path(bale.__file__).parent.parent)
        subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=settings, check=True)

    return run


@pytest.mark.parametrize("system", SYSTEMS)
def test_files_are_created_changed_replaced_and_removed(run, tmp_path, system):
    run("live_a_life", SYSTEMS[system])
    assert os.listdir(tmp_path) == ["kept.zarr"]
    assert zarr.open_group(tmp_path / "kept.zarr")["t"][...].tolist() == [4, 5]


@pytest.mark.parametrize("system", ["nfs", "smb", "lustre"])
def test_writers_take_turns_and_readers_go_on(run, system):
    run("race", SYSTEMS[system])


@pytest.mark.parametrize("system", ["local", "nfs", "overlay", "smb"])
def test_kill_at_any_step_leaves_the_old_or_the_new_and_is_cleaned_up(run, system):
    run("die_at_each_step", SYSTEMS[system])


@pytest.mark.parametrize("system", ["nfs", "overlay"])
def test_group_loses_no_member_to_a_kill(run, system):
    run("die_in_a_group", SYSTEMS[system])


@pytest.mark.parametrize("clock", ["coarse-times", "clock-ahead", "clock-behind"])
def test_changes_show_whatever_the_clock(run, clock):
    run("change_under_lazy_results", clock)
