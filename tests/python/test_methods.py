"""The same text in bale and in xarray gives the same values and labels.

To run the chains for longer, set CHAINS to a factor and CHAINS_SEED to a number.
"""

import os
import pickle
import random

import bale
import numpy as np
import pytest
import xarray as xr
from labelled import assert_like_xarray
from support import assert_same

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning", "ignore::FutureWarning")


def sample():
    """`t` has holes, and a cell that is all holes. Latitudes descend, and `k` has no coordinate."""
    rng = np.random.default_rng(0)
    grid = ("time", "lat", "lon")
    t = rng.normal(size=(20, 5, 6)).astype("float32")
    t[rng.random(t.shape) < 0.15] = t[:, 1, 2] = np.nan
    coords = {
        "time": xr.date_range("2000-11-20", periods=20, freq="9D", unit="ns"),
        "lat": ("lat", [60.0, 30, 0, -20, -60], {"units": "degrees_north"}),
        "lon": ("lon", np.arange(0.0, 360, 60), {"units": "degrees_east"}),
        "zone": ("lat", [3, 1, 2, 1, 3]),
    }
    variables = {
        "t": (grid, t, {"units": "K", "long_name": "temperature"}),
        "u": (grid, rng.normal(size=t.shape)),
        "n": (grid[1:], rng.integers(-9, 9, t.shape[1:], "int16")),
        "w": ("lat", rng.random(5)),
        "s": (("lon", "k"), rng.random((6, 6))),
    }
    return xr.Dataset(variables, coords)


@pytest.fixture(scope="module")
def operands(tmp_path_factory):
    """bale's, and xarray's."""
    path = tmp_path_factory.mktemp("methods") / "sample.nc"
    sample().to_netcdf(path)
    theirs = dict(xr.load_dataset(path).data_vars)
    return {name: bale.open(path, name=name) for name in theirs}, theirs


def in_xarray(text, operands):
    with xr.set_options(use_bottleneck=False, use_flox=False):
        return eval(text, {"np": np, "xr": xr, "nan": np.nan, **operands[1]})


def compare(text, operands, theirs):
    ours = bale.evaluate(text, **operands[0])
    if theirs.ndim:
        assert_like_xarray(ours, theirs, 1e-4)
    else:
        assert (ours.shape, ours.dtype) == ((), theirs.dtype)
        np.testing.assert_allclose(
            np.asarray(ours).astype("f8"), theirs.values.astype("f8"), 1e-4, 1e-4
        )
        assert set(getattr(ours, "coords", ())) == set(theirs.coords)


REDUCTIONS = ["sum", "prod", "mean", "median", "min", "max", "std", "var", "count", "any", "all"]
FORMS = ["t.{}()", "t.{}('time')", "t.{}(dim=['lon', 'lat'])", "n.{}('lon')", "(u > 0).{}(...)"]

