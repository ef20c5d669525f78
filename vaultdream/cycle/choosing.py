"""Which of several projects is meant: the one that has an id, or the one of the current folder."""

from collections.abc import Iterable
from pathlib import Path

from vaultdream.agents.transcripts import locating
from vaultdream.cycle import applying, lookup
from vaultdream.cycle.project import Project
from vaultdream.errors import VaultdreamError
from vaultdream.storage.leases import Leases
from vaultdream.storage.state import Target


def having(targets: Iterable[Target], name: str) -> list[Target]:
    """Those with a cycle, entry, reflection, batch, proposal or note of that name."""
    return [target for target in targets if _has(target, name)]


def around(targets: list[Target], folder: Path) -> list[Target]:
    """Claude Code's memory for the folder; else, as other agents have it, a memory folder around it or inside it."""
    memory = locating.memory_of(folder).resolve()
    return (
        [each for each in targets if each.memory == memory]
        or [each for each in targets if folder.is_relative_to(each.memory)]
        or [each for each in targets if folder in each.memory.parents[:2]]
    )


def _has(target: Target, name: str) -> bool:
    from vaultdream.cycle.sync import proposals

    try:
        project = Project(target)
        if name.startswith("b-") and name in Leases(project.state_folder).all():
            return True
        if lookup.PROPOSAL.fullmatch(name):
            return name in proposals(project)
        with applying.looking(project):
            record = project.record
            return any(find(record, name) for find in (lookup.cycles_called, lookup.ids_called, lookup.find_note))
    except VaultdreamError:
        return False  # A project that cannot be opened does not hide the others.
