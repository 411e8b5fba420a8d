-- For each series, the date of the vintage that a fit read in place of one with a wrong value.
ALTER TABLE raw.fits ADD COLUMN corrections MAP(VARCHAR, TIMESTAMP);
