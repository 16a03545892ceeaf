"""A .bale file through a random history: each tag and lazy result keeps what NumPy had then."""

import bale
import numpy as np
import pytest

LAYOUT = {"chunks": (8, 12), "blocks": (4, 5)}
STORAGES = {
    "pack": {},
    "plain": {"codec": "none"},
    "zstd": {"codec": "zstd"},
    "whole chunks": {"codec": "lz4", "filters": ["delta"]},
}


def change(array, model, rng):
    axis, sort = rng.integers(2), rng.integers(5)
    box = tuple(slice(*sorted(rng.integers(0, n + 1, 2))) for n in model.shape)
    model = model.copy()
    if sort == 0:
        array[box] = model[box] = rng.integers(0, 3)
    elif sort == 1:
        array[box] = model[box] = rng.integers(-99, 99, model[box].shape)
    elif sort == 2:
        rows = rng.integers(-99, 99, np.where(np.arange(2) == axis, 7, model.shape))
        array.append(rows, axis=axis)
        model = np.concatenate([model, rows], axis, dtype=model.dtype)
    else:
        shape = np.clip(model.shape + rng.integers(-12, 12, 2), 1, 60)
        array.resize(shape)
        model = np.pad(model, [(0, 60), (0, 60)])[: shape[0], : shape[1]]
    return model


def assert_holds(array, model):
    np.testing.assert_array_equal(array, model)
    assert (array.sum(), array.min(), array.max()) == (model.sum(), model.min(), model.max())


@pytest.mark.parametrize("storage", STORAGES)
def test_tags_and_lazy_results_outlive_changes_and_compaction(storage, tmp_path):
    path, rng = tmp_path / "a.bale", np.random.default_rng(0)
    model = rng.integers(-99, 99, (30, 40)).astype("int32")
    bale.save(path, {"a": model}, sync=False, **LAYOUT, **STORAGES[storage])
    group = bale.open_group(path, "r+", sync=False)
    array, tags, lazy = group["a"], {}, []
    for step in range(40):
        before, undone = model, rng.random() < 0.25
        try:
            with group.transaction():
                for _ in range(rng.integers(1, 5)):
                    model = change(array, model, rng)
                    if rng.random() < 0.1:
                        lazy.append((array + 0, model))
                if undone:
                    raise InterruptedError
        except InterruptedError:
            model = before
        assert_holds(array, model)
        if step % 4 == 0:
            group.tag(str(step))
            tags[str(step)] = model
        if step % 9 == 8:
            group.untag(gone := rng.choice(list(tags)))
            del tags[gone]
            group.compact()
    group.check()
    for tag, then in tags.items():
        assert_holds(bale.open(path, tag=tag), then)
    for result, then in lazy:
        assert_holds(result, then)
