"""Probit regression."""

import math
import warnings
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from models import libraries
from models.base import Floats, ModelError
from models.recession.model import Classifier
from models.shapley import Kept

SIGNS = {"+": 1, "-": -1, None: 0}
PERFECT_FIT = 1e-5
"""A mean log loss so small means that every label was predicted outright."""
LOWEST_SCORE, HIGHEST_SCORE, STEP = -39.0, 9.0, 1 / 256
"""Beyond these scores a probability is 0 or 1, in floating point."""


@dataclass(frozen=True)
class Curve:
    """A fitted probit: a function from rows of inputs to probabilities."""

    intercept: float
    slopes: Floats

    def __call__(self, rows: Floats) -> Floats:
        return normal_cdf(self.intercept + rows @ self.slopes)


def normal_cdf(scores: Floats) -> Floats:
    """Return the standard normal distribution function, to 1e-12.

    numpy has none, and `math.erfc` takes one number at a time. So each score takes three terms
    of Taylor's series from the nearest point of a table.
    """
    scores = scores.clip(LOWEST_SCORE, HIGHEST_SCORE)
    points = np.rint((scores - LOWEST_SCORE) / STEP)
    gaps = scores - (LOWEST_SCORE + points * STEP)
    level, first, second, third = _taylor_terms().take(points.astype(int), axis=1)
    return np.asarray(level + gaps * (first + gaps * (second + gaps * third)))


@cache
def _taylor_terms() -> Floats:
    scores = np.arange(LOWEST_SCORE, HIGHEST_SCORE + STEP, STEP)
    level = np.vectorize(math.erfc)(-scores / math.sqrt(2)) / 2
    density = np.exp(-(scores**2) / 2) / math.sqrt(2 * math.pi)
    return np.array([level, density, -scores * density / 2, (scores**2 - 1) * density / 6])


class Probit(Classifier):
    """A probit regression of the recession label on the inputs."""

    signs: dict[str, Literal["+", "-"]] = Field(default_factory=dict)
    """Which way an input may move the odds. One that is fitted the other way is given no weight."""

    @model_validator(mode="after")
    def _signs_are_of_inputs(self) -> Self:
        for name in self.signs:
            if name not in self.inputs:
                raise ValueError(f"`signs` names `{name}`, which is not one of its inputs")
        return self

    def estimate(self, sample: Floats, labels: Floats) -> Curve:
        allowed = np.array([SIGNS[self.signs.get(name)] for name in self.inputs])
        kept = np.ones(len(allowed), dtype=bool)
        while True:
            curve = fit_curve(sample, labels, kept)
            agreement = curve.slopes * allowed
            if agreement.min() >= 0:
                return curve
            # In standard deviations, so that the input which is most wrong goes first.
            kept[(agreement * sample.std(axis=0)).argmin()] = False


def fit_curve(sample: Floats, labels: Floats, kept: Kept) -> Curve:
    """Return the probit on the kept inputs, with a slope of zero on the others."""
    params, slopes = regress(sample[:, kept], labels).params, np.zeros(len(kept))
    slopes[kept] = params[1:]
    return Curve(float(params[0]), slopes)


def regress(sample: Floats, labels: Floats) -> Any:
    """Return statsmodels' result, with the constant first."""
    design = np.column_stack([np.ones(len(sample)), sample])
    if np.linalg.matrix_rank(design) < design.shape[1]:
        raise ModelError("an input is constant, or repeats the others; remove it")
    probit = libraries.discrete_model.Probit(labels, design, check_rank=False, hasconst=True)
    with warnings.catch_warnings(action="ignore"), suppress(np.linalg.LinAlgError):
        # The default callback looks for a perfect fit at every step. Once, at the end, is enough.
        result = probit.fit(disp=False, callback=lambda params: None)
        if result.mle_retvals["converged"] and result.mle_retvals["fopt"] > PERFECT_FIT:
            return result
    raise ModelError("the fit did not converge: the inputs may separate the labels perfectly")
