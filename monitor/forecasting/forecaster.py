"""One configured model, run on what the store knew at some moment."""

import json
import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime
from functools import cached_property
from typing import Any

import pandas as pd
from pydantic import ValidationError

from models.base import ModelError, News, Snapshot
from models.registry import MODELS
from monitor.clock import end_of
from monitor.config.schema import Config, ModelEntry
from monitor.forecasting.corrections import CorrectedArchive
from monitor.forecasting.data_as_of import DataAsOf
from monitor.forecasting.fits import FitCache, code_version, digest, kinds_in
from monitor.forecasting.forecast_record import ROUNDING, Provenance, to_records
from storage.archive import Archive
from storage.forecasts import FitRecord
from storage.progress import Run
from storage.records import ForecastRecord

log = logging.getLogger(__name__)

REFIT_PENDING = "A refit is pending, so this uses the last fit"


@dataclass(frozen=True)
class Answer:
    """What one run of a model gave: its forecasts or, in `run.error`, the reason for none."""

    run: Run
    fit: FitRecord
    forecasts: Sequence[ForecastRecord] = ()
    extrapolations: Sequence[str] = ()
    """A sentence for each input that lies outside the range that the model was trained on."""

    def with_note(self, note: str) -> "Answer":
        """The note joins the fingerprint, so the forecast is made again when the note changes."""
        if not note:
            return self
        noted = [replace(forecast, notes=[note, *forecast.notes]) for forecast in self.forecasts]
        run = replace(self.run, fingerprint=self.run.fingerprint + note)
        return replace(self, run=run, forecasts=noted)


