"""The home page stands above all projects. It lists them by their overviews alone, so every machine writes the same."""

from collections.abc import Iterable
from functools import cached_property

from vaultdream.errors import Unreadable
from vaultdream.markdown import disarm
from vaultdream.vault.page import Page
from vaultdream.vault.page_id import PageId
from vaultdream.vault.pages.page_type import Content, PageType


class HomePage(PageType):
    kind = "home"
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
        vault = self.vault
        overviews = {path.stem for path in vault.home.glob("*/Overview (*).md")} | {vault.overview.name}
        projects = [
            {"name": disarm.inline(name.partition("(")[2][:-1] or vault.project), "overview": f"[[{name}]]"}
            for name in sorted(overviews)
        ]
        return Content({"projects": projects, "base": vault.shown(vault.home / "Status.base")})

    @cached_property
    def _on_disk(self) -> Page | None:
        path = self.vault.home / f"{self.vault.home.name}.md"
        try:
            return Page.read(path, own=True) if path.exists() else Page(path)
        except Unreadable:
            return None
