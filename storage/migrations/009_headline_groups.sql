-- The group of headlines that a model is shown in, how often its target comes out, and its decimals.
ALTER TABLE raw.models ADD COLUMN headline_group VARCHAR;
ALTER TABLE raw.models ADD COLUMN frequency VARCHAR;
ALTER TABLE raw.models ADD COLUMN digits INTEGER;
UPDATE raw.models SET digits = 1;
