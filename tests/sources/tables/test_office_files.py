"""Files laid out as statistical offices publish them, with made-up numbers. `|` ends a line."""

import io
import subprocess
import sys
from datetime import date

import pandas as pd
import pytest
from babel.dates import get_month_names

from sources.base import SourceError


def lines(text):
    return text.replace("|", "\n")


def values(table):
    return {name: list(own) for name, own in table.rows.groupby("series")["value"]}


def periods(table):
    return sorted({f"{day:%Y-%m}" for day in table.rows["period"]})


def notes(table):
    return " ".join(table.notes)


def shop_sales(months, *rows):
    top = [["Shop sales: 2022"], ["[Millions]"], [], ["NAICS Code", "Kind of Business"]]
    return [*top, [None, None, *months], [None, "NOT ADJUSTED"], *rows, [], ["(p) Preliminary"]]


@pytest.mark.parametrize("figures", [(1874, 1874, 1819), (2021, 2021, 2020), (2001, 2002, 2003)])
@pytest.mark.parametrize("order", [1, -1])
def test_figures_that_look_like_years_are_not_dates(read, workbook, figures, order):
    rows = [[442, "Beds", *figures], [445, "Food", 7000, 7000, 6500]][::order]
    table = read(workbook(A=shop_sales(["Jan. 2022(p)", "CY CUM", "PY CUM"], *rows)))
    assert values(table) == {"Beds": [figures[0]], "Food": [7000]}
    assert periods(table) == ["2022-01"]
    assert "running totals: 'CY CUM', 'PY CUM'" in notes(table)


def test_blocks_are_told_apart_by_their_headings_and_totals_take_no_code(read, workbook):
    rows = [[None, "Shops, total", 9, 10, 19], ["4411,4412", "Cars", 4, "(S)", "(S)"]]
    rows += [[722, "Cafes", 5, 6, 11], [None, "ADJUSTED(2)"], [None, "Shops, total", 8, 7]]
    book = workbook(A=shop_sales(["Apr. 2022", "May 2022", "TOTAL"], *rows, [722, "Cafes", 3, 2]))
    assert values(read(book)) == {
        "NOT ADJUSTED,Shops, total": [9, 10],
        "NOT ADJUSTED,Cars": [4],
        "NOT ADJUSTED,Cafes": [5, 6],
        "ADJUSTED(2),Shops, total": [8, 7],
        "ADJUSTED(2),Cafes": [3, 2],
    }
    assert list(read(book, column="adjusted,722").rows["value"]) == [3, 2]
    with pytest.raises(SourceError, match="2 series that match 'Shops, total'"):
        read(book, column="Shops, total")


