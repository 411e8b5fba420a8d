"""How pooled headlines are shown, and that a peer's coming or going trips no rule."""

from dataclasses import replace
from datetime import date, datetime, timedelta

import pytest

from alerts import explanation_text, gdp_release_notices, messages, outlook_text
from alerts.outlook import Outlook
from alerts.rulebook import Rulebook
from alerts.rules.base import Event
from alerts.rules.registry import RULES
from models.base import categorise
from monitor.display import outlook as display
from storage.model_track_records import HeadlineRecord
from storage.records import ForecastRecord, ModelInfo, Part, ReadingRecord, SeriesStatus

START = datetime(2024, 2, 1)
GDP = {
    "pool": ModelInfo(
        "pool", "pool", "gdp", "growth", "annualised", members={"own": 1}, takes_in=["PEER"]
    ),
    "own": ModelInfo("own", "GDP nowcast", "member", "growth", "annualised"),
}
SERIES = {"PEER": SeriesStatus("PEER", "GDPNow", "quarterly")}


def growth(model, now, value, own):
    measures = {"fall_probability": 0.5 - value / 10, "consumption_growth": 2.2}
    measures |= {"inventories_change": -12.0, "private_final_sales_growth": 1.9}
    parts = {"consumption": 1.5, "inventories": own - 1.5}
    category = categorise(value, 0.5)
    return ForecastRecord(
        model, now, "2024Q1", value, contributions=parts, measures=measures, category=category
    )


def daily(steps):
    """A step is our own call, and the gap to the peer or None if it is left out."""
    said = {"pool": [], "own": []}
    for day, (own, gap) in enumerate(steps):
        now = START + timedelta(days=day)
        pooled = growth("pool", now, own + (gap or 0) / 2, own)
        pooled.measures.update(own=own, peer_weight=0.0)
        if gap is not None:
            pooled.measures.update(peer=own + gap, peer_gap=gap, peer_weight=0.5)
            pooled.contributions["PEER"] = gap / 2
            reading = ReadingRecord("PEER", "PEER", own + gap, date(2024, 1, 1))
            pooled = replace(pooled, readings=[reading], notes=["This takes in PEER.", "Other."])
        if day:
            news = own - said["own"][-1].value
            rest = pooled.value - said["pool"][-1].value - news
            parts = [Part("X", "new_data", news), Part("PEER", "new_data", rest)]
            pooled = replace(pooled, parts=parts)
        said = {
            "pool": [*said["pool"], pooled],
            "own": [*said["own"], growth("own", now, own, own)],
        }
        yield Outlook(now, GDP, said, SERIES)


def days_told(kind, settings, steps):
    book = Rulebook({"rule": RULES[kind](title="rule", model="pool", **settings)})
    told = [
        day
        for day, outlook in enumerate(daily(steps))
        for _ in book.step(outlook) + book.step(outlook)
    ]
    assert book.states["rule"].error is None
    return told


@pytest.mark.parametrize(
    "kind, settings",
    [
        ("move", {"by": 1.0, "days": 7}),
        ("move", {"measure": "fall_probability", "by": 0.1, "days": 7}),
        ("level", {"below": 0.0}),
        ("level", {"measure": "fall_probability", "above": 0.5}),
        ("category", {}),
    ],
)
def test_a_peers_coming_or_going_trips_no_rule_but_news_does(kind, settings):
    assert days_told(kind, settings, [(1, None), (1, -4), (1, None)]) == []
    assert days_told(kind, settings, [(-1, 4), (-1, None), (-1, 4)]) == []
    assert days_told(kind, settings, [(1, 0), (1, -4)]) == [1], "the peer's own update"
    assert days_told(kind, settings, [(1, None), (-1, 0.2)]) == [1], "a release on the same day"


@pytest.mark.parametrize("kind, settings", [("level", {"below": 0.0}), ("category", {})])
def test_what_the_peers_coming_did_is_not_blamed_on_the_next_release(kind, settings):
    came = [(1, None), (1, -4.0), (0.75, -3.75)]
    assert days_told(kind, settings, came) == []
    assert days_told(kind, settings, [*came, (-1.5, -1.5)]) == [3], "news that is enough alone"
    assert days_told(kind, settings, [*came, (0.75, -4)]) == [3], "the peer's next update"


