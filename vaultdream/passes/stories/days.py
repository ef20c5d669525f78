"""The day on which a story happened."""

from collections.abc import Iterator, Sequence
from datetime import date

from vaultdream.language import cues, dates
from vaultdream.language.words import sentences, words
from vaultdream.markdown.blocks import Block
from vaultdream.notes import pieces
from vaultdream.notes.note import Note
from vaultdream.passes.memory import Memory, When
from vaultdream.passes.stories import markers


def when(memory: Memory, note: Note, blocks: Sequence[Block], above: Sequence[Block]) -> When:
    """Return the day that a passage, a heading above it, a `Date:` line or the file name gives.

    If none does, it is the day by which the passage was written.
    """
    written = memory.written(note, blocks[0].start, blocks[-1].end)
    headed = [block for block in blocks if block.level or block == blocks[0] or markers.of_block(note, block)]
    headings = [markers.heading(note, block) for block in headed]
    own = [found for title in headings for found in dates.in_heading(title, written.day, note.days)]
    places = (dates.find(place, written.day, note.days) for place in _places(note, blocks, above, memory.today))
    for found in (own, *places):
        if past := [day for day in found if day.day <= memory.today]:
            last = max(past, key=lambda day: (day.exact, day.day))
            return When(last.day, last.exact)
    return written


def is_recent(memory: Memory, note: Note, blocks: Sequence[Block], happened: When) -> bool:
    """Tell whether a passage happened, or names a day, within the days for which finished work is kept."""
    named = dates.full_dates("\n".join(note.lines[blocks[0].start : blocks[-1].end]))
    return memory.is_recent(max([happened.day, *(day for day in named if day <= memory.today)]))


def _places(note: Note, blocks: Sequence[Block], above: Sequence[Block], today: date) -> Iterator[str]:
    """Yield the texts that may hold the day, the most trustworthy first."""
    yield " ".join(markers.field(note, block, "date_label")[:60] for block in blocks)
    # The day on which one of several things was done is not that of them all.
    items = sum(block.kind == "item" and not pieces.label_of(block) for block in (*blocks, *blocks[0].children))
    is_one_thing = items < 3
    if is_one_thing:
        yield "\n".join(_telling_when(note, blocks, today, only_finishing=True))
    for section in reversed(above):
        yield section.title
        yield markers.field(note, section._replace(children=tuple(section.blocks[:4])), "date_label")[:60]
    yield note.path
    yield note.properties.get("date", "")
    if blocks[0] == note.top:
        yield note.description
    if is_one_thing:
        yield "\n".join(_telling_when(note, blocks, today, only_finishing=False))


def _telling_when(note: Note, blocks: Sequence[Block], today: date, only_finishing: bool) -> Iterator[str]:
    """Yield the sentences whose date is that of the work: they say that it was finished, or else lead with the date."""
    for block in (inner for outer in blocks for inner in outer.walk()):
        is_prose = block.kind in ("paragraph", "item", "quote") and "#^vd-" not in note.lines[block.start]
        for sentence in filter(dates.may_be_in, sentences(block.text)) if is_prose else ():
            if only_finishing:
                tells = cues.read(sentence, note.spoken).has("done", "shelved")
            else:
                tells = any(len(words(sentence[: found.start])) <= 2 for found in dates.find(sentence[:50], today))
            if tells:
                yield sentence