LONG_NOTE = "Joined to the newer accounts by growth rates " * 4
READINGS = {
    "a column of notes": (
        "Country,Subject Descriptor,Units,Scale,Country/Series-specific Notes,2021,2022,Estimates Start After"
        "|Arland,Output,Crowns,Billions,See a,1,2,2021|Arland,Output,Dollars,Billions,See b,3,4,2021"
        "|Arland,Debt,Percent,,See c,5,n/a,0|Borovia,Debt,Percent,,See d,7,8,2020||Outlook, 2023",
        {"Arland,Output,Crowns": [1, 2], "Arland,Output,Dollars": [3, 4], "Arland,Debt": [5], "Borovia,Debt": [7, 8]},
    ),
    "long notes under another header": (
        f"Country,Subject,Method,2021,2022|Arland,Debt,{LONG_NOTE}a,1,2|Arland,Jobs,{LONG_NOTE}b,3,4"
        f"|Borovia,Debt,{LONG_NOTE}c,5,6|Borovia,Jobs,{LONG_NOTE}d,7,8",
        {"Arland,Debt": [1, 2], "Arland,Jobs": [3, 4], "Borovia,Debt": [5, 6], "Borovia,Jobs": [7, 8]},
    ),
    "line numbers for labels that repeat": (
        "Table 1|Last Revised on: April 25|Line,,2021,2022|1,Exports,1,2|2,  Goods,3,4|3,Imports,5,6"
        "|4,  Goods,7,8|,Addenda:,,|5,Final sales,9,10",
        {"Exports": [1, 2], "2,Goods": [3, 4], "Imports": [5, 6], "4,Goods": [7, 8], "Final sales": [9, 10]},
    ),
    "an outer label written once, and rows of units": (
        '"Labour, last months" 1 2|"",,"Canada",|"Item","Data type","May 2018","June 2018"|"","","Persons",'
        '|"Jobs 9","Adjusted","1,596.2","1,628.0"|,"Trend","1,618.3","1,630.4"|"","","2012=100",'
        '|"Hours","Adjusted","5.8","F"|,"Trend","..",".."||Footnotes:|1,"Under 1,500, "small"."',
        {"Jobs 9,Adjusted": [1596.2, 1628], "Jobs 9,Trend": [1618.3, 1630.4], "Hours": [5.8]},
    ),
    "a region over each run of months": (
        "Geography,East,,West,|Product,May 2018,June 2018,May 2018,June 2018|,2002=100,,,|Food,1,2,3,4|Fuel,5,6,7,8",
        {"East,Food": [1, 2], "West,Food": [3, 4], "East,Fuel": [5, 6], "West,Fuel": [7, 8]},
    ),
    "regions over products, with time down": (
        "Geography,East,,West,|Product,Food,Fuel,Food,Fuel|Reference period,2002=100,,,|May 2018,1,2,3,4",
        {"Food East": [1], "Fuel East": [2], "Food West": [3], "Fuel West": [4]},
    ),
    "blocks that each repeat the years": (
        "Nominal|Item,2021,2022|Food,1,2|Fuel,3,4||Real|Item,2021,2022|Food,5,6|Fuel,7,8",
        {"Nominal,Food": [1, 2], "Nominal,Fuel": [3, 4], "Real,Food": [5, 6], "Real,Fuel": [7, 8]},
    ),
    "blocks with time down": (
        "date,a,b|Nominal|2024-01,1,3|2024-02,2,4|Real|2024-01,5,7|2024-02,6,8",
        {"Nominal,a": [1, 2], "Nominal,b": [3, 4], "Real,a": [5, 6], "Real,b": [7, 8]},
    ),
    "a heading over several columns": (
        "year,Output,Trade,,,Income|,,Net,Exports,Imports,|2021,1,2,3,4,5",
        {"Output": [1], "Net Trade": [2], "Exports Trade": [3], "Imports Trade": [4], "Income": [5]},
    ),
    "a title that holds a number": ("Updated March 5, 2024|Item,2021,2022,2023|Food,1,2,3", {"Food": [1, 2, 3]}),
    "month codes": ("199001 *M,.excel_last,A@X|.NT,,2|199001,1990-01-31,1|199002,1990-02-28,2", {"A@X": [1, 2]}),
    "quarter codes": ("19901 19902,.excel_last,A@X|19901,1990-03-31,1|19902,1990-06-30,2", {"A@X": [1, 2]}),
    "year codes": ("1990 *Y,.excel_last,A@X|1990,1990-12-31,1|1991,1991-12-31,2", {"A@X": [1, 2]}),
    "day codes on the right": ("date,a,stamp|1990-01-05,1,19900105|1990-01-12,2,19900112", {"a": [1, 2]}),
    "codes in blocks side by side": (
        "199001 *M,Date,A@X,,19901 *Q,Date,B@X|199001,1990-01-31,1,,19901,1990-03-31,3|199002,1990-02-28,2,,19902,1990-06-30,4",
        {"A@X": [1, 2], "B@X": [3, 4]},
    ),
    "a column beside all four quarters": ("Year,Q1,Q2,Q3,Q4,Weight|2023,1,2,3,4,9", {"mine": [1, 2, 3, 4]}),
    "quarter codes alone": (
        "19901 *Q,A@X|.DESC,Output|19901,1|19902,2|19903,3|19904,4|19911,5", {"A@X": [1, 2, 3, 4, 5]},
    ),
    "a title whose quotation never ends": ('"Prices, all|date,a|2024-01,"1"|2024-02,"2"', {"a": [1, 2]}),
    "a space after every closing quote": ('"date" ,"a" |"2024-01" ,"1,234.5" |"2024-02" ,"2" ', {"a": [1234.5, 2]}),
    "quotes in remarks that pair up across lines": (
        'date,a,remark|2024-01,1,"|2024-02,2,|2024-03,3,"', {"a": [1, 2, 3]},
    ),
    "a stray quote in a series' notes": (
        'Country\tNotes\t2021\t2022|Arland\t"Core" prices\t1\t2|Borovia\t"Open\t3\t4', {"Arland": [1, 2], "Borovia": [3, 4]},
    ),
    "a line break in each header": (
        'Series ID,"Nov|2023","Dec|2023","Annual|2023","Jan|2024"|LNS1,1,2,9,3(P)', {"LNS1": [1, 2, 3]},
    ),
    "footnote codes": (
        "series_id\tyear\tperiod\tvalue\tfootnote_codes|LNS1\t2023\tM11\t1\t9|LNS1\t2023\tM12\t2\t", {"LNS1": [1, 2]},
    ),
    "an id above a grid": (
        "Prices|Series Id:,CU01|Base Period:,1982-84=100||Year,Jan,Feb,Mar,HALF1,HALF2|2023,1,-(9),2(1),9,9",
        {"CU01": [1, 2]},
    ),
    "a grid with one month so far": ("Series Id:,X1||Year,Jan,Feb,Mar|2024,1,,", {"X1": [1]}),
    "a grid of years and half-years": ("Series Id:,X1||Year,Annual,HALF1,HALF2|2023,1,9,9|2024,2,9,9", {"X1": [1, 2]}),
    "changes beside the months": (
        "Products,April 2024,May 2024,April 2024 to May 2024|All,160,161,0.6", {"All": [160, 161]},
    ),
    "one month of figures that count up like years": (
        "Code,Kind,Jan. 2022|,All,48210|441,Cars,2011|442,Beds,2012|443,Toys,2013",
        {"All": [48210], "Cars": [2011], "Beds": [2012], "Toys": [2013]},
    ),
    "an id above a list": (
        "Series Id: CU01||Year,Period,Label,Observation Value|2023,M11,2023 Nov,1|2023,M12,2023 Dec,2", {"CU01": [1, 2]},
    ),
    "a blank row among facts about the series": (
        "199001 *M,.excel_last,A@X,B@X|.DESC,,Orders,Sales||.T1,,Jan-1980,Jan-1985|.LSOURCE,,Bank,Office"
        "|199001,1990-01-31,1,3|199002,1990-02-28,2,4", {"A@X": [1, 2], "B@X": [3, 4]},
    ),
    "dates of publication below a blank row": (
        "Title,Cash,Bills|Units,%,%||Publication date,2024-03-04,2024-03-05|2024-02-28,1,3|2024-02-29,2,4",
        {"Cash": [1, 2], "Bills": [3, 4]},
    ),
    "a date code that is missing once": ("stamp,date,a|199001,1990-01-31,1|199002,1990-02-28,2|,1990-03-31,3", {"a": [1, 2, 3]}),
    "day counts beside the dates": ("date,serial,a|2024-01-01,45292,1|2024-02-01,45323,2", {"a": [1, 2]}),
    "maturities below a title": ("Yields,percent||Years,2,10|2024-01,1,2", {"2": [1], "10": [2]}),
    "tenors below a title": ("Yields,percent|Tenor,1D,7D|2024-01,1,2", {"1D": [1], "7D": [2]}),
    "labels on the right": ("2021,2022,2023,Item|1,2,3,Food|4,5,6,Fuel", {"Food": [1, 2, 3], "Fuel": [4, 5, 6]}),
    "grids stacked under their ids": (
        "Series Id:,A|Base Date:,198200|Year,Jan,Feb|2022,1,2||Series Id:,B|Base Date:,200312|Year,Jan,Feb|2023,3,4",
        {"A": [1, 2], "B": [3, 4]},
    ),
    "a footnote with a comma before a year": (
        "Item,2021,2022|Bank notes,1,2|Coins,3,4||Source: Mint, 2023", {"Bank notes": [1, 2], "Coins": [3, 4]},
    ),
    "grades of quality": ('Item,May 2024,June 2024|Food,1.5A,2.5B|Fuel,0s,4E|Rent,no data,5', {"Food": [1.5, 2.5], "Fuel": [0, 4], "Rent": [5]}),
    "the quarters of one year": ("Line,,2023,2023|Line,,Q1,Q2|1,Output,1,2|2,Trade,3,4", {"Output": [1, 2], "Trade": [3, 4]}),
    "growth rates that start in the second quarter": (",a|1994/ 1- 3.,|4- 6.,1|7- 9.,2|10-12.,3|1995/ 1- 3.,4", {"a": [1, 2, 3, 4]}),
    "years on rows of their own": ("Year,Month,a|2023,,|,Nov,1|,Dec,2|2024,,|,Jan,3", {"a": [1, 2, 3]}),
    "numbered quarters": ("Quarter,2022,2023|1,1,5|2,2,6|3,3,|4,4,", {"mine": [1, 2, 3, 4, 5, 6]}),
    "quarters in words": ("Item,2022,2023|First quarter,1,3|Second quarter,2,4", {"mine": [1, 2, 3, 4]}),
    "months far from their years, and a table's code": (
        "Table_Code;Zeit;a;b;c;d;e;f;g;Label;Index|611;2023;;;;;;;;Januar;1|611;2023;;;;;;;;Februar;2|611;2024;;;;;;;;Januar;3",
        {"Index": [1, 2, 3]},
    ),
    "headers in two languages": (
        ",BIP,Lohn,Zins,Handel,|,,real,real,Ausfuhr,Einfuhr||,GDP,Pay,Rate,Trade,|,,,,Exports,Imports|2023Q1,1,2,3,4,5",
        {"GDP": [1], "Pay": [2], "Rate": [3], "Exports Trade": [4], "Imports Trade": [5]},
    ),
    "words before line numbers": (
        "Area,LineCode,Description,2022,2023|East,1,Pay,1,2|East,2,Jobs,3,4|West,1,Pay,5,6|West,2,Jobs,7,8",
        {"East,Pay": [1, 2], "East,Jobs": [3, 4], "West,Pay": [5, 6], "West,Jobs": [7, 8]},
    ),
    "countries that are months in three languages": (
        "Country,2022,2023|MAR,1,|AGO,2,|SEN,3,|DEU,4,|JPN,5,", {"MAR": [1], "AGO": [2], "SEN": [3], "DEU": [4], "JPN": [5]},
    ),
    "codes that resemble quarters": ("year,IT,IQ,TI|2022,1,2,3|2023,,,4", {"IT": [1], "IQ": [2], "TI": [3, 4]}),
    "measures of money": ("year,M1,M2,M3|2022,1,3,5|2023,2,4,6", {"M1": [1, 2], "M2": [3, 4], "M3": [5, 6]}),
    "countries across": ("year,MAR,AGO|2022,1,3|2023,2,4", {"MAR": [1, 2], "AGO": [3, 4]}),
    "countries down": ("ctry,year,x|MAR,2022,1|MAR,2023,2|CZE,2022,3|CZE,2023,4", {"MAR": [1, 2], "CZE": [3, 4]}),
}  # fmt: skip


