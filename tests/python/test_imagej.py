"""The axes and pixel sizes of microscopes' stacks, and writing those: against tifffile."""

import bale
import numpy as np
import pytest
import tifffile
import xarray as xr
from numpy.testing import assert_allclose, assert_array_equal
from support import assert_same

VALUES = np.arange(2 * 3 * 4 * 10 * 6, dtype="uint16").reshape(2, 3, 4, 10, 6)
STEPS = {"T": 2.5, "Z": 0.7, "Y": 0.325, "X": 0.13}


@pytest.fixture(autouse=True)
def _in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def imagej():
    metadata = {"axes": "TZCYX", "spacing": 0.7, "finterval": 2.5, "unit": "um"}
    resolution = 1 / 0.13, 1 / 0.325
    tifffile.imwrite("a.tif", VALUES, imagej=True, resolution=resolution, metadata=metadata)
    return bale.open("a.tif")


def ome():
    sizes = {f"PhysicalSize{dim}": STEPS[dim] for dim in "ZYX"}
    metadata = {"axes": "TCZYX", "TimeIncrement": 2.5, **sizes}
    values = VALUES.swapaxes(1, 2)
    tifffile.imwrite("a.ome.tif", values, photometric="minisblack", metadata=metadata)
    return bale.open("a.ome.tif")


def read(path):
    with tifffile.TiffFile(path) as file:
        assert file.is_imagej
        series = file.series[0]
        return series.asarray(), series.axes, file.imagej_metadata, file.pages[0].resolution


@pytest.mark.parametrize("make", [imagej, ome])
def test_pixel_sizes_are_coordinates(make):
    stack = make()
    assert set(stack.coords) == set(STEPS)
    for dim, step in STEPS.items():
        coordinate = stack.coords[dim]
        assert_allclose(coordinate, np.arange(len(coordinate)) * step)
        assert coordinate.attrs["units"] == ("s" if dim == "T" else "µm")


@pytest.mark.parametrize("make", [imagej, ome])
@pytest.mark.parametrize("codec", [None, "zlib"])
def test_a_result_has_imagejs_order_and_its_own_sizes(make, codec):
    bale.save("b.tif", make()[..., ::2, :] + 1, codec=codec)
    values, axes, metadata, resolution = read("b.tif")
    assert_same(values, VALUES[..., ::2, :] + 1)
    assert axes == "TZCYX"
    assert (metadata["spacing"], metadata["finterval"], metadata["unit"]) == (0.7, 2.5, "micron")
    assert_allclose(resolution, [1 / 0.13, 1 / 0.65])
    assert_same(bale.open("b.tif"), values)
    with tifffile.TiffFile("b.tif") as file:
        assert_array_equal(file.pages[-1].asarray(), values[-1, -1, -1])


def test_a_projection_of_slices_goes_through_another_format():
    bale.save("b.bale", imagej().max(axis=1))
    bale.save("c.tif", bale.open("b.bale"))
    values, axes, metadata, resolution = read("c.tif")
    assert_same(values, VALUES.max(axis=1))
    assert (axes, "spacing" in metadata) == ("TCYX", False)
    assert_allclose(resolution, [1 / 0.13, 1 / 0.325])


@pytest.mark.parametrize(
    ("shape", "dtype", "axes"),
    [
        ((5, 7), "float32", "YX"),
        ((4, 5, 7), "int16", "ZYX"),
        ((5, 7, 3), "uint8", "YXS"),
        ((2, 5, 7, 3), "uint8", "ZYXS"),
        ((2, 4, 5, 7), "uint8", "TZYX"),
        ((2, 4, 3, 5, 7), "uint16", "TZCYX"),
    ],
)
def test_axes_without_names_keep_their_order(rng, shape, dtype, axes):
    values = rng.integers(0, 200, shape).astype(dtype)
    bale.save("a.tiff", values)
    assert read("a.tiff")[1] == axes
    assert_same(read("a.tiff")[0], values)
    assert_same(bale.open("a.tiff"), values)


def test_names_and_times_decide_the_axes():
    times = xr.date_range("2001-01-01", periods=4, freq="90s")
    values = VALUES[0]
    bale.save("a.tif", xr.DataArray(values, {"time": times}, ["channel", "time", "y", "x"]))
    saved, axes, metadata, _ = read("a.tif")
    assert (axes, metadata["finterval"]) == ("TCYX", 90)
    assert_same(saved, values.swapaxes(0, 1))


@pytest.mark.parametrize(
    ("dtype", "stored"),
    [("bool", "uint8"), ("int8", "int16"), ("int64", "int32"), ("float64", "float32")],
)
def test_dtypes_become_those_of_imagej(dtype, stored):
    values = np.array([[0, -1], [100, 7]]).astype(dtype)
    bale.save("a.tif", values)
    assert_same(read("a.tif")[0], values.astype(stored))


def test_digits_are_lost_only_on_request(tmp_path):
    values = np.full((2, 2), 0.1)
    with pytest.raises(ValueError, match="give the dtype float32"):
        bale.save("a.tif", values)
    assert not list(tmp_path.iterdir())
    for dtype in "float32", "float64":
        bale.save(f"{dtype}.tif", values, dtype=dtype)
        assert_same(tifffile.imread(f"{dtype}.tif"), values.astype(dtype))


def test_a_unit_adds_no_line_to_the_description():
    x = ("x", [0.0, 2], {"units": "Å\nslices=9"})
    bale.save("a.tif", xr.DataArray(np.eye(2, dtype="uint8"), {"x": x}, ["y", "x"]))
    assert "slices" not in read("a.tif")[2]


@pytest.mark.parametrize(
    ("shape", "options", "words"),
    [
        ((2,) * 6, {}, "frames, slices and channels"),
        ((4,), {}, "at least 2 dimensions"),
        ((0, 4), {}, "empty"),
        ((32, 32), {"chunks": (16, 16)}, "reads no tiles"),
        ((4, 4), {"codec": "zstd"}, "use zlib or none"),
    ],
)
def test_what_imagej_cannot_read_is_refused(shape, options, words):
    with pytest.raises(ValueError, match=words):
        bale.save("a.tif", np.zeros(shape, "uint16"), **options)
