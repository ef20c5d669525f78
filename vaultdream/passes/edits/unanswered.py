"""Edits that wait for the user's answer. They are events in the record, so they outlive the page that they were on."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from vaultdream.language.words import digest
from vaultdream.markdown import diff
from vaultdream.model import Event, Lines, Revision
from vaultdream.notes.record import Record
from vaultdream.passes.edits.drafts import Draft
from vaultdream.passes.memory import proposal_id


class Waiting(NamedTuple):
    """A note as its page showed it, and as the user would have it."""

    id: str
    base: Revision
    lines: Lines
    doubt: str


def revision_id(revision: Revision) -> str:
    return "r" + digest(*revision.lines or (), length=10)


def of(base: Revision, draft: Draft) -> Waiting:
    """Its id depends on the changed lines alone, so a rejection holds when a formatter does the same again."""
    old = base.lines or ()
    changed = (
        line
        for start, end, new_start, new_end in diff.hunks(old, draft.lines)
        for line in (*old[start:end], "", *draft.lines[new_start:new_end])
    )
    return Waiting(proposal_id(base.note, *changed), base, draft.lines, draft.doubt)


def events(edit: Waiting) -> Iterator[Event]:
    """One for each run of changed lines."""
    for start, end, new_start, new_end in diff.hunks(edit.base.lines or (), edit.lines):
        name = f"{edit.id} {edit.base.note} {revision_id(edit.base)} {edit.doubt} {start} {end}"
        yield Event("held", name, edit.lines[new_start:new_end])


def in_record(record: Record) -> dict[str, Waiting]:
    """Those that have been neither applied nor rejected, and have not lapsed."""
    held: dict[str, tuple[str, list[Event]]] = {}
    for cycle, event in record.events("held", "flowed"):
        proposal = event.id.partition(" ")[0]
        if event.kind == "flowed" or (proposal in held and held[proposal][0] != cycle.id):
            held.pop(proposal, None)
        if event.kind == "held" and proposal not in record.rejected:
            held.setdefault(proposal, (cycle.id, []))[1].append(event)
    return {edit.id: edit for _, runs in held.values() for edit in _rebuilt(record, runs)}


def _rebuilt(record: Record, runs: list[Event]) -> Iterable[Waiting]:
    """Nothing, if its revision has been altered by `forget`."""
    proposal, note, shown, doubt, *_ = runs[0].id.split()
    base = next((old for _, old, _ in record.revisions() if old.note == note and revision_id(old) == shown), None)
    if not base:
        return ()
    lines = list(base.lines or ())
    for run in reversed(runs):
        start, end = map(int, run.id.split()[-2:])
        lines[start:end] = run.lines
    return (Waiting(proposal, base, tuple(lines), doubt),)
