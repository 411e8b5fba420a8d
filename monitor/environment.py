"""Where things are, and the secrets that come from the environment."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from monitor.errors import UsageError

if TYPE_CHECKING:
    from alerts.delivery.route import Route
    from monitor.config.schema import Config
    from sources.web import Web

SIMULATED = "SIMULATED"
"""The file that marks a demo's home."""
SECRETS = ("FRED_API_KEY", "SLACK_WEBHOOK_URL", "SLACK_BOT_TOKEN", "NOWCAST_HEARTBEAT_URL")


def setting(name: str) -> str | None:
    return os.environ.get(name, "").strip() or None


def packaged(name: str) -> Path:
    """A file from the project's root: inside this package in a wheel, beside it in a checkout."""
    here = Path(__file__).parent
    return here / "packaged" / name if (here / "packaged").is_dir() else here.parent / name


def home(given: Path | None) -> Path:
    if given:
        return given.expanduser().absolute()
    import platformdirs

    return platformdirs.user_data_path("nowcast")


def config_path(given: Path | None, home: Path) -> Path:
    if given:
        return given.expanduser()
    return home / "config.toml" if (home / "config.toml").exists() else packaged("config.toml")


def config(given: Path | None, home: Path) -> "Config":
    from monitor.config.load import load

    return load(config_path(given, home))


def web(config: "Config", mirror: str | None) -> "Web":
    from sources.web import Web

    polling = config.general.polling
    return Web(mirror, setting("FRED_API_KEY"), polling.timeout_seconds, polling.attempts)


def route() -> "Route":
    from alerts.delivery.route import Terminal
    from alerts.delivery.slack import Bot, Webhook

    token, channel = setting("SLACK_BOT_TOKEN"), setting("SLACK_CHANNEL")
    if token and channel:
        return Bot(token, channel, url("SLACK_API_URL"))
    if webhook := url("SLACK_WEBHOOK_URL"):
        return Webhook(webhook)
    if token or channel:
        raise UsageError("set both SLACK_BOT_TOKEN and SLACK_CHANNEL, or SLACK_WEBHOOK_URL alone")
    return Terminal(lambda text: print(f"{text}\n", flush=True))


def url(name: str) -> str | None:
    value = setting(name)
    if value and not value.startswith(("https://", "http://")):
        raise UsageError(f"{name} must start with https://")
    return value


def without_secrets(text: str) -> str:
    for name in SECRETS:
        if secret := setting(name):
            text = text.replace(secret, f"[{name}]")
    return text
