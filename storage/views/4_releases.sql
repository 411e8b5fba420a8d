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

CREATE OR REPLACE VIEW expectations AS SELECT * FROM raw.expectations;
COMMENT ON VIEW expectations IS 'What we expected each print to be, with a row for each time that changed. Figures are in the market unit. model is null where the series'' own past was all there was to go on.';

CREATE OR REPLACE VIEW consensus AS SELECT * FROM raw.consensus;
COMMENT ON VIEW consensus IS 'Each consensus that the desk recorded, in the market unit. The last one before a print is the one that counts.';

CREATE OR REPLACE VIEW raw.standing_prints AS
SELECT * FROM raw.prints
WHERE series_update NOT IN (SELECT retracts FROM raw.releases WHERE retracts IS NOT NULL);

CREATE OR REPLACE VIEW prints AS
WITH parts AS (
    SELECT f.model, m.role, f.as_of, f.target, f.readings, unnest(f.parts) AS part
    FROM raw.forecasts f JOIN raw.models m ON m.name = f.model
    WHERE f.position = 0 AND NOT f.replayed AND m.role NOT IN ('beside', 'member', 'watched', 'other')
      AND f.as_of IN (SELECT acted_at FROM raw.prints)
), named AS (
    SELECT model, role, as_of, target, part,
           coalesce(readings[list_position([r.input FOR r IN readings], part.input)].series, part.input) AS input
    FROM parts
), related AS (
    -- A model may read a formula of the series that is printed, and a print may be a formula of its inputs.
    SELECT DISTINCT a.series AS input, b.series FROM raw.made_from a JOIN raw.made_from b USING (stored)
), by_model AS (
    SELECT model, role, as_of, target, coalesce(related.series, input) AS series,
           coalesce(sum(part.change) FILTER (part.cause = 'new_data'), 0) AS impact,
           coalesce(sum(part.change) FILTER (part.cause = 'revision'), 0) AS revision_impact
    FROM named LEFT JOIN related USING (input) GROUP BY ALL
), newest AS (
    -- Where two periods came out at once, the later one is given their impact.
    SELECT series, acted_at, max(period) AS period FROM raw.prints GROUP BY ALL
), impacts AS (
    SELECT series, as_of AS acted_at,
           any_value(target) FILTER (role = 'gdp') AS gdp_quarter,
           sum(impact) FILTER (role = 'gdp') AS gdp_impact,
           sum(revision_impact) FILTER (role = 'gdp') AS gdp_revision_impact,
           sum(impact) FILTER (role = 'recession') AS recession_impact,
           map(list(model ORDER BY model), list(impact ORDER BY model)) AS impacts
    FROM by_model GROUP BY ALL
)
SELECT release, title, series, period, unit, acted_at, expected, low80, high80, consensus,
       value AS first_print, value - expected AS surprise, value - consensus AS consensus_surprise,
       gdp_quarter, gdp_impact, gdp_revision_impact, recession_impact, impacts, revisions
FROM raw.standing_prints
LEFT JOIN (SELECT * FROM newest JOIN impacts USING (series, acted_at)) USING (series, acted_at, period);
COMMENT ON VIEW prints IS 'Each print that came out while the monitor ran, in its market unit, beside what we expected and the consensus. surprise is the first print less our expectation. gdp_impact is what the new period did to the nowcast of gdp_quarter, in points, and gdp_revision_impact what the revisions with it did. impacts has the first of those for every headline model. An impact is null where the series did not move that headline. A formula, such as the trade balance, repeats the impacts of the series in it, so leave formulas out of a sum.';

CREATE OR REPLACE VIEW judgements AS
SELECT model, target, made_at, expires_at, reason, points, model_value, model_value + points AS judged_value,
       o.value AS outcome, model_value - o.value AS model_error, model_value + points - o.value AS judged_error
FROM raw.judgements LEFT JOIN raw.outcomes o USING (model, target);
COMMENT ON VIEW judgements IS 'Each judgement that the desk added to a nowcast, with what the model said at the time. A later one for the same target takes its place, and one of 0 points lifts it. outcome is the first value seen, and null until then.';
