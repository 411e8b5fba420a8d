"""The output of `next`."""

from datetime import datetime, time, timedelta
from textwrap import indent

from alerts import formatting, group_text, outlook_text, print_text, release_text
from alerts.coming_releases import ComingPrint, ComingRelease
from alerts.outlook import Outlook
from monitor.display import Data, Text
from monitor.service.coming import Coming

LONG_OVERDUE = timedelta(days=31)
"""A release that is later than this is only named, so that it does not bury what is coming."""


def as_data(coming: Coming) -> list[Data]:
    return [_release_data(coming.outlook, release) for release in coming.releases]


def as_text(coming: Coming) -> Text:
    outlook = coming.outlook
    due, late, long_overdue = [], [], []
    for release in coming.releases:
        if release.entry.day >= outlook.today:
            due.append(release)
        elif outlook.today - release.entry.day <= LONG_OVERDUE:
            late.append(release)
        else:
            long_overdue.append(release_text.named(outlook, release.entry))
    text: Text = [f"Nothing is due in the next {formatting.count(coming.days, 'day')}."]
    if due or late:
        text = _in_full(outlook, [*due, *late])
    if long_overdue:
        listed = formatting.listing(long_overdue, separator="; ")
        text += ["", f"Awaited for over a month: {listed}."]
    return text


def _in_full(outlook: Outlook, releases: list[ComingRelease]) -> Text:
    text: Text = [outlook_text.aside(outlook, model) for model in outlook.lone_headlines]
    text += map(group_text.line, outlook.groups)
    for release in releases:
        when = formatting.sentence(release_text.when(outlook, release.entry))
        text += ["", f"{when}: {release_text.named(outlook, release.entry)}"]
        for each in release.prints:
            series = outlook.inputs[each.series]
            text.append(f"  {series.title}: we expect {print_text.expected(series, each)}")
            consequences = print_text.consequences(outlook, each)
            if consequences:
                text.append(indent(consequences, "    "))
    return text


def _release_data(outlook: Outlook, release: ComingRelease) -> Data:
    entry = release.entry
    at = datetime.combine(entry.day, time(), outlook.zone)
    if entry.due_at:
        at = formatting.local(entry.due_at, outlook.zone)
    return {
        "release": entry.release,
        "title": entry.title,
        "period": entry.period,
        "at": at.isoformat(),
        "estimated": entry.estimated,
        "late": entry.day < outlook.today,
        "prints": [_print_data(outlook, each) for each in release.prints],
    }


def _print_data(outlook: Outlook, coming: ComingPrint) -> Data:
    series = outlook.inputs[coming.series]
    data: Data = {"series": series.id, "period": coming.period, "unit": series.unit.name}
    for key in ("expected", "low80", "high80", "model"):
        data[key] = getattr(coming.expectation, key, None)
    effects = []
    for effect in coming.effects:
        model, per_unit = outlook.models[effect.model], effect.change / coming.step
        headline = model.headline_group or model.role
        effects.append({"headline": headline, **effect._asdict(), "per_unit": per_unit})
    return data | {
        "consensus": coming.consensus,
        "step": coming.step,
        "effects": effects,
        "trips": coming.trips,
    }
