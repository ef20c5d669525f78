"""A note as a model may edit it: one row for each heading, paragraph, list item, table, fence and description."""

from collections.abc import Iterator
from typing import NamedTuple

from vaultdream.markdown import frontmatter
from vaultdream.markdown.blocks import Block
from vaultdream.model import Lines
from vaultdream.notes import status_lines
from vaultdream.notes.note import Note
from vaultdream.passes.memory import Memory
from vaultdream.passes.pointer_updates import DESCRIPTION
from vaultdream.passes.stories import days


class Row(NamedTuple):
    block: Block  # The row is the block's own text. Its children have rows of their own.
    parents: tuple[Block, ...]  # The sections and list items that hold it, outermost first.
    locked: str  # Why a model may not touch it, if it may not: "pinned", "secret", "returned", "ours" or "recent".

    @property
    def start(self) -> int:
        return self.block.start

    @property
    def end(self) -> int:
        return self.block.body

    @property
    def sections(self) -> tuple[Block, ...]:
        return tuple(parent for parent in self.parents if parent.kind == "section")


def of(memory: Memory, note: Note) -> dict[int, Row]:
    """Return the note's rows in order, by their first line."""
    return memory.per_note(_rows, note)


def _rows(memory: Memory, note: Note) -> dict[int, Row]:
    found: dict[int, Row] = {}
    for block, parents in (*_description(note), *_walk(note.root, ())):
        found.setdefault(block.start, Row(block, parents, _lock(memory, note, block, parents)))
    return found


def _description(note: Note) -> Iterator[tuple[Block, tuple[Block, ...]]]:
    """A description that runs over several lines has no row."""
    for at in frontmatter.find(note.lines):
        if DESCRIPTION.match(note.lines[at]) and _description_in(note.lines[at]) == note.properties.get("description"):
            yield Block("description", at, at + 1, at + 1, text=note.lines[at]), ()


def _description_in(line: str) -> str | None:
    return frontmatter.properties(("---", line.strip(), "---")).get("description")


def _walk(parent: Block, above: tuple[Block, ...]) -> Iterator[tuple[Block, tuple[Block, ...]]]:
    for block in parent.children:
        if block.kind != "rule":
            yield block, (*above, parent)
            yield from _walk(block, (*above, parent))


def _lock(memory: Memory, note: Note, block: Block, parents: tuple[Block, ...]) -> str:
    if held := memory.held(note, block.start, block.body):
        return held
    if status_lines.is_ours(note.lines[block.start]):
        return "ours"
    own = block._replace(end=block.body, children=())
    when = days.when(memory, note, (own,), [parent for parent in parents if parent.kind == "section"])
    # The age of a file at the first sync says too little of one line in it.
    return "recent" if not when.vague and days.is_recent(memory, note, (own,), when) else ""


def find(note: Note, text: Lines, expected: int) -> int | None:
    """Return the line at which a passage stands now: where it stood, or else its only place in the note."""
    if note.lines[expected : expected + len(text)] == text:
        return expected
    places = [at for at, line in enumerate(note.lines) if line == text[0] and note.lines[at : at + len(text)] == text]
    return places[0] if len(places) == 1 else None


def fault(memory: Memory, note: Note, start: int, end: int, rewords: bool) -> str:
    """Say why these lines may not be replaced, if they may not. A heading or a parent item may be reworded alone."""
    inside = [row for row in of(memory, note).values() if start <= row.start < end]
    if locked := next((row for row in inside if row.locked), None):
        return f"block {locked.start + 1} may not be touched"
    if not inside or inside[0].start != start or inside[-1].end > end or memory.held(note, start, end):
        return "it does not cover whole blocks"
    if len(inside) == 1 and (rewords or not inside[0].block.children):
        return ""
    if parent := next((row for row in inside if row.block.end > end), None):
        return f"it takes block {parent.start + 1} without all that stands under it"
    holder = inside[0].parents[-1] if inside[0].parents else None
    if not holder or (holder.kind == "item" and holder.end < end):
        return "it runs past the end of the frontmatter or list item in which it starts"
    return ""
