"""The regression estimators: building, selecting inputs, tuning and explaining them."""

import warnings
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
from pydantic import Field

from models import libraries
from models.base import ModelError, Settings
from models.shapley import shap_values

Estimator = Literal[
    "ols",
    "lasso",
    "ridge",
    "elastic_net",
    "random_forest",
    "boosting",
    "xgboost",
    "svr",
    "neural_network",
]
Parameter = bool | int | float | str | tuple[int, ...]

LINEAR = ("ols", "lasso", "ridge", "elastic_net")
TREES = ("random_forest", "boosting", "xgboost")
BACKGROUND_ROWS = 50
# Inputs and target are standardised, so these suit series in any unit.
GRIDS: dict[str, dict[str, list[Any]]] = {
    "ols": {},
    "lasso": {"alpha": [0.01, 0.03, 0.1, 0.3, 1.0]},
    "ridge": {"alpha": [0.1, 1.0, 10.0, 100.0]},
    "elastic_net": {"alpha": [0.01, 0.1, 1.0], "l1_ratio": [0.2, 0.5, 0.8]},
    "random_forest": {"min_samples_leaf": [1, 5]},
    "boosting": {"learning_rate": [0.03, 0.2], "max_depth": [1, 3]},
    "xgboost": {"learning_rate": [0.03, 0.2], "max_depth": [1, 3], "reg_lambda": [1, 5]},
    "svr": {"kernel": ["linear", "rbf"], "C": [1, 20], "epsilon": [0.01, 0.5]},
    "neural_network": {"alpha": [0.1, 1.0, 10.0]},
}


