"""The Reflections pages, which follow from the record. Each line stands in the month in which its period ends."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import date
from functools import cached_property

from vaultdream import ids
from vaultdream.language.words import plain, shorten
from vaultdream.markdown import disarm
from vaultdream.model import Reflection
from vaultdream.planner.forget import GAP
from vaultdream.vault.folder import Vault
from vaultdream.vault.linker import Linker
from vaultdream.vault.page import Page
from vaultdream.vault.page_id import REFLECTIONS, PageId
from vaultdream.vault.pages.page_type import Content, PageType, Values

MAX_LABEL = 60


class ReflectionPages(PageType):
    """There is one for every month that has reflections, and its key is the month."""

    kind = REFLECTIONS
    template = "reflections.md.j2"
    folder = "Reflections"
    is_on_overview = False
    is_in_lineage = True

    def ids(self) -> Iterable[PageId]:
        return [PageId(self.kind, month) for month in self._by_month]

    def page(self, page_id: PageId) -> Page:
        return page_of(self.vault, self._by_month[page_id.key][0])

    def content(self, page_id: PageId) -> Content:
        month, linker = page_id.key, self.linker
        inside, at = self._by_month[month], list(self._by_month).index(month)
        links = ["", *self.month_links, ""]
        principles = [reflection for reflection in inside if reflection.tier == 3]
        principles.sort(key=lambda principle: -principle.importance)
        values: Values = {
            "month": f"{date.fromisoformat(f'{month}-01'):%B %Y}",
            "before": links[at],
            "after": links[at + 2],
            "overview": self.view.overview_link,
            "principles": [_line(principle, linker) for principle in principles],
            "events": [_line(reflection, linker) for reflection in inside if reflection.tier == 2],
        }
        return Content(values, {"vd_lines": len(inside)})

    @cached_property
    def month_links(self) -> list[str]:
        """A link to each page, oldest first."""
        return [f"[[{self.page(page_id).name}|{page_id.key}]]" for page_id in self.ids()]

    @cached_property
    def _by_month(self) -> dict[str, list[Reflection]]:
        months = defaultdict(list)
        for reflection in sorted(self.record.reflections.values(), key=lambda found: (found.until, found.since)):
            months[reflection.month].append(reflection)
        return dict(months)


def page_of(vault: Vault, reflection: Reflection) -> Page:
    path = vault.folder / ReflectionPages.folder / f"{vault.names.reflection(reflection)}.md"
    return vault.page(str(PageId(REFLECTIONS, reflection.month)), path)


def ids_on(page: Page) -> set[str]:
    """Return the ids of the reflections that a page shows."""
    return {line.rstrip().rpartition(" ^")[2] for line in page.lines if f" {ids.ENTRY_ANCHOR}" in line}


def _line(reflection: Reflection, linker: Linker) -> dict[str, object]:
    record = linker.record
    is_exact = all(record.entries[source].exact for source in reflection.sources if source in record.entries)
    one_day = str(reflection.until) if is_exact else f"by {reflection.until}"
    return {
        "id": reflection.id,
        "period": one_day if reflection.since == reflection.until else f"{reflection.since} to {reflection.until}",
        "text": "" if record.state(reflection.id) == "forgotten" else disarm.inline(reflection.text),
        "importance": reflection.importance,
        "sources": [_link(source, linker) for source in reflection.sources],
    }


def _link(source: str, linker: Linker) -> str:
    record = linker.record
    if source not in record.reflections and source not in record.entries:
        return "a source that the record has lost"
    title = record.entries[source].title if source in record.entries else record.reflections[source].text
    label = GAP if record.state(source) == "forgotten" else disarm.label(shorten(plain(title), MAX_LABEL))
    return f"[[{linker.target(source)}|{label}]]"
