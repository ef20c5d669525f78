"""A past cycle as a diff, from the record."""

from dataclasses import dataclass

from vaultdream.cycle import recalling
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
    """Return the edits of the cycle with that name, or else of the last one that changed memory."""
    record = recalling.opened(project).record
    cycle = (
        find_cycle(record, name)
        if name
        else next((past for past in reversed(record.cycles) if past.changed), record.cycles[-1])
    )
    earlier = {revision.note: revision for past, revision, _ in record.revisions() if past.number < cycle.number}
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
