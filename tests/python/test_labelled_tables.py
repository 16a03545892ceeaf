"""Tables whose rows have dates or names."""

import csv

import bale
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from support import assert_same, succeed


def opened(folder, text, **keywords):
    (folder / "a.csv").unlink(missing_ok=True)
    (folder / "a.csv").write_text(text)
    return bale.open(folder / "a.csv", **keywords)


def coordinate(table, name):
    return np.asarray(table.coords[name])


DAYS = ["%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%-m/%-d/%Y", "%d/%m/%Y", "%-d %b %Y", "%d-%b-%y"]
DAYS += ['"%B %-d, %Y"', "%-m/%-d/%y", "%a %d %B %Y", "%d%b%Y", "%Y年%-m月%-d日"]
CLOCKS = {
    "": "D",
    "T%H:%M:%S": "s",
    " %H:%M": "min",
    " %-I:%M:%S %p": "s",
    " %-I%p": "h",
    ";%H:%M:%S": "s",
    ";%I:%M %p": "min",
    " %H:%M:%S.%fZ": "us",
}


@pytest.mark.parametrize("day", DAYS)
def test_dates_in_any_spelling(tmp_path, rng, day):
    for clock, unit in CLOCKS.items():
        if '"' in day and not clock.startswith(";") and clock:
            continue
        times = pd.to_datetime(rng.integers(0, 2 * 10**15, 40), unit="us").floor(unit)
        rows = [f"{time.strftime(day + clock)};{i},5" for i, time in enumerate(times)]
        header = "when;at;t" if ";" in clock else "when;t"
        table = opened(tmp_path, "\n".join([header, *rows]))
        assert (table.dims, set(table.coords)) == (("when", "column"), {"when", "column"})
        assert (coordinate(table, "when") == times.values).all(), clock
        assert_same(table, np.arange(40)[:, None] + 0.5)


@pytest.mark.parametrize(
    ("cells", "order", "expected"),
    [
        (["2001-03", "2001-04"], None, ["2001-03-01", "2001-04-01"]),
        (["Mar 2001", "4/2001"], None, ["2001-03-01", "2001-04-01"]),
        (["Mar-01"], "dmy", ["2001-03-01"]),
        (["3/4/2001"], "dmy", ["2001-04-03"]),
        (["3/4/2001", "2001-05-06"], "mdy", ["2001-03-04", "2001-05-06"]),
        (["1/1/2001", "2/2/2001"], None, ["2001-01-01", "2001-02-02"]),
        (["01/02/03"], "ymd", ["2001-02-03"]),
        (["20010304", "2001030412"], "ymd", ["2001-03-04", "2001-03-04T12"]),
        (["20010304T1230Z"], None, ["2001-03-04T12:30"]),
        (["2001-03-04T00:30+01:00"], None, ["2001-03-03T23:30"]),
        (["2001-03-04 20:00 -0530"], None, ["2001-03-05T01:30"]),
        (["2001-03-04 24:00", "2001-03-04 12:05 AM"], None, ["2001-03-05", "2001-03-04T00:05"]),
        (["Sun Mar  4 13:05:00 2001"], None, ["2001-03-04T13:05"]),
        (["4. März 2001", "21st Sept 1850"], None, ["2001-03-04", "1850-09-21"]),
        (["2001-03-04 00:00:00.000000001", "NA"], None, ["2001-03-04T00:00:00.000000001", "NaT"]),
    ],
)
def test_rarer_dates(tmp_path, cells, order, expected):
    table = opened(tmp_path, "".join(f"{cell},7\n" for cell in cells), date_order=order)
    np.testing.assert_array_equal(coordinate(table, "time"), np.array(expected, "M8[ns]"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("d,x\n1/1/2001,1\n3/4/2001,1\n", "line 3, column 1: '3/4/2001' is ambiguous.*date_order"),
        ("d,x\n14/03/01,1\n", "ambiguous.*'ymd' or 'dmy'"),
        ("d,x\n13/4/2001,1\n4/13/2001,1\n", "line 3, column 1: '4/13/2001' is not a date"),
        ("d,x\n2001-02-28,1\n2001-02-30,1\n", "line 3, column 1: '2001-02-30' is not a date"),
        ("d,x\n2001-02-28 12:00 CET,1\n", "line 2, column 1: .* is not a date"),
        ("d,x\n2001-02-28 12:00Z,1\n2001-02-28 13:00,1\n", "with a zone and times without"),
        ("d,x\n12/31/68,1\n1/1/69,1\n", "four digits"),
        ("d,x\n2001-02-28,1\nTotal,1\n", "line 3, column 1: 'Total' is not a date"),
        ("d,x\n2001-02-28,1\n,1\n", "line 3, column 1: '' is not a date"),
        ("d,x\nsoon,1\n2001-02-28,1\n", "line 2, column 1: 'soon' is not a date"),
        ("d,x\n2001-02-27,oops\n2001-02-28,1\n", "line 2, column 2: 'oops' is not a number"),
        ("d,x\n2001-02-27,1\n2001-02-28,oops\n", "line 3, column 2: 'oops' is not a number"),
        ("d,x\n2001-02-27,1\nd,x\n2001-02-28,1\n2001-03-01,1\n", "line 3"),
        ("n,x\nBonn,oops\nKiel,1\n", "line 2, column 2: 'oops' is not a number"),
        ("n,x\nBonn,1\n7,1\nKiel,1\n", "line 2, column 1: 'Bonn' is not a number.*index_col"),
        ("n,x,y\nBonn,1,12%\nKiel,1,7%\n", "line 2, column 3: '12%' is not a number"),
        ("country,2020,2021\nFR,1,2\n", "if that line is the header"),
    ],
)
def test_doubt_and_mistakes_are_named(tmp_path, text, message):
    with pytest.raises(ValueError, match=message):
        opened(tmp_path, text)


