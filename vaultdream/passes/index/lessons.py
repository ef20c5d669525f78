"""A status line over a kept lesson takes three lines for one rule. In a full index it takes two, and then one."""

from collections.abc import Iterator
from textwrap import dedent

from vaultdream.language import cues
from vaultdream.language.words import count, ends_in_a_colon, sentences
from vaultdream.markdown.blocks import Block
from vaultdream.model import Change, Edit, Lines
from vaultdream.notes import status_lines as status
from vaultdream.notes.note import Note
from vaultdream.passes import old_status_lines
from vaultdream.passes.index import weights
from vaultdream.passes.index.excess import KEY, Excess
from vaultdream.passes.index.weights import Part, Weight
from vaultdream.passes.memory import Memory


def close_up(memory: Memory) -> Iterator[Change]:
    """Turn the paragraphs under status lines into list items, which need no blank line above them."""
    excess = Excess.of(memory, lines_only=True)
    if not excess:
        return
    index, edits = excess.index, []
    for block in (part.block for part in _with_kept_text(memory, index)):
        lines = tuple(f"  {line}" if line else "" for line in _as_items(index, block))
        if len(lines) < block.end - block.body:
            edits.append(Edit(index.path, block.body, block.end, lines, exact=True))
    if edits:
        reason = "as a list item it needs no blank line"
        yield Change("index", index.path, count(len(edits), "kept lesson"), reason, tuple(edits), keys=(KEY,))


def stand_alone(memory: Memory) -> Iterator[Change]:
    """Remove the status lines above lessons, the oldest first.

    A status line stays if the lesson, or the heading above, would be unclear without it.
    """
    excess = Excess.of(memory)
    if not excess:
        return
    index, edits = excess.index, []
    excess.take((), (status.earlier_line(1, memory.topic(index)),))
    for part in _with_kept_text(memory, index):
        block, section = part.block, part.section
        heads_a_story = block is section.children[0] and section != index.top
        if (
            excess
            and memory.wrote(index.lines[block.start])
            and (not heads_a_story or section.title == status.FINISHED_HEADING)
            and all(_is_clear_alone(memory, index, child) for child in block.children)
        ):
            lines = _as_items(index, block)
            excess.take(index.whole(block), lines)
            edits.append(Edit(index.path, block.start, block.end, lines, exact=True))
    if edits:
        reason = "the lessons stay, and the stories are listed on the topic page"
        title = count(len(edits), "old status line")
        yield Change(
            "index", index.path, title, reason, old_status_lines.counted(memory, index, edits, len(edits)), keys=(KEY,)
        )


def _with_kept_text(memory: Memory, index: Note) -> list[Part]:
    """Return the status lines with nothing but paragraphs and bullets under them, oldest first."""
    dated = [
        (found.day, part)
        for part in weights.parts(memory, index)
        if part.weight < Weight.FIXED
        and (found := status.parse(index.lines[part.block.start]))
        and index.lines[part.block.start].startswith("- ")
        and part.block.body == part.block.start + 1
        and part.block.children
        and all(_may_be_an_item(index, child) for child in part.block.children)
    ]
    return [part for _, part in sorted(dated, key=lambda pair: pair[0])]


def _may_be_an_item(index: Note, block: Block) -> bool:
    """Tell whether a block may become a list item. A lead-in may not, as it would no longer stand over its list."""
    if block.kind == "paragraph":
        return not ends_in_a_colon(block.text) and index.lines[block.start].lstrip()[0] != "#"
    return block.kind == "item" and index.lines[block.start].lstrip().startswith(weights.BULLETS)


def _as_items(index: Note, block: Block) -> Lines:
    lines: list[str] = []
    for child in block.children:
        own = dedent("\n".join(index.whole(child))).split("\n")
        lines += own if child.kind == "item" else [f"- {own[0].lstrip()}", *(f"  {line.lstrip()}" for line in own[1:])]
    return tuple(lines)


def _is_clear_alone(memory: Memory, index: Note, block: Block) -> bool:
    """Tell whether a block is a pointer, or a rule that names its subject, unlike "Never restart it"."""
    if weights.pointer(memory, index, block):
        return True
    text = block.text
    opening = cues.read("".join(sentences(cues.lead_in(text)[1])[:1]), index.spoken)
    return weights.is_order(text, index) and not opening.has("pronoun") and not opening.starts("refers_back")
