"""Audit a project: the record is whole, every entry is there as it was written, and every link leads somewhere."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from vaultdream.cycle import archive, losses, publisher, readiness, recovery, salvage
from vaultdream.cycle.machines import chains
from vaultdream.cycle.project import Project
from vaultdream.cycle.session import Session
from vaultdream.errors import Deferred, VaultdreamError
from vaultdream.language.words import count, nfc
from vaultdream.markdown import links
from vaultdream.model import Entry, File, Lines, Notice
from vaultdream.notes import principle_lines, status_lines
from vaultdream.notes.note import Note
from vaultdream.planner import audit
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
    with Session.locked(project) if repair else Session.reading(project) as session:
        steps = list(_repair(session)) if repair else []
        repaired = [step for step in steps if isinstance(step, str)]
        notices = [step for step in steps if isinstance(step, Notice)]
        vault = session.vault
        if not (session.journal.files() or vault.pages or vault.unavailable):
            readiness.require_history(session)
        unavailable = tuple(notice for notice in vault.notices() if notice.kind == "unavailable")
        if vault.refused_gaps:  # All that they hide would be reported as lost.
            return Audit(session.name, len(session.record.cycles), len(session.record.entries), 0, unavailable, (), ())
        files, left_alone = _notes(session)
        checked, not_ours = list(_links(session, files)), _ownership(session)
        faults = [
            *unavailable,
            *(() if not_ours else _obstacles(session)),
            *_record_faults(session),
            *_entry_faults(session),
            *_reflection_faults(session),
            *filter(None, (_link_fault(session, link) for link in checked)),
        ]
        if not session.replay.faults:
            faults += audit.unaccounted(session.record)
    notices += [*left_alone, *not_ours, *session.closing_notices, *vault.notices()]
    told = (notice for notice in notices if notice.kind not in FAULTS_HERE)
    return Audit(
        session.name,
        len(session.record.cycles),
        len(session.record.entries),
        len(checked),
        tuple(dict.fromkeys(faults)),
        tuple(repaired),
        tuple(dict.fromkeys(told)),
    )


def _notes(session: Session) -> tuple[Mapping[str, File], tuple[Notice, ...]]:
    """Return the notes, and the notices of reading them. A vault can be audited without its memory folder."""
    if not session.memory.is_dir():
        return {}, ()
    reading = session.read(may_be_empty=True)
    unread = (Notice("skipped", path, f"was left alone: {why}") for path, why in reading.folder.refused.items())
    return reading.situation.snapshot.files, (*reading.notices, *unread)


def _ownership(session: Session) -> list[Notice]:
    """Tell if the project is another machine's. That is no fault, since its owner's syncs go on."""
    try:
        readiness.require_owner(session)
    except VaultdreamError as error:
        return [Notice("not-owner", session.name, f"cannot be synced from here. {_clause(error)}")]
    return []


def _obstacles(session: Session) -> Iterator[Notice]:
    """Yield whatever would stop a sync now, put it off, or keep it from pruning."""
    try:
        session.project.state.projects()
        session.templates.check()
        readiness.require_ready(session)
        session.read(commits=not session.record.cycles)
    except VaultdreamError as error:
        if not (isinstance(error, Deferred) and session.vault.unavailable):  # Those are listed one by one.
            yield Notice("blocked", session.name, f"cannot be synced. {_clause(error)}")
    yield from session.git_notices()


def _clause(error: VaultdreamError) -> str:
    """Return an error's message without its full stop, which a notice gets where it is shown."""
    return str(error).removesuffix(".")


def _record_faults(session: Session) -> Iterator[Notice]:
    known = {cycle.id for cycle in session.record.cycles}
    advice = "`vaultdream verify --repair` mends that, or records the gap"
    yield from (fault._replace(text=f"{fault.text}. {advice}") for fault in session.replay.faults)
    yield from losses.unrecorded_entries(session.vault, session.record)
    if session.vault.pages and not session.record.cycles:
        yield Notice("record", "Changes", f"is missing. {advice}")
    yield from (
        Notice("record", "Changes", f"lacks cycle {cycle}. {REPAIR}")
        for cycle in session.journal.files()
        if cycle not in known and recovery.was_finished(session, cycle)
    )
    if session.replay.pending:
        yield Notice(
            "record", "Changes", f"cycle {session.replay.pending.id} was cut short. `vaultdream sync` finishes it"
        )


