"""A write happens, or it raises."""

import threading
from concurrent.futures import ThreadPoolExecutor

import bale
import dask.array as da
import numcodecs
import numpy as np
import pandas as pd
import pytest
import xarray as xr
import zarr
from numpy.testing import assert_array_equal
from scipy import ndimage

X = np.arange(1.0, 13).reshape(3, 4)

KINDS = {
    "csr": lambda: bale.sparse.asarray(X),
    "coo": lambda: bale.sparse.asarray(X, "coo"),
    "ragged": lambda: bale.ragged.asarray(X),
    "text": lambda: bale.asarray(X.astype("U4"), "string"),
    "quantized": lambda: bale.quantize(X).compute(),
    "dense": lambda: bale.asarray(X),
}

VIEWS = {
    "row": lambda a: a[0],
    "rows": lambda a: a[1:],
    "column": lambda a: a[:, 1],
    "all": lambda a: a[...],
    "outer": lambda a: a.oindex[1:, :],
    "iterated": lambda a: next(iter(a)),
    "by a result": lambda a: a[bale.argmax([0, 1])],
    "nested": lambda a: a[0][1:],
    "ravel": lambda a: a.ravel(),
    "real": lambda a: a.real,
}
SHAPED_VIEWS = {
    "transpose": lambda a: a.T,
    "reshape": lambda a: a.reshape(4, 3),
    "flip": np.flip,
    "split": lambda a: np.split(a, 3)[0],
    "diagonal": np.diagonal,
    "windows": lambda a: bale.sliding_window_view(a, 2, 0),
}


def add_to(view, value):
    view += value


@pytest.mark.parametrize(("write", "number"), [(bale.Array.fill, 0), (add_to, -1)])
@pytest.mark.parametrize("kind", KINDS)
def test_what_numpy_makes_a_view_writes_through_or_is_read_only(kind, write, number):
    for name, take in (VIEWS if kind == "ragged" else VIEWS | SHAPED_VIEWS).items():
        a = KINDS[kind]()
        before, view = a.tolist(), take(a)
        refusal = ""
        try:
            write(view, "z" if kind == "text" else number)
        except ValueError as error:
            refusal = str(error)
        assert ("read-only" in refusal) == (a.tolist() == before), name


@pytest.mark.parametrize("kind", ["csr", "coo", "ragged", "dense"])
def test_an_operator_on_a_key_changes_the_array(kind):
    a, x = KINDS[kind](), X.copy()
    for array in a, x:
        array[0] *= 2
        array[1:] -= 1
        array[:, 1] += 3
        array[2, 2] += 5
        array[bale.argmax([0, 1])] += 7
    assert a.tolist() == x.tolist()


def test_parts_and_elements_are_read_only_and_copies_are_not():
    s, records = KINDS["csr"](), bale.zeros(2, [("id", "i4")])
    z = bale.asarray(X)
    for view in s.part("data"), s.coords[0], KINDS["ragged"]().lengths, records[0]["id"], z.imag:
        with pytest.raises(ValueError, match="read-only"):
            view[...] = 1
    for view in (
        z[0, 0],
        z.diagonal(),
        np.lib.stride_tricks.sliding_window_view(z, 1, 0),
        np.einsum("ii->i", z[:1, :1]),
        np.meshgrid(z[0], z[1], copy=False)[0],
    ):
        with pytest.raises(ValueError, match="read-only"):
            view[...] = 1
    for copy in s[[0]], s[0].copy(), s.flatten(), z.T.reshape(-1), z.flatten():
        copy[...] = 7
        assert np.all(np.asarray(copy) == 7)
    assert s.tolist() == z.tolist() == X.tolist()


def test_an_operator_in_place_never_gives_the_name_another_object():
    a = same = bale.asarray([1.0, 2])
    a += pd.Series([1, 1])
    a += xr.DataArray([1, 1])
    a += da.ones(2)
    assert a is same
    assert a.tolist() == [4, 5]
    with pytest.raises(TypeError, match="cannot change an array by a dict"):
        a += {}
    held = {"a": a}
    a.flags.writeable = False
    with pytest.raises(ValueError, match="read-only"):
        held["a"] += 1


