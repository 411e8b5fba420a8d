"""The commands about what is coming: `next`, `consensus` and `judge`."""

from datetime import datetime
from pathlib import Path

from click import IntRange, argument, command, option

from monitor import environment, lazy
from monitor.cli import output
from monitor.cli.options import (
    PATH,
    config_option,
    day_option,
    expiry,
    home_option,
    json_option,
    unread_config_option,
)
from monitor.clock import utc_now
from monitor.errors import UsageError


@command("next")
@option("--days", type=IntRange(0, 45), default=7, help="How far to look ahead. Default: 7.")
@json_option
@home_option
@config_option
def coming(days: int, json: bool, home: Path, config: Path | None) -> None:
    """Show the coming releases, what we expect of each, and what a surprise would do."""
    found = lazy.coming.releases(home, environment.config(config, home), utc_now(), days)
    if json:
        output.as_json(lazy.coming_display.as_data(found))
    else:
        output.show(lazy.coming_display.as_text(found))


@command()
@argument("prints", nargs=-1, metavar="[SERIES=VALUE]...")
@option("--file", type=PATH, metavar="FILE", help="A CSV file with series, value and period.")
@home_option
@config_option
def consensus(prints: tuple[str, ...], file: Path | None, home: Path, config: Path | None) -> None:
    """Record the consensus for coming prints, to be shown beside ours and scored.

    Each is in its market unit, as in RSAFS=+0.9% or PAYEMS=+180k, and is for the next print
    unless it names a period, as RSAFS@2019-04=+0.2% does. With none, it lists those recorded.
    """
    settings, now = environment.config(config, home), utc_now()
    if prints or file:
        standing = lazy.consensus.record(home, settings, now, prints, file)
    else:
        standing = lazy.consensus.standing(home, settings, now)
    output.show(lazy.consensus_and_judgements_display.consensus(standing))


# A negative number of points would otherwise be taken for an option.
@command(context_settings={"ignore_unknown_options": True})
@argument("nowcast", required=False)
@argument("points", type=float, required=False)
@option("--reason", help="Why, for the record. It is shown with the figure.")
@option("--for", "length", metavar="LENGTH", help="As in 12h, 3d or 2w.")
@day_option("--until", help="Through this day, UTC.")
@option("--period", help="The period to judge, as in 2019Q2. Default: the nearest.")
@option("--lift", is_flag=True, help="End the judgement now.")
@home_option
@unread_config_option
def judge(
    nowcast: str | None,
    points: float | None,
    reason: str | None,
    length: str | None,
    until: datetime | None,
    period: str | None,
    lift: bool,
    home: Path,
) -> None:
    """Add your judgement to a nowcast, in points, with a reason and an expiry.

    As in: judge gdp -0.3 --reason "Auto strike" --for 2w. The judged figure is shown beside the
    model's, and rules go on watching the model. With no NOWCAST, it lists the judgements.
    """
    now = utc_now()
    if nowcast and lift and points is None:
        lazy.judge.add(home, now, nowcast, period, 0.0, reason or "lifted", now)
        output.say("The judgement is lifted.")
    elif nowcast and points and not lift:
        lazy.judge.add(home, now, nowcast, period, points, reason or "", expiry(length, until))
    elif nowcast or lift:
        raise UsageError(
            "give a nowcast, and either points other than 0 (judge gdp -0.3) or --lift"
        )
    output.show(lazy.consensus_and_judgements_display.judgements(lazy.judge.standing(home, now)))
