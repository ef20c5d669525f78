"""How a project's last syncs went. The schedule and `status` read this, and need not open the vault."""

from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from vaultdream.storage import disk, json_files
from vaultdream.storage.json_files import Stored

FILE = "last-sync.json"


class Setback(NamedTuple):
    """A sync that ran unasked, and failed or was put off. Nobody was there to read why."""

    time: str
    outcome: str  # "failed" or "deferred".
    reason: str  # With what to do about it.
    consolidating: bool  # If so, a capture that works does not show that the cause has gone.


class LastSync(NamedTuple):
    """What is known of a project's last syncs. Times are ISO 8601, and empty for never."""

    time: str = ""
    consolidated: str = ""  # The last sync with all of its passes, whether or not they found anything.
    proposals: int = 0
    cycle: dict[str, Any] | None = None  # The last that was recorded: id, time, seen, changed, entries.
    index_left: list[int] | None = None  # The index's lines and characters, as the last consolidation left it.
    setback: Setback | None = None  # The last one, until a sync succeeds.


def load(folder: Path) -> LastSync:
    return json_files.load(folder / FILE, _from_json) or LastSync()


def save(folder: Path, last: LastSync) -> None:
    if last != load(folder):
        disk.write_cache(folder / FILE, json_files.encode(_to_json(last)))


def _to_json(last: LastSync) -> Stored:
    setback = last.setback
    return {
        "time": last.time,
        "consolidated": last.consolidated,
        "proposals": last.proposals,
        "cycle": last.cycle,
        "index_left": last.index_left,
        "setback": [setback.time, setback.outcome, setback.reason, setback.consolidating] if setback else None,
    }


def _from_json(stored: Stored) -> LastSync:
    last = LastSync(
        time=stored.get("time", ""),
        consolidated=stored.get("consolidated", ""),
        proposals=int(stored.get("proposals", 0)),
        cycle=stored.get("cycle"),
    )
    for moment in filter(None, (last.time, last.consolidated, last.cycle["time"] if last.cycle else "")):
        datetime.fromisoformat(moment)  # A damaged time has to fail here, and not in whoever reads it.
    if stored.get("setback"):
        time, outcome, reason, consolidating = stored["setback"]
        datetime.fromisoformat(time)
        last = last._replace(setback=Setback(time=time, outcome=outcome, reason=reason, consolidating=consolidating))
    if stored.get("index_left"):
        lines, characters = map(int, stored["index_left"])
        last = last._replace(index_left=[lines, characters])
    return last
