"""A route is a way to reach people: Slack, or the terminal."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import ClassVar, Literal

from alerts import formatting
from storage.alert_records import Alert

Refused = Literal["message", "channel", "thread"]


class DeliveryError(Exception):
    """A post was not accepted, or got no answer. The text holds no secret."""

    def __init__(
        self,
        reason: str,
        *,
        code: str | None = None,
        refused: Refused | None = None,
        wait_seconds: float | None = None,
    ) -> None:
        super().__init__(reason)
        self.code = code
        """Slack's name for the error."""
        self.refused = refused
        """The part of the post that must change. None means that it may get through later."""
        self.wait_seconds = wait_seconds


@dataclass(frozen=True)
class Receipt:
    """Slack's ids for a posted message and its channel. Only a bot is given them."""

    channel: str | None = None
    ts: str | None = None


@dataclass(frozen=True)
class Post:
    """An alert, and how to send it."""

    alert: Alert
    thread: Receipt | None = None
    plain: bool = False
    """Send the text without blocks."""

    def at_top_level(self) -> "Post":
        return replace(self, thread=None)

    def in_default_channel(self) -> "Post":
        return replace(self, alert=replace(self.alert, channel=None), thread=None)


class Route(ABC):
    name: ClassVar[str]
    gap_seconds: ClassVar[float] = 1
    """The pause between two posts."""
    uploads: ClassVar[bool] = False

    @abstractmethod
    def send(self, post: Post) -> Receipt: ...

    def address(self, channel: str | None) -> str | None:
        """Return where a post for this channel is sent. None if all posts go to one place."""
        return None

    def channel_ids(self) -> dict[str, str]:
        """Return the id of each channel by its address, where the route can look them up."""
        return {}

    def find(self, post: Post, channel_ids: Mapping[str, str]) -> Receipt | None:
        """Return an earlier attempt that got through after all, where the route can tell."""
        return None

    def upload(self, picture: bytes, title: str, thread: Receipt) -> None:
        raise DeliveryError(f"the {self.name} route takes no pictures", refused="message")


class Terminal(Route):
    name = "terminal"
    gap_seconds = 0

    def __init__(self, write: Callable[[str], None]) -> None:
        self._write = write

    def send(self, post: Post) -> Receipt:
        self._write(as_text(post.alert))
        return Receipt()


def as_text(alert: Alert) -> str:
    """Return an alert as plain text, with its tables indented."""
    lines = [alert.headline]
    for section in alert.sections:
        if section.style == "table":
            lines += [f"  {row}" for row in section.text.splitlines()]
        else:
            lines.append(section.text)
    if alert.id:
        lines.append(f"Alert {alert.id}.")
    return formatting.printable("\n".join(lines))
