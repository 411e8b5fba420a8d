"""Each paper's experiment, rerun with the models that the daemon uses."""
