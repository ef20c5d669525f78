"""What was archived before a note became private stays in the vault, but reaches no model and no agent."""

from vaultdream.cycle.session import Session
from vaultdream.errors import Unreadable
from vaultdream.markdown import encoding
from vaultdream.model import File, Revision
from vaultdream.notes.note import Note
from vaultdream.storage import disk


def withheld(session: Session) -> frozenset[str]:
    """Return private notes by id and by path, their entries, and the reflections that were drawn from those."""
    record = session.record
    notes = [note for note in record.notes.values() if _is_private(session, note)]
    found = {note.note for note in notes}
    found |= {entry.id for entry in record.entries.values() if any(part.note in found for part in entry.passages)}
    for reflection in record.reflections.values():  # Each comes after its sources.
        if not found.isdisjoint(reflection.sources):
            found.add(reflection.id)
    return frozenset(found | {note.path for note in notes})


def _is_private(session: Session, revision: Revision) -> bool:
    """Whether a note is private. Its file is read too, since the user may have marked it after the last sync."""
    try:
        data = disk.read(session.memory / revision.path)
        texts = (revision.lines or (), encoding.decode(data)[0] if data else ())
    except (OSError, Unreadable):
        return True
    return revision.private or any(Note(File(revision.path, lines), session.settings).private for lines in texts)
