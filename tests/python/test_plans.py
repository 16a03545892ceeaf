"""What the planner chooses, as `explain` tells it."""

import re

import bale
import numpy as np
import pytest
from support import assert_same


@pytest.fixture(scope="module")
def values():
    return np.random.default_rng(0).integers(0, 99, (240, 64, 128)).astype("float32")


@pytest.fixture(scope="module")
def maps(values):
    return bale.asarray(values, chunks=(24, 64, 128), blocks=(4, 64, 128))


def verbs(plan):
    return re.findall(r"^pass\S* \S+: ([a-z ]+) \(", plan, re.MULTILINE)


def test_a_plan_says_what_is_read_and_spilled_and_why(values, tmp_path):
    a = bale.asarray(values, path=tmp_path / "maps.b2nd", blocks=(1, 64, 128), sync=False)
    with bale.config(memory="3MB"):
        plan = bale.sort(a, axis=0).explain()
    assert verbs(plan) == ["rearrange", "sort", "store"]
    first = plan[: plan.index("pass 2")]
    assert "reads maps.b2nd, 7.9 MB, once" in first
    assert "because a later pass reads across its blocks" in first
    budget = re.search(r"spills 7.9 MB to a temporary file; a budget of (\d+) MB would", first)
    with bale.config(memory=int(budget[1]) * 10**6):
        assert bale.sort(a, axis=0).explain().spilled < plan.spilled


def test_planning_reads_no_element():
    def fail(block):
        raise AssertionError("it was computed")

    a = bale.map_blocks(fail, bale.ones((300, 300)) + bale.arange(300), dtype="float64")
    assert (a - a[5, 5] + a.mean()).explain().passes >= 2


def test_the_costlier_codec_is_copied_where_the_cheaper_is_read_again(values):
    plans = {}
    for codec in "pack", "zstd":
        a = bale.asarray(values, codec=codec, chunks=(24, 64, 128), blocks=(4, 64, 128))
        plans[codec] = np.lib.stride_tricks.sliding_window_view(a, 7, axis=0).max(axis=-1).explain()
    assert verbs(plans["pack"])[0] == "reduce"
    assert verbs(plans["zstd"])[0] == "compute"


def test_a_gather_copies_its_source_only_for_many_points(maps, rng):
    flat = maps.reshape(-1).compute()
    assert verbs(flat[rng.integers(0, flat.size, 10)].explain()) == ["store"]
    shuffled = flat[rng.permutation(flat.size)]
    assert verbs(shuffled.explain()) == ["rearrange", "store"]
    with bale.config(memory="8MB"):
        assert "merge" in verbs(shuffled.explain())


def test_transposes_are_pushed_down(maps, values):
    lazy = maps.T + maps.T * maps.T
    plan = lazy.explain()
    assert verbs(plan) == ["store"]
    assert "7.9 MB, once" in plan
    result = lazy.compute()
    assert result.blocks == maps.blocks[::-1]
    assert_same(result, (values + values * values).T)


def test_transposed_operands_share_one_copy_into_other_blocks(maps, values):
    other = bale.asarray(values, chunks=maps.chunks, blocks=maps.blocks)
    with bale.config(memory="3MB"):
        plan = (maps.T + other.T).explain(chunks=(1, 64, 240))
    assert verbs(plan) == ["rearrange", "store"]


@pytest.mark.parametrize("key", [lambda k: slice(k, None, 12), lambda k: np.arange(k, 240, 12)])
def test_stacked_groups_are_one_reduction(key, maps, values):
    lazy = bale.stack([maps[key(k)].max(axis=0) for k in range(12)])
    plan = lazy.explain()
    assert verbs(plan).count("reduce") == 1
    assert "reduce (20, 12, 64, 128)" in plan
    assert_same(lazy, values.reshape(20, 12, 64, 128).max(axis=0))


def test_parts_that_differ_are_not_merged(maps):
    plan = bale.stack([maps[0::2].max(axis=0), maps[1::2].min(axis=0)]).explain()
    assert "(120, 64, 128)" in plan


def test_a_plan_says_where_statistics_spare_reading(maps):
    answers, skips = "takes whole blocks from their statistics", "skips the blocks that their"
    for lazy in [maps.max(), maps.sum(), bale.ptp(maps), maps[3:].mean(dtype="float64")]:
        assert answers in lazy.explain()
    for lazy in [(maps > 3).sum(), (maps > 3).any(axis=0), bale.where(maps > 3, maps, 0)]:
        assert skips in lazy.explain()
    for lazy in [bale.sin(maps).max(), maps.max(axis=0), (maps * maps).sum(), maps + 1]:
        assert "statistics" not in lazy.explain()


def test_a_pass_exits_early_only_if_no_element_could_make_it_fail(maps):
    early = "ends as soon as the result is known"
    whole = maps.astype("int32")
    assert early in (whole > 3).any().explain()
    assert early not in (whole**whole > 3).any().explain()
    assert early not in (whole > 3).any(axis=0).explain()


