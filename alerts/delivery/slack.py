"""Slack, by webhook or bot token.

The SDK's own retries are off: they post twice when a reply is lost.
"""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC
from http.client import HTTPException
from typing import Any

from slack_sdk import WebClient, WebhookClient
from slack_sdk.errors import SlackApiError, SlackClientError
from slack_sdk.webhook import WebhookResponse

from alerts.delivery.blocks import payload
from alerts.delivery.route import DeliveryError, Post, Receipt, Refused, Route
from storage.alert_records import Alert

log = logging.getLogger(__name__)

TIMEOUT_SECONDS = 30
"""A post that is given up on may still appear, and a webhook cannot check, so this is generous."""
LONGEST_RETRY_AFTER_SECONDS = 3600
CLOCK_SKEW_SECONDS = 600
REFUSED: dict[str, Refused] = {
    "invalid_blocks": "message",
    "invalid_blocks_format": "message",
    "invalid_metadata_format": "message",
    "invalid_metadata_schema": "message",
    "invalid_payload": "message",
    "metadata_too_large": "message",
    "msg_blocks_too_long": "message",
    "msg_too_long": "message",
    "no_text": "message",
    "channel_not_found": "channel",
    "is_archived": "channel",
    "not_in_channel": "channel",
    "cannot_reply_to_message": "thread",
    "restricted_action_non_threadable_channel": "thread",
    "restricted_action_thread_locked": "thread",
    "thread_not_found": "thread",
}
"""The part of a post that each of Slack's errors is about."""
HISTORY_UNREADABLE = {
    "channel_not_found",
    "missing_scope",
    "not_allowed_token_type",
    "not_in_channel",
    "thread_not_found",
    "unknown_method",
}

# The SDK logs URLs and bodies, and a webhook's URL is its secret.
SILENT = logging.Logger("slack", level=logging.CRITICAL + 1)


class Webhook(Route):
    name = "webhook"

    def __init__(self, url: str) -> None:
        self._url = url

    def send(self, post: Post) -> Receipt:
        body = {**payload(post.alert, post.plain), "unfurl_links": False}
        reply = post_to(self._url, body, TIMEOUT_SECONDS)
        if reply.body.strip() != "ok":
            raise _refusal(reply.status_code, reply.body.strip(), reply.headers)
        return Receipt()


class Bot(Route):
    name = "bot"
    uploads = True

    def __init__(self, token: str, channel: str, api_url: str | None = None) -> None:
        self._channel = channel
        self._client = web_client(token, api_url, TIMEOUT_SECONDS)

    def address(self, channel: str | None) -> str:
        return channel_address(channel or self._channel)

    def send(self, post: Post) -> Receipt:
        request = payload(post.alert, post.plain)
        if post.thread:
            # A reply that is not broadcast stays out of the channel, where nobody would see it.
            request |= {"thread_ts": post.thread.ts, "reply_broadcast": True}
        with translated_errors():
            reply = self._client.chat_postMessage(
                channel=self._channel_of(post),
                metadata=_metadata(post.alert),
                unfurl_links=False,
                **request,
            )
        return Receipt(reply["channel"], reply["ts"])

    def channel_ids(self) -> dict[str, str]:
        ids = {}
        try:
            with translated_errors():
                kinds = "public_channel,private_channel"
                for page in self._client.users_conversations(types=kinds, limit=200):
                    for channel in page.get("channels", []):
                        ids[channel_address(channel["name"])] = channel["id"]
        except DeliveryError as error:
            log.info("cannot look up channels by name", extra={"reason": error})
        return ids

    def find(self, post: Post, channel_ids: Mapping[str, str]) -> Receipt | None:
        # Posting takes a name, but history takes only an id.
        address = self.address(self._channel_of(post))
        channel = channel_ids.get(address, address)
        if is_channel_id(channel):
            return self._find_in(channel, post)
        for known in filter(is_channel_id, dict.fromkeys([self._channel, *channel_ids.values()])):
            receipt = self._find_in(known, post)  # The name may be that of any of these.
            if receipt:
                return receipt
        return None

    def _find_in(self, channel_id: str, post: Post) -> Receipt | None:
        try:
            with translated_errors():
                for message in self._messages_since(post, channel_id):
                    if message.get("metadata") == _metadata(post.alert):
                        return Receipt(channel_id, message["ts"])
        except DeliveryError as error:
            # A rare duplicate is better than an alert held back for want of a scope.
            if error.code not in HISTORY_UNREADABLE:
                raise
            log.warning("cannot check for a duplicate", extra={"reason": error})
        return None

    def upload(self, picture: bytes, title: str, thread: Receipt) -> None:
        with translated_errors():
            self._client.files_upload_v2(
                file=picture,
                filename="chart.png",
                title=title,
                channel=thread.channel,
                thread_ts=thread.ts,
            )

    def identify(self) -> str:
        """Return the bot's name and workspace. Given a channel id, check that it can be read."""
        with translated_errors():
            reply = self._client.auth_test()
            if is_channel_id(self._channel):
                self._client.conversations_history(channel=self._channel, limit=1)
        return f"{reply.get('user')} in {reply.get('team')}"

    def _channel_of(self, post: Post) -> str:
        if post.thread and post.thread.channel:
            return post.thread.channel
        return post.alert.channel or self._channel

    def _messages_since(self, post: Post, channel_id: str) -> Iterator[dict[str, Any]]:
        """Yield what has been posted in a post's thread or channel since its alert was written."""
        oldest = post.alert.created_at.replace(tzinfo=UTC).timestamp() - CLOCK_SKEW_SECONDS
        search: dict[str, Any] = {
            "channel": channel_id,
            "oldest": f"{oldest:.6f}",
            "include_all_metadata": True,
        }
        if post.thread and post.thread.ts:
            pages = self._client.conversations_replies(ts=post.thread.ts, **search)
        else:
            pages = self._client.conversations_history(**search)
        for page in pages:
            yield from page["messages"]


