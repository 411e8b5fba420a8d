class UsageError(Exception):
    """A mistake in the config, the environment or a command. The text names it, and the fix."""
