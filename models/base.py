"""What every model is given, and what it answers."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from itertools import pairwise
from typing import Any, ClassVar, Literal, NamedTuple, Protocol

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field

Floats = NDArray[np.float64]
Category = Literal["growth", "constant", "fall"]
Cause = Literal["new_data", "revision"]


class ModelError(Exception):
    """A model has no answer: an input is absent, or the fit failed. The text says which."""


class Arrays(NamedTuple):
    """A series as plain arrays, since pandas' overhead is most of the cost of a long history."""

    days: NDArray[np.datetime64]
    values: Floats

    @classmethod
    def of(cls, series: pd.Series) -> "Arrays":
        return cls(series.index.values, series.values)

    def first(self, count: int) -> "Arrays":
        return Arrays(self.days[:count], self.values[:count])

    def last(self, count: int) -> "Arrays":
        return Arrays(self.days[-count:], self.values[-count:])


class TruncatedSeries(Mapping[str, pd.Series]):
    """Series by id, each cut to a given length only when it is asked for."""

    def __init__(self, wholes: Mapping[str, tuple[pd.Series, int]]) -> None:
        self._wholes = wholes
        self._sliced: dict[str, pd.Series] = {}
        self._arrays: dict[str, Arrays] = {}

    def __getitem__(self, id: str) -> pd.Series:
        if id not in self._sliced:
            whole, count = self._wholes[id]
            self._sliced[id] = whole if count == len(whole) else whole.iloc[:count]
        return self._sliced[id]

    def __contains__(self, id: object) -> bool:
        return id in self._wholes

    def __iter__(self) -> Iterator[str]:
        return iter(self._wholes)

    def __len__(self) -> int:
        return len(self._wholes)

    def arrays(self, id: str) -> Arrays:
        if id not in self._arrays:
            whole, count = self._wholes[id]
            self._arrays[id] = Arrays.of(whole).first(count)
        return self._arrays[id]


@dataclass(frozen=True)
class Snapshot:
    """Series as they stood at the end of `day`.

    Each is one vintage: floats without gaps marked (a missing period has no row), on a sorted
    `DatetimeIndex` of first days of periods. A series with no values has no key. They are shared
    between callers, so never change one in place.
    """

    day: pd.Timestamp
    series: Mapping[str, pd.Series]
    pseudo: frozenset[str] = frozenset()
    """Series cut from a later vintage by their publication lag, for want of one that old."""

    def require(self, *ids: str) -> None:
        absent = [id for id in ids if id not in self.series]
        if absent:
            raise ModelError(f"no data for {', '.join(absent)}")

    def arrays(self, id: str) -> Arrays:
        series = self.series
        return series.arrays(id) if isinstance(series, TruncatedSeries) else Arrays.of(series[id])

    def with_series(self, changed: Mapping[str, pd.Series]) -> "Snapshot":
        return replace(self, series={**self.series, **changed})


class RealTimeData(Protocol):
    """Everything known up to the end of `day`, and nothing later."""

    @property
    def day(self) -> pd.Timestamp: ...

    def as_of(self, day: pd.Timestamp) -> Snapshot:
        """What was known at the end of an earlier day, or of `day` itself."""

    def at_last_change(self, series: str) -> Snapshot:
        """Return what was known when a series last changed."""

    def vintage_days(self, series: str) -> Sequence[pd.Timestamp]:
        """The days on which a series changed, oldest first."""


@dataclass(frozen=True)
class Reading:
    """The value that a model took from one input, and the last period in it."""

    value: float
    through: date
    series: str | None = None
    """The series behind the input, where it goes by another name."""


@dataclass(frozen=True)
class Forecast:
    """One model's answer for one target period, with its explanation."""

    target: str
    """A period (`2027Q1`, `2027`) or a rolling horizon (`12m`)."""
    value: float
    base: float | None = None
    contributions: Mapping[str, float] = field(default_factory=dict)
    """Why the level: with `base`, these add up to `value`."""
    readings: Mapping[str, Reading] = field(default_factory=dict)
    measures: Mapping[str, float] = field(default_factory=dict)
    """Further numbers that rules can watch: `fall_probability`, `low80`, `high80`..."""
    category: Category | None = None
    absent: tuple[str, ...] = ()
    """Series that the model reads but had to do without."""
    notes: tuple[str, ...] = ()
    extrapolations: tuple[str, ...] = ()
    """A sentence for each input that lies outside the range that the model was trained on."""


@dataclass(frozen=True)
class News:
    """One input's part in a change of forecast, in the forecast's unit."""

    input: str
    cause: Cause
    change: float
    expected: float | None = None
    actual: float | None = None


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)