class RegressionFit(NamedTuple):
    """A fitted estimator, which takes and gives values in their own units."""

    kind: Estimator
    pipeline: Any
    rows: pd.DataFrame
    """The training rows of the inputs that were selected."""
    centre: float
    scale: float

    @property
    def kept(self) -> list[str]:
        """The inputs that were selected, less any whose coefficient is zero."""
        columns = self.rows.columns
        return list(columns[self.pipeline[-1].coef_ != 0] if self.kind in LINEAR else columns)

    def predict(self, rows: pd.DataFrame) -> np.ndarray:
        return self._predict(rows[self.rows.columns].to_numpy())

    def explain(self, rows: pd.DataFrame) -> tuple[float, pd.DataFrame]:
        """Return the base and the SHAP values, which add up to each row's prediction."""
        rows = rows[self.rows.columns]
        estimator, scaled = self.pipeline[-1], self.pipeline[0].transform(rows.to_numpy())
        if self.kind in LINEAR:
            base = self.centre + self.scale * estimator.intercept_
            values = self.scale * estimator.coef_ * scaled
        elif self.kind in ("random_forest", "boosting"):
            trees = libraries.shap.TreeExplainer(estimator)
            values = self.scale * trees.shap_values(scaled)
            base = self.centre + self.scale * np.ravel(trees.expected_value)[0]
        else:
            # XGBoost's own explainer works in single precision, too coarse to add up.
            background = self.rows.iloc[:: 1 + len(self.rows) // BACKGROUND_ROWS]
            base, values = shap_values(self._predict, background.to_numpy(), rows.to_numpy())
        return float(base), pd.DataFrame(values, rows.index, rows.columns)

    def _predict(self, rows: np.ndarray) -> np.ndarray:
        return np.asarray(self.centre + self.scale * self.pipeline.predict(rows).astype(float))


class EstimatorSettings(Settings):
    """The choice of estimator, and how it is tuned."""

    estimator: Estimator = "ridge"
    """ols, lasso, ridge, elastic_net, random_forest, boosting, xgboost, svr or neural_network."""
    parameters: dict[str, Parameter] = Field(default_factory=dict)
    """Fixed values, by their scikit-learn or XGBoost names."""
    select: bool = False
    """Whether to drop inputs by recursive feature elimination."""
    search: bool = True
    """Whether to tune the parameters in `grid`."""
    grid: dict[str, list[Parameter]] | None = None
    """The values to try for each parameter. By default, a few that suit the estimator."""
    folds: int = Field(3, ge=2, le=20)
    """Time-ordered splits for selection and search."""
    seed: int = Field(0, ge=0, lt=2**32)
    """For the estimators that draw random numbers."""

    def train(self, rows: pd.DataFrame, target: pd.Series, splits: Any = None) -> RegressionFit:
        """Select, tune and fit. The splits are in time order unless a splitter is given."""
        splits = splits or libraries.model_selection.TimeSeriesSplit(self.folds)
        centre, scale = float(target.mean()), float(target.std()) or 1.0
        standard = ((target - centre) / scale).to_numpy()
        try:
            # A candidate may stop short; the final fit is checked below.
            with warnings.catch_warnings(
                action="ignore", category=libraries.exceptions.ConvergenceWarning
            ):
                if self.select and rows.shape[1] > 1:
                    rows = rows.loc[:, self._selected(rows.to_numpy(), standard, splits)]
                pipeline = self._tuned(rows.to_numpy(), standard, splits)
        except (ValueError, TypeError) as error:
            raise ModelError(f"{self.estimator} could not be fitted: {error}") from error
        _require_convergence(self.estimator, pipeline[-1])
        return RegressionFit(self.estimator, pipeline, rows, centre, scale)

    def _selected(self, rows: np.ndarray, target: np.ndarray, splits: Any) -> Any:
        # Elimination ranks by coefficient or importance. Kernels and networks have neither.
        ranker = self._pipeline()
        if self.estimator == "svr":
            ranker.set_params(model__kernel="linear")
        elif self.estimator == "neural_network":
            ranker = EstimatorSettings(estimator="ridge")._pipeline()
        weights = "feature_importances_" if self.estimator in TREES else "coef_"
        getter = f"named_steps.model.{weights}"
        search = libraries.feature_selection.RFECV(
            ranker, cv=splits, scoring="neg_mean_squared_error", importance_getter=getter
        )
        return search.fit(rows, target).support_

    def _tuned(self, rows: np.ndarray, target: np.ndarray, splits: Any) -> Any:
        choices = GRIDS[self.estimator] if self.grid is None else self.grid
        grid = {f"model__{k}": v for k, v in choices.items() if k not in self.parameters}
        if not (self.search and grid):
            return self._pipeline().fit(rows, target)
        search = libraries.model_selection.GridSearchCV(
            self._pipeline(), grid, cv=splits, scoring="neg_mean_squared_error", error_score="raise"
        )
        return search.fit(rows, target).best_estimator_

    def _pipeline(self) -> Any:
        estimator = _build(self.estimator, self.seed)
        named = {*self.parameters, *(self.grid or ())}
        if unknown := sorted(named - set(estimator.get_params())):
            raise ModelError(
                f"{self.estimator} has no parameter {', '.join(unknown)}; "
                f"it takes {', '.join(estimator.get_params())}"
            )
        estimator.set_params(**self.parameters)
        return libraries.pipeline.Pipeline(
            [("scale", libraries.preprocessing.StandardScaler()), ("model", estimator)]
        )


def _build(kind: Estimator, seed: int) -> Any:
    if kind == "xgboost":
        return libraries.xgboost.XGBRegressor(
            n_estimators=100, max_depth=3, n_jobs=1, random_state=seed
        )

    return {
        "ols": libraries.linear_model.LinearRegression(),
        "lasso": libraries.linear_model.Lasso(alpha=0.1, max_iter=50_000),
        "ridge": libraries.linear_model.Ridge(),
        "elastic_net": libraries.linear_model.ElasticNet(alpha=0.1, max_iter=50_000),
        "random_forest": libraries.ensemble.RandomForestRegressor(random_state=seed),
        "boosting": libraries.ensemble.GradientBoostingRegressor(random_state=seed),
        "svr": libraries.svm.SVR(max_iter=5_000_000),
        "neural_network": libraries.neural_network.MLPRegressor(
            hidden_layer_sizes=(8,),
            activation="tanh",
            solver="lbfgs",
            alpha=1.0,
            max_iter=5000,
            random_state=seed,
        ),
    }[kind]


def _require_convergence(kind: Estimator, estimator: Any) -> None:
    limit = getattr(estimator, "max_iter", None)
    if limit and 0 < limit <= np.max(estimator.n_iter_ or 0):
        raise ModelError(
            f"{kind} did not converge in {limit} iterations; raise parameters.max_iter "
            "or use a stronger penalty"
        )
