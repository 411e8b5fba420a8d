"""A user's table into the store, whole or not at all."""

from collections.abc import Mapping
from datetime import datetime

import pandas as pd

from monitor.config.schema import USUAL_LAG_DAYS, Config
from monitor.errors import UsageError
from sources.checks import suspect
from sources.tables import Table
from storage import catalog, polls, vintages
from storage.archive import Archive
from storage.records import Frequency, SeriesSettings, SeriesUpdate
from storage.rows import Connection
from storage.vintages import Arrival

Editions = dict[str, dict[datetime | None, pd.Series]]


def add(
    db: Connection, config: Config, table: Table, arrival: Arrival, replace: bool
) -> list[SeriesUpdate]:
    """Call inside a transaction. `replace` lets an undated file differ wildly from what is held."""
    _check_against_config(config, table)
    held = catalog.settings(db)
    new = {id: f for id, f in table.frequencies.items() if table.complete or id not in held}
    catalog.introduce(db, [_settings(config, id, frequency) for id, frequency in new.items()])
    if not table.complete:
        return vintages.add_changes(db, table.rows, arrival)
    editions = _editions(table.rows, arrival.seen_at)
    if not replace:
        _check_against_store(db, editions)
    return vintages.add_whole(db, editions, arrival)


def accept(db: Connection, series: str, now: datetime) -> list[SeriesUpdate]:
    """Store the download that was set aside, as of now."""
    download = polls.take_set_aside(db, series)
    if download is None:
        raise UsageError(
            f"no download of {series} is set aside. `nowcast status` lists those that are."
        )
    arrival = Arrival("accepted", "a download that was set aside", now, download.sha256)
    return vintages.add_whole(db, {series: {None: download.values}}, arrival)


def describe(table: Table) -> pd.DataFrame:
    """Each series' span, count and last value in its newest vintage, and its count of vintages."""
    rows = table.rows
    vintages = rows.groupby("series")["vintage"].nunique()
    if table.complete:
        newest = rows.groupby("series")["vintage"].transform("max")
        rows = rows[rows["vintage"].isna() | (rows["vintage"] == newest)]
    rows = rows.sort_values(["period", "vintage"]).drop_duplicates(
        ["series", "period"], keep="last"
    )
    found = rows.dropna(subset="value").groupby("series")
    summary = found.agg(
        first=("period", "min"),
        last=("period", "max"),
        count=("value", "size"),
        value=("value", "last"),
    )
    return summary.assign(vintages=vintages)


def _settings(config: Config, id: str, frequency: Frequency) -> SeriesSettings:
    """Enough for as-of reads. Only a run decides what is watched, as its config may be another."""
    if known := config.series_settings.get(id):
        return SeriesSettings(id, known.title, known.frequency, known.lag_days)
    return SeriesSettings(id, id, frequency, USUAL_LAG_DAYS[frequency])


def _editions(rows: pd.DataFrame, now: datetime) -> Editions:
    """A column named for this quarter is dated at its end, yet we plainly know it now."""
    editions: Editions = {}
    values = rows.dropna(subset="value").sort_values("period").set_index("period")
    for (series, vintage), group in values.groupby(["series", "vintage"], dropna=False)["value"]:
        published = None if pd.isna(vintage) or vintage > now else vintage.to_pydatetime()
        editions.setdefault(str(series), {})[published] = group
    return editions


def _check_against_config(config: Config, table: Table) -> None:
    by_case = {id.lower(): id for id in config.series}
    for id, frequency in table.frequencies.items():
        if id not in config.series and id.lower() in by_case:
            raise UsageError(
                f"the config has {by_case[id.lower()]}, which differs from {id} only in case. "
                "Give that name, or quite another, with --series."
            )
        if config.formula(id):
            raise UsageError(
                f"{id} is a formula in the config. Import it under another name, with --series."
            )
        # A vintage table of a few changes cannot show its frequency.
        known = config.series_settings.get(id)
        if table.complete and known and frequency != known.frequency:
            raise UsageError(
                f"{id} is {known.frequency} in the config, but {frequency} in this file. "
                "Correct the config, or import it under another name with --series."
            )


def _check_against_store(
    db: Connection, editions: Mapping[str, Mapping[datetime | None, pd.Series]]
) -> None:
    archive = Archive(db, only=editions)
    for id, dated in editions.items():
        held = archive.latest(id) if None in dated else None
        if held is not None and (reason := suspect(held, dated[None])):
            raise UsageError(
                f"this does not look like the {id} that is held: {reason.rstrip('.')}. "
                "Name it something else with --series, or add --replace if it is right."
            )
