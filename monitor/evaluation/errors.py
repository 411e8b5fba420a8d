"""Growth forecasts side by side: their errors, and the figure of them."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from models.gdp.scoring import MIN_TEST_QUARTERS, PANDEMIC_YEAR, bootstrap_rmse, diebold_mariano

ERROR_NOTE = (
    "Low and high are the central 90% of a bootstrap. `p` is the two-sided Diebold-Mariano test "
    "against the first row, on the periods that both have."
)


def accuracy(calls: pd.DataFrame, actual: pd.Series, steps: int = 1) -> pd.DataFrame:
    """A row for each column of `calls`, on the periods that it shares with the first."""
    errors = calls.sub(actual.loc[calls.index], axis="index").sort_index()
    rows: list[dict[str, Any]] = []
    for name, own in errors.items():
        both = own.notna() & errors.iloc[:, 0].notna()
        if both.any():
            theirs, first = own[both].to_numpy(), errors.iloc[:, 0][both].to_numpy()
            low, high = bootstrap_rmse(theirs)
            # Overlapping errors count for less, and with too few the test finds gaps everywhere.
            testable = len(theirs) >= MIN_TEST_QUARTERS * steps
            rows.append(
                {
                    "forecaster": name,
                    "periods": len(theirs),
                    "RMSE": np.sqrt(np.mean(theirs**2)),
                    "RMSE low": low,
                    "RMSE high": high,
                    "MAE": np.abs(theirs).mean(),
                    "first row's RMSE": np.sqrt(np.mean(first**2)),
                    "p": diebold_mariano(first, theirs, steps) if testable else None,
                }
            )
    return pd.DataFrame(rows)


def samples(calls: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """By the words to add to a heading. The pandemic's errors swamp all the others."""
    calm = calls[~calls.index.str.startswith(PANDEMIC_YEAR)]
    if len(calm) in (0, len(calls)):
        return {"": calls}
    return {f", without {PANDEMIC_YEAR}": calm, f", with {PANDEMIC_YEAR}": calls}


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
