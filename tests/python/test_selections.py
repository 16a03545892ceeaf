"""Chains of views, selections, assignments and reductions, beside NumPy."""

import bale
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp
from support import (
    DTYPES,
    assert_close,
    assert_same,
    budgets,
    holders,
    layouts,
    outcome,
    random_values,
    seeds,
    shapes,
    within,
)


def index_item(rng, lengths, points):
    """One item of a key, and how many of the axes it takes."""
    length, kind = lengths[0], rng.integers(8)
    if kind == 0 and length:
        return int(rng.integers(-length, length)), 1
    if kind in (1, 2) and length:
        shape = [n if rng.random() < 0.7 else 1 for n in points[rng.integers(2) :]]
        if kind == 1:
            return rng.integers(0, min(length, 250), shape).astype(rng.choice(["u1", "u8"])), 1
        return rng.integers(-length, length, shape), 1
    if kind == 3:
        taken = int(rng.integers(0, len(lengths) + 1))
        return np.asarray(rng.random(lengths[:taken]) < rng.choice([0.02, 0.5, 1])), taken
    if kind == 4:
        return None, 0
    bounds = [rng.choice([None, int(rng.integers(-length - 1, length + 2))]) for _ in range(2)]
    return slice(*bounds, rng.choice([None, None, -1, 2, -3, 50])), 1


def random_key(rng, shape):
    points = rng.choice([0, 1, 2, 3, 3, 7, 40], rng.integers(1, 3))
    key, axis, ellipsis = [], 0, False
    while axis < len(shape) and rng.random() < 0.85 and len(key) < 6:
        if not ellipsis and rng.random() < 0.15:
            item, taken, ellipsis = ..., int(rng.integers(0, len(shape) - axis + 1)), True
        else:
            item, taken = index_item(rng, shape[axis:], points)
        key.append(item)
        axis += taken
    return (*key, *[slice(None)] * (len(shape) - axis if ellipsis else 0))


def orthogonal_key(rng, shape):
    """A key, and the same for NumPy."""
    key, lines = [], []
    for length in shape:
        kind = rng.integers(3) if length else 0
        choices = [slice(None, None, rng.choice([1, -2])), rng.random(length) < 0.5]
        key.append(choices[kind] if kind < 2 else rng.integers(-length, length, rng.integers(12)))
        lines.append(np.arange(length)[key[-1]])
    return tuple(key), np.ix_(*lines)


def other_shape(rng, size):
    shape = []
    for _ in range(rng.integers(4)):
        shape.append(rng.choice([n for n in range(1, 200) if size % n == 0]))
        size //= shape[-1]
    return tuple(map(int, rng.permutation([*shape, size])))


def random_view(rng, x):
    """A function that gives a view of any array like `x`, unless NumPy must copy."""
    kind, ndim = rng.integers(8), x.ndim
    axes = tuple(int(axis) for axis in rng.permutation(ndim))
    if kind == 0:
        return lambda a: a.transpose(axes)
    if kind == 1:
        return lambda a: np.flip(a, axes[:1]) if ndim else a
    if kind == 2 and ndim < 6:
        axis = int(rng.integers(ndim + 1))
        return lambda a: np.expand_dims(a, axis)
    if kind == 3:
        return lambda a: a.squeeze()
    if kind in (4, 5):
        shape, order = other_shape(rng, x.size), str(rng.choice(["C", "C", "F"]))
        return lambda a: a.reshape(shape, order=order)
    if kind == 6 and x.dtype.kind in "iu" and x.dtype.isnative:
        dtype = str(rng.choice(["u1", "i2", "u4", "i8"]))
        return lambda a: a.view(dtype)
    key = tuple(i for i in random_key(rng, x.shape) if isinstance(i, slice | None))[:ndim]
    return lambda a: a[(*key, ...)]


