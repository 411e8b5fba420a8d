"""Baselines that run in this process, with their libraries already loaded."""

import logging
import warnings

import numpy as np
import pandas as pd
import shap
from statsmodels.tsa.statespace.dynamic_factor_mq import DynamicFactorMQ

from benchmarks.baselines import cron_alert

logging.getLogger("shap").setLevel(logging.ERROR)


def weekly_history(inputs, recessions):
    """The probit refitted monthly and the network yearly, and SHAP for every week."""
    table = cron_alert.monthly(inputs, recessions)
    weeks = pd.date_range("1985-01-01", inputs["ads"].index[-1], freq="W-FRI").to_series()
    history = []
    for fit, every in ((cron_alert.probit, "M"), (cron_alert.network, "Y")):
        for period, days in weeks.groupby(weeks.dt.to_period(every)):
            known = table.loc[: period.start_time - pd.DateOffset(months=24)].to_numpy()
            predict = fit(known[:, :-1], known[:, -1])
            explainer = shap.KernelExplainer(predict, known[:, :-1])
            for day in days:
                row = cron_alert.reading(inputs, day)
                history.append((predict(row[None])[0], explainer.shap_values(row, silent=True)))
    return history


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
