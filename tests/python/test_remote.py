"""Servers that behave, and servers that do not."""

import collections
import gzip
import os
import random
import signal
import subprocess
import threading
import time

import bale
import numpy as np
import pytest
import servers
import tifffile
import zarr
from botocore.auth import S3SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials
from support import PROGRAM, assert_same, run

pytestmark = pytest.mark.filterwarnings("ignore")

VALUES = np.random.default_rng(2).integers(1, 1000, (256, 256)).astype("int32")
STORAGE = {
    "plain.zarr": {"chunks": (128, 128), "codec": "none"},
    "shards.zarr": {"chunks": (128, 128), "shards": (256, 256)},
    "a.npy": {},
    "a.bale": {"chunks": (128, 256), "codec": "none"},
    "a.b2nd": {"chunks": (128, 256)},
}


def status(code, body=b""):
    def fault(request, answer):
        answer.status, answer.body = code, body

    return fault


def hang_up(request, answer):
    answer.status, answer.cut = None, 0


def truncate(request, answer):
    answer.cut = len(answer.body) // 2


def truncate_quietly(request, answer):
    answer.cut, answer.has_length = len(answer.body) // 2, False


def shorten(request, answer):
    answer.body = answer.body[:-1]


def shift_range(request, answer):
    answer.status, answer.body = 206, answer.whole[-len(answer.body) + 1 :]
    size = len(answer.whole)
    answer.headers["Content-Range"] = f"bytes {size - len(answer.body)}-{size - 1}/{size}"


def encode(request, answer):
    answer.headers["Content-Encoding"] = "gzip"


def stall(request, answer):
    answer.cut, answer.stall = len(answer.body) // 2, 60


PASSING = {"503": status(503), "429": status(429), "hang up": hang_up, "truncate": truncate}
LASTING = {"403": status(403), "400": status(400), "204": status(204), "302": status(302)}
LASTING |= {f.__name__: f for f in (truncate_quietly, shorten, shift_range, encode)}


@pytest.mark.parametrize("fault", [*PASSING, *LASTING])
def test_lasting_fault_is_an_error_and_never_a_fill_value(server, tmp_path, fault):
    for name, storage in STORAGE.items():
        bale.save(tmp_path / name, VALUES, sync=False, **storage)
        server.fault = lambda request, answer: None
        array = bale.open(f"{server.url}/{name}", attempts=1)
        server.fault = (PASSING | LASTING)[fault]
        with pytest.raises(OSError, match=name):
            np.asarray(array)


@pytest.mark.parametrize("fault", PASSING)
def test_passing_fault_is_tried_again(server, tmp_path, fault):
    seen = collections.Counter()

    def at_first(request, answer):
        seen[request.path, request.headers["Range"]] += 1
        if seen[request.path, request.headers["Range"]] == 1:
            PASSING[fault](request, answer)

    bale.save(tmp_path / "a.zarr", VALUES, **STORAGE["shards.zarr"])
    server.fault = at_first
    assert_same(bale.open(f"{server.url}/a.zarr"), VALUES)


@pytest.mark.parametrize("name", STORAGE)
def test_any_mix_of_faults_gives_the_values_or_an_error(server, tmp_path, name):
    bale.save(tmp_path / name, VALUES, **STORAGE[name])
    seed = random.random() if os.environ.get("HYPOTHESIS_PROFILE") else 5
    faults = [*(PASSING | LASTING).values(), *[servers.ignore_ranges] * 30]

    def at_random(request, answer):
        """Whatever the order in which threads ask."""
        dice = random.Random(f"{seed} {turn} {request.path} {request.headers['Range']}")
        if dice.random() < 0.4:
            dice.choice(faults)(request, answer)

    server.fault, outcomes = at_random, set()
    for turn in range(40):
        cache = tmp_path / f"cache{turn // 4}"
        try:
            values = np.asarray(bale.open(f"{server.url}/{name}", attempts=1, cache=cache))
        except OSError:
            outcomes.add("error")
        else:
            np.testing.assert_array_equal(values, VALUES)
            outcomes.add("values")
    assert outcomes == {"error", "values"}