TEXTS = [
    *(form.format(name) for name in REDUCTIONS for form in FORMS),
    "t.mean('time', skipna=False)", "t.sum('time', min_count=17)", "t.std('lon', ddof=1)",
    "n.sum('lon', min_count=1)", "t.mean([])",
    "t.mean(dtype='float64')", "t.mean(('lat',), keep_attrs=True)",
    "t.quantile(0.3, 'time')", "t.quantile([0.1, 0.5], dim=['lat', 'lon'])", "t.quantile(0.5)",
    "t.quantile([0.2, 0.9])", "n.quantile(0.4, 'lon', method='lower')",
    "u.argmax('time')", "t.argmin('lon')", "t.idxmax('time')", "t.idxmin('lat')", "w.idxmax()",
    "t.idxmax('lat', fill_value=-1)", "n.idxmin('lon')",
    "t.cumsum('time')", "t.cumprod('lon', skipna=False)", "n.cumsum(['lat', 'lon'])",
    "t.time.min()", "t.time.max()", "t.time.mean()", "t.time.where(t > 0).max('time')",
    "t.lat", "t['time']", "t.coords['zone']", "s.k", "t.lat.lat * t.lon", "t * t.sizes['lon']",
    "t * np.cos(np.deg2rad(t.lat))", "t - t.mean('lon')", "t.mean('lat') * w", "t * w",
    "np.maximum(t.mean('lat'), w)", "t.mean('time') + s.mean('k')", "(t - t.mean()) / t.std()",
    "t.where(t > 0)", "t.where(t.lat > 0, -1)",
    "t.where(t.lat > 0, drop=True)", "t.where(n > 0, w)",
    "n.where(n > 0)", "n.where(n > 0, 0)", "n.where(n > 7, drop=True)", "w.where(n > 0)",
    "(n > 0).where(w > 0.5)", "(n > 0).where(w > 0.5, False)", "t.where(cond=w > 0.5, other=n)",
    "xr.where(w > 0.5, t, n)", "xr.where(t > 0, 1, 0)", "xr.where(t.lon > 90, w, 0.5)",
    "t.fillna(0)", "t.fillna(w)", "t.fillna(t.mean('lon'))",
    "n.fillna(0)", "t.isnull()", "n.notnull()",
    "t.combine_first(u)", "t.dropna('lat', how='all')", "t.mean('time').dropna('lon')",
    "t.dropna('time', thresh=25)",
    "t.clip(0, 1)", "t.clip(min=0)", "t.clip(max=t.lat)",
    "t.clip(t.mean('lon'), 2)", "n.clip(0.5, 3)",
    "t.round()", "t.round(2)", "t.round(decimals=1)", "n.astype('float32')", "n.astype(float)",
    "n.astype(np.int64)", "abs(t)", "n.isin([1, 2, 3])", "t.copy()", "t.load()", "t.compute()",
    "t.rename(lat='y')", "t.rename({'lon': 'x', 'zone': 'band'})",
    "t.rename('tas')", "s.rename(k='j')",
    "t.assign_coords(lon=t.lon - 180)", "t.assign_coords(height=2.0)",
    "s.assign_coords(k=[6, 5, 4, 3, 2, 1])",
    "t.assign_coords(area=w * n)", "t.assign_coords({'band': ('lat', [1, 2, 3, 4, 5])})",
    "t.drop_vars('zone')", "t.drop_vars(['lat', 'none'], errors='ignore')",
    "t.swap_dims(lat='zone')",
    "t.reset_coords(drop=True)", "t.reset_coords('zone', drop=True)",
    "t.T", "t.transpose()", "t.transpose('lon', 'time', 'lat')", "t.transpose(..., 'time')",
    "t.transpose('lat', ...) + t", "t[:1].squeeze()", "t[:1, :1].squeeze('lat', drop=True)",
    "w.expand_dims('z')", "w.expand_dims(z=[1, 5])", "w.expand_dims({'z': 2}, axis=1)",
    "t[0].expand_dims('time')", "w.broadcast_like(t)", "s.broadcast_like(w)",
    "t.dot(w)", "u.dot(n, dim='lon')", "u.mean('lon') @ w", "xr.dot(u, n)", "u.dot(w, dim=...)",
    "xr.concat([t[:3], t[10:]], 'time')", "xr.concat([t[0], t[5]], dim='time')",
    "xr.concat([t, u], 'run')",
    "xr.concat([n, n.T], xr.DataArray([10, 20], dims='level'))",
    "xr.zeros_like(t)", "xr.full_like(n, 0.5, dtype='float32')",
    "t * xr.DataArray([1, 2], dims='run')",
    "xr.DataArray([[1, 2]], coords={'a': [3], 'b': [4, 5]})",
]  # fmt: skip


@pytest.mark.parametrize("text", TEXTS)
def test_a_text_gives_what_xarray_does(text, operands):
    compare(text, operands, in_xarray(text, operands))


