"""What bale's workers read of HDF5 and NetCDF by themselves, against h5py and netCDF4."""

import ctypes
import os

import bale
import h5py
import hdf5plugin
import netCDF4
import numpy as np
import pytest
from support import assert_same

CLASSIC = ["NETCDF3_CLASSIC", "NETCDF3_64BIT_OFFSET", "NETCDF3_64BIT_DATA"]


@pytest.fixture
def path(tmp_path):
    hdf5plugin.register(force=True)  # or h5py writes with the plugins that netCDF4 points it at
    return tmp_path / "a.h5"


def random_key(rng, shape):
    starts = rng.integers(0, shape)
    return tuple(slice(start, None, rng.integers(1, 5)) for start in starts)


def assert_same_as_h5py(path, rng):
    group = bale.open_group(path)
    with h5py.File(path) as file:
        for name, data in file.items():
            expected = data[...].astype(data.dtype.newbyteorder("="))
            for key in ..., *(random_key(rng, data.shape) for _ in range(3)):
                assert_same(group[name][key], expected[key])


@pytest.mark.parametrize("version", ["earliest", "v110"])
def test_every_index_of_chunks_after_a_user_block(path, rng, version):
    values = rng.integers(0, 100, (9, 20, 30))
    limits = [None, (None, 20, 30), (9, None, 30), (None, None, 30)]
    with h5py.File(path, "w", libver=(version, "v110"), userblock_size=1024) as file:
        for number in range(16):
            dtype = ["u1", ">i2", "f4", ">f8", "c8"][number % 5]
            filters = [{}, {"compression": 1, "shuffle": True}, {"fletcher32": True}][number % 3]
            chunks = values.shape if number < 4 else tuple(rng.integers(2, (6, 12, 31)))
            options = {"chunks": chunks, "maxshape": limits[number % 4], **filters}
            options["fillvalue"] = np.array(7, dtype)
            data = file.create_dataset(str(number), values.shape, dtype, **options)
            data[number % 7 :] = values[number % 7 :].astype(dtype)
        file["contiguous"] = values.astype(">i4")
    assert_same_as_h5py(path, rng)


def test_filters_that_a_chunk_has_skipped(path, rng):
    with h5py.File(path, "w") as file:
        values = rng.integers(0, 9, (3, 50)).astype("i4")
        data = file.create_dataset("v", data=values, chunks=(1, 50), compression=1, shuffle=True)
        data.id.write_direct_chunk((1, 0), values[1].tobytes(), filter_mask=3)
        data.id.write_direct_chunk((2, 0), values[2].view("u1").reshape(-1, 4).T.tobytes(), 2)
    assert_same(bale.open(path), values)


def test_chunks_at_the_edge_that_have_no_filters(path, rng):
    values = rng.integers(0, 9, (5, 7)).astype("i4")
    settings = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
    settings.set_chunk((2, 3))
    assert ctypes.CDLL(h5py.h5p.__file__).H5Pset_chunk_opts(ctypes.c_int64(settings.id), 2) == 0
    with h5py.File(path, "w", libver=("v110", "v110")) as file:
        file.create_dataset("v", data=values, chunks=(2, 3), compression=1, dcpl=settings)
    assert_same(bale.open(path), values)