@pytest.mark.parametrize(
    ("fault", "timeout", "message"),
    [(stall, 0.8, "stalled for 0.8 s"), (status(500), 30, "HTTP status 500")],
    ids=["stall", "500"],
)
def test_stalls_and_retries_are_bounded(server, fault, timeout, message):
    server.fault = fault
    with pytest.raises(OSError, match=f"{message} .tried 2 times"):
        bale.open(f"{server.url}/a.npy", timeout=timeout, attempts=2)
    while len(server.requests) < 2:  # a slow server can hear of one after it was given up
        time.sleep(0.01)
    assert len(server.requests) == 2


def test_signal_ends_a_stalled_request(server, tmp_path):
    server.fault = stall
    with subprocess.Popen([PROGRAM, "info", f"{server.url}/a.npy"], stderr=subprocess.PIPE) as info:
        while not server.requests and info.poll() is None:
            time.sleep(0.01)
        info.send_signal(signal.SIGINT)
        assert info.wait(20) == -signal.SIGINT


def test_only_not_found_is_a_missing_chunk(server, tmp_path):
    bale.save(tmp_path / "a.zarr", [0, 0, 1, 2], chunks=2)
    array = bale.open(f"{server.url}/a.zarr")
    assert array.tolist() == [0, 0, 1, 2]
    server.fault = status(404)  # all of the store has gone
    with pytest.raises(OSError, match="changed while it was in use"):
        array.tolist()
    with pytest.raises(FileNotFoundError, match="no such file or Zarr store"):
        bale.open(f"{server.url}/a.zarr")


def test_server_that_hides_what_it_lacks(server, tmp_path):
    zarr.create_array(tmp_path / "a.zarr", data=np.arange(4), zarr_format=2, attributes={"a": 1})
    server.fault = lambda request, answer: answer.status == 404 and status(403)(request, answer)
    assert bale.open(f"{server.url}/a.zarr").tolist() == [0, 1, 2, 3]
    with pytest.raises(PermissionError, match="403"):
        bale.open(f"{server.url}/b.zarr")


@pytest.mark.parametrize("name", STORAGE)
def test_change_on_the_server_is_an_error(server, tmp_path, name):
    bale.save(tmp_path / name, VALUES, **STORAGE[name])
    array = bale.open(f"{server.url}/{name}")
    assert_same(array[:1], VALUES[:1])
    bale.save(tmp_path / name, VALUES[::-1], overwrite=True, **STORAGE[name])
    with pytest.raises(OSError, match="changed"):
        np.asarray(array)


@pytest.mark.parametrize(
    "name", ["chunks.zarr", "shards.zarr", "stored.zip", "a.b2nd", "a.bale", "a.tif"]
)
def test_crop_fetches_at_most_twice_its_chunks(server, tmp_path, rng, name):
    """All counts, from opening on. Noise does not compress, so a chunk has its plain size."""
    values = rng.integers(0, 2**32, (1024, 1024), "uint32")
    if name == "a.tif":
        tifffile.imwrite(tmp_path / name, values, tile=(64, 64))
    elif name == "stored.zip":
        with zarr.storage.ZipStore(tmp_path / name, mode="w") as store:
            zarr.create_array(store, data=values, chunks=(64, 64), shards=(512, 512))
    else:
        shards = (512, 512) if name == "shards.zarr" else None
        bale.save(tmp_path / name, values, chunks=(64, 64), shards=shards, sync=False)
    for key, chunks in [(np.s_[500:530, 440:520], 6), (np.s_[5, 5], 1), (np.s_[:, 700], 16)]:
        server.reset()
        array = bale.open(f"{server.url}/{name}")
        if name == "stored.zip":  # finding its directory takes the last 64 KiB
            server.reset()
        if name == "a.bale":  # its end saves the requests for the directory and the index
            assert server.sent <= 20 * 1024
            server.reset()
        assert_same(array[key], values[key])
        assert server.sent <= 2 * chunks * 64 * 64 * 4


def test_requests_wait_side_by_side(server, tmp_path):
    values = np.tile(VALUES, (4, 4))
    bale.save(tmp_path / "a.zarr", values, chunks=(256, 256), sync=False)
    array = bale.open(f"{server.url}/a.zarr")
    crowded = threading.Event()
    server.fault = lambda request, answer: crowded.set() if server.busy > 2 else crowded.wait(10)
    for lazy, expected in [(array[:, 5], values[:, 5]), (array.sum(), values.sum())]:
        server.reset()
        crowded.clear()
        with bale.config(threads=2):
            assert_same(lazy, expected)
        assert server.most_busy > 2


