"""Paragraphs and list items as statements that can be compared: what each says, where, and since when."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import lru_cache

from vaultdream.language import cues, dates, figures, numbered_titles, similarity
from vaultdream.language.dates import Found
from vaultdream.language.similarity import Said
from vaultdream.language.words import CODE_SPAN, blank_code, ends_in_a_colon, plain, words
from vaultdream.markdown import links
from vaultdream.markdown.blocks import Block
from vaultdream.model import Edit, Lines, Passage, Written
from vaultdream.notes import status_lines
from vaultdream.notes.note import Note
from vaultdream.passes.memory import Memory, When

MIN_WORDS, MAX_WORDS = 4, 60  # Rules about single statements say nothing about scraps or paragraphs.
FORMULA = re.compile(r"\\[a-zA-Z]{2,}[{_^ ]|\\[\[\]]|\$\$")  # A line of TeX is part of a formula, and no statement.
ENDS_IN_A_NUMBER = re.compile(
    r"^(?:[A-ZÀ-Þ]\w*+ (?:[a-z]{1,3} )?){1,6}\d[\d.]*+\W*+$"
)  # As in "Notes on Workshop 1.2".
TALLY = re.compile(
    r"(?i)\b\d[\d,]*+\+? (?:\w+ )?(?:files|lines|commits|issues|warnings|errors|cases|specs|suites|modules)\W*+(?:$|\()"
)
UNIT = re.compile(r"(?<=\d) ?[a-zA-Zµ]{1,3}\b")
SUBJECTLESS = ("filler", "session", "live_label", "rule_label", "next_label", "date_label", "rule")


@dataclass(eq=False, slots=True)
class Statement:
    """A paragraph or a list item, with its place in its note. It has slots, since there can be 100,000 of them."""

    note: Note
    block: Block
    text: str
    parent: Block
    sections: tuple[Block, ...]  # From the whole note down to the nearest heading.
    lead: str  # The paragraph that introduces its list, if there is one.
    days: Sequence[Written]  # When each line of the note was written.
    size: int = field(init=False)  # In words.
    day: date | None = field(init=False)  # Its own, or that of the nearest dated heading.
    session: int = field(init=False)  # The number that a heading above it or its note's name gives, or else 0.
    stands_alone: bool = field(init=False)  # It reads the same wherever it stands.
    # The words, numbers and code spans that carry its meaning, each once. One that is never compared has none.
    content: tuple[str, ...] = field(init=False)

    def __post_init__(self) -> None:
        self.size, self.day, self.session = len(self.words), self._nearest_day(), self._nearest_session()
        self.stands_alone = not self._leans_on_its_place()
        is_compared = 2 <= self.size <= MAX_WORDS and self.stands_alone
        self.content = similarity.content(self.undated, self.note.spoken) if is_compared else ()

    @property
    def since(self) -> Written:
        return max(self.days[self.block.start : self.block.body])

    @property
    def written(self) -> date:
        return self.since.day

    @property
    def section(self) -> Block:
        return self.sections[-1]

    @property
    def lines(self) -> Lines:
        return self.note.whole(self.block)

    @property
    def words(self) -> list[str]:
        return words(self.text)

    @property
    def said(self) -> Said:
        return similarity.said(self.undated, self.note.spoken)

    def says(self, *kinds: str) -> bool:
        """Tell whether the statement has a cue of one of these kinds."""
        return self.note.says(self.block, *kinds)

    @property
    def comparable(self) -> str:
        """The form in which exact repeats are equal. Case counts only in code, units and links: 5 MB is not 5 Mb."""
        spans = [span[0] for span in CODE_SPAN.finditer(self.text)] if "`" in self.text else ()
        return self.text.lower().rstrip(".") + "".join(
            (*spans, *UNIT.findall(self.text), *(link.target for link in links.find(self.text)))
        )

    @property
    def named(self) -> str:
        """The code span that the statement leads with, if there is one."""
        may_have = "`" in self.text and self.text.partition("`")[0].count(" ") < 8
        return similarity.named(self.undated, self.note.spoken) if may_have else ""

    @property
    def _own_day(self) -> Found | None:
        """The day that the statement leads with, or gives in brackets: "2026-06-01: ...", "Port (2026-06-01): ..."."""
        if not (self.note.days and figures.FULL_DATE.search(self.text)):
            return None
        for found in dates.find(self.text, self.written, self.note.days):
            if not self.text[: found.start].strip("*[ ") or (
                self.text[found.start - 1] == "(" and self.text[found.end : found.end + 1] == ")"
            ):
                return found
        return None

    @property
    def undated(self) -> str:
        """The text without the day that it leads with or gives in brackets."""
        found = self._own_day
        return (
            (self.text[: found.start].rstrip("([") + self.text[found.end :].lstrip(")]")).lstrip(":—- ")
            if found
            else self.text
        )

    def _nearest_session(self) -> int:
        titles = (*(section.title for section in reversed(self.sections)), links.stem(self.note.path))
        return _session_in(titles, self.note.spoken)

    def is_before(self, other: "Statement") -> bool:
        """Tell whether this is the older statement, by date, session or time of writing, and never by position."""
        if self.day and other.day and self.day != other.day:
            return self.day < other.day
        if self.session and other.session and self.session != other.session:
            return self.session < other.session
        if self.day:
            return not other.day and other.since.sure and self.day < other.written
        if other.day:
            return self.written < other.day
        return self.written < other.written and not other.since.vague

    def _nearest_day(self) -> date | None:
        if own := self._own_day:
            return own.day
        for section in reversed(self.sections):
            if found := dates.in_heading(section.title, self.written, self.note.days):
                return found[-1].day
        return None

    @property
    def subject(self) -> frozenset[str]:
        """The words of the headings above the statement, apart from dates and words such as "Notes"."""
        about: set[str] = set()
        for section in self.sections:
            if section != self.note.top:
                title = dates.without(plain(section.title), self.written)
                reading = cues.read(title, self.note.spoken)
                generic = {
                    at
                    for hit in reading.hits
                    if hit.kind in SUBJECTLESS and (hit.kind != "session" or reading.has("diary"))
                    for at in range(hit.start, hit.end + (hit.kind == "session"))
                }
                about.update(word for at, word in enumerate(reading.words) if at not in generic)
        return frozenset(about)

    @property
    def next_label(self) -> str:
        """The label that makes the statement a pointer to what comes next, such as "Next batch (2026-06-01)"."""
        if not self.says("next_label"):
            return ""
        label, colon, _ = self.undated.replace("**", "").replace("：", ":").partition(":")
        bare = cues.read(dates.without(label, self.written) if colon and len(label) < 60 else "", self.note.spoken)
        return label if bare.starts("next_label") and len(bare.words) <= 4 and not bare.has("rule") else ""

    @property
    def is_a_record(self) -> bool:
        """Whether the statement reports on one occasion, as a title, a tally or a field of a session does.

        No later statement replaces such a record.
        """
        label, rest = cues.lead_in(self.undated)
        spoken = self.note.spoken
        is_a_field = cues.is_story_label(label, spoken, "ledger_label") or cues.is_story_label(
            label, spoken, "title_label"
        )
        is_a_title = not label and not any(cues.tenses(rest, spoken)) and bool(ENDS_IN_A_NUMBER.search(rest))
        return is_a_field or is_a_title or bool(figures.TEST_COUNT.search(self.text) or TALLY.search(self.text))

    def _leans_on_its_place(self) -> bool:
        """Tell whether the statement needs the text around it, or points to a note and so repeats it on purpose."""
        if "[" in self.text[:30] and (link := links.LINK.search(blank_code(self.text))) and link.start() < 30:
            return True
        if self.lead or (self.parent.kind != "section" and not status_lines.parse(self.note.lines[self.parent.start])):
            return True
        return self.says("refers_back") and cues.read(self.text, self.note.spoken).starts("refers_back")

    @property
    def span(self) -> Block:
        """The block that leaves with the statement: its own, or its whole section if that would be left empty."""
        alone = self.section.children == (self.block,) and self.section != self.note.top and self.section.level
        return self.section if alone else self.block

    @property
    def removal(self) -> Edit:
        return Edit(self.note.path, self.span.start, self.span.end)

    def may_leave(self, memory: Memory) -> bool:
        numbered = self.lines[0].lstrip()[:1].isdigit()  # A step of a procedure can be there twice on purpose.
        introduces = bool(self.block.children) or ends_in_a_colon(self.text)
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


def of(memory: Memory, notes: Iterable[Note] | None = None) -> Iterator[Statement]:
    """Yield the statements of these notes, or of all notes, leaving out the notes that are compared with no other."""
    for note in memory.in_order if notes is None else notes:
        # A read-only note may belong to another project too, so nothing gives way to what it says.
        if not (note.private or note.file.read_only or memory.is_daily(note.path)):
            yield from in_note(memory, note)


def saying(memory: Memory, *kinds: str) -> Iterator[Statement]:
    """Yield the statements that have a cue of one of these kinds."""
    notes = (note for note in memory.in_order if not note.private and note.blocks_with(*kinds))
    return (statement for statement in of(memory, notes) if statement.says(*kinds))


def in_note(memory: Memory, note: Note) -> list[Statement]:
    return memory.per_note(_of_note, note)


def _of_note(memory: Memory, note: Note) -> list[Statement]:
    return list(_walk(note, note.root, (note.root,), memory.tracker.revision(note).written))


def _walk(note: Note, parent: Block, sections: tuple[Block, ...], days: Sequence[Written]) -> Iterator[Statement]:
    lead = ""
    for block in parent.children:
        text = block.text
        if _is_a_statement(note, block):
            yield Statement(note, block, text, parent, sections, lead if block.kind == "item" else "", days)
        if block.kind != "item":
            introduces = block.kind == "paragraph" and (ends_in_a_colon(text) or text[:2] == "**" == text[-2:])
            lead = text if introduces else ""
        if block.children:
            yield from _walk(note, block, (*sections, block) if block.kind == "section" else sections, days)


def _is_a_statement(note: Note, block: Block) -> bool:
    """Tell whether a block is prose that the agent wrote, with no secret in it."""
    return (
        block.kind in ("paragraph", "item")
        and not FORMULA.search(block.text)
        and not status_lines.is_ours(note.lines[block.start])
        and block.start not in note.promoted
        and not (note.hidden and note.hidden.intersection(range(block.start, block.end)))
    )


@lru_cache(maxsize=4096)
def _session_in(titles: tuple[str, ...], spoken: cues.Spoken) -> int:
    return next((found.number for title in titles if (found := numbered_titles.session(title, spoken))), 0)
