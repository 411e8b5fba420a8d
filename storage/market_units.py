"""The units in which markets quote a print, and the conversion to and from a series' levels."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date
from typing import Literal

Levels = Mapping[date, float]
"""A series' values as its publisher gives them, by period."""
Magnitude = Literal["ones", "thousands", "millions", "billions"]

MAGNITUDES: dict[Magnitude, float] = {"ones": 1, "thousands": 1e3, "millions": 1e6, "billions": 1e9}
SYMBOL_SIZES = {"k": 1e3, "m": 1e6, "bn": 1e9}


@dataclass(frozen=True)
class MarketUnit:
    """How the market quotes a series: its level, its change or its growth, and in what words."""

    name: str
    kind: Literal["level", "change", "growth"] = "level"
    symbol: str = ""
    """What follows the number: `%`, `k`, `m` or `bn`."""
    digits: int = 1
    basis: str = ""
    """The words after the symbol, such as `m/m`."""
    months: int = 0
    """How far back the period lies that a change or a growth rate is measured from."""
    compounding: int = 1
    currency: str = ""
    surprise: float = 1.0
    """The round amount in which a surprise is counted."""
    scale: float = 1.0
    """What one of the publisher's units comes to in this unit."""

    def print_of(self, levels: Levels, period: date) -> float | None:
        """Return a period's print, or None if a level that it needs is missing."""
        level, base = levels.get(period), levels.get(months_later(period, -self.months))
        if level is None or base is None:
            return None
        if self.kind == "level":
            return level * self.scale
        if self.kind == "change":
            return (level - base) * self.scale
        if base <= 0 or level <= 0:
            return None
        return 100 * ((level / base) ** self.compounding - 1)

    def level_of(self, levels: Levels, period: date, value: float) -> float | None:
        """Return the level at which a period prints `value`, or None if there is no such level."""
        if self.kind == "level":
            return value / self.scale
        base = levels.get(months_later(period, -self.months))
        if base is None:
            return None
        if self.kind == "change":
            return base + value / self.scale
        if base <= 0 or value <= -100:
            return None
        return float(base * (1 + value / 100) ** (1 / self.compounding))

    def show(self, value: float) -> str:
        """Return a print in full: `+0.3% m/m`, `+196k`, `1.14m annualised`, `-$49.4bn`."""
        return f"{self.brief(value)} {self.basis}".strip()

    def brief(self, value: float) -> str:
        """Return a print without its basis, for a sentence that has already given that."""
        return self._number(value, signed=self.kind != "level") + self.symbol

    def difference(self, value: float) -> str:
        """Return the gap between two prints: `-0.9pt`, `+16k`."""
        return self._number(value, signed=True) + (self.symbol if self._is_amount else "pt")

    def step(self, size: float) -> str:
        """Return a round amount of surprise: `1 point`, `100k`, `$1bn`."""
        if self._is_amount:
            return f"{self.currency}{size:g}{self.symbol}"
        return f"{size:,.10g} point" + ("s" if size > 1 else "")

    @property
    def precision(self) -> float:
        """The smallest difference that a print shows."""
        return 10.0**-self.digits

    @property
    def _is_amount(self) -> bool:
        return self.symbol in SYMBOL_SIZES or bool(self.currency)

    def _number(self, value: float, signed: bool) -> str:
        rounded, sign = round(value, self.digits), "+" if signed else ""
        if rounded < 0:
            sign = "-"
        return f"{sign}{self.currency}{abs(rounded):,.{self.digits}f}"


PLAIN_LEVEL = MarketUnit("level", digits=2, surprise=1e6)
UNITS = {
    unit.name: unit
    for unit in (
        MarketUnit("% m/m", "growth", "%", basis="m/m", months=1),
        MarketUnit("% q/q", "growth", "%", basis="q/q", months=3),
        MarketUnit("% y/y", "growth", "%", basis="y/y", months=12),
        MarketUnit("% annualised", "growth", "%", basis="annualised", months=3, compounding=4),
        MarketUnit("k change", "change", "k", digits=0, months=1, surprise=100),
        MarketUnit("k", symbol="k", digits=0, surprise=10),
        MarketUnit("k annualised", symbol="k", digits=0, basis="annualised", surprise=100),
        MarketUnit("m annualised", symbol="m", digits=2, basis="annualised"),
        MarketUnit("$bn", symbol="bn", currency="$"),
        MarketUnit("bn", symbol="bn"),
        MarketUnit("$", digits=2, currency="$"),
        MarketUnit("%", symbol="%"),
        MarketUnit("index", surprise=10),
        PLAIN_LEVEL,
    )
}


def unit_named(
    name: str | None, published_in: Magnitude | None = None, display: str | None = None
) -> MarketUnit:
    """Return the unit that a series' settings give it. With no name, it is quoted as its level."""
    unit = UNITS[name or ("%" if display == "percent" else "level")]
    if published_in is None:
        return unit
    return replace(unit, scale=MAGNITUDES[published_in] / SYMBOL_SIZES[unit.symbol])


def months_later(period: date, months: int) -> date:
    """Return the first day of a later month, or the period itself for no months."""
    if not months:
        return period
    year, month = divmod(12 * period.year + period.month - 1 + months, 12)
    return date(year, month + 1, 1)
