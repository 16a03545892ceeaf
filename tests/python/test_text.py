"""Text in each of its forms, beside Python's strings, NumPy and PyArrow."""

import itertools
import operator

import bale
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pytest
import xarray
import zarr
from elements import LETTERS, assert_equal, words
from hypothesis import given, settings
from hypothesis import strategies as st
from support import outcome, run, seeds
from test_budget import Watch

FORMS = ["string", "U", "utf16", "S"]
few = settings(max_examples=settings.default.max_examples // 40)


def sample(rng, count, form, longest=9):
    """Python's strings, and the array of them. Only text of any length can end in NUL."""
    found = words(rng, count, longest, ("ab \x7f" if form == "S" else LETTERS) + "\0")
    found = found if form == "string" else [word.rstrip("\0") for word in found]
    return found, bale.asarray(found, form)


def strings_of(array):
    return array.astype("string").tolist()


@pytest.mark.parametrize(("first", "second"), [*itertools.product(FORMS, repeat=2)])
@few
@given(seeds)
def test_strings_are_compared_joined_and_searched_as_pythons(first, second, rng):
    (x, a), (y, b) = sample(rng, 300, first), sample(rng, 300, second, 2)
    pairs = list(zip(x, y, strict=True))
    assert bale.strings.str_len(a).tolist() == list(map(len, x))
    assert strings_of(a + b) == list(map(operator.add, x, y))
    assert strings_of(bale.maximum(a, b)) == list(map(max, pairs))
    for compare in (operator.lt, operator.le, operator.eq, operator.ne, operator.gt, operator.ge):
        assert compare(a, b).tolist() == list(map(compare, x, y))
        assert compare(a, "ab").tolist() == [compare(word, "ab") for word in x]
    starts, ends = rng.integers(-11, 11, (2, 300))
    for name in ("find", "rfind", "count", "startswith", "endswith"):
        ours, theirs = getattr(bale.strings, name), getattr(str, name)
        assert ours(a, b).tolist() == list(map(theirs, x, y))
        assert ours(a, b, starts, ends).tolist() == list(map(theirs, x, y, starts, ends))


@pytest.mark.parametrize("form", FORMS)
@few
@given(seeds, st.sampled_from([1, 20, 3000]), st.sampled_from([1, 3, 40]))
def test_order_is_that_of_code_points(form, rng, count, longest):
    x, a = sample(rng, count, form, longest)
    theirs = pa.array(x, pa.string())
    assert strings_of(bale.sort(a)) == sorted(x)
    assert bale.argsort(a).tolist() == pc.sort_indices(theirs).to_pylist()
    downward = pc.array_sort_indices(theirs, "descending").to_pylist()
    assert bale.argsort(a, descending=True).tolist() == downward
    values, first, inverse, counts = bale.unique_all(a)
    assert strings_of(values) == strings_of(a[first]) == sorted(set(x))
    assert (strings_of(values[inverse]), int(counts.sum())) == (x, count)
    assert (strings_of(a.min()), int(a.argmax())) == (min(x), x.index(max(x)))
    assert bale.isin(a, a[:5]).tolist() == pc.is_in(theirs, theirs[:5]).to_pylist()


@pytest.mark.parametrize(("source", "target"), [*itertools.product(FORMS[:3], repeat=2)])
def test_forms_convert_into_each_other(source, target, rng, tmp_path):
    x = words(rng, 500)
    bale.save(tmp_path / "a.b2nd", bale.asarray(x, source).astype(target))
    a = bale.open(tmp_path / "a.b2nd")
    assert a.tolist() == x
    encoded = bale.strings.encode(a)
    assert_equal(encoded, np.strings.encode(x))
    assert bale.strings.decode(encoded).tolist() == x


@pytest.mark.parametrize("dtype", ["T", "U30", "S2"])
def test_creators_give_numpys_strings(dtype):
    assert_equal(bale.zeros((2, 1), dtype), np.zeros((2, 1), dtype))
    assert_equal(bale.ones(3, dtype), np.ones(3, dtype))
    assert_equal(bale.full((), "ab", dtype), np.full((), "ab", dtype))
    assert_equal(bale.zeros((0, 2), dtype), np.zeros((0, 2), dtype))


def test_xarray_reads_a_converted_store_of_every_type(tmp_path):
    data = {"z": (("t", "n"), np.eye(2) * 1j), "label": ("n", np.array(["p", "qé"], object))}
    dataset = xarray.Dataset(data, {"t": np.array(["2020", "2021"], "M8[ns]"), "n": ["aa", "b"]})
    dataset.to_zarr(tmp_path / "a.zarr", zarr_format=2)
    bale.open_group(tmp_path / "a.zarr").save(tmp_path / "b.zarr", zarr_format=3)
    assert xarray.open_zarr(tmp_path / "b.zarr", consolidated=False).identical(dataset)


def test_utf16_is_its_code_units():
    units = np.asarray(bale.asarray(["a😀"], "utf16[4]"))["utf16"]
    assert units.tobytes() == "a😀\0".encode("utf-16-le")


@given(
    st.lists(
        st.sampled_from(b"a\x80\x8f\x90\x9f\xa0\xbf\xc0\xc2\xe0\xed\xef\xf0\xf4\xf5\xff"),
        max_size=5,
    ).map(bytes)
)
def test_utf8_is_valid_where_python_says_so(raw):
    result = bale.strings.decode([b"ok", raw])
    try:
        expected = raw.decode()
    except UnicodeDecodeError as error:
        with pytest.raises(
            ValueError, match=f"element 1 is not valid UTF-8 at position {error.start}"
        ):
            result.tolist()
    else:
        assert result.tolist() == ["ok", expected]


LONE = np.array([[97, 0], [98, 0xD800]], "uint16").view([("utf16", "uint16", (2,))])


@pytest.mark.parametrize(
    ("make", "error", "message"),
    [
        (lambda: bale.asarray(["ab", "abcd"], "U3"), ValueError, "element 1 does not fit.*4.*3"),
        (lambda: bale.asarray([["a"], ["😀"]], "utf16[1]"), ValueError, "element 1 does not fit"),
        (lambda: bale.asarray([7, 1234]).astype("S3")[1:], ValueError, "element 1 does not fit"),
        (lambda: bale.zeros(2, "S2").__setitem__(0, b"abc"), ValueError, "does not fit"),
        (lambda: bale.zeros(2, "U2").append(["abc"]), ValueError, "does not fit"),
        (lambda: bale.asarray(["aé"]).astype("S"), ValueError, r"U\+00E9 at position 1.*ASCII"),
        (lambda: bale.asarray([b"a\xe9"]).astype("U"), ValueError, "ASCII at position 1"),
        (lambda: bale.asarray(["a", "b\ud800"]).astype("T"), ValueError, "1 is not valid UTF-32"),
        (lambda: bale.asarray(LONE).astype("U"), ValueError, "1 is not valid UTF-16 at position 1"),
        (lambda: bale.asarray(["1", "x"]).astype(int), ValueError, "element 1: 'x' is no int64"),
        (lambda: bale.asarray(["300"]).astype("int8"), OverflowError, "element 0"),
        (lambda: bale.asarray(np.array(["a", None], object)), TypeError, "element 1 is None"),
        (lambda: bale.asarray(["a"]) + 1, TypeError, "U1 and int64"),
        (lambda: bale.strings.find(["a", "b"], ["a"] * 3), ValueError, "broadcast"),
        (lambda: bale.asarray(["a"], "T").view("uint8"), TypeError, "no view"),
        (lambda: bale.ragged.from_parts(bale.asarray(["a"], "T"), [0, 1]), TypeError, "fixed"),
        (lambda: bale.wrap(np.array(["a"], "T")), TypeError, "no fixed size"),
        (lambda: next(bale.asarray(["a"], "T").iter_blocks()), TypeError, "no fixed size"),
        (lambda: bale.asarray(["a"], "T")[:].__setitem__(0, "b"), ValueError, "read-only"),
        (lambda: bale.asarray(["a"], "T").ravel().__setitem__(0, "b"), ValueError, "read-only"),
    ],
)
def test_what_is_invalid_or_does_not_fit_is_refused(make, error, message):
    with pytest.raises(error, match=message):
        np.asarray(make())


@pytest.mark.parametrize(
    "dtype", ["bool", "int8", "uint64", "float32", "float64", "complex128", "M8[s]", "m8[D]"]
)
def test_text_is_read_as_numpy_reads_it(dtype):
    texts = [
        "",
        " 12 ",
        "+7",
        "-3",
        "1_0",
        "1__0",
        "2.5",
        "1e400",
        "-inf",
        "nan",
        "0x1",
        "1 2",
        "NaT",
    ]
    texts += ["1+2j", "(1-j)", "-j", "(2", "18446744073709551616", "2024-02-29T12:30", "2023-02-29"]
    for text in texts:
        if dtype[0] in "Mm" and text.strip() in ("12", "+7", "-3", "1_0", "18446744073709551616"):
            continue  # NumPy reads these by strtol, whatever comes out
        expected = outcome(np.array([text]).astype, dtype)
        actual = outcome(bale.asarray([text]).astype, dtype)
        assert (
            (actual is expected)
            if isinstance(expected, type)
            else np.array_equal(actual, expected, equal_nan=True)
        ), text


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64"])
def test_floats_are_spelled_as_numpy_does(dtype, rng):
    x = np.frombuffer(rng.bytes(16_000), dtype)
    x = np.concatenate([x, 10.0 ** np.arange(-7, 19)], dtype=dtype)
    assert_equal(bale.wrap(x).astype("U"), x.astype("U"))


def test_a_string_can_have_any_length(tmp_path):
    x = ["a", "é" * 100_000, "", "b\0"]
    a = bale.asarray(np.array(x, object), path=tmp_path / "a.b2nd")
    a[0] = x[0] = "z" * 70_000
    a.append(["c"])
    assert (a.kind, a.dtype, a.tolist()) == ("text", np.dtype("T"), [*x, "c"])
    assert a[1].item() == a.item(1)
    assert (a[1].item(), (a[2:] + "!").tolist()) == (x[1], ["!", "b\0!", "c!"])
    with pytest.raises(ValueError, match="200000 bytes.*65536"):
        bale.sort(a)
    assert a.part("offsets").tolist() == [0, 70_000, 270_000, 270_000, 270_002, 270_003]
    a.check()


@pytest.mark.filterwarnings("ignore::zarr.errors.UnstableSpecificationWarning")
@pytest.mark.parametrize("compressor", [None, "blosc", "zstd", "gzip", "lz4"])
def test_zarr_has_long_strings_in_any_chunk(compressor, rng, tmp_path):
    x = np.array([*words(rng, 40), "é" * 3000, "x\0"], "T").reshape(6, 7)
    compressors = compressor and {"id": compressor}
    zarr.create_array(
        tmp_path / "a.zarr", data=x, chunks=(4, 4), zarr_format=2, compressors=compressors
    )
    assert_equal(bale.open(tmp_path / "a.zarr"), x)
    assert run("convert", "a.zarr", "a.b2nd", cwd=tmp_path).returncode == 0
    assert run("eval", "a[5, 6]", "a=a.b2nd", cwd=tmp_path).stdout == "'x\\x00'\n"
    bale.save(tmp_path / "b.zarr", bale.open(tmp_path / "a.b2nd"), chunks=(2, 2), shards=(4, 4))
    assert_equal(zarr.open_array(tmp_path / "b.zarr")[...], x)
    (tmp_path / "a.zarr/0.0").write_bytes((tmp_path / "a.zarr/0.0").read_bytes()[:-3])
    with pytest.raises(bale.CorruptError, match="0.0"):
        bale.open(tmp_path / "a.zarr")


@pytest.mark.parametrize("form", ["string", "U"])
def test_text_on_disk_at_16_times_the_budget(form, rng, tmp_path):
    budget = 8_000_000
    vocabulary = np.array([f"{word:->12}" * 12 for word in words(rng, 3000, 12, "abcé")])
    picks = rng.integers(0, 3000, 16 * budget // (144 if form == "string" else 4 * 144) + 1)
    distinct, ranks = np.unique(vocabulary[np.unique(picks)], return_inverse=True)
    counts = np.bincount(ranks, np.unique(picks, return_counts=True)[1])
    known = bale.asarray(vocabulary, form, codec="none")
    with Watch(budget) as watch:
        a = known[picks].compute(path=tmp_path / "a.b2nd", sync=False)
        ordered = bale.sort(a).compute(path=tmp_path / "b.b2nd", sync=False)
        found = int(bale.strings.count(a + "é", "é").sum())
        late = a[a >= distinct[-9]].tolist()
        assert (ordered[1:] >= ordered[:-1]).all()
    assert watch.peak <= budget
    assert found == np.strings.count(vocabulary, "é")[picks].sum() + len(picks)
    assert late == vocabulary[picks[(vocabulary >= distinct[-9])[picks]]].tolist()
    assert ordered[counts.cumsum().astype(int) - 1].tolist() == distinct.tolist()
