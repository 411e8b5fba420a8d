"""GDP's components by quarter: what each adds to growth, and how fast each grows."""

from collections.abc import Mapping
from typing import Literal, NamedTuple, Self

import numpy as np
from pydantic import Field

from models.base import Floats, Settings
from models.growth.timeseries import lagged

Role = Literal["spending", "government", "exports", "imports", "inventories"]
PRIVATE_FINAL_SALES = "private_final_sales_growth"


class Component(Settings):
    """One part of GDP, as configured."""

    series: str
    """The quarterly series, in chained dollars."""
    role: Role = "spending"
    sources: dict[str, float] = Field(default_factory=dict)
    """Monthly series, each with the elasticity that accounting suggests; a deflator's is negative.

    For inventories: investment in percent of GDP, per percent of change over the quarter.
    """


class Line(NamedTuple):
    """One component's figures, by quarter of the grid."""

    role: Role
    points: Floats
    """What it adds to GDP's growth, in percentage points, not annualised."""
    error_variance: float
    """The variance of its equation's errors, in those points."""
    levels: Floats | None = None
    """Its level in chained dollars, if it has data of its own."""
    points_per_dollar: Floats | None = None

    def plus(self, points: Floats) -> Self:
        """Return the line with more points in each quarter, and the levels that they imply."""
        moved = self._replace(points=self.points + points)
        if self.levels is None or self.points_per_dollar is None:
            return moved
        dollars = np.nan_to_num(points / self.points_per_dollar).cumsum()
        return moved._replace(levels=self.levels + dollars)


class Accounts(NamedTuple):
    """The components that add up to GDP, by name."""

    lines: Mapping[str, Line]

    def points(self, *roles: Role) -> Floats:
        """Return the sum of the lines' points: of those with these roles, or of all."""
        total = np.zeros_like(next(iter(self.lines.values())).points)
        for line in self.lines.values():
            if not roles or line.role in roles:
                total += line.points
        return total

    def annualised(self, points: Floats) -> Floats:
        """Return points at an annual rate, scaled so that the lines add up to compound growth."""
        # (1 + g)^4 - 1 is g times this, so the parts keep their proportions even where g is zero.
        rise = 1 + self.points() / 100
        return points * (1 + rise) * (1 + rise**2)

    def reconciled(self, growth: Floats) -> "Accounts":
        """Return accounts that add up to this annualised growth in the grid's last quarters.

        The gap is shared by error variance, so that the worst measured components take the most.
        """
        gap = np.zeros_like(self.points())
        gap[-len(growth) :] = 100 * ((1 + growth / 100) ** 0.25 - 1) - self.points()[-len(growth) :]
        variance = sum(line.error_variance for line in self.lines.values())
        lines = {}
        for name, line in self.lines.items():
            lines[name] = line.plus(gap * line.error_variance / variance)
        return Accounts(lines)

    def contributions(self) -> dict[str, Floats]:
        """Return what each component adds to growth, in annualised points."""
        points = np.array([line.points for line in self.lines.values()])
        return dict(zip(self.lines, self.annualised(points), strict=True))

    def measures(self) -> dict[str, Floats]:
        """Return each component's own growth, and that of private domestic final sales."""
        measures = {}
        for name, line in self.lines.items():
            if line.levels is None:
                continue
            if line.role == "inventories":
                measures[measure_of(name, line.role)] = line.levels - lagged(line.levels)
            else:
                rise = line.levels / lagged(line.levels)
                measures[measure_of(name, line.role)] = 100 * (rise**4 - 1)
        return measures | self._private_final_sales()

    def _private_final_sales(self) -> dict[str, Floats]:
        """Return their growth, if government is told apart and all the rest have data."""
        if not any(line.role == "government" for line in self.lines.values()):
            return {}
        share = np.zeros_like(self.points())
        for line in self.lines.values():
            if line.role == "spending":
                if line.levels is None or line.points_per_dollar is None:
                    return {}
                share += lagged(line.levels) * line.points_per_dollar
        return {PRIVATE_FINAL_SALES: 100 * ((1 + self.points("spending") / share) ** 4 - 1)}


def measure_of(name: str, role: Role) -> str:
    """Return the name of the measure that holds a component's own growth.

    Inventory investment can be negative, so it has a change in chained dollars instead.
    """
    return name.replace(" ", "_") + ("_change" if role == "inventories" else "_growth")
