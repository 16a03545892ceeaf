"""Files and stores that were replaced, or that hold several states of one array."""

import os
import shutil
import time
import zipfile
from email.utils import formatdate

import bale
import blosc2
import h5py
import netCDF4
import numpy as np
import pytest
import zarr
from support import assert_same

pytestmark = pytest.mark.filterwarnings("ignore")

OLD = np.arange(1, 5001, dtype="int32")
NEW = OLD[::-1].copy()


def write(path, values, form):
    if form == "HDF5":
        with h5py.File(path, "w") as file:
            file.create_dataset("v", data=values).attrs["first"] = values[0]
        return
    with netCDF4.Dataset(path, "w", format=form) as file:
        variable = file.createVariable("v", "i4", file.createDimension("x", len(values)))
        variable[:], variable.first = values, values[0]


@pytest.mark.parametrize("form", ["NETCDF4", "NETCDF3_64BIT", "HDF5"])
@pytest.mark.parametrize("how", ["copy", "copy with its time", "write", "rename"])
def test_netcdf_that_is_replaced_while_open(tmp_path, form, how):
    path, other = tmp_path / "a", tmp_path / "b"
    for name, values in (path, OLD), (other, NEW):
        write(name, values, form)
        os.utime(name, (1e9, 1e9))
    first = bale.open(path)
    assert_same(first, OLD)
    if how == "write":
        write(path, NEW, form)
    else:
        {"copy": shutil.copy, "rename": os.replace}.get(how, shutil.copy2)(other, path)
    second = bale.open(path)
    assert_same(second, NEW)
    assert second.attrs["first"] == NEW[0]
    if how == "rename":
        assert_same(first, OLD)
    else:
        with pytest.raises(OSError, match="changed the file"):
            np.asarray(first)


def test_new_mode_or_link_does_not_replace_netcdf(tmp_path):
    write(tmp_path / "a.nc", OLD, "NETCDF4")
    array = bale.open(tmp_path / "a.nc")
    (tmp_path / "a.nc").chmod(0o400)
    assert_same(array, OLD)
    os.link(tmp_path / "a.nc", tmp_path / "b.nc")
    assert_same(bale.open(tmp_path / "b.nc") + array, 2 * OLD)


def test_last_entry_of_a_name_in_a_zip_counts(tmp_path):
    with zarr.storage.ZipStore(tmp_path / "a.zip", mode="w") as store:
        array = zarr.create_array(store, name="v", data=OLD, chunks=(2000,))
        array.append(NEW)
        array[0], array.attrs["a"] = 7, 1
        expected = array[:]
    assert_same(bale.open(tmp_path / "a.zip"), expected)
    assert bale.open(tmp_path / "a.zip").attrs == {"a": 1}
    np.savez(tmp_path / "a.npz", v=OLD)
    with zipfile.ZipFile(tmp_path / "a.npz", "a") as file, file.open("v.npy", "w") as member:
        np.save(member, NEW[:9])
    assert_same(bale.open(tmp_path / "a.npz"), np.load(tmp_path / "a.npz")["v"])


def without(*names, **others):
    def fault(request, answer):
        kept = {name: value for name, value in answer.headers.items() if name not in names}
        answer.headers = kept | others

    return fault


def tagged_by_content(request, answer):
    without("Last-Modified", ETag=f'"{hash(answer.whole)}"')(request, answer)


SERVERS = {
    "honest": without(),
    "dates only": without("ETag"),
    "content tags only": tagged_by_content,
    "nothing": without("ETag", "Last-Modified"),
    "one weak tag": without("Last-Modified", ETag='W/"1"'),
}


def save_dated(path, values, date, **storage):
    if path.suffix == ".npz":
        np.savez(path, values)
    else:
        bale.save(path, values, overwrite=True, sync=False, codec="none", **storage)
    for file in [path, *path.rglob("*")]:
        os.utime(file, (date, date))


