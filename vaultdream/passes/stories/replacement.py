"""Turn a story into a change: an entry for the log, and a status line where the story stood."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from vaultdream import ids
from vaultdream.language import cues, vocabulary
from vaultdream.language.words import words
from vaultdream.model import Change, Edit, Entry, File, Lines, Passage
from vaultdream.notes import status_lines
from vaultdream.notes.note import Note
from vaultdream.notes.pieces import Piece
from vaultdream.passes import open_work, placement, pointer_updates
from vaultdream.passes.memory import Memory, When, proposal_id
from vaultdream.passes.stories import subjects
from vaultdream.passes.stories.story import UNMARKED, Story

COUNTED = re.compile(r"\W*+(?:[^\W\d]++ #?)?\d{1,2}(?:\.\d)?[.):—]? ")
NO_SUBJECT = 1.05  # The doubt of a story whose status line could not say what happened.


def changes(memory: Memory, note: Note, dated: Sequence[tuple[Story, When]]) -> Iterator[Change]:
    """Yield the changes for stories of one note, which do not overlap unless they are only proposed."""
    if not dated:
        return
    planned = []
    for story, when in dated:
        subject = subjects.of(note, story.blocks, story.above)
        if not subject.tells_what_happened:
            reserve = story.reserve if story.doubt else "no title says what happened"
            story = story._replace(reserve=reserve, doubt=story.doubt + NO_SUBJECT)
        if retired := retire_note(memory, story, subject.text, when):
            yield retired
            continue
        followed = _follow(memory, story, subject.text, when)
        passages = memory.passage(note, story.start, story.end) + followed.passages
        planned.append((story, _entry(memory, story, subject.text, when, passages), followed.edits))
    going = {story.start for story, entry, _ in planned if memory.goes_ahead(proposal_id(entry.id), story.doubt)}
    headless = [story for story, _, _ in planned if story.start in going and not _needs_heading(story)]
    leaving = {block.start for story in headless for block in story.blocks}
    places = placement.places(note, leaving, status_lines.FINISHED_HEADING)
    linked = set(re.findall(rf"#\^({ids.ENTRY.pattern})", "\n".join(note.lines)))
    for story, entry, more in planned:
        # A stale writer can bring a story back beside its own status line.
        line = () if entry.id in linked else (memory.status_line(entry),)
        edits = _replacement(story, line, places.get(story.start, placement.Place()))
        yield Change("stories", note.path, entry.title, story.explanation, (*edits, *more), (entry,), doubt=story.doubt)


def _entry(memory: Memory, story: Story, title: str, when: When, passages: tuple[Passage, ...]) -> Entry:
    return memory.entry(
        "story", passages, marker=story.marker, title=title, reason=story.reason, when=when, relations=story.relations
    )


def _needs_heading(story: Story) -> bool:
    """Tell whether a story's section keeps its heading. A kept subsection, table or comment fits in no list item."""
    kinds = {block.kind for piece in story.kept for block in piece.blocks}
    return story.blocks[0].kind == "section" and (_is_counted(story) or bool(kinds & {"section", "table", "html"}))


def _is_counted(story: Story) -> bool:
    """Tell whether a section has a number, as "Finding 3" or "3. Exports" has, and would leave a gap among others."""
    first = story.blocks[0]
    if story.marker == UNMARKED or len(story.blocks) > 1 or not story.above or not COUNTED.match(first.title):
        return False
    return any(other.start != first.start and COUNTED.match(other.title) for other in story.above[-1].children)


def _replacement(story: Story, line: Lines, place: placement.Place) -> tuple[Edit, ...]:
    """Return the edits that put a status line where its story stood, if need be under the story's own heading.

    In the index, where every line counts, it joins the other status lines instead.
    """
    note, first, kept = story.note, story.blocks[0], kept_lines(story.note, story.kept)
    removal = Edit(note.path, story.start, story.end)
    if first.kind != "section":
        return (removal._replace(lines=under_line(line, kept)),)
    if first != note.top and not _needs_heading(story):
        if place.elsewhere is None:
            return (removal._replace(lines=under_line(line, kept), under=place.heading),)
        if note.is_index:
            return removal, Edit(note.path, place.elsewhere, place.elsewhere, under_line(line, kept))
    gap = ("",) if line and kept else ()
    return (removal._replace(start=first.body, lines=(*line, *gap, *kept)),)


