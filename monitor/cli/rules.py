"""Commands about rules and alerts."""

import re
from datetime import datetime, timedelta
from typing import Annotated

from typer import Argument, Exit, Option, Typer

from alerts import words
from monitor import environment
from monitor.cli import output
from monitor.cli.options import ConfigFile, Home, Json, day_option
from monitor.clock import end_of, utc_now
from monitor.errors import UsageError

commands = Typer()

UNITS = {"m": "minutes", "h": "hours", "d": "days", "w": "weeks"}


@commands.command()
def replay(
    start: Annotated[
        datetime | None, day_option("--from", "Default: the start of the history.")
    ] = None,
    end: Annotated[datetime | None, day_option("--to", "Default: now.")] = None,
    rule: Annotated[list[str] | None, Option(help="Only this rule. Repeat for more.")] = None,
    messages: Annotated[bool, Option("--messages", help="Print the messages themselves.")] = False,
    json: Json = False,
    home: Home = None,
    config: ConfigFile = None,
) -> None:
    """Run the configured rules over history: firings, lead times, false alarms and posts a year.

    It reads the stored weekly history, which the first `run` fills. It stores and sends nothing.
    """
    from dataclasses import replace

    from monitor import replay as replaying
    from monitor.cli import replays
    from monitor.config.load import one_of
    from storage import history

    folder = environment.home(home)
    settings = environment.config(config, folder)
    if rule:
        settings = replace(
            settings,
            rules={name: settings.rules[one_of(name, settings.rules, "--rule")] for name in rule},
        )
    first, last = start or datetime.min, end_of(end.date()) if end else datetime.max
    if first > last:
        raise UsageError("--from is after --to; swap them")
    with history.read(folder) as db:
        replayed = replaying.run(settings, db, utc_now()).between(first, last)
    if replayed.span is None:
        raise UsageError(
            "there is no history for those dates. "
            "`nowcast run --once` fills it, for models with `history_from`."
        )
    (replays.as_json if json else replays.as_text)(replayed, messages)


@commands.command()
def silence(
    subject: Annotated[
        str | None,
        Argument(help="A rule, or a series whose outage you know of. Leave out to list."),
    ] = None,
    length: Annotated[
        str | None, Option("--for", metavar="LENGTH", help="As in 90m, 12h, 3d or 2w.")
    ] = None,
    until: Annotated[datetime | None, day_option("--until", "Through this day, UTC.")] = None,
    reason: Annotated[str | None, Option(help="Why, for the record.")] = None,
    lift: Annotated[bool, Option("--lift", help="End the silence now.")] = False,
    home: Home = None,
    config: ConfigFile = None,
) -> None:
    """Mute a rule or a source's outage, with a reason and an expiry. Muted alerts are stored."""
    from monitor.config.load import one_of
    from storage import history, outbox
    from storage.records import Silence
    from storage.store import Store

    folder, now = environment.home(home), utc_now()
    if subject is None:
        with history.read(folder) as db:
            rows = [
                [s.subject, f"{s.expires_at:%Y-%m-%d %H:%M}", s.reason]
                for s in outbox.silences(db, now).values()
            ]
        if rows:
            output.table(["Silenced", "Until (UTC)", "Reason"], rows)
        else:
            output.say("Nothing is silenced.")
        return
    settings = environment.config(config, folder)
    one_of(subject, [*settings.rules, *settings.series], "silence")
    if not lift and not (reason and reason.strip()):
        raise UsageError("say why with --reason, for whoever wonders later")
    expires = now if lift else _expiry(now, length, until)
    store = Store(folder)
    with store.transaction() as db:
        if lift and subject not in outbox.silences(db, now):
            raise UsageError(f"{subject} is not silenced")
        outbox.add_silence(db, Silence(subject, reason or "lifted", now, expires))
    store.publish()
    output.say(
        f"{subject} is "
        + (
            "no longer silenced."
            if lift
            else f"silenced until {words.stamp(expires, settings.general.timezone)}."
        )
    )


@commands.command()
def audit(
    id: Annotated[int, Argument(help="The number at the end of the alert.")],
    json: Json = False,
    home: Home = None,
    config: ConfigFile = None,
) -> None:
    """Show the evidence behind one alert, and recompute it. Exits with 1 if that does not match."""
    from monitor.audit import gather
    from monitor.cli import audits
    from storage import history

    folder = environment.home(home)
    with history.read(folder) as db:
        evidence = gather(environment.config(config, folder), folder, db, id)
    (output.as_json if json else audits.as_text)(evidence)
    if not all(checked.matches for checked in evidence.forecasts):
        raise Exit(1)


def _expiry(now: datetime, length: str | None, until: datetime | None) -> datetime:
    if (length is None) == (until is None):
        raise UsageError("give either --for, as in --for 3d, or --until a day")
    if until is not None:
        expires = end_of(until.date())
    elif match := re.fullmatch(r"(\d{1,4})\s*([mhdw])", (length or "").strip().lower()):
        expires = now + timedelta(**{UNITS[match[2]]: int(match[1])})
    else:
        raise UsageError(f"cannot read --for {length}. Write it as 90m, 12h, 3d or 2w.")
    if expires <= now:
        raise UsageError("that silence would already have ended")
    return expires
