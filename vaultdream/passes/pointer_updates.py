"""What stands for a note elsewhere, its pointers and its `description`, follows when the note changes."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from vaultdream.markdown import frontmatter, links
from vaultdream.markdown.blocks import Block
from vaultdream.model import Edit, Passage
from vaultdream.notes.note import Note
from vaultdream.notes.splice import ITEM
from vaultdream.passes.index import weights
from vaultdream.passes.memory import Memory

DESCRIPTION = re.compile(r"(?i)\s*description:")


class Followed(NamedTuple):
    edits: tuple[Edit, ...] = ()
    passages: tuple[Passage, ...] = ()


def pointers_to(memory: Memory, target: Note) -> Iterator[tuple[Note, Block]]:
    """One-line pointers that lead to this note alone."""
    for note, at in memory.mentioned_in.get(target.path, ()):
        block = memory.per_note(_one_line_items, note).get(at) if ITEM.match(note.lines[at]) else None
        found = weights.pointer(memory, note, block) if block else None
        leads = block and found and found.target == target.path and len(block.text[: found.link.start].split()) < 2
        if block and leads and len(list(links.find(note.lines[at]))) == 1:
            yield note, block


def _one_line_items(memory: Memory, note: Note) -> dict[int, Block]:
    return {block.start: block for block in note.root.walk() if block.kind == "item" and block.end == block.start + 1}


def follow(memory: Memory, note: Note, rewrite: Callable[[str], str]) -> Followed:
    """Rewrite the description and the hooks. The old lines are archived with the change that caused it."""
    places = [
        (note, at, match.end()) for at in frontmatter.find(note.lines) if (match := DESCRIPTION.match(note.lines[at]))
    ]
    places += [
        (source, block.start, next(links.find(source.lines[block.start])).end)
        for source, block in pointers_to(memory, note)
    ]
    followed = Followed()
    for source, at, start in places:
        old = source.lines[at]
        new = old[:start] + rewrite(old[start:])
        if new != old and memory.may_edit(source) and not memory.held(source, at, at + 1):
            edit, passage = (
                Edit(source.path, at, at + 1, (new,), exact=True),
                Passage(memory.id(source), (old,), (new,)),
            )
            followed = Followed((*followed.edits, edit), (*followed.passages, passage))
    return followed
