"""Baselines that run in this process, with their libraries already loaded."""

import logging
import warnings

import numpy as np
import pandas as pd
import shap
from statsmodels.discrete.discrete_model import Probit
from statsmodels.tools import add_constant
from statsmodels.tsa.statespace.dynamic_factor_mq import DynamicFactorMQ

from benchmarks.baselines import cron_alert

logging.getLogger("shap").setLevel(logging.ERROR)

WEIGHTS = {"probit": 3, "credit": 1, "labour": 1, "housing": 1}
LENSES = {
    "credit": ["ebp", "nfci"],
    "labour": ["claims", "payrolls", "unemployment"],
    "housing": ["permits", "ads"],
}
LABOUR_SIGNS = np.array([1, -1, 1])
LAST_VALUES = {"spread": 5, "ads": 7}


def lens_inputs(mirror):
    def read(name, column):
        path = f"{mirror}/{name}.csv"
        return pd.read_csv(path, index_col=0, parse_dates=True, na_values=".")[column].dropna()

    claims, payrolls, jobless, permits = (
        read(id, id) for id in ("ICSA", "PAYEMS", "UNRATE", "PERMIT")
    )
    jobless = jobless.rolling(3).mean()
    inputs = {
        "ebp": read("ebp_csv", "ebp"),
        "claims": 100 * claims.rolling(4).mean().pct_change(52),
        "payrolls": 100 * payrolls.pct_change(3),
        "unemployment": jobless - jobless.rolling(12).min(),
        "permits": 100 * permits.rolling(3).mean().pct_change(12),
    }
    return {name: values.dropna() for name, values in inputs.items()}


def weekly_history(inputs, lenses, recessions):
    """The probit, the network and the pool. The pool takes the probit's weeks as they are."""
    histories = {
        "probit": _weeks(cron_alert.probit, "M", inputs, recessions, "2020-12"),
        "network": _weeks(cron_alert.network, "Y", inputs, recessions, "2020-12"),
    }
    for lens, names in LENSES.items():
        own = {name: (inputs | lenses)[name] for name in names}
        fit = _signed_probit if lens == "labour" else cron_alert.probit
        histories[lens] = _weeks(fit, "M", own, recessions, "2021-06")
    weighted = pd.concat([histories[name] * weight for name, weight in WEIGHTS.items()])
    histories["pool"] = weighted.groupby(level=0).sum() / sum(WEIGHTS.values())
    return histories


def _weeks(fit, every, inputs, recessions, left_out_to):
    """One model, refitted every month or year, with its probability and SHAP for every week."""
    table = cron_alert.monthly(inputs, recessions)
    table = table.drop(table.loc["2020-03":left_out_to].index)
    last = max(values.index[-1] for values in inputs.values())
    weeks = pd.date_range("1985-01-01", last, freq="W-FRI").to_series()
    history = {}
    for period, days in weeks.groupby(weeks.dt.to_period(every)):
        known = table.loc[: period.start_time - pd.DateOffset(months=24)].to_numpy()
        if len(known) < 60:
            continue
        predict = fit(known[:, :-1], known[:, -1])
        explainer = shap.KernelExplainer(predict, known[:, :-1])
        for day in days:
            row = np.array([_reading(name, values, day) for name, values in inputs.items()])
            history[day] = [predict(row[None])[0], *explainer.shap_values(row, silent=True)]
    return pd.DataFrame.from_dict(history, "index", columns=["probability", *inputs])


def _reading(name, values, day):
    return values.loc[:day].iloc[-LAST_VALUES.get(name, 1) :].mean()


def _signed_probit(x, y):
    """A probit without the inputs that are fitted against their signs, the worst going first."""
    kept = list(range(x.shape[1]))
    while True:
        result = Probit(y, add_constant(x[:, kept])).fit(disp=False)
        agreement = result.params[1:] * LABOUR_SIGNS[kept] * x[:, kept].std(axis=0)
        if (agreement >= 0).all():
            return lambda rows: result.predict(add_constant(rows[:, kept], has_constant="add"))
        del kept[agreement.argmin()]


def factor_news(series, released):
    """Fit on the data before one series' newest month, apply the month, and split the change."""

    def changes(values, frequency):
        growth = values if (values <= 0).any() else 100 * np.log(values).diff()
        return growth.to_period(frequency).loc[
            "1993":"2019"
        ]  # With 2020 in it, the fit takes far longer.

    monthly = pd.DataFrame(
        {id: changes(v, "M") for id, v in series.items() if v.index.month.nunique() == 12}
    ).sort_index()
    gdp, before = changes(series["GDPC1"], "Q").to_frame("GDPC1"), monthly.copy()
    before.loc[before[released].last_valid_index(), released] = np.nan
    with warnings.catch_warnings(action="ignore"):
        old = DynamicFactorMQ(before, endog_quarterly=gdp, factors=2, idiosyncratic_ar1=False).fit(
            disp=False
        )
        new = old.apply(monthly, endog_quarterly=gdp)
        return new.news(
            old,
            impact_date=(gdp.index[-1] + 1).asfreq("M"),
            impacted_variable="GDPC1",
            comparison_type="previous",
        )
