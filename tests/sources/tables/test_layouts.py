"""Publishers' layouts with made-up numbers. `|` ends a line."""

import gzip
from datetime import date

import pandas as pd
import pytest

from sources.base import SourceError

MONTHS = "monthly", ["2023-11-01", "2023-12-01", "2024-01-01"]
QUARTERS = "quarterly", ["2023-07-01", "2023-10-01", "2024-01-01"]
YEARS = "annual", ["2021-01-01", "2022-01-01", "2023-01-01"]
DAYS = "daily", ["2024-01-12", "2024-01-15", "2024-01-16"]

# Each holds the values 1.5, 2.5 and 3.5 under the name given, picked by the column given.
LAYOUTS = {
    "no header": ("2023-11,1.5|2023-12,2.5|2024-01,3.5", None, "mine", MONTHS),
    "unnamed": ("date,value|2023-11,1.5|2023-12,2.5|2024-01,3.5", None, "mine", MONTHS),
    "newest first, dates last": ("x,when|3.5,2024-01|2.5,2023-12|1.5,2023-11", None, "x", MONTHS),
    "titles, units and notes": (
        "Orders|March 2024|Exported,2024-03-05||Date,x|,EUR|2023-11,1.5||2023-12,2.5|2024-01,3.5"
        "|Total,7.5||Source: survey",
        None, "x", MONTHS,
    ),
    "row numbers": (",date,x|0,2023-11,1.5|1,2023-12,2.5|2,2024-01,3.5", None, "x", MONTHS),
    "a column of remarks": (
        "date,x,who|2023-11,1.5,a|2023-12,2.5,b|2024-01,3.5,", None, "x", MONTHS,
    ),
    "years without a heading": (",x|2021,1.5|2022,2.5|2023,3.5", None, "x", YEARS),
    "years across": ("Year,2021,2022,2023|x,1.5,2.5,3.5|y,1990,1991,1992", "x", "x", YEARS),
    "one row across": ("Nov-23,Dec-23,Jan-24|1.5,2.5,3.5", None, "mine", MONTHS),
    "year and month": ("year,month,x|2023,11,1.5|2023,12,2.5|2024,1,3.5", None, "x", MONTHS),
    "year and quarter": ("YEAR,QUARTER,x|2023,3,1.5|2023,4,2.5|2024,1,3.5", None, "x", QUARTERS),
    "year, month and day": (
        "day,month,year,x|12,1,2024,1.5|15,1,2024,2.5|16,1,2024,3.5", None, "x", DAYS,
    ),
    "year written once": (",,x|2023,Q3,1.5|,Q4,2.5|2024,Q1,3.5", None, "x", QUARTERS),
    "a date beside its parts": (
        "Year,Month,Date,x|2023,11,2023-11-30,1.5|2023,12,2023-12-31,2.5|2024,1,2024-01-31,3.5",
        None, "x", MONTHS,
    ),
    "panel": (
        "country,year,gdp,cpi|UK,2021,1.5,9|UK,2022,2.5,9|UK,2023,3.5,9|US,2021,8,9|US,2022,8,9",
        "UK,gdp", "UK,gdp", YEARS,
    ),
    "numeric identifiers": (
        "id,date,x|7,2023-11,1.5|7,2023-12,2.5|7,2024-01,3.5|8,2023-11,9", "7", "7", MONTHS,
    ),
    "months down, years across": (
        "Month,2023,2024|Jan,,3.5|Feb,,|Nov,1.5,|Dec,2.5,", None, "mine", MONTHS,
    ),
    "BLS grid": (
        "Series Id:,LNS1|Years:,2023 to 2024||Year,Jan,Feb,Nov,Dec,Annual,HALF1"
        "|2023,,,1.5,2.5,9,9|2024,3.5(P),,,,,",
        None, "LNS1", MONTHS,
    ),
    "BLS flat file": (
        "series_id  \tyear\tperiod\t  value\tfootnote_codes|LNS1 \t2023\tM11\t 1.5\t"
        "|LNS1\t2023\tM12\t2.5\t9|LNS1\t2023\tM13\t9\t|LNS1\t2024\tM01\t3.5\t|LNS2\t2024\tM01\t9\t",
        "LNS1", "LNS1", MONTHS,
    ),
    "BLS list": (
        "Series ID,Year,Period,Label,Value|LNS1,2023,M11,2023 Nov,1.5|LNS1,2023,M12,2023 Dec,2.5"
        "|LNS1,2024,M01,2024 Jan,3.5",
        None, "LNS1", MONTHS,
    ),
    "BEA": (
        "Table 1.1.1|[Percent]|Last Revised on: April 25||Line,,2023,2023,2024|Line,,Q3,Q4,Q1"
        "|1,   Gross product,1.5,2.5,3.5|2,Goods,9,9,9|,Addenda:,,,|3,Goods,8,8,---",
        "gross product", "Gross product", QUARTERS,
    ),
    "BEA with merged years": (
        "Line,,2023,,2024,|,,III,IV,I,II|1,Product,1.5,2.5,3.5,|2,Goods,9,9,9,9",
        "Product", "Product", QUARTERS,
    ),
    "ECB portal": (
        "DATE,TIME PERIOD,Rate (FM.Q)|2023-09-30,2023Q3,1.5|2023-12-31,2023Q4,2.5"
        "|2024-03-31,2024Q1,3.5",
        None, "Rate (FM.Q)", QUARTERS,
    ),
    "SDMX, as the ECB, OECD and BIS send it": (
        "DATAFLOW,FREQ,REF_AREA,Reference area,TIME_PERIOD,OBS_VALUE,OBS_STATUS,UNIT_MULT,BASE_PER"
        "|D,Q,DEU,Germany,2023-Q3,1.5,A,0,2015|D,Q,DEU,Germany,2023-Q4,2.5,A,0,2015"
        "|D,Q,DEU,Germany,2024-Q1,3.5,P,0,2015|D,Q,FRA,France,2024-Q1,9,A,0,2015",
        "Germany", "DEU", QUARTERS,
    ),
    "IMF outlook": (
        "ISO\tWEO Subject Code\tCountry\t2021\t2022\t2023\tEstimates Start After"
        "|GBR\tNGDP\tUK\t1.5\t2.5\t3.5\t2022|GBR\tLUR\tUK\t9\tn/a\t--\t2022"
        "|USA\tNGDP\tUS\t9\t9\t9\t2021",
        "NGDP,GBR", "GBR,NGDP", YEARS,
    ),
    "World Bank DataBank": (
        "Country Name,Country Code,2021 [YR2021],2022 [YR2022],2023 [YR2023]"
        "|Morocco,MAR,1.5,2.5,3.5|Angola,AGO,9,..,9|,,,,|Last Updated: 01/28/2025,,,,",
        "Morocco", "MAR", YEARS,
    ),
    "country codes that spell months": (
        "Country Code,MAR,AGO|2021,1.5,9|2022,2.5,9|2023,3.5,9", "MAR", "MAR", YEARS,
    ),
    "Bundesbank": (
        ";BBK01.X;BBK01.X_FLAGS|;Umlaufrendite;|Einheit;Prozent;|Dezimalstellen;2;"
        "|Stand vom;05.02.2024 12:01:02 Uhr;|2023-10;.;Kein Wert vorhanden"
        "|2023-11;1,5;|2023-12;2,5;"
        "|2024-01;3,5;Vorläufiger Wert|;Bemerkung: neu;",
        None, "BBK01.X", MONTHS,
    ),
    "Destatis": (
        "Tabelle: 61111;;;|;;Index;Rate|;;2020=100;in (%)|2023;November;1,5;+9,1"
        "|2023;Dezember;2,5;-|2024;Januar;3,5;+9,2|2024;Februar;...;...|______|Stand: 05.02.2024",
        "Index", "Index", MONTHS,
    ),
    "Bank of England": (
        "Date,Bank Rate [a] IUDBEDR|16 Jan 24,3.5|15 Jan 24,2.5|12 Jan 24,1.5",
        None, "Bank Rate [a] IUDBEDR", DAYS,
    ),
    "Federal Reserve Board": (
        "Series Description,Ten years|Unit:,Percent|Multiplier:,1|Unique Identifier:,H15/RIF"
        "|Time Period,RIF|2024-01-11,ND|2024-01-12,1.5|2024-01-15,2.5|2024-01-16,3.5",
        None, "RIF", DAYS,
    ),
    "Statistics Canada": (
        "REF_DATE,GEO,Sector,UOM_ID,VECTOR,COORDINATE,VALUE,STATUS,DECIMALS"
        "|2023-11,Canada,All,81,v1,1.1,1.5,,1|2023-11,Canada,Farms,81,v2,1.2,9,,1"
        "|2023-12,Canada,All,81,v1,1.1,2.5,E,1|2024-01,Canada,All,81,v1,1.1,3.5,,1",
        "v1", "v1", MONTHS,
    ),
    "Australian quarters, named for their last month": (
        "Title,Prices|Series Start,Sep-2023|No. Obs,3|Series ID,A23|Sep-2023,1.5|Dec-2023,2.5"
        "|Mar-2024,3.5",
        None, "A23", QUARTERS,
    ),
    "ONS": (
        "Title,Output|CDID,ABCD|Release date,11-02-2024|2022,9|2023,9|2023 Q3,9|2023 Q4,9"
        "|2023 NOV,1.5|2023 DEC,2.5|2024 JAN,3.5",
        None, "ABCD", MONTHS,
    ),
    "Haver": (
        ".excel_last,,gdp@usecon|.DESC,,Real GDP|.T1,,20233|.LSOURCE,,BEA"
        "|20233,2023-09-30,1.5|20234,2023-12-31,2.5|20241,2024-03-31,3.5",
        None, "gdp@usecon", QUARTERS,
    ),
    "Bloomberg pairs": (
        "SPX Index,,,CPI Index,|Date,PX_LAST,,Date,PX_LAST|2024-01-11,9,,2023-11-30,1.5"
        "|2024-01-12,9,,2023-12-31,2.5|2024-01-15,9,,2024-01-31,3.5|2024-01-16,9,,,",
        "CPI Index", "CPI Index PX_LAST", MONTHS,
    ),
    "pairs, one of them empty": (
        "Date,a,Date,b,Date,c|2020-01,9,2021-01,,2023-11,1.5|2020-02,9,2021-02,,2023-12,2.5"
        "|2020-03,9,2021-03,,2024-01,3.5|2020-04,9,2021-04,,,",
        "c", "c", MONTHS,
    ),
    "a release date between the values": (
        "quarter,a,release date,b|2023Q3,9,2023-10-26,1.5|2023Q4,9,2024-01-25,2.5"
        "|2024Q1,9,2024-04-25,3.5",
        "b", "b", QUARTERS,
    ),
    "a quarterly column among monthly ones": (
        "date,m,q|2023-07-01,9,1.5|2023-08-01,9,|2023-09-01,9,|2023-10-01,9,2.5|2023-11-01,9,"
        "|2023-12-01,9,|2024-01-01,9,3.5",
        "q", "q", QUARTERS,
    ),
}  # fmt: skip


