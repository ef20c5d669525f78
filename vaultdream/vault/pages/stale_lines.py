"""The list "May no longer be true", which the overview and the topic pages show."""

from vaultdream.markdown import disarm
from vaultdream.passes.stale import findings
from vaultdream.vault.pages.page_type import Values, View

MOST_NOTES = 20


def of_note(view: View, note_id: str) -> list[str]:
    """List what git has overtaken in one note, less what the user has dismissed."""
    note = view.notes.get(note_id)
    places = findings.standing(note, note_id, view.departures, view.record) if note else []
    return list(dict.fromkeys(disarm.inline(place.finding.sentence) for place in places))


def of_project(view: View) -> Values:
    """Give the first finding of each note, starting with the notes that have most."""
    found = {note_id: lines for note_id in view.notes if (lines := of_note(view, note_id))}
    shown = sorted(found, key=lambda note_id: -len(found[note_id]))[:MOST_NOTES]
    notes = [{"topic": view.linker.topic(note), "text": found[note][0], "more": len(found[note]) - 1} for note in shown]
    return {"notes": notes, "more_notes": len(found) - len(shown)}
