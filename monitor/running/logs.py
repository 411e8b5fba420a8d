"""One `key=value` line for each event, on standard error, with no secret in it."""

import json
import logging
from datetime import UTC, datetime

from monitor.environment import without_secrets

STANDARD = {*vars(logging.makeLogRecord({})), "message", "asctime"}


class Logfmt(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        fields = {
            "time": f"{datetime.fromtimestamp(record.created, UTC):%Y-%m-%dT%H:%M:%SZ}",
            "level": record.levelname.lower(),
            "event": record.getMessage(),
            **{key: value for key, value in vars(record).items() if key not in STANDARD},
        }
        if record.exc_info:
            fields["traceback"] = self.formatException(record.exc_info)
        return " ".join(
            f"{key}={_quoted(without_secrets(str(value)))}" for key, value in fields.items()
        )


def configure(level: int) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(Logfmt())
    # Libraries stay at ERROR: httpx logs URLs, keys and all, at INFO.
    logging.basicConfig(level=logging.ERROR, handlers=[handler], force=True)
    logging.captureWarnings(True)
    for package in ("monitor", "alerts"):
        logging.getLogger(package).setLevel(level)


def _quoted(text: str) -> str:
    plain = text and text.isprintable() and not any(c in text for c in ' "=')
    return text if plain else json.dumps(text)
