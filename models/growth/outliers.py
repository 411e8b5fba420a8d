"""Finding outliers by their distance from the median, and limiting their effect."""

from typing import NamedTuple

import numpy as np

from models.base import Floats
from models.growth.timeseries import observed

OUTLIER_SIGMAS = 4.0
_SIGMAS_PER_MAD = 1.4826
_TINY = 1e-9


class RobustScale(NamedTuple):
    """The median of each column, and a standard deviation that outliers do not move."""

    centre: Floats
    spread: Floats

    @classmethod
    def of(cls, values: Floats) -> "RobustScale":
        centre = _median(values)
        distance = np.abs(values - centre)
        # A rounded series can equal its median more than half the time.
        least = 0.25 * distance.sum(axis=0) / len(distance)
        return cls(centre, np.maximum(_SIGMAS_PER_MAD * _median(distance), least) + _TINY)

    def bounds(self, sigmas: float = OUTLIER_SIGMAS) -> tuple[Floats, Floats]:
        return self.centre - sigmas * self.spread, self.centre + sigmas * self.spread

    def clip(self, values: Floats, sigmas: float = OUTLIER_SIGMAS) -> Floats:
        lowest, highest = self.bounds(sigmas)
        return np.minimum(np.maximum(values, lowest), highest)

    def trust(self, rows: Floats) -> Floats:
        """Return a weight for each row: 1, falling fast once any of its values is an outlier."""
        sigmas = (np.abs(rows - self.centre) / self.spread).max(axis=1)
        weights: Floats = 1 / np.square(np.square(np.maximum(sigmas / OUTLIER_SIGMAS, 1.0)))
        return weights


def capped(series: Floats) -> Floats:
    """Return the known values, with each outlier clipped."""
    held = observed(series)
    return RobustScale.of(held).clip(held)


def _median(values: Floats) -> Floats:
    """Return the upper median. On arrays this small, `np.median` spends its time on checks."""
    middle: Floats = np.sort(values, axis=0)[len(values) // 2]
    return middle
