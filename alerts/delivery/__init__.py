"""Getting stored alerts to Slack, or to the terminal."""
