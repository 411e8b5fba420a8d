"""Puglia and Tucker (2021): do neural networks forecast US recessions better than probits?"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import pandas as pd

from models.base import ModelError, RealTimeData, Snapshot
from models.evaluation_tables import Study
from models.papers import recession_validation as validation
from models.papers.experiments import OnFinished, run_all
from models.papers.single_vintage import through
from models.recession.model import Classifier, Fit, Input
from models.recession.months import monthly_means, within
from models.recession.network import Network
from models.recession.probit import Probit, regress
from models.shapley import shap_values

TITLE = "Puglia and Tucker (2021): probit against a neural network"
SERIES = ("SVENY10", "DTB3", "ADS", "NFCI", "USRECM")
INPUTS = {
    "spread": Input(series="spread", mean_of_last=5),
    "ads": Input(series="ADS", mean_of_last=7),
    "nfci": Input(series="NFCI"),
}
FIRST, LAST = pd.Period("1973-01"), pd.Period("2019-12")
WEEKS = pd.date_range("2019-03-01", "2020-02-29", freq="W-FRI")
SURFACE_POINTS = 120


@dataclass(frozen=True)
class Exhibits:
    """What the paper's figures are drawn from."""

    sample: pd.DataFrame
    labels: pd.Series
    shap: Mapping[str, pd.DataFrame]
    """By algorithm, for the three-input model: a row for each of the sample's."""
    curves: pd.DataFrame
    """The one-input probability by spread, with a column for each algorithm."""
    surfaces: Mapping[str, pd.DataFrame]
    """By algorithm: the two-input probability, with ADS down and the spread across."""
    weekly: pd.DataFrame
    """The network's SHAP values out of sample, which add to `weekly_base`."""
    weekly_base: float


@dataclass(frozen=True)
class RecessionStudy(Study):
    exhibits: Exhibits = field(kw_only=True)


def experiment(
    past: RealTimeData,
    *,
    seed: int = 0,
    jobs: int = 1,
    progress: OnFinished = lambda finished: None,
    alphas: tuple[float, ...] = validation.ALPHAS,
) -> Study:
    """Rerun the paper. The result has its exhibits only if every model could be fitted."""
    known = with_spread(past.as_of(past.day))
    models = classifiers(seed)
    sample, labels = paper_sample(known)
    flags = monthly_means(known.series["USRECM"])
    unaware = labels_then(flags).loc[sample.index]
    folds = validation.cycles(flags, sample.index)
    calls = validation.cross_validate(models, sample, labels, folds, alphas, jobs, progress)
    training = {
        name: partial(validation.train, models[name], sample, unaware, alphas)
        for name in calls.paper
    }
    fits, failures = run_all(training, 1, lambda finished: None)
    shap = {name: _shap(fit, sample) for name, fit in fits.items()}
    tables = {
        "The sample": facts(sample, flags),
        "Accuracy over the test cycles": validation.accuracy(calls, labels, folds),
        "Cochran's Q": validation.cochran(calls, labels),
        "Pairwise McNemar tests": validation.mcnemar_pairs(calls, labels),
        "Probit coefficients": coefficients(sample, unaware),
        "Mean absolute SHAP": pd.DataFrame(
            {"model": name, **values.abs().mean()} for name, values in shap.items()
        ),
    }
    notes = (*calls.failures, *failures, *_notes(alphas, seed))
    if len(fits) < len(models):
        return Study(TITLE, tables, notes)
    network = models[name_of("network", 3)]
    earlier = sample.loc[: WEEKS[0].to_period("M") - network.horizon_months - 1]
    base, weekly = _weekly(network, validation.train(network, earlier, unaware, alphas), known)
    progress("SHAP")
    return RecessionStudy(
        TITLE, tables, notes, exhibits=_exhibits(fits, shap, sample, unaware, weekly, base)
    )


def with_spread(known: Snapshot) -> Snapshot:
    known.require(*SERIES)
    return known.with_series({"spread": (known.series["SVENY10"] - known.series["DTB3"]).dropna()})


def name_of(algorithm: str, width: int) -> str:
    return f"{algorithm}: {', '.join(list(INPUTS)[:width])}"


def classifiers(seed: int) -> dict[str, Classifier]:
    models: dict[str, Classifier] = {}
    for width in (1, 2, 3):
        inputs = dict(list(INPUTS.items())[:width])
        models[name_of("probit", width)] = Probit(inputs=inputs)
        models[name_of("network", width)] = Network(inputs=inputs, seed=seed)
    return models


def paper_sample(known: Snapshot) -> tuple[pd.DataFrame, pd.Series]:
    """Return the paper's months, labelled as they are known today."""
    model = Probit(inputs=INPUTS)
    sample, labels = model.features(known).loc[FIRST:LAST], model.labels(known)
    months = sample.index.intersection(labels.index)
    return sample.loc[months], labels.loc[months]


