"""Polls become releases. Fetching may run on any thread; storing runs on one."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from monitor.clock import Clock
from monitor.config.schema import Config
from monitor.forecasting.fits import digest
from monitor.pipeline.fetching import Fetched, fetch
from sources.base import Download
from sources.checks import suspect
from sources.web import Web
from storage import polls, vintages
from storage.archive import Archive, Cache
from storage.polls import Feed, PollRecord, SetAside
from storage.records import StoreError
from storage.rows import Connection
from storage.store import Store
from storage.vintages import Arrival

log = logging.getLogger(__name__)


class Intake:
    def __init__(self, config: Config, store: Store, web: Web, clock: Clock, cache: Cache) -> None:
        self._store, self._web, self._clock, self._cache = store, web, clock, cache
        self.sources = {id: entry.source for id, entry in config.series.items() if entry.source}
        with store.session() as db:
            self._feeds = polls.feeds(db)
        self._news = False

    def fetch(self, series: str) -> Fetched:
        """Poll one series."""
        return self.fetch_together([series])[0]

    def fetch_together(self, group: Sequence[str]) -> list[Fetched]:
        """Poll series that share a request. Unlike the rest of this class, any thread may."""
        sources = {series: self.sources[series] for series in group}
        states = {series: self._feed(series).poll_state for series in group}
        return fetch(sources, self._web, states)

    def changes_nothing(self, item: Fetched) -> bool:
        """Whether storing this poll would only add a row to `polls`, which can wait."""
        feed = self._feed(item.series)
        if item.poll is None:
            return item.error == feed.fault and not feed.set_aside
        same_state = item.poll.poll_state == feed.poll_state
        return item.poll.download is None and same_state and item.poll.warning == feed.fault

    def store(self, fetched: Sequence[Fetched]) -> list[PollRecord]:
        """Commit series updates with their values. Only then are the downloads marked as seen."""
        if not fetched:
            return []
        now = self._clock()
        records = [self._take(item, item.unchanged_at or now) for item in fetched]
        feeds: dict[str, Feed] = {}
        for item, record in zip(fetched, records, strict=True):
            before = feeds.get(item.series) or self._feed(item.series)
            feeds[item.series] = _after(before, item, record)
            if record.outcome == "release" or record.detail != before.fault:
                self._news = True
                detail = {"detail": record.detail} if record.detail else {}
                log.info("poll", extra={"series": item.series, "outcome": record.outcome, **detail})
        with self._store.transaction() as db:
            polls.record(db, records, list(feeds.values()))
        self._feeds.update(feeds)
        return records

    def take_news(self) -> bool:
        """Whether, since the last call, a poll brought a release or a change in a feed's health."""
        news, self._news = self._news, False
        return news

    def _feed(self, series: str) -> Feed:
        """A poll state holds only for the settings, and the use of a key, that wrote it."""
        source = self.sources[series]
        settings = digest(
            type(source).__name__,
            source.model_dump_json(),
            bool(self._web.fred_api_key),
            self._web.mirrored,
        )
        feed = self._feeds.get(series)
        return (
            feed if feed and feed.settings == settings else Feed(series, settings, {}, datetime.min)
        )

    def _take(self, item: Fetched, now: datetime) -> PollRecord:
        if item.poll is None:
            return PollRecord(item.series, now, item.seconds, "failed", item.error)
        poll_record = PollRecord(item.series, now, item.seconds, "unchanged", item.poll.warning)
        if item.poll.download is None:
            return poll_record
        try:
            with self._store.transaction() as db:
                return self._check_and_add(db, item.poll.download, poll_record)
        except StoreError:
            raise
        except Exception as error:  # One odd download must not hold up the others.
            log.exception("download not stored", extra={"series": item.series})
            return replace(
                poll_record, outcome="failed", detail=f"not stored: {type(error).__name__}"
            )

    def _check_and_add(
        self, db: Connection, download: Download, poll_record: PollRecord
    ) -> PollRecord:
        series = poll_record.series
        held = Archive(db, only=[series], cache=self._cache).latest(series)
        if held is not None and (reason := suspect(held, download.values)):
            polls.set_aside(
                db, series, SetAside(download.values, download.sha256, download.published)
            )
            advice = f"set aside: {reason.rstrip('.')}. If it is right: nowcast accept {series}"
            return replace(poll_record, outcome="set_aside", detail=advice)
        return self._add(db, download, poll_record)

    def _add(self, db: Connection, download: Download, poll_record: PollRecord) -> PollRecord:
        series, added = poll_record.series, []
        arrival = Arrival(
            "download", type(self.sources[series]).__name__, poll_record.polled_at, download.sha256
        )
        if download.vintages is not None and len(download.vintages):
            try:
                table = download.vintages.assign(series=series)
                added += vintages.add_changes(db, table, replace(arrival, kind="backfill"))
            except StoreError as error:
                poll_record = replace(poll_record, detail=f"past vintages not stored: {error}")
        # A publisher's clock may run ahead of ours, and a release must not be hidden until then.
        published = (
            download.published
            if download.published and download.published < poll_record.polled_at
            else None
        )
        added += vintages.add_whole(
            db, {series: {published: download.values}}, arrival, self._cache
        )
        return (
            replace(poll_record, outcome="release", release=added[-1].id) if added else poll_record
        )


def _after(feed: Feed, item: Fetched, record: PollRecord) -> Feed:
    """The state of a feed after a poll."""
    good = item.poll if record.outcome in ("release", "unchanged") else None
    return replace(
        feed,
        poll_state=good.poll_state if good else feed.poll_state,
        polled_at=record.polled_at,
        fault=record.detail,
        fault_since=(feed.fault_since or record.polled_at) if record.detail else None,
        set_aside=record.outcome == "set_aside" or (feed.set_aside and not good),
    )
