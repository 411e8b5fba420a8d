-- Models, what they said and why, and their scores.

CREATE OR REPLACE VIEW models AS
SELECT m.name AS model, m.title, m.role, m.quantity, m.unit, m.reads, m.peers, m.position, r.error,
       h.gaps AS history_gaps, m.members, m.takes_in, m.headline_group
FROM raw.models m LEFT JOIN raw.runs r ON r.model = m.name LEFT JOIN raw.histories h ON h.model = m.name;
COMMENT ON VIEW models IS 'The configured models. error says why a model has no current answer, and history_gaps why it has none for parts of its weekly history. A pool has its members with their weights, and in takes_in the series of any peer whose call it uses. A headline that is shown in a group has the role grouped.';

CREATE OR REPLACE VIEW fits AS SELECT key AS fit, model, trained_through, settings, corrections FROM raw.fits;
COMMENT ON VIEW fits IS 'Each fit behind a forecast: its settings, and the last day whose data it knew. corrections gives, for each series that held a wrong value on that day, the date of the vintage that was read instead.';

CREATE OR REPLACE VIEW forecasts AS
SELECT id, model, as_of, target, position = 0 AS nearest, value, base, category,
       map_extract(measures, 'fall_probability')[1] AS fall_probability,
       map_extract(measures, 'low80')[1] AS low80, map_extract(measures, 'high80')[1] AS high80,
       measures, absent, notes, pseudo_real_time, replayed, fit, through_release
FROM raw.forecasts;
COMMENT ON VIEW forecasts IS 'What each model said. Probabilities are 0 to 1, growth is percent. replayed rows were worked out afterwards, from what was known at as_of.';

CREATE OR REPLACE VIEW contributions AS
SELECT id AS forecast, model, as_of, target, 'level' AS kind, entry.key AS input, NULL::VARCHAR AS cause,
       entry.value AS value, NULL::DOUBLE AS expected, NULL::DOUBLE AS actual, replayed
FROM (SELECT *, unnest(map_entries(contributions)) AS entry FROM raw.forecasts)
UNION ALL
SELECT id, model, as_of, target, 'change', part.input, part.cause, part.change, part.expected, part.actual, replayed
FROM (SELECT *, unnest(parts) AS part FROM raw.forecasts);
COMMENT ON VIEW contributions IS 'Why. Rows of kind level add up, with base, to the forecast; rows of kind change add up to its move since the last, by cause: new_data, revision or refit.';

CREATE OR REPLACE MACRO explain_change(from_day, to_day) AS TABLE
WITH nearest AS (
    SELECT model, arg_max(target, as_of) AS target FROM raw.forecasts
    WHERE position = 0 AND as_of::DATE <= to_day::DATE GROUP BY model
), covered AS (
    SELECT DISTINCT model, target FROM raw.forecasts JOIN nearest USING (model, target)
    WHERE as_of::DATE <= from_day::DATE
)
SELECT model, target, input, cause, sum(value) AS change
FROM contributions JOIN covered USING (model, target)
WHERE kind = 'change' AND as_of::DATE > from_day::DATE AND as_of::DATE <= to_day::DATE
GROUP BY ALL ORDER BY model, abs(change) DESC;
COMMENT ON MACRO TABLE explain_change IS 'The sum of the stored changes of each model between the ends of two days, by input and cause. The rows add up to the change in its stored forecast. Each change was measured on its own day, so an input that rose and fell back keeps a total, of either sign. nowcast explain compares the two days directly.';

CREATE OR REPLACE VIEW readings AS
SELECT id AS forecast, model, as_of, target, r.input, r.series, r.value, r.through
FROM (SELECT *, unnest(readings) AS r FROM raw.forecasts);
COMMENT ON VIEW readings IS 'The value that each forecast took from each input, and the last period in it.';

CREATE OR REPLACE VIEW scores AS SELECT * FROM raw.scores;
COMMENT ON VIEW scores IS 'The results of nowcast evaluate, one row for each cell of its tables.';

CREATE OR REPLACE VIEW headline_records AS
SELECT * EXCLUDE (fingerprint) FROM raw.headline_records
WHERE model IN (SELECT name FROM raw.models WHERE role IN ('recession', 'gdp', 'grouped', 'beside', 'member'));
COMMENT ON VIEW headline_records IS 'The record of each headline model, each model beside one and each member of a pooled one, with a naive baseline on the same calls. score is null while there are fewer than periods_needed months or quarters. high_calls counts the readings above 75%.';
