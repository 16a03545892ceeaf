"""Saving to S3 and changing Zarr there, judged by bale and by zarr-python."""

import contextlib
import itertools
import json
import signal
import subprocess
import threading
import time

import bale
import dask
import dask.array as da
import numpy as np
import pytest
import xarray as xr
import zarr
from s3 import refusal
from support import PROGRAM

VALUES = np.arange(1.0, 49).reshape(6, 8)


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def keys_in(s3):
    return s3.keys()


def peer(s3, name):
    """A copy of the objects for zarr-python, as a reader would find them now."""
    buffer = zarr.core.buffer.cpu.Buffer.from_bytes
    keys = (key for key in keys_in(s3) if key.startswith(f"{name}/"))
    return zarr.storage.MemoryStore({k[len(name) + 1 :]: buffer(s3.read(k)) for k in keys})


def both_read(s3, name, expected, member=None):
    np.testing.assert_array_equal(bale.open(f"{s3.url}/{name}", name=member), expected)
    found = zarr.open(peer(s3, name), mode="r")
    np.testing.assert_array_equal((found[member] if member else found)[...], expected)
    assert not [key for key in keys_in(s3) if ".bale-" in key]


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
    assert keys_in(s3) == [name]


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
    assert keys_in(s3) == []


@pytest.mark.parametrize("version", [2, 3])
def test_overwriting_leaves_only_the_new_array(s3, version):
    url = f"{s3.url}/a.zarr"
    sparse = np.where(VALUES > 40, VALUES, 0)
    for values in [VALUES, sparse, VALUES[0], sparse[0], np.float64(3), VALUES[:2]]:
        chunks = (3, 4)[: values.ndim] or None
        bale.save(url, values, chunks=chunks, zarr_format=version, overwrite=True)
        both_read(s3, "a.zarr", values)
    assert len([key for key in keys_in(s3) if "z" not in key[7:]]) == 2
    with pytest.raises(FileExistsError):
        bale.save(url, VALUES)
    bale.save(url, bale.open(url) + 1, overwrite=True)
    both_read(s3, "a.zarr", VALUES[:2] + 1)
    bale.remove(url)
    assert keys_in(s3) == []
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
    assert not [key for key in keys_in(s3) if "deep" in key or "/v/" in key]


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

    def change():
        with a.transaction():
            a[0, 0] = 7
            s3.write("a.zarr/c/0/0", (-VALUES).tobytes())

    with pytest.raises(OSError, match="changed while"):
        change()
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
    def requests():
        """Without the renewals of the lease, whose number depends on the time."""
        return [r for r in s3.proxy.requests if not (r.method == "PUT" and "if-match" in r.headers)]

    def hold_chunks(request):
        if s3.proxy.busy >= 24 or ("/c/" in request.path and not crowded.wait(10)):
            crowded.set()

    crowded = threading.Event()
    s3.proxy.reset(hold_chunks)
    bale.save(f"{s3.url}/a.zarr", VALUES, chunks=(1, 1))
    assert s3.proxy.most_busy >= 24
    assert len([r for r in requests() if "/c/" not in r.path]) <= 5
    s3.proxy.reset()
    bale.save(f"{s3.url}/b.zarr", VALUES)  # the server is known by now
    assert [r.method for r in requests()] == ["PUT", "GET", "PUT", "PUT", "DELETE"]


def test_a_cancelled_upload_in_parts_is_aborted_and_leaves_the_old_object(s3):
    s3.write("a.npy", b"old")
    cancelled = threading.Event()

    def hold_parts(request):
        if "partNumber=1&" in request.path:
            signal.raise_signal(signal.SIGINT)
        if "partNumber" in request.path:  # only the caller's thread looks for signals
            cancelled.wait(1.5)

    s3.proxy.reset(hold_parts)
    with pytest.raises(KeyboardInterrupt):
        bale.save(f"{s3.url}/a.npy", bale.ones(17 * 2**17), overwrite=True)
    cancelled.set()
    assert [r.method for r in s3.proxy.requests if "?uploadId" in r.path] == ["DELETE"]
    assert (s3.read("a.npy"), s3.open_uploads()) == (b"old", [])