@pytest.mark.parametrize("shape", [(3000,), (30, 100), (3, 10, 100)])
def test_blosc2_of_any_number_of_axes(path, rng, shape):
    values = rng.integers(0, 9, shape).astype("i2")
    values[len(values) // 2 :] = 0
    with h5py.File(path, "w") as file:
        chunks = tuple(-(-length // 2) + 1 for length in shape)
        file.create_dataset("v", data=values, chunks=chunks, **hdf5plugin.Blosc2())
    assert_same(bale.open(path), values)


@pytest.mark.parametrize("codec", ["zlib", "zstd", "bzip2"])
def test_netcdf_has_its_checksum_within_the_compressed_chunk(tmp_path, rng, codec):
    values = rng.integers(0, 9, (4, 33)).astype("f8")
    settings = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
    settings.set_chunk((1, 33))
    settings.set_fletcher32()
    settings.set_shuffle()
    hdf5plugin.register(force=True)
    settings.set_filter({"zlib": 1, "zstd": 32015, "bzip2": 307}[codec], 0, (3,))
    with h5py.File(tmp_path / "a.nc", "w") as file:
        file.create_dataset("v", data=values, dcpl=settings)
    assert_same(bale.open(tmp_path / "a.nc"), values)


def test_a_damaged_chunk_is_named_and_the_others_are_read(path):
    with h5py.File(path, "w") as file:
        data = file.create_dataset("v", data=np.ones((4, 6)), chunks=(2, 3), fletcher32=True)
        offset = data.id.get_chunk_info_by_coord((2, 3)).byte_offset
    with open(path, "r+b") as stream:
        stream.seek(offset)
        stream.write(b"x")
    assert bale.open(path)[:2].sum() == 12
    with pytest.raises(bale.CorruptError, match=r"a.h5::v: the chunk at \(2, 3\): .*checksum"):
        bale.open(path).sum().item()


def test_virtual_datasets_as_detectors_write_them(path, rng):
    frames = rng.integers(0, 9, (4, 6, 8, 10)).astype("u2")
    sources = [h5py.VirtualSource(f"data_{i}.h5", "data", (6, 8, 10)) for i in range(4)]
    options = [{"chunks": (1, 8, 10), **hdf5plugin.Bitshuffle()}, {}, {"chunks": (4, 3, 3)}]
    for i, dtype in enumerate(["u2", ">u2", ">u2", "u2"]):
        with h5py.File(path.with_name(f"data_{i}.h5"), "w") as file:
            file.create_dataset("data", data=frames[i], dtype=dtype, **options[i % 3])
    places = {
        "one after another": ((24, 8, 10), lambda i: (np.s_[6 * i : 6 * i + 6], ...)),
        "backwards": ((26, 8, 10), lambda i: (np.s_[18 - 6 * i : 24 - 6 * i], ...)),
        "in turns": ((24, 8, 10), lambda i: (np.s_[i::4], ...)),
        "modules with gaps": ((6, 38, 10), lambda i: (np.s_[:, 10 * i : 10 * i + 8], ...)),
        "stacked": ((6, 4, 8, 10), lambda i: (np.s_[:, i], ...)),
        "one row of each": ((4, 3, 11), lambda i: (np.s_[i, :, 1::2], np.s_[::2, i, 5:])),
        "overlapping": ((12, 8, 10), lambda i: (np.s_[2 * i : 2 * i + 6], ...)),
        "flattened": ((4, 480), lambda i: (i, ...)),
    }
    with h5py.File(path, "w") as file:
        for name, (shape, place) in places.items():
            layout = h5py.VirtualLayout(shape, "u2")
            for i, source in enumerate(sources):
                layout[place(i)[0]] = source[place(i)[1]]
            file.create_virtual_dataset(name, layout, fillvalue=99)
        layout = h5py.VirtualLayout((6, 8, 10), "f4")
        layout[...] = sources[0]
        file.create_virtual_dataset("converted", layout)
    assert_same_as_h5py(path, rng)
    array = bale.open(path, name="in turns")
    path.with_name("data_3.h5").unlink()
    with pytest.raises(OSError, match=r"data_3\.h5"):
        array.sum().item()


@pytest.mark.parametrize("version", CLASSIC)
@pytest.mark.parametrize("count", [1, 4])
def test_variables_in_records(tmp_path, rng, version, count):
    values = {}
    with netCDF4.Dataset(tmp_path / "a.nc", "w", format=version) as file:
        for name, length in {"t": None, "y": 3, "x": 2501}.items():
            file.createDimension(name, length)
        for dtype, axes in [("i2", "tyx"), ("f8", "t"), ("i1", "ty"), ("f4", "tx")][:count]:
            variable = file.createVariable(dtype, dtype, tuple(axes))
            variable[:] = values[dtype] = rng.integers(0, 99, (7, *variable.shape[1:]), "i1")
    whole, size = (tmp_path / "a.nc").read_bytes(), 8 if version == CLASSIC[2] else 4
    (tmp_path / "streamed.nc").write_bytes(whole[:4] + b"\xff" * size + whole[4 + size :])
    for group in bale.open_group(tmp_path / "a.nc"), bale.open_group(tmp_path / "streamed.nc"):
        for dtype, expected in values.items():
            for key in ..., random_key(rng, expected.shape):
                assert_same(group[dtype][key], expected[key].astype(dtype))


@pytest.mark.parametrize("version", CLASSIC)
def test_a_damaged_classic_header_is_read_or_refused(tmp_path, rng, version):
    with netCDF4.Dataset(tmp_path / "a.nc", "w", format=version) as file:
        file.createDimension("t", None), file.createDimension("x", 2)
        file.createVariable("v", "i2", ("t", "x"))[:2] = 1
        file.createVariable("w", "f4", ("x",)).note = [1.5, 2]
    whole, refused = (tmp_path / "a.nc").read_bytes(), 0
    for at in range(3, len(whole)):
        byte = bytes([rng.choice([0, 1, 127, 255])])
        (tmp_path / "b.nc").write_bytes(whole[:at] + byte + whole[at + 1 :])
        try:
            with bale.open_group(tmp_path / "b.nc") as group:
                assert all(np.asarray(group[name]).nbytes < len(whole) for name in group)
        except (OSError, KeyError, ValueError):
            refused += 1
    assert refused > len(whole) // 4


@pytest.mark.parametrize("form", ["NETCDF4", "NETCDF3_CLASSIC"])
def test_many_open_files_keep_few_descriptors(tmp_path, form):
    with netCDF4.Dataset(tmp_path / "a.nc", "w", format=form) as file:
        file.createDimension("t", None)
        file.createVariable("v", "i4", "t")[:] = range(9)
    before = len(os.listdir("/proc/self/fd"))
    arrays = [bale.open(tmp_path / "a.nc") for _ in range(40)]
    assert sum(arrays).tolist() == list(range(0, 360, 40))
    assert len(os.listdir("/proc/self/fd")) <= before + 20
