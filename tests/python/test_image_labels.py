"""Images keep their place and the size of their pixels through computations and files."""

import bale
import numpy as np
import pytest
import tifffile
import xarray as xr
import zarr
from bale import ndimage
from numpy.testing import assert_allclose
from scipy import ndimage as scipy
from support import assert_same, run, succeed

ZONES = np.repeat(np.uint8([1, 2]), 4)[:, None].repeat(8, 1)


def geotiff(path, values, west=6e5):
    keys = (1, 1, 0, 3, 1024, 0, 1, 1, 1025, 0, 1, 1, 3072, 0, 1, 32621)
    tags = [(33550, "d", 3, (20, 20, 0)), (33922, "d", 6, (0, 0, 0, west, 72e5, 0))]
    tifffile.imwrite(path, values, extratags=[*tags, (34735, "H", 16, keys)])
    return bale.open(path)


def placement(path):
    image = zarr.open(path).attrs["ome"]["multiscales"][0]
    scale = image["datasets"][0]["coordinateTransformations"][0]["scale"]
    return scale, [axis.get("unit") for axis in image["axes"]]


@pytest.fixture
def scene(tmp_path):
    return geotiff(tmp_path / "scene.tif", ZONES * np.uint16(10))


@pytest.fixture
def scan(tmp_path, rng):
    facts = {"axes": "CZYX", "Channel": {"Name": ["DAPI", "GFP"]}}
    facts |= {"PhysicalSizeX": 0.25, "PhysicalSizeY": 0.25, "PhysicalSizeZ": 0.3}
    tifffile.imwrite(
        tmp_path / "s.ome.tif", rng.integers(0, 99, (2, 6, 6, 8), "u2"), metadata=facts
    )
    return bale.open(tmp_path / "s.ome.tif")


@pytest.mark.parametrize(
    "call",
    [
        lambda x, zones: bale.groupby(x, zones, "mean"),
        lambda x, zones: bale.groupby(bale.stack([x, x], axis=2), zones, "median"),
        lambda x, zones: bale.groupby(bale.stack([x, x]), zones, "sum", axis=1),
        lambda x, zones: ndimage.mean(x, zones, [1, 2]),
        lambda x, zones: ndimage.center_of_mass(x, zones),
        lambda x, zones: ndimage.binary_dilation(x, mask=zones),
        lambda x, zones: bale.histogram(x, weights=zones),
        lambda x, zones: bale.map_blocks(np.add, x, zones),
    ],
)
def test_another_grid_is_refused(tmp_path, scene, call):
    zones = geotiff(tmp_path / "zones.tif", ZONES)
    call(scene, zones), call(scene, ZONES)
    bale.save(tmp_path / "up.bale", zones[::-1])
    with pytest.raises(ValueError, match="one is reversed"):
        call(scene, bale.open(tmp_path / "up.bale"))
    with pytest.raises(ValueError, match="differ in 'x'"):
        call(scene, geotiff(tmp_path / "far.tif", ZONES, 7e5))


@pytest.mark.parametrize("zones", [ZONES, ZONES * 7, ZONES / 4, ZONES > 1])
def test_groups_have_their_labels(scene, zones):
    means = bale.groupby(scene, zones, "mean")
    assert means.tolist() == [10, 20]
    assert_same(means.coords["group"], np.unique(zones))


def test_block_functions_keep_the_labels_that_stay_true(tmp_path, scene, scan):
    bale.save(tmp_path / "r.tif", bale.map_blocks(scipy.median_filter, scene, depth=1, size=3))
    with tifffile.TiffFile(tmp_path / "r.tif") as file:
        assert file.geotiff_metadata["ModelTiepoint"][3:5] == [6e5, 72e5]
    flat = bale.map_blocks(lambda b: b.max(1)[None], scan, drop_axis=1, new_axis=0)
    assert (flat.dims, set(flat.coords)) == ((None, "C", "Y", "X"), {"C", "Y", "X"})
    half = bale.map_blocks(lambda b: b[..., ::2], scan, blocks=(2, 6, 6, 8), chunks=(2, 6, 6, 4))
    assert (half.dims, set(half.coords)) == (scan.dims, {"C", "Z", "Y"})


@pytest.mark.parametrize(
    "call",
    [bale.asarray, lambda x: ndimage.median_filter(x, 1), lambda x: bale.map_blocks(np.copy, x)],
)
def test_a_data_array_brings_its_labels(tmp_path, scene, call):
    given = xr.DataArray(np.ones((2, 3)), {"y": [5, 3], "x": [0.5, 1, 2]})
    made = call(given)
    given[...] = 0
    assert (made.dims, made.coords["y"].tolist(), float(made.sum())) == (("y", "x"), [5, 3], 6)
    assert call(given.stack(both=("y", "x"))).shape == (6,)
    made = call(xr.open_dataarray(tmp_path / "scene.tif", engine="bale"))
    assert set(made.coords) == set(scene.coords)
    assert_same(made, np.asarray(scene))


