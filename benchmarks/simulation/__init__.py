"""The real scheduler and pipeline against an unkind publisher, on a clock that skips idle time."""