def test_persistence_counts_releases_while_the_peer_is_taken_in():
    assert days_told("category", {"persist": 2}, [(1, 0), (-1, 0), (-1.1, 0)]) == [2]


def test_the_heading_names_the_peer_only_while_it_is_taken_in():
    pooled, alone = daily([(2, 1), (2, None)])
    assert outlook_text.state(pooled.model("pool")) == (
        "2024Q1 GDP nowcast with GDPNow +2.5% annualised (own model +2.0%)"
    )
    assert pooled.model("pool").notes == ["Other."]
    assert outlook_text.state(alone.model("pool")) == "2024Q1 GDP nowcast +2.0% annualised"
    told = messages.alert(alone, [Event("fired", "text", "pool")], [])
    assert any("GDPNow is now left out" in section.text for section in told.sections)


def test_the_components_add_up_to_our_own_call_and_the_gap_is_shown():
    (outlook,) = daily([(2, 1)])
    gdp = display.as_data(outlook)["gdp"]
    assert (gdp["growth"], gdp["own"], gdp["takes_in"]) == (2.5, 2, "PEER")
    assert sum(row["contribution"] for row in gdp["components"].values()) == gdp["own"]
    assert gdp["peers"] == {"PEER": {"growth": 3, "gap": 1}}
    assert display.as_data(outlook)["models"]["own"]["own"] == 2
    rows = {row[0]: row[1:] for row in explanation_text.gdp_table(outlook.model("pool"))}
    assert rows["Consumption"] == ["+2.2%", "+1.50"]
    assert rows[explanation_text.FINAL_SALES] == ["+1.9%", ""]


def test_gdp_day_sets_the_print_beside_both_calls_and_by_component():
    (outlook,) = daily([(2, 1)])
    before = {"2023Q4": gdp_release_notices.Outcome(1, "growth")}
    after = before | {
        "2024Q1": gdp_release_notices.Outcome(3, "growth", {"consumption": 2.6, "inventories": 5})
    }
    (notice,) = gdp_release_notices.first_print(
        outlook.model("pool"), "GDPC1", before, after, lambda _: outlook.current("pool")
    )
    assert notice.text == "our last call was +2.5% with GDPNow (own model +2.0%)"
    rows = [row.split()[-2:] for row in notice.table.splitlines()[1:]]
    assert rows == [["+2.6%", "+2.2%"], ["+5.0", "-12.0"], ["+3.0%", "+2.0%"]]


def test_an_alert_on_a_recession_pool_shows_each_lens_and_the_record():
    def info(name, role, **more):
        return ModelInfo(
            name, name, role, "probability", "within 12 months", [name.upper()], **more
        )

    members = {"probit": 0.5, "credit": 0.25, "labour": 0.25}
    models = {name: info(name, "member") for name in members}
    models["pool"] = info("pool", "recession", members=members)
    measures = {"probit": 0.5, "probit_weight": 2 / 3, "credit": 0.2, "credit_weight": 1 / 3}
    said = {
        "pool": [ForecastRecord("pool", START, "12m", 0.4, measures=measures)],
        "credit": [
            ForecastRecord("credit", START, "12m", 0.2, 0, 0.25, contributions={"ebp": -0.05})
        ],
    }
    late = {"CREDIT": SeriesStatus("CREDIT", "Credit", "monthly", fresh_until=date(2024, 1, 1))}
    record = HeadlineRecord("pool", "Brier", 0.1, "long-run rate", 0.15, 99, 99, 60, "1985", "2020")
    records = {"pool": record, "credit": replace(record, score=0.2)}
    outlook = Outlook(START, models, said, late, records=records)
    told = messages.alert(outlook, [Event("fired", "text", "pool")], [])
    lines = [" ".join(line.split()) for each in told.sections for line in each.text.splitlines()]
    assert {"Probit 50% 67%", "Labour left out 0%"} <= set(lines)
    assert "Credit [stale] 20% 33% 0.200 25 base, -5 ebp" in lines
    assert lines[-1].endswith("Brier 0.100, better than the long-run rate (0.150).")
    assert "worse than the long-run rate" in outlook_text.record(outlook.model("credit"))
