"""zarr-python's Stores, and Icechunk's, in place of a path."""

import asyncio
import gc
import os
import pickle
import signal
import subprocess
import sys
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import bale
import fsspec
import icechunk
import numpy as np
import obstore.store
import pytest
import xarray as xr
import zarr
from fsspec.implementations.asyn_wrapper import AsyncFileSystemWrapper
from numpy.testing import assert_array_equal
from zarr.core.sync import sync
from zarr.storage import (
    FsspecStore,
    LocalStore,
    MemoryStore,
    ObjectStore,
    StorePath,
    WrapperStore,
    ZipStore,
)

VALUES = np.random.default_rng(0).integers(0, 999, (12, 10)).astype("f4")


def repository():
    return icechunk.Repository.create(icechunk.in_memory_storage())


STORES = {
    "memory": lambda folder: MemoryStore(),
    "local": lambda folder: LocalStore(folder / "local"),
    "zip": lambda folder: ZipStore(folder / "a.zip", mode="w"),
    "obstore": lambda folder: ObjectStore(obstore.store.MemoryStore()),
    "fsspec": lambda folder: FsspecStore(
        AsyncFileSystemWrapper(fsspec.filesystem("file", auto_mkdir=True), asynchronous=True),
        path=str(folder / "fsspec"),
    ),
    "icechunk": lambda folder: repository().writable_session("main").store,
}


@pytest.fixture(params=STORES)
def store(request, tmp_path):
    return STORES[request.param](tmp_path)


def filled(store, **layout):
    layout = {"chunks": (3, 5)} | layout
    zarr.create_array(store, name="t", data=VALUES, dimension_names=["y", "x"], **layout)
    return store


@pytest.mark.parametrize("shards", [None, (6, 10)])
def test_any_store_is_read(store, shards):
    filled(store, shards=shards)
    t = bale.open(store, name="t")
    assert_array_equal(t[4:6, 7], VALUES[4:6, 7])
    assert_array_equal(t, VALUES)
    assert bale.open_group(store).walk() == ["t"]
    assert_array_equal(xr.open_dataset(store, engine="bale").t.sum("y"), VALUES.sum(0))
    with pytest.raises(KeyError, match="absent"):
        bale.open(store, name="absent")


@pytest.mark.parametrize("codec", ["auto", "pack"])
def test_any_store_is_saved_to(store, codec):
    dataset = xr.Dataset({"t": (("y", "x"), VALUES)}, {"y": np.arange(12)}, {"title": "T"})
    bale.save(store, dataset, chunks=(3, 5), codec=codec)
    with pytest.raises(FileExistsError):
        bale.save(store, {"u": VALUES})
    if isinstance(store, ZipStore):
        store.close()
        store = ZipStore(store.path)
    xr.testing.assert_identical(xr.open_zarr(store, chunks=None, consolidated=False), dataset)


@pytest.mark.parametrize("shards", [None, (6, 10)])
@pytest.mark.parametrize("store", sorted(STORES.keys() - {"zip"}), indirect=True)
def test_any_store_is_changed(store, shards):
    t = bale.open(filled(store, shards=shards), "r+", name="t")
    t[2:4] = -1
    t.append(VALUES[:2])
    t.attrs["units"] = "K"
    expected = np.vstack([VALUES[:2], np.full((2, 10), -1), VALUES[4:], VALUES[:2]])
    peer = zarr.open_array(store, path="t")
    assert_array_equal(peer[:], expected)
    assert peer.attrs["units"] == "K"
    group = bale.open_group(store, "r+")
    group["deep/u"] = t + 1
    del group["t"]
    assert [name for name, _ in zarr.open_group(store).members()] == ["deep"]
    assert_array_equal(bale.open(StorePath(store, "deep/u")), expected + 1)
    bale.save(store, {"v": bale.open(store, name="deep/u") * 2}, overwrite=True)
    assert bale.open_group(store).walk() == ["v"]
    assert_array_equal(zarr.open_array(store, path="v")[:], 2 * expected + 2)


def test_icechunk_keeps_what_each_commit_had():
    repo = repository()
    days = xr.Dataset({"t": (("day", "x"), VALUES)}, {"day": np.arange(12)})
    commits = []
    for part in slice(0, 7), slice(7, 12):
        session = repo.writable_session("main")
        bale.save(session.store, days.isel(day=part), append_dim="day", chunks=(3, 5))
        commits.append(session.commit("more days"))
    bale.open(repo.writable_session("main").store, "r+", name="t")[:] = 0  # never committed
    for commit, length in zip(commits, (7, 12), strict=True):
        store = repo.readonly_session(snapshot_id=commit).store
        assert_array_equal(bale.open(store, name="t"), VALUES[:length])
        xr.testing.assert_equal(xr.open_zarr(store, chunks=None), days.isel(day=slice(length)))
    with pytest.raises(OSError, match="IcechunkStore.*only be read"):
        bale.open(store, "r+", name="t")


