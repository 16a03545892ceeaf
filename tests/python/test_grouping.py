"""`groupby` and `resample` in expressions give what xarray gives, or an error."""

import bale
import numpy as np
import pytest
import xarray as xr
from labelled import assert_like_xarray, saved


def field(calendar, days, seed=0):
    random = np.random.default_rng(seed)
    values = random.normal(size=(len(days), 5, 4)).astype("f4")
    values[random.random(values.shape) < 0.2] = np.nan
    values[:, 2, 3] = np.nan
    coords = {
        "time": ("time", days, {"units": "days since 1999-11-20", "calendar": calendar}),
        "lat": np.linspace(60, -60, 5),
        "lon": [0, 90, 180, 270],
        "zone": ("lat", ["b", "a", "b", "c", "a"]),
        "basin": (("lat", "lon"), np.where(np.eye(5, 4), np.nan, random.integers(3, size=(5, 4)))),
    }
    return xr.DataArray(values, coords, ("time", "lat", "lon"))


@pytest.fixture(scope="module", params=["standard", "360_day"])
def both(request, tmp_path_factory):
    days = np.concatenate([np.arange(0, 500, 2.25), np.arange(600, 800, 2.25)])
    return saved(tmp_path_factory.mktemp("groups") / "t.nc", field(request.param, days))


def check(both, text):
    with xr.set_options(use_flox=False):
        expected = eval(text, {"t": both[1], "np": np})
    assert_like_xarray(bale.evaluate(text, t=both[0]), expected)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(
    "text",
    [
        *(
            f"t.groupby('time.season').{name}()"
            for name in [
                "mean",
                "sum",
                "prod",
                "min",
                "max",
                "median",
                "std",
                "var",
                "count",
                "first",
                "last",
            ]
        ),
        "t.groupby('time.month').mean(skipna=False)",
        "t.groupby('time.month').sum(min_count=12)",
        "t.groupby('time.month').std(ddof=1)",
        "t.groupby('time.month').first(skipna=False)",
        "t.groupby('time.year').mean(['time', 'lon'])",
        "t.groupby('time.year').max(...)",
        "t.groupby('time.year').quantile(0.9)",
        "t.groupby('time.year').quantile([0.1, 0.5])",
        "(t > 1).groupby('time.year').any()",
        "(t > 0).groupby('time.year').sum()",
        "t.groupby('zone').mean()",
        "t.groupby('basin').mean()",
        "t.groupby(t.lat > 0).mean()",
        "t.groupby(['time.year', 'zone']).mean()",
        "t.groupby(['time.year', 'time.month']).max()",
        "t.transpose('lat', 'time', 'lon').groupby('time.month').mean()",
        "t.groupby('time.month') - t.groupby('time.month').mean()",
        "t.groupby('time.month').max() / t.groupby('time.month')",
        "t.groupby('time.season') > t.groupby('time.season').median()",
        "t.groupby('time.dayofyear') - t.sel(time='2000').groupby('time.dayofyear').mean()",
        "t.groupby(t.time.dt.strftime('%m-%d')) - t.groupby(t.time.dt.strftime('%m-%d')).mean()",
        "t.groupby('zone') * t.groupby('zone').mean(...)",
        "t.resample(time='MS').mean()",
        "t.resample(time='MS').sum()",
        "t.resample(time='MS').count()",
        "t.resample(time='QS-DEC').last()",
        "t.resample({'time': 'YE'}).quantile(0.25)",
        "t.resample(time='10D', origin='start').min()",
        "t.resample(time='100h', origin='epoch', offset='5h').min()",
        "t.resample(time='MS').mean().groupby('time.month').std()",
    ],
)
def test_groups_are_xarrays(both, text):
    check(both, text)


@pytest.mark.parametrize("calendar", ["standard", "noleap", "360_day"])
def test_bins_are_those_of_pandas_and_cftime(calendar, tmp_path):
    random = np.random.default_rng(1)
    days = np.unique(np.r_[11, 41, 42, random.integers(0, 3000, 60) / 4])
    both = saved(tmp_path / "t.nc", field(calendar, days)[:, 1, 1])
    frequencies = [
        "MS",
        "ME",
        "2MS",
        "5ME",
        "QS",
        "QE",
        "QS-DEC",
        "2QE-FEB",
        "YS",
        "YE",
        "YS-JUL",
        "YE-JUN",
        "7D",
        "30D",
        "500h",
    ]
    for frequency in frequencies + ["W", "2W-WED"] * (calendar == "standard"):
        for closed in None, "left", "right":
            label = [None, "left", "right"][random.integers(3)]
            check(both, f"t.resample(time={frequency!r}, closed={closed!r}, label={label!r}).max()")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("t.groupby('height').mean()", "height"),
        ("t.groupby('time.month').mean('lat')", "must include the grouped dimension 'time'"),
        ("t.groupby('time.month') - t.mean('time')", "needs the dimension 'month'"),
        ("t.groupby('time.month')", "groupby"),
        ("t.resample(time='M').mean()", "unknown frequency 'M'; write MS"),
        ("t.resample(lat='MS').mean()", "lat"),
        ("t.isel(time=[3, 1]).resample(time='MS').mean()", "must ascend"),
        ("t.resample(time='1us').mean()", "the limit is"),
    ],
)
def test_what_cannot_be_grouped_names_the_cause(both, text, cause):
    with pytest.raises((ValueError, TypeError, KeyError), match=cause):
        bale.evaluate(text, t=both[0])


def test_bins_have_bounds_if_their_times_do(tmp_path):
    days = np.arange(10.0, 70)
    time = ("time", days + 0.5, {"units": "days since 2001-01-01", "bounds": "bounds"})
    variables = {"t": ("time", days), "bounds": (("time", "nv"), np.c_[days, days + 1])}
    xr.Dataset(variables, {"time": time}).to_netcdf(tmp_path / "a.nc")
    monthly = bale.evaluate("t.resample(time='MS').mean()", t=bale.open(tmp_path / "a.nc"))
    bale.save(tmp_path / "b.nc", monthly)
    bounds = xr.load_dataset(tmp_path / "b.nc", decode_times=False).bounds
    assert bounds.values.tolist() == [[10, 31], [31, 59], [59, 70]]
