"""Commands that add to the store, or take back. A running daemon picks the change up."""

import hashlib
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

from click import argument, command, option

from alerts import formatting
from monitor import environment
from monitor.cli import output
from monitor.cli.options import (
    PATH,
    config_option,
    home_option,
    unread_config_option,
)
from monitor.clock import utc_now
from monitor.errors import UsageError

if TYPE_CHECKING:
    from sources.tables import Table
    from storage.records import SeriesUpdate
    from storage.store import Store


MOST_SERIES_SHOWN = 40


@command("import")
@argument("file", type=PATH)
@option("--series", help="The name to store it under.")
@option("--column", help="The header or row label of the series to read.")
@option("--sheet", help="The workbook's sheet, by name.")
@option("--dates", help="The order in 01/02/24: dmy, mdy or ymd.")
@option("--decimal", help="The decimal mark: . or ,")
@option("--encoding", help="A text file's encoding, if not UTF-8.")
@option(
    "--frequency", help="daily, weekly, monthly, quarterly or annual, where the file has several."
)
@option(
    "--replace", is_flag=True, help="Take it even if it is unlike the series held under its name."
)
@option("--dry-run", is_flag=True, help="Show what was understood, and store nothing.")
@home_option
@config_option
def import_file(
    file: Path, replace: bool, dry_run: bool, home: Path, config: Path | None, **given: str | None
) -> None:
    """Load a file of your own, or a vintage table.

    FILE is CSV, TSV, xlsx, xls or Parquet. A vintage table has `series, period, vintage, value`.
    """
    from pydantic import ValidationError

    from monitor.pipeline import importing
    from monitor.pipeline.clock_repair import next_moment
    from sources.tables import ReadOptions, read_bytes, read_table
    from storage.store import Store
    from storage.vintages import Arrival

    try:
        options = ReadOptions.model_validate(given)
    except ValidationError as invalid:
        raise UsageError(
            f"--{invalid.errors()[0]['loc'][0]}: {invalid.errors()[0]['msg']}"
        ) from None
    data = read_bytes(file)
    table = read_table(data, file.name, options)
    _show(table)
    settings = environment.config(config, home)
    with Store.scratch(home) if dry_run else nullcontext(Store(home)) as store:
        with store.transaction() as db:
            now = next_moment(db, utc_now())
            arrival = Arrival("import", file.name, now, hashlib.sha256(data).hexdigest())
            added = importing.add(db, settings, table, arrival, replace)
        if not dry_run:
            _publish(store)
    output.say(_outcome(added, dry_run))


@command()
@argument("number", type=int)
@option("--reason", default="retracted by hand", help="Why, for the record.")
@home_option
@unread_config_option
def retract(number: int, reason: str, home: Path) -> None:
    """Take back a mistaken import. The import, and what was said because of it, stay on record.

    NUMBER is the one that `import` printed: `batch` in the releases view.
    """
    from monitor.pipeline.clock_repair import next_moment
    from storage import vintages
    from storage.store import Store

    store = Store(home)
    with store.transaction() as db:
        undone = vintages.retract(db, number, reason, next_moment(db, utc_now()))
    _publish(store)
    output.say(
        f"Retracted import {number}: {formatting.listing([update.series for update in undone])}."
    )


@command()
@argument("series")
@home_option
@unread_config_option
def accept(series: str, home: Path) -> None:
    """Store a download, or single values, that were set aside as suspect."""
    from monitor.pipeline import importing
    from storage.store import Store

    store = Store(home)
    with store.transaction() as db:
        added = importing.accept(db, series, utc_now())
    _publish(store)
    output.say(
        f"Accepted {series}." + "".join(f" To undo it: nowcast retract {r.batch}" for r in added)
    )


def _publish(store: "Store") -> None:
    from monitor.report import page

    page.publish(store, utc_now())


def _outcome(added: "list[SeriesUpdate]", dry_run: bool) -> str:
    if not added:
        return "Nothing new: the store already holds all of this."
    kinds = ("added", "revised", "withdrawn")
    counts = ", ".join(f"{sum(getattr(r, kind) for r in added):,} {kind}" for kind in kinds)
    if dry_run:
        return f"Dry run: nothing was stored. Latest values that would change: {counts}."
    number = added[0].batch
    return (
        f"Stored as import {number}. Latest values: {counts}. To undo it: nowcast retract {number}"
    )


def _show(table: "Table") -> None:
    from monitor.pipeline.importing import describe

    summary, rows = describe(table), []
    for id, row in summary.head(MOST_SERIES_SHOWN).iterrows():
        frequency = table.frequencies[id]
        ends = [
            str(day.date())
            if frequency in ("daily", "weekly")
            else formatting.period(day, frequency, day)
            for day in (row["first"], row["last"])
        ]
        rows.append(
            [
                id,
                frequency,
                " to ".join(ends),
                row["count"],
                f"{row['value']:.15g}",
                row["vintages"] or "undated",
            ]
        )
    output.table(
        ["Series", "Frequency", "Span", "Values", "Last value", "Vintages"], rows, right=[3, 4, 5]
    )
    more = [f"And {len(summary) - len(rows):,} more series."] if len(summary) > len(rows) else []
    for note in [*more, *table.notes]:
        output.say(note)
