"""What stands for a note elsewhere, its pointers and its `description`, follows when the note changes."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from vaultdream.model import Edit, Passage
from vaultdream.passes.index import reading
from vaultdream.passes.memory import Memory
from vaultdream.text import header, links
from vaultdream.text.blocks import Block
from vaultdream.text.note import Note

DESCRIPTION = re.compile(r"(?i)\s*description:")


class Followed(NamedTuple):
    edits: tuple[Edit, ...] = ()
    passages: tuple[Passage, ...] = ()


def pointers_to(memory: Memory, target: Note) -> Iterator[tuple[Note, Block]]:
    """One-line pointers that lead to this note alone."""
    for path in memory.mentioned_in.get(target.path, ()):
        note = memory.notes[path]
        for block in note.root.walk():
            found = reading.pointer(memory, note, block) if block.end == block.start + 1 else None
            leads = found and block.kind == "item" and len(note.text(block)[: found.link.start].split()) < 2
            if found and leads and found.target == target.path and len(list(links.find(note.lines[block.start]))) == 1:
                yield note, block


def follow(memory: Memory, note: Note, rewrite: Callable[[str], str]) -> Followed:
    """Rewrite the description and the hooks. The old lines are archived with the change that caused it."""
    places = [(note, at, match.end()) for at in header.find(note.lines) if (match := DESCRIPTION.match(note.lines[at]))]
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
