"""The members' earlier errors, from forecasting again on what was known in each past month."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from models.base import Floats, ModelError, RealTimeData, Snapshot
from models.gdp.factor import Factors
from models.gdp.members import MEMBERS, Members

MIN_ERRORS = 12
REPLAYED_MONTHS = 120
DAY_OF_MONTH = 22
"""After a month's retail sales and production, and before any GDP release."""


@dataclass(frozen=True)
class PastErrors:
    """A row for each earlier forecast whose quarter has been published."""

    months_known: Floats
    errors: Floats
    """A column for each of `MEMBERS`, blank where it had no answer."""

    def scored(self, members: Sequence[str]) -> list[str]:
        """Those with enough errors in common to be judged on."""
        kept: list[str] = []
        for member in members:
            if len(self.of([*kept, member]).errors) >= MIN_ERRORS:
                kept.append(member)
        return kept

    def of(self, members: Sequence[str]) -> "PastErrors":
        """These members' columns, in the rows where all of them answered."""
        errors = self.errors[:, [list(MEMBERS).index(member) for member in members]]
        complete = np.isfinite(errors).all(axis=1)
        return PastErrors(self.months_known[complete], errors[complete])


def replay(members: Members, factors: Factors | str, past: RealTimeData) -> PastErrors:
    """Forecast once a month on what was known then, and score on the first value seen."""
    starts = pd.date_range(end=past.day, periods=REPLAYED_MONTHS, freq="MS")
    days = [day for day in starts + pd.Timedelta(days=DAY_OF_MONTH - 1) if day < past.day]
    outcomes: dict[str, float] = {}
    calls: list[tuple[str, float, list[float]]] = []
    for day in [*days, past.day]:
        try:
            views = members.views(factors, _without_hindsight(past.as_of(day), members.index))
        except ModelError:  # GDP's history was still too short.
            continue
        for q in np.flatnonzero(np.isfinite(views.published))[-4:]:
            outcomes.setdefault(views.grid.label(q), views.published[q])
        for q in views.grid.targets:
            values = [views.growth[m][q] if m in views.growth else np.nan for m in MEMBERS]
            calls.append((views.grid.label(q), views.months_known(q), values))
    rows = [[stage, *np.subtract(v, outcomes[q])] for q, stage, v in calls if q in outcomes]
    table = np.array(rows).reshape(-1, 1 + len(MEMBERS))
    return PastErrors(table[:, 0], table[:, 1:])


def _without_hindsight(known: Snapshot, index: str | None) -> Snapshot:
    """An index such as ADS is smoothed over later GDP, so cutting it does not blind it."""
    if index not in known.pseudo:
        return known
    return replace(known, series={id: v for id, v in known.series.items() if id != index})
