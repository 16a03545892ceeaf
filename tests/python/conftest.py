import gc
import os
import signal

import numpy as np
import pytest
import servers
import threadpoolctl
from hypothesis import HealthCheck, settings
from hypothesis.internal.conjecture import providers
from s3 import Site, find_program, proxying, seaweed

# What a small budget allows depends on the blocks, so they are the same on every machine.
os.environ.setdefault("BALE_L2_CACHE", "512KiB")

# A shell's background job starts with Ctrl-C ignored.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile(
    "ci",
    derandomize=True,
    deadline=None,
    report_multiple_bugs=False,
    database=None,
    max_examples=200,
    suppress_health_check=list(HealthCheck),
)
settings.register_profile("long", settings.get_profile("ci"), derandomize=False, max_examples=5000)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "ci"))

# Hypothesis would draw from the literals of whichever of bale's modules have been imported so far.
# Then the examples of a test would depend on the tests that its worker happened to run before it.
pytest.MonkeyPatch().setattr(providers, "_get_local_constants", providers.Constants)


def pytest_collection_finish():
    gc.freeze()  # or each collection would visit the libraries' millions of objects
    threadpoolctl.threadpool_limits(1, "blas")  # NumPy's would spin on the other worker's core


@pytest.fixture(autouse=True)
def _quiet_numpy():
    with np.errstate(all="ignore"):
        yield


@pytest.fixture
def rng():
    return np.random.default_rng(7)


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    """One folder for all the examples of a property test."""
    return tmp_path_factory.mktemp("examples")


@pytest.fixture(scope="session", autouse=True)
def _no_proxy():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("no_proxy", "*")
        yield


@pytest.fixture
def server(tmp_path):
    """Serves the test's folder."""
    with servers.serving(tmp_path) as running:
        yield running


@pytest.fixture(scope="session")
def _moto():
    with pytest.MonkeyPatch.context() as patch:
        bucket = servers.Bucket(patch)
    yield bucket
    bucket.server.stop()


@pytest.fixture
def bucket(_moto, monkeypatch):
    servers.aim_at(monkeypatch, _moto.endpoint)
    return _moto


@pytest.fixture(scope="session")
def _seaweed(tmp_path_factory):
    if not find_program():
        refuse = pytest.fail if os.environ.get("CI") else pytest.skip
        refuse("SeaweedFS is missing: `scripts/setup.sh test` installs it, given micromamba")
    with seaweed(tmp_path_factory.mktemp("seaweed")) as running:
        yield running


@pytest.fixture
def s3(_seaweed, monkeypatch):
    """An empty folder on a real S3 server, behind a proxy. See s3.py."""
    with proxying(_seaweed.port) as proxy:
        servers.aim_at(monkeypatch, proxy.endpoint)
        yield Site(_seaweed, proxy)
