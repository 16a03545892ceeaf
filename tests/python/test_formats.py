"""One suite for every format in every store. The files come from each format's own library."""

import json
import shutil
import zipfile

import bale
import blosc2
import h5py
import ml_dtypes
import netCDF4
import numpy as np
import pytest
import safetensors.numpy
import servers
import tifffile
import zarr
from support import DTYPES, assert_same, next_tick, run, shared

pytestmark = pytest.mark.filterwarnings("ignore")

VALUES = np.random.default_rng(1).integers(-5000, 5000, (150, 700)) / 8
VALUES[:64, :256] = 0
CHUNKS = (64, 256)


def write_zarr(path, **options):
    zarr.create_array(path, data=VALUES, chunks=CHUNKS, **options)


def write_group(path, version):
    group = zarr.open_group(path, zarr_format=version)
    group.create_array("other", data=np.arange(3))
    group.create_array("deep/x", data=VALUES, chunks=CHUNKS)


def write_zip(path, compression):
    write_zarr(path.with_name("inner"), shards=(128, 512))
    with zipfile.ZipFile(path, "w", compression) as archive:
        for file in path.with_name("inner").rglob("*"):
            archive.write(file, file.relative_to(path.parent))


def write_netcdf(path, version, **options):
    with netCDF4.Dataset(path, "w", format=version) as file:
        file.createDimension("row", None)
        file.createDimension("column", VALUES.shape[1])
        file.createVariable("column", "i4", ("column",))[:] = range(VALUES.shape[1])
        file.createVariable("x", "f8", ("row", "column"), **options)[:] = VALUES


def write_hdf5(path, **options):
    with h5py.File(path, "w") as file:
        file.create_dataset("deep/x", data=VALUES.astype(">f8"), **options)


def write_raw(path):
    path.write_bytes(b"header!" + VALUES.astype(">f8").tobytes("F"))


RAW = {"dtype": ">f8", "shape": (150, -1), "offset": 7, "order": "F"}
RAW_FLAGS = ["--raw", ">f8", "--shape", "150,-1", "--offset", "7", "--fortran"]

# The name of the file, what follows it in a path, and how it is written.
FORMATS = {
    "a.b2nd": ("", lambda path: blosc2.asarray(VALUES, urlpath=str(path), chunks=CHUNKS)),
    "v2.zarr": ("", lambda path: write_zarr(path, zarr_format=2)),
    "v3.zarr": ("", write_zarr),
    "shards.zarr": ("", lambda path: write_zarr(path, shards=(128, 512))),
    "group 2.zarr": ("::deep/x", lambda path: write_group(path, 2)),
    "group3": ("::deep/x", lambda path: write_group(path, 3)),
    "stored.zip": ("", lambda path: write_zip(path, zipfile.ZIP_STORED)),
    "deflated.zip": ("", lambda path: write_zip(path, zipfile.ZIP_DEFLATED)),
    "a.npy": ("", lambda path: np.save(path, VALUES)),
    "stored.npz": ("::x", lambda path: np.savez(path, y=[1], x=VALUES)),
    "deflated.npz": ("", lambda path: np.savez_compressed(path, np.asfortranarray(VALUES))),
    "a.safetensors": (
        "::x",
        lambda path: safetensors.numpy.save_file({"x": VALUES, "a": np.ones(3)}, path),
    ),
    "a.bin": ("", write_raw),
    "classic.nc": ("::x", lambda path: write_netcdf(path, "NETCDF3_CLASSIC")),
    "zlib.nc": ("::x", lambda path: write_netcdf(path, "NETCDF4", zlib=True, chunksizes=CHUNKS)),
    "contiguous.h5": ("", write_hdf5),
    "gzip.h5": ("::/deep/x", lambda path: write_hdf5(path, chunks=CHUNKS, compression="gzip")),
    "strips.tif": ("", lambda path: tifffile.imwrite(path, VALUES, rowsperstrip=40)),
    "tiles.tif": ("", lambda path: tifffile.imwrite(path, VALUES, tile=CHUNKS, compression="zlib")),
    "a.csv": ("", lambda path: np.savetxt(path, VALUES, "%.3f", ",")),
}


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    root = tmp_path_factory.mktemp("formats")
    for name, (_, write) in FORMATS.items():
        (root / name.replace(".", "-")).mkdir()
        write(root / name.replace(".", "-") / name)
    return {name: root / name.replace(".", "-") / name for name in FORMATS}


@pytest.fixture(params=["disk", "http", "http without ranges", "s3"])
def publish(request, tmp_path):
    """Gives the path or URL under which the store has a file."""
    if request.param == "s3":
        return request.getfixturevalue("bucket").upload
    if request.param == "disk":
        return str
    server = request.getfixturevalue("server")
    if request.param == "http without ranges":
        server.fault = servers.ignore_ranges

    def link(path):
        (tmp_path / path.name).symlink_to(path)
        return f"{server.url}/{path.name}"

    return link


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_in_every_store(files, publish, tmp_path, name):
    path = publish(files[name]) + FORMATS[name][0]
    array = bale.open(path, **(RAW if name == "a.bin" else {}))
    assert_same(array, VALUES)
    for key in [np.s_[149, 699], np.s_[60:70, 250:260], np.s_[::-40, 3::255], np.s_[5:5]]:
        assert_same(array[key], VALUES[key])
    with bale.config(memory="16MB"):
        assert_same((array * 2 + VALUES[0]).max(axis=0), (VALUES * 2 + VALUES[0]).max(axis=0))
    assert_same(array.compute(), VALUES)
    assert not array.flags.writeable
    flags = RAW_FLAGS if name == "a.bin" else []
    assert run("convert", path, tmp_path / "copy.npy", *flags).returncode == 0
    np.testing.assert_array_equal(np.load(tmp_path / "copy.npy"), VALUES)


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_is_known_by_content_and_checks(files, tmp_path, name):
    (tmp_path / "nameless").symlink_to(files[name])
    path, flags = f"{tmp_path}/nameless{FORMATS[name][0]}", RAW_FLAGS if name == "a.bin" else []
    facts = json.loads(run("info", path, "--json", *flags).stdout)
    facts = facts if "shape" in facts else [*facts["members"].values()][-1]
    assert (facts["shape"], facts["dtype"]) == ([150, 700], "float64")
    assert run("check", path, *flags).stdout.startswith("ok")


