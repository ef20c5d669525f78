"""Audit a project: the record is whole, every entry is there as it was written, and every link leads somewhere."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache

from vaultdream import audit
from vaultdream.cycle import applying, publishing
from vaultdream.cycle.project import Project
from vaultdream.model import Entry, File, Lines, Notice
from vaultdream.text.markdown import links
from vaultdream.text.note import Note
from vaultdream.text.ours import principle, status
from vaultdream.text.words import count, nfc
from vaultdream.vault import log, written_once
from vaultdream.vault.derived import reflections
from vaultdream.vault.obsidian import daily_notes
from vaultdream.vault.page import Page, fingerprint

REPAIR = "`vaultdream verify --repair` puts it back"


@dataclass(frozen=True)
class Audit:
    project: str
    cycles: int
    entries: int
    links: int
    faults: tuple[Notice, ...]
    repaired: tuple[str, ...]
    notices: tuple[Notice, ...]


def verify(project: Project, repair: bool) -> Audit:
    with applying.turn(project) if repair else applying.looking(project):
        repaired = list(_repair(project)) if repair else []
        if not project.journal.files():
            project.require_history()
        checked = list(_links(project))
        faults = [
            *_record_faults(project),
            *_entry_faults(project),
            *_reflection_faults(project),
            *filter(None, checked),
        ]
        if not project.replay.faults:
            faults += audit.unaccounted(project.record)
    told = (each for each in project.notices if each.kind != "missing-entry")  # Here it is a fault.
    notices = tuple(dict.fromkeys((*told, *project.vault.notices())))
    return Audit(
        project.name,
        len(project.record.cycles),
        len(project.record.entries),
        len(checked),
        tuple(dict.fromkeys(faults)),
        tuple(repaired),
        notices,
    )


def _record_faults(project: Project) -> Iterator[Notice]:
    known = {cycle.id for cycle in project.record.cycles}
    yield from project.replay.faults
    yield from (
        Notice("record", "Changes", f"lacks cycle {cycle}. {REPAIR}")
        for cycle in project.journal.files()
        if cycle not in known and applying.was_finished(project, cycle)
    )
    if project.replay.pending:
        yield Notice(
            "record", "Changes", f"cycle {project.replay.pending.id} was cut short. `vaultdream sync` finishes it"
        )


def _entry_faults(project: Project) -> Iterator[Notice]:
    vault = project.vault
    for entry in project.record.entries.values():
        places = vault.entries.get(entry.id, [])
        if not places:
            yield Notice("missing-entry", f"{vault.names.entry(entry)}.md", f"lacks the entry {entry.id}. {REPAIR}")
        elif len(places) > 1:
            yield Notice(
                "doubled-entry",
                vault.shown(places[-1][0].path),
                f"has a second copy of the entry {entry.id}. Delete one",
            )
    for entry, page, _, _ in _altered(project):
        yield Notice(
            "altered-entry",
            vault.shown(page.path),
            f"has an altered text in the entry {entry.id}. {REPAIR}, and keeps the edit below it",
        )


def _reflection_faults(project: Project) -> Iterator[Notice]:
    vault, record = project.vault, project.record
    ids_on = cache(reflections.ids_on)
    for each in record.reflections.values():
        page = reflections.page_of(vault, each)
        if page.data is None:
            yield Notice("missing-reflection", vault.shown(page.path), f"is missing. {REPAIR}")
        elif each.id not in ids_on(page):
            advice = "`vaultdream verify --repair` writes the page anew, once you have deleted it"
            yield Notice("missing-reflection", vault.shown(page.path), f"lacks the reflection {each.id}. {advice}")
        for source in each.sources:
            if source not in record.entries and source not in record.reflections:
                yield Notice("record", "Changes", f"lacks {source}, a source of the reflection {each.id}")


def _altered(project: Project) -> Iterator[tuple[Entry, Page, int, Lines]]:
    """An entry that was put back has the text of the record, in the template of that day."""
    record, places = project.record, {entry: found[0] for entry, found in project.vault.entries.items()}
    seals = {entry: log.seal(page.lines, at) for entry, (page, at) in places.items()}
    suspect = [
        entry
        for entry in record.entries.values()
        if entry.id in seals and (seals[entry.id] != entry.seal or record.state(entry.id) == "forgotten")
    ]
    for entry_id, lines in applying.rendered_anew(project, suspect).items():
        if log.seal(lines, len(lines) - 1) != seals[entry_id]:
            yield record.entries[entry_id], *places[entry_id], lines


def _links(project: Project) -> Iterator[Notice | None]:
    """One result for each link that vaultdream wrote. The user's and the agent's own links may dangle."""
    vault = project.vault
    renamed = _renamed_topics(project)
    for page in vault.pages.values():
        for line in Note(File("", _ours(page))).prose:
            for link in links.find(line):
                if link.wiki and not link.target.endswith(".base") and link.label != daily_notes.LABEL:
                    yield _link_fault(project, renamed, vault.shown(page.path), link.target, link.anchor)
    if project.memory.is_dir():
        for path, file in project.read(may_be_empty=True).snapshot.files.items():
            for line in Note(file).prose if any("#^vd-" in line for line in file.lines) else ():
                if found := status.parse(line) or principle.parse(line):
                    yield _link_fault(project, renamed, path, found.page, f"^{found.id}")


def _ours(page: Page) -> Lines:
    linking = filter(written_once.LINKING.match, page.lines if page.kind in written_once.KINDS else ())
    return (*page.generated, "", *(each for line in linking for each in (line, "")))


def _renamed_topics(project: Project) -> dict[str, str]:
    """Today's name for each first name that no page has any more."""
    names = project.vault.names
    return {
        note.topic.lower(): names.topics[note.note]
        for note in project.record.notes.values()
        if note.note in names.topics and note.topic.lower() not in names.taken
    }