def _entry_faults(session: Session) -> Iterator[Notice]:
    vault = session.vault
    for entry in session.record.entries.values():
        places = vault.entries.get(entry.id, [])
        if not places and entry.id not in session.record.lost:
            yield Notice("missing-entry", f"{vault.names.entry(entry)}.md", f"lacks the entry {entry.id}. {REPAIR}")
        elif len(places) > 1:
            yield Notice(
                "doubled-entry",
                vault.shown(places[-1][0].path),
                f"has a second copy of the entry {entry.id}. Delete one",
            )
    for entry, page, _, _ in _altered(session):
        yield Notice(
            "altered-entry",
            vault.shown(page.path),
            f"has an altered text in the entry {entry.id}. {REPAIR}, and keeps the edit below it",
        )


def _reflection_faults(session: Session) -> Iterator[Notice]:
    vault, record = session.vault, session.record
    ids_on = cache(reflections.ids_on)
    for reflection in record.reflections.values():
        page = reflections.page_of(vault, reflection)
        if page.data is None:
            yield Notice("missing-reflection", vault.shown(page.path), f"is missing. {REPAIR}")
        elif reflection.id not in ids_on(page):
            advice = "`vaultdream verify --repair` writes the page anew, once you have deleted it"
            yield Notice(
                "missing-reflection", vault.shown(page.path), f"lacks the reflection {reflection.id}. {advice}"
            )
        for source in reflection.sources:
            if source not in record.entries and source not in record.reflections and source not in record.lost:
                yield Notice("record", "Changes", f"lacks {source}, a source of the reflection {reflection.id}")


def _altered(session: Session) -> Iterator[tuple[Entry, Page, int, Lines]]:
    """Yield each entry whose text on its page is neither as sealed nor as a repair would write it."""
    record, places = session.record, {entry: found[0] for entry, found in session.vault.entries.items()}
    seals = {entry: log.seal(page.lines, at) for entry, (page, at) in places.items()}
    written_elsewhere: set[tuple[str, str]] = set()
    if session.vault.is_shared:
        with suppress(Deferred):
            written_elsewhere = chains.seals(chains.read(session))
    suspect = [
        entry
        for entry in record.entries.values()
        if entry.id in seals
        and losses.has_text(entry)
        and (
            (seals[entry.id] != entry.seal and (entry.id, seals[entry.id]) not in written_elsewhere)
            or record.state(entry.id) == "forgotten"
        )
    ]
    for entry_id, lines in archive.rendered_anew(session, suspect).items():
        if log.seal(lines, len(lines) - 1) != seals[entry_id]:
            yield record.entries[entry_id], *places[entry_id], lines


def _links(session: Session, files: Mapping[str, File]) -> Iterator[Link]:
    """Yield the links that vaultdream wrote. The user's and the agent's are left out, since they may dangle."""
    vault, renamed = session.vault, _renamed_topics(session)

    def link(source: str, target: str, anchor: str) -> Link:
        return Link(source, target, anchor, _new_name(session, renamed, target, anchor))

    for page in vault.pages.values():
        for line in Note(File("", _ours(page))).prose:
            for found in links.find(line):
                if found.wiki and not found.target.endswith(".base") and found.label != daily_notes.LABEL:
                    yield link(vault.shown(page.path), found.target, found.anchor)
    for path, file in files.items():
        if any("#^vd-" in line for line in file.lines):
            for line in Note(file).prose:
                if ours := status_lines.parse(line) or principle_lines.parse(line):
                    yield link(path, ours.page, f"^{ours.id}")


def _ours(page: Page) -> Lines:
    linking = filter(written_once_pages.LINKING.match, page.lines if page.kind in registry.written_once_kinds() else ())
    return (*page.generated, "", *(part for line in linking for part in (line, "")))


def _renamed_topics(session: Session) -> dict[str, str]:
    """Return today's name for each first name that no page has any more."""
    names = session.vault.names
    return {
        note.topic.lower(): names.topics[note.note]
        for note in session.record.notes.values()
        if note.note in names.topics and note.topic.lower() not in names.taken
    }


def _name(target: str) -> str:
    return nfc(target).rpartition("/")[2].removesuffix(".md").lower()


def _new_name(session: Session, renamed: Mapping[str, str], target: str, anchor: str) -> str | None:
    """Return the page that a link was meant for, if that is called something else now."""
    if reflection := session.record.reflections.get(anchor[1:]):
        holders = [reflections.page_of(session.vault, reflection).name]
    elif anchor.startswith("^vd-"):
        holders = [page.name for page, _ in session.vault.entries.get(anchor[1:], ())]
    else:
        return renamed.get(_name(target))
    return None if _name(target) in map(str.lower, holders) else next(iter(holders), None)


