"""The evidence behind one alert, and a recomputation from it."""

from dataclasses import dataclass, replace
from pathlib import Path

from models.base import ModelError
from monitor.config.schema import Config
from monitor.errors import UsageError
from monitor.forecasting.fits import FitCache
from monitor.forecasting.forecaster import Forecaster, stored_entry
from storage import forecasts, history, outbox, whole_releases
from storage.alert_records import Alert, Delivery
from storage.archive import Archive
from storage.forecasts import FitRecord
from storage.records import ForecastRecord, SeriesUpdate
from storage.rows import Connection

TOLERANCE = 1e-6


@dataclass(frozen=True)
class Checked:
    """A stored forecast, beside the same forecast worked out again."""

    said: ForecastRecord
    fit: FitRecord
    inputs: list[SeriesUpdate]
    """The newest release of each series that the model read."""
    recomputed: float | None
    matches: bool
    error: str | None
    reproducible: bool = True
    """Whether the fit was made by today's code, libraries and config."""


@dataclass(frozen=True)
class Evidence:
    """An alert, the releases that led to it, its forecasts and its deliveries."""

    alert: Alert
    causes: list[SeriesUpdate]
    forecasts: list[Checked]
    deliveries: list[Delivery]


def gather(home: Path, config: Config, id: int) -> Evidence:
    """Return an alert's evidence, with each of its forecasts worked out again."""
    with history.read(home) as db:
        return _evidence(config, home, db, id)


def _evidence(config: Config, home: Path, db: Connection, id: int) -> Evidence:
    alert = outbox.alert(db, id)
    if alert is None:
        raise UsageError(
            f'there is no alert {id}. To list them: nowcast sql "SELECT id, headline FROM alerts"'
        )
    everything = whole_releases.updates_after(db, 0)
    checked = [
        _check(config, home, db, said, everything) for said in forecasts.by_id(db, alert.forecasts)
    ]
    causes = [release for release in everything if release.id in alert.releases]
    return Evidence(alert, causes, checked, outbox.deliveries(db, id))


def _check(
    config: Config, home: Path, db: Connection, said: ForecastRecord, everything: list[SeriesUpdate]
) -> Checked:
    """Fit again, from the stored settings and the vintages held then. The cache plays no part."""
    fit = forecasts.fit_of(db, said)
    try:
        entry = stored_entry(fit)
    except ModelError as error:
        return Checked(said, fit, [], None, False, str(error))
    then = replace(config, models={said.model: entry})
    archive = Archive(db, said.through_release, settings=config.series_settings)
    forecaster = Forecaster(then, said.model, archive, FitCache(home, writable=False))
    answer = forecaster.answer(said.as_of, replace(fit, key="audit"))
    value = next((f.value for f in answer.forecasts if f.target == said.target), None)
    read = config.stored_behind(entry.model.reads)
    newest = {r.series: r for r in everything if r.series in read and r.id <= said.through_release}
    matches = value is not None and abs(value - said.value) <= TOLERANCE
    inputs, reproducible = list(newest.values()), forecaster.is_reproducible(fit)
    return Checked(said, fit, inputs, value, matches, answer.run.error, reproducible)