class Model(Settings):
    """A model's settings, as written in the config, and its behaviour.

    A fit is any picklable value. It depends only on the settings and the data it was given, so
    it can always be made again.

    A pool is a model that is made of other configured models. It sets `member_kinds`, and has its
    own `with_members`, `made_of` and `fit_from`. It is then given its members' fits.
    """

    quantity: ClassVar[Literal["probability", "growth"]]
    slow: ClassVar[bool] = False
    """Whether refits belong in the worker process."""
    member_kinds: ClassVar[tuple[str, ...]] = ()
    """For a pool, the kinds of model that it can be made of."""

    refit: Literal["monthly", "quarterly", "yearly"] = "quarterly"
    """How often it is fitted again: monthly, quarterly or yearly."""

    @property
    @abstractmethod
    def reads(self) -> tuple[str, ...]:
        """Every series that a fit or a forecast looks at."""

    @property
    @abstractmethod
    def unit(self) -> str:
        """Words that follow the value: `annualised`, `within 12 months`."""

    @property
    def terms(self) -> tuple[str, ...]:
        """The names in its forecasts' `contributions`, which rules can watch."""
        return ()

    @property
    def measures(self) -> tuple[str, ...]:
        """The names in its forecasts' `measures`, which rules can watch."""
        return ()

    @property
    def peers(self) -> tuple[str, ...]:
        """The series in `reads` that hold other forecasters' calls. No fit looks at them."""
        return ()

    @property
    def trains_on(self) -> tuple[str, ...]:
        """The series that a fit looks at."""
        return tuple(id for id in self.reads if id not in self.peers)

    @property
    def rests_on(self) -> tuple[str, ...]:
        """The series that make a forecast stale when they are."""
        return self.trains_on

    @classmethod
    def with_members(
        cls, table: dict[str, Any], named: Callable[[str, Any], "Model"]
    ) -> dict[str, Any]:
        """Return its config table with its members filled in. `named(key, name)` gives each."""
        return table

    @property
    def made_of(self) -> Mapping[str, "Model"]:
        """A pool's members, by their names in the config."""
        return {}

    @property
    def member_weights(self) -> dict[str, float]:
        """Each member's weight among the members, which is equal unless the pool says otherwise."""
        return {name: 1 / len(self.made_of) for name in self.made_of}

    def member_values(self, measures: Mapping[str, float]) -> dict[str, float]:
        """Return what each member said, from the measures of one of a pool's forecasts."""
        return {name: measures[name] for name in self.made_of if name in measures}

    def fit_from(self, fit_member: Callable[[str], Any]) -> Any:
        """Return a pool's fit, given a function from a member's name to that member's fit."""
        return {name: fit_member(name) for name in self.made_of}

    def last_update_day(self, past: RealTimeData) -> pd.Timestamp | None:
        """Return the day of the peer's call that it takes in, if it takes one in."""
        return None

    def with_peer(self, known: Snapshot, past: RealTimeData) -> Snapshot:
        """Return the snapshot to forecast from, with anything that it needs about a peer's call."""
        return known

    @abstractmethod
    def fit(self, past: RealTimeData) -> Any: ...

    @abstractmethod
    def forecast(self, fit: Any, known: Snapshot) -> list[Forecast]:
        """One forecast for each target, the nearest first."""

    def forecast_each(self, fit: Any, snapshots: Sequence[Snapshot]) -> list[list[Forecast]]:
        return [self.forecast(fit, known) for known in snapshots]

    def news_each(self, fit: Any, snapshots: Sequence[Snapshot]) -> list[dict[str, list[News]]]:
        """The news between each day and the next."""
        return [self.news(fit, before, after) for before, after in pairwise(snapshots)]

    def fit_day(self, day: pd.Timestamp) -> pd.Timestamp:
        """The last day whose data go into the fit that serves `day`."""
        months = {"monthly": 1, "quarterly": 3, "yearly": 12}[self.refit]
        first_month = day.month - (day.month - 1) % months
        return pd.Timestamp(date(day.year, first_month, 1) - timedelta(days=1))

    def news(self, fit: Any, before: Snapshot, after: Snapshot) -> dict[str, list[News]]:
        """Split the change from `before` to `after` under one fit, for the targets both have.

        The parts of each target add up to its change. By default, all revisions are taken
        together and then all new periods, and each step is shared among the series that made it.
        """
        start = replace(before, day=after.day)
        values = self.values(fit, start)
        parts: dict[str, list[News]] = {target: [] for target in values}
        for cause, changed in _changes(self.reads, before, after).items():
            if not changed:
                continue
            values, shares = self._split_step(fit, start, values, changed)
            start = _swapped(start, changed)
            parts = {target: parts[target] for target in parts if target in shares}
            for target, news in parts.items():
                news += [News(id, cause, share) for id, share in shares[target].items()]
        return parts

    def values(self, fit: Any, known: Snapshot) -> dict[str, float]:
        """Return each target's forecast alone, which some models can do without explaining it."""
        return {forecast.target: forecast.value for forecast in self.forecast(fit, known)}

    def _split_step(
        self, fit: Any, start: Snapshot, was: dict[str, float], changed: dict[str, pd.Series]
    ) -> tuple[dict[str, float], dict[str, dict[str, float]]]:
        """Each target's value once some series have changed, and each series' share in the move.

        Each series is tried as the first to change and as the last, so their order plays no
        part. That takes at most two forecasts for each, where Shapley's rule takes 2 ** n.
        """
        known = {frozenset[str](): was}

        def values_with(ids: frozenset[str]) -> dict[str, float]:
            if ids not in known:
                known[ids] = self.values(fit, _swapped(start, {id: changed[id] for id in ids}))
            return known[ids]

        every, shares = frozenset(changed), {}
        now = values_with(every)
        for target in was.keys() & now.keys():
            as_first, as_last = [], []
            for id in changed:
                alone, others = values_with(frozenset([id])), values_with(every - {id})
                as_first.append(alone.get(target, np.nan) - was[target])
                as_last.append(now[target] - others.get(target, np.nan))
            split = _shares(now[target] - was[target], np.array(as_first), np.array(as_last))
            shares[target] = dict(zip(changed, split.tolist(), strict=True))
        return now, shares


