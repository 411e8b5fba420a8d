"""Commands that only read: what it says, what it said, and why."""

import sys
from datetime import datetime
from pathlib import Path
from typing import Any

from click import argument, command, option

from monitor.cli import output
from monitor.cli.options import (
    check_span,
    config_option,
    day_option,
    home_option,
    json_option,
    unread_config_option,
)
from monitor.clock import end_of, utc_now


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
    help="Also show the challengers, each with its record against the naive baseline.",
)
@home_option
@unread_config_option
def status(json: bool, check: bool, show_all: bool, home: Path) -> None:
    """Show what the models say now, and how fresh each input is."""
    from alerts.outlook import load_outlook
    from monitor.cli import screens
    from monitor.questions import health, reading
    from storage import forecasts, history, outbox, scores

    with history.read(home) as db:
        outlook = load_outlook(db, utc_now())
        state, tripped = health.check(db, home, outlook), outbox.tripped_rules(db)
        refitting = forecasts.awaiting_refit(db)
        if json:
            held = [s for s in outlook.series.values() if s.source or s.last_period]
            inputs = [{**vars(s), "stale": s.stale(outlook.now)} for s in held]
            more = {"inputs": inputs, "tripped": tripped, **vars(state)}
            more |= {"refitting": refitting, "records": scores.model_records(db)}
            output.as_json(reading.as_data(outlook) | more)
        elif check:
            output.say("\n".join(state.problems) or "ok")
        else:
            records = scores.model_records(db) if show_all else None
            screens.status(outlook, state, tripped, refitting, records)
    if check and state.problems:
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
    from monitor.cli import screens
    from monitor.config.keys import one_of
    from monitor.questions import reading
    from monitor.questions.answers import asking

    with asking(home, config) as runner:
        more = [one_of(name, runner.config.models, "--model") for name in model]
        moment = end_of(as_of.date()) if as_of else utc_now()
        outlook = runner.as_of(moment, dict.fromkeys([*runner.config.main_models, *more]))
        if json:
            output.as_json(reading.as_data(outlook))
        else:
            output.say(f"As of {moment:%A %Y-%m-%d}\n")
            screens.reading(outlook)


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
    from monitor.questions import moves
    from monitor.questions.answers import asking

    last = end_of(end.date()) if end else utc_now()
    check_span(start, last)
    data: dict[str, Any] = {"from": start.date(), "to": last.date()}
    with asking(home, config) as runner:
        outlook, texts = runner.outlook(last, []), []
        first = min(end_of(start.date()), last)
        for role, found in moves.explain_headlines(runner, first, last).items():
            if isinstance(found, str):
                data |= {role: None, f"{role}_reason": found}
                texts.append(f"No {role} explanation: {found}.\n")
            else:
                data[role] = moves.as_data(found)
                texts.append(
                    moves.as_text(found, outlook, runner.config.model_infos[found.after.model])
                )
    if json:
        output.as_json(data)
    else:
        output.say("\n".join(texts))


@command()
@argument("changes", nargs=-1, required=True, metavar="INPUT=VALUE...")
@json_option
@home_option
@config_option
def whatif(changes: tuple[str, ...], json: bool, home: Path, config: Path | None) -> None:
    """Try a scenario, and see where each rule would trip.

    An INPUT is a recession model's, or any series. A plain number sets: ads=-3, spread=-0.5,
    spread=50bp. A plus sign, or a sign with a unit, shifts: ads=+1, spread=-50bp, PAYEMS=-0.2%.
    So do ads+=1 and ads-=1. Nothing is stored.
    """
    from monitor.cli import scenarios
    from monitor.questions.answers import asking
    from monitor.questions.scenario import Scenario

    with asking(home, config) as runner:
        scenario = Scenario(runner, utc_now(), changes)
        (scenarios.as_json if json else scenarios.as_text)(scenario)
