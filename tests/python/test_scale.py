"""Work that follows the job, and not the size of all that it could have touched."""

import bale
import numpy as np
import pytest
from support import assert_bits


@pytest.mark.parametrize("weighted", [False, True])
def test_bins_beyond_the_budget_are_counted_by_sorting(weighted):
    rng = np.random.default_rng(0)
    labels = rng.integers(0, 1100, 5_000_000 if weighted else 100_000) ** 2
    operands = [labels, rng.normal(size=labels.size)][: 1 + weighted]
    arrays = [bale.asarray(x) for x in operands]
    counts = bale.bincount(*arrays)
    with bale.config(memory="3MB"):
        plan = str(counts.explain())
        actual = np.asarray(counts)
    assert "sort" in plan
    np.testing.assert_allclose(actual, np.bincount(*operands), atol=1e-9)
    assert_bits(np.asarray(bale.bincount(*arrays)), actual)


@pytest.mark.parametrize("part", [lambda a, i: a[i], lambda a, i: (a[i] * i).T.T + 1])
def test_a_plan_has_only_the_parts_that_it_needs(part):
    x = np.arange(3000 * 6).reshape(3000, 2, 3)
    joined, expected = (
        np.concatenate([part(a, i) for i in range(3000)]) for a in (bale.wrap(x), x)
    )
    for key in (2999, 1), slice(700, 707), slice(None, 3), slice(-3, None), slice(None, None, -7):
        assert_bits(np.asarray((joined + 1)[key]), (expected + 1)[key])
    before = bale.memory_usage(restart=True).now
    assert int(joined[4001, 2]) == expected[4001, 2]
    assert bale.memory_usage().peak - before < 100_000


def test_a_part_is_whole_though_another_user_needs_less_of_it():
    x = np.arange(50_000.0)

    def formula(a):
        shared = np.sqrt(a)
        return np.concatenate([a] * 70 + [shared + 1])[-9:] + shared[:9] * np.ones((40_000, 1))

    assert_bits(np.asarray(formula(bale.asarray(x))), formula(x))


ASSIGNMENTS = """
a[3] = 7
a[2:30:3, ::-1] = x[:10]
a[:, 5] = x[:, 0]
a[-1] = a[0] + a[1]
a[4:9, 10:20, 1] += 1
a[[7, -1, 7]] = x[:3]
a[:, [3, 1]] = x[:, :2]
a[np.ix_([1, 9], [4, 2, 0])] = x[:2, :3]
a.T[[5, 6], :, 2] = x[0, :, :2].T
a[a > 150] = -1
a[...] = x[0]
a.T[...] //= 2
""".strip().splitlines()


@pytest.mark.parametrize("lines", [*ASSIGNMENTS, "\n".join(ASSIGNMENTS[:-2])])
def test_assigning_to_a_large_lazy_array_stores_nothing(lines):
    x = np.random.default_rng(0).integers(0, 99, (40, 50, 70))
    lazy, expected = bale.asarray(x) * 2, x * 2
    with bale.config(memory="16MB"):
        for a in lazy, expected:
            exec(lines, {"np": np, "a": a, "x": x})
    x[...] = 0
    assert lazy.kind == "lazy"
    assert_bits(np.asarray(lazy), expected)


def test_points_and_long_loops_store_it():
    x = np.arange(140_000).reshape(200, 700)
    points, loop = bale.asarray(x) + 0, bale.asarray(x) + 0
    with bale.config(memory="16MB"):
        points[[1, 2], [3, 4]] = 0
        for i in range(1, 200):
            loop[i] += loop[i - 1]
    assert points.kind == loop.kind == "compressed"
    assert int(points.sum()) == x.sum() - x[1, 3] - x[2, 4]
    assert_bits(np.asarray(loop), x.cumsum(0))
