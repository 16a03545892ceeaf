"""Many files as one array."""

import os
import resource

import bale
import blosc2
import h5py
import netCDF4
import numpy as np
import pytest
import tifffile
from support import assert_same, run


def write_netcdf(path, values, units="K", history=""):
    with netCDF4.Dataset(path, "w", format="NETCDF3_CLASSIC") as file:
        dimensions = [file.createDimension(*pair) for pair in zip("ty", values.shape, strict=True)]
        variable = file.createVariable("x", "f8", dimensions)
        variable.setncatts({"units": units, "history": history})
        variable[:] = values


def write_hdf5(path, values):
    with h5py.File(path, "w") as file:
        file["x"] = values


WRITERS = {
    "npy": np.save,
    "npz": np.savez_compressed,
    "bale": lambda path, values: bale.save(path, values, sync=False),
    "b2nd": lambda path, values: bale.save(path, values, sync=False),
    "zarr": lambda path, values: bale.save(path, values, sync=False),
    "nc": write_netcdf,
    "h5": write_hdf5,
    "tif": tifffile.imwrite,
    "csv": lambda path, values: np.savetxt(path, values, delimiter=","),
}


@pytest.fixture
def _few_descriptors():
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (len(os.listdir("/proc/self/fd")) + 100, limits[1]))
    yield
    resource.setrlimit(resource.RLIMIT_NOFILE, limits)


@pytest.mark.usefixtures("_few_descriptors")
@pytest.mark.parametrize("extension", WRITERS)
def test_more_files_than_descriptors(tmp_path, rng, extension):
    values = rng.random((3000 if extension == "npy" else 150, 2, 100))
    for number, part in enumerate(values):
        WRITERS[extension](tmp_path / f"day{number}.{extension}", part)
    array = bale.open_many(tmp_path / "day*", stack=True)
    assert_same(array, values)
    assert_same(array.max(axis=0), values.max(axis=0))
    assert_same(array[::-49, 1], values[::-49, 1])


@pytest.mark.usefixtures("_few_descriptors")
def test_more_files_on_a_server_than_descriptors(server, tmp_path):
    for number in range(150):
        np.save(tmp_path / f"{number}.npy", np.full(200, number))
    array = bale.open_many(f"{server.url}/{number}.npy" for number in range(150))
    with bale.config(threads=1):  # each brings eight connections, and the server shares the limit
        assert_same(array, np.arange(150).repeat(200))


def test_patterns_and_lists(tmp_path, bucket):
    for year, day in [(10, 1), (9, 10), (9, 2), (9, 1)]:
        (tmp_path / f"all/y{year}").mkdir(parents=True, exist_ok=True)
        np.savez(tmp_path / f"all/y{year}/d{day:0{day % 3}}.npz", x=[[year * 100 + day]], y=[0])
    (tmp_path / "all/y9/.d3.npz").write_text("hidden")
    (tmp_path / "all/y11").write_text("no folder")
    for root in (tmp_path / "all", bucket.upload(tmp_path / "all")):
        array = bale.open_many(f"{root}/y*/*.np[yz]::x", axis=-1)
        assert array.tolist() == [[901, 902, 910, 1001]]
        listed = [f"{root}/y10/d1.npz", f"{root}/y9/d?.npz"]
        assert bale.open_many(listed, name="x").tolist() == [[1001], [901]]
        assert (
            run("eval", "a[0, 0]", f"a={root}/y9/*::x", "--stack", "--axis", "2").stdout
            == "[901 902 910]\n"
        )
        with pytest.raises(FileNotFoundError, match="find a match"):
            bale.open_many(f"{root}/z*")


def test_files_must_go_together(tmp_path):
    for number in (1, 2):
        write_netcdf(tmp_path / f"{number}.nc", np.ones((number, 3)), history=str(number))
    array = bale.open_many(tmp_path / "*.nc")
    assert (array.shape, array.attrs) == ((3, 3), {"units": "K", "_ARRAY_DIMENSIONS": ["t", "y"]})
    with pytest.raises(ValueError, match=r"2.nc: its shape \(2, 3\) does not go with"):
        bale.open_many(tmp_path / "*.nc", stack=True)
    write_netcdf(tmp_path / "3.nc", np.ones((1, 3)), units="degC")
    with pytest.raises(ValueError, match="3.nc: its attribute 'units'"):
        bale.open_many(tmp_path / "*.nc")


def test_attributes_are_compared_by_value_and_past_files_that_lack_them(tmp_path):
    attrs = {"units": "K", "note": "long enough to compress " * 20}
    ours, bare, theirs, other = (str(tmp_path / f"{number}.b2nd") for number in range(4))
    bale.ones(2, path=ours).attrs.update(attrs)
    bale.ones(2, path=bare)
    peer = blosc2.ones(2, "float64", urlpath=theirs)
    peer.vlmeta.update(attrs)
    bale.ones(2, path=other).attrs["units"] = "degC"
    assert bale.open_many([ours, theirs]).attrs == attrs
    for paths in ([ours, bare, other], [bare, ours, other]):
        with pytest.raises(ValueError, match="3.b2nd: its attribute 'units'"):
            bale.open_many(paths)


def test_file_that_is_replaced_is_an_error(tmp_path):
    for number in (1, 2):
        bale.save(tmp_path / f"{number}.npy", np.ones(1000))
    array = bale.open_many(tmp_path / "*.npy")
    bale.save(tmp_path / "2.npy", np.zeros(1000), overwrite=True)
    with pytest.raises(OSError, match="2.npy.*changed"):
        array.sum().item()
