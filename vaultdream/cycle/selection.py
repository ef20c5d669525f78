"""Which of several projects is meant: the one that has an id, or the one of the current folder."""

from collections.abc import Iterable
from pathlib import Path

from vaultdream import ids
from vaultdream.agents.transcripts import locations
from vaultdream.cycle import lookup, sync
from vaultdream.cycle.project import Project
from vaultdream.cycle.session import Session
from vaultdream.errors import VaultdreamError
from vaultdream.storage.leases import Leases
from vaultdream.storage.state import Target


def having(targets: Iterable[Target], name: str) -> list[Target]:
    """Return the projects with a cycle, entry, reflection, batch, proposal or note of that name."""
    return [target for target in targets if _has(target, name)]


def around(targets: list[Target], folder: Path) -> list[Target]:
    """Return a working folder's projects: Claude Code's for it, or else those with memory around or inside it."""
    memory = locations.memory_of(folder).resolve()
    return (
        [target for target in targets if target.memory == memory]
        or [target for target in targets if folder.is_relative_to(target.memory)]
        or [target for target in targets if folder in target.memory.parents[:2]]
    )


def _has(target: Target, name: str) -> bool:
    try:
        project = Project(target)
        if ids.BATCH.matches(name) and name in Leases(project.state_folder).all():
            return True
        if lookup.PROPOSAL.fullmatch(name):
            return name in sync.proposals(project)
        with Session.reading(project) as session:
            record = session.record
            return any(find(record, name) for find in (lookup.cycles_called, lookup.ids_called, lookup.find_note))
    except VaultdreamError:
        return False  # A project that cannot be opened does not hide the others.
