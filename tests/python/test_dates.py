"""Times that are written to an array with CF's units become its numbers, or are refused."""

import datetime

import bale
import netCDF4
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from numpy.testing import assert_array_equal

DAY = pd.date_range("2000-01-04", periods=1, unit="ns")
ZONE = datetime.timezone(datetime.timedelta(hours=2))
FORMS = {
    "DataArray": xr.DataArray(DAY),
    "index": DAY,
    "index with a zone": DAY.tz_localize("UTC").tz_convert(ZONE),
    "Series": pd.Series(DAY),
    "ndarray": DAY.values,
    "objects": DAY.to_pydatetime(),
    "bale": bale.asarray(DAY.values),
    "scalar": DAY.values[0],
    "list": list(DAY.values),
    "day": np.datetime64("2000-01-04"),
    "Timestamp": DAY[0],
    "date": datetime.date(2000, 1, 4),
    "datetime with a zone": [datetime.datetime(2000, 1, 4, 2, tzinfo=ZONE)],
}


def numbers(dtype, **attrs):
    a = bale.zeros(1, dtype)
    a.attrs.update(attrs)
    return a


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("name", ["a.bale", "a.zarr"])
def test_xarray_reads_the_date_that_was_written(form, name, tmp_path):
    days = pd.date_range("2000-01-01", periods=3)
    bale.save(tmp_path / name, xr.Dataset(coords={"time": days}), sync=False)
    time = bale.open_group(tmp_path / name, "r+", sync=False)["time"]
    time.append(FORMS[form])
    time.insert(0, FORMS[form])
    time[2:3] = FORMS[form]
    read = xr.open_dataset(tmp_path / name, engine="bale").time
    assert_array_equal(read.dt.day, [4, 1, 4, 3, 4])


@pytest.mark.parametrize(
    ("units", "dtype"),
    [
        ("hours since 1900-1-1 0:0:0.0", "int32"),
        ("days since 1999-12-31T18:00:00+00:00", "float32"),
        ("Days since 2010-01-01", "float64"),
        ("seconds since 1600-01-01 00:00:00.5 UTC", "float64"),
        ("microseconds since 1601-01-01", "int64"),
    ],
)
def test_the_numbers_are_those_of_netcdf(units, dtype):
    dates = np.array(["1969-12-31T06", "2000-02-29T12", "2200-01-01"], "M8[ns]")
    a = numbers(dtype, units=units)
    a.append(dates)
    assert a[1:].tolist() == netCDF4.date2num(dates.astype("M8[s]").tolist(), units).tolist()


def test_spans_months_nanoseconds_and_missing_times():
    a = numbers("float64", units="hours")
    a.append([datetime.timedelta(minutes=-90), np.timedelta64(2, "D"), np.timedelta64("NaT")])
    a[:1].fill(np.timedelta64(3600, "s"))
    assert_array_equal(a, [1, -1.5, 48, np.nan])
    a = numbers("int16", units="days since 1500-01-01", calendar="proleptic_gregorian")
    a[0] = np.datetime64("1500-03")
    assert a.tolist() == [59]
    a = numbers("int64", units="nanoseconds since 1970-01-01")
    a[0] = moment = pd.Timestamp("2020-01-01 00:00:00.000000001")
    assert a.tolist() == [moment.value]


@pytest.mark.parametrize(
    ("dtype", "attrs", "time", "message"),
    [
        ("int64", {}, "2000-01-01T12", "no exact number"),
        ("int8", {}, "2001-01-01", "no exact number"),
        ("uint64", {}, "1999-01-01", "no exact number"),
        ("float32", {}, "2020-01-01T00:00:01", "no exact number"),
        ("float64", {"units": "ns since 1970-01-01"}, "2020-01-01T00:00:00.000000001", "no exact"),
        ("int64", {"units": "ns since 1700-01-01"}, "2200-01-01", "no exact number"),
        ("int64", {}, "NaT", "is NaT"),
        ("int64", {}, "1582-10-14", "standard calendar has no date 1582-10-14"),
        ("int64", {"calendar": "noleap"}, "2000-02-29", "noleap calendar has no date"),
        ("int64", {"scale_factor": 2}, "2000-01-01", "scale_factor"),
        ("int64", {"units": "months since 2000-01-01"}, "2000-01-01", "'months since"),
        ("int64", {"units": "days since 2000-01-01 0:0 -6:00"}, "2000-01-01", "no exact number"),
        ("int64", {"units": "days"}, "2000-01-01", "units 'days'"),
        ("int64", {"units": "K"}, "2000-01-01", "units 'K'"),
    ],
)
def test_what_would_not_read_back_is_refused(dtype, attrs, time, message):
    a = numbers(dtype, **{"units": "days since 2000-01-01"} | attrs)
    for write in a.append, a.fill:
        with pytest.raises((TypeError, ValueError), match=message):
            write(np.datetime64(time))
    assert a.tolist() == [0]


def test_a_span_is_no_date_and_a_date_needs_units():
    with pytest.raises(TypeError, match="cannot convert timedelta64"):
        numbers("int64", units="days since 2000-01-01").append(pd.Timedelta(days=1))
    with pytest.raises(TypeError, match="date"):
        numbers("int64").append(datetime.date(2000, 1, 1))
