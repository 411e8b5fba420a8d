-- Series, their vintages and their polls.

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
