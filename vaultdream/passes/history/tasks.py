"""The open work of a whole project: dated, newest first, and each piece once."""

from collections.abc import Iterable, Iterator
from datetime import date, timedelta
from typing import NamedTuple

from vaultdream.language import cues, vocabulary
from vaultdream.language.words import words
from vaultdream.notes.note import Note
from vaultdream.notes.record import Record
from vaultdream.passes import open_work, titles
from vaultdream.passes.history.events import Event

SESSION_PLANS_LAST = timedelta(days=14)
SUBJECT = 3  # A title of fewer words may fit many pieces of work.


class Task(NamedTuple):
    day: date | None  # What was there at the first sync may have nothing to date it.
    exact: bool  # Whether the text names the day, which otherwise is one by which it had been written.
    note: str
    text: str
    key: str

    @property
    def when(self) -> str:
        if not self.day:
            return ""
        return str(self.day) if self.exact else f"by {self.day}"


def find(record: Record, events: Iterable[Event]) -> list[Task]:
    """List what is open in the notes that are in memory, but for a fault that one of the events has closed since."""
    closed = {name: event.day for event in events for name in _closed_by(event)}
    once: dict[tuple[str, ...], Task] = {}
    for task in sorted(_tasks(record), key=lambda task: task.day or date.min, reverse=True):
        names = (*_names(task.text), *_faults(task.text))
        closed_on = max((closed[name] for name in names if name in closed), default=None)
        # Text that had been written by the day of the fix is taken to be older than the fix.
        if not (closed_on and task.day and (task.day, task.exact) <= (closed_on, False)):
            once.setdefault(tuple(words(task.text)), task)
    return list(once.values())


def _closed_by(event: Event) -> list[str]:
    """Return the names of what an event calls finished. A look into a fault, or a try at it, closes nothing."""
    if event.kind != "finished" or not (event.marker or open_work.ISSUE.search(event.text)):
        return []
    reading = cues.read(f"{event.marker} {event.text}", vocabulary.ALL)
    return _names(event.text) if reading.starts("done") and not reading.has("qualifier") else []


def _names(text: str) -> list[str]:
    """Return what a piece of work is known by: the number of its issue, and the words that its title opens with."""
    subject = words(titles.subject(text))
    return [*open_work.ISSUE.findall(text)[:1], *([" ".join(subject)] if len(subject) >= SUBJECT else [])]


def _faults(text: str) -> list[str]:
    """Return the shorter names of a fault, as "Nightly export hang" is of "Nightly export hang on the old host"."""
    reading = cues.read(titles.subject(text), vocabulary.ENGLISH)
    return [" ".join(reading.words[: hit.end]) for hit in reading.hits if hit.kind == "broke"]


def _tasks(record: Record) -> Iterator[Task]:
    oldest_plan = _last_change(record) - SESSION_PLANS_LAST
    for _, revision in sorted(record.present.items()):
        note_id, note = revision.note, Note.of(revision)
        for item in () if record.is_daily(note.path) else note.fact(open_work.items):
            written = revision.written[item.start]
            # A heading's day may be a deadline, and then it does not say since when the work has been open.
            named = item.day if item.day and item.day <= written.day else None
            is_overtaken = item.is_of_a_session and (named or written.day) < oldest_plan
            if not is_overtaken:
                day = named or (None if written.vague else written.day)
                yield Task(day, bool(named), note_id, item.text, open_work.key(note_id, note, item))


def _last_change(record: Record) -> date:
    """Return the last day on which the agent wrote. While a project rests, its last plans stay open."""
    last = next((cycle for cycle in reversed(record.cycles) if cycle.seen), record.cycles[-1])
    return max((max(revision.written).day for revision in last.seen if revision.written), default=last.time.date())