def test_the_program_converts_and_evaluates(s3):
    np.save("a.npy", VALUES)
    url = f"{s3.url}/a.zarr"
    subprocess.run([PROGRAM, "convert", "a.npy", url], check=True)
    subprocess.run([PROGRAM, "eval", "a * 2", f"a={url}", "-o", url, "--force"], check=True)
    both_read(s3, "a.zarr", VALUES * 2)
    subprocess.run([PROGRAM, "convert", url, f"{s3.url}/b.nc"], check=True)
    np.testing.assert_array_equal(bale.open(f"{s3.url}/b.nc"), VALUES * 2)


def seen_by_peer(s3):
    with contextlib.suppress(FileNotFoundError):
        return zarr.open_array(peer(s3, "a.zarr"), mode="r")[...].tolist()


@pytest.mark.parametrize("version", [2, 3])
def test_a_writer_killed_at_any_request_leaves_the_old_array_or_the_new_one(s3, version):
    """In version 2, these two have the same keys, so they go through the log."""
    url, old, new = f"{s3.url}/a.zarr", [1, 2, 3, 4], [0, 0, 7, 8]
    np.save("new.npy", new)
    command = [
        PROGRAM,
        "convert",
        "new.npy",
        url,
        "--force",
        "--chunks=2",
        f"--zarr-format={version}",
    ]
    outcomes = []
    while not outcomes or outcomes[-1][0]:
        s3.proxy.reset()
        bale.save(url, old, chunks=2, zarr_format=version, overwrite=True)
        writers = []
        s3.proxy.reset(
            lambda r, writers=writers: (
                (writers[0].kill() or "cut") if r.number >= len(outcomes) else None
            )
        )
        writers.append(subprocess.Popen(command))
        killed = writers[0].wait()
        while s3.proxy.busy:
            time.sleep(0.001)
        s3.proxy.reset()
        assert seen_by_peer(s3) in ([old, new, None] if version == 2 else [old, new])
        if "a.zarr/.bale-lease" in keys_in(s3):  # stands in for waiting
            lease = json.loads(s3.read("a.zarr/.bale-lease"))
            s3.write("a.zarr/.bale-lease", json.dumps(lease | {"seconds": 0}).encode())
        outcomes.append((killed, bale.open(url).tolist()))
        assert seen_by_peer(s3) == outcomes[-1][1]
    assert [found for found, _ in itertools.groupby(x[1] for x in outcomes)] == [old, new]
    both_read(s3, "a.zarr", new)


@pytest.mark.parametrize("fault", ["lose", refusal(400, "Broken")], ids=["lost answer", "refusal"])
def test_a_fault_at_any_request_of_a_first_save_leaves_all_or_nothing(s3, fault):
    url = f"{s3.url}/a.zarr"
    for number in (0, *range(6)):  # only the first save asks whether the server has conditions
        s3.proxy.reset({number: fault})
        try:
            bale.save(url, [1, 2, 3], chunks=2)
        except OSError:
            assert fault != "lose"
            assert seen_by_peer(s3) is None
            s3.proxy.reset()
            bale.save(url, [1, 2, 3], chunks=2)
        assert seen_by_peer(s3) == bale.open(url).tolist() == [1, 2, 3]
        s3.proxy.reset()
        bale.remove(url)
        assert keys_in(s3) == []


def test_of_two_first_saves_one_wins_whole(s3):
    url, won = f"{s3.url}/a.zarr", []

    def job(values):
        with contextlib.suppress(FileExistsError):
            bale.save(url, values, chunks=(3, 4))
            won.append(values)

    in_threads(lambda: job(VALUES), lambda: job(np.where(VALUES > 24, -VALUES, 0)))
    assert len(won) == 1
    both_read(s3, "a.zarr", won[0])


