"""The commands on rules and their alerts: `replay`, `audit` and `silence`."""

import sys
from datetime import datetime
from pathlib import Path

from click import argument, command, option

from monitor import environment, lazy
from monitor.cli import output
from monitor.cli.options import (
    check_span,
    config_option,
    day_option,
    expiry,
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
    check_span(start, end)
    first = start or datetime.min
    last = end_of(end.date()) if end else datetime.max
    replayed = lazy.replay.between(home, environment.config(config, home), rule, first, last)
    if json:
        output.as_json(lazy.replay_display.as_data(replayed, messages))
    else:
        output.show(lazy.replay_display.as_text(replayed, messages))


@command()
@argument("id", type=int)
@json_option
@home_option
@config_option
def audit(id: int, json: bool, home: Path, config: Path | None) -> None:
    """Show the evidence behind one alert, and recompute it. Exits with 1 if that does not match.

    ID is the number at the end of the alert.
    """
    evidence = lazy.audit.gather(home, environment.config(config, home), id)
    if json:
        output.as_json(evidence)
    else:
        output.show(lazy.audit_display.as_text(evidence))
    if not all(checked.matches for checked in evidence.forecasts):
        sys.exit(1)


@command()
@argument("subject", required=False)
@option("--for", "length", metavar="LENGTH", help="As in 90m, 12h, 3d or 2w.")
@day_option("--until", help="Through this day, UTC.")
@option("--reason", help="Why, for the record.")
@option("--lift", is_flag=True, help="End the silence now.")
@home_option
@config_option
def silence(
    subject: str | None,
    length: str | None,
    until: datetime | None,
    reason: str | None,
    lift: bool,
    home: Path,
    config: Path | None,
) -> None:
    """Mute a rule or an outage, with a reason and an expiry. Muted alerts are stored.

    SUBJECT is a rule, or a series whose outage you know of. Leave it out to list the silences.
    """
    if subject is None:
        output.show(lazy.status_display.silences(lazy.silence.in_force(home)))
        return
    settings = environment.config(config, home)
    if lift:
        stored = lazy.silence.lift(home, settings, subject, reason or "")
    else:
        stored = lazy.silence.begin(home, settings, subject, reason or "", expiry(length, until))
    output.say(lazy.status_display.silenced(stored, settings.general.timezone))
