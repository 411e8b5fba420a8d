"""Python and SQL each know the calendar, and must agree."""

from datetime import date, datetime, timedelta

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from storage import catalog, periods, rows, vintages
from storage.records import SeriesSettings
from storage.store import Store

STEPS = {"daily": "D", "weekly": "W-FRI", "monthly": "MS", "quarterly": "QS", "annual": "YS"}


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    store = Store(tmp_path_factory.mktemp("calendar"))
    with store.session():
        yield store


@given(
    frequency=st.sampled_from(list(STEPS)),
    end=st.dates(date(2015, 1, 1), date(2025, 1, 1)),
    lag=st.integers(-20, 200),
    stale=st.integers(0, 500),
    later=st.integers(-40, 240),
)
def test_a_period_is_out_and_turns_stale_on_the_same_days(store, frequency, end, lag, stale, later):
    settings = SeriesSettings("X", "X", frequency, lag, stale, position=0)
    values = pd.Series(1.0, pd.date_range(end=end, periods=9, freq=STEPS[frequency], unit="us"))
    day, seen = end + timedelta(days=later), vintages.Arrival("import", "", datetime(2030, 1, 1))
    with store.transaction() as db:
        db.execute(
            "DELETE FROM raw.releases; DELETE FROM raw.editions; DELETE FROM raw.observations"
        )
        catalog.configure(db, [settings])
        vintages.add_whole(db, {"X": {None: values}}, seen)
        in_sql = catalog.statuses(db)["X"]
        out = db.execute("SELECT period FROM observations_as_of(?) ORDER BY 1", [day]).fetchall()
    assert periods.status_of(settings, values).fresh_until == in_sql.fresh_until
    in_python = values.loc[: periods.last_period_out(settings, day)]
    assert list(in_python.index.date) == [period for (period,) in out]


@given(
    frequency=st.sampled_from(list(STEPS)),
    seen_at=st.datetimes(datetime(2020, 1, 1), datetime(2021, 1, 1)),
    hours_later=st.integers(0, 200),
)
def test_a_period_begins_at_the_same_moment(store, frequency, seen_at, hours_later):
    moment = seen_at + timedelta(hours=hours_later)
    with store.session() as db:
        query = "SELECT raw.last_period_begun(?, ?, ?)"
        in_sql = rows.scalar(db, query, [frequency, moment, seen_at])
    assert periods.last_period_begun(frequency, moment, seen_at).date() == in_sql
