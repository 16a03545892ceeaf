"""TIFF, against tifffile and Pillow."""

import struct
import zlib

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


def counting(*shape, dtype="uint16"):
    return np.arange(np.prod(shape)).reshape(shape).astype(dtype)


def write_by_hand(path, pages, below=()):
    """Each page is its pixels and its tags, {code: (type, count, bytes)}. `below` are the SubIFDs
    of the first."""
    out = bytearray(b"II*\0\0\0\0\0")

    def add(pixels, tags, link):
        numbers = {256: pixels.shape[-1], 257: pixels.shape[-2], 258: 8 * pixels.itemsize, 262: 1}
        numbers |= {273: len(out), 279: pixels.shape[-1] * pixels.shape[-2] * pixels.itemsize}
        tags = {code: (4, 1, struct.pack("<I", x)) for code, x in numbers.items()} | tags
        out.extend(pixels.tobytes())
        entries = struct.pack("<H", len(tags))
        for code, (kind, count, data) in sorted(tags.items()):
            value = data.ljust(4, b"\0") if len(data) <= 4 else struct.pack("<I", len(out))
            out.extend(data * (len(data) > 4))
            entries += struct.pack("<HHI", code, kind, count) + value
        out.extend(entries + struct.pack("<I", link))
        return len(out) - len(entries) - 4

    offsets = [add(*page, 0) for page in below]
    first = {330: (4, len(offsets), np.uint32(offsets).tobytes())} if below else {}
    link = 0
    for index, (pixels, tags) in reversed(list(enumerate(pages))):
        link = add(pixels, tags | ({} if index else first), link)
    struct.pack_into("<I", out, 4, link)
    path.write_bytes(out)
    return path


def long(number):
    return 4, 1, struct.pack("<I", number)


def assert_as_tifffile(path):
    array = bale.open(path)
    with tifffile.TiffFile(path) as file:
        assert_same(array, file.series[0].asarray())
        assert "".join(array.attrs["_ARRAY_DIMENSIONS"]) == file.series[0].axes
    return array


@pytest.mark.parametrize("order", ["czt", "ctz", "zct", "ztc", "tcz", "tzc"])
def test_hyperstack_follows_its_order(tmp_path, order):
    text = f"ImageJ=1.53\nimages=30\nchannels=2\nslices=3\nframes=5\norder={order}\n"
    tifffile.imwrite(tmp_path / "a.tif", counting(30, 2, 6), description=text, metadata=None)
    assert_as_tifffile(tmp_path / "a.tif")


@pytest.mark.parametrize("axes", ["TCZYX", "CZTYX", "ZTYXS"])
def test_ome_has_its_axes_and_pixel_size(tmp_path, axes):
    values = counting(*({"T": 2, "C": 5, "Z": 6, "S": 3}.get(axis, 7) for axis in axes))
    tifffile.imwrite(tmp_path / "a.ome.tif", values, metadata={"axes": axes, "PhysicalSizeX": 0.25})
    assert assert_as_tifffile(tmp_path / "a.ome.tif").attrs["PhysicalSizeX"] == 0.25


@pytest.mark.parametrize("elsewhere", [False, True])
def test_ome_planes_lie_where_the_description_says(tmp_path, elsewhere):
    """If one is in another file, the pages of this one are a plain stack."""
    places = [(3, "a"), (0, "a"), (2, "a"), (1, "b" if elsewhere else "a")]
    planes = "".join(
        f'<TiffData IFD="{page}" FirstZ="{i % 2}" FirstC="{i // 2}"><UUID>{file}</UUID></TiffData>'
        for i, (page, file) in enumerate(places)
    )
    text = (
        '<OME UUID="a"><Image><Pixels DimensionOrder="XYZCT" SizeX="6" SizeY="5" SizeZ="2" '
        f'SizeC="2" SizeT="1">{planes}</Pixels></Image></OME>'
    )
    values = counting(4, 5, 6)
    options = {"description": text, "metadata": None, "photometric": "minisblack"}
    tifffile.imwrite(tmp_path / "a.tif", values, **options)
    assert_same(bale.open(tmp_path / "a.tif"), values if elsewhere else values[[[3, 0], [2, 1]]])


@pytest.mark.parametrize("options", [{"ome": True}, {}])
def test_series_that_are_alike_keep_all_their_planes(tmp_path, options):
    series = [counting(2, 5, 6), counting(7, 5, 6) + 1]
    with tifffile.TiffWriter(tmp_path / "a.tif", **options) as file:
        for values in series:
            file.write(values, truncate=not options)
    group = bale.open_group(tmp_path / "a.tif")
    for name, values in zip(group, series, strict=True):
        assert_same(group[name], values)


