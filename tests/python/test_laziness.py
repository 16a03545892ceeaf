"""Laziness is invisible, and work stays within its means."""

import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import bale
import numpy as np
import pytest
from support import assert_same


def test_numpy_operands_are_copied_but_wrapped_memory_is_live():
    x = np.arange(4)
    copied, live = bale.ones(4) + x, bale.wrap(x) + 1
    x[0] = 9
    assert copied.tolist() == [1, 2, 3, 4]
    assert live.tolist() == [10, 2, 3, 4]


def test_wrap_keeps_its_memory_alive():
    assert bale.wrap(np.arange(10**6)[::-1000])[0].item() == 10**6 - 1


@pytest.mark.parametrize("memory", ["1GB", "2MB"])
@pytest.mark.parametrize("reflected", [False, True])
def test_a_chain_of_100000_operations(memory, reflected):
    start = total = bale.arange(5)
    for step in range(50_000):
        total = start * step + total if reflected else total + start * step
    with bale.config(memory=memory):
        assert_same(total, np.arange(5) * (1 + sum(range(50_000))))


def test_a_long_chain_of_reductions_is_not_recomputed():
    x = np.linspace(1, 2, 50)
    a = bale.asarray(x)
    for _ in range(5000):
        x, a = x / x.max() + 1, a / a.max() + 1
    assert_same(a, x)


def test_shared_subexpressions_are_computed_once():
    a = bale.asarray([1.0, -1.0])
    for _ in range(200):
        a = a + a
    assert a.tolist() == [2.0**200, -(2.0**200)]


def test_repeated_differences_of_slices():
    x = np.arange(400.0) ** 2
    a = bale.asarray(x)
    for _ in range(300):
        x, a = (x[1:] + x[:-1]) / 2, (a[1:] + a[:-1]) / 2
    assert_same(a, x)


@pytest.mark.parametrize(("count", "one_pass"), [(128, True), (1000, False)])
def test_many_arrays_and_scalars(count, one_pass, rng):
    raw = {f"a{i}": rng.integers(0, 9, 100) for i in range(count)}
    raw |= {f"k{i}": i + 2 for i in range(count)}
    result = bale.evaluate(" + ".join(f"a{i} * k{i}" for i in range(count)), **raw)
    assert (result.explain().passes == 1) == one_pass
    assert_same(result, sum(raw[f"a{i}"] * raw[f"k{i}"] for i in range(count)))


def test_a_reduction_fuses_with_what_is_beneath_it():
    a = bale.arange(100)
    assert bale.sqrt(a * a + 1).std().explain().passes == 1
    assert (a - a.mean()).explain().passes == 2


def test_an_intermediate_beyond_the_budget_spills(tmp_path, rng):
    x = rng.integers(0, 100, (3, 1000, 700))
    a = bale.asarray(x)
    with bale.config(memory="4MB"):
        bale.save(tmp_path / "anomaly.npy", a - a.sum(axis=0))
    assert_same(np.load(tmp_path / "anomaly.npy"), x - x.sum(axis=0))
    assert os.listdir(tmp_path) == ["anomaly.npy"]


def test_work_that_cannot_fit_is_refused_before_it_starts():
    a = bale.arange(10**6, blocks=10**6)
    with bale.config(memory="1MB"), pytest.raises(MemoryError, match="budget of 1000000 bytes"):
        a.compute()


def test_threads_share_a_small_budget(rng):
    x = rng.integers(0, 100, (300, 3000))
    a = bale.asarray(x)
    with bale.config(memory="2MB"), ThreadPoolExecutor(6) as pool:
        for k, result in enumerate(pool.map(lambda k: np.asarray((a * k).sum(axis=0)), range(24))):
            assert_same(result, (x * k).sum(axis=0))


def endless():
    a = bale.arange(10**6)
    return bale.sin(a[:, None] * a)


def test_ctrl_c_stops_the_work_and_leaves_no_file(tmp_path):
    """The timer's thread can run only because the work does not hold the GIL."""
    threading.Timer(0.2, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        bale.save(tmp_path / "endless.b2nd", endless().sum(axis=0))
    assert os.listdir(tmp_path) == []


def test_an_exception_in_the_progress_function_reaches_the_caller():
    with bale.config(progress=lambda done: 1 / 0), pytest.raises(ZeroDivisionError):
        float(endless().sum())
    assert float(bale.ones(3).sum()) == 3


def test_what_numpy_asks_of_a_scalar():
    total = bale.arange(5).sum()
    assert (int(total), float(total), bool(total), str(total)) == (10, 10.0, True, "10")
    assert f"{total / 4:.2f}" == "2.50"
    assert "abcdefghijkl"[total] == "k"
    with pytest.raises(ValueError, match="ambiguous"):
        bool(bale.arange(2))


def test_repr_starts_no_long_work():
    assert repr(endless().sum()) == "<bale.Array lazy shape=() dtype=float64>"
