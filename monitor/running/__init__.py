"""What drives the pipeline: the daemon, a single pass, and their threads and processes."""
