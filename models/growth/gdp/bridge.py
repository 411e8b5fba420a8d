"""GDP added up from its components, each bridged from its monthly source data."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np
from pydantic import Field

from models.base import Floats, ModelError, Settings
from models.growth.equations import Shrinkage, regress
from models.growth.gdp.indicators import Indicator
from models.growth.outliers import RobustScale
from models.growth.timeseries import (
    compound,
    lagged,
    last_observed,
    log_change,
    observed,
    quarter_means,
)

EQUATION = Shrinkage(prior_rows=8, half_life=40, intercept_half_life=6)
IDENTITY = Shrinkage(prior_rows=0, half_life=8, intercept_half_life=8, prior_doubt=0.4)
TRADE_SIGMAS = 3.0
REST = "other components"


class Component(Settings):
    series: str
    """The quarterly series, in chained dollars."""
    role: Literal["spending", "exports", "imports", "inventories"] = "spending"
    sources: dict[str, float] = Field(default_factory=dict)
    """Monthly series, each with the elasticity that accounting suggests; a deflator's is negative.

    For inventories: investment in percent of GDP, per percent of change over the quarter.
    """

    @property
    def sign(self) -> int:
        return -1 if self.role == "imports" else 1


@dataclass(frozen=True)
class Accounts:
    """By quarter of the grid."""

    levels: Mapping[str, Floats]
    """By series, in chained dollars."""
    contributions: Mapping[str, Floats]
    """By component, in annualised points. They add up to `growth`."""
    growth: Floats
    demand: Floats
    """Growth without trade and inventories, which are the worst measured."""
    absorbed: Floats
    """The part of a swing in net exports that is set against inventories."""
    inferred: tuple[str, ...]
    """The components without data, which are forecast as GDP less the others."""


def add_up(
    components: Mapping[str, Component],
    published: Mapping[str, Floats],
    months: Mapping[str, Indicator],
    gdp: Floats,
) -> Accounts:
    held = {name: c for name, c in components.items() if c.series in published}
    absent = {name: c for name, c in components.items() if name not in held}
    parts = list(held.values())
    if all(c.role == "inventories" for c in parts):
        raise ModelError(f"no data for {', '.join(c.series for c in absent.values())}")
    names, roles = list(held), np.array([c.role for c in parts])
    # The components' own sum stands in for GDP, which may be on another base year for some weeks.
    total = compound(gdp, _bridge(log_change(gdp), [])) if absent else None
    levels = _levels(parts, published, months, total)
    signed = np.column_stack([c.sign * levels[c.series] for c in parts])
    if total is None:
        total = signed.sum(axis=1)
    points = 100 * (signed - lagged(signed)) / lagged(total)[:, None]
    known = min(last_observed(published[c.series]) for c in parts) + 1
    if absent:
        rest = _rest(list(absent.values()), points[:known].sum(axis=1), months, gdp)
        points = np.column_stack([points, rest])
        name, role = (REST, "spending")
        if len(absent) == 1:
            [(name, component)] = absent.items()
            role = component.role
        names, roles = [*names, name], np.append(roles, role)
    else:
        points *= _relative_prices(points[:known], gdp[:known])
    excess = np.zeros(len(points))
    if "inventories" in roles:
        excess = _excess_trade(points[:, np.isin(roles, ["exports", "imports"])].sum(axis=1), known)
        points -= np.outer(excess, roles == "inventories")
    # (1 + g)^4 - 1 is g times this, so the parts keep their proportions even where g is zero.
    rise = 1 + points.sum(axis=1) / 100
    compounding = (1 + rise) * (1 + rise**2)
    annual = points * compounding[:, None]
    return Accounts(
        levels=levels,
        contributions=dict(zip(names, annual.T, strict=True)),
        growth=annual.sum(axis=1),
        demand=annual[:, roles == "spending"].sum(axis=1),
        absorbed=excess * compounding,
        inferred=tuple(absent),
    )


def _levels(
    parts: list[Component],
    published: Mapping[str, Floats],
    months: Mapping[str, Indicator],
    sales: Floats | None,
) -> dict[str, Floats]:
    flows = [c for c in parts if c.role != "inventories"]
    if signed := [c.series for c in flows if (published[c.series] <= 0).any()]:
        raise ModelError(f"{signed[0]} is not always positive, which only inventories may be")
    levels = {c.series: _spending(published[c.series], c, months) for c in flows}
    if sales is None:
        sales = np.sum([c.sign * levels[c.series] for c in flows], axis=0)
    return levels | {
        c.series: _inventories(published[c.series], sales, c, months)
        for c in parts
        if c.role == "inventories"
    }


def _sources(component: Component, months: Mapping[str, Indicator]) -> list[tuple[Floats, float]]:
    """Return each source's growth by quarter, with its elasticity.

    Inventory investment is itself a change, so it follows the stock from end to end.
    """
    sources = []
    for id, elasticity in component.sources.items():
        if id in months:
            levels = months[id].levels
            by_quarter = levels[2::3] if component.role == "inventories" else quarter_means(levels)
            sources.append((log_change(by_quarter), elasticity))
    return sources


def _spending(levels: Floats, component: Component, months: Mapping[str, Indicator]) -> Floats:
    return compound(levels, _bridge(log_change(levels), _sources(component, months)))


def _inventories(
    investment: Floats, sales: Floats, component: Component, months: Mapping[str, Indicator]
) -> Floats:
    return _bridge(100 * investment / sales, _sources(component, months)) * sales / 100


def _rest(
    absent: list[Component], explained: Floats, months: Mapping[str, Indicator], gdp: Floats
) -> Floats:
    """Return the growth that the others leave over, bridged from the absent ones' sources.

    It is a difference of growth rates, since levels can be on two base years.
    """
    rest = np.full(len(gdp), np.nan)
    rest[: len(explained)] = 100 * (gdp / lagged(gdp) - 1)[: len(explained)] - explained
    sources = [(growth, 0.0) for c in absent for growth, _ in _sources(c, months)]
    return _bridge(rest, sources)


def _bridge(values: Floats, sources: list[tuple[Floats, float]]) -> Floats:
    """Extend a quarterly series from its sources, this quarter and last, and its own lag."""
    current = [source for source, _ in sources]
    x = np.column_stack([lagged(values), *current, *map(lagged, current)])
    prior = np.array([0.0, *(weight for _, weight in sources), *(0.0 for _ in sources)])
    equation = regress(values, x, prior, EQUATION)
    filled = values.copy()
    for quarter in range(last_observed(values) + 1, len(values)):
        x[quarter, 0] = filled[quarter - 1]
        filled[quarter] = equation.at(x[quarter])
    return filled


def _relative_prices(points: Floats, gdp: Floats) -> Floats:
    """What a chained dollar of each component now adds to GDP.

    It is 1 in the base year and then drifts with the component's price against GDP's. The
    accounts are an identity, so recent quarters reveal it without the current-dollar series.
    """
    growth = 100 * (gdp / lagged(gdp) - 1)
    ones = np.ones(points.shape[1])
    return regress(growth, points, ones, IDENTITY).slopes


def _excess_trade(net_exports: Floats, known: int) -> Floats:
    """The part of a forecast swing in net exports that is beyond the usual range.

    Goods rushed in ahead of a strike or a tariff are stocked, not taken from production, and the
    monthly inventory surveys catch few of them.
    """
    usual = RobustScale.of(observed(net_exports[:known]))
    excess = net_exports - usual.clip(net_exports, TRADE_SIGMAS)
    excess[:known] = 0.0
    return excess
