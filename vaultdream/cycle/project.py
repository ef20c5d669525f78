"""One project, opened: its settings, its pages and record, and its memory folder."""

import os
from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import Path

from vaultdream.agents import folder, machine
from vaultdream.agents.git import Repository
from vaultdream.cycle.evidence import Gathered
from vaultdream.cycle.place import Place
from vaultdream.errors import Deferred, VaultdreamError
from vaultdream.lazy import cached_property
from vaultdream.model import Git, Lines, Notice, Progress, Snapshot, Verdicts, silent
from vaultdream.plan import Situation
from vaultdream.storage import rulings, swap
from vaultdream.storage.journal import Journal
from vaultdream.storage.search_index import SearchIndex
from vaultdream.storage.state import Target
from vaultdream.storage.stats import Sightings
from vaultdream.storage.swap import Swap
from vaultdream.text.words import count
from vaultdream.tracking import page_title
from vaultdream.vault.folder import Vault, require_vault
from vaultdream.vault.page import Page
from vaultdream.vault.record import replaying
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
        self._thorough = False
        # A sync starts from its caches. Any other command reads every file.
        self.replay, self.sightings = replaying.Replay(), Sightings()
        require_vault(self.target.vault)

    def load(self) -> None:
        """Read the vault."""
        self.vault = Vault(self.target.vault, self.settings.folder, self.name, self.sightings, self._thorough)
        self.replay = replaying.read_on(self.replay, self._record_pages())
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
            advice = "Check --memory" + (
                ". If it is lost, `vaultdream restore --all` rebuilds it from the vault" if self.record.present else ""
            )
            raise VaultdreamError(
                f"The memory folder {self.memory} {'is not a folder' if self.memory.exists() else 'does not exist'}. "
                f"Nothing was changed. {advice}."
            )
        if (
            self.memory == self.target.vault
            or self.memory.is_relative_to(self.vault.folder)
            or self.memory == self.vault.home
        ):
            raise VaultdreamError(
                f"{self.memory} is the vault, or vaultdream's folder in it. Nothing was changed. "
                "Give the agent's own folder as --memory."
            )

    def require_writable(self) -> None:
        for path in (self.memory, self.vault.folder):
            nearest = next(each for each in (path, *path.parents) if each.exists())
            if not nearest.is_dir() or not os.access(nearest, os.W_OK | os.X_OK):
                cause = (
                    "cannot be written to. Check its permissions"
                    if nearest.is_dir()
                    else "is a file where a folder is needed. Move it"
                )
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
        was_tracked = bool(self.record.cycles and self.record.cycles[-1].head)
        return self.repository.state(was_tracked) if self.repository else Git()

    def read(self, commits: bool = False, may_be_empty: bool = False) -> Situation:
        """Take a snapshot of the memory folder. `commits` adds its past from git."""
        known = {path: revision.lines for path, revision in self.record.present.items() if revision.lines}
        self.folder = folder.read(
            self.memory,
            self.now.tzinfo,
            known,
            self.vault.home,
            lambda: self.progress("Reading notes"),
            self.record.is_workspace,
            self.sightings,
        )
        if (
            len(known) > 0
            and not may_be_empty
            and not self.folder.skipped
            and not any(file.lines for file in self.folder.files.values())
        ):
            raise VaultdreamError(
                f"The memory folder {self.memory} is empty, though it had notes at the last sync. Nothing was changed. "
                "Check that it is mounted, or rebuild it from the vault with `vaultdream restore --all`."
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
        git, last = self.git, self.record.cycles[-1] if self.record.cycles else None
        if self.repository and git.head:
            files = self.folder.files
            changed = last and any(
                path not in files or files[path].lines != old.lines for path, old in self.record.present.items()
            )
            shelved = self.repository.shelved(git, last.head, last.branch) if last and changed else ()
            git = git._replace(shelved=shelved, commits=self.repository.commits(self.now.tzinfo) if commits else ())
        self.notices += [Notice("skipped", path, f"was left alone: {why}") for path, why in self.folder.ignored.items()]
        if locked := self.folder.locked:
            text = f"has {count(locked, 'read-only note')}, and a sync prunes only what it may write to"
            self.notices.append(Notice("read-only", str(self.memory), text))
        owed = {
            path: file._replace(read_only=True)
            for path, file in self.folder.files.items()
            if self.owed and self.memory / path in self.owed
        }
        return Situation(
            Snapshot(
                self.folder.files | owed, self.folder.skipped, git, self.gathered.evidence, self.folder.is_workspace
            ),
            self.record,
            self.vault.names,
            self.settings,
            self.now,
            Verdicts(rulings=rulings.load(self.state_folder)),
        )

    @cached_property
    def gathered(self) -> Gathered:
        return Gathered(self)

    @cached_property
    def notes_keeper(self) -> swap.Keeper:
        return swap.keeper_for(self.memory, self.state_folder / "kept-notes", KEEP_NOTES)

    @cached_property
    def pages_keeper(self) -> swap.Keeper:
        return swap.keeper_for(self.vault.folder, self.state_folder / "kept-pages", KEEP_PAGES)

    @cached_property
    def search_index(self) -> SearchIndex:
        return SearchIndex(self.state_folder)

    def write_pages(self, pages: Iterable[tuple[Page, Lines | None]]) -> list[Path]:
        """Write or delete pages, and read them back. Returns those that someone else changed first."""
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
                self.replay = replaying.read_on(self.replay, self._record_pages())
                self.record = self.replay.record
        return missed
