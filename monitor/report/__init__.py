"""The report: one HTML page that needs no other file and no network."""

from monitor.report.page import write

__all__ = ["write"]
