"""Look after the status lines: a long run of them is clutter too, and their links have to hold."""

from collections.abc import Iterator

from vaultdream.model import Change, Edit
from vaultdream.passes.memory import Memory
from vaultdream.text.markdown.blocks import Block
from vaultdream.text.note import Note
from vaultdream.text.ours import status
from vaultdream.text.words import count


def roll_up(memory: Memory) -> Iterator[Change]:
    """A note keeps its newest status lines, and those that give a kept lesson or a heading its context."""
    for note in memory.editable:
        if len(note.fact(_status_links)) > memory.settings.status_lines:
            yield from _roll_up(memory, note)


def relink(memory: Memory) -> Iterator[Change]:
    """Obsidian updates links when a log page is renamed, but not those in memory, which is outside the vault."""
    for note in (note for note in memory.in_order if note.fact(_status_links) and memory.may_edit(note)):
        edits = []
        for at, entry, old in note.fact(_status_links):
            page = memory.pages.entries.get(entry)
            if page and page.lower() != old.rpartition("/")[2].lower():
                line = note.lines[at].replace(f"[[{old}#", f"[[{page}#")
                edits.append(Edit(note.path, at, at + 1, (line,), exact=True))
        if edits:
            yield Change(
                "stories", note.path, count(len(edits), "status line"), "the log page has a new name", tuple(edits)
            )


def _status_links(note: Note) -> tuple[tuple[int, str, str], ...]:
    return tuple(
        (at, found.id, found.page)
        for at, line in enumerate(note.lines)
        if "#^vd-" in line and (found := status.parse(line))
    )


def _roll_up(memory: Memory, note: Note) -> Iterator[Change]:
    lines = [
        ((found.exact, found.day), block.start, block, section)
        for section in note.root.walk()
        if section.kind == "section"
        for block in section.blocks
        if (found := status.parse(note.lines[block.start]))
    ]
    left = {section.start: len(section.children) for *_, section in lines}
    old: list[Block] = []
    for _, start, block, section in sorted(lines, key=lambda each: each[:2])[: -memory.settings.status_lines or None]:
        needed = (
            block.end > start + 1
            or left[section.start] == 1
            or (block is section.children[0] and _heads_kept_text(note, section))
        )
        if not needed and not memory.held(note, start, block.end):
            left[section.start] -= 1
            old.append(block)
    if old:
        edits = counted(memory, note, [Edit(note.path, block.start, block.end) for block in old])
        yield Change(
            "stories", note.path, count(len(old), "old status line"), "listed on the note's topic page instead", edits
        )


def counted(memory: Memory, note: Note, edits: list[Edit]) -> tuple[Edit, ...]:
    """Edits that each take one status line away, with the line that counts them and leads to the topic page."""
    earlier = next((at for at, line in enumerate(note.prose) if status.earlier_count(line)), None)
    line = status.earlier_line(
        len(edits) + (0 if earlier is None else status.earlier_count(note.lines[earlier])), memory.topic(note)
    )
    if earlier is None:
        return (*edits[:-1], edits[-1]._replace(lines=(*edits[-1].lines, line)))
    return (*edits, Edit(note.path, earlier, earlier + 1, (line,), exact=True))


def _heads_kept_text(note: Note, section: Block) -> bool:
    return len(section.children) > 1 and not status.is_ours(note.lines[section.children[1].start])
