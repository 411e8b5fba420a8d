-- Times are UTC. Users read the views in storage/views, never these tables.

CREATE TABLE raw.desk (
    title VARCHAR NOT NULL,
    timezone VARCHAR NOT NULL,
    recessions_series VARCHAR
);

CREATE TABLE raw.series (
    id VARCHAR NOT NULL,
    title VARCHAR NOT NULL,
    frequency VARCHAR NOT NULL,
    lag_days INTEGER NOT NULL,
    stale_days INTEGER,
    source VARCHAR,
    display VARCHAR,
    position INTEGER
);

CREATE TABLE raw.releases (
    id BIGINT NOT NULL,
    batch BIGINT NOT NULL,
    series VARCHAR NOT NULL,
    kind VARCHAR NOT NULL,
    origin VARCHAR NOT NULL,
    seen_at TIMESTAMP NOT NULL,
    published_at TIMESTAMP,
    sha256 VARCHAR,
    added INTEGER NOT NULL,
    revised INTEGER NOT NULL,
    withdrawn INTEGER NOT NULL,
    last_period DATE,
    last_value DOUBLE,
    retracts BIGINT
);

-- One row for each vintage date that a release brought. A whole edition is the entire series,
-- stored as its differences from the one before; any other is a list of changes.
CREATE TABLE raw.editions (
    series VARCHAR NOT NULL,
    vintage TIMESTAMP NOT NULL,
    release BIGINT NOT NULL,
    whole BOOLEAN NOT NULL,
    self_contained BOOLEAN NOT NULL
);

CREATE TABLE raw.observations (
    series VARCHAR NOT NULL,
    period DATE NOT NULL,
    vintage TIMESTAMP NOT NULL,
    value DOUBLE,
    release BIGINT NOT NULL
);

CREATE TABLE raw.polls (
    series VARCHAR NOT NULL,
    polled_at TIMESTAMP NOT NULL,
    seconds DOUBLE NOT NULL,
    outcome VARCHAR NOT NULL,
    detail VARCHAR,
    release BIGINT
);

CREATE TABLE raw.feeds (
    series VARCHAR NOT NULL,
    settings VARCHAR NOT NULL,
    memo MAP(VARCHAR, VARCHAR) NOT NULL,
    polled_at TIMESTAMP NOT NULL,
    fault VARCHAR,
    fault_since TIMESTAMP,
    set_aside BOOLEAN NOT NULL
);

CREATE TABLE raw.set_aside (
    series VARCHAR NOT NULL,
    sha256 VARCHAR NOT NULL,
    published_at TIMESTAMP,
    periods DATE[] NOT NULL,
    amounts DOUBLE[] NOT NULL
);

CREATE TABLE raw.updates (
    made_at TIMESTAMP NOT NULL,
    through_release BIGINT NOT NULL
);

CREATE TABLE raw.models (
    name VARCHAR NOT NULL,
    title VARCHAR NOT NULL,
    role VARCHAR NOT NULL,
    quantity VARCHAR NOT NULL,
    unit VARCHAR NOT NULL,
    reads VARCHAR[] NOT NULL,
    peers VARCHAR[] NOT NULL,
    position INTEGER NOT NULL
);

CREATE TABLE raw.runs (
    model VARCHAR NOT NULL,
    fingerprint VARCHAR NOT NULL,
    error VARCHAR
);

CREATE TABLE raw.fits (
    key VARCHAR NOT NULL,
    model VARCHAR NOT NULL,
    trained_through DATE NOT NULL,
    settings VARCHAR NOT NULL
);

CREATE TABLE raw.forecasts (
    id BIGINT NOT NULL,
    model VARCHAR NOT NULL,
    as_of TIMESTAMP NOT NULL,
    target VARCHAR NOT NULL,
    position INTEGER NOT NULL,
    value DOUBLE NOT NULL,
    base DOUBLE,
    contributions MAP(VARCHAR, DOUBLE) NOT NULL,
    readings STRUCT(input VARCHAR, series VARCHAR, value DOUBLE, through DATE)[] NOT NULL,
    measures MAP(VARCHAR, DOUBLE) NOT NULL,
    category VARCHAR,
    absent VARCHAR[] NOT NULL,
    notes VARCHAR[] NOT NULL,
    parts STRUCT(input VARCHAR, cause VARCHAR, change DOUBLE, expected DOUBLE, actual DOUBLE)[] NOT NULL,
    fit VARCHAR NOT NULL,
    through_release BIGINT NOT NULL,
    pseudo_real_time BOOLEAN NOT NULL,
    replayed BOOLEAN NOT NULL
);

-- What a model's replayed history, or a rule's record, was last worked out from.
CREATE TABLE raw.replays (
    subject VARCHAR NOT NULL,
    fingerprint VARCHAR NOT NULL,
    result VARCHAR
);

CREATE TABLE raw.rule_states (
    rule VARCHAR NOT NULL,
    state VARCHAR NOT NULL
);

CREATE TABLE raw.alerts (
    id BIGINT NOT NULL,
    created_at TIMESTAMP NOT NULL,
    kind VARCHAR NOT NULL,
    severity VARCHAR NOT NULL,
    channel VARCHAR,
    headline VARCHAR NOT NULL,
    sections STRUCT(text VARCHAR, style VARCHAR)[] NOT NULL,
    text VARCHAR NOT NULL,
    events STRUCT(rule VARCHAR, change VARCHAR, text VARCHAR, settings VARCHAR)[] NOT NULL,
    releases BIGINT[] NOT NULL,
    forecasts BIGINT[] NOT NULL,
    since TIMESTAMP,
    thread BIGINT,
    silenced BOOLEAN NOT NULL
);

CREATE TABLE raw.deliveries (
    alert BIGINT NOT NULL,
    attempted_at TIMESTAMP NOT NULL,
    route VARCHAR NOT NULL,
    outcome VARCHAR NOT NULL,
    detail VARCHAR,
    slack_channel VARCHAR,
    slack_ts VARCHAR
);

CREATE TABLE raw.silences (
    subject VARCHAR NOT NULL,
    reason VARCHAR NOT NULL,
    created_at TIMESTAMP NOT NULL,
    expires_at TIMESTAMP NOT NULL
);

CREATE TABLE raw.scores (
    evaluated_at TIMESTAMP NOT NULL,
    evaluation VARCHAR NOT NULL,
    section VARCHAR NOT NULL,
    subject VARCHAR NOT NULL,
    measure VARCHAR NOT NULL,
    value DOUBLE,
    text VARCHAR
);