def test_each_column_of_text_is_a_coordinate(tmp_path):
    text = "Rain\nHeight;120\n\nStation name;Date/Time;mm;flag;hours\n"
    text += 'NA;2001-03-04;;;\n"Köln ""Süd""";2001-03-05;1,5;;2\nKiel;2001-03-06;3;est;4\n'
    table = opened(tmp_path, text)
    assert table.dims == ("Date_Time", "column")
    assert_same(table, [[np.nan, np.nan], [1.5, 2], [3, 4]])
    assert coordinate(table, "Station_name").tolist() == ["NA", 'Köln "Süd"', "Kiel"]
    assert coordinate(table, "flag").tolist() == ["", "", "est"]
    assert coordinate(table, "column").tolist() == ["mm", "hours"]
    dataset = xr.open_dataset(tmp_path / "a.csv", engine="bale")
    assert dataset.attrs["title"] == ["Rain", "Height;120"]
    assert dataset.table.sel(Date_Time="2001-03-06", column="mm") == 3


def test_index_col_makes_any_column_a_coordinate(tmp_path):
    text = "id,year,x\n007,2001,1\n12,2002,2\n"
    assert opened(tmp_path, text).shape == (2, 3)
    table = opened(tmp_path, text, index_col=["year", 0])
    assert (table.dims, table.tolist()) == (("year", "column"), [[1], [2]])
    assert coordinate(table, "year").tolist() == [2001, 2002]
    assert coordinate(table, "id").tolist() == ["007", "12"]
    with pytest.raises(KeyError, match="no column .*day"):
        opened(tmp_path, text, index_col="day")


def test_monthly_means_from_table_to_table(tmp_path, rng):
    days = pd.date_range("2000-01-01", periods=20_000, freq="6h", name="date")
    frame = pd.DataFrame(rng.normal(size=(len(days), 2)), days, ["low", "high"])
    frame.to_csv(tmp_path / "a.csv", date_format="%d/%m/%Y %H:%M")
    source, target = f"x={tmp_path}/a.csv", tmp_path / "b.csv"
    succeed("eval", 'x.resample(date="MS").mean()', source, "-o", target)
    found = pd.read_csv(target, index_col=0, parse_dates=True)
    expected = frame.resample("MS").mean()
    pd.testing.assert_frame_equal(found, expected, check_freq=False, check_index_type=False)
    succeed("eval", 'x.sel(date="2003-02", column="high")', source, "-o", target, "--force")
    back, expected = bale.open(target), frame.loc["2003-02", ["high"]]
    assert_same(back, expected.values)
    assert (coordinate(back, "date") == expected.index.values).all()


def test_names_stay_text_and_read_back(tmp_path):
    names = ["=1+1", "@x", "007", "2001-03-04", 'a,"b"', "NA", "#1", "12%", "é", ""]
    labels = {"site": names, "level": [850.0, 500.0]}
    xr.DataArray(np.ones((10, 2)), labels, name="t").to_netcdf(tmp_path / "a.nc")
    bale.save(tmp_path / "a.csv", bale.open(tmp_path / "a.nc"))
    with open(tmp_path / "a.csv", newline="") as file:
        rows = list(csv.reader(file))
    assert [rows[0], rows[1][0], rows[2][0]] == [["site", "'850.0", "'500.0"], "'=1+1", "'@x"]
    assert coordinate(bale.open(tmp_path / "a.csv"), "site").tolist() == names


def test_dates_of_other_calendars_are_written(tmp_path):
    time = ("time", [58, 59.5], {"units": "days since 2001-01-01", "calendar": "360_day"})
    xr.Dataset({"t": ("time", [1, 2])}, {"time": time}).to_netcdf(tmp_path / "a.nc")
    succeed("convert", tmp_path / "a.nc", tmp_path / "a.csv")
    expected = "time,t\n2001-02-29 00:00:00,1\n2001-02-30 12:00:00,2\n"
    assert (tmp_path / "a.csv").read_text() == expected


@pytest.mark.parametrize("units", [",mm,°C", "UTC,mm,degree_C", "yyyy-mm-dd,[mm],[K]", "-,-,-"])
def test_line_of_units_is_no_header(tmp_path, units):
    table = opened(tmp_path, f"date,rain,warmth\n{units}\n2001-03-04,1,2\n")
    assert (table.dims, table.tolist()) == (("date", "column"), [[1, 2]])
    assert coordinate(table, "column").tolist() == ["rain", "warmth"]


def test_several_series_are_columns(tmp_path):
    days = pd.date_range("2001-03-04", periods=2, name="date")
    frame = pd.DataFrame({"low": [1.5, np.nan], "high": [3.0, 4.0]}, days)
    frame.to_xarray().to_netcdf(tmp_path / "a.nc")
    succeed("convert", tmp_path / "a.nc", tmp_path / "a.csv")
    expected = "date,low,high\n2001-03-04,1.5,3.0\n2001-03-05,NaN,4.0\n"
    assert (tmp_path / "a.csv").read_text() == expected
    low, high = (bale.open(tmp_path / "a.nc", name=name) for name in frame)
    bale.save(tmp_path / "b.csv", {"low": low + 0, "high": high + 0})
    assert (tmp_path / "b.csv").read_text() == expected
    with pytest.raises(ValueError, match="'date'"):
        bale.save(tmp_path / "c.csv", {"low": low[:1], "high": high[1:]})
