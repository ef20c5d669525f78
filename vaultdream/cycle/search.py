"""Search a project. The vault is read only if the index is missing, damaged, or behind the record."""

import sqlite3
from collections.abc import Callable
from functools import lru_cache
from typing import TYPE_CHECKING

from vaultdream import semantic
from vaultdream.cycle.project import Project
from vaultdream.errors import VaultdreamError, disk_errors
from vaultdream.recall import search as text_search
from vaultdream.recall.search import Hit
from vaultdream.semantic.downloads import SEARCH
from vaultdream.storage.search_index import Filters, SearchIndex

if TYPE_CHECKING:
    from vaultdream.semantic.embeddings import Embedder


def search(
    project: Project,
    query: str,
    filters: Filters,
    warn: Callable[[str], None],
    limit: int | None = None,
    *,
    may_download: bool = False,
) -> list[Hit]:
    """Return the hits for a query. `may_download` is only for callers whose warnings reach a person."""
    index, embedder = SearchIndex(project.state_folder), None
    if project.settings.semantic and text_search.is_a_question(query) and semantic.is_installed():
        embedder = _embedder(project.settings.search_model_folder, warn, may_download)
    with disk_errors():
        for is_sound in (index.stamp() == project.record_stamp(), False):
            if not is_sound:
                _index_anew(project)
            try:
                return text_search.search(
                    index, project.name, project.target.vault.name, query, filters, embedder, limit
                )
            except sqlite3.DatabaseError as error:
                cause = error
    raise VaultdreamError(f"{index.path}: {cause}. It is only a cache: check the disk, delete it and search again.")


def _index_anew(project: Project) -> None:
    from vaultdream.cycle import publisher, queries

    publisher.update_search_index(queries.opened(project), anew=True)


@lru_cache(maxsize=1)
def _embedder(folder: str, warn: Callable[[str], None], may_download: bool) -> "Embedder | None":
    from vaultdream.semantic.embeddings import Embedder

    try:
        if may_download and not folder:
            SEARCH.download(warn)
    except VaultdreamError as error:
        warn(f"Search goes by words alone. {error}")
        return None
    try:
        return Embedder(folder)
    except VaultdreamError as error:
        warn(f"The search model {error}.")
        return None
