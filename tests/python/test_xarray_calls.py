"""Everyday calls of xarray: each gives what it does on NumPy's arrays, and none loads the data."""

import operator  # noqa: F401 (for the texts)

import bale
import numpy as np
import pytest
import xarray as xr
from test_xarray import assert_agree, winds

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning", "ignore::FutureWarning")

POINTS = xr.DataArray([1, 3, 2], dims="point")
ALONG_TIME = {"input_core_dims": [["time"]], "dask": "parallelized"}
BY_COLUMN = {
    "input_core_dims": [["time"], ["lat"]],
    "output_core_dims": [["time", "lat"]],
    "dask": "parallelized",
}

LAZY = """
d.u.isel(lat=POINTS, lon=POINTS)
(d.u + 1).isel(lat=POINTS, lon=POINTS)
(d.u + 1).sel(lat=POINTS * 20.0, lon=POINTS * 3.0, method="nearest")
(d.u + 1).isel(lat=[1, 3], lon=[0, 2, 5])
d.u.isel(time=d.v.argmax("time").compute())
d.u.sel(time=d.v.idxmax("time").compute())
d.u.sel(time=d.time.dt.month == 1)
d.u.drop_sel(lon=[0.0, 5.0])
d.u.head(time=3).tail(lat=2).thin(lon=2)
d.u.isel(lat=[0]).squeeze()
d.v.idxmax("time")
d.u.idxmin("lon")
d.v.isel(lat=1, lon=1).idxmax()
d.v.mean(["time", "lat"]).idxmin()
d.idxmax("lat")
d.v.argmax(["lat", "lon"])
d.v.polyfit("time", 1)
d.v.polyfit("lon", 2, skipna=False)
d.v - xr.polyval(d.lon, d.v.polyfit("lon", 1).polyfit_coefficients)
xr.polyval(d.u, xr.DataArray([1.0, 2.0], coords={"degree": [0, 1]}))
d.v.isel(time=[0], lat=[0, 1]).curvefit("lon", lambda x, a, b: a * x + b)
d.u.interpolate_na("time")
d.u.interpolate_na("lat", method="nearest")
d.u.interpolate_na("time", limit=1)
d.v.interp(lon=[1.0, 3.3])
d.v.interp(lon=3.3, lat=10)
d.v.interp(lat=POINTS * 11.0, lon=POINTS * 1.1)
d.v.interp(time="1982-03-10")
d.v.interp(lon=[1.0, 3.3], method="cubic")
d.interp(lat=[-100, 5.0])
d.v.interp_like(d.v.coarsen(lon=3).mean())
d.u.rank("time")
d.u.rank("lon", pct=True)
d.u.dropna("time")
d.u.dropna("lat", how="all")
d.u.where(d.lat > 0, drop=True)
d.u.where(d.u > d.u.mean(), drop=True)
d.u.combine_first(d.v)
d.u.isnull().any("time")
d.u.notnull().all()
d.u.round().isin([1, 2])
d.u.prod("lon")
d.u.var()
d.u.cumprod("lon")
d.v.cumulative("time").sum()
d.u.cumulative("time").max()
d.v.cumulative_integrate("lon")
d.v.differentiate("lat")
d.v.differentiate("time", datetime_unit="D")
d.v.integrate("time", datetime_unit="D")
d.u.quantile(0.5)
d.u.quantile(0.3, ["lat", "lon"], method="nearest", skipna=False)
d.u.reduce(np.sum, "time")
d.u.reduce(np.nanpercentile, "time", q=30)
d.u.rolling(time=3).std()
d.u.rolling(time=3, min_periods=1).sum()
d.u.rolling(time=3).median()
d.u.rolling(time=3).count()
d.u.rolling(lat=3, lon=3, center=True).mean()
d.u.rolling(time=3).construct("window", stride=2)
d.u.rolling(time=3).reduce(np.max)
d.v.rolling(time=3).construct("w").dot(xr.DataArray([0.25, 0.5, 0.25], dims="w"))
d.u.coarsen(lat=2, lon=2, boundary="trim").max()
d.u.coarsen(time=4, boundary="pad").sum()
d.u.coarsen(time=6).construct(time=("half", "month"))
d.u.groupby("time.month").median()
d.u.groupby("time.year").quantile(0.9)
d.u.groupby("time.month").count()
d.u.groupby("time.year").last()
d.u.groupby("time.year").cumsum()
d.u.groupby_bins("lat", [-91, 0, 91]).mean()
d.u.groupby(["time.year", "time.season"]).mean()
d.u.groupby("time.year").fillna(d.v.groupby("time.year").mean())
d.u.resample(time="QS-DEC").sum()
d.u.resample(time="10D").ffill()
d.u.resample(time="10D").asfreq()
d.u.resample(time="10D").nearest()
d.v.resample(time="10D").interpolate()
d.u.weighted(abs(d.v)).mean("time")
d.u.weighted(abs(d.lat)).std("lat")
d.u.weighted(abs(d.lat)).sum_of_weights()
xr.cov(d.u, d.v, "time")
xr.dot(d.u, d.v, dim="time")
d.v @ d.lon
xr.cross(d.u.isel(lon=slice(3)), d.v.isel(lon=slice(3)), dim="lon")
xr.merge([d.u.isel(time=slice(9)), d.v], join="outer")
xr.combine_by_coords([d.isel(time=slice(9, None)), d.isel(time=slice(9))])
xr.align(d.u.isel(lon=slice(4)), d.v.isel(lon=slice(2, 7)), join="outer")[0]
xr.broadcast(d.u.mean("time"), d.v)[0]
d.u.reindex(lat=[-88, 1], method="nearest")
d.u.isel(lon=[0, 0, 1]).drop_duplicates("lon")
d.u.pad(time=2)
d.u.pad(lat=2, mode="edge")
d.u.pad(lat=2, mode="reflect")
d.u.pad(lat=1, mode="mean")
d.u.pad(lat=2, mode="linear_ramp", end_values=0)
d.u.sortby(d.v.mean(["lat", "lon"]).compute())
d.u.assign_coords(lon=(d.lon + 10) % 20).sortby("lon")
d.u.stack(cell=["lat", "lon"]).dropna("cell").unstack()
d.to_stacked_array("feature", ["time"])
d.u.to_dataset("lat")
d.u.convert_calendar("noleap")
d.u.clip(d.v, 3)
d.u.conj().real
xr.full_like(d.u, 2, "int8")
xr.ones_like(d)
d.map(np.fabs)
d.assign(w=lambda x: x.u * x.v)
d.eval("u + v")
np.arctan2(d.u, d.v)
xr.ufuncs.hypot(d.u, d.v)
xr.apply_ufunc(np.add, d.u, d.v, dask="allowed")
xr.apply_ufunc(np.modf, d.v, output_core_dims=[[], []], dask="parallelized")[1]
d.u.unify_chunks()
d.time.where(d.v > 0).min("time")
assigned(d.u + 0, {"time": 0}, 1)
assigned(d.u + 0, {"lat": [1, 2], "lon": slice(2)}, 1)
assigned(d.u + 0, {"time": slice(3)}, d.v[:3])
assigned(d.u.copy(), {"time": -1}, np.nan)
assigned(d.u + 0, {"lat": POINTS, "lon": POINTS}, 1)
assigned(d + 0, {"time": 2}, 0)
operator.iadd(d.u + 0, d.v)
operator.imul(d.copy(deep=True), 2)
assigned(d.u, {"time": 0}, 1)
operator.iadd(d, 1)
d.u.isel(time=d.v.mean(["lat", "lon"]).argmax())
d.u.sel(time=d.v.mean(["lat", "lon"]).idxmax())
d.u.sel(time=d.v.idxmax("time"))
d.v.isel(d.v.argmax(...))
d.v.weighted(abs(d.lat) + 1).quantile(0.5, dim="lat")
xr.apply_ufunc(np.multiply, d.u[:0], 2, dask="parallelized")
xr.apply_ufunc(np.add, d.u.mean("lon"), d.lon, dask="parallelized")
xr.apply_ufunc(np.outer, d.v.mean("lat"), d.lat, **BY_COLUMN, vectorize=True)
xr.apply_ufunc(np.ptp, d.v, **ALONG_TIME, vectorize=True, output_dtypes=["f4"])
""".strip().splitlines()

