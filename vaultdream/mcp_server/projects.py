"""Which project a tool call means. It is looked up for each call, since a server outlives many syncs."""

import os
from pathlib import Path
from typing import NamedTuple

from vaultdream import settings
from vaultdream.agents.transcripts import finding
from vaultdream.cycle.project import Project
from vaultdream.errors import VaultdreamError
from vaultdream.storage.state import State, Target
from vaultdream.text.words import nfc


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
                + " that fits the options of `vaultdream mcp`" * any(self)
                + ". The user can set one up with `vaultdream init`."
            )
        found = [each for each in served if each.project == nfc(name)] if name else _of_this_session(served)
        if len(found) != 1:
            cause = f"There is no project called {name}" if name else "This folder is not that of one project"
            raise VaultdreamError(f"{cause}. Give one of these as `project`: {', '.join(e.project for e in served)}.")
        return Project(found[0])

    def _served(self) -> list[Target]:
        vault, memory = (path and path.expanduser().resolve() for path in (self.vault, self.memory))
        if self.name and vault and memory:
            return [Target(nfc(self.name), vault, memory)]
        known = sorted(State(settings.state_folder()).projects().values())
        if self.name:
            named = [each._replace(vault=vault or each.vault) for each in known if each.project == nfc(self.name)]
            return named or ([Target(nfc(self.name), vault, vault)] if vault else [])
        return [each for each in known if vault in (None, each.vault) and memory in (None, each.memory)]


def _of_this_session(served: list[Target]) -> list[Target]:
    """Claude Code's memory for the folder; else, as other agents have it, a memory folder around it or inside it."""
    if len(served) == 1:
        return served
    folder = Path(os.environ.get("CLAUDE_PROJECT_DIR") or os.path.realpath(".")).resolve()
    memory = finding.memory_of(folder).resolve()
    return (
        [each for each in served if each.memory == memory]
        or [each for each in served if folder.is_relative_to(each.memory)]
        or [each for each in served if folder in each.memory.parents[:2]]
    )
