"""Every function on input 16 times the budget, and the plans that keep it within."""

import os
import signal
import threading

import bale
import numpy as np
import pytest
from calls import CLOSE, EXACT, SELECTIONS, arguments, evaluate
from support import assert_close, assert_same

BUDGET = 2_500_000
SHAPE = (2000, 2500)
SMALL = {"codec": "pack", "blocks": (8, 500), "sync": False}  # as so small a budget calls for


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """The arguments for NumPy, and the same with the large ones in files."""
    rng, folder = np.random.default_rng(3), tmp_path_factory.mktemp("large")
    x = rng.normal(0, 20, SHAPE).round(2) + 0
    x[::9, ::4] = np.nan
    assert x.nbytes == 16 * BUDGET
    names = arguments(rng, x) | {"a": x, "axis": 0, "axes": (0,), "n": 2}
    names |= {"i": rng.integers(-2000, 2000, 8), "w": rng.integers(0, 9, 2000)}
    files = {key: bale.asarray(names[key], path=folder / f"{key}.b2nd", **SMALL) for key in "am"}
    return names, names | files


class Watch:
    """Sets the budget, and finds how far the allocator's count rises."""

    def __init__(self, memory=BUDGET):
        self.config = bale.config(memory=memory)

    def __enter__(self):
        self.config.__enter__()
        self.before = bale.memory_usage(restart=True).now
        return self

    def __exit__(self, *failure):
        self.peak = bale.memory_usage().peak - self.before
        self.config.__exit__(*failure)


@pytest.mark.parametrize("text", EXACT + CLOSE + SELECTIONS)
def test_functions_stay_within_the_budget(large, text):
    raw, stored = large
    expected = evaluate(text, **raw)
    with Watch() as watch:
        actual = evaluate(text, **stored)
    assert watch.peak <= BUDGET
    for ours, theirs in zip(actual, expected, strict=True):
        (assert_close if text in CLOSE else assert_same)(ours, theirs)


def climatology(a):
    return bale.groupby(a, np.arange(len(a)) % 12, "mean")


JOBS = {
    "anomaly": (lambda a: a - a.mean(axis=0), lambda x: x - x.mean(axis=0), {}),
    "monthly anomaly": (
        lambda a: a - climatology(a)[np.arange(len(a)) % 12],
        lambda x: x - np.stack([x[k::12].mean(0) for k in range(12)])[np.arange(len(x)) % 12],
        {},
    ),
    "nanmedian": (lambda a: bale.nanmedian(a, axis=0), lambda x: np.nanmedian(x, axis=0), {}),
    "median": (lambda a: bale.median(a[1::9]), lambda x: np.median(x[1::9]), {}),
    "sort": (lambda a: bale.sort(a, axis=0), lambda x: np.sort(x, axis=0), {}),
    "transpose": (lambda a: a.T, lambda x: x.T, {}),
    "rechunk": (lambda a: a, lambda x: x, {"chunks": (2000, 5), "blocks": (2000, 5)}),
}


@pytest.mark.parametrize("name", JOBS)
def test_explain_bounds_the_peak_of_a_job_from_file_to_file(large, name, tmp_path):
    ours, theirs, storage = JOBS[name]
    with Watch() as watch:
        result = ours(large[1]["a"])
        small = SMALL | {"blocks": SMALL["blocks"][2 - result.ndim :]}
        storage = small | storage | {"path": tmp_path / "result.b2nd"}
        plan = result.explain(**storage)
        assert os.listdir(tmp_path) == []
        result = result.compute(**storage)
    assert max(watch.peak, plan.peak_memory) <= BUDGET
    assert watch.peak <= 1.25 * plan.peak_memory
    assert os.listdir(tmp_path) == ["result.b2nd"]
    assert_close(result, theirs(large[0]["a"]))


def test_assignments_stay_within_the_budget(large, tmp_path):
    raw, stored = large
    x = raw["a"].copy()
    with Watch() as watch:
        a = stored["a"].copy(path=tmp_path / "a.b2nd", **SMALL)
        for target, names in ((x, raw), (a, stored)):
            target[names["m"]] = 1
            target[names["i"], ::2] = 2
            target[::-2] = names["a"][::2] * 3
    assert watch.peak <= BUDGET
    assert_same(a, x)


def test_a_rechunk_spills_only_if_it_must_and_then_once(large):
    maps = large[1]["a"].rechunk((1, 2500))
    assert maps.explain(chunks=(2000, 5)).spilled == 0
    with bale.config(memory=BUDGET):
        plan = maps.explain(chunks=(2000, 5), codec="pack")
        assert (plan.passes, plan.spilled) == (2, maps.nbytes)
        series = bale.rechunk(maps, (2000, 5))
    assert series.chunks == (2000, 5)
    assert_same(series, large[0]["a"])


class Counted:
    """A source that counts the elements that are read from it."""

    def __init__(self, values):
        self.values, self.shape, self.dtype, self.read = values, values.shape, values.dtype, 0

    def __getitem__(self, key):
        self.read += self.values[key].size
        return self.values[key]


@pytest.fixture
def counted(rng):
    source = Counted(rng.normal(size=(400, 3000)))
    return source, bale.proxy(source, chunks=(200, 300))


