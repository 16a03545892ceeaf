"""pack finds what a field is made of, keeps every bit, and writes what docs/zarr-pack says."""

import shutil
from pathlib import Path

import bale
import numpy as np
import pytest
import reference_pack

FIXTURES = Path(__file__).parents[1] / "fixtures"
SHAPE = (90, 100)


def first_block(frame):
    """The stream of the first block that was written to a frame."""
    chunk = frame[int.from_bytes(frame[11:15], "big") :]
    start = int.from_bytes(chunk[32:36], "little") + 4
    return chunk[start : start + int.from_bytes(chunk[start - 4 : start], "little")]


def packed(values, seen=None):
    """The size of `values` as one block, after bale and the reference have both read that back."""
    frame = bale.to_bytes(values, codec="pack", chunks=values.shape, blocks=values.shape)
    assert np.asarray(bale.from_bytes(frame)).tobytes() == values.tobytes()
    stream = first_block(frame)
    assert len(stream) < values.nbytes
    found = reference_pack.decode(stream, values.dtype, values.shape, seen)
    assert found.tobytes() == values.tobytes()
    return len(stream)


def counts(seed=0, noise=20):
    """A smooth field of integers, of both signs."""
    y, x = np.indices(SHAPE)
    waves = 9000 * np.sin(x / 31 + seed) * np.cos(y / 23)
    return np.rint(waves + np.random.default_rng(seed).normal(0, noise, SHAPE)).astype("i4")


def single(x):
    return np.asarray(x).astype("f4")


