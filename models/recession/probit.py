"""Probit regression."""

import math
import warnings
from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from models import libraries
from models.base import Floats, ModelError
from models.recession.model import Classifier

SIGNS = {"+": 1, "-": -1, None: 0}


@dataclass(frozen=True)
class Curve:
    """A fitted probit: a function from rows of inputs to probabilities."""

    intercept: float
    slopes: Floats

    def __call__(self, rows: Floats) -> Floats:
        return normal_cdf(self.intercept + rows @ self.slopes)


def normal_cdf(scores: Floats) -> Floats:
    scaled = (scores / -math.sqrt(2)).tolist()
    return np.asarray(np.fromiter(map(math.erfc, scaled), float, len(scaled)) / 2)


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
            curve, slopes = fit_curve(sample[:, kept], labels), np.zeros(len(kept))
            slopes[kept] = curve.slopes
            # In standard deviations, so that the input which is most wrong goes first.
            agreement = slopes * allowed * sample.std(axis=0)
            if agreement.min() >= 0:
                return Curve(curve.intercept, slopes)
            kept[agreement.argmin()] = False


def fit_curve(sample: Floats, labels: Floats) -> Curve:
    params = regress(sample, labels).params
    return Curve(float(params[0]), params[1:])


def regress(sample: Floats, labels: Floats) -> Any:
    """statsmodels' result, with the constant first."""
    design = np.column_stack([np.ones(len(sample)), sample])
    if np.linalg.matrix_rank(design) < design.shape[1]:
        raise ModelError("an input is constant, or repeats the others; remove it")
    probit = libraries.discrete_model.Probit
    with warnings.catch_warnings(action="ignore"):
        try:
            result = probit(labels, design, check_rank=False, hasconst=True).fit(disp=False)
        except np.linalg.LinAlgError:
            result = None
    if (
        result is None
        or not result.mle_retvals["converged"]
        or np.allclose(result.predict(), labels)
    ):
        raise ModelError("the fit did not converge: the inputs may separate the labels perfectly")
    return result
