"""NetCDF and HDF5 on a server, of which only the ranges that are needed are fetched."""

import os
import time

import bale
import h5py
import netCDF4
import numpy as np
import pytest
import servers
from support import assert_same

VALUES = np.random.default_rng(3).integers(0, 2**15, (24, 256, 512), "i2")


@pytest.fixture
def server(tmp_path):
    with servers.serving(tmp_path) as running:
        yield running


def write(path, values, form="NETCDF4", **options):
    with netCDF4.Dataset(path, "w", format=form) as file:
        for name, length in zip("tyx", (None, *values.shape[1:]), strict=True):
            file.createDimension(name, length)
        file.createVariable("t", "f8", "t")[:] = range(len(values))
        variable = file.createVariable("v", values.dtype, tuple("tyx"), **options)
        variable[:] = values
        variable.units = "K"


@pytest.mark.parametrize(
    "options",
    [{"chunksizes": (4, 16, 32), "zlib": True, "complevel": 1}, {"form": "NETCDF3_64BIT_OFFSET"}],
)
def test_a_series_fetches_little_and_the_whole_once(server, options):
    write(server.root / "a.nc", VALUES, **options)
    size = (server.root / "a.nc").stat().st_size
    array = bale.open(f"{server.url}/a.nc", name="v")
    assert server.sent < 150_000
    server.reset()
    assert_same(array[:, 100, 200], VALUES[:, 100, 200])
    assert 0 < server.sent < size / 100
    server.reset()
    server.fault = lambda request, answer: time.sleep(0.02)
    assert array[:, 0, 0].sum() == VALUES[:, 0, 0].sum()
    assert server.most_busy > 1
    server.reset()
    assert array.sum() == VALUES.sum()
    assert (server.sent < 1.2 * size, len(server.requests) < 200) == (True, True)
    assert server.most_busy > 2


@pytest.mark.parametrize("memory", ["2MB", "1GB"])
def test_every_index_is_searched_from_a_server(server, memory):
    values = VALUES[:6, :24, :32]
    with h5py.File(server.root / "a.h5", "w", libver=("v110", "v110")) as file:
        for i, most in enumerate([None, (None, 24, 32), (None, None, 32)]):
            data = file.create_dataset(str(i), values.shape, "i2", chunks=(1, 4, 4), maxshape=most)
            data[1:] = values[1:]
        file.update(contiguous=values, words=["a", "bc"], flags=values > 9000)
    with bale.config(memory=memory):
        group = bale.open_group(f"{server.url}/a.h5")
        for name in "012":
            assert_same(group[name], values * (np.arange(6) > 0)[:, None, None])
        assert_same(group["contiguous"], values)
        assert_same(group["flags"], values > 9000)
        assert group["words"].tolist() == ["a", "bc"]


@pytest.mark.parametrize("form", ["NETCDF4", "NETCDF3_CLASSIC"])
def test_a_file_that_changes_meanwhile_gives_an_error(server, form):
    write(server.root / "a.nc", VALUES[:2], form)
    write(server.root / "b.nc", VALUES[2:4], form)
    array = bale.open(f"{server.url}/a.nc", name="v")
    assert_same(array[0, 0], VALUES[0, 0])
    os.replace(server.root / "b.nc", server.root / "a.nc")
    with pytest.raises(OSError, match="changed"):
        np.asarray(array)


def test_a_failed_request_never_passes_for_a_missing_attribute_or_chunk(server):
    with h5py.File(server.root / "a.nc", "w") as file:
        data = file.create_dataset("v", data=VALUES[0, :99], chunks=(33, 512))
        for name, value in {"note": "x", "scale_factor": 2.0, "units": "K"}.items():
            file[f"padding for {name}"] = VALUES[0, :40]
            data.attrs[name] = value

    def read():
        server.reset()
        array = bale.open(f"{server.url}/a.nc", name="v")
        return dict(array.attrs), array.sum().item()

    def fail(request, answer):
        if len(server.requests) > allowed:
            answer.status, answer.body = 400, b""

    expected = read()
    assert (expected[0]["units"], expected[1]) == ("K", 2 * VALUES[0, :99].sum())
    server.fault = fail
    for allowed in range(len(server.requests) - 2):  # noqa: B007
        with pytest.raises(OSError, match="400"):
            read()


def test_links_within_the_folder_are_followed_and_no_others(server):
    (server.root / "run" / "frames").mkdir(parents=True)
    for name in "outside.h5", "run/frames/a 1.h5", "run/moved.h5":
        with h5py.File(server.root / name, "w") as file:
            file.create_dataset("x", data=VALUES[0, :2], compression="lzf")
    files = {"below": "./frames/a 1.h5", "moved": "/data/moved.h5"}
    refused = {"../outside.h5": "out of its folder", "absent.h5": "missing"}
    with h5py.File(server.root / "run" / "master.h5", "w") as file:
        for name, source in (files | {cause: name for name, cause in refused.items()}).items():
            file[name] = h5py.ExternalLink(source, "x")
        for dtype in "i2", "f4":
            layout = h5py.VirtualLayout((2, 2, 512), dtype)
            for i, source in enumerate(files.values()):
                layout[i] = h5py.VirtualSource(source, "x", (2, 512))
            file.create_virtual_dataset(dtype, layout)
    group = bale.open_group(f"{server.url}/run/master.h5?token=1")
    for name in files:
        assert_same(group[name], VALUES[0, :2])
    for dtype in "i2", "f4":
        assert_same(group[dtype], np.stack([VALUES[0, :2]] * 2).astype(dtype))
    for name, cause in refused.items():
        with pytest.raises(OSError, match=f"{name}.*{cause}"):
            group[cause]
    assert all(x.path.startswith("/run/") and x.path.endswith("?token=1") for x in server.requests)
