"""The sentences of recent daily notes, each with its day and the log entry that holds it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property

from vaultdream.language import cues
from vaultdream.language.cues import Spoken
from vaultdream.language.words import digest, ends_in_a_colon, sentences, words
from vaultdream.markdown.blocks import Block
from vaultdream.model import Entry
from vaultdream.notes import promoted_lines, status_lines
from vaultdream.notes.layouts import openclaw
from vaultdream.notes.note import Note
from vaultdream.passes.memory import Memory
from vaultdream.passes.promote import sentence_kinds
from vaultdream.passes.rescue import daily_notes

# Days before the newest daily note. It is not counted from today, so that time alone changes no candidate.
LOOK_BACK = 90
LONGEST = 500
SHORT_SENTENCE = 3
COMMENT = re.compile(r"\s*+<!--.*?(?:-->|$)")
STAMP = re.compile(
    r"(?i)^(?:[*\[(]{0,3}(?:\d{4}-\d\d-\d\d|\d\d?:\d\d(?::\d\d)?(?: ?[ap]m)?(?: utc)?)[*\]):]{0,4}[ :—–-]++){1,2}"
    r"|^(?:user|assistant): "
)


@dataclass(frozen=True, eq=False)
class Mention:
    text: str
    heading: str
    day: date
    path: str
    line: int
    source_line: str
    entry: Entry
    spoken: Spoken
    has_secret: bool

    @cached_property
    def gist(self) -> sentence_kinds.Gist:
        return sentence_kinds.gist(self.text, self.spoken)

    @cached_property
    def kind(self) -> sentence_kinds.Kind:
        return sentence_kinds.kind(self.text, self.heading, self.spoken)

    @property
    def key(self) -> str:
        return "promoted:" + digest(*words(self.text))


def of(memory: Memory) -> list[Mention]:
    """Oldest first. A passage that comes again word for word is kept whole; any other is taken by sentence."""
    notes = daily_notes.of(memory)
    newest = max((day for day, _ in notes if day <= memory.today), default=memory.today)
    passages = [each for day, note in notes if (newest - day).days <= LOOK_BACK for each in _in_note(memory, note, day)]
    days = defaultdict(set)
    for each in passages:
        days[each.text].add(each.day)
    found = (
        replace(each, text=text)
        for each in passages
        for text in ([each.text] if len(days[each.text]) > 2 and len(each.text) <= LONGEST else _thoughts(each))
    )
    return [each for each in found if len(each.text) <= LONGEST and len(each.gist.terms) > 1]


def _in_note(memory: Memory, note: Note, day: date) -> Iterator[Mention]:
    own = memory.per_note(daily_notes.as_written, note)
    entries = [each for each in daily_notes.entries(memory, note, day) if memory.record.state(each.id) != "forgotten"]
    holding = {line.strip(): entry for entry in reversed(entries) for line in entry.passages[0].lines}
    for block, heading in _prose(own, own.root, ""):
        first = own.lines[block.start]
        text = STAMP.sub("", COMMENT.sub("", block.text)).strip()
        is_ours = status_lines.is_ours(first) or promoted_lines.LABEL + " [[" in text
        is_scoped = openclaw.is_scoped(own.lines[block.start : block.body])  # Promoted, it would hold everywhere.
        if first.strip() in holding and not is_ours and not is_scoped and not ends_in_a_colon(text):
            has_secret = not note.hidden.isdisjoint(range(block.start, block.body))
            yield Mention(
                text, heading, day, note.path, block.start + 1, first, holding[first.strip()], own.spoken, has_secret
            )


def _prose(note: Note, parent: Block, heading: str) -> Iterator[tuple[Block, str]]:
    """Paragraphs and items, each with its heading or the lead-in above it. Code, tables and quotations are left."""
    for block in parent.children:
        text = block.text if block.kind in ("paragraph", "item") else ""
        lead = text if ends_in_a_colon(text) else ""
        if text:
            yield block, heading
        yield from _prose(note, block, block.title or lead or heading)
        if block.kind == "paragraph" and lead:
            heading = lead


def _thoughts(passage: Mention) -> list[str]:
    """Sentences, each with those that lean on it."""
    found: list[str] = []
    for sentence in sentences(passage.text):
        leans = cues.read(sentence, passage.spoken).starts("refers_back") or len(words(sentence)) <= SHORT_SENTENCE
        if found and (leans or len(words(found[-1])) <= SHORT_SENTENCE):
            found[-1] += sentence
        else:
            found.append(sentence)
    return [each.strip() for each in found]
