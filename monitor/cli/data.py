"""Commands that add to the store, or take back. A running daemon picks the change up."""

import hashlib
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from alerts import words
from monitor import environment
from monitor.cli import output
from monitor.cli.options import ConfigFile, Home
from monitor.clock import utc_now
from monitor.errors import UsageError

if TYPE_CHECKING:
    from sources.tables import Table
    from storage.records import Release

commands = Typer()

MOST_SERIES_SHOWN = 40


@commands.command("import")
def import_file(
    file: Annotated[Path, Argument(help="CSV, TSV, xlsx, xls or Parquet.")],
    series: Annotated[str | None, Option(help="The name to store it under.")] = None,
    column: Annotated[
        str | None, Option(help="The header or row label of the series to read.")
    ] = None,
    sheet: Annotated[str | None, Option(help="The workbook's sheet, by name.")] = None,
    dates: Annotated[str | None, Option(help="The order in 01/02/24: dmy, mdy or ymd.")] = None,
    decimal: Annotated[str | None, Option(help="The decimal mark: . or ,")] = None,
    encoding: Annotated[str | None, Option(help="A text file's encoding, if not UTF-8.")] = None,
    frequency: Annotated[
        str | None,
        Option(help="daily, weekly, monthly, quarterly or annual, where the file has several."),
    ] = None,
    replace: Annotated[
        bool,
        Option("--replace", help="Take it even if it is unlike the series held under its name."),
    ] = False,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Show what was understood, and store nothing.")
    ] = False,
    home: Home = None,
    config: ConfigFile = None,
) -> None:
    """Load a file of your own, or a `series, period, vintage, value` table."""
    from pydantic import ValidationError

    from monitor import importing
    from sources.tables import ReadOptions, read_bytes, read_table
    from storage.releases import Arrival
    from storage.store import STORE, Store

    given = {
        "series": series,
        "column": column,
        "sheet": sheet,
        "dates": dates,
        "decimal": decimal,
        "encoding": encoding,
        "frequency": frequency,
    }
    try:
        options = ReadOptions.model_validate(given)
    except ValidationError as invalid:
        raise UsageError(
            f"--{invalid.errors()[0]['loc'][0]}: {invalid.errors()[0]['msg']}"
        ) from None
    data = read_bytes(file)
    table = read_table(data, file.name, options)
    _show(table)
    folder = environment.home(home)
    settings = environment.config(config, folder)
    arrival = Arrival("import", file.name, utc_now(), hashlib.sha256(data).hexdigest())
    with TemporaryDirectory() as scratch:
        store = Store(Path(scratch) if dry_run and not (folder / STORE).exists() else folder)
        with store.session():
            with store.transaction(keep=not dry_run) as db:
                added = importing.add(db, settings, table, arrival, replace)
            if not dry_run:
                store.publish()
    output.say(_outcome(added, dry_run))


@commands.command()
def retract(
    number: Annotated[
        int, Argument(help="The number that `import` printed: `batch` in the releases view.")
    ],
    reason: Annotated[str, Option(help="Why, for the record.")] = "retracted by hand",
    home: Home = None,
    config: ConfigFile = None,
) -> None:
    """Take back a mistaken import. The import, and what was said because of it, stay on record."""
    from storage import releases
    from storage.store import Store

    store = Store(environment.home(home))
    with store.transaction() as db:
        undone = releases.retract(db, number, reason, utc_now())
    store.publish()
    output.say(
        f"Retracted import {number}: {words.listing([release.series for release in undone])}."
    )


@commands.command()
def accept(
    series: Annotated[str, Argument(help="The series whose download was set aside.")],
    home: Home = None,
    config: ConfigFile = None,
) -> None:
    """Store a download that was set aside as suspect."""
    from monitor import importing
    from storage.store import Store

    store = Store(environment.home(home))
    with store.transaction() as db:
        added = importing.accept(db, series, utc_now())
    store.publish()
    output.say(
        f"Accepted {series}." + "".join(f" To undo it: nowcast retract {r.batch}" for r in added)
    )


def _outcome(added: "list[Release]", dry_run: bool) -> str:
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
    from monitor.importing import describe

    summary, rows = describe(table), []
    for id, row in summary.head(MOST_SERIES_SHOWN).iterrows():
        frequency = table.frequencies[id]
        ends = [
            str(day.date())
            if frequency in ("daily", "weekly")
            else words.period(day, frequency, day)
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
