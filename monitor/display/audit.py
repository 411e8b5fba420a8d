"""The output of `audit`."""

from collections.abc import Sequence

from alerts.delivery import route
from monitor.display import Table, Text
from monitor.service.audit import Checked, Evidence
from storage.records import SeriesUpdate


def as_text(evidence: Evidence) -> Text:
    alert = evidence.alert
    events = [[event.rule, event.change, event.text, event.settings] for event in alert.events]
    text: Text = [
        f"Written {alert.created_at:%Y-%m-%d %H:%M:%S} UTC:\n\n{route.as_text(alert)}\n",
        _deliveries(evidence),
        Table(["Rule", "Event", "Said", "Settings"], events, "Rules"),
        _updates(evidence.causes, "Releases that led to it"),
    ]
    for checked in evidence.forecasts:
        text += _forecast(checked)
    return text


def _deliveries(evidence: Evidence) -> str | Table:
    rows = []
    for attempt in evidence.deliveries:
        when = f"{attempt.attempted_at:%Y-%m-%d %H:%M:%S}"
        channel = attempt.address or attempt.slack_channel
        detail = attempt.detail or attempt.slack_ts
        rows.append([when, attempt.route, channel, attempt.outcome, detail])
    if rows:
        return Table(["Tried (UTC)", "Route", "Channel", "Outcome", "Detail"], rows, "Delivery")
    return "Silenced, so not sent.\n" if evidence.alert.silenced else "Not yet sent.\n"


def _forecast(checked: Checked) -> Text:
    said, fit = checked.said, checked.fit
    readings = [[each.input, f"{each.value:.6g}", each.through] for each in said.readings]
    again = checked.error if checked.recomputed is None else f"{checked.recomputed:.9f}"
    verdict = "matches" if checked.matches else "DOES NOT MATCH"
    if not (checked.matches or checked.reproducible):
        verdict += ". It was made by another version of nowcast or its libraries, or another config"
    return [
        f"Model {said.model}, trained through {fit.trained_through}: {fit.settings}\n",
        Table(["Input", "Reading", "Through"], readings),
        _updates(checked.inputs, "Inputs as known then"),
        f"{said.model} for {said.target}: said {said.value:.9f}, recomputed {again}: {verdict}.\n",
    ]


def _updates(updates: Sequence[SeriesUpdate], title: str) -> Table:
    rows = []
    for each in updates:
        seen = f"{each.seen_at:%Y-%m-%d %H:%M:%S}"
        rows.append([each.series, each.id, seen, each.last_period, each.last_value, each.sha256])
    headers = ["Series", "Release", "Seen (UTC)", "Through", "Last value", "SHA-256"]
    return Table(headers, rows, title)
