"""The channels in which commands are served."""

import math
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from alerts.delivery.slack import channel_address, is_channel_id
from alerts.delivery.slack_socket import SlashCommand
from storage import history, outbox
from storage.records import StoreError

NOT_NAMES = ("directmessage", "privategroup")
"""What Slack gives in place of the name of a conversation that is not public."""
IDS_KEPT_SECONDS = 5


class Channels:
    """The configured channels, each an id or a `#name`. The first is the default one."""

    def __init__(self, home: Path, addresses: Sequence[str]) -> None:
        self._home, self._addresses = home, addresses
        self._ids: dict[str, str] = {}
        self._ids_read_at = -math.inf

    def serve(self, command: SlashCommand) -> bool:
        """Return whether a command was typed in one of these channels."""
        return any(self.typed_in(command, address) for address in self._addresses)

    def typed_in(self, command: SlashCommand, channel: str | None) -> bool:
        """Return whether a command was typed in a given channel. None is the default one."""
        address = channel_address(channel or self._addresses[0])
        if is_channel_id(address):
            return command.channel_id == address
        if command.channel_name not in NOT_NAMES and address == f"#{command.channel_name}":
            return True
        return command.channel_id == self._known_ids().get(address)

    def _known_ids(self) -> dict[str, str]:
        """Return the id that Slack gave for each name when an alert was posted to it."""
        if time.monotonic() - self._ids_read_at > IDS_KEPT_SECONDS:
            with suppress(StoreError), history.read(self._home) as db:
                self._ids = outbox.channel_ids(db, self._addresses[0])
            self._ids_read_at = time.monotonic()
        return self._ids
