"""The user's settings, the folders that are private to them, and the clock."""

import os
import re
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, get_args

from vaultdream.errors import VaultdreamError
from vaultdream.model import FORMAT, Settings

FILE = "settings.toml"
FOLDER_VARIABLES = ("VAULTDREAM_HOME", "CLAUDE_CONFIG_DIR", "XDG_CONFIG_HOME", "XDG_STATE_HOME")
TIME_OF_DAY = re.compile(r"([01]?\d|2[0-3]):([0-5]\d)")
SHORTEST_INTERVAL = timedelta(minutes=5)


def config_folder() -> Path:
    return _home() or _platform_folder("user_config_path")


def state_folder() -> Path:
    return _home() or _platform_folder("user_state_path")


def now() -> datetime:
    """Local time. `VAULTDREAM_NOW` fixes it."""
    fixed = os.environ.get("VAULTDREAM_NOW")
    try:
        return (datetime.fromisoformat(fixed) if fixed else datetime.now()).astimezone().replace(microsecond=0)
    except (ValueError, OverflowError):
        raise VaultdreamError(
            f"VAULTDREAM_NOW is {fixed!r}, which is no ISO 8601 time. Use one like 2026-06-25T09:00, or unset it."
        ) from None


def interval(text: str) -> timedelta | None:
    """Such as `90m`, `3h` or `2d`. None for anything else."""
    found = re.fullmatch(r"(\d{1,5}(?:\.\d+)?) ?([mhd])", text.strip().lower())
    length = timedelta(minutes=float(found[1]) * {"m": 1, "h": 60, "d": 1440}[found[2]]) if found else None
    return length if length and length >= SHORTEST_INTERVAL else None


def source(folder: Path, project: str, key: str) -> str:
    """Where a setting's value comes from: "project", "global" or "default"."""
    table = _read(folder / FILE)[1]
    return "project" if key in table.get("projects", {}).get(project, {}) else "global" if key in table else "default"


def tables(folder: Path) -> dict[str, dict[str, Any]]:
    """Each `[projects.NAME]`, unchecked. A file with a mistake has none: `load` reports that."""
    try:
        projects = _read(folder / FILE)[1].get("projects")
    except VaultdreamError:
        return {}
    return {name: own for name, own in projects.items() if isinstance(own, dict)} if isinstance(projects, dict) else {}


def load(folder: Path, project: str) -> Settings:
    """The top of the file holds for all projects, and `[projects.NAME]` overrides it."""
    path = folder / FILE
    text, table = _read(path)
    if not table:
        return Settings()
    version, projects = table.pop("format", FORMAT), table.pop("projects", {})
    if version != FORMAT:
        raise VaultdreamError(
            f"{path} has format {version}, and this version reads format {FORMAT}. Upgrade vaultdream."
        )
    own = projects.get(project, {}) if isinstance(projects, dict) else None
    if not isinstance(own, dict):
        raise _mistake(path, text, "projects", "it must hold one table for each project, as in [projects.shop]")
    return _validated(path, text, table | own)


def _read(path: Path) -> tuple[str, dict[str, Any]]:
    try:
        text = path.read_text(encoding="utf-8-sig")
        import tomllib  # Only where there is a file.

        return text, tomllib.loads(text)
    except FileNotFoundError:
        return "", {}
    except (OSError, ValueError) as error:
        raise VaultdreamError(f"{path} cannot be read: {error}. Mend it, or delete it to use the defaults.") from None


def _validated(path: Path, text: str, values: dict[str, Any]) -> Settings:
    known = Settings._fields
    for key in values.keys() - known:
        from vaultdream.language.words import did_you_mean

        raise _mistake(path, text, key, f"there is no such setting{did_you_mean(key, known)}")
    values = {key: tuple(value) if isinstance(value, list) else value for key, value in values.items()}
    settings = Settings(**values) if all(map(_is_plainly_right, values.items())) else _converted(path, text, values)
    if settings.at and not TIME_OF_DAY.fullmatch(settings.at):
        raise _mistake(path, text, "at", 'it must be a time of day, as in "03:00"')
    if not interval(settings.interval):
        raise _mistake(path, text, "interval", 'it must be five minutes or more, as in "30m", "3h" or "2d"')
    if settings.dream_tokens < 500:
        raise _mistake(path, text, "dream_tokens", "it must be 500 or more")
    for key in (key for key in known if key != "dream_tokens"):
        if isinstance(getattr(settings, key), int | float) and not 0 <= getattr(settings, key) <= 36_500:
            raise _mistake(path, text, key, "it must be between 0 and 36500")
    if any(not part.strip() or part.startswith(".") for part in re.split(r"[/\\]", settings.folder)) or re.search(
        r'[:*?"<>|#^\[\]]', settings.folder
    ):
        raise _mistake(path, text, "folder", "it must name a visible folder inside the vault")
    return settings


def _is_plainly_right(setting: tuple[str, Any]) -> bool:
    """pydantic takes longer to import than most commands take to run, so it sees only what is not."""
    key, value = setting
    kind = Settings.__annotations__[key]
    if isinstance(value, tuple):
        return kind == tuple[str, ...] and all(isinstance(each, str) for each in value)
    return type(value) is kind or (isinstance(value, str) and value in get_args(kind))


def _converted(path: Path, text: str, values: dict[str, Any]) -> Settings:
    from pydantic import TypeAdapter, ValidationError

    try:
        return TypeAdapter(Settings).validate_python(values)
    except ValidationError as error:
        first = error.errors()[0]
        raise _mistake(path, text, str(first["loc"][0]), first["msg"].replace("tuple", "list").lower()) from None


def _mistake(path: Path, text: str, key: str, cause: str) -> VaultdreamError:
    lines = [
        number
        for number, line in enumerate(text.split("\n"), start=1)
        if re.match(rf"\s*\[?\"?{re.escape(key)}\b", line)
    ]
    return VaultdreamError(f"{path}, line {' or '.join(map(str, lines)) or 1}: {key}: {cause}. Nothing was changed.")


def _home() -> Path | None:
    home = os.environ.get("VAULTDREAM_HOME")
    return Path(home).expanduser().absolute() if home else None


def _platform_folder(kind: str) -> Path:
    import platformdirs

    return Path(getattr(platformdirs, kind)("vaultdream", appauthor=False))
