"""OME-Zarr and OME-TIFF, against NumPy, zarr-python, tifffile and OME's own validator."""

import pickle
import warnings

import bale
import numpy as np
import pytest
import tifffile
import xarray as xr
import zarr
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp
from support import assert_same, random_values, seeds, succeed

SIZES = {"PhysicalSizeX": 0.25, "PhysicalSizeY": 0.25, "PhysicalSizeZ": 500.0}
SIZES |= {"PhysicalSizeZUnit": "nm", "TimeIncrement": 1.5}
NAMES = ["DAPI", "GFP <&> µ"]


def validated(path, kind="Image"):
    """The group, and its attributes of OME."""
    from ome_zarr_models import v04, v05

    group = zarr.open_group(path, mode="r")
    getattr(v04 if group.metadata.zarr_format == 2 else v05, kind).from_zarr(group)
    return group, dict(group.attrs.get("ome", group.attrs))


def placements(facts):
    levels = facts["multiscales"][0]["datasets"]
    return [tuple(x[x["type"]] for x in level["coordinateTransformations"]) for level in levels]


def halved(x, axes):
    if x.dtype == bool or (x.dtype.kind != "f" and x.itemsize > 2):
        return x[tuple(slice(None, None, 1 + (axis in axes)) for axis in range(x.ndim))]
    widths = [(0, n % 2 * (axis in axes)) for axis, n in enumerate(x.shape)]
    padded = np.pad(x.astype("float64"), widths, constant_values=np.nan)
    sides = [1 + (axis in axes) for axis in range(x.ndim)]
    pairs = padded.reshape(
        [m for n, k in zip(padded.shape, sides, strict=True) for m in (n // k, k)]
    )
    with warnings.catch_warnings(action="ignore"):
        means = np.nanmean(pairs, axis=tuple(range(1, pairs.ndim, 2)))
    return (means if x.dtype.kind == "f" else np.rint(means)).astype(x.dtype)


def coordinates(a):
    return {name.lower(): (x.tolist(), x.attrs.get("units")) for name, x in dict(a.coords).items()}


@pytest.fixture
def scan(tmp_path, rng):
    values = rng.integers(0, 4096, (2, 2, 3, 21, 34), "uint16")
    facts = {"axes": "TCZYX", "Channel": {"Name": NAMES}, **SIZES}
    tifffile.imwrite(tmp_path / "scan.ome.tif", values, metadata=facts, photometric="minisblack")
    return bale.open(tmp_path / "scan.ome.tif")


@settings(max_examples=30)
@given(
    seeds,
    hnp.array_shapes(min_dims=2, max_dims=5, max_side=9),
    st.sampled_from(["bool", "int8", "uint16", "int16", "int32", "uint64", "float16", "float32"]),
    st.data(),
)
def test_levels_are_halved_as_numpy_would(folder, rng, shape, dtype, data):
    x = random_values(rng, shape, dtype, special=0)
    if x.dtype.kind == "f":
        x = np.where(rng.random(shape) < 0.3, np.nan, rng.integers(-99, 99, shape)).astype(dtype)
    chunks = data.draw(st.none() | st.tuples(*(st.integers(1 + n // 3, n + 2) for n in shape)))
    path, version = folder / "a.ome.zarr", data.draw(st.sampled_from([2, 3]))
    bale.save(path, x, levels=3, chunks=chunks, zarr_format=version, overwrite=True, sync=False)
    group = zarr.open_group(path, mode="r")
    assert bale.open(path).dims == tuple("tczyx"[-x.ndim :])
    for level in "012":
        np.testing.assert_array_equal(group[level][...], x, strict=True)
        x = halved(x, range(x.ndim)[-3:])


@pytest.mark.parametrize("version", [2, 3])
def test_tiff_to_a_pyramid_and_back(tmp_path, scan, version):
    assert coordinates(scan)["c"] == (NAMES, None)
    assert coordinates(scan)["z"] == ([0, 500, 1000], "nm")
    path = tmp_path / "a.ome.zarr"
    succeed(
        "convert", tmp_path / "scan.ome.tif", path, "--levels", "3", "--zarr-format", str(version)
    )
    group, facts = validated(path)
    assert [tuple(axis.values()) for axis in facts["multiscales"][0]["axes"]] == [
        ("t", "time", "second"),
        ("c", "channel"),
        ("z", "space", "nanometer"),
        ("y", "space", "micrometer"),
        ("x", "space", "micrometer"),
    ]
    assert placements(facts) == [
        ([1.5, 1, 500, 0.25, 0.25], [0, 0, 0, 0, 0]),
        ([1.5, 1, 500, 0.5, 0.5], [0, 0, 0, 0.125, 0.125]),
        ([1.5, 1, 1000, 1, 1], [0, 0, 250, 0.375, 0.375]),
    ]
    assert [channel["label"] for channel in facts["omero"]["channels"]] == NAMES
    assert_same(group["2"][...], halved(halved(np.asarray(scan), (3, 4)), (2, 3, 4)))
    assert version == 3 or (path / "0/0/0/0/0/0").is_file()

    for target, axes in [("b.ome.tif", "TZCYX"), ("b.tif", "TZCYX"), ("b.zarr", None)]:
        bale.save(tmp_path / target, bale.open(path))
        assert coordinates(bale.open(tmp_path / target)) == coordinates(scan)
        if axes:
            with tifffile.TiffFile(tmp_path / target) as file:
                assert (file.series[0].axes, file.is_ome) == (axes, ".ome" in target)
                assert_same(scan, file.asarray().swapaxes(1, 2))
    pixels = tifffile.xml2dict(tifffile.tiffcomment(tmp_path / "b.ome.tif"))["OME"]["Image"][
        "Pixels"
    ]
    assert SIZES.items() <= pixels.items()
    assert [channel["Name"] for channel in pixels["Channel"]] == NAMES


def test_a_part_keeps_its_place_at_every_level(tmp_path, scan):
    path = tmp_path / "a.ome.zarr"
    part = scan[1, 0, 0, 19:3:-1, 4:20:2]
    assert part.compute(path=path, levels=2).dims == ("y", "x")
    validated(path)
    assert_same(bale.open(path), np.asarray(part)[::-1])
    ys, xs = np.arange(4, 20) * 0.25, np.arange(4, 20, 2) * 0.25
    expected = {"y": (halved(ys, [0]).tolist(), "µm"), "x": (halved(xs, [0]).tolist(), "µm")}
    for level in (bale.open(path, name="1"), bale.open(path / "1"), bale.open_group(path)["1"]):
        assert coordinates(level) == coordinates(pickle.loads(pickle.dumps(level))) == expected


def test_appending_to_one_level_is_refused(tmp_path, scan):
    bale.save(tmp_path / "a.ome.zarr", scan, levels=2)
    with pytest.raises(OSError, match="levels would no longer agree"):
        bale.save(tmp_path / "a.ome.zarr", bale.open(tmp_path / "a.ome.zarr"), append_dim="t")


def test_axes_are_put_in_order(tmp_path, rng):
    picture = rng.integers(0, 256, (6, 8, 3), "uint8")
    bale.save(tmp_path / "rgb.ome.zarr", picture, chunks=(4, 8, 1))
    group, facts = validated(tmp_path / "rgb.ome.zarr")
    assert (list(group), group["0"].chunks) == (["0"], (1, 4, 8))
    assert_same(bale.open(tmp_path / "rgb.ome.zarr"), np.moveaxis(picture, 2, 0))

    times = np.datetime64("2020-01-01", "ns") + np.arange(3) * np.timedelta64(2, "m")
    cube = xr.DataArray(rng.random((4, 5, 6, 3)), {"time": times}, ("x", "angle", "y", "time"))
    bale.save(tmp_path / "cube.ome.zarr", cube, levels=2)
    group, facts = validated(tmp_path / "cube.ome.zarr")
    assert group["1"].metadata.dimension_names == ("t", "angle", "y", "x")
    assert placements(facts)[1] == ([120, 1, 2, 2], [0, 0, 0.5, 0.5])
    assert_same(group["0"][...], cube.values.transpose(3, 1, 2, 0))


@pytest.mark.parametrize("version", [2, 3])
def test_label_images_are_listed_and_never_averaged(tmp_path, scan, version):
    path, cells = tmp_path / "a.ome.zarr", np.asarray(scan)[0, 0] % 7 * 10
    bale.save(path, scan[0], levels=2, zarr_format=version)
    bale.save(path / "labels/cells", cells)
    bale.save(path / "labels/bright", scan[0, 1] > 2000)
    bale.save(path / "labels/cells", cells, overwrite=True)
    validated(path)
    assert validated(path / "labels", "Labels")[1]["labels"] == ["bright", "cells"]
    group, facts = validated(path / "labels/cells", "ImageLabel")
    assert placements(facts)[1] == ([500, 0.5, 0.5], [0, 0, 0])
    assert_same(group["1"][...], cells[:, ::2, ::2])
    assert_same(bale.open(path, name="labels/bright"), np.uint8(np.asarray(scan)[0, 1] > 2000))
    assert_same(bale.open(path), np.asarray(scan)[0])

    bale.save(tmp_path / "b.ome.zarr", bale.open(path / "labels/cells"), levels=2)
    assert_same(bale.open(tmp_path / "b.ome.zarr/1"), cells[:, ::2, ::2])
    succeed("convert", path, tmp_path / "copy.ome.zarr")
    assert "labels" in validated(tmp_path / "copy.ome.zarr")[0]


@pytest.mark.parametrize("version", [2, 3])
@pytest.mark.parametrize("folder", ["", "0"], ids=["image", "bioformats2raw"])
def test_opens_what_others_write(tmp_path, server, version, folder):
    def describe(group, facts):
        group.attrs.update(facts if version == 2 else {"ome": {"version": "0.5", **facts}})

    root = zarr.open_group(tmp_path / "a.zarr", mode="w", zarr_format=version)
    describe(root, {"bioformats2raw.layout": 3} if folder else {})
    group, values = root.require_group(folder) if folder else root, np.arange(6.0).reshape(2, 3)
    group["s0"], group["s1"] = values, values[:1, :2]
    levels = [
        {"path": f"s{i}", "coordinateTransformations": [{"type": "scale", "scale": [2**i] * 2}]}
        for i in range(2)
    ]
    whole = [{"type": "scale", "scale": [3, 5]}, {"type": "translation", "translation": [1, 0]}]
    axes = [{"name": name, "type": "space", "unit": "millimeter"} for name in "yx"]
    image = {"axes": axes, "datasets": levels, "coordinateTransformations": whole}
    describe(group, {"multiscales": [image]})
    for place in (tmp_path / "a.zarr", f"{server.url}/a.zarr"):
        assert_same(bale.open(place), values)
        assert coordinates(bale.open(place)) == {"y": ([1, 4], "mm"), "x": ([0, 5, 10], "mm")}
        coarse = bale.open(f"{place}/{folder}/s1".replace("zarr//", "zarr/"))
        assert coordinates(coarse) == {"y": ([1], "mm"), "x": ([0, 10], "mm")}


@pytest.mark.parametrize("version", [2, 3])
def test_a_pyramid_goes_to_a_server_and_is_not_fetched_back(s3, scan, version):
    url, x = f"{s3.url}/a.ome.zarr", np.asarray(scan)
    bale.save(url, scan, levels=3, zarr_format=version)
    fetched = [request.path for request in s3.proxy.requests if request.method == "GET"]
    assert not [path for path in fetched if path.endswith("/0/0")]
    bale.save(f"{url}/labels/bright", scan[:, 0] > 2000)
    assert_same(bale.open(url, name="2"), halved(halved(x, (3, 4)), (2, 3, 4)))
    assert_same(bale.open(url, name="labels/bright/1"), np.uint8(x[:, 0, :, ::2, ::2] > 2000))
    listed = dict(bale.open_group(url)["labels"].attrs)
    assert listed.get("ome", listed)["labels"] == ["bright"]


@pytest.mark.parametrize("chunks", [(1, 16, 900), (8, 64, 64)])
def test_the_source_is_read_once_within_the_budget(tmp_path, chunks):
    values, sizes = np.arange(9 * 701 * 900).reshape(9, 701, 900).astype("uint16"), []

    class Source:
        shape, dtype = values.shape, values.dtype

        def __getitem__(self, key):
            sizes.append(values[key].size)
            return values[key]

    with bale.config(memory="8MB"):
        source = bale.proxy(Source(), chunks=chunks)
        bale.save(tmp_path / "a.ome.zarr", source, levels=3, sync=False)
    assert sum(sizes) == values.size
    assert_same(bale.open(tmp_path / "a.ome.zarr/2"), halved(halved(values, range(3)), range(3)))


@pytest.mark.parametrize(
    ("name", "x", "levels", "error", "words"),
    [
        ("a.ome.zarr", np.ones(4), None, ValueError, r"two or three spatial axes.*\(4,\)"),
        ("a.ome.zarr", np.ones((2,) * 6), None, ValueError, "at most one of time"),
        ("a.ome.zarr", np.ones((0, 4)), 2, ValueError, "not empty"),
        ("a.ome.zarr", np.full((2, 2), "a"), 2, TypeError, "has numbers"),
        ("a.ome.zarr", np.ones((2, 2)), 0, ValueError, "levels must be from 1 to 32"),
        ("a.ome.zarr", {"a": np.ones((2, 2)), "b": [1]}, 2, ValueError, "one data variable"),
        ("a.ome.zarr/labels/b", np.ones((2, 2), int), 2, ValueError, "save that first"),
        ("a.tif", np.ones((2, 2)), 2, ValueError, "has no levels; save as .ome.zarr"),
        (
            "a.ome.zarr",
            xr.DataArray(np.ones((2, 3)), {"x": [0, 1, 5]}, ("y", "x")),
            2,
            ValueError,
            "'x' are not evenly spaced",
        ),
    ],
)
def test_what_is_no_image_is_refused(tmp_path, name, x, levels, error, words):
    with pytest.raises(error, match=words):
        bale.save(tmp_path / name, x, levels=levels)
    assert not list(tmp_path.iterdir())
