-- The channel that a post was addressed to, by name or id. Slack answers with the id.
ALTER TABLE raw.deliveries ADD COLUMN address VARCHAR;
