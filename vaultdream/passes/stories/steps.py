"""The steps of the stories pass: gather each note's stories, archive those that may go, and fold old status lines."""

from collections.abc import Iterable, Iterator

from vaultdream.markdown.blocks import Block
from vaultdream.model import Change, Notice
from vaultdream.notes import secrets
from vaultdream.notes.note import Note
from vaultdream.passes import old_status_lines
from vaultdream.passes.memory import Memory, When
from vaultdream.passes.stories import (
    closure,
    days,
    finished,
    labelled_history,
    labels,
    logs,
    recurrence,
    replacement,
    story,
)
from vaultdream.passes.stories import unmarked as unmarked_stories
from vaultdream.passes.stories.closure import Closed
from vaultdream.passes.stories.logs import Age
from vaultdream.passes.stories.story import Story


def archive(memory: Memory) -> Iterator[Change | Notice]:
    ages, closed = logs.of_notes(memory), closure.closed(memory)
    found = {
        note: memory.per_note(_find, note, ages.get(note.path), closed.get(note.path, ()))
        for note in memory.editable
        if not note.is_timeless
    }
    recurring = recurrence.find(memory, [pair for pairs in found.values() for pair in pairs])
    for note, pairs in found.items():
        ready = []
        for passage, when in pairs:
            held = memory.held(note, passage.start, passage.end)
            if earlier := recurring.get((note.path, passage.start)):
                yield from () if held else recurrence.link(memory, passage, when, earlier)
            elif (
                not held
                and not story.is_in_use(memory, passage)
                and not days.is_recent(memory, note, passage.blocks, when)
            ):
                ready.append((passage, when))
            elif (
                held == "secret"
                and not passage.doubt
                and secrets.FORGOTTEN not in note.shown[passage.start : passage.end]
            ):
                text = f"the finished work at line {passage.start + 1} stays, because it holds a secret or private text"
                yield Notice("secret", note.path, text)
        yield from replacement.changes(memory, note, ready)


def _find(memory: Memory, note: Note, age: Age | None, closed: tuple[Closed, ...]) -> list[tuple[Story, When]]:
    """Return the note's stories with their days.

    What the user's model has ruled comes first, and what is only likely last.
    """
    ages = logs.in_note(memory, note)
    ruled = list(labelled_history.stories(memory, note))
    ruled_lines = _lines(ruled)
    marked = [
        passage
        for passage in finished.Search(memory, note, ages, age, closed).stories()
        if not labels.holds_live(memory, note, passage)
        and (not passage.doubt or ruled_lines.isdisjoint(_lines([passage])))
    ]
    marked_lines = _lines(marked)
    ruled = [passage for passage in ruled if marked_lines.isdisjoint(_lines([passage]))]
    newest = [block for block in note.root.walk() if ages.get(block.start) is Age.NEWEST]
    taken = marked_lines | _lines(ruled) | _lines(newest)
    unmarked = () if age is Age.NEWEST else unmarked_stories.stories(memory, note, taken)
    found = [*ruled, *marked, *(passage for passage in unmarked if not labels.holds_live(memory, note, passage))]
    found.sort(key=lambda passage: passage.start)
    return [(passage, days.when(memory, note, passage.blocks, passage.above)) for passage in found]


def _lines(passages: Iterable[Story | Block]) -> set[int]:
    return {at for passage in passages for at in range(passage.start, passage.end)}


STEPS = (old_status_lines.relink, archive, old_status_lines.roll_up)
