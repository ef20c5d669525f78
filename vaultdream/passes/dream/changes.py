"""Turn a model's edits into changes. An edit whose passage has changed since, or has been pinned, lapses."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from vaultdream.language.words import flat
from vaultdream.model import Change, Edit, Entry, EntryKind, Lines, ModelEdit, Passage, Relation
from vaultdream.notes import status_lines
from vaultdream.notes.note import Note
from vaultdream.passes import placement, recent_use, titles
from vaultdream.passes.dream import read_lines, rows
from vaultdream.passes.dream.rows import Row
from vaultdream.passes.memory import Memory, When, proposal_id
from vaultdream.passes.stories import days, replacement
from vaultdream.passes.stories.story import Story


class Kind(NamedTuple):
    rule: str  # The pass that it counts as.
    entry: EntryKind
    marker: str
    relation: str


KINDS = {
    "finished": Kind("stories", "story", "DONE", "superseded by"),
    "overtaken": Kind("supersede", "superseded", "SUPERSEDED", "superseded by"),
    "duplicate": Kind("duplicates", "duplicate", "MERGED", "merged into"),
    "pointer": Kind("index", "superseded", "CORRECTED", "superseded by"),
}
# Both come before the proposals of the rules, which are right less often.
AWAITS_CONSENT, IN_DOUBT = 0.01, 0.04


class Placed(NamedTuple):
    """An edit at the place where its passage stands now."""

    edit: ModelEdit
    note: Note
    rows: tuple[Row, ...]
    start: int
    end: int

    @property
    def story(self) -> Story:
        first = self.rows[0]
        blocks = tuple(row.block for row in self.rows if len(row.parents) <= len(first.parents))
        return Story(self.note, blocks, first.sections, self.edit.marker, self.edit.why)


def of(memory: Memory, passes: Collection[str]) -> Iterator[Change]:
    """The edits of one group make one change, so they are made together or not at all."""
    groups: dict[str, list[ModelEdit]] = defaultdict(list)
    for edit in memory.verdicts.edits:
        groups[edit.group].append(edit)
    ready: list[tuple[list[tuple[Placed, Entry]], str]] = []
    for edits in groups.values():
        found = [placed for edit in edits if KINDS[edit.kind].rule in passes and (placed := place(memory, edit))]
        if len(found) == len(edits):
            entries = [_entry(memory, placed) for placed in found]
            if not any(_was_archived(memory, entry) for entry in entries):
                doubts = (doubt for placed in found if (doubt := _doubt(memory, placed)))
                ready.append(([*zip(found, entries, strict=True)], next(doubts, "")))
    going = [
        placed
        for group, doubt in ready
        if memory.goes_ahead(proposal_id(*(entry.id for _, entry in group)), _weight(memory, group[0][0], doubt))
        for placed, _ in group
    ]
    for group, doubt in ready:
        yield _change(memory, group, doubt, going)


def place(memory: Memory, edit: ModelEdit) -> Placed | None:
    note = memory.notes.get(edit.path)
    start = rows.find(note, edit.old, edit.start) if note and memory.may_edit(note) else None
    if not note or start is None:
        return None
    end = start + len(edit.old)
    if rows.fault(memory, note, start, end, rewords=bool(edit.new) and not edit.marker):
        return None
    return Placed(
        edit, note, tuple(row for row in rows.of(memory, note).values() if start <= row.start < end), start, end
    )


def _was_archived(memory: Memory, entry: Entry) -> bool:
    """The same words at another place are not the passage that the model meant."""
    return entry in memory.archived or memory.record.state(entry.id) in ("pruned", "forgotten")


def _doubt(memory: Memory, placed: Placed) -> str:
    """Say why an edit is only proposed, although the user lets their model's edits be made."""
    edit, note, story = placed.edit, placed.note, placed.story
    if edit.doubt:
        return edit.doubt
    if note.is_rule:
        return "only you change your own rules"
    if edit.kind == "duplicate" and not edit.new and not _survives(memory, placed):
        return "the passage that it repeats has changed"
    if edit.kind != "finished":
        return ""
    if days.is_recent(memory, note, story.blocks, _when(memory, placed)):
        return "it may be recent work"
    if recent_use.stays(memory, note, placed.start, placed.end):
        return "the agent has looked it up lately"
    return "the note has changed since" if memory.per_note(read_lines.has_news, note) else ""


def _survives(memory: Memory, placed: Placed) -> bool:
    edit, other = placed.edit, memory.notes.get(placed.edit.by_path)
    if not other:
        return False
    lines = (
        other.lines
        if other is not placed.note
        else (*other.lines[: placed.start], *edit.new, *other.lines[placed.end :])
    )
    return flat(edit.by) in flat(lines)


def _weight(memory: Memory, placed: Placed, doubt: str) -> float:
    choice = memory.settings.dream_edits
    is_allowed = choice == "apply" or (not choice and placed.edit.was_invited)
    return IN_DOUBT if doubt else 0.0 if is_allowed else AWAITS_CONSENT


