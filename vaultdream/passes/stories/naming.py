"""The marker, date and title of a story, all taken from its own text."""

from collections.abc import Iterator

from vaultdream.passes import titles
from vaultdream.passes.memory import Memory, When
from vaultdream.text import cues, dates, languages
from vaultdream.text.blocks import Block
from vaultdream.text.cues import Marker
from vaultdream.text.note import Note
from vaultdream.text.words import flat, nfc, plain, sentences, words

SAYS_NOTHING = ("filler", "session", "diary", "retro", "done")


def fields(note: Note, story: Block) -> Iterator[tuple[tuple[str, ...], str]]:
    """Labels near the top of a story, with what each says: `**Focus**: tide tables`, or a subsection's first block."""
    for block in list(story.walk())[1:40]:
        label, value = (block.title, "") if block.kind == "section" else cues.lead_in(note.text(block))
        if label and block.kind != "code":
            first = next((child for child in block.walk() if child is not block and child.kind != "code"), None)
            yield tuple(words(label)), value or (first.title or note.text(first) if first else "")


def field(note: Note, story: Block, kind: str) -> str:
    found = dict(reversed([pair for pair in fields(note, story) if pair[1]]))
    return next((found[phrase] for phrase in languages.phrases(kind, note.spoken) if phrase in found), "")


def status_marker(note: Note, story: Block) -> Marker | None:
    """The marker in a `Status:` field that comes before any subsection."""
    for block in story.blocks[:6]:
        for line in note.lines[block.start : block.body][:6] if block.kind != "code" else ():
            label, value = cues.lead_in(flat([line]))
            if label and value and cues.read(label, note.spoken).is_just("status_label"):
                found = cues.marker(sentences(value)[0], note.spoken)
                return found if found and len(words(value[: found.start])) <= 1 else None
    return None


def when(memory: Memory, note: Note, story: Block, heading: str, above: tuple[Block, ...]) -> When:
    """From the passage, a heading above it or the file name; failing those, the day by which it was written."""
    written = memory.written(note, story.start, story.end)
    places = [
        heading,
        field(note, story, "date_label")[:60],
        *(section.title for section in reversed(above)),
        note.path,
    ]
    if story is note.top:
        places.append(note.description)
    places.append("\n".join(line for line in note.prose[story.start : story.end] if "#^vd-" not in line))
    for number, place in enumerate(places):
        read = dates.in_heading if number == 0 else dates.find
        if found := [each for each in read(place, written.day, note.days) if each.day <= memory.today]:
            last = max(found, key=lambda each: (each.exact, each.day))
            return When(last.day, last.exact)
    return written


def title(memory: Memory, note: Note, story: Block, heading: str, marker: Marker | None) -> str:
    """The heading, unless it is as empty as "Session 11": then a description or a focus line."""
    bare = nfc(heading)[: marker.start] + nfc(heading)[marker.end :] if marker else heading
    bare = titles.tidy(dates.without(bare, memory.today))
    if _says_something(bare, note):
        return bare
    description = note.description if story is note.top else ""
    body = note.lines[story.body : story.end] if story.kind == "section" else (cues.lead_in(note.text(story))[1],)
    told = description or field(note, story, "title_label") or _first_prose(note, story) or flat(body[:3])
    told = titles.tidy(sentences(plain(told))[0]) if plain(told) else ""
    number = session_number(bare, note)
    return titles.tidy(f"{number[0]}: {told}" if number and told else told or bare) or "Untitled"


def session_number(text: str, note: Note) -> tuple[str, int] | None:
    """The words "Session 41" and their number, if the text leads with them."""
    reading = cues.read(text.replace("_", " "), note.spoken)
    for hit in reading.hits:
        number = reading.words[hit.end] if hit.kind == "session" and hit.end < len(reading.words) else ""
        if number.isdecimal() and len(number) < 7 and not 1990 < int(number) < 2100:
            leading = {at for each in reading.hits if each.kind in SAYS_NOTHING for at in range(each.start, each.end)}
            if all(at in leading or reading.words[at].isdigit() for at in range(hit.start)):
                return f"{' '.join(reading.words[hit.start : hit.end]).capitalize()} {number}", int(number)
    return None


def _says_something(title: str, note: Note) -> bool:
    numbered = session_number(title, note)
    text = " ".join(word for word in title.split() if not word.strip("():").isupper()) if numbered else title
    reading = cues.read(text, note.spoken)
    empty = {at for hit in reading.hits if hit.kind in SAYS_NOTHING for at in range(hit.start, hit.end)}
    return sum(at not in empty and not word.isdigit() for at, word in enumerate(reading.words)) >= (
        2 if numbered else 1
    )


def _first_prose(note: Note, story: Block) -> str:
    for block in list(story.walk())[1:20]:
        text = note.text(block) if block.kind in ("paragraph", "item") else ""
        label, rest = cues.lead_in(text)
        if len(words(rest)) >= 3 and not (label and cues.is_story_label(label, note.spoken)):
            return text
    return ""
