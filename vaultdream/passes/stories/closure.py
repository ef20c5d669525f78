"""Later text, in any note, that closes earlier text by its ticket or its name."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from vaultdream.language import cues, dates
from vaultdream.markdown.blocks import Block
from vaultdream.model import Relation
from vaultdream.notes import status_lines
from vaultdream.notes.note import NO_LINES, Note
from vaultdream.passes import titles
from vaultdream.passes.memory import Memory, When
from vaultdream.passes.stories import days, markers

TICKET = re.compile(r"(?<!PR )(?<!\w)#\d{1,7}\b|\b[A-Z]{2,10}-\d{1,7}\b(?![.-]\w)")
SESSION = re.compile(r"(?i)\bsessions? (\d{1,6})\b")
ANY_LEAP_YEAR = date(2024, 12, 31)  # To cut a date out, its year does not matter.


class Closed(NamedTuple):
    start: int
    reason: str
    relations: tuple[Relation, ...]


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
    """Return, by the path of each note, the open work in it that later text has closed."""
    spoken_of = {
        note: note.fact(_handles)
        for note in memory.notes.values()
        if not (note.private or note.file.read_only) and not memory.is_daily(note.path)
    }
    wanted = {handle for handles in spoken_of.values() for handle, is_open in handles.items() if is_open}
    # A claim goes by its ticket and by its name, and either can close it.
    wanted.update(*[handles for handles in spoken_of.values() if not wanted.isdisjoint(handles)])
    notes = [note for note, handles in spoken_of.items() if not wanted.isdisjoint(handles)]
    claims = [claim for note in notes for claim in memory.per_note(_claims, note) if wanted.issuperset(claim.handles)]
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
            _, closer = max(rivals, key=lambda rival: rival[0])
            relation = Relation("superseded by", memory.id(closer.note), closer.title)
            found[claim.note.path] += (
                Closed(claim.start, f"closed in {closer.note.path}: {closer.title}", (relation,)),
            )
    return found


def _order(earlier: Claim, later: Claim) -> int:
    """Return 1 if two claims were made in this order, -1 if in the other, and 0 if nothing says."""
    if earlier.day and later.day and earlier.day != later.day:
        return 1 if earlier.day < later.day else -1
    if earlier.session and later.session and earlier.session != later.session:
        return 1 if earlier.session < later.session else -1
    first, second = earlier.day or earlier.written, later.day or later.written
    if first < second and (later.day or not earlier.day):
        return 1
    return -1 if earlier.day and first > second else 0


def _are_different_tickets(one: Claim, other: Claim) -> bool:
    mine, theirs = (set(TICKET.findall(claim.title)) for claim in (one, other))
    return bool(mine and theirs and mine.isdisjoint(theirs))


def _handles(note: Note) -> dict[str, bool]:
    """Return the tickets and names of the work that a note speaks of, and whether it calls that work open."""
    found: dict[str, bool] = {}
    for _, _, heading, done in _headings(note):
        found |= {handle: found.get(handle, False) or not done for handle in _handles_in(heading, note)}
    return found


def _handles_in(heading: str, note: Note) -> tuple[str, ...]:
    tickets = TICKET.findall(heading)
    name = list(markers.bare_name(dates.without(TICKET.sub("", heading), ANY_LEAP_YEAR), note.spoken))
    handles = tickets if len(tickets) == 1 else []
    return (*handles, " ".join(name)) if len(name) > 1 else tuple(handles)


def headed_blocks(note: Note) -> Iterator[tuple[Block, Block]]:
    """Yield the sections, and the paragraphs and items that stand directly in one, each with its section."""
    for section in note.root.walk():
        if section.kind == "section":
            if section.level:
                yield section, section
            yield from ((block, section) for block in section.blocks if block.kind in ("paragraph", "item"))


def _headings(note: Note) -> Iterator[tuple[Block, Block, str, bool]]:
    """Yield the blocks that call some work open or done, each with its section, its heading and whether it is done."""
    for block, section in headed_blocks(note):
        if not _has_a_state(note, block) or not note.hidden.isdisjoint(range(block.start, block.body)):
            continue
        if ours := status_lines.parse(note.lines[block.start]):
            heading, done = ours.title, cues.read(ours.marker, note.spoken).is_just("done")
        else:
            heading, marker = markers.heading(note, block), markers.of_block(note, block)
            done = bool(marker and not marker.shelved)
        if done or (not ours and block.level and markers.is_open(note, block)):
            yield block, section, heading, done


def _has_a_state(note: Note, block: Block) -> bool:
    """Tell whether a block has a word such as "fixed" or "open". A tick alone closes nothing elsewhere."""
    marked = note.fact(marker_lines)
    if not block.level:
        return block.start in marked
    return any(inner.start in marked or note.says(inner, "state_open") for inner in block.walk())


def marker_lines(note: Note) -> frozenset[int]:
    """Return the first lines of the blocks that have a word such as "fixed", in any language."""
    return frozenset(block.start for block in note.root.walk() if cues.may_be_marked(block.text)) or NO_LINES


def _claims(memory: Memory, note: Note) -> list[Claim]:
    return [_claim(memory, note, *found) for found in _headings(note)]


def _claim(memory: Memory, note: Note, block: Block, section: Block, heading: str, done: bool) -> Claim:
    ours = status_lines.parse(note.lines[block.start])
    when = When(ours.day, ours.exact) if ours else days.when(memory, note, (block,), (section,))
    sessions = SESSION.findall(heading) or SESSION.findall("\n".join(note.whole(block)))
    return Claim(
        note,
        block.start,
        titles.tidy(heading),
        done,
        _handles_in(heading, note),
        when.day if when.exact else None,
        max(map(int, sessions), default=0),
        memory.written(note, block.start, block.end).day,
    )
