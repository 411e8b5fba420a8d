"""What each command does: typed arguments in, typed values out, and no printing."""
