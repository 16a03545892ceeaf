"""Times in every CF calendar and spelling of units, beside cftime and xarray."""

import datetime

import bale
import cftime
import numpy as np
import pytest
import xarray as xr
from numpy.testing import assert_array_equal

CALENDARS = ["standard", "proleptic_gregorian", "julian", "noleap", "all_leap", "360_day"]
FIELDS = {
    **{name: name for name in ["year", "month", "day", "hour", "minute", "second", "microsecond"]},
    "dayofyear": "dayofyr",
    "dayofweek": "dayofwk",
    "days_in_month": "daysinmonth",
}
pytestmark = pytest.mark.filterwarnings("ignore::cftime.CFWarning")


def times(numbers, units, calendar="standard"):
    a = bale.asarray(np.asarray(numbers))
    a.attrs.update(units=units, calendar=calendar, _ARRAY_DIMENSIONS=["time"])
    return a


def of(text, t, **others):
    return np.asarray(bale.evaluate(text, t=t, **others))


def check_fields(numbers, units, calendar):
    t, dates = times(numbers, units, calendar), cftime.num2date(numbers, units, calendar)
    for ours, theirs in FIELDS.items():
        assert_array_equal(of(f"t.dt.{ours}", t), [getattr(d, theirs) for d in dates], ours)


@pytest.mark.parametrize("calendar", [*CALENDARS, "Gregorian", "365_day", "366_day"])
def test_dates_are_those_of_cftime(calendar, rng):
    around_the_reform = np.arange(-330, 130) + 0.25
    millennia = rng.uniform(-2e6, 2e6, 200)
    hours = rng.integers(0, 3_000_000, 200) / 24
    numbers = np.concatenate([around_the_reform, millennia, hours])
    check_fields(numbers, "days since 1582-10-01", calendar)


@pytest.mark.parametrize("dtype", ["int16", "uint8", "float32"])
@pytest.mark.parametrize(
    ("units", "calendar"),
    [
        ("hours since 1-1-1 00:00:0.0", "standard"),
        ("Hrs since 1900-1-1 6:30", "standard"),
        ("d since 1999-12-31T18:00:00Z", "julian"),
        ("min since 1992-10-8 15:15:42.5 -6:00", "standard"),
        ("msec since 2000-01-01 00:00:00 +0530", "noleap"),
        ("s since 1970-01-01 00:00:00 UTC", "standard"),
        ("days since -4713-01-01 12:00", "julian"),
        ("days since 0000-02-30", "360_day"),
        ("days since 850-1-1", "all_leap"),
        ("months since 1960-01-01", "360_day"),
        ("common_years since 0001-01-01", "noleap"),
    ],
)
def test_units_are_read_as_cftime_reads_them(units, calendar, dtype):
    check_fields(np.array([0, 1.3, 59.7, 255]).astype(dtype), units, calendar)


def test_cdo_spells_dates_as_digits():
    t = times([20010230.0, 20011230.75, 10101 + 1 / 3], "day as %Y%m%d.%f", "360_day")
    spelled = ["2001-02-30 00:00:00", "2001-12-30 18:00:00", "0001-01-01 08:00:00"]
    assert of("t.dt.strftime('%Y-%m-%d %H:%M:%S')", t).tolist() == spelled
    t.append(np.datetime64("2002-03-04T06"))
    assert t[-1] == 20020304.25


@pytest.mark.parametrize(
    ("number", "units", "calendar", "message"),
    [
        (1, "months since 2000-01-01", "standard", "no fixed length"),
        (1, "days since 2001-02-29", "standard", "has no date"),
        (1, "days since 1582-10-10", "standard", "has no date"),
        (1, "days since 1 December 1950", "standard", "is no date"),
        (1, "days since 2000-01-01 0:0 CET", "standard", "is no date"),
        (1, "days since 2000-01-01", "lunar", "'lunar' is none of"),
        (1e36, "days since 2000-01-01", "standard", "years away"),
        (2**62, "days since 2000-01-01", "standard", "years away"),
        (20010229, "day as %Y%m%d.%f", "standard", "spells no date"),
        (1, "days", "standard", "spans of time"),
        (1, "K", "standard", "not those of times"),
    ],
)
def test_what_is_no_date_is_refused(number, units, calendar, message):
    with pytest.raises((TypeError, ValueError), match=message):
        of("t.dt.year", times([number], units, calendar))