@pytest.mark.parametrize("value", [np.float64("nan"), np.float32(1e30), np.uint64(2**63)])
def test_a_numpy_scalar_has_to_fit_an_integer_array(value):
    for array in np.zeros(2, "i8"), bale.zeros(2, "i8"):
        with pytest.raises((ValueError, OverflowError)):
            array[0] = value


@pytest.mark.parametrize("name", ["a.bale", "a.b2nd", "a.zarr"])
def test_numpy_cannot_write_to_its_copy_of_a_writable_file(name, tmp_path):
    a = bale.asarray(X, path=tmp_path / name, sync=False)
    for target in a, a[::-1]:
        with pytest.raises((ValueError, RuntimeError), match="read-only"):
            ndimage.gaussian_filter(X, 1, output=target)
    assert not np.from_dlpack(a).flags.writeable
    for copy in np.array(a), np.from_dlpack(a, copy=True), np.asarray(a + 0):
        copy[0] = 0
    np.asarray(bale.open(tmp_path / name))[0] = 0
    assert_array_equal(a, X)


@pytest.mark.filterwarnings("ignore:you are shuffling")
def test_numpys_shuffle_loses_no_element(rng):
    a = bale.asarray(X)
    for shuffle in rng.shuffle, np.random.RandomState(1).shuffle:
        with pytest.raises(TypeError, match="permutation"):
            shuffle(a)
    a[0] = a[::-1][-1]
    rng.shuffle(a[1])
    assert_array_equal(np.sort(a), X)


def test_numpy_writes_to_wrapped_memory():
    w = bale.wrap(np.zeros_like(X))
    ndimage.gaussian_filter(X, 1, output=w)
    assert_array_equal(w, ndimage.gaussian_filter(X, 1))
    w.flags.writeable = False
    assert not np.asarray(w).flags.writeable


def test_elements_and_snapshots_of_wrapped_memory_keep_their_values():
    x = np.array([1, 2, 3])
    w = bale.wrap(x)
    snapshots = w.snapshot(), w[:].snapshot(), (w + 0).snapshot()
    w[0], w[1] = w[1], w[::-1][bale.asarray(2)]
    x[2] = 9
    assert x.tolist() == [2, 1, 9]
    assert [each.tolist() for each in snapshots] == [[1, 2, 3]] * 3


@pytest.mark.parametrize("memory", ["1GB", "8MB"])
@pytest.mark.parametrize("make", [bale.asarray, bale.wrap])
def test_blocks_that_are_kept_are_written(make, memory, rng):
    x = rng.random((500, 600))
    a = make(x.copy())
    with bale.config(memory=memory):
        with a.write_blocks((70, 128)) as blocks, ThreadPoolExecutor(2) as pool:
            list(pool.map(lambda pair: np.negative(pair[1], out=pair[1]), blocks))
        assert_array_equal(a, -x)
        with a.write_blocks((70, 128)) as blocks:
            rows = [block[0] for _, block in blocks]
            for row in reversed(rows):
                row[...] = 0
    x[::70] = 0
    assert_array_equal(a, -x)


def test_a_block_is_read_only_after_its_commit():
    a = bale.zeros(6)
    with a.write_blocks((2,)) as blocks:
        kept = [block for _, block in blocks]
    for block in kept:
        with pytest.raises(ValueError, match="read-only"):
            block[...] = 1


def test_assignments_among_blocks_are_kept():
    a, x = bale.arange(8), np.arange(8)
    with a.write_blocks((2,)) as blocks:
        for (where,), block in blocks:
            for array, part in (a, block), (x, x[where]):
                part *= 2
                array[(where.stop + 1) % 8] += 100
    assert a.tolist() == x.tolist()


def test_another_thread_cannot_take_the_next_block():
    with bale.zeros(4).write_blocks((2,)) as blocks, ThreadPoolExecutor(1) as pool:
        assert "only the thread" in str(pool.submit(next, blocks).exception())


MASKED = np.ma.masked_equal([[1, -9]], -9)


