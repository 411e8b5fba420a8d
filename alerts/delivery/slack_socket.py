"""Slack's Socket Mode: slash commands come in over one outbound connection, which is kept up."""

import json
import logging
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from html import unescape
from typing import Any

from slack_sdk.socket_mode import SocketModeClient
from slack_sdk.socket_mode.client import BaseSocketModeClient
from slack_sdk.socket_mode.request import SocketModeRequest
from slack_sdk.socket_mode.response import SocketModeResponse
from tenacity import RetryCallState, retry, retry_if_exception, stop_after_attempt

from alerts.delivery.route import DeliveryError
from alerts.delivery.slack import SILENT, post_to, translated_errors, web_client

log = logging.getLogger(__name__)

Message = dict[str, Any]
"""The body of a message, as Slack takes it."""

TIMEOUT_SECONDS = 10
PING_SECONDS = 2
"""The SDK gives up on a connection that has left four pings unanswered."""
CHECK_SECONDS = 0.2
LONGEST_PAUSE_SECONDS = 60
STEADY_SECONDS = 10
"""A connection that is lost sooner than this counts as a failed attempt."""
RESPONSE_ATTEMPTS = 3


@dataclass(frozen=True)
class SlashCommand:
    """What someone typed, and where."""

    envelope_id: str
    name: str
    """Such as `/nowcast`. A desk with two economies gives each app a name of its own."""
    text: str
    user_id: str
    user_name: str
    channel_id: str
    channel_name: str
    response_url: str = field(repr=False)
    """A secret: whoever holds it can post in the channel."""

    @classmethod
    def of(cls, request: SocketModeRequest) -> "SlashCommand":
        def read(key: str) -> str:
            return str(request.payload.get(key) or "")

        return cls(
            envelope_id=request.envelope_id,
            name=read("command") or "/nowcast",
            text=unescape(read("text")),
            user_id=read("user_id"),
            user_name=read("user_name") or read("user_id"),
            channel_id=read("channel_id"),
            channel_name=read("channel_name"),
            response_url=read("response_url"),
        )


class Connection:
    """Hands each slash command to a function, and acknowledges it with what that returns.

    The SDK's own reconnection is off: it has no growing pause, and it logs the connection's
    address, which holds a ticket.
    """

    def __init__(
        self,
        app_token: str,
        api_url: str | None,
        on_command: Callable[[SlashCommand], Message | None],
    ) -> None:
        self._on_command = on_command
        self._client = SocketModeClient(
            app_token,
            logger=SILENT,
            web_client=web_client(None, api_url, TIMEOUT_SECONDS),
            auto_reconnect_enabled=False,
            ping_interval=PING_SECONDS,
            concurrency=1,  # So commands are taken in the order in which they were typed.
            on_message_listeners=[self._hang_up_if_asked],
        )
        self._client.socket_mode_request_listeners.append(self._acknowledge)

    def keep_up(self, stopping: threading.Event) -> None:
        """Connect, and connect again whenever the connection is lost, until told to stop."""
        pause, reported = 0.0, None
        while not stopping.wait(pause):
            began = time.monotonic()
            try:
                self._connect()
            except DeliveryError as error:
                if str(error) != reported:
                    log.warning("cannot connect for commands", extra={"reason": error})
                reported = str(error)
            else:
                log.info("connected for commands")
                reported = None
                self._watch(stopping)
            if reported is None and time.monotonic() - began > STEADY_SECONDS:
                pause = 0
            else:
                pause = min(max(2 * pause, CHECK_SECONDS), LONGEST_PAUSE_SECONDS)
        self._client.close()

    def _connect(self) -> None:
        try:
            with translated_errors():
                self._client.connect_to_new_endpoint()  # It waits as long as a rate limit asks.
        except (KeyError, TypeError):  # The SDK takes any reply, even a proxy's, to name an error.
            raise DeliveryError("Slack's reply could not be read") from None
        if not self._client.is_connected():
            raise DeliveryError("Slack gave an address, but no WebSocket could be opened to it")

    def _watch(self, stopping: threading.Event) -> None:
        """Wait for the connection to end, and end it if a ping fails. The SDK waits for five."""
        while self._client.is_connected() and not stopping.wait(CHECK_SECONDS):
            session = self._client.current_session
            if session and session.consecutive_check_state_error_count:
                session.close()

    def _hang_up_if_asked(self, message: str) -> None:
        """Close a connection that Slack is recycling. The SDK then opens the next.

        Left open, it would keep the SDK's one reader from the next for up to three seconds.
        """
        if message.startswith("{") and json.loads(message).get("type") == "disconnect":
            self._client.disconnect()

    def _acknowledge(self, client: BaseSocketModeClient, request: SocketModeRequest) -> None:
        at_once = None
        try:
            if request.type == "slash_commands":
                at_once = self._on_command(SlashCommand.of(request))
        except Exception:
            log.exception("command not taken")
            return  # With no acknowledgement, Slack tells the asker that the command failed.
        client.send_socket_mode_response(SocketModeResponse(request.envelope_id, at_once))


def check_app_token(app_token: str, api_url: str | None) -> None:
    """Raise `DeliveryError` unless Slack gives an address for this token.

    It does not connect, since a second connection would take commands away from the daemon.
    """
    with translated_errors():
        web_client(None, api_url, TIMEOUT_SECONDS).apps_connections_open(app_token=app_token)


def _may_pass(error: BaseException) -> bool:
    return isinstance(error, DeliveryError) and error.refused is None


def _seconds_to_retry(state: RetryCallState) -> float:
    error = state.outcome.exception() if state.outcome else None
    if isinstance(error, DeliveryError) and error.wait_seconds:
        return min(error.wait_seconds, LONGEST_PAUSE_SECONDS)
    return state.attempt_number / 2


@retry(
    retry=retry_if_exception(_may_pass),
    wait=_seconds_to_retry,
    stop=stop_after_attempt(RESPONSE_ATTEMPTS),
    reraise=True,
)
def respond(command: SlashCommand, message: Message) -> None:
    """Send a message in answer to a command, or raise `DeliveryError`."""
    post_to(command.response_url, message, TIMEOUT_SECONDS)
