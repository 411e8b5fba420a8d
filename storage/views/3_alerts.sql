-- Messages, their deliveries and the rules behind them.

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
