"""The parser against Python's own."""

import ast
import re

import bale
import numpy as np
import pytest
from calls import CLOSE, EXACT, SELECTIONS, arguments, evaluate
from hypothesis import given
from hypothesis import strategies as st
from support import assert_close, assert_same

SYMBOLS = [
    "+",
    "-",
    "*",
    "/",
    "//",
    "%",
    "<<",
    ">>",
    "&",
    "|",
    "^",
    "<",
    "<=",
    "==",
    "!=",
    ">",
    "and",
    "or",
]
operands = st.builds(
    "{}{}".format,
    st.sampled_from(["", "", "-", "~", "+", "- -"]),
    st.sampled_from(
        ["0", "1", "2", "3", "7", "2 ** 3", "2 ** -1", "0x1F", "1_0", "2.5", ".5e1", "k"]
    ),
)
unbracketed = st.recursive(
    operands,
    lambda inner: st.one_of(
        st.builds("{} {} {}".format, inner, st.sampled_from(SYMBOLS[:6] + SYMBOLS[7:]), inner),
        st.builds("({}) << 2".format, inner),
        st.builds("(not {})".format, inner),
        st.builds("({} if {} else {})".format, inner, inner, inner),
    ),
    max_leaves=7,
)


@given(unbracketed)
def test_precedence_and_plain_numbers_are_pythons(text):
    try:
        actual = bale.evaluate(text, k=5).item()
    except OverflowError:
        return  # Python's integers have no limit
    except (TypeError, ValueError):
        if any(word in text for word in ("and", "or", "if", "<", ">", "=")):
            return  # Python may skip the part that fails
        with pytest.raises((TypeError, ValueError, ZeroDivisionError)):
            eval(text, {"k": 5})
    else:
        expected = eval(text, {"k": 5})
        assert (actual, type(actual)) == (expected, type(expected))


X = np.arange(24, dtype="int16").reshape(2, 3, 4)


@pytest.mark.parametrize(
    "text",
    [
        "-a ** 2", "2 ** a % 3", "a * (1 + 1)", "a + -1", "a & (2**70 >> 67)", "a * np.pi",
        "np.sum(a, axis=(0, -1), keepdims=True)", "a.sum(1).max()", "a.sum(axis=None)",
        "np.var(a[0], ddof=1)", "a.mean(axis=0, dtype='float32')", "a.sum(axis=())",
        "a.astype(np.uint8)", "np.float32(a)", "np.clip(a, None, 5)", "a.clip(min=3)",
        "np.round(a / 7, decimals=2)", "a[0, :3]", "a[..., ::-2, None]", "(a - a.min(axis=0))[1]",
        "np.zeros((2, 1)) * np.ones(3, 'int8')", "np.full(4, 7) + a",
        "np.array([[1, 2.5]], 'float32')", "a[\n 1,\t-1 ,]",
        "a[(1, 0),]", "a[(1, 0)]", "a[[1, 0] if 1 else [0]]", "a[[[1, 0]][0]]", "a[:, :a[0, 0, 2]]",
        "np.zeros(2, 'U3')", "np.ones(2, 'U3')", "np.zeros_like(a, 'S2')", "np.full(2, 'ab')",
        r"np.array('it\'s \\ a\tb\n')",
    ],
)  # fmt: skip
def test_the_same_text_as_numpy(text):
    assert_same(bale.evaluate(text, a=X), eval(text, {"np": np, "a": X}))


@pytest.mark.parametrize("text", EXACT + CLOSE + SELECTIONS)
def test_expressions_have_the_functions_and_the_indexing(text, rng):
    x = rng.integers(-9, 30, (6, 50)) * 1.0
    names = arguments(rng, x) | {"a": x, "axis": 0, "axes": (0,), "n": 2}
    names |= {"i": rng.integers(-6, 6, 8), "w": rng.integers(0, 9, 6)}
    calls = ast.parse(text, mode="eval").body
    for call in map(ast.unparse, calls.elts if isinstance(calls, ast.Tuple) else [calls]):
        call = call.removesuffix("[1:]")
        if isinstance(evaluate(call, **names), type):
            continue
        expected = eval(call, {"np": np, **names})
        for name in ("axis", "axes", "n", "method"):
            call = re.sub(rf"\b{name}\b(?!=)", repr(names[name]), call)
        operands = {name: names[name] for name in "aqiwvm"}
        several = isinstance(expected, tuple | list)
        for k, theirs in enumerate(expected if several else [expected]):
            ours = bale.evaluate(f"{call}[{k}]" if several else call, **operands)
            assert_close(ours, np.asarray(theirs))


