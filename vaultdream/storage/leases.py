"""Which items each batch holds, and until when. A lease has keys and no text."""

import json
from datetime import datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from vaultdream.model import FORMAT
from vaultdream.storage import disk

REMEMBERED = timedelta(days=30)


class Lease(NamedTuple):
    batch: str
    task: str
    keys: list[str]
    expires: datetime
    ids: list[str] | None = None  # What its commit gave.


class Leases:
    def __init__(self, state: Path) -> None:
        self.folder = state / "leases"

    def all(self) -> dict[str, Lease]:
        """A lease that is damaged is left out, so its items are free again."""
        return {lease.batch: lease for lease in map(_read, self.folder.glob("*.json")) if lease}

    def save(self, lease: Lease) -> None:
        stored = {"format": FORMAT, **lease._asdict(), "expires": lease.expires.isoformat()}
        disk.write_private(self.folder / f"{lease.batch}.json", json.dumps(stored).encode())

    def expire(self, now: datetime) -> None:
        for lease in self.all().values():
            if lease.expires + REMEMBERED < now:
                (self.folder / f"{lease.batch}.json").unlink(missing_ok=True)


def _read(path: Path) -> Lease | None:
    try:
        stored = json.loads(disk.read(path) or b"")
        expires = datetime.fromisoformat(stored["expires"]).astimezone()
        ids = None if stored["ids"] is None else list(map(str, stored["ids"]))
        lease = Lease(path.stem, str(stored["task"]), list(map(str, stored["keys"])), expires, ids)
        return lease if stored["format"] == FORMAT else None
    except (ValueError, KeyError, TypeError, OverflowError):
        return None
