"""One byte of the store, its log or the history is flipped, and nothing good may be lost."""

import random
import shutil
from datetime import datetime

import duckdb
import pytest

from storage import checksums, history
from storage.checksums import BLOCK_BYTES
from storage.files import log_of
from storage.records import StoreError
from storage.restore import restore_store
from storage.store import Store, StoreDamagedError

NOW = datetime(2024, 3, 1)
FIRST_BLOCK = 12_288
CONTENT = """
    SELECT (SELECT sum(hash(o)) FROM raw.observations o), (SELECT sum(hash(s)) FROM raw.silences s),
           (SELECT count(*) FROM duckdb_views() WHERE NOT internal)
"""
ADD_POLL = "INSERT INTO raw.polls (series, polled_at, seconds, outcome) VALUES ('x', now(), 1, 'unchanged')"


def flip(path, place, bits=0xFF):
    with path.open("rb+") as file:
        file.seek(place)
        byte = file.read(1)[0]
        file.seek(place)
        file.write(bytes([byte ^ bits]))


def damage_a_block(path):
    for start in range(FIRST_BLOCK, path.stat().st_size, BLOCK_BYTES):
        flip(path, start + 99)
        if checksums.find_damage(path):
            return


def content(home):
    return history.query(home, CONTENT)[1]


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """A home whose store has blocks of data, of long text and of metadata, and free ones."""
    store = Store(tmp_path_factory.mktemp("original"))
    with store.session() as db:
        db.execute("""
            CREATE TABLE raw.dropped AS SELECT hash(i) FROM range(80000) t(i); CHECKPOINT;
            INSERT INTO raw.observations (series, period, vintage, value, release)
            SELECT 'x', DATE '1900-01-01' + i::INT, '2020-01-01', sin(i), 1 FROM range(70000) t(i);
            INSERT INTO raw.silences (subject, reason, created_at, expires_at)
            SELECT 'long', string_agg(md5(i::TEXT)), '2020-01-01', '2020-01-02' FROM range(9000) t(i);
            CHECKPOINT; DROP TABLE raw.dropped
        """)
    store.publish()
    return store.home


@pytest.fixture
def store(original, tmp_path):
    return Store(shutil.copytree(original, tmp_path / "home"))


def test_exactly_the_blocks_that_duckdb_uses_are_checked(store):
    with store.session() as db:
        ((used, free),) = db.sql(
            "SELECT used_blocks, free_blocks FROM pragma_database_size() WHERE block_size > 0"
        ).fetchall()
    noticed = 0
    for start in range(FIRST_BLOCK, store.path.stat().st_size, BLOCK_BYTES):
        flip(store.path, start + 999)
        noticed += checksums.find_damage(store.path) is not None
        flip(store.path, start + 999)
    assert free and noticed == used and checksums.find_damage(store.path) is None


def test_no_flipped_byte_reaches_the_history_and_restoring_loses_nothing(original, tmp_path):
    expected, size = content(original), (original / "store.duckdb").stat().st_size
    in_headers = [9, 12, 20, 4096, 8216, 12_287]
    chance = random.Random(1)
    in_blocks = [s + chance.randrange(BLOCK_BYTES) for s in range(FIRST_BLOCK, size, BLOCK_BYTES)]
    harmless = []
    for place in [*in_headers, *in_blocks]:
        store = Store(shutil.copytree(original, tmp_path / "home"))
        flip(store.path, place)
        try:
            with store.transaction() as db:
                db.execute(ADD_POLL)
            store.publish()
            harmless.append(place)
        except StoreDamagedError:
            good = (original / "history.duckdb").read_bytes()
            assert (store.home / "history.duckdb").read_bytes() == good
            damaged = store.path.read_bytes()
            kept_in = restore_store(store, None, NOW).kept_in
            assert (kept_in / "store.duckdb").read_bytes() == damaged
            store.publish()
        assert content(store.home) == expected, place
        shutil.rmtree(store.home)
    assert harmless and len(harmless) < len(in_blocks) and not set(harmless) & set(in_headers)


@pytest.mark.parametrize("size", [0, 5000, FIRST_BLOCK + BLOCK_BYTES + 1])
def test_a_store_that_is_cut_short_is_damaged(store, size):
    store.path.write_bytes(store.path.read_bytes()[:size])
    with pytest.raises(StoreDamagedError):
        store.publish()


@pytest.fixture
def killed(store):
    """The store and the log that a kill leaves after two commits."""
    with store.session() as db:
        db.execute(ADD_POLL)
        db.execute(ADD_POLL)
        return store.path.read_bytes(), log_of(store.path).read_bytes()


def polls_after(store, file, log):
    store.path.write_bytes(file)
    log_of(store.path).write_bytes(log)
    with store.session() as db:
        return len(db.sql("FROM raw.polls").fetchall())


def test_a_flipped_byte_in_the_log_drops_no_commit_in_silence(store, killed):
    file, log = killed
    expected = content(store.home)
    for place in [*range(12), *range(12, len(log), 23), *range(len(log) - 21, len(log), 2)]:
        with pytest.raises(StoreDamagedError, match="write-ahead log"):
            polls_after(store, file, log[:place] + bytes([log[place] ^ 0xFF]) + log[place + 1 :])
    kept_in = restore_store(store, None, NOW).kept_in
    store.publish()
    assert (kept_in / "store.duckdb.wal").exists() and content(store.home) == expected


def test_a_log_that_a_kill_cut_short_is_not_damage(store, killed):
    file, log = killed
    sizes = [0, 3, 8, 30, len(log) - 30, len(log) - 1, len(log)]
    assert [polls_after(store, file, log[:size]) for size in sizes] == [0, 0, 0, 0, 1, 1, 2]


@pytest.mark.parametrize("damage", [lambda path: flip(path, 4104), damage_a_block])
def test_the_next_publish_repairs_a_damaged_history(store, damage):
    expected = content(store.home)
    damage(store.home / "history.duckdb")
    assert checksums.find_damage(store.home / "history.duckdb")
    store.publish()
    assert not checksums.find_damage(store.home / "history.duckdb")
    assert content(store.home) == expected


def test_an_intact_store_is_never_replaced(store, original):
    before = store.path.read_bytes()
    assert restore_store(store, None, NOW) is None
    with pytest.raises(StoreError, match="is intact"):
        restore_store(store, original / "history.duckdb", NOW)
    assert store.path.read_bytes() == before


def test_a_damaged_history_is_not_restored_from_but_a_backup_is(store, original):
    flip(store.path, 9)
    damage_a_block(store.home / "history.duckdb")
    before = store.path.read_bytes()
    with pytest.raises(StoreError, match="Name a backup"):
        restore_store(store, None, NOW)
    assert store.path.read_bytes() == before
    kept_in = restore_store(store, original / "history.duckdb", NOW).kept_in
    store.publish()
    assert {path.name for path in kept_in.iterdir()} == {"store.duckdb", "history.duckdb"}
    assert content(store.home) == content(original)


def test_a_history_that_a_notebook_changed_is_restored_from_only_when_named(store, original):
    with duckdb.connect(store.home / "history.duckdb") as notebook:
        notebook.execute("DROP VIEW silences")
    store.path.unlink()
    with pytest.raises(StoreError, match="changed since nowcast published it"):
        restore_store(store, None, NOW)
    restore_store(store, store.home / "history.duckdb", NOW)
    store.publish()
    assert content(store.home) == content(original)
