"""Paragraphs and list items as statements that can be compared: what each says, where, and since when."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple
from zlib import crc32

from vaultdream.lazy import cached_property
from vaultdream.model import Edit, Lines, Passage, Written
from vaultdream.passes.memory import Memory, When
from vaultdream.text import languages, memo
from vaultdream.text.markdown import links
from vaultdream.text.markdown.blocks import Block
from vaultdream.text.meaning import comparing, cues, dates, figures, numbering
from vaultdream.text.meaning.comparing import Said
from vaultdream.text.meaning.dates import Found
from vaultdream.text.note import Note
from vaultdream.text.ours import status
from vaultdream.text.patterns import lazily
from vaultdream.text.words import CODE_SPAN, blank_code, ends_in_a_colon, plain, words

MIN_WORDS, MAX_WORDS = 4, 60  # Rules about single statements say nothing about scraps or paragraphs.
ANY_DAY = date(2024, 12, 31)  # A sketch has no dates, so it does not matter when the note was written.
FORMULA = lazily(r"\\[a-zA-Z]{2,}[{_^ ]|\\[\[\]]|\$\$")  # A line of TeX is part of a formula, and no statement.
ENDS_IN_A_NUMBER = lazily(r"^(?:[A-ZÀ-Þ]\w*+ (?:[a-z]{1,3} )?){1,6}\d[\d.]*+\W*+$")  # As in "Notes on Workshop 1.2".
TALLY = lazily(
    r"(?i)\b\d[\d,]*+\+? (?:\w+ )?(?:files|lines|commits|issues|warnings|errors|cases|specs|suites|modules)\W*+(?:$|\()"
)
UNIT = lazily(r"(?<=\d) ?[a-zA-Zµ]{1,3}\b")
SUBJECTLESS = ("filler", "session", "live_label", "rule_label", "next_label", "date_label", "rule")


@dataclass(eq=False)
class Statement:
    note: Note
    block: Block
    text: str
    parent: Block
    sections: tuple[Block, ...]  # From the whole note down to the nearest heading.
    lead: str  # The paragraph that introduces its list, if there is one.
    days: Sequence[Written]  # Of the note's lines.

    @cached_property
    def since(self) -> Written:
        return max(self.days[self.block.start : self.block.body], default=Written(ANY_DAY))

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
    def size(self) -> int:
        return self.note.glance.sizes[self.block.start]

    @property
    def said(self) -> Said:
        return comparing.said(self.undated, self.note.spoken)

    def says(self, kind: str) -> bool:
        """It is one of the kinds that a glance looks for."""
        return self.note.glance.at(self.block, kind) and cues.read(self.text, self.note.spoken).has(kind)

    @property
    def comparable(self) -> str:
        """For exact repeats. In code `-f` and `-F` are two things, and so are 5 MB and 5 Mb."""
        spans = [span[0] for span in CODE_SPAN.finditer(self.text)] if "`" in self.text else ()
        return self.text.lower().rstrip(".") + "".join(
            (*spans, *UNIT.findall(self.text), *(link.target for link in links.find(self.text)))
        )

    @property
    def checksum(self) -> int:
        return crc32(self.text.lower().rstrip(".").encode(errors="replace"))

    @property
    def named(self) -> str:
        """The code span that it leads with."""
        may_have = "`" in self.text and self.text.partition("`")[0].count(" ") < 8
        return comparing.named(self.undated, self.note.spoken) if may_have else ""

    @property
    def may_be_a_dead_end(self) -> bool:
        glance = self.note.glance
        return glance.at(self.block, "dead_end") or glance.at(self.section, "dead_end")

    @property
    def _own_day(self) -> Found | None:
        """A day that it leads with, or gives in brackets: "2026-06-01: ...", "Port (2026-06-01): ..."."""
        has_one = self.note.days and figures.FULL_DATE.search(self.text)
        for found in dates.find(self.text, self.written, self.note.days) if has_one else ():
            if not self.text[: found.start].strip("*[ ") or (
                self.text[found.start - 1] == "(" and self.text[found.end : found.end + 1] == ")"
            ):
                return found
        return None

    @property
    def undated(self) -> str:
        found = self._own_day
        return (
            (self.text[: found.start].rstrip("([") + self.text[found.end :].lstrip(")]")).lstrip(":—- ")
            if found
            else self.text
        )

    @cached_property
    def session(self) -> int:
        numbers = (
            numbering.session(title, self.note.spoken)
            for title in (*(section.title for section in reversed(self.sections)), links.stem(self.note.path))
        )
        return next((number[1] for number in numbers if number), 0)

    def is_before(self, other: "Statement") -> bool:
        """By date, sequence number or time of writing, and never by position."""
        if self.day and other.day and self.day != other.day:
            return self.day < other.day
        if self.session and other.session and self.session != other.session:
            return self.session < other.session
        if self.day or other.day:
            return bool(other.day and not self.day and self.since.day < other.day) or bool(
                self.day and not other.day and other.since.sure and self.day < other.since.day
            )
        return self.since.day < other.since.day and not other.since.vague

    @cached_property
    def day(self) -> date | None:
        """Its own day, or that of the nearest dated heading."""
        if self._own_day:
            return self._own_day.day
        for section in reversed(self.sections):
            if found := dates.in_heading(section.title, self.written, self.note.days):
                return found[-1].day
        return None

    @cached_property
    def subject(self) -> frozenset[str]:
        """What the headings above it are about, apart from dates and words such as "Notes"."""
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

    @cached_property
    def next_label(self) -> str:
        """The label that makes it a pointer to what comes next, with its date if it has one: "Next batch
        (2026-06-01)".
        """
        if not self.note.glance.at(self.block, "next_label"):
            return ""
        label, colon, _ = self.undated.replace("**", "").replace("：", ":").partition(":")
        bare = cues.read(dates.without(label, self.written) if colon and len(label) < 60 else "", self.note.spoken)
        return label if bare.starts("next_label") and len(bare.words) <= 4 and not bare.has("rule") else ""

    @property
    def is_a_record(self) -> bool:
        """Whether it reports on one occasion, as a title, a tally or a field of a session does.

        No later one replaces it.
        """
        label, rest = cues.lead_in(self.undated)
        spoken = self.note.spoken
        is_a_field = cues.is_story_label(label, spoken, "ledger_label") or cues.is_story_label(
            label, spoken, "title_label"
        )
        is_a_title = not label and not any(cues.tenses(rest, spoken)) and bool(ENDS_IN_A_NUMBER.search(rest))
        return is_a_field or is_a_title or bool(figures.TEST_COUNT.search(self.text) or TALLY.search(self.text))

    @property
    def stands_alone(self) -> bool:
        """It reads the same wherever it stands. A pointer does not: it repeats its note on purpose."""
        if "[" in self.text[:30] and (link := links.LINK.search(blank_code(self.text))) and link.start() < 30:
            return False
        if self.lead or (self.parent.kind != "section" and not status.parse(self.note.lines[self.parent.start])):
            return False
        may_lean = languages.may_start("refers_back", words(self.text[:40]))
        return not (may_lean and cues.read(self.text, self.note.spoken).starts("refers_back"))

    @cached_property
    def span(self) -> Block:
        """Its block, or its whole section if that would be left empty."""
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


class Sketch(NamedTuple):
    """Enough of a note's statements, in their order, to tell without parsing it whether any is like another."""

    compared: Sequence[int]  # The places of those that are short and stand alone.
    sizes: Sequence[int]  # How many content words each of these has.
    content: "array[int]"  # A checksum of each such word.
    texts: Sequence[int]  # A checksum of each that could be repeated exactly.
    working: tuple[str, ...]  # The code spans that they lead with, where they may tell of a success.
    dead_ends: tuple[str, ...]  # And of a dead end.
    is_dated: bool  # If not, none has a day or a session.


