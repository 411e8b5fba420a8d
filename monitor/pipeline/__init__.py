"""From a poll to an alert. `cycle` drives the rest."""