def test_icechunk_gives_virtual_chunks(tmp_path):
    (tmp_path / "raw").write_bytes(b"header" + VALUES.tobytes())
    config, prefix = icechunk.RepositoryConfig.default(), f"file://{tmp_path}/"
    files = icechunk.local_filesystem_store(str(tmp_path))
    config.set_virtual_chunk_container(icechunk.VirtualChunkContainer(prefix, files))
    repo = icechunk.Repository.create(icechunk.in_memory_storage(), config, {prefix: None})
    store = repo.writable_session("main").store
    zarr.create_array(store, name="t", shape=(12, 10), chunks=(6, 10), dtype="f4", compressors=None)
    for row in range(2):
        store.set_virtual_ref(f"t/c/{row}/0", prefix + "raw", offset=6 + 240 * row, length=240)
    assert_array_equal(bale.open(store, name="t").mean(1), VALUES.mean(1))


def test_a_read_only_store_is_refused_by_name():
    store = filled(MemoryStore()).with_read_only(True)
    for change in (
        lambda: bale.open(store, "r+", name="t"),
        lambda: bale.open_group(store, "r+"),
        lambda: bale.save(store, {"u": VALUES}, overwrite=True),
    ):
        with pytest.raises(OSError, match="MemoryStore.*only be read"):
            change()


def test_obstore_notices_a_chunk_of_the_same_size_that_was_replaced():
    store = filled(STORES["obstore"](None), compressors=None)
    t = bale.open(store, name="t")
    assert_array_equal(t, VALUES)
    zarr.open_array(store, path="t")[0, 0] = -1
    with pytest.raises(OSError, match="changed"):
        t.tolist()


class Watched(WrapperStore):
    """Awaits `before` for each chunk that is read."""

    def __init__(self, before):
        super().__init__(filled(MemoryStore()))
        self.before = before

    async def get(self, key, prototype, byte_range=None):
        if "/c/" in key:
            await self.before()
        return await super().get(key, prototype, byte_range)


def test_requests_are_in_flight_together():
    arrivals, crowd = [], asyncio.Event()

    async def wait_for_others():
        arrivals.append(None)
        if len(arrivals) == 4:
            crowd.set()
        await asyncio.wait_for(crowd.wait(), 20)

    assert_array_equal(bale.open(Watched(wait_for_others), name="t"), VALUES)


def test_an_exception_of_the_store_reaches_the_caller():
    async def fail():
        raise ConnectionResetError("gone")

    with pytest.raises(ConnectionResetError, match="gone") as caught:
        bale.open(Watched(fail), name="t").sum().item()
    assert "read 't/c/" in caught.value.__notes__[0]


def test_ctrl_c_ends_requests_that_hang(monkeypatch):
    monkeypatch.setattr("bale._stores._PATIENCE", 0)
    once = threading.Lock()

    async def hang():
        if once.acquire(blocking=False):
            os.kill(os.getpid(), signal.SIGINT)
        await asyncio.Event().wait()

    t = bale.open(Watched(hang), name="t")
    with pytest.raises(KeyboardInterrupt):
        t.tolist()


def test_waiting_within_the_event_loop_is_an_error():
    async def open_there(store):
        return bale.open(store, name="t")

    with pytest.raises(RuntimeError, match="event loop"):
        sync(open_there(filled(MemoryStore())))


def test_threads_look_at_an_array_while_another_changes_it():
    t = bale.open(filled(MemoryStore()), "r+", name="t")
    with ThreadPoolExecutor(1) as pool:
        writer = pool.submit(lambda: [t.append(VALUES[:1]) for _ in range(5)])
        while not writer.done():
            assert (t.shape[1], t.size % 10, t.info["kind"], len(t.attrs)) == (10, 0, "zarr", 1)
    assert (len(writer.result()), t.shape) == (5, (17, 10))


def test_a_store_lives_as_long_as_its_arrays():
    store = filled(MemoryStore())
    alive, doubled = weakref.ref(store), bale.open(store, name="t") * 2
    del store
    assert_array_equal(doubled, VALUES * 2)
    del doubled
    gc.collect()
    assert alive() is None


def test_arrays_are_pickled_with_their_store():
    store = filled(MemoryStore())
    t = bale.open(store, name="t")
    sent = pickle.dumps((t[1:], bale.open_group(store), bale.to_dask(t + 1, (6, 10))))
    script = """import pickle, sys
view, group, lazy = pickle.load(sys.stdin.buffer)
print(view.sum().item(), group["t"].sum().item(), float(lazy.sum().compute()))"""
    output = subprocess.check_output([sys.executable, "-c", script], input=sent)
    assert list(map(float, output.split())) == [VALUES[1:].sum(), VALUES.sum(), (VALUES + 1).sum()]
    pickle.loads(pickle.dumps(bale.open(store, "r+", name="t")))[0, 0] = -1
    assert zarr.open_array(store, path="t")[0, 0] == -1


@pytest.mark.parametrize("store", ["memory", "local", "icechunk"], indirect=True)
def test_xarray_may_overwrite_the_store_that_it_reads(store):
    dataset = xr.open_dataset(filled(store), engine="bale")
    (dataset + 1).to_zarr(store, mode="w", consolidated=False)
    assert_array_equal(zarr.open_array(store, path="t")[:], VALUES + 1)