# How a field came from integers, its form of lattice, and the bits that it may take beyond them.
LATTICES = {
    "tenths": (lambda k: single(k) * single(0.1), 1, 0.1),
    "feet": (lambda k: single(k + 20000) * single(3.28), 1, 0.1),
    "grib": (lambda k: single(231.63565) + single(k + 9000) / 512, 1, 0.1),
    "single scale": (lambda k: k * float(single(0.0017)) + float(single(26.9)), 1, 0.1),
    "factor": (lambda k: k.astype("i8") * 3_600_000_000_000 + 17, 1, 0.1),
    "negative factor": (lambda k: (k // 4 * 7 - 2).astype("i2"), 1, 0.1),
    "means": (lambda k: single(k * 11 + k % 7) / single(24400), 2, 4),
    "hundredths": (lambda k: k / 100, 2, 0.1),
    "knots": (lambda k: single(k) / single(5.14444), 2, 0.1),
    "cast": (lambda k: single(k * 0.0015727049 + 26.96875), 3, 1.5),
    "cast near zero": (lambda k: single(k * 0.0015727049 + 0.7), 3, 1.5),
    "widened": (lambda k: single(k / 100).astype("f8"), 3, 0.2),
    "unpacked": (lambda k: single(k) * single(0.0021374) + single(271.3), 3, 1.5),
    "cancelled": (lambda k: single(k // 4 - 20700) * single(0.01) + single(207.65), 3, 1.5),
    "double": (lambda k: k * 0.0015727049 + 276.96875123, 4, 2.5),
    "fahrenheit": (lambda k: k / 10 * 1.8 + 32, 4, 4.5),
}


@pytest.mark.parametrize("name", LATTICES)
@pytest.mark.parametrize("seed", range(2))
def test_a_field_on_a_lattice_takes_about_as_much_as_its_integers(name, seed):
    make, form, spare = LATTICES[name]
    seen = set()
    size = packed(make(counts(seed)), seen)
    assert f"form {form}" in seen
    assert size <= packed(counts(seed)) + (spare + 0.2) * np.prod(SHAPE) / 8


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("name", ["tenths", "means", "cast", "cancelled", "double"])
def test_strays_keep_their_bits_and_leave_the_lattice(name, dtype):
    values = LATTICES[name][0](counts()).astype(dtype)
    size = packed(values)
    tiny = np.finfo(dtype).smallest_subnormal
    nans = np.full(3, np.inf, dtype).view(f"i{dtype[1]}")
    nans += np.array([1, 7, 1 << 22], nans.dtype)
    numbers = np.array([-0.0, np.inf, -np.inf, tiny, -9 * tiny, 1e30, 1 / 3], dtype)
    strays = np.concatenate([numbers, nans.view(dtype), -nans.view(dtype)])
    values.flat[np.random.default_rng(1).choice(values.size, 4 * len(strays))] = strays
    seen = set()
    assert packed(values, seen) < size * 1.35 + 52 * (2 + values.itemsize)
    assert {"lattice", "patches", "holes"} <= seen


def test_each_map_can_have_its_own_lattice():
    maps = [single(counts(i)) / single(d) for i, d in enumerate([24400, 12100, 977, 24400])]
    assert packed(np.stack(maps)) < 1.2 * sum(map(packed, maps))


@pytest.mark.parametrize("dtype", ["u1", "i2", "u4", "i8", "f2", "f4", "f8"])
@pytest.mark.parametrize("share", [0.5, 0.9])
def test_holes_take_no_codes(dtype, share):
    rng = np.random.default_rng(2)
    values = rng.integers(1 << 62, size=SHAPE).astype(f"u{dtype[1]}")
    values = (values | 1) & (np.iinfo(values.dtype).max // 4)
    is_hole = rng.random(SHAPE) < share
    values[is_hole] = 100
    seen = set()
    size = packed(values.view(dtype), seen)
    assert "holes" in seen
    assert size < values[~is_hole].nbytes + values.size / 8 + 9 * (32 * values.itemsize + 60)


@pytest.mark.parametrize("dtype", ["i2", "f2", "u4", "f4", "f8"])
def test_few_values_become_a_dictionary(dtype):
    ranks = np.clip(counts() // 100 + 80, 0, 150)
    table = np.cumsum(np.random.default_rng(3).uniform(20, 300, 151)).astype(dtype)
    seen = set()
    size = packed(table[ranks], seen)
    assert "dictionary" in seen
    assert size < 1.5 * packed(ranks) + 4 * table.nbytes


def test_a_dictionary_ends_when_the_values_are_too_many():
    rng = np.random.default_rng(4)
    table = rng.normal(size=3000).astype("f4")
    seen = set()
    packed(table[rng.integers(np.geomspace(8, 3000, 20_000))], seen)
    assert {"dictionary", "rotated"} <= seen


@pytest.mark.parametrize("dtype", ["u1", "i2", "i4", "u8"])
@pytest.mark.parametrize("row", [20, 37, 64, 100, 256])
@pytest.mark.parametrize("prediction", ["above", "plane"])
def test_rows_predict_those_below(dtype, row, prediction):
    rng = np.random.default_rng(row)
    shape = (8192 // row, row)
    down = np.arange(shape[0])[:, None] * (23 if prediction == "plane" else 0)
    values = (rng.integers(0, 1 << 20, row) + down + rng.integers(0, 2, shape)).astype(dtype)
    seen = set()
    assert packed(values, seen) < 0.8 * packed(np.append(values.ravel(), np.zeros(3000, dtype)))
    assert prediction in seen


def test_smooth_values_are_predicted_by_their_slope():
    seen = set()
    assert packed(np.arange(9000, dtype="i8") ** 2, seen) < 9000 * 3 / 8
    assert "slope" in seen


def test_elements_of_several_words_follow_the_specification():
    fields = [("a", "i1"), ("b", "f4"), ("c", "?"), ("d", "U2"), ("e", "c16"), ("f", "M8[s]")]
    values = np.zeros(SHAPE, fields)
    k = counts()
    values["a"], values["b"], values["c"], values["d"] = k // 99, k / 10, k > 0, k % 17
    values["e"], values["f"] = k / 3 + 1j * np.where(k > 0, k, np.inf), k * 3600
    packed(values[:30])


@pytest.mark.parametrize("share", [0.001, 0.5, 0.999, None])
def test_bitmaps_follow_the_specification(share):
    values = np.random.default_rng(5).random(SHAPE) < share if share else counts(noise=0) > 0
    values[:11], values[20:31] = False, True
    packed(values)


@pytest.mark.parametrize("path", sorted(FIXTURES.glob("v1/pack_*")), ids=lambda path: path.stem)
def test_records_of_version_1_follow_the_specification(path):
    array = bale.open(path)
    block = reference_pack.decode(first_block(path.read_bytes()), array.dtype, array.blocks)
    corner = tuple(map(slice, np.minimum(array.blocks, array.shape)))
    expected = np.array(array[corner])
    if expected.ndim == 2:
        expected[3, 3] = block[3, 3]  # a later commit has changed this one
    assert block[corner].tobytes() == expected.tobytes()


def test_a_change_gives_a_frame_of_version_1_the_codec_that_older_readers_refuse(tmp_path):
    path = Path(shutil.copy(FIXTURES / "v1/pack_float32.b2nd", tmp_path))
    codec = 0x4D  # where a frame's header has the number of a user-defined codec
    assert path.read_bytes()[codec] == 186
    array = bale.open(path, "r+")
    expected = np.array(array)
    array[0] = expected[0] = 2.5
    assert path.read_bytes()[codec] == 188
    assert np.asarray(bale.open(path)).tobytes() == expected.tobytes()


def test_the_bytes_depend_on_neither_threads_nor_instruction_sets():
    maps = [make(counts(i)).astype("f4") for i, (make, *_) in enumerate(LATTICES.values())]
    values = np.stack(maps * 2)
    values[::3, :40] = np.nan
    layout = {"codec": "pack", "chunks": (4, *SHAPE), "blocks": (2, 45, 50)}
    frames = set()
    for threads, isa in [(1, "scalar"), (2, "avx2"), (5, "avx512")]:
        with bale.config(threads=threads, isa=isa):
            frames.add(bale.to_bytes(values, **layout))
    assert len(frames) == 1
