"""Counts the real values that are held back, and the injected slips that are caught.

python -m tests.sources.slip_survey ../shared/data
"""

import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd

from sources.download_checks import suspect
from sources.value_checks import find_slips

SLIPS = {
    "times 10": lambda value: value * 10,
    "divided by 10": lambda value: value / 10,
    "times 1000": lambda value: value * 1000,
    "9999": lambda value: 9999.0,
    "zero": lambda value: 0.0,
    "sign": lambda value: -value,
}


def read_ads(path):
    table = pd.read_excel(path, engine="calamine")
    days = pd.to_datetime(table.iloc[:, 0].astype(str).str.replace(":", "-"))
    return table.iloc[:, 1:].set_index(days).drop(columns="RECBARS", errors="ignore")


def read_csv(path):
    """The columns of a file whose first column is the date."""
    table = pd.read_csv(path, index_col=0, na_values=".")
    return table.set_index(pd.to_datetime(table.index)).select_dtypes("number")


def latest_series(data):
    """Every series of which there is only a latest copy, by name."""
    found = {"ADS": read_ads(data / "mirror/ADS_Index_Most_Current_Vintage.xlsx").iloc[:, 0]}
    for path in [*data.glob("mirror/*.csv"), *data.glob("inflation/[A-Z]*.csv")]:
        if path.stem == "feds200628":
            continue
        for name, values in read_csv(path).items():
            found[name] = values
    return {name: values.dropna().astype(float) for name, values in sorted(found.items())}


def true_vintages(table):
    """Each series' name with one of its vintages and the next. The first follows None."""
    for name, rows in table.groupby("series"):
        rows = rows.assign(
            period=pd.to_datetime(rows["period"]), value=rows["value"].fillna(np.inf)
        )
        wide = rows.pivot(index="period", columns="vintage", values="value").ffill(axis="columns")
        before = None
        for _, values in wide.items():
            values = values[np.isfinite(values)]
            yield name, before, values
            before = values


def earlier_files(data):
    """Each dated file with its successor."""
    ads = [*sorted(data.glob("earlier/ADS_20*.xlsx")), *data.glob("mirror/ADS*.xlsx")]
    chains = {"ADS": [read_ads(path).iloc[:, 0] for path in ads]}
    sliced = read_ads(data / "earlier/ADS_all_vintages_slice.xlsx").dropna(
        axis="columns", how="all"
    )
    chains["ADS slice"] = [values for _, values in sliced.items()]
    for name in ("DGS10", "GDPC1", "NFCI", "nfci-data-series-csv"):
        paths = [*sorted(data.glob(f"earlier/{name}_*.csv")), data / f"mirror/{name}.csv"]
        chains[name] = [read_csv(path).iloc[:, 0] for path in paths]
    for name, chain in chains.items():
        before = None
        for values in chain:
            values = pd.to_numeric(values, errors="coerce").dropna()
            yield name, before, values
            before = values


def one_at_a_time(name, values, start=1):
    for count in range(start, len(values)):
        yield name, values.iloc[:count], values.iloc[: count + 1]


def held_back(steps):
    """The count of new values, and the slips found among them or among the revisions."""
    new, found = 0, []
    for name, before, after in steps:
        if before is not None and len(before):
            new += len(after) - after.index.searchsorted(before.index[-1], "right")
        found += [(name, slip) for slip in find_slips(before, after)]
    return new, found


def caught(values, last=60):
    """How many of each kind of slip are caught, when each of the last values is spoiled in turn."""
    counts = Counter()
    for _, before, after in one_at_a_time("", values, max(1, len(values) - last)):
        counts["tried"] += 1
        for kind, spoil in SLIPS.items():
            spoiled = after.copy()
            spoiled.iloc[-1] = spoil(after.iloc[-1])
            counts[kind] += bool(find_slips(before, spoiled))
    return counts


def main(data):
    latest = latest_series(data)
    surveys = {path.name: true_vintages(pd.read_parquet(path)) for path in data.glob("*/*.parquet")}
    surveys["earlier files"] = earlier_files(data)
    surveys["first downloads"] = ((name, None, values) for name, values in latest.items())
    surveys["one value at a time"] = (
        step for name, values in latest.items() for step in one_at_a_time(name, values)
    )
    for title, steps in surveys.items():
        new, found = held_back(steps)
        print(f"{title}: {len(found)} held back, {new:,} new values", *found[:12], sep="\n  ")
    for path in sorted(data.glob("*/*.parquet")):
        pairs = [step for step in true_vintages(pd.read_parquet(path)) if step[1] is not None]
        refused = [(name, why) for name, old, new in pairs if (why := suspect(old, new))]
        print(f"{path.name}: {len(refused)} of {len(pairs):,} set aside", *refused, sep="\n  ")
    table = pd.DataFrame({name: caught(values) for name, values in latest.items()}).T
    print(table.to_string())
    positive = pd.Series({name: values.min() > 0 for name, values in latest.items()})
    totals = table.groupby(positive.rename("always positive")).sum()
    print(totals.div(totals["tried"], axis="index").round(3), positive.value_counts(), sep="\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