@given(st.data(), shapes(), st.sampled_from(DTYPES), seeds, budgets)
def test_chains_of_reads(folder, data, shape, dtype, rng, memory):
    x = random_values(rng, shape, dtype)
    a = data.draw(holders(x, folder))
    with within(memory):
        for _ in range(rng.integers(1, 6)):
            kind = rng.integers(7)
            if kind < 2:
                view = random_view(rng, x)
                x = np.array(x, order="C")
                if outcome(view, x) is not ValueError:
                    x, a = (
                        view(x),
                        view(
                            a.copy()
                            if x.shape != np.shape(view(x))
                            and (rng.random() < 0.2 or a.flags.f_contiguous)
                            else a.astype(a.dtype)
                        ),
                    )
            elif kind < 4:
                key = random_key(rng, x.shape)
                if outcome(x.__getitem__, key) is IndexError:
                    assert outcome(a.__getitem__, key) is IndexError
                elif x[key].size < 500_000:
                    x, a = x[key], a[key]
            elif kind == 4:
                key, lines = orthogonal_key(rng, x.shape)
                x, a = x[lines], a.oindex[key]
            elif kind == 5 and x.size < 100_000 and x.ndim < 6:
                x, a = np.broadcast_to(x, (3, *x.shape)), np.broadcast_to(a, (3, *x.shape))
            elif x.size:
                axis = int(rng.integers(x.ndim)) if x.ndim else None
                x, a = x == x.max(axis, keepdims=True), a == a.max(axis, keepdims=True)
            x = np.asarray(x)
        assert_same(a, x)
        assert_same(a.compute(**data.draw(layouts(x.shape))), x)
        assert_same(np.count_nonzero(a), np.count_nonzero(x))


@st.composite
def targets(draw, x, folder):
    kind = draw(st.sampled_from(["pack", "zstd", "delta", "file", "wrap", "swapped", "lazy"]))
    layout = draw(layouts(x.shape))
    if kind in ("wrap", "swapped"):
        return bale.wrap(
            x.astype(
                x.dtype.newbyteorder(">" if kind == "swapped" and x.dtype.kind == "f" else "=")
            )
        )
    if kind == "file":
        return bale.asarray(x, path=folder / "target.b2nd", overwrite=True, sync=False, **layout)
    if kind == "delta":
        return bale.asarray(x, codec="lz4", filters="delta", **layout)
    return (
        bale.asarray(x).astype(x.dtype) if kind == "lazy" else bale.asarray(x, codec=kind, **layout)
    )


@given(st.data(), shapes(), st.sampled_from(DTYPES), seeds, budgets)
def test_assignments_go_through_the_views_that_numpys_do(folder, data, shape, dtype, rng, memory):
    x = base = np.array(random_values(rng, shape, dtype), order="C")
    a = root = data.draw(targets(x, folder))
    with within(memory):
        for _ in range(rng.integers(4)):
            view = random_view(rng, x)
            if outcome(view, x) is ValueError:
                assert outcome(view, a) is ValueError
            elif np.may_share_memory(view(x), x):
                x, a = view(x), view(a)
        for _ in range(2):
            orthogonal = rng.random() < 0.2
            key, lines = (
                orthogonal_key(rng, x.shape) if orthogonal else [random_key(rng, x.shape)] * 2
            )
            if outcome(x.__getitem__, lines) is IndexError or x[lines].size > 500_000:
                continue
            selected = np.shape(x[lines])
            values = random_values(rng, selected[rng.integers(3) :], x.dtype.name)
            if outcome(x.copy().__setitem__, lines, values) is TypeError:
                continue
            # NumPy does not say which of repeated indices holds; here it is the last.
            places = np.arange(x.size).reshape(x.shape)[lines]
            x.flat[np.ravel(places)] = np.broadcast_to(values, selected).ravel()
            (a.oindex if orthogonal else a)[key] = values
        assert_same(a, x)
        assert_same(root, base)


@given(hnp.array_shapes(max_dims=4, max_side=6), seeds)
def test_flags_and_copies_are_numpys(shape, rng):
    x = np.zeros(shape, "i4")
    w, a = bale.wrap(x), bale.asarray(x)
    for _ in range(3):
        view = random_view(rng, x)
        if outcome(view, x) is not ValueError and np.may_share_memory(view(x), x):
            x, w, a = view(x), view(w), view(a)
    assert (w.flags.c_contiguous, w.flags.f_contiguous) == (
        x.flags.c_contiguous,
        x.flags.f_contiguous,
    )
    other = other_shape(rng, x.size)
    copies = not np.may_share_memory(x.reshape(other), x)
    assert w.reshape_copies(other) == a.reshape_copies(other) == copies
    assert a.reshape(other).flags.view != copies
    assert (outcome(a.reshape, other, copy=False) is ValueError) == copies


