"""The command that mutes a rule or an outage."""

import re
from datetime import datetime, timedelta
from pathlib import Path

from click import argument, command, option

from alerts import formatting
from monitor import environment
from monitor.cli import output
from monitor.cli.options import (
    config_option,
    day_option,
    home_option,
)
from monitor.clock import end_of, utc_now
from monitor.errors import UsageError

UNITS = {"m": "minutes", "h": "hours", "d": "days", "w": "weeks"}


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
    from monitor.report import page
    from storage import outbox
    from storage.alert_records import Silence
    from storage.store import Store

    now = utc_now()
    if subject is None:
        _list(home, now)
        return
    settings = environment.config(config, home)
    one_of(subject, [*settings.rules, *settings.series], "silence")
    if not lift and not (reason and reason.strip()):
        raise UsageError("say why with --reason, for whoever wonders later")
    expires, store = now if lift else _expiry(now, length, until), Store(home)
    with store.transaction() as db:
        if lift and subject not in outbox.silences(db, now):
            raise UsageError(f"{subject} is not silenced")
        outbox.add_silence(db, Silence(subject, reason or "lifted", now, expires))
    page.publish(store, now)
    ends = formatting.stamp(expires, settings.general.timezone)
    output.say(f"{subject} is {'no longer silenced' if lift else f'silenced until {ends}'}.")


def _list(home: Path, now: datetime) -> None:
    from storage import history, outbox

    with history.read(home) as db:
        silences = outbox.silences(db, now).values()
    if rows := [[s.subject, f"{s.expires_at:%Y-%m-%d %H:%M}", s.reason] for s in silences]:
        output.table(["Silenced", "Until (UTC)", "Reason"], rows)
    else:
        output.say("Nothing is silenced.")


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
