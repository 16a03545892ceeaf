"""Floats as text and back: the fewest digits, and the nearest value, from every reader."""

import bale
import ml_dtypes
import numpy as np
import pytest
from support import assert_bits

# Midpoints between doubles, the ends of their range, and more digits than 64 bits hold.
HARD = ["9007199254740993.0", "9007199254740993.000000000000000000001", "1e23", "8.5e-324", "-0.0"]
HARD += ["2.2250738585072011e-308", "2.4703282292062327e-324", "2.4703282292062328e-324", "1e-999"]
HARD += ["1.7976931348623158e308", "0." + "0" * 300 + "123", "+.5", "5.", "-1E+2", "0.1e0000000001"]


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64"])
def test_floats_print_as_numpys(dtype, rng):
    info = np.finfo(dtype)
    powers = np.ldexp(1.0, np.arange(info.minexp - info.nmant, info.maxexp)).astype(dtype)
    bits = np.arange(2**16, dtype="u2") if dtype == "float16" else rng.integers(0, 2**63, 5000)
    x = np.concatenate([powers, np.nextafter(powers, 0), bits.view(dtype)])
    assert bale.asarray(x).astype("U32").tolist() == x.astype("U32").tolist()


def test_every_bfloat16_reads_back_from_four_digits():
    x = np.arange(0x7F80, dtype="u2").view(ml_dtypes.bfloat16)
    texts = bale.asarray(x).astype("U32").tolist()
    assert_bits(np.array([float(text) for text in texts]).astype(x.dtype), x)
    assert max(len(text.split("e")[0].replace(".", "").strip("0")) for text in texts) <= 4


def test_every_reader_gives_the_nearest_double(tmp_path):
    expected = np.array([float(text) for text in HARD])
    assert_bits(bale.asarray(HARD).astype("float64"), expected)
    assert_bits(bale.evaluate(f"array([{', '.join(HARD)}])"), expected)
    rows = "".join(f"{text}\n" for text in HARD)
    files = {
        "a.mtx": f"%%MatrixMarket matrix array real general\n{len(HARD)} 1\n{rows}",
        "points.csv": rows.replace("\n", ",0.5\n"),
        "commas.csv": rows.replace("5.\n", "5,0\n").replace(".", ",").replace("\n", ";0,5\n"),
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
        options = {"dtype": "float64"} if name.endswith("csv") else {}
        assert_bits(bale.open(tmp_path / name, **options)[:, 0], expected)
