"""The subject of a status line: the writer's own words, enough of them to make sense alone."""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from itertools import islice
from typing import NamedTuple

from vaultdream.language import cues, dates, figures, numbered_titles
from vaultdream.language.words import nfc, plain, sentences, whole_clauses, words
from vaultdream.markdown import links
from vaultdream.markdown.blocks import Block
from vaultdream.notes import pieces
from vaultdream.notes.note import Note
from vaultdream.passes import titles
from vaultdream.passes.stories import markers

ANY_DAY = date(2024, 12, 31)  # To cut a date out of a title, its year does not matter.
LENGTH = 120
ITEM_LENGTH = 50
HANDLE_LENGTH = 30
GENERIC = (*numbered_titles.PADDING, "story_label", "ledger_label", "step")
BEFORE_A_DATE = ("on", "am", "le", "el", "em")
HANDLE = re.compile(r"\b[A-Za-z]{1,10}-\d[\w.]*|\b[A-Za-z]{0,2}\d[\w.]*|\b[A-Z]\b")  # Such as NEW-11, F12 or 3b.
BRACKETS = re.compile(r"\s*+[(（][^()（）]{0,200}+[)）]")


class Subject(NamedTuple):
    text: str
    tells_what_happened: bool  # If not, it only says where the passage stood.


def of(note: Note, blocks: Sequence[Block], above: Sequence[Block]) -> Subject:
    """Return what a passage is about. One that its writer did not mark gets more context than its heading."""
    first = blocks[0]
    is_marked = bool((marker := markers.of_block(note, first)) and marker.is_alone)
    is_a_list = first.kind == "item" and len(blocks) > 1
    own = _steps(note, blocks) or ("" if is_a_list else _cleaned(markers.heading(note, first), note))
    session = numbered_titles.session(own, note.spoken)
    is_note = first == note.top
    is_slug = is_note and " " not in own and bool(note.description)
    if is_note and own == links.stem(note.path) and not note.description:
        own = _cleaned(re.sub(r"[_-]", " ", dates.without(own, ANY_DAY)).strip().capitalize(), note)
    enough = 2 if session or not is_marked else 1
    if _telling_words(own, note) >= enough and not is_slug:
        is_short = not is_marked and not is_note and _telling_words(own, note) <= 2
        return Subject(_joined(_context(note, above), own) if is_short else own, True)
    handle = (
        str(session)
        if session
        else own
        if HANDLE.search(BRACKETS.sub("", own)) and not is_slug and len(own) <= HANDLE_LENGTH
        else ""
    )
    told = [note.description] if is_note else []
    told.append(markers.field(note, first, "title_label"))
    is_only_a_day = bool(first.level and not own and not is_marked)
    is_prose = not (first.level or is_a_list or any(block.kind == "item" for block in blocks[1:]))
    if session or is_note or is_only_a_day or is_prose:
        told.append(_first_prose(note, first))
    for text in (_cleaned(text, note) for text in told):
        if _telling_words(text, note) >= 2 and (session or is_note or not handle):
            return Subject(_joined(handle, text), True)
    context = _context(note, () if is_note else above)
    items = "" if session or _telling_words(own, note) else _items(note, blocks)
    detail = _joined(handle, items) if items else "" if is_slug or own.startswith("(") else own
    context = "" if session and above else f"{context} {own}" if context and own.startswith("(") else context
    return Subject(_joined(context, detail) or "Untitled", bool(items or (context and not session)))


def is_bare(note: Note, block: Block) -> bool:
    """Tell whether a block's own title, such as "Step 2" or "Results", says nothing about the work."""
    return not _telling_words(_cleaned(markers.heading(note, block), note), note)


def _steps(note: Note, blocks: Sequence[Block]) -> str:
    """Return a title such as "Step 1–3" for a run of numbered steps."""
    steps = [step for block in blocks if (step := numbered_titles.step(markers.heading(note, block), note.spoken))]
    if len(steps) < 2:
        return ""
    return f"{min(steps)}–{max(steps).number}"


