"""The bridge equations, which forecast each component of GDP from its monthly source data."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from models.base import Floats, ModelError
from models.growth.caching import cached
from models.growth.equations import Shrinkage, regress
from models.growth.gdp.accounts import Accounts, Component, Line
from models.growth.gdp.indicators import Indicator
from models.growth.gdp.quarter_grid import HISTORY_QUARTERS
from models.growth.outliers import RobustScale
from models.growth.timeseries import (
    compound,
    lagged,
    last_observed,
    log_change,
    observed,
    percent_change,
    quarter_means,
)

EQUATION = Shrinkage(prior_rows=8, half_life=80, intercept_half_life=6, prior_doubt=0.35)
IDENTITY = Shrinkage(prior_rows=0, half_life=8, intercept_half_life=8, prior_doubt=0.4)
TRADE_SIGMAS = 3.0
LAST_PUBLISHED = HISTORY_QUARTERS - 1
OTHER_COMPONENTS = "other components"


class Source(NamedTuple):
    """A monthly series that a component is bridged from."""

    indicator: Indicator
    is_stock: bool
    """Whether it is followed from quarter's end to end, as inventories are, not by its means."""
    elasticity: float
    """The one that accounting suggests."""

    def growth(self) -> Floats:
        levels = self.indicator.levels
        return log_change(levels[2::3] if self.is_stock else quarter_means(levels))


class Bridge(NamedTuple):
    """The bridge's forecast on one day's data."""

    accounts: Accounts
    stocked: Floats
    """The part of a swing in net exports that is set against inventories, not annualised."""
    inferred: tuple[str, ...]
    """The components without data, which are forecast as GDP less the others."""


def add_up(
    components: Mapping[str, Component],
    published: Mapping[str, Floats],
    months: Mapping[str, Indicator],
    gdp: Floats,
) -> Bridge:
    """Forecast every component to the end of the grid."""
    held = {name: c for name, c in components.items() if c.series in published}
    absent = {name: c for name, c in components.items() if name not in held}
    if all(component.role == "inventories" for component in held.values()):
        raise ModelError(f"no data for {', '.join(c.series for c in absent.values())}")
    known = 1 + min(last_observed(published[c.series]) for c in held.values())
    growth = percent_change(gdp)
    growth[known:] = np.nan
    if absent:
        trend, _ = _extend(log_change(gdp))
        lines = _lines(held, published, months, compound(gdp, trend))
        lines |= _remainder(absent, growth - Accounts(lines).points(), months)
    else:
        lines = _at_current_prices(_lines(held, published, months, None), growth)
    stocked = np.zeros(len(gdp))
    for name, line in lines.items():
        if line.role == "inventories":
            stocked = _unusual_trade(Accounts(lines).points("exports", "imports"), known)
            lines[name] = line.plus(-stocked)
    return Bridge(Accounts(lines), stocked, tuple(absent))


def _lines(
    components: Mapping[str, Component],
    published: Mapping[str, Floats],
    months: Mapping[str, Indicator],
    gdp: Floats | None,
) -> dict[str, Line]:
    """Return each component's line, at the prices of its base year.

    Without `gdp`, their own sum stands in for it, since GDP can be on another base year for weeks.
    """
    levels, errors = {}, {}
    for name, component in components.items():
        if component.role != "inventories":
            levels[name], errors[name] = _spending(component, published, months)
    signs = {name: -1 if c.role == "imports" else 1 for name, c in components.items()}
    total = np.sum([signs[name] * levels[name] for name in levels], axis=0) if gdp is None else gdp
    for name, component in components.items():
        if component.role == "inventories":
            levels[name], errors[name] = _inventories(component, published, months, total)
            total = total + levels[name] if gdp is None else gdp
    lines = {}
    for name, component in components.items():
        per_dollar = 100 * signs[name] / lagged(total)
        points = per_dollar * (levels[name] - lagged(levels[name]))
        variance = float(errors[name] * per_dollar[LAST_PUBLISHED]) ** 2
        lines[name] = Line(component.role, points, variance, levels[name], per_dollar)
    return lines


