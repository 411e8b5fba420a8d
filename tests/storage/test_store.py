import shutil
import stat

import duckdb
import pytest
from click.testing import CliRunner

from monitor.cli import app
from storage import history, progress, schema
from storage.files import log_of
from storage.records import StoreError
from storage.store import Store


@pytest.fixture
def store(tmp_path):
    store = Store(tmp_path / "home")
    with store.transaction() as db:
        db.execute("INSERT INTO raw.silences VALUES ('kept', 'why', now(), now())")
    store.publish()
    return store


def test_the_home_and_the_store_are_private(store):
    assert [stat.S_IMODE(path.stat().st_mode) for path in (store.home, store.path)] == [
        0o700,
        0o600,
    ]


def test_the_history_is_in_the_format_of_duckdb_1_and_every_view_is_described(store):
    with history.read(store.home) as db:
        assert db.execute(
            "SELECT tags FROM duckdb_databases() WHERE database_name = 'history'"
        ).fetchall() == [({"storage_version": "v1.0.0+"},)]
        views = dict(
            db.execute(
                "SELECT view_name, comment FROM duckdb_views() WHERE schema_name = 'main' AND NOT internal"
            ).fetchall()
        )
    assert {
        "observations",
        "vintages",
        "releases",
        "forecasts",
        "contributions",
        "alerts",
        "polls",
    } <= views.keys()
    assert all(views.values())


def test_zoned_times_come_back_as_utc(store):
    names, ((moment, one),) = history.query(
        store.home, "SELECT TIMESTAMPTZ '2024-01-01 12:00-05' AS t, 1 AS t"
    )
    assert (names, str(moment), one) == (["t", "t"], "2024-01-01 17:00:00", 1)


def test_a_store_from_a_newer_release_is_refused_untouched(store):
    with store.transaction() as db:
        db.execute("INSERT INTO raw.migrations VALUES (99, 'future')")
    before = store.path.read_bytes()
    with (
        pytest.raises(StoreError, match="schema version 99, from a newer nowcast"),
        store.session(),
    ):
        pass
    assert store.path.read_bytes() == before


def test_a_migration_backs_up_first_and_is_all_or_nothing(store, tmp_path):
    script, released = tmp_path / "next.sql", len(schema.MIGRATIONS)
    script.write_text("DELETE FROM raw.silences; SELECT error('half way');")
    with duckdb.connect(store.path) as db:
        with pytest.raises(duckdb.Error, match="half way"):
            schema.migrate(db, store.path, [*schema.MIGRATIONS, script])
        assert (schema.version(db), db.execute("SELECT subject FROM silences").fetchall()) == (
            released,
            [("kept",)],
        )
        script.write_text("ALTER TABLE raw.silences ADD COLUMN who VARCHAR")
        schema.migrate(db, store.path, [*schema.MIGRATIONS, script])
        assert db.execute("SELECT subject, who FROM silences").fetchall() == [("kept", None)]
    with duckdb.connect(store.home / f"store.v{released}.backup") as backup:
        assert schema.version(backup) == released


@pytest.fixture
def first_format(tmp_path):
    """A home as schema version 1 left it."""
    with duckdb.connect(tmp_path / "store.duckdb") as db:
        db.execute("CREATE SCHEMA raw; CREATE TABLE raw.migrations AS SELECT 1 version, '' AS name")
        db.execute(schema.MIGRATIONS[0].read_text())
        db.execute("""
            INSERT INTO raw.replays VALUES
                ('model rule x', 'a', '1985-01: too few'), ('rule model y', 'b', 'It fired.'), ('rules', 'b', NULL)
        """)
    shutil.copy(tmp_path / "store.duckdb", tmp_path / "history.duckdb")
    return tmp_path


def test_a_store_of_the_first_format_keeps_its_histories_and_rule_records(first_format):
    with Store(first_format).session() as db:
        assert progress.history_fingerprints(db) == {"rule x": "a"}
        assert progress.rule_records(db) == {"model y": "It fired."}
        assert progress.rule_records_fingerprint(db) == "b"


def test_an_older_history_is_read_in_todays_format_and_left_as_it_is(first_format):
    before = {path: path.read_bytes() for path in first_format.iterdir()}
    with history.read(first_format) as db:
        assert progress.rule_records(db) == {"model y": "It fired."}
    assert {path: path.read_bytes() for path in first_format.iterdir()} == before


def test_a_dry_run_and_the_doctor_leave_an_older_store_in_its_format(first_format):
    (first_format / "mine.csv").write_text("date,x\n2024-01-01,1\n2024-02-01,2\n")
    (first_format / "config.toml").write_text('[series.x]\nfrequency = "monthly"')
    for arguments in (["doctor"], ["import", str(first_format / "mine.csv"), "--dry-run"]):
        done = CliRunner().invoke(app, [*arguments, "--home", str(first_format)])
        assert done.exit_code == 0, done.output
    with duckdb.connect(first_format / "store.duckdb") as db:
        assert schema.version(db) == 1


def test_a_duckdb_file_that_is_not_a_history_is_named_as_such(tmp_path):
    duckdb.connect(tmp_path / "history.duckdb").close()
    with pytest.raises(StoreError, match="not one that nowcast wrote"):
        history.query(tmp_path, "SELECT 1")


def test_a_history_whose_store_is_missing_is_not_overwritten(store):
    store.path.unlink()
    with pytest.raises(StoreError, match="would overwrite history"):
        store.publish()
    assert not store.path.exists()


def test_commits_that_wait_for_their_checkpoint_are_there_for_the_next_writer(tmp_path):
    store = Store(tmp_path / "the desk's home")
    store.publish()
    with store.deferred_checkpoints(), store.transaction() as db:
        db.execute("INSERT INTO raw.runs VALUES ('probit', 'new', NULL)")
    assert log_of(store.path).exists()
    with Store(store.home).session() as db:
        assert db.sql("SELECT fingerprint FROM raw.runs").fetchall() == [("new",)]
    assert not log_of(store.path).exists()
