"""What happened on which day, as far as the notes that are still in memory tell."""

from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from vaultdream.passes import titles
from vaultdream.passes.stories import markers
from vaultdream.record import Record
from vaultdream.text.meaning import cues, dates
from vaultdream.text.note import Note
from vaultdream.text.ours import status
from vaultdream.text.words import nfc


class News(NamedTuple):
    day: date
    note: str
    marker: str  # Empty for a new note.
    title: str


def find(record: Record, notes: dict[str, Note]) -> Iterator[News]:
    """`notes` are those in memory, by id."""
    today = record.cycles[-1].time.date()
    for revision in record.arrivals:
        note = Note.of(revision)
        if not (note.is_index or record.notes[revision.note].private or record.is_daily(revision.path)):
            yield News(min(revision.written).day, revision.note, "", note.fact(_about))
    for note_id, note in notes.items():
        if note.may_say("done") and not note.is_timeless and not record.is_daily(note.path):
            yield from _finished(note, note_id, record, today)


def _about(note: Note) -> str:
    return titles.tidy(note.description)


def _finished(note: Note, note_id: str, record: Record, today: date) -> Iterator[News]:
    written = record.notes[note_id].written
    for start, heading, marker in note.fact(_marked):
        named, title = note.fact(_told, heading, marker, written[start].day)
        days = [day for day in named if day <= today]
        if title and (days or written[start].sure):
            yield News(max(days, default=written[start].day), note_id, marker.word, title)


def _told(note: Note, heading: str, marker: cues.Marker, written: date) -> tuple[list[date], str]:
    """The days that a heading names, and its title."""
    days = [each.day for each in dates.find(heading, written, note.days) if each.exact]
    return days, titles.tidy(dates.without(heading[: marker.start] + heading[marker.end :], written))


def _marked(note: Note) -> tuple[tuple[int, str, cues.Marker], ...]:
    """The blocks that say that their work is done."""
    found = []
    for section in note.root.walk():
        for block in (section, *section.blocks) if section.kind == "section" else ():
            first = block.children[0] if block.level and block.children else block
            if (
                block == note.root
                or block.kind not in ("section", "paragraph", "item")
                or not note.glance.at(block, "done")
            ):
                continue
            heading = "" if status.parse(note.lines[first.start]) else nfc(markers.heading(note, block))
            if (
                (marker := cues.marker(heading, note.spoken))
                and not marker.shelved
                and (block.level or marker.is_alone)
            ):
                found.append((block.start, heading, marker))
    return tuple(found)
