"""zarr-python's Stores, and Icechunk's, in place of a path."""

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
from zarr.storage import FsspecStore, LocalStore, MemoryStore, ObjectStore, ZipStore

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
