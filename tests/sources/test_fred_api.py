import json
import logging
import traceback
from datetime import UTC, date, datetime, timedelta

import httpx
import pytest

from sources import alfred
from sources.base import SourceError
from sources.fred import Fred
from tests.sources.fred_stand_in import OPEN, FredStandIn, refusal
from tests.sources.loopback import Hang, Slow

KEY = "marker" + "0" * 26
REVISED = [
    ("2024-10-01", "2025-01-30", "2025-02-26", "1.5"),
    ("2024-10-01", "2025-02-27", OPEN, "1.2"),
    ("2025-01-01", "2025-04-30", OPEN, "2"),
]


@pytest.fixture
def poll_once(web_for):
    def run(handler, poll_state=None, now=datetime(2025, 6, 10, 15, tzinfo=UTC), **settings):
        web = web_for(handler, fred_api_key=KEY, clock=lambda: now)
        return Fred(**settings).poll("X", web, poll_state or {})

    return run


@pytest.fixture
def poll(poll_once):
    """Poll for the current values, and again for the vintages if some are owed."""

    def run(handler, poll_state=None, **settings):
        first = poll_once(handler, poll_state, **settings)
        if first.unfinished and first.download and first.download.vintages is None:
            return poll_once(handler, first.poll_state, **settings)
        return first

    return run


def rows(poll):
    table = poll.download.vintages.fillna({"value": -1})
    return [(f"{p:%F}", f"{v:%F}", value) for p, v, value in table.itertuples(index=False)]


@pytest.mark.parametrize("page_size", [1, 100_000])
def test_two_polls_bring_current_values_and_every_vintage(poll, page_size):
    first = poll(FredStandIn(REVISED, page_size=page_size))
    assert first.download.values.tolist() == [1.2, 2]
    assert rows(first) == [(period, day, float(value)) for period, day, _, value in REVISED]


def test_the_same_values_on_another_day_are_one_request_and_no_download(poll):
    tomorrow = FredStandIn(REVISED, today="2025-06-11")
    assert poll(tomorrow, poll(FredStandIn(REVISED)).poll_state).download is None
    assert len(tomorrow.requests) == 1


def test_a_later_change_brings_only_the_vintages_since(poll):
    later = FredStandIn([*REVISED, ("2025-04-01", "2025-06-01", OPEN, "3")])
    assert rows(poll(later, poll(FredStandIn(REVISED)).poll_state)) == [
        ("2025-04-01", "2025-06-01", 3)
    ]


def test_today_is_chicagos_and_its_vintage_is_left_out(poll):
    evening = datetime(2025, 6, 11, 2, tzinfo=UTC)
    first = poll(FredStandIn([*REVISED, ("2025-04-01", "2025-06-10", OPEN, "3")]), now=evening)
    assert first.download.values.iloc[-1] == 3
    assert rows(first)[-1][1] == "2025-04-30"


def test_a_value_turned_to_a_dot_or_dropped_is_withdrawn(poll):
    spells = [
        ("2024-01-01", "2025-01-30", "2025-02-26", "7"),
        ("2024-04-01", "2025-01-30", "2025-02-26", "8"),
        ("2024-04-01", "2025-02-27", "2025-04-29", "."),
        ("2024-04-01", "2025-04-30", OPEN, "8"),
        ("2024-07-01", "2025-01-30", OPEN, "."),
    ]
    assert rows(poll(FredStandIn(spells))) == [
        ("2024-01-01", "2025-01-30", 7),
        ("2024-04-01", "2025-01-30", 8),
        ("2024-01-01", "2025-02-27", -1),
        ("2024-04-01", "2025-02-27", -1),
        ("2024-04-01", "2025-04-30", 8),
    ]


def test_more_vintages_than_the_cap_are_read_once_each_under_their_true_dates(poll):
    days = [str(date(2010, 1, 1) + timedelta(n)) for n in range(2100)]
    spells = [("2009-01-01", day, day, n) for n, day in enumerate(days[:-1])]
    spells += [("2009-01-01", days[-1], OPEN, 2099), ("2008-01-01", days[0], OPEN, 5)]
    first = poll(FredStandIn(spells))
    second = poll(FredStandIn(spells), first.poll_state)
    assert (first.unfinished, second.unfinished) == (True, False)
    found = rows(first) + rows(second)
    assert sorted(found) == sorted((period, day, value) for period, day, _, value in spells)


def test_daily_and_weekly_vintages_are_loaded_only_on_request(poll):
    weekly = FredStandIn([(f"2025-01-{day}", "2025-02-05", OPEN, 1) for day in (10, 17, 24)])
    assert poll(weekly).download.vintages is None
    assert len(rows(poll(weekly, vintages=True))) == 3
    assert poll(FredStandIn(REVISED), vintages=False).download.vintages is None


