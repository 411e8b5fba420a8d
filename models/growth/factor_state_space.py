"""The dynamic factor model: statsmodels estimates it, and new data meets the stored parameters."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from models import libraries
from models.base import Floats, ModelError

MATRICES = ("design", "obs_cov", "transition", "selection", "state_cov")


@dataclass(frozen=True, eq=False)
class FactorModel:
    """A fitted state-space model of a standardised table, with a row for each month."""

    matrices: Mapping[str, Floats]
    initial_cov: Floats

    @classmethod
    def estimate(cls, table: Floats, iterations: int, tolerance: float, **options: int) -> Self:
        """Fit by expectation-maximisation. The options are those of `DynamicFactorMQ`."""
        # Only a row's place within its quarter matters, not its year.
        months = pd.period_range("2000-01", periods=len(table), freq="M")
        frame = pd.DataFrame(table, months).rename(columns=str)
        model = libraries.dynamic_factor_mq.DynamicFactorMQ(
            frame, idiosyncratic_ar1=False, standardize=False, **options
        )
        try:
            with warnings.catch_warnings(action="ignore"):  # Convergence is checked below.
                result = model.fit_em(maxiter=iterations, tolerance=tolerance, cov_type="none")
        except (ValueError, np.linalg.LinAlgError) as error:
            raise ModelError(f"its fit failed ({error})") from error
        if result.mle_retvals.iter >= iterations or not np.isfinite(result.llf):
            raise ModelError(
                f"its fit did not converge in {iterations} iterations; try other inputs"
            )
        model.update(np.asarray(result.params))
        matrices = {name: np.array(model.ssm[name]) for name in MATRICES}
        transition, selection = matrices["transition"], matrices["selection"]
        if np.abs(np.linalg.eigvals(transition)).max() >= 1:
            raise ModelError("its fitted factor is explosive")
        shocks = selection @ matrices["state_cov"] @ selection.T
        return cls(matrices, libraries.linalg.solve_discrete_lyapunov(transition, shocks))

    def smooth(self, table: Floats) -> Floats:
        """Return the smoothed states, a row for each, with the factors first."""
        kalman = libraries.kalman_smoother
        states, shocks = self.matrices["selection"].shape
        smoother = kalman.KalmanSmoother(table.shape[1], states, shocks, **self.matrices)
        smoother.bind(np.ascontiguousarray(table))
        smoother.initialize_known(np.zeros(states), self.initial_cov)
        return np.asarray(smoother.smooth(kalman.SMOOTHER_STATE).smoothed_state)
