"""The page's tables: scorecards, rules and inputs."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime

from alerts.input_view import InputView
from alerts.outlook import Outlook
from storage import chart_data, outbox, progress
from storage.chart_data import Score
from storage.rows import Connection


@dataclass(frozen=True)
class Scorecard:
    evaluation: str
    section: str
    evaluated_at: datetime
    measures: Mapping[str, bool]
    """Whether each column holds numbers."""
    rows: Mapping[str, Mapping[str, str]]
    """Each subject's cells, by measure."""


@dataclass(frozen=True)
class RuleRow:
    name: str
    tripped: bool
    silenced: bool
    record: str | None
    """Its record in replay or, if it has crashed, the error."""


def scorecards(db: Connection) -> list[Scorecard]:
    sections = defaultdict(list)
    for score in chart_data.scores(db):
        sections[score.evaluation, score.section, score.evaluated_at].append(score)
    cards = []
    for key, scores in sections.items():
        rows = defaultdict[str, dict[str, str]](dict)
        numeric = defaultdict[str, bool](bool)
        for score in scores:
            numeric[score.measure] |= score.value is not None
            rows[score.subject][score.measure] = _cell(score)
        cards.append(Scorecard(*key, numeric, rows))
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


def inputs(outlook: Outlook) -> list[InputView]:
    """Return the configured series that hold data or should, the stale and failing ones first."""
    shown = [each for each in outlook.inputs if each.expected and each.status.position is not None]
    return sorted(shown, key=lambda series: (not series.stale, not series.status.fault))


def _cell(score: Score) -> str:
    if score.text or score.value is None:
        return score.text or ""
    whole = score.value.is_integer() or abs(score.value) >= 100
    return f"{score.value:.0f}" if whole else f"{score.value:.3f}"
