"""Everything that rules and messages look at, at one moment."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta, tzinfo

from alerts import formatting
from storage import catalog, forecasts, outbox, progress
from storage.records import ForecastRecord, ModelInfo, Role, SeriesStatus, SeriesUpdate
from storage.release_records import CalendarEntry, WholeRelease
from storage.rows import Connection

Values = Sequence[tuple[date, float]]


@dataclass(frozen=True)
class Outlook:
    now: datetime
    models: Mapping[str, ModelInfo]
    forecasts: Mapping[str, Sequence[ForecastRecord]]
    """Each model's recent forecasts, oldest first."""
    series: Mapping[str, SeriesStatus] = field(default_factory=dict)
    values: Callable[[str], Values] = lambda series: ()
    """A series' recent values, oldest first."""
    errors: Mapping[str, str] = field(default_factory=dict)
    releases: Sequence[SeriesUpdate] = ()
    """The series updates that are acted on now."""
    whole_releases: Sequence[WholeRelease] = ()
    """The releases that brought them, where the config declares any."""
    calendar: Sequence[CalendarEntry] = ()
    refitting: Collection[str] = ()
    """Models that cannot answer until the worker has fitted them again."""
    silenced: Collection[str] = ()
    """Muted rules and series."""
    zone: tzinfo = UTC
    first: bool = False
    """The first backfill, which sends one summary and no alerts."""

    @property
    def headlines(self) -> list[str]:
        return self.in_role("recession", "gdp")

    def in_role(self, *roles: Role) -> list[str]:
        return [name for role in roles for name, info in self.models.items() if info.role == role]

    def current(self, model: str) -> ForecastRecord | None:
        """The forecast of the nearest target. A failing model has none, whatever it said before."""
        if model not in self.errors:
            for forecast in reversed(self.forecasts.get(model, ())):
                if forecast.position == 0:
                    return forecast
        return None

    def targets(self, model: str) -> list[ForecastRecord]:
        """The current forecast of every target, nearest first."""
        current = self.current(model)
        if current is None:
            return []
        recent = list(self.forecasts[model])
        return recent[next(n for n in reversed(range(len(recent))) if recent[n] is current) :]

    def path(self, model: str) -> list[ForecastRecord]:
        """Recent forecasts of the current target, each a change from the one before."""
        current = self.current(model)
        if current is None:
            return []
        key = current.target, current.replayed
        return [f for f in self.forecasts[model] if (f.target, f.replayed) == key]

    def title(self, series: str) -> str:
        return self.series[series].title if series in self.series else series

    def show(self, series: str, value: float) -> str:
        return formatting.reading(
            value, self.series[series].display if series in self.series else None
        )

    def input_title(self, forecast: ForecastRecord, name: str) -> str:
        return self.title(next((r.series for r in forecast.readings if r.input == name), name))

    def outdated(self, model: str) -> bool:
        """Whether a model awaits a refit, or one of its inputs has changed since it last ran."""
        current = self.current(model)
        if current is None:
            return False
        for id in self.models[model].reads:
            changed_at = self.series[id].changed_at if id in self.series else None
            if changed_at and changed_at > current.as_of:
                return True
        return model in self.refitting

    def stale(self, *models: str) -> list[SeriesStatus]:
        read = {series for model in models for series in self.models[model].reads}
        return [s for s in self.series.values() if s.series in read and s.stale(self.now)]


def load_outlook(db: Connection, now: datetime, look_back: timedelta = timedelta(0)) -> Outlook:
    models = catalog.models(db)
    errors = {
        name: run.error for name, run in progress.runs(db).items() if run.error and name in models
    }
    return Outlook(
        now,
        models,
        forecasts.recent(db, now - look_back),
        catalog.statuses(db, now),
        lambda series: catalog.last_values(db, series, 8, now),
        errors,
        refitting=forecasts.awaiting_refit(db),
        silenced=outbox.silences(db, now),
    )