@pytest.mark.parametrize("layout", READINGS)
def test_a_layout_gives_exactly_its_series(read, layout):
    text, expected = READINGS[layout]
    assert values(read(lines(text))) == expected


@pytest.mark.parametrize(
    ("text", "note"),
    [
        (READINGS["month codes"][0], "date codes or row numbers: '199001 *M'"),
        (READINGS["a column of notes"][0], "'Estimates Start After'"),
        (READINGS["an id above a grid"][0], "'HALF1', 'HALF2'"),
        (READINGS["footnote codes"][0], "'footnote_codes'"),
        ("date,a|Transform:,5|2024-01,1|2024-02,2", "'Transform:'"),
        ("date,a|2023-11,1|2023-12,2|2023 H2,3|2024-01,4", "half-years"),
        ("date,a,b|2024-01,1,high|2024-02,2,low|2024-03,3,7", "'b'"),
    ],
)
def test_figures_that_are_left_out_are_reported(read, text, note):
    assert note in notes(read(lines(text)))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("date,x|Jan 2024,1|Feb 2024,2|Marhc 2024,3", "cell A4"),
        ("date,x|Jan 2024,1|Feb 2024,2||Marhc 2024,3", "cell A5"),
        ("date,x|Jnauary 2024,1|Feb 2024,2|Mar 2024,3", "cell A2"),
        ("year,month,x|2024,Jan,1|2024,Feb,2|2024,Marhc,3", "cell B4"),
        ("year,month,x|2024,Jan,1|,Feb,2|,Marhc,3", "cell B4"),
        ("Year,Jan,Febuary,Mar|2023,1,2,3|2024,4,5,6", "cell C1"),
        ("date,x|Jan-Mar 2024,1|Feb-Apr 2024,2|Mar-May 2024,3|Apr-Jun 2024,4", "cell A3"),
        ("date,x|1994/4-3.,1|1995/4-3.,2", "not half-years or fiscal years"),
        ("date,x|4- 6.,1|1995/ 1- 3.,2|4- 6.,3", "cell A2"),
        ("date,x|2023 Nov,1|Dec,2|Jan,3", "needs its year"),
        ("Item,2021,2022|Food,1,2||Item,2019,2020|Fuel,3,4", "second table"),
        ("Item,Jan 2024,Feb 2024|Food,1,2||Item,Mar 2024,Apr 2024|Fuel,3,4", "second table"),
        ("Sales|Year,Jan,Feb,Mar|2022,1,2,3||Output|Year,Q1,Q2|2022,3,4", "second table"),
        ("Series Id:,A|Year,Jan,Feb|2022,1,2||Series Id:,B|Year,Annual|2022,3", "second table"),
        ("date,x|2024-01,1|Febuary:,2|2024-03,3", "cell A3"),
        ("Sales,Month|2011,Jan|1950,Feb|1873,Mar", "has no year beside it"),
        ("date,x|1-Jan,1|1-Feb,2|1-Mar,3", "may be a day or a year"),
        ("date,x|30-Dec,1|31-Dec,2|1-Jan,3", "may be a day or a year"),
        ("date,x|2024-01,2.5B|2024-02,2.6B", "cell B2"),
        ("date;x|jan-fev-mar 2024;1|fev-mar-abr 2024;2|mar-abr-mai 2024;3", "cell A3"),
        ("Item,2021,2022,2023|Food, fresh,1,2,3|Fuel,4,5,6", "cell E1"),
        ('"date","x"|"2024-01","123.4"|"2024-02","12', "cell B3"),
        ('date,x|2024-01,1|"2024-02,2', "cell A3"),
        ("date,x|lip 2024,1", "cell A2"),
        ("Item,1992,1993,CY CUM,PY CUM|Food,1916,1917,1918,1919|Fuel,1,2,3,4", "cell B2"),
        ("date,x|01/04/2020,1|01/04/2021,2|01/04/2022,3", "--dates dmy or --dates mdy"),
    ],
)
def test_a_figure_with_no_explanation_refuses_the_file(read, text, message):
    with pytest.raises(SourceError, match=message):
        read(lines(text))


