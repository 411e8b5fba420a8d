"""Weights and ranges, from the members' past errors when as much of the quarter was known."""

import math
from collections.abc import Mapping
from itertools import product
from typing import NamedTuple, Self

import numpy as np

from models.base import Floats
from models.growth.caching import cached
from models.growth.gdp.past_errors import MIN_ERRORS, PastErrors
from models.growth.outliers import RobustScale

BANDWIDTH_MONTHS = 0.8
OWN_ERROR_PENALTY = 0.2
"""Added to each member's error variance, so that near-twins share their weight."""
LEAST_WEIGHT = 0.01
"""Keeps a member with a poor record, and the indicators that only it reads, in the forecast."""
PULL_LIMIT = 0.5
"""How far the others can pull the forecast from the bridge, as a share of its mean error."""
DISAGREEMENT_SHARE = 0.5
RANGES = ("low50", "high50", "low80", "high80", "fall_probability")
TAIL_DEGREES = 5
_MEAN_ABSOLUTE_T = 0.949
"""The mean absolute value of Student's t with `TAIL_DEGREES`."""
_HALF50, _HALF80 = 0.7266868438004226, 1.4758840488244815
"""Its 75th and 90th percentiles."""
_TINY = 1e-9


class Combination(NamedTuple):
    """The members' forecasts of one quarter, combined."""

    value: float
    weights: dict[str, float]
    mean_error: float
    """The mean absolute error to expect, in annualised points."""
    learned: bool = True
    """Whether the weights come from past errors."""

    @classmethod
    def equal(cls, values: Mapping[str, float], mean_error: float) -> Self:
        weights = dict.fromkeys(values, 1 / len(values))
        return cls(sum(values.values()) / len(values), weights, mean_error, learned=False)


def combine(record: PastErrors, values: Mapping[str, float], months_known: float) -> Combination:
    """Combine the members with the weights that would have erred least at this stage.

    The error to expect grows when their `values` are further apart than they used to be.
    """
    members, calls = list(values), np.array(list(values.values()))
    shared = record.of(*members)
    errors, relevance = shared.errors, _relevance(shared, months_known)
    weights = _least_error_weights((errors.T * relevance) @ errors)
    disagreement = calls.std() / (relevance @ errors.std(axis=1) + _TINY)
    widening = 1 + DISAGREEMENT_SHARE * max(disagreement - 1, 0)
    mean_error = float(relevance @ np.abs(errors @ weights) * widening)
    if "bridge" in members:
        bridge = members.index("bridge")
        limit = PULL_LIMIT * float(relevance @ np.abs(errors[:, bridge]))
        weights = _near_bridge(weights, calls, bridge, limit)
    by_member = dict(zip(members, weights.tolist(), strict=True))
    return Combination(float(weights @ calls), by_member, mean_error)


@cached(16)
def _relevance(record: PastErrors, months_known: float) -> Floats:
    """Return a weight for each past forecast: high if it knew as much, and low for an outlier."""
    errors, stages = record.errors, record.months_known
    distance = np.abs(stages - np.clip(months_known, stages.min(), stages.max())) / BANDWIDTH_MONTHS
    # Errors are larger early in a quarter, so an outlier is judged against its own stage.
    alike = errors[distance <= np.sort(distance)[MIN_ERRORS - 1] + 1]
    rows = np.exp((np.min(distance**2) - distance**2) / 2) * RobustScale.of(alike).trust(errors)
    return np.asarray(rows / rows.sum())


@cached(16)
def _least_error_weights(moments: Floats) -> Floats:
    """Return the weights, none negative and adding to one, with the least squared error."""
    moments = moments + np.diag(OWN_ERROR_PENALTY * moments.diagonal() + _TINY)
    # Minimising w'Mw/2 - sum(w) over w >= 0 gives the same direction as the constrained problem.
    # There are few members, so each choice of those that have weight is solved. The minimum of a
    # choice is -sum(w)/2, so the best has the largest sum among those with no negative weight.
    chosen = np.array(list(product([0.0, 1.0], repeat=len(moments))))[:, :, None]
    systems = moments * chosen * chosen.transpose(0, 2, 1) + np.eye(len(moments)) * (1 - chosen)
    solutions = np.linalg.solve(systems, chosen)[:, :, 0]
    allowed = solutions[solutions.min(axis=1) >= 0]
    weights = allowed[allowed.sum(axis=1).argmax()]
    weights = np.maximum(weights / weights.sum(), LEAST_WEIGHT)
    return np.asarray(weights / weights.sum())


def _near_bridge(weights: Floats, calls: Floats, bridge: int, limit: float) -> Floats:
    """Shift weight to the bridge, so that the result stays within `limit` points of it.

    The other members smooth away its noise. A gap far beyond that noise is a shock, which only
    the accounts can measure.
    """
    pull = abs(weights @ calls - calls[bridge]) / (limit + _TINY) + _TINY
    weights = weights * float(np.tanh(pull) / pull)
    weights[bridge] += 1 - weights.sum()
    return weights


def ranges(value: float, mean_error: float) -> dict[str, float]:
    """Return the 50% and 80% ranges, and the chance that growth is below zero."""
    scale = max(mean_error, _TINY) / _MEAN_ABSOLUTE_T
    half50, half80, fall = scale * _HALF50, scale * _HALF80, _t_cdf(-value / scale)
    bounds = (value - half50, value + half50, value - half80, value + half80, fall)
    return dict(zip(RANGES, bounds, strict=True))


def mean_error_of(measures: Mapping[str, float]) -> float:
    """Return the mean absolute error that a forecast's ranges were made from."""
    return (measures["high80"] - measures["low80"]) / (2 * _HALF80) * _MEAN_ABSOLUTE_T


def _t_cdf(t: float) -> float:
    """Return Student's distribution function, in its closed form for five degrees of freedom."""
    angle = math.atan(t / math.sqrt(TAIL_DEGREES))
    cosine = math.cos(angle)
    chance = 0.5 + (angle + math.sin(angle) * (cosine + 2 / 3 * cosine**3)) / math.pi
    return min(max(chance, 0.0), 1.0)
