"""The schema, as-of reads and the published history. All SQL lives here."""
