"""The one regression that every equation uses, and its treatment of outliers."""

from dataclasses import dataclass

import numpy as np

from models.base import Floats

OUTLIER_SIGMAS = 4.0
_SIGMAS_PER_MAD = 1.4826
_TINY = 1e-9


@dataclass(frozen=True)
class Usual:
    """The median of each column, and a standard deviation that outliers do not move."""

    centre: Floats
    spread: Floats

    @classmethod
    def of(cls, values: Floats) -> "Usual":
        centre = _median(values)
        distance = np.abs(values - centre)
        # A rounded series can equal its median more than half the time.
        spread = np.maximum(_SIGMAS_PER_MAD * _median(distance), 0.25 * distance.mean(axis=0))
        return cls(centre, spread + _TINY)

    def clip(self, values: Floats, sigmas: float = OUTLIER_SIGMAS) -> Floats:
        reach = sigmas * self.spread
        return np.minimum(np.maximum(values, self.centre - reach), self.centre + reach)

    def trust(self, rows: Floats) -> Floats:
        """A weight for each row: 1, falling fast once any of its values is an outlier."""
        sigmas = (np.abs(rows - self.centre) / self.spread).max(axis=1)
        weights: Floats = np.maximum(sigmas / OUTLIER_SIGMAS, 1.0) ** -4
        return weights


@dataclass(frozen=True)
class Line:
    intercept: float
    slopes: Floats

    def at(self, x: Floats) -> float:
        return self.intercept + float(x @ self.slopes)


@dataclass(frozen=True)
class Shrinkage:
    """How far an equation trusts its prior and its older rows."""

    prior_rows: float
    """How many rows the belief in a zero slope counts for."""
    half_life: float
    """The rows after which a row's weight in the slopes has halved."""
    intercept_half_life: float
    """The same for the intercept, since trends move faster than elasticities."""
    prior_doubt: float = 0.25
    """The standard deviation of a prior slope other than zero, as a share of it."""


def regress(y: Floats, x: Floats, prior: Floats, shrinkage: Shrinkage) -> Line:
    """Least squares on the complete rows, with slopes shrunk toward `prior`."""
    rows = np.column_stack([y, x])
    rows = rows[np.isfinite(rows).all(axis=1)]
    if not len(rows):
        return Line(0.0, prior)
    trust, age = Usual.of(rows).trust(rows), np.arange(len(rows))[::-1]
    rows[:, 0] -= rows[:, 1:] @ prior
    weights = trust * 0.5 ** (age / shrinkage.half_life)
    centred = rows - weights @ rows / weights.sum()
    moments = (centred.T * weights) @ centred
    variances = moments.diagonal() / weights.sum()
    # An accounting slope must hold even where its series has hardly varied, as prices long did.
    firm = variances[0] / ((shrinkage.prior_doubt * prior) ** 2 + _TINY)
    penalty = np.where(prior == 0, shrinkage.prior_rows * variances[1:], firm) + _TINY
    shifts = np.linalg.solve(moments[1:, 1:] + np.diag(penalty), moments[1:, 0])
    recent = trust * 0.5 ** (age / shrinkage.intercept_half_life)
    intercept = recent @ (rows[:, 0] - rows[:, 1:] @ shifts) / recent.sum()
    return Line(float(intercept), prior + shifts)


def lagged(values: Floats, periods: int = 1) -> Floats:
    return np.concatenate([np.full((periods, *values.shape[1:]), np.nan), values[:-periods]])


def log_change(levels: Floats) -> Floats:
    """Growth on the period before, in log percent."""
    return 100 * np.log(levels / lagged(levels))


def compound(levels: Floats, log_changes: Floats) -> Floats:
    """The levels, carried on from the last one known."""
    last = last_observed(levels)
    ahead = levels[last] * np.exp(log_changes[last + 1 :].cumsum() / 100)
    return np.concatenate([levels[: last + 1], ahead])


def observed(values: Floats) -> Floats:
    return values[np.isfinite(values)]


def last_observed(values: Floats) -> int:
    return int(np.flatnonzero(np.isfinite(values))[-1])


def _median(values: Floats) -> Floats:
    """The upper median: on arrays this small, `np.median` spends most of its time on checks."""
    middle: Floats = np.sort(values, axis=0)[len(values) // 2]
    return middle
