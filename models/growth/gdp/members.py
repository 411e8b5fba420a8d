"""The nowcast's inputs, and what each member makes of one day's data."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator

from models.base import Floats, ModelError, Snapshot
from models.expectations import ExpectedLevel
from models.growth.gdp import simple
from models.growth.gdp.accounts import Component
from models.growth.gdp.bridge import OTHER_COMPONENTS, Bridge, add_up
from models.growth.gdp.factor_member import Factors, estimate
from models.growth.gdp.indicators import Indicator, next_level, on_grid
from models.growth.gdp.quarter_grid import HISTORY_QUARTERS, MIN_QUARTERS, QuarterGrid
from models.growth.gdp.simple import GdpModel
from models.growth.timeseries import log_change, observed
from models.periods import annualise

MEMBERS = {
    "bridge": "component bridge",
    "demand": "domestic demand",
    "factor": "factor model",
    "simple": "simple model",
}
FURTHEST_MONTHS = 9
"""A series that stops earlier than this before a quarter says no less about it."""


class MemberForecasts(NamedTuple):
    """Every member's forecasts on one day's data."""

    grid: QuarterGrid
    published: Floats
    """Annualised growth as published, by quarter of the grid."""
    growth: Mapping[str, Floats]
    """Annualised growth as each member forecasts it."""
    bridge: Bridge | None
    last_months: Floats
    """The month of the grid at which GDP, then each indicator, ends."""
    absent: tuple[str, ...]
    failures: Mapping[str, str]
    """Why a member has no forecast."""

    def months_known(self, quarter: int) -> float:
        """Return how far the average series reaches into the quarter; negative if short of it."""
        return float((self.last_months + 1 - 3 * quarter).clip(-FURTHEST_MONTHS, 3).mean())


class Members(GdpModel):
    """The members' settings and forecasts. `GdpNowcast` adds the weights."""

    indicators: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    """Monthly series, each with those above it that help forecast its missing months."""
    surveys: tuple[str, ...] = ()
    """Indicators that are read as they are, not as growth rates."""
    factor: tuple[str, ...] = ()
    """The indicators in the factor model. Any that the bridge does not read joins them."""
    components: dict[str, Component] = Field(default_factory=dict)
    """The parts of GDP, by name: each a `series`, a `role` and its monthly `sources`."""

    @model_validator(mode="after")
    def _check_indicators(self) -> Self:
        above: set[str] = set()
        for id, helpers in self.indicators.items():
            for helper in helpers:
                if helper not in above:
                    raise ValueError(
                        f"{id} is forecast from {helper}: list that above it in indicators"
                    )
            above.add(id)
        for id in (*self.surveys, *self.factor, *self.sources):
            if id not in above:
                raise ValueError(f"{id} is used but not listed: add it to indicators")
            if id in self.surveys and id in self.sources:
                raise ValueError(f"{id} is a survey: use it in indicators, not as a source")
        return self

    @model_validator(mode="after")
    def _check_components(self) -> Self:
        roles = [component.role for component in self.components.values()]
        if roles and ("spending" not in roles or roles.count("inventories") > 1):
            raise ValueError("components need one or more of spending, and at most one inventories")
        if OTHER_COMPONENTS in self.components:
            raise ValueError(f"'{OTHER_COMPONENTS}' names the remainder: rename that component")
        return self

    @property
    def sources(self) -> tuple[str, ...]:
        """The monthly series that the components are bridged from."""
        return tuple(id for component in self.components.values() for id in component.sources)

    @property
    def reads(self) -> tuple[str, ...]:
        index = () if self.index is None else (self.index,)
        return tuple(dict.fromkeys((*self.indicators, *index, *self.quarterly)))

    @property
    def quarterly(self) -> tuple[str, ...]:
        return (*(component.series for component in self.components.values()), self.series)

    @property
    def factor_inputs(self) -> tuple[str, ...]:
        """The indicators listed under `factor`, and those that would otherwise go unread."""
        bridged = set(self.sources)
        for id in reversed(self.indicators):
            if id in bridged:
                bridged.update(self.indicators[id])
        unread = [id for id in self.indicators if id not in bridged]
        return tuple(dict.fromkeys((*self.factor, *unread)))

    def estimate_factors(self, known: Snapshot) -> Factors | str:
        """Return the fitted factor model, or why there is none."""
        grid = QuarterGrid.of(known, self.series)
        months = self.months(grid, known)
        changes = {id: months[id].published for id in self.factor_inputs if id in months}
        try:
            return estimate(changes, log_change(grid.quarterly(known.arrays(self.series))))
        except ModelError as error:
            return str(error)

    def months(self, grid: QuarterGrid, known: Snapshot) -> dict[str, Indicator]:
        """Return the indicators that have enough data, forecast to the end of the grid."""
        done: dict[str, Indicator] = {}
        for id, helpers in self.indicators.items():
            if id in known.series:
                found = on_grid(grid, known.arrays(id), id in self.surveys, *_held(helpers, done))
                if found:
                    done[id] = found
        return done

    def expect(self, known: Snapshot) -> dict[str, ExpectedLevel]:
        """Return each indicator's next month, as the bridge fills it in."""
        grid = QuarterGrid.of(known, self.series)
        months, expected = self.months(grid, known), {}
        for id, indicator in months.items():
            month = grid.last_month(known.arrays(id)) + 1
            if month < len(indicator.levels):
                helpers = _held(self.indicators[id], months)
                levels = next_level(indicator, helpers, id in self.surveys)
                expected[id] = ExpectedLevel(grid.start(month), *levels)
        return expected

    def _quarters(self, grid: QuarterGrid, known: Snapshot) -> dict[str, Floats]:
        """Return GDP and the components that have enough data, up to GDP's last quarter.

        A component that is out before GDP is part of the answer, and no evidence for a forecast.
        """
        quarterly = {}
        for id in self.quarterly:
            if id in known.series:
                levels = grid.quarterly(known.arrays(id)).copy()
                levels[HISTORY_QUARTERS:] = np.nan
                if len(observed(levels)) >= MIN_QUARTERS:
                    quarterly[id] = levels
        return quarterly

    def forecast_members(
        self, factors: Factors | str, index: str | None, known: Snapshot
    ) -> MemberForecasts:
        """Run every member. `factors` is the fitted factor model, or why there is none."""
        grid = QuarterGrid.of(known, self.series)
        monthly = self.months(grid, known)
        gdp, quarterly = grid.quarterly(known.arrays(self.series)), self._quarters(grid, known)
        growth, failures, bridge = {}, {}, None
        if self.components:
            try:
                bridge = add_up(self.components, quarterly, monthly, gdp)
                accounts = bridge.accounts
                growth["bridge"] = accounts.annualised(accounts.points())
                growth["demand"] = accounts.annualised(accounts.points("spending", "government"))
            except ModelError as error:
                failures["bridge"] = str(error)
        if isinstance(factors, Factors):
            changes = {id: months.published for id, months in monthly.items()}
            growth["factor"] = factors.growth(changes, log_change(gdp))
        elif self.factor_inputs:
            failures["factor"] = factors
        path = simple.project(grid, known, self.series, index)
        reached = [3 * HISTORY_QUARTERS - 1, *(grid.last_month(known.arrays(id)) for id in monthly)]
        wanted = dict.fromkeys((*self.indicators, index, *self.quarterly))
        used = {*monthly, *quarterly, *path.parts}
        return MemberForecasts(
            grid=grid,
            published=annualise(log_change(gdp)),
            growth=growth | {"simple": path.growth},
            bridge=bridge,
            last_months=np.array(reached),
            absent=tuple(id for id in wanted if id and id not in used),
            failures=failures,
        )


def _held(ids: Sequence[str], months: Mapping[str, Indicator]) -> list[Indicator]:
    return [months[id] for id in ids if id in months]
