"""Each index as a weighted sum of others and a remainder, carried on to the open months."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from models.base import Floats
from models.growth.caching import cached
from models.growth.equations import Shrinkage, regress
from models.inflation import momentum
from models.inflation.gasoline import Gasoline
from models.inflation.prices import Months, Prices

Shares = Mapping[str, float]

SHRINKAGE = Shrinkage(prior_rows=24, half_life=36, intercept_half_life=36, prior_doubt=0.25)
SHARE_MONTHS = 36
"""A share is that at the mean relative price of this many last months."""


@dataclass(frozen=True)
class Equation:
    """An index's shares in other indices, and the weights that forecast what they leave over."""

    shares: Shares
    momentum: Floats


class Path(NamedTuple):
    """An index's monthly changes in percent: as published, and then as forecast."""

    prices: Prices
    changes: Floats
    weights: Mapping[str, Floats]
    """The weight of each index behind it, by month."""
    remainder: Floats
    """The part of each published change that those leave over."""
    momentum: Floats
    gasoline: Gasoline | None = None

    def above_usual(self, month: int) -> float:
        return float(self.changes[month] - self.prices.usual_change)

    def own_variance(self, month: int) -> float:
        """Return the variance of an open month's error, were the indices behind it known."""
        if self.gasoline:
            return self.gasoline.error_variance(month)
        steps = month - self.prices.last
        return float(momentum.error_variances(self.remainder, self.momentum, steps)[-1])


class Accounts(NamedTuple):
    """The indices that are held, each after those behind it, and so ending with the target."""

    months: Months
    prices: Mapping[str, Prices]
    shares: Mapping[str, Shares]
    """What accounting suggests for each index."""
    gasoline: Mapping[str, Gasoline]
    """The estimate from pump prices, under the id of the gasoline index."""

    def fit(self) -> dict[str, Equation]:
        equations = {}
        for id, prices in self.prices.items():
            prior, published = self.shares[id], slice(prices.last + 1)
            columns = np.empty((self.months.count, len(prior)))
            for column, other in enumerate(prior):
                columns[:, column] = self.prices[other].changes * _relative_price(
                    self.prices[other], prices
                )
            slopes = np.array(list(prior.values()))
            if prior:
                slopes = regress(prices.changes, columns, slopes, SHRINKAGE).slopes
            weights = momentum.fit_weights((prices.changes - columns @ slopes)[published])
            equations[id] = Equation(dict(zip(prior, slopes.tolist(), strict=True)), weights)
        return equations

    def project(self, equations: Mapping[str, Equation]) -> dict[str, Path]:
        """Return each index's path. One whose inputs are not those of the fit takes its priors."""
        paths: dict[str, Path] = {}
        for id in self.prices:
            equation = equations.get(id)
            if equation is None or equation.shares.keys() != self.shares[id].keys():
                equation = Equation(self.shares[id], momentum.PRIOR_WEIGHTS)
            paths[id] = self._path(id, equation, paths)
        return paths

    def _path(self, id: str, equation: Equation, paths: Mapping[str, Path]) -> Path:
        prices, weights, explained = self.prices[id], {}, np.zeros(self.months.count)
        for other, share in equation.shares.items():
            weights[other] = share * _relative_price(self.prices[other], prices)
            explained += weights[other] * paths[other].changes
        changes, first_open = prices.changes.copy(), prices.last + 1
        remainder = (changes - explained)[:first_open]
        if id in self.gasoline:
            changes[first_open:] = self.gasoline[id].changes[first_open:]
        else:
            ahead = momentum.extend(remainder, equation.momentum, len(changes) - first_open)
            changes[first_open:] = explained[first_open:] + ahead
        return Path(prices, changes, weights, remainder, equation.momentum, self.gasoline.get(id))


@cached(64)
def _relative_price(part: Prices, whole: Prices) -> Floats:
    """Return how dear a part was in the month before each, which its weight follows."""
    ratios = part.levels / whole.levels
    known = np.flatnonzero(np.isfinite(ratios))
    before = np.interp(np.arange(-1, len(ratios) - 1), known, ratios[known])
    relative: Floats = before / ratios[known[-SHARE_MONTHS:]].mean()
    return relative


def weights_in(target: str, paths: Mapping[str, Path], month: int) -> dict[str, float]:
    """Return the weight of each index in a month's forecast of the target.

    A published index stands for itself. One that is not yet out hands its weight on to those
    behind it.
    """
    weights = {target: 1.0}
    for id in reversed(list(paths)):
        if id in weights and month > paths[id].prices.last:
            for other, by_month in paths[id].weights.items():
                weights[other] = weights.get(other, 0.0) + weights[id] * float(by_month[month])
    return weights
