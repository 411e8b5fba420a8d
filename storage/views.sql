-- The documented face of history.duckdb. Keep to SQL that DuckDB 1.x clients can bind.

CREATE OR REPLACE VIEW raw.standing AS
SELECT * FROM raw.observations
WHERE release NOT IN (SELECT retracts FROM raw.releases WHERE retracts IS NOT NULL);

CREATE OR REPLACE MACRO raw.period_end(period, frequency) AS
CASE frequency
    WHEN 'monthly' THEN last_day(period)
    WHEN 'quarterly' THEN last_day(period + 70)
    WHEN 'annual' THEN last_day(period + 340)
    ELSE period
END;

CREATE OR REPLACE VIEW observations AS
SELECT series, period, value
FROM (
    SELECT series, period, arg_max([value], vintage)[1] AS value FROM raw.standing GROUP BY series, period
)
WHERE value IS NOT NULL;
COMMENT ON VIEW observations IS 'The latest value of every series. A period is the first day of its month, quarter or year.';

CREATE OR REPLACE MACRO observations_as_of(moment) AS TABLE
WITH oldest AS (
    SELECT series, min(vintage) AS vintage FROM raw.standing GROUP BY series
), known AS (
    SELECT o.series, o.period, arg_max([o.value], o.vintage)[1] AS value,
           bool_or(oldest.vintage > moment::TIMESTAMP) AS pseudo_real_time
    FROM raw.standing o JOIN oldest USING (series)
    WHERE o.vintage <= greatest(moment::TIMESTAMP, oldest.vintage)
    GROUP BY o.series, o.period
)
SELECT known.series, period, value, pseudo_real_time
FROM known JOIN raw.series s ON s.id = known.series
WHERE value IS NOT NULL
  AND (NOT pseudo_real_time OR raw.period_end(period, s.frequency) + s.lag_days <= moment::TIMESTAMP::DATE);
COMMENT ON MACRO TABLE observations_as_of IS 'Every series as known at a UTC moment. Before its oldest vintage, that vintage cut by the usual publication lag, marked pseudo_real_time.';

CREATE OR REPLACE VIEW vintages AS
SELECT o.series, o.period, o.vintage, o.value, r.seen_at, o.release
FROM raw.standing o JOIN raw.releases r ON r.id = o.release
QUALIFY o.value IS DISTINCT FROM lag(o.value) OVER (PARTITION BY o.series, o.period ORDER BY o.vintage);
COMMENT ON VIEW vintages IS 'Each version of each value: new, revised or withdrawn (null). vintage is the published time, else the seen time.';

CREATE OR REPLACE MACRO quarterly_growth(id) AS TABLE
WITH versions AS (
    SELECT period, vintage, value FROM raw.standing WHERE series = id
), moments AS (
    SELECT period, vintage FROM versions UNION SELECT (period + INTERVAL 3 MONTH)::DATE, vintage FROM versions
)
SELECT year(m.period) || 'Q' || quarter(m.period) AS quarter, m.period, m.vintage,
       100 * (pow(this.value / prior.value, 4) - 1) AS growth
FROM moments m
ASOF JOIN versions this ON this.period = m.period AND this.vintage <= m.vintage
ASOF JOIN versions prior ON prior.period = (m.period - INTERVAL 3 MONTH)::DATE AND prior.vintage <= m.vintage
WHERE this.value IS NOT NULL AND prior.value IS NOT NULL;
COMMENT ON MACRO TABLE quarterly_growth IS 'Annualised growth of a quarterly series in each vintage that touched it, always within one vintage.';

CREATE OR REPLACE VIEW releases AS
SELECT r.*, undo.seen_at AS retracted_at
FROM raw.releases r LEFT JOIN raw.releases undo ON undo.retracts = r.id;
COMMENT ON VIEW releases IS 'Each download, import or retraction that changed a series, with counts of the latest values it added, revised and withdrew.';

CREATE OR REPLACE VIEW polls AS SELECT * FROM raw.polls;
COMMENT ON VIEW polls IS 'Each visit to a source. outcome is release, unchanged, set_aside or failed.';

