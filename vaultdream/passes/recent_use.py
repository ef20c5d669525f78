"""A story that the agent still looks up stays.

Opening a long note says little of any one story in it, or a note that every session starts with would keep them all.
"""

from datetime import timedelta

from vaultdream.notes.identity import line_hash
from vaultdream.notes.note import Note
from vaultdream.passes.memory import Memory

DAYS = 14
SHORT_NOTE = 2_000  # Characters.


def stays(memory: Memory, note: Note, start: int, end: int) -> bool:
    recalls = memory.per_note(_recent, note) if memory.evidence.recalls and not note.is_index else []
    if not recalls:
        return False
    own = {line_hash(line) for line in note.shown[start:end]}
    # As the cycle found the note, so that archiving one story does not change the case of the next.
    found = memory.tracker.current.get(note.path)
    whole, story = (sum(map(len, lines)) for lines in ((found and found.lines) or note.lines, note.lines[start:end]))
    is_the_point = whole <= SHORT_NOTE or 2 * story >= whole
    return any(not own.isdisjoint(lines) if lines else is_the_point for lines in recalls)


def _recent(memory: Memory, note: Note) -> list[tuple[str, ...]]:
    since = memory.today - timedelta(days=DAYS)
    return [each.lines for each in memory.evidence.recalls if each.target == note.path and each.day > since]
