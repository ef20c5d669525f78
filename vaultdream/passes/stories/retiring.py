"""A note that is all story leaves memory whole."""

from vaultdream.model import Change, Edit, Entry, Passage
from vaultdream.passes import following, placing
from vaultdream.passes.memory import Memory
from vaultdream.passes.stories.finding import Story
from vaultdream.text.meaning import cues
from vaultdream.text.note import Note
from vaultdream.text.ours import status


def retire_note(memory: Memory, note: Note, story: Story) -> Change | None:
    """A note with no live text left goes, and its pointer becomes the status line."""
    index = None if memory.is_workspace else memory.index
    is_all = not note.is_index and (story.block == note.top or note.root.children == (story.block,))
    if not is_all or story.sifted.lines or note.hidden or not index or memory.held(note, 0, len(note.lines)):
        return None
    pointers = list(following.pointers_to(memory, note))
    stuck = any(
        source.is_timeless
        or not memory.may_edit(source)
        or memory.held(source, block.start, block.end)
        or cues.in_force(block.text, source.spoken) == "rule"
        for source, block in pointers
    )
    if (
        stuck
        or len(pointers) != memory.mentions_of(note.path)
        or not memory.may_edit(index)
        or cues.in_force(note.description, note.spoken) == "rule"
    ):
        return None
    passages: tuple[Passage, ...] = memory.passage(note, 0, len(note.lines))
    passages += tuple(each for source, block in pointers for each in memory.passage(source, block.start, block.end))
    earlier = (entry for entry in memory.record.entries.values() if entry.passages[:1] == passages)
    entry = (None if pointers else next(earlier, None)) or entry_of(memory, story, passages)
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


def entry_of(memory: Memory, story: Story, passages: tuple[Passage, ...]) -> Entry:
    return memory.entry(
        "story",
        passages,
        marker=story.marker,
        title=story.title,
        reason=story.sign.reason,
        when=story.when,
        relations=story.sign.relations,
    )


def _lead(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]
