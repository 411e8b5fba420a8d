"""Options that several commands share."""

from collections.abc import Callable
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, TypeVar

from click import Context, DateTime, Parameter, option
from click import Path as PathType

from monitor import environment, lazy
from monitor.cli import output
from monitor.clock import end_of, utc_now
from monitor.errors import UsageError

Command = TypeVar("Command", bound=Callable[..., Any])

PATH = PathType(path_type=Path, readable=False)


def _home(context: Context, parameter: Parameter, given: Path | None) -> Path:
    home = environment.home(given)
    if (home / environment.SIMULATED).exists():
        output.warn("SIMULATED ECONOMY: this is a demo's home, and its numbers are made up.")
    return home


home_option = option(
    "--home",
    type=PATH,
    envvar="NOWCAST_HOME",
    metavar="FOLDER",
    callback=_home,
    help="The data folder. Default: your user data folder.",
)
config_option = option(
    "--config",
    type=PATH,
    envvar="NOWCAST_CONFIG",
    metavar="FILE",
    help="Default: config.toml in the data folder if it is there, else the packaged one.",
)
unread_config_option = option("--config", hidden=True, expose_value=False)
"""For a command that needs no config, so that a script can give every command the same options."""
mirror_option = option(
    "--mirror", envvar="NOWCAST_MIRROR", metavar="FOLDER|URL", help="Take every download from here."
)
json_option = option("--json", is_flag=True, help="Print JSON.")


def day_option(*names: str, help: str, required: bool = False) -> Callable[[Command], Command]:
    day = DateTime(["%Y-%m-%d"])
    return option(*names, type=day, metavar="YYYY-MM-DD", required=required, help=help)


def end_of_day(day: datetime | None) -> datetime:
    """Return the end of the day that an option gave, or now if it gave none."""
    return end_of(day.date()) if day else utc_now()


def check_span(start: datetime | None, end: datetime | None) -> None:
    if start and end and start > end:
        raise UsageError("--from is after --to; swap them")


def expiry(length: str | None, until: datetime | None) -> datetime | timedelta:
    """Return the moment that --until gives, or the length of time that --for does."""
    if until and length is None:
        return end_of(until.date())
    if length is not None and not until:
        return lazy.silence.read_length(length)
    raise UsageError("give either --for, as in --for 3d, or --until a day")
