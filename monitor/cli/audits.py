"""An alert's evidence, printed."""

from collections.abc import Sequence

from alerts.delivery.route import as_text as message_text
from monitor.cli import output
from monitor.questions.audit import Checked, Evidence
from storage.records import SeriesUpdate


def as_text(evidence: Evidence) -> None:
    alert = evidence.alert
    output.say(f"Written {alert.created_at:%Y-%m-%d %H:%M:%S} UTC:\n\n{message_text(alert)}\n")
    attempts = [
        [f"{d.attempted_at:%Y-%m-%d %H:%M:%S}", d.route, d.outcome, d.detail or d.slack_ts]
        for d in evidence.deliveries
    ]
    if attempts:
        output.table(["Tried (UTC)", "Route", "Outcome", "Detail"], attempts, "Delivery")
    else:
        output.say("Silenced, so not sent.\n" if alert.silenced else "Not yet sent.\n")
    if alert.events:
        output.table(
            ["Rule", "Event", "Settings"],
            [[e.rule, e.change, e.settings] for e in alert.events],
            "Rules",
        )
    if evidence.causes:
        _releases(evidence.causes, "Releases that led to it")
    for checked in evidence.forecasts:
        _forecast(checked)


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
        ["Series", "SeriesUpdate", "Seen (UTC)", "Through", "Last value", "SHA-256"], rows, title
    )
