"""The sentences of a note that a model may label, and the labels that it has given them.

A label is kept under a hash of the sentence, its note and its headings. It is blind to wrapping and to position.
"""

import re
from collections.abc import Iterator
from datetime import date
from typing import Literal, NamedTuple

from vaultdream.language import dates
from vaultdream.language.words import digest, flat
from vaultdream.markdown.blocks import Block
from vaultdream.notes import status_lines
from vaultdream.notes.note import Note
from vaultdream.passes.index import weights
from vaultdream.passes.memory import Memory
from vaultdream.passes.stories import parts
from vaultdream.passes.stories.parts import Parted
from vaultdream.passes.stories.story import Story

Label = Literal["live", "story", "unsure"]
DEFINITION = re.compile(r"\s*+\[[^\]]++\]:")  # Of a link or a footnote.
# Once this share of a note is newer than a label, what it called live may have been overtaken.
CHANGED_MUCH = 0.25


class Sentence(NamedTuple):
    key: str
    size: int
    written: date
    label: str = ""  # Empty until a model has given one.
    asked: str = ""  # On which day it did.


class Labelled(NamedTuple):
    """A block's own text, with a sentence for each of its parts."""

    block: Block
    parted: Parted
    sentences: list[Sentence]
    is_recent: bool


def ruling(label: Label, today: date) -> str:
    return f"{label} {today}"


def of(memory: Memory, note: Note) -> dict[int, Labelled]:
    """Return the blocks that may leave, by their first line. Rules, references and facts about the user never do."""
    return {labelled.block.start: labelled for labelled in memory.per_note(_labelled, note) if not labelled.is_recent}


def holds_live(memory: Memory, note: Note, passage: Story) -> bool:
    """Tell whether the model has called anything live that would leave with this story."""
    kept = {at for piece in passage.kept for at in range(piece.start, piece.end)}
    return bool(memory.verdicts.rulings) and any(
        sentence.label == "live"
        for labelled in memory.per_note(_labelled, note)
        if passage.start <= labelled.block.start < passage.end and labelled.block.start not in kept
        for sentence in labelled.sentences
    )


def _labelled(memory: Memory, note: Note) -> list[Labelled]:
    found = list(_walk(memory, note, note.root, ())) if memory.may_edit(note) and not note.is_timeless else []
    old = (sentence for labelled in found if not labelled.is_recent for sentence in labelled.sentences)
    staying = [sentence for sentence in old if sentence.label != "story"]
    lapsed = {day for day in {sentence.asked for sentence in staying} if day and _has_changed_much(staying, day)}
    for labelled in found:
        for at, sentence in enumerate(labelled.sentences):
            if sentence.label != "story" and sentence.asked in lapsed:
                labelled.sentences[at] = sentence._replace(label="")
    return found


def _has_changed_much(sentences: list[Sentence], since: str) -> bool:
    """Tell whether much of the text is newer than a day. Text that was only wrapped anew is not new."""
    new = sum(one.size for one in sentences if str(one.written) > since and (one.asked > since or not one.asked))
    return new >= CHANGED_MUCH * sum(one.size for one in sentences)


def _walk(memory: Memory, note: Note, parent: Block, headings: tuple[str, ...]) -> Iterator[Labelled]:
    for block in parent.children:
        if block.kind == "section":
            yield from _walk(memory, note, block, (*headings, block.title))
            continue
        if not _is_fixed(memory, note, block):
            parted, written = parts.of(note.lines, block), memory.written(note, block.start, block.body).day
            box = "".join(re.findall(r"\[.\] $", parted.head))
            sentences = [_sentence(memory, (memory.id(note), *headings, box), part, written) for part in parted.parts]
            if sentences:
                yield Labelled(block, parted, sentences, _is_recent(memory, note, block, headings))
        if not status_lines.is_ours(note.lines[block.start]):  # What was kept under a status line has been judged.
            yield from _walk(memory, note, block, headings)


def _sentence(memory: Memory, place: tuple[str, ...], part: parts.Part, written: date) -> Sentence:
    said = (" ".join(dates.without_added_days(text).split()) for text in (part.label, part.text))
    key = digest(*place, *said, length=16)
    label, _, asked = memory.verdicts.rulings.get(key, "").partition(" ")
    return Sentence(key, len(flat([part.text]).encode()), written, label, asked)


def _is_fixed(memory: Memory, note: Note, block: Block) -> bool:
    first, text = note.lines[block.start], block.text
    return bool(
        block.kind in ("html", "rule")
        or status_lines.is_ours(first)
        or DEFINITION.match(first)
        or any(memory.held(note, at, at + 1) for at in range(block.start, block.body))
        or weights.pointer(memory, note, block)
        or (note.is_index and weights.marks_a_rule(memory, text))
    )


def _is_recent(memory: Memory, note: Note, block: Block, headings: tuple[str, ...]) -> bool:
    """Tell whether a block names a recent day, or was written on one by more evidence than the age of its file."""
    written = memory.written(note, block.start, block.body)
    named = [day for day in dates.full_dates(" ".join((note.path, *headings, block.text))) if day <= memory.today]
    return memory.is_recent(max(named if named and written.vague else [*named, written.day]))
