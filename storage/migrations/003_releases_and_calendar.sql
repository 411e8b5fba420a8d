ALTER TABLE raw.feeds RENAME COLUMN memo TO poll_state;
