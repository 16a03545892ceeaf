"""Work that bale skips or reorders: extremes from the headers of runs, results that are known
early, and results of transposed views. NumPy does all of it the long way."""

import bale
import numpy as np
import pytest
from support import assert_same

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

SHAPE = (6, 50, 230)
EXTREMES = [
    *("np.max(a, axis)", "np.min(a, axis)", "np.nanmax(a, axis)", "np.nanmin(a, axis)"),
    *("np.any(a, axis)", "np.all(a, axis)", "np.any(a > 90, axis)", "np.all(a <= 90, axis)"),
    *("np.max(abs(a), axis)", "np.min(abs(a), axis)", "np.any(np.isnan(a), axis)"),
    *("np.all(np.isnan(a), axis)", "np.any(a == 7, axis)", "np.max(a.astype('f4'), axis)"),
    *("np.min(a.astype('?'), axis)", "np.max(a[:5, :45], axis)", "np.max(a[1:, 1:], axis)"),
]
PLACES = ["np.argmax(a)", "np.argmin(a)", "np.argmax(a > 90)", "np.argmax(a.T)", "np.argmin(a[:5])"]


def field(dtype, seed):
    """Level stretches, walks and spikes, with what floats have besides numbers."""
    random = np.random.default_rng(seed)
    size = np.prod(SHAPE)
    values = np.repeat(random.integers(-3, 4, size // 3000) * 9, 3000).astype(float)
    values += random.normal(0, 5, size) * np.repeat(random.random(size // 1500) < 0.7, 1500)
    if np.dtype(dtype).kind != "f":
        values = np.trunc(values).astype("int64")
    odd = [[100, 100], [-100, 0], [np.nan], [np.inf, -np.inf, -0.0], [1e20] * 99][seed]
    if np.dtype(dtype).kind == "f" or seed < 2:
        values[random.integers(0, size, 3 * len(odd))] = odd * 3
    if np.dtype(dtype).kind == "f" and seed == 2:
        values[11500:24000] = np.nan
    return values.round(1 + seed).astype(dtype).reshape(SHAPE)


@pytest.mark.parametrize("dtype", ["?", "i1", "u1", "i2", "u4", "i8", "u8", "f2", "f4", "f8"])
@pytest.mark.parametrize("blocks", [(2, 50, 230), (3, 16, 100)])
def test_extremes_from_headers_are_those_of_the_elements(dtype, blocks):
    for seed in range(5):
        values = field(dtype, seed)
        array = bale.asarray(values, blocks=blocks)
        cases = [(text, axis) for text in EXTREMES for axis in (None, (1, 2))]
        for text, axis in cases + [(text, None) for text in PLACES]:
            got, expected = (eval(text, {"np": np, "a": a, "axis": axis}) for a in (array, values))
            np.testing.assert_array_equal(got, expected, f"{text} {axis} {seed}", strict=True)


def test_a_cast_that_wraps_around_has_other_extremes():
    values = np.arange(40_000, dtype="int32") % 1000
    assert int(bale.asarray(values).astype("int8").max()) == 127
    assert int((-bale.asarray(values.astype("uint16"))).max()) == 65535


def test_a_shrunk_array_forgets_the_extremes_that_it_lost():
    array = bale.asarray(np.arange(1, 9001, dtype="float32"))
    array.resize(5000)
    assert float(array.max()) == 5000
    array.resize(8000)
    assert (float(array.min()), float(array.max())) == (0, 5000)


def test_the_same_zero_wins_alone_and_beside_other_results():
    for signs in np.random.default_rng(0).choice([-1.0, 1.0], (8, 40)):
        array = bale.asarray(np.repeat(signs * 0, 1024))
        together = bale.compute(array.max(), array.sum())[0]
        assert np.signbit(float(array.max())) == np.signbit(float(together))


@pytest.mark.parametrize("place", [0, 70_001, 999_999])
@pytest.mark.parametrize("chunks", [None, (1000, 10)])
def test_a_result_that_is_known_early_is_the_first_one(place, chunks):
    values = np.zeros((1000, 1000), "float32")
    values.flat[place::5003] = np.nan
    array = bale.asarray(values, codec="lz4", chunks=chunks)
    assert int(array.argmax()) == int(array.argmin()) == int((array != 0).argmax()) == place
    assert np.isnan(float(array.max()))
    assert bool(array.any())
    assert not bool((array == 0).all())


def test_a_search_stops_reading_at_its_first_hit(tmp_path):
    path = tmp_path / "a.b2nd"
    bale.asarray(np.random.default_rng(0).random(4_000_000, "float32"), path=path, codec="none")
    with path.open("r+b") as file:
        file.seek(15_000_000)
        file.write(b"damage")
    array = bale.open(path)
    with bale.config(threads=1):
        assert bool((array > 0.5).any())
        with pytest.raises(OSError, match="checksum"):
            bool((array > 2).any())


def test_an_early_result_hides_no_error():
    exponents = np.ones(2_000_000, "int32")
    exponents[-1] = -1
    with pytest.raises(ValueError, match="negative"):
        bool((2 ** bale.asarray(exponents)).any())
    exponents[-1] = 9
    with pytest.raises(IndexError):
        bool(bale.asarray([1, 2])[bale.asarray(exponents)].any())


@pytest.mark.parametrize(
    "text",
    [
        *("a * b + 1", "a > b[::-1]", "a.astype('f8')", "a * a[:1]", "a + np.ones(a.shape, 'f4')"),
        *("np.diff(a, axis=1)", "np.roll(a, 1, -1)", "np.concatenate([a, b], 1) * 2"),
        *("a[:, [4, 0, 4, 2]]", "(a - b)[3:, ::2]", "a - a.max(axis=0)"),
        *("np.sort(abs(a), None)", "np.sort(abs(a))", "np.unique(abs(a))"),
    ],
)
@pytest.mark.parametrize("order", [(2, 1, 0), (1, 2, 0), (0, 2, 1)])
def test_results_of_transposed_views(text, order, tmp_path):
    raw = {"a": field("f4", 0), "b": field("f4", 1)}
    ours = {name: bale.asarray(x).transpose(order) for name, x in raw.items()}
    expected = eval(text, {"np": np} | {name: x.transpose(order) for name, x in raw.items()})
    result = eval(text, {"np": np} | ours)
    assert_same(bale.asarray(result).copy(), expected)
    assert_same(bale.asarray(result, path=tmp_path / "a.b2nd"), expected)


def test_a_transposed_result_needs_no_copy_of_its_operands():
    a, b = (bale.arange(i, 2**22 + i).reshape(64, 256, 256).compute().T for i in (0, 1))
    plan = (a + b).explain()
    assert plan.passes == 1
    assert plan.peak_memory < a.nbytes / 4


@pytest.mark.parametrize("dtype", ["i2", "u4", "i8", "f4", "f8"])
@pytest.mark.parametrize("side", ["left", "right"])
def test_close_queries_search_a_part_of_the_table(dtype, side):
    values = field(dtype, 2)
    table = np.sort(values[0], axis=None)
    for queries in values, np.sort(values, axis=None):
        found = bale.searchsorted(bale.asarray(table), bale.asarray(queries), side)
        assert_same(found, np.searchsorted(table, queries, side))


@pytest.mark.parametrize("dtype", ["?", "i1", "u2", "i8"])
def test_a_large_set_of_integers_loses_its_repeats(dtype):
    values, members = field("i8", 0), (field("i8", 1) * 3).astype(dtype)
    assert_same(bale.isin(bale.asarray(values), bale.asarray(members)), np.isin(values, members))


@pytest.mark.parametrize("count", [1, 24, 25])
@pytest.mark.parametrize("dtypes", [("f4", "f8"), ("f8", "i2"), ("u8", "i8"), ("i2", "f4")])
def test_small_sets_are_compared_with_and_others_searched(count, dtypes):
    values = field(dtypes[0], 2)
    members = np.array([np.nan if "f" in dtypes[1] else -9, -0.0, 0.1, *range(22)])[:count]
    members = members.astype(dtypes[1])
    assert_same(bale.isin(bale.asarray(values), members), np.isin(values, members))


def test_of_many_writes_to_one_place_the_last_holds(rng):
    values = np.zeros(SHAPE, "i4")
    array = bale.asarray(values, chunks=(4, 32, 100), blocks=(2, 8, 64))
    places = tuple(rng.integers(0, length, 200_000) for length in SHAPE)
    values[places] = array[places] = np.arange(200_000)
    assert_same(array, values)
