"""The commands that change the stored data: `import`, `retract`, `accept` and `restore`."""

from pathlib import Path

from click import argument, command, option

from alerts import formatting
from monitor import environment, lazy
from monitor.cli import output
from monitor.cli.options import PATH, config_option, home_option, unread_config_option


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
    read = lazy.stored_data.read_file(file, given)
    output.show(lazy.stored_data_display.understood(read))
    settings = environment.config(config, home)
    updates = lazy.stored_data.import_file(home, settings, read, replace, dry_run)
    output.say(lazy.stored_data_display.imported(updates, dry_run))


@command()
@argument("number", type=int)
@option("--reason", default="retracted by hand", help="Why, for the record.")
@home_option
@unread_config_option
def retract(number: int, reason: str, home: Path) -> None:
    """Take back a mistaken import. The import, and what was said because of it, stay on record.

    NUMBER is the one that `import` printed: `batch` in the releases view.
    """
    undone = [update.series for update in lazy.stored_data.retract(home, number, reason)]
    output.say(f"Retracted import {number}: {formatting.listing(undone)}.")


@command()
@argument("series")
@home_option
@unread_config_option
def accept(series: str, home: Path) -> None:
    """Store a download, or single values, that were set aside as suspect."""
    text = f"Accepted {series}."
    for update in lazy.stored_data.accept(home, series):
        text += f" To undo it: nowcast retract {update.batch}"
    output.say(text)


@command()
@argument("file", type=PATH, required=False)
@home_option
@unread_config_option
def restore(file: Path | None, home: Path) -> None:
    """Rebuild a damaged store from the history, or from FILE, a backup of it.

    Stop the daemon first. The damaged files are kept. If the store is intact, only the history is
    written again.
    """
    restored = lazy.restore.from_history(home, file)
    if restored is None:
        output.say("The store is intact. The history has been published again from it.")
        return
    output.say(f"The store has been restored from {restored.source}.")
    if restored.kept_in:
        output.say(f"The files that it replaced are kept in {restored.kept_in}.")
    output.say("Start `nowcast run` again. It downloads whatever has been published since.")
