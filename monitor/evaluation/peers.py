"""Other forecasters' calls: from the store, or from the table given with `--peers`."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import pandas as pd

from models.first_releases import FirstRelease, first_prints
from models.growth.gdp.scorecard import NAIVE_MEAN, Call, as_they_stood, naive_calls
from monitor.errors import UsageError
from monitor.forecasting.data_as_of import DataAsOf

GDP_COLUMNS = (
    "a `quarter` column (2027Q1), and columns of growth named like `gdpnow_final` or `gdpnow_mid`"
)
INFLATION_COLUMNS = (
    "the columns `target_month` (2027-01), `date` (2027-02-10), `measure` (CPIAUCSL) and "
    "`nowcast_mom_pct`"
)
LAST_CALL_COLUMNS = {"last_call_date": "date", "last_call_mom_pct": "nowcast_mom_pct"}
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


def read_gdp(path: Path) -> pd.DataFrame:
    """Read a table with a row a quarter. If it has a `test_date` column, skip rows without one."""
    with _reading(path, GDP_COLUMNS, most_mb=1):
        table = pd.read_csv(path, index_col="quarter", dtype={"quarter": str, "test_date": str})
        numbers = [c for c in table if c.endswith(sum(ENDINGS.values(), ()))]
        if not numbers:
            raise ValueError("it has no peer's column")
        if table.index.has_duplicates or not table.index.str.fullmatch(r"\d{4}Q[1-4]").all():
            raise ValueError("each quarter must appear once")
        table = table.astype(
            dict.fromkeys(table.columns.intersection([*numbers, "first_release"]), float)
        )
        _check_finite(table)
        if "test_date" in table:
            table["test_date"] = pd.to_datetime(table["test_date"], format="%Y-%m-%d")
            table = table.dropna(subset="test_date")
    return table


def read_inflation(path: Path) -> dict[str, list[Call]]:
    """Return the peer's calls of each series, from a table with a row for each call."""
    with _reading(path, INFLATION_COLUMNS, most_mb=10):
        table = pd.read_csv(path, dtype=str).rename(columns=LAST_CALL_COLUMNS)
        columns = ["target_month", "date", "measure", "nowcast_mom_pct"]
        for column in columns:
            if list(table).count(column) != 1:
                raise ValueError(f"it needs one `{column}` column")
        table = table[columns].dropna()
        months = pd.to_datetime(table["target_month"], format="%Y-%m").dt.strftime("%Y-%m")
        days = pd.to_datetime(table["date"], format="%Y-%m-%d")
        values = table["nowcast_mom_pct"].astype(float)
        _check_finite(values.fillna(math.inf))
    calls: dict[str, list[Call]] = {}
    for series, day, month, value in zip(table["measure"], days, months, values, strict=True):
        calls.setdefault(series, []).append(Call(day, month, value))
    return calls


@contextmanager
def _reading(path: Path, columns: str, most_mb: int) -> Iterator[None]:
    """Refuse a file that is too large, and turn a fault in reading it into advice."""
    if path.stat().st_size > most_mb * 1_000_000:
        raise UsageError(f"{path}: a table of peers' calls may be {most_mb} MB at most")
    try:
        yield
    except ValueError as error:
        fault = str(error).splitlines()[0].split(". ")[0].rstrip(".")
        raise UsageError(
            f"{path}: {fault}. --peers takes a UTF-8 CSV file with {columns}."
        ) from None


def _check_finite(numbers: pd.DataFrame | pd.Series) -> None:
    if numbers.isin([math.inf, -math.inf]).to_numpy().any():
        raise ValueError("a number is infinite")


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
