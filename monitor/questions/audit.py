"""The evidence behind one alert, and a recomputation from it."""

import json
from dataclasses import dataclass, replace
from pathlib import Path

from models.registry import MODELS
from monitor.config.schema import Config, ModelEntry
from monitor.errors import UsageError
from monitor.forecasting.fits import FitCache
from monitor.forecasting.forecaster import Forecaster
from storage import forecasts, outbox, vintages
from storage.alert_records import Alert, Delivery
from storage.archive import Archive
from storage.records import FitRecord, ForecastRecord, SeriesUpdate
from storage.rows import Connection

TOLERANCE = 1e-6


@dataclass(frozen=True)
class Checked:
    said: ForecastRecord
    fit: FitRecord
    inputs: list[SeriesUpdate]
    """The newest release of each series that the model read."""
    recomputed: float | None
    matches: bool
    error: str | None


@dataclass(frozen=True)
class Evidence:
    alert: Alert
    causes: list[SeriesUpdate]
    forecasts: list[Checked]
    deliveries: list[Delivery]


def gather(config: Config, home: Path, db: Connection, id: int) -> Evidence:
    alert = outbox.alert(db, id)
    if alert is None:
        raise UsageError(
            f'there is no alert {id}. To list them: nowcast sql "SELECT id, headline FROM alerts"'
        )
    everything = vintages.since(db, 0)
    checked = [
        _check(config, home, db, said, everything) for said in forecasts.by_id(db, alert.forecasts)
    ]
    causes = [release for release in everything if release.id in alert.releases]
    return Evidence(alert, causes, checked, outbox.deliveries(db, id))


def _check(
    config: Config, home: Path, db: Connection, said: ForecastRecord, everything: list[SeriesUpdate]
) -> Checked:
    """Fit again, from the stored settings and the vintages held then. The cache plays no part."""
    fit = forecasts.fit(db, said.fit)
    assert fit, "a forecast is stored with its fit"
    settings = json.loads(fit.settings)
    kind = settings.pop("kind")
    entry = ModelEntry(kind, said.model, MODELS[kind].model_validate(settings))
    then = replace(config, models={said.model: entry})
    archive = Archive(db, said.through_release, settings=config.series_settings)
    forecaster = Forecaster(then, said.model, archive, FitCache(home, writable=False))
    answer = forecaster.answer(said.as_of, replace(fit, key="audit"))
    value = next((f.value for f in answer.forecasts if f.target == said.target), None)
    read = config.stored_behind(entry.model.reads)
    newest = {r.series: r for r in everything if r.series in read and r.id <= said.through_release}
    matches = value is not None and abs(value - said.value) <= TOLERANCE
    return Checked(said, fit, list(newest.values()), value, matches, answer.run.error)
