-- The stored series behind each series in the config. One that is no formula is behind itself.
CREATE TABLE raw.made_from (
    series VARCHAR NOT NULL,
    stored VARCHAR NOT NULL
);
