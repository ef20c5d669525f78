"""Refresh the derived pages. One that the user has edited is left alone, and one that is current is not touched."""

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
from vaultdream.vault import derived, review
from vaultdream.vault.derived import Derived, days, overview, reflections, topics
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
    view = derived.View(vault, project.record, project.templates)
    listed = days.listed(view)
    made = chain(
        topics.pages(view),
        days.pages(view, listed),
        overview.page(view, listed, waiting, project.settings.content_budget),
        reflections.pages(vault, project.record, project.templates),
        overview.home(view),
    )
    base = vault.home / "Status.base"
    if not base.exists():
        project.pages_keeper.swap([Swap(base, None, (bundled("templates") / base.name).read_bytes())])
    emptied = ((page, None) for page in days.emptied(view, listed))
    if not project.write_pages(chain(pages, _current(project, made), emptied)):
        topics.note_all_current(view)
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


def _current(project: Project, made: Iterable[Derived]) -> Iterator[tuple[Page, Lines]]:
    """Each page that may be written, with the lines that it should have."""
    vault = project.vault
    flowed = {event.id for _, event in project.record.events("flowed")}
    for each in made:
        page = each.page
        has_flowed = page.card.text_edit in flowed and not page.edited_around_text
        if not page.own:
            project.notices.append(
                Notice("moved-page", vault.shown(page.path), MOVED.format(vault.shown(vault.folder)))
            )
        elif page.edited and not has_flowed:
            project.notices.append(Notice("edited-page", vault.shown(page.path), EDITED))
        elif page.path not in vault.unavailable:
            lines = page.regenerated(each.id, each.properties, each.body, force=has_flowed)
            named = vault.project if "vd_project" in each.properties else None
            derived.remember(page.becoming(lines, each.id, named), each.made_from)
            yield page, lines