def _missing_end(session: Session, link: Link) -> str:
    """Return the entry or page that a link should lead to and that is nowhere, unless its loss is on record."""
    record = session.record
    if link.anchor.startswith("^vd-"):
        # An entry that only the log lacks is reported once, not for each link to it.
        end = link.anchor[1:]
        exists = end in record.entries or end in record.reflections or end in session.vault.entries
    else:
        end = _name(link.target)
        exists = end in session.vault.names.taken
    return "" if exists or link.new_name or end in record.lost else end


def _link_fault(session: Session, link: Link) -> Notice | None:
    if link.new_name:
        mends = "sync" if link.source in session.record.present else "verify --repair"
        text = f"links to {link.target}, which is called {link.new_name} now. `vaultdream {mends}` mends that"
    elif not _missing_end(session, link):
        return None
    elif link.anchor.startswith("^vd-"):
        text = (
            f"links to {link.target}#{link.anchor}. No page has that entry. "
            "If its page cannot be had back, `vaultdream verify --repair` records the loss"
        )
    else:
        text = (
            f"links to {link.target}, which does not exist. `vaultdream verify --repair` writes a deleted page anew. "
            "If it was renamed, give it that name back, and rename it in Obsidian"
        )
    return Notice("link", link.source, text)


def _relink(session: Session) -> Iterator[str]:
    """Point links to pages that were renamed outside Obsidian, which updates them only for its own renames."""
    renamed = _renamed_topics(session)
    pages = [
        (page, written_once_pages.relinked(page, lambda link: _new_name(session, renamed, link.target, link.anchor)))
        for page in written_once_pages.pages(session.vault)
        if page.own
    ]
    missed = session.write_pages(pages)
    if mended := sum(lines != page.lines and page.path not in missed for page, lines in pages):
        yield f"pointed the links on {count(mended, 'page')} to pages that were renamed"


def _repair(session: Session) -> Iterator[str | Notice]:
    """Mend what can be mended. Yield a phrase for each thing that was, and the notices that came up."""
    readiness.require_owner(session)
    readiness.require_writable(session)
    yield from salvage.set_aside_damaged(session)
    readiness.require_whole_vault(session)  # A page that is only out of reach is not lost.
    if mended := recovery.mend_record(session):
        yield f"put back {count(mended, 'cycle')} of the record from the journal"
    yield from salvage.put_back_intact_blocks(session)
    readiness.require_owner(session)
    if session.replay.pending:
        yield from recovery.finish_interrupted_cycle(session)
    # What a shared project seems to lack may be on its way from another machine, so it is not given up for lost.
    may_be_lost = not session.vault.is_shared or bool(session.replay.faults)
    if may_be_lost:
        yield from salvage.close_gap(session)
    readiness.require_history(session)
    missing = [
        entry
        for entry in session.record.entries.values()
        if entry.id not in session.vault.entries and losses.has_text(entry)
    ]
    archive.add_entries(session, missing, archive.rendered_anew(session, missing))
    yield from (f"put back the entry {entry.id}" for entry in missing)
    pages: dict[Page, Lines] = {}
    for entry, page, at, fresh in sorted(_altered(session), key=lambda found: -found[2]):
        if page.own:
            written = {fingerprint((line,)) for line in fresh}
            edits = [line for line in log.callout(page.lines, at) if fingerprint((line,)) not in written]
            kept = ("", "> [!note] Edited text, kept when the entry above was repaired", *edits) if edits else ()
            pages[page] = log.replaced(pages.get(page, page.lines), at, (*fresh, *kept))
            yield f"put back the text of the entry {entry.id}"
    session.write_pages(list(pages.items()))
    session.reload()
    yield from _relink(session)
    yield from publisher.publish(session)
    session.reload()
    if not may_be_lost:
        return
    files, _ = _notes(session)
    if lost := {_missing_end(session, link) for link in _links(session, files) if _is_beyond_repair(session, link)} - {
        ""
    }:
        salvage.record_gap(session, lost)
        yield from publisher.publish(session)
        session.reload()
        yield f"recorded the loss of {count(len(lost), 'entry or page', 'entries and pages')} that links lead to"


def _is_beyond_repair(session: Session, link: Link) -> bool:
    """Whether a link's missing end is lost for good. Without a gap in the record, a page may only be renamed."""
    return link.anchor.startswith("^vd-") or any(session.record.events("gap"))
