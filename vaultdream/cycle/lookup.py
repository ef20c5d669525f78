"""Find the cycle, entry, reflection or note that the user means."""

import re

from vaultdream.errors import VaultdreamError
from vaultdream.language.words import nfc
from vaultdream.markdown import links
from vaultdream.model import Cycle, Entry, Revision
from vaultdream.notes.record import Record

ENTRY = re.compile(r"vd-([0-9a-f]{4,12})|^\^?([0-9a-f]{4,12})$")
PROPOSAL = re.compile(r"p-[0-9a-f]{10}")


def cycles_called(record: Record, name: str) -> list[Cycle]:
    return [cycle for cycle in record.cycles if cycle.id == name or (len(name) > 3 and cycle.id.startswith(name))]


def find_cycle(record: Record, name: str) -> Cycle:
    found = cycles_called(record, name)
    if len(found) != 1:
        latest = ", ".join(cycle.id for cycle in record.cycles[:-4:-1])
        raise VaultdreamError(
            f"{'More than one' if found else 'No'} cycle is called {name}. "
            f"The latest are {latest}, and the Changes pages have them all."
        )
    return found[0]


def ids_called(record: Record, name: str) -> list[str]:
    """Return the ids of entries and reflections that match an id, its start, or a link or status line with it."""
    # A reflection's line links to its sources first, and ends in its own id.
    match = ENTRY.search(name.strip().lower().rpartition("]] ^")[2])
    start = f"vd-{match[1] or match[2]}" if match else None
    return [known for known in (*record.entries, *record.reflections) if start and known.startswith(start)]


def find_id(record: Record, name: str) -> str:
    found = ids_called(record, name)
    if len(found) != 1:
        raise VaultdreamError(
            f"{'More than one' if found else 'No'} entry has the id {name}. "
            "An id looks like vd-3fa9c1d2e07b, and stands in the status line and below the entry."
        )
    return found[0]


def find_entry(record: Record, name: str) -> Entry:
    found = find_id(record, name)
    if found not in record.entries:
        raise VaultdreamError(
            f"{found} is a reflection, and not an entry. `vaultdream lineage {found}` shows the entries behind it."
        )
    return record.entries[found]


def find_note(record: Record, name: str) -> Revision | None:
    """Find a note by path, file stem, topic page or id. One that is in memory goes before one that is gone."""
    wanted = nfc(name).lower().removeprefix("./")
    notes = sorted(record.notes.values(), key=lambda revision: revision.lines is None)
    by_path = [
        note
        for note in notes
        if wanted in (nfc(note.path).lower(), nfc(note.path).lower()[:-3], note.topic.lower(), note.note)
    ]
    by_stem = [note for note in notes if wanted.removesuffix(".md") == nfc(links.stem(note.path)).lower()]
    if not by_path and len({note.path for note in by_stem}) > 1:
        raise VaultdreamError(f"{name} could be {' or '.join(note.path for note in by_stem[:4])}. Give the path.")
    return next(iter(by_path or by_stem), None)
