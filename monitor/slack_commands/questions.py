"""Reading what was typed after `/nowcast`: plain words, or the command line's own options."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import partial

from monitor.clock import end_of
from monitor.config.keys import one_of
from monitor.errors import UsageError
from monitor.service.silence import read_length
from monitor.slack_commands.days import coming_day, past_day

LONGEST_CHARACTERS = 500
MOST_CHANGES = 6
DAYS_AHEAD, MOST_DAYS_AHEAD = 7, 45
SYNONYMS = {"": "outlook", "explain": "why", "?": "help", "--help": "help", "-help": "help"}

# A phone turns `-` and `--` into long dashes. Each of these stands for one character, so a
# position in the plain text is the same position in the text as typed.
DASHES = "\u2010\u2011\u2012\u2013\u2014\u2015\u2212\uff0d"
QUOTES = "\u2018\u2019\u201c\u201d\u201e\u00ab\u00bb'`"
PLAIN = str.maketrans(dict.fromkeys(DASHES, "-") | dict.fromkeys(QUOTES, '"'))
INVISIBLE = str.maketrans("", "", "\u200b\u200e\u200f\u2060\ufeff")

SHARE_FIRST = re.compile(r"^-{0,2}share\b ?", re.I)
SHARE_LAST = re.compile(r"(^| )-{0,2}share$", re.I)
WHAT_IF = re.compile(r"^what[ -]if\b", re.I)
SPAN = re.compile(r"(-{0,2}(since|from)[ =])?(?P<start>.+?)( -{0,2}to[ =](?P<end>.+))?", re.I)
AHEAD = re.compile(r"(-{0,2}days[ =])?(?P<days>\d{1,4})( ?d| days?)?", re.I)
AS_OF = re.compile(r"(^| )-{0,2}as[ -]of[ =](?P<day>[^=]+?)(?= \S+ ?[+-]?=|$)", re.I)
SPACED_SIGN = re.compile(r" ?([+-]?=) ?([+-]?) ?")
# A value may have spaces and commas in it, so a change runs on until the next name and equals sign.
CHANGE = re.compile(r"(?P<change>[^=]+=.*?|.+)(?:[ ,;]+(?:and )?(?=[A-Za-z][^ =]*=)|[ ,;]*$)")
LENGTH = r"(?P<number>\d+) ?(?P<unit>m(?:in(?:ute)?s?)?|h(?:ours?)?|d(?:ays?)?|w(?:eeks?)?)\b"
MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
DAY_OF_MONTH = r"\d\d?(?:st|nd|rd|th)?\b"
DAY = rf"(?P<day>(?:{DAY_OF_MONTH} {MONTH}|{MONTH} {DAY_OF_MONTH})(?:,? 20\d\d\b)?|[\w/-]+)"
# Further on than the first word, these are part of the reason unless they are written as options.
FOR = re.compile(rf"(^(-{{0,2}}for[ =])?| -{{1,2}}for[ =]){LENGTH}", re.I)
UNTIL = re.compile(rf"(^-{{0,2}}| -{{1,2}})until[ =]{DAY}", re.I)
LIFT = re.compile(r"^-{0,2}lift\b| -{1,2}lift\b", re.I)
BEFORE_REASON = re.compile(r"^[ ,:]*(-{1,2}reason[ =]|reason:|because |- )? ?", re.I)


@dataclass(frozen=True)
class Help:
    pass


@dataclass(frozen=True)
class ShowOutlook:
    with_inputs: bool


@dataclass(frozen=True)
class ShowNext:
    days: int


@dataclass(frozen=True)
class Why:
    start: date
    end: date | None


@dataclass(frozen=True)
class TryScenario:
    changes: Sequence[str]
    as_of: date | None


@dataclass(frozen=True)
class ListSilences:
    pass


@dataclass(frozen=True)
class ChangeSilence:
    subject: str
    reason: str
    until: datetime | timedelta | None
    """None lifts the silence."""


Question = Help | ShowOutlook | ShowNext | Why | TryScenario | ListSilences | ChangeSilence


@dataclass(frozen=True)
class Typed:
    """A command's text, divided into its first word and the rest."""

    verb: str
    rest: str
    shared: bool

    @classmethod
    def of(cls, text: str) -> "Typed":
        text = " ".join(text.translate(INVISIBLE).split()).strip("`")
        share_first = SHARE_FIRST.match(text.translate(PLAIN))
        if share_first:
            text = text[share_first.end() :]
        first, _, rest = WHAT_IF.sub("whatif", text).partition(" ")
        verb = first.translate(PLAIN).lower()
        verb = SYNONYMS.get(verb, verb).rstrip("?.:")
        share_last = SHARE_LAST.search(rest.translate(PLAIN))
        if share_last and verb == "silence" and share_last.start():  # It ends the reason.
            share_last = None
        if share_last:
            rest = rest[: share_last.start()]
        return cls(SYNONYMS.get(verb, verb), rest, bool(share_first or share_last))

    def question(self, today: date) -> Question:
        """Return what is asked, or raise `UsageError`. `today` is in the desk's time zone."""
        if len(self.verb) + len(self.rest) > LONGEST_CHARACTERS:
            raise UsageError(f"a command may have {LONGEST_CHARACTERS} characters at most")
        verb = one_of(self.verb, READERS, "command")
        if verb == "silence":
            return _silence(self.rest, today)
        return READERS[verb](self.rest.translate(PLAIN).replace('"', "").rstrip("?. "), today)


