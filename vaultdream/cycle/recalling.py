"""Search, history and lineage of an opened project."""

from typing import TYPE_CHECKING

from vaultdream.cycle import applying, lookup
from vaultdream.cycle.project import Project
from vaultdream.errors import VaultdreamError
from vaultdream.model import Revision
from vaultdream.vault.pages import registry

if TYPE_CHECKING:
    from vaultdream.lineage.graph import Graph


def opened(project: Project) -> Project:
    with applying.looking(project):
        project.require_history()
    return project


def note(project: Project, name: str) -> Revision:
    found = lookup.find_note(project.record, name)
    if not found:
        raise VaultdreamError(
            f"The project {project.name} has never had a note called {name}. "
            "`vaultdream search` finds one by its words."
        )
    return found


def lineage(project: Project, name: str | None) -> tuple["Graph[str]", str | None]:
    """The project's graph, and the node that the name means."""
    from vaultdream.lineage import graph

    pages = registry.lineage_pages(project.vault)
    found = graph.build(
        graph.Source(page.name, page.lines)
        for page in sorted(pages, key=lambda page: page.properties.get("vd_state") == "gone")
    )
    if name is None or name in found:
        return found, name
    revision = lookup.find_note(project.record, name)
    node = (
        revision.path
        if revision
        else lookup.find_id(project.record, name)
        if lookup.ENTRY.search(name)
        else note(project, name).path
    )
    if node not in found:
        found.add_node(node, kind="gap", title="its page is missing from the vault", date=None, link="")
    return found, node
