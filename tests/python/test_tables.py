"""CSV and TSV, as people save them."""

import csv

import bale
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp
from support import DTYPES, assert_same, random_values, seeds

nan = np.nan


def opened(folder, text, encoding="utf-8", **keywords):
    (folder / "a.csv").unlink(missing_ok=True)
    (folder / "a.csv").write_bytes(text.encode(encoding))
    return bale.open(folder / "a.csv", **keywords)


@given(hnp.arrays("float64", st.tuples(st.integers(1, 6), st.integers(2, 4))), st.data())
def test_any_way_of_saving_gives_the_same_table(folder, values, data):
    def pick(*choices):
        return data.draw(st.sampled_from(choices))

    values[0, 0] = 0.5  # which settles the decimal mark
    delimiter, decimal = pick(",.", ";.", ";,", "\t.", "\t,", "|.", " .", ",,")
    quote = '"' if delimiter == decimal else pick("", '"')
    missing = pick("NaN", "NA", "#N/A", "null") if delimiter == " " else pick("", "nan")
    padding = pick("", " ") if delimiter != "\t" else ""
    names = [f"wind é{i}" if quote else f"é{i}" for i in range(values.shape[1])]
    rows = [
        [missing if np.isnan(x) else repr(x).replace(".", decimal) for x in row]
        for row in values.tolist()
    ]
    values = values[[any(row) for row in rows]]  # a row of empty cells is an empty row
    lines = [
        (delimiter + padding).join(quote + cell + quote for cell in row) for row in [names, *rows]
    ]
    ending = pick("", delimiter)
    lines = [line + ending for line in lines]
    lines.insert(data.draw(st.integers(1, len(lines))), pick("", delimiter * 2, "# a note"))
    lines[:0] = pick([], ["Winds"], ["Report, from 2024; final", ""], [f"sep={delimiter}"])
    text = pick("\n", "\r\n", "\r").join(lines) + pick("", "\n", "\n\n")
    table = opened(folder, text, pick("utf-8", "utf-8-sig", "utf-16", "latin-1"))
    assert_same(table, values)
    assert table.attrs["columns"] == names


@pytest.mark.parametrize(
    ("text", "keywords", "expected"),
    [
        ("1,2\n3,4", {}, [[1, 2], [3, 4]]),
        ("7", {}, [[7]]),
        ("9007199254740993,-1\n", {}, [[2**53 + 1, -1]]),
        ("18446744073709551615\n1\n", {}, np.uint64([[2**64 - 1], [1]])),
        ("1,,3\n,5,\n", {}, [[1, nan, 3], [nan, 5, nan]]),
        ("a,b,c\n1,2,\n", {}, [[1, 2, nan]]),
        (",,\n,1,2,\n,3,4,\n", {}, [[1, 2], [3, 4]]),
        ('x\n1\n""\n\n2\n', {}, [[1], [nan], [2]]),
        ("wind, in m/s\n1.5\n2.5\n", {}, [[1.5], [2.5]]),
        ("1.234,5;−2\n1 000;1,5E+3\n", {}, [[1234.5, -2], [1000, 1500]]),  # noqa: RUF001
        ('"1,234.5",1\'000\n', {}, [[1234.5, 1000]]),
        ("  1.0D+01   -.5\n +2.   INF  \n", {}, [[10, -0.5], [2, np.inf]]),
        ("id,2020,2021\n1,2,3\n", {"header": True}, [[1, 2, 3]]),
        ("Station;Bonn\nYear;2024\n\nday;rain\n1;2\n", {}, [[1, 2]]),
        ("Title;;\nu;v;w\nm/s;m/s;m/s\n1;2;3\n", {}, [[1, 2, 3]]),
        ('"a\n""b""",c\nTRUE,false\n', {}, [[1, 0]]),
        ("x\n1,5\n2,25\n", {"decimal": ","}, [[1.5], [2.25]]),
        ("Title\n1,5\n2,25\n", {"delimiter": ","}, [[1, 5], [2, 25]]),
        ("1,234;5\n", {"decimal": "."}, [[1234, 5]]),
        ("1.234;5\n", {"decimal": "."}, [[1.234, 5]]),
        ("Title\nx1\n5\n", {}, [[5]]),
        ("Title\nSensor 1\n5\n", {"header": True}, [[5]]),
        ("0,1\n5,6\n", {"header": True}, [[5, 6]]),
        ("1,2\n", {"dtype": "float32"}, np.float32([[1, 2]])),
    ],
)
def test_tables(tmp_path, text, keywords, expected):
    assert_same(opened(tmp_path, text, **keywords), expected)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1,234;5\n", "line 1, column 1: '1,234' could have a decimal mark or group thousands"),
        ("a;b\n1.234;5\n", "line 2, column 1: '1.234' could have"),
        (
            "1.5;2\n2,5;3\n",
            "line 2, column 1: '2,5' is not a number in a table with decimal points",
        ),
        ("x\n1,5\n2,25\n", "one column with decimal commas"),
        ("1,5\n2\n", "line 2 has 1 cell, but line 1 has 2"),
        ("a,b,c\n1,2\n", "line 2 has 2 cells, but the header has 3"),
        ("1,2,3\n4,5,6,7\n", "line 1 has 3 cells, but line 2 has 4"),
        ("1,2x,3\n4,5,6\n", "line 1, column 2: '2x' is not a number"),
        ("about 1,2\n3,4\n", "line 1, column 1: 'about 1' is not a number; if that line is the"),
        ("a,b\n1,x\n3,4\n", "line 2, column 2: 'x' is not a number"),
        ("a,b\r\n1,2\r\n\r\nTotal,2\r\n", "line 4, column 1: 'Total' is not a number"),
        ("1,2\n#DIV/0!,4\n", "line 2, column 1: '#DIV/0!' is not a number"),
        ("x\nabout 1.5\n2\n", "line 2, column 1: 'about 1.5' is not a number; if that line is"),
        ("x\n\uff11\n2\n", "line 2, column 1"),
        ("a,b\n(1),2%\n3,4\n", "line 2, column 1"),
        ("#DIV/0!,#REF!\n3,4\n", "line 1, column 1"),
        ('1,2\n3,"4\n', "line 2, column 2"),
        ("Dear reader,\nthis is a letter.\n", "neither .* nor a table of numbers"),
    ],
)
def test_doubt_and_mistakes_are_named(tmp_path, text, message):
    with pytest.raises((ValueError, OSError), match=message):
        opened(tmp_path, text)


