"""Every way of writing encodes, on an array whose numbers are packed."""

import bale
import numpy as np
import pytest
import xarray as xr
from numpy.testing import assert_array_equal

STORED = np.array([[30, 10, -99, 20], [7, 6, 5, 4], [0, -99, 2, 1]], "i2")
PACKING = {"scale_factor": 0.25, "add_offset": 100.0, "_FillValue": -99}
ROW = np.array([100.25, np.nan, 99.5, 130])


def by_blocks(a):
    if isinstance(a, np.ndarray):
        a += 2
        return
    with a.write_blocks((2, 3)) as blocks:
        for _, block in list(blocks):
            block += 2


def through_xarray(a):
    xr.DataArray(a, dims=["y", "x"])[{"y": [0, 2], "x": [1, 3]}] = 101.5


def assign(key, values):
    return lambda a: a.__setitem__(key, values)


WRITES = {
    "element": assign((0, 0), 101.25),
    "missing": assign((1, 1), np.nan),
    "row": assign(1, ROW),
    "integers": assign(1, np.arange(4, dtype="i2")),
    "points": assign(([2, 0], [1, 3]), [np.nan, 90.75]),
    "mask": lambda a: a.__setitem__(a > 102, 99.75),
    "overlap": lambda a: a.__setitem__(slice(1, None), a[:-1]),
    "transposed": lambda a: a.T.__setitem__(0, ROW[:3]),
    "reshaped": lambda a: a.reshape(-1).__setitem__(slice(2, 6), ROW),
    "flat": lambda a: a.reshape(-1).fill(105),
    "bits": lambda a: a.view("i8").__setitem__(0, ROW.view("i8")),
    "fill": lambda a: a.fill(100),
    "fill with missing": lambda a: a.fill(np.nan),
    "operator": lambda a: a.__imul__(2),
    "out": lambda a: np.add(a, ROW, out=a),
    "where": lambda a: np.subtract(a, 1, out=a, where=a > 101),
    "sort": lambda a: a.sort(),
    "blocks": by_blocks,
    "xarray": through_xarray,
}


@pytest.fixture(params=["a.b2nd", "a.zarr"])
def path(request, tmp_path):
    stored = bale.asarray(STORED)
    stored.attrs.update(PACKING)
    bale.save(tmp_path / request.param, stored, chunks=(2, 2), sync=False)
    return tmp_path / request.param


def decoded(stored):
    return np.where(stored == -99, np.nan, stored * 0.25 + 100)


def check(path, expected):
    stored = np.asarray(bale.open(path, mask_and_scale=False))
    assert stored.dtype == STORED.dtype
    assert_array_equal(decoded(stored), expected)


@pytest.mark.parametrize("name", WRITES)
def test_a_write_encodes(name, path):
    x = decoded(STORED)
    for array in x, bale.open(path, "r+", sync=False):
        WRITES[name](array)
    check(path, x)


def test_a_change_of_shape_encodes(path):
    a, x = bale.open(path, "r+", sync=False), decoded(STORED)
    with a.transaction():
        a.append(ROW)
        a.insert(1, ROW, axis=1)
        a.delete(0)
        a.resize((4, 5))
    check(path, [*np.insert([*x, ROW], 1, ROW, 1)[1:], [np.nan] * 5])


@pytest.mark.parametrize(
    "write",
    [
        assign(0, 1e6),
        assign(([0], [0]), 1e6),
        assign(0, 75.25),  # which would be the mark
        lambda a: a.__imul__(1e3),
        lambda a: np.multiply(a, 1e3, out=a),
        lambda a: a.append(ROW * 1e3),
    ],
)
def test_a_value_that_does_not_fit_changes_nothing(write, path):
    with pytest.raises(ValueError, match="a value"):
        write(bale.open(path, "r+", sync=False))
    check(path, decoded(STORED))
