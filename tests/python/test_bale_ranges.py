"""A .bale file on a server is read by few, large ranges, and only where it is needed."""

import bale
import numpy as np
import pytest

VALUES = np.random.default_rng(0).integers(0, 2**16, (64, 128, 256)).astype("int32")
CHUNKS, BLOCKS = 4, 256


@pytest.fixture
def remote(server, tmp_path):
    bale.save(tmp_path / "a.bale", VALUES, chunks=(16, 128, 256), blocks=(16, 16, 32), sync=False)
    array = bale.open(f"{server.url}/a.bale")
    assert len(server.requests) == 2
    server.reset()
    return array


def test_a_scan_takes_a_few_requests_for_each_chunk(remote, server, tmp_path):
    assert int((remote ^ 1).sum()) == (VALUES ^ 1).sum()
    assert len(server.requests) <= 4 * CHUNKS
    assert server.sent <= (tmp_path / "a.bale").stat().st_size


@pytest.mark.parametrize("axis", [0, 1])
def test_a_reduction_along_an_axis_takes_many_blocks_at_once(remote, server, tmp_path, axis):
    with bale.config(threads=2):
        np.testing.assert_array_equal((remote ^ 1).sum(axis), (VALUES ^ 1).sum(axis))
    assert len(server.requests) <= BLOCKS / 6
    assert server.sent <= (tmp_path / "a.bale").stat().st_size


def test_a_series_takes_only_its_blocks(remote, server, tmp_path):
    np.testing.assert_array_equal(remote[:, 30, 70], VALUES[:, 30, 70])
    assert len(server.requests) == CHUNKS
    assert server.sent < 1.1 * CHUNKS / BLOCKS * (tmp_path / "a.bale").stat().st_size


def test_a_row_of_blocks_takes_no_others(remote, server, tmp_path):
    np.testing.assert_array_equal(remote[:, 30], VALUES[:, 30])
    assert server.sent < 1.1 / 8 * (tmp_path / "a.bale").stat().st_size


def test_statistics_come_with_opening(remote, server):
    assert int(remote.sum()) == VALUES.sum()
    assert not server.requests
