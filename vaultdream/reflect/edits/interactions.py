"""What the edits of one answer do to each other: they overlap, retire each other's grounds, or empty a section."""

from collections.abc import Iterator, Sequence

from vaultdream.language.words import flat
from vaultdream.markdown.blocks import Block
from vaultdream.model import ModelEdit
from vaultdream.notes.note import Note
from vaultdream.passes import titles
from vaultdream.passes.dream import changes, rows
from vaultdream.passes.memory import Memory


def overlap(one: ModelEdit, other: ModelEdit) -> bool:
    return one.path == other.path and one.start < _end(other) and other.start < _end(one)


def _end(edit: ModelEdit) -> int:
    return edit.start + len(edit.old)


def with_its_grounds(edit: ModelEdit, every: Sequence[ModelEdit]) -> ModelEdit:
    """Follow an edit's `by` through the other edits. A repeat may leave only if what it repeats stays in memory."""
    current, seen = edit, [edit]
    while taker := next((other for other in every if _takes(other, current) and other is not edit), None):
        if taker.group == edit.group and (taker.new or edit.new):
            break
        if taker in seen or _takes(edit, taker):
            return edit._replace(doubt=edit.doubt or "your model also retires the text that replaces it")
        if edit.kind == "duplicate" and taker.kind != "duplicate":
            return edit._replace(doubt=edit.doubt or "the passage that it repeats leaves too")
        current, seen = taker, [*seen, taker]
    if _takes(edit, edit) and not edit.new and edit.kind == "overtaken":
        return edit._replace(doubt=edit.doubt or "your model names the passage itself as what replaces it")
    return edit


def _takes(edit: ModelEdit, relying: ModelEdit) -> bool:
    """Whether an edit removes the text that another one relies on."""
    grounds = flat(relying.by)
    return (
        bool(grounds) and edit.path == relying.by_path and grounds in flat(edit.old) and grounds not in flat(edit.new)
    )


def without_empty_sections(memory: Memory, edits: Sequence[ModelEdit]) -> list[ModelEdit]:
    """Removals that together empty a section become one, which takes its heading. An empty note gets a status line."""
    found = list(edits)
    for path in dict.fromkeys(edit.path for edit in edits):
        note = memory.notes[path]
        for section in _innermost_first(note):
            own = [edit for edit in found if edit.path == path and section.body <= edit.start < section.end]
            if _empties(own, section) and (whole := _as_one(memory, note, section, own, found)):
                found = [whole if edit is own[0] else edit for edit in found if edit is own[0] or edit not in own]
    return found


def _innermost_first(note: Note) -> Iterator[Block]:
    return reversed([block for block in note.top.walk() if block.kind == "section"])


def _empties(edits: Sequence[ModelEdit], section: Block) -> bool:
    removals = [edit for edit in edits if not (edit.new or edit.marker)]
    left = [child for child in section.children if child.kind != "rule"]
    return bool(removals) and all(
        any(e.start <= child.start and child.end <= _end(e) for e in removals) for child in left
    )


def _as_one(
    memory: Memory, note: Note, section: Block, own: Sequence[ModelEdit], every: Sequence[ModelEdit]
) -> ModelEdit | None:
    first, is_the_note = own[0], section == note.top
    start = section.children[0].start if is_the_note else section.start
    has_other_ties = any(other.group == edit.group for edit in own[1:] for other in every if other not in own)
    is_reworded = any(other.path == note.path and other.start == start for other in every if other not in own)
    if has_other_ties or is_reworded or rows.fault(memory, note, start, section.end, rewords=False):
        return None
    doubt = next((edit.doubt for edit in own if edit.doubt), "")
    whole = first._replace(start=start, old=note.lines[start : section.end], doubt=doubt)
    if not is_the_note:
        return whole
    title = titles.tidy(f"{note.title}: {'now in ' + first.by_path if first.kind == 'duplicate' else first.why}")
    return whole._replace(marker=changes.KINDS[first.kind].marker, title=title)
