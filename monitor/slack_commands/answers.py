"""Each question's answer, from the services and displays that the command line uses."""

import textwrap
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from datetime import date, datetime
from multiprocessing import get_context
from pathlib import Path

from alerts import formatting
from monitor import environment, liveness
from monitor.clock import Clock, end_of, utc_now
from monitor.config.schema import Config
from monitor.display import Text
from monitor.display import coming as coming_display
from monitor.display import explain as explain_display
from monitor.display import status as status_display
from monitor.display import whatif as whatif_display
from monitor.service import coming, explain, forecast, silence, status, whatif
from monitor.slack_commands import questions
from monitor.slack_commands.questions import Question

LONGEST_MISTAKE_CHARACTERS = 200
"""A list of every name that would do is cut to this."""


@dataclass(frozen=True)
class Example:
    words: str
    meaning: str


class Answers:
    """Answers questions about one home."""

    def __init__(self, home: Path, config: Config, clock: Clock = utc_now) -> None:
        self._home, self._config, self._clock = home, config, clock
        self._examples = _examples(config)

    def today(self) -> date:
        return formatting.local(self._clock(), self._config.general.timezone).date()

    def warm_up(self) -> None:
        """Load the libraries that a scenario needs, so the first is quick. It makes no slow fit."""
        with forecast.open_models(self._home, self._config) as runner:
            now = self._clock()
            for model in self._config.main_models:
                if runner.is_quick(model, now):
                    runner.answer(model, now)

    def needs_slow_fit(self, question: Question) -> bool:
        """Return whether a question is about a past day for which a slow model has no fit."""
        if isinstance(question, questions.Why):
            days = [question.start, question.end]
        elif isinstance(question, questions.TryScenario) and question.as_of:
            days = [question.as_of]
        else:
            return False
        with forecast.open_models(self._home, self._config) as runner:
            for moment in map(self._moment, days):
                if not all(runner.is_quick(model, moment) for model in self._config.main_models):
                    return True
        return False

    def from_another_process(self, question: Question, asker: str, command_name: str) -> Text:
        """Return the answer from a process of its own, which gives back a fit's memory."""
        with ProcessPoolExecutor(1, get_context("spawn"), liveness.die_with_parent) as process:
            return process.submit(self.to, question, asker, command_name).result()

    def to(self, question: Question, asker: str, command_name: str) -> Text:
        """Return the answer to a question, and store the silence if it is one."""
        match question:
            case questions.Help():
                return self._help(command_name)
            case questions.ShowOutlook():
                return self._outlook(question.with_inputs)
            case questions.ShowNext():
                found = coming.releases(self._home, self._config, self._clock(), question.days)
                return coming_display.as_text(found)
            case questions.Why():
                return self._why(question)
            case questions.TryScenario():
                return self._whatif(question)
            case questions.ListSilences():
                return ["Silences", *status_display.silences(silence.in_force(self._home))]
            case questions.ChangeSilence():
                return self._change_silence(question, asker)

    def to_mistake(self, error: Exception, verb: str, command_name: str) -> Text:
        """Return what was wrong with a command, and an example of one that works."""
        fault = environment.without_secrets(str(error))
        fault = fault.removeprefix(f"{verb}: ").removeprefix("command: ")
        fault = textwrap.shorten(fault, LONGEST_MISTAKE_CHARACTERS, placeholder=" …")
        example = self._examples.get(verb, self._examples["help"])
        return [f"Error: {fault}", f"Try: {command_name} {example.words}"]

    def channel_of(self, subject: str) -> str | None:
        """Return the channel that a silence keeps alerts from. None is the default one."""
        rule = self._config.rules.get(self._as_configured(subject))
        return rule.channel if rule else None

    def _help(self, command_name: str) -> Text:
        text: Text = [f"Ask about the outlook for {self._config.general.title}"]
        for example in self._examples.values():
            text += [f"{command_name} {example.words}".strip(), f"    {example.meaning}"]
        return [*text, "", "Only you see an answer, unless you add the word share."]

    def _outlook(self, with_inputs: bool) -> Text:
        """Return what `status` prints. In place of the inputs, it may give only the problems."""
        found = status.read(self._home, self._clock())
        text = status_display.as_text(found)
        if with_inputs:
            return text
        for part in status_display.inputs(found.outlook):
            text.remove(part)
        return text + [f"Warning: {problem}." for problem in found.problems]

    def _why(self, question: questions.Why) -> Text:
        end = self._moment(question.end)
        start = min(self._moment(question.start), end)
        return explain_display.as_text(explain.between(self._home, self._config, start, end))

    def _whatif(self, question: questions.TryScenario) -> Text:
        moment = self._moment(question.as_of)
        return whatif_display.as_text(
            whatif.run(self._home, self._config, moment, question.changes)
        )

    def _moment(self, day: date | None) -> datetime:
        """Return the end of a day, UTC, as the command line takes it. None is now."""
        return end_of(day) if day else self._clock()

    def _change_silence(self, question: questions.ChangeSilence, asker: str) -> Text:
        subject = self._as_configured(question.subject)
        action = "Set" if question.until is not None else "Lifted"
        reason = f"{action} by {asker} in Slack"
        if question.reason:
            reason += f": {question.reason}"
        if question.until is None:
            stored = silence.lift(self._home, self._config, subject, reason)
        else:
            stored = silence.begin(self._home, self._config, subject, reason, question.until)
        return [status_display.silenced(stored, self._config.general.timezone), stored.reason]

    def _as_configured(self, subject: str) -> str:
        """Return a rule's or series' name in the config's own capitals."""
        names = [*self._config.rules, *self._config.series]
        if subject in names:
            return subject
        return next((name for name in names if name.lower() == subject.lower()), subject)


def _examples(config: Config) -> dict[str, Example]:
    """Return an example of each command, with names that this config has."""
    subject = next(iter([*config.rules, *config.series]))
    return {
        "outlook": Example("", "What the models say now."),
        "status": Example("status", "The same, and how fresh each input is."),
        "next": Example("next 14 days", "The coming releases, and what we expect of each."),
        "why": Example("why since Tuesday", "Why the numbers moved since the end of a day."),
        "whatif": Example(
            f"whatif {_example_change(config)}",
            "Change an input or try a coming print, and see where each rule would trip.",
        ),
        "silence": Example(
            f"silence {subject} 3d the desk has seen it",
            "Mute a rule or an outage, and tell the channel why. "
            f"End it with: silence {subject} lift",
        ),
        "help": Example("help", "This list."),
    }


def _example_change(config: Config) -> str:
    """Return a shift of a spread or, if the config has none, a print in percent."""
    for id, entry in config.series.items():
        if entry.settings.display == "bp":
            return f"{id}=+50bp"
    for id in filter(config.is_indicator, config.series):
        if config.unit_of(id).symbol == "%":
            return f"{id}=+0.5%"
    return "INPUT=VALUE"
