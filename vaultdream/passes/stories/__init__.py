"""Finished work becomes a dated status line. What is still in force inside it stays."""

import re
from collections.abc import Iterator

from vaultdream.model import Change, Edit, Entry, File, Lines, Notice
from vaultdream.passes import following, open_work, placing, recalled
from vaultdream.passes.memory import Memory, proposal_id
from vaultdream.passes.stories import closing, labels, retiring, sifting, stacks
from vaultdream.passes.stories.closing import Closed
from vaultdream.passes.stories.finding import UNMARKED, Finder, Story
from vaultdream.text import languages, secrets
from vaultdream.text.note import Note
from vaultdream.text.ours import status
from vaultdream.text.words import words


def archive(memory: Memory) -> Iterator[Change | Notice]:
    series, closed = stacks.series(memory), closing.closed(memory)
    for note in memory.editable:
        if not note.is_timeless:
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
        elif not held and (change := retiring.retire_note(memory, note, story)):
            yield change
        elif not held:
            followed = _follow(memory, note, story)
            passages = memory.passage(note, story.block.start, story.block.end) + followed.passages
            planned.append((story, retiring.entry_of(memory, story, passages), followed.edits))
    leaving = {
        story.block.start
        for story, entry, _ in planned
        if not story.sifted.needs_heading and memory.goes_ahead(proposal_id(entry.id), story.sign.doubt)
    }
    for story, entry, more in planned:
        edits = _edits(memory, note, story, entry, leaving) + more
        yield Change("stories", note.path, entry.title, story.sign.reason, edits, (entry,), doubt=story.sign.doubt)


def _edits(memory: Memory, note: Note, story: Story, entry: Entry, leaving: set[int]) -> tuple[Edit, ...]:
    block, kept = story.block, story.sifted.lines
    # A stale writer can bring a story back beside its own status line.
    line: Lines = () if entry.id in note.fact(_linked) else (memory.status_line(entry),)
    if block.kind == "section" and (story.sifted.needs_heading or block == note.top):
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


def _linked(note: Note) -> set[str]:
    return set(re.findall(r"#\^(vd-[0-9a-f]{12})", "\n".join(note.lines)))


def _indented(lines: Lines, item: str) -> Lines:
    """A numbered item's children stand one space further in for each digit."""
    digits = len(item) - len(item.lstrip("0123456789"))
    return tuple(" " * digits + line if line else line for line in lines)


def _follow(memory: Memory, note: Note, story: Story) -> following.Followed:
    """A description or hook that still calls this work open gets its marker and day, once nothing in the note is."""
    phrases = "|".join(" ".join(phrase) for phrase in languages.phrases("state_open", note.spoken))
    subject = {word for word in words(story.title) if len(word) > 3}

    def rewrite(text: str) -> str:
        about_it = story.block == note.top or 2 * len(subject & set(words(f"{text} {note.title}"))) > len(subject)
        done = f"{story.marker} {'' if story.when.exact else 'by '}{story.when.day}"
        return re.sub(rf"(?i)\b(?:still )?(?:{phrases})\b(?! \w)", done, text, count=1) if about_it else text

    if story.marker == UNMARKED or story.sign.woven:
        return following.Followed()
    rest = (*note.lines[: story.block.start], *story.sifted.lines, *note.lines[story.block.end :])
    followed = following.follow(memory, note, rewrite)
    return following.Followed() if followed.edits and open_work.items(Note(File(note.path, rest))) else followed
