"""Rules: each kind is one file, listed in `registry`."""