def _spending(
    component: Component, published: Mapping[str, Floats], months: Mapping[str, Indicator]
) -> tuple[Floats, float]:
    """Return the component's levels, and the usual size of an error, in chained dollars."""
    levels = published[component.series]
    if (levels <= 0).any():
        raise ModelError(
            f"{component.series} is not always positive, as all but inventories must be"
        )
    growth, error = _extend(log_change(levels), *_sources(component, months))
    levels = compound(levels, growth)
    return levels, error * levels[LAST_PUBLISHED] / 100


def _inventories(
    component: Component,
    published: Mapping[str, Floats],
    months: Mapping[str, Indicator],
    sales: Floats,
) -> tuple[Floats, float]:
    """Return inventory investment, and the usual size of an error, in chained dollars."""
    share, error = _extend(100 * published[component.series] / sales, *_sources(component, months))
    return share * sales / 100, error * sales[LAST_PUBLISHED] / 100


def _remainder(
    absent: Mapping[str, Component], left_over: Floats, months: Mapping[str, Indicator]
) -> dict[str, Line]:
    """Return one line for the growth that the other components leave over.

    It is a difference of growth rates, since levels can be on two base years.
    """
    sources = []
    for component in absent.values():
        sources += [source._replace(elasticity=0.0) for source in _sources(component, months)]
    points, error = _extend(left_over, *sources)
    if len(absent) > 1:
        return {OTHER_COMPONENTS: Line("spending", points, error**2)}
    [(name, component)] = absent.items()
    return {name: Line(component.role, points, error**2)}


def _sources(component: Component, months: Mapping[str, Indicator]) -> list[Source]:
    sources = []
    for id, elasticity in component.sources.items():
        if id in months:
            sources.append(Source(months[id], component.role == "inventories", elasticity))
    return sources


@cached(32)
def _extend(values: Floats, *sources: Source) -> tuple[Floats, float]:
    """Forecast a quarterly series from its own lag, and its sources in this quarter and the last.

    Returns the completed series and the equation's standard error.
    """
    columns, prior = [lagged(values)], [0.0]
    for source in sources:
        growth = source.growth()
        columns += [growth, lagged(growth)]
        prior += [source.elasticity, 0.0]
    x = np.array(columns).T
    equation = regress(values, x, np.array(prior), EQUATION)
    filled = values.copy()
    for quarter in range(last_observed(values) + 1, len(values)):
        x[quarter, 0] = filled[quarter - 1]
        filled[quarter] = equation.at(x[quarter])
    return filled, equation.standard_error


def _at_current_prices(lines: Mapping[str, Line], gdp_growth: Floats) -> dict[str, Line]:
    """Scale each line by what a chained dollar of it now adds to GDP.

    That is 1 in the base year, and then drifts with the component's price against GDP's. The
    accounts are an identity, so recent quarters reveal it without the current-dollar series.
    """
    points = np.array([line.points for line in lines.values()]).T
    prices = regress(gdp_growth, points, np.ones(len(lines)), IDENTITY).slopes
    scaled = {}
    for (name, line), price in zip(lines.items(), prices, strict=True):
        per_dollar = price * line.points_per_dollar
        scaled[name] = line._replace(points=price * line.points, points_per_dollar=per_dollar)
    return scaled


def _unusual_trade(net_exports: Floats, known: int) -> Floats:
    """Return the part of a forecast swing in net exports that is beyond the usual range.

    Goods rushed in ahead of a strike or a tariff are stocked, not taken from production, and the
    monthly inventory surveys catch few of them.
    """
    usual = RobustScale.of(observed(net_exports[:known]))
    excess = net_exports - usual.clip(net_exports, TRADE_SIGMAS)
    excess[:known] = 0.0
    return excess
