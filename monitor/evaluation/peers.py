"""Other forecasters' calls, from a table with a row for each quarter."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from models.gdp.scoring import NAIVE_MEAN, Call, standing
from models.releases import FirstRelease
from monitor.errors import UsageError

LARGEST_BYTES = 1_000_000
LAST_CALL, MID_QUARTER = "Beside peers at the last call", "Beside peers at mid-quarter"
ENDINGS = {LAST_CALL: ("_at_test_date", "_final"), MID_QUARTER: ("_mid", "_median")}
NOTE = (
    "Beside peers, our last call is the one standing on the table's `test_date`, and our "
    "mid-quarter call the one standing on the 15th of the middle month. A peer's final call may "
    "have had more data."
)


def read(path: Path) -> pd.DataFrame:
    """Indexed by quarter (`2027Q1`). With a `test_date` column, only the rows that have one."""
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
    """The table's first releases where it gives them, since the store's may be revised."""
    held = pd.Series({quarter: release.growth for quarter, release in releases.items()})
    return table["first_release"].combine_first(held) if "first_release" in table else held


def comparisons(
    table: pd.DataFrame, calls: Mapping[str, Sequence[Call]], releases: Mapping[str, FirstRelease]
) -> dict[str, pd.DataFrame]:
    """By occasion: our models, the peers and the naive mean, for the quarters that we called."""
    table = table[table.index.isin(list(releases))]
    eves = pd.Series({q: releases[q].day - pd.Timedelta(days=1) for q in table.index})
    middles = {q: pd.Period(q).start_time + pd.DateOffset(months=1, days=14) for q in table.index}
    occasions = {LAST_CALL: table.get("test_date", eves), MID_QUARTER: pd.Series(middles)}
    found = {}
    for occasion, days in occasions.items():
        ours = {
            name: [c.value if (c := standing(made, q, day)) else None for q, day in days.items()]
            for name, made in calls.items()
        }
        theirs = {column: table[column] for column in table if column.endswith(ENDINGS[occasion])}
        naive = [n.mean if (n := releases[q].naive(day)) else None for q, day in days.items()]
        columns = {**ours, **theirs, NAIVE_MEAN: naive}
        compared = pd.DataFrame(columns, table.index, dtype=float)
        if len(compared := compared.dropna(subset=compared.columns[0])):
            found[occasion] = compared
    if not found:
        raise UsageError("--peers has none of the backtest's quarters. Widen --from and --to.")
    return found
