"""A project's overview, and the home page above all projects."""

import re
from collections.abc import Iterator
from datetime import date
from itertools import groupby
from typing import Any

from vaultdream.errors import Unreadable
from vaultdream.model import Cycle
from vaultdream.storage import disk
from vaultdream.text import budget
from vaultdream.text.markdown import disarm
from vaultdream.text.note import Note
from vaultdream.text.words import plain, shorten
from vaultdream.vault import derived, review
from vaultdream.vault.derived import Derived, MadeFrom, View
from vaultdream.vault.derived.days import Day
from vaultdream.vault.page import Page, Value
from vaultdream.vault.record import recording

LATEST, MAX_OPEN, MAX_CYCLES, MAX_PRINCIPLES = 10, 30, 5, 5


def page(view: View, days: list[Day], proposals: int | None, content_budget: int) -> Iterator[Derived]:
    """`proposals` is None if there is no Review page."""
    record, vault, waiting = view.record, view.vault, _open_work(view)
    stories = [entry for entry in view.entries if entry.kind == "story" and record.state(entry.id) == "pruned"]
    reflected = sorted({each.month: each for each in record.reflections.values()}.items(), reverse=True)
    cycles = [cycle for cycle in record.cycles if cycle.summaries or cycle.number == 1][-MAX_CYCLES:]
    values: dict[str, Any] = {
        "notes": len(view.notes),
        "entries": len(view.entries),
        **_health(view, content_budget),
        "review": None if proposals is None else {"link": f"[[{review.page(vault).name}]]", "proposals": proposals},
        "open_work": [
            {"text": disarm.inline(text), "topic": view.linker.topic(note)} for note, text in waiting[:MAX_OPEN]
        ],
        "more_open_work": max(0, len(waiting) - MAX_OPEN),
        "latest": [view.line(entry) for entry in stories[:LATEST]],
        "principles": _principles(view),
        "reflections": [f"[[{vault.names.reflection(each)}|{month}]]" for month, each in reflected],
        "topics": _topics(view),
        "months": _months(view, days),
        "cycles": [_cycle(view, cycle) for cycle in reversed(cycles)],
    }
    properties: dict[str, Value] = {
        "vd_type": "overview",
        "vd_project": vault.project,
        "vd_notes": len(view.notes),
        "vd_entries": len(view.entries),
        "vd_open": len(waiting),
        "vd_proposals": proposals or 0,
    }
    properties |= {"vd_index_loads": values["index"]["loads"]} if values["index"] else {}
    if derived.made_from(vault.overview).inputs != (inputs := view.inputs(values, properties)):
        lines = view.templates.render("overview.md.j2", **values)
        yield Derived(vault.overview, "overview", properties, lines, MadeFrom(inputs))


def home(view: View) -> Iterator[Derived]:
    """It lists projects by their overviews alone, so every machine writes the same page."""
    vault = view.vault
    path = vault.home / f"{vault.home.name}.md"
    try:
        found = Page.read(path, own=True) if path.exists() else Page(path)
    except Unreadable:
        return
    overviews = {each.stem for each in vault.home.glob("*/Overview (*).md")} | {vault.overview.name}
    projects = [
        {"name": disarm.inline(name.partition("(")[2][:-1] or vault.project), "overview": f"[[{name}]]"}
        for name in sorted(overviews)
    ]
    lines = view.templates.render("home.md.j2", projects=projects, base=vault.shown(vault.home / "Status.base"))
    yield Derived(found, "home", {"vd_type": "home"}, lines)


def _health(view: View, content_budget: int) -> dict[str, object]:
    """Of the index, or in an OpenClaw workspace of MEMORY.md as content."""
    index = next((each for each in view.record.present.values() if view.notes[each.note].is_index), None)
    if not index:
        return {"index": None, "content": None}
    link = {"link": view.linker.topic(index.note)}
    if view.record.is_workspace:
        content = budget.Content.of(index.lines or (), index.form, content_budget)
        return {"index": None, "content": link | {"loads": content.loads, **content._asdict()}}
    size = budget.size(index.lines or (), index.form)
    return {
        "index": link | {"loads": size.loads, "crowded": not size.under(budget.CROWDED), **size._asdict()},
        "content": None,
    }


def _open_work(view: View) -> list[tuple[str, str]]:
    """Each item with its note: the index first, and then the newest."""
    found = {note_id: items for note_id, note in view.notes.items() if (items := view.open_work(note))}
    order = sorted(
        found, key=lambda each: (not view.notes[each].is_index, -max(view.record.notes[each].written).day.toordinal())
    )
    return [(note, text) for note in order for text in found[note]]


def _months(view: View, days: list[Day]) -> list[dict[str, object]]:
    return [
        {
            "name": f"{date.fromisoformat(f'{month}-01'):%B %Y}" if month else "Undated",
            "days": [_day(view, day) for day in inside],
        }
        for month, inside in groupby(reversed(days), lambda day: day.key[:7] if day.key[:1].isdigit() else "")
    ]


def _principles(view: View) -> list[dict[str, str]]:
    found = [each for each in view.record.reflections.values() if each.tier == 3]
    return [
        {"text": disarm.inline(each.text), "link": f"[[{view.linker.target(each.id)}|sources]]"}
        for each in sorted(found, key=lambda each: (each.importance, each.until), reverse=True)
        if view.record.state(each.id) != "forgotten"
    ][:MAX_PRINCIPLES]


def _topics(view: View) -> list[dict[str, object]]:
    groups: dict[str, list[dict[str, object]]] = {
        "Work": [],
        "Rules and preferences": [],
        "Reference": [],
        "No longer in memory": [],
    }
    for revision in sorted(view.record.notes.values(), key=lambda revision: revision.path.lower()):
        if view.record.is_daily(revision.path):
            continue  # The timeline leads to them.
        note = view.notes.get(revision.note)
        about = note.fact(_about) if note else ""
        groups[_group(note)].append(
            {
                "link": view.linker.topic(revision.note),
                "about": about,
                "entries": len(view.by_note.get(revision.note, ())),
            }
        )
    return [{"name": name, "notes": notes} for name, notes in groups.items() if notes]


def _group(note: Note | None) -> str:
    if not note:
        return "No longer in memory"
    if not note.is_timeless:
        return "Work"
    return "Rules and preferences" if note.is_rule else "Reference"


def _day(view: View, day: Day) -> dict[str, object]:
    told = [entry.title for entry in sorted(day.entries, key=lambda entry: entry.kind != "story")]
    told += [each.title if each.marker else f"new note {view.record.notes[each.note].path}" for each in day.news]
    return {
        "link": day.link,
        "titles": [disarm.inline(shorten(title, 70)) for title in told[:2]],
        "more": max(0, len(told) - 2),
    }


def _cycle(view: View, cycle: Cycle) -> dict[str, object]:
    heading = recording.heading(cycle)
    page = next((page for page in view.vault.of_kind("changes") if f"## {heading}" in page.fact(_headings)), None)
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
