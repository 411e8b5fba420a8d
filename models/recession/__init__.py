"""The chance of a recession."""
