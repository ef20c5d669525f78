"""Paragraphs and list items as statements that can be compared: what each says, where, and since when."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from functools import cached_property

from vaultdream.model import Edit, Lines, Passage
from vaultdream.passes.memory import Memory, When
from vaultdream.text import cues, dates, status
from vaultdream.text.blocks import Block
from vaultdream.text.note import Note
from vaultdream.text.words import plain, words

SUBJECTLESS = ("filler", "session", "live_label", "rule_label", "next_label", "date_label", "rule")


@dataclass(frozen=True, eq=False)
class Statement:
    note: Note
    block: Block
    parent: Block
    sections: tuple[Block, ...]  # From the whole note down to the nearest heading.
    lead: str  # The paragraph that introduces its list, if there is one.
    written: date

    @property
    def section(self) -> Block:
        return self.sections[-1]

    @property
    def lines(self) -> Lines:
        return self.note.whole(self.block)

    @cached_property
    def text(self) -> str:
        return self.note.text(self.block)

    @cached_property
    def words(self) -> list[str]:
        return words(self.text)

    @cached_property
    def day(self) -> date | None:
        """The day on the nearest dated heading."""
        for section in reversed(self.sections):
            if found := dates.in_heading(section.title, self.written, self.note.days):
                return found[-1].day
        return None

    @cached_property
    def subject(self) -> frozenset[str]:
        """What the headings above it are about, apart from dates and words such as "Notes"."""
        about: set[str] = set()
        for section in self.sections:
            if section is not self.note.top:
                title = dates.without(plain(section.title), self.written)
                reading = cues.read(title, self.note.spoken)
                generic = {
                    at
                    for hit in reading.hits
                    if hit.kind in SUBJECTLESS
                    for at in range(hit.start, hit.end + (hit.kind == "session"))
                }
                about.update(word for at, word in enumerate(reading.words) if at not in generic)
        return frozenset(about)

    @property
    def stands_alone(self) -> bool:
        """It reads the same wherever it stands."""
        leans = cues.read(self.text, self.note.spoken).starts("refers_back")
        return (
            not self.lead
            and not leans
            and (self.parent.kind == "section" or bool(status.parse(self.note.lines[self.parent.start])))
        )

    @cached_property
    def span(self) -> Block:
        """Its block, or its whole section if that would be left empty."""
        alone = self.section.children == (self.block,) and self.section is not self.note.top and self.section.level
        return self.section if alone else self.block

    @property
    def removal(self) -> Edit:
        return Edit(self.note.path, self.span.start, self.span.end)

    def may_leave(self, memory: Memory) -> bool:
        numbered = self.lines[0].lstrip()[:1].isdigit()  # A step of a procedure can be there twice on purpose.
        introduces = bool(self.block.children) or self.text.rstrip("*").endswith((":", "："))
        return memory.may_edit(self.note) and not (
            numbered or introduces or memory.held(self.note, self.span.start, self.span.end)
        )

    def passage(self, memory: Memory) -> tuple[Passage]:
        return memory.passage(self.note, self.span.start, self.span.end)

    def when(self, memory: Memory) -> When:
        return (
            When(self.day)
            if self.day and self.day <= memory.today
            else memory.written(self.note, self.block.start, self.block.end)
        )


def of(memory: Memory) -> Iterator[Statement]:
    for _, note in sorted(memory.notes.items()):
        if not note.private:
            yield from memory.per_note(_of_note, note)


def _of_note(memory: Memory, note: Note) -> list[Statement]:
    written = memory.written(note, 0, len(note.lines)).day

    def walk(parent: Block, sections: tuple[Block, ...]) -> Iterator[Statement]:
        lead = ""
        for block in parent.children:
            ours = status.is_ours(note.lines[block.start])
            if (
                block.kind in ("paragraph", "item")
                and not ours
                and note.hidden.isdisjoint(range(block.start, block.end))
            ):
                yield Statement(note, block, parent, sections, lead if block.kind == "item" else "", written)
            if block.kind != "item":
                text = note.text(block) if block.kind == "paragraph" else ""
                lead = (
                    text
                    if text.rstrip("*").endswith((":", "：")) or (text.startswith("**") and text.endswith("**"))
                    else ""
                )
            yield from walk(block, (*sections, block) if block.kind == "section" else sections)

    return list(walk(note.root, (note.root,)))
