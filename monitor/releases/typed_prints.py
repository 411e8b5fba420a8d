"""Reading a print as a user types it: `RSAFS=-1%`, `jobs=+50k`, `RSAFS@2019-02=+0.5%`."""

import re
from dataclasses import dataclass, replace
from datetime import date

import pandas as pd

from alerts import formatting
from monitor.config.keys import one_of
from monitor.config.schema import Config
from monitor.config.units import GROWTH_UNITS
from monitor.errors import UsageError
from monitor.forecasting.data_as_of import DataAsOf
from monitor.releases.levels import next_period, recent_levels
from storage.market_units import PLAIN_LEVEL, SYMBOL_SIZES, UNITS, MarketUnit
from storage.periods import PERIOD_CODES
from storage.records import Frequency

ASSIGNMENT = re.compile(
    r"(?P<name>[^=@]+?)\s*(@(?P<period>[^=]*?))?\s*(?P<how>[+-]?=)(?P<value>.*)"
)
VALUE = re.compile(
    r"(?P<sign>[+-]?)\$?(?P<number>\d{1,3}(,\d{3}){1,4}(\.\d+)?|\d{0,15}\.?\d{1,15})"
    r"\s*(?P<symbol>%|bn|bp|k|m(?!/)|)\s*(?P<basis>m/m|q/q|y/y|annuali[sz]ed|)"
)
DASHES = str.maketrans("\N{MINUS SIGN}\N{EN DASH}\N{EM DASH}", "---")
PERIOD_FORMS: dict[Frequency, tuple[str, str]] = {
    "weekly": (r"\d{4}-\d\d-\d\d", "2019-03-29"),
    "monthly": (r"\d{4}-\d\d(-01)?", "2019-03"),
    "quarterly": (r"\d{4}(-?Q[1-4]|-(01|04|07|10)-01)", "2019Q1"),
    "annual": (r"\d{4}(-01-01)?", "2019"),
}
"""A pattern for each frequency's periods, and an example."""
YEARS_BACK = 2


@dataclass(frozen=True)
class TypedPrint:
    """One period of a series, and the print that the user gave for it."""

    series: str
    period: date
    value: float
    unit: MarketUnit
    is_published: bool


def indicator_named(name: str, config: Config) -> str | None:
    """Return the indicator with this id, or the first print of the release with this name."""
    choices = _names(config)
    by_case = {each.lower(): series for each, series in reversed(choices.items())}
    return choices.get(name) or by_case.get(name.lower())


def read_print(text: str, data: DataAsOf) -> TypedPrint:
    """Read `NAME=VALUE` or `NAME@PERIOD=VALUE`, or raise `UsageError` with the right spelling."""
    match = ASSIGNMENT.fullmatch(text.strip().translate(DASHES))
    if match is None:
        raise UsageError(f"cannot read `{text}`. Write a print as RSAFS=-1% or PAYEMS=+50k.")
    if match["how"] != "=":
        right = f"{match['name']}={match['how'][0]}{match['value'].strip()}"
        raise UsageError(f"`{text}`: a print is given, not shifted. Write it as in {right}.")
    return read_parts(match["name"], match["period"], match["value"], data)


def read_parts(name: str, period: str | None, value: str, data: DataAsOf) -> TypedPrint:
    """Read a print from its parts. With no period, it is the next one."""
    config = data.config
    series = indicator_named(name, config) or one_of(name, _names(config), "release or series")
    values = data.values(series)
    if values is None:
        raise UsageError(f"there is no data for {series}, so it has no next print")
    frequency = config.series_settings[series].frequency
    start = upcoming = next_period(values, frequency)
    if period is not None:
        start = _read_period(period, series, frequency)
        _check_reach(series, frequency, start, values, data.moment.date())
    unit = config.unit_of(series)
    last = unit.print_of(recent_levels(values), values.index[-1].date())
    spelling = _spelling(series, unit, last or 1.0)
    unit, number = _read_value(value, series, unit, frequency, last or 1.0)
    typed = TypedPrint(series, start, number, unit, start < upcoming)
    _check_possible(typed, values, spelling)
    return typed


def _names(config: Config) -> dict[str, str]:
    names = {id: id for id in config.series if config.is_indicator(id)}
    for name, release in config.releases.items():
        for series in config.prints_of(release)[:1]:
            names.setdefault(name, series)
    return names


