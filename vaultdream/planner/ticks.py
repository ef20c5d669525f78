"""Carry out the ticks that the user made in Obsidian, as changes of a sync."""

from collections.abc import Iterator

from vaultdream.errors import VaultdreamError
from vaultdream.markdown import diff
from vaultdream.model import Change, Edit, Notice
from vaultdream.passes import closed_work
from vaultdream.passes.memory import Memory
from vaultdream.planner import fixpoint
from vaultdream.planner.returns import bring_back, spaced_as_before
from vaultdream.planner.rewriting import Rewriting

REASON = "you ticked it on its log page"


def carry_out(memory: Memory) -> tuple[Memory, list[Change | Notice]]:
    """Return memory with the ticks carried out one after the other, and what was done or could not be."""
    latest_first = [entry for entry in reversed(memory.record.entries) if entry in memory.verdicts.put_back]
    requests = [(_put_back, entry) for entry in latest_first]
    found: list[Change | Notice] = []
    for act, name in (*requests, *((closed_work.close, key) for key in sorted(memory.verdicts.closed))):
        if outcome := act(memory, name):
            found.append(outcome)
            memory = fixpoint.apply(memory, [outcome]) if isinstance(outcome, Change) else memory
    return memory, found


def _put_back(memory: Memory, entry_id: str) -> Change | Notice:
    work, entry = Rewriting(memory, []), memory.record.entries[entry_id]
    path = work.path(entry.passages[0].note)
    try:
        bring_back(work, entry)
        spaced_as_before(work)
    except VaultdreamError as error:
        cause = str(error).replace("Nothing was changed. ", "").rstrip(".")
        return Notice("edit-waits", path, f"did not get the entry that you ticked: {cause}")
    return Change("edits", path, entry.title, REASON, tuple(_edits(work)), returns=(entry,))


def _edits(work: Rewriting) -> Iterator[Edit]:
    for path, note in work.notes.items():
        old = work.start.notes.get(path)
        if old is None:
            yield Edit(path, 0, 0, note.lines, exact=True)
        elif old is not note:
            for start, end, new_start, new_end in diff.hunks(old.lines, note.lines):
                yield Edit(path, start, end, note.lines[new_start:new_end], exact=True, old=old.shown[start:end])
