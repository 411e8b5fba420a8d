"""`nowcast sql` writes nothing and streams, and no notebook blocks or misleads a reader."""

import json
import subprocess
import sys
import tracemalloc
from contextlib import contextmanager, redirect_stdout

import duckdb
import pytest
from click.testing import CliRunner

from monitor.cli import app
from monitor.cli.sql import sql
from storage import history
from storage.records import StoreError
from storage.store import Store

SUBJECTS = "SELECT subject FROM silences ORDER BY subject"
NOTEBOOK = """
import duckdb, sys
db = duckdb.connect(sys.argv[1])
print(flush=True)
for line in sys.stdin:
    db.execute(line)
    print(flush=True)
db.close()
"""


def add_silence(store, subject):
    with store.transaction() as db:
        db.execute("INSERT INTO raw.silences VALUES (?, 'why', now(), now())", [subject])
    store.publish()


@pytest.fixture
def store(tmp_path):
    store = Store(tmp_path / "home")
    add_silence(store, "a")
    return store


def files_in(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def run(store, *arguments):
    done = CliRunner().invoke(app, [*arguments, "--home", str(store.home)], catch_exceptions=False)
    assert done.exit_code == 0
    return done.output


@pytest.mark.parametrize("target", ["history.duckdb.tmp/x", "history.duckdb.wal", "history.duckdb"])
def test_a_query_can_write_no_file(store, tmp_path, monkeypatch, target):
    monkeypatch.chdir(tmp_path)
    (store.home / "history.duckdb.tmp").mkdir()
    before, path = files_in(tmp_path), store.home / target
    for query in [
        "DELETE FROM raw.silences",
        "COPY (SELECT 1) TO 'here.csv'",
        f"COPY (SELECT 1) TO '{path}' (USE_TMP_FILE false)",
        f"SELECT 1; COPY (SELECT 1) TO '{path}'; SELECT 2",
        f"EXPLAIN ANALYZE COPY (SELECT 1) TO '{path}' (USE_TMP_FILE false)",
        f"PREPARE p AS COPY (SELECT 1) TO '{path}' (USE_TMP_FILE false); EXECUTE p",
        f"EXPORT DATABASE '{path}'",
        f"ATTACH '{path}' AS other; SELECT 1",
        f"SET temp_directory = '{path}'; SELECT 1",
        "SET enable_external_access = true; SELECT 1",
        f"FROM read_text('{store.path}')",
    ]:
        with pytest.raises(StoreError):
            history.query(store.home, query)
        assert files_in(tmp_path) == before, query


def test_a_sort_too_large_for_memory_spills_to_no_file(store, monkeypatch):
    monkeypatch.setitem(history.READER_SETTINGS, "memory_limit", "30MB")
    before = files_in(store.home)
    with pytest.raises(StoreError, match="Out of Memory"):
        history.query(store.home, "SELECT md5(i::TEXT) FROM range(3000000) t(i) ORDER BY 1")
    assert files_in(store.home) == before


@pytest.mark.parametrize(
    "query",
    [
        "SET VARIABLE n = 1; SELECT getvariable('n')",
        "CREATE TEMP TABLE t AS SELECT 1; FROM t",
        "PIVOT (SELECT subject FROM silences) ON subject",
    ],
)
def test_a_query_may_have_several_steps(store, query):
    assert history.query(store.home, query)[1] == [(1,)]


@pytest.mark.parametrize("rows", [0, 1, 7])
def test_batches_leave_no_mark_on_the_output(store, monkeypatch, rows):
    query = f"SELECT i, repeat('x', i) AS i FROM range({rows}) t(i)"
    formats = ["table", "csv", "json"]
    whole = [run(store, "sql", query, "--format", name) for name in formats]
    monkeypatch.setattr(history, "BATCH_ROWS", 2)
    assert [run(store, "sql", query, "--format", name) for name in formats] == whole
    assert whole[2] == json.dumps([{"i": i, "i_1": "x" * i} for i in range(rows)], indent=2) + "\n"


def test_a_table_has_numbers_to_the_right_and_one_line_for_each_row(store):
    query = "FROM (VALUES (1.5, '{0}', NULL), (-20, 'two' || chr(10) || 'lines', 3)) t(n, text, k)"
    assert run(store, "sql", query).splitlines() == [
        "    n  text       k",
        "-----  ---------  -",
        "  1.5  {0}",
        "-20.0  two lines  3",
        "",
    ]


@pytest.mark.parametrize("format", ["table", "csv", "json"])
def test_the_rows_are_never_all_in_memory(store, tmp_path, monkeypatch, format):
    monkeypatch.setattr(history, "BATCH_ROWS", 100)
    query, printed = "SELECT repeat('x', 2000) || i FROM range(5000) t(i)", tmp_path / "out"
    with printed.open("w") as file, redirect_stdout(file):
        tracemalloc.start()
        sql.callback(query, format, store.home)
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
    assert peak < printed.stat().st_size / 4


@contextmanager
def notebook(store):
    """Another process that holds the history read-write, and a function that runs SQL in it."""
    command = [sys.executable, "-c", NOTEBOOK, store.home / "history.duckdb"]
    with subprocess.Popen(command, stdin=-1, stdout=-1, text=True) as process:

        def execute(line):
            print(line, file=process.stdin, flush=True)
            assert process.stdout.readline()

        assert process.stdout.readline()
        yield execute


def test_a_notebook_blocks_no_reader_and_changes_no_answer(store):
    def check():
        assert history.query(store.home, SUBJECTS)[1] == [("a",)]
        assert "recession" in json.loads(run(store, "status", "--json"))
        with Store.scratch(store.home) as scratch, scratch.session() as db:
            assert db.sql(SUBJECTS).fetchall() == [("a",)]

    with notebook(store) as execute:
        check()
        execute("DELETE FROM raw.silences; DROP VIEW silences")
        check()
        execute("CHECKPOINT")
        check()
    check()


@pytest.mark.parametrize("writes_first", [True, False])
def test_a_notebook_cannot_spoil_the_next_history(store, writes_first):
    with notebook(store) as execute:
        if writes_first:
            execute("DELETE FROM raw.silences")
        add_silence(store, "b")
        assert not (store.home / "history.duckdb.wal").exists()
        execute("DROP VIEW silences")
        assert history.query(store.home, SUBJECTS)[1] == [("a",), ("b",)]
    assert not history.was_altered(store.home)
    with duckdb.connect(store.home / "history.duckdb", read_only=True) as db:
        assert db.sql(SUBJECTS).fetchall() == [("a",), ("b",)]
