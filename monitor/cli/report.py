"""The command that writes the report page."""

from pathlib import Path
from typing import Annotated

from typer import Option, Typer

from monitor import environment
from monitor.cli import output
from monitor.cli.options import ConfigFile, Home
from monitor.clock import utc_now
from monitor.errors import UsageError

commands = Typer()


@commands.command()
def report(
    out: Annotated[
        Path | None, Option(metavar="FILE", help="Default: report.html in the data folder.")
    ] = None,
    home: Home = None,
    config: ConfigFile = None,
) -> None:
    """Write the outlook, its history and the alert log as one HTML page, and print its path."""
    from monitor import page
    from storage import history

    folder = environment.home(home)
    path = out.expanduser().absolute() if out else folder / "report.html"
    with history.read(folder) as db:
        if (
            not path.parent.is_dir()
            or path.is_dir()
            or path.suffix.lower() not in (".html", ".htm")
        ):
            raise UsageError(
                f"cannot write {path}: give --out an .html file in a folder that exists"
            )
        page.write(folder, db, utc_now(), path)
    output.say(str(path))
