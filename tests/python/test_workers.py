"""Pickles, the workers of data loaders, and what else programs around bale ask of an array."""

import copy
import multiprocessing
import pickle

import bale
import h5py
import numpy as np
import pytest
import threadpoolctl
import tifffile
from support import assert_same

IMAGES = np.random.default_rng(5).integers(0, 1000, (8, 64, 64), "int16")


@pytest.fixture(scope="module")
def arrays(tmp_path_factory):
    folder = tmp_path_factory.mktemp("loaders")
    with h5py.File(folder / "a.h5", "w") as file:
        file.create_dataset("g/images", data=IMAGES, compression="gzip")
    tifffile.imwrite(folder / "a.tif", IMAGES)
    np.savez(folder / "a.npz", images=IMAGES)
    IMAGES.tofile(folder / "a.bin")
    for index, image in enumerate(IMAGES):
        np.save(folder / f"image{index}.npy", image)
    return {
        "memory": bale.asarray(IMAGES),
        "lazy": bale.wrap(IMAGES) + 0,
        "bale": bale.asarray(IMAGES, path=folder / "a.bale::deep/images"),
        "b2nd": bale.asarray(IMAGES, path=folder / "a.b2nd"),
        "folder": bale.asarray(IMAGES, path=folder / "f.b2nd", contiguous=False),
        "zarr": bale.asarray(IMAGES, path=folder / "a.zarr"),
        "view": bale.open(folder / "a.b2nd").T[::-1].T[..., ::-1],
        "hdf5": bale.open_group(folder / "a.h5")["g"]["images"],
        "npz": bale.open(folder / "a.npz"),
        "tiff": bale.open(folder / "a.tif"),
        "raw": bale.open(folder / "a.bin", dtype="int16", shape=IMAGES.shape),
        "many": bale.open_many(folder / "image*.npy", stack=True),
    }


def load_crops(arrays, index, results):
    results.put((index, [np.from_dlpack(x[index, 8:24, 5:37]) for x in arrays.values()]))


@pytest.mark.filterwarnings("ignore:.*use of fork")
@pytest.mark.parametrize("start", ["fork", "spawn"])
def test_workers_hand_over_crops_of_open_arrays(arrays, start):
    assert {int(x.sum()) for x in arrays.values()} == {IMAGES.sum()}  # the threads have started
    context = multiprocessing.get_context(start)
    results = context.Queue()
    workers = [
        context.Process(target=load_crops, args=(arrays, i, results), daemon=True) for i in (2, 7)
    ]
    for worker in workers:
        worker.start()
    for index, crops in [results.get(timeout=60) for _ in workers]:
        assert_same(np.stack(crops), np.stack([IMAGES[index, 8:24, 5:37]] * len(arrays)))
    for worker in workers:
        worker.join()


def test_an_open_array_is_pickled_as_its_path(arrays):
    for name, array in arrays.items():
        assert (len(pickle.dumps(array)) < 1000) == (name not in ("memory", "lazy")), name


def test_a_pickle_follows_its_file_from_any_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    bale.save("a.zarr", {"a": np.arange(4)})
    a = bale.open("a.zarr::a", "r+")
    monkeypatch.chdir("/")
    pickles = [pickle.dumps(x) for x in (a, a[2:], a + 1, a.snapshot())]
    pickle.loads(pickles[0])[2] = 9
    expected = [[0, 1, 9, 3], [9, 3], [1, 2, 3, 4], [0, 1, 2, 3]]
    assert [pickle.loads(x).tolist() for x in pickles] == expected


def test_a_pickled_view_keeps_its_elements_when_the_file_grows(tmp_path):
    a = bale.arange(4, path=tmp_path / "a.b2nd")
    pickles = [pickle.dumps(x) for x in (a[-2:], bale.flip(a))]
    a.append([7, 8])
    assert [pickle.loads(x).tolist() for x in pickles] == [[2, 3], [3, 2, 1, 0]]
    a.resize(3)
    with pytest.raises(IndexError, match="resize"):
        pickle.loads(pickles[0])


@pytest.mark.parametrize("dtype", ["U3", "M8[s]", "complex64", "float16", "i2,f4"])
def test_a_lazy_array_of_any_dtype_is_pickled(dtype):
    values = np.arange(5).astype(dtype)
    assert_same(pickle.loads(pickle.dumps(bale.asarray(values)[[3, 1]])), values[[3, 1]])


def test_groups_expressions_and_plans_are_pickled(tmp_path):
    group = bale.Group({"a": np.arange(2), "g": {"b": np.ones(1)}}, {"title": "T"})
    group.save(tmp_path / "g.zarr")
    for source in (group, bale.open_group(tmp_path / "g.zarr")):
        again = pickle.loads(pickle.dumps(source))
        assert (again.walk(), again.attrs, again["a"].tolist()) == (
            group.walk(),
            {"title": "T"},
            [0, 1],
        )
    assert int(pickle.loads(pickle.dumps(bale.prepare("x + 1")))(x=2)) == 3
    plan = bale.arange(3).sum().explain()
    assert vars(pickle.loads(pickle.dumps(plan))) == vars(plan)


def test_a_deep_copy_of_a_file_is_its_own(tmp_path):
    a = bale.arange(3, path=tmp_path / "a.b2nd")
    a.attrs["units"] = "K"
    b = copy.deepcopy(a)
    a[0], b[1] = 7, 8
    assert (a.tolist(), b.tolist(), b.attrs) == ([7, 1, 2], [0, 8, 2], {"units": "K"})
    assert bale.open(tmp_path / "a.b2nd").tolist() == [7, 1, 2]


def test_threadpoolctl_lists_and_limits_the_threads():
    with bale.config(threads=3):
        (entry,) = (x for x in threadpoolctl.threadpool_info() if x["user_api"] == "bale")
        assert (entry["num_threads"], entry["version"]) == (3, bale.__version__)
        with threadpoolctl.threadpool_limits(1):
            assert bale.config().threads == 1
        with threadpoolctl.threadpool_limits(1, "blas"):
            assert bale.config().threads == 3


def test_a_repr_shows_the_storage_even_if_nothing_can_be_read(tmp_path):
    a = bale.asarray(IMAGES, codec="zstd", chunks=(2, 64, 64), path=tmp_path / "<a>.b2nd")
    ratio = f"{IMAGES.nbytes / a.cbytes:.3g}"
    for text in (repr(a), a._repr_html_()):
        assert all(x in text for x in ("(8, 64, 64)", "int16", "(2, 64, 64)", "zstd", ratio))
    assert "&lt;a&gt;.b2nd" in a._repr_html_()

    class Unreadable:
        shape, dtype = (3,), "float32"

    lazy = bale.proxy(Unreadable()) + 1
    assert "(3,)" in repr(lazy)
    assert "12 B" in lazy._repr_html_()
