-- The unit in which the market quotes a series, and the magnitude that its publisher counts in.
ALTER TABLE raw.series ADD COLUMN unit VARCHAR;
ALTER TABLE raw.series ADD COLUMN published_in VARCHAR;

-- Rows of the tables below are only ever added. Their figures are in the unit that the row names.

-- What we expected a print to be, each time that changed.
CREATE TABLE raw.expectations (
    series VARCHAR NOT NULL,
    period DATE NOT NULL,
    unit VARCHAR NOT NULL,
    made_at TIMESTAMP NOT NULL,
    expected DOUBLE NOT NULL,
    low80 DOUBLE,
    high80 DOUBLE,
    model VARCHAR
);

CREATE TABLE raw.consensus (
    series VARCHAR NOT NULL,
    period DATE NOT NULL,
    unit VARCHAR NOT NULL,
    recorded_at TIMESTAMP NOT NULL,
    value DOUBLE NOT NULL
);

-- Each new period as it was first acted on, with the expectation and consensus that then stood.
CREATE TABLE raw.prints (
    series VARCHAR NOT NULL,
    period DATE NOT NULL,
    unit VARCHAR NOT NULL,
    acted_at TIMESTAMP NOT NULL,
    value DOUBLE NOT NULL,
    release VARCHAR,
    title VARCHAR NOT NULL,
    revisions STRUCT(period DATE, was DOUBLE, now DOUBLE)[] NOT NULL,
    expected DOUBLE,
    low80 DOUBLE,
    high80 DOUBLE,
    consensus DOUBLE,
    series_update BIGINT NOT NULL
);

-- Each release that was weighed on its eve, and whether it could move a headline enough to be major.
CREATE TABLE raw.previews (
    release VARCHAR NOT NULL,
    period DATE NOT NULL,
    day DATE NOT NULL,
    made_at TIMESTAMP NOT NULL,
    major BOOLEAN NOT NULL
);

CREATE TABLE raw.judgements (
    model VARCHAR NOT NULL,
    target VARCHAR NOT NULL,
    points DOUBLE NOT NULL,
    reason VARCHAR NOT NULL,
    made_at TIMESTAMP NOT NULL,
    expires_at TIMESTAMP NOT NULL,
    model_value DOUBLE NOT NULL
);

-- The first value seen of each target that was judged, in its model's unit.
CREATE TABLE raw.outcomes (
    model VARCHAR NOT NULL,
    target VARCHAR NOT NULL,
    seen_at TIMESTAMP NOT NULL,
    value DOUBLE NOT NULL
);
