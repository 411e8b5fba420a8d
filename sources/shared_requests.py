"""Polls several series in one request, where their publisher allows it."""

from collections.abc import Hashable, Mapping
from functools import partial
from typing import cast

from sources.base import Poll, PollState, Source, SourceError
from sources.fred import Fred
from sources.fred_csv import MAX_IDS, FredCsv, Results, Wanted
from sources.poll_state import common_state
from sources.publisher import FilePublisher, Publisher, poll_or_error
from sources.web import Web


def shared_requests(sources: Mapping[str, Source], web: Web) -> list[list[str]]:
    """Return the series ids in the order given, grouped so that each group shares a request."""
    groups: list[list[str]] = []
    open_groups: dict[Hashable, list[str]] = {}
    for series, source in sources.items():
        key = _request_key(series, source, web)
        if key not in open_groups:
            open_groups[key] = []
            groups.append(open_groups[key])
        open_groups[key].append(series)
        if isinstance(source, Fred) and len(open_groups[key]) == MAX_IDS:
            del open_groups[key]
    return groups


def poll_together(
    sources: Mapping[str, Source], web: Web, states: Mapping[str, PollState]
) -> dict[str, Poll | SourceError]:
    """Return each series' poll, or its error, for a group from `shared_requests`.

    A series that is missing from `states` has an empty poll state.
    """
    states = {series: states.get(series, {}) for series in sources}
    results: Results = {}
    for group in shared_requests(sources, web):
        members = {series: sources[series] for series in group}
        try:
            results |= _poll_group(members, web, states)
        except SourceError as error:
            results |= dict.fromkeys(group, error)
    return {series: results[series] for series in sources}


def _request_key(series: str, source: Source, web: Web) -> Hashable:
    """Return a value that is equal for series that can share a request."""
    if isinstance(source, FilePublisher):
        return (source.url, source.file_name)
    # FRED may apply the options in an address, such as a start date, to its first id alone.
    if type(source) is Fred and not (web.mirrored or web.fred_api_key or "?" in source.url):
        return FredCsv(web, source.url, source.user_agent)
    return series


def _poll_group(
    sources: Mapping[str, Source], web: Web, states: Mapping[str, PollState]
) -> Results:
    """Poll series that have the same request key, and so the same kind of source."""
    series, first = next(iter(sources.items()))
    if len(sources) == 1:
        return {series: first.poll(series, web, states[series])}
    codes = {series: cast(Publisher, source).id or series for series, source in sources.items()}
    if isinstance(first, Fred):
        wanted = [Wanted(series, codes[series], states[series]) for series in sources]
        return FredCsv(web, first.url, first.user_agent).poll(wanted)
    first = cast(FilePublisher, first)
    poll_state = common_state([states[series] for series in sources])
    reply = web.get(first.url, mirror_name=first.file_name, poll_state=poll_state)
    results = {}
    for series, source in sources.items():
        parse = partial(cast(FilePublisher, source).parse, codes[series])
        results[series] = poll_or_error(reply, states[series], parse)
    return results
