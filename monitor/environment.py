"""Where things are, and the secrets that come from the environment."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from monitor import lazy
from monitor.errors import UsageError

if TYPE_CHECKING:
    from alerts.delivery.route import Route
    from monitor.config.schema import Config
    from sources.web import Web

SIMULATED = "SIMULATED"
"""The file that marks a demo's home."""
SECRETS = (
    "FRED_API_KEY",
    "SLACK_WEBHOOK_URL",
    "SLACK_BOT_TOKEN",
    "SLACK_APP_TOKEN",
    "NOWCAST_HEARTBEAT_URL",
)


def setting(name: str) -> str | None:
    return os.environ.get(name, "").strip() or None


def packaged(name: str) -> Path:
    """Return a file from the project's root, which a wheel keeps inside this package."""
    here = Path(__file__).parent
    return here / "packaged" / name if (here / "packaged").is_dir() else here.parent / name


def home(given: Path | None) -> Path:
    if given:
        return given.expanduser().absolute()
    return lazy.platformdirs.user_data_path("nowcast")


def config_path(given: Path | None, home: Path) -> Path:
    if given:
        return given.expanduser()
    return home / "config.toml" if (home / "config.toml").exists() else packaged("config.toml")


def write_config(given: Path | None, home: Path, example: str | None) -> Path:
    """Copy the packaged config, or an example, to a new file, and return its path."""
    source = packaged("config.toml")
    if example is not None:
        examples = {file.stem: file for file in sorted(packaged("examples").glob("*.toml"))}
        if example.lower() not in examples:
            raise UsageError(f"there is no example `{example}`. Use one of: {', '.join(examples)}.")
        source = examples[example.lower()]
    target = (given or home / "config.toml").expanduser()
    if target.is_dir():
        target /= "config.toml"
    if target.exists():
        raise UsageError(f"{target} already exists. Edit it, or give another path.")
    target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    target.write_bytes(source.read_bytes())
    return target


def config(given: Path | None, home: Path) -> "Config":
    return lazy.config_load.load(config_path(given, home))


def web(config: "Config", mirror: str | None) -> "Web":
    polling = config.general.polling
    return lazy.web.Web(mirror, setting("FRED_API_KEY"), polling.timeout_seconds, polling.attempts)


def route() -> "Route":
    token, channel = setting("SLACK_BOT_TOKEN"), setting("SLACK_CHANNEL")
    if token and channel:
        return lazy.slack.Bot(token, channel, url("SLACK_API_URL"))
    webhook = url("SLACK_WEBHOOK_URL")
    if webhook:
        return lazy.slack.Webhook(webhook)
    if token or channel:
        raise UsageError("set both SLACK_BOT_TOKEN and SLACK_CHANNEL, or SLACK_WEBHOOK_URL alone")
    return lazy.route.Terminal(lambda text: print(f"{text}\n", flush=True))


def url(name: str) -> str | None:
    value = setting(name)
    if value and not value.startswith(("https://", "http://")):
        raise UsageError(f"{name} must start with https://")
    return value


def without_secrets(text: str) -> str:
    for name in SECRETS:
        secret = setting(name)
        if secret:
            text = text.replace(secret, f"[{name}]")
    return text
