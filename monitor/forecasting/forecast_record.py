"""The one converter from a model's `Forecast` to the `ForecastRecord` that is stored and shown."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from models.base import Forecast, ModelError, News
from storage.forecasts import FitRecord
from storage.records import ForecastRecord, Part, ReadingRecord

ROUNDING = 1e-9


@dataclass(frozen=True)
class Provenance:
    """When a model ran, with which fit, and on which data."""

    as_of: datetime
    fit: FitRecord
    through_release: int
    pseudo_real_time: bool
    replayed: bool = False


def to_records(
    forecasts: Sequence[Forecast],
    provenance: Provenance,
    previous: Sequence[ForecastRecord],
    news: Mapping[str, Sequence[News]],
) -> list[ForecastRecord]:
    """One run's forecasts as records, each split as a change from its target's previous one."""
    if not forecasts or not all(math.isfinite(forecast.value) for forecast in forecasts):
        raise ModelError("it gave no finite number")
    before = {record.target: record.value for record in previous}
    records = []
    for position, forecast in enumerate(forecasts):
        parts = []
        if forecast.target in before:
            parts = _parts(forecast.value - before[forecast.target], news.get(forecast.target))
        records.append(_record(forecast, provenance, position, parts))
    return records


def _record(
    forecast: Forecast, provenance: Provenance, position: int, parts: Sequence[Part]
) -> ForecastRecord:
    readings = [
        ReadingRecord(name, reading.series or name, reading.value, reading.through)
        for name, reading in forecast.readings.items()
    ]
    return ForecastRecord(
        model=provenance.fit.model,
        as_of=provenance.as_of,
        target=forecast.target,
        value=forecast.value,
        position=position,
        base=forecast.base,
        contributions=forecast.contributions,
        readings=readings,
        measures=forecast.measures,
        category=forecast.category,
        absent=forecast.absent,
        notes=(*forecast.notes, *forecast.extrapolations),
        parts=parts,
        fit=provenance.fit.key,
        through_release=provenance.through_release,
        pseudo_real_time=provenance.pseudo_real_time,
        replayed=provenance.replayed,
    )


def _parts(change: float, news: Sequence[News] | None) -> list[Part]:
    """The parts of a change. The news is measured under today's fit, so the rest is the refit."""
    if news is None or not all(math.isfinite(item.change) for item in news):
        return [Part("inputs (could not be split)", "new_data", change)] if change else []
    parts = []
    for item in news:
        if item.change:
            parts.append(Part(item.input, item.cause, item.change, item.expected, item.actual))
    refit = change - sum(part.change for part in parts)
    if abs(refit) > ROUNDING:
        parts.append(Part("model", "refit", refit))
    return parts
