import numpy as np
import pandas as pd
import pytest

from models.base import Snapshot
from models.recession.probit import Probit

MONTHS = pd.date_range("1973-01", "2024-12", freq="MS")


@pytest.fixture(scope="session")
def economy():
    """A recession every seven years, which two noisy inputs see coming."""
    random = np.random.default_rng(3)
    flags = pd.Series((np.arange(len(MONTHS)) % 84 >= 74).astype(float), MONTHS)
    coming = flags[::-1].rolling(13, min_periods=1).max()[::-1]
    series = {
        "USRECM": flags,
        "spread": 1.5 - 1.2 * coming + random.normal(size=len(MONTHS)),
        "ADS": 0.2 - 1.0 * coming + random.normal(scale=0.7, size=len(MONTHS)),
        "noise": pd.Series(random.normal(size=len(MONTHS)), MONTHS),
    }
    return Snapshot(pd.Timestamp("2024-12-31"), series)


@pytest.fixture
def probit():
    return Probit(inputs={"spread": {"series": "spread"}, "ads": {"series": "ADS"}})
