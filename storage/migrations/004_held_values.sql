ALTER TABLE raw.releases ADD COLUMN largest_move BOOLEAN DEFAULT false;
