"""When to poll: often in a publisher's release window, and sparsely otherwise."""

from datetime import UTC, datetime, time, timedelta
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
    window: tuple[time, time] | None = Field(None, description="Its start and end, in local time.")
    every_seconds: float = Field(60, gt=0, description="Time between polls inside the window.")
    otherwise_seconds: float = Field(3 * 3600, gt=0, description="Time between polls outside it.")

    @model_validator(mode="after")
    def _window_runs_forward(self) -> Self:
        if self.window and self.window[0] >= self.window[1]:
            raise ValueError('`window` must end after it starts, as in ["08:30", "09:30"]')
        return self

    def next_poll(self, after: datetime) -> datetime:
        """`after` and the result are aware times."""
        sparse = after.astimezone(UTC) + timedelta(seconds=self.otherwise_seconds)
        today = after.astimezone(self.timezone).date()
        for day in (today + timedelta(days=n) for n in range(8)):
            if self.window and WEEKDAYS[day.weekday()] in self.days:
                opens, closes = (
                    datetime.combine(day, at, self.timezone).astimezone(UTC) for at in self.window
                )
                if after < opens:
                    return min(opens, sparse)
                if after < closes:
                    return min(
                        after.astimezone(UTC) + timedelta(seconds=self.every_seconds), sparse
                    )
        return sparse
