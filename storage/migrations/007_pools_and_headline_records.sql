-- The models that a pool is made of, with their weights, and the peers' series that it takes in.
ALTER TABLE raw.models ADD COLUMN members MAP(VARCHAR, DOUBLE);
ALTER TABLE raw.models ADD COLUMN takes_in VARCHAR[];
UPDATE raw.models SET members = MAP {}, takes_in = [];

-- How each headline model, and each model shown with one, has scored beside a naive baseline.
CREATE TABLE raw.headline_records (
    model VARCHAR NOT NULL,
    measure VARCHAR NOT NULL,
    score DOUBLE,
    baseline VARCHAR NOT NULL,
    baseline_score DOUBLE,
    calls INTEGER NOT NULL,
    periods INTEGER NOT NULL,
    periods_needed INTEGER NOT NULL,
    first_period VARCHAR,
    last_period VARCHAR,
    revised_data BOOLEAN NOT NULL,
    left_out VARCHAR,
    high_calls INTEGER,
    high_calls_true INTEGER,
    fingerprint VARCHAR NOT NULL
);