class OfGrowth(Model):
    """A model of one series' growth, in percent."""

    quantity: ClassVar[Literal["probability", "growth"]] = "growth"

    series: str = Field(min_length=1)
    """The series whose growth is forecast."""
    band: float = Field(default=0.5, ge=0)
    """Growth within this many points of zero is `constant`."""

    def outcomes(self, known: Snapshot) -> Mapping[str, float]:
        """The published value of each past target, in the forecasts' unit."""
        return {}


def revised(old: pd.Series, new: pd.Series) -> pd.Series:
    """The new vintage without its new periods."""
    count = new.index.values.searchsorted(old.index.values[-1], "right")
    return new if count == len(new) else new.iloc[:count]


def with_surprises(
    split: dict[str, list[News]], surprises: Mapping[str, tuple[float | None, float]]
) -> dict[str, list[News]]:
    """Return the news with the expected and the actual value of each input's new data."""
    for parts in split.values():
        for position, part in enumerate(parts):
            if part.cause == "new_data" and part.input in surprises:
                expected, actual = surprises[part.input]
                parts[position] = replace(part, expected=expected, actual=actual)
    return split


def categorise(growth: float, band: float) -> Category:
    if abs(growth) <= band:
        return "constant"
    return "growth" if growth > 0 else "fall"


def _changes(
    ids: Sequence[str], before: Snapshot, after: Snapshot
) -> dict[Cause, dict[str, pd.Series]]:
    """The series that were revised, without their new periods; then those with new periods."""
    revisions, additions = {}, {}
    for id in sorted(ids):
        old, new = before.series.get(id), after.series.get(id)
        if new is old:
            continue
        if old is None:
            additions[id] = new
            continue
        if new is None:
            new = old.iloc[:0]
        kept = revised(old, new)
        if not kept.equals(old):
            revisions[id] = kept
        if len(new) > len(kept):
            additions[id] = new
    return {"revision": revisions, "new_data": additions}


def _swapped(known: Snapshot, changed: Mapping[str, pd.Series]) -> Snapshot:
    """The snapshot with some series replaced, and without any that are now empty."""
    series = {**known.series, **changed}
    return replace(known, series={id: values for id, values in series.items() if len(values)})


def _shares(change: float, as_first: Floats, as_last: Floats) -> Floats:
    """The mean of each series' two effects, made to add up to `change`.

    Where no more than two series interact at a time, these are Shapley's values. Anything left
    goes to the series whose two effects differ, in proportion, since they are the ones that do.
    """
    shares = (as_first + as_last) / 2
    weights = np.abs(as_last - as_first)
    if not weights.any():
        weights = np.ones(len(shares))
    return np.asarray(shares + (change - shares.sum()) * weights / weights.sum())
