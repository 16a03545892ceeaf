"""What the numbers of a GeoTIFF mean, against rasterio."""

import contextlib

import bale
import numpy as np
import pytest
import rasterio
import tifffile
from support import assert_same

PLACE = rasterio.Affine(30, 0, 6e5, 0, -30, 72e5)
VALUES = (np.arange(4 * 20 * 24).reshape(4, 20, 24) % 7).astype("uint16")
LAYOUTS = [
    {"interleave": "pixel"},
    {"interleave": "band", "tiled": True, "blockxsize": 16, "blockysize": 16},
]

pytestmark = pytest.mark.filterwarnings(
    "ignore:::rasterio", "ignore::rasterio.errors.NodataShadowWarning"
)


@contextlib.contextmanager
def writing(path, values=VALUES[:2], **options):
    shape = dict(zip(("count", "height", "width"), values.shape, strict=True))
    defaults = {"driver": "GTiff", "dtype": values.dtype, "crs": 32621, "transform": PLACE}
    with rasterio.open(path, "w", **shape, **defaults | options) as file:
        file.write(values)
        yield file


def write(path, values=VALUES[:2], **options):
    with writing(path, values, **options):
        return path


def assert_as_rasterio(path):
    """Stored values, and physical ones as opened and in a copy."""
    with rasterio.open(path) as file:
        stored = file.read()
        scales, offsets = np.reshape([file.scales, file.offsets], (2, -1, 1, 1))
        physical = (file.read(masked=True) * scales + offsets).filled(np.nan)
        transform = file.transform.to_gdal()
        if file.profile["interleave"] == "pixel":
            stored, physical = np.moveaxis(stored, 0, -1), np.moveaxis(physical, 0, -1)
    np.testing.assert_array_equal(bale.open(path, mask_and_scale=False), stored.squeeze())
    bale.save(path.with_suffix(".zarr"), bale.open(path), sync=False)
    for array in bale.open(path), bale.open(path.with_suffix(".zarr")):
        np.testing.assert_allclose(array, physical.squeeze(), rtol=1e-6)
        assert tuple(array.attrs["GeoTransform"]) == transform
    return array


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("scales", [(1, 1), (0.01, 0.01), (0.5, 2)])
def test_nodata_and_scales(tmp_path, layout, scales):
    with writing(tmp_path / "a.tif", nodata=3, **layout) as file:
        file.scales, file.offsets = scales, [1 - scale for scale in scales]
        file.units, file.descriptions = ["K", "K"], ["day & night", "<mean>"]
    attributes = assert_as_rasterio(tmp_path / "a.tif").attrs
    assert (attributes["units"], attributes["epsg"]) == ("K", 32621)
    assert attributes["band_names"] == ["day & night", "<mean>"]
    stored = bale.open(tmp_path / "a.tif", mask_and_scale=False).attrs
    assert stored["nodata"] == stored["_FillValue"] == 3


@pytest.mark.parametrize(
    ("dtype", "text", "marked", "unmarked"),
    [
        ("int64", "-9223372036854775807", -(2**63) + 1, -(2**63)),
        ("uint64", "18446744073709551615", 2**64 - 1, 2**64 - 2),
        ("float32", "-9999.9", -9999.9, -9999),
        ("float32", "-3.402823e+38", np.finfo("float32").min, -3e38),
        ("uint8", "-1", None, 255),
    ],
)
def test_nodata_is_a_number_of_the_dtype(tmp_path, dtype, text, marked, unmarked):
    values = np.array([[marked or 0, unmarked]], dtype)
    tifffile.imwrite(tmp_path / "a.tif", values, extratags=[(42113, "s", 0, text)])
    missing = np.isnan(bale.open(tmp_path / "a.tif"))[0]
    assert bool(missing[0]) == (marked is not None)
    if dtype == "uint64":  # not missing, and so a value that float64 would round
        with pytest.raises(ValueError, match="would round it"):
            bool(missing[1])
    else:
        assert not missing[1]


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("inside", [True, False])
def test_mask_decides_before_nodata(tmp_path, layout, inside):
    with (
        rasterio.Env(GDAL_TIFF_INTERNAL_MASK=inside),
        writing(tmp_path / "a.tif", nodata=3, **layout) as file,
    ):
        file.write_mask(VALUES[3] > 1)
        file.build_overviews([2])
    assert (tmp_path / "a.tif.msk").exists() != inside
    assert_as_rasterio(tmp_path / "a.tif")


@pytest.mark.parametrize("layout", LAYOUTS)
def test_mask_of_each_band(tmp_path, layout):
    write(tmp_path / "a.tif", **layout)
    masks = np.uint8(VALUES[2:] > 1) * 255
    with writing(tmp_path / "a.tif.msk", masks, interleave="band") as file:
        file.update_tags(INTERNAL_MASK_FLAGS_1=0, INTERNAL_MASK_FLAGS_2=0)
    assert np.isnan(assert_as_rasterio(tmp_path / "a.tif")).sum() == (masks == 0).sum()


