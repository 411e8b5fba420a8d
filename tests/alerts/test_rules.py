from dataclasses import replace
from datetime import date, datetime, timedelta
from html import unescape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from alerts.delivery import blocks
from alerts.outlook import Outlook
from alerts.rulebook import Rulebook
from alerts.rules.base import Event, State
from alerts.rules.registry import RULES
from alerts.track_record import Firing, Recessions, RuleRecord
from monitor.pipeline.alerting import STATES
from storage.records import ForecastRecord, ModelInfo, Part, ReadingRecord, SeriesStatus
from tests.standins import text_of

START = datetime(2024, 1, 5)
MODELS = {"m": ModelInfo("m", "probit", "recession", "probability", "within 12 months")}
SAMPLES = {
    "level": {"model": "m", "above": 0.35, "clear": 0.3},
    "move": {"model": "m", "by": 0.1, "days": 14},
    "category": {"model": "m"},
    "shap_count": {"model": "m", "count": 2, "above": 0.05, "clear": 0.0},
    "stale": {},
    "faults": {},
}


def rule(kind, **settings):
    return RULES[kind](title="test rule", **{**SAMPLES[kind], **settings})


def weekly(steps):
    """A step is a value, None for a model with no answer, or a dict of a forecast's fields."""
    path, through = [], START.date()
    for n, step in enumerate(steps):
        now = START + timedelta(weeks=n)
        fields = dict(step) if isinstance(step, dict) else {"value": step}
        through += timedelta(weeks=not fields.pop("revision", False))
        if fields.setdefault("value", 0.5) is not None:
            path.append(
                ForecastRecord(
                    "m", now, "12m", readings=[ReadingRecord("x", "X", 0, through)], **fields
                )
            )
        yield Outlook(
            now, MODELS, {"m": list(path)}, errors={"m": "no data"} if step is None else {}
        )


def changes(rule, steps):
    book = Rulebook({"rule": rule})
    return [next((r.event.change for r in book.step(outlook)), None) for outlook in weekly(steps)]


@pytest.mark.parametrize("kind", RULES)
def test_every_kind_is_quiet_without_data_and_its_state_survives_storage(kind):
    assert rule(kind).step(State(), Outlook(START, MODELS, {}))[1] is None
    state = State()
    steps = [
        {"value": v, "category": c, "contributions": {"a": v, "b": v}}
        for v, c in ((0, "growth"), (0.9, "fall"))
    ]
    for outlook in weekly(steps):
        state, _ = rule(kind).step(state, outlook)
        assert STATES.validate_json(STATES.dump_json(state)) == state
        assert rule(kind).step(state, outlook) == (state, None)


@given(st.lists(st.none() | st.floats(0, 1), max_size=30), st.integers(1, 3))
def test_a_level_rule_follows_its_definition(values, persist):
    tripped, streak = False, 0
    for value, change in zip(values, changes(rule("level", persist=persist), values), strict=True):
        expected = None
        if value is not None and tripped:
            if value < 0.3:
                tripped, streak, expected = False, 0, "cleared"
        elif value is not None:
            streak = streak + 1 if value > 0.35 else 0
            if streak >= persist:
                tripped, expected = True, "fired"
        assert change == expected


def test_persistence_counts_new_observations_not_revisions():
    steps = [0.4, {"value": 0.41, "revision": True}, 0.42]
    assert changes(rule("level", persist=2), steps) == [None, None, "fired"]


def test_a_rule_below_a_level_updates_as_it_gets_worse():
    below = rule("level", above=None, below=0.5, clear=0.6, update_by=0.2)
    assert changes(below, [0.45, 0.3, 0.2, 0.55, 0.65]) == [
        "fired",
        None,
        "updated",
        None,
        "cleared",
    ]


def test_a_move_is_measured_inside_its_window_and_reported_once():
    assert changes(rule("move"), [0.1, 0.14, 0.18, 0.22]) == [None] * 4
    assert changes(rule("move"), [0.1, 0.15, 0.21, 0.22, 0.32]) == [
        None,
        None,
        "fired",
        None,
        "fired",
    ]
    assert changes(rule("move", direction="up"), [0.5, 0.2]) == [None, None]


def test_a_refit_is_not_a_move_and_a_level_it_crosses_says_so():
    steps = [0.1, {"value": 0.4, "parts": [Part("model", "refit", 0.3)]}]
    assert changes(rule("move"), steps) == [None, None]
    book = Rulebook({"rule": rule("level")})
    (alert,) = [alert for outlook in weekly(steps) for alert in book.decide(outlook)]
    assert "up 30 points since 5 Jan on a refit, not on news" in alert.headline