@pytest.mark.parametrize("name", [name for name in FORMATS if "." in name and "zarr" not in name])
def test_every_file_that_is_cut_short_is_an_error(files, tmp_path, name, capfd):
    whole = files[name].read_bytes()
    for size in (5, 60, len(whole) // 2 + 3, len(whole) - 30):
        (tmp_path / name).write_bytes(whole[:size])
        if name == "a.csv" and size < 100:  # a shorter first row
            continue
        with pytest.raises((OSError, ValueError), match=name):  # noqa: PT012
            array = bale.open(
                f"{tmp_path / name}{FORMATS[name][0]}", **(RAW if "bin" in name else {})
            )
            array.sum().item()
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("name", [name for name in FORMATS if "." in name and "zarr" not in name])
def test_every_file_that_changes_in_place_is_an_error(files, tmp_path, name):
    path = shutil.copy2(files[name], tmp_path)
    lazy = bale.open(f"{path}{FORMATS[name][0]}", **(RAW if "bin" in name else {})) + 1
    next_tick(tmp_path)
    with open(path, "r+b") as file:
        file.seek(files[name].stat().st_size // 2)
        file.write(b"11111111")
    with pytest.raises(OSError, match="changed"):
        lazy.sum().item()


def test_numpy_files_of_other_programs():
    for path in shared("formats", "npy").iterdir():
        peer = np.load(path)
        for name, expected in peer.items() if path.suffix == ".npz" else [(None, peer)]:
            assert_same(bale.open(path, name=name), expected)


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
@pytest.mark.parametrize("compression", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
def test_npz_in_every_version_order_and_byte_order(tmp_path, version, compression):
    grid = np.arange(600).reshape(20, 30)
    members = {
        f"{d}{o}{b}": np.array(grid, np.dtype(d).newbyteorder(b), order=o)
        for d in DTYPES
        for o in "CF"
        for b in "<>"
    }
    members |= {"scalar": np.array(2.5), "in/empty": np.ones((0, 3)), "objects": np.array([{}])}
    with zipfile.ZipFile(tmp_path / "a.npz", "w", compression) as archive:
        for name, values in members.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as file:
                np.lib.format.write_array(file, values, version)
    group = bale.open_group(tmp_path / "a.npz")
    assert sorted(group.walk()) == sorted([*members, "in/"])
    with pytest.raises(TypeError, match="pickled"):
        group["objects"]
    del members["objects"]
    for name, values in members.items():
        assert_same(group[name], values)


def test_compressed_npz_is_verified(tmp_path):
    np.savez_compressed(tmp_path / "a.npz", VALUES)
    data = bytearray((tmp_path / "a.npz").read_bytes())
    data[len(data) // 2] ^= 1
    (tmp_path / "a.npz").write_bytes(data)
    with pytest.raises(bale.CorruptError, match="arr_0.npy"):
        bale.open(tmp_path / "a.npz").sum().item()


def test_safetensors(tmp_path):
    path = shared("formats", "safetensors", "jfk-codes.safetensors")
    assert_same(bale.open(path, name="codes"), safetensors.numpy.load_file(path)["codes"])
    tensors = {f"layer.{dtype}": np.arange(6).astype(dtype).reshape(2, 3) for dtype in DTYPES}
    tensors |= {"scalar": np.array(1.0), "empty": np.ones((0, 2))}
    half = {"half": np.ones(2, ml_dtypes.float8_e5m2)}
    safetensors.numpy.save_file(tensors | half, tmp_path / "a", {"made by": "a test"})
    (tmp_path / "a").write_bytes((tmp_path / "a").read_bytes().replace(b"F8_E5M2", b"F6_E3M2"))
    group = bale.open_group(tmp_path / "a")
    assert (group.format, group.attrs) == ("safetensors", {"made by": "a test"})
    for name, values in tensors.items():
        assert_same(group[name], values)
    with pytest.raises(TypeError, match="'F6_E3M2'.*skip_unsupported"):
        bale.save(tmp_path / "a.zarr", group)
    with pytest.warns(UserWarning, match="skipped.*half"):
        group.save(tmp_path / "a.zarr", skip_unsupported=True)
    assert sorted(zarr.open_group(tmp_path / "a.zarr")) == sorted(tensors)


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"shape": 3}, "needs a dtype"),
        ({"dtype": "i2", "shape": (3, 2)}, "10 bytes .* less than the 12"),
        ({"dtype": "i2", "shape": (-1, 2)}, "no multiple of the 4"),
        ({"dtype": "i2", "offset": 11}, "offset 11"),
    ],
)
def test_raw_file_must_fit_its_description(tmp_path, keywords, message):
    (tmp_path / "a").write_bytes(bytes(10))
    with pytest.raises(ValueError, match=message):
        bale.open(tmp_path / "a", **keywords)