def test_a_failed_backfill_keeps_the_values_warns_and_is_tried_again(poll_once):
    broken = FredStandIn(REVISED, alfred_fault=httpx.Response(504))
    first = poll_once(broken)
    assert (first.download.values.tolist(), first.warning) == ([1.2, 2], None)
    second = poll_once(broken, first.poll_state)
    assert (second.download, second.unfinished) == (None, True)
    assert "HTTP 504" in second.warning
    third = poll_once(FredStandIn(REVISED), second.poll_state)
    assert (len(rows(third)), third.warning) == (3, None)


def test_an_alfred_that_keeps_failing_is_left_out_of_polls_for_a_while(poll_once):
    now = datetime(2025, 6, 10, 15, tzinfo=UTC)
    broken, poll_state = FredStandIn(REVISED, alfred_fault=httpx.Response(504)), {}
    for _ in range(3):
        poll_state = poll_once(broken, poll_state, now).poll_state
    mended = FredStandIn(REVISED)
    paused = poll_once(mended, poll_state, now + timedelta(minutes=14))
    assert (len(mended.requests), paused.unfinished) == (1, False)
    assert "HTTP 504" in paused.warning
    resumed = poll_once(mended, paused.poll_state, now + timedelta(minutes=15))
    assert (len(rows(resumed)), resumed.warning) == (3, None)


@pytest.mark.parametrize(
    "fault", [Hang(), Slow(2, pieces_sent=1, hang_up=True), refusal("Exceeded Rate Limit", 429)]
)
def test_a_backfill_gives_way_to_a_release_and_resumes_where_it_stopped(
    serve, paced_web, monkeypatch, fault
):
    monkeypatch.setattr(alfred, "MAX_WINDOW_DATES", 1)
    server = serve(FredStandIn(list(REVISED)))
    source, polls = Fred(api_url=server.url), []

    def poll_after_restart():
        server.requests.clear()
        web = paced_web(fred_api_key=KEY, attempts=1, timeout_seconds=1, clock=lambda: now)
        polls.append(source.poll("X", web, polls[-1].poll_state if polls else {}))
        return polls[-1]

    now = datetime(2025, 6, 10, 15, tzinfo=UTC)
    assert poll_after_restart().download.values.tolist() == [1.2, 2]
    assert len(server.requests) == 1
    assert rows(poll_after_restart()) == [("2024-10-01", "2025-01-30", 1.5)]
    server.faults += [None, None, fault]
    assert poll_after_restart().warning
    server.handler.spells.append(("2025-04-01", "2025-06-10", OPEN, "3"))
    assert poll_after_restart().download.values.tolist() == [1.2, 2, 3]
    assert len(server.requests) == 1
    assert rows(poll_after_restart()) == [("2024-10-01", "2025-02-27", 1.2)]
    assert server.requests[-1].url.params["realtime_start"] == "2025-01-30"
    assert rows(poll_after_restart()) == [("2025-01-01", "2025-04-30", 2)]
    assert [poll.unfinished for poll in polls] == [True] * 5 + [False]
    assert (poll_after_restart().download, len(server.requests)) == (None, 1)


def test_a_series_without_vintages_is_no_fault(poll):
    fault = refusal("Bad Request.  The series does not exist in ALFRED but may exist in FRED.")
    first = poll(FredStandIn(REVISED, alfred_fault=fault))
    assert (first.download, first.warning, first.unfinished) == (None, None, False)


def observations(count, *attributes):
    body = "".join(f"<observation {text}/>" for text in attributes)
    return httpx.Response(
        200, text=f'<observations count="{count}" offset="0">{body}</observations>'
    )


ROW = 'date="2025-01-01" value="1"'


@pytest.mark.parametrize(
    ("response", "cause"),
    [
        (httpx.Response(200, text="<html><p>Busy</p></html>"), "HTML"),
        (httpx.Response(200, text="<observations><obs"), "cut short"),
        (observations(2, ROW), "1 of 2 rows"),
        (observations(2, ROW, ROW), "more than once"),
        (observations(1, 'date="2025-01-01"'), "malformed"),
        (observations(0), "no values"),
        (httpx.Response(403, text="<html>"), "HTTP 403"),
        (refusal("Exceeded Rate Limit", 429), "HTTP 429"),
        (refusal("The series does not exist."), "does not exist"),
        (refusal(f"The api_key {KEY} is not registered."), "FRED_API_KEY"),
        (None, "timed out"),
    ],
)
def test_a_bad_reply_is_explained_without_the_key(poll, caplog, response, cause):
    def handler(request):
        if response is None:
            raise httpx.ReadTimeout(str(request.url))
        return response

    caplog.set_level(logging.DEBUG)
    with pytest.raises(SourceError, match=cause) as caught:
        poll(handler)
    assert KEY not in "".join(traceback.format_exception(caught.value)) + caplog.text


def test_the_key_reaches_fred_but_not_the_log_or_the_poll_state(poll, caplog):
    caplog.set_level(logging.DEBUG)
    fred = FredStandIn(REVISED)
    poll_state = poll(fred).poll_state
    assert fred.requests[0].url.params["api_key"] == KEY
    assert "series/observations" in caplog.text
    assert KEY not in caplog.text + json.dumps(poll_state)
