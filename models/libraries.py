"""The slow libraries that models use, each loaded when it is first needed.

Loading a config imports every kind of model, and must not wait seconds for these.
"""

from importlib import import_module
from typing import Any

_MODULES = {
    "linalg": "scipy.linalg",
    "optimize": "scipy.optimize",
    "signal": "scipy.signal",
    "special": "scipy.special",
    "stats": "scipy.stats",
    "ensemble": "sklearn.ensemble",
    "exceptions": "sklearn.exceptions",
    "feature_selection": "sklearn.feature_selection",
    "linear_model": "sklearn.linear_model",
    "metrics": "sklearn.metrics",
    "model_selection": "sklearn.model_selection",
    "neural_network": "sklearn.neural_network",
    "pipeline": "sklearn.pipeline",
    "preprocessing": "sklearn.preprocessing",
    "svm": "sklearn.svm",
    "discrete_model": "statsmodels.discrete.discrete_model",
    "dynamic_factor_mq": "statsmodels.tsa.statespace.dynamic_factor_mq",
    "kalman_smoother": "statsmodels.tsa.statespace.kalman_smoother",
    "regression": "statsmodels.regression.linear_model",
    "sarimax": "statsmodels.tsa.statespace.sarimax",
    "stattools": "statsmodels.tsa.stattools",
    "var_model": "statsmodels.tsa.vector_ar.var_model",
    "shap": "shap",
    "tensorflow": "tensorflow",
    "xgboost": "xgboost",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(name)
    return import_module(_MODULES[name])