def test_a_move_in_a_series_looks_back_by_date_across_a_missing_month():
    values = [(date(2025, 8, 1), 4.0), (date(2025, 9, 1), 4.4), (date(2025, 11, 1), 4.5)]
    outlook = Outlook(
        START, {}, {}, {"U": SeriesStatus("U", "Jobless", "monthly")}, lambda id: values
    )
    jump = rule("move", model=None, series="U", by=0.3, days=61)
    assert jump.step(State(marker="seen"), outlook)[1] is None
    assert (
        "up 0.50 since 1 Aug 2025"
        in jump.model_copy(update={"days": 92}).step(State(marker="seen"), outlook)[1].text
    )


def test_a_move_from_before_the_rule_is_not_reported():
    *_, last = weekly([0.1, 0.9])
    assert rule("move").step(State(), last)[1] is None


def test_a_refit_alone_does_not_move_a_shap_value():
    steps = [
        {"contributions": {"a": 0}},
        {"contributions": {"a": 0.3}, "parts": [Part("model", "refit", 0.3)]},
    ]
    assert changes(rule("move", shap="a"), steps) == [None, None]


def test_an_alert_goes_out_when_its_explanation_fails():
    book = Rulebook({"rule": rule("level")})
    (outlook,) = weekly([{"value": 0.9, "contributions": {"a": None}}])
    (alert,) = book.decide(outlook)
    assert (
        alert.headline.startswith("Recession odds 90%") and "The explanation failed" in alert.text
    )


def test_a_category_must_hold_before_it_is_reported():
    steps = [{"category": c} for c in ("growth", "fall", "growth", "fall", "fall")]
    assert changes(rule("category", persist=2), steps) == [None, None, None, None, "fired"]


def test_the_early_warning_needs_two_shap_values_high():
    shaps = [(0.2, 0.01, 0), (0.06, 0.06, -0.3), (0.06, 0.01, 0), (0.06, -0.01, -0.01)]
    steps = [{"contributions": dict(zip("abc", shap, strict=True))} for shap in shaps]
    assert changes(rule("shap_count"), steps) == [None, "fired", None, "cleared"]


def test_each_channel_gets_one_message_led_by_the_most_severe_rule():
    book = Rulebook(
        {
            "a": rule("move"),
            "b": rule("level", severity="critical"),
            "c": rule("level", channel="#risk"),
        }
    )
    alerts = [alert for outlook in weekly([0.1, 0.9]) for alert in book.decide(outlook)]
    assert [(a.channel, a.severity, [e.rule for e in a.events]) for a in alerts] == [
        (None, "critical", ["b", "a"]),
        ("#risk", "warning", ["c"]),
    ]


@pytest.mark.parametrize(
    ("values", "heard"),
    [
        ([0.2, 0.5, 0.5, 0.2], [None, None, "alert", "clear"]),
        ([0.2, 0.5, 0.32, 0.2], [None, None, "alert", "clear"]),
        ([0.2, 0.5, None, 0.5], [None, None, None, "alert"]),
        ([0.2, 0.5, 0.2, 0.2], [None, None, None, None]),
        ([0.5, 0.5, 0.5, 0.2], ["alert", None, None, "clear"]),
    ],
)
def test_after_a_silence_no_all_clear_comes_without_its_alert(values, heard):
    book, kinds = Rulebook({"watch": rule("level")}), []
    for week, outlook in enumerate(weekly(values)):
        alerts = book.decide(replace(outlook, silenced={"watch"} if week == 1 else ()))
        kinds.append(next((alert.kind for alert in alerts if not alert.silenced), None))
    assert kinds == heard


@pytest.mark.parametrize(
    ("at_the_end", "told"),
    [("a", []), ("", ["Up to date again: a"]), ("ab", ["Overdue: b"])],
)
def test_a_silenced_outage_rule_then_tells_only_what_has_changed(at_the_end, told):
    book = Rulebook({"overdue": rule("stale")})

    def heard(overdue, silenced=()):
        series = {
            id: SeriesStatus(
                id,
                id,
                "weekly",
                last_period=date(2023, 1, 1),
                fresh_until=date(2023 if id in overdue else 2025, 2, 1),
            )
            for id in "ab"
        }
        return [a.headline for a in book.decide(Outlook(START, {}, {}, series, silenced=silenced))]

    assert heard("a") == ["Overdue: a"]
    assert heard("ab", {"overdue"}) == []
    assert heard(at_the_end) == told


