"""Search, history and lineage of an opened project."""

from typing import TYPE_CHECKING

from vaultdream.cycle import lookup
from vaultdream.cycle.project import Project
from vaultdream.cycle.session import Session
from vaultdream.errors import VaultdreamError
from vaultdream.model import Revision

if TYPE_CHECKING:
    from vaultdream.lineage.graph import Graph


def opened(project: Project) -> Session:
    """Open a project for reading, and raise if it has never been synced."""
    with Session.reading(project) as session:
        session.require_history()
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
    from vaultdream.lineage import graph

    pages = [page for kind in ("topic", "log", "reflections") for page in session.vault.of_kind(kind)]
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
