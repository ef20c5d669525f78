"""How a passage says that its work is over: in a heading, a lead-in, a `Status:` field, a banner or its frontmatter."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from vaultdream.language import cues, dates, figures, numbered_titles, vocabulary
from vaultdream.language.cues import Marker, Spoken
from vaultdream.language.words import flat, sentences, stem, words
from vaultdream.markdown import links
from vaultdream.markdown.blocks import Block
from vaultdream.notes import pieces
from vaultdream.notes.note import Note

OPENING_ENDS = re.compile(r"[:：]\s| [—–-] |\.\s")
BOLD_OR_STRUCK_OPENING = re.compile(r"\W{0,4}?(\*\*|~~).{1,160}?\1")
LONGEST_HEADING = 160
LEAD_IN = 90  # Characters.
TICKED = Marker("DONE", 0, 0, shelved=False)


def heading(note: Note, block: Block) -> str:
    """Return a section's title, or the words that open a block together with a marker that stands beside them."""
    if block.kind == "section":
        return block.title or (note.title if block == note.top else "")
    return block.text if pieces.is_bold_heading(block) else _opening(block.text, note.spoken)


@lru_cache(maxsize=4096)
def _opening(text: str, spoken: Spoken) -> str:
    # The marker and the subject may come in either order, as in "DONE: exports" and "Exports — DONE: ...".
    ends = [end.start() for end in islice(OPENING_ENDS.finditer(text, 0, LONGEST_HEADING), 3)]
    if bold := BOLD_OR_STRUCK_OPENING.match(text):
        ends = [bold.end(), *(end for end in ends if end > bold.end())]
    if len(text) <= LONGEST_HEADING:
        ends.append(len(text))
    openings = [text[:end] for end in ends]
    for number, opening in enumerate(openings[:2]):
        found = cues.marker(opening, spoken)
        # Beyond a short lead-in, only capitals or a date tell a marker from a word of the sentence.
        is_lead_in = number == 0 and (bold or len(opening) < len(text)) and len(opening) <= LEAD_IN
        if (
            found
            and found.is_alone
            and (is_lead_in or opening[found.start : found.end].isupper() or dates.may_be_in(opening[found.end :][:24]))
        ):
            return next((longer for longer in openings[number:] if _has_a_name(longer, spoken)), opening)
    plain = (opening for opening in openings if _has_a_name(opening, spoken) and not cues.marker(opening, spoken))
    return next(plain, "")


def of_block(note: Note, block: Block) -> Marker | None:
    """Return the marker by which a section, paragraph or list item calls itself finished."""
    title = heading(note, block)
    found = cues.marker(title, note.spoken)
    if found:
        is_ordinary_word = _says_only_whole(note, block, title, found) or not (block.level or found.is_alone)
        return None if is_ordinary_word else found
    if is_qualified(title, note.spoken) or cues.read(title, note.spoken).has(*cues.LIVE):
        return None
    if block.kind == "section":
        return in_status_field(note, block) or (TICKED if cues.TICK.search(title) else None)
    return TICKED if cues.TICK.match(block.text.lstrip("*")) and dates.may_be_in(block.text[:LEAD_IN]) else None


def of_note(note: Note) -> Marker | None:
    """Return the marker by which a whole note calls itself finished."""
    if cues.in_force(note.description, note.spoken):
        return None
    in_properties = cues.marker(note.properties.get("status", ""), note.spoken)
    # A note called "Completed" holds many pieces of work, and is not one itself.
    is_a_shelf = of_shelf(note, note.top._replace(title=heading(note, note.top)))
    in_title = in_status_field(note, note.top) if is_a_shelf else of_block(note, note.top)
    return banner(note)[1] or in_title or in_properties or _in_description(note) or _in_name(note)


def of_shelf(note: Note, section: Block) -> Marker | None:
    """Return the marker of a heading such as "Recently fixed", which holds many pieces of work and names none."""
    reading = cues.read(re.sub(r"\([^()]{0,80}+\)", "", section.title), note.spoken)
    done = next((hit for hit in reading.hits if hit.kind == "done"), None)
    if not done or len(reading.words) > 4 or reading.has("qualifier") or any(map(str.isdigit, reading.words)):
        return None
    if len(reading.covered_by(*numbered_titles.PADDING, "story_label")) < len(reading.words):
        return None
    return Marker(" ".join(reading.words[done.start : done.end]).upper(), 0, 0, shelved=False)


def field(note: Note, passage: Block, kind: str) -> str:
    """Return what a label near the top of a passage says: `**Focus**: tide tables`, or a subsection's first block."""
    found: dict[tuple[str, ...], str] = {}
    for block in islice(passage.walk(), 1, 40):
        if block.kind == "section":
            found.setdefault(tuple(words(block.title)), _first_text(block))
        elif block.kind != "code":
            for line in (block.text, *note.lines[block.start + 1 : block.body][:5]):
                label, value = cues.lead_in(flat([line]))
                if label:
                    found.setdefault(tuple(words(label)), value or _first_text(block))
    return next(filter(None, map(found.get, vocabulary.phrases(kind, note.spoken))), "")


