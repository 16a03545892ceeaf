"""Quantized arrays: their codes by the formulas of ONNX, and the bound on their error."""

import pickle

import bale
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp
from support import assert_close, assert_same, layouts, seeds

RANGES = {"int8": (-128, 127), "uint8": (0, 255), "int4": (-8, 7)}
shapes = hnp.array_shapes(max_dims=3, min_side=0, max_side=9) | st.sampled_from(
    [(70_001,), (130, 700)]
)


@st.composite
def schemes(draw, shape):
    return {
        "format": draw(st.sampled_from(list(RANGES))),
        "group": draw(st.sampled_from([None, None, 1, 2, 4, 32])),
        "axis": draw(st.none() | st.integers(-len(shape), len(shape) - 1)),
        "symmetric": draw(st.booleans()),
    }


def spread(part, shape, scheme):
    """A scale or a zero point for each element."""
    part = np.asarray(part)
    if scheme.get("group"):
        axis = -1 if scheme.get("axis") is None else scheme["axis"]
        part = part.take(np.arange(shape[axis]) // scheme["group"], axis)
    return np.broadcast_to(part, shape)


def assert_within_bound(q, x, scheme):
    assert (q.kind, q.shape) == ("quantized", x.shape)
    values, scales = np.asarray(q), spread(q.part("scales"), x.shape, scheme)
    rounding = np.abs(np.spacing(values))
    assert np.all(np.abs(values.astype("f8") - x) <= scales.astype("f8") / 2 + rounding)
    assert np.all(values[x == 0] == 0)


@settings(max_examples=150)
@given(seeds, shapes, st.sampled_from(["float16", "float32", "float64", "int16"]), st.data())
def test_values_are_within_half_a_scale(folder, rng, shape, dtype, data):
    scheme = data.draw(schemes(shape))
    size = 10.0 ** rng.choice([-42, -30, 0, 0, 35] if "16" not in dtype else [0, 2])
    x = (rng.normal(rng.choice([0, 4, -4]), 1, shape) * size * (rng.random(shape) > 0.1)).astype(
        dtype
    )
    lazy = bale.quantize(x, **scheme)
    q = lazy.compute(**data.draw(layouts(shape)))
    assert_within_bound(q, x, scheme)

    codes = np.asarray(q.part("codes"))
    scales, zeros = (spread(q.part(name), shape, scheme) for name in ("scales", "zero_points"))
    least, most = RANGES[scheme["format"]]
    np.testing.assert_array_equal(
        codes, np.clip(np.rint(x / scales.astype("f8")) + zeros, least, most)
    )
    expected = (codes.astype("int16") - zeros) * scales
    assert expected.dtype == np.promote_types(dtype, "float32")
    bale.save(folder / "q.b2nd", q, overwrite=True, sync=False)
    del scheme["symmetric"]
    remade = bale.quantized_from_parts(*q.parts.values(), **scheme)
    key = data.draw(hnp.basic_indices(shape))
    for copy in (lazy, q, bale.open(folder / "q.b2nd"), pickle.loads(pickle.dumps(q)), remade):
        assert (copy.kind, copy.format) == ("quantized", scheme["format"])
        assert_same(copy, expected)
        assert_same(copy[key], expected[key])


@pytest.mark.parametrize("name", RANGES)
def test_scales_are_as_small_as_the_values_allow(rng, name):
    x, (least, most) = rng.normal(size=(6, 10)), RANGES[name]
    for scheme, groups in (
        ({}, x.reshape(1, -1)),
        ({"axis": 1}, x.T),
        ({"group": 5}, x.reshape(-1, 5)),
    ):
        low, high = groups.min(axis=1, initial=0), groups.max(axis=1, initial=0)
        scales = bale.quantize(x, name, **scheme).part("scales")
        assert_close(scales.ravel(), (high - low) / (most - least))
        q = bale.quantize(x, name, symmetric=True, **scheme)
        assert_close(q.part("scales").ravel(), np.maximum(high, -low) / ((most - least) // 2))
        assert set(q.part("zero_points").ravel().tolist()) == {128 if name == "uint8" else 0}


def test_it_reads_as_floats_anywhere(rng):
    q = bale.quantize(rng.normal(size=(300, 500)).astype("f4"), "int4", 32).compute()
    x, vector = np.asarray(q), rng.normal(size=500).astype("f4")
    assert_same(bale.evaluate("q * q - q.T.T", q=q), x * x - x)
    assert_same(bale.sort(q[[3, 1]], axis=1), np.sort(x[[3, 1]], axis=1))
    assert_close(q.std(axis=0), x.std(axis=0))
    assert_close(q @ vector, x @ vector)
    assert q.cbytes * 8 / q.size < 6


@pytest.mark.parametrize("name", [None, "a.bale", "a.b2nd"])
@pytest.mark.parametrize("scheme", [{}, {"axis": 0}, {"axis": 1}, {"group": 4}], ids=str)
def test_changes_keep_the_bound(rng, tmp_path, scheme, name):
    x = rng.uniform(-1, 1, (7, 12))
    x[:, ::4], x[:, 1::4], x[0], x[1] = 1, -1, np.resize([1, -1], 12), np.resize([-1, 1], 12)
    path = name and tmp_path / name
    q = bale.quantize(x, "int8", **scheme).compute(path=path, sync=False)

    def check():
        assert_within_bound(bale.open(path) if name else q, x, scheme)

    for key in ((2, 3), (slice(2, None, 2), slice(None, None, -3)), ([3, 5], [0, 7]), x < -0.99):
        q[key] = x[key] = rng.uniform(-0.9, 0.9, x[key].shape)
        check()
    q.T[2:4][0, 1] = x[1, 2] = 0.25
    with pytest.raises(ValueError, match="beyond the range"):
        q[2, 3] = 9
    check()
    q[...] = x = rng.normal(size=x.shape) * 100
    check()
    for axis in (0, 1):
        layers = np.asarray(q).take(range(4), axis) / 2
        q.insert(4, layers, axis)
        q.delete(0, 4, axis)
        q.append(layers, axis)
        x = np.concatenate([layers, np.delete(x, range(4), axis), layers], axis)
        check()
    q.resize((9, 18))
    x = np.pad(x[:9], ((0, 0), (0, 2)))
    check()


def test_whole_groups_get_new_scales():
    q = bale.quantize(np.ones((2, 8)), group=4).compute()
    q[1, 4:] = [255, 510, 0, 2]
    assert_close(q[1], np.array([1.0, 1, 1, 1, 254, 510, 0, 2]))
    with pytest.raises(ValueError, match="whole groups of 4"):
        q.delete(1, axis=1)


@pytest.mark.parametrize(
    ("make", "error", "message"),
    [
        (lambda: bale.quantize([1, np.nan]), ValueError, "NaN"),
        (lambda: bale.quantize([1, -np.inf], group=1), ValueError, "infinity"),
        (lambda: bale.quantize([1j]), TypeError, "real"),
        (lambda: bale.quantize(1.0), ValueError, "0-d"),
        (lambda: bale.quantize([1], "int16"), ValueError, "int8, uint8"),
        (lambda: bale.quantize([1], group=0), ValueError, "one or more"),
        (lambda: bale.quantized_from_parts([8], 1.0, format="int4"), ValueError, "-8 to 7"),
        (lambda: bale.quantized_from_parts([1], np.nan), ValueError, "finite"),
        (lambda: bale.quantized_from_parts([1, 2], [1, 2, 3], axis=0), ValueError, "shape"),
    ],
)
def test_bad_input_is_refused(make, error, message):
    with pytest.raises(error, match=message):
        make()