def steps(a, rng):
    """Texts that can follow an array with these labels, of which `{}` stands for the array."""
    dim, other = rng.choice(a.dims), rng.choice(a.dims)
    length = a.sizes[dim]
    how = rng.choice(["sum", "mean", "min", "max", "std", "median", "count"])
    plain = rng.choice(["sum", "mean", "min", "max"])
    at = rng.randrange(length)
    yield from (
        f"{{}}.{how}('{dim}')", f"{{}}.{how}({sorted({dim, other})})", f"{{}}.cumsum('{dim}')",
        f"{{}}.quantile(0.25, '{dim}')", f"({{}} - {{}}.{plain}('{dim}'))",
        f"({{}}.{plain}('{dim}') * {{}})",
        "{}.where({} > 0.123)", f"{{}}.where({{}}.mean('{dim}') < 0.123, 2)",
        "{}.fillna(1)", "{}.clip(-1, 1)",
        f"{{}}.fillna({{}}.max('{dim}'))", f"{{}}.dropna('{dim}', how='all')",
        "abs({})", "{}.astype('float64')",
        f"{{}}.transpose('{dim}', ...)", f"{{}}.rename({dim}='{dim}2')",
        "{}.expand_dims('new')", "{}.squeeze()",
        "xr.concat([{}, -{}], 'run')", f"np.maximum({{}}.mean('{dim}'), {{}})",
        f"{{}}.isel({dim}={at})", f"{{}}.isel({dim}=slice({at}, None))",
        f"{{}}.isel({dim}={sorted({at, 0})})",
        f"{{}}.isel({dim}=slice(None, None, -2))", f"{{}}.shift({dim}={rng.randint(-2, 2)})",
        f"{{}}.roll({dim}=1)", f"{{}}.diff('{dim}')",
        f"{{}}.rolling({dim}={at + 1}, min_periods=1, center={rng.random() < 0.5}).{plain}()",
        f"{{}}.coarsen({dim}=2, boundary='trim').{plain}()",
    )  # fmt: skip
    if "lat" in a.indexes:
        yield from (
            "{}.sel(lat=slice(40, -30))", "{}.sel(lat=10, method='nearest')", "{}.sortby('lat')",
            "{}.weighted(np.cos(np.deg2rad({}.lat))).mean('lat')", "{}.interp(lat=[-10, 5, 45])",
            "{}.differentiate('lat')", "{}.where({}.lat > -10, drop=True)", "({} * {}.lat)",
        )  # fmt: skip
    if "zone" in a.coords and a.zone.ndim:
        yield f"{{}}.groupby('zone').{how}()"
    if "time" in a.indexes:
        yield from (
            "{}.sel(time='2001')", "{}.sel(time=slice('2000-12', '2001-03-10'))",
            f"{{}}.groupby('time.{rng.choice(['month', 'season', 'year'])}').{how}()",
            "({}.groupby('time.month') - {}.groupby('time.month').mean())",
            f"{{}}.resample(time='{rng.choice(['MS', 'QS-DEC', '20D', 'YE'])}').{plain}()",
            "{}.where({}.time.dt.month > 2)",
        )  # fmt: skip


@pytest.mark.parametrize("part", range(4))
def test_chains_of_methods_give_what_xarray_does(part, operands):
    for number in range(25 * int(os.environ.get("CHAINS", "1"))):
        rng = random.Random(f"{os.environ.get('CHAINS_SEED')} {part} {number}")
        text = rng.choice("ttun")
        theirs = operands[1][text]
        for _ in range(rng.randint(2, 4)):
            step = rng.choice(list(steps(theirs, rng)))
            try:
                after = in_xarray(step.replace("{}", "a"), (None, {"a": theirs}))
            except (ValueError, KeyError, IndexError):
                continue
            if after.size:
                text, theirs = step.replace("{}", text), after
            if not theirs.ndim:
                break
        try:
            compare(text, operands, theirs)
        except Exception as error:
            error.add_note(text)
            raise


