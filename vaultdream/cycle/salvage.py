"""The way out when pages are damaged or lost and the journal cannot help: keep what is left, and record the gap."""

from collections.abc import Collection, Iterator
from itertools import count as counting
from pathlib import Path

from vaultdream.cycle import archive, losses, transaction
from vaultdream.cycle.session import Session
from vaultdream.language.words import count, flat
from vaultdream.markdown import frontmatter
from vaultdream.model import Change, Entry, Event, File, Lines, Passage, Plan, Revision, Snapshot, Written
from vaultdream.notes import file_names, status_lines
from vaultdream.notes.note import Note
from vaultdream.passes.memory import Memory
from vaultdream.planner.plan import Situation
from vaultdream.storage import disk
from vaultdream.vault.folder import SET_ASIDE
from vaultdream.vault.page import Page
from vaultdream.vault.page_reader import Reader
from vaultdream.vault.pages.changes import Piece
from vaultdream.vault.record import blocks, reader

PRUNED_KINDS = ("story", "duplicate", "superseded", "pointer")


def set_aside_damaged(session: Session) -> Iterator[str]:
    """Give each damaged page another ending, so that it is no page any more. None is deleted."""
    vault = session.vault
    wrecks = [page.path for page in vault.strays if page.name.endswith(f"({session.name})") and _is_wrecked(page)]
    for path in sorted({*vault.damaged, *wrecks}):
        names = (path.with_name(f"{path.name}.{number}{SET_ASIDE}") for number in counting(1))
        aside = next(name for name in names if not name.exists())
        disk.move_aside(path, aside)
        yield f"set the damaged page {vault.shown(path)} aside as {aside.name}"
    session.reload()


def _is_wrecked(page: Page) -> bool:
    """Whether damage has left a page empty, or with bytes that only happen to decode."""
    text = "".join(page.lines).replace("\t", "")
    return (
        not page.card.entries
        and not reader.blocks_on(page)
        and (not text.strip() or not file_names.is_plain_text(text))
    )


def put_back_intact_blocks(session: Session) -> Iterator[str]:
    """Return to the record those blocks of damaged pages whose hash shows that they are whole."""
    found = {
        block[:3]: block
        for path in session.vault.set_aside()
        for block in blocks.find(_readable(path))
        if block.intact and block[:3] not in session.replay.have
    }
    if found:
        callouts = (block.callout() for block in found.values())
        archive.add_pieces(session, [*map(Piece.of, (("Put back from a damaged page.",), *callouts))])
        yield f"put back {count(len(found), 'block')} of the record from damaged pages"


def _readable(path: Path) -> Lines:
    return tuple(disk.contents(path).decode(errors="replace").replace("\0", "\n").split("\n"))


def close_gap(session: Session) -> Iterator[str]:
    """Record what the log and topic pages still show, in a cycle that also names what is lost for good."""
    record, vault, wanted = session.record, session.vault, losses.unrecorded(session.vault, session.record)
    lost = {subject for subject, _ in session.replay.flaws}
    lost |= {entry.id for entry in record.entries.values() if not losses.has_text(entry)} - vault.entries.keys()
    sources = {source for reflection in record.reflections.values() for source in reflection.sources}
    lost |= sources.difference(record.entries, record.reflections, wanted)
    if not (lost - record.lost or wanted or vault.names.topics.keys() - record.notes.keys()):
        return
    salvaged = Salvage(session)
    entries = [entry for entry in map(salvaged.entry, wanted) if entry.passages]
    lost |= set(wanted) - {entry.id for entry in entries}
    pruned = [Event("pruned", entry.id) for entry in entries if salvaged.is_pruned(entry)]
    record_gap(session, lost - record.lost, tuple(salvaged.notes.values()), entries, pruned)
    yield f"recorded a gap in the record, and read {count(len(entries), 'entry', 'entries')} back from the log"


def record_gap(
    session: Session,
    lost: Collection[str],
    notes: tuple[Revision, ...] = (),
    entries: Collection[Entry] = (),
    events: Collection[Event] = (),
) -> None:
    """Record a repair's cycle. `lost` names cycles, entries and pages whose absence is no longer a fault."""
    reason = f"part of it was lost, and {count(len(entries), 'entry', 'entries')} could be read back from the log"
    change = Change("repair", "", "A gap in the record", reason, entries=tuple(entries))
    transaction.record_repair(session, Plan(notes, (change,), events=(Event("gap", "", tuple(sorted(lost))), *events)))


