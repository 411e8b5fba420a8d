"""The configuration: series, schedules, models and rules."""
