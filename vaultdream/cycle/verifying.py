"""Audit a project: the record is whole, every entry is there as it was written, and every link leads somewhere."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from vaultdream import audit
from vaultdream.cycle import applying, publishing, salvaging
from vaultdream.cycle.project import Project
from vaultdream.errors import Deferred, VaultdreamError
from vaultdream.model import Entry, File, Lines, Notice
from vaultdream.text.markdown import links
from vaultdream.text.note import Note
from vaultdream.text.ours import principle, status
from vaultdream.text.words import count, nfc
from vaultdream.vault import written_once_pages
from vaultdream.vault.obsidian import daily_notes
from vaultdream.vault.page import Page, fingerprint
from vaultdream.vault.pages import log, reflections, registry

REPAIR = "`vaultdream verify --repair` puts it back"
FAULTS_HERE = ("missing-entry", "unavailable", "record", "git-failed")  # Other commands give these as notices.


@dataclass(frozen=True)
class Audit:
    project: str
    cycles: int
    entries: int
    links: int
    faults: tuple[Notice, ...]
    repaired: tuple[str, ...]
    notices: tuple[Notice, ...]


class Link(NamedTuple):
    """A link that vaultdream wrote, on a page or in a note."""

    source: str
    target: str
    anchor: str
    new_name: str | None  # Of the page that it was meant for, if that is called something else now.


def verify(project: Project, repair: bool) -> Audit:
    with applying.turn(project) if repair else applying.looking(project):
        repaired = list(_repair(project)) if repair else []
        vault = project.vault
        if not (project.journal.files() or vault.pages or vault.unavailable):
            project.require_history()
        checked = list(_links(project))
        faults = [
            *_obstacles(project),
            *_record_faults(project),
            *_entry_faults(project),
            *_reflection_faults(project),
            *filter(None, (_link_fault(project, link) for link in checked)),
        ]
        if not project.replay.faults:
            faults += audit.unaccounted(project.record)
    told = (notice for notice in (*project.notices, *vault.notices()) if notice.kind not in FAULTS_HERE)
    return Audit(
        project.name,
        len(project.record.cycles),
        len(project.record.entries),
        len(checked),
        tuple(dict.fromkeys(faults)),
        tuple(repaired),
        tuple(dict.fromkeys(told)),
    )


def _obstacles(project: Project) -> Iterator[Notice]:
    """Whatever would stop a sync now, put it off, or keep it from pruning."""
    yield from (notice for notice in project.vault.notices() if notice.kind == "unavailable")
    try:
        project.require_owner()
    except VaultdreamError as error:  # A vault can be audited anywhere, and its owner's syncs go on.
        project.notices.append(Notice("not-owner", project.name, f"cannot be synced from here. {_clause(error)}"))
        return
    try:
        project.state.projects()
        project.templates.check()
        project.require_ready()
        project.read(commits=not project.record.cycles)
    except VaultdreamError as error:
        if not (isinstance(error, Deferred) and project.vault.unavailable):  # Those are listed one by one.
            yield Notice("blocked", project.name, f"cannot be synced. {_clause(error)}")
    yield from project.git_notices()


def _clause(error: VaultdreamError) -> str:
    """A notice gets its full stop where it is shown."""
    return str(error).removesuffix(".")


def _record_faults(project: Project) -> Iterator[Notice]:
    known = {cycle.id for cycle in project.record.cycles}
    advice = "`vaultdream verify --repair` mends that, or records the gap"
    yield from (fault._replace(text=f"{fault.text}. {advice}") for fault in project.replay.faults)
    yield from applying.unrecorded_entries(project)
    if project.vault.pages and not project.record.cycles:
        yield Notice("record", "Changes", f"is missing. {advice}")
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
        if not places and entry.id not in project.record.lost:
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
            if source not in record.entries and source not in record.reflections and source not in record.lost:
                yield Notice("record", "Changes", f"lacks {source}, a source of the reflection {each.id}")


def _altered(project: Project) -> Iterator[tuple[Entry, Page, int, Lines]]:
    """An entry that was put back has the text of the record, in the template of that day."""
    record, places = project.record, {entry: found[0] for entry, found in project.vault.entries.items()}
    seals = {entry: log.seal(page.lines, at) for entry, (page, at) in places.items()}
    suspect = [
        entry
        for entry in record.entries.values()
        if entry.id in seals
        and applying.has_text(entry)
        and (seals[entry.id] != entry.seal or record.state(entry.id) == "forgotten")
    ]
    for entry_id, lines in applying.rendered_anew(project, suspect).items():
        if log.seal(lines, len(lines) - 1) != seals[entry_id]:
            yield record.entries[entry_id], *places[entry_id], lines


def _links(project: Project) -> Iterator[Link]:
    """The user's and the agent's own links are left out, since they may dangle."""
    vault, renamed = project.vault, _renamed_topics(project)

    def link(source: str, target: str, anchor: str) -> Link:
        return Link(source, target, anchor, _new_name(project, renamed, target, anchor))

    for page in vault.pages.values():
        for line in Note(File("", _ours(page))).prose:
            for found in links.find(line):
                if found.wiki and not found.target.endswith(".base") and found.label != daily_notes.LABEL:
                    yield link(vault.shown(page.path), found.target, found.anchor)
    if project.memory.is_dir():
        for path, file in project.read(may_be_empty=True).snapshot.files.items():
            for line in Note(file).prose if any("#^vd-" in line for line in file.lines) else ():
                if ours := status.parse(line) or principle.parse(line):
                    yield link(path, ours.page, f"^{ours.id}")


def _ours(page: Page) -> Lines:
    linking = filter(written_once_pages.LINKING.match, page.lines if page.kind in registry.written_once_kinds() else ())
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


def _missing_end(project: Project, link: Link) -> str:
    """The entry or page that a link should lead to and that is nowhere, unless a repair has recorded its loss."""
    record = project.record
    if link.anchor.startswith("^vd-"):
        # An entry that only the log lacks is reported once, not for each link to it.
        end = link.anchor[1:]
        exists = end in record.entries or end in record.reflections or end in project.vault.entries
    else:
        end = _name(link.target)
        exists = end in project.vault.names.taken
    return "" if exists or link.new_name or end in record.lost else end


def _link_fault(project: Project, link: Link) -> Notice | None:
    if link.new_name:
        mends = "sync" if link.source in project.record.present else "verify --repair"
        text = f"links to {link.target}, which is called {link.new_name} now. `vaultdream {mends}` mends that"
    elif not _missing_end(project, link):
        return None
    elif link.anchor.startswith("^vd-"):
        text = (
            f"links to {link.target}#{link.anchor}. No page has that entry. "
            "If its page cannot be had back, `vaultdream verify --repair` records the loss"
        )
    else:
        text = (
            f"links to {link.target}, which does not exist. `vaultdream sync` writes a deleted page anew. "
            "If it was renamed, give it that name back, and rename it in Obsidian"
        )
    return Notice("link", link.source, text)


def _relink(project: Project) -> Iterator[str]:
    """Obsidian updates links only for a page that was renamed in Obsidian."""
    renamed = _renamed_topics(project)
    pages = [
        (page, written_once_pages.relinked(page, lambda link: _new_name(project, renamed, link.target, link.anchor)))
        for page in written_once_pages.pages(project.vault)
        if page.own
    ]
    missed = project.write_pages(pages)
    if mended := sum(lines != page.lines and page.path not in missed for page, lines in pages):
        yield f"pointed the links on {count(mended, 'page')} to pages that were renamed"


def _repair(project: Project) -> Iterator[str]:
    project.require_owner()
    project.require_writable()
    yield from salvaging.set_aside_damaged(project)
    project.require_whole_vault()  # A page that is only out of reach is not lost.
    if mended := applying.mend_record(project):
        yield f"put back {count(mended, 'cycle')} of the record from the journal"
    yield from salvaging.put_back_intact_blocks(project)
    project.require_owner()
    if project.replay.pending:
        applying.recover(project)
    yield from salvaging.close_gap(project)
    project.require_history()
    missing = [
        entry
        for entry in project.record.entries.values()
        if entry.id not in project.vault.entries and applying.has_text(entry)
    ]
    applying.archive(project, missing, applying.rendered_anew(project, missing))
    yield from (f"put back the entry {entry.id}" for entry in missing)
    pages: dict[Page, Lines] = {}
    for entry, page, at, fresh in sorted(_altered(project), key=lambda found: -found[2]):
        if page.own:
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
    if lost := {_missing_end(project, link) for link in _links(project) if _is_beyond_repair(project, link)} - {""}:
        salvaging.record_gap(project, lost)
        publishing.publish(project)
        project.load()
        yield f"recorded the loss of {count(len(lost), 'entry or page', 'entries and pages')} that links lead to"


def _is_beyond_repair(project: Project, link: Link) -> bool:
    """After a gap, a page that the record cannot write anew is lost. Otherwise it may only have been renamed."""
    return link.anchor.startswith("^vd-") or any(project.record.events("gap"))
