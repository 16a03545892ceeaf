"""Results that are computed again are kept, and nobody can tell but by the time."""

import contextlib
import gc
import os
import re
import resource
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import bale
import numpy as np
import pytest
from support import assert_bits, assert_close, assert_same


class Counted:
    """Wraps arrays in a function that counts the elements that it is given."""

    def __init__(self):
        self.items, self._lock = 0, threading.Lock()

    def _visit(self, block):
        with self._lock:
            self.items += block.size
        return block

    def __call__(self, array):
        return bale.map_blocks(self._visit, array, dtype=array.dtype)


def is_kept(array):
    return "a kept result" in str(array.explain())


def keep(array):
    for _ in range(200):
        if is_kept(array):
            return array
        np.asarray(array)
    raise AssertionError("it is never kept")


def held():
    gc.collect()  # what earlier tests left
    with bale.config(memory="1MB"):  # which frees the pages that wait for reuse
        return bale.memory_usage().now


@pytest.mark.parametrize("memory", ["1GB", "4MB"])
def test_a_loop_that_looks_at_each_step_is_linear(memory, rng):
    x = rng.random((300, 500))
    a, counted = bale.asarray(x), Counted()
    with bale.config(memory=memory):
        for _ in range(12):
            x, a = (x + np.roll(x, 1, -1)) / 2, counted(a + np.roll(a, 1, -1)) / 2
            assert float(a.std()) == pytest.approx(x.std())
    assert counted.items <= 2 * 12 * x.size
    assert_same(a, x)


def test_the_plan_of_a_loop_does_not_grow(rng):
    a = bale.asarray(rng.random(100_000))
    for _ in range(50):
        a = a - a.mean() / 2
        float(a.sum())
        assert a.explain().passes <= 4


def test_conjugate_gradients_take_each_product_about_once(rng):
    root = rng.normal(size=(200, 200))
    matrix = root @ root.T / 200 + np.eye(200)
    a, counted = bale.asarray(matrix), Counted()
    x, r = np.zeros(200), bale.ones(200)
    p, rs = r, r @ r
    for _ in range(30):
        product = counted(a @ p)
        step = rs / (p @ product)
        x, r = x + step * p, r - step * product
        rs, former = r @ r, rs
        assert rs > 0
        p = r + rs / former * p
    assert np.allclose(matrix @ np.asarray(x), 1)
    assert counted.items <= 2 * 30 * 200


@pytest.mark.parametrize("named", [True, False])
def test_rows_share_their_means(named, rng):
    x, counted = rng.random((2000, 32)), Counted()
    a = bale.asarray(x)
    means = counted(a).mean(axis=0)
    centred = a - means
    if not named:
        del means
    for i in range(20):
        assert_close(a[i] - means if named else centred[i], x[i] - x.mean(axis=0))
    assert counted.items <= 2 * x.size


def test_a_few_points_never_compute_the_whole(rng):
    lazy = bale.sqrt(bale.asarray(rng.random(4_000_000)))
    for _ in range(10):
        np.asarray(lazy[rng.integers(0, lazy.size, 5)]), np.asarray(lazy[::50_000])
    assert not is_kept(lazy)


def test_a_loop_that_never_looks_holds_few_of_its_operands(rng):
    x, before = rng.random(200_000), held()
    total = bale.asarray(x) * 0
    with bale.config(memory="32MB"):
        for _ in range(60):
            total += x
    assert held() - before < 20 * x.nbytes
    assert_close(total, 60 * x)


def test_a_history_that_is_read_afterwards_is_linear(rng):
    x, counted, before = rng.random(100_000), Counted(), held()
    a, spreads = bale.asarray(x), []
    for _ in range(20):
        a = counted(a) / 2
        spreads.append(a.std())
    assert list(map(float, spreads)) == pytest.approx([x.std() / 2**i for i in range(1, 21)])
    assert counted.items <= 2 * 20 * x.size
    assert held() - before < 4 * x.nbytes


def diffuse(u, assigns):
    if not assigns:
        return u + 0.2 * (np.roll(u, 1, 0) + np.roll(u, -1, 0) - 2 * u)
    u[1:-1] += 0.2 * (u[2:] + u[:-2] - 2 * u[1:-1])
    return u


@pytest.mark.parametrize("assigns", [True, False])
@pytest.mark.parametrize(
    "record",
    [
        lambda u: [u[50, 50]],
        lambda u: [u.max(), u[50].mean(), np.sqrt((u * u).sum())],
        lambda u: [u[50] * 2],
    ],
)
def test_small_results_that_nobody_reads_let_go_of_their_steps(record, assigns, rng):
    def run(u):
        records = []
        for _ in range(400):
            u = diffuse(u, assigns)
            records += record(u)
        return records

    x, before = rng.random((100, 100)), held()
    with bale.config(memory="8MB"):
        records = run(bale.asarray(x))
    assert held() - before < 1.5e6 + 5000 * len(records)
    assert np.allclose([np.asarray(each) for each in records], run(x))


