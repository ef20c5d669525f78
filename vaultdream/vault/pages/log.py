"""A log page holds one day's entries, below a derived head that tells what happened that day.

An entry is written once, found again by its block id, and changed only by `forget`.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Set
from datetime import date
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from vaultdream import ids
from vaultdream.errors import VaultdreamError
from vaultdream.markdown import diff, disarm
from vaultdream.markdown.page_properties import Value
from vaultdream.model import Entry, Lines
from vaultdream.passes.history.events import EDITS, Event
from vaultdream.vault import entry_boxes
from vaultdream.vault.folder import Vault
from vaultdream.vault.linker import Linker
from vaultdream.vault.obsidian.daily_notes import DailyNotes
from vaultdream.vault.page import Page, fingerprint
from vaultdream.vault.page_id import LOG, WRITTEN_ONCE_FOLDERS, PageId
from vaultdream.vault.pages.page_type import Content, PageType, Values, Write
from vaultdream.vault.templates import Templates

LINEAGE = re.compile(r"\d{4}-\d\d-\d\d: .*\[\[")
MONTH = "month"
GAP = "> [!missing] Forgotten"


class Day(NamedTuple):
    """One log page with what it tells of. Its key is a day, or "Before" and a day for what has no date."""

    id: PageId
    page: Page
    entries: list[Entry]
    events: list[Event]

    @property
    def link(self) -> str:
        return f"[[{self.page.name}|{self.id.key}]]"


class LogPages(PageType):
    """This makes the heads of the log pages. Entries are added below them by `additions`, before anything is pruned."""

    kind = LOG
    template = "log.md.j2"
    folder = WRITTEN_ONCE_FOLDERS[LOG]
    is_on_overview = False
    is_in_lineage = True
    is_written_once = True

    @cached_property
    def days(self) -> dict[PageId, Day]:
        """The days that have something to tell, oldest first."""
        vault, record = self.vault, self.record
        entries, told = defaultdict[str, list[Entry]](list), defaultdict[str, list[Event]](list)
        for entry_id, places in vault.entries.items():
            on_its_page = entries[places[0][0].id]  # The page is listed even if the record lacks the entry.
            if entry_id in record.entries:
                on_its_page.append(record.entries[entry_id])
        pages = {page.id: page for page in vault.of_kind(LOG) if page.id}
        for key, happened in groupby(self.view.events, lambda event: str(event.day)):
            existing = vault.logs.get(key)
            page_id, page = (existing[0].id, existing[0]) if existing else _page_for(vault, key)
            pages.setdefault(page_id, page)
            told[page_id] += happened
        days = [
            Day(PageId.parse(page_id), page, entries.get(page_id, []), told[page_id])
            for page_id, page in pages.items()
            if page_id and (page_id in entries or told[page_id] or not page.is_only_ours)
        ]
        return {day.id: day for day in sorted(days, key=lambda day: (is_dated(day.id.key), day.id))}

    def ids(self) -> Iterable[PageId]:
        return self.days

    def page(self, page_id: PageId) -> Page:
        return self.days[page_id].page

    def content(self, page_id: PageId) -> Content:
        day, (before, after) = self.days[page_id], self._neighbours[page_id]
        when = date.fromisoformat(page_id.key) if is_dated(page_id.key) else None
        values: Values = {
            "day": when,
            "before": before,
            "after": after,
            "overview": self.view.overview_link,
            "daily_note": self._daily_notes.link(when) if when else "",
            "month": f"[[{month_page(self.vault, page_id.key[:7]).name}|{when:%B}]]" if when else "",
            "events": [self.event_item(event) for event in day.events],
            "edits": [self.view.list_item(entry) for entry in day.entries if entry.kind in EDITS],
            "undated": [self.view.list_item(entry) for entry in day.entries if not when and entry.kind not in EDITS],
            "entries": [self.view.list_item(entry) for entry in day.entries],
            # A user's template may still list the events that are in memory under this name.
            "news": [
                {
                    "marker": "" if event.is_a_note else disarm.inline(event.marker or event.kind.upper()),
                    "title": disarm.inline(event.text),
                    "topic": self.linker.topic(event.note),
                }
                for event in day.events
                if not event.entry
            ],
        }
        return Content(values, _date_property(page_id.key) | {"vd_entries": len(day.entries)})

    def event_item(self, event: Event) -> Values:
        """The values with which a template shows an event as one item of a list."""
        topic = self.linker.topic(event.note) if event.note else ""
        entry = self.linker.entry(self.record.entries[event.entry], "story") if event.entry else ""
        return {
            "kind": event.kind,
            "when": event.when,
            "day": f"{'' if event.exact else 'by '}{self._day_links[str(event.day)]}",
            "text": disarm.inline(event.text),
            "why": disarm.inline(event.why),
            "source": " · ".join(filter(None, (topic, entry))),
        }

    @cached_property
    def _day_links(self) -> dict[str, str]:
        return {page_id.key: day.link for page_id, day in self.days.items() if day.events}

    def direct_writes(self) -> Iterable[Write]:
        """Delete the pages that told only of something which has since left memory under another day."""
        ours = (page for page in self.vault.of_kind(LOG) if page.id and page.own)
        return [(page, None) for page in ours if PageId.parse(page.id) not in self.days]

    @cached_property
    def _neighbours(self) -> dict[PageId, tuple[str, str]]:
        """For each page, the links to the one before it and the one after it."""
        links = ["", *(day.link for day in self.days.values()), ""]
        return {page_id: (links[at], links[at + 2]) for at, page_id in enumerate(self.days)}

    @cached_property
    def _daily_notes(self) -> DailyNotes:
        return DailyNotes.of(self.vault.root)


def month_page(vault: Vault, month: str) -> Page:
    """Return the page of a month such as `2026-04`, which lies beside those of its days."""
    path = vault.folder / LogPages.folder / month[:4] / f"{vault.names.free(month)}.md"
    return vault.page(str(PageId(MONTH, month)), path)


def is_dated(key: str) -> bool:
    """Whether a log page's key is a day, and not "Before" and a day."""
    return key[:1].isdigit()


