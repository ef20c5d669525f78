"""Look after the status lines: a long run of them is clutter too, and their links have to hold."""

from collections.abc import Iterator

from vaultdream.language.words import count
from vaultdream.markdown import links
from vaultdream.markdown.blocks import Block
from vaultdream.model import Change, Edit, Lines, Revision, index_path
from vaultdream.notes import own_marks, status_lines
from vaultdream.notes.note import Note
from vaultdream.notes.record import Record
from vaultdream.notes.splice import splice
from vaultdream.passes.memory import Memory


def roll_up(memory: Memory) -> Iterator[Change]:
    """A note keeps its newest status lines, those that give kept text its context, and those that someone has
    edited.
    """
    for note in memory.editable:
        if len(note.fact(_status_links)) > memory.settings.status_lines:
            yield from _roll_up(memory, note)


def relink(memory: Memory) -> Iterator[Change]:
    """Obsidian updates links when a log page is renamed, but not those in memory, which is outside the vault."""
    for note in memory.editable:
        edits = []
        for at, entry, old in note.fact(_status_links):
            page = memory.pages.entries.get(entry)
            if page and page.lower() != old.rpartition("/")[2].lower():
                line = note.lines[at].replace(f"[[{old}#", f"[[{page}#")
                edits.append(Edit(note.path, at, at + 1, (line,), exact=True))
        if edits:
            title = count(len(edits), "status line")
            yield Change("stories", note.path, title, "the log page has a new name", tuple(edits))


def _status_links(note: Note) -> tuple[tuple[int, str, str], ...]:
    return tuple(
        (at, found.id, found.page) for at, line in enumerate(note.lines) if (found := status_lines.parse(line))
    )


def _roll_up(memory: Memory, note: Note) -> Iterator[Change]:
    placed = [
        ((found.exact, found.day), block.start, block, section)
        for section in note.root.walk()
        if section.kind == "section"
        for block in section.blocks
        if (found := status_lines.parse(note.lines[block.start]))
    ]
    oldest = sorted(placed, key=lambda line: line[:2])[: -memory.settings.status_lines or None]
    old: dict[int, tuple[Block, list[Block]]] = {}
    for _, start, block, section in oldest:
        heads_kept_text = block is section.children[0] and _heads_kept_text(note, section)
        is_bare = block.end == start + 1 and memory.wrote(note.lines[start])
        if is_bare and not heads_kept_text and not memory.held(note, start, block.end):
            old.setdefault(section.start, (section, []))[1].append(block)
    edits, number = [], 0
    for section, blocks in old.values():
        if len(blocks) < len(section.children):
            edits += [Edit(note.path, block.start, block.end) for block in blocks]
        elif _may_go(memory, note, section, blocks):
            edits.append(Edit(note.path, section.start, section.end))
        else:
            blocks.pop()
            edits += [Edit(note.path, block.start, block.end) for block in blocks]
        number += len(blocks)
    if edits:
        reason = "listed on the note's topic page instead"
        yield Change(
            "stories", note.path, count(number, "old status line"), reason, counted(memory, note, sorted(edits), number)
        )


def _may_go(memory: Memory, note: Note, section: Block, lines: list[Block]) -> bool:
    """A heading goes with its last status line if it is ours, or if the log has it, and its parent keeps other text."""
    parent = next((block for block in note.root.walk() if section in block.sections), None)
    if not parent or section == note.top or section is parent.children[-1] is parent.children[0]:
        return False
    entries = [memory.entry_of(note.lines[block.start]) for block in lines]
    is_logged = any(entry and note.lines[section.start] == entry.passages[0].lines[0] for entry in entries)
    return (is_logged or status_lines.is_ours(note.lines[section.start])) and not memory.held(
        note, section.start, section.end
    )


def counted(memory: Memory, note: Note, edits: list[Edit], number: int) -> tuple[Edit, ...]:
    """Edits that take `number` status lines away, with the line that counts them and leads to the topic page."""
    earlier = next((at for at, line in enumerate(note.prose) if status_lines.earlier_count(line)), None)
    total = number + (0 if earlier is None else status_lines.earlier_count(note.lines[earlier]))
    line = status_lines.earlier_line(total, memory.topic(note))
    if earlier is not None:
        return (*edits, Edit(note.path, earlier, earlier + 1, (line,), exact=True))
    # It stands where a status line stood, and not where a whole section did.
    among_lines = [edit for edit in edits if not note.lines[edit.start].startswith("#")]
    place = among_lines[-1] if among_lines else edits[-1]
    heading = "" if among_lines else f"{note.lines[place.start].split()[0]} {status_lines.FINISHED_HEADING}"
    counter = place._replace(lines=(*place.lines, line), under=heading)
    return tuple(counter if edit is place else edit for edit in edits)


def _heads_kept_text(note: Note, section: Block) -> bool:
    return len(section.children) > 1 and not status_lines.is_ours(note.lines[section.children[1].start])


def counted_in(record: Record) -> dict[str, str]:
    """For each entry whose status line was rolled up, return the id of the note whose counter includes it."""
    found: dict[str, str] = {}
    listed: dict[str, set[str]] = {}
    totals: dict[str, int] = {}
    for cycle in record.cycles:
        for revision in cycle.seen:
            listed[revision.note], totals[revision.note] = _tally(revision)
        grown: dict[str, str] = {}
        for revision in cycle.changed:
            entries, total = _tally(revision)
            if total > totals.get(revision.note, 0):
                grown[revision.path] = revision.note
                found |= dict.fromkeys(listed.get(revision.note, set()) - entries, revision.note)
            listed[revision.note], totals[revision.note] = entries, total
        # A line that is written and rolled up in one cycle is in no revision. That of a deleted note was in the index.
        for entry in (record.entries.get(event.id) for event in cycle.events if event.kind == "pruned"):
            if entry and entry.kind == "story" and entry.passages:
                own = entry.passages[0].note
                if home := own if own in grown.values() else grown.get(index_path(grown)):
                    found[entry.id] = home
        for revision in cycle.changed:
            for entry_id in listed[revision.note]:
                found.pop(entry_id, None)
    still_listed = set[str]().union(*listed.values())
    return {
        entry: note for entry, note in found.items() if entry not in still_listed and record.state(entry) == "pruned"
    }


def one_fewer(note: Note) -> Lines:
    """Return a note's redacted lines with its counter one lower. A counter that reaches zero goes."""
    at = next((at for at, line in enumerate(note.prose) if status_lines.earlier_count(line)), None)
    if at is None:
        return note.shown
    left, link = status_lines.earlier_count(note.lines[at]) - 1, next(links.find(note.lines[at]))
    if not left:
        return own_marks.without_empty_heading(splice(note.shown, [Edit(note.path, at, at + 1)]))
    return (*note.shown[:at], status_lines.earlier_line(left, link.target), *note.shown[at + 1 :])


def _tally(revision: Revision) -> tuple[set[str], int]:
    """Return the entries that have a status line in a revision, and the number that its counter gives."""
    lines = [line for line in revision.lines or () if "[[" in line]
    entries = {found.id for line in lines if (found := status_lines.parse(line))}
    return entries, sum(map(status_lines.earlier_count, lines))
