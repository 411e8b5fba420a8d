"""Figures of growth forecasts and their errors."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure


def against_outcomes(calls: pd.DataFrame, actual: pd.Series, unit: str, figure: Figure) -> None:
    axes, calls = figure.subplots(), calls.sort_index()
    places = np.arange(len(calls))
    axes.bar(places, actual.loc[calls.index], color="0.8", label="outcome")
    for name, values in calls.items():
        axes.plot(places, values, marker="o", markersize=3, linewidth=1, label=name)
    step = 1 + len(calls) // 24
    axes.set_xticks(places[::step], calls.index[::step], rotation=60)
    axes.set_ylabel(f"Growth, % {unit}")
    figure.legend(loc="outside right center")


def rmse_by_days(table: pd.DataFrame, figure: Figure) -> None:
    axes = figure.subplots()
    for n, (name, rows) in enumerate(table.groupby("forecaster", sort=False)):
        axes.plot(rows["days to release"], rows["RMSE"], marker="o", label=name)
        if n == 0:
            axes.fill_between(
                rows["days to release"], rows["RMSE low"], rows["RMSE high"], alpha=0.15
            )
    axes.invert_xaxis()
    axes.set(xlabel="Days to the release", ylabel="RMSE, annualised points", ylim=(0, None))
    figure.legend(loc="outside right center")
