"""Changes that a user makes to the stored series: imports, and accepting what was set aside."""

from dataclasses import replace
from datetime import datetime

import pandas as pd

from monitor.config.schema import USUAL_LAG_DAYS, Config
from monitor.errors import UsageError
from monitor.pipeline.clock_repair import next_moment
from monitor.pipeline.outdated_downloads import after_taking, version_of
from monitor.pipeline.screening import Screen
from sources.tables import Table
from storage import catalog, polls, vintages
from storage.archive import Archive
from storage.polls import Feed
from storage.records import Frequency, SeriesSettings, SeriesUpdate
from storage.rows import Connection
from storage.vintages import Arrival

WholeVintages = dict[str, dict[datetime | None, pd.Series]]
"""Each series' values by published time, or under None if undated."""


def add(
    db: Connection, config: Config, table: Table, arrival: Arrival, unlike: bool
) -> list[SeriesUpdate]:
    """Store a table whole or not at all. Call inside a transaction.

    `unlike` lets an undated file differ wildly from what is held.
    """
    _check_against_config(config, table)
    held = catalog.settings(db)
    new = {id: f for id, f in table.frequencies.items() if table.complete or id not in held}
    catalog.introduce(db, [_settings(config, id, frequency) for id, frequency in new.items()])
    if not table.complete:
        return vintages.add_changes(db, table.rows, arrival)
    wholes = _whole_vintages(table.rows, arrival.seen_at)
    if not unlike:
        _check_against_store(db, wholes, arrival.seen_at)
    return vintages.add_whole(db, wholes, arrival)


def accept(db: Connection, series: str, now: datetime) -> list[SeriesUpdate]:
    """Store the download or the values that were set aside, as of now, and end the fault."""
    now = next_moment(db, now)
    feed = polls.feeds(db).get(series)
    if feed is None or not (feed.set_aside or feed.held_back):
        raise UsageError(f"nothing of {series} is set aside. `nowcast status` lists what is.")
    if feed.set_aside:
        values, arrival = _set_aside_download(db, series, now)
        # The poll state describes the file before this one, which must be read if it returns.
        feed = replace(
            feed, poll_state={}, copies=after_taking(feed.copies, version_of(values), now)
        )
    else:
        values = _with_held_values(db, feed)
        arrival = Arrival("accepted", "values that were held back", now)
    cleared = replace(feed, fault=None, fault_since=None, set_aside=False, held_back=())
    polls.record(db, [], [replace(cleared, accepted_through=values.index[-1].date())])
    return vintages.add_whole(db, {series: {None: values}}, arrival)


def _set_aside_download(db: Connection, series: str, now: datetime) -> tuple[pd.Series, Arrival]:
    download = polls.take_set_aside(db, series)
    for update in reversed(vintages.standing_updates(db, series)):
        if update.id > download.through_release and _changed_latest_values(update):
            raise _newer_data(update)
        dates = download.published_at, update.published_at
        if update.kind == "download" and dates[0] and dates[1] and dates[0] < dates[1]:
            raise UsageError(
                f"the download of {series} was published on {dates[0]:%Y-%m-%d}, before the "
                f"stored one of {dates[1]:%Y-%m-%d}. Nothing was changed. To use it all the "
                "same, import its file with --replace."
            )
    arrival = Arrival("accepted", "a download that was set aside", now, download.sha256)
    return download.values, arrival


def _with_held_values(db: Connection, feed: Feed) -> pd.Series:
    """Return the stored series with the held values in their places."""
    stored = Archive(db, only=[feed.series]).latest(feed.series)
    values = (vintages.NOTHING if stored is None else stored).copy()
    for held in feed.held_back:
        period = pd.Timestamp(held.period)
        if values.get(period) not in (None, held.replaces, held.value):
            raise UsageError(
                f"{feed.series} has had a newer value for {held.period} imported, "
                f"{values[period]:.12g}, since {held.value:.12g} was held back. Nothing was "
                "changed. Retract that import first, if the publisher is right."
            )
        values.loc[period] = held.value
    return values.sort_index()


def _changed_latest_values(update: SeriesUpdate) -> bool:
    return bool(update.added or update.revised or update.withdrawn)


def _newer_data(update: SeriesUpdate) -> UsageError:
    return UsageError(
        f"the download of {update.series} that is set aside is older than {update.origin}, "
        f"stored on {update.seen_at:%Y-%m-%d}. Nothing was changed. If the download is right, "
        f"first run: nowcast retract {update.batch}"
    )


def describe(table: Table) -> pd.DataFrame:
    """Return each series' span, count and last value as it now stands, and its vintage count."""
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
    """Return enough for as-of reads. Only a run, with its own config, decides what is watched."""
    if known := config.series_settings.get(id):
        return SeriesSettings(id, known.title, known.frequency, known.lag_days)
    return SeriesSettings(id, id, frequency, USUAL_LAG_DAYS[frequency])


def _whole_vintages(rows: pd.DataFrame, now: datetime) -> WholeVintages:
    """Split rows into vintages. One dated after `now`, as this quarter's is, counts as undated."""
    wholes: WholeVintages = {}
    values = rows.dropna(subset="value").sort_values("period").set_index("period")
    for (series, vintage), group in values.groupby(["series", "vintage"], dropna=False)["value"]:
        published = None if pd.isna(vintage) or vintage > now else vintage.to_pydatetime()
        wholes.setdefault(str(series), {})[published] = group
    return wholes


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


def _check_against_store(db: Connection, wholes: WholeVintages, now: datetime) -> None:
    archive = Archive(db, only=wholes)
    for id, dated in wholes.items():
        if None not in dated:
            continue
        if reason := Screen(archive, archive.settings[id], now).reason_to_refuse(dated[None]):
            raise UsageError(
                f"this does not look like the {id} that is held: {reason.rstrip('.')}. "
                "Name it something else with --series, or add --replace if it is right."
            )
