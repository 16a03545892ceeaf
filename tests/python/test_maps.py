"""Where a GeoTIFF and its results lie, and writing those as COGs: against GDAL and rioxarray."""

import bale
import numpy as np
import pytest
import rasterio
import rioxarray
import tifffile
import xarray as xr
from numpy.testing import assert_allclose, assert_array_equal
from rasterio import Affine
from rasterio.crs import CRS
from rio_cogeo import cog_validate
from support import FLOATS, INTEGERS, assert_same, run

PLACE = Affine(30, 0, 6e5, 0, -30, 72e5)
VALUES = np.arange(2 * 20 * 24, dtype="uint16").reshape(2, 20, 24)
SYSTEMS = {
    "utm": "EPSG:32621",
    "geographic": "EPSG:4326",
    "feet": "EPSG:2263",
    "laea": "EPSG:3035",
    "polar": "EPSG:3413",
    "web": "EPSG:3857",
    "modis": "+proj=sinu +R=6371007.181 +units=m",
    "albers": "+proj=aea +lat_0=23 +lon_0=-96 +lat_1=29.5 +lat_2=45.5 +datum=WGS84 +units=m",
    "conic": "+proj=lcc +lat_0=50 +lon_0=-107 +lat_1=40 +lat_2=60 +x_0=5632642 +R=6371229",
}

pytestmark = pytest.mark.filterwarnings("ignore:::rasterio", "ignore:::rioxarray")


@pytest.fixture(autouse=True)
def _in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(path, values=VALUES[:1], changes=None, **options):
    shape = dict(zip(("count", "height", "width"), values.shape, strict=True))
    defaults = {"dtype": values.dtype, "crs": 32621, "transform": PLACE, "interleave": "band"}
    with rasterio.open(path, "w", driver="GTiff", **shape, **defaults | options) as file:
        file.write(values)
        for name, value in (changes or {}).items():
            setattr(file, name, value)
    return bale.open(path)


def assert_placed(path, values, transform=PLACE, crs=32621):
    with rasterio.open(path) as file:
        assert file.crs.to_dict() == CRS.from_user_input(crs).to_dict()
        assert_allclose(file.transform, transform, rtol=1e-12)
        assert_array_equal(file.read().squeeze(), np.squeeze(values))


def assert_cog(path):
    assert cog_validate(path, strict=True, quiet=True) == (True, [], [])
    with rasterio.open(path) as file:
        assert file.tags(ns="IMAGE_STRUCTURE")["LAYOUT"] == "COG"


def evaluate(*arguments):
    done = run("eval", *arguments)
    assert done.returncode == 0, done.stderr


def globe(lat=(-30, 0, 30, 60), lon=(0, 45, 90), dtype="float64"):
    values = np.arange(2.0 * len(lat) * len(lon), dtype="float32").reshape(2, len(lat), len(lon))
    coordinates = {
        "time": xr.date_range("2001-03-04", periods=2),
        "lat": ("lat", np.array(lat, dtype), {"units": "degrees_north"}),
        "lon": ("lon", np.array(lon, dtype), {"units": "degrees_east"}),
    }
    return xr.DataArray(values, coordinates, name="t", attrs={"units": "K"})


@pytest.mark.parametrize("interleave", ["band", "pixel"])
def test_coordinates_are_those_of_rioxarray(interleave):
    scene = write("a.tif", VALUES, interleave=interleave, transform=Affine(0.1, 0, 7, 0, -0.3, 51))
    expected = rioxarray.open_rasterio("a.tif")
    assert scene.dims == (("band", "y", "x") if interleave == "band" else ("y", "x", "band"))
    assert set(scene.coords) == set(expected.coords)
    for name in "band", "y", "x":
        assert_array_equal(scene.coords[name], expected[name])
    projection = scene[1:, 2:, 1:].coords["spatial_ref"].attrs
    assert CRS.from_wkt(projection["crs_wkt"]) == 32621
    assert projection["grid_mapping_name"] == "transverse_mercator"
    assert "GeoTransform" not in scene[1:, 2:, 1:].attrs


@pytest.mark.parametrize(
    ("key", "pixels"),
    [
        (np.s_[:, :], Affine.identity()),
        (np.s_[3:, 5:9], Affine.translation(5, 3)),
        (np.s_[4:5, 7:8], Affine.translation(7, 4)),
        (np.s_[1::3, ::2], Affine(2, 0, -0.5, 0, 3, 0)),
    ],
)
def test_a_part_lies_where_it_was(key, pixels):
    bale.save("b.tif", write("a.tif")[key] * 2)
    assert_placed("b.tif", VALUES[0][key] * 2, PLACE @ pixels)


