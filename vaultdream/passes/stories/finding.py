"""Find finished work by its structure: a marker, a place in a stack, or a note of its own."""

from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from vaultdream.passes.index import reading
from vaultdream.passes.memory import Memory, When
from vaultdream.passes.stories import naming, stacks
from vaultdream.passes.stories.sifting import DIARY, FINISHED, Sieve, Sifted
from vaultdream.text import cues, dates, status
from vaultdream.text.blocks import Block
from vaultdream.text.cues import Marker
from vaultdream.text.note import Note
from vaultdream.text.words import sentences

UNMARKED = "LOGGED"  # Work that only stopped is never called done.
# A status line has about this many characters of its own, so a shorter item is left as it is.
WORTH_A_LINE = 100


class Story(NamedTuple):
    block: Block
    parent: Block
    marker: str
    title: str
    reason: str
    when: When


class Sign(NamedTuple):
    """Why a block is taken for a story, and how much that says about its sentences."""

    reason: str
    prior: float
    marker: Marker | None = None
    overtaken: bool = False


def stories(memory: Memory, note: Note, series: str) -> Iterator[tuple[Story, Sifted]]:
    stack = stacks.in_note(memory, note)

    def visit(block: Block, above: tuple[Block, ...]) -> Iterator[tuple[Story, Sifted]]:
        if block.start in stack.newest and block is not note.root:
            return
        heading = _heading(note, block)
        holds_newest = any(block.start <= start < block.end for start in stack.newest)
        sign = None if holds_newest or _is_settled(note, block) else _sign(note, block, heading, stack, series)
        if sign:
            when = naming.when(memory, note, block, heading, above)
            if memory.is_recent(max([when.day, *_days_inside(memory, note, block)])):
                return
            sifted = Sieve(note, sign.overtaken).sift(block, sign.prior)
            if sifted.gain >= (20 if block.kind == "section" or block.start in stack.old else WORTH_A_LINE):
                marker = sign.marker or naming.status_marker(note, block)
                title = naming.title(memory, note, block, heading, cues.marker(heading, note.spoken))
                yield (
                    Story(
                        block,
                        above[-1] if above else block,
                        marker.word if marker else UNMARKED,
                        title,
                        sign.reason,
                        when,
                    ),
                    sifted,
                )
                return
        for child in block.children if block.kind == "section" else ():
            if child.kind == "section" or (
                child.kind in ("paragraph", "item") and not reading.pointer(memory, note, child)
            ):
                yield from visit(child, (*above, block))

    yield from visit(note.root, ())


def _sign(note: Note, block: Block, heading: str, stack: stacks.Stack, series: str) -> Sign | None:
    spoken = note.spoken
    if (block is note.root and block is not note.top) or (block is note.top and note.is_index):
        return None
    marker = cues.marker(heading, spoken)
    if block is note.top and series:
        return Sign(series, DIARY, marker, overtaken=True)
    if cues.read(heading, spoken).has("rule", "open", "dead_end") and not marker:
        return None
    if block.start in stack.old and block is not note.root:
        return Sign("an older entry of a stack", stack.old[block.start], marker, block.start in stack.overtaken)
    if block.kind == "section":
        marker = marker or naming.status_marker(note, block)
        if marker and _is_a_category(note, block, heading, marker):
            return None
    if marker:
        return Sign("work that was set aside" if marker.shelved else "finished work", FINISHED, marker)
    return None


def _heading(note: Note, block: Block) -> str:
    """A section's title, or the words that open a block."""
    if block is note.top:
        return block.title or note.title
    if block.kind == "section":
        return block.title
    text = note.text(block)
    label, rest = cues.lead_in(text)
    opening = sentences(rest)[0][:40] if rest else ""
    found = cues.marker(opening, note.spoken)
    return (
        f"{label} — {opening[: found.end]}" if label and found and found.start <= 4 else label or stacks.opening(text)
    )


def _is_settled(note: Note, block: Block) -> bool:
    """What vaultdream left of a story is not a story again."""
    first = block.children[0] if block.kind == "section" and block.children else block
    return block.title == status.FINISHED_HEADING or (
        first.start < len(note.lines) and status.is_ours(note.lines[first.start])
    )


def _is_a_category(note: Note, block: Block, heading: str, marker: Marker) -> bool:
    """ "Completed work" over subsections is a shelf, and each subsection is judged by itself."""
    return (
        len(block.sections) > 1
        and len(cues.read(heading, note.spoken).words) <= 3
        and not any(map(str.isdigit, heading))
        and not any(cues.is_story_label(each.title, note.spoken) for each in block.sections)
    )


def _days_inside(memory: Memory, note: Note, block: Block) -> list[date]:
    return [day for day in dates.full_dates("\n".join(note.whole(block))) if day <= memory.today]
