"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

Home = Annotated[
    Path | None,
    Option(
        "--home",
        envvar="NOWCAST_HOME",
        metavar="FOLDER",
        help="The data folder. Default: your user data folder.",
    ),
]
ConfigFile = Annotated[
    Path | None,
    Option(
        "--config",
        envvar="NOWCAST_CONFIG",
        metavar="FILE",
        help="Default: config.toml in the data folder if it is there, else the packaged one.",
    ),
]
Mirror = Annotated[
    str | None,
    Option(
        "--mirror",
        envvar="NOWCAST_MIRROR",
        metavar="FOLDER|URL",
        help="Take every download from here.",
    ),
]
Json = Annotated[bool, Option("--json", help="Print JSON.")]


def day_option(flag: str, help: str) -> Any:
    return Option(flag, formats=["%Y-%m-%d"], metavar="YYYY-MM-DD", help=help)
