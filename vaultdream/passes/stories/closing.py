"""Later text, in any note, that closes earlier text by its ticket or its name."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from vaultdream.model import Relation
from vaultdream.passes import naming, titles
from vaultdream.passes.memory import Memory
from vaultdream.text import cues, dates, status
from vaultdream.text.blocks import Block
from vaultdream.text.note import Note

TICKET = re.compile(r"(?<!PR )(?<!\w)#\d{1,7}\b|\b[A-Z]{2,10}-\d{1,7}\b(?![.-]\w)")
SESSION = re.compile(r"(?i)\bsessions? (\d{1,6})\b")
UNORDERED = 0.5  # The doubt where nothing says which of the two came first.


class Closed(NamedTuple):
    start: int
    reason: str
    doubt: float
    relation: Relation


class Claim(NamedTuple):
    """A heading or lead-in that calls some work open or done."""

    note: Note
    start: int
    title: str
    done: bool
    handles: tuple[str, ...]
    day: date | None
    session: int
    written: date


def closed(memory: Memory) -> dict[str, tuple[Closed, ...]]:
    notes = (note for note in memory.notes.values() if not note.private and not memory.is_daily(note.path))
    claims = [claim for note in notes for claim in memory.per_note(_claims, note)]
    closers = defaultdict(list)
    for claim in claims:
        for handle in claim.handles if claim.done else ():
            closers[handle].append(claim)
    found: dict[str, tuple[Closed, ...]] = defaultdict(tuple)
    for claim in claims:
        rivals = [
            (_order(claim, other), other)
            for handle in claim.handles
            if not claim.done
            for other in closers[handle]
            if not _are_different_tickets(claim, other)
        ]
        if rivals and min(order for order, _ in rivals) >= 0:  # Work that was reopened stays.
            order, closer = max(rivals, key=lambda rival: rival[0])
            relation = Relation("superseded by", memory.id(closer.note), closer.title)
            found[claim.note.path] += (
                Closed(
                    claim.start, f"closed in {closer.note.path}: {closer.title}", 0.0 if order else UNORDERED, relation
                ),
            )
    return found


def _order(earlier: Claim, later: Claim) -> int:
    """1 if they are in this order, -1 if in the other, and 0 if nothing says."""
    if earlier.day and later.day and earlier.day != later.day:
        return 1 if earlier.day < later.day else -1
    if earlier.session and later.session and earlier.session != later.session:
        return 1 if earlier.session < later.session else -1
    first, second = earlier.day or earlier.written, later.day or later.written
    return 1 if first < second and (later.day or not earlier.day) else -1 if earlier.day and first > second else 0


def _are_different_tickets(one: Claim, other: Claim) -> bool:
    mine, theirs = (set(TICKET.findall(claim.title)) for claim in (one, other))
    return bool(mine and theirs and mine.isdisjoint(theirs))


def _claims(memory: Memory, note: Note) -> list[Claim]:
    if not note.may_say("done", "state_open"):
        return []
    return [
        claim
        for section in note.root.walk()
        if section.kind == "section"
        for block in (section, *section.blocks)
        for claim in _claim(memory, note, block, section)
    ]


def _claim(memory: Memory, note: Note, block: Block, section: Block) -> Iterator[Claim]:
    if block is note.root or block.kind not in ("section", "paragraph", "item") or block.start in note.hidden:
        return
    ours = status.parse(note.lines[block.start])
    heading = ours.title if ours else naming.heading(note, block)
    if ours:
        marker, done = None, cues.read(ours.marker, note.spoken).is_just("done")
    else:
        marker = cues.marker(heading, note.spoken) or (naming.status_marker(note, block) if block.level else None)
        done = bool(marker and not marker.shelved)
    if not done and (ours or not block.level or not naming.is_open(note, block)):
        return
    written = memory.written(note, block.start, block.end).day
    when = naming.when(memory, note, block, heading, (section,))
    day = (ours.day if ours.exact else None) if ours else when.day if when.exact else None
    tickets = TICKET.findall(heading)
    name = naming.bare_name(dates.without(TICKET.sub("", heading), written), note)
    sessions = SESSION.findall(heading) or SESSION.findall("\n".join(note.whole(block)))
    handles = (*tickets[: len(tickets) == 1], *[" ".join(name)] * (len(name) > 1))
    yield Claim(
        note, block.start, titles.tidy(heading), done, handles, day, max(map(int, sessions), default=0), written
    )
