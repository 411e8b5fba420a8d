from datetime import datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from storage import catalog, vintages
from storage.archive import Archive, Cache
from storage.records import SeriesSettings, StoreError
from storage.store import Store
from storage.vintages import Arrival

SEEN = datetime(2030, 1, 1)
IMPORT = Arrival("import", "test", SEEN)
MONTHS = pd.date_range("2019-01-01", periods=5, freq="MS", unit="us")


def day(n):
    return datetime(2020, 1, 1) + timedelta(days=n)


def monthly(values):
    return pd.Series({MONTHS[n]: v for n, v in sorted(values.items())}, dtype=float)


def add(db, whole, entries):
    if whole:
        dated = {day(n): monthly(values) for n, values in entries.items()}
        return vintages.add_whole(db, {"X": dated}, IMPORT)
    table = pd.DataFrame(
        [("X", MONTHS[m], day(n), v) for n, values in entries.items() for m, v in values.items()],
        columns=["series", "period", "vintage", "value"],
    )
    return vintages.add_changes(db, table.astype({"value": float}), IMPORT)


def read(db, moment, through=None, cache=None):
    vintage = Archive(db, through, cache=cache).read("X", moment)
    return {} if vintage is None else vintage.values.loc[: vintage.cut_at].to_dict()


def read_sql(db, moment):
    found = db.execute("SELECT period, value FROM observations_as_of(?)", [moment]).fetchall()
    return {pd.Timestamp(period): value for period, value in found}


@pytest.fixture
def db(tmp_path):
    with Store(tmp_path).transaction() as db:
        catalog.configure(db, [SeriesSettings("X", "X", "monthly", 15)])
        yield db


@st.composite
def files(draw):
    """Up to four files, whose vintage dates interleave."""
    owners = draw(st.lists(st.integers(0, 3), min_size=1, max_size=6))
    kinds = draw(st.lists(st.booleans(), min_size=4, max_size=4))
    found = {}
    for n, owner in enumerate(owners):
        value = st.sampled_from([1.0, 2.0] if kinds[owner] else [1.0, 2.0, None])
        values = draw(st.dictionaries(st.integers(0, 4), value, min_size=1))
        found.setdefault(owner, {})[n] = values
    return draw(st.permutations([(kinds[owner], entries) for owner, entries in found.items()]))


def expected(loaded, until):
    state = {}
    entries = [(n, whole, values) for whole, file in loaded for n, values in file.items()]
    for n, whole, values in sorted(entries):
        if n <= until:
            state = {**({} if whole else state), **values}
    return {MONTHS[m]: v for m, v in state.items() if v is not None}


@settings(max_examples=30)
@given(files(), st.integers(0, 3))
def test_reads_depend_on_the_vintages_held_not_on_load_order_or_retracted_files(loaded, mistake):
    with TemporaryDirectory() as home, Store(Path(home)).transaction() as db:
        catalog.configure(db, [SeriesSettings("X", "X", "monthly", 15)])
        cache, batches = Cache(), []
        for file in loaded:
            batches.append(add(db, *file)[0].batch)
            for n in range(6):
                read(db, day(n), cache=cache)
        kept = [file for n, file in enumerate(loaded) if n != mistake]
        if kept != loaded:
            vintages.retract(db, batches[mistake], "mistake", SEEN)
        for n in sorted(n for _, file in kept for n in file):
            assert read(db, day(n), cache=cache) == read_sql(db, day(n)) == expected(kept, n)
        # One archive that is asked for many vintages loads their rows, and reads from memory.
        with patch("storage.vintage_values.QUERIES_BEFORE_LOADING", 1):
            archive = Archive(db)
            for n in sorted((n for _, file in kept for n in file), reverse=mistake % 2):
                assert archive.read("X", day(n)).values.to_dict() == expected(kept, n)
        assert read(db, day(9), through=batches[-1]) == expected(loaded, 9)
        assert read(db, datetime(2019, 4, 20)) == read_sql(db, datetime(2019, 4, 20))


def test_before_the_oldest_vintage_only_periods_past_their_lag_are_known(db):
    add(db, True, {0: {0: 1.0, 1: 2.0, 2: 3.0}, 1: {0: 9.0, 1: 9.0, 2: 9.0}})
    for reader in (read, read_sql):
        assert reader(db, datetime(2019, 3, 14, 23)) == {MONTHS[0]: 1.0}
        assert reader(db, datetime(2019, 3, 15)) == {MONTHS[0]: 1.0, MONTHS[1]: 2.0}


def test_a_release_counts_new_revised_and_withdrawn_values(db):
    add(db, True, {0: {0: 1.0, 1: 2.0, 2: 3.0}})
    (release,) = add(db, True, {1: {1: 2.0, 2: 3.5, 3: 4.0, 4: 5.0}})
    assert (release.added, release.revised, release.withdrawn) == (2, 1, 1)
    versions = db.execute("SELECT value FROM vintages WHERE period = '2019-01-01' ORDER BY vintage")
    assert versions.fetchall() == [(1.0,), (None,)]


@pytest.mark.parametrize("whole", [True, False])
def test_loading_a_file_twice_adds_nothing_and_a_contradiction_is_refused(db, whole):
    add(db, whole, {0: {0: 1.0}, 1: {0: 2.0}})
    assert add(db, whole, {0: {0: 1.0}, 1: {0: 2.0}}) == []
    with pytest.raises(StoreError, match="already has a different vintage dated 2020-01-02"):
        add(db, whole, {1: {0: 3.0}})


def test_a_correction_under_the_old_publication_date_counts_from_when_it_was_seen(db):
    for seen, value in ((day(1), 1.0), (day(5), 2.0)):
        arrival = Arrival("download", "ons", seen)
        vintages.add_whole(db, {"X": {day(0): monthly({0: value})}}, arrival)
    assert read(db, day(4)) == {MONTHS[0]: 1.0}
    assert read(db, day(5)) == {MONTHS[0]: 2.0}


def test_a_retraction_does_not_bring_back_a_cached_read_of_another_day(db):
    cache = Cache()
    add(db, True, {5: {0: 5.0}})
    (first,) = add(db, True, {0: {0: 0.5}})
    add(db, True, {1: {0: 1.0}})
    assert read(db, day(2), cache=cache) == {MONTHS[0]: 1.0}
    vintages.retract(db, first.batch, "mistake", SEEN)
    assert read(db, day(9), cache=cache) == {MONTHS[0]: 5.0}


def test_a_dated_download_is_not_buried_under_an_undated_import(db):
    vintages.add_whole(db, {"X": {None: monthly({0: 1.0})}}, Arrival("import", "old copy", day(5)))
    vintages.add_whole(
        db, {"X": {day(0): monthly({0: 1.0, 1: 2.0})}}, Arrival("download", "ons", day(6))
    )
    assert read(db, day(6)) == {MONTHS[0]: 1.0, MONTHS[1]: 2.0}