@settings(max_examples=settings().max_examples // 6)
@given(seeds, st.sampled_from(DTYPES), st.sampled_from(["a.csv", "a.tsv"]), st.integers(1, 5))
def test_what_is_saved_reads_back_exactly(folder, rng, dtype, name, columns):
    values = random_values(rng, (50, columns), dtype)
    bale.save(folder / name, values, overwrite=True, sync=False)
    text = np.loadtxt(folder / name, str, delimiter="," if name == "a.csv" else "\t", ndmin=2)
    assert_same(bale.wrap(text.astype("int8" if dtype == "bool" else dtype).astype(dtype)), values)
    assert_same(bale.open(folder / name, dtype=dtype), values)


def test_long_table_is_read_in_parts(tmp_path, rng):
    values = rng.normal(size=(30_000, 3)) * 10.0 ** rng.integers(-30, 30, (30_000, 1))
    np.savetxt(tmp_path / "a.csv", values, "%.17g", ",", "\r\n")
    table = bale.open(tmp_path / "a.csv")
    with bale.config(memory="4MB"):
        assert_same(table.max(axis=0), values.max(axis=0))
    assert_same(table, values)
    assert_same(table[::-7001], values[::-7001])


def test_names_stay_text_in_a_spreadsheet(tmp_path):
    names = ["=1+1", "@sum", "-x", 'a,"b"', "2024", "'quoted", "plain"]
    array = bale.asarray([range(7)])
    array.attrs["columns"] = tuple(names)
    bale.save(tmp_path / "a.csv", array)
    with open(tmp_path / "a.csv", newline="") as file:
        header = next(csv.reader(file))
    assert header == ["'=1+1", "'@sum", "'-x", 'a,"b"', "'2024", "''quoted", "plain"]
    assert bale.open(tmp_path / "a.csv").attrs["columns"] == names


def test_only_two_dimensions_fit_and_text_is_never_removed(tmp_path):
    with pytest.raises(ValueError, match="at most 2 dimensions"):
        bale.save(tmp_path / "a.csv", np.ones((2, 2, 2)))
    with pytest.raises(TypeError, match=".csv has no string"):
        bale.save(tmp_path / "a.csv", np.array(["a"], "T"))
    bale.save(tmp_path / "a.csv", [1.0, 2.5])
    with pytest.raises(OSError, match="neither"):
        bale.remove(tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_text() == "1.0\n2.5\n"


@pytest.mark.parametrize(
    ("text", "dtype", "message"),
    [
        ("9007199254740993,1\n7,\n", None, "line 1, column 1: '9007199254740993' would lose"),
        ("0.5,-9007199254740993\n", None, "line 1, column 2: .* would lose digits"),
        ("9007199254740993.00\nNA\n", None, "would lose digits"),
        ("18446744073709551615\n-1\n", None, "would lose digits"),
        ("18446744073709551617\n", None, "would lose digits"),
        ("-9223372036854775809\n", None, "would lose digits"),
        ("16777217\n", "float32", "'16777217' is an integer that float32 cannot hold"),
        ("70000\n", "float16", "float16 cannot hold"),
        ("1\n-1\n", "uint8", "line 2, column 1: '-1' is an integer that uint8 cannot hold"),
        ("9223372036854775808\n", "int64", "int64 cannot hold"),
        ("1,2\n", "bool", "'2' is an integer that bool cannot hold"),
        ("1e39\n", "float32", "out of bounds for float32"),
    ],
)
def test_integers_are_exact_or_refused(tmp_path, text, dtype, message):
    with pytest.raises((ValueError, OverflowError), match=message):
        opened(tmp_path, text, dtype=dtype).tolist()


def test_long_integers_that_a_float_holds_are_read(tmp_path):
    numbers = [2**53, 2**53 + 2, -(2**63), 2**64, 3 * 2**200]
    assert opened(tmp_path, "".join(f"{n},0.5\n" for n in numbers))[:, 0].tolist() == numbers


def test_long_integers_are_rounded_on_request(tmp_path):
    assert_same(opened(tmp_path, f"{2**53 + 1},0.5\n", dtype="float64"), [[2.0**53, 0.5]])
