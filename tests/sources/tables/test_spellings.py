import pytest

from sources.base import SourceError


def dated(dates):
    return "date\tx\n" + "".join(f"{day}\t{n}\n" for n, day in enumerate(dates.split("|")))


def valued(values, delimiter="\t"):
    rows = [("year", "x"), *((str(2001 + n), text) for n, text in enumerate(values.split("|")))]
    return "\n".join(map(delimiter.join, rows))


@pytest.mark.parametrize(
    ("dates", "frequency", "first"),
    [
        ("2024-03-28|2024-03-29", "daily", "2024-03-28"),
        ("2024:03:28|2024:03:29", "daily", "2024-03-28"),
        ("20240328|20240329", "daily", "2024-03-28"),
        ("28.03.2024|02.04.2024", "daily", "2024-03-28"),
        ("3/28/2024 12:00:00 AM|4/1/2024 12:00:00 AM", "daily", "2024-03-28"),
        ("28mar2024|29mar2024", "daily", "2024-03-28"),
        ("March 28th, 2024|March 29th, 2024", "daily", "2024-03-28"),
        ("45379|45380", "daily", "2024-03-28"),
        ("2024-03-22|2024-03-28|2024-04-05|2024-04-12|2024-04-19", "weekly", "2024-03-22"),
        ("2024-W01|2024-W02", "weekly", "2024-01-01"),
        ("2024-02-29|2024-03-28|2024-04-30", "monthly", "2024-02-01"),
        ("2024-02-01T00:00:00+01:00|2024-03-01T00:00:00+01:00", "monthly", "2024-02-01"),
        ("11/1/2023|12/1/2023|1/1/2024", "monthly", "2023-11-01"),
        ("1/11/2023|1/12/2023|1/1/2024", "monthly", "2023-11-01"),
        ("2024M02|2024M03", "monthly", "2024-02-01"),
        ("202402|202403", "monthly", "2024-02-01"),
        ("02/2024|03/2024", "monthly", "2024-02-01"),
        ("2024-9|2024-10", "monthly", "2024-09-01"),
        ("Dec-99|Jan-00", "monthly", "1999-12-01"),
        ("Jan-47|Feb-47", "monthly", "1947-01-01"),
        ("März 2024|April 2024 (p)", "monthly", "2024-03-01"),
        ("2024-01-01|2024-02-01|Mar 2024", "monthly", "2024-01-01"),
        ("2023-12-31|2024-03-31", "quarterly", "2023-10-01"),
        ("1947:Q4|1948:Q1", "quarterly", "1947-10-01"),
        ("1947:4|1948:1", "quarterly", "1947-10-01"),
        ("Q4 2023|Q1 2024", "quarterly", "2023-10-01"),
        ("4Q23|1Q24", "quarterly", "2023-10-01"),
        ("2023 IV|2024 I", "quarterly", "2023-10-01"),
        ("20234|20241", "quarterly", "2023-10-01"),
        ("2022-12-31|2023-12-31", "annual", "2022-01-01"),
        ("2022|2023*", "annual", "2022-01-01"),
    ],
)
def test_dates_are_read_in_their_usual_spellings(read, dates, frequency, first):
    table = read(dated(dates))
    assert table.frequencies == {"x": frequency}
    assert str(table.rows["period"][0].date()) == first
    assert list(table.rows["value"]) == list(range(dates.count("|") + 1))


@pytest.mark.parametrize(
    ("dates", "message"),
    [
        ("01/02/2024|01/03/2024|01/04/2024", "cell A2 .*--dates dmy or --dates mdy"),
        ("24/01/01|24/02/01|24/03/01", "--dates ymd"),
        ("13/01/2024|01/14/2024", "--dates"),
        ("2023-02-28|2023-02-30", "cell A3"),
        ("2024:1|2024:2", "--frequency"),
        ("2008-09|2009-10|2010-11", "fiscal years"),
        ("2023-H1|2023-H2", "no column or row of dates"),
        ("2024-01-31|2024-02-29|2024-03-31|2024-04-09", "2024-04-09.*--frequency"),
        ("2023-12-31T23:00:00Z|2024-01-31T23:00:00Z", "midnight"),
        ("2024-01|2024-02|2024-03|2204-04", "cell A5 .*Check its year"),
        ("2023Q3|2023Q4|2024-01-01", "unlike the rest"),
    ],
)
def test_doubtful_dates_are_refused(read, dates, message):
    with pytest.raises(SourceError, match=message):
        read(dated(dates))


def test_the_dates_option_settles_the_order(read):
    text = dated("01/02/2024|01/03/2024")
    assert read(text, dates="dmy").frequencies == {"x": "monthly"}
    assert read(text, dates="mdy").frequencies == {"x": "daily"}


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ("1,234.5|1,234|12,34,567", [1234.5, 1234, 1234567]),
        ("1.234,5|1.234|0,125", [1234.5, 1234, 0.125]),
        ("1\N{NO-BREAK SPACE}234,5|1 234|1'234", [1234.5, 1234, 1234]),
        ("2 182,681|2 176,892", [2182.681, 2176.892]),
        ("1.234|2.345", [1.234, 2.345]),
        ("(1.5)|\N{MINUS SIGN}2|3-|+4|-.5|($6)", [-1.5, -2, -3, 4, -0.5, -6]),
        ("2.5%|-1 %|$3|-£4", [2.5, -1, 3, -4]),
        ("1e-3|-2.5E+02|1,5E2", [0.001, -250, 150]),
        ("1.5 p|2.5(R)|3.5 bp|4.5*|12²|2001 e", [1.5, 2.5, 3.5, 4.5, 12, 2001]),
        ("1|.|..|NA|n/a|#N/A|-|: c|NaN|(D)||2", [1, 2]),
    ],
)
def test_numbers_are_read_in_their_usual_spellings(read, values, expected):
    assert list(read(valued(values)).rows["value"]) == expected


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ("1,234|2,345", "cell B2 .*--decimal"),
        ("1.234|2.345", "cell B2 .*--decimal"),
        ("1.5|2.5|3,5", "cell B4"),
        ("1|1.2.3", "cell B3"),
        ("1|2 3", "cell B3"),
        ("1|2.5 bn", "cell B3"),
        ("1|2k", "cell B3"),
        ("1|inf", "cell B3"),
        ("1|1e999", "too large"),
        ("1|about 3", r"cell B3 \('about 3'\) is not a number"),
    ],
)
def test_doubtful_numbers_are_refused(read, values, message):
    with pytest.raises(SourceError, match=message):
        read(valued(values, ";"))


def test_the_decimal_mark_comes_from_the_option_or_the_other_columns(read):
    assert read(valued("1,234"), decimal=".").rows["value"][0] == 1234
    assert read(valued("1,234"), decimal=",").rows["value"][0] == 1.234
    assert read("year;a;b\n2020;1.234;0,5", column="a").rows["value"][0] == 1234


def test_a_typed_percentage_among_stored_fractions_is_refused(read, workbook):
    with pytest.raises(SourceError, match="cell B3"):
        read(workbook(A=[["year", "x"], [2020, 0.025], [2021, "2.7%"]]))


def test_text_in_another_encoding_needs_the_option(read):
    data = "Jahr;Aufträge\n2020;1,5".encode("cp1252")
    with pytest.raises(SourceError, match="--encoding cp1252"):
        read(data)
    assert list(read(data, encoding="cp1252").frequencies) == ["Aufträge"]
    with pytest.raises(SourceError, match="not a text encoding"):
        read(data, encoding="klingon")
