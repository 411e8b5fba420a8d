"""Commands that look back at rules and alerts."""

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
from monitor.clock import end_of, utc_now
from monitor.errors import UsageError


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
    from dataclasses import replace

    from monitor.cli import replays
    from monitor.config.keys import one_of
    from monitor.pipeline import replay as replaying
    from storage import history

    check_span(start, end)
    settings = environment.config(config, home)
    chosen = {one_of(name, settings.rules, "--rule"): settings.rules[name] for name in rule}
    with history.read(home) as db:
        whole = replaying.run(replace(settings, rules=chosen or settings.rules), db, utc_now())
    replayed = whole.between(start or datetime.min, end_of(end.date()) if end else datetime.max)
    if replayed.span is None:
        raise UsageError(
            "there is no history for those dates. "
            "`nowcast run --once` fills it, for models with `history_from`."
        )
    (replays.as_json if json else replays.as_text)(replayed, messages)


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
    from monitor.questions.audit import gather
    from storage import history

    with history.read(home) as db:
        evidence = gather(environment.config(config, home), home, db, id)
    (output.as_json if json else audits.as_text)(evidence)
    if not all(checked.matches for checked in evidence.forecasts):
        sys.exit(1)
