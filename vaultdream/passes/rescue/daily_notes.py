"""Daily notes go into the log on their days: each passage once, and nothing that OpenClaw generated."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import date
from itertools import groupby
from textwrap import dedent

from vaultdream.language import cues, dates
from vaultdream.language.words import flat, words
from vaultdream.markdown import frontmatter
from vaultdream.markdown.blocks import Block
from vaultdream.model import Change, Entry, Event, File, Lines, Passage
from vaultdream.notes import secrets
from vaultdream.notes.layouts import openclaw
from vaultdream.notes.layouts.registry import PLAIN
from vaultdream.notes.note import Note
from vaultdream.passes import titles
from vaultdream.passes.memory import Memory, When

REASON = "from a daily note"


def log(memory: Memory) -> Iterator[Change | Event]:
    if memory.layout is not PLAIN and not memory.record.layout:
        yield Event("workspace", memory.layout.key)
    for day, note in of(memory):
        for entry in memory.per_note(_unlogged, note, day):
            yield Change("rescue", note.path, entry.title, REASON, entries=(entry,))


def of(memory: Memory) -> list[tuple[date, Note]]:
    """The daily notes that the vault may hold, oldest first."""
    notes = memory.notes.values()
    found = [(day, note) for note in notes if (day := memory.layout.day_of(note.path)) and not note.private]
    return sorted(found, key=lambda each: (each[0], each[1].path))


def entries(memory: Memory, note: Note, day: date) -> list[Entry]:
    """A note's entries once this plan is carried out."""
    return [*memory.per_state(_logged).get(memory.id(note), ()), *memory.per_note(_unlogged, note, day)]


def as_written(memory: Memory, note: Note) -> Note:
    """What the agent wrote and the vault may hold, line for line."""
    lines = ("" if line == secrets.FORGOTTEN else line for line in openclaw.without_generated(note.shown))
    return Note(File(note.path, tuple(lines)))


def _logged(memory: Memory) -> dict[str, list[Entry]]:
    found = defaultdict(list)
    for entry in memory.record.entries.values():
        if entry.kind == "daily":
            found[entry.passages[0].note].append(entry)
    return found


def _unlogged(memory: Memory, note: Note, day: date) -> list[Entry]:
    own, known = memory.per_note(as_written, note), memory.per_state(_logged).get(memory.id(note), ())
    logged = Counter(line.strip() for entry in known for line in entry.passages[0].lines)
    body = own.lines[frontmatter.find(own.lines).stop :]
    if Counter(line.strip() for line in body if line[:1] != "#" and _says_something(line)) <= logged:
        return []
    found = []
    for section, top in _sections(own, own.root, None, day):
        for lines, text in _new_runs(own, section, top, logged):
            title = titles.tidy(section.title) if top is not None else ""
            passages = (Passage(memory.id(note), lines),)
            title = title if _is_telling(title, own) else titles.opening(text)
            found.append(memory.entry("daily", passages, marker="NOTED", title=title, reason=REASON, when=When(day)))
    return [entry for entry in found if entry.id not in memory.record.entries]


def _sections(note: Note, section: Block, top: int | None, day: date) -> Iterator[tuple[Block, int | None]]:
    """Each section with the line of its heading, or of those right above it. A heading that is just the day is none."""
    if top is None and words(dates.without(section.title, day)):
        top = section.start
    yield section, top
    for child in section.sections:
        yield from _sections(note, child, top if child is section.children[0] else None, day)


def _new_runs(note: Note, section: Block, top: int | None, logged: Counter[str]) -> Iterator[tuple[Lines, Lines]]:
    """Runs of blocks that the log lacks, with and without their headings. Uses up the `logged` lines that it meets."""
    starts = [(block, _first_new_line(note, block, logged)) for block in section.blocks if block.kind != "rule"]
    for is_new, group in groupby(starts, lambda each: each[1] is not None):
        run = list(group)
        if is_new:
            start, end = run[0][1], run[-1][0].end
            opens = top is not None and start == starts[0][0].start
            lines = note.lines[top if opens else start : end]
            single = (line for at, line in enumerate(lines) if line.strip() or lines[at - 1].strip())
            spaced = lines if any(block.kind == "code" for block, _ in run) else single
            yield tuple(dedent("\n".join(spaced)).split("\n")), note.lines[start:end]


def _first_new_line(note: Note, block: Block, logged: Counter[str]) -> int | None:
    """Of prose that has grown, only the growth is new. Code and tables make sense only whole."""
    new = []
    for at in range(block.start, block.end):
        line = note.lines[at].strip()
        if logged[line] > 0:
            logged[line] -= 1
        elif _says_something(line):
            new.append(at)
    if not new:
        return None
    has_grown = any(map(_says_something, note.lines[block.start : new[0]]))
    is_prose = all(each.kind in ("paragraph", "item") for each in block.walk())
    return new[0] if has_grown and is_prose else block.start


def _is_telling(title: str, note: Note) -> bool:
    """A time of day is no title, and neither is "Notes"."""
    return any(map(str.isalpha, title)) and not cues.read(title, note.spoken).is_just("filler")


def _says_something(line: str) -> bool:
    return any(map(str.isalnum, flat([line]).replace(secrets.PRIVATE, "")))