def test_cache_spares_the_bytes_and_is_never_stale(server, tmp_path):
    url, cache = f"{server.url}/a.zarr", tmp_path / "cache"
    for values in (VALUES, VALUES[::-1]):
        bale.save(tmp_path / "a.zarr", values, overwrite=True, **STORAGE["shards.zarr"])
        assert_same(bale.open(url, cache=cache), values)
        server.reset()
        assert_same(bale.open(url, cache=cache), values)
        assert (server.sent, len(server.requests)) == (0, 7)
    for file in cache.glob("*/*"):
        file.write_bytes(file.read_bytes()[:-1] + b"?")
    assert_same(bale.open(url, cache=cache), VALUES[::-1])


def test_cache_keeps_no_answer_that_may_be_cut_short(server, tmp_path):
    url, cache = f"{server.url}/a.zarr", tmp_path / "cache"
    bale.save(tmp_path / "a.zarr", VALUES)
    server.fault = truncate_quietly
    with pytest.raises(bale.CorruptError, match="not JSON"):
        bale.open(url, cache=cache)
    server.fault = lambda request, answer: None
    assert_same(bale.open(url, cache=cache), VALUES)


@pytest.mark.parametrize("version", [2, 3])
def test_group_over_http_needs_consolidated_metadata_to_be_listed(server, tmp_path, version):
    group = zarr.open_group(tmp_path / "g.zarr", zarr_format=version)
    group.create_group("deep", attributes={"k": 1}).create_array("x", data=np.arange(3))
    with pytest.raises(OSError, match="consolidated metadata"):
        bale.open_group(f"{server.url}/g.zarr").walk()
    zarr.consolidate_metadata(tmp_path / "g.zarr")
    remote = bale.open_group(f"{server.url}/g.zarr/")
    assert (remote.walk(), remote["deep"].attrs) == (["deep/", "deep/x"], {"k": 1})
    assert remote["deep/x"].tolist() == [0, 1, 2]


def test_s3_listing_has_pages(bucket, tmp_path):
    group = zarr.open_group(tmp_path / "g.zarr")
    names = [f"a+b &{number}é" for number in range(11)]
    for number, name in enumerate(names):
        group.create_array(name, data=np.array([number + 1]))
    remote = bale.open_group(bucket.upload(tmp_path / "g.zarr"))
    assert list(remote) == names
    assert [array.item() for array in remote.values()] == list(range(1, 12))


def test_public_bucket_needs_no_credentials(bucket, tmp_path, monkeypatch):
    for name in ("public.npy", "private.npy"):
        np.save(tmp_path / name, VALUES)
    public = bucket.upload(tmp_path / "public.npy", ACL="public-read")
    private = bucket.upload(tmp_path / "private.npy")
    with pytest.raises(PermissionError, match="403"):
        bale.open(private, anonymous=True)
    with pytest.raises(FileNotFoundError, match="NoSuchBucket"):
        bale.open("s3://absent/a.npy")
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    monkeypatch.delenv("AWS_SECRET_ACCESS_KEY")
    assert_same(bale.open(public), VALUES)


def signature_of(request, region):
    """What botocore signs the same request with."""
    names = request.headers["Authorization"].split("SignedHeaders=")[1].split(",")[0].split(";")
    url = f"http://{request.headers['Host']}{request.path}"
    same = AWSRequest("GET", url, {name: request.headers[name] for name in names})
    same.context["timestamp"] = request.headers["X-Amz-Date"]
    signer = S3SigV4Auth(Credentials(servers.KEY, servers.SECRET), "s3", region)
    return signer.signature(signer.string_to_sign(same, signer.canonical_request(same)), same)


def test_requests_are_signed_as_botocore_signs_them(server, tmp_path, monkeypatch):
    """The bucket is in another region than the environment says."""
    servers.aim_at(monkeypatch, server.url)
    monkeypatch.setenv("AWS_SESSION_TOKEN", servers.TOKEN)
    (tmp_path / "arrays").mkdir()
    zarr.open_group(tmp_path / "arrays/a b+c=é.zarr").create_array("x", data=VALUES)
    pages = [
        "<IsTruncated>false</IsTruncated>",
        "<IsTruncated>true</IsTruncated><NextContinuationToken>1/a+b=</NextContinuationToken>"
        "<CommonPrefixes><Prefix>a b+c=é.zarr/x/</Prefix></CommonPrefixes>",
    ]

    def as_s3(request, answer):
        if not request.headers["Authorization"].endswith(signature_of(request, "eu-west-1")):
            answer.status, answer.headers = 301, {"x-amz-bucket-region": "eu-west-1"}
        elif "list-type" in request.path:
            status(200, f"<ListBucketResult>{pages.pop()}</ListBucketResult>".encode())(0, answer)

    server.fault = as_s3
    assert_same(bale.open("s3://arrays/a b+c=é.zarr"), VALUES)
    assert not pages
    assert {r.headers["x-amz-security-token"] for r in server.requests} == {servers.TOKEN}


