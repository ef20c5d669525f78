"""A project's events, from the notes in memory and the entries in the log. An edit is no event, but its text may be."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from datetime import date, timedelta
from functools import cached_property
from statistics import median_high
from typing import NamedTuple

from vaultdream.language import cues, dates, figures, vocabulary
from vaultdream.language.words import digest, flat, words
from vaultdream.markdown import frontmatter, links
from vaultdream.model import Entry, File, Passage, Revision, Written
from vaultdream.notes import fact_cache
from vaultdream.notes.note import Note
from vaultdream.notes.record import Record
from vaultdream.passes.history import causes, happenings
from vaultdream.passes.history.happenings import Happening, Kind
from vaultdream.passes.stories.story import UNMARKED

KINDS: tuple[Kind, ...] = ("finished", "decided", "learned", "broke", "noted")
EDITS = ("removed", "reworded", "duplicate", "pointer", "superseded")
"""The kinds of entry that tell what became of some text, and not what happened in the project."""

SESSION_NUMBER = re.compile(r"^\w++ \d++: (?=(?:\S++ ){4})")  # A long title is the same with or without it.
SAME_EVENT = 0.75  # Two lines of one day tell of one event if the longer has this share of the words of the shorter.
COMPARED = 100  # A line is compared with so many others of its day at most.
OCCASION = timedelta(days=3)  # What a note on one occasion mentions within so many days of it is part of it.


class Event(NamedTuple):
    day: date
    exact: bool  # Whether `day` is the event's own, and not just one by which it had been written down.
    kind: Kind
    text: str
    note: str  # The id of the note that tells or told of it. What the user said in a session has none.
    entry: str = ""  # The id of the entry that holds its text, if that has left memory.
    marker: str = ""  # The writer's own word for finished work.
    is_a_note: bool = False  # The event is that the note was written.
    why: str = ""  # The cause or reason that its text gives.
    is_a_mention: bool = False  # A sentence names the day in passing.

    @property
    def when(self) -> str:
        return str(self.day) if self.exact else f"by {self.day}"


class ArchivedText(fact_cache.Knowing):
    """A passage in the log. Only what it tells of is cached, and not how it was parsed."""

    def __init__(self, path: str, passage: Passage) -> None:
        super().__init__(digest("archived", path, *passage.lines, length=24))
        self.file = File(path, passage.lines)


def find(record: Record) -> list[Event]:
    """List the events, oldest first and each once."""
    entries = [entry for entry in record.entries.values() if record.state(entry.id) != "forgotten"]
    in_the_log = list(_Log(record).events())
    told_in_full = {event.entry for event in in_the_log}
    whys = {entry.id: text.fact(_why) for entry, _, text in archived_texts(record) if entry.kind == "story"}
    of_entries = (
        _of_entry(record, entry)._replace(why=whys.get(entry.id, ""))
        for entry in entries
        if entry.kind not in EDITS and _is_dated(entry) and not (entry.marker == UNMARKED and entry.id in told_in_full)
    )
    # Where two tell of the same event, the earlier in this list is kept.
    titled = (event for event in of_entries if not happenings.names_a_period(event.text, event.day))
    whole, inside = _in_memory(record, in_the_log)
    found = _without_echoes([*titled, *whole, *inside, *in_the_log], whole)
    news = [event for event in found if not cues.is_upkeep(event.text, vocabulary.ENGLISH)]
    events = _each_once(_without_details(news, whole))
    leading = set(whole)  # What a whole note is about comes before the details of that day.
    return sorted(events, key=lambda event: (event.day, KINDS.index(event.kind), event not in leading))


def archived_texts(record: Record) -> Iterator[tuple[Entry, Passage, ArchivedText]]:
    """Yield the passages of the log that may tell of events, the last archived first."""
    for entry in reversed(record.entries.values()):
        if entry.kind in ("story", "removed", "reworded", "superseded") and record.state(entry.id) != "forgotten":
            for passage in entry.passages:
                source = record.notes.get(passage.note)
                if source and not source.private:
                    yield entry, passage, ArchivedText(source.path, passage)


def _is_dated(entry: Entry) -> bool:
    return entry.page == str(entry.day)


def _of_entry(record: Record, entry: Entry) -> Event:
    marker = cues.marker(entry.marker, vocabulary.ALL)
    kind: Kind
    if marker:
        kind = "noted" if marker.shelved else "finished"
    elif entry.kind == "signal":
        kind = happenings.kind_of(entry.marker, vocabulary.ENGLISH, "learned")
    else:
        kind = happenings.kind_of(entry.title, vocabulary.ENGLISH, "finished" if _shows_work(entry) else "noted")
    note = entry.passages[0].note
    return Event(
        entry.day, entry.exact, kind, entry.title, note if note in record.notes else "", entry.id, entry.marker
    )


def _shows_work(entry: Entry) -> bool:
    return entry.kind == "story" and happenings.shows_work(entry.passages[0].lines)


def _in_memory(record: Record, in_the_log: Iterable[Event]) -> tuple[list[Event], list[Event]]:
    """Return the events that whole notes are about, and those inside the notes."""
    # A line that a new note shares with an older one has the older day, so the earliest line does not date the note.
    arrivals = {revision.note: median_high(each.day for each in revision.written) for revision in record.arrivals}
    parts_of_the_index = _made_by_vaultdream(record)
    whole: dict[str, Event] = {}
    inside: list[tuple[Event, str | None]] = []
    for _, revision in sorted(record.present.items()):
        note_id, note = revision.note, Note.of(revision)
        if record.is_daily(note.path) or not revision.written:
            continue
        last = _changed(record, revision.written)
        told = note.fact(happenings.of_whole_note, last)
        # A description may gain a later day, as when a fault comes back. Only finished work moves to that day.
        latest = last if told and told.kind == "finished" else min(last, arrivals.get(note_id, last))
        if told and told.day and told.day <= latest:
            whole[note_id] = Event(told.day, True, told.kind, told.text, note_id, why=told.why)
        elif note_id in arrivals and not note.is_index:
            kind, text, why = (told.kind, told.text, told.why) if told else ("noted", "", "")
            whole[note_id] = Event(arrivals[note_id], False, kind, text, note_id, is_a_note=True, why=why)
        for found in note.fact(happenings.in_note, last):
            written = revision.written[found.start : found.end]
            if found.step_of is not None and written[0].day <= revision.written[found.step_of].day:
                continue
            if event := _dated(found, written[0], note_id, _changed(record, written)):
                target = (
                    note.fact(_first_link, found.start, found.end)
                    if note.is_index or note_id in parts_of_the_index
                    else None
                )
                inside.append((event, record.present[target].note if target in record.present else None))
    events = []
    in_notes = (*in_the_log, *(event for event, _ in inside))
    told_by = {(event.note, event.day) for event in in_notes if not event.is_a_mention}
    for event, target in inside:
        # A dated line of the index and the note that it points to tell of the same event.
        own = whole.get(target or "")
        if target != event.note and ((target, event.day) in told_by or target in parts_of_the_index):
            continue
        if own and event.exact and not own.exact and event.day <= own.day:
            kind, text = own.kind if event.kind == "noted" else event.kind, max(event.text, own.text, key=len)
            whole[own.note] = own._replace(day=event.day, exact=True, kind=kind, text=text, is_a_note=False)
        elif not own or (event.exact and own.day != event.day):
            events.append(event)
    return list(whole.values()), events


def _without_echoes(events: list[Event], whole: Iterable[Event]) -> Iterator[Event]:
    """Let a note about one piece of work tell of it once, though its description, its heading and its story all do."""
    about = {event.note: event for event in whole if event.text}
    pieces = Counter(event.note for event in events if event.kind == "finished" and event is not about.get(event.note))
    for event in events:
        own = about.get(event.note)
        if not own or event is own:
            is_an_echo = False
        elif event.kind == "finished":
            is_an_echo = own.kind == "finished" and not event.exact and pieces[own.note] == 1
        else:
            is_an_echo = event.kind == "noted" and own.exact and own.day == event.day
        if not is_an_echo:
            yield event


def _without_details(events: list[Event], whole: Iterable[Event]) -> Iterator[Event]:
    """Drop the sentences that only mention a day of which their note tells anyway. A decision is never a detail."""
    occasions = {event.note: event.day for event in whole if event.kind in ("finished", "learned")}
    told = {(event.note, event.day) for event in events if event.text and not event.is_a_mention}
    for event in events:
        if event.is_a_mention and event.kind != "decided":
            is_of_the_occasion = abs(event.day - occasions.get(event.note, date.min)) <= OCCASION
            if is_of_the_occasion or (event.kind == "noted" and (event.note, event.day) in told):
                continue
            told.add((event.note, event.day))
        yield event


def _made_by_vaultdream(record: Record) -> set[str]:
    """Return the ids of the notes that vaultdream began, which hold what it moved out of the index."""
    first = {revision.note: is_own for _, revision, is_own in reversed(list(record.revisions()))}
    return {note for note, is_own in first.items() if is_own}


def _changed(record: Record, written: Iterable[Written]) -> date:
    """Return the day by which these lines had been written. A file's age is not trusted, since copying changes it."""
    last = max(written)
    return record.cycles[0].time.date() if last.vague else last.day


