"""A fault that has come before will come again. Its latest story stays, with its fix, and links to the earlier ones."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from typing import NamedTuple

from vaultdream.language import cues, similarity
from vaultdream.language.words import CODE_SPAN, count, flat
from vaultdream.model import Change, Edit, Entry, Lines
from vaultdream.notes import status_lines
from vaultdream.notes.note import Note
from vaultdream.passes.memory import Memory, When
from vaultdream.passes.stories import markers, signs, subjects
from vaultdream.passes.stories.story import UNMARKED, Story

DAYS_APART = 7  # Stories that are closer than this tell of one occasion.
TOO_COMMON = 12  # A word in the titles of more faults than this does not say which fault is meant.


class Fault(NamedTuple):
    day: date
    name: frozenset[str]  # The words of its title.
    words: frozenset[str]  # Those of its whole text.
    commands: frozenset[str]
    entry: Entry | None = None  # If it is in the log.


def find(memory: Memory, stories: Sequence[tuple[Story, When]]) -> dict[tuple[str, int], list[Fault]]:
    """Return the earlier times of each fault that came again, by the note and first line of its latest story."""
    present = {
        (story.note.path, story.start): _of_story(story, when.day)
        for story, when in stories
        if _is_a_fault(story.marker, story.note)
    }
    if not present:
        return {}
    by_word: dict[str, list[Fault]] = defaultdict(list)
    for fault in (*present.values(), *_in_the_log(memory, stories[0][0].note)):
        for word in fault.name:
            by_word[word].append(fault)
    common = frozenset(word for word, faults in by_word.items() if len(faults) > TOO_COMMON)
    found = {}
    for place, fault in present.items():
        near = {id(other): other for word in fault.name - common for other in by_word[word]}
        same = [other for other in near.values() if _is_the_same(fault, other, common)]
        if same and all(other.day < fault.day for other in same):
            found[place] = same
    return found


def link(memory: Memory, story: Story, when: When, earlier: Sequence[Fault]) -> Iterator[Change]:
    """Write links to the earlier entries under the story's heading. A story with that line is not archived."""
    note, section = story.note, story.blocks[0]
    entries = sorted((fault.entry for fault in earlier if fault.entry), key=lambda entry: entry.day)
    if entries and section.kind == "section":
        line = status_lines.before_line((memory.pages.entry(entry), entry.id, entry.day) for entry in entries)
        reason = f"it has happened {count(len(entries), 'time')} before, so it stays"
        edit, last = Edit(note.path, section.body, section.body, (line,)), entries[-1]
        yield Change("stories", note.path, last.title, reason, (edit,), keys=(f"again:{last.id}:{when.day}",))


def _is_a_fault(marker: str, note: Note) -> bool:
    return marker != UNMARKED and not cues.read(marker, note.spoken).has("shelved")


def _is_the_same(one: Fault, other: Fault, common: frozenset[str]) -> bool:
    """Tell whether two faults are one: by name, by the command that mended both, or by their titles and texts.

    For the last, each one's text needs most of the other's title.
    """
    if abs((one.day - other.day).days) < DAYS_APART or min(len(one.name), len(other.name)) < 2:
        return False
    tell_of_each_other = all(
        len(a.name & b.words - common) >= max(3, len(a.name) / 2) for a, b in ((one, other), (other, one))
    )
    return one.name == other.name or bool(one.commands & other.commands) or tell_of_each_other


def _of_story(story: Story, day: date) -> Fault:
    note = story.note
    title = subjects.of(note, story.blocks, story.above).text
    return _fault(note, day, title, note.lines[story.start : story.end])


def _in_the_log(memory: Memory, note: Note) -> Iterator[Fault]:
    """Yield the faults that the log tells of. `note` only gives the languages in which the entries are read."""
    for entry in memory.entries.values():
        is_out = memory.record.state(entry.id) not in ("returned", "forgotten")
        if entry.kind == "story" and entry.passages and is_out and _is_a_fault(entry.marker, note):
            yield memory.per_note(_of_entry, note, entry)


def _of_entry(memory: Memory, note: Note, entry: Entry) -> Fault:
    return _fault(note, entry.day, entry.title, entry.passages[0].lines)._replace(entry=entry)


def _fault(note: Note, day: date, title: str, lines: Lines) -> Fault:
    text = flat(lines)
    name = frozenset(similarity.content(" ".join(markers.bare_name(title, note.spoken)), note.spoken))
    commands = frozenset(span[2] for span in CODE_SPAN.finditer(text) if signs.COMMAND.match(span[2]))
    return Fault(day, name, frozenset(similarity.content(text, note.spoken)), commands)