@pytest.mark.parametrize(
    "take",
    [
        lambda: bale.ragged.asarray(MASKED),
        lambda: bale.ragged.asarray([MASKED[0], [3]]),
        lambda: bale.ragged.asarray([[1]]).append([MASKED[0]]),
        lambda: bale.asarray([MASKED, MASKED]),
        lambda: bale.asarray([1, np.ma.masked], "f8"),
        lambda: bale.asarray(da.from_array(MASKED)),
        lambda: bale.asarray(np.ma.array([(1, 2)], "i4,i4", mask=[(0, 1)])),
        lambda: bale.sparse.asarray([MASKED[0]]),
        lambda: bale.from_dlpack(MASKED),
        lambda: bale.arange(np.ma.masked),
        lambda: bale.zeros(2) + [MASKED[0]],  # noqa: RUF005
        lambda: bale.zeros(2)[[MASKED[0]]],
        lambda: bale.zeros((1, 2)).fill([MASKED[0]]),
        lambda: bale.map_blocks(lambda block: [MASKED[0]], bale.zeros((1, 2))).compute(),
    ],
)
def test_a_mask_is_never_dropped(take):
    with pytest.raises(TypeError, match="no masks"):
        take()


def test_a_mask_that_hides_nothing_is_taken():
    rows = np.ma.array([[1, 2]], mask=False)
    assert bale.ragged.asarray(rows).tolist() == bale.asarray([rows[0]]).tolist() == [[1, 2]]


@pytest.mark.parametrize("kind", ["csr", "ragged", "text"])
def test_chunks_of_parts_have_one_length(kind):
    with pytest.raises(ValueError, match="stored as 1-D parts"):
        KINDS[kind]().copy(chunks=(2, 2))


def test_a_ragged_array_cuts_no_string_short():
    with pytest.raises(ValueError, match="does not fit"):
        bale.ragged.asarray([["abc"]], "U2")


@pytest.mark.parametrize("setting", [{"tolerance": 0.01}, {"precision": 12}, {"rate": 8}])
@pytest.mark.parametrize("name", [None, "a.bale", "a.b2nd"])
def test_a_write_to_a_lossy_block_leaves_its_neighbours(setting, name, rng, tmp_path):
    a = bale.asarray(rng.random((16, 16)), codec="zfp", path=name and tmp_path / name, **setting)
    x = np.array(a)
    for key, value in ((0, 0), 1e6), (([1, 2], [3, 3]), 0.3), (5, 0.7):
        a[key] = x[key] = value
    assert_array_equal(a, x)


@pytest.mark.parametrize(
    ("codec", "values"),
    [
        (numcodecs.FixedScaleOffset(1000, 10, "f8", "u1"), [1026, 999, np.nan]),
        (numcodecs.AsType("i2", "f8"), [32768, np.inf]),
        (numcodecs.Quantize(1, "f8", "f2"), [1e6]),
    ],
    ids=str,
)
def test_a_value_has_to_fit_the_type_of_a_zarr_filter(codec, values, tmp_path):
    peer = zarr.create_array(tmp_path, shape=3, chunks=4, dtype="f8", filters=codec, zarr_format=2)
    a = bale.open(tmp_path, "r+", sync=False)
    a[...] = 1025
    for value in values:
        with pytest.raises(OverflowError, match="does not fit the .* in which the filter"):
            a[1] = value
    assert_array_equal(peer[...], [1025] * 3)


def assign_through_xarray(a):
    points = xr.DataArray([0, 2], dims="point")
    a[{"y": [0, 2], "x": [0, 3]}] = -1
    a[{"y": 1, "x": [True, False, True, False]}] = [20, 30]
    a[{"y": [2, 1], "x": [1, 2], "z": 0}] = [[1, 2], [3, 4]]
    a[{"y": 0, "x": slice(None), "z": [1, 0]}] += np.arange(8.0).reshape(4, 2)
    a.loc[{"y": [10, 30], "x": [1, 2]}] *= 3
    a[{"y": points, "x": points}] = xr.DataArray([77, 88], dims="point")
    a[2, 3, 1][...] = 99
    return a.isel(y=points, x=points)


