import pandas as pd
import pytest

from sources.base import SourceError


def rows(table):
    return table.rows.to_csv(index=False, header=False, lineterminator="|")


CHANGES = "GDP,2023-10-01,2024-01-25,1.5|GDP,2023-10-01,2024-02-28,|GDP,2024-01-01,2024-04-25,2.5|"


@pytest.mark.parametrize(
    "text",
    [
        "series,period,vintage,value|" + CHANGES,
        "Value,Vintage,Period,Series|2.5,25 Apr 2024,2024Q1,GDP|1.5,25 Jan 2024,2023Q4,GDP"
        "|NA,28 Feb 2024,2023Q4,GDP",
        "period_start_date,GDP,realtime_start_date,realtime_end_date"
        "|2023-10-01,1.5,2024-01-25,2024-02-27|2024-01-01,2.5,2024-04-25,9999-12-31",
        "period_start_date,GDP,realtime_start_date,realtime_end_date"
        "|2023-10-01,1.5,2024-01-25,2024-02-27|2024-01-01,2.5,2024-04-25,",
    ],
)
def test_a_table_of_changes_keeps_its_withdrawals(read, text):
    table = read(text.replace("|", "\n"))
    assert rows(table) == CHANGES
    assert not table.complete
    assert table.frequencies == {"GDP": "quarterly"}


def test_parquet_reads_as_its_csv_does(read):
    table = read("series,period,vintage,value\n" + CHANGES.replace("|", "\n"))
    assert rows(read(table.rows.to_parquet())) == CHANGES


def test_a_parquet_index_of_periods_dates_the_rows(read):
    frame = pd.DataFrame({"x": [1.234, 2.0]}, pd.period_range("2023Q4", periods=2, freq="Q"))
    assert rows(read(frame.to_parquet())) == "x,2023-10-01,,1.234|x,2024-01-01,,2.0|"


def test_an_empty_vintage_column_is_an_undated_file(read):
    table = read("series,period,vintage,value\na,2024-01,,1\na,2024-02,,\nb,2024-02,,2")
    assert rows(table) == "a,2024-01-01,,1.0|b,2024-02-01,,2.0|"
    assert table.complete


def test_a_vintage_keeps_its_time_in_utc(read):
    table = read("period,vintage,value\n2024Q1,2024-04-25T08:30:00-04:00,1")
    assert table.rows["vintage"][0] == pd.Timestamp("2024-04-25 12:30")


@pytest.mark.parametrize(
    ("headers", "vintages"),
    [
        ("GDP_20190228,GDP_20190328", ["2019-02-28", "2019-03-28"]),
        ("GDP19Q1,GDP19Q2", ["2019-03-31", "2019-06-30"]),
        ("GDP99M12,GDP00M1", ["1999-12-31", "2000-01-31"]),
        ("GDP_2019-02,GDP_2019-03", ["2019-02-28", "2019-03-31"]),
        ("GDP_123118,GDP_011519", ["2018-12-31", "2019-01-15"]),
        ("GDP (Feb 2019),GDP (Mar 2019)", ["2019-02-28", "2019-03-31"]),
    ],
)
def test_a_vintage_column_is_never_dated_before_it_was_known(read, headers, vintages):
    table = read(f"date,{headers}\n1998Q3,1,2\n1998Q4,,3")
    assert table.frequencies == {"GDP": "quarterly"}
    assert list(table.rows["vintage"].unique()) == list(pd.to_datetime(vintages))
    assert list(table.rows["value"]) == [1, 2, 3]
    assert table.complete


@pytest.mark.parametrize(
    "text",
    [
        ",2024-01-25,2024-02-28,2024-04-25\n2023Q4,1,2,2\n2024Q1,,,3",
        "date,2023Q4,2024Q1\n2024-01-25,1,\n2024-02-28,2,\n2024-04-25,2,3",
        "vintage,2023Q4,2024Q1\n2024-01-25,1,\n2024-02-28,2,\n2024-04-25,2,3",
    ],
)
def test_with_dates_both_ways_the_later_ones_are_vintages(read, text):
    assert rows(read(text)).endswith("2023-10-01,2024-04-25,2.0|mine,2024-01-01,2024-04-25,3.0|")


def test_forecast_dates_are_vintages_of_the_quarters_beside_them(read):
    table = read("Forecast Date,2023Q4,2024Q1\n2023-12-08,1,\n2023-12-15,2,\n2023-12-22,2,3")
    assert table.frequencies == {"mine": "quarterly"}
    assert rows(table).endswith("2024-01-01,2023-12-22,3.0|")


def test_base_years_in_headers_are_not_vintages(read):
    assert list(read("year,GDP_2015,GDP_2020\n2001,1,2").frequencies) == ["GDP_2015", "GDP_2020"]


def test_a_row_without_its_vintage_is_refused(read):
    with pytest.raises(SourceError, match="cell B3"):
        read("period,vintage,value\n2024Q1,2024-04-25,1\n2024Q2,,2")
