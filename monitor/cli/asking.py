"""Commands that only read: what it says, what it said, and why."""

from datetime import datetime
from enum import StrEnum
from typing import Annotated, Any

from typer import Argument, Exit, Option, Typer

from monitor import environment
from monitor.cli import output
from monitor.cli.options import ConfigFile, Home, Json, day_option
from monitor.clock import end_of, utc_now
from monitor.errors import UsageError

commands = Typer()


class Format(StrEnum):
    table = "table"
    csv = "csv"
    json = "json"


@commands.command()
def status(
    json: Json = False,
    check: Annotated[
        bool,
        Option(
            "--check", help="Exit with 1 if the daemon is down, an input overdue or an alert stuck."
        ),
    ] = False,
    home: Home = None,
    config: ConfigFile = None,
) -> None:
    """Show what the models say now, and how fresh each input is."""
    from alerts.situation import load_situation
    from monitor import health, reading
    from monitor.cli import screens
    from storage import history, outbox

    folder = environment.home(home)
    with history.read(folder) as db:
        situation = load_situation(db, utc_now())
        state, tripped = health.check(db, folder, situation), outbox.tripped_rules(db)
        if json:
            held = [s for s in situation.series.values() if s.source or s.last_period]
            inputs = [{**vars(s), "stale": s.stale(situation.now)} for s in held]
            more = {"inputs": inputs, "tripped": tripped, **vars(state)}
            output.as_json(reading.as_data(situation) | more)
        elif check:
            output.say("\n".join(state.problems) or "ok")
        else:
            screens.status(situation, state, tripped)
    if check and state.problems:
        raise Exit(1)


@commands.command()
def sql(
    query: Annotated[str, Argument(help="For the views, try: SHOW TABLES")],
    format: Annotated[Format, Option(help="JSON is a list of row objects.")] = Format.table,
    home: Home = None,
    config: ConfigFile = None,
) -> None:
    """Run read-only SQL on the history. Times are UTC."""
    from storage import history

    names, rows = history.query(environment.home(home), query)
    if format == Format.json:
        keys = [
            f"{name}_{k}" if (k := names[:n].count(name)) else name for n, name in enumerate(names)
        ]
        output.as_json([dict(zip(keys, row, strict=True)) for row in rows])
    elif format == Format.csv:
        output.as_csv(names, rows)
    else:
        output.rows(names, rows)


@commands.command()
def forecast(
    as_of: Annotated[
        datetime | None, day_option("--as-of", "The end of this day, UTC. Default: now.")
    ] = None,
    model: Annotated[list[str] | None, Option(help="Also run this model. Repeat for more.")] = None,
    json: Json = False,
    home: Home = None,
    config: ConfigFile = None,
) -> None:
    """Show what the models say on what was known at the end of a day. Stores and sends nothing."""
    from monitor import reading
    from monitor.cli import screens
    from monitor.config.load import one_of
    from monitor.questions import asking

    with asking(home, config) as questions:
        more = [one_of(name, questions.config.models, "--model") for name in model or ()]
        moment = end_of(as_of.date()) if as_of else utc_now()
        situation = questions.as_of(moment, dict.fromkeys([*questions.main_models, *more]))
        if json:
            output.as_json(reading.as_data(situation))
        else:
            output.say(f"As of {moment:%A %Y-%m-%d}\n")
            screens.reading(situation)


@commands.command()
def explain(
    start: Annotated[datetime, day_option("--from", "The end of this day, UTC.")],
    end: Annotated[datetime | None, day_option("--to", "Default: now.")] = None,
    json: Json = False,
    home: Home = None,
    config: ConfigFile = None,
) -> None:
    """Split the change between two days by input and by cause: new data, revision or refit."""
    from models.base import ModelError
    from monitor.questions import asking

    first, last = end_of(start.date()), end_of(end.date()) if end else utc_now()
    if first.date() > last.date():
        raise UsageError("--from is after --to; swap them")
    found: dict[str, Any] = {"from": first.date(), "to": last.date()}
    with asking(home, config) as questions:
        situation = questions.situation(last, [])
        for role in ("recession", "gdp"):
            try:
                if (name := getattr(questions.config.general.headline, role)) is None:
                    raise ModelError(f"the config names no `headline.{role}` model")
                explained = questions.explain(name, min(first, last), last)
            except ModelError as error:
                found |= {role: None, f"{role}_reason": str(error)}
                text = f"No {role} explanation: {error}.\n"
            else:
                found[role] = explained.as_data()
                text = explained.as_text(situation, questions.config.model_infos[name])
            if not json:
                output.say(text)
    if json:
        output.as_json(found)


@commands.command()
def whatif(
    changes: Annotated[
        list[str], Argument(metavar="INPUT=VALUE...", help="A recession input, or any series.")
    ],
    json: Json = False,
    home: Home = None,
    config: ConfigFile = None,
) -> None:
    """Set or shift inputs, and see every model that reads them and where each rule would trip.

    A plain number sets: ads=-3, spread=-0.5, spread=50bp. A plus sign, or a sign with a unit,
    shifts: ads=+1, spread=-50bp, PAYEMS=-0.2%. So do ads+=1 and ads-=1. It changes nothing.
    """
    from monitor.cli import scenarios
    from monitor.questions import asking
    from monitor.scenario import Scenario

    with asking(home, config) as questions:
        scenario = Scenario(questions, utc_now(), changes)
        (scenarios.as_json if json else scenarios.as_text)(scenario)
