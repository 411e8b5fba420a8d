-- What each model's replayed history was worked out from, and the spans where it had no answer.
CREATE TABLE raw.histories (
    model VARCHAR NOT NULL,
    fingerprint VARCHAR NOT NULL,
    gaps VARCHAR
);

-- Each rule's record in replay. It is null for a rule that cannot be replayed.
CREATE TABLE raw.rule_records (
    rule VARCHAR NOT NULL,
    fingerprint VARCHAR NOT NULL,
    record VARCHAR
);

INSERT INTO raw.histories SELECT subject[7:], fingerprint, result FROM raw.replays WHERE subject LIKE 'model %';
INSERT INTO raw.rule_records SELECT subject[6:], fingerprint, result FROM raw.replays WHERE subject LIKE 'rule %';
DROP TABLE raw.replays;
