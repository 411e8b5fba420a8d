"""What the outbox needs of a way to reach people."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import ClassVar

from alerts import formatting
from storage.alert_records import Alert


class DeliveryError(Exception):
    """The text holds no secret. `for_good` means that this message will never be accepted."""

    def __init__(
        self,
        reason: str,
        *,
        for_good: bool = False,
        channel_gone: bool = False,
        wait_seconds: float | None = None,
    ) -> None:
        super().__init__(reason)
        self.for_good = for_good
        self.channel_gone = channel_gone
        self.wait_seconds = wait_seconds


@dataclass(frozen=True)
class Receipt:
    channel: str | None = None
    ts: str | None = None


@dataclass(frozen=True)
class Post:
    alert: Alert
    thread: Receipt | None = None
    plain: bool = False
    """Send the text without blocks."""

    def rerouted(self) -> "Post":
        """To the default channel, outside any thread."""
        return Post(replace(self.alert, channel=None), None, self.plain)


class Route(ABC):
    name: ClassVar[str]
    gap_seconds: ClassVar[float] = 1
    uploads: ClassVar[bool] = False

    @abstractmethod
    def send(self, post: Post) -> Receipt: ...

    def find(self, post: Post, channel_id: str | None) -> Receipt | None:
        """An earlier attempt that got through after all, where the route can tell."""
        return None

    def upload(self, picture: bytes, title: str, thread: Receipt) -> None:
        raise DeliveryError(f"the {self.name} route takes no pictures", for_good=True)


class Terminal(Route):
    name = "terminal"
    gap_seconds = 0

    def __init__(self, write: Callable[[str], None]) -> None:
        self._write = write

    def send(self, post: Post) -> Receipt:
        self._write(as_text(post.alert))
        return Receipt()


def as_text(alert: Alert) -> str:
    lines = [alert.headline]
    for section in alert.sections:
        table = section.style == "table"
        lines += [f"  {row}" for row in section.text.splitlines()] if table else [section.text]
    return formatting.printable("\n".join([*lines, f"Alert {alert.id}."] if alert.id else lines))
