"""Refresh the derived pages. Nothing that the user typed is lost, and a page that is current is not touched."""

import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain

from vaultdream.assets import bundled
from vaultdream.cycle import searching
from vaultdream.cycle.project import Project
from vaultdream.errors import VaultdreamError
from vaultdream.model import Change, Lines, Notice
from vaultdream.recall import documents
from vaultdream.storage.swap import Swap
from vaultdream.vault.linker import Linker
from vaultdream.vault.page import Page
from vaultdream.vault.page_edits import Typing
from vaultdream.vault.page_id import TOPIC
from vaultdream.vault.pages.derived import Derived
from vaultdream.vault.pages.registry import Publication

MOVED = "is outside {}, so it is no longer updated. Move it back or delete it"
EDITED = (
    "was edited inside its generated part, so it is no longer updated. "
    "Move your text below the end mark, or delete the page"
)
PENDING = "has an edit that waits for the next sync with the edits pass, and is updated then"
KEPT = "had text that did not go straight into memory. It is now below the generated part"
CONFLICTED = (
    "had git's conflict markers, so none of its edits went into memory. They are now below the generated part: "
    "type the version that you want into the text again"
)


def publish(project: Project, proposals: Mapping[str, Change] | None = None) -> None:
    """Without `proposals`, the Review page stays as it is."""
    if not project.record.cycles:
        return
    project.progress("Checking pages")
    vault = project.vault
    publication = Publication(vault, project.record, project.templates, project.settings, proposals)
    base = vault.home / "Status.base"
    if not base.exists():
        project.pages_keeper.swap([Swap(base, None, (bundled("templates") / base.name).read_bytes())])
    derived = _current(project, publication.linker, publication.outdated())
    if not project.write_pages(chain(publication.direct_writes(), derived)):
        publication.mark_published()
    index(project)
    project.notices += vault.notices()
    project.journal.expire(project.now.date(), project.settings.journal_days)
    project.state.remember(project.target)


def index(project: Project, anew: bool = False) -> None:
    """Bring the search index up to the record."""
    try:
        if anew:
            project.search_index.remove()
        project.search_index.update(
            searching.record_stamp(project), lambda: documents.documents(project.vault, project.record)
        )
    except sqlite3.Error as error:
        raise VaultdreamError(
            f"{project.search_index.path}: {error}. It is only a cache, and nothing is lost. Check the disk."
        ) from error


def _current(project: Project, linker: Linker, made: Iterable[Derived]) -> Iterator[tuple[Page, Lines]]:
    """Each page that may be written, with the lines that it should have."""
    vault = project.vault
    for wanted in made:
        page = wanted.page
        if not page.own:
            project.notices.append(
                Notice("moved-page", vault.shown(page.path), MOVED.format(vault.shown(vault.folder)))
            )
        elif page.path not in vault.unavailable and (lines := _lines(project, linker, wanted)):
            wanted.remember_inputs(lines)
            yield page, lines


def _lines(project: Project, linker: Linker, wanted: Derived) -> Lines | None:
    """None if the page has to stay as it is for now."""
    page, settings = wanted.page, project.settings
    if not page.edited:
        return page.regenerated(wanted.id, wanted.properties, wanted.body)
    shown = project.vault.shown(page.path)
    if page.kind != TOPIC:
        project.notices.append(Notice("edited-page", shown, EDITED))
        return None
    typing = Typing(page, linker)
    if typing.is_pending and settings.edits_flow_back and settings.prune:
        project.notices.append(Notice("edited-page", shown, PENDING))
        return None
    lines, has_moved_text = typing.rewritten(wanted)
    if has_moved_text:
        project.notices.append(Notice("kept-edit", shown, CONFLICTED if typing.has_conflict else KEPT))
    return lines
