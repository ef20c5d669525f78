"""Headings that cost the index a line and tell the agent nothing: the same one again, or one over nothing."""

from collections.abc import Iterator
from itertools import pairwise

from vaultdream.language import cues
from vaultdream.language.words import count, words
from vaultdream.markdown.blocks import Block
from vaultdream.model import Change, Edit, Entry
from vaultdream.notes import status_lines
from vaultdream.notes.note import Note
from vaultdream.passes import titles
from vaultdream.passes.index.excess import KEY, Excess
from vaultdream.passes.index.weights import BULLETS
from vaultdream.passes.memory import Memory, When

LABEL_WORDS = 4


def repeated(memory: Memory) -> Iterator[Change]:
    """Join neighbouring sections with the same heading. Further apart, "Notes" may belong to what stands above it."""
    excess = Excess.of(memory, lines_only=True)
    if not excess:
        return
    index = excess.index
    again = [
        below
        for parent in index.root.walk()
        for above, below in pairwise(parent.sections)
        if index.lines[above.start : above.body] == index.lines[below.start : below.body]
        and not above.sections
        and not memory.held(index, below.start, below.body)
    ]
    if again:
        edits = tuple(_joining(index, section) for section in again)
        title = count(len(again), "repeated heading")
        yield Change("index", index.path, title, "the same heading stands just above", edits, keys=(KEY,))


def _joining(index: Note, section: Block) -> Edit:
    """Return the edit that joins two sections. Only list items may touch, since other text would run together."""
    above, below = index.lines[section.start - 1], "".join(index.lines[section.body : section.body + 1])
    is_one_list = below.startswith(BULLETS) and above.startswith((*BULLETS, " "))
    is_parted = not above.strip() or not below.strip() or above.startswith("#") or below.startswith("#")
    if is_one_list or is_parted:
        return Edit(index.path, section.start, section.body)
    return Edit(index.path, section.start, section.body, ("",), exact=True)


def empty(memory: Memory) -> Iterator[Change]:
    """Remove the headings with nothing under them. One that is nowhere else in memory goes to the log.

    The last heading stays, since the agent adds at the end.
    """
    excess = Excess.of(memory, lines_only=True)
    if not excess:
        return
    index = excess.index
    bare = [
        section
        for section in index.root.walk()
        if section.level
        and not section.children
        and section.end < index.root.end
        and not memory.held(index, section.start, section.end)
        and _is_only_a_label(section.title, index.spoken)
    ]
    if not bare:
        return
    leaving = {section.start for section in bare}
    elsewhere = {line for at, line in enumerate(index.lines) if at not in leaving}
    elsewhere.update(line for note in memory.editable if note is not index for line in note.lines)
    for section in bare:
        is_kept = all(line in elsewhere or status_lines.is_ours(line) for line in index.whole(section))
        entries = () if is_kept else (_entry(memory, index, section),)
        edits = (Edit(index.path, section.start, section.end),)
        title = titles.tidy(section.title) or "Untitled"
        yield Change("index", index.path, title, "a heading with nothing under it", edits, entries, (KEY,))


def _is_only_a_label(title: str, spoken: cues.Spoken) -> bool:
    """Tell whether a heading states nothing by itself, unlike "Port is 8080" or "Never deploy on Fridays"."""
    if "[" in title or cues.SHOUTED_RULE.search(title) or cues.read(title, spoken).starts("rule", "order"):
        return False
    if cues.marker(title, spoken):
        return not cues.in_force(title, spoken)
    has_a_value = any(letter.isdigit() or letter in "`:=" for letter in title.rstrip(":"))
    return len(words(title)) <= LABEL_WORDS and not has_a_value and not any(cues.tenses(title, spoken))


def _entry(memory: Memory, index: Note, section: Block) -> Entry:
    return memory.entry(
        "removed",
        memory.passage(index, section.start, section.end),
        marker="REMOVED",
        title=titles.tidy(section.title) or "Untitled",
        reason="a heading with nothing under it",
        when=When(memory.today),
    )