@pytest.mark.parametrize("layout", LAYOUTS)
def test_alpha_masks_a_map_but_not_a_picture(tmp_path, layout):
    assert_as_rasterio(write(tmp_path / "a.tif", VALUES, photometric="rgb", alpha="yes", **layout))
    tifffile.imwrite(tmp_path / "b.tif", VALUES.T, photometric="rgb")
    assert_same(bale.open(tmp_path / "b.tif"), VALUES.T)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_nodata_of_all_bands_together(tmp_path, layout):
    with writing(tmp_path / "a.tif", VALUES[:2] // 3, **layout) as file:
        file.update_tags(NODATA_VALUES="0 1")
    assert np.isnan(assert_as_rasterio(tmp_path / "a.tif")).any()


@pytest.mark.parametrize(
    "xml",
    [
        '<PAMRasterBand band="2"><NoDataValue>5.0E+00</NoDataValue></PAMRasterBand>',
        '<PAMRasterBand band="1"><Offset>5</Offset><Scale>2</Scale></PAMRasterBand>',
        '<PAMRasterBand band="1"><Offset>5</Offset></PAMRasterBand>',
        "<GeoTransform>1, 2, 0, 4, 0, -6</GeoTransform>",
    ],
)
def test_sidecar_overrides_the_tags(tmp_path, xml):
    with writing(tmp_path / "a.tif", nodata=3) as file:
        file.scales = 0.5, 0.5
    (tmp_path / "a.tif.aux.xml").write_text(f"<PAMDataset>{xml}</PAMDataset>")
    assert_as_rasterio(tmp_path / "a.tif")


def test_plain_tiff_has_all_of_its_meaning_beside_it(tmp_path):
    with writing(tmp_path / "a.tif", VALUES[:1] / 3, nodata=1 / 3, profile="baseline") as file:
        file.scales = [2]
    assert rasterio.CRS.from_wkt(assert_as_rasterio(tmp_path / "a.tif").attrs["crs_wkt"]) == 32621


def test_sidecar_that_is_cut_short_is_refused(tmp_path):
    (tmp_path / "a.tif.aux.xml").write_text('<PAMDataset><PAMRasterBand band="1"><NoDataV')
    with pytest.raises(bale.CorruptError, match=r"\.aux\.xml"):
        bale.open(write(tmp_path / "a.tif"))


def test_world_file_gives_the_place(tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", VALUES[0])
    (tmp_path / "a.tfw").write_text("2\r\n0.5\r\n0.25\r\n-3\r\n100\r\n200\r\n")
    assert_as_rasterio(tmp_path / "a.tif")


def test_place_of_points_is_that_of_their_pixels_corner(tmp_path):
    with writing(tmp_path / "a.tif") as file:
        file.update_tags(AREA_OR_POINT="Point")
    assert_as_rasterio(tmp_path / "a.tif")


def test_tiles_that_were_left_out_are_missing(tmp_path):
    values = np.full((1, 32, 32), -9999, "int16")
    values[0, 16:, :16] = 5
    write(tmp_path / "a.tif", values, nodata=-9999, sparse_ok=True, **LAYOUTS[1])
    assert (tmp_path / "a.tif").stat().st_size < values.nbytes
    assert_as_rasterio(tmp_path / "a.tif")


def test_each_page_has_its_own_nodata_and_scale(tmp_path):
    item = '<GDALMetadata><Item name="SCALE" sample="0" role="scale">2</Item></GDALMetadata>'
    with tifffile.TiffWriter(tmp_path / "a.tif") as file:
        for tags in [(42113, "s", 0, "1")], [(42112, "s", 0, item), (42113, "s", 0, "2")], []:
            file.write(np.uint8([[1, 2]]), extratags=tags, metadata=None)
    expected = [[[np.nan, 2]], [[2, np.nan]], [[1, 2]]]
    np.testing.assert_array_equal(bale.open(tmp_path / "a.tif"), expected)


@pytest.mark.parametrize("bits", [2, 7, 12, 15, 24, 31])
def test_any_number_of_bits(tmp_path, rng, bits):
    values = rng.integers(0, 2**bits, (2, 5, 7)).astype(np.min_scalar_type(2**bits - 1))
    assert_as_rasterio(write(tmp_path / "a.tif", values, nbits=bits))


def test_complex_integers(tmp_path):
    values = np.complex64([[[1 - 2j, -32768 + 32767j]]])
    assert_same(bale.open(write(tmp_path / "a.tif", values, dtype="complex_int16")), values[0])


@pytest.mark.parametrize(("dtype", "options"), [("complex64", {}), ("uint8", {"nbits": 1})])
def test_complex_numbers_and_bits_are_masked_and_scaled_too(tmp_path, dtype, options):
    with writing(tmp_path / "a.tif", (VALUES[:1] % 2).astype(dtype), nodata=0, **options) as file:
        file.scales = [3]
    assert_as_rasterio(tmp_path / "a.tif")


def test_sidecars_count_on_a_server_and_among_many_files(tmp_path, server):
    with writing(tmp_path / "a.tif", VALUES[:1], nodata=3, profile="baseline") as file:
        file.scales = [2]
    expected = np.where(VALUES[0] == 3, np.nan, 2.0 * VALUES[0])
    assert_same(bale.open(f"{server.url}/a.tif"), expected)
    assert_same(bale.open_many([tmp_path / "a.tif"] * 2, stack=True), [expected] * 2)