CREATE OR REPLACE VIEW series AS
WITH newest AS (
    SELECT series, last_period, last_value, seen_at FROM raw.releases
    QUALIFY id = max(id) OVER (PARTITION BY series)
)
SELECT s.id AS series, s.title, s.frequency, s.source, s.lag_days, s.display, s.position,
       n.last_period, n.last_value, n.seen_at AS changed_at,
       CASE WHEN s.position IS NOT NULL THEN s.lag_days + raw.period_end(
           raw.period_end(n.last_period, s.frequency) + CASE s.frequency WHEN 'weekly' THEN 7 ELSE 1 END, s.frequency
       ) END AS next_due,
       raw.period_end(n.last_period, s.frequency) + s.stale_days AS fresh_until,
       f.polled_at, f.fault, f.fault_since, coalesce(f.set_aside, false) AS set_aside
FROM raw.series s
LEFT JOIN newest n ON n.series = s.id
LEFT JOIN raw.feeds f ON f.series = s.id AND s.source IS NOT NULL;
COMMENT ON VIEW series IS 'Each series, its last period, when the next is due by its usual lag, the day after which it counts as stale, and any fault in its feed. position is null unless it is in the config.';

CREATE OR REPLACE VIEW models AS
SELECT m.name AS model, m.title, m.role, m.quantity, m.unit, m.reads, m.peers, m.position, r.error,
       h.gaps AS history_gaps
FROM raw.models m LEFT JOIN raw.runs r ON r.model = m.name LEFT JOIN raw.histories h ON h.model = m.name;
COMMENT ON VIEW models IS 'The configured models. error says why a model has no current answer, and history_gaps why it has none for parts of its weekly history.';

CREATE OR REPLACE VIEW fits AS SELECT key AS fit, model, trained_through, settings FROM raw.fits;
COMMENT ON VIEW fits IS 'Each fit behind a forecast: its settings, and the last day whose data it knew.';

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
COMMENT ON MACRO TABLE explain_change IS 'Why each model moved between the ends of two days, by input and cause. The rows add up to the change in its stored forecast.';

CREATE OR REPLACE VIEW readings AS
SELECT id AS forecast, model, as_of, target, r.input, r.series, r.value, r.through
FROM (SELECT *, unnest(readings) AS r FROM raw.forecasts);
COMMENT ON VIEW readings IS 'The value that each forecast took from each input, and the last period in it.';

CREATE OR REPLACE VIEW deliveries AS SELECT * FROM raw.deliveries;
COMMENT ON VIEW deliveries IS 'Each attempt to deliver an alert. outcome is sent, retry, refused, chart_sent or chart_failed.';

CREATE OR REPLACE VIEW alerts AS
WITH ended AS (
    SELECT alert, min(attempted_at) FILTER (outcome = 'sent') AS sent_at, bool_or(outcome = 'refused') AS refused
    FROM raw.deliveries GROUP BY alert
)
SELECT a.id, a.created_at, a.kind, a.severity, a.channel, a.headline, a.text,
       CASE WHEN a.silenced THEN 'silenced' WHEN e.sent_at IS NOT NULL THEN 'sent'
            WHEN e.refused THEN 'failed' ELSE 'pending' END AS status,
       e.sent_at, a.releases, a.forecasts, a.thread
FROM raw.alerts a LEFT JOIN ended e ON e.alert = a.id;
COMMENT ON VIEW alerts IS 'Each message, with the releases and forecasts behind it. status is sent, pending, silenced or failed.';

CREATE OR REPLACE VIEW rule_events AS
SELECT id AS alert, created_at, e.rule, e.change, e.text, e.settings, silenced
FROM (SELECT *, unnest(events) AS e FROM raw.alerts);
COMMENT ON VIEW rule_events IS 'Each time a rule fired, updated or cleared, with its settings at the time.';

CREATE OR REPLACE VIEW silences AS SELECT * FROM raw.silences;
COMMENT ON VIEW silences IS 'Rules and series that were muted. The newest row for a subject applies.';

CREATE OR REPLACE VIEW scores AS SELECT * FROM raw.scores;
COMMENT ON VIEW scores IS 'The results of nowcast evaluate, one row for each cell of its tables.';