# These compute at once, and their results are small.
AT_ONCE = """
d.v.argmin(...)
d.v.assign_coords(lon=list("abcdefghi")).idxmax("lon", skipna=False) == "a"
d.u.polyfit("time", 1)
d.u.polyfit("time", 2, skipna=True)
d.u.polyfit("time", 1, full=True)
d.v.polyfit("lon", 1, cov=True)
d.u.isel(lat=2, lon=0).polyfit("time", 1)
d.v.idxmax("time").dt.dayofyear
d.u.equals(d.u + 0)
d.identical(d.copy(deep=True))
d.u.broadcast_equals(d.v)
len(repr(d)) > 0
len(d.u._repr_html_()) > 0
d.nbytes
d.u.mean().item()
float(d.u.max())
d.u.mean(["lat", "lon"]).to_series().sum()
d.mean("time").to_dataframe().shape
""".strip().splitlines()


def assigned(x, key, values):
    x[key] = values
    return x


def parts(result):
    return list(result.values()) if isinstance(result, dict | xr.Dataset) else [result]


@pytest.fixture(scope="module")
def plain():
    values = np.random.default_rng(1).normal(0, 5, (2, 30, 7, 9)).astype("float32")
    values[0, ::7, 2:4] = np.nan
    return winds(*values)


