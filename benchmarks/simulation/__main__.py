"""Live through releases: python -m benchmarks.simulation kind|unkind|week [--days N]

`kind` staggers each release's series and injects no fault. `unkind` also delays and moves releases,
and fails 1% of requests. `week` runs the daemon itself through the week of 2019-04-22.
"""

import argparse
import sys
import tempfile
from collections import Counter
from datetime import datetime
from pathlib import Path
from statistics import median

from benchmarks import data
from benchmarks.baselines import cron_alert
from benchmarks.measure import process
from benchmarks.simulation import runs
from tests.standins import Publishers, Slack, text_of


def report(desk, outcome):
    weeks = [count for _, count in sorted(outcome.requests_by_week.items())]
    delays = sorted(seconds for _, seconds in outcome.delays)
    yield f"Releases: {outcome.publications}; postponements told: {outcome.postponed}"
    for name in ("lost", "split", "posted_twice", "wrong_calls"):
        found = [f"{p.release} {p.first_at:%Y-%m-%d}" for p in getattr(outcome, name)]
        yield f"{name.replace('_', ' ').capitalize()}: {len(found)} {', '.join(found)}"
    yield f"Last calls checked: {outcome.calls}"
    yield f"Requests in a week: mean {sum(weeks) / len(weeks):,.0f}, most {max(weeks):,}"
    minutes = Counter(at.replace(second=0, microsecond=0) for at in desk.publisher.requests)
    yield f"Most requests in a minute: {max(minutes.values())}"
    yield f"Requests that failed: {len(desk.publisher.faults):,}"
    yield f"Whole to Slack, {len(delays)} posts: median {median(delays):.1f} s, worst {delays[-1]:.1f} s"
    for publication, seconds in outcome.delays:
        if seconds > 20 and not publication.fault and not desk.publisher.faults:
            kind = "new period" if publication.new_period else "revision"
            yield f"  {publication.release} {publication.whole_at:%Y-%m-%d %H:%M} ({kind}): {seconds:.0f} s"


def cron_seconds(outcome):
    """The median delay of a script that cron starts each minute: the wait, and its measured run."""
    with Publishers(data.mirror()) as mirror, Slack() as slack:
        script = [sys.executable, cron_alert.__file__, mirror.url, *slack.webhook.values()]
        run = median(process(script).seconds for _ in range(3))
    return run + median(60 - publication.whole_at.second for publication, _ in outcome.delays)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", choices=["kind", "unkind", "week"])
    parser.add_argument("--days", type=int, default=364)
    parser.add_argument("--start", type=datetime.fromisoformat, default=datetime(2018, 1, 1))
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if given.run == "week":
            desk, outcome = runs.real_week(Path(folder), datetime(2019, 4, 21, 12))
            print(*(f"{text_of(post)}\n" for post in desk.slack.posts), sep="\n")
        else:
            desk, outcome = runs.simulated(
                Path(folder), given.start, given.days, given.run == "unkind"
            )
        print(*report(desk, outcome), sep="\n")
        if given.run == "kind":
            ours, cron = median(seconds for _, seconds in outcome.delays), cron_seconds(outcome)
            print(f"Cron each minute: median {cron:.1f} s, so we are {cron / ours:.1f}x sooner")
