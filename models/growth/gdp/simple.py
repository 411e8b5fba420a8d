"""GDP growth from a business conditions index and its own past."""

from typing import NamedTuple

import numpy as np

from models.base import Floats, Forecast, RealTimeData, Snapshot
from models.growth.base import TargetModel
from models.growth.caching import cached
from models.growth.equations import Shrinkage, regress
from models.growth.gdp.indicators import Indicator, on_grid
from models.growth.gdp.quarter_grid import QuarterGrid
from models.growth.outliers import RobustScale
from models.growth.timeseries import lagged, log_change, observed, quarter_means
from models.periods import annualise

PAST_GROWTH = "past growth"
EQUATION = Shrinkage(prior_rows=4, half_life=60, intercept_half_life=30)


class Projection(NamedTuple):
    """Annualised growth by quarter of the grid: `base` and the parts add up to it."""

    growth: Floats
    base: float
    parts: dict[str, Floats]


def is_real_time(known: Snapshot, index: str | None) -> bool:
    """Return whether a true vintage of the index is held.

    An index such as ADS is smoothed over GDP, so a later vintage has seen the answer even when cut.
    """
    return index in known.series and index not in known.pseudo


def project(grid: QuarterGrid, known: Snapshot, target: str, index: str | None) -> Projection:
    """Regress growth on its lag and, if there is one, on the index's mean for the quarter."""
    months = None
    if index and is_real_time(known, index):
        months = on_grid(grid, known.arrays(index), True)
    return _project(grid, grid.quarterly(known.arrays(target)), index, months)


@cached(4)
def _project(
    grid: QuarterGrid, gdp: Floats, index: str | None, months: Indicator | None
) -> Projection:
    growth = annualise(log_change(gdp))
    usual = RobustScale.of(observed(growth))
    base = float(observed(usual.clip(growth)).mean())
    columns = {PAST_GROWTH: lagged(usual.clip(growth)) - base}
    if index and months:
        columns[index] = quarter_means(months.levels)
    x = np.column_stack(list(columns.values()))
    equation = regress(growth, x, np.zeros(len(columns)), EQUATION)
    for quarter in grid.targets:
        x[quarter, 0] = usual.clip(growth[quarter - 1]) - base
        growth[quarter] = equation.at(x[quarter])
    return Projection(
        growth, equation.intercept, dict(zip(columns, (x * equation.slopes).T, strict=True))
    )


class GdpModel(TargetModel):
    """The settings that the nowcast and its simple member share."""

    series: str = "GDPC1"
    """Real GDP, in quarterly levels."""
    index: str | None = None
    """A business conditions index, such as ADS, for the simple member."""


class SimpleGdp(GdpModel):
    """The nowcast's simplest member, as a model of its own."""

    index: str = "ADS"
    """A business conditions index."""

    @property
    def reads(self) -> tuple[str, ...]:
        return (self.index, self.series)

    @property
    def terms(self) -> tuple[str, ...]:
        return (PAST_GROWTH, self.index)

    def fit(self, past: RealTimeData) -> None:
        """Nothing to store: the regression is made on the vintage at hand."""

    def forecast(self, fit: None, known: Snapshot) -> list[Forecast]:
        grid = QuarterGrid.of(known, self.series)
        path = project(grid, known, self.series, self.index)
        return [
            self.answer(
                grid.label(quarter),
                path.growth[quarter],
                base=path.base,
                contributions={name: float(part[quarter]) for name, part in path.parts.items()},
                absent=() if self.index in path.parts else (self.index,),
            )
            for quarter in grid.targets
        ]
