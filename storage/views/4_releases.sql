-- Releases as their publishers put them out, and their calendar.

CREATE OR REPLACE VIEW whole_releases AS
WITH parts AS (
    SELECT w.id, list(DISTINCT r.series ORDER BY r.series) AS series
    FROM (SELECT id, unnest(updates) AS part FROM raw.whole_releases) w JOIN raw.releases r ON r.id = w.part
    GROUP BY w.id
)
SELECT id, release, title, period, first_seen_at, acted_at, series, missing, updates AS releases
FROM raw.whole_releases JOIN parts USING (id);
COMMENT ON VIEW whole_releases IS 'Each time a release in the config came out. period is null if it only revised. acted_at is null while it is waited for, missing lists the series that had not come, and releases gives its rows in the releases view.';

CREATE OR REPLACE VIEW calendar AS
SELECT c.release, c.title, c.period, c.day, c.due_at,
       CASE WHEN c.estimated THEN 'estimated' ELSE 'scheduled' END AS basis,
       p.scheduled_for AS postponed_from, c.series
FROM raw.calendar c LEFT JOIN raw.postponements p ON p.release = c.release AND p.period = c.period;
COMMENT ON VIEW calendar IS 'The coming dates of each release, and of each series that is in none. basis is scheduled or estimated, and period is null on a date that only revises. A day in the past means that the release is late.';
