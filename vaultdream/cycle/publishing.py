"""Refresh the derived pages. One that the user has edited is left alone, and one that is current is not touched."""

from collections.abc import Iterator, Mapping

from vaultdream.assets import bundled
from vaultdream.cycle.project import Project
from vaultdream.errors import Unreadable
from vaultdream.model import Change, Lines, Notice
from vaultdream.storage.swap import Swap
from vaultdream.vault import derived, review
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
    pages += _derived(project, waiting)
    base = vault.home / "Status.base"
    if not base.exists():
        project.pages_keeper.swap([Swap(base, None, (bundled("templates") / base.name).read_bytes())])
    project.write_pages(pages)
    project.notices += vault.notices()
    project.journal.expire(project.now.date(), project.settings.journal_days)
    project.state.remember(project.target)


def _derived(project: Project, waiting: int | None) -> Iterator[tuple[Page, Lines]]:
    vault = project.vault
    flowed = {event.id for _, event in project.record.events("flowed")}
    for each in (*derived.Publisher(vault, project.record, project.templates, waiting).pages(), *_home(project)):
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
