"""A small neural network, after Puglia and Tucker (2021)."""

import warnings
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import numpy as np
from pydantic import Field

from models import libraries
from models.base import Floats, ModelError
from models.recession.model import Classifier

ITERATIONS = 5000


@dataclass(frozen=True)
class TrainedNetwork:
    """A fitted network: a function from rows of inputs to probabilities."""

    means: Floats
    scales: Floats
    layers: list[tuple[Floats, Floats]]
    """Each layer's weights and intercepts. The hidden ones are rectified, and the last logistic."""

    def __call__(self, rows: Floats) -> Floats:
        units = ((rows - self.means) / self.scales).T
        for number, (weights, intercepts) in enumerate(self.layers):
            if number:
                units.clip(0, np.inf, out=units)
            units = weights.T @ units
            units += intercepts[:, None]
        with np.errstate(over="ignore"):  # Odds too long for a float are a probability of 0.
            return np.asarray(1 / (1 + np.exp(-units[0])))


class Network(Classifier):
    """A small neural network on standardised inputs."""

    slow: ClassVar[bool] = True

    refit: Literal["monthly", "quarterly", "yearly"] = "yearly"
    layers: tuple[int, ...] = (9, 5)
    """The number of units in each hidden layer."""
    alpha: float = Field(3.0, gt=0)
    """The weight penalty."""
    seed: int = 0
    """Sets the starting weights."""

    def untrained(self) -> Any:
        network = libraries.neural_network.MLPClassifier(
            self.layers,
            solver="lbfgs",
            alpha=self.alpha,
            max_iter=ITERATIONS,
            random_state=self.seed,
        )
        return libraries.pipeline.make_pipeline(libraries.preprocessing.StandardScaler(), network)

    def estimate(self, sample: Floats, labels: Floats) -> TrainedNetwork:
        not_converged = libraries.exceptions.ConvergenceWarning
        with warnings.catch_warnings(action="error", category=not_converged):
            try:
                scaler, network = self.untrained().fit(sample, labels)
            except not_converged:
                raise ModelError("the fit did not converge; raise `alpha`") from None
        layers = list(zip(network.coefs_, network.intercepts_, strict=True))
        return TrainedNetwork(scaler.mean_, scaler.scale_, layers)
