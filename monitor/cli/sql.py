"""The command that queries the history."""

from pathlib import Path

from click import Choice, argument, command, option

from monitor.cli import output
from monitor.cli.options import home_option, unread_config_option


@command()
@argument("query")
@option(
    "--format",
    type=Choice(["table", "csv", "json"]),
    default="table",
    help="JSON is a list of row objects.",
)
@home_option
@unread_config_option
def sql(query: str, format: str, home: Path) -> None:
    """Run read-only SQL on the history. Times are UTC.

    For the views, try the QUERY: SHOW TABLES
    """
    from storage import history

    names, rows = history.query(home, query)
    if format == "json":
        keys = [
            f"{name}_{k}" if (k := names[:n].count(name)) else name for n, name in enumerate(names)
        ]
        output.as_json([dict(zip(keys, row, strict=True)) for row in rows])
    elif format == "csv":
        output.as_csv(names, rows)
    else:
        output.rows(names, rows)
