"""`close` and `with`, and writing over a file that xarray reads."""

import contextlib
import os
import pickle

import bale
import h5py
import numpy as np
import pytest
import scipy.sparse
import tifffile
import xarray as xr
import zarr
from support import assert_same

pytestmark = pytest.mark.filterwarnings("ignore")

VALUES = np.arange(6000.0).reshape(60, 100)
DATA = xr.Dataset({"v": (("y", "x"), VALUES)})
FORMS = ["NETCDF4", "NETCDF3_64BIT"]


def write_hdf5(path):
    with h5py.File(path, "w") as file:
        file["v"] = VALUES


WRITERS = {
    **dict.fromkeys(
        ["a.bale", "a.b2nd", "a.zarr", "a.npy", "a.npz", "a.safetensors", "a.csv"],
        lambda path: bale.save(path, VALUES),
    ),
    "folder.b2nd": lambda path: bale.save(path, VALUES, contiguous=False),
    "a.tif": lambda path: tifffile.imwrite(path, VALUES),
    "a.h5": write_hdf5,
    "a.nc": DATA.to_netcdf,
    "classic.nc": lambda path: DATA.to_netcdf(path, format="NETCDF3_CLASSIC"),
}


def descriptors(folder):
    found = []
    for number in os.listdir("/proc/self/fd"):
        with contextlib.suppress(OSError):
            found.append(os.readlink(f"/proc/self/fd/{number}"))
    return [path for path in found if path.startswith(str(folder))]


@pytest.mark.parametrize("name", WRITERS)
@pytest.mark.parametrize("opener", [bale.open, bale.open_many])
def test_closed_array_has_no_descriptor(tmp_path, name, opener):
    WRITERS[name](tmp_path / name)
    with opener(tmp_path / name) as array:
        view, twice = array[1:], array * 2
        assert_same(array, VALUES)
    assert not descriptors(tmp_path)
    assert_same(twice, VALUES * 2)
    assert not descriptors(tmp_path)
    array.close()
    assert (array.closed, array.kind, array.shape) == (True, "closed", VALUES.shape)
    assert "closed" in repr(array)
    uses = np.asarray, lambda a: a[0].tolist(), lambda a: a + 1, lambda a: bale.asarray(a).sum()
    for use in *uses, bale.Array.copy, bale.Array.check, bale.to_bytes:
        for closed in array, view:
            with pytest.raises(ValueError, match="is closed"):
                use(closed)
    with pytest.raises(ValueError, match="is closed"):
        dict(array.attrs)


def test_sparse_and_new_arrays_close(tmp_path):
    bale.save(tmp_path / "s.b2nd", bale.asarray(scipy.sparse.csr_array(VALUES)))
    arrays = [bale.open(tmp_path / "s.b2nd", "r+")]
    arrays += [
        bale.asarray(VALUES, path=tmp_path / name)
        for name in ("a.bale", "a.b2nd", "a.npy", "a.zarr")
    ]
    totals = [array.sum() for array in arrays]
    for array in arrays:
        array.close()
    assert not descriptors(tmp_path)
    assert [float(total) for total in totals] == [VALUES.sum()] * len(arrays)


def test_closing_leaves_other_arrays_alone(tmp_path):
    array = bale.asarray(VALUES, path=tmp_path / "a.b2nd")
    in_memory = bale.asarray(VALUES)
    for other in array[1:], array * 2, array.snapshot(), bale.open(tmp_path / "a.b2nd"), in_memory:
        other.close()
    array[0] = in_memory[1]
    assert_same(array[0], VALUES[1])


@pytest.mark.parametrize("name", ["a.npz", "a.safetensors", "a.h5", "a.nc"])
def test_closed_group_has_no_descriptor(tmp_path, name):
    WRITERS[name](tmp_path / name)
    with bale.open_group(tmp_path / name) as group:
        (key,) = group
        group[key].close()
        member = group[key]
    assert_same(member, VALUES)
    assert not descriptors(tmp_path)
    assert "closed" in repr(group)
    for use in list, lambda g: g[key], lambda g: g.attrs, lambda g: g.save(tmp_path / "b.npz"):
        with pytest.raises(ValueError, match="is closed"):
            use(group)


