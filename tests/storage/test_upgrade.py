"""A home that release 0.1.0 wrote, at schema version 2, opens whole under today's migrations."""

import json
import shutil
from datetime import date, datetime

import duckdb
import pytest
from click.testing import CliRunner

from monitor.cli import app
from storage import history, schema
from storage.store import SETTINGS, Store

CONFIG = """
[series]
x = { source = "fred", frequency = "monthly", lag_days = 2, stale_days = 36500 }

[rules]
high = { kind = "level", series = "x", above = 2, clear = 1 }
"""
STATE = json.dumps(
    {
        "subject": "Level None None None x above",
        "active": True,
        "streak": 1,
        "marker": "2020-02-01",
        "since": "2020-03-02T12:00:00",
        "peak": 3.0,
        "told": 3.0,
        "labels": [],
        "alert": 1,
        "unheard": False,
    }
)
ROWS = f"""
INSERT INTO raw.desk VALUES ('Made up', 'UTC', NULL);
INSERT INTO raw.series VALUES ('x', 'x', 'monthly', 2, 36500, 'fred', NULL, 0);
INSERT INTO raw.releases VALUES
    (1, 1, 'x', 'download', 'Fred', '2020-02-03 12:00', NULL, 'aa', 1, 0, 0, '2020-01-01', 1, NULL),
    (2, 2, 'x', 'download', 'Fred', '2020-03-02 12:00', NULL, 'bb', 1, 1, 0, '2020-02-01', 3, NULL);
INSERT INTO raw.editions VALUES ('x', '2020-02-03 12:00', 1, true, true), ('x', '2020-03-02 12:00', 2, true, false);
INSERT INTO raw.observations VALUES
    ('x', '2020-01-01', '2020-02-03 12:00', 1, 1), ('x', '2020-01-01', '2020-03-02 12:00', 1.5, 2),
    ('x', '2020-02-01', '2020-03-02 12:00', 3, 2);
INSERT INTO raw.polls VALUES ('x', '2020-03-02 12:00', 0.25, 'release', NULL, 2);
INSERT INTO raw.feeds VALUES ('x', 'cc', MAP {{'sha256': 'bb'}}, '2020-03-02 12:00', NULL, NULL, false);
INSERT INTO raw.set_aside VALUES ('y', 'dd', NULL, ['2020-01-01'], [70]);
INSERT INTO raw.updates VALUES ('2020-03-02 12:00', 2);
INSERT INTO raw.models VALUES ('probit', 'Probit', 'recession', 'probability', 'probability', ['x'], [], 0);
INSERT INTO raw.runs VALUES ('probit', 'ee', NULL);
INSERT INTO raw.fits VALUES ('ff', 'probit', '2020-02-29', '{{"kind": "probit", "inputs": {{"x": {{"series": "x"}}}}}}');
INSERT INTO raw.forecasts VALUES (
    1, 'probit', '2020-03-02 12:00', '12m', 0, 0.375, 0.25, MAP {{'x': 0.125}}, [('x', 'x', 3, '2020-02-01')],
    MAP {{}}, NULL, [], ['a note'], [('x', 'new_data', 0.0625, NULL, NULL)], 'ff', 2, false, false);
INSERT INTO raw.histories VALUES ('probit', 'gg', NULL);
INSERT INTO raw.rule_records VALUES ('high', 'hh', 'It fired once.');
INSERT INTO raw.rule_states VALUES ('high', '{STATE}');
INSERT INTO raw.alerts VALUES (
    1, '2020-03-02 12:00', 'alert', 'warning', NULL, 'x is high', [('Why', 'plain')], 'x is high. Why',
    [('high', 'fired', 'x is high', '{{}}')], [2], [1], NULL, NULL, false);
INSERT INTO raw.deliveries VALUES (1, '2020-03-02 12:01', 'bot', 'sent', NULL, 'C0DESK', '1.5');
INSERT INTO raw.silences VALUES ('y', 'known outage', '2020-03-01', '2999-01-01');
INSERT INTO raw.scores VALUES ('2020-03-01', 'recession', 'Scores', 'Probit', 'Brier', 0.125, NULL);
"""
ANSWERS = {
    "SELECT period, value FROM observations ORDER BY period": [
        (date(2020, 1, 1), 1.5),
        (date(2020, 2, 1), 3),
    ],
    "SELECT value FROM observations_as_of('2020-02-20')": [(1,)],
    "SELECT count(*) FROM vintages": [(3,)],
    "SELECT id, series, added, revised FROM releases ORDER BY id": [(1, "x", 1, 0), (2, "x", 1, 1)],
    "SELECT outcome, seconds FROM polls ORDER BY polled_at LIMIT 1": [("release", 0.25)],
    "SELECT model, target, value FROM forecasts": [("probit", "12m", 0.375)],
    "SELECT value FROM contributions WHERE input = 'x' ORDER BY value": [(0.0625,), (0.125,)],
    "SELECT headline, status, sent_at FROM alerts": [
        ("x is high", "sent", datetime(2020, 3, 2, 12, 1))
    ],
    "SELECT slack_channel, slack_ts FROM deliveries": [("C0DESK", "1.5")],
    "SELECT rule, change FROM rule_events": [("high", "fired")],
    "SELECT subject, reason FROM silences": [("y", "known outage")],
    "SELECT measure, value FROM scores": [("Brier", 0.125)],
    "SELECT amounts FROM raw.set_aside": [([70],)],
    "SELECT key FROM raw.fits": [("ff",)],
}


