"""The [series] tables. A formula takes its frequency and lags from the series behind it."""

from collections.abc import Collection
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Any

from monitor.config.formula import Formula
from monitor.config.keys import a_series, one_of, split, validate, with_absolute_path
from monitor.config.schema import (
    SLACK_DAYS,
    USUAL_LAG_DAYS,
    General,
    SeriesEntry,
    SeriesKeys,
)
from monitor.config.units import with_unit
from monitor.errors import UsageError
from sources.registry import SOURCES
from storage.records import SeriesSettings


def all_series(
    tables: dict[str, dict[str, Any]], general: General, folder: Path
) -> dict[str, SeriesEntry]:
    formulas, parents_of = {}, {}
    for id, table in tables.items():
        if "formula" in table:
            formulas[id] = _formula(id, table["formula"], tables)
        parents_of[id] = formulas[id].names if id in formulas else []
    try:
        order = list(TopologicalSorter(parents_of).static_order())
    except CycleError as error:
        raise UsageError(
            f"series: formulas go round in a circle: {' -> '.join(error.args[1])}"
        ) from None
    entries: dict[str, SeriesEntry] = {}
    positions = {id: n for n, id in enumerate(tables)}
    for id in order:
        common, own = split(tables[id], SeriesKeys)
        key = f"series.{id}"
        keys = validate(SeriesKeys, common if "source" in common else tables[id], key)
        parents = [entries[name].settings for name in parents_of[id]]
        if keys.schedule:
            one_of(keys.schedule, general.schedules, f"{key}.schedule")
        source = None
        if keys.source:
            kind = SOURCES[one_of(keys.source, SOURCES, f"{key}.source")]
            source = validate(kind, with_absolute_path(own, folder), key, SeriesKeys.model_fields)
        settings = _settings(id, keys, parents, positions[id])
        entries[id] = SeriesEntry(settings, source, formulas.get(id), keys.schedule)
    return {id: entries[id] for id in tables}


def _formula(id: str, text: Any, series: Collection[str]) -> Formula:
    try:
        formula = Formula(str(text))
    except ValueError as error:
        raise UsageError(f"series.{id}.formula: {error}") from None
    for name in formula.names:
        a_series(name, series, f"series.{id}.formula")
    return formula


def _settings(
    id: str, keys: SeriesKeys, parents: list[SeriesSettings], position: int
) -> SeriesSettings:
    if keys.source and parents:
        raise UsageError(f"series.{id}: give either `source` or `formula`")
    if len({parent.frequency for parent in parents}) > 1:
        raise UsageError(f"series.{id}.formula: its series must all have one frequency")
    frequency = parents[0].frequency if parents else keys.frequency
    if frequency is None:
        raise UsageError(
            f"series.{id}.frequency: missing. Use one of: {', '.join(USUAL_LAG_DAYS)}."
        )
    lag, stale = keys.lag_days, keys.stale_days
    if lag is None:
        lag = max((parent.lag_days for parent in parents), default=USUAL_LAG_DAYS[frequency])
    if stale is None:
        stale = max(
            (parent.stale_days or 0 for parent in parents), default=lag + SLACK_DAYS[frequency]
        )
    settings = SeriesSettings(
        id, keys.title or id, frequency, lag, stale, keys.source, keys.display, position
    )
    return with_unit(settings, keys.unit, keys.published_in)
