"""Releases: when each is due, when to poll for it, and when it is whole."""
