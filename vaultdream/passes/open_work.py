"""What a note plainly says is still to do or still broken. This is for reading, so it takes only clear signs."""

import re
from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from vaultdream.language import cues
from vaultdream.language.words import digest, flat, plain, sentences, shorten
from vaultdream.markdown import links
from vaultdream.markdown.blocks import Block
from vaultdream.notes import sections, status_lines
from vaultdream.notes.note import Note

LENGTH = 160
OPEN_LABELS = ("open_label", "next_label")
SIGNS = (*OPEN_LABELS, "state_open", "unsolved")
BETWEEN_PARTS = re.compile(r"[—–(]| - |: ")
ISSUE = re.compile(r"(?i)\b(?:issue|bug) #(\d++)")
ONLY_A_VALUE = re.compile(r"\W*+(?:https?://\S++|[\d\W]*+(?:\w++\W*+)?)$")


class Item(NamedTuple):
    """One piece of open work. It takes up the lines `start` to `end` of its note, with all that stands under it."""

    start: int
    end: int
    text: str
    day: date | None = None  # The day that its own heading or one above it names.
    is_of_a_session: bool = False  # It is what one session meant to do next, so later sessions overtake it.


class _Place(NamedTuple):
    """What the headings and labels above a block say about it."""

    is_listed: bool = False  # All items here are open.
    day: date | None = None
    is_of_a_session: bool = False


def items(note: Note) -> list[Item]:
    """Return what a note says is still to do, in the order of its lines."""
    return sorted([*_undiagnosed(note), *_listed(note)], key=lambda item: item.start)


def _undiagnosed(note: Note) -> list[Item]:
    """Return the fault that a whole note is about, if a paragraph opens by saying that its cause is not known."""
    if not note.blocks_with("undiagnosed") or not note.description or _is_done(note, note.description):
        return []
    for block in note.top.blocks:
        hits = cues.read(block.text, note.spoken).hits if block.kind == "paragraph" else ()
        if any(hit.kind == "undiagnosed" and hit.start < 3 for hit in hits):
            state = re.split(r"[.(—;,]", plain(block.text))[0].strip()
            return [Item(block.start, block.end, shorten(f"{state}: {plain(note.description)}", LENGTH))]
    return []


def _listed(note: Note) -> list[Item]:
    if note.is_timeless:
        return []
    if not (note.blocks_with(*SIGNS, "paused", "fault_list") or any(map(cues.OPEN_BOX.search, note.lines))):
        return []
    day = _day_of(note, note.root)
    name = links.stem(note.path).replace("-", " ")
    place = cues.read(re.sub(r"[/_]", " ", note.path), note.spoken)
    is_a_diary = sections.session_of(note, name) is not None or bool(day and (place.has("diary") or name[0].isdigit()))
    found = list(_items(note, note.root, _Place(False, day, is_a_diary or place.has("retro"))))
    closed = _closed_issues(note) if any(ISSUE.search(item.text) for item in found) else set()
    return [item for item in found if closed.isdisjoint(ISSUE.findall(item.text)[:1])]


def key(note_id: str, note: Note, item: Item) -> str:
    """Return what an item is known by on a page. It changes with the item's words, so a late tick closes nothing."""
    return digest(note_id, flat(note.lines[item.start : item.end]), length=10)


def _closed_issues(note: Note) -> set[str]:
    """Return the numbers of the issues that a heading of the note calls finished."""
    titles = (block.title for block in note.root.walk() if ISSUE.search(block.title))
    return {number for title in titles if cues.marker(title, note.spoken) for number in ISSUE.findall(title)}


def _items(note: Note, parent: Block, place: _Place) -> Iterator[Item]:
    last_session = max((sections.session_of(note, child.title) or 0 for child in parent.sections), default=0)
    listed = place.is_listed
    for block in parent.children:
        if block.kind == "section":
            yield from _in_section(note, block, place, last_session)
        elif block.kind in ("paragraph", "item") and not status_lines.is_ours(note.lines[block.start]):
            is_done = (listed or note.says(block, *SIGNS)) and _is_done(note, block.text)
            if not is_done:
                yield from _in_block(note, block, place._replace(is_listed=listed))
            if block.kind == "paragraph":  # A paragraph may head the list after it, as open or as finished.
                label, rest = cues.lead_in(block.text)
                heads_a_list = note.says(block, *OPEN_LABELS) and not rest and _is_open_label(note, label)
                listed = not is_done and (place.is_listed or heads_a_list)
        else:
            yield from _items(note, block, place._replace(is_listed=False))


def _in_section(note: Note, section: Block, place: _Place, last_session: int) -> Iterator[Item]:
    title, session = section.title, sections.session_of(note, section.title)
    is_in_a_list = place.is_listed and not cues.read(title, note.spoken).has("idea_label")
    place = _Place(
        (is_in_a_list or _is_open_label(note, title)) and not _is_done(note, title),
        _day_of(note, section) or place.day,
        place.is_of_a_session or session is not None,
    )
    if _is_unsolved(note, section) or _is_paused(note, title):
        yield Item(section.start, section.end, shorten(plain(title), LENGTH), place.day)
    elif section.sections and cues.read(title, note.spoken).is_just("fault_list"):
        yield from _items(note, section._replace(children=tuple(section.blocks)), place)
        for fault in section.sections:
            if not _is_settled(note, fault):
                day = _day_of(note, fault) or place.day
                yield Item(fault.start, fault.end, shorten(plain(fault.title), LENGTH), day)
    elif session is None or session == last_session:
        yield from _items(note, section, place)


