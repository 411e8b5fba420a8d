"""A loaded configuration."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import date, time
from functools import cached_property
from typing import Any, Literal
from zoneinfo import ZoneInfo

from pydantic import Field

from alerts.rules.base import Rule
from models.base import Model, OfGrowth, Settings
from models.growth.base import TargetModel
from models.recession.model import RecessionModel
from models.target import Target
from monitor.config.formula import Formula
from monitor.config.releases import Release
from monitor.config.schedule import Schedule, Weekday
from sources.base import Source
from storage.market_units import UNITS, Magnitude, MarketUnit, unit_named
from storage.records import DeskSettings, Frequency, ModelInfo, Role, SeriesSettings

USUAL_LAG_DAYS: dict[Frequency, int] = {
    "daily": 1,
    "weekly": 5,
    "monthly": 30,
    "quarterly": 45,
    "annual": 190,
}
# One period, and enough slack that a holiday or an ordinary shift in the calendar is not overdue.
SLACK_DAYS: dict[Frequency, int] = {
    "daily": 5,
    "weekly": 11,
    "monthly": 45,
    "quarterly": 113,
    "annual": 456,
}


class SeriesKeys(Settings):
    title: str | None = Field(None, description="Its name in messages. The id, unless given.")
    source: str | None = Field(
        None, description="Where to poll it. Leave out for a series that you import."
    )
    formula: str | None = Field(
        None, description="Derive it from other series, in place of a source."
    )
    frequency: Frequency | None = Field(None, description="Required, unless there is a formula.")
    lag_days: int | None = Field(
        None,
        ge=-366,
        le=3660,
        description="Usual days from the end of a period to its publication.",
    )
    stale_days: int | None = Field(
        None,
        ge=0,
        le=36600,
        description="Days after the end of its last period that it turns stale.",
    )
    schedule: str | None = Field(
        None,
        description="A table under `schedules`. With none, and no release: every 3 hours.",
    )
    display: Literal["bp", "percent"] | None = Field(
        None, description="Show values that are in percent as basis points, or with a % sign."
    )
    unit: str | None = Field(
        None, description=f"The unit in which the market quotes a print: {', '.join(UNITS)}."
    )
    published_in: Magnitude | None = Field(
        None, description="What the publisher counts in. Required with a `unit` in k, m or bn."
    )


class ModelKeys(Settings):
    kind: str = Field(description="Which model.")
    title: str | None = Field(None, description="Its name in messages.")
    history_from: date | None = Field(
        None, description="Fill its weekly history from this day, in the worker."
    )


class Headline(Settings):
    recession: str | None = Field(None, description="The model behind the recession odds.")
    beside: tuple[str, ...] = Field((), description="Recession models shown beside it.")
    gdp: str | None = Field(None, description="The model behind the GDP nowcast.")
    gdp_peers: tuple[str, ...] = Field(
        (), description="Series of others' nowcasts, shown beside it. Only a pool may take one in."
    )
    groups: dict[str, tuple[str, ...]] = Field(
        default_factory=dict,
        description="Further headlines: each named list of growth models is shown as one table.",
    )

    def group_of(self, model: str) -> str | None:
        for name, models in self.groups.items():
            if model in models:
                return name
        return None


class Brief(Settings):
    day: Weekday = Field("mon", description="The day of the weekly brief.")
    at: time = Field(time(7, 30), description="Its time, in the desk's time zone.")
    channel: str | None = Field(None, description="A Slack channel in place of the default one.")


class MajorReleases(Settings):
    previews: bool = Field(True, description="Post a preview before each major release.")
    notes: bool = Field(True, description="Post a note after each major release.")
    preview_at: time = Field(
        time(16, 30), description="When to preview, on the business day before, in the desk's zone."
    )
    growth_move: float = Field(
        0.2,
        gt=0,
        description="A release is major if it can move a growth headline by this many points, "
        "or a monthly change by a tenth of that.",
    )
    odds_move: float = Field(
        0.02, gt=0, le=1, description="It is also major if it can move the recession odds this far."
    )
    always: tuple[str, ...] = Field((), description="Releases that are major whatever they move.")

    def weight(self, move: float, model: ModelInfo) -> float:
        """Return a move in a headline, as a multiple of the least that makes a release major."""
        if model.quantity == "probability":
            return abs(move) / self.odds_move
        return abs(move) * 10.0 ** (model.digits - 1) / self.growth_move


class Polling(Settings):
    timeout_seconds: float = Field(
        20,
        gt=0,
        description="How long a publisher may stay silent during a download.",
    )
    attempts: int = Field(2, ge=1, le=10, description="Attempts in one poll.")
    keep_days: int = Field(90, ge=1, le=36600, description="How long rows stay in `polls`.")
    worker_minutes: float = Field(
        30, gt=0, description="The longest that one job in the worker may take."
    )


class General(Settings):
    title: str = Field("United States", description="The economy's name, on the report page.")
    timezone: ZoneInfo = Field(
        ZoneInfo("America/New_York"), description="The desk's time zone, for times in messages."
    )
    holidays: str = Field(
        "US", description="The country, as a two-letter code, on whose holidays nothing comes out."
    )
    headline: Headline = Headline()
    brief: Brief | None = None
    major_releases: MajorReleases | None = None
    polling: Polling = Polling()
    schedules: dict[str, Schedule] = Field(default_factory=dict)


@dataclass(frozen=True)
class SeriesEntry:
    settings: SeriesSettings
    source: Source | None = None
    formula: Formula | None = None
    schedule: str | None = None


@dataclass(frozen=True)
class ModelEntry:
    kind: str
    title: str
    model: Model
    history_from: date | None = None

    @property
    def target(self) -> Target | None:
        return self.model.target if isinstance(self.model, TargetModel) else None

    @property
    def settings(self) -> str:
        return f'{{"kind":"{self.kind}",{self.model.model_dump_json()[1:]}'


@dataclass(frozen=True)
class Config:
    general: General
    series: Mapping[str, SeriesEntry]
    models: Mapping[str, ModelEntry]
    rules: Mapping[str, Rule]
    releases: Mapping[str, Release] = field(default_factory=dict)

    @property
    def channels(self) -> list[str]:
        """The Slack channels that the rules and the brief name."""
        senders = [*self.rules.values(), self.general.brief]
        return [sender.channel for sender in senders if sender and sender.channel]

    @cached_property
    def release_of(self) -> dict[str, Release]:
        """Each series that is in a release, with that release."""
        return {id: release for release in self.releases.values() for id in release.series}

    @cached_property
    def series_settings(self) -> dict[str, SeriesSettings]:
        return {id: entry.settings for id, entry in self.series.items()}

    @cached_property
    def model_infos(self) -> dict[str, ModelInfo]:
        return {
            name: ModelInfo(
                name,
                entry.title,
                self.role(name),
                entry.model.quantity,
                entry.model.unit,
                self.stored_behind(entry.model.rests_on),
                list(self.general.headline.gdp_peers) if self.role(name) == "gdp" else [],
                position,
                entry.model.member_weights,
                list(entry.model.peers),
                self.general.headline.group_of(name),
                entry.target.frequency if entry.target else None,
                entry.target.digits if entry.target else 1,
            )
            for position, (name, entry) in enumerate(self.models.items())
        }

    @property
    def recession_models(self) -> dict[str, RecessionModel]:
        return self._models_of(RecessionModel)

    @property
    def recession_model(self) -> RecessionModel | None:
        """The headline one, whose labels say what counts as a recession."""
        return self.recession_models.get(self.general.headline.recession or "")

    @property
    def growth_models(self) -> dict[str, OfGrowth]:
        return self._models_of(OfGrowth)

    def _models_of(self, family: type[Any]) -> dict[str, Any]:
        """The recession models or the growth models, by name."""
        return {name: e.model for name, e in self.models.items() if isinstance(e.model, family)}

    @property
    def desk(self) -> DeskSettings:
        recessions = self.recession_model.recessions if self.recession_model else None
        return DeskSettings(self.general.title, self.general.timezone.key, recessions)

    @property
    def main_models(self) -> list[str]:
        """Those that a headline or a rule names, and their members. The rest run in the worker."""
        return [name for name in self.models if self.role(name) != "other"]

    def role(self, model: str) -> Role:
        headline = self.general.headline
        if model == headline.recession:
            return "recession"
        if model == headline.gdp:
            return "gdp"
        if headline.group_of(model):
            return "grouped"
        if model in headline.beside:
            return "beside"
        pools = [name for name, entry in self.models.items() if model in entry.model.made_of]
        if {headline.recession, headline.gdp, *headline.beside}.intersection(pools):
            return "member"
        if any(map(headline.group_of, pools)):
            return "member"
        for rule in self.rules.values():
            if {model, *pools}.intersection(rule.models):
                return "watched"
        return "other"

    @cached_property
    def quoted(self) -> list[str]:
        """The series that have a market unit."""
        return [id for id, settings in self.series_settings.items() if settings.unit]

    @property
    def calls_and_labels(self) -> set[str]:
        """The series that measure nothing themselves: peers' calls, and the recession dates."""
        return {*self.general.headline.gdp_peers, *filter(None, [self.desk.recessions_series])}

    def unit_of(self, id: str) -> MarketUnit:
        """Return a series' market unit. One that has none is quoted as its level."""
        settings = self.series_settings[id]
        return unit_named(settings.unit, settings.published_in, settings.display)

    def is_indicator(self, id: str) -> bool:
        """Return whether a series comes out as prints, unlike a market rate or a peer's call."""
        settings = self.series_settings[id]
        is_slow = settings.frequency not in ("daily", "weekly")
        is_published = self.formula(id) is None and id not in self.calls_and_labels
        return bool(settings.unit) or (is_slow and is_published)

    def printed_from(self, id: str) -> list[str]:
        """Return the series that make a print: those behind a formula with a unit, or itself."""
        return self.stored_behind([id]) if self.series_settings[id].unit else [id]

    def prints_of(self, release: Release) -> list[str]:
        """Return the series that a release is quoted by, a formula of its series first.

        They are those with a unit or, if none has one, its first series.
        """
        derived = []
        for id in self.quoted:
            if self.formula(id) and set(self.stored_behind([id])) <= set(release.series):
                derived.append(id)
        found = derived + [id for id in release.series if id in self.quoted]
        return found or list(filter(self.is_indicator, release.series[:1]))

    def target_of(self, model: str | None) -> str | None:
        """Return the series whose growth a model forecasts, if it is such a model."""
        entry = self.models.get(model or "")
        return entry.model.series if entry and isinstance(entry.model, OfGrowth) else None

    @property
    def rule_days(self) -> int:
        """How many days of forecasts the rules and the weekly brief look back over."""
        return max([7, *(rule.window_days for rule in self.rules.values())])

    def reads_any(self, ids: Iterable[str], changed: Collection[str]) -> bool:
        """Return whether any of these series is changed, or is derived from one that is."""
        for id in ids:
            formula = self.formula(id)
            if id in changed or (formula and self.reads_any(formula.names, changed)):
                return True
        return False

    def formula(self, id: str) -> Formula | None:
        return self.series[id].formula if id in self.series else None

    def stored_behind(self, ids: Iterable[str]) -> list[str]:
        """The stored series that these are, or are derived from."""
        stored = []
        for id in ids:
            formula = self.formula(id)
            stored += self.stored_behind(formula.names) if formula else [id]
        return list(dict.fromkeys(stored))