def test_metamorph_stack_has_all_planes_and_its_calibration(tmp_path):
    values = counting(3, 4, 5)
    values.flat[:4] = [1, 0, 4, 0]  # the fraction at offset 8, which the calibration points to
    times = np.uint32([1, 1, 2451545, 0, 2451545, 0] * 3).tobytes()
    tags = {33628: (4, 1, struct.pack("<II", 4, 8)), 33629: (5, 3, times)}
    array = bale.open(write_by_hand(tmp_path / "a.stk", [(values, tags)]))
    assert_same(array, values)
    assert array.attrs["XCalibration"] == 0.25


def test_lsm_has_its_axes_and_voxel_size(tmp_path):
    info = np.zeros((), tifffile.TIFF.CZ_LSMINFO)
    facts = {"ScanType": 6, "DimensionZ": 3, "DimensionTime": 2, "VoxelSizeZ": 2e-6}
    for name, value in facts.items():
        info[name] = value
    values, pages = counting(2, 3, 4, 5), []
    for plane in values.reshape(6, 4, 5):
        pages.append((plane, {} if pages else {34412: (1, info.nbytes, info.tobytes())}))
        pages.append((plane[:2], {254: long(1)}))
    array = bale.open(write_by_hand(tmp_path / "a.lsm", pages))
    assert_same(array, values)
    assert array.attrs["_ARRAY_DIMENSIONS"] == list("TZYX")
    assert array.attrs["VoxelSizeZ"] == 2e-6


def test_thumbnail_gives_way_to_the_image_below_or_after_it(tmp_path):
    thumbnail, image = (counting(2, 2), {254: long(1)}), (counting(8, 8), {})
    assert_same(bale.open(write_by_hand(tmp_path / "a.tif", [thumbnail], [image])), image[0])
    assert_same(bale.open(write_by_hand(tmp_path / "b.tif", [thumbnail, image])), image[0])
    assert_same(bale.open(write_by_hand(tmp_path / "c.tif", [thumbnail])), thumbnail[0])


@pytest.mark.parametrize(
    "options", [{}, {"rowsperstrip": 4, "compression": "zlib"}, {"tile": (2, 16, 16)}]
)
def test_volumes(tmp_path, options):
    values = counting(2, 5, 21, 35)
    tifffile.imwrite(tmp_path / "a.tif", values, volumetric=True, **options)
    assert_same(bale.open(tmp_path / "a.tif"), values)


@pytest.mark.parametrize("order", ["<", ">"])
@pytest.mark.parametrize("dtype", ["complex64", "complex128", "float16"])
def test_complex_numbers_and_half_floats(tmp_path, rng, dtype, order):
    values = rng.normal(size=(5, 6)).astype(dtype) * (1 - 2j if "complex" in dtype else 1)
    tifffile.imwrite(tmp_path / "a.tif", values, byteorder=order)
    assert_same(bale.open(tmp_path / "a.tif"), values)


def test_signed_samples_and_floats_of_odd_sizes(tmp_path):
    def opened(data, bits, kind):
        tags = {256: long(3), 258: long(bits), 339: long(kind)}
        pixels = np.uint8([list(bytes.fromhex(data))])
        return bale.open(write_by_hand(tmp_path / f"{bits}.tif", [(pixels, tags)]))

    assert_same(opened("fff8007ff0", 12, 2), np.int16([[-1, -2048, 2047]]))
    assert_same(opened("00003f 0080c0 00007f", 24, 3), np.float32([[1, -3, np.inf]]))


@pytest.mark.parametrize("order", ["<", ">"])
@pytest.mark.parametrize("compression", [1, 8])
def test_integers_of_every_depth(tmp_path, rng, order, compression):
    for bits in range(2, 65):
        values = rng.integers(0, 2**bits, (3, 5), "uint64").astype(np.min_scalar_type(2**bits - 1))
        if bits == 8 * values.itemsize:
            data = values.astype(values.dtype.newbyteorder(order)).tobytes()
        else:
            planes = values[..., None] >> np.arange(bits, dtype=values.dtype)[::-1] & 1
            data = np.packbits(planes.reshape(3, -1), axis=1).tobytes()
        data = zlib.compress(data) if compression == 8 else data
        tags = {256: 5, 257: 3, 258: bits, 259: compression, 262: 1, 273: 98, 279: len(data)}
        header = struct.pack(order + "2sHIH", b"II" if order == "<" else b"MM", 42, 8, len(tags))
        entries = b"".join(struct.pack(order + "HHII", code, 4, 1, x) for code, x in tags.items())
        (tmp_path / f"{bits}.tif").write_bytes(header + entries + bytes(4) + data)
        assert_same(bale.open(tmp_path / f"{bits}.tif"), values)