FLAT_FILE = "series_id,year,period,value|A,2023,M11,1|A,2023,M12,2|A,2023,M13,9"


def test_half_years_are_skipped_with_a_note(read):
    text = lines(FLAT_FILE + "".join(f"|B,{y},S0{n},9" for y in (2021, 2022) for n in (1, 2)))
    assert values(read(text)) == values(read(text, column="A")) == {"A": [1, 2]}
    assert "half-years: '2021 S01'" in notes(read(text))
    with pytest.raises(SourceError, match="no series 'B' with values for days"):
        read(text, column="B")


@pytest.mark.parametrize(
    "text",
    [
        FLAT_FILE + "|B,2023,X07,9|C,2023,M11,9",
        "series,date,value|A,2023-11,1|B,2022/23 est,9|A,2023-12,2|B,2023-12,9",
        "series,date,value|A,2023-11,1|B,2023-11,9,999|A,2023-12,2",
        "date,A,B|2023-11,1,9|mid-November,,9|2023-12,2,9",
    ],
)
def test_another_series_need_not_make_sense(read, text):
    assert values(read(lines(text), column="A")) == {"A": [1, 2]}
    with pytest.raises(SourceError):
        read(lines(text))


def test_an_id_above_the_table_picks_its_series(read):
    assert values(read(lines(READINGS["an id above a grid"][0]), column="cu01")) == {"CU01": [1, 2]}


