"""Find the repositories on this machine whose memory the vault has from another machine. Nothing is written."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from vaultdream import settings
from vaultdream.agents import origin
from vaultdream.agents.origin import Identity
from vaultdream.errors import Unreadable
from vaultdream.language import shell
from vaultdream.setup import survey
from vaultdream.storage.state import State, Target
from vaultdream.vault.page import Page


class Offer(NamedTuple):
    """A project of the vault that a repository here could join. Its memory folder need not exist yet."""

    target: Target
    root: Path

    @property
    def command(self) -> str:
        project, vault, memory = self.target
        return shell.join(["vaultdream", "join", "--project", project, "--memory", str(memory), "--vault", str(vault)])


def find(state: State, vault: Path, memory: Path | None = None, project: str | None = None) -> list[Offer]:
    """List the offers, or only those for the `memory` and the `project` that the user has named."""
    known = state.projects()
    others = {
        name: identity for name, identity in _repositories(vault) if name not in known and project in (None, name)
    }
    decided = {target.memory for target in known.values()} | (state.declined() - {memory})
    offers = []
    for folder, root in origin.roots_in_use().items() if others else ():
        if folder not in decided and memory in (None, folder):
            identity = Identity.of(root)
            same = (Target(name, vault, folder) for name, other in others.items() if identity.is_same_as(other))
            offers += [Offer(target, root) for target in same if survey.is_anothers(target)]
    return offers


def _repositories(vault: Path) -> Iterator[tuple[str, Identity]]:
    """Yield the name and the repository of each project whose overview page tells them."""
    for path in sorted((vault / settings.load(settings.config_folder(), "").folder).glob("*/Overview (*).md")):
        with suppress(OSError, Unreadable):
            properties = Page.read(path, own=False).properties
            name, identity = properties.get("vd_project"), Identity.from_properties(properties)
            if name and any(identity):
                yield name, identity