def test_a_slice_of_a_result_reads_only_its_share(maps):
    assert "reads 0.1 MB of float32 (240, 64, 128)" in maps.max(axis=(1, 2))[:4].explain()


def test_a_long_plan_runs_in_instalments_within_the_budget():
    lazy, expected = bale.wrap(np.arange(100.0)), np.arange(100.0)  # so none of it is kept
    for _ in range(1500):
        lazy, expected = bale.cumsum(lazy) % 7, np.cumsum(expected) % 7
    with bale.config(memory="8MB"):
        plan = lazy.explain()
        before = bale.memory_usage(restart=True).now
        assert_same(lazy, expected)
        assert bale.memory_usage().peak - before <= plan.peak_memory < 8e6
    assert plan.passes > 1500


def test_every_output_is_explained_and_none_is_left(maps, tmp_path):
    names = ["a.zarr", "b.npy", "c.b2nd", "d.npz"]
    plans = [(maps + 1).explain(path=tmp_path / name) for name in names]
    assert [plan.passes for plan in plans] == [1, 1, 1, 1]
    together = bale.explain(maps + 1, maps[:7].T * 2, bale.sort(maps, axis=2))
    assert together.passes >= 3
    assert "(128, 64, 7)" in together
    assert "sort" in verbs(together)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", [None, "a.b2nd", "a.npz"])
def test_every_part_of_a_composite_is_explained(name, values, tmp_path):
    dense = values[0] * (values[0] > 90)
    plan = (bale.sparse.asarray(dense) * 2).explain(path=name and tmp_path / name)
    assert f"reads float32 ({np.count_nonzero(dense)},)" in plan
    assert f"reads int32 ({np.count_nonzero(dense)},)" in plan
    assert f"reads int64 ({len(dense) + 1},)" in plan
    assert not list(tmp_path.iterdir())


def test_work_that_was_done_while_building_is_reported(maps):
    assert "done already" not in (maps[[3, 1]] + 1).explain()
    chosen = maps[maps > 97]
    for plan in chosen.explain(), (chosen + chosen).sum().explain():
        elements = re.search(r"done already.* over (\d+) elements", plan)
        assert maps.size <= int(elements[1]) < 1.1 * maps.size
    assert "done already" in bale.unique(maps).explain()
    assert "done already" in bale.linalg.inv(maps[:, :, :64] + 9999 * bale.eye(64)).explain()


@pytest.mark.parametrize("name", ["a.zarr", "a.npy", "a.b2nd", "a.safetensors"])
def test_the_peak_is_within_the_plan_in_every_format(name, maps, tmp_path):
    lazy = bale.sort(maps - maps.mean(axis=0), axis=0)
    with bale.config(memory="32MB"):
        plan = lazy.explain(path=tmp_path / name, sync=False)
        before = bale.memory_usage(restart=True).now
        lazy.compute(path=tmp_path / name, sync=False)
        assert bale.memory_usage().peak - before <= plan.peak_memory


def test_a_copy_is_not_repeated_once_its_tasks_span_the_readers_boxes(rng):
    values = rng.integers(0, 9, (52, 78000)).astype("float64")
    order = rng.permutation(78000)
    lazy = bale.asarray(values, codec="lz4", chunks=(11, 26000), blocks=(11, 26000))[:, order]
    with bale.config(memory="64MB", threads=5):
        # Two for the gather, and one for the blocks of the result.
        assert verbs(lazy.explain()).count("rearrange") == 3
        assert_same(lazy, values[:, order])


@pytest.mark.parametrize(("entries", "copied"), [(3, False), (3000, True)])
def test_a_sparse_product_copies_the_dense_factor_only_for_many_entries(entries, copied, rng):
    dense = rng.integers(0, 9, (20_000, 16)).astype("float64")
    left = np.zeros((5, 20_000))
    left.flat[rng.choice(left.size, entries, replace=False)] = 2
    product = bale.sparse.asarray(left) @ bale.asarray(dense, blocks=(100, 16))
    assert ("read it at random" in product.explain()) == copied
    assert_same(product, left @ dense)


@pytest.mark.parametrize("months", [np.arange(235) % 12, np.arange(235) // 20 % 3])
def test_groups_follow_blocks_that_cut_every_axis(values, tmp_path, months):
    values = values[:235] / 7
    a = bale.asarray(values, path=tmp_path / "boxes.bale", sync=False)
    means = bale.groupby(a, months, "mean")
    tiles = re.findall(r"reduce .* in tiles of \(.*, (\d+), (\d+)\)", means.explain())
    assert {tuple(map(int, tile)) for tile in tiles} == {a.blocks[1:]}
    expected = [values[months == month].mean(0, "float64") for month in np.unique(months)]
    found = np.asarray(means)
    np.testing.assert_allclose(found, expected, 1e-6)
    with bale.config(memory="4MB", threads=1):
        assert_same(bale.groupby(a, months, "mean"), found)
