"""Where a project is, and its settings. Nothing else is read or imported, so this costs next to nothing."""

from datetime import datetime
from pathlib import Path

from vaultdream import settings
from vaultdream.lazy import cached_property
from vaultdream.model import Progress, silent
from vaultdream.storage.state import State, Target


class Place:
    def __init__(
        self, target: Target, progress: Progress = silent, home: Path | None = None, now: datetime | None = None
    ) -> None:
        self.name, self.progress = target.project, progress
        self.target = Target(target.project, target.vault.resolve(), target.memory.resolve())
        self.memory = self.target.memory
        self.now = now or settings.now()
        self.config = home or settings.config_folder()
        self.settings = settings.load(self.config, self.name)
        self.state = State(home or settings.state_folder())
        self.state_folder = self.state.of(self.target)

    @cached_property
    def pages_folder(self) -> Path:
        """Where its pages are, unless the user has moved them."""
        return self.target.vault / self.settings.folder / self.name
