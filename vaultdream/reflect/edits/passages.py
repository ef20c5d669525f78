"""The passages in which notes are shown to the editing model, and how a lease remembers which it was shown."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from vaultdream.language.words import digest
from vaultdream.notes.note import Note
from vaultdream.passes.dream import read_lines, rows
from vaultdream.passes.dream.rows import Row
from vaultdream.passes.memory import Memory
from vaultdream.passes.stale.facts import Finding
from vaultdream.reflect.edits import stale_findings
from vaultdream.reflect.task import Item

LONGEST = 3_000  # Characters after which a long section is cut, at its next block.
GAP = "⋯"
CONTEXT = "\n(Shown for comparison. Edit it only where another note overtakes or repeats it, or it misleads about one.)"
LABELS = {"recent": " (recent)", "returned": " (the owner brought this back)"}


class Passage(NamedTuple):
    """A section's own text, or a part of a long one. In the index it is one block."""

    note: Note
    rows: tuple[Row, ...]
    is_unread: bool  # It has a line or a finding that the model has not seen.
    findings: Mapping[str, Finding]  # What git has overtaken in it, by id.

    @property
    def text(self) -> str:
        return "\n".join(line for row in self.rows for line in _shown(self.note, row))

    @property
    def size(self) -> int:
        return len(self.text.encode())

    def key(self, is_context: bool = False) -> str:
        """It holds no text, and changes with any line of the note. A batch's context is not leased to it."""
        return f"{'~' * is_context}{fingerprint(self.note)}:{self.rows[0].start}"


def fingerprint(note: Note) -> str:
    return note.fact(_fingerprint)


def _fingerprint(note: Note) -> str:
    return digest(note.path, *note.lines)


def of(memory: Memory) -> list[Passage]:
    """Return the passages of all notes that a model may see, the index first."""
    notes = sorted(memory.editable, key=lambda note: not note.is_index)
    return [_passage(memory, note, run) for note in notes for run in _runs(note, rows.of(memory, note).values())]


def _passage(memory: Memory, note: Note, run: Sequence[Row]) -> Passage:
    findings = stale_findings.in_rows(memory, note, (row for row in run if not row.locked))
    has_a_new_line = any(read_lines.is_unread(memory, note, row) for row in run)
    return Passage(note, tuple(run), has_a_new_line or not memory.verdicts.read.issuperset(findings), findings)


def _runs(note: Note, found: Iterable[Row]) -> Iterator[list[Row]]:
    run: list[Row] = []
    size = 0
    for row in found:
        is_nested = bool(row.parents) and row.parents[-1].kind == "item"
        has_text = any(each.block.kind not in ("section", "description") for each in run)
        starts_anew = row.block.kind == "section" or note.is_index or size > LONGEST
        if has_text and starts_anew and not is_nested:
            yield run
            run, size = [], 0
        run.append(row)
        size += sum(map(len, note.lines[row.start : row.end]))
    if run:
        yield run


def items(memory: Memory, every: Sequence[Passage], own: Sequence[Passage], context: Sequence[Passage]) -> list[Item]:
    """Return one item for each note that has a passage in the batch."""
    keys = {passage.key(): passage.key(is_context=True) for passage in context} | {p.key(): p.key() for p in own}
    found = []
    for note, group in groupby(every, lambda passage: passage.note):
        if shown := [passage for passage in group if passage.key() in keys]:
            day = memory.written(note, 0, len(note.lines)).day
            head = _head(note) + CONTEXT * all(keys[passage.key()] != passage.key() for passage in shown)
            text = "\n".join((head, *_body(memory, note, {row.start for each in shown for row in each.rows})))
            found.append(Item(" ".join(keys[passage.key()] for passage in shown), str(day), text))
    return found


def _head(note: Note) -> str:
    kind = f" (type: {note.kind}{'; any edit is only proposed' * note.is_rule})" if note.kind else ""
    return f"note: {note.path}{kind}"


def _body(memory: Memory, note: Note, starts: set[int]) -> Iterator[str]:
    """The headings above a passage are shown with it, as context."""
    found = rows.of(memory, note)
    headings = {section.start for start in starts for section in found[start].sections if section.level}
    for is_shown, run in groupby(found.values(), lambda row: row.start in starts or row.start in headings):
        if not is_shown:
            yield GAP
        for row in run if is_shown else ():
            yield from _shown(note, row if row.start in starts else row._replace(locked=row.locked or "context"))


def _shown(note: Note, row: Row) -> list[str]:
    if row.locked == "pinned":
        return ["{-} ⟨pinned text⟩"]
    first, *rest = note.shown[row.start : row.end]
    label = f"{{-}}{LABELS.get(row.locked, '')}" if row.locked else f"{{{row.start + 1}}}"
    return [f"{label} {first}", *rest]