def test_credentials_reach_no_message_and_no_other_server(server, tmp_path, monkeypatch):
    servers.aim_at(monkeypatch, server.url)
    monkeypatch.setenv("AWS_SESSION_TOKEN", servers.TOKEN)
    np.save(tmp_path / "a.npy", VALUES)
    url = f"{server.url.replace('//', f'//me:{servers.SECRET}@')}/a.npy?sig={servers.TOKEN}"
    array = bale.open(url)
    assert server.requests[0].path.endswith(servers.TOKEN)
    assert "made-up" not in str(array.info)
    with servers.serving(tmp_path) as other:

        def redirect(request, answer):
            answer.status, answer.headers = 307, {"Location": f"{other.url}/a.npy"}

        server.fault = redirect
        assert_same(bale.open(url), VALUES)
        with pytest.raises(OSError, match="307"):
            bale.open("s3://arrays/a.npy")
        assert not any(r.headers["Authorization"] or "made-up" in f"{r}" for r in other.requests)
        assert not any("made-up" in str(r.headers) for r in other.requests)
    server.fault = status(403, f"<Code>Denied</Code><Key>{servers.KEY}</Key>".encode())
    for source in (url, "s3://arrays/a.npy"):
        for call in (
            ["info", source],
            ["convert", tmp_path / "a.npy", source],
            ["compact", source],
        ):
            failure = run(*call)
            assert failure.returncode == 1
            assert "made-up" not in failure.stderr


def test_password_with_a_slash_reaches_no_message(tmp_path):
    with pytest.raises(OSError, match=r"save http://127.0.0.1/a.npy: HTTP can only be read"):
        bale.save("http://me:made/up@127.0.0.1/a.npy", [1])


def test_other_schemes_are_refused():
    with pytest.raises(OSError, match="http, https, s3.* not file"):
        bale.open("file:///a.npy")


def stream(request, answer):
    servers.ignore_ranges(request, answer)
    answer.body = b"%x\r\n%b\r\n0\r\n\r\n" % (len(answer.body), answer.body)
    answer.headers["Transfer-Encoding"], answer.has_length = "chunked", False


def compress(request, answer):
    """As for an object that is stored compressed, whose ranges are those of the stored bytes."""
    if answer.status in (200, 206):
        answer.headers["Content-Encoding"] = "gzip"
        answer.body = gzip.compress(answer.whole, 1)[: 9 if answer.status == 206 else None]


@pytest.mark.parametrize("habit", [stream, compress])
def test_server_may_stream_or_compress(server, tmp_path, habit):
    server.fault = habit
    for name, storage in STORAGE.items():
        bale.save(tmp_path / name, VALUES, sync=False, **storage)
        assert_same(bale.open(f"{server.url}/{name}"), VALUES)


def test_page_of_a_folder_is_no_table(server, tmp_path):
    def list_folders(request, answer):
        if (tmp_path / request.path[1:]).is_dir():
            status(200, b"<!DOCTYPE HTML>\n<ul>\n</ul>\n")(request, answer)

    bale.save(tmp_path / "air.zarr", bale.Group({"pm2.5": bale.arange(3)}))
    server.fault = list_folders
    assert bale.open(f"{server.url}/air.zarr/pm2.5").tolist() == [0, 1, 2]


def test_refused_attributes_are_absent_only_where_absent_keys_are_refused(server, tmp_path):
    zarr.create_array(tmp_path / "a.zarr", data=np.arange(3), zarr_format=2)
    (tmp_path / "a.zarr/.zattrs").unlink()
    server.fault = lambda request, answer: answer.status == 404 and status(403)(request, answer)
    assert bale.open(f"{server.url}/a.zarr").tolist() == [0, 1, 2]
    server.fault = lambda request, answer: "zattrs" in request.path and status(403)(request, answer)
    with pytest.raises(PermissionError, match="zattrs"):
        bale.open(f"{server.url}/a.zarr")


