"""A past cycle as a diff, from the record."""

from dataclasses import dataclass

from vaultdream.cycle import applying
from vaultdream.cycle.lookup import find_cycle
from vaultdream.cycle.project import Project
from vaultdream.model import Cycle, Edit, Revision
from vaultdream.text import diff


@dataclass(frozen=True)
class Shown:
    project: str
    cycle: Cycle
    undone: bool
    own: tuple[Edit, ...]
    others: tuple[Edit, ...]  # What the cycle found changed.


def show(project: Project, name: str | None) -> Shown:
    """By default, the last cycle that changed memory."""
    with applying.looking(project):
        project.require_history()
    record = project.record
    cycle = (
        find_cycle(record, name)
        if name
        else next((each for each in reversed(record.cycles) if each.changed), record.cycles[-1])
    )
    earlier = {revision.note: revision for each, revision, _ in record.revisions() if each.number < cycle.number}
    return Shown(
        project.name,
        cycle,
        cycle.id in record.undone,
        _edits(record.before(cycle), cycle.changed),
        _edits(earlier, cycle.seen) if earlier else (),
    )


def _edits(before: dict[str, Revision], revisions: tuple[Revision, ...]) -> tuple[Edit, ...]:
    edits = []
    for revision in revisions:
        old, new = (before[revision.note].lines if revision.note in before else None) or (), revision.lines or ()
        for start, end, new_start, new_end in () if revision.private else diff.hunks(old, new):
            edits.append(
                Edit(
                    revision.path, start, end, new[new_start:new_end], old=old[start:end], delete=revision.lines is None
                )
            )
    return tuple(edits)
