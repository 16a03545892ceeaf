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
