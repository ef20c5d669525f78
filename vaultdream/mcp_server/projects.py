"""Which project a tool call means. It is looked up for each call, since a server outlives many syncs."""

import os
from pathlib import Path
from typing import NamedTuple

from vaultdream import settings
from vaultdream.cycle import selection
from vaultdream.cycle.project import Project
from vaultdream.errors import VaultdreamError
from vaultdream.language.words import nfc
from vaultdream.storage.state import State, Target


class Projects(NamedTuple):
    """From the server's options. With any of them, it serves only the projects that fit."""

    name: str | None = None
    vault: Path | None = None
    memory: Path | None = None

    def open(self, name: str | None) -> Project:
        served = self._served()
        if not served:
            raise VaultdreamError(
                "There is no archive yet"
                + (" that fits the options of `vaultdream mcp`" if any(self) else "")
                + ". The user can set one up with `vaultdream init`."
            )
        found = [each for each in served if each.project == nfc(name)] if name else _of_this_session(served)
        if len(found) != 1:
            cause = f"There is no project called {name}" if name else "This folder is not that of one project"
            raise VaultdreamError(f"{cause}. Give one of these as `project`: {', '.join(e.project for e in served)}.")
        return Project(found[0])

    def _served(self) -> list[Target]:
        vault, memory = (path and path.expanduser().resolve() for path in (self.vault, self.memory))
        found = State(settings.state_folder()).fitting(nfc(self.name) if self.name else None, vault, memory)
        return [Target(nfc(self.name), vault, vault)] if not found and self.name and vault else found


def _of_this_session(served: list[Target]) -> list[Target]:
    folder = Path(os.environ.get("CLAUDE_PROJECT_DIR") or os.path.realpath(".")).resolve()
    return served if len(served) == 1 else selection.around(served, folder)
