ALTER TABLE raw.releases ADD COLUMN largest_move BOOLEAN DEFAULT false;

ALTER TABLE raw.feeds ADD COLUMN failed BOOLEAN DEFAULT false;
ALTER TABLE raw.feeds ADD COLUMN agreed_through BIGINT DEFAULT 0;
ALTER TABLE raw.feeds ADD COLUMN accepted_through DATE;
ALTER TABLE raw.feeds ADD COLUMN held_back
    STRUCT(period DATE, value DOUBLE, reason VARCHAR, early BOOLEAN, newest BOOLEAN, replaces DOUBLE)[];
ALTER TABLE raw.feeds ADD COLUMN copies STRUCT(
    taken VARCHAR, refused VARCHAR, replaced MAP(VARCHAR, TIMESTAMP), returned_at TIMESTAMP
);

-- A series that was stored with rows dated in the future is downloaded and checked again.
UPDATE raw.feeds SET poll_state = MAP {} WHERE series IN (
    SELECT series FROM raw.releases WHERE kind = 'download'
    GROUP BY series HAVING arg_max(last_period > seen_at, id)
);

-- The last series update before a download was first set aside.
CREATE TABLE raw.set_aside_dated AS
SELECT a.*, (
    SELECT coalesce(max(r.id), 0) FROM raw.releases r, raw.feeds f
    WHERE f.series = a.series AND r.seen_at <= f.fault_since
) AS through_release
FROM raw.set_aside a;
DROP TABLE raw.set_aside;
ALTER TABLE raw.set_aside_dated RENAME TO set_aside;

-- Times that were stamped by a clock that ran ahead, and where they were moved to.
CREATE TABLE raw.clock_repairs (
    stamped TIMESTAMP NOT NULL,
    moved_to TIMESTAMP NOT NULL
);
