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

CREATE OR REPLACE MACRO raw.utc_now() AS make_timestamp(epoch_us(now()));

CREATE OR REPLACE MACRO raw.last_period_begun(frequency, moment, seen_at) AS
greatest(moment, least(seen_at, moment) + INTERVAL 14 HOUR)::DATE + CASE frequency WHEN 'weekly' THEN 6 ELSE 0 END;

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
COMMENT ON VIEW releases IS 'Each download, import or retraction that changed a series, with counts of the latest values it added, revised and withdrew. largest_move means that a new value is the largest move in its history.';

CREATE OR REPLACE VIEW polls AS SELECT * FROM raw.polls;
COMMENT ON VIEW polls IS 'Each recent poll of a source. outcome is release, unchanged, set_aside or failed.';

CREATE OR REPLACE MACRO raw.series_at(moment) AS TABLE
WITH updates AS (
    SELECT series, arg_max([last_period], id)[1] AS last_period, arg_max([last_value], id)[1] AS last_value,
           arg_max(seen_at, id) AS seen_at
    FROM raw.releases GROUP BY series
), newest AS (
    SELECT u.*, raw.last_period_begun(s.frequency, moment, u.seen_at) AS begun
    FROM updates u JOIN raw.series s ON s.id = u.series
), imports AS (
    -- Series whose newest vintage is an import, though their publisher has been heard from.
    SELECT series, arg_max(origin, vintage) AS file, arg_max(id, vintage) AS id,
           max(vintage) FILTER (kind <> 'import') AS downloaded
    FROM (
        SELECT *, coalesce(published_at, seen_at) AS vintage FROM raw.releases
        WHERE retracts IS NULL AND id NOT IN (SELECT retracts FROM raw.releases WHERE retracts IS NOT NULL)
    )
    GROUP BY series HAVING max(vintage) > downloaded
), unusual AS (
    -- Only these series need their values read.
    SELECT series, begun, downloaded FROM newest LEFT JOIN imports USING (series)
    WHERE last_period > begun OR downloaded IS NOT NULL
), versions AS (
    SELECT series, period, arg_max([value], vintage)[1] AS value,
           (arg_max([value], vintage) FILTER (vintage <= downloaded))[1] AS published
    FROM raw.standing JOIN unusual USING (series) WHERE period <= begun GROUP BY series, period
), readings AS (
    SELECT series, max(period) FILTER (value IS NOT NULL) AS last_period, arg_max(value, period) AS last_value,
           bool_or(value IS DISTINCT FROM published) AS differs
    FROM versions GROUP BY series
), today AS (
    SELECT n.series, n.seen_at, r.differs,
           CASE WHEN n.last_period > n.begun THEN n.last_period END AS projected_through,
           CASE WHEN n.last_period > n.begun THEN r.last_period ELSE n.last_period END AS last_period,
           CASE WHEN n.last_period > n.begun THEN r.last_value ELSE n.last_value END AS last_value
    FROM newest n LEFT JOIN readings r USING (series)
)
SELECT s.id AS series, s.title, s.frequency, s.source, s.lag_days, s.display, s.position,
       n.last_period, n.last_value, n.seen_at AS changed_at,
       CASE WHEN s.position IS NOT NULL THEN s.lag_days + raw.period_end(
           raw.period_end(n.last_period, s.frequency) + CASE s.frequency WHEN 'weekly' THEN 7 ELSE 1 END, s.frequency
       ) END AS next_due,
       raw.period_end(n.last_period, s.frequency) + s.stale_days AS fresh_until,
       f.polled_at, f.fault, f.fault_since,
       coalesce(NOT f.failed AND (f.set_aside OR len(f.held_back) > 0), false) AS set_aside,
       n.projected_through,
       CASE WHEN n.differs AND i.id > f.agreed_through THEN i.file END AS override,
       s.unit, s.published_in
FROM raw.series s
LEFT JOIN today n ON n.series = s.id
LEFT JOIN imports i ON i.series = s.id
LEFT JOIN raw.feeds f ON f.series = s.id AND s.source IS NOT NULL;

CREATE OR REPLACE VIEW series AS SELECT * FROM raw.series_at(raw.utc_now());
COMMENT ON VIEW series IS 'Each series, its last period that has begun, when the next is due by its usual lag, the day after which it counts as stale, and any fault in its feed. set_aside means that the fault is a download or a value that awaits nowcast accept. projected_through is the last period of a series that runs into the future. override names an imported file that is read in place of what the publisher says. position is null unless it is in the config. unit is the one in which the market quotes it.';
