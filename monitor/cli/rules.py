"""The `replay` and `audit` commands. Each loads its module late, to keep other commands quick."""

import sys
from datetime import datetime
from pathlib import Path

from click import argument, command, option

from monitor import environment
from monitor.cli import output
from monitor.cli.options import (
    check_span,
    config_option,
    day_option,
    home_option,
    json_option,
)
from monitor.clock import end_of


@command()
@day_option("--from", "start", help="Default: the start of the history.")
@day_option("--to", "end", help="Default: now.")
@option("--rule", multiple=True, help="Only this rule. Repeat for more.")
@option("--messages", is_flag=True, help="Print the messages themselves.")
@json_option
@home_option
@config_option
def replay(
    start: datetime | None,
    end: datetime | None,
    rule: tuple[str, ...],
    messages: bool,
    json: bool,
    home: Path,
    config: Path | None,
) -> None:
    """Run the configured rules over history.

    It shows firings, lead times, false alarms and posts a year.
    It reads the stored weekly history, which the first `run` fills. It stores and sends nothing.
    """
    from monitor.cli import replays

    check_span(start, end)
    first = start or datetime.min
    last = end_of(end.date()) if end else datetime.max
    replayed = replays.run(environment.config(config, home), home, rule, first, last)
    if json:
        replays.as_json(replayed, messages)
    else:
        replays.as_text(replayed, messages)


@command()
@argument("id", type=int)
@json_option
@home_option
@config_option
def audit(id: int, json: bool, home: Path, config: Path | None) -> None:
    """Show the evidence behind one alert, and recompute it. Exits with 1 if that does not match.

    ID is the number at the end of the alert.
    """
    from monitor.cli import audits

    evidence = audits.load(environment.config(config, home), home, id)
    if json:
        output.as_json(evidence)
    else:
        audits.as_text(evidence)
    if not all(checked.matches for checked in evidence.forecasts):
        sys.exit(1)
