"""Dask on NumPy's chunks is the oracle. The cluster has worker processes on loopback."""

import os
import signal
import threading

import bale
import cloudpickle
import dask
import dask.array as da
import distributed
import numpy as np
import pytest
from support import ROOT, assert_same, next_tick

VALUES = np.random.default_rng(3).normal(0, 5, (22, 9, 10)).astype("float32")
VALUES[3, 4] = np.nan


@pytest.fixture(scope="module", params=["memory", "file"])
def array(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("dask") / "a.b2nd" if request.param == "file" else None
    return bale.asarray(VALUES, chunks=(4, 5, 10), path=path)


@pytest.fixture(scope="module")
def cluster():
    options = {"host": "127.0.0.1", "dashboard_address": None, "memory_limit": "1GB"}
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **options) as workers,
        distributed.Client(workers, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture
def client(cluster):
    """A nanny pickles Dask's settings to restart a worker, so the client cannot be one of them."""
    with cluster.as_current(), dask.config.set(scheduler="distributed"):
        yield cluster


OPERATIONS = """
da.sqrt(d * d + 1) - d[0]
d + np.arange(10)
np.arange(10) - d + da.ones(10, chunks=3)
da.where(d > 0, d, 0).astype("int16")
d[:3].sum()
d.mean(axis=0)
d.std(axis=(0, 2))
da.nanmean(d, axis=1)
da.nanvar(d)
da.nanmax(d, axis=0)
d[4:].argmin(axis=1)
(d > 9).any(axis=0)
da.count_nonzero(d > 0)
d - da.nanmean(d, axis=0)
d.cumsum(axis=0)
d.T[::-2, [4, 1]]
d[1, 2, 3]
d[d > 8]
d.reshape(22, 90)
d.rechunk((7, 9, 3))
da.concatenate([d, da.ones((2, 9, 10), "float32")])
da.stack([d, d], axis=1)
d[0] @ d[1].T
da.median(d, axis=0)
da.histogram(d, 5, (-9, 9))[0]
da.fft.rfft(d[:3]).real
da.einsum("ijk,ijk->i", d, d)
da.sinc(d)
d.map_overlap(lambda x: np.roll(x, 1, 0), depth=1, boundary="periodic")
""".strip().splitlines()


@pytest.mark.parametrize("text", OPERATIONS)
def test_an_operation_gives_dasks_result(array, text):
    ours = bale.to_dask(array)
    arrays = ours, da.from_array(VALUES, ours.chunks)
    actual, expected = (np.asarray(eval(text, {"d": d, "da": da, "np": np})) for d in arrays)
    assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype)
    np.testing.assert_allclose(actual, expected, 1e-5, 1e-4)


def test_tasks_are_made_of_whole_chunks():
    assert bale.to_dask(bale.zeros((10, 7), chunks=(4, 5))).chunks == ((4, 4, 2), (5, 2))
    large = bale.to_dask(bale.zeros((100_000, 1000), chunks=(30, 300)))
    assert large.chunksize == (3120, 1000)
    assert bale.to_dask(bale.zeros(10), chunks=4).chunks == ((4, 4, 2),)


@pytest.mark.parametrize("shape", [(), (0, 3), (1,)])
def test_the_smallest_arrays_go_there_and_back(tmp_path, shape):
    a = bale.full(shape, 7, path=tmp_path / "a.b2nd")
    assert_same(bale.from_dask(bale.to_dask(a) + 1, tmp_path / "b.b2nd"), np.full(shape, 8))


def test_a_graph_has_paths_or_compressed_bytes(tmp_path):
    values = np.arange(1e6).reshape(100, -1)
    a, weights = bale.asarray(values, path=tmp_path / "a.npy"), np.arange(100.0)[:, None]
    for source, expected, limit in [
        (bale.asarray(values), values, values.nbytes / 10),
        (a, values, 5000),
        (bale.sqrt(a * a + weights).T[::2], np.sqrt(values**2 + weights).T[::2], 8000),
        (bale.evaluate("a - k", a=a, k=1)[[5, 2]], values[[5, 2]] - 1, 5000),
    ]:
        pickled = cloudpickle.dumps(bale.to_dask(source))
        assert len(pickled) < limit
        assert_same(cloudpickle.loads(pickled).compute(), expected)