@pytest.fixture(scope="module")
def path(plain, tmp_path_factory):
    path = tmp_path_factory.mktemp("calls") / "a.bale"
    bale.save(path, plain, chunks=(4, 5, 9))
    return path


@pytest.fixture(scope="module")
def ours(path):
    return xr.open_dataset(path)


@pytest.mark.parametrize("text", LAZY + AT_ONCE)
def test_a_call_gives_xarrays_result_without_loading(text, ours, plain, monkeypatch):
    sizes, convert = [0], bale.Array.__array__

    def noting(self, *arguments, **keywords):
        sizes.append(self.size)
        return convert(self, *arguments, **keywords)

    with monkeypatch.context() as patch:
        patch.setattr(bale.Array, "__array__", noting)
        actual = eval(text, globals(), {"d": ours.copy()})
    assert max(sizes) < plain.u.size / 4
    with xr.set_options(use_flox=False):
        expected = eval(text, globals(), {"d": plain.copy(deep=True)})
    for got, wanted in zip(parts(actual), parts(expected), strict=True):
        assert text in AT_ONCE or isinstance(got.data, bale.Array)
        if isinstance(wanted, xr.DataArray):
            assert_agree(got, wanted)
        else:
            assert got == pytest.approx(wanted, rel=1e-4)


def test_assigning_to_an_opened_variable_leaves_the_file(path, plain):
    d, expected = xr.open_dataset(path), plain.copy(deep=True)
    for x in d, expected:
        x.u.loc["1982-03"] = 0
        x["v"] += 1
    assert_agree(d, expected)
    assert_agree(xr.open_dataset(path), plain)


def test_a_region_of_a_store_is_written(ours, plain, tmp_path):
    expected = xr.zeros_like(plain)
    expected.to_zarr(tmp_path, consolidated=False, encoding={"u": {"chunks": (4, 7, 9)}})
    region = {"time": slice(3, 9)}
    (ours + 1)[region].drop_vars(["lat", "lon"]).to_zarr(
        tmp_path, region=region, consolidated=False
    )
    expected[region] = plain[region] + 1
    xr.testing.assert_equal(xr.open_zarr(tmp_path, consolidated=False), expected)


def test_a_function_of_whole_series_reads_maps_a_few_times():
    x = np.random.default_rng(0).random((400, 50, 60))
    reads = []

    class Maps:
        shape, dtype, chunks = x.shape, x.dtype, (1, 50, 60)

        def __getitem__(self, key):
            reads.append(x[key].size)
            return x[key]

    u = xr.DataArray(bale.proxy(Maps()), dims=["time", "lat", "lon"])
    with bale.config(memory="16MB"):
        middle = xr.apply_ufunc(np.median, u, kwargs={"axis": -1}, **ALONG_TIME).values
    np.testing.assert_array_equal(middle, np.median(x, 0))
    assert sum(reads) <= 2 * x.size


def test_a_call_that_xarray_loads_for_warns_beyond_the_budget():
    u = xr.DataArray(bale.ones((1000, 1100)), dims=["time", "x"])
    with bale.config(memory="8MB"), pytest.warns(RuntimeWarning, match="xarray loads all 8800000"):
        assert u.ffill("time").values.all()