def test_an_array_tells_what_it_is():
    a = bale.zeros((4, 6), chunks=(2, 3))
    true = lambda x: {name for name, value in x.flags.items() if value} - {"lazy"}  # noqa: E731
    assert true(a) == {"compressed", "writeable"}
    assert true(a.T) == {"view", "transposed", "writeable"}
    assert true(a[:0]) == {"view", "empty", "writeable"}
    assert true(a.copy(chunks=(3, 3))) == {"compressed", "padded", "writeable"}
    assert true(a.sum(axis=0)) == {"writeable"}
    wide = bale.broadcast_to(a, (2, 4, 6))
    assert wide.flags.readonly
    with pytest.raises(ValueError, match="read-only"):
        wide.reshape(2, 24)[0] = 1


def test_a_converting_view_converts_both_ways_and_follows_its_base():
    a = bale.arange(6, dtype="int16")
    view = a.view_as("float32")
    a[0] = 7
    view[1:3] = [2.9, -2.9]
    view[[5]] = 0.5
    assert_same(a, np.array([7, 2, -2, 3, 4, 0], "int16"))
    assert_same(view / 2, np.array([3.5, 1, -1, 1.5, 2, 0], "float32"))
    a.resize(3)
    with pytest.raises(IndexError, match="resize"):
        view.tolist()


def test_a_selection_and_its_index_are_snapshots():
    a, index = bale.arange(5), np.array([4, 0])
    picked, chosen = a[index], a[a > 2]
    a[...] = index[0] = 1
    assert (picked.tolist(), chosen.tolist()) == ([4, 0], [3, 4])


@pytest.mark.parametrize(
    "key", [[0, 5], [-6], [0.5], np.ones(4, bool), ([0], [0]), "x", [[0], [0.0]]]
)
def test_a_wrong_index_fails_at_once_and_changes_nothing(key):
    a = bale.arange(5)
    with pytest.raises(IndexError):
        a[key]
    with pytest.raises(IndexError):
        a[key] = 9
    assert a.tolist() == [0, 1, 2, 3, 4]


def test_a_large_lazy_index_is_checked_when_it_is_computed():
    a = bale.arange(100_000)
    with pytest.raises(IndexError, match="index 100000 is out of bounds"):
        np.asarray(a[a + 1])
    with pytest.raises(IndexError, match="out of bounds"):
        a[a + 1] = 0
    assert_same(a, np.arange(100_000))


def test_long_chains_of_moves_stay_quick():
    x = np.arange(60.0).reshape(6, 10)
    a = bale.asarray(x)
    for _ in range(300):
        x, a = ((np.roll(y, 1, 0) + np.roll(y, -1, 1) + y.T.reshape(6, 10)) / 3 for y in (x, a))
    assert_close(a, x)


def test_views_upon_views_have_a_limit():
    a = bale.arange(4)
    with pytest.raises(ValueError, match="limit is 200 views"):  # noqa: PT012
        for dtype in ["uint64", "int64"] * 200:
            a = a.view(dtype)


def test_more_than_2_to_the_32_elements():
    n, far = 2**32 + 1000, 2**32 + 7
    a = bale.zeros(n, "uint8")
    a[[5, far, -1]] = [1, 9, 2]
    assert a[[far, 5, n - 1, 2**31]].tolist() == [9, 1, 2, 0]
    assert a[far - 1 :: 500].tolist() == [0, 0]
    assert [x.item() for x in bale.compute(a.sum(), a.argmax(), bale.count_nonzero(a))] == [
        12,
        far,
        3,
    ]
    assert a.reshape(-1, 8)[far // 8].tolist() == [0] * 7 + [9]
    assert bale.flatnonzero(a).tolist() == [5, far, n - 1]


@pytest.mark.parametrize("name", ["sum", "var", "nanmax", "argmin", "any", "count_nonzero"])
def test_reductions_of_large_transposed_and_reversed_views(name, rng):
    x = rng.integers(0, 9, (20, 1, 30, 40)) * 1.0
    a = bale.asarray(x, chunks=(7, 1, 11, 40))
    for _ in range(20):
        order, key = rng.permutation(4), tuple(slice(None, None, k) for k in rng.choice([1, -1], 4))
        axis = [None, *range(4)][rng.integers(5)]
        ours, theirs = (getattr(np, name)(y.transpose(order)[key] * 2, axis) for y in (a, x))
        assert_close(ours, np.asarray(theirs))
