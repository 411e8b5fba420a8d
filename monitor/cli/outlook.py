"""The commands that show the outlook: `status`, `forecast`, `explain`, `whatif` and `report`."""

import sys
from datetime import datetime
from pathlib import Path

from click import argument, command, option

from monitor import environment, lazy
from monitor.cli import output
from monitor.cli.options import (
    PATH,
    check_span,
    config_option,
    day_option,
    end_of_day,
    home_option,
    json_option,
    unread_config_option,
)
from monitor.clock import utc_now


@command()
@json_option
@option(
    "--check",
    is_flag=True,
    help="Exit with 1 if the daemon is down, an input overdue or an alert stuck.",
)
@option(
    "--all",
    "show_all",
    is_flag=True,
    help="Also show a pool's inputs, and each challenger with its record.",
)
@home_option
@unread_config_option
def status(json: bool, check: bool, show_all: bool, home: Path) -> None:
    """Show what the models say now, and how fresh each input is."""
    found = lazy.status.read(home, utc_now(), with_records=json or show_all)
    if json:
        output.as_json(lazy.status_display.as_data(found))
    elif check:
        output.say("\n".join(found.problems) or "ok")
    else:
        output.show(lazy.status_display.as_text(found, show_all))
    if check and found.problems:
        sys.exit(1)


@command()
@day_option("--as-of", help="The end of this day, UTC. Default: now.")
@option("--model", multiple=True, help="Also run this model. Repeat for more.")
@json_option
@home_option
@config_option
def forecast(
    as_of: datetime | None, model: tuple[str, ...], json: bool, home: Path, config: Path | None
) -> None:
    """Show what the models say on what was known at the end of a day. Stores and sends nothing."""
    outlook = lazy.forecast.as_of(home, environment.config(config, home), end_of_day(as_of), model)
    if json:
        output.as_json(lazy.outlook_display.as_data(outlook))
    else:
        output.show([f"As of {outlook.now:%A %Y-%m-%d}\n", *lazy.outlook_display.as_text(outlook)])


@command()
@day_option("--from", "start", required=True, help="The end of this day, UTC.")
@day_option("--to", "end", help="Default: now.")
@json_option
@home_option
@config_option
def explain(
    start: datetime, end: datetime | None, json: bool, home: Path, config: Path | None
) -> None:
    """Show why the numbers moved between two days.

    The change is split by input and by cause: new data, revision or refit.
    """
    last = end_of_day(end)
    check_span(start, last)
    first = min(end_of_day(start), last)
    explanation = lazy.explain.between(home, environment.config(config, home), first, last)
    if json:
        output.as_json(lazy.explain_display.as_data(explanation))
    else:
        output.show(lazy.explain_display.as_text(explanation))


@command()
@argument("changes", nargs=-1, required=True, metavar="INPUT=VALUE...")
@day_option("--as-of", help="Start from what was known at the end of this day, UTC.")
@json_option
@home_option
@config_option
def whatif(
    changes: tuple[str, ...], as_of: datetime | None, json: bool, home: Path, config: Path | None
) -> None:
    """Try a scenario, and see where each rule would trip. Nothing is stored.

    For a published indicator, the value is its next print in its market unit: RSAFS=-1%,
    PAYEMS=+50k, HOUST=1.2m. Name a period to try a revision or a later month: RSAFS@2019-02=+0.5%.

    For a recession model's input or a daily rate, a plain number sets: ads=-3, spread=50bp. A plus
    sign, or a sign with a unit, shifts: ads=+1, spread=-50bp. So do ads+=1 and ads-=1.
    """
    result = lazy.whatif.run(home, environment.config(config, home), end_of_day(as_of), changes)
    if json:
        output.as_json(lazy.whatif_display.as_data(result))
    else:
        output.show(lazy.whatif_display.as_text(result))


@command()
@option("--out", type=PATH, metavar="FILE", help="Default: report.html in the data folder.")
@home_option
@unread_config_option
def report(out: Path | None, home: Path) -> None:
    """Write the outlook and its history as one HTML page. Prints its path."""
    output.say(str(lazy.page.save(home, utc_now(), out)))
