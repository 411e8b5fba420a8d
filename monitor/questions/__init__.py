"""What the reading commands work out. Nothing here stores or sends a forecast."""
