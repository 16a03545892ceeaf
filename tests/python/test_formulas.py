"""What Dask's workers get of arrays that come from files. NumPy is the oracle."""

import copy
import pickle
import shutil

import bale
import blosc2
import cloudpickle
import numpy as np
import pytest
import scipy.sparse
import zarr
from chains import Chain
from support import assert_same, next_tick

VALUES = np.random.default_rng(4).normal(size=(40, 500))


def sent(array):
    """What a worker computes, and whether it got less than a tenth of the values' bytes."""
    pickled = cloudpickle.dumps(bale.to_dask(array))
    result = cloudpickle.loads(pickled).compute(scheduler="synchronous")
    return np.asarray(result), len(pickled) < VALUES.nbytes / 10


def assert_formula(array, expected):
    values, small = sent(array)
    assert_same(values, expected)
    assert small


def assert_stale(lazy):
    with pytest.raises(OSError, match="has changed"):
        bale.to_dask(lazy).compute()


@pytest.fixture
def a(tmp_path):
    return bale.asarray(VALUES, path=tmp_path / "a.b2nd", sync=False)


@pytest.mark.parametrize(
    "text",
    [
        "np.cumsum(a[::-1, None], axis=2)",
        "a.reshape(200, 100)[3:].view('int32')",
        "np.broadcast_to(a[3], (40, 500)) - a[2, 2]",
        "(a * 1j).imag.T.reshape(-1)",
        "np.concatenate([a[:, [7, 3]], a], axis=1)",
        "a[np.arange(40) % 3 > 0]",
        "a[a[:, 0] > -1]",
        "np.divmod(a, 0.25)[1]",
        "np.maximum(a, 0, dtype='float32')",
        "np.lib.stride_tricks.sliding_window_view(a, 2, axis=1)",
        "np.split(a + 1, 2)[1]",
    ],
)
def test_a_result_travels_as_its_formula(a, text):
    assert_formula(*(eval(text, {"a": x, "np": np}) for x in (a, VALUES)))


@pytest.mark.parametrize("batch", range(3))
def test_a_chain_of_functions_arrives_with_its_values(batch, tmp_path):
    formulas = 0
    for seed in range(batch * 40, batch * 40 + 40):
        (folder := tmp_path / str(seed)).mkdir()
        chain = Chain(seed, 300, folder)
        chain.build()
        serialized = bale._core.serialize(chain.actual._handle, False, False)
        formulas += str(folder).encode() in serialized
        again = bale.Array(bale._core.deserialize(serialized))
        np.testing.assert_array_equal(again, chain.expected, "\n".join(chain.log), strict=True)
    assert formulas > 2


def test_of_a_large_operand_only_the_part_that_is_used_travels(a):
    large = bale.asarray(np.tile(VALUES, (10, 1)))
    lazy = a * large[3] + large[3]
    large[3] = 0
    del large
    assert_formula(lazy, VALUES * VALUES[3] + VALUES[3])


def test_what_has_no_formula_arrives_as_values(a):
    def twice(x):
        return bale.map_blocks(lambda block: 2 * block, x)

    index = np.arange(40)
    by_wrapped = a[bale.wrap(index)]
    index[:] = 0
    mask = bale.asarray(VALUES[:, 0]) > 0
    for lazy, expected in [
        (by_wrapped, VALUES[index]),
        (a[mask], VALUES[VALUES[:, 0] > 0]),
        (twice(a) + 1, 2 * VALUES + 1),
        (twice(a) + a, 2 * VALUES + VALUES),
        (bale.nonzero(a > 0)[1], np.nonzero(VALUES > 0)[1]),
    ]:
        assert_same(sent(lazy)[0], expected)


