"""Answer questions about a project's past from its record: notes, lineage and diffs. Nothing is written."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from vaultdream.cycle import lookup, readiness
from vaultdream.cycle.project import Project
from vaultdream.cycle.session import Session
from vaultdream.errors import VaultdreamError
from vaultdream.markdown import diff
from vaultdream.model import Cycle, Edit, Revision
from vaultdream.vault.pages import registry

if TYPE_CHECKING:
    from vaultdream.recall.lineage.graph import Graph


@dataclass(frozen=True)
class Shown:
    """A past cycle as a diff."""

    project: str
    cycle: Cycle
    undone: bool
    own: tuple[Edit, ...]
    others: tuple[Edit, ...]  # What the cycle found changed.


def opened(project: Project) -> Session:
    """Open a project for reading, and raise if it has never been synced."""
    with Session.reading(project) as session:
        readiness.require_history(session)
    return session


def note(session: Session, name: str) -> Revision:
    found = lookup.find_note(session.record, name)
    if not found:
        raise VaultdreamError(
            f"The project {session.name} has never had a note called {name}. "
            "`vaultdream search` finds one by its words."
        )
    return found


def lineage(session: Session, name: str | None) -> tuple["Graph[str]", str | None]:
    """Return the project's graph, and the node that the name means."""
    from vaultdream.recall.lineage import graph

    pages = registry.lineage_pages(session.vault)
    found = graph.build(
        graph.Source(page.name, page.lines)
        for page in sorted(pages, key=lambda page: page.properties.get("vd_state") == "gone")
    )
    if name is None or name in found:
        return found, name
    revision = lookup.find_note(session.record, name)
    node = (
        revision.path
        if revision
        else lookup.find_id(session.record, name)
        if lookup.ENTRY.search(name)
        else note(session, name).path
    )
    if node not in found:
        found.add_node(node, kind="gap", title="its page is missing from the vault", date=None, link="")
    return found, node


def show(project: Project, name: str | None) -> Shown:
    """Return the edits of the cycle with that name, or else of the last one that changed memory."""
    record = opened(project).record
    cycle = (
        lookup.find_cycle(record, name)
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
