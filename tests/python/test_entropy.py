"""favor="size" keeps every bit, finds what structure there is, and never loses to the default."""

import bale
import numpy as np
import pytest
import reference_pack
from support import assert_bits, random_values
from test_pack import first_block

SMALL = {"codec": "pack", "favor": "size"}
SHAPES = [(5000,), (70, 90), (5, 30, 47), (2, 3, 20, 33), (40, 50, 3), (900, 5), (1, 3000, 1)]


def smooth(rng, shape):
    x = rng.normal(size=shape)
    for axis in range(len(shape)):
        x = x.cumsum(axis)
    return x / x.std()


def structured(rng, shape, dtype):
    """A field with a random choice of what the encoder looks for, and some strays."""
    dtype = np.dtype(dtype)
    x = smooth(rng, shape) * 10 ** rng.uniform(0, min(2 * dtype.itemsize, 14))
    sort = rng.integers(6)
    if sort == 1:
        x = np.rint(x) / rng.choice([1, 10, 124, 1 / 6])
    elif sort == 2:
        x = np.rint(x) * rng.random() + rng.normal()
    elif sort == 3:
        x = np.sort(rng.normal(size=40) * x.std())[(x / x.std() * 8).astype(int) % 40]
    elif sort == 4:
        x = np.rint(x) / (28 + np.arange(x.size).reshape(shape) // 1500)
    x = x.astype(dtype) if dtype.kind == "f" else x.astype("i8").astype(dtype)
    for value in random_values(rng, rng.integers(5), dtype, special=0.7):
        x[smooth(rng, shape) > 1] = value
    strays = rng.random(shape) < rng.choice([0, 0.001, 0.05])
    x[strays] = np.frombuffer(rng.bytes(strays.sum() * dtype.itemsize), dtype)
    return x


@pytest.mark.parametrize(
    "dtype", ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8"]
)
def test_every_bit_comes_back_and_the_default_is_never_smaller(rng, dtype):
    ours = usual = 0
    for shape in SHAPES * 4:
        x = structured(rng, shape, dtype)
        a, b = bale.asarray(x, blocks=shape, **SMALL), bale.asarray(x, blocks=shape)
        assert_bits(a, x)
        assert a.cbytes <= b.cbytes
        ours, usual = ours + a.cbytes, usual + b.cbytes
    assert ours < 0.95 * usual


@pytest.mark.parametrize("dtype", ["?", "c8", "c16", "M8[s]", "U2", "i1,f8,u2"])
def test_elements_of_other_sorts_shrink_too(rng, dtype):
    counts = np.abs(smooth(rng, (150, 200)) * 20).astype("i8")
    x = (counts % 40 > 20 if dtype == "?" else counts).astype(dtype)
    a = bale.asarray(x, **SMALL)
    assert_bits(a, x)
    assert a.cbytes < 0.9 * bale.asarray(x).cbytes


def test_a_reader_that_follows_the_specification_agrees(rng):
    counts = np.rint(smooth(rng, (4, 24, 40)) * 300)
    holed = np.select(
        [counts > 200, counts < -200, abs(counts) < 30], [np.nan, -9999, 1e20], counts
    )
    holed[0, 3:6, 7] = [np.pi, np.e, np.inf]
    fields = [
        counts.astype("i2") * 6 + 1,
        (counts / np.reshape([31, 28, 31, 30], (4, 1, 1))).astype("f4"),
        ((counts * 11 + counts % 7) * 0.0015727049 + 26.96875).astype("f4"),
        (counts // 20) ** 3 * 1.01 ** (counts // 20),
        holed.astype("f4"),
        rng.normal(size=4000).astype("f2"),
        rng.normal(size=8000),
        np.sin(np.arange(4000) / 300),
        np.cumsum(rng.integers(0, 2**32, 4000)),
        rng.integers(-3, 4, (2000, 3)).cumsum(axis=0).astype("u1"),
        (counts + 1j * counts[::-1]).astype("c8"),
    ]
    seen = set()
    for x in fields:
        stream = first_block(bale.to_bytes(x, chunks=x.shape, blocks=x.shape, **SMALL))
        assert_bits(reference_pack.decode(stream, x.dtype, x.shape, seen), x)
    counted = {"mapping": 5, "mark": 4, "order": 3, "halves": 3}
    parts = {f"{name} {number}" for name, count in counted.items() for number in range(count)}
    assert parts | {"taps", "channels", "corrections", "segments"} <= seen


def normal_bits(deviation):
    return np.log2(deviation * np.sqrt(2 * np.pi * np.e))


@pytest.mark.parametrize("shape", [(60000,), (200, 300), (20, 50, 60)])
@pytest.mark.parametrize("form", ["i4", "i8", "tenths", "masked", "uneven"])
def test_the_size_is_near_the_entropy_of_the_source(rng, shape, form):
    """Sums of noise along every axis, which Lorenzo's predictor turns back into that noise."""
    keys = np.rint(rng.normal(size=shape) * 3)
    for axis in range(len(shape)):
        keys = keys.cumsum(axis)
    bits = normal_bits(3) * keys.size
    if form in ("i4", "i8"):
        x = keys.astype(form)
    elif form == "uneven":
        ranks = np.unique(keys, return_inverse=True)[1].reshape(shape)
        x = rng.uniform(1, 2, ranks.max() + 1).cumsum().astype("f4")[ranks]
        bits += 16 * ranks.max()
    else:
        x = (keys / 10).astype("f4")
    if form == "masked":
        x[..., shape[-1] // 2 :] = np.nan
        bits /= 2
    a = bale.asarray(x, blocks=shape, chunks=shape, **SMALL)
    assert_bits(a, x)
    assert 8 * a.cbytes < 1.12 * bits


def test_contexts_tell_quiet_regions_from_rough_ones(rng):
    deviations = np.where(np.arange(400) % 200 < 100, 2, 200)
    x = np.rint(rng.normal(size=(200, 400)) * deviations).astype("i2")
    assert 8 * bale.asarray(x, **SMALL).cbytes < 1.04 * normal_bits(deviations).mean() * x.size


def test_the_tuner_keeps_zstd_for_what_repeats(rng):
    repeated = np.tile(rng.random(101), 3000)
    assert bale.asarray(repeated, favor="size").codec == "zstd"
    assert bale.asarray(smooth(rng, (300, 400)).astype("f4"), favor="size").codec == "pack"


@pytest.mark.parametrize("name", [None, "a.bale", "a.b2nd"])
def test_parts_are_read_and_changed(rng, tmp_path, name):
    x = np.rint(smooth(rng, (7, 100, 130)) * 50).astype("f4")
    layout = {"chunks": (4, 64, 130), "blocks": (4, 64, 100)}
    a = bale.asarray(x, path=name and tmp_path / name, **layout, **SMALL)
    assert a.cbytes < 0.8 * bale.asarray(x, **layout).cbytes
    for key in np.s_[5, 70, 120], np.s_[:, 3, 101], np.s_[2:6, 50:90:3, ::-7]:
        assert_bits(a[key], x[key])
    assert_bits((a * 2).sum(axis=0), (x * 2).sum(axis=0))
    a[3:5, 60:70, 95:105] = x[3:5, 60:70, 95:105] = -1
    a.resize((8, 110, 140))
    assert_bits(bale.open(tmp_path / name) if name else a, np.pad(x, [(0, 1), (0, 10), (0, 10)]))


def test_a_copy_takes_the_form_that_it_asks_for(rng):
    x = np.rint(smooth(rng, (200, 300)) * 50).astype("f4")
    small, usual = bale.asarray(x, blocks=x.shape, **SMALL), bale.asarray(x, blocks=x.shape)
    assert usual.copy(blocks=x.shape, **SMALL).cbytes == small.copy().cbytes == small.cbytes
    assert small.copy(codec="pack").cbytes == usual.cbytes > small.cbytes
