"""The marker, date and title of a story, all taken from its own text."""

import re
from collections.abc import Iterator
from datetime import date
from itertools import islice

from vaultdream.model import Lines
from vaultdream.passes import titles
from vaultdream.passes.memory import Memory, When
from vaultdream.text import languages
from vaultdream.text.markdown.blocks import Block
from vaultdream.text.meaning import cues, dates, figures, glance
from vaultdream.text.meaning.cues import Marker
from vaultdream.text.note import Note
from vaultdream.text.patterns import lazily
from vaultdream.text.words import flat, nfc, plain, sentences, stem, words

OPENING_ENDS = lazily(r"[:：]\s| [—–-] ")
SAYS_NOTHING = ("filler", "session", "diary", "retro", "done")


def field(note: Note, story: Block, kind: str) -> str:
    """What a label near the top of a story says: `**Focus**: tide tables`, or a subsection's first block."""
    seen = note.glance if kind in glance.LOOKED_FOR else None
    if seen and not seen.within(story, kind):
        return ""
    found: dict[tuple[str, ...], str] = {}
    for block in islice(story.walk(), 1, 40):
        if block.kind != "code" and (not seen or seen.at(block, kind)):
            label, value = (block.title, "") if block.kind == "section" else cues.lead_in(block.text)
            if label and (value := value or _first_text(block)):
                found.setdefault(tuple(words(label)), value)
    return next((found[phrase] for phrase in languages.phrases(kind, note.spoken) if phrase in found), "")


def _first_text(block: Block) -> str:
    return next((child.title or child.text for child in islice(block.walk(), 1, None) if child.kind != "code"), "")


def status_marker(note: Note, story: Block) -> Marker | None:
    """The marker in a `Status:` field that comes before any subsection."""
    seen = note.glance
    is_marked = seen.within(story, "status_label") and (seen.within(story, "done") or seen.within(story, "shelved"))
    for block in story.blocks[:6] if is_marked else ():
        may_have = block.kind != "code" and seen.at(block, "status_label")
        for line in note.lines[block.start : block.body][:6] if may_have else ():
            label, value = cues.lead_in(flat([line]))
            if label and value and cues.read(label, note.spoken).is_just("status_label"):
                found = cues.marker(sentences(value)[0], note.spoken)
                return found if found and len(words(value[: found.start])) <= 1 else None
    return None


def may_be_marked(note: Note, block: Block) -> bool:
    """If not, its `heading` has no marker."""
    return note.glance.at(block, "done", "shelved") and cues.may_be_marked(block.text[:250])


def heading(note: Note, block: Block) -> str:
    """A section's title, or the words that open a block, with a marker that follows them."""
    if block.kind == "section":
        return block.title or (note.title if block == note.top else "")
    text = block.text
    label, rest = cues.lead_in(text)
    if (
        block.kind == "item"
        and len(text) < 120
        and (last := cues.marker(text, note.spoken))
        and text[last.start : last.end].isupper()
    ):
        return text
    found = (
        cues.marker("".join(sentences(rest)[:1])[:40], note.spoken) if label and cues.may_be_marked(rest[:40]) else None
    )
    return f"{label} — {''.join(sentences(rest)[:1])[:120]}" if found and found.start <= 4 else label or opening(text)


def opening(text: str) -> str:
    end = OPENING_ENDS.search(text, 0, 60)
    return text[: end.start()] if end else ""


def is_qualified(heading: str, note: Note) -> bool:
    """It has a completion word that does not count, as in "FIXED (except on ARM)"."""
    shouted = filter(str.isupper, re.findall(r"\w+", heading)) if cues.may_be_marked(heading) else ()
    return any(cues.read(word, note.spoken).is_just("done") for word in shouted)


def is_only_whole(note: Note, block: Block, heading: str, marker: Marker) -> bool:
    """Over text that tells of no work, as in "Supported formats (complete)", the word says that nothing is missing."""
    word = heading[marker.start : marker.end]
    if word.isupper() or not cues.read(word, note.spoken).is_just("whole") or cues.TICK.search(heading):
        return False
    body = flat(note.whole(block)[1 if block.level else 0 :]).replace(word, "")
    signs = (figures.HASH, figures.PULL_REQUEST, figures.FULL_DATE, cues.TICK, figures.VERDICT)
    return not (any(sign.search(f"{heading} {body}") for sign in signs) or cues.tenses(body[:20_000], note.spoken)[0])


