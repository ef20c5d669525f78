"""The heads of log pages: what else happened that day, and the way to the days around it."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from itertools import groupby
from typing import NamedTuple

from vaultdream.model import Entry
from vaultdream.passes import news
from vaultdream.passes.news import News
from vaultdream.text.markdown import disarm
from vaultdream.vault import derived, log
from vaultdream.vault.derived import Derived, MadeFrom, View
from vaultdream.vault.obsidian.daily_notes import DailyNotes
from vaultdream.vault.page import Page


class Day(NamedTuple):
    id: str
    page: Page
    entries: list[Entry]
    news: list[News]

    @property
    def key(self) -> str:
        return self.id.split("/")[1]

    @property
    def link(self) -> str:
        return f"[[{self.page.name}|{self.key}]]"


def listed(view: View) -> list[Day]:
    """The days with something to tell, oldest first."""
    vault, record = view.vault, view.record
    entries, told = defaultdict[str, list[Entry]](list), defaultdict[str, list[News]](list)
    for entry_id, places in vault.entries.items():
        on_its_page = entries[places[0][0].id]  # The page is listed even if the record lacks the entry.
        if entry_id in record.entries:
            on_its_page.append(record.entries[entry_id])
    found = {page.id: page for page in vault.of_kind("log") if page.id}
    for day, happened in groupby(sorted(news.find(record, view.notes)), lambda each: str(each.day)):
        page_id, page = next(((page.id, page) for page in vault.logs.get(day, ())), None) or log.page_for(vault, day)
        found.setdefault(page_id, page)
        told[page_id] += happened
    days = [
        Day(page_id, page, entries.get(page_id, []), told[page_id])
        for page_id, page in found.items()
        if page_id in entries or told[page_id] or not page.is_only_ours
    ]
    return sorted(days, key=lambda day: (day.key[:1].isdigit(), day.id))


def emptied(view: View, days: list[Day]) -> list[Page]:
    """Log pages that told only of something that has since left memory under another day."""
    kept = {day.id for day in days}
    return [page for page in view.vault.of_kind("log") if page.id and page.own and page.id not in kept]


def pages(view: View, days: list[Day]) -> Iterator[Derived]:
    links, daily_notes = ["", *(day.link for day in days), ""], DailyNotes.of(view.vault.root)
    for day, before, after in zip(days, links, links[2:], strict=False):
        told = [(each.marker, each.title, view.linker.topic(each.note)) for each in day.news]
        inputs = view.inputs(day.id, before, after, daily_notes, *map(view.gist, day.entries), told)
        if derived.made_from(day.page).inputs == inputs:
            continue
        properties = log.properties(view.vault.project, day.key) | {"vd_entries": len(day.entries)}
        when = properties.get("vd_date")
        lines = view.templates.render(
            "log.md.j2",
            day=when,
            before=before,
            after=after,
            overview=view.overview,
            daily_note=daily_notes.link(when) if isinstance(when, date) else "",
            news=[
                {"marker": disarm.inline(marker), "title": disarm.inline(title), "topic": topic}
                for marker, title, topic in told
            ],
            entries=[view.line(entry) for entry in day.entries],
        )
        yield Derived(day.page, day.id, properties, lines, MadeFrom(inputs))
