"""`/nowcast` in Slack: a second front to the services that the command line calls."""
