"""Growth models that work on any quarterly or annual series."""
