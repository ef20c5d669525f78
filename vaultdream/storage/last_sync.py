"""How a project's last syncs went. The schedule and `status` read this, and need not open the vault."""

from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from vaultdream.storage import disk, json_files
from vaultdream.storage.json_files import Stored

FILE = "last-sync.json"


class LastSync(NamedTuple):
    """Times are ISO 8601, and empty for never. A sync that was put off or cut short leaves no trace here."""

    time: str = ""
    consolidated: str = ""  # The last sync with all of its passes, whether or not they found anything.
    proposals: int = 0
    cycle: dict[str, Any] | None = None  # The last that was recorded: id, time, seen, changed, entries.
    index_left: list[int] | None = None  # The index's lines and characters, as the last consolidation left it.


def load(folder: Path) -> LastSync:
    return json_files.load(folder / FILE, _from_json) or LastSync()


def save(folder: Path, last: LastSync) -> None:
    if last != load(folder):
        disk.write_cache(folder / FILE, json_files.encode(last._asdict()))


def _from_json(stored: Stored) -> LastSync:
    last = LastSync(**{key: stored[key] for key in LastSync._fields if key in stored})
    for moment in filter(None, (last.time, last.consolidated, last.cycle["time"] if last.cycle else "")):
        datetime.fromisoformat(moment)  # Only to trip here, and not in whoever reads it.
    if last.index_left:
        lines, characters = map(int, last.index_left)
        last = last._replace(index_left=[lines, characters])
    return last._replace(proposals=int(last.proposals))