@pytest.mark.parametrize("turn", [lambda a: a[::-1], lambda a: a[:, ::-1], lambda a: a.T])
def test_north_is_up_again(turn):
    bale.save("b.tif", turn(write("a.tif")))
    assert_placed("b.tif", VALUES[0])


def test_a_rotated_image_keeps_its_angle():
    turned = PLACE @ Affine.rotation(20)
    bale.save("b.tif", write("a.tif", transform=turned)[3:, 4:] + 1)
    assert_placed("b.tif", VALUES[0, 3:, 4:] + 1, turned @ Affine.translation(4, 3))


def test_pixels_that_are_points_do_not_move():
    write("a.tif")
    with rasterio.open("a.tif", "r+") as file:
        file.update_tags(AREA_OR_POINT="Point")
    with rasterio.open("a.tif") as file:
        transform = file.transform
    for i, result in enumerate([bale.open("a.tif"), bale.open("a.tif") * 1]):
        bale.save(f"{i}.tif", result)
        assert_placed(f"{i}.tif", VALUES[0], transform)


@pytest.mark.parametrize("crs", SYSTEMS.values(), ids=SYSTEMS)
def test_a_projection_goes_through_netcdf_and_back(crs):
    place = Affine(0.25, 0, 10, 0, -0.25, 50) if crs == "EPSG:4326" else PLACE
    scene = write("a.tif", crs=crs, transform=place)
    with rasterio.open("a.tif") as file:
        crs = file.crs
    bale.save("b.nc", scene[2:, 3:] + 1)
    bale.save("c.tif", bale.open("b.nc"))
    for path in "b.nc", "c.tif":
        assert_placed(path, VALUES[0, 2:, 3:] + 1, place @ Affine.translation(3, 2), crs)
    assert (bale.open("b.nc") - bale.open("c.tif") + scene[2:, 3:]).shape == (18, 21)


@pytest.mark.parametrize("path", ["b.nc", "b.zarr", "b.bale", "b.b2nd"])
def test_rioxarray_places_what_is_saved(path):
    bale.save(path, write("a.tif", VALUES)[:, 4::2, 6:] / 2)
    expected = rioxarray.open_rasterio("a.tif")[:, 4::2, 6:] / 2
    engine = {"b.nc": "netcdf4", "b.zarr": "zarr"}.get(path, "bale")
    with xr.open_dataarray(path, engine=engine, decode_coords="all") as saved:
        assert saved.rio.crs == 32621
        assert saved.rio.transform() == expected.rio.transform(recalc=True)
        assert_array_equal(saved, expected)
    bale.save("c.tif", bale.open(path))
    assert_placed("c.tif", expected, expected.rio.transform(recalc=True))


def test_gdal_places_zarr():
    bale.save("b.zarr", write("a.tif")[5:] + 1, zarr_format=2)
    assert_placed("b.zarr", VALUES[0, 5:] + 1, PLACE @ Affine.translation(0, 5))


def test_a_part_of_a_copy_has_no_stale_transform():
    bale.save("b.bale", write("a.tif"))
    part = bale.open("b.bale")[5:]
    assert not {"GeoTransform", "ModelTiepoint"} & set(part.attrs)
    bale.save("c.tif", part)
    assert_placed("c.tif", VALUES[0, 5:], PLACE @ Affine.translation(0, 5))


def test_to_and_from_xarray():
    write("a.tif", VALUES)
    ours = xr.open_dataarray("a.tif", engine="bale")
    assert (ours.rio.crs, ours.rio.transform()) == (32621, PLACE)
    bale.save("b.tif", ours[:, 3:] + 1)
    bale.save("c.tif", rioxarray.open_rasterio("a.tif")[:, 3:] + 1)
    (ours[:, 3:] + 1).rio.to_raster("d.tif")
    for path in "b.tif", "c.tif", "d.tif":
        assert_placed(path, VALUES[:, 3:] + 1, PLACE @ Affine.translation(0, 3))


