"""The records that this package takes and returns. Times are naive UTC.

Here and in the views, most plain records are named tuples. A dataclass takes seven times as long to
define, and `status` loads some fifty records.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Literal, NamedTuple

from storage.market_units import Magnitude

Frequency = Literal["daily", "weekly", "monthly", "quarterly", "annual"]
Role = Literal["recession", "beside", "gdp", "grouped", "member", "watched", "other"]
"""A headline, alone or in a group; shown beside one; a member of such a pool; watched by a rule.

A model has the first of these that fits it. Any other model is run in the worker.
"""


class StoreError(Exception):
    """The store cannot do what was asked. Nothing was changed."""


class DeskSettings(NamedTuple):
    title: str = "nowcast"
    timezone: str = "UTC"
    recessions_series: str | None = None


@dataclass(frozen=True)
class SeriesSettings:
    id: str
    title: str
    frequency: Frequency
    lag_days: int
    stale_days: int | None = None
    source: str | None = None
    display: str | None = None
    position: int | None = None
    unit: str | None = None
    """The name of the unit in which the market quotes it."""
    published_in: Magnitude | None = None


@dataclass(frozen=True)
class SeriesStatus:
    """A series' current reading and the health of its feed: a row of the `series` view."""

    series: str
    title: str
    frequency: Frequency
    source: str | None = None
    lag_days: int = 0
    display: str | None = None
    position: int | None = None
    last_period: date | None = None
    last_value: float | None = None
    changed_at: datetime | None = None
    next_due: date | None = None
    fresh_until: date | None = None
    polled_at: datetime | None = None
    fault: str | None = None
    fault_since: datetime | None = None
    set_aside: bool = False
    """Whether the fault is a download, or some values of one, awaiting `nowcast accept`."""
    projected_through: date | None = None
    """The last period of a series that runs into the future. `last_period` stops at today."""
    override: str | None = None
    """The imported file whose values are read in place of what the publisher now says."""
    unit: str | None = None
    published_in: Magnitude | None = None
    last_print: float | None = None
    """The last value in its market unit. Only `prints.with_last_prints` fills it in."""

    def stale(self, now: datetime) -> bool:
        return self.fresh_until is not None and now.date() > self.fresh_until


@dataclass(frozen=True)
class SeriesUpdate:
    """One download, import or retraction that changed one series."""

    id: int
    batch: int
    series: str
    kind: Literal["download", "backfill", "import", "accepted", "retraction"]
    origin: str
    seen_at: datetime
    published_at: datetime | None = None
    sha256: str | None = None
    added: int = 0
    revised: int = 0
    withdrawn: int = 0
    last_period: date | None = None
    last_value: float | None = None
    retracts: int | None = None
    largest_move: bool = False
    """Whether a new value is the largest move in the series' history."""


@dataclass(frozen=True)
class ModelInfo:
    name: str
    title: str
    role: Role
    quantity: Literal["probability", "growth"]
    unit: str
    reads: Sequence[str] = ()
    """The stored series behind its inputs, with formulas opened up."""
    peers: Sequence[str] = ()
    position: int = 0
    members: Mapping[str, float] = field(default_factory=dict)
    """The models that a pool is made of, with weights that add up to 1.

    A recession pool's forecasts hold each member's reading in `measures`, under its name, and the
    weight that it had under `NAME_weight`. A GDP pool has one member, which is our own model.
    """
    takes_in: Sequence[str] = ()
    """The series of the peers whose calls go into its forecasts."""
    headline_group: str | None = None
    """The name of the group of headlines that it is shown in."""
    frequency: Frequency | None = None
    """That of its target, if it forecasts a series' growth."""
    digits: int = 1
    """The decimals to which a growth forecast is shown."""


class ReadingRecord(NamedTuple):
    """An input as a model read it."""

    input: str
    series: str
    value: float
    through: date


class Part(NamedTuple):
    """The share of a change that one input made, for one cause."""

    input: str
    cause: Literal["new_data", "revision", "refit"]
    change: float
    expected: float | None = None
    actual: float | None = None


@dataclass(frozen=True)
class ForecastRecord:
    model: str
    as_of: datetime
    target: str
    value: float
    position: int = 0
    base: float | None = None
    contributions: Mapping[str, float] = field(default_factory=dict, kw_only=True)
    readings: Sequence[ReadingRecord] = field(default=(), kw_only=True)
    measures: Mapping[str, float] = field(default_factory=dict, kw_only=True)
    category: str | None = None
    absent: Sequence[str] = ()
    notes: Sequence[str] = ()
    parts: Sequence[Part] = field(default=(), kw_only=True)
    """These add up to the change since the model's last forecast of the same target."""
    fit: str = ""
    through_release: int = 0
    pseudo_real_time: bool = False
    replayed: bool = False
    id: int = 0

    @property
    def own_call(self) -> float:
        """Our own model's call, which is the forecast itself unless it takes in a peer's."""
        return self.measures.get("own", self.value)

    @property
    def takes_in_peer(self) -> bool:
        return "peer" in self.measures

    @property
    def peer_basis(self) -> str:
        """A name for the target and the peer's call, which changes when either does."""
        return f"{self.target} {self.measures.get('peer')}"

    @property
    def range_80(self) -> tuple[float, float] | None:
        """The range that should hold the outcome four times in five, if the model gives one."""
        if "low80" not in self.measures:
            return None
        return self.measures["low80"], self.measures["high80"]
