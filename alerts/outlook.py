"""The outlook: all that the product says at one moment, for rules and every display to read."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime, timedelta, tzinfo
from functools import cached_property, partial
from typing import NamedTuple
from zoneinfo import ZoneInfo

from alerts import formatting
from alerts.model_view import ModelView
from alerts.series_view import Inputs, RecentValues
from storage import catalog, forecasts, judgements, model_track_records, outbox, prints, progress
from storage.model_track_records import HeadlineRecord
from storage.print_records import Judgement, Print
from storage.records import ForecastRecord, ModelInfo, Role, SeriesStatus, SeriesUpdate
from storage.release_records import WholeRelease
from storage.rows import Connection

Forecasts = Mapping[str, Sequence[ForecastRecord]]
"""Each model's recent forecasts, oldest first."""


class HeadlineGroup(NamedTuple):
    """Headlines that are shown together, in a line or a table."""

    name: str
    models: Sequence[ModelView]

    @property
    def title(self) -> str:
        return formatting.sentence(self.name.replace("_", " "))

    @property
    def answering(self) -> list[ModelView]:
        return [model for model in self.models if model.current]


@dataclass(frozen=True)
class Outlook:
    """The models and series at one moment. `model` and `inputs` give the views to display."""

    now: datetime
    models: Mapping[str, ModelInfo]
    forecasts: Forecasts
    series: Mapping[str, SeriesStatus] = field(default_factory=dict)
    values: RecentValues = lambda series: ()
    errors: Mapping[str, str] = field(default_factory=dict)
    zone: tzinfo = UTC
    updates: Sequence[SeriesUpdate] = ()
    """The series updates that are acted on now."""
    whole_releases: Sequence[WholeRelease] = ()
    """The releases that brought them, where the config declares any."""
    refitting: Collection[str] = ()
    """Models that cannot answer until the worker has fitted them again."""
    silenced: Collection[str] = ()
    """Muted rules and series."""
    first: bool = False
    """Whether this is the first backfill, which sends one summary and no alerts."""
    records: Mapping[str, HeadlineRecord] = field(default_factory=dict)
    """The record of each headline, and of the models that are shown with it."""
    prints: Sequence[Print] = ()
    """The prints that came out over the span of `forecasts`, oldest first."""
    judgements: Sequence[Judgement] = ()
    """Those of the desk that stand."""
    _views: dict[str, ModelView] = field(default_factory=dict, init=False, compare=False)

    @cached_property
    def inputs(self) -> Inputs:
        return Inputs(self.now, self.series, self.values, self.silenced)

    @property
    def today(self) -> date:
        """The desk's day."""
        return formatting.local(self.now, self.zone).date()

    def model(self, name: str) -> ModelView:
        if name not in self._views:
            info = self.models[name]
            self._views[name] = ModelView(
                info,
                self.forecasts.get(name, ()),
                self.errors.get(name),
                name in self.refitting,
                self.inputs,
                self.zone,
                self.records.get(name),
                [self.model(member) for member in info.members if member in self.models],
                self.prints,
                self.judgements,
            )
        return self._views[name]

    def current(self, name: str) -> ForecastRecord | None:
        """Return a model's forecast of its nearest target, or None if it has none."""
        return self.model(name).current if name in self.models else None

    def in_role(self, *roles: Role) -> list[ModelView]:
        found = []
        for role in roles:
            found += [self.model(name) for name, info in self.models.items() if info.role == role]
        return found

    def headline(self, role: Role) -> ModelView | None:
        return next(iter(self.in_role(role)), None)

    @property
    def headlines(self) -> list[ModelView]:
        return self.in_role("recession", "gdp", "grouped")

    @property
    def lone_headlines(self) -> list[ModelView]:
        """The headlines that are in no group, and so get a paragraph each."""
        return self.in_role("recession", "gdp")

    @property
    def groups(self) -> list[HeadlineGroup]:
        members: dict[str, list[ModelView]] = {}
        for name, info in self.models.items():
            if info.headline_group:
                members.setdefault(info.headline_group, []).append(self.model(name))
        return [HeadlineGroup(name, models) for name, models in members.items()]

    def detached(self) -> "Outlook":
        """Return a copy that can be shown once its database is closed, having read the peers."""
        peers = {}
        for info in self.models.values():
            for peer in info.peers:
                peers[peer] = self.values(peer)
        return replace(self, values=lambda series: peers.get(series, ()))

    def at(self, now: datetime, said: Forecasts, values: RecentValues | None = None) -> "Outlook":
        """Return the outlook of just these forecasts: a past week's, an alert's or a scenario's."""
        kept = set()
        for name, info in self.models.items():
            if said.get(name):
                kept.update([name, *info.members])
        models = {name: info for name, info in self.models.items() if name in kept}
        values = values or self.values
        return replace(self, now=now, models=models, forecasts=said, values=values, errors={})


def load_outlook(
    db: Connection,
    now: datetime,
    look_back: timedelta = timedelta(0),
    *,
    values: RecentValues | None = None,
    updates: Sequence[SeriesUpdate] = (),
    whole_releases: Sequence[WholeRelease] = (),
    first: bool = False,
    last_prints: bool = False,
) -> Outlook:
    """Return the outlook that is stored. The pipeline adds the updates that it is acting on.

    With `last_prints`, each indicator's `latest` is its print in its market unit, not its level.
    """
    models, errors, refitting = catalog.models(db), {}, []
    for name, run in progress.runs(db).items():
        if run.error and name in models:
            errors[name] = run.error
        if run.fingerprint == forecasts.AWAITING_REFIT and name in models:
            refitting.append(name)
    statuses = catalog.statuses(db, now)
    return Outlook(
        now,
        models,
        forecasts.recent(db, now - look_back),
        prints.with_last_prints(db, statuses) if last_prints else statuses,
        values or partial(catalog.last_values, db, count=8, now=now),
        errors,
        ZoneInfo(catalog.desk(db).timezone),
        updates,
        whole_releases,
        refitting,
        outbox.silences(db, now),
        first,
        model_track_records.load(db),
        prints.since(db, now - look_back) if look_back else (),
        judgements.standing(db, now),
    )
