"""What was archived before a note became private stays in the vault, but reaches no model and no agent."""

from vaultdream.cycle.project import Project
from vaultdream.errors import Unreadable
from vaultdream.model import File, Revision
from vaultdream.storage import disk
from vaultdream.text import forms
from vaultdream.text.note import Note


def withheld(project: Project) -> frozenset[str]:
    """Private notes by id and by path, their entries, and the reflections that were drawn from those."""
    record = project.record
    notes = [each for each in record.notes.values() if _is_private(project, each)]
    found = {each.note for each in notes}
    found |= {entry.id for entry in record.entries.values() if any(each.note in found for each in entry.passages)}
    for reflection in record.reflections.values():  # Each comes after its sources.
        if not found.isdisjoint(reflection.sources):
            found.add(reflection.id)
    return frozenset(found | {each.path for each in notes})


def _is_private(project: Project, revision: Revision) -> bool:
    """The note itself is read too, since the user may have marked it after the last sync."""
    try:
        data = disk.read(project.memory / revision.path)
        texts = (revision.lines or (), forms.decode(data)[0] if data else ())
    except (OSError, Unreadable):
        return True
    return revision.private or any(Note(File(revision.path, lines), project.settings).private for lines in texts)
