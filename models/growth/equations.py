"""Linear equations, fitted by plain least squares or shrunk toward prior slopes."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from models.base import Floats
from models.growth.caching import cached
from models.growth.outliers import RobustScale

_TINY = 1e-9


@dataclass(frozen=True)
class Equation:
    """An intercept and a slope for each regressor."""

    intercept: float
    slopes: Floats
    standard_error: float = 1.0
    """The usual size of a residual. Only `regress` measures it."""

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


def least_squares(y: Floats, x: Floats) -> Equation:
    solution = np.linalg.lstsq(np.column_stack([np.ones(len(x)), x]), y)[0]
    return Equation(float(solution[0]), solution[1:])


def regress(y: Floats, x: Floats, prior: Floats, shrinkage: Shrinkage) -> Equation:
    """Fit the complete rows, with slopes shrunk toward `prior` and outliers given less weight."""
    columns = np.concatenate([y[None], x.T])  # Sums over a column are quickest if it is one run.
    return _regress(columns.compress(np.isfinite(columns).all(axis=0), axis=1), prior, shrinkage)


@cached(64)
def _regress(columns: Floats, prior: Floats, shrinkage: Shrinkage) -> Equation:
    """Regress the first of some columns on the rest."""
    rows = columns.T
    if not len(rows):
        return Equation(0.0, prior)
    trust = RobustScale.of(rows).trust(rows)
    rows[:, 0] -= rows[:, 1:] @ prior
    weights = trust * decay(len(rows), shrinkage.half_life)
    weights_sum = weights.sum()
    centred = rows - weights @ rows / weights_sum
    moments = (centred.T * weights) @ centred
    variances = moments.diagonal() / weights_sum
    # An accounting slope must hold even where its series has hardly varied, as prices long did.
    firm = variances[0] / ((shrinkage.prior_doubt * prior) ** 2 + _TINY)
    penalty = np.where(prior == 0, shrinkage.prior_rows * variances[1:], firm) + _TINY
    shifts = np.linalg.solve(moments[1:, 1:] + np.diag(penalty), moments[1:, 0])
    recent = trust * decay(len(rows), shrinkage.intercept_half_life)
    intercept = recent @ (rows[:, 0] - rows[:, 1:] @ shifts) / recent.sum()
    variance = weights @ (centred[:, 0] - centred[:, 1:] @ shifts) ** 2 / weights_sum
    return Equation(float(intercept), prior + shifts, float(np.sqrt(variance)) + _TINY)


@lru_cache(256)
def decay(count: int, half_life: float) -> Floats:
    """Return a weight for each of some rows: 1 for the last, and halved with each half-life."""
    return 0.5 ** (np.arange(count)[::-1] / half_life)
