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
        found = {}
        for path in self.folder.glob("*.json"):
            try:
                stored = json.loads(path.read_bytes())
                expires = datetime.fromisoformat(stored["expires"])
                found[path.stem] = Lease(path.stem, stored["task"], stored["keys"], expires, stored["ids"])
            except (ValueError, KeyError, TypeError):
                continue  # Its items are free again.
        return found

    def save(self, lease: Lease) -> None:
        stored = {"format": FORMAT, **lease._asdict(), "expires": lease.expires.isoformat()}
        disk.write_private(self.folder / f"{lease.batch}.json", json.dumps(stored).encode())

    def expire(self, now: datetime) -> None:
        for lease in self.all().values():
            if lease.expires + REMEMBERED < now:
                (self.folder / f"{lease.batch}.json").unlink()
