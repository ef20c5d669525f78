"""The pages that follow from the record: topics, the heads of log pages, the overview and the home page."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from datetime import date
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from vaultdream.model import Cycle, Entry, File, Lines, Revision, Settings
from vaultdream.passes import news, open_work
from vaultdream.passes.news import News
from vaultdream.record import Record
from vaultdream.text import budget, disarm, header
from vaultdream.text.links import Link
from vaultdream.text.note import Note
from vaultdream.text.words import digest, plain, shorten
from vaultdream.vault import log, recording, review
from vaultdream.vault.daily_notes import DailyNotes
from vaultdream.vault.folder import Vault
from vaultdream.vault.linker import Linker
from vaultdream.vault.page import TEXT_END, TEXT_START, Page, Value
from vaultdream.vault.templates import Templates

LATEST, MAX_OPEN, MAX_CYCLES, MAX_PRINCIPLES = 10, 30, 5, 5


class Derived(NamedTuple):
    page: Page
    id: str
    properties: Mapping[str, Value]
    body: Lines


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


def revision_id(revision: Revision) -> str:
    return "r" + digest(*revision.lines or (), length=10)


def text_of(revision: Revision, linker: Linker) -> Lines:
    """A note as its topic page shows it: line for line, less the frontmatter."""
    lines = revision.lines or ()
    span = header.find(lines)
    return disarm.disarm(lines[: span.start] + lines[span.stop :], linker.from_note(revision.path))


def _trimmed(lines: Lines) -> Lines:
    return tuple("\n".join(lines).strip("\n").split("\n"))


class Publisher:
    def __init__(
        self,
        vault: Vault,
        record: Record,
        templates: Templates,
        waiting: int | None,
        content_budget: int = Settings.content_budget,
    ) -> None:
        """`waiting` is the number of proposals, or None if there is no Review page."""
        self.waiting, self.content_budget = waiting, content_budget
        self.vault, self.record, self.templates = vault, record, templates
        self.linker, self.project = Linker(record, vault.names), vault.project
        self.overview = vault.page("overview", vault.folder / f"Overview ({self.project}).md")
        self.entries = sorted(
            record.entries.values(), key=lambda entry: (entry.page[0].isdigit(), entry.day), reverse=True
        )

    def pages(self) -> Iterator[Derived]:
        yield from map(self._topic, self.record.notes.values())
        yield from self._logs()
        yield self._overview()

    @cached_property
    def _notes(self) -> dict[str, Note]:
        return {
            revision.note: Note(File(path, revision.lines or ()))
            for path, revision in sorted(self.record.present.items())
        }

    @cached_property
    def _by_note(self) -> dict[str, list[Entry]]:
        found = defaultdict(list)
        for entry in self.entries:
            for note in dict.fromkeys(passage.note for passage in entry.passages):
                found[note].append(entry)
        return found

    @cached_property
    def _open(self) -> dict[str, list[str]]:
        return {
            note_id: [] if self.record.is_daily(note.path) else open_work.items(note)
            for note_id, note in self._notes.items()
        }

    def _line(self, entry: Entry) -> dict[str, object]:
        state, cycle = self.record.states.get(entry.id, ("archived", None))
        return {
            "day": f"{'' if entry.exact else 'by '}{entry.day}",
            "marker": disarm.inline(entry.marker),
            "link": self.linker.entry(entry),
            "topic": self.linker.topic(entry.passages[0].note),
            "fate": f"returned to memory {cycle.time.date()}" if cycle and state == "returned" else "",
        }

    @cached_property
    def _arrivals(self) -> dict[str, list[tuple[Entry, str]]]:
        """For each note, the entries of other notes that it superseded or took in."""
        found = defaultdict(list)
        for entry in self.entries:
            for relation in entry.relations:
                if relation.target != entry.passages[0].note:
                    found[relation.target].append((entry, relation.label))
        return found

    def _relations(self, note: Note) -> Iterator[dict[str, str]]:
        """The agent's own lineage, from keys such as `supersedes: old-plan`."""
        for key in ("supersedes", "superseded_by", "relates_to"):
            for name in filter(
                None, (part.strip("[]\"' ") for part in re.split(r",|(?:^| )- ", note.properties.get(key, "")))
            ):
                page = self.linker.from_note(note.path)(Link(0, 0, name, name, wiki=True))
                yield {
                    "label": key.replace("_", " "),
                    "link": f"[[{page}]]" if page else f"{disarm.inline(name)} (not in the vault)",
                }

    def _topic(self, revision: Revision) -> Derived:
        note, name = self._notes.get(revision.note), self.vault.names.topic(revision)
        text = _trimmed(text_of(revision, self.linker))
        history = self._by_note.get(revision.note, [])
        properties: dict[str, Value] = {"vd_type": "topic", "vd_project": self.project, "vd_note": revision.path}
        properties["vd_state"] = (
            "private"
            if revision.private
            else "gone"
            if not note
            else "open"
            if self._open[revision.note]
            else "current"
        )
        properties["vd_entries"] = len(history)
        if note:
            properties |= {
                "vd_kind": note.kind or ("index" if note.is_index else "note"),
                "vd_revision": revision_id(revision),
            }
            properties |= {"vd_updated": max(revision.written).day} if revision.written else {}
        lines = self.templates.render(
            "topic.md.j2",
            path=disarm.inline(revision.path),
            state=properties["vd_state"],
            kind=disarm.inline(note.kind) if note else "",
            description=disarm.inline(note.description, self.linker.from_note(revision.path)) if note else "",
            overview=f"[[{self.overview.name}]]",
            text="\n".join((TEXT_START, "", *text, "", TEXT_END)) if any(text) else "",
            history=[self._line(entry) for entry in history],
            relations=list(self._relations(note)) if note else [],
            arrivals=[self._line(entry) | {"label": label} for entry, label in self._arrivals.get(revision.note, ())],
            updated=properties.get("vd_updated"),
        )
        page_id = f"topic/{revision.note}"
        return Derived(
            self.vault.page(page_id, self.vault.folder / "Topics" / f"{name}.md"), page_id, properties, lines
        )

    @cached_property
    def _days(self) -> list["Day"]:
        """The days with something to tell, oldest first."""
        entries, told = defaultdict[str, list[Entry]](list), defaultdict[str, list[News]](list)
        for entry_id, places in self.vault.entries.items():
            entries[places[0][0].id] += [self.record.entries[entry_id]] if entry_id in self.record.entries else []
        pages = {page.id: page for page in self.vault.of_kind("log") if page.id}
        for each in sorted(news.find(self.record, self._notes)):
            page_id, page = next(
                ((page.id, page) for page in self._by_day.get(str(each.day), ())), None
            ) or log.page_for(self.vault, str(each.day))
            pages.setdefault(page_id, page)
            told[page_id].append(each)
        days = [
            Day(page_id, page, entries.get(page_id, []), told[page_id])
            for page_id, page in pages.items()
            if page_id in entries or told[page_id] or not page.is_only_ours
        ]
        return sorted(days, key=lambda day: (day.key[:1].isdigit(), day.id))

    @cached_property
    def _by_day(self) -> dict[str, list[Page]]:
        found = defaultdict(list)
        for page in sorted(self.vault.of_kind("log"), key=lambda page: not page.own):
            found[page.key].append(page)
        return found

    def emptied(self) -> list[Page]:
        """Log pages that told only of something that has since left memory under another day."""
        listed = {day.id for day in self._days}
        return [page for page in self.vault.of_kind("log") if page.id and page.own and page.id not in listed]

    def _logs(self) -> Iterator[Derived]:
        links = ["", *(day.link for day in self._days), ""]
        daily_notes = DailyNotes.of(self.vault.root)
        for at, day in enumerate(self._days):
            properties = log.properties(self.project, day.key) | {"vd_entries": len(day.entries)}
            when = properties.get("vd_date")
            lines = self.templates.render(
                "log.md.j2",
                day=when,
                before=links[at],
                after=links[at + 2],
                overview=f"[[{self.overview.name}]]",
                daily_note=daily_notes.link(when) if isinstance(when, date) else "",
                news=[
                    {
                        "marker": disarm.inline(each.marker),
                        "title": disarm.inline(each.title),
                        "topic": self.linker.topic(each.note),
                    }
                    for each in day.news
                ],
                entries=[self._line(entry) for entry in day.entries],
            )
            yield Derived(day.page, day.id, properties, lines)

    def _overview(self) -> Derived:
        index = next(
            (revision for revision in self.record.present.values() if self._notes[revision.note].is_index), None
        )
        size = budget.size(index.lines or (), index.form) if index and not self.record.is_workspace else None
        content = budget.Content.of(index.lines or (), index.form, self.content_budget) if index and not size else None
        newest_first = sorted(
            self._open,
            key=lambda note: (
                not self._notes[note].is_index,
                -max(self.record.notes[note].written, default=(date.min,))[0].toordinal(),
            ),
        )
        waiting = [
            {"text": disarm.inline(text), "topic": self.linker.topic(note)}
            for note in newest_first
            for text in self._open[note]
        ]
        stories = [entry for entry in self.entries if entry.kind == "story" and self.record.state(entry.id) == "pruned"]
        months = groupby(reversed(self._days), lambda day: day.key[:7] if day.key[:1].isdigit() else "")
        reflected = sorted({each.month: each for each in self.record.reflections.values()}.items(), reverse=True)
        lines = self.templates.render(
            "overview.md.j2",
            notes=len(self._notes),
            entries=len(self.entries),
            index={
                "link": self.linker.topic(index.note),
                "lines": size.lines,
                "units": size.units,
                "loads": size.loads,
                "crowded": not size.under(budget.CROWDED),
            }
            if index and size
            else None,
            content={"link": self.linker.topic(index.note), "loads": content.loads, **content._asdict()}
            if index and content
            else None,
            review={"link": f"[[{review.page(self.vault).name}]]", "proposals": self.waiting}
            if self.waiting is not None
            else None,
            open_work=waiting[:MAX_OPEN],
            more_open_work=max(0, len(waiting) - MAX_OPEN),
            latest=[self._line(entry) for entry in stories[:LATEST]],
            principles=self._principles(),
            reflections=[f"[[{self.vault.names.reflection(each)}|{month}]]" for month, each in reflected],
            topics=self._topics(),
            months=[
                {
                    "name": f"{date.fromisoformat(f'{month}-01'):%B %Y}" if month else "Undated",
                    "days": [self._day(day) for day in days],
                }
                for month, days in months
            ],
            cycles=[
                self._cycle(cycle)
                for cycle in reversed(
                    [cycle for cycle in self.record.cycles if cycle.summaries or cycle.number == 1][-MAX_CYCLES:]
                )
            ],
        )
        properties: dict[str, Value] = {
            "vd_type": "overview",
            "vd_project": self.project,
            "vd_notes": len(self._notes),
            "vd_entries": len(self.entries),
            "vd_open": len(waiting),
            "vd_proposals": self.waiting or 0,
        }
        return Derived(self.overview, "overview", properties | ({"vd_index_loads": size.loads} if size else {}), lines)

    def _principles(self) -> list[dict[str, str]]:
        found = [each for each in self.record.reflections.values() if each.tier == 3]
        return [
            {"text": disarm.inline(each.text), "link": f"[[{self.linker.target(each.id)}|sources]]"}
            for each in sorted(found, key=lambda each: (each.importance, each.until), reverse=True)
            if self.record.state(each.id) != "forgotten"
        ][:MAX_PRINCIPLES]

    def _topics(self) -> list[dict[str, object]]:
        groups: dict[str, list[dict[str, object]]] = {
            "Work": [],
            "Rules and preferences": [],
            "Reference": [],
            "No longer in memory": [],
        }
        for revision in sorted(self.record.notes.values(), key=lambda revision: revision.path.lower()):
            if self.record.is_daily(revision.path):
                continue  # The timeline leads to them.
            note = self._notes.get(revision.note)
            group = (
                "No longer in memory"
                if not note
                else "Rules and preferences"
                if note.is_rule
                else "Reference"
                if note.is_timeless
                else "Work"
            )
            about = disarm.inline(shorten(plain(note.description), 110)) if note else ""
            groups[group].append(
                {
                    "link": self.linker.topic(revision.note),
                    "about": about,
                    "entries": len(self._by_note.get(revision.note, ())),
                }
            )
        return [{"name": name, "notes": notes} for name, notes in groups.items() if notes]

    def _day(self, day: Day) -> dict[str, object]:
        told = [entry.title for entry in sorted(day.entries, key=lambda entry: entry.kind != "story")]
        told += [each.title if each.marker else f"new note {self.record.notes[each.note].path}" for each in day.news]
        return {
            "link": day.link,
            "titles": [disarm.inline(shorten(title, 70)) for title in told[:2]],
            "more": max(0, len(told) - 2),
        }

    def _cycle(self, cycle: Cycle) -> dict[str, object]:
        heading = recording.heading(cycle)
        page = next((page for page in self.vault.of_kind("changes") if f"## {heading}" in page.lines), None)
        when = f"{cycle.time:%Y-%m-%d %H:%M}"
        return {
            "link": f"[[{page.name}#{heading}|{when}]]" if page else when,
            "id": cycle.id,
            "kind": cycle.kind,
            "changes": len(cycle.summaries),
            "undone": cycle.id in self.record.undone,
        }


def home(vault: Vault, templates: Templates) -> Derived:
    """It lists projects by their overviews alone, so every machine writes the same page."""
    path = vault.home / f"{vault.home.name}.md"
    page = Page.read(path, own=True) if path.exists() else Page(path)
    overviews = {each.stem for each in vault.home.glob("*/Overview (*).md")} | {
        vault.page("overview", vault.folder / f"Overview ({vault.project}).md").name
    }
    projects = [
        {"name": disarm.inline(name.partition("(")[2][:-1] or vault.project), "overview": f"[[{name}]]"}
        for name in sorted(overviews)
    ]
    return Derived(
        page,
        "home",
        {"vd_type": "home"},
        templates.render("home.md.j2", projects=projects, base=vault.shown(vault.home / "Status.base")),
    )
