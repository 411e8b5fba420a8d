"""The commands that set the monitor up and run it: `run`, `demo`, `init` and `doctor`."""

import shlex
import shutil
import sys
from pathlib import Path

from click import IntRange, argument, command, option

from alerts import formatting
from monitor import environment, lazy
from monitor.cli import output
from monitor.cli.options import PATH, config_option, home_option, mirror_option
from monitor.clock import utc_now


@command()
@option("--once", is_flag=True, help="Make one pass over every source, and exit.")
@option("--no-wait", is_flag=True, help="With --once, leave slow fits and backfills for later.")
@home_option
@config_option
@mirror_option
def run(once: bool, no_wait: bool, home: Path, config: Path | None, mirror: str | None) -> None:
    """Poll, update the forecasts and send alerts, until stopped.

    Alerts go to SLACK_WEBHOOK_URL, or to SLACK_CHANNEL with SLACK_BOT_TOKEN, or else to the
    terminal. A single pass lists the sources that failed, and exits with 0 if it has a reading.
    """
    settings = environment.config(config, home)
    if not once:
        lazy.run.as_daemon(home, settings, mirror)
        return
    wait = None if no_wait else lazy.terminal.progress()
    result = lazy.run.one_pass(home, settings, mirror, _say_polling, wait)
    output.show(lazy.status_display.pass_summary(result))
    if result.alerts_waiting:
        output.warn(
            "Slack did not take every alert. The rest are kept, and go out on the next pass."
        )
    if not result.has_reading:
        advice = "`nowcast doctor` checks each source."
        if no_wait and settings.models and not settings.main_models:
            advice = "--no-wait skips models that no headline or rule uses. Run without it."
        output.warn(f"There is no reading. {advice}")
        sys.exit(1)


def _say_polling(sources: int) -> None:
    output.warn(f"Polling {formatting.count(sources, 'source')}...")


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
    lazy.demo.run_demo(folder, utc_now(), seed, output.say)
    by_path = Path(sys.argv[0]).name == "nowcast" and not shutil.which("nowcast")
    nowcast, home = shlex.quote(sys.argv[0] if by_path else "nowcast"), shlex.quote(str(folder))
    output.say(
        f"The simulated history is in {folder}. Open {folder / lazy.page.PAGE}, or try:\n"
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
    target = environment.write_config(path or config, home, example)
    flag = "" if target in (home / "config.toml", config) else f" --config {target}"
    output.say(f"Wrote {target}\nEdit it, then: nowcast run{flag}")


@command()
@option("--send", is_flag=True, help="Also send a test message.")
@home_option
@config_option
@mirror_option
def doctor(send: bool, home: Path, config: Path | None, mirror: str | None) -> None:
    """Check the config, each source, the store and Slack. Stores nothing."""
    findings = lazy.doctor.examine(home, config, mirror, send)
    output.table(
        ["Check", "", "Finding"],
        [[f.subject, "ok" if f.good else "PROBLEM", f.text] for f in findings],
    )
    if not all(finding.good for finding in findings):
        sys.exit(1)
