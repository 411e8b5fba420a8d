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
    from monitor.monitor import SIMULATED
    from monitor.report import write
    from storage import history

    folder = environment.home(home)
    settings = environment.config(config, folder)
    path = out.expanduser().absolute() if out else folder / "report.html"
    name = settings.general.headline.recession
    recessions = getattr(settings.models[name].model, "recessions", None) if name else None
    with history.read(folder) as db:
        if not path.parent.is_dir() or (path.exists() and not path.is_file()):
            raise UsageError(f"cannot write {path}: give --out a file in a folder that exists")
        general = settings.general
        write(
            db,
            path,
            utc_now(),
            title=general.title,
            zone=general.timezone,
            recessions_series=recessions,
            simulated=(folder / SIMULATED).exists(),
        )
    output.say(str(path))
