"""What people type after `/nowcast`, on a keyboard or a phone."""

from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from monitor.clock import end_of
from monitor.errors import UsageError
from monitor.slack_commands.questions import (
    ChangeSilence,
    Help,
    ListSilences,
    ShowNext,
    ShowOutlook,
    TryScenario,
    Typed,
    Why,
)

TODAY = date(2027, 1, 6)
"""A Wednesday."""
MINUS, EN_DASH, EM_DASH, APOSTROPHE, HARD_SPACE = "\u2212", "\u2013", "\u2014", "\u2019", "\u00a0"
THREE_DAYS = timedelta(days=3)


def read(text):
    return Typed.of(text).question(TODAY)


@pytest.mark.parametrize(
    ("text", "question"),
    [
        ("", ShowOutlook(False)),
        ("Status", ShowOutlook(True)),
        ("?", Help()),
        (f"{EM_DASH}help", Help()),
        ("next", ShowNext(7)),
        ("Next 14 days.", ShowNext(14)),
        (f"next {EM_DASH}days 3", ShowNext(3)),
        ("Why?", Why(date(2027, 1, 5), None)),
        ("why since Monday?", Why(date(2027, 1, 4), None)),
        ("why since last wed", Why(date(2026, 12, 30), None)),
        ("why 2w", Why(date(2026, 12, 23), None)),
        ("why since 28th Dec", Why(date(2026, 12, 28), None)),
        ("why since Jan 2", Why(date(2027, 1, 2), None)),
        ("why since March 3, 2020", Why(date(2020, 3, 3), None)),
        (f"why 2026{EN_DASH}12{EN_DASH}01", Why(date(2026, 12, 1), None)),
        ("explain --from 2026-12-01 --to 2026-12-08", Why(date(2026, 12, 1), date(2026, 12, 8))),
        (f"whatif ads={MINUS}3", TryScenario(["ads=-3"], None)),
        (f"What if ads = {EN_DASH} 3?", TryScenario(["ads=-3"], None)),
        (f"whatif{HARD_SPACE}“ads-=1”", TryScenario(["ads-=1"], None)),
        ("`whatif ads=-3`", TryScenario(["ads=-3"], None)),
        ("whatif spread=+50 bp, and ads=1", TryScenario(["spread=+50 bp", "ads=1"], None)),
        (
            "whatif RSAFS@2019-02=+0.5% m/m jobs=+50k",
            TryScenario(["RSAFS@2019-02=+0.5% m/m", "jobs=+50k"], None),
        ),
        ("whatif ICSA=250,000,ads=1", TryScenario(["ICSA=250,000", "ads=1"], None)),
        ("whatif ads=1 as of 3 Jan", TryScenario(["ads=1"], date(2027, 1, 3))),
        ("whatif --as-of 2020-03-02 ads=1", TryScenario(["ads=1"], date(2020, 3, 2))),
        ("silence", ListSilences()),
        ("silence watch 3d known", ChangeSilence("watch", "known", THREE_DAYS)),
        ("silence watch for 3 days: known", ChangeSilence("watch", "known", THREE_DAYS)),
        (
            f"silence watch {EM_DASH}for 3d {EM_DASH}reason “it{APOSTROPHE}s known {EM_DASH} ok”",
            ChangeSilence("watch", f"it{APOSTROPHE}s known {EM_DASH} ok", THREE_DAYS),
        ),
        ('silence watch --reason "known" --for 3d', ChangeSilence("watch", "known", THREE_DAYS)),
        (
            "silence watch 3d will lift it until we share",
            ChangeSilence("watch", "will lift it until we share", THREE_DAYS),
        ),
        (
            "silence ADS until Friday because it is down",
            ChangeSilence("ADS", "it is down", end_of(date(2027, 1, 8))),
        ),
        (
            "silence ADS until Friday 2 feeds are down",
            ChangeSilence("ADS", "2 feeds are down", end_of(date(2027, 1, 8))),
        ),
        (
            "silence ADS until 12 Jan shutdown",
            ChangeSilence("ADS", "shutdown", end_of(date(2027, 1, 12))),
        ),
        (
            "silence ADS --until 2027-02-01 shutdown",
            ChangeSilence("ADS", "shutdown", end_of(date(2027, 2, 1))),
        ),
        ("silence watch lift", ChangeSilence("watch", "", None)),
        ("silence lift watch all clear", ChangeSilence("watch", "all clear", None)),
    ],
)
def test_a_question_is_understood(text, question):
    assert read(text) == question
    assert not Typed.of(text).shared


@pytest.mark.parametrize(
    ("text", "private"),
    [
        ("share", ""),
        ("Share why", "why"),
        ("why share", "why"),
        (f"whatif ads=1 {EM_DASH}share", "whatif ads=1"),
        ("silence share", "silence"),
    ],
)
def test_share_comes_first_or_last(text, private):
    assert Typed.of(text).shared and read(text) == read(private)


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("wy", "Did you mean `why`"),
        ("status of the union", "nothing follows"),
        ("next 400", "up to 45"),
        ("why since 3/4", "cannot read `3/4` as a day"),
        ("why since 2026-02-30", "as a day"),
        ("why since 0001-01-01", "as a day"),
        ("why since 2030-01-01", "in the future"),
        ("why since today", "earlier"),
        ("why since Monday to Friday", "swap them"),
        ("whatif", "name an input"),
        ("whatif " + "a=1 " * 7, "6 inputs at most"),
        ("silence watch", "how long"),
        ("silence watch 3 months known", "how long"),
        ("silence watch 3d", "say why"),
        ("silence watch 3d “”", "say why"),
        ("silence watch until 2020-01-01 known", "in the past"),
        ("why " + "x" * 500, "500 characters"),
    ],
)
def test_a_mistake_is_named(text, fault):
    with pytest.raises(UsageError, match=fault):
        read(text)


WORDS = st.sampled_from(
    ["since", "to", "for", "until", "lift", "share", "as of", "9999w", "=", "x"]
)


@given(
    st.sampled_from(["", "next", "why", "whatif", "silence", "silence watch"]),
    st.lists(WORDS | st.text(max_size=6), max_size=5),
)
def test_any_text_is_a_question_or_a_mistake(verb, words):
    try:
        question = read(" ".join([verb, *words]))
    except UsageError as error:
        assert str(error)
    else:
        assert question is not None
