"""Signs that a piece of a finished passage is still in force. Any one of them keeps a rule from acting unasked."""

import re
from collections.abc import Iterable, Iterator
from datetime import date
from enum import Enum, auto
from typing import NamedTuple

from vaultdream.language import cues, dates, figures, vocabulary
from vaultdream.language.words import CODE_SPAN, blank_code, sentences, words
from vaultdream.markdown import links
from vaultdream.markdown.blocks import Block
from vaultdream.notes import pieces
from vaultdream.notes.note import Note
from vaultdream.notes.pieces import Piece

FIRM = {"rule": "a rule", "open": "open work", "dead_end": "a dead end"}
POINTER_AHEAD = "a next step"
NARRATION = 0.5  # The least `cues.storyness` of a sentence that tells what happened.
FEWEST_WORDS = 3  # Fewer state nothing.
NOTHING = re.compile(r"(?i)\W*(?:0|none|n/a|nothing|no)\b")  # As in "Open issues: 0".
SETTING = re.compile(
    r"(?i)\b(?:set|raised|lowered|increased|reduced|bumped|pinned|capped|tuned)\b.{0,60}\b(?:to|at) `?\d"
)
COMMAND = re.compile(r"[\w./-]+ .*(?<= )--?[a-zA-Z]")


class Genre(Enum):
    """What kind of passage is read. The further back it is known to lie, the less it takes to count as history."""

    MARKED = auto()  # Every sentence has to tell what happened, or stand under a label such as "Symptom".
    TICKED = auto()  # Its items are worded as tasks, so an order is no sign.
    LOG = auto()  # Newer entries have overtaken its states, tallies and next steps.
    OLD_LOG = auto()  # And its remarks on open work too.

    @property
    def is_log(self) -> bool:
        return self in (Genre.LOG, Genre.OLD_LOG)


class Sign(NamedTuple):
    what: str
    quote: str
    is_firm: bool  # The text says itself that it is in force. Otherwise it only may be.


def is_labelled_live(note: Note, piece: Piece, genre: Genre) -> bool:
    """Tell whether the writer set a piece apart as something that outlives the story, such as "Lesson" or "Next"."""
    first = piece.blocks[0]
    if cues.OPEN_BOX.match(first.text) and len(piece.blocks) == 1:
        return True
    value = cues.lead_in(first.text)[1] if not first.level else "".join(block.text for block in first.blocks[:1])
    if NOTHING.match(value) and len(list(piece.walk())) <= 1 + bool(first.level) and len(words(value)) <= 6:
        return False
    if genre.is_log and _is_overtaken(piece.label, note):
        return False
    return bool(piece.label) and (_is_next(piece.label, note) or cues.is_live_label(piece.label, note.spoken))


def strongest(note: Note, piece: Piece, genre: Genre, today: date, is_told: bool = False) -> Sign | None:
    """Return a piece's strongest sign, a firm one first. With `is_told`, a heading such as "Root cause" is over it."""
    is_told = is_told or _is_told(piece.label, note)
    found = [sign for block in piece.blocks for sign in _in_block(note, block, genre, today, is_told)]
    prose = " ".join(blank_code(block.text, " ") for block in piece.walk() if block.kind in ("paragraph", "item"))
    if vocabulary.is_foreign(prose, note.spoken):
        found.append(Sign("a language that vaultdream cannot read", prose, is_firm=False))
    return max(found, key=lambda sign: (sign.is_firm, sign.what == POINTER_AHEAD), default=None)


def reopens(note: Note, piece: Piece) -> bool:
    """Tell whether a piece takes back its passage's marker. A lesson such as "if it comes back" does not."""
    first = piece.blocks[0]
    return cues.read(first.text, note.spoken).has("reopened") and not pieces.is_lesson(first, note.spoken)


def count_in(note: Note, found: Iterable[Piece]) -> int:
    """Count the sentences that have any word of a rule, a decision, a dead end or open work, however weak."""
    texts = (block.title or block.text for piece in found for block in piece.walk() if block.kind != "code")
    said = (cues.read(sentence, note.spoken) for text in texts for sentence in sentences(text))
    return sum(reading.has(*cues.LIVE, *cues.WEAK, "left_over", "choice", "trouble") for reading in said)


