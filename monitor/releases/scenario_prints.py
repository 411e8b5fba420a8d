"""The data as it would stand if some prints came out, and nothing else did."""

from collections.abc import Sequence
from datetime import date

import pandas as pd

from alerts import formatting
from monitor.errors import UsageError
from monitor.releases.expectations import Expectations
from monitor.releases.levels import next_period, recent_levels, with_level
from monitor.releases.typed_prints import TypedPrint


def with_prints(expectations: Expectations, prints: Sequence[TypedPrint]) -> Expectations:
    """Return the expectations once these prints are in. Their `data` holds the changed series."""
    for typed in sorted(prints, key=lambda each: each.period):
        expectations = on_the_eve(expectations, typed.series, typed.period)
        expectations = expectations.given(_changed_series(expectations, typed))
    return expectations


def on_the_eve(expectations: Expectations, series: str, period: date) -> Expectations:
    """Return the expectations once every period before a print has come out as expected."""
    config = expectations.data.config
    frequency = config.series_settings[series].frequency
    for id in config.printed_from(series):
        values = expectations.data.values(id)
        while next_period(values, frequency) < period:
            found = expectations.level_of(id)
            if found is None:
                missing = _period(expectations, series, next_period(values, frequency))
                raise UsageError(f"nothing forecasts {id} for {missing}: give that print too")
            values = with_level(values, found[0].period, found[0].level)
            expectations = expectations.given({id: values})
    return expectations


def _changed_series(expectations: Expectations, typed: TypedPrint) -> dict[str, pd.Series]:
    values = expectations.data.values(typed.series)
    level = typed.unit.level_of(recent_levels(values), typed.period, typed.value)
    if level is None:
        period = _period(expectations, typed.series, typed.period)
        raise UsageError(
            f"{typed.series} for {period} cannot be given "
            f"in {typed.unit.name}: the period that it is measured from has no usable value"
        )
    if expectations.data.config.printed_from(typed.series) != [typed.series]:
        return _shared_out(expectations, typed, level)
    return {typed.series: _keeping_later_prints(values, typed, level)}


def _keeping_later_prints(values: pd.Series, typed: TypedPrint, level: float) -> pd.Series:
    """Set a period's level. A revision moves the later levels so that their prints stand."""
    changed, before = with_level(values, typed.period, level), recent_levels(values)
    for period in before:
        printed = typed.unit.print_of(before, period) if period > typed.period else None
        if printed is not None:
            kept = typed.unit.level_of(recent_levels(changed), period, printed)
            changed[pd.Timestamp(period)] = before[period] if kept is None else kept
    return changed


def _shared_out(
    expectations: Expectations, typed: TypedPrint, level: float
) -> dict[str, pd.Series]:
    """Give each series behind a formula, such as the trade balance, an equal part in a surprise."""
    awaited = expectations.awaited_behind(typed.series, typed.period)
    middle = {id: expected.level for id, (expected, _) in awaited.items()}
    at_middle = expectations.formula_at(typed.series, typed.period, middle)
    if not awaited or at_middle is None:
        behind = " or ".join(expectations.data.config.printed_from(typed.series))
        raise UsageError(f"{typed.series} is worked out from other series: give {behind} instead")
    changed = {}
    for id, (expected, _) in awaited.items():
        high = expectations.formula_at(typed.series, typed.period, middle | {id: expected.high80})
        moved = expected.level
        if high is not None and high != at_middle:
            share = (level - at_middle) / len(awaited)
            moved += share * (expected.high80 - expected.level) / (high - at_middle)
        changed[id] = with_level(expectations.data.values(id), typed.period, moved)
    return changed


def _period(expectations: Expectations, series: str, period: date) -> str:
    data = expectations.data
    frequency = data.config.series_settings[series].frequency
    return formatting.period(period, frequency, data.moment.date())
