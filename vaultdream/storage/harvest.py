"""How far each transcript has been read, and what it gave that the record does not have yet.

Signals and drafts wait here, redacted, only until their pass has run. All else is hashes, paths and days.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date, timedelta
from pathlib import Path
from typing import NamedTuple, TypeVar

from vaultdream.model import Commit, Recall, Signal
from vaultdream.storage import disk, json_files
from vaultdream.storage.json_files import Stored

T = TypeVar("T")

FILE = "transcripts.json"
DAYS = 90
MOST = {"written": 50_000, "recalls": 5_000, "orders": 5_000, "signals": 2_000}
DRAFT_CHARACTERS = 10_000_000


class Cursor(NamedTuple):
    offset: int = 0
    fingerprint: str = ""  # Of the bytes before the offset.
    stat: str = ""  # The size and mtime that the file had.
    last: int = -1  # The offset of the agent's last record.
    waiting: Mapping[str, int] = {}  # The offsets of calls that have no result yet.
    guarded: bool = False  # The session has opened private text, so its own words are not quoted.


@dataclass
class Harvest:
    cursors: dict[str, Cursor] = field(default_factory=dict)  # By file.
    written: dict[str, tuple[date, str]] = field(default_factory=dict)  # Day and note, by line.
    recalls: dict[str, Recall] = field(default_factory=dict)  # By call.
    orders: dict[str, dict[str, list[str]]] = field(default_factory=dict)  # For each order, the sessions by prompt.
    signals: dict[str, Signal] = field(default_factory=dict)  # By day and text.
    drafts: list[Commit] = field(default_factory=list)

    def trim(self) -> None:
        """Drop the oldest items of each kind that has more than its limit."""
        self.written = _last(self.written, MOST["written"])
        self.recalls = _last(self.recalls, MOST["recalls"])
        self.orders = _last(self.orders, MOST["orders"])
        self.signals = _last(self.signals, MOST["signals"])

    def expire(self, today: date) -> None:
        since = today - timedelta(days=DAYS)
        self.written = {key: origin for key, origin in self.written.items() if origin[0] >= since}
        self.recalls = {key: recall for key, recall in self.recalls.items() if recall.day >= since}
        size = 0
        for at, draft in reversed(list(enumerate(self.drafts))):
            size += sum(len(line) for texts in draft.notes.values() for text in texts for line in text)
            if size > DRAFT_CHARACTERS:
                del self.drafts[: at + 1]
                break


def load(folder: Path) -> Harvest:
    return json_files.load(folder / FILE, _from_json) or Harvest()


def save(folder: Path, harvest: Harvest) -> None:
    data = json_files.encode(_to_json(harvest))
    stored = disk.read(folder / FILE)
    if data != stored and (stored is not None or harvest != Harvest()):
        disk.write_private(folder / FILE, data)


def _to_json(harvest: Harvest) -> Stored:
    return {
        "cursors": {
            file: [cursor.offset, cursor.fingerprint, cursor.stat, cursor.last, cursor.waiting, cursor.guarded]
            for file, cursor in harvest.cursors.items()
        },
        "written": {key: [day, note] for key, (day, note) in harvest.written.items()},
        "recalls": {
            key: [recall.target, recall.day, recall.session, recall.query, recall.lines]
            for key, recall in harvest.recalls.items()
        },
        "orders": harvest.orders,
        "signals": {
            key: [signal.kind, signal.day, signal.session, signal.quote, signal.context]
            for key, signal in harvest.signals.items()
        },
        "drafts": [[draft.day, path, old, new] for draft in harvest.drafts for path, (old, new) in draft.notes.items()],
    }


def _from_json(stored: Stored) -> Harvest:
    day = date.fromisoformat
    return Harvest(
        cursors={
            file: Cursor(
                offset=int(offset), fingerprint=mark, stat=stat, last=int(last), waiting=dict(waiting), guarded=guarded
            )
            for file, (offset, mark, stat, last, waiting, guarded) in stored["cursors"].items()
        },
        written={key: (day(when), note) for key, (when, note) in stored["written"].items()},
        recalls={
            key: Recall(target=target, day=day(when), session=session, query=query, lines=tuple(lines))
            for key, (target, when, session, query, lines) in stored["recalls"].items()
        },
        orders={key: {prompt: list(ids) for prompt, ids in seen.items()} for key, seen in stored["orders"].items()},
        signals={
            key: Signal(kind=kind, day=day(when), session=session, quote=quote, context=context)
            for key, (kind, when, session, quote, context) in stored["signals"].items()
        },
        drafts=[
            Commit(day=day(when), notes={path: (tuple(old), tuple(new))}) for when, path, old, new in stored["drafts"]
        ],
    )


def _last(found: dict[str, T], most: int) -> dict[str, T]:
    return dict(list(found.items())[-most:]) if len(found) > most else found
