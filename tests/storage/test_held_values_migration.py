"""A store from before values were held back keeps what it had set aside."""

from datetime import datetime

import duckdb

from storage import polls, schema
from storage.store import Store


def test_feeds_carry_on_and_only_a_series_with_future_rows_is_read_again(tmp_path):
    with duckdb.connect(tmp_path / "store.duckdb") as db:
        db.execute("CREATE SCHEMA raw; CREATE TABLE raw.migrations (version INT, name VARCHAR)")
        for number, script in enumerate(schema.MIGRATIONS[:2], start=1):
            db.execute(script.read_text())
            db.execute("INSERT INTO raw.migrations VALUES (?, ?)", [number, script.stem])
        db.execute("""
            INSERT INTO raw.releases
                (id, batch, series, kind, origin, seen_at, added, revised, withdrawn, last_period)
            VALUES (1, 1, 'A', 'download', '', '2021-06-01', 1, 0, 0, '2021-05-01'),
                   (2, 2, 'B', 'download', '', '2021-06-01', 1, 0, 0, '2028-01-01'),
                   (3, 3, 'A', 'import', '', '2021-06-09', 1, 0, 0, '2021-06-01');
            INSERT INTO raw.feeds VALUES
                ('A', '', MAP {'etag': 'a'}, '2021-06-10', 'set aside', '2021-06-05', true),
                ('B', '', MAP {'etag': 'b'}, '2021-06-10', NULL, NULL, false);
            INSERT INTO raw.set_aside VALUES ('A', 'hash', NULL, ['2021-04-01'], [1.5]);
        """)
    with Store(tmp_path).transaction() as db:
        feeds, download = polls.feeds(db), polls.take_set_aside(db, "A")
    assert [feeds[id].poll_state for id in "AB"] == [{"etag": "a"}, {}]
    assert feeds["A"].set_aside and feeds["A"].fault_since == datetime(2021, 6, 5)
    assert (list(download.values), download.through_release) == ([1.5], 2)