def kept_lines(note: Note, kept: Sequence[Piece]) -> Lines:
    """Return the pieces word for word. Those that were apart stay apart, except the items of one list."""
    lines = _dedented(note, kept[0]) if kept else []
    for above, piece in pairwise(kept):
        is_one_list = above.blocks[-1].kind == piece.blocks[0].kind == "item"
        if above.end != piece.start and not is_one_list:
            lines.append("")
        lines += _dedented(note, piece)
    return tuple(lines)


def _dedented(note: Note, piece: Piece) -> list[str]:
    indent = indent_of(note.lines[piece.start])
    return [line.removeprefix(indent) for line in note.lines[piece.start : piece.end]]


def under_line(line: Lines, kept: Lines) -> Lines:
    """Return a status line with the kept text as its children."""
    if not line or not kept:
        return (*line, *kept)
    gap = () if re.match(r"[-*+] |1[.)] ", kept[0]) else ("",)
    return (*line, *gap, *(f"  {inner}" if inner.strip() else "" for inner in kept))


def retire_note(memory: Memory, story: Story, title: str, when: When) -> Change | None:
    """Return the change that deletes a note with no live text left. Its pointer becomes the status line."""
    note, index = story.note, memory.index if memory.layout.has_index else None
    if note.is_index or not story.is_whole_note or story.kept or note.hidden or memory.held(note, 0, len(note.lines)):
        return None
    pointers = list(pointer_updates.pointers_to(memory, note))
    is_stuck = any(
        source.is_timeless
        or not memory.may_edit(source)
        or memory.held(source, block.start, block.end)
        or cues.in_force(block.text, source.spoken, plainly=True) == "rule"
        for source, block in pointers
    )
    has_other_mentions = len(pointers) != memory.mentions_of(note.path)
    states_a_rule = cues.in_force(note.description, note.spoken) == "rule"
    if not index or not memory.may_edit(index) or is_stuck or has_other_mentions or states_a_rule:
        return None
    passages: tuple[Passage, ...] = memory.passage(note, 0, len(note.lines))
    for source, block in pointers:
        passages += memory.passage(source, block.start, block.end)
    earlier = (entry for entry in memory.record.entries.values() if not pointers and entry.passages[:1] == passages)
    entry = next(earlier, None) or _entry(memory, story, title, when, passages)
    line = memory.status_line(entry)
    edits = [
        Edit(source.path, block.start, block.end, (indent_of(source.lines[block.start]) + line,), exact=True)
        for source, block in pointers
    ]
    if not pointers and not any(f"#^{entry.id}" in text for source in memory.notes.values() for text in source.lines):
        edits.append(placement.add_under(index, status_lines.FINISHED_HEADING, (line,)))
    edits.append(Edit(note.path, 0, len(note.lines), delete=True))
    return Change("stories", note.path, entry.title, story.explanation, tuple(edits), (entry,), doubt=story.doubt)


def indent_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]


def _follow(memory: Memory, story: Story, title: str, when: When) -> pointer_updates.Followed:
    """Give the story's marker and day to a description or pointer that still calls this work open.

    That waits until nothing in the note is open.
    """
    note = story.note
    if story.marker == UNMARKED:
        return pointer_updates.Followed()
    states = "|".join(" ".join(phrase) for phrase in vocabulary.phrases("state_open", note.spoken))
    subject = {word for word in words(title) if len(word) > 3}
    done = f"{story.marker} {'' if when.exact else 'by '}{when.day}"

    def rewrite(text: str) -> str:
        is_about_it = story.is_whole_note or 2 * len(subject & set(words(f"{text} {note.title}"))) > len(subject)
        return re.sub(rf"(?i)\b(?:still )?(?:{states})(?=[\s).\"']*+$)", done, text, count=1) if is_about_it else text

    followed = pointer_updates.follow(memory, note, rewrite)
    if not followed.edits:
        return followed
    rest = (*note.lines[: story.start], *kept_lines(note, story.kept), *note.lines[story.end :])
    return pointer_updates.Followed() if open_work.items(Note(File(note.path, rest))) else followed
