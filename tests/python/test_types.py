"""16-bit floats, complex numbers, times and records, beside NumPy and ml_dtypes."""

import ast
import datetime
import itertools
import json
import pickle
import subprocess
import sys
import warnings

import bale
import blosc2
import ml_dtypes
import numpy as np
import pytest
import safetensors.numpy
import zarr
from calls import EXACT, arguments, evaluate
from elements import (
    BFLOAT16,
    COMPLEX,
    HALVES,
    NUMBERS,
    OTHERS,
    RECORDS,
    TEXTS,
    TIMES,
    assert_equal,
    edge_values,
    values_of,
)
from hypothesis import given, settings
from hypothesis import strategies as st
from support import ISAS, assert_bits, field, layouts, outcome, run, seeds, shapes
from test_elementwise import ARITY, INEXACT, NAMES

EVERY_HALF = np.arange(2**16, dtype="uint16")
few = settings(max_examples=settings.default.max_examples // 30)


def tolerance_of(dtype):
    return 4 * float(ml_dtypes.finfo(dtype).eps) if dtype in (*HALVES, "f4", "f8", *COMPLEX) else 0


def assert_alike(actual, expected, inexact=False):
    if isinstance(expected, type) or isinstance(actual, type):
        assert actual is expected
    else:
        assert_equal(actual, expected, tolerance_of(expected.dtype) * inexact)


@pytest.mark.parametrize("isa", ISAS)
@pytest.mark.parametrize("half", HALVES, ids=str)
def test_all_values_of_a_16_bit_float_convert(half, isa):
    x = EVERY_HALF.view(half)
    a, wide = bale.asarray(x), x.astype("float64")
    assert_bits(a, x)
    with bale.config(isa=isa):
        for dtype in NUMBERS:
            limits = np.iinfo(dtype) if dtype.kind in "iu" else None
            fits = (wide > limits.min - 1) & (wide < limits.max + 1) if limits else ...
            assert_equal(a.astype(dtype)[fits], wide[fits].astype(dtype))
        assert_equal(a.astype("U").astype(half), x)


@pytest.mark.parametrize("isa", ISAS)
@pytest.mark.parametrize("half", HALVES, ids=str)
@pytest.mark.parametrize("wide", ["float32", "float64"])
def test_rounding_is_to_the_nearest_and_ties_to_even(half, wide, isa):
    steps = EVERY_HALF[: np.array(np.inf, half).view("uint16") + 1].view(half)
    exact = steps.astype("float64")
    exact[-1] = 2 * exact[-2] - exact[-3]  # what would follow the largest
    ties = ((exact[:-1] + exact[1:]) / 2).astype(wide)
    even = steps[(np.arange(len(ties)) + 1) // 2 * 2]
    x = np.stack([np.nextafter(ties, 0), ties, np.nextafter(ties, np.inf)])
    expected = np.stack([steps[:-1], even, steps[1:]])
    with bale.config(isa=isa):
        assert_bits(bale.wrap(np.stack([x, -x])).astype(half), np.stack([expected, -expected]))


def test_large_integers_round_once():
    x = np.array([2**62 + 2**54 + step for step in (-1, 0, 1)])
    assert [int(y) for y in bale.asarray(x).astype(BFLOAT16)] == [2**62, 2**62, 2**62 + 2**55]


@pytest.mark.parametrize("source", NUMBERS + TIMES, ids=str)
def test_every_cast_is_numpys(source, rng, tmp_path):
    x = np.concatenate([edge_values(source), values_of(rng, 50, source)])
    for target in [*NUMBERS, *TIMES, *map(np.dtype, ["U", "S", "T"])]:
        values = x
        if target.kind in "iuMm" and source.kind in "fcV":  # C leaves the rest open
            real = x.astype("complex128").real
            values = x[(real > (-1 if target.kind == "u" else -128)) & (real < 128)]
        if source.kind in "iu" and target.kind in "Mm":
            values = x[x == x.astype("int8")]
        converted = bale.wrap(values).astype(target)
        bale.save(tmp_path / "a.b2nd", converted, overwrite=True, sync=False)
        reopened = bale.open(tmp_path / "a.b2nd")
        if source == BFLOAT16 and target.kind in "SUT":
            assert_equal(reopened.astype(source), values)
        elif source.kind == "m" and target.kind in "SU":  # NumPy cuts these at 21 characters
            assert_equal(reopened, values.astype(f"{target.kind}48"))
        else:
            stone = "float64" if BFLOAT16 in (source, target) and source.kind != "c" else source
            with warnings.catch_warnings(action="ignore"):
                assert_equal(reopened, values.astype(stone).astype(target))


def numpy_is_stricter(name, dtypes):
    """bale takes any integer, bool or float beside a time, and a time as a truth."""
    timed = any(dtype.kind in "Mm" for dtype in dtypes)
    return timed and (name == "logical_not" or BFLOAT16 in dtypes or "divide" in name)


# For complex numbers, these take several steps.
ROUNDED_TWICE = {"multiply", "divide", "square", "reciprocal", "absolute", "sign", "sqrt"}


@pytest.mark.parametrize("name", NAMES)
def test_functions_of_each_element(name):
    types = [*HALVES, *COMPLEX, *TIMES]
    others = [*map(np.dtype, ["bool", "int8", "int32", "float32"]), *types]
    for dtypes in itertools.product(others, repeat=ARITY[name]):
        if not set(dtypes) & set(types):
            continue
        grids = np.meshgrid(*map(edge_values, dtypes))
        expected = outcome(getattr(np, name), *grids)
        actual = outcome(getattr(bale, name), *map(bale.wrap, grids))
        if expected is TypeError and numpy_is_stricter(name, dtypes):
            continue
        if BFLOAT16 in dtypes and name in ("float_power", "degrees", "radians"):
            continue  # ml_dtypes gives other dtypes than NumPy does for float16
        if name in ("power", "float_power", "expm1", "exp2") and set(dtypes) & set(COMPLEX):
            wide = (
                getattr(np, name)(*(grid.astype("complex128") for grid in grids))
                if not isinstance(expected, type)
                else None
            )
            if wide is not None:  # NumPy's complex64 is less exact, and infinities are left open
                tame = np.isfinite(wide) & np.isfinite(grids).all(axis=0)
                actual, expected = actual[tame], wide[tame].astype(expected.dtype)
        inexact = name in INEXACT or (name in ROUNDED_TWICE and bool(set(dtypes) & set(COMPLEX)))
        assert_alike(actual, expected, inexact)


@pytest.mark.parametrize("dtype", [*HALVES, *COMPLEX, *TIMES[3:]], ids=str)
def test_python_numbers_are_weak(dtype):
    x = edge_values(dtype)
    for number in (True, 3, 0.5) + (1j,) * (dtype != BFLOAT16):
        expected = x * dtype.type(number) if dtype == BFLOAT16 else outcome(np.multiply, x, number)
        assert_alike(outcome(bale.multiply, bale.wrap(x), number), expected, True)


def single_calls(texts):
    for text in texts:
        tree = ast.parse(text.replace(") + 0", ")"), mode="eval").body
        yield from map(ast.unparse, tree.elts if isinstance(tree, ast.Tuple) else [tree])


# Only the types of numbers have these in bale, or NumPy has them for others by accident.
FOR_NUMBERS = ("histogram", "digitize", "'maximum'", "initial", "a * 2", "ptp", "clip", "nan_to")


@pytest.mark.parametrize(
    "dtype", [HALVES[0], *COMPLEX, TIMES[0], TIMES[3], *TEXTS, RECORDS[0]], ids=str
)
def test_functions_that_move_and_order_elements(dtype, rng):
    x = values_of(rng, (7, 5), dtype)
    names = arguments(rng, np.zeros(x.shape)) | {"v": values_of(rng, 6, dtype), "n": 2}
    a, compared = bale.asarray(x, chunks=None if dtype.kind == "T" else (4, 3)), 0
    skipped = FOR_NUMBERS if dtype != "float16" else ()
    skipped += ("nonzero", "argwhere", "constant_values", "array_equal") if dtype.names else ()
    skipped += ("searchsorted",) if dtype.kind == "T" else ()  # NumPy fails at times
    for text in single_calls(EXACT):
        if any(word in text for word in skipped):
            continue
        expected = evaluate(text, a=x, **names)
        if isinstance(expected, type):
            continue
        actual = evaluate(text, a=a, **names)
        assert not isinstance(actual, type), text
        for ours, theirs in zip(actual, expected, strict=True):
            assert_equal(ours, theirs)
        compared += 1
    assert compared > 50


@pytest.mark.parametrize("dtype", [*HALVES, *COMPLEX], ids=str)
@few
@given(st.data(), shapes().filter(lambda shape: shape and all(shape)), seeds)
def test_reductions_accumulate_wide(dtype, data, shape, rng):
    x = values_of(rng, shape, dtype, rng.choice([0, 0.01]))
    a, wide = (
        bale.asarray(x, **data.draw(layouts(shape))),
        x.astype("D" if dtype in COMPLEX else "d"),
    )
    axis = data.draw(st.none() | st.integers(0, len(shape) - 1))
    for name in "sum mean var std min max nansum nanmean nanvar nanmax cumsum median".split():  # noqa: SIM905
        expected = outcome(getattr(np, name), wide, axis)
        result = getattr(bale, name)(a, axis)
        assert result.dtype == (
            np.empty(0, dtype).real.dtype if expected.dtype.kind == "f" else dtype
        )
        assert_equal(result, expected.astype(result.dtype), 30 * tolerance_of(dtype))


@pytest.mark.parametrize("half", HALVES, ids=str)
def test_a_sum_does_not_stall(half):
    ones = bale.asarray(np.ones((4096, 2), half))
    assert (ones.sum(axis=0).tolist(), float(ones.mean())) == ([4096, 4096], 1)


def stored_forms(x, layout, folder):
    """`x` after it has gone through each format that can hold it."""
    fixed, plain = x.dtype.kind != "T", {"overwrite": True, "sync": False}
    layout = layout if fixed else {}
    for codec in ("auto", "pack", "zstd", "none"):
        yield bale.asarray(x, codec=codec, **layout)
        bale.save(folder / "a.b2nd", x, codec=codec, **layout, **plain)
        yield bale.open(folder / "a.b2nd")
    yield pickle.loads(pickle.dumps(bale.asarray(x)))
    if fixed and x.dtype != BFLOAT16:
        bale.save(folder / "a.npy", x, **plain)
        yield np.load(folder / "a.npy")
        np.save(folder / "b.npy", np.array(x, x.dtype.newbyteorder(">"), order="F"))
        yield bale.open(folder / "b.npy")
        yield bale.wrap(x.astype(x.dtype.newbyteorder(">")))
    for version in (2, 3) if x.dtype != RECORDS[1] else ():
        bale.save(folder / "a.zarr", x, zarr_format=version, chunks=layout.get("chunks"), **plain)
        yield bale.open(folder / "a.zarr")
        if x.dtype != BFLOAT16 and not (x.dtype.names and version == 2):  # zarr-python lacks these
            yield np.asarray(zarr.open_array(folder / "a.zarr", mode="r")[...], x.dtype)


@pytest.mark.parametrize("dtype", OTHERS, ids=str)
@settings(max_examples=max(settings.default.max_examples // 75, 2))
@given(st.data(), shapes().filter(lambda shape: np.prod(shape) < 9000), seeds)
def test_values_survive_every_format(dtype, folder, data, shape, rng):
    x = values_of(rng, shape, dtype)
    for copy in stored_forms(x, data.draw(layouts(shape)), folder):
        assert_equal(copy, x)


@pytest.mark.parametrize("dtype", OTHERS, ids=str)
@pytest.mark.parametrize("name", [None, "a.b2nd", "a.zarr"])
def test_changes_are_numpys(dtype, name, rng, tmp_path):
    if name == "a.zarr" and (dtype == RECORDS[1] or dtype.kind == "T"):
        pytest.skip("Zarr cannot hold or change this dtype")
    x, new = values_of(rng, (9, 6), dtype), values_of(rng, (9, 6), dtype)
    a = bale.asarray(x, path=name and tmp_path / name, sync=False)
    for key in (
        np.s_[2:5],
        np.s_[::2, ::-1],
        np.s_[3, 4],
        ([7, 1], [0, 2]),
        rng.random((9, 6)) < 0.3,
    ):
        x[key] = a[key] = new[::-1][key]
        assert_equal(a, x)
    x[:, 1] = a[:, 1] = new[0, :1]
    a.append(new[:2])
    a.insert(1, np.concatenate([new, new[:2]])[:, :2], axis=1)
    a.delete(3, 2)
    a.resize((10, 8))
    x = np.concatenate([x, new[:2]])
    x = np.concatenate([x[:, :1], np.concatenate([new, new[:2]])[:, :2], x[:, 1:]], 1)
    x = np.concatenate([x[:3], x[5:], np.zeros((1, 8), dtype)], dtype=dtype)
    assert_equal(bale.open(tmp_path / name) if name else a, x)


@pytest.mark.parametrize(
    "dtype",
    [HALVES[0], *COMPLEX, TIMES[2], *TEXTS[:2], RECORDS[0], np.dtype("V300,i4"), np.dtype("S300")],
    ids=str,
)
def test_python_blosc2_reads_and_writes_the_same(dtype, rng, tmp_path):
    x = (
        np.frombuffer(rng.bytes(600 * dtype.itemsize), dtype)
        if dtype.itemsize >= 300
        else values_of(rng, 600, dtype)
    )
    if dtype.kind != "M":  # it hands NumPy's buffers to C, and times have none
        blosc2.asarray(x, urlpath=tmp_path / "theirs.b2nd", chunks=(200,), blocks=(50,))
        assert_bits(bale.open(tmp_path / "theirs.b2nd"), x)
    for values in (x, np.full(600, x[1], dtype)):
        array = bale.asarray(x) if values is x else bale.full(600, x[1], dtype)
        bale.save(tmp_path / "ours.b2nd", array, chunks=(200,), blocks=(50,), overwrite=True)
        assert_bits(bale.open(tmp_path / "ours.b2nd"), values)
        assert_bits(blosc2.open(tmp_path / "ours.b2nd")[:], values)


def test_a_wide_value_that_python_blosc2_repeats(tmp_path):
    blosc2.full(70, b"x" * 40, "S40", urlpath=tmp_path / "a.b2nd", chunks=(30,))
    assert bale.open(tmp_path / "a.b2nd").tolist() == [b"x" * 40] * 70


def test_ml_dtypes_is_imported_only_once_bfloat16_is_needed():
    script = """if True:
        import sys, bale
        assert bale.finfo(bale.ones(2).astype("float16")).bits == 16
        half = bale.evaluate("ones(2, bfloat16)")
        assert float(half.sum()) == 2 and "ml_dtypes" not in sys.modules
        assert half.dtype == bale.bfloat16 is sys.modules["ml_dtypes"].bfloat16
    """
    subprocess.run([sys.executable, "-c", script], check=True)


def test_other_readers_do_not_mistake_bfloat16(tmp_path):
    a = bale.ones(4, "bfloat16", path=tmp_path / "a.b2nd")
    assert not isinstance(blosc2.open(tmp_path / "a.b2nd"), blosc2.NDArray)
    with pytest.raises(TypeError, match="float32"):
        bale.save(tmp_path / "a.npy", a)


@pytest.mark.filterwarnings("ignore::zarr.errors.UnstableSpecificationWarning")
@pytest.mark.parametrize("version", [2, 3])
@pytest.mark.parametrize(
    "dtype", [HALVES[0], *COMPLEX, *TIMES[2:4], *TEXTS, np.dtype("i2,U3,c8")], ids=str
)
def test_zarr_pythons_fill_values_show_and_are_kept(dtype, version, rng, tmp_path):
    x = values_of(rng, 9, dtype)
    theirs = zarr.create_array(
        tmp_path / "a.zarr",
        shape=(9,),
        chunks=(2,),
        dtype=dtype,
        fill_value=x[8],
        zarr_format=version,
        shards=(4,) if version == 3 and not dtype.names else None,
    )
    theirs[:3] = x[:3]
    x[3:] = x[8]
    assert_equal(bale.open(tmp_path / "a.zarr"), x)
    bale.save(tmp_path / "b.zarr", bale.open(tmp_path / "a.zarr"), zarr_format=5 - version)
    copy = zarr.open_array(tmp_path / "b.zarr")
    assert_equal(copy[...], x)
    assert_equal(np.array(copy.fill_value, dtype), x[8:].reshape(()))


def test_records_with_arrays_or_padding_in_zarr(rng, tmp_path):
    x = values_of(rng, 9, RECORDS[1])
    with pytest.raises(TypeError, match="'v' is an array.*zarr_format=2"):
        bale.save(tmp_path / "a.zarr", x)
    bale.save(tmp_path / "a.zarr", x, zarr_format=2)
    spelled = json.loads((tmp_path / "a.zarr/.zarray").read_text())["dtype"]
    assert spelled == [["flag", "|b1"], ["v", "<f8", [2, 20]]]
    assert_equal(bale.open(tmp_path / "a.zarr").astype(x.dtype), x)


def test_safetensors_has_halves_and_complex64(rng, tmp_path):
    tensors = {str(dtype): values_of(rng, (3, 5), dtype) for dtype in [*HALVES, COMPLEX[0]]}
    safetensors.numpy.save_file(tensors, tmp_path / "a.safetensors")
    for name, values in tensors.items():
        assert_bits(bale.open(tmp_path / "a.safetensors", name=name), values)


def test_pack_does_as_well_as_for_relatives():
    u = field("navy_winds_f32")[:12]
    seconds = np.arange(10**5) * 60 + 1_700_000_000
    relatives = [
        (u.astype("float16"), u.astype("float16").view("int16")),
        (u.astype(BFLOAT16), u.astype(BFLOAT16).view("int16")),
        (u + 1j * u[::-1], np.stack([u, u[::-1]])),
        (seconds.view("M8[s]"), seconds),
    ]
    for ours, theirs in relatives:
        stored = bale.asarray(ours)
        # Pack learns anew in each chunk, and default chunks depend on the size of an element.
        parts = (1,) * (theirs.ndim - ours.ndim)
        alike = bale.asarray(theirs, chunks=parts + stored.chunks, blocks=parts + stored.blocks)
        assert stored.cbytes <= 1.02 * alike.cbytes


def test_fields_and_parts_are_views(rng):
    x, y = values_of(rng, (5, 4), RECORDS[0]), values_of(rng, 3, RECORDS[1])
    a, b = bale.asarray(x), bale.asarray(y)
    ids = a["id"]
    for each in (x, a):
        each["id"][1:3] = 7
        each["z"]["w"].imag[[0, 4], [1, 2]] = -1
        each["name"] = "é"
        each[0, 0] = (1, "abc", "2020-01-01", (2, 3j))
    b["v"][1, :, 3] = y["v"][1, :, 3] = 9
    assert_equal(a, x), assert_equal(ids, x["id"]), assert_equal(b["v"], y["v"])
    assert_equal(bale.evaluate("a['z']['w'].real * 2", a=a), x["z"]["w"].real * 2)
    with pytest.raises(ValueError, match="no field 'age'"):
        a["age"]
    with pytest.raises(ValueError, match="does not fit"):
        a[0, 0] = (1, "abcd", "2020-01-01", (2, 3j))


UNITS = st.sampled_from(["Y", "3M", "M", "W", "7D", "D", "25h", "m", "s", "10ms", "ms"])


@given(seeds, UNITS, UNITS)
@settings(max_examples=60)
def test_dates_convert_through_the_calendar(rng, source, target):
    x = (rng.integers(-(10**5), 10**5, 300) * rng.choice([1, 90], 300)).view(f"M8[{source}]")
    a = bale.wrap(x)
    assert_equal(a.astype(f"M8[{target}]"), x.astype(f"M8[{target}]"))
    assert_equal(a.astype("U"), x.astype("U"))
    near = abs(x.astype("M8[Y]").view("i8")) < 10**5
    assert_equal(bale.wrap(x[near].astype("U")).astype(x.dtype), x[near])


def test_times_are_made_and_reduced():
    days = bale.arange("2024-02-27", "2024-03-02", dtype="M8[D]")
    assert_equal(days, np.arange("2024-02-27", "2024-03-02", dtype="M8[D]"))
    assert (days.max() - days.min()).item() == datetime.timedelta(3)
    assert (days > datetime.date(2024, 2, 28)).tolist() == [False, False, True, True]
    assert bale.evaluate("d + timedelta64(2, 'h') < datetime64('2024-02-28')", d=days).sum() == 1
    days[0] = "NaT"
    assert bale.isnat(days.min())
    assert bale.nanmin(days).item() == datetime.date(2024, 2, 28)
    spans = np.array([3, 4, -9], "m8[s]")
    for name in ("sum", "mean", "median", "cumsum", "ptp"):
        assert_equal(getattr(bale, name)(spans), getattr(np, name)(spans))
    with pytest.raises(OverflowError, match="out of range"):
        np.asarray(bale.asarray(["2300-01-01"], "M8[D]").astype("M8[ns]"))


def test_the_program_prints_and_converts_each_type(tmp_path):
    x = np.array([(1, "é\n", "2020-01-02", (0.5, 1 - 2j))], RECORDS[0])
    np.save(tmp_path / "a.npy", x)
    assert run("convert", "a.npy", "a.zarr", cwd=tmp_path).returncode == 0
    for text, printed in {
        "a": "[(1, 'é\\x0a', 2020-01-02T00:00:00, (0.5, 1.0-2.0j))]",
        "abs(a['z']['w'] + 2j)": "[1.0]",
        "float16(a['id'] / 3)": "[0.3333]",
        "string(a['name']) + '!'": "['é\\x0a!']",
        "strings.find(a['name'], 'é')": "[0]",
    }.items():
        assert run("eval", text, "a=a.zarr", cwd=tmp_path).stdout.strip() == printed
    assert "is complex" in run("plot", "a['z']['w']", "a=a.zarr", cwd=tmp_path).stderr
    shown = json.loads(run("eval", "a", "a=a.zarr", "--json", cwd=tmp_path).stdout)
    assert shown["values"] == [[1, "é\n", "2020-01-02T00:00:00", [0.5, [1, -2]]]]
    assert (
        json.loads(run("info", "a.zarr", "--json", cwd=tmp_path).stdout)["dtype"] == shown["dtype"]
    )


@pytest.mark.parametrize("name", ["percentile", "nanpercentile", "quantile"])
@pytest.mark.parametrize("method", ["linear", "lower", "midpoint"])
@pytest.mark.parametrize(
    "q", [0.5, 1, [0, 1], [0.3], np.float16([0.5]), np.float32([0.25])], ids=repr
)
def test_quantiles_of_halves_have_numpys_type(name, method, q, rng):
    x = rng.normal(size=(90, 3)).astype("float16")
    expected = getattr(np, name)(x, q, 0, method=method)
    result = getattr(bale, name)(bale.asarray(x), q, 0, method=method)
    np.testing.assert_allclose(np.asarray(result), expected, atol=5e-3, strict=True)
