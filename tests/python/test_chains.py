"""Chains of 3 to 8 functions against NumPy, over dtypes, sources, layouts and budgets.

For a long run, CHAINS multiplies their number, and CHAINS_SEED picks others:

    CHAINS=20 CHAINS_SEED=1 pytest tests/python/test_chains.py

A failure shows the chain and its seed; `run_chain(seed, folder)` runs that one again.
"""

import os
import shutil

import bale
import numpy as np
import pytest
from chains import Chain

BATCHES = 15 * int(os.environ.get("CHAINS", 1))
FIRST_BATCH = 10_000 * int(os.environ.get("CHAINS_SEED", 0))
SIZES = [2_000_000] + [200_000] * 5 + [20_000] * 14 + [1000] * 15 + [30] * 5  # of a batch's chains
NEVER_REFUSED = 32_000_000


def compute(chain):
    """The result by one of the ways out, and by how many bytes the peak exceeded the plan."""
    way = chain.rng.choice(["numpy", "memory", "zarr", "b2nd", "b2nd", "bale"])
    layout = chain.draw_layout(chain.expected) if way != "numpy" else {}
    chain.log.append(f"to {way} {layout}")
    if way == "numpy":
        return np.asarray(chain.actual), 0
    if way == "zarr":
        layout = {"chunks": layout.get("chunks")}
    storage = layout if way == "memory" else layout | {"path": chain.new_path(way), "sync": False}
    plan = chain.actual.explain(**storage)
    before = bale.memory_usage(restart=True).now
    result = chain.actual.compute(**storage)
    usage = bale.memory_usage()
    kept = max(before, usage.now) if way == "memory" else before  # a result is outside the plan
    return result, usage.peak - kept - plan.peak_memory


def run_chain(seed, folder):
    """Fails for a wrong value. Gives any other shortcoming, as its kind and a description."""
    size = SIZES[seed % len(SIZES)]
    chain = Chain(seed, size, folder)
    budgets = [32, 32, 64] if size > 1_000_000 else [4, 8, 32, 32, 64, 1000]
    settings = {
        "memory": int(chain.rng.choice(budgets)) * 1_000_000,
        "threads": int(chain.rng.choice([1, 2, 2, 5])),
        "engine": str(chain.rng.choice(["interpreter"] * 9 + ["compiler"])),
    }
    chain.log.append(f"seed {seed}, {settings}")
    try:
        with bale.config(**settings):
            chain.build()
            result, excess = compute(chain)
        np.testing.assert_array_equal(np.asarray(result), chain.expected, strict=True)
    except Exception as error:
        if isinstance(error, MemoryError) and "budget" in str(error):
            kind = "fairly refused" if settings["memory"] < NEVER_REFUSED else "refused"
            return kind, "\n".join([*chain.log, str(error)])
        error.add_note("\n".join(chain.log))
        raise
    if excess > 0:
        return "above its plan", "\n".join([*chain.log, f"{excess} bytes above its plan"])
    return "right", ""


@pytest.mark.parametrize("batch", range(FIRST_BATCH, FIRST_BATCH + BATCHES))
def test_chains_give_numpys_values_within_their_plans(batch, tmp_path):
    found = {"right": [], "fairly refused": [], "refused": [], "above its plan": []}
    for seed in range(batch * len(SIZES), (batch + 1) * len(SIZES)):
        (folder := tmp_path / str(seed)).mkdir()
        kind, description = run_chain(seed, folder)
        found[kind].append(description)
        shutil.rmtree(folder)
    counts = {kind: len(chains) for kind, chains in found.items()}
    failed = found["refused"] + found["above its plan"]
    if failed:
        pytest.fail(f"{counts}\n\n" + "\n\n".join(failed), pytrace=False)
    assert counts["fairly refused"] <= len(SIZES) // 8, counts
