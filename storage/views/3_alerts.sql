-- Messages, their deliveries and the rules behind them.

CREATE OR REPLACE VIEW deliveries AS
SELECT * REPLACE (CASE WHEN outcome = 'sent' AND route = 'terminal' THEN 'printed' ELSE outcome END AS outcome)
FROM raw.deliveries;
COMMENT ON VIEW deliveries IS 'Each attempt to deliver an alert. route is bot, webhook or terminal. outcome is sent, printed, retry, refused, chart_sent or chart_failed. address is the channel that a bot asked for, and slack_channel the id that Slack gave back.';

CREATE OR REPLACE VIEW alerts AS
WITH ended AS (
    SELECT alert, min(attempted_at) FILTER (outcome = 'sent') AS sent_at, bool_or(outcome = 'refused') AS refused,
           min(route) FILTER (outcome = 'sent') AS route,
           min(coalesce(address, slack_channel)) FILTER (outcome = 'sent') AS posted_to
    FROM raw.deliveries GROUP BY alert
)
SELECT a.id, a.created_at, a.kind, a.severity, a.channel, a.headline, a.text,
       CASE WHEN a.silenced THEN 'silenced' WHEN e.route = 'terminal' THEN 'printed' WHEN e.sent_at IS NOT NULL THEN 'sent'
            WHEN e.refused THEN 'failed' ELSE 'pending' END AS status,
       e.sent_at, a.releases, a.forecasts, a.thread,
       CASE e.route WHEN 'bot' THEN 'Slack ' || e.posted_to WHEN 'webhook' THEN 'Slack webhook' ELSE e.route END AS destination
FROM raw.alerts a LEFT JOIN ended e ON e.alert = a.id;
COMMENT ON VIEW alerts IS 'Each message, with the releases and forecasts behind it. status is sent (Slack accepted it), printed (to the terminal only), pending, silenced or failed. destination is where it went, and sent_at when.';

CREATE OR REPLACE VIEW rule_events AS
SELECT id AS alert, created_at, e.rule, e.change, e.text, e.settings, silenced
FROM (SELECT *, unnest(events) AS e FROM raw.alerts);
COMMENT ON VIEW rule_events IS 'Each time a rule fired, updated or cleared, with its settings at the time. A notice has its kind in place of a rule: gdp_release, note, recovery, postponed or incomplete.';

CREATE OR REPLACE VIEW silences AS SELECT * FROM raw.silences;
COMMENT ON VIEW silences IS 'Rules and series that were muted. The newest row for a subject applies.';
