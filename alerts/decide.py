"""From a situation to the messages it calls for. Pure, so that a replay runs the same code."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count

from alerts import formatting, messages
from alerts.messages import Message
from alerts.outlook import Outlook
from alerts.rules.base import Event, Rule, State
from alerts.rules.health import HealthRule
from alerts.rules.watch import Watch
from storage.alert_records import Alert, RuleEvent, Severity

log = logging.getLogger(__name__)

RANKS: dict[Severity, int] = {"critical": 0, "warning": 1, "info": 2}


@dataclass(frozen=True)
class Raised:
    event: Event
    name: str
    rule: Rule | None = None
    """None for a notice, which needs no rule."""
    thread: int | None = None
    muted: bool = False

    @property
    def severity(self) -> Severity:
        return self.rule.severity if self.rule and self.event.change != "cleared" else "info"

    @property
    def rank(self) -> tuple[int, bool, int]:
        """Its place in a message: by topic, then bad news before good, then by severity."""
        if self.event.notice == "gdp_release":
            topic = 0
        elif self.event.notice in ("postponed", "incomplete"):
            topic = 3
        elif self.event.model or self.event.series or self.event.notice == "gdp_revision":
            topic = 1
        else:
            topic = 2
        return topic, self.event.change != "fired", RANKS[self.severity]


@dataclass
class Rulebook:
    rules: Mapping[str, Rule]
    states: dict[str, State] = field(default_factory=dict)
    records: Mapping[str, str] = field(default_factory=dict)
    """Each rule's record in replay, in words."""
    ids: Iterator[int] = field(default_factory=lambda: count(1))

    def __post_init__(self) -> None:
        self._subjects = {name: rule.subject for name, rule in self.rules.items()}

    def decide(self, outlook: Outlook, notices: Sequence[Event] = ()) -> list[Alert]:
        """Step every rule. However many trip, each channel gets one message."""
        raised = self.step(outlook)
        if outlook.first:
            message = messages.summary(outlook, [r.event for r in raised])
            return [self.alert(outlook, "summary", message, raised)]
        raised += [Raised(notice, _stored_name(notice)) for notice in notices]
        groups = defaultdict(list)
        for item in sorted(raised, key=lambda item: item.rank):
            groups[item.rule.channel if item.rule else None, item.muted].append(item)
        return [self._post(outlook, group, *key) for key, group in groups.items()]

    def step(self, outlook: Outlook) -> list[Raised]:
        raised = []
        for name, rule in self.rules.items():
            state, subject = self.states.get(name), self._subjects[name]
            if state is None or state.subject != subject:
                state = State(subject=subject)
            try:
                self.states[name], item = _step(name, rule, state, outlook)
            except Exception:
                log.exception("rule crashed", extra={"rule": name})
                self.states[name], item = state, None
            raised += [item] if item else []
        return raised

    def alert(
        self,
        outlook: Outlook,
        kind: str,
        message: Message,
        raised: Sequence[Raised] = (),
        channel: str | None = None,
        muted: bool = False,
    ) -> Alert:
        id = next(self.ids)
        for item in raised:
            if item.rule and item.event.change == "fired" and self.states[item.name].active:
                self.states[item.name] = replace(self.states[item.name], alert=id, unheard=muted)
        follows = kind != "summary" and raised and all(item.thread for item in raised)
        return Alert(
            id=id,
            created_at=outlook.now,
            kind=kind,
            headline=message.headline,
            sections=message.sections,
            severity=min((item.severity for item in raised), key=RANKS.__getitem__, default="info"),
            channel=channel,
            events=[_record(outlook, item) for item in raised],
            releases=[release.id for release in outlook.releases],
            forecasts=[f.id for model in message.models if (f := outlook.current(model))],
            since=message.since,
            thread=raised[0].thread if follows else None,
            silenced=muted,
        )

    def _post(
        self, outlook: Outlook, raised: list[Raised], channel: str | None, muted: bool
    ) -> Alert:
        footers = []
        for item in raised:
            record = self.records.get(item.name) if item.event.change == "fired" else None
            if said := " ".join(filter(None, [item.event.footer, record])):
                several = len(raised) > 1 and item.rule
                footers.append(
                    f"{formatting.sentence(item.rule.title)}: {said}"
                    if several and item.rule
                    else said
                )
        events = [item.event for item in raised]
        try:
            message = messages.alert(outlook, events, footers)
        except Exception:
            log.exception("alert not explained")
            message = messages.bare(outlook, events)
        lead = raised[0]
        kinds = {"fired": "alert", "updated": "update", "cleared": "clear"}
        kind = kinds[lead.event.change] if lead.rule else "notice"
        return self.alert(outlook, kind, message, raised, channel, muted)


def _step(name: str, rule: Rule, state: State, outlook: Outlook) -> tuple[State, Raised | None]:
    series = rule.series if isinstance(rule, Watch) else None
    muted = name in outlook.silenced or series in outlook.silenced
    if muted and isinstance(rule, HealthRule):  # What has changed is told when the silence ends.
        return state, None
    after, event = rule.step(state, outlook)
    if state.unheard and not muted:
        if after.active:
            event = rule.reminder(after, outlook)
        else:  # Nobody heard it trip, so nobody needs its all-clear.
            muted = True
    if event is None:
        return after, None
    return after, Raised(event, name, rule, None if event.change == "fired" else state.alert, muted)


def _stored_name(event: Event) -> str:
    """The name that a notice has in `rule_events`."""
    if event.notice == "gdp_revision":
        return "gdp_release"
    return event.notice or "notice"


def _record(outlook: Outlook, item: Raised) -> RuleEvent:
    settings = item.rule.model_dump_json(exclude_none=True) if item.rule else "{}"
    return RuleEvent(item.name, item.event.change, messages.headline(outlook, item.event), settings)
