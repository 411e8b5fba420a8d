"""Commands from arrival to answer: which are refused, which wait their turn, and who is told."""

import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace

from alerts.delivery.route import DeliveryError, Post
from alerts.delivery.slack_socket import Message, SlashCommand, respond
from models.base import ModelError
from monitor import environment
from monitor.display import Text
from monitor.errors import UsageError
from monitor.slack_commands.answers import Answers
from monitor.slack_commands.channels import Channels
from monitor.slack_commands.questions import ChangeSilence, Help, Question, Typed
from monitor.slack_commands.replies import Reply
from storage.records import StoreError

log = logging.getLogger(__name__)

MOST_WAITING, MOST_WAITING_FOR_ONE_USER = 12, 5
REMEMBERED_ENVELOPES = 10_000
LONGEST_ANSWER_SECONDS = 120
CLOSING_SECONDS = 3
NOT_SERVED = "nowcast answers only in the channels that its alerts go to."
BUSY = "Too many questions are waiting. Ask again in a moment."
FITTING = "That day needs a model to be fitted, which takes some seconds. The answer will follow."
FAILED = "That could not be answered. The daemon's log has the cause."
TOO_SLOW = "That took too long, and was stopped. The command line has no time limit."
STOPPED = "nowcast stopped before it could answer. Ask again in a moment."

AnswerTo = Callable[[Question, str, str], Text]
"""Gives the answer to a question, given who asked it and the command's name."""


@dataclass(frozen=True)
class Asked:
    command: SlashCommand
    typed: Typed
    question: Question


