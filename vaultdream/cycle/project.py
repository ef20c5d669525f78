"""One project, opened: its settings, its pages and record, and its memory folder."""

import os
import shlex
from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import Path

from vaultdream.agents import folder, machine
from vaultdream.agents.git import Repository
from vaultdream.cycle.evidence import Gathered
from vaultdream.cycle.place import Place
from vaultdream.errors import Deferred, GitFailed, VaultdreamError
from vaultdream.lazy import cached_property
from vaultdream.model import Git, Lines, Notice, Progress, Snapshot, Verdicts, silent
from vaultdream.plan import Situation
from vaultdream.storage import listing, model_edits, rulings, swap
from vaultdream.storage.journal import Journal
from vaultdream.storage.search_index import SearchIndex
from vaultdream.storage.state import Target
from vaultdream.storage.stats import Sightings
from vaultdream.storage.swap import Swap
from vaultdream.text.words import count
from vaultdream.tracking import page_title
from vaultdream.vault.folder import Vault, is_vault, require_vault
from vaultdream.vault.page import Page
from vaultdream.vault.record import reader
from vaultdream.vault.templates import Templates

# How long a displaced file is watched for late writes. A shell can hold a note open for days; Obsidian never does.
KEEP_NOTES, KEEP_PAGES = 3 * 86_400, 600


