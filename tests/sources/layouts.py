"""Made-up numbers in each publisher's layout."""

import io
import json

import pandas as pd
import xlsxwriter


def series(values, start="2001-01-01", freq="YS"):
    index = pd.date_range(start, periods=len(values), freq=freq, unit="us")
    return pd.Series(values, index, dtype=float)


def _lines(head, values, row):
    return "\n".join([*head, *(row(day, value) for day, value in values.items()), ""]).encode()


def fred(values, code="X"):
    return _lines([f"observation_date,{code}"], values, "{:%Y-%m-%d},{}".format)


def chicago_fed(values, code="X"):
    text = _lines([f"Friday_of_Week,{code},Risk"], values, "{:%m/%d/%Y},{},0.5".format)
    return text.rstrip().replace(b"\n", b"\r\n")


def gsw(values, code="X"):
    head = ['"Note: made up, for tests."', "", "Series,Convention,Mnemonic(s)", ""]
    return _lines([*head, f"Date,SVENY01,{code}"], values, "{:%Y-%m-%d},NA,{}".format)


def ons(values, code="X", released="14-08-2025", label=lambda day: day.year):
    head = ['"Title","Made up, £m"', f'"CDID","{code}"', f'"Release date","{released}"']
    head += ['"Important notes",']
    return _lines(head, values, lambda day, value: f'"{label(day)}","{value}"')


def workbook(rows):
    buffer = io.BytesIO()
    options = {"in_memory": True, "default_date_format": "yyyy-mm-dd"}
    with xlsxwriter.Workbook(buffer, options) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)
    return buffer.getvalue()


def ads(values, code="ADS_Index"):
    rows = [[f"{day:%Y:%m:%d}", value, 0] for day, value in values.items()]
    return workbook([["", code, "RECBARS"], *rows])


def world_bank(values, code="X", **header):
    names = {"indicator": {"id": code}, "country": {"id": "UZ"}, "countryiso3code": "UZB"}
    rows = [
        {**names, "date": str(day.year), "value": None if pd.isna(value) else value}
        for day, value in values[::-1].items()
    ]
    header = {"page": 1, "pages": 1, "total": len(rows), "lastupdated": "2025-07-01", **header}
    return json.dumps([header, rows]).encode()
