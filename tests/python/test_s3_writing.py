"""Saving to S3 and changing Zarr there, judged by bale and by zarr-python."""

import subprocess
import threading

import numpy as np
import pytest
import xarray as xr
import zarr

import bale

VALUES = np.arange(1.0, 49).reshape(6, 8)


def peer(s3, name):
    """A copy of the objects for zarr-python, as a reader would find them now."""
    buffer = zarr.core.buffer.cpu.Buffer.from_bytes
    keys = (key for key in s3.keys() if key.startswith(f"{name}/"))
    return zarr.storage.MemoryStore({k[len(name) + 1 :]: buffer(s3.read(k)) for k in keys})


def both_read(s3, name, expected, member=None):
    np.testing.assert_array_equal(bale.open(f"{s3.url}/{name}", name=member), expected)
    found = zarr.open(peer(s3, name), mode="r")
    np.testing.assert_array_equal((found[member] if member else found)[...], expected)
    assert not [key for key in s3.keys() if ".bale-" in key]


def weather(first, days):
    times = np.datetime64("2001-01-01", "ns") + np.arange(first, first + days) * np.timedelta64(
        1, "D"
    )
    t = np.arange(first * 2.0, (first + days) * 2).reshape(days, 2)
    return xr.Dataset({"t": (("time", "x"), t), "u": (("time", "x"), -t)}, {"time": times})


@pytest.mark.parametrize(
    "extension", ["bale", "b2nd", "npy", "npz", "nc", "h5", "tif", "safetensors", "csv", "mtx"]
)
def test_a_file_is_put_whole_and_refused_if_it_exists(s3, extension, tmp_path):
    name = f"a.{extension}"
    url = f"{s3.url}/{name}"
    np.testing.assert_array_equal(bale.asarray(VALUES, path=url), VALUES)
    s3.proxy.reset()
    with pytest.raises(FileExistsError, match=url):
        bale.save(url, VALUES)
    assert [request.method for request in s3.proxy.requests if request.method == "PUT"] == []
    bale.save(url, bale.open(url) * 2, overwrite=True)
    (tmp_path / name).write_bytes(s3.read(name))
    np.testing.assert_array_equal(bale.open(tmp_path / name), VALUES * 2)
    assert s3.keys() == [name]


def test_a_file_that_a_rival_wrote_meanwhile_stays(s3):
    url = f"{s3.url}/a.npy"
    for overwrite, message in [(False, "exists"), (True, "another writer came first")]:
        rival = b"rival" * (1 + overwrite)
        s3.proxy.reset(
            lambda r, rival=rival: (
                s3.write("a.npy", rival) if r.method == "PUT" and r.size else None
            )
        )
        with pytest.raises(OSError, match=message):
            bale.save(url, VALUES, overwrite=overwrite)
        assert s3.read("a.npy") == rival


def test_a_member_is_added_to_a_bale_file(s3):
    url = f"{s3.url}/a.bale"
    bale.save(f"{url}::t", weather(0, 3).t)
    bale.save(f"{url}::u", weather(0, 3).u)
    assert set(bale.open_group(url)) == {"t", "u", "time"}
    with pytest.raises(OSError, match="can be changed"):
        bale.open(url, "r+", name="t")
    bale.remove(url)
    assert s3.keys() == []


@pytest.mark.parametrize("version", [2, 3])
def test_overwriting_leaves_only_the_new_array(s3, version):
    url = f"{s3.url}/a.zarr"
    sparse = np.where(VALUES > 40, VALUES, 0)
    for values in [VALUES, sparse, VALUES[0], sparse[0], np.float64(3), VALUES[:2]]:
        chunks = (3, 4)[: values.ndim] or None
        bale.save(url, values, chunks=chunks, zarr_format=version, overwrite=True)
        both_read(s3, "a.zarr", values)
    assert len([key for key in s3.keys() if "z" not in key[7:]]) == 2
    with pytest.raises(FileExistsError):
        bale.save(url, VALUES)
    bale.save(url, bale.open(url) + 1, overwrite=True)
    both_read(s3, "a.zarr", VALUES[:2] + 1)
    bale.remove(url)
    assert s3.keys() == []
    with pytest.raises(FileNotFoundError):
        bale.remove(url)


def test_what_is_not_zarrs_is_left_alone(s3):
    bale.save(f"{s3.url}/a.zarr", VALUES)
    s3.write("a.zarr/notes.txt", b"mine")
    with pytest.raises(ValueError, match=r"notes\.txt is no part"):
        bale.save(f"{s3.url}/a.zarr", -VALUES, overwrite=True)
    with pytest.raises(ValueError, match=r"notes\.txt is no part"):
        bale.remove(f"{s3.url}/a.zarr")
    both_read(s3, "a.zarr", VALUES)


