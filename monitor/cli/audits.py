"""`nowcast audit`: loading an alert's evidence, and printing it."""

from collections.abc import Sequence
from pathlib import Path

from alerts.delivery.route import as_text as message_text
from monitor.cli import output
from monitor.config.schema import Config
from monitor.questions.audit import Checked, Evidence, gather
from storage import history
from storage.records import SeriesUpdate


def load(config: Config, home: Path, id: int) -> Evidence:
    with history.read(home) as db:
        return gather(config, home, db, id)


def as_text(evidence: Evidence) -> None:
    alert = evidence.alert
    output.say(f"Written {alert.created_at:%Y-%m-%d %H:%M:%S} UTC:\n\n{message_text(alert)}\n")
    _deliveries(evidence)
    if alert.events:
        rows = [[e.rule, e.change, e.text, e.settings] for e in alert.events]
        output.table(["Rule", "Event", "Said", "Settings"], rows, "Rules")
    if evidence.causes:
        _releases(evidence.causes, "Releases that led to it")
    for checked in evidence.forecasts:
        _forecast(checked)


def _deliveries(evidence: Evidence) -> None:
    rows = []
    for attempt in evidence.deliveries:
        when = f"{attempt.attempted_at:%Y-%m-%d %H:%M:%S}"
        channel = attempt.address or attempt.slack_channel
        detail = attempt.detail or attempt.slack_ts
        rows.append([when, attempt.route, channel, attempt.outcome, detail])
    if rows:
        output.table(["Tried (UTC)", "Route", "Channel", "Outcome", "Detail"], rows, "Delivery")
    elif evidence.alert.silenced:
        output.say("Silenced, so not sent.\n")
    else:
        output.say("Not yet sent.\n")


def _forecast(checked: Checked) -> None:
    said, fit = checked.said, checked.fit
    output.say(f"Model {said.model}, trained through {fit.trained_through}: {fit.settings}\n")
    if said.readings:
        output.table(
            ["Input", "Reading", "Through"],
            [[r.input, f"{r.value:.6g}", r.through] for r in said.readings],
        )
    _releases(checked.inputs, "Inputs as known then")
    again = checked.error if checked.recomputed is None else f"{checked.recomputed:.9f}"
    verdict = "matches" if checked.matches else "DOES NOT MATCH"
    output.say(
        f"{said.model} for {said.target}: said {said.value:.9f}, recomputed {again}: {verdict}.\n"
    )


def _releases(releases: Sequence[SeriesUpdate], title: str) -> None:
    rows = [
        [r.series, r.id, f"{r.seen_at:%Y-%m-%d %H:%M:%S}", r.last_period, r.last_value, r.sha256]
        for r in releases
    ]
    output.table(
        ["Series", "Release", "Seen (UTC)", "Through", "Last value", "SHA-256"], rows, title
    )
