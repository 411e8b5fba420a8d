import csv
import io
from contextlib import suppress

import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from sources.base import SourceError

SPELLINGS = {
    "daily": ("D", ["%Y-%m-%d", "%d %b %Y", "%Y%m%d", "%B %d, %Y"]),
    "monthly": ("M", ["%Y-%m-%d", "%Y-%m", "%YM%m", "%b %Y", "%Y%m"]),
    "quarterly": ("Q", ["%Y-%m-%d", "%YQ%q", "Q%q %Y", "%Y:Q%q"]),
    "annual": ("Y", ["%Y-%m-%d", "%Y"]),
}
VALUES = st.integers(-(10**9), 10**9).map(lambda cents: cents / 100)


@st.composite
def frames(draw):
    frequency = draw(st.sampled_from(list(SPELLINGS)))
    code, spellings = SPELLINGS[frequency]
    start = pd.Timestamp(draw(st.integers(1900, 2030)), draw(st.integers(1, 12)), 1)
    periods = pd.period_range(start, periods=draw(st.integers(4, 20)), freq=code)
    column = st.lists(VALUES, min_size=len(periods), max_size=len(periods))
    names = ["Orders", "Prices, all", "z"][: draw(st.integers(1, 3))]
    frame = pd.DataFrame({name: draw(column) for name in names}, periods)
    return frequency, frame, draw(st.sampled_from(spellings))


def laid_out(frame, layout):
    if layout == "long":
        stacked = frame.stack().items()
        return [["series", "date", "value"], *([name, day, v] for (day, name), v in stacked)]
    rows = [["date", *frame], *map(list, frame.itertuples())]
    return rows if layout == "down" else list(map(list, zip(*rows, strict=True)))


def as_text(rows, delimiter, thousands):
    def spell(cell):
        text = f"{cell:{thousands}.2f}"
        return text.translate(str.maketrans(",.", ".,")) if delimiter == ";" else text

    out = io.StringIO()
    spelled = ([spell(cell) if isinstance(cell, float) else cell for cell in row] for row in rows)
    csv.writer(out, delimiter=delimiter).writerows(spelled)
    return out.getvalue()


@settings(max_examples=150)
@given(
    frames(),
    st.sampled_from(["down", "across", "long"]),
    st.sampled_from([",", ";", "\t", "xlsx"]),
    st.sampled_from(["", ","]),
    st.booleans(),
    st.booleans(),
)
def test_a_table_reads_back_as_it_was_written(
    read, workbook, drawn, layout, form, thousands, newest_first, titled
):
    frequency, frame, spelling = drawn
    written = frame.set_axis(frame.index.strftime(spelling))
    rows = laid_out(written[::-1] if newest_first else written, layout)
    if titled:
        rows = [["Survey results"], [], *rows, [], ["Source: made up"]]
    table = read(workbook(Data=rows) if form == "xlsx" else as_text(rows, form, thousands))
    assert table.frequencies == dict.fromkeys(frame, frequency)
    for name, found in table.rows.groupby("series"):
        assert list(found["period"]) == list(frame.index.to_timestamp())
        assert list(found["value"]) == list(frame[name])


WORDS = ["", "date", "year", "month", "vintage", "value", "series", "a", "NA", "x_20200101"]
DATES = ["2020", "2021", "2020-01", "2020-02-01", "2020Q1", "1/2/03", "Q1", "Jan"]
CELLS = [*WORDS, *DATES, "1", "2.5", "1,234"]


@settings(max_examples=300)
@given(st.lists(st.lists(st.sampled_from(CELLS), min_size=2, max_size=4), min_size=1, max_size=5))
def test_any_jumble_gives_sound_rows_or_a_refusal(read, rows):
    with suppress(SourceError):
        table = read("\n".join(map("\t".join, rows)))
        assert len(table.rows) > 0
        assert not table.rows.duplicated(["series", "period", "vintage"]).any()
        assert not (table.complete and table.rows["value"].isna().any())