@pytest.mark.parametrize("name", ["u.bale", "u.b2nd", "u.npy"])
def test_small_results_let_go_of_the_old_versions_of_a_file(name, tmp_path, rng):
    x = rng.random((200, 200))
    bale.save(tmp_path / name, x)
    u, before = bale.open(tmp_path / name, "r+"), len(os.listdir("/proc/self/fd"))
    probes = [diffuse(u, True)[50, 50] for _ in range(80)]
    assert len(os.listdir("/proc/self/fd")) - before < 24
    assert list(map(float, probes)) == [diffuse(x, True)[50, 50] for _ in range(80)]


def test_small_results_stay_lazy_while_they_hold_little(rng):
    counted, a = Counted(), bale.asarray(rng.random((100, 5000)))
    a = counted(a)
    with bale.config(memory="32MB"):
        means = [a[i].mean() for i in range(100)]
        del a
        means += [mean * 2 for mean in means]
    assert counted.items == 0


def test_a_loop_starts_no_long_pass_and_raises_no_error_of_other_results(rng):
    counted, u = Counted(), bale.asarray(rng.random((100, 100)))
    source = bale.arange(10**7)
    long, wrong = counted(source).sum(), (source[:999] ** (source[:999] - 1)).sum()
    with bale.config(memory="8MB"):
        maxima = [diffuse(u, True).max(axis=0) for _ in range(40)]
    assert is_kept(maxima[0])
    assert counted.items == 0
    assert long.kind == "lazy"
    with pytest.raises(ValueError, match="negative"):
        int(wrong)


@pytest.mark.parametrize("records", [False, True])
@pytest.mark.parametrize(
    "step",
    [
        lambda y: y * 0.999 + 0.1,
        lambda y: y + 0.001 * np.stack([y[1], -y[0], -y[2]]),
        lambda y: np.stack([y[1], y[2], y[0]]),
        lambda y: np.concatenate([y[1:], y[:1]]),
    ],
)
def test_a_tiny_state_holds_few_of_its_steps(step, records):
    def run(y):
        history = []
        for _ in range(1500):
            y = step(y)
            history += [y[0]] if records else []
        return [*history, y.sum()]

    before = held()
    with bale.config(memory="8MB"):
        history = run(bale.asarray([1.0, 2, 3]))
    assert held() - before < 1e6 + 7000 * len(history)
    assert np.allclose(list(map(float, history)), run(np.array([1.0, 2, 3])))


def test_a_moving_average_holds_few_of_its_operands(rng):
    x, before, peak = rng.random(50_000), held(), 0
    average = bale.asarray(x)
    for _ in range(100):
        with bale.config(memory="32MB"):
            average = average * 0.9 + 0.1 * bale.asarray(x)
        peak = max(peak, held() - before)
    assert peak < 20 * x.nbytes
    assert_close(average, x)


def test_two_fields_that_drive_each_other_hold_few_steps(rng):
    def run(x):
        v, x = x * 0, x * 1
        for _ in range(60):
            v += 0.1 * (np.roll(x, 1) + np.roll(x, -1) - 2 * x)
            x += 0.1 * v
            energy = float((v * v).sum())
        return energy, held()

    x, before = rng.random(100_000), held()
    energy, after = run(bale.asarray(x))
    assert energy == pytest.approx(run(x)[0])
    assert after - before < 10 * x.nbytes


def test_one_plan_of_many_steps_reads_each_a_few_times(rng):
    a = bale.asarray(rng.random((200, 200)))
    for _ in range(12):
        a = (a + np.roll(a, 1, -1)) / 2
    assert max(map(int, re.findall(r"(\d+) times", str(a.explain())))) <= 16


def test_computed_scalars_let_go_of_their_sources(rng):
    x, before = rng.random(100_000), held()
    means = [bale.asarray(x).mean() for _ in range(20)]
    assert [float(mean) for mean in means] == pytest.approx([x.mean()] * 20)
    assert held() - before < x.nbytes


def keep_six_results():
    x = np.random.default_rng(0).random(100_000)
    a, before = bale.asarray(x), held()
    with bale.config(memory="8MB"):
        results = [keep(Counted()(a) + i) for i in range(6)]
    assert x.nbytes < held() - before < 8e6 / 3
    with bale.config(memory="2MB"):
        assert_close(sum(results).sum(), (6 * x + 15).sum())


def test_kept_results_stay_within_the_budget_and_leave_passes_room():
    """In a process of its own, since what other tests keep takes the same share of the budget."""
    script = "import test_keeping; test_keeping.keep_six_results()"
    subprocess.run([sys.executable, "-c", script], cwd=Path(__file__).parent, check=True)


