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

from alerts.delivery.blocks import payload
from alerts.delivery.route import DeliveryError, Post, Receipt, Route
from storage.alert_records import Alert

log = logging.getLogger(__name__)

TIMEOUT_SECONDS = 10
OUR_PAYLOAD = (
    "invalid_blocks",
    "invalid_metadata",
    "invalid_payload",
    "msg_",
    "no_text",
    "metadata_too",
)
CHANNEL_GONE = ("channel_not_found", "not_in_channel", "is_archived")
CANNOT_READ = (
    "missing_scope",
    "channel_not_found",
    "not_in_channel",
    "not_allowed",
    "thread_not",
    "unknown_method",
)

# The SDK logs URLs and bodies, and a webhook's URL is its secret.
SILENT = logging.Logger("slack", level=logging.CRITICAL + 1)


class Webhook(Route):
    name = "webhook"

    def __init__(self, url: str) -> None:
        self._client = WebhookClient(url, timeout=TIMEOUT_SECONDS, retry_handlers=[], logger=SILENT)

    def send(self, post: Post) -> Receipt:
        with _translated():
            reply = self._client.send_dict(
                {**payload(post.alert, post.plain), "unfurl_links": False}
            )
        if reply.status_code != 200 or reply.body.strip() != "ok":
            raise _refusal(reply.status_code, reply.body.strip(), reply.headers)
        return Receipt()


class Bot(Route):
    name = "bot"
    uploads = True

    def __init__(self, token: str, channel: str, api_url: str | None = None) -> None:
        self._channel = channel
        self._client = WebClient(
            token, api_url or WebClient.BASE_URL, TIMEOUT_SECONDS, retry_handlers=[], logger=SILENT
        )

    def send(self, post: Post) -> Receipt:
        with _translated():
            reply = self._client.chat_postMessage(
                channel=self._where(post),
                thread_ts=post.thread.ts if post.thread else None,
                metadata=_label(post.alert),
                unfurl_links=False,
                **payload(post.alert, post.plain),
            )
        return Receipt(reply["channel"], reply["ts"])

    def find(self, post: Post, channel_id: str | None) -> Receipt | None:
        channel = self._where(post)
        if not post.thread and channel_id and not channel.isupper():
            channel = channel_id  # History takes only ids; posting takes names too.
        oldest = post.alert.created_at.replace(tzinfo=UTC).timestamp() - 600
        search: dict[str, Any] = {
            "channel": channel,
            "oldest": f"{oldest:.6f}",
            "include_all_metadata": True,
        }
        try:
            with _translated():
                if post.thread and post.thread.ts:
                    pages = self._client.conversations_replies(ts=post.thread.ts, **search)
                else:
                    pages = self._client.conversations_history(**search)
                for page in pages:
                    for message in page["messages"]:
                        if message.get("metadata") == _label(post.alert):
                            return Receipt(channel, message["ts"])
        except DeliveryError as error:
            # A rare duplicate is better than an alert held back for want of a scope.
            if not any(reason in str(error) for reason in CANNOT_READ):
                raise
            log.warning("cannot check for a duplicate", extra={"reason": error})
        return None

    def upload(self, picture: bytes, title: str, thread: Receipt) -> None:
        with _translated():
            self._client.files_upload_v2(
                file=picture,
                filename="chart.png",
                title=title,
                channel=thread.channel,
                thread_ts=thread.ts,
            )

    def identify(self) -> str:
        """Who the token is. Given the channel's id, this also proves that it can be searched."""
        with _translated():
            reply = self._client.auth_test()
            if self._channel.isupper():
                self._client.conversations_history(channel=self._channel, limit=1)
        return f"{reply.get('user')} in {reply.get('team')}"

    def _where(self, post: Post) -> str:
        return (post.thread and post.thread.channel) or post.alert.channel or self._channel


def _label(alert: Alert) -> dict[str, Any]:
    """The time tells apart two homes that post to one channel."""
    about = {"id": str(alert.id), "created_at": alert.created_at.isoformat()}
    return {"event_type": "nowcast_alert", "event_payload": about}


@contextmanager
def _translated() -> Iterator[None]:
    """The lower errors' own words can quote the URL or the token, so only their kind is kept."""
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
    code = code if code.isidentifier() and len(code) < 60 else "an unexpected reply"
    wait = str({name.lower(): value for name, value in headers.items()}.get("retry-after", ""))
    return DeliveryError(
        f"Slack answered {status}: {code}",
        for_good=code.startswith(OUR_PAYLOAD),
        channel_gone=code in CHANNEL_GONE,
        wait_seconds=min(int(wait), 3600) if wait.isdecimal() else None,
    )