class Forecaster:
    """Runs one configured model: it finds the fit that is due, and forecasts with it."""

    def __init__(self, config: Config, name: str, archive: Archive, fits: FitCache) -> None:
        self.name = name
        self.through = archive.through
        self.model = config.models[name].model
        self._config, self._archive, self._fits = config, archive, fits
        self._stored_series = config.stored_behind(self.model.trains_on)
        self._scheduled: dict[date, str] = {}
        self._fingerprints: dict[datetime, str] = {}

    def data_as_of(self, moment: datetime, through: int | None = None) -> DataAsOf:
        archive = self._archive if through is None else self._archive.at(through)
        return DataAsOf(self._config, archive, self.model.reads, moment)

    def snapshot(
        self, data: DataAsOf, overrides: Mapping[str, pd.Series] | None = None
    ) -> Snapshot:
        """What the model is given: the data, with a scenario's values and a peer's last update."""
        known = replace(data, overrides=overrides or {}).known()
        return self.model.with_peer(known, data)

    def fit_day(self, moment: datetime) -> date:
        """The last day whose data go into the fit that is due at a moment."""
        day: date = self.model.fit_day(pd.Timestamp(moment.date())).date()
        return day

    def corrections(self, fit_day: date, moment: datetime) -> dict[str, datetime]:
        """The vintages that had, by `moment`, corrected wrong values held on `fit_day`."""
        finder = self._fits.corrections
        return finder.find(self._archive, self._stored_series, end_of(fit_day), moment)

    def due_fit(self, moment: datetime) -> FitRecord:
        """The fit that the model's schedule calls for at a moment."""
        day = self.fit_day(moment)
        return self._fit_record(day, self.corrections(day, moment))

    def _fit_record(self, day: date, corrections: Mapping[str, datetime]) -> FitRecord:
        """The fit of a day, with those of some corrections that are to its own series."""
        own = {id: corrections[id] for id in self._stored_series if id in corrections}
        corrected = [self._archive.identity(id, dated) for id, dated in own.items()]
        key = digest(self._scheduled_fit(day), corrected)
        return FitRecord(key, self.name, day, self._config.models[self.name].settings, own)

    def _scheduled_fit(self, day: date) -> str:
        """A digest of the settings, code and uncorrected data of the fit of a day."""
        if day not in self._scheduled:
            settings = self._config.models[self.name].settings
            data = DataAsOf(self._config, self._archive, self.model.trains_on, end_of(day))
            code = code_version(*kinds_in(self.model))
            self._scheduled[day] = digest(self.name, settings, day, data.fingerprint(), code)
        return self._scheduled[day]

    def is_reproducible(self, fit: FitRecord) -> bool:
        """Whether today's code, libraries and config are those that made a fit."""
        return fit.key == self._fit_record(fit.trained_through, fit.corrections).key

    def has_fit(self, fit: FitRecord) -> bool:
        """Whether a fit is in the cache, or is a pool's whose members' fits all are."""
        if self._fits.has(fit):
            return True
        member_fits = self._member_fits(fit)
        return bool(member_fits) and all(map(self._fits.has, member_fits.values()))

    def fitted(self, fit: FitRecord) -> Any:
        """The fitted model, from the cache or made now. A pool shares its members' fits."""
        member_fits = self._member_fits(fit)
        if not member_fits:
            return self._fits.get(fit, lambda: self.model.fit(self._training_data(fit)))

        def assemble() -> Any:
            return self.model.fit_from(lambda name: self._members[name].fitted(member_fits[name]))

        self._fits.get(fit, assemble)  # This copy stands in when an upgrade changes the keys.
        return assemble()

    @cached_property
    def _members(self) -> dict[str, "Forecaster"]:
        """A pool's members, if the config has them as the pool does. An audit's may not."""
        members = {}
        for name, model in self.model.made_of.items():
            entry = self._config.models.get(name)
            if entry is None or entry.model != model:
                return {}
            members[name] = Forecaster(self._config, name, self._archive, self._fits)
        return members

    def _member_fits(self, fit: FitRecord) -> dict[str, FitRecord]:
        """The fits that a pool's is made of. There are none if other code or data made it."""
        if not self._members or not self.is_reproducible(fit):
            return {}
        day, corrections = fit.trained_through, fit.corrections
        return {name: each._fit_record(day, corrections) for name, each in self._members.items()}

    def _training_data(self, fit: FitRecord) -> DataAsOf:
        cutoff = end_of(fit.trained_through)
        archive = CorrectedArchive(self._archive, cutoff, fit.corrections)
        return DataAsOf(self._config, archive, self.model.trains_on, cutoff)

    def fingerprint(self, moment: datetime) -> str:
        """A digest of all that the answer depends on, the quarter included: it sets the target."""
        if moment not in self._fingerprints:
            fit, data = self._scheduled_fit(self.fit_day(moment)), self.data_as_of(moment)
            quarter = moment.year, (moment.month - 1) // 3
            peer_day = self.model.last_update_day(data)
            self._fingerprints[moment] = digest(fit, data.fingerprint(), quarter, peer_day)
        return self._fingerprints[moment]

    def has_settings_of(self, fit: FitRecord) -> bool:
        """Whether a stored fit is of this model as it is now configured."""
        try:
            return stored_entry(fit).settings == self._config.models[self.name].settings
        except ModelError:
            return False

    def can_stand_in(self, fit: FitRecord, said: ForecastRecord, moment: datetime) -> bool:
        """Whether the fit behind the last forecast, `said`, may serve until the next is made.

        Its data must not have been corrected or retracted since. It may be from before an
        upgrade, so today's code must also get that forecast from it again.
        """
        if not self.has_settings_of(fit) or self._is_spoiled(fit, said, moment):
            return False
        return self._fits.recover(fit, lambda fitted: self._reproduces(fitted, said))

    def _is_spoiled(self, fit: FitRecord, said: ForecastRecord, moment: datetime) -> bool:
        if self.corrections(fit.trained_through, moment) != fit.corrections:
            return True
        then, cutoff = self._archive.at(said.through_release), end_of(fit.trained_through)
        for id in self._stored_series:
            if then.identity(id, cutoff) not in (None, self._archive.identity(id, cutoff)):
                return True
        return False

    def _reproduces(self, fitted: Any, said: ForecastRecord) -> bool:
        try:
            nearest = self.model.forecast(fitted, self._known_to(said))[0]
        except Exception:  # A fit made by other code can fail in any way.
            return False
        return nearest.target == said.target and abs(nearest.value - said.value) <= ROUNDING

    def answer(
        self,
        moment: datetime,
        fit: FitRecord | None = None,
        previous: Sequence[ForecastRecord] = (),
        overrides: Mapping[str, pd.Series] | None = None,
    ) -> Answer:
        """Forecasts, each explained as a change from `previous`; or the reason for none."""
        fit = fit or self.due_fit(moment)
        run = Run(self.name, self.fingerprint(moment))
        try:
            fitted = self.fitted(fit)
            known = self.snapshot(self.data_as_of(moment), overrides)
            forecasts = self.model.forecast(fitted, known)
            news = self.news(fitted, [self._known_to(previous[0]), known])[0] if previous else {}
            provenance = Provenance(moment, fit, self.through, bool(known.pseudo))
            records = to_records(forecasts, provenance, previous, news)
        except Exception as error:
            return self.failure(moment, fit, error)
        return Answer(run, fit, records, forecasts[0].extrapolations)

    def failure(self, moment: datetime, fit: FitRecord, error: Exception) -> Answer:
        """The answer of a model that refused, or crashed."""
        fingerprint = self.fingerprint(moment)
        if isinstance(error, ModelError):
            return Answer(Run(self.name, fingerprint, str(error)), fit)
        log.error("model crashed", extra={"model": self.name}, exc_info=error)
        reason = f"it crashed: {type(error).__name__}: {error}"
        return Answer(Run(self.name, crashed(fingerprint, moment), reason), fit)

    def news(self, fitted: Any, snapshots: Sequence[Snapshot]) -> list[dict[str, list[News]]]:
        """The news from each snapshot to the next. A failure only leaves the changes unsplit."""
        try:
            return self.model.news_each(fitted, snapshots)
        except Exception as error:
            log.warning("change not split", extra={"model": self.name, "reason": error})
            return [{} for _ in snapshots[1:]]

    def _known_to(self, forecast: ForecastRecord) -> Snapshot:
        return self.snapshot(self.data_as_of(forecast.as_of, forecast.through_release))


def crashed(fingerprint: str, moment: datetime) -> str:
    """The fingerprint of a crash. It holds for ten minutes at most, since a crash may pass."""
    return f"{fingerprint} crashed {moment:%Y-%m-%d %H} {moment.minute // 10}"


def stored_entry(fit: FitRecord) -> ModelEntry:
    """The model that a stored fit was of, with the settings that it had then."""
    settings = json.loads(fit.settings)
    kind = settings.pop("kind")
    try:
        model = MODELS[kind].model_validate(settings)
    except (KeyError, ValidationError):
        raise ModelError(f"this version cannot read the stored settings of {fit.model}") from None
    return ModelEntry(kind, fit.model, model)