@pytest.mark.parametrize("count", [1, 4])
@pytest.mark.parametrize("kind", ["imagej", "ome"])
def test_pages_cut_from_a_stack_keep_their_pixel_size(tmp_path, kind, count):
    values, options = counting(2, 3, 8, 9), {"resolution": (4, 4), "photometric": "minisblack"}
    facts = {"axes": "TZYX", "unit": "um", "PhysicalSizeX": 0.25}
    tifffile.imwrite(tmp_path / "a.tif", values, metadata=facts, **options, **{kind: True})
    pages, text = values.reshape(6, 8, 9)[:count], tifffile.tiffcomment(tmp_path / "a.tif")
    tifffile.imwrite(tmp_path / "b.tif", pages, description=text, metadata=None, **options)
    cut = bale.open(tmp_path / "b.tif")
    assert_same(cut, pages.squeeze())
    assert_same(cut.coords["X"], np.arange(9) * 0.25)


@pytest.mark.parametrize("options", [{}, {"imagej": True}, {"ome": True}, {"truncate": True}])
def test_page_cut_from_a_stack_opens(tmp_path, options):
    values = counting(6, 40, 50, dtype="uint8")
    tifffile.imwrite(tmp_path / "a.tif", values, **options)
    with Image.open(tmp_path / "a.tif") as image:
        image.save(tmp_path / "b.tif", description=image.tag_v2[270])
    assert_same(bale.open(tmp_path / "b.tif"), values[0])


@pytest.mark.parametrize("truncate", [False, True])
def test_stack_that_is_cut_short_is_refused(tmp_path, truncate):
    tifffile.imwrite(tmp_path / "a.tif", counting(6, 40, 50), imagej=True, truncate=truncate)
    (tmp_path / "b.tif").write_bytes((tmp_path / "a.tif").read_bytes()[:6000])
    with pytest.raises(bale.CorruptError, match="cut short"):
        bale.open(tmp_path / "b.tif")


def test_long_plain_strip_is_read_in_bands(tmp_path):
    values = counting(2, 1100, 2100)
    options = {"photometric": "minisblack", "planarconfig": "separate", "byteorder": ">"}
    tifffile.imwrite(tmp_path / "a.tif", values, **options)
    with bale.config(memory="4MB"):
        assert_same(bale.open(tmp_path / "a.tif")[:, -2:, :5], values[:, -2:, :5])


def test_copy_keeps_the_tags(tmp_path):
    palette = counting(3, 256)
    extra = [(274, "H", 1, 3), (65000, "d", 2, (0.1, 2)), (34675, 7, 3, b"\0\1\xff")]
    options = {"colormap": palette, "resolution": ((40, 13), (1, 3)), "extratags": extra}
    tifffile.imwrite(tmp_path / "a.tif", counting(2, 2, dtype="uint8"), **options)
    bale.save(tmp_path / "a.zarr", bale.open(tmp_path / "a.tif"), sync=False)
    assert dict(bale.open(tmp_path / "a.zarr").attrs) == {
        "PhotometricInterpretation": 3,
        "ImageDescription": '{"shape": [2, 2]}',
        "Orientation": 3,
        "XResolution": 40 / 13,
        "YResolution": 1 / 3,
        "ResolutionUnit": 2,
        "Software": "tifffile.py",
        "ColorMap": palette.ravel().tolist(),
        "InterColorProfile": "0001ff",
        "65000": [0.1, 2],
    }


def test_pages_keep_the_tags_in_which_they_differ(tmp_path):
    pages = [
        (counting(2, 2), tags) for tags in ({274: long(3)}, {274: long(3)}, {274: long(4)}, {})
    ]
    attributes = bale.open(write_by_hand(tmp_path / "a.tif", pages)).attrs
    assert attributes["Orientation"] == 3
    assert attributes["pages"] == [{}, {}, {"Orientation": 4}, {"Orientation": None}]


@pytest.mark.parametrize(
    ("tags", "message"),
    [
        ({256: long(60000), 257: long(60000), 259: long(8)}, "strips .* the limit of 2000 MiB"),
        ({65000: (3, 5 << 20, bytes(10 << 20))}, "the limit of 512 MiB"),
        ({258: long(8), 339: long(3)}, "floats of 8 bits"),
        ({259: long(5), 33629: (5, 2, bytes(48))}, "compressed MetaMorph"),
    ],
)
def test_what_cannot_be_held_is_named(tmp_path, tags, message):
    with pytest.raises((OSError, TypeError), match=message):
        bale.open(write_by_hand(tmp_path / "a.tif", [(counting(2, 2), tags)]))


def test_pages_in_a_loop_are_damage(tmp_path):
    data = write_by_hand(tmp_path / "a.tif", [(counting(2, 2), {})]).read_bytes()
    (tmp_path / "a.tif").write_bytes(data[:-4] + data[4:8])
    with pytest.raises(bale.CorruptError, match="loop"):
        bale.open(tmp_path / "a.tif")


def test_next_image_is_not_taken_for_a_plane_of_a_cut_page(tmp_path):
    page = counting(4, 5)
    with tifffile.TiffWriter(tmp_path / "a.tif") as file:
        file.write(page, description="ImageJ=1.53\nimages=2\n", metadata=None)
        file.write(counting(30, 30), metadata=None)
    assert_same(bale.open(tmp_path / "a.tif", name="0"), page)