def test_a_silenced_series_is_not_reported_until_its_silence_ends():
    late = {
        "X": SeriesStatus(
            "X", "X", "weekly", last_period=date(2023, 1, 1), fresh_until=date(2023, 2, 1)
        )
    }
    outlook = Outlook(START, {}, {}, late, silenced={"X"})
    state, event = rule("stale").step(State(), outlook)
    assert event is None
    assert rule("stale").step(state, replace(outlook, silenced=()))[1].text == "Overdue: X"


def ran(book, outlooks):
    return [[item.event.change for item in book.step(outlook)] for outlook in outlooks]


@pytest.mark.parametrize("threshold_kept", [True, False])
def test_raising_a_tripped_rules_level_lets_it_fire_at_the_new_one(threshold_kept):
    first, *later = weekly([0.4, 0.45, 0.65, 0.7, 0.1])
    book = Rulebook({"watch": rule("level")})
    book.step(first)
    if not threshold_kept:
        book.states["watch"] = replace(book.states["watch"], threshold=())
    raised = Rulebook({"watch": rule("level", above=0.6)}, book.states)
    assert ran(raised, later) == [[], ["fired"], [], ["cleared"]]


@pytest.mark.parametrize(
    ("edit", "values", "expected"),
    [
        ({"above": 0.6}, [0.9, 0.45, 0.65], [[], ["fired"]]),
        ({"above": 0.6}, [0.4, 0.65, 0.7], [["fired"], []]),
        ({"above": 0.6}, [0.9, 0.8, 0.5, 0.8], [[], [], []]),
        ({"above": 0.32}, [0.4, 0.31, 0.5], [[], []]),
        ({"severity": "critical"}, [0.4, 0.31, 0.5], [[], []]),
    ],
)
def test_an_edit_to_a_tripped_rule_neither_hides_nor_repeats_an_alert(edit, values, expected):
    first, *later = weekly(values)
    book = Rulebook({"watch": rule("level")})
    book.step(first)
    assert ran(Rulebook({"watch": rule("level", **edit)}, book.states), later) == expected


def test_raising_a_tripped_early_warning_lets_it_fire_at_the_new_level():
    first, *later = weekly([{"contributions": {"a": v, "b": v}} for v in (0.06, 0.07, 0.2)])
    book = Rulebook({"early": rule("shap_count")})
    book.step(first)
    raised = Rulebook({"early": rule("shap_count", above=0.1)}, book.states)
    assert ran(raised, later) == [[], ["fired"]]


def test_a_gdp_print_leads_and_the_post_keeps_its_highest_severity():
    notices = [
        Event("fired", "Retail sales are postponed", notice="postponed"),
        Event("cleared", "The monitor is working again", notice="recovery"),
        Event("fired", "GDP growth was revised", notice="gdp_revision"),
        Event("fired", "GDP came in at +2.0%", notice="gdp_release"),
    ]
    (outlook,) = weekly([0.9])
    (alert,) = Rulebook({"alarm": rule("level", severity="critical")}).decide(outlook, notices)
    assert (alert.headline, alert.kind, alert.severity) == (notices[-1].text, "alert", "critical")
    names = [event.rule for event in alert.events]
    assert names == ["gdp_release", "alarm", "gdp_release", "recovery", "postponed"]


def test_channels_that_are_one_place_share_a_post():
    rules = {name: rule("level", channel=name) for name in ("#desk", "#risk", "C0RISK")}
    places = {None: "C0DESK", "#desk": "C0DESK", "#risk": "C0RISK", "C0RISK": "C0RISK"}
    book = Rulebook({**rules, "plain": rule("level")}, destination=places.get)
    alerts = book.decide(*weekly([0.9]))
    assert [(a.channel, len(a.events)) for a in alerts] == [(None, 2), ("#risk", 2)]


@pytest.mark.parametrize("first", [False, True])
@pytest.mark.parametrize(("rules", "posts"), [(3, 1), (40, 1), (300, 1), (1000, 3)])
def test_every_tripped_rule_is_named_in_what_slack_is_sent(rules, posts, first):
    titles = [f"watch <{n:04}> level" for n in range(rules)]
    level = rule("level")
    book = Rulebook(
        {title: level.model_copy(update={"title": title}) for title in titles},
        records=dict.fromkeys(titles, "In replay since 1985 it fired 10 times."),
    )
    (outlook,) = weekly([0.9])
    alerts = book.decide(replace(outlook, first=first))
    assert len(alerts) == posts
    for plain in (False, True):
        sent = [text_of(blocks.payload(alert, plain)) for alert in alerts]
        assert max(map(len, sent)) < 12_000
        words = " ".join(unescape(" ".join(sent)).split())
        assert "…" not in words and "For the rest" not in words
        assert [title for title in titles if title not in words] == []


