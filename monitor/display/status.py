"""The output of `status`, of a single pass of `run`, and of `silence`."""

from collections import Counter
from collections.abc import Sequence
from datetime import tzinfo
from typing import TYPE_CHECKING

from alerts import formatting, group_text, release_text
from alerts.outlook import Outlook
from alerts.series_view import SeriesView
from monitor.display import Data, Table, Text
from monitor.display import outlook as outlook_display
from monitor.service.status import Status
from storage.alert_records import Silence
from storage.scores import ModelRecord

if TYPE_CHECKING:
    from monitor.service.run import Pass

MOST_INPUTS = 60
POLL_OUTCOMES = {
    "release": "new",
    "unchanged": "unchanged",
    "set_aside": "set aside",
    "failed": "failed",
}


def as_data(status: Status) -> Data:
    inputs = []
    for series in status.outlook.inputs:
        if series.expected:
            inputs.append({**vars(series.status), "stale": series.stale})
    return outlook_display.as_data(status.outlook) | {
        "inputs": inputs,
        "tripped": status.tripped,
        "daemon": status.daemon,
        "pending_alerts": status.pending_alerts,
        "problems": status.problems,
        "refitting": status.outlook.refitting,
        "waiting": {whole.release: whole.missing for whole in status.waiting},
        "records": status.records,
    }


def as_text(status: Status, show_all: bool = False) -> Text:
    """Return the status. The challengers are only counted, unless `show_all` is set."""
    outlook = status.outlook
    facts = [f"Tripped rules: {', '.join(status.tripped) or 'none'}."]
    if outlook.refitting:
        names = ", ".join(outlook.refitting)
        facts.append(f"Waiting for a refit, and not current until then: {names}.")
    for whole in status.waiting:
        facts.append(release_text.waiting(outlook, whole))
    if outlook.silenced:
        facts.append(f"Silenced: {', '.join(outlook.silenced)}.")
    if status.pending_alerts:
        facts.append(f"Alerts not yet delivered: {status.pending_alerts}.")
    return [
        *outlook_display.as_text(outlook, challengers=False, readings=show_all),
        *_challengers(status, show_all),
        *inputs(outlook),
        " ".join([*facts, f"The daemon is {status.daemon}."]),
    ]


def inputs(outlook: Outlook) -> Text:
    """Return a table of the series that hold data, and lines on the absent or failing ones."""
    rows, absent, faults, faults_without_data = [], [], [], []
    for series in outlook.inputs:
        if series.status.last_period:
            title = series.title if series.title != series.id else ""
            through = series.show_period(series.status.last_period)
            rows.append([series.id, title, through, series.latest, _input_state(series)])
        elif series.expected:
            absent.append(series.id)
        if series.status.fault and series.status.last_period:
            faults.append(f"{series.id}: {series.status.fault}")
        elif series.status.fault:
            faults_without_data.append(f"{series.id}: {series.status.fault}")
    text: Text = [Table(["Input", "", "Through", "Latest", "State"], rows[:MOST_INPUTS], right=[3])]
    if len(rows) > MOST_INPUTS:
        text.append(f'And {len(rows) - MOST_INPUTS:,} more: nowcast sql "FROM series"')
    if absent:
        text.append(f"No data: {', '.join(absent)}.")
    if faults or faults_without_data:
        text.append(formatting.listing(faults + faults_without_data, 5, "\n") + "\n")
    return text


def pass_summary(result: "Pass") -> Text:
    outlook, outcomes = result.outlook, Counter[str](poll.outcome for poll in result.polls)
    counts = [f"{outcomes[key]} {name}" for key, name in POLL_OUTCOMES.items() if outcomes[key]]
    faults = []
    for poll in result.polls:
        if poll.detail and outlook.series[poll.series].fault:
            faults.append([poll.series, poll.detail])
    text: Text = [f"Sources: {', '.join(counts) or 'none'}.", Table(["Failed", "Why"], faults)]
    stale = [series.id for series in outlook.inputs.stale()]
    if stale:
        text.append(f"Stale inputs: {', '.join(stale)}.")
    text += map(outlook_display.state_line, outlook.lone_headlines)
    text += map(group_text.line, outlook.groups)
    for name, error in outlook.errors.items():
        text.append(f"Model {name} has no answer: {error}")
    return text


def silences(in_force: Sequence[Silence]) -> Text:
    if not in_force:
        return ["Nothing is silenced."]
    rows = [[each.subject, f"{each.expires_at:%Y-%m-%d %H:%M}", each.reason] for each in in_force]
    return [Table(["Silenced", "Until (UTC)", "Reason"], rows)]


def silenced(silence: Silence, zone: tzinfo) -> str:
    if silence.expires_at == silence.created_at:
        return f"{silence.subject} is no longer silenced."
    return f"{silence.subject} is silenced until {formatting.stamp(silence.expires_at, zone)}."


def _challengers(status: Status, show_all: bool) -> Text:
    models = status.outlook.in_role("other")
    if not models:
        return []
    if not show_all:
        counted = formatting.count(len(models), "challenger")
        failing = sum(model.error is not None for model in models)
        if failing:
            counted += f" ({failing} with no answer)"
        return [f"Not shown: {counted}. See `nowcast status --all`.\n"]
    rows, advice = [], []
    for model in models:
        record = status.records.get(model.info.name)
        rows.append([*outlook_display.model_row(model), _record(record)])
        if record is None:
            advice = ["`nowcast evaluate recession` and `nowcast evaluate growth` score them.\n"]
    return [Table(["Challenger", "Target", "Says", "", "Record"], rows, right=[2]), *advice]


def _record(record: ModelRecord | None) -> str:
    """Return `RMSE 2.41, worse than the mean of ten years (2.28)`."""
    if record is None:
        return "not scored"
    errors = record.error, record.baseline, record.baseline_error
    return formatting.against_baseline(record.measure, *errors)


def _input_state(series: SeriesView) -> str:
    states = ["STALE" if series.stale else series.freshness, *series.remarks]
    if series.silenced:
        states.append("silenced")
    return ", ".join(states)
