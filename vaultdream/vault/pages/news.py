"""What happened on which day, as far as the notes that are still in memory tell."""

from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from vaultdream.language import cues, dates
from vaultdream.language.words import nfc
from vaultdream.notes import status_lines
from vaultdream.notes.note import Note
from vaultdream.notes.record import Record
from vaultdream.passes import titles
from vaultdream.passes.stories import closure, markers


class News(NamedTuple):
    day: date
    note: str
    marker: str  # Empty for a new note.
    title: str


def find(record: Record, notes: dict[str, Note]) -> Iterator[News]:
    """Yield each note's arrival, and the finished work in `notes`, which are the notes in memory by their ids."""
    today = record.cycles[-1].time.date()
    for revision in record.arrivals:
        note = Note.of(revision)
        if not (note.is_index or record.notes[revision.note].private or record.is_daily(revision.path)):
            yield News(min(revision.written).day, revision.note, "", note.fact(_about))
    for note_id, note in notes.items():
        if not note.is_timeless and not record.is_daily(note.path):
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
    """Return the days that a heading names, and its title without them and without its marker."""
    days = [found.day for found in dates.find(heading, written, note.days) if found.exact]
    return days, titles.tidy(dates.without(heading[: marker.start] + heading[marker.end :], written))


def _marked(note: Note) -> tuple[tuple[int, str, cues.Marker], ...]:
    """Return the first line, the heading and the marker of each block that says that its work is done."""
    found, marked = [], note.fact(closure.marker_lines)
    for block, _ in closure.headed_blocks(note):
        first = block.children[0] if block.level and block.children else block
        if block.start not in marked or status_lines.parse(note.lines[first.start]):
            continue
        heading = nfc(markers.heading(note, block))
        marker = cues.marker(heading, note.spoken)
        if marker and not marker.shelved and (block.level or marker.is_alone):
            found.append((block.start, heading, marker))
    return tuple(found)