def test_sheets_that_only_describe_the_data_are_passed_over(read, workbook):
    months = [date(2024, month, 1) for month in (1, 2, 3)]
    index = [["Item", "Series ID", "Series Start", "Series End", "No. Obs."]]
    index += [["Food", "Z1", months[0], months[2], 3], ["Fuel", "Z2", months[1], months[2], 2]]
    contents = [["Table", "Year", "Page"], ["Food", 2024, 2]]

    def data(code):
        top = [[None, "Food"], ["Series Start", months[0]], ["No. Obs", 3], ["Series ID", code]]
        return top + [[month, month.month] for month in months]

    assert values(read(workbook(Index=index, Contents=contents, Data1=data("Z1")))) == {
        "Z1": [1, 2, 3]
    }
    broken = [["date", "x"], ["01/02/2024", 1], ["01/03/2024", 2], ["01/04/2024", 2]]
    several = workbook(Index=index, Data1=data("Z1"), Data2=data("Z2"), Other=broken)
    assert values(read(several, column="Z2")) == {"Z2": [1, 2, 3]}
    with pytest.raises(SourceError, match="--sheet: 'Data1', 'Data2', 'Other'"):
        read(several)
    with pytest.raises(SourceError, match="--dates dmy"):
        read(several, column="x")


def test_a_sheet_of_forecasts_is_data(read, workbook):
    forecasts = [["Forecast Date", "2023Q4", "2024Q1"]]
    forecasts += [[date(2023, 12, day), 1, 2] for day in (1, 8, 15)]
    with pytest.raises(SourceError, match="several sheets"):
        read(workbook(Forecasts=forecasts, Other=[["year", "x"], [2020, 1]]))