@pytest.mark.parametrize("storage", [{"zarr_format": 2}, {"chunks": (2, 4), "shards": (4, 4)}])
def test_dasks_workers_put_their_own_chunks(s3, storage):
    url = f"{s3.url}/a.zarr"
    saved = bale.from_dask(da.from_array(VALUES, chunks=(3, 4)), url, **storage)
    assert not [r for r in s3.proxy.requests if r.method == "GET" and r.path[-1].isdigit()]
    doubled = bale.to_dask(saved) * 2
    with pytest.raises(FileExistsError):
        bale.from_dask(doubled, url, **storage)

    def fail_late(block, block_id=None):
        return block * (1 // (sum(block_id) - 1))

    with pytest.raises(ZeroDivisionError), dask.config.set(scheduler="synchronous"):
        bale.from_dask(doubled.map_blocks(fail_late, dtype="f8"), url, overwrite=True, **storage)
    both_read(s3, "a.zarr", VALUES)
    bale.from_dask(doubled, url, overwrite=True, **storage)
    both_read(s3, "a.zarr", VALUES * 2)
    assert bale.from_dask(da.arange(4, chunks=2), f"{s3.url}/b.npy").tolist() == [0, 1, 2, 3]


def test_saving_takes_the_keywords_for_the_server(s3):
    url, there = f"{s3.url}/era.zarr", {"endpoint": s3.direct}
    for first in (0, 2):
        bale.save(url, weather(first, 2), append_dim="time", **there)
    bale.save(f"{url}/v", weather(0, 4).t, **there)
    bale.from_dask(da.ones(4, chunks=2), f"{url}/w", **there)
    assert bale.open(url, name="v", **there).shape == (4, 2)
    assert s3.proxy.requests == []


@pytest.mark.parametrize("version", [2, 3])
def test_emptied_folders_do_not_keep_out_an_array_of_fewer_dimensions(s3, version):
    cube = VALUES.reshape(2, 3, 8)
    for number, values in enumerate([np.float64(5), np.float64(0), VALUES[0], 0 * VALUES]):
        name = f"{number}.zarr"
        url = f"{s3.url}/{name}"
        bale.save(url, cube, zarr_format=version)
        if version == 2:  # which starts with dots
            bale.save(url, cube, zarr_format=version, overwrite=True)
        if number >= 2:
            bale.remove(url)
        bale.save(url, values, zarr_format=version, overwrite=True, attempts=1)
        both_read(s3, name, values)


@pytest.mark.parametrize(("version", "member"), [(2, "0"), (3, "c")])
def test_a_member_and_a_chunk_of_one_name_replace_each_other(s3, version, member):
    url = f"{s3.url}/a.zarr"
    for x in [np.float64(1), {member: VALUES}, np.float64(2), {member: VALUES}, np.float64(0)]:
        bale.save(url, x, zarr_format=version, overwrite=True, attempts=1)
        both_read(s3, "a.zarr", *((VALUES, member) if isinstance(x, dict) else (x,)))


@pytest.mark.parametrize(("name", "other"), [("f[1].npy", "f1.npy"), ("f?.zarr", "f1.zarr")])
def test_a_name_that_exists_is_no_pattern(s3, name, other):
    url = f"{s3.url}/{name}"
    bale.save(f"{s3.url}/{other}", VALUES)
    np.testing.assert_array_equal(bale.open(url), VALUES)
    bale.save(url, -VALUES)
    np.testing.assert_array_equal(bale.open(url), -VALUES)
    np.testing.assert_array_equal(bale.open_many([url]), -VALUES)
    bale.remove(url)
    np.testing.assert_array_equal(bale.open(url), VALUES)


def test_a_name_with_brackets_is_changed_and_appended_to(s3):
    bale.save(f"{s3.url}/g.zarr", {"T[K]": VALUES, "TK": -VALUES})
    bale.open(f"{s3.url}/g.zarr/T[K]", "r+")[...] = 2 * VALUES
    both_read(s3, "g.zarr", 2 * VALUES, "T[K]")
    both_read(s3, "g.zarr", -VALUES, "TK")
    for first in 0, 2:
        bale.save(f"{s3.url}/[g].zarr", weather(first, 2), append_dim="time")
    both_read(s3, "[g].zarr", weather(0, 4).t, "t")
