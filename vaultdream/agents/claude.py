"""Where Claude Code keeps its files."""

import json
import os
import re
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

SLUG_LENGTH = 200
OUR_HOOK = re.compile(r"""(?:^|[\s/\\'"])vaultdream(?:\.exe)?['"]? ['"]?hook(?![\w-])""", re.IGNORECASE)


def config_folder() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude").expanduser().absolute()


def settings_file() -> Path:
    return config_folder() / "settings.json"


def project_settings(root: Path) -> tuple[Path, Path]:
    """The stronger first."""
    return root / ".claude/settings.local.json", root / ".claude/settings.json"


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


def items(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def is_our_hook(handler: object) -> bool:
    words = (table(handler).get("command"), *items(table(handler).get("args")))
    return bool(OUR_HOOK.search(" ".join(map(str, words))))


def has_plugin() -> bool:
    plugins = table(read(settings_file()).get("enabledPlugins"))
    return any(is_on and name.startswith("vaultdream@") for name, is_on in plugins.items())


def has_hooks() -> bool:
    return hooks_through() is not None


def hooks_through() -> str | None:
    """How the client comes to run our hooks, if it does: "settings" or "plugin"."""
    settings = read(settings_file())
    if settings.get("disableAllHooks"):
        return None
    groups = [group for event in table(settings.get("hooks")).values() for group in items(event)]
    if any(is_our_hook(handler) for group in groups for handler in items(table(group).get("hooks"))):
        return "settings"
    return "plugin" if has_plugin() else None


def memory_setting(*files: Path) -> Path | None:
    """`autoMemoryDirectory`, from the first of these settings files that has it. The client ignores a relative one."""
    values = (read(file).get("autoMemoryDirectory") for file in files)
    paths = (
        Path(each).expanduser() if each.startswith("~/") else Path(each) for each in values if isinstance(each, str)
    )
    return next((path for path in paths if path.is_absolute()), None)


def is_trusted(folder: Path) -> bool:
    """Whether the user has told the client that they trust this folder or its repository."""
    projects = table(read(account_file()).get("projects"))
    spellings = {spelling for path in (folder, root_of(folder)) for spelling in (str(path), path.as_posix())}
    return any(table(projects.get(spelling)).get("hasTrustDialogAccepted") is True for spelling in spellings)


def running_sessions() -> Iterator[tuple[str, bool]]:
    """Each one's id, and whether it is busy. The client keeps a file for each. A crash leaves its file behind."""
    for path in (config_folder() / "sessions").glob("*.json"):
        with suppress(OSError, ValueError, KeyError, TypeError, OverflowError):
            stored = json.loads(path.read_bytes())
            if sys.platform != "win32":  # There, any signal would end the process.
                os.kill(int(stored["pid"]), 0)
            is_recent = time.time() - path.stat().st_mtime < 3600
            yield str(stored["sessionId"]), is_recent and stored.get("status") == "busy"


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


def root_of(folder: Path) -> Path:
    """What memory is keyed by: the repository, for a linked worktree the main one, and else the folder itself."""
    for each in (folder, *folder.parents):
        if os.path.isdir(each / ".git"):  # noqa: PTH112 (this one never raises)
            return each
        if link := _first_line(each / ".git").removeprefix("gitdir:").strip():
            if not (common := _first_line(each / link / "commondir")):
                return each  # A submodule.
            main = Path(os.path.realpath(each / link / common))
            return main.parent if main.name == ".git" else main
    return folder


def _first_line(file: Path) -> str:
    try:
        return os.fsdecode(file.read_bytes()).partition("\n")[0].strip()
    except (OSError, ValueError):
        return ""