def test_a_sheet_with_one_month_is_data(read, workbook):
    newest = shop_sales(["Jan. 2022", "CY CUM"], [445, "Food", 7, 7])
    older = shop_sales(["Jan. 2021", "Feb. 2021", "Mar. 2021"], [445, "Food", 4, 5, 6])
    with pytest.raises(SourceError, match="several sheets"):
        read(workbook(New=newest, Old=older))


@pytest.mark.parametrize(
    "dates",
    [
        "2023/ 7- 9.|10-12.|2024/ 1- 3.",
        "2023/7-9|2023/10-12|2024/1-3",
        "2023年7-9月期|10-12月期|2024年1-3月期",
        "Jul-Sep 2023|Oct-Dec 2023|Jan-Mar 2024",
        "2023 July to September|2023 October to December|2024 January to March",
        "jul-set 2023|out-dez 2023|jan-mar 2024",
        "2023 Q3|Q4|2024 Q1",
        "2023|III|IV|2024|I",
        "3º trimestre 2023|4º trimestre 2023|1º trimestre 2024",
        "2023K3|2023K4|2024K1",
        "2023TIII|2023TIV|2024TI",
        "3.º Trimestre de 2023|4.º Trimestre de 2023|1.º Trimestre de 2024",
        "III trimestre 2023|IV trimestre 2023|I trimestre 2024",
        "jul-ago-set 2023|out-nov-dez 2023|jan-fev-mar 2024",
        "23-Jul|23-Oct|24-Jan",
    ],
)
def test_quarters_are_read_as_offices_write_them(read, dates):
    table = read("\tx\n" + "".join(f"{day}\t1.5\n" for day in dates.split("|")))
    assert table.frequencies == {"x": "quarterly"}
    assert periods(table) == ["2023-07", "2023-10", "2024-01"]


@pytest.mark.parametrize(
    "language", ["pt", "it", "nl", "de", "fr", "pl", "cs", "hr", "fi", "tr", "ru", "el", "uz"]
)
@pytest.mark.parametrize("width", ["wide", "abbreviated"])
def test_month_names_are_read_in_other_languages(read, language, width):
    names = get_month_names(width, "stand-alone", language).items()
    for text in (
        "date;x|" + "|".join(f"{name}/2023;{n}" for n, name in names),
        "year;month;x|" + "|".join(f"2023;{name.title()};{n}" for n, name in names),
        "month;2023;2024|" + "|".join(f"{name.upper()};{n};" for n, name in names),
    ):
        rows = read(lines(text)).rows
        assert list(rows["period"].dt.month) == list(rows["value"]) == list(range(1, 13))


