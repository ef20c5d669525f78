"""Erase what a recorded forget cycle names from the vault and the state.

It is the last step of that cycle, so recovery runs it again if the command in `forget` is cut short.
"""

from vaultdream.cycle import archive, publisher
from vaultdream.cycle.session import Session
from vaultdream.model import Commit, Cycle, Lines, Notice
from vaultdream.notes import secrets
from vaultdream.passes import signals
from vaultdream.storage import harvest, model_edits
from vaultdream.storage.cache import Cache
from vaultdream.storage.journal import Journal
from vaultdream.storage.search_index import SearchIndex
from vaultdream.storage.swap import FileSwapper
from vaultdream.vault.page import Page
from vaultdream.vault.pages import log
from vaultdream.vault.pages.changes import Piece
from vaultdream.vault.record import erasure

SET_ASIDE = "is a damaged page that a repair kept, and may still have that text. Delete it"
ON_OTHER_MACHINES = "has pages of other machines, and each of those erases the text from its own at its next sync"


def erase(session: Session, cycle: Cycle) -> list[Notice]:
    _erase_from_vault(session, cycle)
    _erase_from_state(session, cycle)
    _erase_from_harvest(session)
    notices = [Notice("not-forgotten", session.vault.shown(path), SET_ASIDE) for path in session.vault.set_aside()]
    if session.vault.is_shared:
        notices.append(Notice("not-forgotten", "Changes", ON_OTHER_MACHINES))
    notices += publisher.publish(session, proposals={})
    session.note_swapper.purge()
    session.page_swapper.purge()
    return notices


def erased_pieces(cycle: Cycle, pieces: list[Piece]) -> list[Piece]:
    """Return a forget cycle's own section of the record without the forgotten text."""
    return [Piece.of(erasure.erased(piece.lines, *_forgotten(cycle))) for piece in pieces]


def _forgotten(cycle: Cycle) -> tuple[set[str], set[str]]:
    """Return the ids that a cycle forgets, and the keys of their lines."""
    events = [event for event in cycle.events if event.kind == "forgotten"]
    return {event.id for event in events}, {key for event in events for key in event.lines}


def _erase_from_vault(session: Session, cycle: Cycle) -> None:
    ids, keys = _forgotten(cycle)
    entries, day = session.record.entries, cycle.time.date()
    # Other entries may quote the text, as what replaced their own.
    masked = (erasure.masked(entry, keys) for entry in entries.values() if entry.id not in ids)
    quoting = [entry for entry in masked if entry != entries[entry.id]]
    old = archive.rendered_anew(session, [entries[entry.id] for entry in quoting])
    new = archive.rendered_anew(session, quoting)

    def pages(kind: str) -> list[tuple[Page, Lines]]:
        found = [*session.vault.of_kind(kind), *(page for page in session.vault.copies if page.kind == kind)]
        if kind == "changes":
            return [(page, erasure.erased(page.lines, ids, keys)) for page in found]
        return [(page, log.erased(page.lines, ids, day, old, new)) for page in found]

    archive.write_insistently(session, lambda: pages("log"))
    lost = [entry for entry in session.record.entries.values() if entry.id in ids]  # Links to them lead to a gap.
    archive.add_entries(session, lost, {entry.id: log.gap(entry.id, day) for entry in lost})
    archive.write_insistently(session, lambda: pages("changes"))


def _erase_from_state(session: Session, cycle: Cycle) -> None:
    """Erase the text from journals, displaced files and caches. A moved vault has a state folder from each place."""
    ids, keys = _forgotten(cycle)
    cycles = {recorded.id for recorded in session.record.cycles}
    for folder in session.project.state.folders_of(session.name):
        journal = Journal(folder / "journal")
        if not cycles.isdisjoint(journal.files()):
            journal.rewrite(lambda text: "\n".join(erasure.erased(tuple(text.split("\n")), ids, keys)))
            if folder != session.state_folder:
                FileSwapper(folder / "kept-notes", 0).purge()
                FileSwapper(folder / "kept-pages", 0).purge()
        SearchIndex(folder).remove()
        model_edits.drop_edits(folder)
        Cache(folder).clear()


def _erase_from_harvest(session: Session) -> None:
    """Erase the text from the signals and drafts that still wait. A context is an excerpt, so all of them go."""
    kept, record = harvest.load(session.state_folder), session.record
    kept.signals = {
        key: signal._replace(context="")
        for key, signal in kept.signals.items()
        if signals.is_new(signal, session.name, record)
    }
    notes = {record.notes[event.id].path for _, event in record.events("forgotten") if event.id in record.notes}

    def masked(draft: Commit) -> Commit:
        texts = {
            path: (secrets.redact(old, record.forgotten), secrets.redact(new, record.forgotten))
            for path, (old, new) in draft.notes.items()
        }
        return draft._replace(notes=texts)

    kept.drafts = [masked(draft) for draft in kept.drafts if notes.isdisjoint(draft.notes)]
    harvest.save(session.state_folder, kept)