def render(entry: Entry, linker: Linker, templates: Templates) -> Lines:
    """Return an entry as it stands on its page. A template that would leave out any of its text is refused."""
    passages = [
        {
            "topic": linker.topic(passage.note),
            "lines": linker.quoted(passage.lines, passage.note),
            "replaced_by": linker.quoted(passage.replaced_by, passage.note) if passage.replaced_by else (),
        }
        for passage in entry.passages
    ]
    relations = [
        {
            "label": relation.label,
            "link": linker.topic(relation.target)
            if relation.target not in linker.record.entries
            else linker.entry(linker.record.entries[relation.target], "its entry"),
            "text": disarm.inline(relation.text),
        }
        for relation in entry.relations
    ]
    lines = templates.render(
        "entry.md.j2",
        marker=disarm.inline(entry.marker),
        title=disarm.inline(entry.title),
        reason=disarm.inline(entry.reason),
        kind=entry.kind,
        day=entry.day,
        archived=entry.archived,
        passages=passages,
        relations=relations,
    )
    lines = (*(line.rstrip() for line in lines), "", f"^{entry.id}")
    quoted = {line.lstrip("> ") for line in callout(lines, len(lines) - 1)} | {""}
    if not all(line.lstrip("> ") in quoted for shown in passages for line in shown["lines"]):
        raise VaultdreamError(
            f"{templates.overrides / 'entry.md.j2'} must end in one quote or callout that holds all of the text. "
            "Nothing was changed."
        )
    return lines


def gap(entry_id: str, day: date) -> Lines:
    """Return what stands in the place of an entry that was forgotten on that day."""
    return ("## Forgotten", "", f"{GAP} on {day}", "> This entry was erased on request.", "", f"^{entry_id}")


