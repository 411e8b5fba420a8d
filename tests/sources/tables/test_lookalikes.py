"""Tables that look like another layout are read right, or refused with a fix. `|` ends a line."""

import pytest

from sources.base import SourceError

UNKNOWN_MONTHS = [
    "Sere,Erele,Erena,Igbe,Ebibi,Okudu,Agemo,Ogun,Owewe,Owara,Belu,Ope",
    "Januari,Februari,Machi,Aprili,Mei,Juni,Julai,Agosti,Septemba,Oktoba,Novemba,Desemba",
    "जनवरी,फ़रवरी,मार्च,अप्रैल,मई,जून,जुलाई,अगस्त,सितंबर,अक्टूबर,नवंबर,दिसंबर",
    "E,F,M,A,M,J,J,A,S,O,N,D",
    ",".join(f"Tháng {n}" for n in range(1, 13)),
]


@pytest.fixture
def values(read):
    def values(text, **options):
        rows = read(text.replace("|", "\n"), **options).rows
        return {name: list(own) for name, own in rows.groupby("series")["value"]}

    return values


def years_down(labels):
    count = len(labels.split(","))
    figures = [",".join(str(first + n) for n in range(count)) for first in (1, 13)]
    return f"Year,{labels}|2022,{figures[0]}|2023,{figures[1]}"


def years_across(labels, corner=""):
    rows = [f"{label},{n},{n + 12}" for n, label in enumerate(labels.split(","), 1)]
    return "|".join([f"{corner},2022,2023", *rows])


@pytest.mark.parametrize("labels", UNKNOWN_MONTHS)
@pytest.mark.parametrize("grid", [years_down, years_across])
def test_twelve_unknown_words_may_be_months_or_series(values, grid, labels):
    with pytest.raises(SourceError, match=r"twelve months or a series.*--frequency monthly"):
        values(grid(labels))
    assert values(grid(labels), frequency="monthly") == {"mine": list(range(1, 25))}


def test_unknown_months_with_a_total_or_in_a_column_need_english_names(values):
    months = UNKNOWN_MONTHS[0]
    long = "year,osu,x|" + "|".join(f"{y},{m},1" for y in (2022, 2023) for m in months.split(","))
    for text in (long, years_down(f"{months},Apapo"), years_down(f"Apapo,{months}")):
        for frequency in (None, "monthly"):
            with pytest.raises(SourceError, match=r"write their names in English\.$"):
                values(text, frequency=frequency)


def in_a_column(labels):
    rows = [f"{year},{label},1" for year in (2022, 2023) for label in labels.split(",")]
    return "|".join(["year,part,x", *rows])


@pytest.mark.parametrize(
    "labels",
    [
        ",".join(UNKNOWN_MONTHS[2].split(",")[:7]),
        "Mutarama,Gashyantare,Werurwe,Mata",
        "Tháng 1,Tháng 2,Tháng 3",
        "ינואר,פברואר",
        "มกราคม,กุมภาพันธ์,มีนาคม,รวม",
        "I. negyedév,II. negyedév,III. negyedév,IV. negyedév",
        "I nelj.,II nelj.,III nelj.,IV nelj.,Yhteensä",
        "Birinci çeyrek,İkinci çeyrek,Üçüncü çeyrek",
        "Primer trimestre,Segundo trimestre,Tercer trimestre,Cuarto trimestre",
        "第1四半期,第2四半期",
        "K1,K2,K3,K4",
    ],
)
@pytest.mark.parametrize("layout", [years_down, years_across, in_a_column])
def test_quarters_or_part_of_a_year_in_an_unknown_language_are_not_series(values, layout, labels):
    with pytest.raises(SourceError, match=r"quarters,? or a series.*--frequency annual"):
        values(layout(labels))


@pytest.mark.parametrize("grid", [years_down, years_across])
def test_four_counted_labels_are_what_the_frequency_says(values, grid):
    text = grid("Quý 1,Quý 2,Quý 3,Quý 4")
    assert values(text, frequency="quarterly") == {"mine": [1, 2, 3, 4, 13, 14, 15, 16]}
    assert len(values(text, frequency="annual")) == 4


@pytest.mark.parametrize(
    "labels",
    ["M1,M2,M3,M4", "Oil,Gas,Coal", "Tasa de paro,Tasa de empleo", "Tier 1,Tier 2", "Men,Women"],
)
def test_a_few_annual_series_are_not_taken_for_parts_of_a_year(values, labels):
    assert values(years_down(labels)).keys() == set(labels.split(","))


