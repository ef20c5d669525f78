"""Why a note says what it says: when each passage came, what it replaced, and which of the user's words led to it."""

import re
from collections.abc import Iterator, Sequence
from datetime import timedelta
from itertools import groupby
from typing import NamedTuple

from vaultdream import ids
from vaultdream.language import similarity
from vaultdream.language.words import flat, plain, shorten, words
from vaultdream.markdown.blocks import Block
from vaultdream.model import Entry, Lines, Revision, Written
from vaultdream.notes import status_lines
from vaultdream.notes.note import Note
from vaultdream.notes.record import Record

OPENING = 60
SOON = timedelta(days=1)  # The agent writes down a correction within this time.
LINKED = re.compile(rf"#\^({ids.ENTRY.pattern})")


class Origin(NamedTuple):
    """One passage, which is a block, or several in a row of which the same is true."""

    start: int
    end: int
    opening: str  # Its first words, or the heading right above it.
    written: Written
    replaced: tuple[Entry, ...]  # The wordings before it, latest first.
    corrections: tuple[Entry, ...]  # What the user said.

    @property
    def when(self) -> str:
        return str(self.written.day) if self.written.sure else f"by {self.written.day}"


class Origins:
    """Explains the notes of one record."""

    def __init__(self, record: Record) -> None:
        self._record = record
        known = [entry for entry in record.entries.values() if record.state(entry.id) != "forgotten"]
        self.signals = [entry for entry in known if entry.kind == "signal" and entry.passages]
        self._gave_way: dict[str, list[Entry]] = {}
        for entry in reversed(known):
            homes = {passage.note for passage in entry.passages} | {relation.target for relation in entry.relations}
            for note in homes if record.state(entry.id) != "returned" and entry.kind != "signal" else ():
                self._gave_way.setdefault(note, []).append(entry)

    def of(self, revision: Revision, note: Note) -> list[Origin]:
        found = []
        for section in (block for block in note.root.walk() if block.kind == "section"):
            blocks = [self._origin(revision, note, block) for block in section.blocks if block.kind != "rule"]
            if blocks and section.level > 1 and not status_lines.is_ours(note.lines[section.start]):
                blocks[0] = blocks[0]._replace(opening=shorten(plain(section.title), OPENING))
            for _, same in groupby(blocks, lambda origin: (origin.when, origin.replaced, origin.corrections)):
                run = list(same)
                found.append(run[0]._replace(end=run[-1].end))
        return found

    def _origin(self, revision: Revision, note: Note, block: Block) -> Origin:
        lines = note.whole(block)
        written = max(day for day, line in zip(revision.written[block.start :], lines, strict=False) if line.strip())
        replaced = tuple(self._replaced(revision.note, lines))
        status = status_lines.parse(lines[0])
        opening = f"{status.marker}: {status.title}" if status else plain(flat(lines[:3]))
        corrections = tuple(self._corrections(note, lines, written, replaced))
        return Origin(block.start, block.end, shorten(opening, OPENING), written, replaced, corrections)

    def _replaced(self, note_id: str, lines: Lines) -> Iterator[Entry]:
        """Follow a passage back through each wording that it has had."""
        if not (entries := self._gave_way.get(note_id)):
            return
        wordings = {flat([line]) for line in lines if line.strip()}
        stands_for = {status.id for line in lines if (status := status_lines.parse(line))}
        linked, said = set(LINKED.findall("\n".join(lines))), " ".join(words(flat(lines)))
        for entry in entries:
            earlier = [
                line
                for passage in entry.passages
                if passage.note == note_id and not wordings.isdisjoint(flat([new]) for new in passage.replaced_by)
                for line in passage.lines
            ]
            is_named = any(
                relation.target in linked or (relation.target == note_id and _quotes(relation.text, said))
                for relation in entry.relations
            )
            if earlier or is_named or entry.id in stands_for:
                wordings |= {flat([line]) for line in earlier if line.strip()}
                yield entry

    def _corrections(self, note: Note, lines: Lines, written: Written, replaced: Sequence[Entry]) -> Iterator[Entry]:
        """Yield what the user said, if the passage links to it, or came right after it and has most of its words."""
        linked = {relation.target for entry in replaced for relation in entry.relations}
        linked.update(LINKED.findall("\n".join(lines)))
        for signal in self.signals:
            came_soon = not written.vague and signal.day <= written.day <= signal.day + SOON
            if signal.id in linked or (came_soon and _echoes(note, lines, signal)):
                yield signal


def _quotes(opening: str, said: str) -> bool:
    """Whether a relation's quotation is from this text."""
    quoted = " ".join(words(opening))
    return bool(quoted) and quoted in said


def _echoes(note: Note, lines: Lines, signal: Entry) -> bool:
    quote = next((line for line in signal.passages[0].lines if line.startswith("“")), "")
    asked, noted = (set(similarity.content(text, note.spoken)) for text in (quote, flat(lines)))
    return len(asked & noted) >= max(2, len(asked) / 2)
