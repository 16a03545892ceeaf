"""`to_netcdf`, `to_zarr` and `bale.save` of what the engine has opened."""

import contextlib
import pickle
import tracemalloc
from pathlib import Path

import bale
import netCDF4
import numpy as np
import pytest
import xarray as xr
import zarr
from zarr.codecs import BloscCodec, GzipCodec, ZstdCodec

pytestmark = pytest.mark.filterwarnings("ignore:Consolidated metadata")

PACKED = {"dtype": "int16", "scale_factor": 0.01, "add_offset": 270.0, "_FillValue": -32767}
WRITERS = {
    "to_netcdf": ("out.nc", lambda x, path: x.to_netcdf(path)),
    "to_zarr": ("out.zarr", lambda x, path: x.to_zarr(path, mode="w")),
    "save": ("out.nc", lambda x, path: bale.save(path, x, overwrite=True, sync=False)),
}


@pytest.fixture(autouse=True)
def _in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def bytes_in_folder():
    """Zarr's temporary files come and go."""
    total = 0
    for path in Path().rglob("*"):
        with contextlib.suppress(FileNotFoundError):
            total += path.stat().st_size
    return total


def kelvin():
    values = np.random.default_rng(0).uniform(250, 300, (6, 8))
    values[0, 0] = np.nan
    return xr.Dataset({"t": (("y", "x"), values)})


def opened(encoding, path="in.nc", data=None):
    (kelvin() if data is None else data).to_netcdf(path, encoding={"t": encoding})
    return xr.open_dataset(path, engine="bale")


def written(data, writer):
    path, write = WRITERS[writer]
    write(data, path)
    return xr.load_dataset(path, engine="zarr" if writer == "to_zarr" else "netcdf4").t


@pytest.mark.parametrize(("path", "write"), [WRITERS["to_netcdf"], WRITERS["to_zarr"]])
def test_a_result_streams_and_is_computed_once(path, write):
    class Noise:
        shape, dtype, chunks, read = (64, 256, 256), np.dtype("f4"), (1, 256, 256), 0

        def __getitem__(self, key):
            self.read += key[0].stop - key[0].start
            self.peak = max(getattr(self, "peak", 0), bale.memory_usage().now)
            self.written = bytes_in_folder() if key[0].stop == 64 else 0
            maps = (np.random.default_rng(i).random((256, 256), "f4") for i in range(64)[key[0]])
            return np.stack(list(maps))[:, key[1], key[2]]

    noise = Noise()
    t = xr.DataArray(bale.proxy(noise), dims=["time", "y", "x"])
    data = (t - t.mean("time")).to_dataset(name="t")
    data.t.encoding = PACKED | {"add_offset": 1.0, "chunks": (2, 256, 256)}
    write(data.isel(time=[0]), path)  # for the imports
    noise.read, before = 0, bale.memory_usage().now
    tracemalloc.start()
    with bale.config(memory="6MB"):
        write(data, path)
    in_python = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert noise.read <= 2 * 64
    assert noise.peak - before < 6e6
    assert in_python < 4e6
    assert noise.written > 2e6  # before the last values were read
    values = noise[np.s_[0:64, :, :]]
    np.testing.assert_allclose(xr.load_dataarray(path), values - values.mean(0), atol=0.0051)


def test_all_shapes_and_regions_arrive():
    values = {"none": np.zeros((0, 2)), "one": np.array(2.5), "flags": np.array([True, False])}
    values["words"] = np.array(["a", "bç"], "T")
    dims = {"none": ["empty", "x"], "one": [], "flags": ["x"], "words": ["x"]}
    data = xr.Dataset({name: (dims[name], bale.asarray(x)) for name, x in values.items()})
    data.to_zarr("a.zarr")
    data.drop_vars("words").to_netcdf("a.nc")
    for path in "a.zarr", "a.nc":
        for name, back in xr.load_dataset(path).items():
            np.testing.assert_array_equal(back, values[name])
    rows = xr.Dataset({"t": ("x", bale.arange(5))})
    rows.to_zarr("b.zarr", encoding={"t": {"chunks": 2}})
    (rows + 5).to_zarr("b.zarr", append_dim="x")
    (-rows.isel(x=slice(1, 4))).to_zarr("b.zarr", region={"x": slice(3, 6)})
    assert zarr.open("b.zarr/t")[:].tolist() == [0, 1, 2, -1, -2, -3, 6, 7, 8, 9]


def test_the_error_of_a_target_reaches_the_caller():
    class Full:
        def __setitem__(self, key, values):
            raise OSError(28, "No space left on device")

    with pytest.raises(OSError, match="No space"):
        bale.xarray.Manager().store([bale.arange(3)], [Full()])


@pytest.mark.parametrize("codec", ["zlib", "zstd"])
def test_netcdf_keeps_its_storage(codec):
    storage = {"compression": codec, "complevel": 7, "shuffle": False, "chunksizes": (2, 4)}
    opened(PACKED | storage).to_netcdf("out.nc")
    with netCDF4.Dataset("in.nc") as old, netCDF4.Dataset("out.nc") as new:
        for fact in "filters", "chunking":
            assert getattr(new["t"], fact)() == getattr(old["t"], fact)()
        assert (new["t"].dtype, new["t"].__dict__) == (old["t"].dtype, old["t"].__dict__)
        assert new["t"][:].tolist() == old["t"][:].tolist()


