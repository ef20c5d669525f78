"""A project's paths, settings and clock. Only the settings are read, so quick commands can afford to make one."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from vaultdream import settings
from vaultdream.language.words import digest
from vaultdream.model import Progress, Settings, silent
from vaultdream.storage import listing
from vaultdream.storage.cache import Cache
from vaultdream.storage.state import State, Target


@dataclass(frozen=True, init=False)
class Project:
    """All that is known of a project before its vault is opened. A `Session` opens it."""

    target: Target
    progress: Progress
    now: datetime
    config: Path
    settings: Settings
    state: State

    def __init__(
        self, target: Target, progress: Progress = silent, home: Path | None = None, now: datetime | None = None
    ) -> None:
        """`home` stands in for the user's folders of settings and state, and `now` for the clock."""
        config = home or settings.config_folder()
        vars(self).update(  # A frozen class refuses plain assignment even here.
            target=Target(target.project, target.vault.resolve(), target.memory.resolve()),
            progress=progress,
            now=now or settings.now(),
            config=config,
            settings=settings.load(config, target.project),
            state=State(home or settings.state_folder()),
        )

    @property
    def name(self) -> str:
        return self.target.project

    @property
    def memory(self) -> Path:
        return self.target.memory

    @property
    def state_folder(self) -> Path:
        return self.state.of(self.target)

    @property
    def cache(self) -> Cache:
        return Cache(self.state_folder)

    @property
    def pages_folder(self) -> Path:
        """The folder of the project's pages in the vault, unless the user has moved it."""
        return listing.as_listed(self.target.vault, self.settings.folder, self.name)

    def record_stamp(self) -> str:
        """Return a text that changes whenever the record does, on this machine or another. No page is opened."""
        pages = {page.name: page.stat() for page in sorted((self.pages_folder / "Changes").glob("*.md"))}
        return digest(*(f"{name} {info.st_size} {info.st_mtime_ns}" for name, info in pages.items()))
