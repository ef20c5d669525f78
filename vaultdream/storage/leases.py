"""Which items each batch holds, and until when. A lease has keys and no text."""

from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from typing import NamedTuple

from vaultdream.storage import json_files
from vaultdream.storage.json_files import Stored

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
        """Return the leases by batch. One that is damaged is left out, so its items are free again."""
        found = (json_files.load(path, partial(_from_json, path.stem)) for path in self.folder.glob("*.json"))
        return {lease.batch: lease for lease in found if lease}

    def save(self, lease: Lease) -> None:
        json_files.save(self.folder / f"{lease.batch}.json", _to_json(lease))

    def expire(self, now: datetime) -> None:
        for lease in self.all().values():
            if lease.expires + REMEMBERED < now:
                (self.folder / f"{lease.batch}.json").unlink(missing_ok=True)


def _to_json(lease: Lease) -> Stored:
    return {
        "batch": lease.batch,
        "task": lease.task,
        "keys": lease.keys,
        "expires": lease.expires.isoformat(),
        "ids": lease.ids,
    }


def _from_json(batch: str, stored: Stored) -> Lease:
    expires = datetime.fromisoformat(stored["expires"]).astimezone()
    ids = None if stored["ids"] is None else list(map(str, stored["ids"]))
    return Lease(batch=batch, task=str(stored["task"]), keys=list(map(str, stored["keys"])), expires=expires, ids=ids)
