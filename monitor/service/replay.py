"""A replay of the rules over a span of a home's history."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from monitor.clock import utc_now
from monitor.config.keys import one_of
from monitor.config.schema import Config
from monitor.errors import UsageError
from monitor.pipeline import rule_replay
from storage import history


def between(
    home: Path, config: Config, names: Sequence[str], start: datetime, end: datetime
) -> rule_replay.Replayed:
    """Return a span of the replay of the named rules, or of all if none is named."""
    chosen = {one_of(name, config.rules, "--rule"): config.rules[name] for name in names}
    with history.read(home) as db:
        whole = rule_replay.run(replace(config, rules=chosen or config.rules), db, utc_now())
    replayed = whole.between(start, end)
    if replayed.span is None:
        raise UsageError(
            "there is no history for those dates. "
            "`nowcast run --once` fills it, for models with `history_from`."
        )
    return replayed
