"""`nowcast export`: a workbook and charts for a note."""

from datetime import datetime
from pathlib import Path

from click import command, option

from monitor import environment, lazy
from monitor.cli import output
from monitor.cli.options import PATH, config_option, day_option, home_option
from monitor.clock import utc_now


@command()
@option("--out", type=PATH, metavar="FOLDER", required=True, help="No file in it is replaced.")
@day_option("--as-of", help="Work it out from what was known at the end of this day, UTC.")
@home_option
@config_option
def export(out: Path, as_of: datetime | None, home: Path, config: Path | None) -> None:
    """Write an xlsx workbook and PNG charts for a note. Prints their paths."""
    settings, day = environment.config(config, home), as_of.date() if as_of else None
    for path in lazy.export.write(home, settings, out, utc_now(), day):
        output.say(str(path))