def web_client(token: str | None, api_url: str | None, timeout_seconds: int) -> WebClient:
    url = api_url or WebClient.BASE_URL
    return WebClient(token, url, timeout_seconds, retry_handlers=[], logger=SILENT)


def post_to(url: str, body: dict[str, Any], timeout_seconds: int) -> WebhookResponse:
    """Post to a webhook or a command's response address, or raise `DeliveryError`."""
    client = WebhookClient(url, timeout_seconds, retry_handlers=[], logger=SILENT)
    with translated_errors():
        reply = client.send_dict(body)
    if reply.status_code != 200:
        raise _refusal(reply.status_code, reply.body.strip(), reply.headers)
    return reply


def is_channel_id(channel: str) -> bool:
    """Return whether this is an id such as C0123ABCD. Slack's channel names are in lower case."""
    return channel.isalnum() and channel.isupper()


def channel_address(channel: str) -> str:
    """Return a channel's id, or its name with the `#` that the user may have left out."""
    if is_channel_id(channel):
        return channel
    return "#" + channel.removeprefix("#").lower()


def _metadata(alert: Alert) -> dict[str, Any]:
    """Return what identifies an alert in Slack. The time tells apart two homes in one channel."""
    about = {"id": str(alert.id), "created_at": alert.created_at.isoformat()}
    return {"event_type": "nowcast_alert", "event_payload": about}


@contextmanager
def translated_errors() -> Iterator[None]:
    """Raise the SDK's errors as `DeliveryError`, without their text, which can quote a secret."""
    try:
        yield
    except SlackApiError as error:
        reply = error.response
        if hasattr(reply, "status_code"):
            code = reply.data.get("error", "") if isinstance(reply.data, dict) else ""
            raise _refusal(reply.status_code, code, reply.headers) from None
        raise DeliveryError("Slack's reply could not be read") from None
    except (OSError, HTTPException, SlackClientError, ValueError) as error:
        reason = getattr(error, "reason", error)
        kind = type(reason if isinstance(reason, Exception) else error).__name__
        raise DeliveryError(f"no answer from Slack ({kind})") from None


def _refusal(status: int, code: str, headers: Mapping[str, Any]) -> DeliveryError:
    """Return the error for a reply of Slack's."""
    if not (code.isidentifier() and len(code) < 60):  # Perhaps a proxy's page, quoting the URL.
        code = "an unexpected reply"
    return DeliveryError(
        f"Slack answered {status}: {code}",
        code=code,
        refused=REFUSED.get(code),
        wait_seconds=_retry_after_seconds(headers),
    )


def _retry_after_seconds(headers: Mapping[str, Any]) -> int | None:
    for name, value in headers.items():
        if name.lower() == "retry-after" and str(value).isdecimal():
            return min(int(value), LONGEST_RETRY_AFTER_SECONDS)
    return None