def _first_link(note: Note, start: int, end: int) -> str | None:
    """Return the path that the first Markdown link in these lines leads to."""
    found = (link for line in note.lines[start:end] for link in links.find(line))
    return next(filter(None, (links.local_path(link, note.path) for link in found)), None)


def _dated(found: Happening, written: Written, note: str, changed: date, entry: str = "") -> Event | None:
    """Give a happening its day. A day after the text was last `changed` is a plan, and no event."""
    if found.day > changed if found.day else written.vague:
        return None
    event = Event(found.day or written.day, bool(found.day), found.kind, found.text, note, entry, found.marker)
    return event._replace(why=found.why, is_a_mention=found.is_a_mention)


class _Log:
    """The events that archived text tells of, which belong on their own days and not on the day of its removal."""

    def __init__(self, record: Record) -> None:
        self._record = record

    def events(self) -> Iterator[Event]:
        for entry, passage, text in archived_texts(self._record):
            if entry.kind == "story" and not text.fact(_names_other_days, entry.day):
                continue  # Its entry is the only event.
            # A story with a marker is one event itself. One without may be a run of sessions.
            is_one_event = entry.kind == "story" and entry.marker != UNMARKED
            for found in text.fact(_happenings, entry.archived):
                if found.step_of is not None or (is_one_event and found.day in (None, entry.day)):
                    continue
                if entry.kind == "reworded" and _is_retold(found, passage, entry.archived):
                    continue
                day = found.day or (entry.day if entry.kind == "story" and entry.exact else None)
                written = Written(entry.day) if day else self._written(entry, passage, found.start)
                if event := _dated(found._replace(day=day), written, passage.note, entry.archived, entry.id):
                    yield event

    def _written(self, entry: Entry, passage: Passage, at: int) -> Written:
        """Find when a line was written, in the note as it was before the entry took that line."""
        line, before = passage.lines[at], self._revisions_before.get((entry.id, passage.note))
        if before and before.lines and line in before.lines:
            return before.written[before.lines.index(line)]
        return Written(entry.day, vague=not _is_dated(entry))

    @cached_property
    def _revisions_before(self) -> dict[tuple[str, str], Revision]:
        found, last = {}, dict[str, Revision]()
        for cycle in self._record.cycles:
            for entry in cycle.entries:
                found.update({(entry.id, part.note): last[part.note] for part in entry.passages if part.note in last})
            last.update((revision.note, revision) for revision in (*cycle.seen, *cycle.changed))
        return found