def lines(text):
    return text.replace("|", "\n")


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_layout_gives_its_series(read, layout):
    text, column, name, (frequency, periods) = LAYOUTS[layout]
    table = read(lines(text), column=column)
    assert table.frequencies == {name: frequency}
    assert list(table.rows["period"]) == list(pd.to_datetime(periods))
    assert list(table.rows["value"]) == [1.5, 2.5, 3.5]
    assert table.complete
    assert table.rows["vintage"].isna().all()


def test_a_wide_file_gives_every_series_unless_one_is_named(read):
    text = lines("date,a,b|2024-01,1,3|2024-02,2,")
    assert list(read(text).rows["series"]) == ["a", "a", "b"]
    assert list(read(text, column="B", series="mine").rows["series"]) == ["mine"]
    with pytest.raises(SourceError, match="--column: 'a', 'b'"):
        read(text, series="mine")
    with pytest.raises(SourceError, match=r"no series 'c'.*'a', 'b'"):
        read(text, column="c")


def test_a_month_of_the_year_is_not_a_series(read):
    with pytest.raises(SourceError, match="no series 'Jan'"):
        read(lines("Year,Jan,Feb|2023,1,2|2024,3,4"), column="Jan")


def test_values_that_look_like_years_stay_values(read):
    table = read(lines("starts,date,permits|1990,2024-01,2001|1991,2024-02,2002|1992,2024-03,2003"))
    assert table.frequencies == {"starts": "monthly", "permits": "monthly"}
    assert list(table.rows["value"]) == [1990, 1991, 1992, 2001, 2002, 2003]


