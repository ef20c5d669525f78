"""A note as a model is shown it: redacted, without pinned text, and with a number before each sentence to label."""

import re
from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from vaultdream.language import dates
from vaultdream.language.words import count, shorten, words
from vaultdream.markdown import frontmatter, links
from vaultdream.notes import status_lines
from vaultdream.notes.note import Note
from vaultdream.passes.memory import Memory, When
from vaultdream.passes.stories import labels
from vaultdream.passes.stories.labels import Labelled

SHEET = 16_000  # Characters. A longer note is shown in parts.
LONGEST = 6_000  # A longer fence or sentence is shown cut short, and so cannot be labelled.
NEWER_NOTES = 3
LEFT_OUT = "⟨left out⟩"
CONTEXT = "{-} "  # Where a numbered sentence ends, and text that has its label follows.
NUMBER = re.compile(r"\{(\d+)\}")


class Sheet(NamedTuple):
    day: date
    text: str
    keys: list[str]  # Of its numbered sentences, in order.


class Piece(NamedTuple):
    text: str
    key: str = ""  # If it is to be labelled.


def sheets(memory: Memory) -> list[Sheet]:
    """All that has a sentence with no label, oldest note first."""
    days = {note: _newest_day(memory, note) for note in memory.editable}
    return [sheet for note in sorted(days, key=days.__getitem__) for sheet in _sheets(memory, note, days)]


def _sheets(memory: Memory, note: Note, days: dict[Note, When]) -> Iterator[Sheet]:
    found = labels.of(memory, note)
    if all(sentence.label for each in found.values() for sentence in each.sentences):
        return
    pages = _pages(list(_rows(note, found)))
    for number, page in enumerate(pages):
        keys, body = list[str](), ""
        for piece in page:
            if piece.key:
                keys.append(piece.key)
                body += f"{{{len(keys)}}} "
            body += NUMBER.sub(r"{ \1 }", piece.text)
        if keys:
            about = [*_about(memory, note, days), *_place(pages, number), f"Numbered: 1 to {len(keys)}."]
            yield Sheet(days[note].day, "\n".join((*about, "", body.strip("\n"))), keys)


def _rows(note: Note, found: dict[int, Labelled]) -> Iterator[list[Piece]]:
    """Each block that may leave, and each other line."""
    at = note.root.start
    while at < len(note.lines):
        if each := found.get(at):
            yield from _numbered(each)
        elif at not in note.kept:
            yield [Piece(_cut_short(_without_link(note.shown[at])) + "\n")]
        elif at - 1 not in note.kept:
            yield [Piece(f"{LEFT_OUT}\n")]
        at = each.block.body if each else at + 1


def _numbered(each: Labelled) -> Iterator[list[Piece]]:
    row = [Piece(each.parted.head)]
    for part, sentence in zip(each.parted.parts, each.sentences, strict=True):
        text = part.label * part.opens + part.text
        if sum(len(piece.text) for piece in row) > LONGEST:
            yield row
            row = []
        key = "" if sentence.label or len(text) > LONGEST else sentence.key
        ends_a_number = bool(row and row[-1].key and not key)
        row.append(Piece(CONTEXT * ends_a_number + _cut_short(text), key))
    yield [*row, Piece("\n")]


def _cut_short(text: str) -> str:
    return text if len(text) <= LONGEST else f"{text[:500]} {LEFT_OUT} "


def _without_link(line: str) -> str:
    return line[: line.rindex("[[")] + "(archived)" if status_lines.parse(line) else line


def _pages(rows: list[list[Piece]]) -> list[list[Piece]]:
    """A part ends before a heading where it can."""
    pages, size = [list[Piece]()], 0
    for row in rows:
        more = sum(len(piece.text) for piece in row)
        if size + more > SHEET or (size > 0.7 * SHEET and _is_heading(row[0])):
            pages.append([])
            size = 0
        pages[-1] += row
        size += more
    return pages


def _is_heading(piece: Piece) -> bool:
    return not piece.key and bool(re.match(r"#{1,6} ", piece.text))


def _place(pages: list[list[Piece]], number: int) -> Iterator[str]:
    if len(pages) > 1:
        yield f"This is part {number + 1} of {len(pages)}."
    before, after = (
        [shorten(piece.text.strip(), 100) for page in side for piece in page if _is_heading(piece)]
        for side in (pages[:number], pages[number + 1 :])
    )
    for side, headings in (("before", before), ("after", after)):
        some = headings if len(headings) <= 20 else [*headings[:10], "…", *headings[-10:]]
        if some:
            yield f"Headings {side} it: {' | '.join(some)}"


def _about(memory: Memory, note: Note, days: dict[Note, When]) -> Iterator[str]:
    """With the newer notes whose names are most like its own, so that an old hand-off can be told from the last."""
    yield f"File: {note.path}" + (" (the index, which the agent reads in every session)" if note.is_index else "")
    shown = _properties(note)
    yield from (f"{key.capitalize()}: {shown[key][:600]}" for key in ("name", "description", "type") if shown.get(key))
    when = days[note]
    yield f"Today is {memory.today}. The note is {'undated' if when.vague else f'from {when.day}'}."
    newer = [
        other
        for other, its in days.items()
        if its.day > when.day and not (its.vague or other.is_index or other.is_timeless)
    ]
    own = set(words(links.stem(note.path)))
    newer.sort(key=lambda other: (sum(word.isalpha() for word in own & set(words(other.path))), days[other]))
    if not when.vague:
        yield f"The folder has {count(len(newer), 'note')} with a later date{', such as:' if newer else '.'}"
    for other in reversed(newer[-NEWER_NOTES:]):
        description = shorten(_properties(other).get("description", ""), 120)
        yield f"- {other.path} ({days[other].day}) {description}".rstrip()


def _properties(note: Note) -> dict[str, str]:
    return frontmatter.properties(note.shown)


def _newest_day(memory: Memory, note: Note) -> When:
    """The last day on which it was written to. Where only its file's age tells, the last day that it names."""
    written = memory.written(note, 0, len(note.lines))
    if not written.vague:
        return written
    text = "\n".join((note.path, *(line for line in note.shown if not status_lines.is_ours(line))))
    logged = [found.day for line in note.lines if (found := status_lines.parse(line)) and found.exact]
    named = [day for day in (*dates.full_dates(text), *logged) if day <= written.day]
    return When(max(named)) if named else written
