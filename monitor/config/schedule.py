"""When to poll: often in a publisher's release window, and sparsely otherwise."""

from collections.abc import Collection
from datetime import UTC, date, datetime, time, timedelta
from typing import Literal, Self, get_args
from zoneinfo import ZoneInfo

from pydantic import Field, model_validator

from models.base import Settings

Weekday = Literal["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
WEEKDAYS: tuple[Weekday, ...] = get_args(Weekday)


class Schedule(Settings):
    timezone: ZoneInfo = Field(
        ZoneInfo("America/New_York"), description="The publisher's time zone."
    )
    days: tuple[Weekday, ...] = Field(WEEKDAYS[:5], description="Days with a release window.")
    follows: tuple[str, ...] = Field(
        (), description="Releases. If given, only a day on which one is due or comes has a window."
    )
    window: tuple[time, time] | None = Field(None, description="Its start and end, in local time.")
    every_seconds: float = Field(60, gt=0, description="Time between polls inside the window.")
    otherwise_seconds: float = Field(3 * 3600, gt=0, description="Time between polls outside it.")

    @model_validator(mode="after")
    def _window_runs_forward(self) -> Self:
        if self.window and self.window[0] >= self.window[1]:
            raise ValueError('`window` must end after it starts, as in ["08:30", "09:30"]')
        return self

    def next_poll(self, after: datetime, release_days: Collection[date] = ()) -> datetime:
        """The first time to poll after an aware time, given the days of the releases it follows."""
        after = after.astimezone(UTC)
        sparse = after + timedelta(seconds=self.otherwise_seconds)
        today = after.astimezone(self.timezone).date()
        for days_ahead in range(8):
            day = today + timedelta(days=days_ahead)
            if self.window is None or WEEKDAYS[day.weekday()] not in self.days:
                continue
            if self.follows and day not in release_days:
                continue
            opens = datetime.combine(day, self.window[0], self.timezone).astimezone(UTC)
            if after < opens:
                return min(opens, sparse)
            if after < datetime.combine(day, self.window[1], self.timezone):
                return min(after + timedelta(seconds=self.every_seconds), sparse)
        return sparse