class Inbox:
    """Answers one question at a time. Slow fits have a queue of their own, and so does sending.

    `on_stuck` is called when an answer takes too long, since only a new process can end it.
    """

    def __init__(self, answers: Answers, channels: Channels, on_stuck: Callable[[], None]) -> None:
        self._answers, self._channels, self._on_stuck = answers, channels, on_stuck
        self._answerer = ThreadPoolExecutor(1, "answer")
        self._fitter = ThreadPoolExecutor(1, "fit")
        self._senders = ThreadPoolExecutor(MOST_WAITING, "respond")
        self._acknowledged: dict[str, Reply | None] = {}
        self._waiting: dict[str, SlashCommand] = {}
        """By envelope, the commands whose answers have yet to reach Slack."""
        self._changed = threading.Condition()
        self._closing = False
        _start(self._answerer, self._warm_up)

    def take(self, command: SlashCommand) -> Message | None:
        """Return what can be said at once. None means that the answer will follow.

        An envelope that comes again gets the same acknowledgement, and nothing more is done.
        """
        if command.envelope_id not in self._acknowledged:
            self._acknowledged[command.envelope_id] = self._admit(command)
            if len(self._acknowledged) > REMEMBERED_ENVELOPES:
                del self._acknowledged[next(iter(self._acknowledged))]
        reply = self._acknowledged[command.envelope_id]
        return reply.first_message() if reply else None

    def close(self) -> None:
        """Give the waiting questions a moment to be answered, and tell whoever asked the rest."""
        with self._changed:
            self._closing = True
            self._changed.wait_for(lambda: not self._waiting, CLOSING_SECONDS)
            unanswered = list(self._waiting.values())
        for threads in (self._answerer, self._fitter):
            threads.shutdown(wait=False, cancel_futures=True)
        for command in unanswered:
            _start(self._senders, self._send, command, Reply([STOPPED]))
        with self._changed:
            self._changed.wait_for(lambda: not self._waiting, CLOSING_SECONDS)

    def _admit(self, command: SlashCommand) -> Reply | None:
        """Queue a command, unless it is refused, mistaken or only asks for help."""
        if not self._channels.serve(command):
            return Reply([NOT_SERVED])
        typed = Typed.of(command.text)
        try:
            asked = Asked(command, typed, typed.question(self._answers.today()))
        except UsageError as error:
            return Reply(self._answers.to_mistake(error, typed.verb, command.name))
        if isinstance(asked.question, Help) and not typed.shared:
            return self._reply(asked, self._answers.to)
        with self._changed:
            if self._closing:
                return Reply([STOPPED])
            askers = [waiting.user_id for waiting in self._waiting.values()]
            has_had_enough = askers.count(command.user_id) >= MOST_WAITING_FOR_ONE_USER
            if has_had_enough or len(askers) >= MOST_WAITING:
                return Reply([BUSY])
            self._waiting[command.envelope_id] = command
        _start(self._answerer, self._take_turn, asked)
        return None

    def _warm_up(self) -> None:
        with suppress(StoreError):  # A new home has no history yet.
            self._answers.warm_up()

    def _take_turn(self, asked: Asked) -> None:
        is_slow = False
        with suppress(Exception):  # The answer will meet the same fault, and report it.
            is_slow = self._answers.needs_slow_fit(asked.question)
        if is_slow:
            _start(self._senders, _respond, asked.command, Reply([FITTING]))
            _start(self._fitter, self._answer, asked, self._answers.from_another_process)
        else:
            self._answer(asked, self._answers.to)

    def _answer(self, asked: Asked, answer_to: AnswerTo) -> None:
        began = time.monotonic()
        watchdog = threading.Timer(LONGEST_ANSWER_SECONDS, self._give_up, [asked.command])
        watchdog.start()
        reply = self._reply(asked, answer_to)
        watchdog.cancel()
        who = {"user": asked.command.user_id, "channel": asked.command.channel_id}
        seconds = f"{time.monotonic() - began:.2f}"
        log.info("command", extra={"verb": asked.typed.verb, **who, "seconds": seconds})
        if isinstance(asked.question, ChangeSilence) and reply.shared:
            channel = self._answers.channel_of(asked.question.subject)
            _start(self._senders, self._announce, asked.command, reply, channel)
        else:
            _start(self._senders, self._send, asked.command, reply)

    def _reply(self, asked: Asked, answer_to: AnswerTo) -> Reply:
        """Return a question's answer. A mistake or a fault is never shared."""
        command = asked.command
        try:
            text = answer_to(asked.question, command.user_name, command.name)
        except UsageError as error:
            return Reply(self._answers.to_mistake(error, asked.typed.verb, command.name))
        except (StoreError, ModelError) as error:
            return Reply([f"Error: {environment.without_secrets(str(error))}"])
        except Exception:
            log.exception("command failed", extra={"verb": asked.typed.verb})
            return Reply([FAILED])
        if isinstance(asked.question, ChangeSilence):
            return Reply(text, shared=True)
        echo = f"{command.user_name} asked: {command.name} {command.text}"
        return Reply(text, asked.typed.shared, " ".join(echo.split()))

    def _give_up(self, command: SlashCommand) -> None:
        log.error("command took too long", extra={"user": command.user_id})
        self._send(command, Reply([TOO_SLOW]))
        self._on_stuck()

    def _send(self, command: SlashCommand, reply: Reply) -> None:
        try:
            _respond(command, reply)
        finally:
            self._done(command)

    def _announce(self, command: SlashCommand, reply: Reply, channel: str | None) -> None:
        """Announce a silence where it was set, and see that the channel which it mutes is told."""
        try:
            route = environment.route()
            address = route.address(channel)
            is_muted_channel = self._channels.typed_in(command, address)
            if not is_muted_channel and address and address.startswith("#"):
                is_muted_channel = route.channel_ids().get(address) == command.channel_id
            if not (_respond(command, reply) and is_muted_channel):
                route.send(Post(replace(reply.as_alerts()[0], channel=channel)))
        except DeliveryError as error:
            log.warning("silence not announced", extra={"reason": error})
        finally:
            self._done(command)

    def _done(self, command: SlashCommand) -> None:
        with self._changed:
            self._waiting.pop(command.envelope_id, None)
            self._changed.notify_all()


def _start(threads: ThreadPoolExecutor, task: Callable[..., object], *arguments: object) -> None:
    threads.submit(task, *arguments).add_done_callback(_log_crash)


def _log_crash(task: Future[object]) -> None:
    if not task.cancelled() and task.exception():
        log.error("command failed", exc_info=task.exception())


def _respond(command: SlashCommand, reply: Reply) -> bool:
    """Send a reply, as plain text if its blocks are refused. Return whether Slack took it."""
    try:
        for part in reply.as_alerts():
            try:
                respond(command, reply.message(part))
            except DeliveryError as error:
                if error.refused != "message":
                    raise
                respond(command, reply.message(part, plain=True))
    except DeliveryError as error:
        log.warning("answer not delivered", extra={"user": command.user_id, "reason": error})
        return False
    return True
