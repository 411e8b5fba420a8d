"""An LSTM on the target's own growth. TensorFlow trains it; forecasting needs only numpy."""

from functools import cache
from typing import Annotated, Any, ClassVar, NamedTuple

import numpy as np
from pydantic import Field

from models import libraries
from models.base import Forecast, ModelError, RealTimeData, Snapshot
from models.growth.base import HorizonModel
from models.growth.timeseries import latest, windows

VALIDATION_SHARE = 0.2


class LstmFit(NamedTuple):
    window: int
    centre: float
    scale: float
    weights: list[np.ndarray]
    """In Keras's order: the LSTM's kernel, recurrent kernel and bias, then the output layer's."""

    def predict(self, runs: np.ndarray) -> np.ndarray:
        """Return the value that follows each row."""
        kernel, recurrent, bias, output, intercept = self.weights
        hidden = cell = np.zeros((len(runs), len(recurrent)))
        for step in (runs[:, -self.window :].T - self.centre) / self.scale:
            gates = np.split(step[:, None] @ kernel + hidden @ recurrent + bias, 4, axis=1)
            admit, keep, _, emit = (0.5 + 0.5 * np.tanh(gate / 2) for gate in gates)
            cell = keep * cell + admit * np.tanh(gates[2])
            hidden = emit * np.tanh(cell)
        return np.asarray(self.centre + self.scale * (hidden @ output + intercept)[:, 0])


class Lstm(HorizonModel):
    slow: ClassVar[bool] = True

    windows: tuple[Annotated[int, Field(ge=1, le=40)], ...] = Field((2, 4, 8), min_length=1)
    """Numbers of past periods to read. Validation chooses one."""
    units: int = Field(8, ge=1, le=256)
    """Cells in its one layer."""
    epochs: int = Field(100, ge=1, le=10_000)
    """Training steps, each on the whole sample."""
    learning_rate: float = Field(0.01, gt=0, le=1)
    """Adam's step size."""
    seed: int = Field(0, ge=0, lt=2**31)
    """Sets the starting weights."""

    def fit(self, past: RealTimeData) -> LstmFit:
        growth = self.training_growth(past)
        return self.train(windows(growth, max(self.windows) + 1))

    def forecast(self, fit: LstmFit, known: Snapshot) -> list[Forecast]:
        growth = self.target.log_growth(known)
        path = latest(growth, fit.window)
        for _ in range(self.horizon):
            path = np.append(path, fit.predict(path[None]))
        note = f"LSTM on the last {fit.window} periods."
        return self.answers(growth, path[fit.window :], notes=(note,))

    def train(self, runs: np.ndarray) -> LstmFit:
        """Learn the last column from those before it; the last rows choose the window."""
        self.require_history(len(runs))
        if len(self.windows) == 1:
            return self._trained(runs, self.windows[0])
        split = round(len(runs) * (1 - VALIDATION_SHARE))

        def error(window: int) -> float:
            predicted = self._trained(runs[:split], window).predict(runs[split:, :-1])
            return float(np.mean((predicted - runs[split:, -1]) ** 2))

        return self._trained(runs, min(self.windows, key=error))

    def _trained(self, runs: np.ndarray, window: int) -> LstmFit:
        centre, scale = float(runs.mean()), float(runs.std()) or 1.0
        standard = ((runs[:, -window - 1 :] - centre) / scale).astype("float32")
        trainer = _trainer(self.units, self.learning_rate, self.seed)
        weights = trainer.run(standard[:, :-1, None], standard[:, -1:], self.epochs)
        if not all(np.isfinite(each).all() for each in weights):
            raise ModelError(f"the LSTM of {self.series} diverged; lower its learning_rate")
        return LstmFit(window, centre, scale, weights)


class _Trainer:
    """One traced graph for every window and sample, since tracing takes longer than training."""

    def __init__(self, units: int, learning_rate: float, seed: int) -> None:
        tf = libraries.tensorflow
        layers, starts = tf.keras.layers, tf.keras.initializers
        memory = layers.LSTM(
            units,
            kernel_initializer=starts.GlorotUniform(seed),
            recurrent_initializer=starts.Orthogonal(seed=seed),
        )
        output = layers.Dense(1, kernel_initializer=starts.GlorotUniform(seed))
        self.network = tf.keras.Sequential([layers.Input((None, 1)), memory, output])
        optimizer = tf.keras.optimizers.Adam(learning_rate)
        weights = self.network.trainable_variables
        optimizer.build(weights)
        self._start = [(each, each.numpy()) for each in (*weights, *optimizer.variables)]

        def step(inputs: Any, target: Any) -> None:
            with tf.GradientTape() as tape:
                loss = tf.reduce_mean(tf.square(self.network(inputs) - target))
            optimizer.apply(tape.gradient(loss, weights))

        shapes = [tf.TensorSpec((None, None, 1)), tf.TensorSpec((None, 1))]
        self._step = tf.function(step, input_signature=shapes, autograph=False)

    def run(self, inputs: np.ndarray, target: np.ndarray, epochs: int) -> list[np.ndarray]:
        for variable, value in self._start:
            variable.assign(value)
        for _ in range(epochs):
            self._step(inputs, target)
        return [each.astype(float) for each in self.network.get_weights()]


_trainer = cache(_Trainer)