def of(memory: Memory, notes: Iterable[Note] | None = None) -> Iterator[Statement]:
    """By default, those of all notes."""
    for note in _compared(memory, memory.in_order if notes is None else notes):
        yield from memory.per_note(_of_note, note)


def in_note(memory: Memory, note: Note) -> list[Statement]:
    return memory.per_note(_of_note, note)


def sketches(memory: Memory) -> dict[Note, Sketch]:
    return memory.per_state(_sketches)


def _sketches(memory: Memory) -> dict[Note, Sketch]:
    notes = _compared(memory, memory.in_order)
    return {note: note.fact(_sketch, note.hidden) for note in notes}


@memo.discreet
def _sketch(note: Note, hidden: frozenset[int]) -> Sketch:
    compared, sizes, content, texts = [], [], list[str](), array("I")
    working, dead_ends, is_dated, glance = set(), set(), False, note.glance
    for at, each in enumerate(_walk(note, note.root, (note.root,), ())):
        size, undated = glance.sizes[each.block.start], each.undated
        is_dated |= undated != each.text
        if 2 <= size <= MAX_WORDS and each.stands_alone and (found := comparing.content(undated, note.spoken)):
            compared.append(at)
            sizes.append(len(found))
            content += found
        if size >= MIN_WORDS:
            texts.append(each.checksum)
        if size <= MAX_WORDS and "`" in undated:
            working |= {each.named} if glance.at(each.block, "success") else set()
            dead_ends |= {each.named} if each.may_be_a_dead_end else set()
    headings = (block.title for block in note.root.walk() if block.level)
    is_dated |= bool(any(map(figures.DIGIT.search, headings)) or numbering.session(links.stem(note.path), note.spoken))
    checksums = array("I", map(crc32, "\0".join(content).encode(errors="replace").split(b"\0")) if content else ())
    return Sketch(
        tuple(compared), tuple(sizes), checksums, texts, tuple(working - {""}), tuple(dead_ends - {""}), is_dated
    )


def span_of_days(memory: Memory, note: Note) -> tuple[date, date] | tuple[None, None]:
    """The first on which a line was written, and the last that is known. None if it has days of its own."""
    if sketches(memory)[note].is_dated:
        return None, None
    written = set(memory.tracker.revision(note).written)
    return min(written).day, max((each.day for each in written if not each.vague), default=date.min)


def _compared(memory: Memory, notes: Iterable[Note]) -> Iterator[Note]:
    """A read-only note may belong to another project too, so nothing gives way to what it says."""
    return (note for note in notes if not (note.private or note.file.read_only or memory.is_daily(note.path)))


def _of_note(memory: Memory, note: Note) -> list[Statement]:
    return list(_walk(note, note.root, (note.root,), memory.tracker.revision(note).written))


def _walk(note: Note, parent: Block, sections: tuple[Block, ...], days: Sequence[Written]) -> Iterator[Statement]:
    lead, lines, promoted, hidden = "", note.lines, note.promoted, note.hidden
    for block in parent.children:
        kind, start, _, end, children, _, _, text = block
        if (
            kind in ("paragraph", "item")
            and not FORMULA.search(text)
            and not (
                status.is_ours(lines[start])
                or start in promoted
                or (hidden and not hidden.isdisjoint(range(start, end)))
            )
        ):
            yield Statement(note, block, text, parent, sections, lead if kind == "item" else "", days)
        if kind != "item":
            introduces = kind == "paragraph" and (ends_in_a_colon(text) or text[:2] == "**" == text[-2:])
            lead = text if introduces else ""
        if children:
            yield from _walk(note, block, (*sections, block) if kind == "section" else sections, days)