@pytest.mark.parametrize("calendar", CALENDARS)
def test_a_date_is_written_under_its_own_name(calendar):
    dates = np.array(["1400-02-28T06", "1582-10-15", "2000-03-01T12"], "M8[s]")
    a = times(np.zeros(0), units := "hours since 1-1-1 0:0 -6:00", calendar)
    a.append(dates)
    named = [cftime.datetime(*d.timetuple()[:6], calendar=calendar) for d in dates.tolist()]
    assert_array_equal(a, cftime.date2num(named, units, calendar))


@pytest.fixture(scope="module", params=["standard", "noleap", "360_day"])
def series(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("series") / "a.nc"
    attrs = {"units": "hours since 1999-12-20", "calendar": request.param}
    time = xr.Variable("time", np.arange(0, 12000, 21.0), attrs)
    xr.DataArray(np.arange(time.size), {"time": time}, name="t").to_netcdf(path)
    return bale.open(path, name="t"), xr.load_dataarray(path)


@pytest.mark.filterwarnings("ignore:dt.*deprecated")
@pytest.mark.parametrize(
    "text",
    [
        *(f"t.time.dt.{name}" for name in ["season", "is_leap_year", "days_in_year"]),
        "t['time.month']",
        "t.time.dt.strftime('%Y %y %F %T')",
        "t.time.dt.strftime('%m-%d %Hh, %a %j %B %%')",
        *(f"t.time.dt.{name}('6h').dt.hour" for name in ["floor", "ceil", "round"]),
        "t.time.dt.floor('D') == t.time",
        "t.time >= t.time[100]",
        "(t.time - t.time[9]).dt.days",
        "(t.time - t.time[9]).dt.seconds",
        "(t.time - t.time.min()).dt.total_seconds()",
        "t.time.diff('time').dt.total_seconds()",
        "t.time.max().dt.month",
    ],
)
def test_dates_in_expressions_are_those_of_xarray(series, text):
    ours, theirs = of(text, series[0]), eval(text, {"t": series[1]})
    assert_array_equal(ours, theirs)
    assert ours.dtype.kind == theirs.dtype.kind.replace("O", "U")


def test_dates_compare_with_text(series):
    expected = (series[1].time.dt.year * 100 + series[1].time.dt.month) >= 200003
    assert_array_equal(of("t.time >= '2000-03-01'", series[0]), expected)


@pytest.mark.parametrize("text", ["t.time > 100", "t.time * 2", "t.time + 1", "t.time + t.time"])
def test_dates_are_no_numbers(series, text):
    if "+ 1" in text and series[1].time.dtype.kind == "M":
        pytest.skip("NumPy adds one unit")
    with pytest.raises(TypeError):
        of(text, series[0])


@pytest.mark.filterwarnings("ignore:dt.*deprecated")
def test_datetime64_has_the_fields_of_pandas():
    dates = np.datetime64("2019-12-20", "ns") + np.arange(400) * np.timedelta64(86400 * 10**9 + 7)
    flags = [f"is_{p}_{end}" for p in ["month", "quarter", "year"] for end in ["start", "end"]]
    for values in dates, np.append(dates, np.datetime64("NaT", "ns")):
        for name in [*FIELDS, *flags, "nanosecond", "season", "is_leap_year"]:
            theirs = getattr(xr.DataArray(values).dt, name).values
            np.testing.assert_array_equal(of(f"t.dt.{name}", values), theirs, name, strict=True)
    assert_array_equal(of("t.dt.week", dates), xr.DataArray(dates).dt.isocalendar().week)
    assert_array_equal(of("t.dt.date", dates), dates.astype("M8[D]"))


def test_quarters_and_moved_dates_in_any_calendar(series):
    ours, theirs = series
    assert_array_equal(of("t.time.dt.quarter", ours), (theirs.time.dt.month + 2) // 3)
    moved = theirs.indexes["time"] + datetime.timedelta(hours=63)
    assert_array_equal(of("(t.time + (t.time[3] - t.time[0])).dt.day", ours), moved.day)
