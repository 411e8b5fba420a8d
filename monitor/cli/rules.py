"""Commands about rules and alerts."""

import re
import sys
from datetime import datetime, timedelta
from pathlib import Path

from click import argument, command, option

from alerts import words
from monitor import environment
from monitor.cli import output
from monitor.cli.options import (
    config_option,
    day_option,
    home_option,
    json_option,
)
from monitor.clock import end_of, utc_now
from monitor.errors import UsageError

UNITS = {"m": "minutes", "h": "hours", "d": "days", "w": "weeks"}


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

    from monitor import replay as replaying
    from monitor.cli import replays
    from monitor.config.keys import one_of
    from storage import history

    settings = environment.config(config, home)
    if rule:
        settings = replace(
            settings,
            rules={name: settings.rules[one_of(name, settings.rules, "--rule")] for name in rule},
        )
    first, last = start or datetime.min, end_of(end.date()) if end else datetime.max
    if first > last:
        raise UsageError("--from is after --to; swap them")
    with history.read(home) as db:
        replayed = replaying.run(settings, db, utc_now()).between(first, last)
    if replayed.span is None:
        raise UsageError(
            "there is no history for those dates. "
            "`nowcast run --once` fills it, for models with `history_from`."
        )
    (replays.as_json if json else replays.as_text)(replayed, messages)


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
    from monitor.config.keys import one_of
    from storage import history, outbox
    from storage.records import Silence
    from storage.store import Store

    now = utc_now()
    if subject is None:
        with history.read(home) as db:
            rows = [
                [s.subject, f"{s.expires_at:%Y-%m-%d %H:%M}", s.reason]
                for s in outbox.silences(db, now).values()
            ]
        if rows:
            output.table(["Silenced", "Until (UTC)", "Reason"], rows)
        else:
            output.say("Nothing is silenced.")
        return
    settings = environment.config(config, home)
    one_of(subject, [*settings.rules, *settings.series], "silence")
    if not lift and not (reason and reason.strip()):
        raise UsageError("say why with --reason, for whoever wonders later")
    expires = now if lift else _expiry(now, length, until)
    store = Store(home)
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


@command()
@argument("id", type=int)
@json_option
@home_option
@config_option
def audit(id: int, json: bool, home: Path, config: Path | None) -> None:
    """Show the evidence behind one alert, and recompute it. Exits with 1 if that does not match.

    ID is the number at the end of the alert.
    """
    from monitor.audit import gather
    from monitor.cli import audits
    from storage import history

    with history.read(home) as db:
        evidence = gather(environment.config(config, home), home, db, id)
    (output.as_json if json else audits.as_text)(evidence)
    if not all(checked.matches for checked in evidence.forecasts):
        sys.exit(1)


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
