"""Weights and ranges, from the members' earlier errors when as much of the quarter was known."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from models import libraries
from models.growth.gdp.past_errors import MIN_ERRORS, PastErrors
from models.growth.outliers import RobustScale

BANDWIDTH_MONTHS = 0.8
OWN_ERROR_PENALTY = 0.2
"""Added to each member's error variance, so that near-twins share their weight."""
DISCORD_SHARE = 0.5
RANGES = ("low50", "high50", "low80", "high80", "fall_probability")
TAIL_DEGREES = 5
_MEAN_ABSOLUTE_T = 0.949
"""Of Student's t with `TAIL_DEGREES`."""


@dataclass(frozen=True)
class Blend:
    weights: dict[str, float]
    mean_error: float
    """The mean absolute error of the weighted forecast, in annualised points."""


def learn(record: PastErrors, values: Mapping[str, float], months_known: float) -> Blend:
    """The weights, none negative and adding to one, that would have erred least.

    The error to expect grows when the members' `values` are further apart than they used to be.
    """
    members = list(values)
    shared = record.of(members)
    errors, stages = shared.errors, shared.months_known
    distance = np.abs(stages - np.clip(months_known, stages.min(), stages.max())) / BANDWIDTH_MONTHS
    # Errors are larger early in a quarter, so an outlier is judged against its own stage.
    alike = errors[distance <= np.sort(distance)[MIN_ERRORS - 1] + 1]
    rows = np.exp((np.min(distance**2) - distance**2) / 2) * RobustScale.of(alike).trust(errors)
    rows /= rows.sum()
    moments = (errors.T * rows) @ errors
    moments += np.diag(OWN_ERROR_PENALTY * moments.diagonal() + 1e-9)
    # Minimising w'Mw/2 - sum(w) over w >= 0 gives the same direction as the constrained problem.
    root = np.linalg.cholesky(moments)
    weights, _ = libraries.optimize.nnls(root.T, np.linalg.solve(root, np.ones(len(members))))
    weights /= weights.sum()
    discord = np.std(list(values.values())) / (rows @ errors.std(axis=1) + 1e-9)
    mean_error = float(rows @ np.abs(errors @ weights) * (1 + DISCORD_SHARE * max(discord - 1, 0)))
    return Blend(dict(zip(members, weights.tolist(), strict=True)), mean_error)


def ranges(value: float, mean_error: float) -> dict[str, float]:
    """The 50% and 80% ranges, and the chance that growth is below zero."""
    scale = max(mean_error, 1e-9) / _MEAN_ABSOLUTE_T
    half50, half80 = (scale * libraries.special.stdtrit(TAIL_DEGREES, [0.75, 0.9])).tolist()
    fall = float(libraries.special.stdtr(TAIL_DEGREES, -value / scale))
    bounds = (value - half50, value + half50, value - half80, value + half80, fall)
    return dict(zip(RANGES, bounds, strict=True))