@pytest.mark.parametrize("name", ["a.b2nd", "a.zarr"])
@pytest.mark.parametrize("on_view", [False, True])
def test_a_transaction_gives_workers_its_own_values(tmp_path, name, on_view):
    a, b = (bale.asarray(VALUES, path=tmp_path / x, sync=False) for x in (name, "b.npy"))
    view, expected = a[1:], VALUES.copy()
    expected[1] = 5
    with pytest.raises(KeyError), (view if on_view else a).transaction():  # noqa: PT012
        view[0] = 5
        lazy, pickled = [a + 0, view * 1, a + b], pickle.dumps(view)
        assert_same(sent(view)[0], expected[1:])
        raise KeyError
    for array, values in zip(lazy, [expected, expected[1:], expected + VALUES], strict=True):
        assert_same(sent(array)[0], values)
    assert_same(pickle.loads(pickled), expected[1:])
    assert_formula(a, VALUES)


def test_a_snapshot_outlasts_its_commit(a):
    tasks = bale.to_dask(a.snapshot() + 1)
    a[0] = 0
    assert_same(tasks.compute(), VALUES + 1)


@pytest.mark.parametrize("physical", [True, False])
def test_workers_open_a_file_as_it_was_opened(tmp_path, physical):
    stored = (VALUES * 1000).astype("int16")
    attributes = {"scale_factor": 0.5, "missing_value": int(stored[0, 0])}
    zarr.create_array(tmp_path / "a.zarr", data=stored, attributes=attributes)
    expected = np.where(stored == stored[0, 0], np.nan, stored * 0.5) if physical else stored
    with bale.open(tmp_path / "a.zarr", mask_and_scale=physical) as a:
        lazy = -a
    values, small = sent(lazy)
    np.testing.assert_array_equal(values, -expected)
    assert small
    np.savetxt(tmp_path / "a.txt", stored, "%d", ";")
    table = bale.open(tmp_path / "a.txt", header=True, delimiter=";", dtype="float32")
    assert_formula(table, stored[1:].astype("float32"))


def test_a_commit_is_named_by_its_content_and_not_by_a_clock(a, tmp_path):
    lazy = a + 1
    shutil.copyfile(tmp_path / "a.b2nd", tmp_path / "copy")
    a[0, 0] = 1
    assert_stale(lazy)
    shutil.move(tmp_path / "copy", tmp_path / "a.b2nd")
    assert_formula(lazy, VALUES + 1)


def test_other_programs_frames_and_sparse_files_name_their_commits(tmp_path):
    foreign = blosc2.asarray(VALUES, urlpath=str(tmp_path / "a.b2nd"))
    matrix = scipy.sparse.csr_array(VALUES * (VALUES > 0))
    sparse = bale.asarray(matrix, path=tmp_path / "s.b2nd")
    lazy = [bale.open(tmp_path / "a.b2nd") + 1, sparse + 1]
    assert_formula(lazy[0], VALUES + 1)
    assert_formula(lazy[1], matrix.toarray() + 1)
    next_tick(tmp_path)
    foreign[0, 0] = sparse[0, 0] = 9
    for each in lazy:
        assert_stale(each)


@pytest.mark.parametrize("suffix", ["npy", "b2nd", "zarr"])
def test_any_of_many_files_that_changes_is_an_error(tmp_path, suffix):
    for day in range(2):
        bale.save(tmp_path / f"{day}.{suffix}", VALUES + day)
    joined = bale.open_many(tmp_path / f"*.{suffix}", stack=True)
    assert_formula(joined, np.stack([VALUES, VALUES + 1]))
    bale.save(tmp_path / f"1.{suffix}", VALUES, overwrite=True)
    assert_stale(joined)


@pytest.mark.parametrize("name", ["a.npy", "a.zarr"])
def test_a_url_travels_but_its_credentials_never_do(server, tmp_path, name):
    bale.save(tmp_path / name, VALUES)
    url = f"{server.url}/{name}"
    lazy = bale.open(url) + 1
    assert_formula(lazy, VALUES + 1)
    for secret in (url.replace("//", "//me:made-up@"), f"{url}?signature=made-up"):
        array = bale.open(secret)
        assert copy.deepcopy(array).kind != "compressed"
        assert b"made-up" not in pickle.dumps(array) + cloudpickle.dumps(bale.to_dask(array + 1))
        assert_same(pickle.loads(pickle.dumps(array)), VALUES)
    bale.save(
        tmp_path / name, VALUES + 2, overwrite=True, chunks=(7, 7) if "zarr" in name else None
    )
    assert_stale(lazy)
