"""The timeline of a project or a note, and memory as it stood on a past day. All of it comes from the record."""

from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from vaultdream.errors import VaultdreamError
from vaultdream.language.words import count
from vaultdream.markdown import diff
from vaultdream.model import Revision
from vaultdream.notes.record import Record
from vaultdream.passes.history import events


class Moment(NamedTuple):
    date: date | None  # What was there at the first sync may have nothing to date it.
    kind: str
    note: str
    text: str
    id: str


def timeline(record: Record, note: str | None = None) -> list[Moment]:
    """List what happened, oldest first. An entry has its own day, and a change the day on which a cycle saw it."""
    found = [
        Moment(
            entry.day if entry.page[0].isdigit() else None,
            entry.kind,
            record.notes[passage.note].path,
            f"{entry.marker}: {entry.title}",
            entry.id,
        )
        for entry in record.entries.values()
        for passage in [part for part in entry.passages if note in (None, part.note) and part.note in record.notes][:1]
    ]
    return sorted([*found, *_events(record, note), *_changes(record, note)], key=lambda moment: moment.date or date.min)


def as_of(record: Record, day: date) -> dict[str, Revision]:
    """Return each note as the last cycle of that day left it, by id."""
    first = record.cycles[0].time.astimezone().date()
    if day < first:
        raise VaultdreamError(
            f"{day} is before the first record, which is of {first}. "
            f"`vaultdream search --until {day}` lists what is known of that time."
        )
    return {
        revision.note: revision for cycle, revision, _ in record.revisions() if cycle.time.astimezone().date() <= day
    }


def _events(record: Record, note: str | None) -> Iterator[Moment]:
    """Yield the events that no entry stands for. One that is still in memory has the id of its note's last cycle."""
    for event in events.find(record):
        entry = record.entries.get(event.entry)
        if event.text and note in (None, event.note) and not (entry and entry.title == event.text):
            text = f"{event.kind.upper()}{'' if event.exact else ' by then'}: {event.text}"
            yield Moment(
                event.day, "event", record.notes[event.note].path, text, event.entry or record.stamps[event.note]
            )


def _changes(record: Record, note: str | None) -> Iterator[Moment]:
    last: dict[str, Revision] = {}
    for cycle, revision, own in record.revisions():
        old, day = last.get(revision.note), cycle.time.astimezone().date()
        last[revision.note] = revision
        # In a project's timeline, what a cycle did is one line, below.
        if revision.note == note or (note is None and not own and cycle.number > 1):
            text = _what(old, revision)
            yield Moment(day, "note", revision.path, f"{text} by {cycle.kind}" if own else text, cycle.id)
    for cycle in record.cycles if note is None else ():
        what = []
        if cycle.number == 1:
            what.append(f"first sight of {count(len(cycle.seen), 'note')}")
        if cycle.changed:
            what.append(f"changed {count(len(cycle.changed), 'note')}")
        if cycle.reflections:
            what.append(f"wrote {count(len(cycle.reflections), 'reflection')}")
        if what:
            yield Moment(cycle.time.astimezone().date(), "cycle", "", f"{cycle.kind}: {', '.join(what)}", cycle.id)


def _what(old: Revision | None, new: Revision) -> str:
    if new.lines is None:
        return "made private" if new.private else "deleted"
    if not old or old.lines is None:
        return f"appeared, with {count(len(new.lines), 'line')}"
    hunks = diff.hunks(old.lines, new.lines)
    added = sum(hunk.new_end - hunk.new_start for hunk in hunks)
    removed = sum(hunk.end - hunk.start for hunk in hunks)
    return f"renamed from {old.path}" if old.path != new.path else f"edited (+{added} −{removed} lines)"