def _context(note: Note, above: Sequence[Block]) -> str:
    """Return what the passage is part of: the nearest heading that says something, or else what the note is called."""
    name = note.public.properties.get("name", "")
    name = name if name and "⟨" not in name else links.stem(note.path)
    name = re.sub(r"^(?:project|retro)[_-]", "", name)
    name = re.sub(r"[_-]", " ", name) if " " not in name else name
    headings = [section.title for section in reversed(above)]
    names = [] if note.is_index else [name, note.description]
    for text in (*headings, *names):
        short = whole_clauses(_cleaned(BRACKETS.sub("", text), note), LENGTH // 2 + 10)
        if _telling_words(short, note) and "⟨" not in short:
            return short[0].upper() + short[1:] if text == name else short
    return ""


def _items(note: Note, blocks: Sequence[Block]) -> str:
    """Return the first few things that a list names, with a count of the rest."""
    siblings = blocks[0].blocks if len(blocks) == 1 and blocks[0].kind == "section" else blocks
    items = [
        block
        for block in siblings
        if block.kind == "item" and not cues.is_story_label(pieces.label_of(block), note.spoken)
    ]
    names = list(islice(_item_names(note, items[:5]), 3))
    if len(names) < 2:
        return ""
    more = len(items) - len(names)
    return "; ".join(names) + (f" and {more} more" if more else "")


def _item_names(note: Note, items: Sequence[Block]) -> Iterator[str]:
    for item in items:
        text = BRACKETS.sub("", pieces.label_of(item) or item.text)
        name = whole_clauses(titles.without_scars(re.split(r" [—–→] |: ", text)[0]), ITEM_LENGTH)
        if _telling_words(name, note):
            yield name


def _first_prose(note: Note, passage: Block) -> str:
    """Return the first text that is not a field such as "Date:" or "CI:"."""
    for block in islice(passage.walk(), 20):
        label, rest = cues.lead_in(block.text if block.kind in ("paragraph", "item") else "")
        if len(words(rest)) >= 3 and not (label and cues.is_story_label(label, note.spoken, "ledger_label")):
            return rest if label and not _telling_words(label, note) else block.text
    return ""


def _cleaned(text: str, note: Note) -> str:
    """Return the first sentence, without hashes, and without the marker and date that the status line gives."""
    text = "".join(sentences(nfc(plain(text[:2000])))[:1])
    for _ in range(2):
        if (marker := cues.marker(text, note.spoken)) and (marker.is_alone or marker.end == len(text)):
            text = text[: marker.start] + text[marker.end :]
    text = re.sub(rf",? (?:in )?commit `?{figures.HASH.pattern}`?", "", text)
    text = BRACKETS.sub(lambda found: "" if figures.has_a_hash(found[0]) else found[0], text)
    text = titles.without_scars(dates.without(text, ANY_DAY))
    rest, last = text.rpartition(" — ")[::2]
    if rest and (last in BEFORE_A_DATE or cues.read(last, note.spoken).is_just("state_open")):
        text = rest
    text = re.sub(r"^(?:\d+(?:\.\d+)*[.)]|\d+(?:\.\d+)+|(?:early|late|morning|evening|[AP]M)\s*[—–:-]) +", "", text)
    text = text.rpartition("(")[0].rstrip() if text.count("(") > text.count(")") else text
    return whole_clauses(text, LENGTH) or whole_clauses(text, 2 * LENGTH)


def _telling_words(title: str, note: Note) -> int:
    """Count the words that say what the work was, unlike "Session", "Results", a number or a ticket."""
    title = HANDLE.sub("", BRACKETS.sub("", title)) if not title.startswith("(") else ""
    if numbered_titles.session(title, note.spoken) or re.match(r"(?i)\W*(?:\w+ )?session\b", title):
        title = " ".join(word for word in title.split() if not word.strip(":").isupper())
    reading = cues.read(title, note.spoken)
    return len(reading.words) - len(reading.covered_by(*GENERIC))


def _joined(lead: str, text: str) -> str:
    if not lead or not text or lead.lower() in text.lower():
        return text or lead
    return f"{lead}: {text}"
