"""Close the open work that the user has ticked. It goes to the log whole, and its rules and lessons stay."""

from vaultdream.language import cues
from vaultdream.markdown.blocks import Block
from vaultdream.model import Change, Edit, Notice
from vaultdream.notes import pieces, status_lines
from vaultdream.notes.note import Note
from vaultdream.notes.pieces import Piece
from vaultdream.passes import open_work, placement, titles
from vaultdream.passes.memory import Memory, When
from vaultdream.passes.stories import replacement, story

MARKER, REASON = "DONE", "you ticked it on the overview"


def close(memory: Memory, key: str) -> Change | Notice | None:
    """Return None if no note has the item any more in the words that the page showed."""
    for note in memory.in_order:
        for item in () if note.private else note.public.fact(open_work.items):
            if open_work.key(memory.id(note), note.public, item) == key:
                return _closing(memory, note, item)
    return None


def _closing(memory: Memory, note: Note, item: open_work.Item) -> Change | Notice:
    block = [block for block in note.root.walk() if (block.start, block.end) == (item.start, item.end)][-1:]
    if note.file.read_only or not block or not note.hidden.isdisjoint(range(item.start, item.end)):
        cause = "is read-only" if note.file.read_only else "has a secret or private text there"
        return Notice("edit-waits", note.path, f"{cause}, so the work that you ticked stays open. Edit the note itself")
    entry = memory.entry(
        "story",
        memory.passage(note, item.start, item.end),
        marker=MARKER,
        title=titles.tidy(_without_state(note, item.text)) or titles.tidy(item.text),
        reason=REASON,
        when=When(memory.today, exact=False),
    )
    kept = replacement.kept_lines(note, _staying(memory, note, block[0]))
    line = (memory.status_line(entry),)
    edit = Edit(note.path, item.start, item.end, old=note.shown[item.start : item.end])
    if block[0].kind != "section":
        indent = replacement.indent_of(note.lines[item.start])
        lines = tuple(indent + text if text else "" for text in replacement.under_line(line, kept))
        edit = edit._replace(lines=lines, exact=block[0].kind == "item")
    elif block[0] == note.top or any(text.startswith(("#", "|")) for text in kept):
        edit = edit._replace(lines=(f"{'#' * block[0].level} {entry.title}", "", *line, *(("", *kept) if kept else ())))
    else:
        place = placement.places(note, {item.start}, status_lines.FINISHED_HEADING)[item.start]
        heading = place.heading if place.elsewhere is None else f"{'#' * block[0].level} {entry.title}"
        edit = edit._replace(lines=replacement.under_line(line, kept), under=heading)
    return Change("edits", note.path, entry.title, REASON, (edit,), (entry,))


def _staying(memory: Memory, note: Note, block: Block) -> list[Piece]:
    """Pick what stands under the item and outlives it: a lesson, a rule, a pointer or a passage marked to be kept."""
    return [
        piece
        for piece in (story.pieces_of(note, (block,)) if block.children else ())
        if piece.start != block.start
        and (
            story.must_stay(memory, note, piece)
            or not note.kept.isdisjoint(range(piece.start, piece.end))
            or any(
                pieces.is_lesson(inner, note.spoken) or cues.in_force(inner.text, note.spoken, plainly=True) == "rule"
                for inner in piece.walk()
            )
        )
    ]


def _without_state(note: Note, text: str) -> str:
    """Drop a first or last part that only says "TODO" or "OPEN", which is no longer true."""
    label, rest = cues.lead_in(text)
    if rest and _is_a_state(note, label):
        return rest
    head, _, tail = text.rpartition(" — ")
    return head if head and _is_a_state(note, tail) else text


def _is_a_state(note: Note, text: str) -> bool:
    return any(map(cues.read(text, note.spoken).is_just, open_work.SIGNS))
