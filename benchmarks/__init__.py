"""Timings beside their baselines, and the long endurance runs."""
