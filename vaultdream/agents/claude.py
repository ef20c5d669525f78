"""Where Claude Code keeps its files."""

import json
import os
import re
from pathlib import Path
from typing import Any

SLUG_LENGTH = 200
OUR_HOOK = re.compile(r"""(?:^|[\s/\\'"])vaultdream(?:\.exe)?['"]? hook(?:\s|$)""", re.IGNORECASE)


def config_folder() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude").expanduser().absolute()


def settings_file() -> Path:
    return config_folder() / "settings.json"


def account_file() -> Path:
    """It lists the projects that were opened, and the user's MCP servers."""
    return (config_folder() if os.environ.get("CLAUDE_CONFIG_DIR") else Path.home()) / ".claude.json"


def read(path: Path) -> dict[str, Any]:
    """One of the client's JSON files. Like the client, this takes a broken one for an empty one."""
    try:
        return table(json.loads(path.read_bytes()))
    except (OSError, ValueError, RecursionError):
        return {}


def table(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def is_our_hook(handler: object) -> bool:
    return bool(OUR_HOOK.search(str(table(handler).get("command"))))


def has_plugin() -> bool:
    plugins = table(read(settings_file()).get("enabledPlugins"))
    return any(is_on and name.startswith("vaultdream@") for name, is_on in plugins.items())


def has_hooks() -> bool:
    """Whether the client runs our hooks, from its settings or from the plugin."""
    settings = read(settings_file())
    groups = [group for event in table(settings.get("hooks")).values() for group in items(event)]
    in_settings = any(is_our_hook(handler) for group in groups for handler in items(table(group).get("hooks")))
    return not settings.get("disableAllHooks") and (in_settings or has_plugin())


def memory_setting(*files: Path) -> Path | None:
    """`autoMemoryDirectory`, from the first of these settings files that has it. The client ignores a relative one."""
    values = (read(file).get("autoMemoryDirectory") for file in files)
    paths = (
        Path(each).expanduser() if each.startswith("~/") else Path(each) for each in values if isinstance(each, str)
    )
    return next((path for path in paths if path.is_absolute()), None)


def items(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def slug(path: str) -> str:
    """The name of a project's folder. It is lossy, so a path is never worked out from it."""
    data = path.encode("utf-16-le", "surrogatepass")
    units = memoryview(data).cast("H")
    name = re.sub(r"[^A-Za-z0-9]", "-", "".join(map(chr, units)))
    if len(name) <= SLUG_LENGTH:
        return name
    # JavaScript's usual string hash, in base 36.
    number = sum(unit * pow(31, power, 2**32) for power, unit in enumerate(reversed(units))) % 2**32
    number, digits = min(number, 2**32 - number), ""
    while number or not digits:
        number, digit = divmod(number, 36)
        digits = "0123456789abcdefghijklmnopqrstuvwxyz"[digit] + digits
    return f"{name[:SLUG_LENGTH]}-{digits}"
