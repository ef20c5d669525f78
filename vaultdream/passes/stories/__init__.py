"""Finished work becomes a dated status line. What is still in force inside it stays."""

import re
from collections.abc import Iterator

from vaultdream.model import Change, Edit, Entry, File, Lines, Notice, Passage
from vaultdream.passes import following, open_work, placing, recalled
from vaultdream.passes.memory import Memory, proposal_id
from vaultdream.passes.stories import closing, labels, sifting, stacks
from vaultdream.passes.stories.closing import Closed
from vaultdream.passes.stories.finding import UNMARKED, Finder, Story
from vaultdream.text import cues, languages, secrets, status
from vaultdream.text.note import Note
from vaultdream.text.words import words


def archive(memory: Memory) -> Iterator[Change | Notice]:
    series, closed = stacks.series(memory), closing.closed(memory)
    # A change in one note can close work in another, or put an older one of its series behind it.
    is_behind = series if any(note.fact(stacks.place_in_series) for note in memory.awake) else {}
    for path in sorted({*(note.path for note in memory.awake), *closed, *is_behind}):
        if memory.may_edit(note := memory.notes[path]) and not note.is_timeless:
            yield from _archive(
                memory, note, memory.per_note(_find, note, series.get(note.path, ""), closed.get(note.path, ()))
            )


def _find(memory: Memory, note: Note, series: str, closed: tuple[Closed, ...]) -> list[Story]:
    return list(Finder(memory, note, series, closed).stories())


def _archive(memory: Memory, note: Note, found: list[Story]) -> Iterator[Change | Notice]:
    planned: list[tuple[Story, Entry, tuple[Edit, ...]]] = []
    for story in found:
        if any(
            stays(memory, note, story.block.start, story.block.end) for stays in (recalled.stays, labels.holds_live)
        ):
            continue
        held = memory.held(note, story.block.start, story.block.end)
        if (
            held == "secret"
            and not story.sign.doubt
            and secrets.FORGOTTEN not in note.shown[story.block.start : story.block.end]
        ):
            yield Notice(
                "secret",
                note.path,
                f"the finished work at line {story.block.start + 1} stays, because it holds a secret or private text",
            )
        elif not held and (change := retire_note(memory, note, story)):
            yield change
        elif not held:
            followed = _follow(memory, note, story)
            passages = memory.passage(note, story.block.start, story.block.end) + followed.passages
            planned.append((story, _entry(memory, story, passages), followed.edits))
    leaving = {
        story.block.start
        for story, entry, _ in planned
        if not story.sifted.needs_heading and memory.goes_ahead(proposal_id(entry.id), story.sign.doubt)
    }
    for story, entry, more in planned:
        edits = _edits(memory, note, story, entry, leaving) + more
        yield Change("stories", note.path, entry.title, story.sign.reason, edits, (entry,), doubt=story.sign.doubt)


def _entry(memory: Memory, story: Story, passages: tuple[Passage, ...]) -> Entry:
    return memory.entry(
        "story",
        passages,
        marker=story.marker,
        title=story.title,
        reason=story.sign.reason,
        when=story.when,
        relations=story.sign.relations,
    )


def _edits(memory: Memory, note: Note, story: Story, entry: Entry, leaving: set[int]) -> tuple[Edit, ...]:
    block, kept = story.block, story.sifted.lines
    # A stale writer can bring a story back beside its own status line.
    line: Lines = () if any(f"#^{entry.id}" in each for each in note.lines) else (memory.status_line(entry),)
    if block.kind == "section" and (story.sifted.needs_heading or block is note.top):
        return (Edit(note.path, block.body, block.end, (*line, *[""] * bool(line and kept), *kept)),)
    if (
        kept
        and block.kind != "section"
        and (story.sign.woven or (kept[0][:30] == note.lines[block.start][:30] and not block.children))
    ):
        below = sifting.nested(line) if block.kind == "item" else ("", *line)
        return (Edit(note.path, block.start, block.end, (*kept, *(_indented(below, kept[0]) if line else ()))),)
    lines = (*line, *sifting.nested(kept)) if line else kept
    if block.kind == "section":
        return placing.replace_section(
            note, story.parent, block, lines, leaving | {block.start}, status.FINISHED_HEADING
        )
    return (Edit(note.path, block.start, block.end, lines),)


def _indented(lines: Lines, item: str) -> Lines:
    """A numbered item's children stand one space further in for each digit."""
    digits = len(item) - len(item.lstrip("0123456789"))
    return tuple(" " * digits + line if line else line for line in lines)


def retire_note(memory: Memory, note: Note, story: Story) -> Change | None:
    """A note with no live text left goes, and its pointer becomes the status line."""
    index = None if memory.is_workspace else memory.index
    is_all = not note.is_index and (story.block is note.top or note.root.children == (story.block,))
    if not is_all or story.sifted.lines or note.hidden or not index or memory.held(note, 0, len(note.lines)):
        return None
    pointers = list(following.pointers_to(memory, note))
    stuck = any(
        source.is_timeless
        or not memory.may_edit(source)
        or memory.held(source, block.start, block.end)
        or cues.in_force(source.text(block), source.spoken) == "rule"
        for source, block in pointers
    )
    if (
        stuck
        or len(pointers) != memory.mentions_of(note.path)
        or not memory.may_edit(index)
        or cues.in_force(note.description, note.spoken) == "rule"
    ):
        return None
    passages = memory.passage(note, 0, len(note.lines))
    known = (
        next((entry for entry in memory.record.entries.values() if entry.passages[:1] == passages), None)
        if not pointers
        else None
    )
    entry = known or _entry(
        memory,
        story,
        passages + tuple(each for source, block in pointers for each in memory.passage(source, block.start, block.end)),
    )
    line = memory.status_line(entry)
    edits = [
        Edit(source.path, block.start, block.end, (_lead(source.lines[block.start]) + line,), exact=True)
        for source, block in pointers
    ]
    if not pointers and not any(f"#^{entry.id}" in each for source in memory.notes.values() for each in source.lines):
        edits.append(placing.add_under(index, status.FINISHED_HEADING, (line,)))
    edits.append(Edit(note.path, 0, len(note.lines), delete=True))
    return Change(
        "stories",
        note.path,
        entry.title,
        f"{story.sign.reason}, with no live text left",
        tuple(edits),
        (entry,),
        doubt=story.sign.doubt,
    )


def _lead(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]


def _follow(memory: Memory, note: Note, story: Story) -> following.Followed:
    """A description or hook that still calls this work open gets its marker and day, once nothing in the note is."""
    phrases = "|".join(" ".join(phrase) for phrase in languages.phrases("state_open", note.spoken))
    subject = {word for word in words(story.title) if len(word) > 3}

    def rewrite(text: str) -> str:
        about_it = story.block is note.top or 2 * len(subject & set(words(f"{text} {note.title}"))) > len(subject)
        done = f"{story.marker} {'' if story.when.exact else 'by '}{story.when.day}"
        return re.sub(rf"(?i)\b(?:still )?(?:{phrases})\b(?! \w)", done, text, count=1) if about_it else text

    if story.marker == UNMARKED or story.sign.woven:
        return following.Followed()
    rest = (*note.lines[: story.block.start], *story.sifted.lines, *note.lines[story.block.end :])
    followed = following.follow(memory, note, rewrite)
    return following.Followed() if followed.edits and open_work.items(Note(File(note.path, rest))) else followed
