"""From a poll to an alert. `turn` drives the rest."""