@pytest.mark.parametrize(
    "storage",
    [
        {"compressors": GzipCodec(level=7), "shards": (4, 8)},
        {"compressors": ZstdCodec(level=5)},
        {"compressors": BloscCodec(cname="lz4", clevel=2, shuffle="bitshuffle", typesize=2)},
        {"compressors": None},
    ],
)
def test_zarr_keeps_its_storage(storage):
    kelvin().to_zarr("in.zarr", encoding={"t": PACKED | storage | {"chunks": (2, 4)}})
    data = xr.open_dataset("in.zarr", engine="bale")
    data.to_zarr("same.zarr")
    data.to_zarr("passed.zarr", encoding={"t": data.t.encoding})
    data.to_zarr("2.zarr", zarr_format=2)
    xr.open_dataset("2.zarr", engine="bale").to_zarr("3.zarr")
    old = zarr.open("in.zarr/t")
    assert zarr.open("same.zarr/t").metadata.codecs == old.metadata.codecs
    assert zarr.open("3.zarr/t").compressors == old.compressors
    for name in "same", "passed", "2", "3":
        new = zarr.open(f"{name}.zarr/t")
        assert (new.chunks, new.dtype, new[:].tolist()) == (old.chunks, old.dtype, old[:].tolist())


def added(data):
    data = data.copy(deep=True)
    data["t"] += 1000
    return data


def replaced(change):
    return lambda data: data.copy(data={"t": change(data.t).data})


@pytest.mark.parametrize(
    ("encoding", "change"),
    [
        (PACKED, added),
        (PACKED, lambda x: added(x.load())),
        (PACKED, lambda x: added(x.chunk())),
        (PACKED, lambda x: added(pickle.loads(pickle.dumps(x)))),
        (PACKED, replaced(lambda t: t + 0.004)),
        (PACKED, replaced(lambda t: t.fillna(270 - 327.67))),
        (PACKED, lambda x: xr.concat([x, opened(PACKED | {"scale_factor": 0.003}, "b.nc")], "y")),
        ({"dtype": "int16", "_FillValue": 0}, replaced(lambda t: t / 7)),
        ({"dtype": "int16", "_FillValue": 0}, replaced(lambda t: t.fillna(0))),
        ({"dtype": "float32"}, replaced(lambda t: t.astype("f8") / 7)),
    ],
)
@pytest.mark.parametrize("writer", WRITERS)
def test_a_packing_that_no_longer_holds_the_values_is_dropped(encoding, change, writer):
    data = change(opened(encoding))
    before = dict(data.t.encoding)
    np.testing.assert_array_equal(written(data, writer), data.t.values)
    assert data.t.encoding["dtype"] == before["dtype"] == encoding["dtype"]


def test_integers_without_a_mark_cannot_hold_nan_or_more_bits():
    counts = xr.Dataset({"t": ("x", np.int16([1, 2, 30_000]))})
    for change in (lambda t: t.where(t > 1)), (lambda t: t.astype("i4") * 2):
        data = replaced(change)(opened({}, data=counts))
        np.testing.assert_array_equal(written(data, "to_netcdf"), change(counts.t))
        data.close()


@pytest.mark.parametrize("writer", WRITERS)
@pytest.mark.parametrize(
    ("attrs", "expected"),
    [({"_Unsigned": "true"}, [255, 1]), ({"missing_value": "1"}, [-1, np.nan])],
)
def test_odd_attributes_lose_no_value(attrs, expected, writer):
    with netCDF4.Dataset("in.nc", "w") as file:
        file.createDimension("x", 2)
        file.createVariable("t", "i1", "x")[:] = [1, -1]
        file["t"].setncatts(attrs)
    data = xr.open_dataset("in.nc", engine="bale").isel(x=[1, 0])
    np.testing.assert_array_equal(written(data, writer), expected)


def test_a_range_of_stored_numbers_goes_with_the_packing():
    data = kelvin()
    data.t.attrs = {"valid_range": np.int16([-3000, 3000]), "units": "K"}
    assert written(added(opened(PACKED, data=data)), "to_netcdf").attrs == {"units": "K"}


@pytest.mark.parametrize(
    "encoding",
    [
        PACKED,
        PACKED | {"scale_factor": np.float32(0.01), "add_offset": np.float32(270)},
        {"dtype": "int8", "_Unsigned": "true", "scale_factor": 1.5, "_FillValue": -1},
        {"dtype": "int32", "missing_value": -9},
    ],
)
@pytest.mark.parametrize("writer", WRITERS)
def test_a_selection_stays_packed(encoding, writer):
    part = opened(encoding).isel(x=[0, 5, 2]).transpose()
    back = written(part, writer)
    assert back.encoding["dtype"] == encoding["dtype"]
    np.testing.assert_allclose(back, part.t.values, rtol=1e-7)


@pytest.mark.parametrize("writer", WRITERS)
def test_a_packing_that_the_user_sets_rounds(writer):
    data = opened(PACKED)
    data.t.encoding["scale_factor"] = 0.5
    np.testing.assert_array_equal(
        written(data, writer), np.rint((data.t.values - 270) * 2) / 2 + 270
    )


def test_a_coordinate_keeps_its_nan():
    data = xr.Dataset({"t": ("x", [1, 2])}, {"x": [0.5, np.nan]})
    xr.testing.assert_identical(written(data, "save"), data.t)
