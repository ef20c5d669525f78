"""What happened on which day, as far as the notes that are still in memory tell."""

from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from vaultdream.model import File
from vaultdream.passes import naming, titles
from vaultdream.record import Record
from vaultdream.text import cues, dates, status
from vaultdream.text.note import Note
from vaultdream.text.words import nfc


class News(NamedTuple):
    day: date
    note: str
    marker: str  # Empty for a new note.
    title: str


def find(record: Record, notes: dict[str, Note]) -> Iterator[News]:
    """`notes` are those in memory, by id."""
    today = record.cycles[-1].time.date()
    known: set[str] = set()
    for _, revision, own in record.revisions():
        if revision.note not in known and revision.written and not own and not min(revision.written).vague:
            note = Note(File(revision.path, revision.lines or ()))
            if not (note.is_index or record.notes[revision.note].private or record.is_daily(revision.path)):
                yield News(min(revision.written).day, revision.note, "", titles.tidy(note.description))
        known.add(revision.note)
    for note_id, note in notes.items():
        yield from () if note.is_timeless or record.is_daily(note.path) else _finished(note, note_id, record, today)


def _finished(note: Note, note_id: str, record: Record, today: date) -> Iterator[News]:
    written = record.notes[note_id].written
    for section in note.root.walk():
        for block in (section, *section.blocks) if section.kind == "section" else ():
            first = block.children[0] if block.level and block.children else block
            if (
                block is note.root
                or block.kind not in ("section", "paragraph", "item")
                or status.parse(note.lines[first.start])
            ):
                continue
            heading = nfc(naming.heading(note, block))
            marker = cues.marker(heading, note.spoken)
            if marker and not marker.shelved:
                days = [
                    each.day
                    for each in dates.find(heading, written[block.start].day, note.days)
                    if each.exact and each.day <= today
                ]
                title = titles.tidy(dates.without(heading[: marker.start] + heading[marker.end :], today))
                if title and (days or written[block.start].sure):
                    yield News(max(days, default=written[block.start].day), note_id, marker.word, title)