def test_logic_works_element_by_element():
    assert_same(bale.evaluate("3 < a <= 9 or not a", a=X), ((X > 3) & (X <= 9)) | (X == 0))
    assert_same(bale.evaluate("a if a % 2 else -a", a=X), np.where(X % 2, X, -X))


def test_operands_hide_constants_and_may_have_any_letters():
    assert bale.evaluate("e + θ + text + np.e", e=1, θ=2, text=4).item() == 7 + np.e


def test_a_prepared_expression_runs_on_other_operands(tmp_path):
    scale = bale.prepare("x * k + 1")
    assert_same(scale(x=X, k=2), X * 2 + 1)
    stored = scale(x=X[0], k=0.5).astype("float32").compute(path=tmp_path / "a.b2nd", codec="zstd")
    assert stored.codec == "zstd"
    assert_same(stored, (X[0] * 0.5 + 1).astype("float32"))


@pytest.mark.parametrize(
    ("text", "error", "message"),
    [
        ("", ValueError, "expected a value, but found the end at column 1"),
        ("sqrt(a*a + vv)", ValueError, "unknown name 'vv' at column 12; the operands are a"),
        ("a +* 2", ValueError, r"found '\*' at column 4"),
        ("(a + 1", ValueError, r"expected '\)', but found the end at column 7"),
        ("a a", ValueError, "expected an operator, but found 'a' at column 3"),
        ("a + 1 = 1", ValueError, "column 7"),
        ("'é' + 1k", ValueError, "invalid number at column 7"),
        ("007", ValueError, "cannot start with 0"),
        (
            "__import__('os').system('true')",
            ValueError,
            "unknown function '__import__' at column 1",
        ),
        ("a.__class__", ValueError, "unknown attribute '__class__'.* at column 3"),
        ("lambda: 1", ValueError, "column 7"),
        ("sqrt(a, a)", TypeError, "at most 1 positional argument at column 1"),
        ("sum(a, axes=0)", TypeError, "no parameter 'axes'"),
        ("sum(a, axis=3)", np.exceptions.AxisError, "axis 3 is out of bounds"),
        ("a + a[0, 0, :3]", ValueError, r"shapes \(2, 3, 4\) \(3,\) at column 3"),
        ("a[2]", IndexError, "index 2 is out of bounds"),
        ("(1, 2) * 2", TypeError, "expected an array or a number"),
        ("a * 40000", OverflowError, "40000 is out of bounds for int16"),
        ("9**9**9**9", OverflowError, "127 bits"),
        ("full(2, 300, int8)", OverflowError, "300 is out of bounds for int8"),
        ("full_like(a, None)", TypeError, "'fill_value' must be"),
        ("a[:1.5]", TypeError, "expected an integer"),
        (r"1 + '\x41'", ValueError, "backslash.* at column 5"),
        ("'a\\", ValueError, "never closed"),
        ("1 // 0", ValueError, "division by zero at column 3"),
        pytest.param("(" * 100_000, ValueError, "nesting exceeds the limit", id="nested"),
        pytest.param("-" * 100_000, ValueError, "nesting exceeds the limit", id="negated"),
        pytest.param("a+" * 600_000, ValueError, "limit of 1000000 bytes", id="long"),
    ],
)
def test_errors_name_the_cause_and_the_column(text, error, message):
    with pytest.raises(error, match=message):
        bale.evaluate(text, a=X)


def test_a_long_flat_expression_is_no_nesting():
    assert bale.evaluate("+".join(["a"] * 100_000), a=np.int64(1)).item() == 100_000