def is_open(note: Note, section: Block) -> bool:
    if not note.glance.within(section, "state_open"):
        return False
    places = [*re.split(r"[—–(:]| - ", section.title)[1:], field(note, section, "status_label")[:30]]
    first = section.title.partition(":")[0]
    if any(cues.read(place, note.spoken).starts("state_open") for place in places):
        return True
    return cues.read(first, note.spoken).is_just("state_open")


def bare_name(title: str, note: Note) -> tuple[str, ...]:
    """The words by which a piece of work is known, without its state."""
    reading = cues.read(re.sub(r"\([^()]{0,200}+\)", "", title), note.spoken)
    state = reading.covered_by(*SAYS_NOTHING, "state_open", "change")
    return tuple(stem(word) for at, word in enumerate(reading.words) if at not in state)


def shelf_marker(heading: str, note: Note) -> Marker | None:
    reading = cues.read(heading, note.spoken)
    for hit in reading.hits:
        if hit.kind == "done":
            return Marker(" ".join(reading.words[hit.start : hit.end]).upper(), 0, 0, False)
    return None


def opens_as_done(note: Note, section: Block) -> bool:
    return any(cues.marker(heading(note, block), note.spoken) for block in section.blocks[:1])


def description_marker(note: Note) -> Marker | None:
    """A description that ends in its marker, or leads with it: "...; closed 2026-05-02"."""
    clauses = re.split(r"; |\. | — ", note.description)
    if cues.in_force(note.description, note.spoken):
        return None
    for clause in (clauses[0], clauses[-1]):
        marker = cues.marker(clause, note.spoken)
        if marker and (marker.start == 0 or clause[marker.start : marker.end].isupper()):
            return marker
    return None


def banner(note: Note) -> tuple[Block | None, Marker | None]:
    """A first block that sets the whole note aside: "> **SUPERSEDED** by ..."."""
    block = next(iter(note.top.blocks), None) if not note.top.sections or note.top.blocks else None
    block = next((each for each in note.root.blocks[:2] if each.kind == "quote"), block)
    if not block or block.kind not in ("quote", "paragraph"):
        return None, None
    first = "".join(sentences(block.text)[:1])
    label = cues.lead_in(first)[0]
    labelled = cues.read(label, note.spoken).starts("status_label", "shelved")
    found = cues.marker(first, note.spoken) if labelled or block.kind == "quote" else None
    return (block, found) if found and found.shelved and (labelled or found.start < 20) else (None, None)


def title_of_cut(note: Note, block: Block, kept: Lines) -> str:
    return titles.tidy(_without_opening(plain(_cut(note, block, kept)[0]), note))


def _without_opening(sentence: str, note: Note) -> str:
    """The status line has the marker and the day already."""
    sentence = re.sub(r"^(?:On |As of )?\(?\d{4}-\d\d-\d\d[):,]*", "", sentence).strip(titles.EDGE)
    found = cues.marker(sentence[:30], note.spoken)
    shouted = found and not found.start and sentence[: found.end].isupper()
    return re.sub(r"^\s*\([^()]{0,80}\)", "", sentence[found.end :]) if found and shouted else sentence


def is_told(note: Note, block: Block, kept: Lines) -> bool:
    """Endings in -ed are not enough to cut text out of live prose: a list of facts has those too."""
    cut = _cut(note, block, kept)
    text = " ".join(cut)
    return (
        figures.tell_of_work(text)
        or sum(cues.read(cues.lead_in(part)[1], note.spoken).has("past") for part in cut) > 1
        or cues.read(text, note.spoken).has("teller")
    )


