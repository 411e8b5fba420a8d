"""The command that repairs a damaged store or history."""

from pathlib import Path

from click import argument, command

from monitor import liveness
from monitor.cli import output
from monitor.cli.options import PATH, home_option, unread_config_option
from monitor.clock import utc_now


@command()
@argument("file", type=PATH, required=False)
@home_option
@unread_config_option
def restore(file: Path | None, home: Path) -> None:
    """Rebuild a damaged store from the history, or from FILE, a backup of it.

    Stop the daemon first. The damaged files are kept. If the store is intact, only the history is
    written again.
    """
    from monitor.report import page
    from storage.restore import restore_store
    from storage.store import Store

    store = Store(home)
    with liveness.only_monitor(home):
        restored = restore_store(store, file, utc_now())
        page.publish(store, utc_now())
    if restored is None:
        output.say("The store is intact. The history has been published again from it.")
        return
    output.say(f"The store has been restored from {restored.source}.")
    if restored.kept_in:
        output.say(f"The files that it replaced are kept in {restored.kept_in}.")
    output.say("Start `nowcast run` again. It downloads whatever has been published since.")