def _first_text(block: Block) -> str:
    return next((child.title or child.text for child in islice(block.walk(), 1, None) if child.kind != "code"), "")


def in_status_field(note: Note, section: Block) -> Marker | None:
    """Return the marker in a `Status:` field, or in a first line that has nothing else, before any subsection."""
    for number, block in enumerate(section.blocks[:6]):
        for line in note.lines[block.start : block.body][:6] if block.kind != "code" else ():
            label, value = cues.lead_in(flat([line]))
            if label and value and cues.read(label, note.spoken).is_just("status_label"):
                found = cues.marker(sentences(value)[0], note.spoken)
                return found._replace(is_alone=True) if found and len(words(value[: found.start])) <= 1 else None
        if number == 0 and block.kind in ("paragraph", "quote"):
            opening = "".join(sentences(flat(note.lines[block.start : block.start + 1]))[:1])
            found = cues.marker(opening, note.spoken)
            if found and found.is_alone and not _has_a_name(opening, note.spoken):
                return found
    return None


def banner(note: Note) -> tuple[Block | None, Marker | None]:
    """Return a first block that sets the whole note aside: "> **SUPERSEDED** by ..."."""
    block = next((block for block in note.root.blocks[:2] if block.kind == "quote"), None)
    block = block or next(iter(note.top.blocks), None)
    if not block or block.kind not in ("quote", "paragraph"):
        return None, None
    first = "".join(sentences(block.text)[:1])
    is_labelled = cues.read(cues.lead_in(first)[0], note.spoken).starts("status_label", "shelved")
    found = cues.marker(first, note.spoken) if is_labelled or block.kind == "quote" else None
    return (block, found) if found and found.shelved and (is_labelled or found.start < 20) else (None, None)


def is_qualified(title: str, spoken: Spoken) -> bool:
    """Tell whether a title has a completion word that does not count, as in "FIXED (except on ARM)"."""
    shouted = filter(str.isupper, re.findall(r"\w+", title))
    return any(cues.read(word, spoken).is_just("done") for word in shouted)


def has_a_reserve(title: str, note: Note) -> bool:
    """Tell whether a title calls its own work unfinished, as "Export — partially done" does under any heading."""
    reading = cues.read(title, note.spoken)
    state = cues.read(" ".join(re.split(r"[—–(]| - ", title)[1:]), note.spoken)
    is_hedged = reading.has("done") and reading.has("qualifier")
    return (
        is_qualified(title, note.spoken) or is_hedged or state.has("state_open", "qualifier") or reading.has(*cues.LIVE)
    )


def is_open(note: Note, block: Block) -> bool:
    """Tell whether a block's heading, lead-in or `Status:` field calls its work unfinished."""
    title = pieces.label_of(block)
    places = [*re.split(r"[—–(:]| - ", title)[1:], field(note, block, "status_label")[:30]]
    if any(cues.read(place, note.spoken).starts("state_open") for place in places):
        return True
    return cues.read(title.partition(":")[0], note.spoken).is_just("state_open")


def bare_name(title: str, spoken: Spoken) -> Iterator[str]:
    """Yield the words by which a piece of work is known, without its state."""
    reading = cues.read(re.sub(r"\([^()]{0,200}+\)", "", title), spoken)
    state = reading.covered_by(*numbered_titles.PADDING, "state_open", "change")
    return (stem(word) for at, word in enumerate(reading.words) if at not in state)


def _has_a_name(opening: str, spoken: Spoken) -> bool:
    """Tell whether the opening of a block names anything beside its marker, its date and code, which reads as "x"."""
    return any(word.isalpha() and word != "x" and word not in vocabulary.MONTHS for word in bare_name(opening, spoken))


def _in_description(note: Note) -> Marker | None:
    """Return the marker that a description ends in or leads with: "...; closed 2026-05-02"."""
    clauses = re.split(r"; |\. | — ", note.description)
    for clause in (clauses[0], clauses[-1]):
        found = cues.marker(clause, note.spoken)
        if found and (found.start == 0 or clause[found.start : found.end].isupper()):
            return found
    return None


def _in_name(note: Note) -> Marker | None:
    """Return the marker that a file name ends in, as `export-retries-done.md` does."""
    *rest, last = words(links.stem(note.path)) or [""]
    found = cues.marker(f"{' '.join(rest)} ({last})", note.spoken)
    return found if rest and found and found.word == last.upper() else None


def _says_only_whole(note: Note, block: Block, title: str, marker: Marker) -> bool:
    """Tell whether a marker only says that nothing is missing, as in "Supported formats (complete)".

    That is so over text that tells of no work.
    """
    word = title[marker.start : marker.end]
    if word.isupper() or not cues.read(word, note.spoken).is_just("whole") or cues.TICK.search(title):
        return False
    body = flat(note.whole(block)[1 if block.level else 0 :]).replace(word, "")
    signs = (figures.HASH, figures.PULL_REQUEST, figures.FULL_DATE, cues.TICK, figures.VERDICT)
    return not (any(sign.search(f"{title} {body}") for sign in signs) or cues.tenses(body[:20_000], note.spoken)[0])
