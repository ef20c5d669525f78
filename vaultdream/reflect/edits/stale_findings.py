"""What git has overtaken in the notes, as evidence that the editing model may cite."""

from collections.abc import Iterable

from vaultdream.language.words import digest
from vaultdream.notes.note import Note
from vaultdream.passes.dream.rows import Row
from vaultdream.passes.memory import Memory
from vaultdream.passes.stale import findings
from vaultdream.passes.stale.facts import Finding


def in_rows(memory: Memory, note: Note, rows: Iterable[Row]) -> dict[str, Finding]:
    """Return the findings in some rows of a note, by id."""
    found = memory.per_note(_in_note, note)
    return {key: finding for row in rows for key, finding in found if row.start < finding.line <= row.end}


def _in_note(memory: Memory, note: Note) -> list[tuple[str, Finding]]:
    """An id stays the same when its line moves, so that the model is not asked about it again."""
    places = findings.standing(note, memory.id(note), memory.evidence.departures, memory.record)
    return [
        (f"f-{digest(note.path, finding.subject, finding.evidence, length=8)}", finding) for _, _, finding in places
    ]