@pytest.mark.parametrize("grid_mode", [False, True])
def test_zoomed_coordinates_are_where_the_values_come_from(tmp_path, scan, scene, grid_mode):
    how = {"order": 1, "grid_mode": grid_mode, "mode": "nearest"}
    zoomed = ndimage.zoom(scan, (1, 2.5, 1, 0.5), **how)
    for dim, factor in ("Z", 2.5), ("Y", 1), ("X", 0.5):
        expected = scipy.zoom(np.asarray(scan.coords[dim]), factor, **how)
        assert_allclose(zoomed.coords[dim][1:-1], expected[1:-1])
        assert zoomed.coords[dim].attrs["units"] == "µm"
    bale.save(tmp_path / "fine.tif", ndimage.zoom(scene, 2, **how))
    with tifffile.TiffFile(tmp_path / "fine.tif") as file:
        assert_allclose(file.geotiff_metadata["ModelPixelScale"][:2], 10 if grid_mode else 140 / 15)


def test_rotated_pixels_keep_their_true_size(scan):
    turned = ndimage.rotate(scan[0], 90, axes=(0, 1), order=1)
    assert_allclose([np.diff(turned.coords[dim].tolist())[0] for dim in "ZY"], [0.25, 0.3])
    assert not {"Z", "Y"} & set(ndimage.rotate(scan[0], 30, (0, 1), False, order=1).coords)
    assert_allclose(np.diff(ndimage.rotate(scan, 30, (2, 3), order=1).coords["X"].tolist()), 0.25)


def test_a_label_image_lies_on_its_image_or_is_refused(tmp_path, scene, scan):
    path = tmp_path / "a.ome.zarr"
    bale.save(path, scene)
    masks = bale.map_blocks(lambda b: b > 15, scene, dtype=bool), bale.where(True, ZONES > 1, scene)
    for mask in masks:
        bale.save(path / "labels/m", mask.astype("int32"), overwrite=True)
        assert_same(zarr.open(path / "labels/m/0")[:] > 0, zarr.open(path / "0")[:] > 15)
    for image, words in (scene, "reversed"), (scan[0, 0, :, :6].T, "swapped"):
        bale.save(path, image, overwrite=True)
        with pytest.raises(ValueError, match=f"was {words} on saving"):
            bale.save(path / "labels/m", np.asarray(image) > 15)
    bale.save(path, scan, overwrite=True)
    with pytest.raises(ValueError, match="4 pixels along 'x' and its image 8"):
        bale.save(path / "labels/m", np.ones((6, 6, 4), int))
    bale.save(path / "labels/m", bale.sort(scan[0], axis=2))
    assert placement(path / "labels/m") == ([0.3, 0.25, 0.25], ["micrometer"] * 3)


@pytest.mark.parametrize("version", [2, 3])
def test_expressions_and_xarray_take_the_finest_level(tmp_path, scan, version):
    path = tmp_path / "a.ome.zarr"
    bale.save(path, scan, levels=2, zarr_format=version)
    succeed("eval", "v[1] + 1", f"v={path}", "-o", tmp_path / "b.ome.zarr")
    assert_same(bale.open(tmp_path / "b.ome.zarr"), np.asarray(scan)[1] + 1)
    image = xr.open_dataarray(path, engine="bale")
    assert (image.dims, image.x.units) == (tuple("czyx"), "µm")
    assert_same(image.sel(c="GFP", x=0.5).values, np.asarray(scan)[1, ..., 2])


def test_converting_never_drops_label_images_silently(tmp_path, scan):
    path, cells = tmp_path / "a.ome.zarr", np.asarray(scan)[0] % 5
    bale.save(path, scan)
    bale.save(path / "labels/cells", cells)
    succeed("convert", path, tmp_path / "b.ome.zarr", "--levels", "2", "--zarr-format", "2")
    bale.open_group(path).save(path, levels=2, overwrite=True)
    for target in path, tmp_path / "b.ome.zarr":
        assert_same(zarr.open(target / "labels/cells/1")[:], cells[::2, ::2, ::2])
    assert "labels/cells" in run("convert", path, tmp_path / "c.ome.tif").stderr
    assert not (tmp_path / "c.ome.tif").exists()
    succeed("convert", path / "0", tmp_path / "c.ome.tif")


def test_a_map_is_no_ome_tiff(tmp_path, scene):
    with pytest.raises(ValueError, match="no place on a map"):
        bale.save(tmp_path / "a.ome.tif", scene)
    assert not (tmp_path / "a.ome.tif").exists()


def test_one_slice_and_one_channel_keep_their_meaning(tmp_path, scan):
    bale.save(tmp_path / "a.ome.zarr", scan[0, 2:3])
    assert placement(tmp_path / "a.ome.zarr") == ([0.3, 0.25, 0.25], ["micrometer"] * 3)
    for channel in scan[1:], scan[1]:
        bale.save(tmp_path / "a.ome.tif", channel, overwrite=True)
        assert bale.open(tmp_path / "a.ome.tif").coords["C"].tolist() == "GFP"
        assert 'Name="GFP"' in tifffile.tiffcomment(tmp_path / "a.ome.tif")