@pytest.mark.parametrize(
    "text",
    [
        "date,unit,value|2024-01,Index,100|2024-02,Index,101|2024-03,Percent,0.5",
        "date,a,Units|2024-01,100,Index|2024-02,101,|2024-03,0.5,Percent",
        "date,a,basis|2024-01,100,Index|2024-02,101,Index|2024-03,0.5,% change",
        "id,date,value,UNIT_MULT|a,2024-01,900,3|a,2024-02,1.1,6|b,2024-01,1,3",
        "Unit,Millions,Millions,Billions|,2024-01,2024-02,2024-03|Food,900,990,1.1",
    ],
)
def test_a_series_does_not_run_on_past_a_change_of_unit(values, text):
    with pytest.raises(SourceError, match=r"changes the unit of .* its own series"):
        values(text)


def test_units_may_differ_between_series_and_between_vintages(values):
    by_series = "id,date,unit,value|a,2024-01,Index,9|a,2024-02,index.,8|b,2024-01,Percent,1"
    assert values(by_series) == {"a": [9, 8], "b": [1]}
    rebased = "date,vintage,unit,value|2024-01,2024-03-01,Old,9|2024-02,2024-04-01,New,8"
    assert values(rebased) == {"mine": [9, 8]}


@pytest.mark.parametrize("grid", [years_down, years_across])
def test_initials_are_months(values, grid):
    assert values(grid("J,F,M,A,M,J,J,A,S,O,N,D")) == {"mine": list(range(1, 25))}


@pytest.mark.parametrize(
    "labels",
    [
        "Spain,Italy,France,Germany,Japan,Chile,Peru,India,Kenya,Korea,Canada,Euro area",
        "USA,GBR,DEU,FRA,JPN,MAR,AGO,CHL,PER,IND,KEN,CAN",
        "Beds,Cars,Coal,Fish,Fuel,Gas,Milk,Oil,Rice,Salt,Tea,Toys",
        "gdp,cpi_all,m2,rate,jobs,pay,debt,tax,oil,gas,rent,trade",
    ],
)
@pytest.mark.parametrize("grid", [years_down, years_across])
def test_twelve_evident_series_need_no_option(values, grid, labels):
    assert values(grid(labels)).keys() == set(labels.split(","))


def test_any_twelve_series_can_be_read(values):
    goods = "Tea,Cars,Coal,Fish,Fuel,Gas,Milk,Oil,Rice,Salt,Beds,Toys"
    assert len(values(years_down(goods), frequency="annual")) == 12
    assert len(values(years_across(goods, "Industry"))) == 12
    assert values(years_down(goods), column="Cars") == {"Cars": [2, 14]}


STACKED = "Series Id:,A|Item,2021,2022|Food,1,2|Fuel,3,4||Series Id:,B|Item,2021,2022|Food,5,6|Fuel,7,8"  # fmt: skip
QUARTERS = "||2023Q1,1,3|2023Q2,2,4"
READINGS = {
    "tables across under their ids": (STACKED, {"A,Food": [1, 2], "A,Fuel": [3, 4], "B,Food": [5, 6], "B,Fuel": [7, 8]}),
    "one row under each id": ("Series Id: A|Year,2021,2022|Value,1,2||Series Id: B|Year,2021,2022|Value,5,6", {"A": [1, 2], "B": [5, 6]}),
    "unlabelled rows under ids": ("Series Id:,A|Jan 2021,Feb 2021|1,2||Series Id:,B|Jan 2021,Feb 2021|5,6", {"A": [1, 2], "B": [5, 6]}),
    "another line that repeats": ("Ticker:,A|Item,2021,2022|Food,1,2||Ticker:,B|Item,2021,2022|Fuel,5,6", {"Food": [1, 2], "Fuel": [5, 6]}),
    "months to the left of their years": ("Feb,Jan,Year|2,1,2022|4,3,2023", {"mine": [1, 2, 3, 4]}),
    "a forecast that continues": ("date,a|2024-01,1|Forecast|2024-02,2", {"a": [1, 2]}),
    "a title on each page": ("Prices|date,a|2024-01,1||Prices|date,a|2024-02,2", {"a": [1, 2]}),
    "a heading for each frequency": ("date,a|Years|2022,9|2023,9|Months|2024-01,1|2024-02,2", {"a": [1, 2]}),
    "headings between series": ("id,date,x|a,2024-01,1|a,2024-02,2|Asia|b,2024-01,3|b,2024-02,4", {"a": [1, 2], "b": [3, 4]}),
    "a unit above the dates": ("Unit:,,Percent|Item,2021,2022,2023|Food,1,2,3", {"Food": [1, 2, 3]}),
    "a title split by commas": ("Prices, yearly, percent change|Item,2021,2022,2023|Food,1,2,3", {"Food": [1, 2, 3]}),
    "mid-month fractions": ("Date,P,Date Fraction|1990-01,1,1990.04|1990-02,2,1990.13|1990-03,3,1990.21", {"P": [1, 2, 3]}),
    "fractions at quarters' ends": ("date;t;P|1990-09-30;1990,75;1|1990-12-31;1991;2|1991-03-31;1991,25;3", {"P": [1, 2, 3]}),
    "the month as a fraction": ("date,t,P|1990-10,1990.1,1|1990-11,1990.11,2", {"P": [1, 2]}),
    "prices near the year": ("date,gold|2023-01,2023.9|2023-02,2023.4", {"gold": [2023.9, 2023.4]}),
    "fiscal years below a gap": ("date,a,b||FY2022,500.5,300.5|FY2023,2001,310.5" + QUARTERS, {"a": [1, 2], "b": [3, 4]}),
    "fiscal years in another language": ("T,a,b||Ejercicio 2022,500.5,300.5" + QUARTERS, {"a": [1, 2], "b": [3, 4]}),
    "a fiscal year with no number": ("date,a||Fiscal year,500.5||2023Q1,1|2023Q2,2", {"a": [1, 2]}),
    "fiscal years below equal headers": ("date,a,a|FY2022,500.5,300.5" + QUARTERS, {"a column B": [1, 2], "a column C": [3, 4]}),
    "fiscal years with no header": ("FY2022,500.5,300.5" + QUARTERS, {"column B": [1, 2], "column C": [3, 4]}),
    "fiscal years across": ("Item,FY2022,,2023Q1,2023Q2|a,500.5,,1,2|a,300.5,,3,4", {"a row 2": [1, 2], "a row 3": [3, 4]}),
    "maturities below a wide title": ("Yields,percent,daily||Tenor,2,10|2024-01,1,2", {"2": [1], "10": [2]}),
}  # fmt: skip


