"""The days on which publishers say that their releases will come out."""

from sources.calendars.base import Calendar, ScheduledDate
from sources.calendars.bea import BeaCalendar
from sources.calendars.file import FileCalendar
from sources.calendars.fred import FredCalendar

__all__ = ["CALENDARS", "Calendar", "ScheduledDate"]

CALENDARS: dict[str, type[Calendar]] = {
    "bea": BeaCalendar,
    "file": FileCalendar,
    "fred": FredCalendar,
}
"""The name that `source = "..."` gives each calendar in the configuration."""
