"""Block functions in Python, against SciPy and NumPy on whole arrays."""

import gc
import subprocess
import threading
import time
import weakref

import bale
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp
from scipy import ndimage
from support import PROGRAM, assert_same, holders, layouts, seeds

BOUNDARIES = ["reflect", "mirror", "nearest", "wrap", "constant"]
PAD_MODES = dict(zip(BOUNDARIES, ["symmetric", "reflect", "edge", "wrap", "constant"], strict=True))
grids = hnp.array_shapes(min_dims=1, max_dims=3, max_side=30)


def correlate(padded, weights):
    windows = np.lib.stride_tricks.sliding_window_view(padded, weights.shape)
    return np.tensordot(windows, weights, weights.ndim)


def cells(shape):
    sides = st.tuples(*(st.integers(1 + n // 4, n + 1) | st.just(-1) for n in shape))
    return st.sampled_from([{}, {"by_chunk": True}]) | st.fixed_dictionaries({"blocks": sides})


@settings(max_examples=150)
@given(st.data(), grids, st.sampled_from(BOUNDARIES), seeds)
def test_a_stencil_equals_scipy(folder, data, shape, boundary, rng):
    x = rng.integers(-99, 99, shape).astype(data.draw(st.sampled_from(["int32", "float64"])))
    depth = tuple(data.draw(st.integers(0, 3)) for _ in shape)
    weights = rng.integers(-5, 5, [2 * reach + 1 for reach in depth]).astype(x.dtype)
    expected = ndimage.correlate(x + 1, weights, mode=boundary, cval=7)
    actual = bale.map_blocks(
        correlate,
        data.draw(holders(x, folder)) + 1,
        weights=weights,
        depth=depth,
        boundary=boundary,
        cval=7,
        **data.draw(cells(shape)),
    )
    np.testing.assert_array_equal(
        actual.compute(**data.draw(layouts(shape))), expected, strict=True
    )
    key = data.draw(hnp.basic_indices(shape))
    np.testing.assert_array_equal(actual[key], expected[key])
    assert int(actual.sum()) == expected.sum()


@settings(max_examples=150)
@given(st.data(), hnp.array_shapes(min_dims=1, max_dims=3, max_side=7), seeds)
def test_each_axis_has_its_own_halo_which_may_exceed_it(data, shape, rng):
    x = padded = rng.integers(0, 999, shape)
    depth = [data.draw(st.tuples(st.integers(0, 16), st.integers(0, 16))) for _ in shape]
    rules = [data.draw(st.sampled_from(BOUNDARIES)) for _ in shape]
    for axis, rule in enumerate(rules):
        widths = [depth[axis] if other == axis else (0, 0) for other in range(x.ndim)]
        padded = np.pad(padded, widths, PAD_MODES[rule])

    def check(where, block):
        around = (slice(at.start, at.stop + sum(d)) for at, d in zip(where, depth, strict=True))
        np.testing.assert_array_equal(block, padded[tuple(around)])
        return block

    # A staged input has only the part that the halos were said to need.
    a = bale.stack([bale.asarray(x, **data.draw(layouts(shape)))] * 2).max(axis=0)
    options = {"depth": depth, "boundary": rules, **data.draw(cells(shape))}
    key = data.draw(hnp.basic_indices(shape))
    assert_same(bale.map_blocks(check, a, position=True, **options)[key], x[key])


@pytest.mark.parametrize("boundary", BOUNDARIES)
@pytest.mark.parametrize(
    ("chunks", "blocks"), [(None, None), ((97, 250), (10, 33)), ((1, 700), None)]
)
def test_the_example_in_c_equals_scipy(tmp_path, boundary, chunks, blocks, rng):
    x = rng.integers(-999, 999, (500, 700), "int16")
    bale.save(tmp_path / "x.b2nd", x, chunks=chunks, blocks=blocks, sync=False)
    command = [PROGRAM.with_name("smooth"), "x.b2nd", "y.b2nd", boundary]
    subprocess.run(command, cwd=tmp_path, check=True)
    weights = np.outer([1, 2, 1], [1, 2, 1]) / 16
    expected = ndimage.correlate(x.astype("float64"), weights, mode=boundary)
    np.testing.assert_array_equal(bale.open(tmp_path / "y.b2nd"), expected, strict=True)


def test_operands_broadcast_and_numbers_pass_through(rng):
    x, y = rng.normal(size=(300, 500)).astype("float32"), np.arange(500, dtype="int8")
    result = bale.map_blocks(
        lambda a, k, b, shift: a * k + b + shift, bale.asarray(x), 2.5, y, shift=1
    )
    assert result.flags.lazy
    assert_same(result, x * 2.5 + y + 1)
    assert_same(bale.map_blocks(np.sqrt, np.float32(4)), np.float32(2))
    assert_same(bale.map_blocks(np.sqrt, np.zeros((3, 0)), depth=1), np.zeros((3, 0)))


def test_without_arrays_it_generates_from_positions():
    table = bale.map_blocks(lambda at: np.multiply(*np.ogrid[at]), shape=(700, 900), dtype="int32")
    assert_same(table, np.multiply(*np.ogrid[:700, :900]).astype("int32"))


def test_the_function_gets_the_same_whole_blocks_whatever_is_asked(rng):
    x = rng.normal(size=(40, 60))
    a = bale.asarray(x, chunks=(20, 30), blocks=(10, 15))
    for options, (rows, columns) in [
        ({}, (10, 15)),
        ({"by_chunk": True}, (20, 30)),
        ({"blocks": (4, -1)}, (4, 60)),
    ]:
        tiles = x.reshape(-1, rows, 60 // columns, columns)
        expected = (tiles - tiles.max(axis=(1, 3), keepdims=True)).reshape(x.shape)
        result = bale.map_blocks(lambda block: block - block.max(), a, **options)
        assert_same(result.T.compute(chunks=(7, 7)), expected.T)
        assert_same(result[13, 17:50:3], expected[13, 17:50:3])


class Counter:
    def __init__(self):
        self.sizes = []

    def __call__(self, block):
        self.sizes.append(block.size)
        return block


@pytest.mark.parametrize("options", [{}, {"by_chunk": True}, {"depth": 1}, {"blocks": (70, -1)}])
@pytest.mark.parametrize(
    "use",
    [np.asarray, bale.compute, lambda y: float(y.sum()), lambda y: np.asarray(y - y.mean())],
    ids=["read", "store", "reduce", "twice"],
)
def test_each_block_is_made_once(use, options):
    places = []

    def note(where, block):
        places.append(where)
        return block

    a = bale.asarray(np.ones((1100, 1300), "float32"))
    use(bale.map_blocks(note, a, position=True, **options))
    assert sum((i.stop - i.start) * (j.stop - j.start) for i, j in places) == a.size


def test_one_large_piece_is_not_made_by_each_thread(tmp_path, rng):
    x, counter = rng.normal(size=(900, 800)), Counter()
    result = bale.map_blocks(counter, bale.asarray(x), blocks=(-1, -1))
    bale.save(tmp_path / "a.b2nd", result.T, sync=False)
    assert counter.sizes == [x.size]
    assert_same(bale.open(tmp_path / "a.b2nd"), x.T)


def test_it_fuses_with_what_is_around_it_and_a_slice_computes_little(rng):
    x = rng.normal(size=(2000, 1000))
    counter = Counter()
    result = bale.map_blocks(counter, bale.asarray(x) * 2, depth=1) + 1
    assert result.max().explain().passes == 1
    assert not counter.sizes
    assert_same(result[500, 3:9], x[500, 3:9] * 2 + 1)
    assert len(counter.sizes) == 1


def test_a_chain_of_stencils_takes_linear_work_within_the_budget(rng):
    x = rng.normal(size=(600, 900))
    counter, a = Counter(), bale.asarray(x)
    for _ in range(8):
        a = bale.map_blocks(lambda b: ndimage.maximum_filter(counter(b), 3), a, depth=1)
    with bale.config(memory="8MB"):
        assert_same(a, ndimage.maximum_filter(x, 17))
    assert sum(counter.sizes) < 8 * 1.2 * x.size


@settings(max_examples=40)
@given(st.data(), grids, st.sampled_from(["reflect", "mirror", "nearest", "constant"]), seeds)
def test_by_default_the_functions_own_boundary_rule_holds(data, shape, mode, rng):
    x = rng.integers(-99, 99, shape)
    a = bale.asarray(x, **data.draw(layouts(shape)))
    options = {"weights": rng.integers(-5, 5, [5] * x.ndim), "mode": mode}
    actual = bale.map_blocks(ndimage.correlate, a, depth=2, **options, **data.draw(cells(shape)))
    assert_same(actual, ndimage.correlate(x, **options))


@pytest.mark.parametrize("boundary", ["none", "reflect"])
def test_halos_less_than_double_the_work_unless_the_budget_forbids(boundary):
    a = bale.zeros((40, 200, 512), "uint8", chunks=(1, 200, 512), blocks=(1, 16, 512))
    for memory, most_work, largest in [("1GB", 2, a.size), ("4MB", 3, 2**18)]:
        with bale.config(memory=memory, threads=2):
            counter = Counter()
            assert not bale.map_blocks(counter, a, depth=8, boundary=boundary).max()
        assert sum(counter.sizes) < most_work * a.size
        assert max(counter.sizes) <= largest


@settings(max_examples=80)
@given(st.data(), grids, seeds)
def test_a_function_can_change_the_shape(data, shape, rng):
    x = rng.integers(-99, 99, shape)
    dropped = tuple(data.draw(st.sets(st.integers(0, x.ndim - 1))))
    kept = [axis for axis in range(x.ndim) if axis not in dropped]
    added = data.draw(st.integers(0, len(kept)))
    step, copies = data.draw(st.sampled_from([(1, 1), (2, 1), (3, 1), (1, 2)]))

    def reshape(block):
        block = block.sum(axis=dropped)[(slice(None, None, step),) * len(kept)]
        for axis in range(block.ndim):
            block = block.repeat(copies, axis)
        return np.stack([block, -block], added)

    blocks = [step * data.draw(st.integers(1 + n // 8, n)) for n in shape]
    chunks = [-(-min(blocks[axis], shape[axis]) // step) * copies for axis in kept]
    chunks.insert(added, 2)
    a = bale.asarray(x, **data.draw(layouts(shape)))
    actual = bale.map_blocks(
        reshape, a + 0, blocks=blocks, chunks=chunks, drop_axis=dropped, new_axis=added
    )
    expected = reshape(x)
    key = data.draw(hnp.basic_indices(expected.shape))
    np.testing.assert_array_equal(actual[key], expected[key])
    assert_same(actual, expected)


def test_other_shapes_go_with_chunks_halos_and_listed_lengths(rng):
    x = rng.integers(0, 99, (25, 12))
    a = bale.asarray(x, chunks=(10, 12), blocks=(5, 4))
    assert_same(bale.map_blocks(lambda b: b[::2], a, chunks=(5, -1)), x[::2])
    assert_same(bale.map_blocks(lambda b: b[1::2], a, chunks=((5, 5, 2), 12)), x[1::2])
    assert_same(bale.map_blocks(lambda b: b[..., None], a, new_axis=-1), x[..., None])
    assert_same(bale.map_blocks(np.sum, a, drop_axis=(0, 1)), x.sum())
    assert_same(bale.map_blocks(np.sum, a[:0], drop_axis=1, axis=1), x[:0, 0])

    def smooth_sums(block):
        return ndimage.maximum_filter1d(block.sum(axis=0), 5)

    assert_same(bale.map_blocks(smooth_sums, a, drop_axis=0, depth=2), smooth_sums(x))


def test_operands_are_snapshots_and_blocks_are_copies():
    a, kept = bale.arange(5).compute(), []

    def spoil(block):
        kept.append(block)
        block += 1
        return block

    result = bale.map_blocks(spoil, a)
    a[0] = 9
    assert result.tolist() == result.tolist() == kept[0].tolist() == [1, 2, 3, 4, 5]


def test_writing_a_stencil_over_its_own_input(rng):
    x = rng.normal(size=(400, 700))
    expected, w = np.roll(x, 1, 0), bale.wrap(x)
    w[...] = bale.map_blocks(lambda b: b[:-1], w, depth={0: (1, 0)}, boundary="wrap")
    assert_same(w, expected)


def test_exceptions_reach_the_caller_and_the_function_is_let_go():
    class Odd(Exception):
        pass

    def fail(where, block):
        if where[0].stop == 10**6:
            raise Odd("at the end")
        return block

    result, alive = bale.map_blocks(fail, bale.arange(10**6), position=True), weakref.ref(fail)
    with pytest.raises(Odd, match="at the end"):
        result.compute()
    assert result[:3].tolist() == [0, 1, 2]
    del result, fail
    gc.collect()
    assert alive() is None


def test_the_function_may_use_bale_and_may_be_serial():
    busy = threading.Lock()

    def alone(block):
        assert busy.acquire(blocking=False)
        time.sleep(0.001)
        busy.release()
        return bale.asarray(block) * 2

    with bale.config(threads=4):
        assert_same(bale.map_blocks(alone, bale.arange(10**6), serial=True), np.arange(10**6) * 2)


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"depth": -1}, ValueError, "halo of axis 0"),
        ({"depth": (1,)}, ValueError, "1 entries for 2 axes"),
        ({"depth": {2: 1}}, np.exceptions.AxisError, "axis 2"),
        ({"boundary": "periodic"}, ValueError, "choose from reflect, mirror"),
        ({"depth": 1, "boundary": "constant", "cval": np.nan}, ValueError, "beyond the boundary"),
        ({"blocks": (0, 1)}, ValueError, "positive length"),
        ({"blocks": (1, 1), "by_chunk": True}, ValueError, "not both"),
        ({"chunks": (0, 1)}, ValueError, "positive length"),
        ({"chunks": ((1, 2), 4)}, ValueError, "must be equal"),
        ({"chunks": ((2, 2), 4)}, ValueError, "do not make the length 4"),
        ({"drop_axis": 2}, np.exceptions.AxisError, "axis 2"),
        ({"shape": (5,)}, ValueError, "broadcast"),
    ],
)
def test_wrong_options_fail_where_they_are_written(options, error, words):
    with pytest.raises(error, match=words):
        bale.map_blocks(np.abs, bale.ones((3, 4), "int32"), **options)


@pytest.mark.parametrize(
    ("function", "options", "error", "words"),
    [
        (np.sqrt, {}, TypeError, "gave float64.*dtype="),
        (np.sum, {}, ValueError, r"shape \(\) for \(3, 4\)"),
        (lambda block: block[1:-1], {"depth": {0: 1}}, ValueError, "unless boundary="),
        (lambda block: None, {}, TypeError, "returned None"),
        (np.abs, {"depth": 2**39, "boundary": "wrap"}, MemoryError, "budget"),
    ],
)
def test_wrong_results_are_named(function, options, error, words):
    with pytest.raises(error, match=words):
        bale.map_blocks(function, bale.ones((3, 4), "int32"), **options).compute()
