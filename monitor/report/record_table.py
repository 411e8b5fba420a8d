"""Every model's record beside its naive baseline, ranked among those that were scored alike."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from operator import attrgetter
from typing import NamedTuple

from alerts import formatting, outlook_text
from alerts.model_view import ModelView
from alerts.outlook import Outlook
from storage.scores import ModelRecord

UNRANKED = "Scored alone, and so not ranked"


class Standing(NamedTuple):
    """One model's error, and the baseline's on the same forecasts."""

    model: ModelView
    measure: str
    error: float
    baseline: str
    baseline_error: float
    forecasts: int
    sample: str
    """What was scored, and by which command."""

    @property
    def relative_error(self) -> float:
        """Its error as a share of the baseline's. Below 1, it beats the baseline."""
        return self.error / self.baseline_error

    @property
    def title(self) -> str:
        """Its title, which for a pool names the peer that its past forecasts took in."""
        title, peer = formatting.sentence(self.model.own_title), self.model.pooled_peer
        return f"{title} with {peer.title}" if peer else title


class Group(NamedTuple):
    heading: str
    standings: Sequence[Standing]
    """Best first, if they are ranked."""
    ranked: bool


class League(NamedTuple):
    groups: Sequence[Group]
    unscored: Sequence[ModelView]


def table(outlook: Outlook, evaluated: Mapping[str, ModelRecord]) -> League:
    """Return the monitor's own record of each model that has one, and else its evaluation's."""
    alike, unscored = defaultdict(list), []
    for name in outlook.models:
        model = outlook.model(name)
        standing, heading = _kept_by_the_monitor(model), _question(model)
        if standing is None and name in evaluated:
            record = evaluated[name]
            standing, heading = _evaluated(model, record), formatting.sentence(record.section)
        if standing and standing.baseline_error:
            alike[heading].append(standing)
        else:
            unscored.append(model)
    groups, alone = [], []
    for heading, standings in alike.items():
        if len(standings) > 1:
            groups.append(Group(heading, sorted(standings, key=attrgetter("relative_error")), True))
        else:
            alone.append(standings[0]._replace(sample=f"{heading}; {standings[0].sample}"))
    if alone:
        groups.append(Group(UNRANKED, alone, ranked=False))
    return League(groups, unscored)


def _question(model: ModelView) -> str:
    if model.info.quantity == "probability":
        return f"Recession {model.info.unit}"
    return f"{formatting.sentence(model.own_title)}, {model.info.unit}"


def _kept_by_the_monitor(model: ModelView) -> Standing | None:
    record = model.record
    if record is None or record.score is None or record.baseline_score is None:
        return None
    errors = record.score, record.baseline, record.baseline_score
    return Standing(model, record.measure, *errors, record.calls, outlook_text.sample(record))


def _evaluated(model: ModelView, record: ModelRecord) -> Standing:
    day = formatting.day(record.evaluated_at.date(), model.inputs.now.date())
    sample = f"evaluate {record.evaluation}, {day}"
    errors = record.error, record.baseline, record.baseline_error
    return Standing(model, record.measure, *errors, record.forecasts, sample)