def _when(memory: Memory, placed: Placed) -> When:
    if placed.edit.day:
        return When(placed.edit.day)
    if placed.edit.kind == "finished":
        return memory.written(placed.note, placed.start, placed.end)
    return days.when(memory, placed.note, placed.story.blocks, placed.story.above)


def _entry(memory: Memory, placed: Placed) -> Entry:
    edit, kind = placed.edit, KINDS[placed.edit.kind]
    other = memory.notes.get(edit.by_path)
    target = memory.id(other) if other and not other.private else edit.by_path
    is_known = bool(other and not other.private) or target in memory.entries
    return memory.entry(
        kind.entry,
        (
            Passage(
                memory.id(placed.note), edit.old, edit.written if edit.marker else _indented(edit.new, _indent(placed))
            ),
        ),
        marker=edit.marker or kind.marker,
        title=edit.title or titles.opening(edit.old),
        reason=_reason(edit),
        when=_when(memory, placed),
        relations=(Relation(kind.relation, target, titles.opening(edit.by)),) if is_known else (),
    )


def _reason(edit: ModelEdit) -> str:
    return f"{edit.why} ({'new words' if edit.written or edit.marker else 'decided'} by your model)"


def _change(memory: Memory, group: Sequence[tuple[Placed, Entry]], doubt: str, going: Sequence[Placed]) -> Change:
    first, entry = group[0]
    reason = _reason(first.edit) + (f". It is only proposed, because {doubt}" if doubt else "")
    change = Change(
        KINDS[first.edit.kind].rule,
        first.note.path,
        entry.title,
        reason,
        doubt=_weight(memory, first, doubt),
        is_by_a_model=True,
    )
    if len(group) == 1 and (retired := _retired(memory, first, entry)):
        return change._replace(edits=retired.edits, entries=retired.entries)
    edits = tuple(edit for placed, entry in group for edit in _edits(memory, placed, entry, going))
    return change._replace(edits=edits, entries=tuple(entry for _, entry in group))


def _retired(memory: Memory, placed: Placed, entry: Entry) -> Change | None:
    """A note of which nothing stays is deleted, and its pointer in the index becomes the status line."""
    note, edit = placed.note, placed.edit
    if edit.new or not edit.marker or placed.start > note.top.children[0].start or placed.end < note.top.end:
        return None
    story = Story(note, (note.top,), (), edit.marker, entry.reason, relations=entry.relations)
    return replacement.retire_note(memory, story, entry.title, _when(memory, placed))


def _edits(memory: Memory, placed: Placed, entry: Entry, going: Sequence[Placed]) -> tuple[Edit, ...]:
    edit, note, first = placed.edit, placed.note, placed.rows[0]
    indent = _indent(placed)
    replacing = Edit(note.path, placed.start, placed.end, exact=bool(indent and (edit.new or edit.marker)))
    if not edit.marker:
        return (replacing._replace(lines=_indented(edit.new, indent), exact=bool(edit.new)),)
    line = (memory.status_line(entry),)
    lines = _indented(replacement.under_line(line, edit.new), indent)
    if first.block.kind != "section":
        return (replacing._replace(lines=lines),)
    leaving = {
        row.start
        for other in (*going, placed)
        if other.note is note and other.edit.marker and not _keeps_a_heading(other)
        for row in other.rows
    }
    spot = placement.places(note, leaving, status_lines.FINISHED_HEADING)[placed.start]
    if _keeps_a_heading(placed):
        return (replacing._replace(lines=_over_a_heading(edit, line, spot)),)
    if spot.elsewhere is None:
        return (replacing._replace(lines=lines, under=spot.heading),)
    if edit.new and len(placed.story.blocks) == 1:
        return (replacing._replace(lines=_under_heading(edit.old[:1], line, edit.new)),)
    return replacing, Edit(note.path, spot.elsewhere, spot.elsewhere, lines)


def _over_a_heading(edit: ModelEdit, line: Lines, spot: placement.Place) -> Lines:
    """The status line stands under the passage's own heading, or its parent's, and never under a later one that
    stays.
    """
    if edit.new[0] == edit.old[0]:
        return _under_heading(edit.old[:1], line, edit.new[1:])
    if edit.new[0].startswith("#") and spot == placement.Place():
        return (*line, "", *edit.new)
    return _under_heading(edit.old[:1], line, edit.new)


def _keeps_a_heading(placed: Placed) -> bool:
    """A heading or a table does not belong inside a list item, so it cannot stand under the status line."""
    has_either = any(line.startswith(("#", "|")) for line in placed.edit.new if not line.startswith("#!"))
    return placed.rows[0].block.kind == "section" and has_either


def _under_heading(heading: Lines, line: Lines, rest: Lines) -> Lines:
    rest = rest[1:] if rest and not rest[0].strip() else rest
    return (*heading, "", *line, *(("", *rest) if rest else ()))


def _indent(placed: Placed) -> str:
    return replacement.indent_of(placed.edit.old[0])


def _indented(lines: Lines, indent: str) -> Lines:
    return tuple(indent + line if line.strip() else line for line in lines)
