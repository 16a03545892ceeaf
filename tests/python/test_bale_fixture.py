"""tests/fixtures/v2/kinds.bale has the first version of the .bale file, and must open for good."""

import shutil
from pathlib import Path

import bale
import numpy as np
import pytest

PATH = Path(__file__).parents[1] / "fixtures" / "v2" / "kinds.bale"

Y, X = np.mgrid[:36, :64]
ROUGH = (Y * 64 + X) ** 2 // 7 % 1000
SMOOTH = (Y - 20) ** 2 * 3 + (X - 25) ** 2 + ROUGH % 3
LATTICE = np.where((X - 30) ** 2 + Y**2 < 500, np.nan, SMOOTH * 0.037 - 5).astype("float32")
WORDS = ["", "snow", "größer", "雪" * 40]
ROWS = [[1, 2, 3], [], [4]]

DENSE = {
    "pack/int16": SMOOTH.astype("int16"),
    "pack/uint8": (ROUGH % 5).astype("uint8"),
    "pack/bool": SMOOTH % 400 < 90,
    "pack/decimal": ROUGH / 100,
    "pack/lattice": LATTICE,
    "pack/few": (1 / (1 + ROUGH % 37)).astype("float32"),
    "pack/time": np.datetime64("2001-01-01") + np.arange(50),
    "pack/record": np.array([(i, (i / 4, -i)) for i in range(9)], [("n", "i2"), ("v", "f4", 2)]),
    "entropy/int32": SMOOTH.astype("int32"),
    "entropy/lattice": LATTICE,
    "plain": ROUGH[:3].astype("int16"),
    "zstd": SMOOTH.astype("int16"),
    "delta": SMOOTH.astype("int16"),
    "constant": np.full((9, 9), 2.5),
    "zeros": np.zeros((9, 9), "complex64"),
    "scalar": np.array(7),
    "empty": np.zeros((0, 3)),
    "appended": ROUGH[:2, :40].astype("uint16"),  # in 80 chunks, along the second axis
}


@pytest.mark.parametrize("name", DENSE)
def test_a_dense_array(name):
    array, expected = bale.open(PATH, name=name), DENSE[name]
    np.testing.assert_array_equal(np.asarray(array), expected, strict=True)
    if expected.size and expected.dtype.kind in "biuf":
        assert bale.nanmax(array) == np.nanmax(expected)
        assert bale.count_nonzero(array) == np.count_nonzero(expected)
        np.testing.assert_allclose(float(bale.nansum(array)), np.nansum(expected), rtol=1e-6)


def test_the_other_kinds_and_the_attributes():
    group = bale.open_group(PATH)
    group.check()
    assert group["text"].tolist() == WORDS
    assert group["ragged"].tolist() == ROWS
    assert [group[name].kind for name in ("sparse", "quantized")] == ["sparse", "quantized"]
    np.testing.assert_array_equal(group["sparse"], np.where(ROUGH < 9, ROUGH, 0))
    np.testing.assert_allclose(group["quantized"], ROUGH[:4], atol=4)
    np.testing.assert_allclose(group["tolerance"], LATTICE, atol=0.5, rtol=0)
    assert group.attrs == {"title": "Kinds", "levels": [1, 2.5]}
    assert group["pack"].attrs == {"inner": True}
    assert group["zstd"].attrs["step"].dtype == "float32"


def test_its_tag_outlives_changes(tmp_path):
    path = shutil.copy(PATH, tmp_path)
    with bale.open_group(path, "r+", sync=False) as group:
        group["entropy/int32"].append(SMOOTH[0])
        group.compact()
        np.testing.assert_array_equal(group["entropy/int32"], [*SMOOTH, SMOOTH[0]])
    old = bale.open_group(path, tag="first")
    assert "text" not in old
    np.testing.assert_array_equal(old["appended"], DENSE["appended"][:, :30])
    np.testing.assert_array_equal(old["entropy/int32"], SMOOTH)
