"""Search, history and lineage of an opened project."""

import sqlite3
from collections.abc import Callable
from functools import lru_cache
from typing import TYPE_CHECKING

from vaultdream import semantic
from vaultdream.cycle import applying, lookup, publishing
from vaultdream.cycle.project import Project
from vaultdream.errors import VaultdreamError
from vaultdream.model import Revision
from vaultdream.recall import searching
from vaultdream.recall.searching import Hit
from vaultdream.semantic.meaning import Embedder
from vaultdream.storage.search_index import Filters

if TYPE_CHECKING:
    from vaultdream.lineage.graph import Graph


def search(project: Project, query: str, filters: Filters, warn: Callable[[str], None]) -> list[Hit]:
    """The vault is read only if the index is missing, damaged, or behind the record."""
    index, embedder = project.search_index, None
    if project.settings.semantic and searching.is_a_question(query) and semantic.is_installed():
        embedder = _embedder(project.settings.search_model_folder, warn)
    with applying.disk_errors():
        for is_sound in (index.stamp() == publishing.record_stamp(project), False):
            if not is_sound:
                project.load()
                project.require_history()
                publishing.index(project, anew=True)
            try:
                return searching.search(index, project.name, project.target.vault.name, query, filters, embedder)
            except sqlite3.DatabaseError as error:
                cause = error
    raise VaultdreamError(f"{index.path}: {cause}. It is only a cache: check the disk, delete it and search again.")


@lru_cache(maxsize=1)
def _embedder(folder: str, warn: Callable[[str], None]) -> Embedder | None:
    try:
        return Embedder(folder)
    except VaultdreamError as error:
        warn(f"The search model {error}.")
        return None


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

    pages = [page for kind in ("topic", "log", "reflections") for page in project.vault.of_kind(kind)]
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
