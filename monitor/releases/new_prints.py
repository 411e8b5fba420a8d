"""The prints that came out between two moments, and the revisions that came with them."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import date

from monitor.forecasting.data_as_of import DataAsOf
from monitor.releases.levels import recent_levels
from storage.market_units import Levels, MarketUnit
from storage.print_records import Expectation, Print, Revision

MOST_NEW_PERIODS = 3
REVISED_PERIODS = 2


def prints_between(before: DataAsOf, after: DataAsOf, ids: Iterable[str]) -> list[Print]:
    """Return each series' last few new prints, oldest first. Its newest carries the revisions."""
    config, found = after.config, []
    for id in ids:
        old_values, new_values = before.values(id), after.values(id)
        if old_values is None or new_values is None:
            continue
        old, new, unit = recent_levels(old_values), recent_levels(new_values), config.unit_of(id)
        added = [period for period in new if period > max(old)]
        release = config.release_of.get(config.printed_from(id)[0])
        name, title = None, config.series_settings[id].title
        if release:
            name, title = release.name, release.title
        for period in added[-MOST_NEW_PERIODS:]:
            value = unit.print_of(new, period)
            if value is not None:
                revisions = _revisions(unit, old, new) if period == added[-1] else []
                found.append(
                    Print(id, period, unit.name, after.moment, value, name, title, revisions)
                )
    return found


def with_expectation(printed: Print, expectation: Expectation | None) -> Print:
    """Return a print with an expectation beside it, if that is of its period and in its unit."""
    if not expectation or (expectation.period, expectation.unit) != (printed.period, printed.unit):
        return printed
    return replace(
        printed, expected=expectation.expected, low80=expectation.low80, high80=expectation.high80
    )


def _revisions(unit: MarketUnit, old: Levels, new: Levels) -> list[Revision]:
    """Return those of the last prints that now read differently, newest first."""
    periods: list[date] = sorted(old, reverse=True)[:REVISED_PERIODS]
    revisions = []
    for period in periods:
        was, now = unit.print_of(old, period), unit.print_of(new, period)
        if was is not None and now is not None and unit.brief(was) != unit.brief(now):
            revisions.append(Revision(period, was, now))
    return revisions