@pytest.mark.parametrize(
    "storage",
    [
        {"path": "a.bale"},
        {"path": "a.b2nd"},
        {"path": "a.b2nd", "contiguous": False},
        {"path": "a.zarr"},
    ],
)
def test_a_file_that_changes_is_an_error_and_never_other_values(tmp_path, monkeypatch, storage):
    monkeypatch.chdir(tmp_path)
    a = bale.asarray(VALUES, chunks=(4, 5, 10), **storage)
    before, lazy = bale.to_dask(a), a + 1
    next_tick(tmp_path)
    with a.transaction():
        a[0] = 0
        assert float(bale.to_dask(a)[0].sum()) == 0
    for stale in (before, bale.to_dask(lazy)):
        with pytest.raises(OSError, match="has changed"):
            stale.compute()


def test_so_is_an_archive_that_changes(tmp_path):
    np.savez(tmp_path / "a.npz", a=VALUES)
    stale = bale.to_dask(bale.open(tmp_path / "a.npz", name="a"))
    next_tick(tmp_path)
    np.savez(tmp_path / "a.npz", a=VALUES + 1)
    with pytest.raises(OSError, match="has changed"):
        stale.compute()


def test_an_expression_keeps_its_operands_and_follows_assignment(tmp_path):
    a, other, plain = bale.arange(4, path=tmp_path / "a.b2nd"), bale.arange(4), np.arange(4)
    lazy = a + other + plain
    tail = lazy[1:]
    other[0] = plain[0] = 9
    assert bale.to_dask(lazy).compute().tolist() == [0, 3, 6, 9]
    tail[0] = -1
    assert bale.to_dask(lazy).compute().tolist() == [0, -1, 6, 9]
    assert bale.to_dask(tail).compute().tolist() == [-1, 6, 9]
    same = a.astype(a.dtype)
    same[0] = 5
    assert bale.to_dask(same).compute().tolist() == [5, 1, 2, 3]
    for _ in range(2000):
        a = a + 1
    assert cloudpickle.loads(cloudpickle.dumps(bale.to_dask(a))).compute()[0] == 2000


@pytest.mark.parametrize("chunks", [(4, 9, 10), (22, 4, 10), (5, 4, 3), ((1, 20, 1), 9, 10)])
@pytest.mark.parametrize(
    ("name", "storage"),
    [
        ("a.bale", {}),
        ("a.b2nd", {}),
        ("a.b2nd", {"codec": "pack", "chunks": (3, 3, 3), "contiguous": False}),
        ("a.zarr", {"zarr_format": 2}),
        ("a.npy", {}),
    ],
)
def test_any_chunks_are_saved_in_any_format(tmp_path, chunks, name, storage):
    saved = bale.from_dask(da.from_array(VALUES, chunks), tmp_path / name, **storage)
    assert_same(saved, VALUES)
    assert saved.chunks == storage.get("chunks", saved.chunks)
    assert os.listdir(tmp_path) == [name]


def test_a_group_gets_a_member_and_lossy_settings_apply_once(tmp_path):
    values = np.nan_to_num(VALUES)
    source = da.from_array(values, (8, 9, 5))
    assert_same(bale.from_dask(source, tmp_path / "g.zarr" / "u"), values)
    for index, storage in enumerate([{"keep_bits": 4}, {"codec": "zfp", "tolerance": 0.1}]):
        saved = bale.from_dask(source, tmp_path / f"{index}.b2nd", **storage)
        assert_same(
            saved, bale.asarray(values, chunks=saved.chunks, blocks=saved.blocks, **storage)
        )


