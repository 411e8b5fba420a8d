"""Commands that set the monitor up and run it."""

import logging
import shlex
import shutil
import sys
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from click import IntRange, argument, command, option

from monitor import environment
from monitor.cli import output
from monitor.cli.options import (
    PATH,
    config_option,
    home_option,
    mirror_option,
)
from monitor.errors import UsageError

if TYPE_CHECKING:
    from monitor.pipeline.cycle import Monitor


@command()
@option("--once", is_flag=True, help="Make one pass over every source, and exit.")
@option(
    "--no-wait",
    is_flag=True,
    help="With --once, leave slow fits and backfills for later.",
)
@home_option
@config_option
@mirror_option
def run(once: bool, no_wait: bool, home: Path, config: Path | None, mirror: str | None) -> None:
    """Poll, update the forecasts and send alerts, until stopped.

    Alerts go to SLACK_WEBHOOK_URL, or to SLACK_CHANNEL with SLACK_BOT_TOKEN, or else to the
    terminal. A single pass lists the sources that failed, and exits with 0 if it has a reading.
    """
    from monitor import liveness
    from monitor.clock import utc_now
    from monitor.pipeline.cycle import Monitor
    from monitor.running import logs
    from monitor.running.damage import report_damage
    from monitor.running.heartbeat import Heartbeat
    from storage.store import Store, StoreDamagedError

    settings, route = environment.config(config, home), environment.route()
    heartbeat = Heartbeat(environment.url("NOWCAST_HEARTBEAT_URL"))
    logs.configure(logging.WARNING if once else logging.INFO)
    store = Store(home)
    with liveness.only_monitor(home), closing(environment.web(settings, mirror)) as web:
        try:
            monitor = Monitor(settings, store, web, route, utc_now)
            if once:
                _one_pass(monitor, heartbeat.ping, wait=not no_wait)
            else:
                from monitor.running.daemon import Daemon

                Daemon(monitor, heartbeat).run()
        except StoreDamagedError as error:
            report_damage(error, route, utc_now())
            raise


def _one_pass(monitor: "Monitor", ping: Callable[[], None], wait: bool) -> None:
    from alerts import formatting
    from alerts.outlook import load_outlook
    from monitor.cli import screens
    from monitor.running import once
    from monitor.running.worker import Worker

    output.warn(f"Polling {formatting.count(len(monitor.intake.sources), 'source')}...")
    first = once.poll_everything(monitor)
    cycle = once.wait_for_slack(monitor, first)
    if wait:
        cycle = once.finish_backfills(monitor, cycle)
    cycle = once.read_calendars(monitor, cycle)
    if cycle.healthy:
        ping()
    if wait:
        with output.progress() as show, closing(Worker(once.PROCESSES)) as worker:
            cycle = once.wait_for_worker(monitor, cycle, worker, show)
    monitor.publish()
    with monitor.store.session() as db:
        outlook = load_outlook(db, monitor.clock())
    screens.pass_summary(outlook, first.poll_records)
    if cycle.retry_at:
        output.warn(
            "Slack did not take every alert. The rest are kept, and go out on the next pass."
        )
    held = any(status.last_period for status in outlook.series.values())
    main = monitor.config.main_models or outlook.models
    if not (any(map(outlook.current, main)) if main else held):
        output.warn("There is no reading. `nowcast doctor` checks each source.")
        sys.exit(1)


@command()
@option(
    "--folder",
    type=PATH,
    default="demo-home",
    show_default=True,
    help="Where to leave the demo's history and page.",
)
@option("--seed", type=IntRange(0), default=7, help="Another seed is another economy.")
def demo(folder: Path, seed: int) -> None:
    """Watch a simulated economy go into a downturn and out, offline.

    It ignores your home, config and Slack settings.
    """
    from monitor.clock import utc_now
    from monitor.demo import run_demo
    from monitor.report.page import PAGE

    run_demo(folder, utc_now(), seed, output.say)
    by_path = Path(sys.argv[0]).name == "nowcast" and not shutil.which("nowcast")
    nowcast, home = shlex.quote(sys.argv[0] if by_path else "nowcast"), shlex.quote(str(folder))
    output.say(
        f"The simulated history is in {folder}. Open {folder / PAGE}, or try:\n"
        f"  {nowcast} status --home {home}\n"
        f'  {nowcast} sql --home {home} "SELECT created_at::DATE AS day, headline FROM alerts"'
    )


@command()
@argument("path", type=PATH, required=False)
@option("--example", help="Start from a packaged example, such as uk or uzbekistan.")
@home_option
@config_option
def init(path: Path | None, example: str | None, home: Path, config: Path | None) -> None:
    """Write a config file to edit. An existing file is never overwritten.

    Without a PATH, it goes where `run` will look.
    """
    examples = {file.stem: file for file in sorted(environment.packaged("examples").glob("*.toml"))}
    if example is not None and example.lower() not in examples:
        raise UsageError(f"there is no example `{example}`. Use one of: {', '.join(examples)}.")
    source = examples[example.lower()] if example else environment.packaged("config.toml")
    usual = home / "config.toml"
    target = (path or config or usual).expanduser()
    target = target / "config.toml" if target.is_dir() else target
    if target.exists():
        raise UsageError(f"{target} already exists. Edit it, or give another path.")
    target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    target.write_bytes(source.read_bytes())
    flag = "" if target in (usual, config) else f" --config {target}"
    output.say(f"Wrote {target}\nEdit it, then: nowcast run{flag}")


@command()
@option("--send", is_flag=True, help="Also send a test message.")
@home_option
@config_option
@mirror_option
def doctor(send: bool, home: Path, config: Path | None, mirror: str | None) -> None:
    """Check the config, each source, the store and Slack. Stores nothing."""
    from monitor.questions.doctor import examine

    findings = examine(home, config, mirror, send)
    output.table(
        ["Check", "", "Finding"],
        [[f.subject, "ok" if f.good else "PROBLEM", f.text] for f in findings],
    )
    if not all(finding.good for finding in findings):
        sys.exit(1)
