"""Steps the rules on an outlook and returns their alerts. It does no I/O, so a replay runs it."""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count

from alerts import compose
from alerts.messages import Message
from alerts.outlook import Outlook
from alerts.raised_event import MOST_SEVERE_FIRST, RaisedEvent
from alerts.rules.base import Event, Rule, State
from storage.alert_records import Alert, RuleEvent, Severity

log = logging.getLogger(__name__)

KINDS = {"fired": "alert", "updated": "update", "cleared": "clear"}


@dataclass
class Rulebook:
    """The configured rules and their states, which each call of `decide` moves on."""

    rules: Mapping[str, Rule]
    states: dict[str, State] = field(default_factory=dict)
    records: Mapping[str, str] = field(default_factory=dict)
    """Each rule's record in replay, in words."""
    ids: Iterator[int] = field(default_factory=lambda: count(1))
    destination: Callable[[str | None], str | None] = lambda channel: channel
    """Gives the same key for channels that are one place, as `Outbox.destination` does."""

    def __post_init__(self) -> None:
        self._subjects = {name: rule.subject for name, rule in self.rules.items()}
        # Rules on the monitor come last, so that they see which of the others have crashed.
        self._order = sorted(self.rules, key=lambda name: self.rules[name].about_monitor)

    def decide(self, outlook: Outlook, notices: Sequence[Event] = ()) -> list[Alert]:
        """Step every rule, and return one message for each destination that has any events."""
        raised = self.step(outlook)
        if outlook.first and _holds_data(outlook):
            return self._alerts(outlook, "summary", compose.summary(outlook, raised), raised)
        raised += map(RaisedEvent.from_notice, notices)
        groups: dict[tuple[str | None, bool], list[RaisedEvent]] = {}
        for item in sorted(raised, key=RaisedEvent.rank):
            groups.setdefault((self.destination(item.channel), item.muted), []).append(item)
        alerts = []
        for (place, muted), group in groups.items():
            channel = None if place == self.destination(None) else group[0].channel
            parts = compose.alert(outlook, group, self.records)
            alerts += self._alerts(outlook, _kind(group), parts, group, channel, muted)
        return alerts

    def step(self, outlook: Outlook) -> list[RaisedEvent]:
        """Move every rule on, and return their events. A rule that crashes keeps its state."""
        raised = []
        errors: dict[str, str] = {}
        for name in self._order:
            state = self.states.get(name)
            if state is None or state.subject != self._subjects[name]:
                state = State(subject=self._subjects[name])
            try:
                self.states[name], item = _step(name, self.rules[name], state, outlook, errors)
            except Exception as error:
                if state.error is None:
                    log.exception("rule crashed", extra={"rule": name})
                errors[name] = f"{type(error).__name__}: {error}"
                self.states[name], item = replace(state, error=errors[name]), None
            if item:
                raised.append(item)
        return raised

    def alert(
        self,
        outlook: Outlook,
        kind: str,
        message: Message,
        raised: Sequence[RaisedEvent] = (),
        channel: str | None = None,
        muted: bool = False,
    ) -> Alert:
        """Return a message as a numbered alert. It opens a thread for each rule that it trips."""
        id = next(self.ids)
        severities: list[Severity] = ["info"]
        events, all_replies = [], kind != "summary" and bool(raised)
        for item in raised:
            if item.rule and item.event.change == "fired" and self.states[item.name].active:
                self.states[item.name] = replace(self.states[item.name], alert=id, unheard=muted)
            severities.append(item.severity)
            events.append(_rule_event(outlook, item))
            all_replies &= bool(item.thread)
        return Alert(
            id=id,
            created_at=outlook.now,
            kind=kind,
            headline=message.headline,
            sections=message.sections,
            severity=min(severities, key=MOST_SEVERE_FIRST.index),
            channel=channel,
            events=events,
            releases=[update.id for update in outlook.updates],
            forecasts=[model.current.id for model in message.models if model.current],
            since=message.since,
            thread=raised[0].thread if all_replies else None,
            silenced=muted,
        )

    def _alerts(
        self,
        outlook: Outlook,
        kind: str,
        parts: Sequence[Message],
        raised: Sequence[RaisedEvent],
        channel: str | None = None,
        muted: bool = False,
    ) -> list[Alert]:
        """Return a message's alert, and one more for each continuation, to be sent on its own."""
        alerts = [self.alert(outlook, kind, parts[0], raised, channel, muted)]
        for continuation in parts[1:]:
            alerts.append(self.alert(outlook, "continuation", continuation, (), channel, muted))
        return alerts


def _step(
    name: str, rule: Rule, state: State, outlook: Outlook, errors: Mapping[str, str]
) -> tuple[State, RaisedEvent | None]:
    """Step one rule, and apply any silence to its event."""
    if state.error:
        state = replace(state, error=None)
    muted = name in outlook.silenced or rule.silenced_with in outlook.silenced
    if muted and rule.about_monitor:  # What has changed is reported when the silence ends.
        return state, None
    after, event = rule.step_after_others(state, outlook, errors)
    if state.unheard and not muted:
        if after.active:
            event = rule.reminder(after, outlook)
        else:  # Nobody heard it trip, so nobody needs its all-clear.
            muted = True
    if event is None:
        return after, None
    thread = None if event.change == "fired" else state.alert
    return after, RaisedEvent(event, name, rule, thread, muted)


def _holds_data(outlook: Outlook) -> bool:
    """Return whether there is anything to summarise. Until there is, only faults are posted."""
    return bool(outlook.forecasts) or bool(outlook.inputs.with_data())


def _kind(raised: Sequence[RaisedEvent]) -> str:
    """Return a post's kind. One that a notice leads is still an alert if a rule fired in it."""
    lead = raised[0]
    if lead.rule:
        return KINDS[lead.event.change]
    if any(item.rule and item.event.change == "fired" for item in raised):
        return "alert"
    return "note" if lead.event.notice == "note" else "notice"


def _rule_event(outlook: Outlook, item: RaisedEvent) -> RuleEvent:
    settings = item.rule.model_dump_json(exclude_none=True) if item.rule else "{}"
    return RuleEvent(item.name, item.event.change, compose.headline(outlook, item), settings)