@pytest.mark.parametrize("layout", READINGS)
def test_a_layout_gives_exactly_its_series(values, layout):
    text, expected = READINGS[layout]
    assert values(text) == expected


def test_an_id_picks_from_its_own_table(values):
    assert values(STACKED, column="Food,B") == {"B,Food": [5, 6]}


@pytest.mark.parametrize(
    ("layout", "label"),
    [("mid-month fractions", "'Date Fraction'"), ("fiscal years across", "'FY2022'")],
)
def test_figures_that_are_no_series_are_reported(read, layout, label):
    assert label in " ".join(read(READINGS[layout][0].replace("|", "\n")).notes)


@pytest.mark.parametrize(
    "text",
    [
        "date,a|2024-01,100|2024-02,101|Percent change|2024-03,0.5",
        "date,a|2024-01,100|2024-02,101||,Veränderung|2024-03,0.5",
        "date,a|2024-01,100|2024-02,101|12-month change|date,a|2024-03,0.5",
        "date,a,b|2024-01,100,3|2024-02,101,4|,%,%|2024-03,0.5,1",
        "Year,Jan,Feb|2021,100,101|Percent change|2022,1,2",
        "Series Id:,A|year,x,y|2021,100,9|Percent change|2022,1,1||Series Id:,B|year,x,y|2021,5,5",
        ",Index,,Percent change,|,2024-01,2024-02,2024-03,2024-04|Food,100,101,0.5,0.6",
        "Unit,Index,Index,%|,2024-01,2024-02,2024-03|Food,100,101,0.5",
    ],
)
def test_a_series_does_not_run_on_past_a_heading(values, text):
    with pytest.raises(SourceError, match=r"is a heading within .* their own sheet"):
        values(text)


@pytest.mark.parametrize(
    "text",
    [
        "Month,Exports,,Imports,|,2022,2023,2022,2023|Jan,1,2,3,4|Feb,5,6,7,8",
        "Month,2022,,2023,|,Exports,Imports,Exports,Imports|Jan,1,2,3,4|Feb,5,6,7,8",
        "Item,Month,2022,2023|Exports,Jan,1,2|Exports,Feb,3,4|Imports,Jan,5,6|Imports,Feb,7,8",
        "Month,2022,2023|Exports|Jan,1,2|Feb,3,4|Imports|Jan,5,6|Feb,7,8",
    ],
)
def test_several_series_by_month_and_year_are_named_as_the_cause(values, text):
    with pytest.raises(SourceError, match="several series by month and year, give each its own"):
        values(text)


@pytest.mark.parametrize(
    "text",
    [
        "Sales in 2023|Month,a,b|Jan,1,3|Feb,2,4",
        "Sales in 2023|Item,Jan,Feb|a,1,2|b,3,4",
        "2023,Jan,Feb|a,1,2|b,3,4",
        "2023,a,b|Jan,1,3|Feb,2,4",
        "2023|Item,Jan,Feb|a,1,2|b,3,4",
        "Year,2023|Item,Jan,Feb|a,1,2|b,3,4",
        "Year:,2023||Month,a,b|Jan,1,3|Feb,2,4",
    ],
)
def test_a_year_in_a_title_or_corner_is_named_as_the_cause(values, text):
    with pytest.raises(SourceError, match=r"\('Jan'\) has no year beside it.* like Jan 2024"):
        values(text)
    fixed = text.replace("2023", "").replace("Jan", "Jan 2023").replace("Feb", "Feb 2023")
    assert values(fixed) == {"a": [1, 2], "b": [3, 4]}