def _read_period(text: str, series: str, frequency: Frequency) -> date:
    pattern, example = PERIOD_FORMS[frequency]
    written = text.strip().upper()
    try:
        if re.fullmatch(pattern, written):
            start: date = pd.Period(written, PERIOD_CODES.get(frequency, "D")).start_time.date()
            return start
    except ValueError:
        pass
    raise UsageError(f"cannot read the period `{text}`. {series} is {frequency}: write {example}.")


def _check_reach(
    series: str, frequency: Frequency, start: date, values: pd.Series, today: date
) -> None:
    """Refuse a period that is old, was never published, or lies past the end of next quarter."""
    upcoming = next_period(values, frequency)
    first = (values.index[-1] - pd.DateOffset(years=YEARS_BACK)).date()
    last = max(upcoming, (pd.Period(today, "Q") + 1).end_time.date())
    if frequency == "weekly":
        last = upcoming
    asked, named, earliest, latest = (
        formatting.period(day, frequency, today) for day in (start, upcoming, first, last)
    )
    if not first <= start <= last:
        raise UsageError(
            f"{series} for {asked} is out of reach. Its next print is for {named}, "
            f"and a period can be from {earliest} to {latest}."
        )
    if start < upcoming and pd.Timestamp(start) not in values.index:
        raise UsageError(f"{series} has no value for {asked} to revise")


def _read_value(
    text: str, series: str, unit: MarketUnit, frequency: Frequency, last: float
) -> tuple[MarketUnit, float]:
    """Return the unit that a value is in, and its number. A level may be given as its growth."""
    spelling = _spelling(series, unit, last)
    match = VALUE.fullmatch(text.strip().lower().translate(DASHES))
    if match is None:
        raise UsageError(f"cannot read `{text}` for {series}. {spelling}")
    sign, symbol, basis = match["sign"], match["symbol"], match["basis"].replace("z", "s")
    number = float(sign + match["number"].replace(",", ""))
    growth = UNITS.get(GROWTH_UNITS.get(frequency, ""))
    is_growth = symbol == "%" and unit.kind == "level" and unit.symbol != "%"
    if is_growth and sign and growth and unit.name != "index":
        unit = growth
    elif symbol in SYMBOL_SIZES and unit.symbol in SYMBOL_SIZES:
        number *= SYMBOL_SIZES[symbol] / SYMBOL_SIZES[unit.symbol]
    elif not symbol and unit.symbol and unit.name != "%":
        if abs(number) <= 10 * max(abs(last), 5):  # Otherwise it is in some other unit.
            spelling = _spelling(series, unit, number)
        raise UsageError(f"{series}={text.strip()} has no unit. {spelling}")
    elif symbol and symbol != unit.symbol:
        raise UsageError(f"`{symbol}` does not fit {series}. {spelling}")
    if basis and basis != unit.basis:
        raise UsageError(f"`{basis}` does not fit {series}. {spelling}")
    if unit.kind == "level" and sign == "+" and unit.name != "index":
        raise UsageError(f"{series}={text.strip()} could be a level or a change. {spelling}")
    return unit, number


def _spelling(series: str, unit: MarketUnit, number: float) -> str:
    """Return a sentence that shows how to write a series' print."""
    if unit == PLAIN_LEVEL:
        return (
            f"It has no `unit` in the config, so give its level with no sign, "
            f"or its growth on the period before, as in {series}=-1%."
        )
    shown = replace(unit, currency="").brief(number).replace(",", "")
    what = {"level": "its level", "change": "its change", "growth": "its growth"}[unit.kind]
    return f"Give {what}{f' ({unit.basis})' if unit.basis else ''}, as in {series}={shown}."


def _check_possible(typed: TypedPrint, values: pd.Series, spelling: str) -> None:
    """Refuse a print that would take a series that has always been positive to zero or below."""
    levels = recent_levels(values)
    latest = max(levels) if typed.period > max(levels) else typed.period
    level = typed.unit.level_of(levels, latest, typed.value)
    impossible = typed.unit.kind == "growth" and typed.value <= -100
    if impossible or (level is not None and level <= 0 and (values > 0).all()):
        raise UsageError(
            f"{typed.series} cannot print {typed.unit.show(typed.value)}: it is always positive. "
            f"{spelling}"
        )
