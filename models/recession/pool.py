"""A weighted mean of recession models, each of which looks at the economy through its own lens."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from typing import Any, ClassVar, Literal, Self

from pydantic import Field, PositiveFloat, model_validator

from models.base import Cause, Forecast, Model, ModelError, News, Reading, RealTimeData, Snapshot
from models.recession.average import ProbitAverage
from models.recession.model import Fit, Input, OfInputs
from models.recession.network import Network
from models.recession.probit import Probit

SHARED_SETTINGS = ("recessions", "horizon_months", "refit")
Fits = Mapping[str, Fit | str]
"""Each member's fit, or the reason why it has none."""


class RecessionPool(OfInputs):
    """The weighted mean of its members' probabilities.

    A member that cannot answer is left out, and the others share its weight in proportion. The
    pool has no answer without its heaviest member. A stale input is still read, at its last value.
    """

    member_kinds: ClassVar[tuple[str, ...]] = ("probit", "network", "probit_average")

    refit: Literal["monthly", "quarterly", "yearly"] = "monthly"
    """Taken from the members, as are `recessions` and `horizon_months`. They must all agree."""
    weights: dict[str, PositiveFloat] = Field(min_length=2, max_length=20)
    """The name of each member, with its weight. The weights are scaled to add up to 1."""
    members: dict[str, Probit | Network | ProbitAverage]
    """Filled in from `weights` when the config is loaded."""

    @classmethod
    def with_members(
        cls, table: dict[str, Any], named: Callable[[str, Any], Model]
    ) -> dict[str, Any]:
        members = {}
        if isinstance(table.get("weights"), dict):
            for name in table["weights"]:
                members[name] = named("weights", name)
        inherited = {}
        if members:
            inherited = next(iter(members.values())).model_dump(include=set(SHARED_SETTINGS))
        return inherited | table | {"members": members}

    @model_validator(mode="after")
    def _check_members_agree(self) -> Self:
        series_of: dict[str, str] = {}
        for name, member in self.members.items():
            for key in SHARED_SETTINGS:
                if getattr(member, key) != getattr(self, key):
                    raise ValueError(
                        f"a pool and its members need one `{key}`, but `{name}` has "
                        f"{getattr(member, key)} and the pool {getattr(self, key)}"
                    )
            for input, setting in member.inputs.items():
                if series_of.setdefault(input, setting.series) != setting.series:
                    raise ValueError(
                        f"the input `{input}` is {setting.series} in `{name}` but "
                        f"{series_of[input]} in another member. Rename one."
                    )
        return self

    @property
    def made_of(self) -> Mapping[str, Model]:
        return self.members

    @property
    def member_weights(self) -> dict[str, float]:
        return self._scaled(list(self.weights))

    @property
    def inputs(self) -> dict[str, Input]:
        """The members' inputs by name. Members that use one name read one series by it."""
        inputs: dict[str, Input] = {}
        for member in self.members.values():
            for name, input in member.inputs.items():
                inputs.setdefault(name, input)
        return inputs

    @property
    def measures(self) -> tuple[str, ...]:
        return (*self.members, *(f"{name}_weight" for name in self.members))

    def reading_by_month(self) -> Self:
        members = {name: member.reading_by_month() for name, member in self.members.items()}
        return self.model_copy(update={"members": members})

    def fit(self, past: RealTimeData) -> Fits:
        return self.fit_from(lambda name: self.members[name].fit(past))

    def fit_from(self, fit_member: Callable[[str], Any]) -> Fits:
        fits: dict[str, Fit | str] = {}
        for name in self.members:
            try:
                fits[name] = fit_member(name)
            except ModelError as error:
                fits[name] = self._excused(name, str(error))
        return fits

    def forecast_each(self, fit: Fits, snapshots: Sequence[Snapshot]) -> list[list[Forecast]]:
        """Pool the members' answers. A member answers for all its days in one call."""
        left_out = [self._left_out(fit, known) for known in snapshots]
        days: list[dict[str, Forecast]] = [{} for _ in snapshots]
        for name, member in self.made_of.items():
            open_days = [number for number, reasons in enumerate(left_out) if name not in reasons]
            if open_days:
                runs = member.forecast_each(fit[name], [snapshots[number] for number in open_days])
                for number, (forecast,) in zip(open_days, runs, strict=True):
                    days[number][name] = forecast
        return [[self._pooled(*day)] for day in zip(days, left_out, snapshots, strict=True)]

    def news_each(self, fit: Fits, snapshots: Sequence[Snapshot]) -> list[dict[str, list[News]]]:
        """Return the members' news, weighted and summed by input and cause."""
        present = [self._present(fit, known) for known in snapshots]
        if present.count(present[0]) < len(present):
            return [self._news_of_a_step(fit, *step) for step in pairwise(snapshots)]
        return self._weighted_news(fit, self._scaled(present[0]), snapshots)

    def _weighted_news(
        self, fit: Fits, weights: Mapping[str, float], snapshots: Sequence[Snapshot]
    ) -> list[dict[str, list[News]]]:
        steps: list[dict[tuple[str, Cause], float]] = [defaultdict(float) for _ in snapshots[1:]]
        for name, weight in weights.items():
            splits = self.made_of[name].news_each(fit[name], snapshots)
            for step, split in zip(steps, splits, strict=True):
                for part in split[self.target]:
                    step[part.input, part.cause] += weight * part.change
        news = []
        for step in steps:
            parts = [News(input, cause, change) for (input, cause), change in step.items()]
            news.append({self.target: parts})
        return news

    def _news_of_a_step(
        self, fit: Fits, before: Snapshot, after: Snapshot
    ) -> dict[str, list[News]]:
        """Return one step's news. What the staying members do not explain is the others'."""
        was, now = self._present(fit, before), self._present(fit, after)
        staying = self._scaled([name for name in was if name in now])
        (news,) = self._weighted_news(fit, staying, [before, after])
        (first,), (last,) = self.forecast_each(fit, [before, after])
        rest = last.value - first.value - sum(part.change for part in news[self.target])
        movers = sorted(set(was) ^ set(now))
        for name in movers:
            news[self.target].append(News(name, "new_data", rest / len(movers)))
        return news

    def _scaled(self, names: Sequence[str]) -> dict[str, float]:
        total = sum(self.weights[name] for name in names)
        return {name: self.weights[name] / total for name in names}

    def _excused(self, name: str, reason: str) -> str:
        """Return why a member is left out, or raise `ModelError` if the pool needs it."""
        if name == max(self.weights, key=self.weights.__getitem__):
            raise ModelError(f"{name} has no answer: {reason}")
        return reason

    def _left_out(self, fit: Fits, known: Snapshot) -> dict[str, str]:
        """Return the members that cannot answer on a day, each with the reason."""
        reasons = {}
        for name, member in self.members.items():
            own = fit[name]
            if isinstance(own, str):
                reasons[name] = own
                continue
            try:
                known.require(*member.rests_on)
            except ModelError as error:
                reasons[name] = self._excused(name, str(error))
        return reasons

    def _present(self, fit: Fits, known: Snapshot) -> list[str]:
        left_out = self._left_out(fit, known)
        return [name for name in self.members if name not in left_out]

    def _pooled(
        self, forecasts: Mapping[str, Forecast], left_out: Mapping[str, str], known: Snapshot
    ) -> Forecast:
        """Return the weighted mean, whose base and SHAP values are the members' weighted too."""
        notes = []
        for name, reason in left_out.items():
            notes.append(f"The {name} lens is left out, and the others share its weight: {reason}")
        weights = self._scaled(list(forecasts))
        measures = {f"{name}_weight": weights.get(name, 0.0) for name in self.members}
        readings: dict[str, Reading] = {}
        contributions: dict[str, float] = {}
        extrapolations: list[str] = []
        value, base, explained = 0.0, 0.0, True
        for name, forecast in forecasts.items():
            measures[name] = forecast.value
            value += weights[name] * forecast.value
            base += weights[name] * (forecast.base or 0)
            explained &= forecast.base is not None
            for input, share in forecast.contributions.items():
                contributions[input] = contributions.get(input, 0.0) + weights[name] * share
            for input, reading in forecast.readings.items():
                readings.setdefault(input, reading)
            notes += forecast.notes
            extrapolations += forecast.extrapolations
        return Forecast(
            self.target,
            value,
            base if explained else None,
            contributions if explained else {},
            readings,
            measures,
            absent=tuple(id for id in self.rests_on if id not in known.series),
            notes=tuple(dict.fromkeys(notes)),
            extrapolations=tuple(dict.fromkeys(extrapolations)),
        )
