"""Fill a home with a released version, and carry on in it with this one.

python -m benchmarks.upgrade [COMMIT]
"""

import subprocess
import sys
import tempfile
from collections import Counter
from datetime import date, timedelta
from pathlib import Path

from benchmarks import data
from tests.desk import with_week
from tests.processes import Nowcast
from tests.standins import Slack

CHECKOUT = Path(__file__).resolve().parents[1]
RECORD = {
    "vintages": "true",
    "releases": "true",
    "forecasts": "NOT replayed",
    "alerts": "true",
    "rule_events": "true",
    "deliveries": "true",
    "silences": "true",
    "scores": "true",
}
"""The views that hold what was seen and said, and which of their rows must never change."""


def install(commit, folder):
    """Install a commit's own code beside today's libraries, with the one that only it needs."""
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target", folder]
    subprocess.run([*pip, f"git+file://{CHECKOUT}@{commit}", "fredapi"], check=True)


def record_queries(nowcast):
    queries = {}
    for view, where in RECORD.items():
        columns = ", ".join(f'"{row[0]}"' for row in nowcast.rows(f"DESCRIBE {view}"))
        queries[view] = f"SELECT ({columns})::VARCHAR FROM {view} WHERE {where}"
    return queries


def run(commit, folder, slack):
    mirror = folder / "mirror"
    mirror.mkdir()
    for name, content in data.mirror().items():
        (mirror / name).write_bytes(content)

    def add_week(value):
        (mirror / "NFCI.csv").write_bytes(with_week((mirror / "NFCI.csv").read_bytes(), value))

    install(commit, folder / "old")
    new = Nowcast(folder / "home", NOWCAST_MIRROR=mirror, **slack.webhook)
    old = Nowcast(new.home, **new.env | {"PYTHONPATH": folder / "old", "PYTHONSAFEPATH": 1})
    old("init")
    old("run", "--once")
    add_week(2.5)
    old("run", "--once", "--no-wait")
    old("import", mirror / "DGS10.csv", "--series", "mine")
    old("silence", "ADS", "--for", "1w", "--reason", "An outage")
    old("evaluate", "recession", "--model", "probit")
    said, posts = old.json("status"), len(slack.posts)
    queries = record_queries(old)
    before = {view: Counter(old.rows(query)) for view, query in queries.items()}
    assert old.rows("SELECT max(version) FROM raw.migrations") == [(2,)]

    assert new.json("status")["recession"]["probability"] == said["recession"]["probability"]
    new("run", "--once")
    yield f"Posts on upgrading: {len(slack.posts) - posts}"
    yield from (post["text"].splitlines()[0] for post in slack.posts[posts:])
    for view, query in queries.items():
        assert not before[view] - Counter(new.rows(query)), f"rows of {view} were changed or lost"
        yield f"{view}: all {before[view].total():,} rows are as they were"
    posts = len(slack.posts)
    add_week(-0.9)
    new("run", "--once", "--no-wait")
    assert len(slack.posts) > posts, "the next release raised no alert"
    yesterday = date.today() - timedelta(days=1)
    for command in (["explain", "--from", yesterday], ["whatif", "ads=-3"], ["next"], ["report"]):
        new(*command)
    yield "The next release raised its alert, and the commands answer."


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, Slack() as slack:
        for line in run((sys.argv[1:] or ["f997139"])[0], Path(folder), slack):
            print(line, flush=True)
