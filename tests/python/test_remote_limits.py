"""Zip files, listings and answers that claim or send too much."""

import itertools
import struct

import bale
import numpy as np
import pytest
import servers


def test_zip_with_too_many_entries_is_refused_unread(tmp_path):
    np.savez(tmp_path / "a.npz", [1])
    data = (tmp_path / "a.npz").read_bytes()
    record = struct.pack("<4sQHHIIQQQQ", b"PK\6\6", 44, 45, 45, 0, 0, 5 << 20, 5 << 20, 99, 0)
    locator = struct.pack("<4sIQI", b"PK\6\7", 0, len(data) - 22, 1)
    (tmp_path / "a.npz").write_bytes(data[:-22] + record + locator + data[-22:])
    with pytest.raises(OSError, match="limit of 4194304 entries"):
        bale.open(tmp_path / "a.npz")


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_zip_entry_that_claims_an_impossible_size_is_damage(tmp_path, save):
    save(tmp_path / "a.npz", np.arange(1000))
    data = bytearray((tmp_path / "a.npz").read_bytes())
    struct.pack_into("<I", data, data.rindex(b"PK\1\2") + 24, 2**31)
    (tmp_path / "a.npz").write_bytes(data)
    with pytest.raises(bale.CorruptError, match="wrong size"):
        bale.open(tmp_path / "a.npz")


def test_long_headers_and_redirects_are_refused(server):
    def headers(request, answer):
        answer.headers = {f"X-{number}": "x" * 1000 for number in range(280)}

    def redirect(request, answer):
        answer.status, answer.headers, answer.body = 302, {"Location": "/b"}, bytes(4 << 20)

    for server.fault in headers, redirect:
        server.reset()
        with pytest.raises(OSError, match="limit of 256 KiB"):
            bale.open(f"{server.url}/a.npy")
        assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("start", "inner", "message"),
    [
        ("", "", "does not end"),
        ('<!DOCTYPE a [<!ENTITY b "c">]>', "", "damaged"),
        ("", "<a>" * 99 + "</a>" * 99, "damaged"),
    ],
    ids=["circle", "entities", "depth"],
)
def test_listing_that_would_not_end_is_refused(server, monkeypatch, start, inner, message):
    tokens = itertools.cycle("abc")

    def listing(request, answer):
        if "list-type" not in request.path:
            return
        token = f"<NextContinuationToken>{next(tokens)}</NextContinuationToken>"
        page = f"<ListBucketResult><IsTruncated>true</IsTruncated>{token}{inner}</ListBucketResult>"
        answer.status, answer.body = 200, (start + page).encode()

    servers.aim_at(monkeypatch, server.url)
    server.fault = listing
    with pytest.raises(OSError, match=message):
        bale.open_many("s3://arrays/*.npy")
    assert len(server.requests) < 10