def _in_block(note: Note, block: Block, place: _Place) -> Iterator[Item]:
    text = block.text
    if not (place.is_listed or note.says(block, *OPEN_LABELS, "ledger_label") or text.startswith("[")):
        yield from _items(note, block, place)
        return
    label, rest = cues.lead_in(text)
    if cues.read(label, note.spoken).is_just("ledger_label"):
        return
    is_labelled = _is_open_label(note, label)
    is_a_task = is_labelled or (place.is_listed and block.kind == "item")
    says_something = not text.endswith(":") and not _says_nothing(note, label, rest, is_labelled)
    if cues.OPEN_BOX.match(text) or (is_a_task and says_something):
        opening = "".join(sentences(cues.OPEN_BOX.sub("", text, count=1).strip())[:2])
        yield Item(block.start, block.end, shorten(plain(opening), LENGTH), place.day, place.is_of_a_session)
    else:
        yield from _items(note, block, place._replace(is_listed=is_labelled and not rest))


def _says_nothing(note: Note, label: str, rest: str, is_labelled: bool) -> bool:
    """Tell whether an item is empty like "Blocked: none", a standing duty, or a field with a number or an address."""
    reading = cues.read(rest, note.spoken)
    if not reading.words or reading.starts("nothing") or reading.has("routine"):
        return True
    if cues.read(label or rest, note.spoken).starts("vigil") or cues.is_upkeep(f"{label} {rest}", note.spoken):
        return True
    return bool(label) and not is_labelled and bool(ONLY_A_VALUE.match(rest))


def _is_done(note: Note, text: str) -> bool:
    label, rest = cues.lead_in(text)
    if cues.OPEN_BOX.match(text):
        return False
    parts = BETWEEN_PARTS.split(rest[:LENGTH])
    is_marked = bool(cues.marker(label, note.spoken)) or any(_says_done(note, part) for part in parts)
    is_ticked = any(map(cues.TICK.search, (text[:6], rest[:3], text[-2:] if len(parts) == 1 else "")))
    return is_marked or is_ticked or text.startswith("~~")


def _says_done(note: Note, part: str) -> bool:
    """Tell whether part of a line is a marker of finished work, and no sentence that happens to end in such a word."""
    reading = cues.read(part, note.spoken)
    if reading.starts("whole_list") and reading.has("done"):
        return len(reading.covered_by("whole_list", "filler", "done")) == len(reading.words)
    found = cues.marker(part, note.spoken)
    return bool(found and found.is_alone and (found.start == 0 or found.word in part))


def _is_open_label(note: Note, label: str) -> bool:
    """Tell whether a heading or label calls what follows open. "Fail-open" and "Removed TODO" do not."""
    reading = cues.read(BETWEEN_PARTS.split(label)[0], note.spoken)
    if not reading.has(*OPEN_LABELS) or reading.has("rule"):
        return False
    known = reading.covered_by(*OPEN_LABELS, "open", "weak_open", "state_open", "filler", "session", "list_label")
    others = [word for at, word in enumerate(reading.words) if at not in known and not word.isdigit()]
    # "Open" and "next" also start ordinary names, such as "Open Library", so no other word may stand beside them.
    is_plain = any(
        hit.kind in OPEN_LABELS and reading.words[hit.start : hit.end] not in (("open",), ("next",))
        for hit in reading.hits
    )
    return not others or (is_plain and len(others) == 1 and not cues.tenses(others[0], note.spoken)[0])


def _is_unsolved(note: Note, section: Block) -> bool:
    """Tell whether a section is about one thing that its heading or its `Status:` field calls open or still broken."""
    title = section.title.replace("*", "")
    if _is_open_label(note, title) or _is_done(note, title) or sections.session_of(note, title) is not None:
        return False
    status = sections.field(note, section, "status_label")[:60]
    if _is_done(note, status):
        return False
    reading = cues.read(title, note.spoken)
    if reading.has("unsolved") and not reading.has("rule"):
        return len(reading.words) > 2
    last = cues.read(BETWEEN_PARTS.split(title)[-1], note.spoken)
    ends_open = (
        bool(BETWEEN_PARTS.search(title))
        and last.starts("state_open", "open_label")
        and sum(map(str.isalpha, last.words)) <= 2
    )
    state = cues.read(status, note.spoken)
    return ends_open or (section.level > 1 and not section.sections and state.starts("state_open", "unsolved"))


def _is_paused(note: Note, title: str) -> bool:
    """Tell whether a heading says after its subject that the work was left off."""
    states = re.split(rf"{BETWEEN_PARTS.pattern}|, ", title)[1:]
    return any(cues.read(state, note.spoken).starts("paused") for state in states) and not _is_done(note, title)


def _is_settled(note: Note, fault: Block) -> bool:
    """Tell whether a section in a list of faults says that it was mended, even in part, or that it was no fault."""
    said = cues.read(f"{fault.title}. {sections.field(note, fault, 'status_label')[:30]}", note.spoken)
    return said.has("done", "shelved", "dead_end") or bool(cues.TICK.search(fault.title))


def _day_of(note: Note, section: Block) -> date | None:
    """Return a section's day. A missing year is taken from the note's other dates, and without any there is no day."""
    return sections.day_of(note, section, max(note.days)) if note.days else None