def doubt(note: Note, block: Block, kept: Lines, prior: float) -> float:
    """The less the weakest half of what would leave reads like a story, the further down the proposal goes."""
    scores = sorted(cues.storyness(part, note.spoken) for part in _cut(note, block, kept))
    weakest = scores[: (len(scores) + 1) // 2]
    return max(0.1, 2.5 - (prior + sum(weakest) / len(weakest)) / 1.5)


def _cut(note: Note, block: Block, kept: Lines) -> list[str]:
    stays = flat(kept)
    parts = [part.strip() for each in block.walk() for part in sentences(each.text)]
    return [part for part in parts if part not in stays] or parts


def when(memory: Memory, note: Note, story: Block, heading: str, above: tuple[Block, ...]) -> When:
    """From the passage, a heading above it or the file name; failing those, the day by which it was written."""
    written = memory.written(note, story.start, story.end)
    for number, place in enumerate(_places_of_a_day(note, story, heading, above, memory.today)):
        read = dates.in_heading if number == 0 else dates.find
        if found := [each for each in read(place, written.day, note.days) if each.day <= memory.today]:
            last = max(found, key=lambda each: (each.exact, each.day))
            return When(last.day, last.exact)
    return written


def _places_of_a_day(note: Note, story: Block, heading: str, above: tuple[Block, ...], today: date) -> Iterator[str]:
    yield heading
    yield field(note, story, "date_label")[:60]
    yield from (section.title for section in reversed(above))
    yield note.path
    yield note.description if story == note.top else ""
    yield "\n".join(_telling_when(note, story, today))


def _telling_when(note: Note, story: Block, today: date) -> Iterator[str]:
    """The sentences whose date is that of the work: they lead with it, or say that something was finished."""
    for block in story.walk():
        is_prose = block.kind in ("paragraph", "item", "quote") and "#^vd-" not in note.lines[block.start]
        for sentence in (
            filter(dates.may_be_in, sentences(block.text)) if is_prose and dates.may_be_in(block.text) else ()
        ):
            leads = any(len(words(sentence[: found.start])) <= 2 for found in dates.find(sentence[:50], today))
            if leads or cues.read(sentence, note.spoken).has("done", "shelved"):
                yield sentence


def title(memory: Memory, note: Note, story: Block, heading: str, marker: Marker | None) -> str:
    """The heading, unless it is as empty as "Session 11": then a description or a focus line."""
    bare = nfc(heading)[: marker.start] + nfc(heading)[marker.end :] if marker else heading
    bare = titles.tidy(dates.without(bare, memory.today))
    description = note.description if story == note.top else ""
    is_slug = " " not in bare and bool(description)
    if says_something(bare, note) and not is_slug:
        return bare
    if description and (own := cues.marker(description, note.spoken)) and not own.start:
        aside, dash, told = description[own.end :].partition(" — ")
        description = told if dash and len(aside) < 30 else description[own.end :]
    elif description and own:
        description = description[: own.start] + description[own.end :]
    description = _without_dates(description, memory)
    body = note.lines[story.body : story.end] if story.kind == "section" else (cues.lead_in(story.text)[1],)
    told = (
        description
        or field(note, story, "title_label")
        or (_first_prose(note, story) if story.level or story == note.top else "")
        or flat(body[:3])
    )
    told = titles.tidy(_without_opening(sentences(plain(told))[0], note)) if plain(told) else ""
    number = session_number(bare, note)
    is_a_handle = any(map(str.isdigit, bare)) and not bare[0].isdigit() and len(bare) < 25 and not is_slug
    lead = bare if is_a_handle else ""
    lead = number[0] if number else lead
    return titles.tidy(f"{lead}: {told}" if lead and told and not told.startswith(lead) else told or bare) or "Untitled"


def _without_dates(description: str, memory: Memory) -> str:
    """In "Mar 27 evening — ...", the one word before the dash belongs to the date."""
    when, _, told = description.partition(" — ")
    rest = dates.without(when, memory.today).split()
    is_only_when = told and len(rest) < 2 and not when.startswith(tuple(rest)) and dates.find(when, memory.today)
    return dates.without(told if is_only_when else description, memory.today)


def session_number(text: str, note: Note) -> tuple[str, int] | None:
    """The words "Session 41" and their number, if the text leads with them."""
    if languages.first_words("session").isdisjoint(words(text)):
        return None
    reading = cues.read(text.replace("_", " "), note.spoken)
    for hit in reading.hits:
        number = reading.words[hit.end] if hit.kind == "session" and hit.end < len(reading.words) else ""
        if number.isdecimal() and len(number) < 7 and not 1990 < int(number) < 2100:
            leading = reading.covered_by(*SAYS_NOTHING)
            if all(at in leading or reading.words[at].isdigit() for at in range(hit.start)):
                return f"{' '.join(reading.words[hit.start : hit.end]).capitalize()} {number}", int(number)
    return None


def says_something(title: str, note: Note) -> bool:
    numbered = session_number(title, note)
    text = re.sub(r"\([^()]{0,200}+\)", "", title)
    text = " ".join(word for word in text.split() if not word.strip(":").isupper()) if numbered else text
    reading = cues.read(text, note.spoken)
    empty = reading.covered_by(*SAYS_NOTHING)
    telling = sum(at not in empty and not re.fullmatch(r"\w?\d+\w?", word) for at, word in enumerate(reading.words))
    return not reading.is_just("story_label") and telling >= (2 if numbered else 1)


def _first_prose(note: Note, story: Block) -> str:
    for block in islice(story.walk(), 1, 20):
        text = block.text if block.kind in ("paragraph", "item") else ""
        label, rest = cues.lead_in(text)
        if len(words(rest)) >= 3 and not (label and cues.is_story_label(label, note.spoken)):
            return text
    return ""
