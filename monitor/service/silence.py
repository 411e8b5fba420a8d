"""Muting a rule or an outage, and lifting or listing such silences."""

import re
from datetime import datetime, timedelta
from pathlib import Path

from monitor.clock import utc_now
from monitor.config.keys import one_of
from monitor.config.schema import Config
from monitor.errors import UsageError
from monitor.report import page
from storage import history, outbox
from storage.alert_records import Silence
from storage.store import Store

UNITS = {"m": "minutes", "h": "hours", "d": "days", "w": "weeks"}


def in_force(home: Path) -> list[Silence]:
    with history.read(home) as db:
        return list(outbox.silences(db, utc_now()).values())


def begin(
    home: Path, config: Config, subject: str, reason: str, until: datetime | timedelta
) -> Silence:
    """Mute a rule or a series until a moment, or for a length of time."""
    now = utc_now()
    one_of(subject, [*config.rules, *config.series], "silence")
    if not reason.strip():
        raise UsageError("say why with --reason, for whoever wonders later")
    expires = now + until if isinstance(until, timedelta) else until
    if expires <= now:
        raise UsageError("that silence would already have ended")
    return _store(home, Silence(subject, reason, now, expires), lifts=False)


def lift(home: Path, config: Config, subject: str, reason: str) -> Silence:
    """End a silence now."""
    now = utc_now()
    one_of(subject, [*config.rules, *config.series], "silence")
    return _store(home, Silence(subject, reason or "lifted", now, now), lifts=True)


def read_length(text: str) -> timedelta:
    """Return the length of time that is written as `90m`, `12h`, `3d` or `2w`."""
    match = re.fullmatch(r"(\d{1,4})\s*([mhdw])", text.strip().lower())
    if match is None:
        raise UsageError(f"cannot read --for {text}. Write it as 90m, 12h, 3d or 2w.")
    return timedelta(**{UNITS[match[2]]: int(match[1])})


def _store(home: Path, silence: Silence, lifts: bool) -> Silence:
    store = Store(home)
    with store.transaction() as db:
        if lifts and silence.subject not in outbox.silences(db, silence.expires_at):
            raise UsageError(f"{silence.subject} is not silenced")
        outbox.add_silence(db, silence)
    page.publish(store, utc_now())
    return silence
