"""Each month of the log has a page that reads as a report."""

import calendar
import re
from collections import defaultdict
from collections.abc import Iterable
from datetime import date
from functools import cached_property

from vaultdream.markdown import disarm
from vaultdream.passes.history import report
from vaultdream.vault.page import Page
from vaultdream.vault.page_id import PageId
from vaultdream.vault.pages import log
from vaultdream.vault.pages.log import Day, LogPages
from vaultdream.vault.pages.page_type import Content, PageType, Values, Write


class MonthPages(PageType):
    """The key of a page is its month, such as `2026-04`."""

    kind = log.MONTH
    template = "month.md.j2"
    folder = LogPages.folder
    is_on_overview = False

    def ids(self) -> Iterable[PageId]:
        return [PageId(self.kind, month) for month in self._days]

    def page(self, page_id: PageId) -> Page:
        return log.month_page(self.vault, page_id.key)

    def link(self, page_id: PageId) -> str:
        return f"[[{self.page(page_id).name}|{name_of(page_id.key)}]]"

    def content(self, page_id: PageId) -> Content:
        return self._contents[page_id]

    def direct_writes(self) -> Iterable[Write]:
        """Delete the pages of months that have nothing left to tell, unless the user has written on them."""
        pages = self.vault.of_kind(self.kind)
        return [(page, None) for page in pages if page.own and page.key not in self._days and page.is_only_ours]

    @cached_property
    def _days(self) -> dict[str, list[Day]]:
        """The log pages of each month, oldest first. A month that has a page is kept up, even with none left."""
        months = defaultdict[str, list[Day]](list)
        for day in self.view.of(LogPages).days.values():
            if log.is_dated(day.id.key):
                months[day.id.key[:7]].append(day)
        others = [page.key for page in self.vault.of_kind(self.kind) if _is_a_month(page.key) and not page.is_only_ours]
        others += [reflection.month for reflection in self.record.reflections.values()]
        return {month: months[month] for month in sorted({*months, *others})}

    @cached_property
    def _contents(self) -> dict[PageId, Content]:
        links = ["", *map(self.link, self.ids()), ""]
        return {page_id: self._content(page_id.key, links[at], links[at + 2]) for at, page_id in enumerate(self.ids())}

    def _content(self, month: str, before: str, after: str) -> Content:
        view, first = self.view, date.fromisoformat(f"{month}-01")
        last = first.replace(day=calendar.monthrange(first.year, first.month)[1])
        found = report.of(self.record, view.events, view.tasks, first, last)
        values: Values = {
            "month": name_of(month),
            "before": before,
            "after": after,
            "overview": view.overview_link,
            "events": [view.of(LogPages).event_item(event) for event in found.events],
            "open_work": [view.task_item(task) for task in found.tasks],
            "reflections": [
                {"text": disarm.inline(line.text), "link": f"[[{self.linker.target(line.id)}|sources]]"}
                for line in found.reflections
            ],
            "quiet_days": [day.link for day in self._days[month] if not day.events],
        }
        return Content(values, {"vd_date": first, "vd_events": len(found.events), "vd_open": len(found.tasks)})


def name_of(month: str) -> str:
    return f"{date.fromisoformat(f'{month}-01'):%B %Y}"


def _is_a_month(key: str) -> bool:
    return bool(re.fullmatch(r"[1-9]\d{3}-(?:0[1-9]|1[0-2])", key))
