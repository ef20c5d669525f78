"""Which lines the model has read. It is not asked about them again, and the rules leave them to its judgement."""

from vaultdream.language import dates
from vaultdream.language.words import digest, flat
from vaultdream.model import Lines
from vaultdream.notes.note import Note
from vaultdream.passes.dream import rows
from vaultdream.passes.dream.rows import Row
from vaultdream.passes.memory import Memory


def key(line: str, was_recent: bool = False) -> str:
    """A line keeps its key when it is indented or moved. A recent line is read once more when it may be edited."""
    return digest(flat([dates.without_added_days(line)]), "recent" if was_recent else "")


def keys(note: Note, row: Row) -> set[str]:
    """Return the keys under which a row is remembered as read."""
    if row.locked not in ("", "recent"):
        return set()
    return keys_of(note.lines[row.start : row.end], was_recent=bool(row.locked))


def keys_of(lines: Lines, was_recent: bool = False) -> set[str]:
    return {key(line, was_recent) for line in lines if line.strip()}


def is_unread(memory: Memory, note: Note, row: Row) -> bool:
    """A line that no agent wrote, such as a pointer that a sync added, needs no reading."""
    if row.locked not in ("", "recent"):
        return False
    read, theirs = memory.verdicts.read, memory.per_plan(_written_by_others)
    return any(
        key(line) not in read and key(line, bool(row.locked)) not in read and key(line) in theirs
        for line in note.lines[row.start : row.end]
        if line.strip()
    )


def has_news(memory: Memory, note: Note) -> bool:
    """Whether the agent has written in the note since the model read it. Lines that have only aged are no news."""
    read = memory.verdicts.read
    return any(
        is_unread(memory, note, row) and not keys_of(note.lines[row.start : row.end], was_recent=True) <= read
        for row in rows.of(memory, note).values()
    )


def _written_by_others(memory: Memory) -> set[str]:
    recorded = (revision for _, revision, is_own in memory.record.revisions() if not is_own)
    return keys_of(tuple({line for revision in (*recorded, *memory.tracker.seen) for line in revision.lines or ()}))
