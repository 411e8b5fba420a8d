"""From a situation to the messages it calls for. Pure, so that a replay runs the same code."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count

from alerts import messages, words
from alerts.messages import Message
from alerts.rules.base import Event, Rule, State
from alerts.rules.trouble import Trouble
from alerts.rules.watch import Watch
from alerts.situation import Situation
from storage.records import Alert, RuleEvent, Severity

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
    def rank(self) -> tuple[bool, bool, int]:
        """Bad news leads good, the economy leads the plumbing, and then severity decides."""
        about_economy = self.rule is None or self.event.model or self.event.series
        return not about_economy, self.event.change != "fired", RANKS[self.severity]


@dataclass
class Rulebook:
    rules: Mapping[str, Rule]
    states: dict[str, State] = field(default_factory=dict)
    records: Mapping[str, str] = field(default_factory=dict)
    """Each rule's record in replay, in words."""
    ids: Iterator[int] = field(default_factory=lambda: count(1))

    def __post_init__(self) -> None:
        self._subjects = {name: rule.subject for name, rule in self.rules.items()}

    def decide(self, situation: Situation, notices: Sequence[Event] = ()) -> list[Alert]:
        """Step every rule. However many trip, each channel gets one message."""
        raised = self.step(situation)
        if situation.first:
            message = messages.summary(situation, [r.event for r in raised])
            return [self.alert(situation, "summary", message, raised)]
        raised += [
            Raised(notice, "gdp_release" if notice.change == "fired" else "recovery")
            for notice in notices
        ]
        groups = defaultdict(list)
        for item in sorted(raised, key=lambda item: item.rank):
            groups[item.rule.channel if item.rule else None, item.muted].append(item)
        return [self._post(situation, group, *key) for key, group in groups.items()]

    def step(self, situation: Situation) -> list[Raised]:
        raised = []
        for name, rule in self.rules.items():
            state, subject = self.states.get(name), self._subjects[name]
            if state is None or state.subject != subject:
                state = State(subject=subject)
            try:
                self.states[name], item = _step(name, rule, state, situation)
            except Exception:
                log.exception("rule crashed", extra={"rule": name})
                self.states[name], item = state, None
            raised += [item] if item else []
        return raised

    def alert(
        self,
        situation: Situation,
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
            created_at=situation.now,
            kind=kind,
            headline=message.headline,
            sections=message.sections,
            severity=min((item.severity for item in raised), key=RANKS.__getitem__, default="info"),
            channel=channel,
            events=[_record(situation, item) for item in raised],
            releases=[release.id for release in situation.releases],
            forecasts=[f.id for model in message.models if (f := situation.current(model))],
            since=message.since,
            thread=raised[0].thread if follows else None,
            silenced=muted,
        )

    def _post(
        self, situation: Situation, raised: list[Raised], channel: str | None, muted: bool
    ) -> Alert:
        footers = []
        for item in raised:
            record = self.records.get(item.name) if item.event.change == "fired" else None
            if said := " ".join(filter(None, [item.event.footer, record])):
                several = len(raised) > 1 and item.rule
                footers.append(
                    f"{words.sentence(item.rule.title)}: {said}" if several and item.rule else said
                )
        events = [item.event for item in raised]
        try:
            message = messages.alert(situation, events, footers)
        except Exception:
            log.exception("alert not explained")
            message = messages.bare(situation, events)
        lead = raised[0]
        kinds = {"fired": "alert", "updated": "update", "cleared": "clear"}
        kind = kinds[lead.event.change] if lead.rule else "notice"
        return self.alert(situation, kind, message, raised, channel, muted)


def _step(name: str, rule: Rule, state: State, situation: Situation) -> tuple[State, Raised | None]:
    series = rule.series if isinstance(rule, Watch) else None
    muted = name in situation.silenced or series in situation.silenced
    if muted and isinstance(rule, Trouble):  # What has changed is told when the silence ends.
        return state, None
    after, event = rule.step(state, situation)
    if state.unheard and not muted:
        if after.active:
            event = rule.reminder(after, situation)
        else:  # Nobody heard it trip, so nobody needs its all-clear.
            muted = True
    if event is None:
        return after, None
    return after, Raised(event, name, rule, None if event.change == "fired" else state.alert, muted)


def _record(situation: Situation, item: Raised) -> RuleEvent:
    settings = item.rule.model_dump_json(exclude_none=True) if item.rule else "{}"
    return RuleEvent(
        item.name, item.event.change, messages.headline(situation, item.event), settings
    )
