"""The page's tables: scorecards, rules and inputs."""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from alerts.outlook import Outlook
from alerts.series_view import SeriesView
from storage import outbox, progress
from storage.rows import Connection
from storage.scores import Cell, Run


class Scorecard(NamedTuple):
    """One table of an evaluation."""

    section: str
    measures: Mapping[str, bool]
    """Whether each column holds numbers."""
    rows: Mapping[str, Mapping[str, str]]
    """Each subject's cells, by measure."""


class RuleRow(NamedTuple):
    name: str
    tripped: bool
    silenced: bool
    record: str | None
    """Its record in replay or, if it has crashed, the error."""


def scorecards(run: Run) -> list[Scorecard]:
    sections = defaultdict(list)
    for score in run.cells:
        sections[score.section].append(score)
    cards = []
    for section, scores in sections.items():
        rows = defaultdict[str, dict[str, str]](dict)
        numeric = defaultdict[str, bool](bool)
        for score in scores:
            numeric[score.measure] |= score.value is not None
            rows[score.subject][score.measure] = _cell(score)
        cards.append(Scorecard(section, numeric, rows))
    return cards


def rules(db: Connection, outlook: Outlook) -> list[RuleRow]:
    tripped = outbox.tripped_rules(db)
    records = progress.rule_records(db)
    for name, error in outbox.rule_errors(db).items():
        records[name] = f"Not working: it crashed, so cannot alert ({error})."
    return [
        RuleRow(name, name in tripped, name in outlook.silenced, records.get(name))
        for name in outbox.rule_states(db)
    ]


def inputs(outlook: Outlook) -> list[SeriesView]:
    """Return the configured series that hold data or should, the stale and failing ones first."""
    shown = [each for each in outlook.inputs if each.expected and each.status.position is not None]
    return sorted(shown, key=lambda series: (not series.stale, not series.status.fault))


def _cell(score: Cell) -> str:
    if score.text or score.value is None:
        return score.text or ""
    whole = score.value.is_integer() or abs(score.value) >= 100
    return f"{score.value:.0f}" if whole else f"{score.value:.3f}"
