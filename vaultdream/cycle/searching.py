"""Search a project. The vault is read only if the index is missing, damaged, or behind the record."""

import sqlite3
from collections.abc import Callable
from functools import lru_cache
from typing import TYPE_CHECKING

from vaultdream import semantic
from vaultdream.cycle.place import Place
from vaultdream.errors import VaultdreamError, disk_errors
from vaultdream.recall import search as text_search
from vaultdream.recall.search import Hit
from vaultdream.semantic.published import SEARCH
from vaultdream.storage.search_index import Filters, SearchIndex
from vaultdream.text.words import digest

if TYPE_CHECKING:
    from vaultdream.semantic.meaning import Embedder


def search(
    place: Place,
    query: str,
    filters: Filters,
    warn: Callable[[str], None],
    limit: int | None = None,
    *,
    may_download: bool = False,
) -> list[Hit]:
    """Only a caller whose warnings reach a person may let it download the search model, since they tell its size."""
    index, embedder = SearchIndex(place.state_folder), None
    if place.settings.semantic and text_search.is_a_question(query) and semantic.is_installed():
        embedder = _embedder(place.settings.search_model_folder, warn, may_download)
    with disk_errors():
        for is_sound in (index.stamp() == record_stamp(place), False):
            if not is_sound:
                _index_anew(place)
            try:
                return text_search.search(index, place.name, place.target.vault.name, query, filters, embedder, limit)
            except sqlite3.DatabaseError as error:
                cause = error
    raise VaultdreamError(f"{index.path}: {cause}. It is only a cache: check the disk, delete it and search again.")


def record_stamp(place: Place) -> str:
    """It changes when the record does, on this machine or another, and takes no reading to work out."""
    pages = {page.name: page.stat() for page in sorted((place.pages_folder / "Changes").glob("*.md"))}
    return digest(*(f"{name} {info.st_size} {info.st_mtime_ns}" for name, info in pages.items()))


def _index_anew(place: Place) -> None:
    from vaultdream.cycle import publishing, recalling
    from vaultdream.cycle.project import Project

    publishing.index(recalling.opened(Project(place.target)), anew=True)


@lru_cache(maxsize=1)
def _embedder(folder: str, warn: Callable[[str], None], may_download: bool) -> "Embedder | None":
    from vaultdream.semantic.meaning import Embedder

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
