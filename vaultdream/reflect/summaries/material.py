"""What a model is shown of the log and of tier 2: redacted, of a fair size, and with no ids."""

import re
from collections.abc import Set
from datetime import date
from typing import NamedTuple

from vaultdream.cycle import privacy
from vaultdream.cycle.session import Session
from vaultdream.model import Entry, Lines, Reflection
from vaultdream.notes import secrets, status_lines
from vaultdream.notes.record import Record

TELLS_OF_AN_EVENT = ("story", "removed", "superseded", "signal", "daily")
HEAD, TAIL = 1_400, 600  # How a story ended matters as much as how it began.
OUR_LINK = re.compile(r" ?\[\[[^\[\]\n]{0,300}?#\^vd-[^\[\]\n]{0,400}+\]\]|\^?\bvd-[0-9a-f]{12}\b")


class Shown(NamedTuple):
    day: date
    id: str
    text: str


def entries(session: Session, done: Set[str]) -> list[Shown]:
    """Oldest first."""
    record = session.record
    waiting = [
        entry
        for entry in record.entries.values()
        if entry.id not in done and entry.kind in TELLS_OF_AN_EVENT and record.state(entry.id) != "forgotten"
    ]
    private = privacy.withheld(session) if waiting else frozenset()
    return [
        Shown(entry.day, entry.id, _fit(_told(entry, record), record))
        for entry in sorted(waiting, key=lambda entry: entry.day)
        if entry.passages[0].lines and entry.id not in private
    ]


def summaries(session: Session, done: Set[str]) -> list[Shown]:
    """Oldest first."""
    record = session.record
    waiting = [
        each
        for each in record.reflections.values()
        if each.id not in done and each.tier == 2 and record.state(each.id) != "forgotten"
    ]
    private = privacy.withheld(session) if waiting else frozenset()
    return [
        Shown(each.until, each.id, _fit(_rated(each), record))
        for each in sorted(waiting, key=lambda each: each.until)
        if each.id not in private
    ]


def _told(entry: Entry, record: Record) -> Lines:
    passage = entry.passages[0]
    note = record.notes.get(passage.note)
    about = [f"from {note.path}"] if note else []
    about += [] if entry.kind == "story" else [entry.reason]
    about += [] if entry.exact else ["on this date or earlier"]
    later = ("Replaced by:", *passage.replaced_by) if passage.replaced_by else ()
    own = (line for each in entry.passages if each.note == passage.note for line in each.lines)
    lines = (line for line in (*own, *later) if status_lines.parse(line) or not status_lines.is_ours(line))
    return (f"{entry.marker}: {entry.title} ({'; '.join(about)})", *lines)


def _rated(reflection: Reflection) -> Lines:
    return (f"{reflection.text} (importance {reflection.importance})",)


def _fit(lines: Lines, record: Record) -> str:
    """Redacted before it is cut, since half of a secret would not be recognised."""
    text = OUR_LINK.sub("", "\n".join(secrets.redact(lines, record.forgotten))).strip()
    if len(text) <= HEAD + TAIL + 100:
        return text
    head, tail = re.sub(r"\s\S{0,80}$", "", text[:HEAD]), re.sub(r"^\S{0,80}\s", "", text[-TAIL:])
    return f"{head} […] {tail}"
