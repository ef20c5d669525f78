"""How a project's last syncs went. The schedule and `status` read this, and need not open the vault."""

import json
from pathlib import Path
from typing import Any, NamedTuple

from vaultdream.model import FORMAT
from vaultdream.storage import disk

FILE = "last-sync.json"


class LastSync(NamedTuple):
    """Times are ISO 8601, and empty for never. A sync that was put off or cut short leaves no trace here."""

    time: str = ""
    consolidated: str = ""  # The last sync with all of its passes, whether or not they found anything.
    proposals: int = 0
    cycle: dict[str, Any] | None = None  # The last that was recorded: id, time, seen, changed, entries.
    index_left: list[int] | None = None  # The index's lines and characters, as the last consolidation left it.


def load(folder: Path) -> LastSync:
    try:
        stored = json.loads(disk.read(folder / FILE) or b"")
        return LastSync(**{key: stored[key] for key in LastSync._fields if key in stored})
    except (ValueError, KeyError, TypeError):
        return LastSync()


def save(folder: Path, last: LastSync) -> None:
    if last != load(folder):
        disk.write_cache(folder / FILE, json.dumps({"format": FORMAT, **last._asdict()}).encode())