def labels_then(flags: pd.Series) -> pd.Series:
    """Return the labels as the authors had them: no recession had been dated after their sample."""
    return within(flags.where(flags.index <= LAST, 0.0), 12)


def facts(sample: pd.DataFrame, flags: pd.Series) -> pd.DataFrame:
    now, then = within(flags, 12).loc[sample.index], labels_then(flags).loc[sample.index]

    def crossing_bp(labels: pd.Series) -> float:
        spread = sample.loc[labels.index, ["spread"]].to_numpy()
        intercept, slope = regress(spread, labels.to_numpy()).params
        return float(-100 * intercept / slope)

    crosses = "Spread probit crosses 50%, bp"
    rows = [
        ("Months in recession, %", 13.8, 100 * flags.loc[sample.index].mean()),
        ("Months with the label true, %: 2020 not yet known", 25.2, 100 * then.mean()),
        ("Months with the label true, %: 2020 known", np.nan, 100 * now.mean()),
        (f"{crosses}: to 2018", 43.0, crossing_bp(now.loc[: LAST - 12])),
        (f"{crosses}: to 2019, 2020 not yet known", np.nan, crossing_bp(then)),
        (f"{crosses}: to 2019, 2020 known", np.nan, crossing_bp(now)),
    ]
    return pd.DataFrame(rows, columns=["fact", "paper", "here"])


def coefficients(sample: pd.DataFrame, labels: pd.Series) -> pd.DataFrame:
    tables = []
    for width in (1, 2, 3):
        try:
            result = regress(sample.iloc[:, :width].to_numpy(), labels.to_numpy())
        except ModelError:  # The notes name it, since its own fit failed too.
            continue
        table = {
            "model": name_of("probit", width),
            "term": ["constant", *sample.columns[:width]],
            "coefficient": result.params,
            "standard error": result.bse,
            "p": result.pvalues,
            "mean marginal effect": [np.nan, *result.get_margeff().margeff],
            "pseudo R2": result.prsquared,
        }
        tables.append(pd.DataFrame(table))
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()


def _shap(fit: Fit, sample: pd.DataFrame) -> pd.DataFrame:
    _, values = shap_values(fit.predict, fit.sample, fit.sample)
    return pd.DataFrame(values, sample.index, sample.columns[: values.shape[1]])


def _weekly(model: Classifier, fit: Fit, known: Snapshot) -> tuple[float, pd.DataFrame]:
    knowns = [through(known, day.to_period("D")) for day in WEEKS]
    forecasts = [each[0] for each in model.forecast_each(fit, knowns)]
    base = float(fit.predict(fit.sample).mean())
    return base, pd.DataFrame([forecast.contributions for forecast in forecasts], WEEKS)


def _exhibits(
    fits: Mapping[str, Fit],
    shap: Mapping[str, pd.DataFrame],
    sample: pd.DataFrame,
    labels: pd.Series,
    weekly: pd.DataFrame,
    base: float,
) -> Exhibits:
    spreads, levels = _span(sample["spread"]), _span(sample["ads"])
    grid = np.stack(np.meshgrid(spreads, levels), axis=-1).reshape(-1, 2)
    curves, surfaces, by_algorithm = pd.DataFrame(index=spreads), {}, {}
    for algorithm in ("probit", "network"):
        curves[algorithm] = fits[name_of(algorithm, 1)].predict(spreads[:, None])
        surface = fits[name_of(algorithm, 2)].predict(grid).reshape(len(levels), -1)
        surfaces[algorithm] = pd.DataFrame(surface, levels, spreads)
        by_algorithm[algorithm] = shap[name_of(algorithm, 3)]
    return Exhibits(sample, labels, by_algorithm, curves, surfaces, weekly, base)


def _span(values: pd.Series) -> np.ndarray:
    """Return evenly spaced points that reach a little beyond the values."""
    return np.asarray(np.linspace(values.min() - 0.2, values.max() + 0.2, SURFACE_POINTS))


def _notes(alphas: tuple[float, ...], seed: int) -> tuple[str, ...]:
    return (
        f"Monthly means, {FIRST} to {LAST}, of today's revised data: pseudo-real-time.",
        "`accuracy` is the paper's protocol: each cycle is forecast from every month before it, "
        "and the network's penalty is chosen by a shuffled, stratified three-fold search of "
        f"those months over {', '.join(f'{alpha:g}' for alpha in alphas)}. Seed {seed}.",
        "`settled labels only` trains as the daemon does: on labels at least 24 months old when "
        "the cycle begins, with the network's default penalty.",
        "Accuracy counts the 2020 recession, which the authors could not. Coefficients and SHAP "
        "are in sample, on the labels that they had.",
        "The p-values treat months as independent, as the paper does, so they are too small.",
    )
