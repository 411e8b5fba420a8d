"""Polls become series updates. Fetching may run on any thread; storing runs on one."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

import pandas as pd

from monitor.clock import Clock, SteadyClock
from monitor.config.schema import Config
from monitor.forecasting.fits import digest
from monitor.pipeline import outdated_downloads
from monitor.pipeline.clock_repair import keep_in_step
from monitor.pipeline.fetching import Fetched, fetch
from monitor.pipeline.screening import Screen, describe_held
from sources.base import Download, Poll
from sources.file import FileSource
from sources.web import Web
from storage import polls, vintages
from storage.archive import Archive, Cache
from storage.polls import Feed, PollRecord, SetAside
from storage.records import SeriesUpdate, StoreError
from storage.rows import Connection
from storage.store import Store
from storage.vintages import Arrival

log = logging.getLogger(__name__)


class Intake:
    """Polls the configured sources, and stores what passes the checks."""

    def __init__(self, config: Config, store: Store, web: Web, clock: Clock, cache: Cache) -> None:
        self._store, self._web, self._clock, self._cache = store, web, clock, cache
        self._settings = config.series_settings
        self.sources = {id: entry.source for id, entry in config.series.items() if entry.source}
        self._feeds: dict[str, Feed] = {}
        self.backfilling: set[str] = set()
        """The series whose sources have more past vintages to give."""
        self._news = False
        self._catch_up()

    def fetch(self, series: str) -> Fetched:
        """Poll one series."""
        return self.fetch_together([series])[0]

    def fetch_together(self, group: Sequence[str]) -> list[Fetched]:
        """Poll series that share a request. Unlike the rest of this class, any thread may."""
        sources = {series: self.sources[series] for series in group}
        states = {series: self._feed(series).poll_state for series in group}
        return fetch(sources, self._web, states)

    def set_aside(self) -> set[str]:
        """Return the series whose last download, or its newest value, was not taken."""
        found = set()
        for series, feed in self._feeds.items():
            if feed.set_aside or any(held.newest for held in feed.held_back):
                found.add(series)
        return found

    def changes_nothing(self, item: Fetched) -> bool:
        """Return whether this poll changed no value and no fault, so storing it can wait."""
        if item.unfinished or item.series in self.backfilling:
            return False
        if item.poll is not None and item.poll.download is not None:
            return False
        feed = self._feed(item.series)
        return replace(self._take(item, feed)[1], poll_state=feed.poll_state) == feed

    def store(self, fetched: Sequence[Fetched]) -> list[PollRecord]:
        """Commit series updates with their values. Only then are the downloads marked as seen."""
        self._catch_up()
        if not fetched:
            return []
        records, feeds = [], dict[str, Feed]()
        now = self._clock()
        for item in fetched:
            if item.series in feeds:
                now = self._clock()  # Two vintages of one series cannot share a time.
            before = feeds.get(item.series) or self._feed(item.series)
            polled = replace(before, polled_at=min(item.unchanged_at or now, now))
            record, feeds[item.series] = self._take(item, polled)
            records.append(record)
            if record.outcome == "release" or feeds[item.series].fault != before.fault:
                self._news = True
                detail = {"detail": record.detail} if record.detail else {}
                log.info("poll", extra={"series": item.series, "outcome": record.outcome, **detail})
        with self._store.transaction() as db:
            polls.record(db, records, list(feeds.values()))
        self._feeds.update(feeds)
        for item in fetched:
            self.backfilling.discard(item.series)
            # A download that was set aside or ignored saves no state, so it would make no progress.
            saved = item.poll and item.poll.poll_state == feeds[item.series].poll_state
            if saved and item.unfinished:
                self.backfilling.add(item.series)
        return records

    def take_news(self) -> bool:
        """Return whether, since the last call, a series or the health of a feed has changed."""
        news, self._news = self._news, False
        return news

    def _catch_up(self) -> None:
        """Take in what has changed behind our back: the machine's clock, and `accept`."""
        with self._store.transaction() as db:
            if isinstance(self._clock, SteadyClock):
                self._news |= keep_in_step(db, self._clock)
            self._feeds = polls.feeds(db)

    def _feed(self, series: str) -> Feed:
        """Return a feed's state, which holds only for the settings and key that wrote it."""
        source = self.sources[series]
        settings = digest(
            type(source).__name__,
            source.model_dump_json(),
            bool(self._web.fred_api_key),
            self._web.mirrored,
        )
        feed = self._feeds.get(series)
        if feed is None or feed.settings != settings:
            return Feed(series, settings, {}, datetime.min)
        return feed

    def _take(self, item: Fetched, feed: Feed) -> tuple[PollRecord, Feed]:
        """Store one poll, made at `feed.polled_at`. Return its record and the feed after it."""
        record = PollRecord(item.series, feed.polled_at, item.seconds, "unchanged")
        if item.poll is None:
            return self._concluded(replace(record, outcome="failed", detail=item.error), feed)
        record = replace(record, detail=item.poll.warning)
        if item.poll.download is None:
            served = outdated_downloads.after_no_change(feed.copies, feed.polled_at)
            feed = replace(feed, poll_state=item.poll.poll_state, set_aside=False, copies=served)
            return self._concluded(record, feed)
        try:
            with self._store.transaction() as db:
                return self._take_download(db, item.poll, item.poll.download, record, feed)
        except StoreError:
            raise
        except Exception as error:  # One odd download must not hold up the others.
            log.exception("download not stored", extra={"series": item.series})
            detail = f"not stored: {type(error).__name__}"
            return self._concluded(replace(record, outcome="failed", detail=detail), feed)

    def _take_download(
        self, db: Connection, poll: Poll, download: Download, record: PollRecord, feed: Feed
    ) -> tuple[PollRecord, Feed]:
        series, now = feed.series, feed.polled_at
        archive = Archive(db, only=[series], cache=self._cache)
        screen = Screen(archive, self._settings[series], now)
        version = outdated_downloads.version_of(download.values)
        stored_version = (
            None if screen.stored is None else outdated_downloads.version_of(screen.stored)
        )
        feed = replace(feed, copies=replace(feed.copies, taken=feed.copies.taken or stored_version))
        if version != stored_version and self._is_outdated(feed, version):
            return self._ignore(record, feed)
        if reason := screen.reason_to_refuse(download.values):
            if version != feed.copies.refused or not feed.set_aside:
                kept = SetAside(
                    download.values, download.sha256, download.published, archive.through
                )
                polls.set_aside(db, series, kept)
            advice = f"set aside: {reason.rstrip('.')}. If it is right: nowcast accept {series}"
            served = outdated_downloads.after_refusing(feed.copies, version, now)
            feed = replace(feed, set_aside=True, copies=served)
            return self._concluded(replace(record, outcome="set_aside", detail=advice), feed)
        held_back = screen.hold_back(download.values, feed)
        values, past = screen.without(download.values, held_back), download.vintages
        if past is not None:
            past = screen.past_vintages(past, values, [*feed.held_back, *held_back])
        record = self._add(db, archive, replace(download, values=values), past, record)
        if held_back and record.outcome == "unchanged":
            record = replace(record, outcome="set_aside")
        feed = replace(
            feed,
            poll_state=poll.poll_state,
            set_aside=False,
            held_back=tuple(held_back),
            copies=outdated_downloads.after_taking(feed.copies, version, now),
            agreed_through=feed.agreed_through if held_back else archive.through,
        )
        return self._concluded(record, feed)

    def _is_outdated(self, feed: Feed, version: str) -> bool:
        source = self.sources[feed.series]
        if isinstance(source, FileSource) and source.path:
            return False  # No cache stands before a file on disk: its owner undid an edit.
        return outdated_downloads.is_outdated(feed.copies, version, feed.polled_at)

    def _ignore(self, record: PollRecord, feed: Feed) -> tuple[PollRecord, Feed]:
        """Record an outdated copy. It is no fault, and it ends none but a failure to answer."""
        feed = replace(feed, copies=outdated_downloads.after_ignoring(feed.copies, feed.polled_at))
        if not feed.set_aside:
            record, feed = self._concluded(record, feed)
        return replace(record, detail="an earlier version of the file, ignored for now"), feed

    def _add(
        self,
        db: Connection,
        archive: Archive,
        download: Download,
        past: pd.DataFrame | None,
        record: PollRecord,
    ) -> PollRecord:
        series, now = record.series, record.polled_at
        arrival = Arrival("download", type(self.sources[series]).__name__, now, download.sha256)
        added: list[SeriesUpdate] = []
        if past is not None and len(past):
            try:
                table = past.assign(series=series)
                added += vintages.add_changes(db, table, replace(arrival, kind="backfill"))
            except StoreError as error:
                record = replace(record, detail=f"past vintages not stored: {error}")
        # A publisher's clock may run ahead of ours, and a release must not be hidden until then.
        published = download.published if download.published and download.published < now else None
        if len(download.values):
            wholes = {series: {published: download.values}}
            added += vintages.add_whole(db, wholes, arrival, None if added else archive)
        return replace(record, outcome="release", release=added[-1].id) if added else record

    def _concluded(self, record: PollRecord, feed: Feed) -> tuple[PollRecord, Feed]:
        """Return both with the feed's fault in words: the poll's own, and any values held back."""
        faults = [record.detail] if record.detail else []
        if feed.held_back and not feed.set_aside:
            faults.append(describe_held(self._settings[feed.series], feed.held_back))
        fault = "; also ".join(faults) or None
        since = (feed.fault_since or feed.polled_at) if fault else None
        feed = replace(feed, fault=fault, fault_since=since, failed=record.outcome == "failed")
        return replace(record, detail=fault), feed