@pytest.mark.parametrize(
    "dates",
    [
        "Mrz 24|Apr 24|Mai 24",
        "marzo de 2024|abril de 2024|mayo de 2024",
        "31 marca 2024|30 kwietnia 2024|31 maja 2024",
        "2024年3月|2024年4月|2024年5月",
        "mar/2024|abr|mai",
    ],
)
def test_months_are_read_as_offices_write_them(read, dates):
    table = read("date\tx\n" + "".join(f"{day}\t1.5\n" for day in dates.split("|")))
    assert periods(table) == ["2024-03", "2024-04", "2024-05"]


@pytest.mark.parametrize("language", ["et", "lt", "lv", "ca", "sr", "es_PE"])
def test_a_year_of_months_is_read_in_rarer_languages(read, language):
    names = get_month_names("wide", "stand-alone", language).items()
    rows = read("x;2023;2024\n" + "".join(f"{name};{n};\n" for n, name in names)).rows
    assert list(rows["period"].dt.month) == list(rows["value"]) == list(range(1, 13))


@pytest.mark.parametrize(
    "labels", ["1,2,3,4,5,6,7,8,9,10,11,12", "I,II,III,IV,V,VI,VII,VIII,IX,X,XI,XII"]
)
def test_twelve_numbered_headers_may_be_months_or_series(read, labels):
    across = f"Year,{labels}\n2023{',5' * 12}\n2024{',6' * 12}"
    with pytest.raises(SourceError, match="--frequency monthly or annual"):
        read(across)
    assert values(read(across, frequency="monthly")) == {"mine": [5] * 12 + [6] * 12}
    assert len(values(read(across, frequency="annual"))) == 12
    down = "Month,2023,2024\n" + "".join(f"{label},5,6\n" for label in labels.split(","))
    assert read(down).rows.equals(read(across, frequency="monthly").rows)


def test_a_sheet_of_dated_notes_is_passed_over(read, workbook):
    changes = [[date(2023, month, 5), "Rebased", 7] for month in (1, 6, 8)]
    assert values(read(workbook(Notes=changes, Data=[["year", "x"], [2020, 1]]))) == {"x": [1]}


def test_a_plain_file_does_not_load_babel():
    code = (
        "import sys; from sources.tables import ReadOptions, read_table;"
        "read_table(b'date,orders,prices\\nJan 2024,1,2\\nFeb 2024,3,4', 'a.csv', ReadOptions());"
        "sys.exit('babel' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def stata_file(version):
    buffer = io.BytesIO()
    pd.DataFrame({"year": [2020], "x": [1.5]}).to_stata(buffer, version=version)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (stata_file(114), "a Stata file"),
        (stata_file(118), "a Stata file"),
        (b"$FL2@(#) SPSS DATA FILE\x02\x00", "an SPSS file"),
        (bytes(12) + b"\xc2\xea\x81\x60\xb3\x14", "a SAS file"),
        (b"HEADER RECORD*******LIBRARY HEADER RECORD!!!!!!!", "a SAS file"),
    ],
    ids=["Stata 114", "Stata 118", "SPSS", "SAS", "SAS transport"],
)
def test_a_statistical_package_is_named(read, data, cause):
    with pytest.raises(SourceError, match=f"it is {cause}. Save it as CSV or xlsx"):
        read(data)


@pytest.mark.parametrize("country", ["Arland", "Côte"])
@pytest.mark.parametrize("tried", [None, "utf-16", "cp1252"])
def test_utf16_with_no_mark_is_refused_with_the_option_that_works(read, country, tried):
    data = f"Country\t2021\t2022\n{country}\t1\t2".encode("utf-16-le")
    with pytest.raises(SourceError, match="--encoding utf-16-le") as refusal:
        read(data, encoding=tried)
    assert f"--encoding {tried} " not in str(refusal.value)
    assert values(read(data, encoding="utf-16-le")) == {country: [1, 2]}