def callout(lines: Lines, id_line: int) -> Lines:
    """Return the callout of the entry whose block id is on line `id_line`."""
    return lines[slice(*_callout(lines, id_line))]


def with_callout(lines: Lines, id_line: int, new: Lines) -> Lines:
    start, end = _callout(lines, id_line)
    return (*lines[:start], *new, *lines[end:])


def seal(lines: Lines, id_line: int) -> str:
    """Return the fingerprint by which an edit to an entry's text is noticed."""
    return fingerprint(callout(lines, id_line))


def is_gap(lines: Lines, id_line: int) -> bool:
    return lines[_callout(lines, id_line)[0]].startswith(GAP)


def replaced(lines: Lines, id_line: int, new: Lines) -> Lines:
    """Return a page with one entry's lines replaced by `new`. Whatever the user typed among them stays."""
    start, end = _callout(lines, id_line)
    openings = ("## ", ids.ENTRY_ANCHOR, "<!-- vaultdream")
    top = next((at for at in range(start - 1, -1, -1) if lines[at].startswith(openings)), -1)
    if top < 0 or not lines[top].startswith("## "):
        top += 1  # The entry has lost its heading, and that line belongs to what stands above it.
    theirs = [
        line
        for line in (*lines[top:start], *lines[end:id_line])
        if line.strip() and not line.startswith("## ") and not (LINEAGE.match(line) or entry_boxes.EITHER.match(line))
    ]
    return (*lines[:top], *new, *(line for typed in theirs for line in ("", typed)), *lines[id_line + 1 :])


def additions(vault: Vault, entries: Iterable[Entry], rendered: Mapping[str, Lines]) -> list[tuple[Page, Lines]]:
    """Return each page that lacks some of the entries, with its lines once they are added at its end."""
    by_page: dict[str, list[str]] = defaultdict(list)
    for entry in entries:
        if entry.id not in vault.entries:
            by_page[entry.page] += ("", *rendered[entry.id])
    results = []
    for key, new in sorted(by_page.items()):
        page_id, page = _page_for(vault, key)
        properties = {"vd_type": LOG, "vd_project": vault.project, **_date_property(key)}
        results.append((page, (*(page.lines or page.regenerated(page_id, properties, ())), *new)))
    return results


def erased(lines: Lines, entries: Set[str], day: date, old: Mapping[str, Lines], new: Mapping[str, Lines]) -> Lines:
    """Return a page with gaps for the forgotten `entries`. Those that quoted them go from `old` to `new`."""
    for at in reversed(range(len(lines))):
        if at >= len(lines) or not lines[at].startswith(ids.ENTRY_ANCHOR):
            continue
        entry = lines[at].strip().removeprefix("^")
        if entry in entries and not is_gap(lines, at):
            lines = replaced(lines, at, gap(entry, day))
        elif entry in new:
            base, wanted = (callout(form, len(form) - 1) for form in (old[entry], new[entry]))
            lines = with_callout(lines, at, diff.merge(base, wanted, callout(lines, at)))
    return lines


def _page_for(vault: Vault, key: str) -> tuple[str, Page]:
    """Return the id and the page that a day's entries go to. If its page was moved away, the day gets another."""
    same_day = vault.logs.get(key, [])
    if own := next((page for page in same_day if page.own), None):
        return own.id, own
    folder = vault.folder / LogPages.folder / (key[:4] if is_dated(key) else "")
    return str(PageId.numbered(LOG, key, len(same_day) + 1)), Page(folder / f"{vault.names.log(key)}.md")


def _date_property(key: str) -> dict[str, Value]:
    return {"vd_date": date.fromisoformat(key)} if is_dated(key) else {}


def _callout(lines: Lines, id_line: int) -> tuple[int, int]:
    """Return where the quote above a block id starts and ends. The user may have typed a remark between the two."""
    end = id_line
    while end > 0 and not lines[end - 1].startswith((">", "## ", ids.ENTRY_ANCHOR)):
        end -= 1
    start = end
    while start > 0 and lines[start - 1].startswith(">"):
        start -= 1
    return start, end
