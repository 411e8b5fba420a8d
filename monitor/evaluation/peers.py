"""Other forecasters' calls: from the store, or from a table with a row for each quarter."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from models.first_releases import FirstRelease, first_prints
from models.growth.gdp.scorecard import NAIVE_MEAN, Call, as_they_stood, naive_calls
from monitor.errors import UsageError
from monitor.forecasting.data_as_of import DataAsOf

LARGEST_BYTES = 1_000_000
LAST_CALL, MID_QUARTER = "Beside peers at the last call", "Beside peers at mid-quarter"
ENDINGS = {LAST_CALL: ("_at_test_date", "_final"), MID_QUARTER: ("_mid", "_median")}
TO_MID_QUARTER = pd.DateOffset(months=1, days=14)
NOTE = (
    "Beside peers, our last call is the one standing on the table's `test_date`, and our "
    "mid-quarter call the one standing on the 15th of the middle month. A peer's final call may "
    "have had more data."
)


def stored_calls(data: DataAsOf) -> dict[str, list[Call]]:
    """Return every call in the true vintages of each series, which holds one value a quarter."""
    calls: dict[str, list[Call]] = {}
    for id in dict.fromkeys(data.ids):
        for day in data.vintage_days(id):
            values = data.as_of(day).series.get(id)
            if values is not None:
                quarter = str(values.index[-1].to_period("Q"))
                calls.setdefault(id, []).append(Call(day, quarter, float(values.iloc[-1])))
    return calls


def read(path: Path) -> pd.DataFrame:
    """Read the table, indexed by quarter. If it has a `test_date` column, skip rows without one."""
    if path.stat().st_size > LARGEST_BYTES:
        raise UsageError(f"{path}: a table of peers may be 1 MB at most, with a row a quarter")
    try:
        table = pd.read_csv(path, index_col="quarter", dtype={"quarter": str, "test_date": str})
        numbers = [c for c in table if c.endswith(sum(ENDINGS.values(), ()))]
        if not numbers:
            raise ValueError("it has no peer's column")
        if table.index.has_duplicates or not table.index.str.fullmatch(r"\d{4}Q[1-4]").all():
            raise ValueError("each quarter must appear once")
        table = table.astype(
            dict.fromkeys(table.columns.intersection([*numbers, "first_release"]), float)
        )
        if table.isin([float("inf"), float("-inf")]).any(axis=None):
            raise ValueError("a number is infinite")
        if "test_date" in table:
            table["test_date"] = pd.to_datetime(table["test_date"], format="%Y-%m-%d")
            table = table.dropna(subset="test_date")
    except ValueError as error:
        raise UsageError(
            f"{path}: {str(error).splitlines()[0].rstrip('.')}. --peers takes a UTF-8 CSV file "
            "with a `quarter` column (2027Q1), and columns of growth named like `gdpnow_final` "
            "or `gdpnow_mid`."
        ) from None
    return table


def outcomes(table: pd.DataFrame, releases: Mapping[str, FirstRelease]) -> pd.Series:
    """Return the table's first releases where it gives them, since the store's may be revised."""
    held = first_prints(releases)
    return table["first_release"].combine_first(held) if "first_release" in table else held


def comparisons(
    table: pd.DataFrame, calls: Mapping[str, Sequence[Call]], releases: Mapping[str, FirstRelease]
) -> dict[str, pd.DataFrame]:
    """Return our calls, the peers' and the naive mean, at the last call and at mid-quarter."""
    table = table[table.index.isin(list(releases))]
    eves = {q: releases[q].eve for q in table.index}
    occasions = {
        LAST_CALL: dict(table.get("test_date", eves)),
        MID_QUARTER: {q: pd.Period(q).start_time + TO_MID_QUARTER for q in table.index},
    }
    found = {}
    for occasion, days in occasions.items():
        theirs = table[[column for column in table if column.endswith(ENDINGS[occasion])]]
        naive = naive_calls(releases, days)[NAIVE_MEAN]
        compared = as_they_stood(calls, days).assign(**theirs, **{NAIVE_MEAN: naive})
        compared = compared.dropna(subset=compared.columns[0])
        if len(compared):
            found[occasion] = compared
    if not found:
        raise UsageError("--peers has none of the backtest's quarters. Widen --from and --to.")
    return found