def test_a_failed_job_leaves_the_old_array(tmp_path):
    def fail(block, block_id=None):
        return block if block_id[0] != 3 else 1 / 0

    path = tmp_path / "a.b2nd"
    old = bale.to_dask(bale.asarray(VALUES, chunks=(4, 9, 10), path=path))
    with pytest.raises(FileExistsError, match="overwrite=True"):
        bale.from_dask(old, path)
    with pytest.raises(ValueError, match="must end in"):
        bale.from_dask(old.map_blocks(fail, meta=old._meta), tmp_path / "a.txt")
    with pytest.raises(ZeroDivisionError):
        bale.from_dask(old.map_blocks(fail, meta=old._meta), path, overwrite=True)
    with pytest.raises(ValueError, match="unknown"):
        bale.from_dask(old[old > 0], path, overwrite=True)
    assert_same(bale.open(path), VALUES)
    assert_same(bale.from_dask(old * 2, path, overwrite=True), VALUES * 2)
    assert os.listdir(tmp_path) == ["a.b2nd"]


def test_tasks_that_outlive_a_failed_job_leave_nothing(tmp_path, monkeypatch):
    started, emptied, finished = (threading.Event() for _ in range(3))
    remove_folder, write_part = os.rmdir, bale._dask._write_part

    def write_late(values, path, storage):
        if "part-1" in path:
            assert started.wait(30)
            raise ZeroDivisionError
        if "part-0" in path:
            return write_part(values, path, storage)
        try:
            started.set()
            emptied.wait(30)
            return write_part(values, path, storage)
        finally:
            finished.set()

    def remove_late(*args, **options):
        emptied.set()
        assert finished.wait(30)
        remove_folder(*args, **options)

    monkeypatch.setattr(bale._dask, "_write_part", write_late)
    monkeypatch.setattr(os, "rmdir", remove_late)
    with dask.config.set(scheduler="threads", num_workers=3), pytest.raises(ZeroDivisionError):
        bale.from_dask(da.arange(30, chunks=10), tmp_path / "a.b2nd")
    assert os.listdir(tmp_path) == []


def test_the_mean_wind_speed_on_a_cluster(client, tmp_path):
    winds = [np.load(ROOT / "examples" / "data" / f"{name}.npy") for name in "uv"]
    u = bale.asarray(winds[0], chunks=(2, 73, 144), path=tmp_path / "u.b2nd")
    v = bale.asarray(winds[1], chunks=(2, 73, 144))
    expected = np.sqrt(winds[0] ** 2 + winds[1] ** 2)
    for speed in (
        da.sqrt(bale.to_dask(u) ** 2 + bale.to_dask(v) ** 2),
        bale.to_dask(bale.sqrt(u * u + v * v)),
    ):
        np.testing.assert_allclose(speed.mean(axis=0).compute(), expected.mean(axis=0), 1e-5)
        assert_same(speed.compute(), expected)
    for worker in client.nthreads():  # the scheduler need not have used each of them
        peak = client.compute(bale.to_dask(u)[0].max(), workers=worker)
        assert peak.result() == winds[0][0].max()
    settings = client.run(lambda: (bale.config().threads, bale.config().memory))
    assert set(settings.values()) == {(1, 250_000_000)}


def test_a_worker_that_is_killed_during_a_write_does_no_harm(client, tmp_path):
    def die_once(block, block_id=None):
        if block_id[0] == 3 and not (tmp_path / "died").exists():
            (tmp_path / "died").touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return block

    source = bale.to_dask(bale.asarray(VALUES, chunks=(2, 9, 10), path=tmp_path / "a.b2nd")) + 1
    saved = bale.from_dask(source.map_blocks(die_once, meta=source._meta), tmp_path / "b.b2nd")
    assert_same(saved, VALUES + 1)
    saved.check()
    assert sorted(os.listdir(tmp_path)) == ["a.b2nd", "b.b2nd", "died"]
    client.wait_for_workers(2, timeout=120)  # a cluster does not close cleanly during a restart


def test_dask_takes_a_percentile():
    assert da.percentile(bale.to_dask(bale.arange(9.0), 9), [50]).compute().tolist() == [4]