def test_frequency_picks_among_mixed_rows(read):
    table = read(lines(LAYOUTS["ONS"][0]), frequency="annual")
    assert list(table.rows["period"].dt.year) == [2022, 2023]


def test_a_fault_in_another_column_does_not_block_the_chosen_one(read):
    assert len(read(lines("date,a,b|2024-01,1,oops|2024-02,2,3"), column="a").rows) == 2


@pytest.mark.parametrize("form", ["workbook", "old_workbook"])
def test_a_workbook_is_read_from_the_sheet_that_has_data(read, request, form):
    workbook = request.getfixturevalue(form)
    data = [[], [None, "Date", "x"], [None, date(2024, 1, 31), 1.234], [None, date(2024, 2, 29), 2]]
    table = read(workbook(Notes=[["Updated", date(2024, 3, 1)]], Data=data), decimal=",")
    assert list(table.rows["value"]) == [1.234, 2]
    assert list(table.rows["period"]) == list(pd.to_datetime(["2024-01-01", "2024-02-01"]))
    assert "Read sheet 'Data'." in table.notes


def test_one_of_several_data_sheets_must_be_picked(read, workbook):
    book = workbook(A=[["year", "a"], [2020, 1]], B=[["year", "b"], [2020, 2]])
    with pytest.raises(SourceError, match="--sheet: 'A', 'B'"):
        read(book)
    assert list(read(book, sheet="b").frequencies) == ["b"]
    assert list(read(book, column="a").frequencies) == ["a"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("<!DOCTYPE html><p>a, b</p>", "web page"),
        ("date,x", "no column or row of dates"),
        ("a,b|1657,2.5|1667,3.5|1620,1.5", "no column or row of dates"),
        ("date,x|2024-01,1|2024-01,2", "cells B2 and B3"),
        ("date,x|2024-01,1|Febuary,2|2024-03,3", r"cell A3 \('Febuary'\)"),
        ("date,x|2024-01,1|2024-02,2|2024-033,3", "cell A4"),
        ("date,x|2024-011,1|2024-02,2|2024-03,3", "cell A2"),
        ("date,x|2024-01,1|2024-02,2|,3", "cell A4"),
        ("date,x|2024-01,1,234.5|2024-02,999.5", "row 2 has more fields"),
        ("date,x|2024-01,1,5|2024-02,2,5", "row 2 has more fields"),
        ('date,x|2024-01,"1|2024-02,2', r"cell B2 \('\"1'\)"),
        ("date,a|2024-01,1|2024-02,2||date,b|2024-03,3", "second table"),
        ("Year,Oct,Nov,Dec,Jan|2023,1,2,3,4|2024,5,6,7,8", "not a calendar year"),
        ("year,,x|,Q1,1|2023,Q2,2|,Q3,3", "has no year"),
        ("year,,x|2023,Q3,1|,Q4,2|,Q1,3|2024,Q2,4", "needs its year"),
        ("a,date,b,date|1,2024-01,3,2023-01|2,2024-02,4,2023-02", "each date first"),
        ("series,date,value|a,2024-01,1|,2024-02,2|b,2024-01,3", "cell A3"),
        ("date,a,cpi date,b|2024-01,1,2023-01,2|2024-02,1,2023-02,2", "may or may not date"),
    ],
)
def test_a_doubtful_table_is_refused_with_the_cause(read, text, message):
    with pytest.raises(SourceError, match=message):
        read(lines(text))


def test_an_option_that_the_file_cannot_meet_is_refused(read, workbook):
    with pytest.raises(SourceError, match="Leave out --sheet"):
        read("year,x\n2020,1", sheet="A")
    with pytest.raises(SourceError, match=r"no sheet 'B'\. Set --sheet to 'A'"):
        read(workbook(A=[["year", "x"], [2020, 1]]), sheet="B")
    with pytest.raises(SourceError, match="no monthly values"):
        read("year,x\n2020,1", frequency="monthly")


def test_a_format_that_is_no_table_is_named(read):
    with pytest.raises(SourceError, match="compressed"):
        read(gzip.compress(b"year,x\n2020,1"))
    with pytest.raises(SourceError, match="lists or records in 'x'"):
        read(pd.DataFrame({"year": [2020], "x": [[1, 2]]}).to_parquet())