def _outlook(text: str, today: date, with_inputs: bool = False) -> Question:
    if text:
        raise UsageError(f"cannot read `{text}`, since nothing follows this command")
    return ShowOutlook(with_inputs)


def _next(text: str, today: date) -> Question:
    if text.lower() in ("", "week"):
        return ShowNext(DAYS_AHEAD)
    ahead = AHEAD.fullmatch(text)
    if ahead is None or int(ahead["days"]) > MOST_DAYS_AHEAD:
        raise UsageError(f"cannot read `{text}` as a number of days, up to {MOST_DAYS_AHEAD}")
    return ShowNext(int(ahead["days"]))


def _why(text: str, today: date) -> Question:
    span = SPAN.fullmatch(text or "yesterday")
    assert span, "any text can be its start"
    start = past_day(span["start"], today)
    if start == today:
        raise UsageError("a change is counted from the end of a day, so name an earlier one")
    if not span["end"]:
        return Why(start, None)
    end = past_day(span["end"], today)
    if start > end:
        raise UsageError("the first day is after the second; swap them")
    return Why(start, end)


def _whatif(text: str, today: date) -> Question:
    day = None
    as_of = AS_OF.search(text)
    if as_of:
        day, text = past_day(as_of["day"], today), AS_OF.sub("", text).strip()
    changes = CHANGE.findall(SPACED_SIGN.sub(r"\1\2", text))
    if not changes:
        raise UsageError("name an input and its value")
    if len(changes) > MOST_CHANGES:
        raise UsageError(f"a scenario in Slack may change {MOST_CHANGES} inputs at most")
    return TryScenario(changes, day)


def _silence(text: str, today: date) -> Question:
    if not text:
        return ListSilences()
    subject, _, rest = text.partition(" ")
    if LIFT.fullmatch(subject.translate(PLAIN)) and rest:  # As in `silence lift watch`.
        subject, _, rest = rest.partition(" ")
        rest = f"lift {rest}"
    subject, plain = subject.translate(PLAIN).strip('",:'), rest.translate(PLAIN)
    lift, length, until = LIFT.search(plain), FOR.search(plain), UNTIL.search(plain)
    if lift:
        return ChangeSilence(subject, _reason(rest, lift), None)
    if length:
        duration = read_length(length["number"] + length["unit"][0])
        silence = ChangeSilence(subject, _reason(rest, length), duration)
    elif until:
        last_day = coming_day(until["day"], today)
        silence = ChangeSilence(subject, _reason(rest, until), end_of(last_day))
    else:
        raise UsageError("say for how long, as in 90m, 12h, 3d or 2w, and then why")
    if not silence.reason:
        raise UsageError("say why, for whoever wonders later")
    return silence


def _reason(text: str, expiry: re.Match[str]) -> str:
    """Return the words around a silence's expiry as they were typed, less any quotes round them."""
    reason = text[: expiry.start()] + text[expiry.end() :]
    lead_in = BEFORE_REASON.match(reason.translate(PLAIN))
    assert lead_in, "all its parts are optional"
    reason = reason[lead_in.end() :].strip()
    if re.fullmatch('".*"', reason.translate(PLAIN)):
        return reason[1:-1].strip()
    return reason


READERS: dict[str, Callable[[str, date], Question]] = {
    "outlook": _outlook,
    "status": partial(_outlook, with_inputs=True),
    "next": _next,
    "why": _why,
    "whatif": _whatif,
    "silence": _silence,
    "help": lambda text, today: Help(),
}
