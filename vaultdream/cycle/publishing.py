"""Refresh the derived pages. One that the user has edited is left alone, and one that is current is not touched."""

import sqlite3
from collections.abc import Iterator, Mapping

from vaultdream.assets import bundled
from vaultdream.cycle.project import Project
from vaultdream.errors import Unreadable, VaultdreamError
from vaultdream.model import Change, Lines, Notice
from vaultdream.recall import documents
from vaultdream.storage.swap import Swap
from vaultdream.text.words import digest
from vaultdream.vault import derived, reflections, review
from vaultdream.vault.page import Page

MOVED = "is outside {}, so it is no longer updated. Move it back or delete it"
EDITED = (
    "was edited inside its generated part, so it is no longer updated. "
    "Move your text below the end mark, or delete the page"
)


def publish(project: Project, proposals: Mapping[str, Change] | None = None) -> None:
    """Without `proposals`, the Review page stays as it is."""
    if not project.record.cycles:
        return
    project.progress("Publishing pages")
    vault, pages = project.vault, []
    page = review.page(vault)
    stored = page.properties.get("vd_proposals", "")
    waiting = int(stored) if stored.isdecimal() else None
    if proposals is not None and (page.generated or not page.edited) and page.path not in vault.unavailable:
        limit = review.FEW * (4 if project.settings.review_all else 1)
        if lines := review.rewritten(vault, project.record, project.templates, proposals, limit):
            pages, waiting = [(page, lines)], len(proposals)
    publisher = derived.Publisher(vault, project.record, project.templates, waiting, project.settings.content_budget)
    pages += _derived(project, publisher)
    base = vault.home / "Status.base"
    if not base.exists():
        project.pages_keeper.swap([Swap(base, None, (bundled("templates") / base.name).read_bytes())])
    project.write_pages(pages)
    project.pages_keeper.swap([Swap(page.path, page.data, None) for page in publisher.emptied()])
    if project.search_index.stamp() != record_stamp(project) or any(lines != page.lines for page, lines in pages):
        project.load()
        index(project)
    project.notices += vault.notices()
    project.journal.expire(project.now.date(), project.settings.journal_days)
    project.state.remember(project.target)


def index(project: Project, anew: bool = False) -> None:
    """Bring the search index up to the record."""
    try:
        if anew:
            project.search_index.remove()
        project.search_index.update(record_stamp(project), documents.documents(project.vault, project.record))
    except sqlite3.Error as error:
        raise VaultdreamError(
            f"{project.search_index.path}: {error}. It is only a cache, and nothing is lost. Check the disk."
        ) from error


def record_stamp(project: Project) -> str:
    """It changes when the record does, on this machine or another, and takes no reading to work out."""
    pages = sorted((project.target.vault / project.settings.folder / project.name / "Changes").glob("*.md"))
    return digest(*(f"{page.name} {page.stat().st_size} {page.stat().st_mtime_ns}" for page in pages))


def _derived(project: Project, publisher: derived.Publisher) -> Iterator[tuple[Page, Lines]]:
    vault = project.vault
    flowed = {event.id for _, event in project.record.events("flowed")}
    for each in (*publisher.pages(), *reflections.pages(vault, project.record, project.templates), *_home(project)):
        page = each.page
        has_flowed = page.text_edit in flowed and not page.edited_around_text
        if not page.own:
            project.notices.append(
                Notice("moved-page", vault.shown(page.path), MOVED.format(vault.shown(vault.folder)))
            )
        elif page.edited and not has_flowed:
            project.notices.append(Notice("edited-page", vault.shown(page.path), EDITED))
        elif page.path not in vault.unavailable:
            yield page, page.regenerated(each.id, each.properties, each.body, force=has_flowed)


def _home(project: Project) -> list[derived.Derived]:
    try:
        return [derived.home(project.vault, project.templates)]
    except Unreadable:
        return []