def test_retry_after_is_heeded_within_a_limit(server, tmp_path):
    np.save(tmp_path / "a.npy", [1])
    times, waits = [], ["1", "Fri, 01 Jan 2100 00:00:00 GMT"]

    def throttle(request, answer):
        answer.status, answer.headers = 429, {"Retry-After": waits[len(times)]}
        times.append(time.monotonic())

    server.fault = throttle
    with pytest.raises(OSError, match="429, and asks to wait"):
        bale.open(f"{server.url}/a.npy")
    assert times[1] - times[0] >= 1


def test_cache_keeps_what_was_used_last_within_its_limit(server, tmp_path):
    cache = tmp_path / "cache"
    (cache / "00").mkdir(parents=True)
    (cache / "00/notes").write_text("mine")

    def fetched(number):
        server.reset()
        bale.open(f"{server.url}/{number}.npy", cache=cache, cache_limit=20_000)
        time.sleep(0.01)  # a tick of the file system's clock
        return server.sent > 0

    for number in range(12):
        np.save(tmp_path / f"{number}.npy", np.arange(400))
        assert (fetched(number), fetched(0)) == (True, False)
        assert sum(file.stat().st_size for file in cache.glob("*/*")) <= 20_000
    assert (fetched(10), fetched(1), (cache / "00/notes").exists()) == (False, True, True)


@pytest.mark.parametrize("shards", [None, (128, 256)])
def test_zarr_is_read_ahead_with_little_waste(server, tmp_path, rng, shards):
    values = rng.integers(1, 2**32, (1024, 256), "uint32")
    values[:40] = 0
    path, chunks = tmp_path / "a.zarr", (16, 16) if shards else (32, 32)
    zarr.create_array(path, data=values, chunks=chunks, shards=shards)
    stored = sum(file.stat().st_size for file in path.rglob("*") if file.is_file())
    crowded = threading.Event()
    with bale.config(threads=1):
        for job, most in (
            (np.asarray, 200),
            (lambda a: a.max(0), 200),
            (lambda a: a[::-1, ::-1], 200),
            (lambda a: a[1000::-1, 3:200].T, 850),  # few neighbours in a shard share a task
        ):
            array = bale.open(f"{server.url}/a.zarr")
            server.reset()
            if not shards:
                server.fault = lambda *_: crowded.set() if server.busy > 32 else crowded.wait(10)
            assert_same(job(array), job(values))
            assert server.sent < 1.1 * stored
            assert len(server.requests) < most if shards else crowded.is_set()


def test_old_chunks_on_s3_need_no_second_look_at_the_metadata(server, tmp_path, monkeypatch):
    servers.aim_at(monkeypatch, server.url)
    server.fault = lambda request, answer: answer.headers.update(ETag='"1"')
    zarr.create_array(tmp_path / "arrays/a.zarr", data=np.arange(1, 5))
    for age, looks in (0, 2), (60, 1):
        os.utime(tmp_path / "arrays/a.zarr/c/0", (time.time() - age,) * 2)
        server.reset()
        assert bale.open("s3://arrays/a.zarr").tolist() == [1, 2, 3, 4]
        assert sum(r.path.endswith("a.zarr/zarr.json") for r in server.requests) == looks


@pytest.mark.parametrize("changed", [False, True])
def test_the_second_look_at_the_metadata_goes_beside_a_shards_ranges(server, tmp_path, changed):
    values = np.arange(1, 2049)
    stored = zarr.create_array(tmp_path / "a.zarr", data=values, chunks=(8,), shards=(2048,))
    array = bale.open(f"{server.url}/a.zarr")
    if changed:
        stored.attrs["units"] = "K"
    looked, in_time = threading.Event(), []

    def hold_ranges(request, answer):
        if request.path.endswith("zarr.json"):
            looked.set()
        elif len(server.requests) > 1:
            in_time.append(looked.wait(5))

    server.reset()
    server.fault = hold_ranges
    if changed:
        with pytest.raises(OSError, match="changed"):
            array.tolist()
    else:
        assert array.tolist() == values.tolist()
        assert sum(r.path.endswith("zarr.json") for r in server.requests) == 1
        stored.attrs["units"] = "K"
        with pytest.raises(OSError, match="changed"):
            array.tolist()
    assert in_time
    assert all(in_time)