@pytest.mark.parametrize("name", WRITERS)
@pytest.mark.parametrize("opener", [xr.open_dataset, xr.open_datatree])
def test_closed_dataset_opens_its_file_only_to_read(tmp_path, name, opener):
    WRITERS[name](tmp_path / name)
    with opener(tmp_path / name, engine="bale") as dataset:
        (key,) = dataset.data_vars
        twice = dataset[key] * 2
    assert not descriptors(tmp_path)
    assert_same(twice.values, VALUES * 2)
    assert_same((dataset[key] + 1).values, VALUES + 1)
    assert not descriptors(tmp_path)


def test_open_dataset_can_be_pickled(tmp_path):
    DATA.to_netcdf(tmp_path / "a.nc")
    with pickle.loads(pickle.dumps(xr.open_dataset(tmp_path / "a.nc", engine="bale"))) as dataset:
        assert_same(dataset.v.values, VALUES)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("closed", [False, True])
@pytest.mark.parametrize("how", ["plain", "dask", "array", "append", "later", "several"])
def test_dataset_is_saved_over_its_source(tmp_path, form, closed, how):
    path = tmp_path / "a.nc"
    DATA.to_netcdf(path, format=form)
    path.chmod(0o640)
    dataset = xr.open_dataset(path, engine="bale", chunks={"y": 20} if how == "dask" else None)
    result = dataset + 1
    if closed:
        dataset.close()
    if how == "later":
        delayed = result.to_netcdf(path, format=form, compute=False)
        delayed.compute()
    elif how == "several":
        xr.save_mfdataset([result], [path], format=form)
    else:
        result = result.v if how == "array" else result
        result.to_netcdf(path, "a" if how == "append" else "w", format=form)
    assert_same(xr.load_dataset(path).v.values, VALUES + 1)
    assert (path.stat().st_mode & 0o777, os.listdir(tmp_path)) == (0o640, ["a.nc"])


@pytest.mark.parametrize("form", FORMS)
def test_failed_save_over_the_source_leaves_it_whole(tmp_path, form):
    DATA.to_netcdf(tmp_path / "a.nc", format=form)
    dataset = xr.open_dataset(tmp_path / "a.nc", engine="bale")
    with pytest.raises(ValueError, match="unexpected encoding"):
        dataset.to_netcdf(tmp_path / "a.nc", encoding={"v": {"unknown": 1}})
    assert_same(xr.load_dataset(tmp_path / "a.nc").v.values, VALUES)


@pytest.mark.parametrize("opener", [xr.open_dataset, xr.open_datatree])
@pytest.mark.parametrize(("name", "write"), [("a.nc", "to_netcdf"), ("a.zarr", "to_zarr")])
@pytest.mark.parametrize("chunks", [None, {}])
def test_trees_and_zarr_are_saved_over_their_source(tmp_path, opener, name, write, chunks):
    data = DATA.assign_coords(lat=(("y", "x"), -VALUES))
    getattr(data, write)(tmp_path / name)
    twice = opener(tmp_path / name, engine="bale", chunks=chunks) * 2
    getattr(twice, write)(tmp_path / name, mode="w")
    xr.testing.assert_equal(xr.load_dataset(tmp_path / name), data * 2)


@pytest.mark.filterwarnings("ignore")
def test_a_source_is_saved_over_however_it_is_named_or_was_opened(tmp_path):
    expected = xr.Dataset({"t": ("x", [1.0, 2.0])})
    store, file = tmp_path / "a.zarr", tmp_path / "a.nc"
    expected.to_zarr(store)
    expected.to_netcdf(file)
    xr.Dataset({"t": ("x", bale.open(store / "t") + 1)}).to_zarr(store, mode="w")
    xr.Dataset({"t": ("x", bale.open(file) + 3)}).to_netcdf(file)
    for target in zarr.storage.LocalStore(store), f"file://{store}":
        (xr.open_dataset(store, engine="bale") + 1).to_zarr(target, mode="w")
    for path, engine in (store, "zarr"), (file, "netcdf4"):
        xr.testing.assert_identical(xr.load_dataset(path, engine=engine), expected + 3)
