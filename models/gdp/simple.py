"""GDP growth from a business conditions index and its own past."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np
from pydantic import Field

from models.base import Floats, Forecast, Known, Model, Past, categorise
from models.gdp.grid import Grid, annualise, published_growth, quarter_means
from models.gdp.months import extend, usable
from models.gdp.regression import Shrinkage, Usual, lagged, log_change, observed, regress

PAST_GROWTH = "past growth"
EQUATION = Shrinkage(prior_rows=4, half_life=60, intercept_half_life=30)


@dataclass(frozen=True)
class Projection:
    """Annualised growth by quarter of the grid: `base` and the parts add up to it."""

    growth: Floats
    base: float
    parts: dict[str, Floats]


def project(grid: Grid, known: Known, target: str, index: str | None) -> Projection:
    """Regress growth on its lag and, if there is one, on the index's mean for the quarter."""
    growth = annualise(log_change(grid.quarterly(known.series[target])))
    usual = Usual.of(observed(growth))
    base = float(observed(usual.clip(growth)).mean())
    columns = {PAST_GROWTH: lagged(usual.clip(growth)) - base}
    if (
        index
        and index in known.series
        and usable(months := grid.monthly(known.series[index]), survey=True)
    ):
        columns[index] = quarter_means(extend(months, []))
    x = np.column_stack(list(columns.values()))
    line = regress(growth, x, np.zeros(len(columns)), EQUATION)
    for quarter in grid.targets:
        x[quarter, 0] = usual.clip(growth[quarter - 1]) - base
        growth[quarter] = line.at(x[quarter])
    return Projection(growth, line.intercept, dict(zip(columns, (x * line.slopes).T, strict=True)))


class SimpleGdp(Model):
    """The nowcast's simplest member, as a model of its own."""

    quantity: ClassVar[Literal["probability", "growth"]] = "growth"

    series: str = "GDPC1"
    """Real GDP, in quarterly levels."""
    index: str = "ADS"
    """A business conditions index."""
    band: float = Field(default=0.5, ge=0)
    """Growth within this many points of zero is `constant`."""

    @property
    def reads(self) -> tuple[str, ...]:
        return (self.index, self.series)

    @property
    def unit(self) -> str:
        return "annualised"

    @property
    def terms(self) -> tuple[str, ...]:
        return (PAST_GROWTH, self.index)

    def outcomes(self, known: Known) -> Mapping[str, float]:
        return published_growth(known, self.series)

    def fit(self, past: Past) -> None:
        """Nothing to store: the regression is made on the vintage at hand."""

    def forecast(self, fit: None, known: Known) -> list[Forecast]:
        grid = Grid.of(known, self.series)
        path = project(grid, known, self.series, self.index)
        return [
            Forecast(
                target=grid.label(quarter),
                value=float(path.growth[quarter]),
                base=path.base,
                contributions={name: float(part[quarter]) for name, part in path.parts.items()},
                category=categorise(path.growth[quarter], self.band),
                absent=() if self.index in path.parts else (self.index,),
            )
            for quarter in grid.targets
        ]
