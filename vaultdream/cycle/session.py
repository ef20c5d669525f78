"""An opened project: its vault, its record and git, either locked for a cycle or only for reading."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple

from vaultdream.agents import folder, machine
from vaultdream.agents.folder import Folder
from vaultdream.agents.git import Repository
from vaultdream.cycle import caches, losses, requests
from vaultdream.cycle.evidence import TranscriptEvidence
from vaultdream.cycle.project import Project
from vaultdream.errors import Deferred, GitFailed, VaultdreamError, disk_errors
from vaultdream.language import shell
from vaultdream.language.words import count
from vaultdream.model import File, Git, Lines, Notice, Settings, Snapshot, Verdicts
from vaultdream.notes import file_names
from vaultdream.notes.identity import page_title
from vaultdream.notes.record import Record
from vaultdream.planner.plan import Situation
from vaultdream.storage import chain_name, listing, model_edits, renames, rulings, swap
from vaultdream.storage.journal import Journal
from vaultdream.storage.search_index import SearchIndex
from vaultdream.storage.swap import Swap
from vaultdream.vault.folder import Vault, is_vault, require_vault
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
            _require_usable(project)
            yield cls(project, cached)

    @classmethod
    @contextmanager
    def locked(cls, project: Project, cached: bool = False) -> Iterator["Session"]:
        """Wait for this machine's other cycles and open the project. Late writes are merged before and after."""
        _require_usable(project)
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
        self.require_vault_in_place()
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

    def require_ready(self, adopting: bool = False) -> None:
        """Raise for whatever keeps a sync from starting. `verify` makes the same checks."""
        self.require_fit_name()
        self.require_memory()
        self.require_writable()
        if not adopting:
            self.require_owner()
        self.require_calm()

    def require_vault_in_place(self) -> None:
        """Raise if the vault has gone since the command began. A drive can be unmounted at any moment."""
        if not is_vault(self.project.target.vault):
            raise VaultdreamError(
                f"The vault {self.project.target.vault} has been moved or unmounted, so the cycle stopped. "
                "Nothing is lost. Bring it back and run `vaultdream sync`, which finishes whatever was begun."
            )

    def require_fit_name(self) -> None:
        """Raise if a new project has a name that would not work on macOS or Windows, to which a vault may be synced."""
        if not (self.record.cycles or self.vault.other_chains or self.vault.unavailable):
            self._require_no_namesake()
            if not self.journal.files():
                require_unreserved(self.name)
                for part in Path(self.settings.folder).parts:
                    require_unreserved(part, "`folder` in the settings")

    def _require_no_namesake(self) -> None:
        if other := self.vault.namesake():
            raise VaultdreamError(
                f"{self.project.target.vault} has a project called {other}, and a name that differs only in case is "
                f"the same one. Nothing was changed. Give --project {shell.quote(other)}, or choose another name."
            )

    def require_access(self) -> None:
        """Raise if the system keeps a part of the project's history from us."""
        for path, why in self.vault.refused_gaps.items():
            raise VaultdreamError(f"{path} is not available: {why}.")

    def require_history(self) -> None:
        self.require_access()
        if not self.record.cycles:
            self._require_no_namesake()
            raise VaultdreamError(
                f"{self.project.target.vault} has no record of a project called {self.name}. "
                "Check --project, or run `vaultdream sync` first."
            )

    def require_owner(self) -> None:
        if self.record.cycles:
            is_anothers = self.record.cycles[-1].owner != self.owner
        else:  # The pages of a further machine may have arrived before those of the first.
            is_anothers = bool(self.vault.other_chains) and not (self.vault.chain or self.journal.files())
        if is_anothers:
            raise VaultdreamError(
                f"The project {self.name} in {self.project.target.vault} belongs to another machine or memory folder. "
                "Nothing was changed. "
                "Share it with `vaultdream join`, "
                f"give this one a name of its own (--project {self.name}-2), or take the project over with "
                "`vaultdream sync --adopt`."
            )

    def require_memory(self) -> None:
        listing.require_open(self.memory)
        if not self.memory.is_dir():
            advice = f"Check --memory. {self._advice_on_lost_notes}" if self.record.present else "Check --memory."
            raise VaultdreamError(
                f"The memory folder {self.memory} {'is not a folder' if self.memory.exists() else 'does not exist'}. "
                f"Nothing was changed. {advice}"
            )
        if (
            self.memory == self.project.target.vault
            or self.memory.is_relative_to(listing.real(self.vault.folder))
            or self.memory == listing.real(self.vault.home)
        ):
            raise VaultdreamError(
                f"{self.memory} is the vault, or vaultdream's folder in it. Nothing was changed. "
                "Give the agent's own folder as --memory."
            )
        if folder.would_read(self.memory, self.project.target.vault):
            raise VaultdreamError(
                f"The vault {self.project.target.vault} lies inside the memory folder {self.memory}, so your own "
                "pages would be pruned as the agent's notes. Nothing was changed. "
                "Move the vault out, or check --memory."
            )

    @property
    def _advice_on_lost_notes(self) -> str:
        return (
            "If Claude Code's cloud memory was turned on, it has set the notes aside and no longer reads this folder: "
            f"`vaultdream init --remove {shell.quote(self.name)}` stops syncing it, and the vault keeps its history. "
            "If the notes are lost, `vaultdream restore --all` rebuilds them from the vault."
        )

    def require_writable(self) -> None:
        for path in (self.memory, self.vault.folder):
            nearest = next(place for place in (path, *path.parents) if os.path.lexists(place))
            listing.require_open(nearest)
            if not nearest.exists():
                cause = f"is a link to {listing.real(nearest)}, which is missing. Mount that"
            elif not nearest.is_dir():
                cause = "is a file where a folder is needed. Move it"
            elif not os.access(nearest, os.W_OK | os.X_OK):
                cause = "cannot be written to. Check its permissions"
            else:
                continue
            raise VaultdreamError(f"{nearest} {cause}, and run the command again. Nothing was changed.")

    def require_whole_vault(self) -> None:
        for path, why in self.vault.gaps.items():
            raise Deferred(f"{path} is not available: {why}.")

    def require_calm(self) -> None:
        """Put the cycle off if the history is not all here, or someone else is rewriting the notes."""
        self.require_whole_vault()
        if pid := folder.dreamer(self.memory):
            raise Deferred(f"The agent's own clean-up is running in {self.memory} (process {pid}).")
        if self.git.busy:
            raise Deferred(f"git is in the middle of a {self.git.busy} in {self.memory}.")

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
                f"Check that it is mounted. {self._advice_on_lost_notes}"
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
        self.require_vault_in_place()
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


def require_unreserved(name: str, what: str = "project name") -> None:
    if file_names.is_reserved(name):
        raise VaultdreamError(
            f'Windows allows no folder called "{name}", so the vault could not be used there. Nothing was changed. '
            f"Choose another {what}."
        )


def _require_usable(project: Project) -> None:
    name = project.name
    if name.endswith("."):
        require_unreserved(name)
    if not name or page_title(name) != name or not name.isprintable() or len(name.encode()) > 60:
        raise VaultdreamError(
            f'"{name}" cannot be part of a page name. '
            "Choose a short project name of letters, digits, spaces and dashes."
        )
    require_vault(project.target.vault)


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