@pytest.mark.parametrize(
    ("other", "words"),
    [
        ({"crs": 32622}, "UTM zone 21N.*UTM zone 22N"),
        ({"transform": PLACE @ Affine.translation(1, 0)}, "differ in 'x'"),
        ({"transform": PLACE @ Affine.translation(0, 0.5)}, "differ in 'y'"),
    ],
)
def test_other_projections_and_grids_are_refused(other, words):
    with pytest.raises(ValueError, match=words):
        write("a.tif") - write("b.tif", **other)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_latitudes_and_longitudes_are_a_map(dtype):
    field = globe(np.arange(-30, 60, 0.1), np.arange(350, 355, 0.1), dtype)
    field.to_netcdf("a.nc")
    assert run("convert", "a.nc", "b.tif").returncode == 0
    with rasterio.open("b.tif") as file:
        assert file.crs == 4326
        assert_allclose(file.transform, Affine(0.1, 0, 349.95, 0, -0.1, 59.95), atol=1e-9)
        assert_array_equal(file.read(), field[:, ::-1])
        assert (file.descriptions, file.units) == (("2001-03-04", "2001-03-05"), ("K", "K"))


def test_times_that_are_no_dates_describe_bands_as_numbers():
    field = globe().assign_coords(time=("time", [3, 4], {"units": "months since 2000-01-01"}))
    bale.save("a.tif", field)
    with rasterio.open("a.tif") as file:
        assert file.descriptions == ("time=3", "time=4")


def test_kilometres_of_cf_become_metres():
    mapping = {
        "grid_mapping_name": "lambert_azimuthal_equal_area",
        "latitude_of_projection_origin": 52.0,
        "longitude_of_projection_origin": 10.0,
        "false_easting": 100.0,
        "false_northing": 0.0,
        "earth_radius": 6371000.0,
    }
    x, y = (
        (name, [0.0, 5, 10], {"standard_name": f"projection_{name}_coordinate", "units": "km"})
        for name in "xy"
    )
    values = np.arange(9, dtype="int16").reshape(3, 3)
    data = {"t": (("y", "x"), values, {"grid_mapping": "crs"}), "crs": ((), 0, mapping)}
    xr.Dataset(data, {"x": x, "y": y}).to_netcdf("a.nc")
    bale.save("b.tif", bale.open("a.nc", name="t"))
    crs = "+proj=laea +lat_0=52 +lon_0=10 +x_0=100000 +R=6371000"
    assert_placed("b.tif", values[::-1], Affine(5000, 0, -2500, 0, -5000, 12500), crs)


@pytest.mark.parametrize(
    ("make", "options", "words"),
    [
        (lambda: globe(lat=(0, 10, 30)), {}, "'lat' are not evenly spaced"),
        (lambda: globe().expand_dims(level=[1, 2]), {}, "one dimension of bands"),
        (lambda: write("a.tif", VALUES)[:, 0], {}, "both its rows and its columns"),
        (lambda: write("a.tif")[[0, 1, 5]], {}, "'y' are not evenly spaced"),
        (lambda: write("a.tif"), {"codec": "lz4"}, "use zlib, zstd or none"),
        (lambda: write("a.tif"), {"chunks": (10, 10)}, "multiple of 16"),
        (lambda: write("a.tif")[:0], {}, "empty"),
    ],
)
def test_what_a_geotiff_cannot_say_is_refused(tmp_path, make, options, words):
    with pytest.raises(ValueError, match=words):
        bale.save("b.tif", make(), **options)
    assert {path.name for path in tmp_path.iterdir()} <= {"a.tif"}


@pytest.mark.parametrize("dtype", INTEGERS + FLOATS)
def test_every_dtype_and_layout_is_a_cog(rng, dtype):
    for i, codec in enumerate(["zlib", "zstd", "none"]):
        shape = rng.integers([1, 70, 70], [4, 150, 150])
        values = rng.integers(0, 256, (*shape, np.dtype(dtype).itemsize), "uint8").view(dtype)
        scene = write(f"a{i}.tif", values[..., 0], interleave=rng.choice(["band", "pixel"]))
        chunks = [32 if dim in "yx" else 1 for dim in scene.dims]
        bale.save(f"b{i}.tif", scene, codec=codec, chunks=chunks, sync=False)
        assert_cog(f"b{i}.tif")
        assert_placed(f"b{i}.tif", values)
        assert_same(bale.open(f"b{i}.tif"), np.asarray(scene))