class Salvage:
    """Reads pages back. `notes` gathers the revisions that the record needs for them, by note id."""

    def __init__(self, session: Session) -> None:
        self._session, self._memory = session, _memory(session)
        record, self._live = session.record, {note.note: note for note in self._memory.tracker.current.values()}
        self.notes = {note: revision for note, revision in self._live.items() if note not in record.notes}
        self._known = self._live | record.notes
        self._topics = {page.key: page for page in session.vault.of_kind("topic") if page.id}
        paths = {revision.topic: revision.path for revision in self._known.values()}
        paths |= {page.name: self._path_of(page) for page in self._topics.values()}
        revisions = (*(revision for _, revision, _ in record.revisions()), *self._live.values())
        lines = dict.fromkeys(line for revision in revisions for line in revision.lines or ())
        self._reader = Reader(lines, paths)
        self._status_lines = {found.id: found for found in map(status_lines.parse, lines) if found}
        self._by_topic = {revision.topic: note for note, revision in self._known.items()}
        self._by_topic |= {page.name: note for note, page in self._topics.items()}
        for page in self._topics.values():
            self._read_topic(page)

    def entry(self, entry_id: str) -> Entry:
        session = self._session
        page, at = session.vault.entries[entry_id][0]
        entry = self._reader.entry(entry_id, page, at, self._note_of, session.now.date())
        if known := session.record.entries.get(entry_id):
            entry = known._replace(passages=entry.passages, seal=entry.seal)
        elif line := self._status_lines.get(entry_id):  # Only this says whether the day was the event's own.
            entry = entry._replace(day=line.day, exact=line.exact)
        if entry.kind == "reworded":  # Where the record still has a rewording, a sync looks for its exact text.
            exact = [
                Passage(event.id, event.lines, event.replaced_by)
                for cycle, event in session.record.events("reworded")
                if cycle.time.date() == entry.day
            ]
            entry = entry._replace(passages=tuple(dict.fromkeys((*entry.passages, *exact))))
        return entry

    def is_pruned(self, entry: Entry) -> bool:
        if entry.kind not in PRUNED_KINDS or entry.id in self._session.record.states:
            return False
        live = self._live.get(entry.passages[0].note)
        return not live or flat(entry.passages[0].lines) not in flat(live.lines or ())

    def _read_topic(self, page: Page) -> None:
        """Take a note from its topic page as the last sync saw it, so that the next can rescue what has left since."""
        record, known = self._session.record, self._known.get(page.key)
        if page.key in record.notes and (page.card.text_edit or not page.own):
            return
        revision = known or Revision(page.key, self._path_of(page), page.name, None)
        old = revision.lines or ()
        properties = old[: frontmatter.find(old).stop]
        text = self._reader.text(page.text or ())
        if text and flat(text) != flat(old[len(properties) :]):
            lines = Note(File(revision.path, (*properties, *text)), forgotten=record.forgotten).shown
            days, today = dict(zip(old, revision.written, strict=True)), Written(self._session.now.date())
            written = tuple(days.get(line, today) for line in lines)
            self.notes[page.key] = revision._replace(lines=lines, written=written, private=False)
        elif not known:
            self.notes[page.key] = revision

    def _path_of(self, page: Page) -> str:
        """Return the path of a topic page's note. Anyone can edit a property, so only a note's path is believed."""
        if known := self._known.get(page.key):
            return known.path
        path = page.properties.get("vd_note", "")
        is_inside = all(part and not file_names.is_hidden(part) for part in path.replace("\\", "/").split("/"))
        return path if is_inside and file_names.is_note(path) and ":" not in path else f"{page.key}.md"

    def _note_of(self, topic: str) -> str:
        name = topic.rpartition("/")[2]
        if name in self._by_topic:
            return self._by_topic[name]
        path = f"{name.removesuffix(f' ({self._session.name})')}.md" if name else self._memory.index_path
        revision = self._memory.tracker.former(path, ())
        if revision.note not in self._known:
            self.notes.setdefault(revision.note, revision._replace(lines=None, written=()))
        return revision.note


def _memory(session: Session) -> Memory:
    """Return the notes as they are now, or none if the memory folder is lost as well."""
    if session.memory.is_dir():
        return session.read(may_be_empty=True).situation.memory()
    return Situation(Snapshot({}), session.record, session.vault.names, session.settings, session.now).memory()
