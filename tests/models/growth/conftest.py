import numpy as np
import pandas as pd
import pytest

from models.base import Snapshot
from models.papers.experiments import fit_and_forecast


@pytest.fixture(scope="session")
def economy():
    """A made-up economy: quarters to 2023Q4, months to January 2024."""
    random = np.random.default_rng(1)
    months = pd.date_range("1994-01-01", "2024-01-01", freq="MS")
    cycle = np.zeros(len(months))
    for month in range(1, len(months)):
        cycle[month] = 0.8 * cycle[month - 1] + random.normal(0, 0.12)

    def index(noise):
        changes = 0.15 + cycle + random.normal(0, noise, len(months))
        return pd.Series(100 * np.exp(changes.cumsum() / 100), months)

    monthly = index(0.1)
    quarterly = monthly[:"2023"].resample("QS").sum()
    series = {
        "GDP": quarterly * np.exp(random.normal(0, 0.0003, len(quarterly))),
        "MONTHLY": monthly,
        "JOBS": index(0.1),
        "OUTPUT": index(0.2),
        "NOISE": pd.Series(random.normal(size=len(months)), months),
    }
    return Snapshot(pd.Timestamp("2024-03-15"), series)


@pytest.fixture(scope="session")
def run():
    return fit_and_forecast
