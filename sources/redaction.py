"""Keeps credentials and query strings, where keys travel, out of errors and logs."""

import logging
import re

_CREDENTIALS = re.compile(r"(?<=://)[^/\s]*@")
_QUERY = re.compile(r'\?[^\s"]+')  # httpx leaves an apostrophe in a query unescaped.


def redact(text: str) -> str:
    return _QUERY.sub("", _CREDENTIALS.sub("", text))


def redact_http_logs() -> None:
    """httpx logs each URL at INFO, and httpcore each redirect's target at DEBUG."""
    for name in ("httpx", "httpcore.http11"):
        logging.getLogger(name).addFilter(_redact_record)


def _redact_record(record: logging.LogRecord) -> bool:
    record.msg, record.args = redact(record.getMessage()), ()
    return True