@pytest.mark.parametrize(
    ("text", "numpy"),
    [
        ("t.mean(axis=0)", None), ("t.sum(1)", None), ("t.max(axis=(0, 2), keepdims=True)", None),
        ("t.cumsum(axis=0)", None), ("t.transpose(2, 0, 1)", None),
        ("t.transpose((1, 0, 2))", None),
        ("t[:1].squeeze(0)", None), ("t[1:] - t[:-1]", None), ("s + s.T", None), ("s @ s", None),
        ("s - s.mean(axis=1)", None), ("s.dot(s)", None),
        ("u.argmax()", None), ("u.std(ddof=1)", None),
        ("t[:, ::-1] - t", None), ("np.mean(t)", None), ("t.values.mean()", "t.mean()"),
        ("w.cumsum()", None), ("t.roll(shift=1, axis=2)", "np.roll(t, 1, 2)"),
        ("u.quantile(0.5, 1)", "np.quantile(u, 0.5, 1)"),
        ("t.roll(1, 0)", "np.roll(t, 1, 0)"), ("t.roll(2)", "np.roll(t, 2)"),
        ("t.diff()", "np.diff(t)"),
        ("t.diff(2, 0)", "np.diff(t, 2, 0)"), ("t.expand_dims(1)", "t[:, None]"),
        ("t.expand_dims(axis=1)", "t[:, None]"), ("s.clip(s[0], 1)", None),
        ("s.clip(0, s.T)", None),
        ("s.transpose() + s", None), ("s[:1].squeeze() + s", None),
        ("s.where(s > 0.5).sum(0)", "np.where(s > 0.5, s, nan).sum(0)"),
        ("(t > 0).where(t, u)", "np.where(t > 0, t, u)"), ("s.cumsum(0) + s.T", None),
    ],
)  # fmt: skip
def test_numpys_spelling_keeps_its_meaning(text, numpy, operands):
    plain = {name: array.values for name, array in operands[1].items()}
    expected = np.asarray(in_xarray(numpy or text, (None, plain)))
    ours = np.asarray(bale.evaluate(text, **operands[0]))
    assert (ours.shape, ours.dtype) == (expected.shape, expected.dtype)
    np.testing.assert_allclose(ours, expected, 1e-5)


def test_without_names_a_method_is_numpys():
    assert np.isnan(float(bale.evaluate("a.mean()", a=[1, np.nan])))
    assert float(bale.evaluate("a.mean('dim_0')", a=[1, np.nan])) == 1


def test_attributes_are_set_kept_and_read(operands):
    def attrs(text):
        return {k: v for k, v in bale.evaluate(text, **operands[0]).attrs.items() if k[0] != "_"}

    assert attrs("t.where(t > 0)") == {"units": "K", "long_name": "temperature"}
    assert attrs("(t - 273.15).assign_attrs(units='degC', n=2)") == {"units": "degC", "n": 2}
    assert attrs("(t * 2).assign_attrs(t.attrs)") == attrs("t")
    assert attrs("u.assign_attrs({'units': t.units})") == {"units": "K"}
    assert attrs("t.mean('time', keep_attrs=False)") == attrs("t.drop_attrs()") == {}


def test_statements_name_values(operands):
    text = "_m = t.mean('time')\n_d = t - _m; (_d * _d).mean('time')"
    compare(text, operands, operands[1]["t"].var("time"))
    with pytest.raises(ValueError, match="several results"):
        bale.evaluate("a = 1; b = 2")


def test_a_result_travels_as_its_calls(operands):
    result = bale.evaluate("x = t.where(w > 0.5).mean('time')", **operands[0])
    assert_same(np.asarray(pickle.loads(pickle.dumps(result))), np.asarray(result))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("t.mean('tiem')", "'tiem'.*time, lat, lon"),
        ("t.maen('time')", "no method 'maen'.*'mean'.*column 3"),
        ("t.plot()", "no method 'plot'"),
        ("t.latitude", "unknown attribute 'latitude'.*lat"),
        ("t.cumsum()", "give a dimension's name or `axis`"),
        ("t.mean", "needs brackets"),
        ("t.mean(['lat', 'lat'])", "twice"),
        ("t.mean('time', axis=0)", "no parameter 'axis'"),
        ("t.mean('time').cumsum(axis='lat')", "axis"),
        ("t.rename(lat='lon')", "two dimensions would be called 'lon'"),
        ("t.transpose('lat')", "name all dimensions"),
        ("t.assign_coords(lat=[1, 2])", "has 2 values along 'lat'"),
        ("t.assign_attrs(bounds='b')", "follows from the labels"),
        ("t.assign_attrs(a=1, a=2)", "'a' twice"),
        ("t.fillna(t.assign_coords(lat=-t.lat))", "differ in 'lat'"),
        ("xr.concat([t, w], 'time')", "differ in their dimensions"),
        ("xr.merge([t])", "xr has no 'merge'; it has DataArray"),
        ("xr", "xr is no array"),
        ("sum({'a': 1})", "must be an array"),
        ("sum(slice(3))", "must be an array"),
        ("{1: 2}", "a key in quotes"),
    ],
)
def test_errors_name_the_cause(text, message, operands):
    with pytest.raises((ValueError, TypeError, KeyError), match=message):
        bale.evaluate(text, **operands[0])