class Project(Place):
    def __init__(
        self, target: Target, progress: Progress = silent, home: Path | None = None, now: datetime | None = None
    ) -> None:
        if (
            not target.project
            or page_title(target.project) != target.project
            or not target.project.isprintable()
            or target.project.endswith(".")
            or len(target.project.encode()) > 60
        ):
            raise VaultdreamError(
                f'"{target.project}" cannot be part of a page name. '
                "Choose a short project name of letters, digits, spaces and dashes."
            )
        super().__init__(target, progress, home, now)
        self.templates = Templates(self.config / "templates")
        self.journal = Journal(self.state_folder / "journal")
        self.owner = machine.owner(self.memory)
        self.notices: list[Notice] = []
        self.owed: frozenset[Path] = frozenset()  # Notes that a late write has yet to reach. They are not pruned.
        self.git_failure = ""  # Why git gave no answer. Nothing is pruned until it does.
        self._thorough = False
        # A sync starts from its caches. Any other command reads every file.
        self.replay, self.sightings = reader.Replay(), Sightings()
        require_vault(self.target.vault)

    def load(self) -> None:
        """Read the vault."""
        self.require_vault_in_place()
        self.vault = Vault(self.target.vault, self.settings.folder, self.name, self._thorough)
        self.replay = reader.read_on(self.replay, self._record_pages())
        self.record = self.replay.record
        if not self._thorough and self._misses_pages():
            self._thorough = True
            self.load()

    def _record_pages(self) -> dict[str, Page]:
        return {self.vault.shown(page.path): page for page in self.vault.of_kind("changes")}

    def _misses_pages(self) -> bool:
        names, record = self.vault.names, self.record
        lacks_cycles = self.replay.faults or self.journal.files().keys() - {cycle.id for cycle in record.cycles}
        return bool(
            lacks_cycles or record.entries.keys() - names.entries.keys() or record.notes.keys() - names.topics.keys()
        )

    def require_ready(self, adopting: bool = False) -> None:
        """Raises for whatever keeps a sync from starting. `verify` asks the same."""
        self.require_memory()
        self.require_writable()
        if not adopting:
            self.require_owner()
        self.require_calm()

    def require_vault_in_place(self) -> None:
        """It was there when the command began, but a drive can be unmounted at any moment."""
        if not is_vault(self.target.vault):
            raise VaultdreamError(
                f"The vault {self.target.vault} has been moved or unmounted, so the cycle stopped. Nothing is lost. "
                "Bring it back and run `vaultdream sync`, which finishes whatever was begun."
            )

    def require_history(self) -> None:
        if not self.record.cycles:
            raise VaultdreamError(
                f"{self.target.vault} has no record of a project called {self.name}. "
                "Check --project, or run `vaultdream sync` first."
            )

    def require_owner(self) -> None:
        if self.record.cycles and self.record.cycles[-1].owner != self.owner:
            raise VaultdreamError(
                f"The project {self.name} in {self.target.vault} belongs to another machine or memory folder. "
                "Nothing was changed. "
                f"Give this one a name of its own (--project {self.name}-2), or take the project over with "
                "`vaultdream sync --adopt`."
            )

    def require_memory(self) -> None:
        if not self.memory.is_dir():
            advice = f"Check --memory. {self._advice_on_lost_notes}" if self.record.present else "Check --memory."
            raise VaultdreamError(
                f"The memory folder {self.memory} {'is not a folder' if self.memory.exists() else 'does not exist'}. "
                f"Nothing was changed. {advice}"
            )
        if (
            self.memory == self.target.vault
            or self.memory.is_relative_to(listing.real(self.vault.folder))
            or self.memory == listing.real(self.vault.home)
        ):
            raise VaultdreamError(
                f"{self.memory} is the vault, or vaultdream's folder in it. Nothing was changed. "
                "Give the agent's own folder as --memory."
            )
        if folder.would_read(self.memory, self.target.vault):
            raise VaultdreamError(
                f"The vault {self.target.vault} lies inside the memory folder {self.memory}, so your own pages would "
                "be pruned as the agent's notes. Nothing was changed. Move the vault out, or check --memory."
            )

    @property
    def _advice_on_lost_notes(self) -> str:
        return (
            "If Claude Code's cloud memory was turned on, it has set the notes aside and no longer reads this folder: "
            f"`vaultdream init --remove {shlex.quote(self.name)}` stops syncing it, and the vault keeps its history. "
            "If the notes are lost, `vaultdream restore --all` rebuilds them from the vault."
        )

    def require_writable(self) -> None:
        for path in (self.memory, self.vault.folder):
            nearest = next(place for place in (path, *path.parents) if os.path.lexists(place))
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
        for path, why in self.vault.unavailable.items():
            if not path.is_relative_to(self.vault.folder / "Topics"):
                raise Deferred(f"{path} is not available: {why}.")

    def require_calm(self) -> None:
        """Wait for another day if the history is not all here, or someone else is rewriting the notes."""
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
        """If git fails, this is where it last stood, so that the next cycle still sees a checkout in between."""
        last = Git(self.record.cycles[-1].head, self.record.cycles[-1].branch) if self.record.cycles else Git()
        try:
            return self.repository.state(was_tracked=bool(last.head)) if self.repository else Git()
        except GitFailed as error:
            self.git_failure = str(error)
            return last

    def _git_with_its_past(self, commits: bool) -> Git:
        git, last = self.git, self.record.cycles[-1] if self.record.cycles else None
        if not self.repository or not git.head or self.git_failure:
            return git
        files = self.folder.files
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

    def read(self, commits: bool = False, may_be_empty: bool = False, through_links: bool = False) -> Situation:
        """Take a snapshot of the memory folder. `commits` adds its past from git.

        A shared note is read-only, unless the user asks for one change to it and so allows writing `through_links`.
        """
        self.folder = folder.read(
            self.memory,
            self.now.tzinfo,
            self.record,
            self.vault.home,
            lambda: self.progress("Reading notes"),
            self.sightings,
        )
        known = {path for path, revision in self.record.present.items() if revision.lines}
        is_empty = known.isdisjoint(self.folder.skipped) and not any(file.lines for file in self.folder.files.values())
        if known and is_empty and not may_be_empty:
            raise VaultdreamError(
                f"The memory folder {self.memory} is empty, though it had notes at the last sync. Nothing was changed. "
                f"Check that it is mounted. {self._advice_on_lost_notes}"
            )
        for path, old in self.record.present.items():
            # Once its last accent is pruned, nothing in a Windows-1252 file shows that it is one.
            file = self.folder.files.get(path)
            if (
                file
                and old.form.encoding == "cp1252"
                and file.form.encoding == "utf-8"
                and all(map(str.isascii, file.lines))
                and not file.form.bom
            ):
                self.folder.files[path] = file._replace(form=file.form._replace(encoding="cp1252"))
        git = self._git_with_its_past(commits)
        self.notices += [Notice("skipped", path, f"was left alone: {why}") for path, why in self.folder.ignored.items()]
        if locked := self.folder.locked:
            text = f"has {count(locked, 'read-only note')}, and a sync prunes only what it may write to"
            self.notices.append(Notice("read-only", str(self.memory), text))
        shared = set() if through_links else self.folder.shared & self.folder.files.keys()
        if shared:
            text = f"has {count(len(shared), 'note')} behind a link or in another vault, which a sync only copies"
            self.notices.append(Notice("shared", str(self.memory), text))
        held = {
            path: file._replace(read_only=True)
            for path, file in self.folder.files.items()
            if path in shared or (self.owed and self.memory / path in self.owed)
        }
        return Situation(
            Snapshot(
                self.folder.files | held, self.folder.skipped, git, self.gathered.evidence, self.folder.is_workspace
            ),
            self.record,
            self.vault.names,
            self.settings,
            self.now,
            Verdicts(rulings=rulings.load(self.state_folder), **model_edits.load(self.state_folder)._asdict()),
        )

    @cached_property
    def gathered(self) -> Gathered:
        return Gathered(self)

    @cached_property
    def notes_keeper(self) -> swap.Keeper:
        return swap.keeper_for(self.memory, self.state_folder / "kept-notes", KEEP_NOTES, self.memory)

    @cached_property
    def pages_keeper(self) -> swap.Keeper:
        """The project's folder is made only if it was not there when the command began, as on first use."""
        root = self.vault.folder if self.vault.folder.is_dir() else self.target.vault
        return swap.keeper_for(self.vault.folder, self.state_folder / "kept-pages", KEEP_PAGES, root)

    @cached_property
    def search_index(self) -> SearchIndex:
        return SearchIndex(self.state_folder)

    def write_pages(self, pages: Iterable[tuple[Page, Lines | None]]) -> list[Path]:
        """Write or delete pages, and read them back. Returns those that someone else changed first."""
        self.require_vault_in_place()
        before, written = self.vault.of_kind("changes"), list[str]()

        def swaps() -> Iterator[Swap]:
            for page, lines in pages:
                if page.own and lines != page.lines:
                    written.append(page.file)
                    yield Swap(page.path, page.data, None if lines is None else page.encode(lines))

        missed = self.pages_keeper.swap(swaps())
        if written:
            self.vault.reread(written)
            if self.vault.of_kind("changes") != before:
                self.replay = reader.read_on(self.replay, self._record_pages())
                self.record = self.replay.record
        return missed