def _is_retold(found: Happening, passage: Passage, written: date) -> bool:
    """Tell whether a passage's new wording tells of the same event. It does if it only corrected a day."""
    if not found.day or (found.is_a_mention and found.day in dates.full_dates(flat(passage.replaced_by))):
        return True
    old, new = (words(dates.without(flat(lines), written)) for lines in (passage.lines, passage.replaced_by))
    return old == new


def _names_other_days(text: ArchivedText, day: date) -> bool:
    return bool(dates.full_dates("\n".join(text.file.lines)) - {day})


def _why(text: ArchivedText) -> str:
    note = Note(text.file)
    return causes.of(note, note.root.sections[0] if len(note.root.sections) == 1 else note.top)


def _happenings(text: ArchivedText, archived: date) -> list[Happening]:
    note = Note(text.file)
    whole = happenings.of_whole_note(note, archived) if frontmatter.find(note.lines) else None
    return [*([whole] if whole else []), *happenings.in_note(note, archived)]


def _each_once(events: Iterable[Event]) -> list[Event]:
    """Drop the events that another tells of too. A line that only git dates may be a later copy of an earlier one."""
    by_day: dict[date, list[tuple[Event, frozenset[str]]]] = defaultdict(list)
    for event in events:
        own = frozenset(words(figures.HASH.sub("", SESSION_NUMBER.sub("", event.text))))
        if not any(_is_the_same(own, other) for _, other in by_day[event.day][-COMPARED:]):
            by_day[event.day].append((event, own))
    found = [pair for day in sorted(by_day) for pair in by_day[day]]
    told = {own for event, own in found if event.exact}
    kept = []
    for event, own in found:
        if event.exact or not own or own not in told:
            kept.append(event)
            told.add(own)
    with_news = {(event.note, event.day) for event in kept if event.text}
    return [event for event in kept if event.text or (event.note, event.day) not in with_news]


def _is_the_same(one: frozenset[str], other: frozenset[str]) -> bool:
    """Tell whether two lines say the same. "Released 1.5" and "Released 1.6" do not, however much else they share."""
    shorter, longer = (one, other) if len(one) < len(other) else (other, one)
    missing = shorter - longer
    if not shorter or len(missing) > (1 - SAME_EVENT) * len(shorter):
        return False
    return not missing or (len(shorter) > 5 and all(map(str.isalpha, missing)))
