"""The home page stands above all projects. It lists them by their overviews alone, so every machine writes the same."""

import re
from collections.abc import Iterable
from functools import cached_property
from itertools import takewhile
from pathlib import Path

from vaultdream.errors import Unreadable
from vaultdream.markdown import disarm
from vaultdream.model import Lines
from vaultdream.vault.page import Page
from vaultdream.vault.page_id import HOME, PageId
from vaultdream.vault.pages.overview import OverviewPage
from vaultdream.vault.pages.page_type import Content, PageType, Values

EVENTS, OPEN_WORK = "## Recent events", "## Open work"
"""The headings of an overview whose items are gathered here."""

SHOWN = 15
ITEM = re.compile(r"- (?:\[.\] )?(?P<text>(?:by )?(?:\[\[[^|\]]*+\|)?(?P<day>\d{4}-\d\d-\d\d)?.*?)(?: \^[\w-]++)?")


class HomePage(PageType):
    kind = HOME
    template = "home.md.j2"
    is_on_overview = False
    is_of_one_project = False

    def ids(self) -> Iterable[PageId]:
        """A home page that is no longer text is left alone."""
        return [PageId(self.kind)] if self._on_disk else []

    def page(self, page_id: PageId) -> Page:
        assert self._on_disk
        return self._on_disk

    def content(self, page_id: PageId) -> Content:
        vault, own = self.vault, self.view.of(OverviewPage)
        overviews = {
            path.stem: _lines(path) for path in vault.home.glob("*/Overview (*).md") if path != vault.overview.path
        }
        overviews[vault.overview.name] = own.render(own.content(PageId(own.kind)).values)
        names = {page: disarm.inline(page.partition("(")[2][:-1] or vault.project) for page in sorted(overviews)}
        by_project = [(name, overviews[page]) for page, name in names.items()]
        return Content(
            {
                "projects": [{"name": name, "overview": f"[[{page}]]"} for page, name in names.items()],
                "events": _newest(by_project, EVENTS),
                "open_work": _newest(by_project, OPEN_WORK),
                "base": vault.shown(vault.home / "Status.base"),
            }
        )

    @cached_property
    def _on_disk(self) -> Page | None:
        path = self.vault.home / f"{self.vault.home.name}.md"
        try:
            return Page.read(path, own=True) if path.exists() else Page(path)
        except Unreadable:
            return None


def _lines(overview: Path) -> Lines:
    """Read another project's overview. One that cannot be read is left to that project's own sync to report."""
    try:
        return Page.read(overview, own=False).lines
    except (Unreadable, OSError):
        return ()


def _newest(overviews: Iterable[tuple[str, Lines]], heading: str) -> list[Values]:
    """Merge the items under one heading of each project's overview. Their boxes stay there, where a tick is read."""
    found = []
    for project, lines in overviews:
        under = lines[lines.index(heading) + 2 :] if heading in lines else ()
        items = filter(None, map(ITEM.fullmatch, takewhile(str.strip, under)))
        found += [(item["day"] or "", project, item["text"]) for item in items if "[[" in item["text"]]
    found.sort(key=lambda item: item[0], reverse=True)
    return [{"project": project, "text": text} for _, project, text in found[:SHOWN]]
