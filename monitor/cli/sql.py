"""The command that queries the history."""

from pathlib import Path

from click import Choice, argument, command, option

from monitor import lazy
from monitor.cli import output
from monitor.cli.options import home_option, unread_config_option

PRINTERS = {
    "table": output.query_as_table,
    "csv": output.query_as_csv,
    "json": output.query_as_json,
}


@command()
@argument("query")
@option(
    "--format",
    type=Choice(list(PRINTERS)),
    default="table",
    help="JSON is a list of row objects.",
)
@home_option
@unread_config_option
def sql(query: str, format: str, home: Path) -> None:
    """Run read-only SQL on the history. Times are UTC.

    For the views, try the QUERY: SHOW TABLES
    """
    with lazy.history.stream(home, query) as (names, batches):
        PRINTERS[format](names, batches)
