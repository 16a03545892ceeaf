"""What scripts that were written for NumPy, and the libraries that they call, do with an array."""

import io
import json
import math

import bale
import ml_dtypes
import numpy as np
import pandas as pd
import pytest
from scipy import special
from support import assert_same, within


def test_a_0d_result_acts_as_a_number():
    x = np.array([1.26, 2.5, 7.0])
    a = bale.asarray(x)
    for use in round, math.floor, math.ceil, math.trunc, hash, lambda y: json.dumps(round(y, 1)):
        assert (use(a.mean()), use(a[1])) == (use(x.mean()), use(x[1]))
    assert {2: "found"}[a.argmax()] == "found"
    assert (a.max().is_integer(), [0] * a.argmax(), a.argmax() * (1,)) == (True, [0, 0], (1, 1))
    missing = (a * np.nan).sum()
    assert missing in {missing}
    for changeable in a, bale.asarray(1), a[0, ...]:
        with pytest.raises(TypeError, match="unhashable"):
            hash(changeable)


def test_repr_shows_the_values_that_are_quick_to_get():
    x = np.arange(6000).reshape(2, 100, 30)
    a = bale.asarray(x)
    assert repr([a.sum()]) == f"[<bale.Array {x.sum()} dtype=int64>]"
    for ours, theirs in (a, x), (a.T, x.T), (a[0, 0] * 2, x[0, 0] * 2):
        assert repr(ours).partition("\n")[2] == str(theirs)
    assert "5999" in a._repr_html_()
    assert "\n" not in repr(a + 1)


def test_may_share_memory_follows_views_and_wrapped_memory():
    x = np.zeros((4, 4))
    a, wrapped = bale.asarray(x), bale.wrap(x)
    for pair in (a, a), (a[::-1], a.T[1]), (a.ravel(), a[3]), (wrapped[1:], x):
        assert np.may_share_memory(*pair)
    for pair in (a, x), (a, a + 1), (a[:2], a[2:]), (a, a[:0]), (a, [1]), (wrapped, x.copy()):
        assert not np.may_share_memory(*pair)


@pytest.mark.parametrize(
    "text",
    [
        "np.copyto(a, 2)",
        "np.copyto(a, a[::-1], where=[True, False, True, True])",
        "np.copyto(a, 2.7, 'unsafe', a > 3)",
        "np.put(a, [0, -1, 5], [7, 8]); np.put(a.T, [30], 1, 'wrap')",
        "np.fill_diagonal(a, [1, 2]); np.fill_diagonal(a[:, :1], 9, True)",
        "a.flat[2:9:2] = [7, 8]; a.T.flat[[1, 2]] = a.flat[4]",
        "a.flat = 3",
        "a.partition(3)",
    ],
)
def test_writing_functions_are_numpys(text):
    x = np.arange(12, dtype="int16").reshape(3, 4)
    a = bale.asarray(x)
    for array in a, x:
        exec(text, {"np": np, "a": array})
    assert_same(a, x)


def test_copyto_fills_numpys_array_and_checks_the_cast():
    assert np.full(2, bale.arange(4).sum(), "float32").tolist() == [6, 6]
    with pytest.raises(TypeError, match="cannot cast float64 to int8"):
        np.copyto(bale.zeros(2, "int8"), 0.5)


def test_the_elements_come_in_c_order(tmp_path, rng):
    x = rng.random((300, 700))
    a = bale.asarray(x, chunks=(100, 100))
    a.flush()
    with within("4MB"):
        (a.T + 1).tofile(tmp_path / "bare")
    assert (tmp_path / "bare").read_bytes() == (x.T + 1).tobytes() == (a + 1).tobytes("F")
    for array, name in (a, "ours"), (x, "theirs"):
        with open(tmp_path / name, "w") as file:
            array[:2, :3].tofile(file, ",", "%.3f")
    assert (tmp_path / "ours").read_text() == (tmp_path / "theirs").read_text()
    assert (list(a[:3, :2].flat), list(a[0, 0].flat)) == (list(x[:3, :2].flat), [x[0, 0]])


def test_numpys_save_writes_what_numpy_loads(tmp_path):
    x = np.arange(6.0).reshape(2, 3)
    a, stream = bale.asarray(x), io.BytesIO()
    for file in tmp_path / "a", tmp_path / "a.npy", stream:
        np.save(file, a.T)
    stream.seek(0)
    np.savez(tmp_path / "b", a, other=x + 1)
    np.savez_compressed(tmp_path / "c", bale.zeros(9999))
    assert (tmp_path / "c.npz").stat().st_size < 999
    assert_same(np.load(tmp_path / "a.npy"), x.T)
    assert_same(np.load(stream), x.T)
    with np.load(tmp_path / "b.npz") as members:
        assert_same(members["arr_0"] + 1, members["other"])


def test_pandas_takes_a_mask():
    a = bale.asarray([3.0, 1, 5])
    frame = pd.DataFrame({"x": a})
    assert frame.x[a > 2].tolist() == frame[a > 2].x.tolist() == [3, 5]
    frame.loc[a > 4, "x"] = 0
    assert frame.iloc[a > 2].x.tolist() == [3, 0]


def test_objects_are_broadcast_beside_an_array_as_matplotlib_has_them():
    line, number, nothing = np.broadcast_arrays(bale.arange(2), 5, None)
    assert (line.tolist(), number.tolist(), nothing.tolist()) == ([0, 1], [5, 5], [None, None])


def test_another_librarys_ufunc_runs_lazily(rng):
    x = rng.random((4, 5), "float32")
    a, out = bale.asarray(x), bale.zeros((4, 5))
    assert_same(special.jv(2, a), special.jv(2, x))
    assert_same(special.beta(a, x[0]), special.beta(x, x[0]))
    assert_same(special.beta.outer(a, a[0]), special.beta.outer(x, x[0]))
    assert_same(special.erf(a.max()), special.erf(x.max()))
    assert_same(special.sici(a)[1], special.sici(x)[1])
    assert special.erf(a, out=out, where=x > 0.5) is out
    assert_same(out, np.where(x > 0.5, special.erf(x), 0).astype("float64"))
    line = bale.arange(10**6)
    assert special.gamma(line[:, None] + line)[2, 3] == 24
    with pytest.raises(TypeError, match="gives Python objects"):
        np.frompyfunc(abs, 1, 1)(a)


@pytest.mark.parametrize("version", [None, (1, 0)])
def test_bfloat16_passes_through_dlpack(version):
    class Exporter:
        def __dlpack__(self, **keywords):
            return bale.asarray([1.5, -3], "bfloat16").__dlpack__(max_version=version)

    assert_same(bale.from_dlpack(Exporter()), np.array([1.5, -3], ml_dtypes.bfloat16))
    with pytest.raises((BufferError, RuntimeError), match="Unsupported dtype"):
        np.from_dlpack(Exporter())  # so it is not passed off as uint16
