"""From stored releases to forecasts, rule transitions and pending messages, in one commit.

What to do is worked out from the store alone, so a restart carries on where a crash left off.
"""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from itertools import count

from alerts import gdp_day, messages, words
from alerts.decide import Desk
from alerts.rules.base import Event, State
from alerts.situation import Situation, load_situation
from models.base import categorise
from monitor.clock import Clock
from monitor.config.schedule import WEEKDAYS
from monitor.config.schema import Config
from monitor.fits import FitCache, code_version, digest
from monitor.forecaster import Answer, Forecaster
from monitor.jobs import Challenge, FillHistory, Job, Refit, RuleRecords, save_answers
from monitor.knowledge import Knowledge
from storage import catalog, forecasts, outbox, releases
from storage.archive import Archive, Cache
from storage.records import Alert, Fit, ForecastRecord
from storage.rows import Connection
from storage.store import Store

log = logging.getLogger(__name__)

WEEK = timedelta(days=7)


@dataclass
class Update:
    answers: list[Answer] = field(default_factory=list)
    alerts: list[Alert] = field(default_factory=list)
    jobs: list[Job] = field(default_factory=list)
    changed: bool = False
    answering: bool = False
    """Whether every headline model has an answer."""


class Pipeline:
    def __init__(self, config: Config, store: Store, clock: Clock, cache: Cache) -> None:
        self._config, self._store, self._clock, self._cache = config, store, clock, cache
        self._fits = FitCache(store.home, writable=True)
        with store.transaction() as db:
            catalog.configure_desk(db, config.desk)
            catalog.configure(db, list(config.series_settings.values()))
            catalog.configure_models(db, list(config.model_infos.values()))

    def update(self, notices: Sequence[Event] = ()) -> Update:
        now, update = self._clock(), Update()
        with self._store.transaction() as db:
            archive = Archive(db, cache=self._cache)
            if not archive.through:
                return update
            self._run_models(db, archive, now, update)
            save_answers(db, update.answers)
            self._run_rules(db, archive, now, update, notices)
        return update

    def plan_replays(self) -> list[Job]:
        """Histories that are missing or outdated; once there are none, the rules' records."""
        now, config, planned = self._clock(), self._config, list[Job]()
        with self._store.session() as db:
            archive, done, marks = Archive(db, cache=self._cache), forecasts.replays(db), []
            if not archive.through:
                return []
            for name, entry in config.models.items():
                if entry.history_from and (live := forecasts.first_live(db, name)):
                    known = Knowledge(config, archive, entry.model.reads, live.as_of).fingerprint()
                    marks.append(digest(entry.settings, entry.history_from, known, code_version()))
                    if (
                        f"model {name}" not in done
                        or done[f"model {name}"].fingerprint != marks[-1]
                    ):
                        planned.append(
                            FillHistory(config, self._store.home, name, marks[-1], live.as_of)
                        )
        mark = digest(
            marks,
            [repr(rule) for rule in config.rules.values()],
            list(config.rules),
            f"{now:%Y-%m}",
        )
        if (
            config.rules
            and not planned
            and ("rules" not in done or done["rules"].fingerprint != mark)
        ):
            planned.append(RuleRecords(config, self._store.home, "rules", mark, now))
        return planned

    def warm_up(self) -> None:
        """Load the libraries, fits and series that the next release will need."""
        with self._store.session() as db:
            archive, now = Archive(db, cache=self._cache), self._clock()
            for name in self._config.models:
                forecaster = Forecaster(self._config, name, archive, self._fits)
                if self._config.role(name) != "other" and self._fits.has(
                    fit := forecaster.due_fit(now)
                ):
                    forecaster.answer(now, fit)

    def _run_models(self, db: Connection, archive: Archive, now: datetime, update: Update) -> None:
        runs, latest, home = forecasts.runs(db), forecasts.latest(db), self._store.home
        for name in self._config.models:
            forecaster, previous = (
                Forecaster(self._config, name, archive, self._fits),
                latest.get(name, []),
            )
            fit, last = forecaster.due_fit(now), runs[name].fingerprint if name in runs else None
            if (mark := forecaster.fingerprint(fit, now)) == last:
                continue
            if self._config.role(name) == "other":
                update.jobs.append(
                    Challenge(self._config, home, name, mark, now, archive.through, previous)
                )
                continue
            if forecaster.model.slow and (stand_in := self._stand_in(db, fit, previous)):
                update.jobs.insert(
                    0, Refit(self._config, home, name, fit.key, fit, archive.through)
                )
                fit = stand_in
            if forecaster.fingerprint(fit, now) != last:
                update.answers.append(answer := forecaster.answer(now, fit, previous))
                if answer.run.error:
                    log.warning(
                        "model has no answer", extra={"model": name, "reason": answer.run.error}
                    )

    def _stand_in(self, db: Connection, due: Fit, previous: Sequence[ForecastRecord]) -> Fit | None:
        """The last fit, to serve while the worker makes the one that is due."""
        if not previous or self._fits.has(due):
            return None
        last = forecasts.fit(db, previous[0].fit)
        return last if last and last.settings == due.settings and self._fits.has(last) else None

    def _run_rules(
        self,
        db: Connection,
        archive: Archive,
        now: datetime,
        update: Update,
        notices: Sequence[Event],
    ) -> None:
        last = forecasts.last_update(db)
        days = max([WEEK.days, *(rule.window_days for rule in self._config.rules.values())])
        knowledge = Knowledge(self._config, archive, (), now)
        situation = replace(
            load_situation(db, now, timedelta(days=days)),
            values=lambda series: knowledge.recent(series, days),
            releases=releases.since(db, last[1] if last else 0),
            zone=self._config.general.timezone,
            first=last is None,
        )
        before = {name: State.model_validate_json(s) for name, s in outbox.rule_states(db).items()}
        records = {
            s.removeprefix("rule "): r.result or "" for s, r in forecasts.replays(db).items()
        }
        desk = Desk(self._config.rules, dict(before), records, count(outbox.next_id(db)))
        notices = [*notices, *(self._gdp_notices(archive, situation, *last) if last else ())]
        update.alerts = desk.decide(situation, notices)
        if (brief := self._config.general.brief) and last and self._brief_is_due(db, now):
            message = messages.brief(situation, now - WEEK)
            update.alerts.append(desk.alert(situation, "brief", message, channel=brief.channel))
        states = {name: desk.states[name] for name in self._config.rules}
        if states != before:
            outbox.save_rule_states(db, {name: s.model_dump_json() for name, s in states.items()})
        outbox.add(db, update.alerts)
        if situation.releases:
            forecasts.record_update(db, now, archive.through)
        update.answering = all(map(situation.current, situation.headlines))
        update.changed = bool(
            situation.releases or update.answers or update.alerts or states != before
        )

    def _gdp_notices(
        self, archive: Archive, situation: Situation, then: datetime, through: int
    ) -> list[Event]:
        name = self._config.general.headline.gdp
        if name is None:
            return []
        model = self._config.models[name].model
        target = getattr(model, "series", "")
        sources = self._config.stored_behind([target])
        if not any(r.series in sources and r.kind != "retraction" for r in situation.releases):
            return []
        before, after = (
            {
                period: gdp_day.Outcome(value, categorise(value, getattr(model, "band", 0)))
                for period, value in model.outcomes(
                    Knowledge(self._config, held, [target], moment).known()
                ).items()
            }
            for held, moment in ((archive.at(through), then), (archive, situation.now))
        )
        return gdp_day.notices(situation, name, before, after)

    def _brief_is_due(self, db: Connection, now: datetime) -> bool:
        """On its day only: a brief that a stopped daemon missed is not worth sending later."""
        brief, there = self._config.general.brief, words.local(now, self._config.general.timezone)
        if brief is None or WEEKDAYS[there.weekday()] != brief.day or there.time() < brief.at:
            return False
        midnight = there.replace(hour=0, minute=0, second=0).astimezone(UTC).replace(tzinfo=None)
        return (outbox.last_created(db, ["brief", "summary"]) or datetime.min) < midnight
