"""Finished work becomes a dated status line. What is still in force inside it stays."""

from collections.abc import Iterator

from vaultdream.model import Change, Edit, Entry, Lines, Notice
from vaultdream.passes import placing
from vaultdream.passes.memory import Memory
from vaultdream.passes.stories import finding, sifting, stacks
from vaultdream.passes.stories.finding import Story
from vaultdream.passes.stories.sifting import Sifted
from vaultdream.text import status
from vaultdream.text.note import Note


def archive(memory: Memory) -> Iterator[Change | Notice]:
    series = stacks.series(memory)
    for note in memory.editable:
        if not note.is_timeless:
            yield from memory.per_note(_archive, note, series.get(note.path, ""))


def _archive(memory: Memory, note: Note, series: str) -> list[Change | Notice]:
    results: list[Change | Notice] = []
    stories: list[tuple[Story, Sifted]] = []
    for story, sifted in finding.stories(memory, note, series):
        held = memory.held(note, story.block.start, story.block.end)
        if held == "secret":
            results.append(
                Notice(
                    "secret",
                    note.path,
                    f"the finished work at line {story.block.start + 1} stays, because it holds a secret or private "
                    "text",
                )
            )
        elif not held:
            stories.append((story, sifted))
    leaving = {story.block.start for story, sifted in stories if not sifted.needs_heading}
    for story, sifted in stories:
        passage = memory.passage(note, story.block.start, story.block.end)
        entry = memory.entry(
            "story", passage, marker=story.marker, title=story.title, reason=story.reason, when=story.when
        )
        edits = _edits(memory, note, story, sifted, entry, leaving)
        results.append(Change("stories", note.path, entry.title, story.reason, edits, (entry,)))
    return results


def _edits(
    memory: Memory, note: Note, story: Story, sifted: Sifted, entry: Entry, leaving: set[int]
) -> tuple[Edit, ...]:
    block = story.block
    # A stale writer can bring a story back beside its own status line.
    line: Lines = () if any(f"#^{entry.id}" in each for each in note.lines) else (memory.status_line(entry),)
    if block.kind == "section" and (sifted.needs_heading or block is note.top):
        return (Edit(note.path, block.body, block.end, (*line, *[""] * bool(line and sifted.lines), *sifted.lines)),)
    lines = (*line, *sifting.nested(sifted.lines)) if line else sifted.lines
    if block.kind == "section":
        return placing.replace_section(note, story.parent, block, lines, leaving, status.FINISHED_HEADING)
    return (Edit(note.path, block.start, block.end, lines),)