def test_explain_tells_what_will_be_kept_and_changes_nothing(rng):
    lazy = Counted()(bale.asarray(rng.random(100_000))) * 2
    assert all("kept" not in str(lazy.explain()) for _ in range(3))
    lazy.compute()
    assert "kept for later calls" in str(lazy.explain())
    assert not is_kept(lazy)
    lazy.compute()
    assert (is_kept(lazy), lazy.explain().passes, lazy.kind) == (True, 1, "lazy")


@pytest.mark.parametrize(
    "formula",
    [
        lambda a: a * 1.1,
        lambda a: a[7:, 3:] * 1.1,
        lambda a: a.T * 1.1,
        lambda a: a[::-1] * 1.1,
        lambda a: a[::2] * 1.1,
        lambda a: a - a.mean(axis=0),
        lambda a: np.roll(a, 5, 0) * 1.1,
        lambda a: np.concatenate([a, a]),
        lambda a: np.sort(a, axis=0),
    ],
)
def test_keeping_changes_no_bit_of_a_later_sum(formula, rng):
    a = bale.asarray(rng.normal(size=(300, 400)), chunks=(100, 400), blocks=(25, 100))

    def sums(make):
        return [np.asarray(make().sum(axis)) for axis in (None, 0, 1)] + [
            np.asarray(make()[11:].std()),
            np.asarray((make() * 3).mean()),
        ]

    kept = keep(formula(a))
    for actual, expected in zip(sums(lambda: kept), sums(lambda: formula(a)), strict=True):
        assert_bits(actual, expected)


def test_wrapped_memory_and_proxies_stay_live():
    x = np.zeros(100_000)
    totals = [Counted()(source).sum() for source in (bale.wrap(x), bale.proxy(x))]
    for value in range(5):
        x[:] = value
        assert [float(total) for total in totals] == [value * x.size] * 2


def test_an_error_in_another_part_does_not_fail_a_slice():
    exponents = np.ones(40_000, int)
    exponents[-1] = -1
    lazy = bale.asarray(exponents, chunks=(10_000,)) ** bale.asarray(exponents)
    for _ in range(50):
        assert int(lazy[:20_000].sum()) == 20_000
    with pytest.raises(ValueError, match="negative"):
        lazy.compute()


def test_threads_share_results_while_they_are_kept(rng):
    x = rng.random(20_000)
    steps, expected = [bale.asarray(x)], [x]
    for _ in range(40):
        steps.append(steps[-1] - steps[-1].mean() / 2)
        expected.append(expected[-1] - expected[-1].mean() / 2)
    order = rng.integers(0, 41, 300)
    with ThreadPoolExecutor(4) as pool:
        for at, total in zip(order, pool.map(lambda i: float(steps[i].max()), order), strict=True):
            assert total == pytest.approx(expected[at].max())


def test_in_place_operators_stay_lazy_and_keep_their_aliases():
    def script(xp):
        x = xp.arange(6, dtype="float32") * 2
        alias, view, earlier, operand = x, x[::2], x + 0, np.ones(6)
        x += operand
        operand[:] = 5
        x *= x[::-1]
        kind = getattr(x, "kind", "lazy")
        view -= 1
        return kind, alias is x, x.dtype, *(each.tolist() for each in (x, view, earlier))

    assert script(bale) == script(np)


def test_an_in_place_operator_takes_wrapped_memory_at_once():
    buffer, total = np.ones(3), bale.arange(3.0) * 1
    total += bale.wrap(buffer)
    buffer[:] = 9
    assert total.tolist() == [1, 2, 3]


def test_a_rolled_back_operator_leaves_a_lazy_array_as_it_was():
    x = bale.arange(3) * 2
    with contextlib.suppress(KeyError), x.transaction():
        x += 1
        raise KeyError
    assert x.tolist() == [0, 2, 4]


@pytest.mark.parametrize("name", ["a.npy", "a.b2nd", "a.bale", "a.nc", "a.tif", "a.zarr", "a.npz"])
def test_lazy_results_do_not_use_up_the_descriptors(name, tmp_path):
    path, values, is_group = tmp_path / name, np.full((2, 3), 4.0), name == "a.npz"
    bale.save(path, {"t": values} if is_group else values)
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    most = 2 * len(os.listdir("/proc/self/fd")) + 40
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, limits[1]))
    try:
        means = [
            (bale.open_group(path)["t"] if is_group else bale.open(path)).mean()
            for _ in range(most)
        ]
        assert float(np.stack(means).sum()) == 4 * most
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)


def test_the_memory_of_freed_arrays_goes_back_to_the_system():
    script = """
import bale, numpy as np, resource
resident = lambda: int(open("/proc/self/statm").read().split()[1]) * resource.getpagesize()
x, before = np.random.default_rng(0).random(40_000), resident()
arrays = [bale.asarray(x) for _ in range(500)]
last = arrays.pop()
arrays.clear()
assert resident() - before < 64e6, resident() - before
"""
    subprocess.run([sys.executable, "-c", script], check=True)
