"""Estimating one of statsmodels' `DynamicFactorMQ` models."""

import warnings
from typing import Any

import numpy as np

from models.base import Floats, ModelError


def fit_em(model: Any, iterations: int, tolerance: float) -> Floats:
    """Its parameters, by expectation-maximisation."""
    try:
        with warnings.catch_warnings(action="ignore"):  # Convergence is checked below.
            result = model.fit_em(maxiter=iterations, tolerance=tolerance, cov_type="none")
    except (ValueError, np.linalg.LinAlgError) as error:
        raise ModelError(f"its fit failed ({error})") from error
    if result.mle_retvals.iter >= iterations or not np.isfinite(result.llf):
        raise ModelError(f"its fit did not converge in {iterations} iterations; try other inputs")
    return np.asarray(result.params)
