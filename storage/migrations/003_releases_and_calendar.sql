ALTER TABLE raw.feeds RENAME COLUMN memo TO poll_state;

-- The series updates of one release. Models and rules do not see them until acted_at.
CREATE TABLE raw.whole_releases (
    id BIGINT NOT NULL,
    release VARCHAR NOT NULL,
    title VARCHAR NOT NULL,
    period DATE,
    frequency VARCHAR NOT NULL,
    first_seen_at TIMESTAMP NOT NULL,
    acted_at TIMESTAMP,
    updates BIGINT[] NOT NULL,
    missing VARCHAR[] NOT NULL
);

-- The dates that each release's calendar last gave.
CREATE TABLE raw.schedules (
    release VARCHAR NOT NULL,
    settings VARCHAR NOT NULL,
    read_at TIMESTAMP NOT NULL,
    dates TIMESTAMP[] NOT NULL,
    fault VARCHAR
);

-- Each release's coming dates.
CREATE TABLE raw.calendar (
    release VARCHAR NOT NULL,
    title VARCHAR NOT NULL,
    series VARCHAR[] NOT NULL,
    period DATE,
    frequency VARCHAR NOT NULL,
    day DATE NOT NULL,
    due_at TIMESTAMP,
    estimated BOOLEAN NOT NULL,
    earliest DATE NOT NULL,
    latest DATE NOT NULL
);

-- Scheduled dates that passed without their release, or were moved later.
CREATE TABLE raw.postponements (
    release VARCHAR NOT NULL,
    period DATE NOT NULL,
    scheduled_for DATE NOT NULL,
    told BOOLEAN NOT NULL
);
