ALTER TABLE raw.feeds RENAME COLUMN memo TO poll_state;

-- The series updates of one release. Models and rules do not see them until acted_at.
CREATE TABLE raw.whole_releases (
    id BIGINT NOT NULL,
    release VARCHAR NOT NULL,
    title VARCHAR NOT NULL,
    period DATE,
    first_seen_at TIMESTAMP NOT NULL,
    acted_at TIMESTAMP,
    updates BIGINT[] NOT NULL,
    awaited VARCHAR[] NOT NULL
);

-- The releases in the config.
CREATE TABLE raw.release_settings (
    name VARCHAR NOT NULL,
    title VARCHAR NOT NULL,
    series VARCHAR[] NOT NULL,
    frequency VARCHAR NOT NULL
);

-- The dates that a publisher's calendar last gave for each release.
CREATE TABLE raw.announced_dates (
    release VARCHAR NOT NULL,
    due_at TIMESTAMP NOT NULL
);

-- Each release's coming dates, and the scheduled dates that it missed.
CREATE TABLE raw.calendar (
    release VARCHAR NOT NULL,
    period DATE,
    due_at TIMESTAMP NOT NULL,
    scheduled BOOLEAN NOT NULL,
    postponed BOOLEAN NOT NULL
);
