"""Work that does not fit the budget at once is done in stages, and within what its plan says."""

import bale
import numpy as np
import pytest
from support import assert_same

SHAPE, CHUNKS = (2, 1000, 2000), (1, 1000, 2000)  # of 8 MB


@pytest.fixture(scope="module")
def values():
    return np.random.default_rng(0).integers(0, 50, SHAPE).astype("float32")


@pytest.fixture(scope="module")
def eight(values, tmp_path_factory):
    folder = tmp_path_factory.mktemp("eight")
    for i in range(8):
        bale.save(folder / f"{i}.zarr", values + i, chunks=CHUNKS, sync=False)
    return [bale.open(folder / f"{i}.zarr") for i in range(8)]


FORMULAS = {
    "sum": lambda x: sum(x),
    "total": lambda x: sum(x).sum(dtype="float64"),
    "mean map": lambda x: sum(x).mean(axis=0),
    "variance map": lambda x: x[0].var(axis=0),
    "row maxima": lambda x: (x[0] * x[1].astype("float64")).max(axis=2),
    "joined": lambda x: np.concatenate(x[:5], axis=2)[:, ::10],
    "sorted": lambda x: np.sort(sum(x[:3]), axis=2),
    "cumulative": lambda x: np.cumsum(x[0] - x[1], axis=0),
    "masked": lambda x: x[0][x[1] > 48],
    "reshaped": lambda x: (x[0] + x[1]).reshape(4000, 1000) + x[2].reshape(4000, 1000),
    "transposed": lambda x: x[0].T + x[1].T,
    "product": lambda x: x[0][0, :50] @ (x[1][1] > 40).T.astype("float32"),
    "median": lambda x: np.median(x[0] + x[1]),
    "taken": lambda x: np.take(x[0] + x[1], np.arange(2000) * 7 % 2000, axis=2),
}


@pytest.mark.parametrize("name", FORMULAS)
def test_large_chunks_under_a_small_budget(name, eight, values, tmp_path):
    path = tmp_path / "result.b2nd"
    with bale.config(memory=32_000_000):
        lazy = FORMULAS[name](eight)
        plan = lazy.explain(path=path, sync=False)
        before = bale.memory_usage(restart=True).now
        result = lazy.compute(path=path, sync=False)
        peak = bale.memory_usage().peak - before
    assert peak <= plan.peak_memory <= 32_000_000, plan
    assert_same(result, FORMULAS[name]([values + i for i in range(8)]))


def test_only_as_many_operands_are_copied_as_must_be(eight):
    with bale.config(memory="128MB"):
        plan = sum(eight).max().explain()
    assert 1 < plan.passes < 9
    assert "would take more memory than the budget has" in plan
    with bale.config(memory="1GB"):
        assert sum(eight).max().explain().passes == 1


@pytest.mark.parametrize("axis", [None, 0, 2])
def test_stages_change_no_bit_of_a_reduction(axis, eight):
    deviations = bale.sin(eight[0] + eight[1] * eight[2]).astype("float64").std(axis=axis)
    with bale.config(memory="1GB"):
        expected = np.asarray(deviations)
    with bale.config(memory="40MB"):
        assert np.asarray(deviations).tobytes() == expected.tobytes()


def test_a_chunk_beyond_the_budget_is_refused(eight):
    with bale.config(memory="8MB"), pytest.raises(MemoryError, match="smaller chunks"):
        eight[0].sum().explain()


def test_zarr_arrays_are_summed_into_chunks_of_megabytes(eight, values, tmp_path):
    with bale.config(memory=64_000_000):
        bale.save(tmp_path / "sum.zarr", sum(eight), chunks=(1, 500, 2000), sync=False)
    assert_same(bale.open(tmp_path / "sum.zarr"), 8 * values + 28)