@pytest.fixture
def home(tmp_path):
    with duckdb.connect(tmp_path / "store.duckdb", config=SETTINGS) as db:
        db.execute("CREATE SCHEMA raw; CREATE TABLE raw.migrations (version INTEGER, name VARCHAR)")
        for number, script in enumerate(schema.MIGRATIONS[:2], start=1):
            db.execute(script.read_text())
            db.execute("INSERT INTO raw.migrations VALUES (?, ?)", [number, script.stem])
        db.execute(ROWS)
    shutil.copy(tmp_path / "store.duckdb", tmp_path / "history.duckdb")
    (tmp_path / "config.toml").write_text(CONFIG)
    return tmp_path


def command(home, *arguments):
    done = CliRunner().invoke(app, [*arguments, "--home", str(home)], catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.stdout


def answers(home):
    with history.read(home) as db:
        return {query: db.execute(query).fetchall() for query in ANSWERS}


def test_the_reading_commands_see_all_of_it_and_change_nothing(home):
    before = {path: path.read_bytes() for path in home.iterdir()}
    assert answers(home) == ANSWERS
    assert json.loads(command(home, "status", "--json"))["recession"]["probability"] == 0.375
    assert "x is high" in command(home, "sql", "FROM alerts")
    assert "known outage" in command(home, "silence")
    assert {path: path.read_bytes() for path in home.iterdir()} == before


def test_the_writer_migrates_all_of_it_after_a_backup(home):
    Store(home).publish()
    assert answers(home) == ANSWERS
    for name, version in [("history.duckdb", len(schema.MIGRATIONS)), ("store.v2.backup", 2)]:
        with duckdb.connect(home / name, read_only=True) as db:
            assert schema.version(db) == version
            for (view,) in db.sql("SHOW TABLES").fetchall():
                db.sql(f"FROM {view}").fetchall()


def test_a_pass_carries_on_with_no_second_alert_and_no_second_release(home, tmp_path_factory):
    mirror = tmp_path_factory.mktemp("mirror")
    (mirror / "x.csv").write_text("observation_date,x\n2020-01-01,1.5\n2020-02-01,3\n")
    (home / "config.toml").write_text(f"polling.keep_days = 36600\n{CONFIG}")
    command(home, "run", "--once", "--no-wait", "--mirror", str(mirror))
    assert answers(home) == ANSWERS


def test_its_history_restores_a_lost_store(home):
    (home / "store.duckdb").unlink()
    command(home, "restore")
    assert answers(home) == ANSWERS