def _in_block(note: Note, block: Block, genre: Genre, today: date, is_told: bool) -> Iterator[Sign]:
    label = pieces.label_of(block)
    if genre.is_log and _is_overtaken(label, note):
        return
    is_told = is_told or _is_told(label, note)
    is_past_use = (
        genre is Genre.OLD_LOG and not cues.OPEN_BOX.match(block.text) and not pieces.is_lesson(block, note.spoken)
    )
    if not is_past_use and is_labelled_live(note, Piece((block,)), genre):
        yield Sign("a lesson or open work", block.title or block.text, is_firm=True)
    elif block.kind in ("code", "table") and genre is Genre.MARKED and not is_told:
        yield Sign("code" if block.kind == "code" else "a table", block.text, is_firm=False)
    if block.kind in ("paragraph", "item", "quote", "table"):
        is_ledger = genre is Genre.MARKED and cues.is_story_label(label, note.spoken, "ledger_label")
        for sentence in sentences(block.text):
            if sign := _in_sentence(note, sentence.strip(), Genre.OLD_LOG if is_ledger else genre, today, is_told):
                yield sign
    for child in block.children:
        yield from _in_block(note, child, genre, today, is_told)


def _in_sentence(note: Note, sentence: str, genre: Genre, today: date, is_told: bool) -> Sign | None:
    spoken, reading = note.spoken, cues.read(sentence, note.spoken)
    label, rest = cues.lead_in(sentence)
    if label and NOTHING.match(rest) and cues.read(label, spoken).has("open_label"):
        return None
    if not genre.is_log and cues.POINTS_AHEAD.match(sentence):
        return Sign(POINTER_AHEAD, sentence, is_firm=True)
    if kind := _says_it_holds(sentence, spoken, genre):
        return Sign(FIRM[kind], sentence, is_firm=True)
    if any(day > today for day in dates.full_dates(sentence)):
        return Sign("a day that is still to come", sentence, is_firm=True)
    if reading.has("reopened") and genre is not Genre.OLD_LOG:
        return Sign("work that was reopened", sentence, is_firm=True)
    if any(link.wiki or links.local_path(link, note.path) for link in links.find(sentence)):
        return Sign("a link to another note", sentence, is_firm=False)
    if genre is Genre.OLD_LOG:
        return None
    if genre in (Genre.TICKED, Genre.LOG):
        return Sign("a rule or open work", sentence, is_firm=False) if reading.has(*cues.WEAK) else None
    if reading.has("choice"):
        return Sign("a decision", sentence, is_firm=False)
    if SETTING.search(sentence):
        return Sign("a setting", sentence, is_firm=False)
    if any(COMMAND.match(span[2]) for span in CODE_SPAN.finditer(sentence)) and not figures.has_test_results(sentence):
        return Sign("a command", sentence, is_firm=False)
    if is_told:
        return Sign("open work", sentence, is_firm=False) if reading.has("left_over") else None
    if kind := cues.in_force(sentence, spoken):
        return Sign(FIRM[kind], sentence, is_firm=False)
    if len(words(rest)) >= FEWEST_WORDS and not _narrates(sentence, spoken):
        return Sign("a statement that may still hold", sentence, is_firm=False)
    return None


def _says_it_holds(sentence: str, spoken: cues.Spoken, genre: Genre) -> str:
    """Return "rule", "open" or "dead_end" if a sentence says that it is one.

    In an old log, "callbacks never fire" describes that day and is no rule.
    """
    if genre is not Genre.OLD_LOG:
        return cues.in_force(sentence, spoken, plainly=True)
    if cues.NAMES_OPEN_WORK.match(sentence.lstrip("*")):
        return "open"
    for clause in re.split(r"[:;,—(] ?", sentence):
        reading = cues.read(clause, spoken)
        for hit in reading.hits:
            describes = hit.start > 0 and reading.words[hit.start] in ("never", "always") and not reading.has("teller")
            if hit.kind in ("rule", "dead_end") and not describes:
                return hit.kind
    return ""


def _narrates(sentence: str, spoken: cues.Spoken) -> bool:
    past, present = cues.tenses(sentence, spoken)
    return cues.storyness(sentence, spoken) >= NARRATION and (past > present or not present)


def _is_told(label: str, note: Note) -> bool:
    return bool(label) and cues.is_story_label(label, note.spoken)


def _is_overtaken(label: str, note: Note) -> bool:
    """Tell whether a label marks a next step or a tally such as "Open issues", which a log's next entry replaces."""
    return _is_next(label, note) or cues.read(label, note.spoken).is_just("ledger_label")


def _is_next(label: str, note: Note) -> bool:
    reading = cues.read(label, note.spoken)
    return reading.has("next_label") and len(reading.words) <= 6 and not reading.has("rule")
