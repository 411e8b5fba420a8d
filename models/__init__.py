"""Frames in; forecasts, explanations and scores out. No I/O and no clock."""
