"""Sorts that take several runs, and several rounds of merging."""

import bale
import numpy as np
import pytest

ORDERS = {
    "random": lambda rng, n: rng.integers(0, 10**6, n),
    "few distinct": lambda rng, n: rng.integers(0, 3, n),
    "ascending": lambda rng, n: np.arange(n) // 1000,
    "descending": lambda rng, n: np.arange(n)[::-1] // 7,
}


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize(("dtype", "length"), [("f8", 900_001), ("c8", 300_001), ("S40", 90_001)])
def test_a_sort_beyond_the_budget_is_stable(dtype, length, order, threads, rng):
    x = ORDERS[order](rng, length).astype(dtype)
    with bale.config(memory="3MB", threads=threads):
        result = bale.argsort(bale.wrap(x))
        assert "merge" in result.explain(codec="none")
        np.testing.assert_array_equal(np.asarray(result), np.argsort(x, stable=True))
