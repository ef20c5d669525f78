"""Where the user's own daily notes are. They are linked to, and never created."""

import json
import re
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

from vaultdream.vault.obsidian import moment

LABEL = "Daily note"


class DailyNotes(NamedTuple):
    folder: str = ""
    format: str = "YYYY-MM-DD"
    enabled: bool = True

    @classmethod
    def of(cls, vault: Path) -> "DailyNotes":
        """Read a vault's settings for daily notes. Those of the Periodic Notes plugin go before Obsidian's own."""
        config = next(
            (
                path.parent
                for path in (vault / ".obsidian/core-plugins.json", *vault.glob(".*/core-plugins.json"))
                if path.parent.is_dir()
            ),
            vault / ".obsidian",
        )
        periodic = _table(_table(_read(config / "plugins/periodic-notes/data.json")).get("daily"))
        core, community = _read(config / "core-plugins.json"), _read(config / "community-plugins.json")
        if isinstance(community, list) and "periodic-notes" not in community:
            periodic = {}  # A plugin that is turned off keeps its settings.
        is_off = (isinstance(core, dict) and core.get("daily-notes") is False) or (
            isinstance(core, list) and "daily-notes" not in core
        )
        found = periodic if periodic.get("enabled") else _table(_read(config / "daily-notes.json"))
        return cls(
            str(found.get("folder") or "").strip("/ "),
            str(found.get("format") or cls().format),
            found is periodic or not is_off,
        )

    def link(self, day: date) -> str:
        name = moment.formatted(day, self.format) if self.enabled else None
        target = f"{self.folder}/{name}".lstrip("/")
        return f"[[{target}|{LABEL}]]" if name and not re.search(r"[\[\]|#^<\n]", target) else ""


def _read(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except (OSError, ValueError):
        return None


def _table(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
