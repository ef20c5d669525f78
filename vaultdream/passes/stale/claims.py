"""A note as single sentences, each with its place and with whether it speaks of how things are now."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from vaultdream.language import cues, dates
from vaultdream.language.words import blank_code, ends_in_a_colon, flat, sentences
from vaultdream.markdown import links
from vaultdream.markdown.blocks import Block
from vaultdream.notes import status_lines
from vaultdream.notes.note import Note
from vaultdream.passes.stale import wording

OUTDATED = re.compile(r" \(outdated since \d{4}-\d\d-\d\d\)")
UNSAID = re.compile(rf"~~.{{1,2000}}?~~|<!--.{{0,2000}}?-->|{OUTDATED.pattern}", re.S)
FILE_OR_NAME = re.compile(r"(?<![\w./-])[\w-]++(?:[./][\w-]++)++|(?<!\w)[^\W_]++(?:_++[^\W_]++)++")
LONGEST_LABEL = 8  # Words.
DESCRIPTION = re.compile(r"\s*description:")


class Claim(NamedTuple):
    """A sentence, a table row or a line of code. `text` keeps its line breaks, and starts at `line` and `column`."""

    text: str
    line: int
    column: int
    block: Block
    headings: tuple[str, ...]  # The headings and lead-ins that it stands under, outermost first.

    @property
    def is_code(self) -> bool:
        return self.block.kind == "code"

    @property
    def prose(self) -> str:
        return prose_of(self.text)

    def place(self, offset: int) -> tuple[int, int]:
        """Return the line and column in the note of an offset in the text."""
        before = self.text[:offset]
        if "\n" not in before:
            return self.line, self.column + offset
        return self.line + before.count("\n"), len(before.rpartition("\n")[2])


@lru_cache(maxsize=256)
def prose_of(text: str) -> str:
    """Blank out code and file names, since `legacy/old.py` does not say that anything is old. Offsets hold."""
    return FILE_OR_NAME.sub(lambda name: name[0] if name[0] == "e.g" else "X" * len(name[0]), blank_code(text, "X"))


@lru_cache(maxsize=256)
def of(note: Note) -> tuple[Claim, ...]:
    """Return all that a note says, less hidden text, struck text and vaultdream's own lines and marks."""
    lines = (line for line in range(note.root.start) if DESCRIPTION.match(note.lines[line]))
    descriptions = (Block("description", line, line + 1, line + 1) for line in lines)
    return (*(claim for block in descriptions for claim in _in_block(note, block, ())), *_below(note, note.root, ()))


def is_listed_as_gone(claim: Claim) -> bool:
    """Tell whether the heading or lead-in right above a sentence, or its own label, says that things have gone."""
    labels = (*claim.headings[-1:], cues.lead_in(claim.block.text)[0])
    return any(len(label.split()) <= LONGEST_LABEL and wording.GONE.occur_in(prose_of(label)) for label in labels)


def tells_of_the_past(claim: Claim, note: Note) -> bool:
    """A rule or open work is always about today. In an account of finished work, little else is."""
    text = wording.WHEREABOUTS.sub("", flat([claim.text]))
    if not claim.is_code and cues.in_force(text, note.spoken, plainly=True):
        return False
    whole = note.description if claim.block.kind == "description" else text
    is_dated_and_done = dates.full_dates(prose_of(whole)) and cues.read(whole, note.spoken).has("done")
    is_ticked_off = claim.block.kind == "item" and cues.TICK.search(claim.block.text)
    if is_dated_and_done or _is_a_retrospective(note):
        return True
    if wording.LASTING.occur_in(claim.prose):
        return False
    if is_ticked_off and not note.is_rule:
        return True
    past, present = (0, 0) if claim.is_code else cues.tenses(text, note.spoken)
    if not is_in_an_account(claim, note):
        is_an_anecdote = not present and cues.read(text, note.spoken).has("teller")
        return past > present and (is_an_anecdote or cues.storyness(text, note.spoken) >= cues.PLAINLY_PAST)
    is_led_in = any(ends_in_a_colon(lead) and cues.tenses(lead, note.spoken)[1] for lead in claim.headings[-1:])
    return bool(past) or not (present or is_led_in or cues.in_force(text, note.spoken))


def is_in_an_account(claim: Claim, note: Note) -> bool:
    """Tell whether a sentence stands in a retrospective, a session's log or work that is marked as finished."""
    if _is_a_retrospective(note):
        return True
    if note.is_rule:
        return False
    titles = (*claim.headings, cues.lead_in(claim.block.text)[0])
    return bool(cues.TICK.search(claim.block.text[:6])) or any(
        cues.marker(title, note.spoken) or (dates.full_dates(title) and cues.read(title, note.spoken).has("session"))
        for title in titles
    )


def _is_a_retrospective(note: Note) -> bool:
    return cues.read(links.stem(note.path).replace("_", " "), note.spoken).has("retro")


def _below(note: Note, parent: Block, headings: tuple[str, ...]) -> Iterator[Claim]:
    lead_in: tuple[str, ...] = ()
    for block in parent.children:
        if block.kind in ("paragraph", "section"):
            lead_in = ()
        yield from _in_block(note, block, (*headings, *lead_in))
        yield from _below(note, block, (*headings, *lead_in, block.title or block.text))
        if block.kind == "paragraph" and ends_in_a_colon(block.text):
            lead_in = (sentences(block.text)[-1],)


def _in_block(note: Note, block: Block, headings: tuple[str, ...]) -> Iterator[Claim]:
    lines = [
        "" if line in note.hidden or status_lines.is_ours(note.lines[line]) else note.lines[line]
        for line in range(block.start, block.body)
    ]
    whole = Claim(UNSAID.sub(_blanks, "\n".join(lines)), block.start, 0, block, headings)
    is_by_line = block.kind in ("code", "table")
    offset = 0
    for piece in re.split(r"(?<=\n)", whole.text) if is_by_line else sentences(whole.text):
        if piece.strip():
            yield Claim(piece, *whole.place(offset), block, headings)
        offset += len(piece)


def _blanks(match: re.Match[str]) -> str:
    return re.sub(r"[^\n]", " ", match[0])
