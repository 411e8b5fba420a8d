"""Probit regression."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np

from models import libraries
from models.base import Floats, ModelError
from models.recession.model import Classifier


@dataclass(frozen=True)
class Curve:
    """A fitted probit: a function from rows of inputs to probabilities."""

    intercept: float
    slopes: Floats

    def __call__(self, rows: Floats) -> Floats:
        return np.asarray(libraries.special.ndtr(self.intercept + rows @ self.slopes))


class Probit(Classifier):
    """A probit regression of the recession label on the inputs."""

    def estimate(self, sample: Floats, labels: Floats) -> Curve:
        return fit_curve(sample, labels)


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