@pytest.mark.parametrize("opened", [False, True])
def test_xarray_assigns_to_the_cells_that_it_would_in_numpy(opened, rng, tmp_path):
    x = xr.DataArray(rng.random((3, 4, 2)), {"y": [10, 20, 30], "x": range(4)}, ["y", "x", "z"])
    a = x.copy(data=bale.asarray(x.values))
    if opened:
        x.to_netcdf(tmp_path / "a.nc")
        a = xr.open_dataarray(tmp_path / "a.nc", engine="bale").copy()
    assert_array_equal(assign_through_xarray(a), assign_through_xarray(x))
    assert isinstance(a.data, bale.Array)
    assert_array_equal(a, x)


@pytest.mark.parametrize("region", [slice(-2, None), slice(-4, -2), slice(None, -4), slice(4, 9)])
def test_xarray_writes_a_region_that_counts_from_the_end(region, tmp_path):
    x = np.zeros(6)
    xr.Dataset({"v": ("t", x)}).to_zarr(
        tmp_path, mode="w", encoding={"v": {"chunks": 2}}, consolidated=False
    )
    part = xr.Dataset({"v": ("t", bale.asarray([7.0, 8]))})
    part.to_zarr(tmp_path, region={"t": region}, consolidated=False)
    x[region] = [7, 8]
    assert_array_equal(xr.open_zarr(tmp_path, consolidated=False).v, x)


CHANGES_OF_NOTHING = {
    "sort": lambda a: a.sort(),
    "out": lambda a: np.add(a, 0, out=a),
    "where": lambda a: np.negative(a, out=a, where=False),
    "clip": lambda a: a.clip(0, out=a),
    "view": lambda a: np.abs(a[1:], out=a[1:]),
    "attribute": lambda a: a.attrs.setdefault("count", 0),
}


@pytest.mark.parametrize("name", CHANGES_OF_NOTHING)
def test_a_change_in_place_reads_after_the_writer_before_it(name):
    a = bale.zeros(5, "i8")
    thread = threading.Thread(target=CHANGES_OF_NOTHING[name], args=(a,))
    with a.transaction():
        thread.start()
        thread.join(0.05)
        a += 1
        a.attrs["count"] = 1
    thread.join()
    assert (a.tolist(), a.attrs["count"]) == ([1] * 5, 1)


def test_an_update_of_attributes_is_one_commit():
    a = bale.zeros(1)
    with pytest.raises(TypeError):
        a.attrs.update(first=1, second=object())
    assert a.attrs == {}


def saved(path, x):
    bale.save(path, x, overwrite=True, sync=False)
    return list(bale.open_group(path).values())


def as_dataset(views):
    return xr.Dataset({f"v{i}": ("x", view) for i, view in enumerate(views)})


CALLS = {
    "stack": lambda views, path: [np.stack(views)],
    "list": lambda views, path: [bale.asarray([views])],
    "rows": lambda views, path: [bale.ragged.asarray(views).ravel()],
    "compute": lambda views, path: bale.compute(*views),
    "blocks": lambda views, path: [bale.map_blocks(lambda *x: np.ptp(x, axis=0), *views), [0]],
    "dtype": lambda views, path: [np.subtract(*views[:2], dtype="f8"), [0]],
    "group": lambda views, path: saved(path, {f"v{i}": view for i, view in enumerate(views)}),
    "dataset": lambda views, path: saved(path, as_dataset(views)),
    "load": lambda views, path: list(as_dataset(views).load().values()),
}


@pytest.mark.parametrize("name", [None, "a.bale", "a.b2nd", "a.zarr"])
def test_a_call_sees_one_commit_while_another_thread_writes(name, tmp_path):
    a = bale.zeros(12, "i8", path=name and tmp_path / name, sync=False)
    views = [(bale.open(tmp_path / name) if name and i % 2 else a)[i : i + 1] for i in range(12)]
    done = threading.Event()

    def write():
        while not done.wait(0.0002):
            add_to(a, 1)

    with ThreadPoolExecutor(1) as pool:
        writer = pool.submit(write)
        try:
            for call, make in [*CALLS.items()] * 2:
                results = make(views, tmp_path / "out.zarr")
                assert len(np.unique([np.asarray(each) for each in results])) == 1, call
        finally:
            done.set()
        writer.result()
