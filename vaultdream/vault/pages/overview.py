"""The overview is a project's front page: the health of its index, its open work, and the way to all other pages."""

import re
from collections import defaultdict
from functools import cached_property

from vaultdream.language.words import plain, shorten
from vaultdream.markdown import disarm
from vaultdream.markdown.page_properties import Value
from vaultdream.model import Cycle
from vaultdream.notes import budget
from vaultdream.notes.note import Note
from vaultdream.passes.history.events import EDITS, Event
from vaultdream.storage import disk
from vaultdream.vault.page import Page
from vaultdream.vault.page_id import CHANGES, OVERVIEW, PageId
from vaultdream.vault.pages import changes, log, stale_lines
from vaultdream.vault.pages.log import Day, LogPages
from vaultdream.vault.pages.month import MonthPages, name_of
from vaultdream.vault.pages.page_type import Content, PageType, Values, View
from vaultdream.vault.pages.reflections import ReflectionPages
from vaultdream.vault.pages.review import ReviewPage

LATEST, MAX_OPEN, MAX_CYCLES, MAX_PRINCIPLES = 10, 30, 5, 5
WORK, RULES, REFERENCE, GONE = "Work", "Rules and preferences", "Reference", "No longer in memory"


class OverviewPage(PageType):
    kind = OVERVIEW
    template = "overview.md.j2"
    is_on_overview = False

    def content(self, page_id: PageId) -> Content:
        return self._content

    @cached_property
    def _content(self) -> Content:
        view, record = self.view, self.record
        open_work, review = view.tasks, view.of(ReviewPage)
        index, content = _health(view)
        stories = [entry for entry in view.entries if entry.kind == "story" and record.state(entry.id) == "pruned"]
        cycles = [cycle for cycle in record.cycles if cycle.summaries or cycle.number == 1][-MAX_CYCLES:]
        proposals = {"link": review.link(PageId(review.kind)), "proposals": review.waiting}
        values: Values = {
            "notes": len(view.notes),
            "entries": len(view.entries),
            "index": index,
            "content": content,
            "review": None if review.waiting is None else proposals,
            "open_work": [view.task_item(task) for task in open_work[:MAX_OPEN]],
            "more_open_work": max(0, len(open_work) - MAX_OPEN),
            "stale": stale_lines.of_project(view),
            "latest": [view.list_item(entry) for entry in stories[:LATEST]],
            "events": [view.of(LogPages).event_item(event) for event in _recent(view)],
            "principles": _principles(view),
            "reflections": view.of(ReflectionPages).month_links[::-1],
            "topics": _topics(view),
            "months": _months(view),
            "cycles": [_cycle(view, cycle) for cycle in reversed(cycles)],
            "more_pages": _more_pages(view),
        }
        properties: dict[str, Value] = {
            "vd_notes": len(view.notes),
            "vd_entries": len(view.entries),
            "vd_open": len(open_work),
            "vd_proposals": review.waiting or 0,
        }
        if index:
            properties["vd_index_loads"] = bool(index["loads"])
        return Content(values, properties)


def _more_pages(view: View) -> list[str]:
    listed = [page_type for page_type in view.page_types.values() if page_type.is_on_overview]
    return [page_type.link(page_id) for page_type in listed for page_id in page_type.ids()]


def _health(view: View) -> tuple[Values | None, Values | None]:
    """Measure MEMORY.md. The first result is for an index, and the second for the content of an OpenClaw workspace."""
    index = next((revision for revision in view.record.present.values() if view.notes[revision.note].is_index), None)
    if not index:
        return None, None
    link = view.linker.topic(index.note)
    if view.record.layout and not view.record.layout.has_index:
        content = budget.Content.of(index.lines or (), index.form, view.settings.content_budget)
        return None, {"link": link, "loads": content.loads, "characters": content.characters, "budget": content.budget}
    size = budget.size(index.lines or (), index.form)
    return {
        "link": link,
        "loads": size.loads,
        "crowded": not size.under(budget.CROWDED),
        "lines": size.lines,
        "units": size.units,
    }, None


def _recent(view: View) -> list[Event]:
    """Return the last events, newest first. Within a day they keep their order, which has finished work first."""
    return sorted((event for event in view.events if event.text), key=lambda event: event.day, reverse=True)[:LATEST]


def _months(view: View) -> list[Values]:
    """List the months with their days, newest first. A day on which memory was only edited is left to its month."""
    pages, days = view.of(MonthPages), view.of(LogPages).days.values()
    by_month = defaultdict(list)
    for day in reversed(days):
        if day.events or not log.is_dated(day.id.key):
            by_month[day.id.key[:7] if day.events else ""].append(_day(view, day))
    months: list[Values] = [
        {"name": name_of(month.key), "link": pages.link(month), "days": by_month[month.key]}
        for month in reversed(list(pages.ids()))
    ]
    return [*months, {"name": "Undated", "link": "", "days": by_month[""]}] if by_month[""] else months


def _principles(view: View) -> list[dict[str, str]]:
    principles = [reflection for reflection in view.record.reflections.values() if reflection.tier == 3]
    principles.sort(key=lambda principle: (principle.importance, principle.until), reverse=True)
    return [
        {"text": disarm.inline(principle.text), "link": f"[[{view.linker.target(principle.id)}|sources]]"}
        for principle in principles
        if view.record.state(principle.id) != "forgotten"
    ][:MAX_PRINCIPLES]


def _topics(view: View) -> list[Values]:
    groups: dict[str, list[Values]] = {WORK: [], RULES: [], REFERENCE: [], GONE: []}
    for revision in sorted(view.record.notes.values(), key=lambda revision: revision.path.lower()):
        if view.record.is_daily(revision.path):
            continue  # The timeline leads to them.
        note = view.notes.get(revision.note)
        about = note.fact(_about) if note else ""
        groups[_group(note)].append(
            {
                "link": view.linker.topic(revision.note),
                "about": about,
                "entries": len(view.entries_by_note.get(revision.note, ())),
            }
        )
    return [{"name": name, "notes": notes} for name, notes in groups.items() if notes]


def _group(note: Note | None) -> str:
    if not note:
        return GONE
    if not note.is_timeless:
        return WORK
    return RULES if note.is_rule else REFERENCE


def _day(view: View, day: Day) -> Values:
    events = sorted(day.events, key=lambda event: (event.is_a_mention, not event.text))
    told = [event.text or f"new note {view.record.notes[event.note].path}" for event in events]
    told = told or [entry.title for entry in day.entries if entry.kind not in EDITS]
    return {
        "link": day.link,
        "titles": [disarm.inline(shorten(title, 100)) for title in told[:2]],
        "more": max(0, len(told) - 2),
    }


def _cycle(view: View, cycle: Cycle) -> Values:
    heading = changes.heading(cycle)
    page = next((page for page in view.vault.of_kind(CHANGES) if f"## {heading}" in page.fact(_headings)), None)
    when = f"{cycle.time:%Y-%m-%d %H:%M}"
    return {
        "link": f"[[{page.name}#{heading}|{when}]]" if page else when,
        "id": cycle.id,
        "kind": cycle.kind,
        "changes": len(cycle.summaries),
        "undone": cycle.id in view.record.undone,
    }


def _about(note: Note) -> str:
    return disarm.inline(shorten(plain(note.description), 110))


def _headings(page: Page) -> frozenset[str]:
    data = disk.read(page.path) or b""
    return frozenset(found.decode(errors="replace") for found in re.findall(rb"\n(## [^\r\n]+)", data))
