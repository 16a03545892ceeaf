"""TIFF, against tifffile and Pillow."""

import bale
import numpy as np
import pytest
import tifffile
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from support import DTYPES, assert_same, random_values, seeds


@settings(max_examples=settings().max_examples // 3)
@given(seeds, st.sampled_from(DTYPES), st.data())
def test_reads_what_tifffile_wrote(folder, rng, dtype, data):
    draw = data.draw
    shape = [draw(st.integers(2, 50)), draw(st.integers(2, 50))]
    planar = draw(st.sampled_from([None] if dtype == "bool" else [None, "contig", "separate"]))
    shape = {None: shape, "contig": [*shape, 3], "separate": [3, *shape]}[planar]
    values = random_values(rng, [*draw(st.lists(st.integers(2, 3), max_size=2)), *shape], dtype)
    compression = draw(st.sampled_from([None, "zlib", "lzma"]))
    tifffile.imwrite(
        folder / "a.tif",
        values,
        photometric="rgb" if planar else "minisblack",
        planarconfig=planar,
        byteorder=draw(st.sampled_from("<>")),
        bigtiff=draw(st.booleans()),
        compression=compression,
        compressionargs=compression and {"level": 1},
        predictor=compression
        and values.dtype.kind in "iu"
        and values.itemsize < 8
        and draw(st.booleans()),
        **draw(st.sampled_from([{}, {"tile": (16, 32)}, {"rowsperstrip": 7}])),
    )
    array = bale.open(folder / "a.tif")
    assert_same(array, values)
    key = draw(st.tuples(*map(st.slices, values.shape)))
    assert_same(array[key], values[key])


@pytest.mark.parametrize(
    ("mode", "compression"),
    [("RGB", "tiff_lzw"), ("L", "packbits"), ("1", "group4"), ("YCbCr", "jpeg")],
)
def test_reads_what_pillow_wrote(tmp_path, mode, compression):
    ramp = np.add.outer(np.arange(70), np.arange(90))
    pages = [
        Image.fromarray(np.uint8(np.dstack([ramp, ramp + k, 200 - ramp]))).convert(mode)
        for k in (0, 40)
    ]
    pages[0].save(
        tmp_path / "a.tif", compression=compression, save_all=True, append_images=pages[1:]
    )
    expected = [np.asarray(page.convert("RGB") if mode == "YCbCr" else page, int) for page in pages]
    np.testing.assert_allclose(bale.open(tmp_path / "a.tif"), expected, atol=6 * (mode == "YCbCr"))


def test_geotiff_has_its_place_and_its_no_data_value(tmp_path):
    keys = [1, 1, 0, 3, 1024, 0, 1, 1, 2048, 0, 1, 4326, 3072, 0, 1, 32633]
    tags = [(33550, "d", 3, (30, 30, 0)), (33922, "d", 6, (0, 0, 0, 5e5, 4e6, 0))]
    tags += [(34735, "H", 16, keys), (34737, "s", 0, "UTM 33N|"), (42113, "s", 0, "-9999")]
    tile = np.arange(256, dtype="int16").reshape(16, 16)
    with tifffile.TiffWriter(tmp_path / "a.tif") as file:
        options = {"tile": (16, 16), "metadata": None, "compression": "zlib"}
        file.write(iter([tile, None]), shape=(16, 32), dtype="int16", extratags=tags, **options)
        file.write(tile[:8], subfiletype=1, **options)
    array = bale.open(tmp_path / "a.tif")
    assert_same(array, np.hstack([tile, np.full_like(tile, -9999)]))
    assert array.attrs == {
        "ModelPixelScale": [30, 30, 0],
        "ModelTiepoint": [0, 0, 0, 5e5, 4e6, 0],
        "GeoKeyDirectory": keys,
        "GeoAsciiParams": "UTM 33N|",
        "epsg": 32633,
        "nodata": -9999,
    }


@pytest.mark.parametrize("truncate", [False, True])
def test_hyperstack_of_imagej(tmp_path, truncate):
    values = np.arange(2 * 3 * 4 * 5 * 6, dtype="uint16").reshape(2, 3, 4, 5, 6)
    options = {"metadata": {"axes": "TZCYX"}, "byteorder": ">", "truncate": truncate}
    tifffile.imwrite(tmp_path / "a.tif", values, imagej=True, **options)
    assert_same(bale.open(tmp_path / "a.tif"), values)


def test_unlike_pages_make_a_group(tmp_path):
    with tifffile.TiffWriter(tmp_path / "a.tif") as file:
        for values in (np.ones((5, 6)), np.ones((2, 2), "float16"), np.zeros((5, 6))):
            file.write(values, metadata=None)
    group = bale.open_group(tmp_path / "a.tif")
    assert list(group) == ["0", "1"]
    assert_same(group["0"], [np.ones((5, 6)), np.zeros((5, 6))])
    assert_same(group["1"], np.ones((2, 2), "float16"))
