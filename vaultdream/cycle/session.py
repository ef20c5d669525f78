"""An opened project: its vault, its record and git, either locked for a cycle or only for reading."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple

from vaultdream.agents import folder, machine
from vaultdream.agents.folder import Folder
from vaultdream.agents.git import Repository
from vaultdream.cycle import caches, losses, readiness, requests
from vaultdream.cycle.evidence import TranscriptEvidence
from vaultdream.cycle.project import Project
from vaultdream.errors import GitFailed, VaultdreamError, disk_errors
from vaultdream.language.words import count
from vaultdream.model import File, Git, Lines, Notice, Settings, Snapshot, Verdicts
from vaultdream.notes.record import Record
from vaultdream.planner.plan import Situation
from vaultdream.storage import chain_name, listing, model_edits, renames, rulings, swap
from vaultdream.storage.journal import Journal
from vaultdream.storage.search_index import SearchIndex
from vaultdream.storage.swap import Swap
from vaultdream.vault.folder import Vault
from vaultdream.vault.page import Page
from vaultdream.vault.record import reader
from vaultdream.vault.templates import Templates

# How long a displaced file is watched for late writes. A shell can hold a note open for days; Obsidian never does.
KEEP_NOTES, KEEP_PAGES = 3 * 86_400, 600
BUSY = "is being written all the time. What it gained meanwhile is safe, and the next sync will merge it"
IN_USE = "is open in another program, so it was left as it is. The next sync will try again"


class Reading(NamedTuple):
    """What one look at the memory folder gave."""

    situation: Situation  # All that a plan is made from.
    folder: Folder  # The files as they were, so that a write can tell whether one has changed since.
    transcripts: TranscriptEvidence
    notices: tuple[Notice, ...]


class Session:
    """Get one from `Session.locked` or `Session.reading`. Its fields change only through its own methods."""

    def __init__(self, project: Project, cached: bool) -> None:
        renames.require_current(project.state, project.target)
        self.project = project
        self.templates = Templates(project.config / "templates")
        self.journal = Journal(project.state_folder / "journal")
        self.search_index = SearchIndex(project.state_folder)
        self.owner = machine.owner(project.memory)
        self.owed: frozenset[Path] = frozenset()  # Notes that a late write has yet to reach. They are not pruned.
        self.git_failure = ""  # Why git gave no answer. Nothing is pruned until it does.
        self.closing_notices: tuple[Notice, ...] = ()  # What was still amiss when a locked session ended.
        self.replay = self._cached_replay = caches.load(project.cache) if cached else reader.Replay()
        self._thorough = False
        self._chain = chain_name.load(project.state_folder)
        self.reload()

    @classmethod
    @contextmanager
    def reading(cls, project: Project, cached: bool = False) -> Iterator["Session"]:
        """Open a project for a command that writes nothing, not even a lock.

        With `cached`, the session starts from what the last sync worked out. Otherwise it works everything out anew.
        """
        with disk_errors():
            readiness.require_usable(project)
            yield cls(project, cached)

    @classmethod
    @contextmanager
    def locked(cls, project: Project, cached: bool = False) -> Iterator["Session"]:
        """Wait for this machine's other cycles and open the project. Late writes are merged before and after."""
        readiness.require_usable(project)
        with disk_errors(), project.state.lock(lambda: project.progress("Waiting for another vaultdream")):
            project.state.projects()  # This refuses the state of a newer version.
            session = cls(project, cached)
            session.templates.check()
            swappers = [session.note_swapper] if project.memory.is_dir() else []
            session.owed = frozenset(path for swapper in swappers for path in swapper.await_late_writes())
            if session.page_swapper.merge_late_writes():
                session.page_swapper.await_late_writes()
                session.reload()
            yield session
            lost = losses.notices(session.vault, session.record)
            busy = (path for swapper in (*swappers, session.page_swapper) for path in swapper.await_late_writes())
            session.closing_notices = (
                *lost,
                *(Notice("busy", path.name, BUSY) for path in busy),
                *(Notice("busy", session.vault.shown(path), IN_USE) for path in sorted(session.page_swapper.in_use)),
            )

    @property
    def name(self) -> str:
        return self.project.name

    @property
    def memory(self) -> Path:
        return self.project.memory

    @property
    def state_folder(self) -> Path:
        return self.project.state_folder

    @property
    def settings(self) -> Settings:
        return self.project.settings

    @property
    def now(self) -> datetime:
        return self.project.now

    def reload(self) -> None:
        """Read the vault and replay its record. If pages seem to be missing, the whole vault is searched for them."""
        readiness.require_vault_in_place(self)
        self.vault = Vault(self.project.target.vault, self.settings.folder, self.name, self._thorough, self._chain)
        if not self._chain and self.owner in self.vault.other_chains:  # This machine has joined, and lost its state.
            self.open_chain(self.owner)
            return
        self.replay = reader.read_on(self.replay, self._record_pages())
        self.record = self.replay.record
        if not self._thorough and self._misses_pages():
            self._thorough = True
            self.reload()

    def open_chain(self, chain: str) -> None:
        """Take the chain of that name for this machine's record."""
        self._chain, self.replay = chain, reader.Replay()
        self.reload()

    def save_caches(self, reading: Reading) -> None:
        """Leave what has been worked out for the next session that is opened with `cached`."""
        caches.save_facts(self.project.cache, self.vault, self.record, reading.folder.files)
        caches.save_replay(self.project.cache, self.replay, self._cached_replay)

    def stats_show_all_work(self, reading: Reading) -> bool:
        """Whether any reason for another sync would show in the stats that the freshness check goes by."""
        is_unread = reading.folder.refused or folder.HALF_WRITTEN in reading.folder.skipped.values()
        usual = self.project.pages_folder
        has_moved = self.vault.folder != usual or self.vault.home != usual.parent
        is_owed = self.owed or requests.has_ticks(self.vault, self.record)
        return not (is_owed or self.replay.faults or is_unread or has_moved or self.settings.branches)

    def _record_pages(self) -> dict[str, Page]:
        return {self.vault.shown(page.path): page for page in self.vault.of_kind("changes")}

    def _misses_pages(self) -> bool:
        names, record = self.vault.names, self.record
        lacks_cycles = self.replay.faults or self.journal.files().keys() - {cycle.id for cycle in record.cycles}
        return bool(
            lacks_cycles or record.entries.keys() - names.entries.keys() or record.notes.keys() - names.topics.keys()
        )

    @cached_property
    def repository(self) -> Repository | None:
        return Repository.around(self.memory)

    @cached_property
    def git(self) -> Git:
        """The state of git. If git fails, it is the last cycle's, so that the next one still sees a checkout."""
        last = Git(self.record.cycles[-1].head, self.record.cycles[-1].branch) if self.record.cycles else Git()
        try:
            return self.repository.state(was_tracked=bool(last.head)) if self.repository else Git()
        except GitFailed as error:
            self.git_failure = str(error)
            return last

    def _git_with_its_past(self, files: Mapping[str, File], commits: bool) -> Git:
        git, last = self.git, self.record.cycles[-1] if self.record.cycles else None
        if not self.repository or not git.head or self.git_failure:
            return git
        changed = any(path not in files or files[path].lines != old.lines for path, old in self.record.present.items())
        try:
            shelved = self.repository.shelved(git, last.head, last.branch) if last and changed else ()
            return git._replace(shelved=shelved, commits=self.repository.commits(self.now.tzinfo) if commits else ())
        except GitFailed as error:
            self.git_failure = str(error)
            return git

    def git_notices(self) -> Iterator[Notice]:
        if self.git_failure:
            text = f"is only copied, and pruning waits until `git status` works there, because {self.git_failure}"
            yield Notice("git-failed", str(self.memory), text)

    def read(self, commits: bool = False, may_be_empty: bool = False, through_links: bool = False) -> Reading:
        """Take a snapshot of the memory folder and of its transcripts. `commits` adds the folder's past from git.

        A shared note is read-only, unless the user asks for one change to it and so allows writing `through_links`.
        """
        listing.require_open(self.memory)
        if may_be_empty and not self.memory.exists():
            found = Folder(self.memory)
        else:
            tick = partial(self.project.progress, "Reading notes")
            found = folder.read(self.memory, self.now.tzinfo, self.record, self.vault.home, tick)
        known = {path for path, revision in self.record.present.items() if revision.lines}
        is_empty = known.isdisjoint(found.skipped) and not any(file.lines for file in found.files.values())
        if known and is_empty and not may_be_empty:
            raise VaultdreamError(
                f"The memory folder {self.memory} is empty, though it had notes at the last sync. Nothing was changed. "
                f"Check that it is mounted. {readiness.advice_on_lost_notes(self)}"
            )
        found.files |= _still_windows_1252(found.files, self.record)
        git = self._git_with_its_past(found.files, commits)
        shared = set() if through_links else found.shared & found.files.keys()
        held = {
            path: file._replace(read_only=True)
            for path, file in found.files.items()
            if path in shared or (self.owed and self.memory / path in self.owed)
        }
        transcripts = TranscriptEvidence(self.project, self.record, found)
        handed = model_edits.load(self.state_folder)
        situation = Situation(
            Snapshot(found.files | held, found.skipped, git, transcripts.evidence),
            self.record,
            self.vault.names,
            self.settings,
            self.now,
            Verdicts(rulings=rulings.load(self.state_folder), edits=handed.edits, read=handed.read),
            layout=found.layout,
        )
        return Reading(
            requests.with_pins(situation, self.vault), found, transcripts, tuple(_left_alone(found, len(shared)))
        )

    @cached_property
    def note_swapper(self) -> swap.FileSwapper:
        return swap.swapper_for(self.memory, self.state_folder / "kept-notes", KEEP_NOTES, self.memory)

    @cached_property
    def page_swapper(self) -> swap.FileSwapper:
        """The writer of pages. It makes the project's folder only if that was missing at the start, as on first use."""
        root = self.vault.folder if self.vault.folder.is_dir() else self.project.target.vault
        return swap.swapper_for(self.vault.folder, self.state_folder / "kept-pages", KEEP_PAGES, root)

    def write_pages(self, pages: Iterable[tuple[Page, Lines | None]]) -> list[Path]:
        """Write or delete pages, and read them back. Return those that someone else changed first."""
        readiness.require_vault_in_place(self)
        before, written = self.vault.of_kind("changes"), list[str]()

        def swaps() -> Iterator[Swap]:
            for page, lines in pages:
                if page.own and lines != page.lines:
                    written.append(page.file)
                    yield Swap(page.path, page.data, None if lines is None else page.encode(lines))

        missed = self.page_swapper.swap(swaps())
        if written:
            self.vault.reread(written)
            if self.vault.of_kind("changes") != before:
                self.replay = reader.read_on(self.replay, self._record_pages())
                self.record = self.replay.record
        return missed


def _still_windows_1252(files: Mapping[str, File], record: Record) -> dict[str, File]:
    """Give notes their encoding back. Once its last accent is pruned, nothing shows that a file is Windows-1252."""
    return {
        path: file._replace(form=file.form._replace(encoding="cp1252"))
        for path, old in record.present.items()
        if old.form.encoding == "cp1252"
        and (file := files.get(path))
        and file.form.encoding == "utf-8"
        and not file.form.bom
        and all(map(str.isascii, file.lines))
    }


def _left_alone(found: Folder, shared: int) -> Iterator[Notice]:
    yield from (Notice("skipped", path, f"was left alone: {why}") for path, why in found.ignored.items())
    if found.locked:
        text = f"has {count(found.locked, 'read-only note')}, and a sync prunes only what it may write to"
        yield Notice("read-only", str(found.root), text)
    if shared:
        text = f"has {count(shared, 'note')} behind a link or in another vault, which a sync only copies"
        yield Notice("shared", str(found.root), text)