@pytest.mark.parametrize("storage", [{"zarr_format": 2}, {}, {"shards": (4, 8)}])
def test_an_array_is_changed_resized_and_appended_to(s3, storage):
    a = bale.asarray(VALUES, path=f"{s3.url}/a.zarr", chunks=(2, 4), **storage)
    other = bale.open(f"{s3.url}/a.zarr", "r+")
    before = a + 0
    a[1:5, 3] = 0
    a.attrs["units"] = "K"
    a.append(-VALUES[:3])
    other.resize((3, 8))
    other.resize((7, 8))
    expected = np.pad(np.where((VALUES > 8) & (VALUES % 8 == 4), 0, VALUES)[:3], [(0, 4), (0, 0)])
    both_read(s3, "a.zarr", expected)
    np.testing.assert_array_equal(a, expected)
    np.testing.assert_array_equal(before, VALUES)
    assert zarr.open(peer(s3, "a.zarr")).attrs["units"] == "K"


@pytest.mark.filterwarnings("ignore:Consolidated metadata")
@pytest.mark.parametrize("version", [2, 3])
def test_consolidated_metadata_follows_each_change(s3, version):
    url = f"{s3.url}/era.zarr"
    for first in (0, 3):
        bale.save(url, weather(first, 3), append_dim="time", zarr_format=version)
    group = bale.open_group(url, "r+")
    group["v"] = group["u"] * 2
    del group["u"]
    bale.open(f"{url}/t", "r+").attrs["units"] = "K"
    bale.save(f"{url}/deep/er/w", VALUES)
    expected = weather(0, 6).assign(v=lambda d: d.u * 2).drop_vars("u")
    found = xr.open_zarr(peer(s3, "era.zarr"), consolidated=True, chunks=None)
    xr.testing.assert_equal(found, expected)
    assert found.t.units == "K"
    both_read(s3, "era.zarr", VALUES, "deep/er/w")
    bale.save(url, weather(9, 2), overwrite=True, zarr_format=version)
    found = xr.open_zarr(peer(s3, "era.zarr"), consolidated=True, chunks=None)
    xr.testing.assert_equal(found, weather(9, 2))
    assert not [key for key in s3.keys() if "deep" in key or "/v/" in key]


def in_threads(*jobs):
    threads = [threading.Thread(target=job) for job in jobs]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()


def test_writers_of_one_shard_and_of_one_group_lose_nothing(s3):
    url = f"{s3.url}/g.zarr"
    bale.zeros((4, 2), path=f"{url}/rows", chunks=(1, 2), shards=(4, 2))

    def job(row):
        bale.open(f"{url}/rows", "r+")[row] = row + 1
        bale.save(f"{url}/m{row}", [row])

    in_threads(*(lambda row=row: job(row) for row in range(4)))
    both_read(s3, "g.zarr", np.arange(1, 5).repeat(2).reshape(4, 2), "rows")
    assert set(bale.open_group(url)) == {"rows", "m0", "m1", "m2", "m3"}


def test_a_chunk_that_another_program_wrote_meanwhile_stays(s3):
    a = bale.asarray(VALUES, path=f"{s3.url}/a.zarr", chunks=(6, 8), codec="none")
    with pytest.raises(OSError, match="changed while"), a.transaction():
        a[0, 0] = 7
        s3.write("a.zarr/c/0/0", (-VALUES).tobytes())
    both_read(s3, "a.zarr", -VALUES)
    s3.proxy.reset(
        lambda r: (
            s3.write("a.zarr/c/0/0", VALUES.tobytes())
            if r.method == "PUT" and r.path.endswith("c/0/0")
            else None
        )
    )
    with pytest.raises(OSError, match="another writer came first"):
        a[0, 0] = 7
    both_read(s3, "a.zarr", VALUES)


def test_chunks_go_up_side_by_side_with_few_requests_around_them(s3):
    s3.proxy.delay = 0.05
    bale.save(f"{s3.url}/a.zarr", VALUES, chunks=(1, 1))
    assert s3.proxy.most_busy >= 24
    assert len([r for r in s3.proxy.requests if "/c/" not in r.path]) <= 7


def test_the_program_converts_and_evaluates(s3):
    np.save("a.npy", VALUES)
    url = f"{s3.url}/a.zarr"
    subprocess.run(["bale", "convert", "a.npy", url], check=True)
    subprocess.run(["bale", "eval", "a * 2", f"a={url}", "-o", url, "--force"], check=True)
    both_read(s3, "a.zarr", VALUES * 2)
    subprocess.run(["bale", "convert", url, f"{s3.url}/b.nc"], check=True)
    np.testing.assert_array_equal(bale.open(f"{s3.url}/b.nc"), VALUES * 2)