def test_several_results_come_from_one_pass(counted, tmp_path):
    source, a = counted
    calls = [lambda a: a * 2, lambda a: a.mean(0), lambda a: a.std(0), lambda a: (a * a).max(0)]
    lazy = [call(a) for call in calls]
    assert bale.explain(*lazy[1:]).passes == 1
    assert source.read == 0
    bale.compute(*lazy[1:])
    assert source.read == a.size
    results = bale.compute(*lazy, path=[tmp_path / "twice.b2nd", None, None, None])
    for ours, call in zip([bale.open(tmp_path / "twice.b2nd"), *results[1:]], calls, strict=True):
        assert_close(ours, call(source.values))


@pytest.mark.parametrize(
    "text",
    [
        "(a * 2 + 1)[:, 7]",
        "(a - a.mean(0))[:, 7]",
        "np.median(a, 0)[7]",
        "np.sort(a, 0)[:, 7]",
        "np.cumsum(a, 0)[:, 7]",
        "np.concatenate([a, a + 1], 1)[:, 3007]",
        "np.roll(a.T, 3, 0)[10]",
        "a[[5, 150, 2]][:, 7]",
    ],
)
def test_a_slice_of_a_result_reads_only_what_it_needs(counted, text):
    source, a = counted
    assert_close(*evaluate(text, a=a), *evaluate(text, a=source.values))
    assert source.read <= 2 * 400 * 300


@pytest.mark.parametrize(
    "text", ["np.sort(a, None)", "np.median(a)", "np.median(a, 0)", "np.unique(a)", "a.cumsum()"]
)
def test_ctrl_c_stops_long_work_and_leaves_no_file(text, tmp_path):
    """The work would take hours. The benchmark of large arrays measures the delay."""
    a = bale.sin(bale.arange(10**5)[:, None] * bale.arange(10**6))
    timer = threading.Timer(0.2, signal.raise_signal, [signal.SIGINT])

    def work():
        """A signal outside `pytest.raises` would end the whole test run."""
        try:
            timer.start()
            bale.save(tmp_path / "result.b2nd", eval(text, {"np": np, "a": a}))
        finally:
            timer.cancel()

    with bale.config(memory="32MB"), pytest.raises(KeyboardInterrupt):
        work()
    assert os.listdir(tmp_path) == []


def test_progress_rises_to_one_across_the_passes(large):
    seen = []
    with bale.config(memory=BUDGET, progress=seen.append):
        bale.sort(large[1]["a"], axis=None).compute(codec="pack", blocks=4000)
    assert seen == sorted(seen)
    assert seen[0] < 0.1
    assert seen[-1] == 1
    assert max(np.diff(seen)) < 0.3


@pytest.mark.parametrize("labels", [np.arange(400) % 12, np.arange(400) // 30 % 12])
def test_a_climatology_reads_its_source_about_once(labels, rng):
    source = Counted(rng.normal(size=(400, 10_000)))
    expected = [source.values[labels == month].mean(0) for month in range(12)]
    assert_close(
        bale.groupby(bale.proxy(source, chunks=(4, 10_000)), labels, "mean"), np.array(expected)
    )
    assert source.read <= 1.3 * source.values.size


def test_a_thin_slice_that_is_broadcast_is_decoded_once(rng):
    x, y = rng.normal(size=(30, 400, 200)), rng.normal(size=(400, 200, 50))
    result = bale.asarray(x) - bale.asarray(y)[..., 0]
    assert result.explain().passes == 2
    assert_same(result.compute(), x - y[..., 0])


@pytest.fixture(scope="module")
def stores(tmp_path_factory):
    """Two in stretches of C order, and one in series."""
    folder = tmp_path_factory.mktemp("stores")
    x = np.random.default_rng(5).random((24, 360, 480), "f4").round(2)
    shapes = (3, 360, 480), (3, 360, 480), (24, 120, 160)
    return x, [
        bale.asarray(x, path=folder / f"{i}.zarr", chunks=shape, sync=False)
        for i, shape in enumerate(shapes)
    ]


def test_an_output_that_is_written_leaves_its_memory_to_the_next(stores, tmp_path):
    x, (a, b, c) = stores
    paths = [tmp_path / name for name in ("o.bale", "o.zarr", "o.b2nd")]
    results, options = (a + b, a * c, c - b), {"path": paths, "sync": False}
    with bale.config(threads=2), Watch(16_000_000) as watch:
        plan = bale.explain(*results, **options)
        stored = bale.compute(*results, **options)
    assert watch.peak <= plan.peak_memory <= 16_000_000
    for path, ours, theirs in zip(paths, stored, (x + x, x * x, x - x), strict=True):
        assert f"  writes {path.name}\n" in str(plan)
        assert_same(np.asarray(ours), theirs)


@pytest.mark.parametrize("chunks", [None, (3, 360, 480)])
def test_blocks_within_one_chunk_of_the_source_need_no_copy(stores, chunks, tmp_path):
    x, (a, *_) = stores
    options = {"path": tmp_path / "o.bale", "chunks": chunks, "sync": False}
    with bale.config(threads=2), Watch(14_000_000) as watch:
        plan = (a + 1).explain(**options)
        stored = (a + 1).compute(**options)
    assert (plan.passes, plan.spilled) == (1, 0)
    assert watch.peak <= plan.peak_memory
    assert_same(np.asarray(stored), x + 1)
