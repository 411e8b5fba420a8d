"""The command that writes the report page."""

from pathlib import Path

from click import command, option

from monitor.cli import output
from monitor.cli.options import (
    PATH,
    home_option,
    unread_config_option,
)
from monitor.clock import utc_now
from monitor.errors import UsageError


@command()
@option("--out", type=PATH, metavar="FILE", help="Default: report.html in the data folder.")
@home_option
@unread_config_option
def report(out: Path | None, home: Path) -> None:
    """Write the outlook and its history as one HTML page. Prints its path."""
    from monitor.report import page
    from storage import history

    path = out.expanduser().absolute() if out else home / page.PAGE
    with history.read(home) as db:
        if (
            not path.parent.is_dir()
            or path.is_dir()
            or path.suffix.lower() not in (".html", ".htm")
        ):
            raise UsageError(
                f"cannot write {path}: give --out an .html file in a folder that exists"
            )
        page.write(home, db, utc_now(), path)
    output.say(str(path))
