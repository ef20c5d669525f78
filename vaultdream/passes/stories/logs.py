"""Logs: like entries that pile up, in one note or as one note each. Their order comes from numbers and dates."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from enum import Enum, auto
from typing import NamedTuple

from vaultdream.language import cues, dates, figures, numbered_titles
from vaultdream.language.words import words
from vaultdream.markdown import links
from vaultdream.markdown.blocks import Block
from vaultdream.notes import status_lines
from vaultdream.notes.note import Note
from vaultdream.passes.index import homes
from vaultdream.passes.memory import Memory
from vaultdream.passes.stories import markers, story

FEWEST_ENTRIES = 3
NEWER_ENTRIES = 3  # An entry is far behind once it has so many newer ones,
DAYS_BEHIND = 30  # or once the newest is so many days later.
LONG_AGO = 10  # Newer entries.


class Age(Enum):
    NEWEST = auto()
    BEHIND = auto()
    FAR_BEHIND = auto()
    LONG_AGO = auto()  # Had its open work still mattered, a newer entry would have it.


class Place(NamedTuple):
    """Where an entry stands in its log."""

    log: object  # Whatever the entries of one log have in common.
    order: int
    day: date | None


def in_note(memory: Memory, note: Note) -> dict[int, Age]:
    """Return the age of each entry of the note's logs, by its first line."""
    if not any(figures.DIGIT.search(block.title or block.text[:40]) for block in note.root.walk()):
        return {}
    written = memory.written(note, 0, len(note.lines)).day
    is_diary = _names_a_diary(re.sub(r"[_/-]", " ", f"{links.stem(note.path)} {note.top.title}"), note)
    archived = [found for line in note.lines if (found := status_lines.parse(line))]
    sessions = {session.word for found in archived if (session := numbered_titles.session(found.title, note.spoken))}
    logs: dict[object, dict[int, Place]] = defaultdict(dict)
    for start, place in _entries(note, note.top, written, is_diary):
        logs[place.log][start] = place
    return {
        start: age
        for log, places in logs.items()
        if len({place.order for place in places.values()}) >= FEWEST_ENTRIES or log in sessions
        for start, age in zip(places, _ages(list(places.values())), strict=True)
    }


def of_notes(memory: Memory) -> dict[str, Age]:
    """Return the age of each note that is one entry of a series, such as `sessions/session-9.md`, by its path."""
    series: dict[object, dict[str, Place]] = defaultdict(dict)
    for path, note in memory.notes.items():
        if not homes.is_home(note) and (place := note.fact(_place_of_note)):
            series[place.log][path] = place
    return {
        path: age
        for places in series.values()
        if len(places) > 1
        for path, age in zip(places, _ages(list(places.values())), strict=True)
    }


def is_a_diary_page(note: Note) -> bool:
    """Tell whether a note is named for a session or a day.

    A numbered round or run may be a report with findings in it.
    """
    name = re.sub(r"(?<=[a-zA-Z])(?=\d)|[_/-]", " ", note.path.removesuffix(".md"))
    return _names_a_diary(name, note) or not any(word.isalpha() for word in words(links.stem(note.path)))


def _ages(places: Sequence[Place]) -> Iterator[Age]:
    newer = {order: count for count, order in enumerate(sorted({place.order for place in places}, reverse=True))}
    last_day = max((place.day for place in places if place.day), default=None)
    for place in places:
        days_behind = (last_day - place.day).days if last_day and place.day else 0
        if not newer[place.order]:
            yield Age.NEWEST
        elif newer[place.order] >= LONG_AGO:
            yield Age.LONG_AGO
        else:
            yield Age.FAR_BEHIND if newer[place.order] >= NEWER_ENTRIES or days_behind >= DAYS_BEHIND else Age.BEHIND


def _place_of_note(note: Note) -> Place | None:
    folder, name = note.path.rpartition("/")[0], re.sub(r"(?<=[a-zA-Z])(?=\d)|[_-]", " ", links.stem(note.path))
    day = max(dates.full_dates(note.path), default=None)
    if session := numbered_titles.session(name, note.spoken):
        return Place((folder, session.word), session.number, day)
    is_only_a_day = not any(word.isalpha() for word in words(name))
    if day and (is_only_a_day or _names_a_diary(re.sub(r"[_/]", " ", f"{folder} {name}"), note)):
        return Place(folder, day.toordinal() * 10_000 + _time_of_day(note.path), day)
    return None


def _time_of_day(path: str) -> int:
    time = re.search(r"\d{4}-\d\d-\d\d[-_T ]([0-2]\d)[-:]?([0-5]\d)?(?!\d)", path)
    return int(time[1] + (time[2] or "00")) if time else 9999


def _entries(note: Note, parent: Block, written: date, is_diary: bool) -> Iterator[tuple[int, Place]]:
    """Yield the first line and the place of each entry of a log.

    A date alone makes no entry: the title, the heading above or the note has to call it a session or a log.
    """
    is_diary = _names_a_diary(parent.title, note) or (is_diary and not cues.is_live_label(parent.title, note.spoken))
    for block in parent.children:
        if block.kind == "section":
            yield from _entries(note, block, written, is_diary)
        title = block.title or cues.lead_in(block.text)[0] or re.split(r"[:：]\s| [—–-] ", block.text[:60])[0]
        is_text = block.kind in ("section", "item", "paragraph")
        if not is_text or not figures.DIGIT.search(title) or story.is_settled(note, block):
            continue
        days = dates.in_heading(title, written, note.days)
        if session := numbered_titles.session(title, note.spoken):
            days = days or dates.find(markers.field(note, block, "date_label")[:60], written, note.days)
            # "Week 2" with no date may as well be a plan.
            if days or _names_a_diary(session.word, note):
                log = session.word if block.level else (parent.start, session.word)
                yield block.start, Place(log, session.number, days[0].day if days else None)
        elif days and not cues.is_live_label(title, note.spoken):
            is_only_a_day = block.level and len(words(dates.without(title, written))) <= 1
            leads = len(words(title[: days[0].start])) <= 2 and words(title)[:2] != ["as", "of"]
            if leads and (is_diary or is_only_a_day or _names_a_diary(title[: days[0].end + 12], note)):
                yield block.start, Place((parent.start, block.kind), days[0].day.toordinal(), days[0].day)


def _names_a_diary(title: str, note: Note) -> bool:
    """Tell whether a title names a diary. "Session log" does, and "Decision log" does not."""
    reading = cues.read(title, note.spoken)
    return reading.has("diary") and not reading.has("live_label", "rule_label", *cues.LIVE)