def _name(target: str) -> str:
    return nfc(target).rpartition("/")[2].removesuffix(".md").lower()


def _new_name(project: Project, renamed: Mapping[str, str], target: str, anchor: str) -> str | None:
    """The page that a link was meant for, if that is called something else now."""
    if reflection := project.record.reflections.get(anchor[1:]):
        holders = [reflections.page_of(project.vault, reflection).name]
    elif anchor.startswith("^vd-"):
        holders = [page.name for page, _ in project.vault.entries.get(anchor[1:], ())]
    else:
        return renamed.get(_name(target))
    return None if _name(target) in map(str.lower, holders) else next(iter(holders), None)


def _link_fault(project: Project, renamed: Mapping[str, str], source: str, target: str, anchor: str) -> Notice | None:
    if name := _new_name(project, renamed, target, anchor):
        mends = "sync" if source in project.record.present else "verify --repair"
        return Notice("link", source, f"links to {target}, which is called {name} now. `vaultdream {mends}` mends that")
    if anchor.startswith("^vd-"):
        # A missing entry is reported once, not for each link to it.
        record = project.record
        is_known = any(anchor[1:] in each for each in (record.entries, record.reflections, project.vault.entries))
        return None if is_known else Notice("link", source, f"links to {target}#{anchor}. No page has that entry")
    if _name(target) in project.vault.names.taken:
        return None
    return Notice(
        "link",
        source,
        f"links to {target}, which does not exist. `vaultdream sync` writes a deleted page anew. "
        "If it was renamed, give it that name back, and rename it in Obsidian",
    )


def _relink(project: Project) -> Iterator[str]:
    """Obsidian updates links only for a page that was renamed in Obsidian."""
    renamed = _renamed_topics(project)
    pages = [
        (page, written_once.relinked(page, lambda link: _new_name(project, renamed, link.target, link.anchor)))
        for page in written_once.pages(project.vault)
        if page.own
    ]
    missed = project.write_pages(pages)
    if mended := sum(lines != page.lines and page.path not in missed for page, lines in pages):
        yield f"pointed the links on {count(mended, 'page')} to pages that were renamed"


def _repair(project: Project) -> Iterator[str]:
    project.require_owner()
    if mended := applying.mend_record(project):
        yield f"put back {count(mended, 'cycle')} of the record from the journal"
    project.require_history()
    if project.replay.pending:
        applying.recover(project)
    missing = [
        entry
        for entry in project.record.entries.values()
        if entry.id not in project.vault.entries and all(passage.lines for passage in entry.passages)
    ]
    applying.archive(project, missing, applying.rendered_anew(project, missing))
    yield from (f"put back the entry {entry.id}" for entry in missing)
    pages: dict[Page, Lines] = {}
    for entry, page, at, fresh in sorted(_altered(project), key=lambda found: -found[2]):
        if page.own and all(passage.lines for passage in entry.passages):
            written = {fingerprint((line,)) for line in fresh}
            edits = [line for line in log.callout(page.lines, at) if fingerprint((line,)) not in written]
            kept = ("", "> [!note] Edited text, kept when the entry above was repaired", *edits) if edits else ()
            pages[page] = log.replaced(pages.get(page, page.lines), at, (*fresh, *kept))
            yield f"put back the text of the entry {entry.id}"
    project.write_pages(list(pages.items()))
    project.load()
    yield from _relink(project)
    publishing.publish(project)
    project.load()