@pytest.mark.parametrize("kind", SERVERS)
@pytest.mark.parametrize("name", ["a.npy", "a.npz", "a.b2nd", "2.zarr", "3.zarr", "g.zarr"])
def test_older_content_that_is_put_back_on_a_server_is_noticed(server, tmp_path, kind, name):
    def save(values, date):
        storage = {"zarr_format": int(name[0])} if name[0].isdigit() else {}
        save_dated(tmp_path / name, {"v": values} if name[0] == "g" else values, date, **storage)

    server.fault, url = SERVERS[kind], f"{server.url}/{name}"
    save(OLD, 1.7e9)
    unread, cached = bale.open(url), bale.open(url, cache=tmp_path / "cache")
    assert_same(cached, OLD)
    save(NEW, 1.6e9)
    assert_same(bale.open(url, cache=tmp_path / "cache"), NEW)
    for array in unread, cached:
        try:
            outcome = np.array_equal(array.tolist(), OLD)
        except OSError as error:
            outcome = "changed" in str(error)
        assert outcome


@pytest.mark.parametrize("kind", SERVERS)
def test_chunk_that_changes_or_goes_from_a_server_is_noticed(server, tmp_path, kind):
    server.fault = SERVERS[kind]
    for change in lambda file: file.write_bytes(bytes(4000)), os.remove:
        save_dated(tmp_path / "a.zarr", OLD, 1.7e9, chunks=1000)
        array = bale.open(f"{server.url}/a.zarr")
        assert_same(array, OLD)
        change(tmp_path / "a.zarr/c/3")
        with pytest.raises(OSError, match="changed"):
            np.asarray(array)


def test_date_that_lies_ahead_is_no_change(server, tmp_path):
    """The server's clock passes the date of the files after they were opened."""
    date = time.time() + 1000
    save_dated(tmp_path / "a.zarr", OLD, date)
    array = bale.open(f"{server.url}/a.zarr")
    server.fault = without(Date=formatdate(date, usegmt=True))
    assert_same(array, OLD)


def test_cache_spares_the_bytes_of_a_server_with_dates_only(server, tmp_path):
    server.fault = SERVERS["dates only"]
    save_dated(tmp_path / "a.npy", OLD, 1.7e9)
    for _ in range(2):
        server.reset()
        assert_same(bale.open(f"{server.url}/a.npy", cache=tmp_path / "cache"), OLD)
    assert server.sent == len(server.requests)


def test_objects_of_python_blosc2_are_not_taken_for_arrays(tmp_path):
    source = blosc2.asarray(OLD, urlpath=str(tmp_path / "a.b2nd"), chunks=(1000,))
    (source * 2).save(str(tmp_path / "expression.b2nd"))
    blosc2.Proxy(source, urlpath=str(tmp_path / "proxy.b2nd")).fetch(slice(10))
    blosc2.EmbedStore(urlpath=str(tmp_path / "EmbedStore.b2nd"), mode="w")["/a"] = OLD
    for name in "expression", "proxy", "EmbedStore":
        path = tmp_path / f"{name}.b2nd"
        with pytest.raises(OSError, match=f"(?i)python-blosc2's form of an? .*{name}"):
            bale.open(path)
        with pytest.raises(OSError, match="no plain array"):
            bale.from_bytes(path.read_bytes())


def test_index_of_python_blosc2_is_neither_left_stale_nor_copied(tmp_path):
    path = str(tmp_path / "a.b2nd")
    theirs = blosc2.asarray(OLD, urlpath=path, chunks=(1000,))
    early = bale.open(path, "r+")
    theirs.create_index()
    for change in lambda: bale.open(path, "r+"), lambda: early.append([1]):
        with pytest.raises(OSError, match="index of it stale"):
            change()
    bale.save(tmp_path / "copy.b2nd", bale.open(path), codec="zstd")
    copy = blosc2.open(str(tmp_path / "copy.b2nd"), mode="r")
    assert not copy.indexes
    assert_same(copy[:], OLD)
    theirs.drop_index()
    bale.open(path, "r+")[0] = 9
    assert blosc2.open(path, mode="r")[0] == 9