def test_a_rule_that_crashes_is_a_fault_told_once_and_stops_no_other(monkeypatch, caplog):
    book = Rulebook({"faults": rule("faults"), "jump": rule("move"), "watch": rule("level")})
    calm, high, still_high, mended = weekly([0.1, 0.9, 0.9, 0.9])
    with monkeypatch.context() as patch:
        patch.setattr(RULES["move"], "step", lambda *_: 1 / 0)
        (fault,) = book.decide(calm)
        assert fault.headline == "Not working: rule jump" and "ZeroDivisionError" in fault.text
        assert ran(book, [high, still_high]) == [["fired"], []]
    assert [alert.headline for alert in book.decide(mended)] == ["Working again: rule jump"]
    assert len(caplog.records) == 1


def failing(id="X", fault="timed out", **fields):
    fields = {"last_period": date(2024, 1, 1), "fault_since": START, **fields}
    return {id: SeriesStatus(id, id, "weekly", fault=fault, **fields)}


def test_a_feed_that_never_gave_data_is_reported_at_once_and_others_after_a_wait():
    book = Rulebook({"faults": rule("faults")})
    series = failing("Held") | failing("New", last_period=None)
    (alert,) = book.decide(Outlook(START, {}, {}, series))
    assert alert.headline == "Not working: New"
    (alert,) = book.decide(Outlook(START + timedelta(hours=6), {}, {}, series))
    assert alert.headline == "Not working: Held"


@pytest.mark.parametrize("some_source_works", [False, True])
def test_the_first_message_gives_the_cause_of_each_fault_once(some_source_works):
    series = {}
    for n in range(30):
        series |= failing(f"S{n}.", "refused (403); set FRED_API_KEY", last_period=None)
    if some_source_works:
        series |= failing("ADS", None, fault_since=None)
    book, outlook = Rulebook({"faults": rule("faults")}), Outlook(START, {}, {}, series, first=True)
    (alert,) = book.decide(outlook)
    assert alert.kind == ("summary" if some_source_works else "alert")
    assert alert.text.count("FRED_API_KEY") == 1 and all(f"S{n}." in alert.text for n in range(30))
    assert book.decide(replace(outlook, first=not some_source_works)) == []


def test_each_value_set_aside_is_reported_once_even_in_a_series_that_is_already_failing():
    book = Rulebook({"faults": rule("faults", after_hours=0)})

    def told(fault, set_aside):
        alerts = book.decide(Outlook(START, {}, {}, failing(fault=fault, set_aside=set_aside)))
        return any(fault in alert.text for alert in alerts)

    assert told("timed out", False) and not told("answered 504", False)
    assert told("36.3 held back", True) and not told("36.3 held back", True)
    assert told("9999 held back", True) and not told("36.3 held back", True)


def test_a_download_set_aside_before_an_upgrade_is_not_reported_again():
    stored = STATES.validate_json('{"subject": "Faults", "active": true, "labels": ["X"]}')
    book = Rulebook({"faults": rule("faults")}, {"faults": stored})
    outlook = Outlook(START, {}, {}, failing(fault="cut short", set_aside=True))
    assert ran(book, [outlook, outlook]) == [[], []]


def recessions_through(last_year):
    months = [
        (date(year, month, 1), float(year == 2008))
        for year in range(2000, last_year + 1)
        for month in range(1, 13)
    ]
    return Recessions.from_flags(months, 12)


def test_a_record_counts_warnings_false_alarms_and_firings_too_recent_to_judge():
    years = [(2002, 2003), (2007, 2008), (2008, 2008), (2012, 2012)]
    firings = [Firing(datetime(start, 3, 1), datetime(end, 6, 1)) for start, end in years]
    record = RuleRecord(
        firings, datetime(2000, 1, 1), datetime(2013, 1, 1), recessions_through(2012)
    )
    assert (
        "4 times: 1 before a recession, 1 during one, 1 false alarm, 1 too recent"
        in record.in_words()
    )
    assert round(record.lead_months(date(2008, 1, 1))) == 10


def test_a_firing_past_its_horizon_is_a_false_alarm_while_tripped_and_stays_one():
    firing = Firing(datetime(2005, 3, 1), None)
    verdicts = [recessions_through(year).verdict(firing) for year in (2005, 2006, 2012)]
    assert verdicts == ["too early to say", "false alarm", "false alarm"]
    record = RuleRecord(
        [firing], datetime(2000, 1, 1), datetime(2013, 1, 1), recessions_through(2012)
    )
    assert record.lead_months(date(2008, 1, 1)) is None
    assert round(record.tripped_months(date(2008, 1, 1))) == 34
    assert "1 false alarm had not cleared when a recession began" in record.in_words()
