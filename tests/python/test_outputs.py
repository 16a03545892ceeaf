"""Several outputs of one call, in any mix of formats and layouts."""

import os

import bale
import numpy as np
import pytest
import zarr
from support import assert_same

FORMULAS = [
    lambda x: x,
    lambda x: x + 1,
    lambda x: x > 50,
    lambda x: (x * 3).astype("int16"),
    lambda x: x.max(axis=0),
    lambda x: x[::-1] - x,
]


def read_by_peer(path):
    if path.suffix == ".zarr":
        return zarr.open_array(path)[...]
    return np.load(path)["arr_0"] if path.suffix == ".npz" else np.asarray(bale.open(path))


@pytest.mark.parametrize("seed", range(int(os.environ.get("OUTPUTS", 12))))
def test_outputs_of_any_layouts_have_their_own_values(tmp_path, seed):
    rng = np.random.default_rng(seed)
    ndim = rng.integers(1, 4)
    shape = tuple(map(int, rng.integers(1, [200_000, 600, 80][ndim - 1], ndim)))
    values = rng.integers(0, 100, shape).astype("float32")
    chunks = tuple(int(rng.integers(n // 4 + 1, n + 1)) for n in shape)
    blocks = tuple(int(rng.integers(n // 3 + 1, n + 1)) for n in chunks)
    source = bale.asarray(values, chunks=chunks, blocks=blocks)
    suffixes = rng.choice([".b2nd", ".zarr", ".npy", ".npz", ".safetensors"], 5)
    paths = [tmp_path / f"{i}{suffix}" for i, suffix in enumerate(suffixes)]
    formulas = [FORMULAS[i] for i in rng.integers(len(FORMULAS), size=len(paths))]
    results = bale.compute(*(f(source) for f in formulas), path=paths)
    for formula, path, result in zip(formulas, paths, results, strict=True):
        assert_same(result, formula(values))
        assert_same(read_by_peer(path), formula(values))


def test_a_group_larger_than_one_job_keeps_each_member(tmp_path):
    sources = [bale.arange(5) * number for number in range(3)]
    members = {f"m{i}": sources[i % 3] + i for i in range(150)}
    for name in ("a.zarr", "a.npz", "a.safetensors"):
        bale.save(tmp_path / name, members, sync=False)
        group = bale.open_group(tmp_path / name)
        for i in range(150):
            assert group[f"m{i}"].tolist() == [k * (i % 3) + i for k in range(5)]


def test_a_large_group_does_not_hold_all_its_arrays_open(tmp_path):
    members = dict.fromkeys(map(str, range(600)), bale.arange(5))
    before, seen = bale.memory_usage().now, []
    with bale.config(progress=lambda _: seen.append(bale.memory_usage().now)):
        bale.save(tmp_path / "a.zarr", members, sync=False)
    assert max(seen) - before < 4e6


def test_no_output_appears_if_one_cannot_be_computed(tmp_path):
    x = bale.arange(10)
    paths = [tmp_path / name for name in ("a.npy", "b.zarr", "c.b2nd", "d.npz")]
    with pytest.raises(ValueError, match="negative"):
        bale.compute(x, x + 1, x + 2, x ** (x - 5), path=paths)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("other", ["b.zarr", "b.b2nd", "b.npy"])
@pytest.mark.parametrize("source", ["s.zarr", "s.b2nd"])
def test_outputs_with_chunks_of_the_usual_size_share_a_pass(tmp_path, source, other):
    x = bale.zeros((200, 300, 200), "float32", path=tmp_path / source, sync=False)
    x[0, 0, 0] = 1
    with bale.config(memory="1GB", threads=2):
        plan = bale.explain(x + 1, x * 2, path=[tmp_path / "a.zarr", tmp_path / other])
    assert "store several" in str(plan)
    assert "\n1 pass;" in str(plan)