@pytest.mark.filterwarnings("ignore:Mean of empty slice")
def test_overviews_are_means_of_what_is_there(rng):
    values = rng.random((1, 1101, 700), "float32")
    values[rng.random(values.shape) < 0.5] = np.nan
    bale.save("b.tif", write("a.tif", values) * 1)
    assert_cog("b.tif")
    with rasterio.open("b.tif") as file:
        assert (file.overviews(1), file.block_shapes) == ([2, 4], [(512, 512)])
        assert np.isnan(file.nodata)
    level = values[0]
    for i in range(2):
        level = np.pad(level, [(0, n % 2) for n in level.shape], constant_values=np.nan)
        level = np.nanmean(level.reshape(len(level) // 2, 2, -1, 2), axis=(1, 3))
        with rasterio.open("b.tif", overview_level=i) as file:
            assert_allclose(file.read(1), level, rtol=1e-6)


def test_overviews_of_integers_invent_no_classes(rng):
    values = rng.choice(np.uint8([10, 20, 255]), (1, 64, 64))
    bale.save("b.tif", write("a.tif", values, nodata=255), chunks=(32, 32))
    fours = values.reshape(32, 2, 32, 2).swapaxes(1, 2).reshape(32, 32, 4)
    first = np.take_along_axis(fours, (fours != 255).argmax(-1, keepdims=True), -1)
    with rasterio.open("b.tif", overview_level=0) as file:
        assert_array_equal(file.read(1), first[..., 0])


def test_a_copy_stays_packed_and_described():
    changes = {"scales": (0.5, 0.5), "offsets": (1, 1), "units": ("K", "m")}
    changes["descriptions"] = ("day & night", "</Item>")
    write("a.tif", VALUES, changes, nodata=3)
    with rasterio.open("a.tif", "r+") as file:
        file.update_tags(mission="<Landsat> &amp; 8", path="007")
    bale.save("b.tif", bale.open("a.tif"))
    assert_placed("b.tif", VALUES)
    with rasterio.open("a.tif") as source, rasterio.open("b.tif") as file:
        assert {name: getattr(file, name) for name in changes} == changes
        assert (file.nodata, file.dtypes, file.tags()) == (3, source.dtypes, source.tags())


def test_a_palette_is_kept():
    write("a.tif", np.uint8(VALUES[:1]))
    with rasterio.open("a.tif", "r+") as file:
        file.write_colormap(1, {i: (i, 255 - i, 7, 255) for i in range(256)})
    bale.save("b.tif", bale.open("a.tif")[2:])
    with rasterio.open("a.tif") as source, rasterio.open("b.tif") as file:
        assert file.colormap(1) == source.colormap(1)


def test_it_streams_and_has_the_same_bytes_on_any_threads(tmp_path, rng):
    values = rng.integers(0, 9, (1, 2000, 2100), "uint8")
    scene = write("a.tif", values)
    for threads in 1, 2:
        with bale.config(memory="8MB", threads=threads):
            bale.save(f"{threads}.tif", scene / np.float64(4), sync=False)
    assert (tmp_path / "1.tif").read_bytes() == (tmp_path / "2.tif").read_bytes()
    assert_cog("1.tif")
    assert_placed("1.tif", values / 4)
    with tifffile.TiffFile("1.tif") as file:
        assert not file.is_bigtiff


@pytest.mark.filterwarnings("ignore:All-NaN slice")
def test_a_cloud_masked_median_ndvi_is_one_command(rng):
    red, nir = rng.integers(0, 500, (2, 4, 1, 530, 90), "uint16")
    classes = rng.integers(0, 10, red.shape, "uint8")
    for day in range(4):
        for name, band in ("red", red), ("nir", nir), ("scl", classes):
            write(f"{day}_{name}.tif", band[day], nodata=0, compress="deflate")
    text = '((nir - red) / (nir + red)).where(isin(scl, [4, 5, 6])).median("file")'
    patterns = [f"{name}=*_{name}.tif" for name in ("red", "nir", "scl")]
    evaluate(text, *patterns, "--stack", "-o", "ndvi.tif")
    clear = np.isin(classes, [4, 5, 6]) & (red > 0) & (nir > 0)
    ndvi = np.where(clear, (np.float32(nir) - red) / (np.float32(nir) + red), np.nan)
    assert_placed("ndvi.tif", np.nanmedian(ndvi, axis=0))
    assert_cog("ndvi.tif")
    write("4_red.tif", red[0], nodata=0, transform=PLACE @ Affine.translation(1, 0))
    assert "4_red.tif" in run("eval", "red", patterns[0], "--stack", "-o", "b.tif").stderr


def test_explain_plans_the_map():
    plan = bale.explain(write("a.tif") / 3, path="b.tif", chunks=(16, 16))
    assert "in tiles of (16, 16)" in str(plan)


def test_a_result_of_integers_takes_a_nodata_value():
    write("a.tif", np.uint8(VALUES[:1]))
    evaluate("int16(a).assign_attrs(nodata=-9999)", "a=a.tif", "-o", "b.tif")
    with rasterio.open("b.tif") as file:
        assert (file.nodata, file.dtypes) == (-9999, ("int16",))
