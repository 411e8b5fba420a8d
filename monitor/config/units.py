"""Market units in the config: the one that a series is given, and the one that a model uses."""

from dataclasses import replace

from models.target import Target
from monitor.config.keys import one_of
from monitor.errors import UsageError
from storage.market_units import SYMBOL_SIZES, UNITS, Magnitude, MarketUnit
from storage.records import Frequency, SeriesSettings

FREQUENCIES_BY_MONTHS: dict[int, tuple[Frequency, ...]] = {
    0: ("weekly", "monthly", "quarterly", "annual"),
    1: ("monthly",),
    3: ("quarterly",),
    12: ("monthly", "quarterly", "annual"),
}
"""The frequencies that fit a unit, by how many months back it looks."""
GROWTH_UNITS = {"monthly": "% m/m", "quarterly": "% q/q", "annual": "% y/y"}


def with_unit(
    plain: SeriesSettings, name: str | None, published_in: Magnitude | None
) -> SeriesSettings:
    """Return a series' settings with its unit, or raise `UsageError` if that does not fit it."""
    series = replace(plain, unit=name, published_in=published_in)
    key = f"series.{series.id}"
    unit = UNITS[one_of(series.unit, UNITS, f"{key}.unit")] if series.unit else None
    if unit and series.frequency not in FREQUENCIES_BY_MONTHS[unit.months]:
        fitting = " or ".join(FREQUENCIES_BY_MONTHS[unit.months])
        raise UsageError(f"{key}.unit: `{unit.name}` is for a series that is {fitting}")
    is_amount = unit is not None and unit.symbol in SYMBOL_SIZES
    if is_amount and series.published_in is None:
        raise UsageError(
            f"{key}.published_in: missing. `{series.unit}` needs to know whether the publisher "
            "counts in ones, thousands, millions or billions."
        )
    if series.published_in and not is_amount:
        raise UsageError(f"{key}.published_in: it is only for a `unit` in k, m or bn")
    return series


def unit_of_target(target: Target) -> MarketUnit:
    """Return the unit in which a growth model answers."""
    plain = UNITS[GROWTH_UNITS[target.frequency]]
    if target.unit != "annualised":
        return plain
    return replace(UNITS["% annualised"], months=plain.months, compounding=target.per_year)
