"""The choices a user can make about how a file is read."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

Frequency = Literal["daily", "weekly", "monthly", "quarterly", "annual"]
_Text = Annotated[str | None, Field(min_length=1)]


class ReadOptions(BaseModel):
    """Each field is a flag of `nowcast import` and a key of a file source."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    series: _Text = Field(None, description="The name to store it under.")
    column: _Text = Field(None, description="The header or row label of the series to read.")
    sheet: _Text = Field(None, description="The workbook's sheet, by name.")
    dates: Literal["dmy", "mdy", "ymd"] | None = Field(
        None, description="The order of day, month and year in 01/02/24."
    )
    decimal: Literal[".", ","] | None = Field(None, description="The decimal mark.")
    encoding: _Text = Field(None, description="A text file's encoding, if not UTF-8.")
    frequency: Frequency | None = Field(
        None, description="The frequency to read, where the file has several or does not show it."
    )
